"""A pause is easy to forget, and buyers wait for their parcels meanwhile."""

from sidecar.context import DAY, Context
from sidecar.fulfilment import questions
from sidecar.ledger import payments, state
from sidecar.ledger.database import Database
from sidecar.ops import alerts, health
from sidecar.rules.shipping import PARCELS
from sidecar.views import words

_LISTED = 10


def queue_if_due(ctx: Context) -> None:
    """Once a parcel has waited a day, and each day from then on."""
    db, now = ctx.ledger.read(), ctx.now()
    paused_at = state.get(db, "paused")
    if not (paused_at and ctx.config.alerts.urls) or now - max(paused_at, state.get(db, "pause_reminded_at", 0)) < DAY:
        return
    parcels = [pending for pending in questions.piled_up(db) if pending.kind in PARCELS]
    waited = now - max(paused_at, min((_ready_since(db, parcel) for parcel in parcels), default=now))
    if waited < DAY:
        return
    numbers = list(dict.fromkeys(parcel.order_number for parcel in parcels))
    more = f" and {len(numbers) - _LISTED} more" if len(numbers) > _LISTED else ""
    text = (
        f"The sidecar is paused, so {words.plural(len(numbers), 'order')} cannot be sent to the courier: "
        f"{', '.join(numbers[:_LISTED])}{more}. The oldest has waited {health.span(waited)}. "
        "When you resume, you are asked whether to send them."
    )
    with ctx.ledger.write() as db:
        state.put(db, "pause_reminded_at", now)
        alerts.queue(ctx.config, db, "paused", "parcels are waiting behind the pause", text, now)
    ctx.outbox_wakeup.notify()


def _ready_since(db: Database, parcel: questions.Pending) -> float:
    """An order that is not marked paid yet has no delivery, so its money dates it."""
    if parcel.delivery:
        return parcel.delivery.created_at
    return max((payment.changed_at for payment in payments.of_order(db, parcel.order_ref)), default=0)
