"""What a restored database cannot know: whatever the lost one sent after the copy was made."""

from collections.abc import Sequence

import structlog

from sidecar.context import Context
from sidecar.ledger import history, restores, state
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import PARCEL
from sidecar.ledger.outbox import Row
from sidecar.rules.facts import Notice

log = structlog.get_logger()
_CLOCKS_DIFFER = 900
_CATCHING_UP = 86400


def notice_restore(ctx: Context, db: Database) -> None:
    if ctx.dry_run or not restores.detect(db, ctx.ledger.path):
        return
    state.put(db, "restored_at", ctx.now())
    restores.doubt_unsent(db)
    history.add(db, None, ctx.now(), "person", "Started on a restored database. Nothing is sent twice blindly.")
    log.warning("restored")


def may_have_left(notice: Notice, rows: Sequence[Row], restored_at: float | None) -> float | None:
    """The earliest moment at which the lost database may have sent this, or None if it cannot have."""
    if restored_at is None:
        return None
    payment = notice.payment
    if notice.kind != PARCEL:
        # The end of a dispute or of a pending refund is dated when it is first seen, which may be on catching up.
        parts = {r.id: r.created_at for r in payment.refunds} | {d.id: d.created_at for d in payment.disputes}
        began = min(notice.at, parts.get(notice.key, payment.created_at))
        return began if began <= restored_at and notice.at <= restored_at + _CATCHING_UP else None
    # The paid date is on the store's clock, so near the restore it settles nothing by itself.
    if abs(notice.at - restored_at) > _CLOCKS_DIFFER:
        return notice.at - _CLOCKS_DIFFER if notice.at < restored_at else None
    found_unpaid = any(row.kind == "pay" and (row.tried_at or 0) >= restored_at for row in rows)
    return None if found_unpaid or payment.created_at > restored_at else notice.at - _CLOCKS_DIFFER
