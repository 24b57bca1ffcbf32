"""A snapshot that holds both the shop and the sidecar takes the bookmark back too.

All that is left to see is a machine that has started again after a long silence, as after a power cut.
"""

from sidecar.context import Context
from sidecar.ledger import deliveries, state
from sidecar.ledger.database import Database
from sidecar.rules.shipping import USUAL_DELAY


def notice(ctx: Context, db: Database) -> None:
    """Call at a start. Parcels that would have left during the silence are then treated as if they may have."""
    before, boot_id, now = state.get(db, "boot_id"), ctx.runtime.boot_id(), ctx.now()
    state.put(db, "boot_id", boot_id)
    last_seen = state.get(db, "reconciled_at", state.get(db, "cut_off", now))
    if before in (None, boot_id) or now - last_seen <= USUAL_DELAY:
        return
    state.put(db, "silent_since", last_seen)
    state.put(db, "silent_until", now)
    if not state.get(db, "paused"):  # `resume` asks about them
        deliveries.doubt_queued_parcels(db)
