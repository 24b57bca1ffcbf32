"""A pause is easy to forget, and buyers wait for their parcels meanwhile."""

from sidecar.cases.parcels import some_of
from sidecar.context import DAY, Context
from sidecar.fulfilment import pile
from sidecar.ledger import payments, state
from sidecar.ledger.database import Database
from sidecar.ops import alerts
from sidecar.rules import times
from sidecar.rules.shipping import PARCELS
from sidecar.wording import counted, say, sentences


def queue_if_due(ctx: Context) -> None:
    """Once a parcel has waited a day, and each day from then on."""
    db, now = ctx.ledger.read(), ctx.now()
    paused_at = state.get(db, "paused")
    if not (paused_at and ctx.config.alerts.urls) or now - max(paused_at, state.get(db, "pause_reminded_at", 0)) < DAY:
        return
    parcels = [pending for pending in pile.piled_up(db) if pending.kind in PARCELS]
    waited = now - max(paused_at, min((_ready_since(db, parcel) for parcel in parcels), default=now))
    if waited < DAY:
        return
    numbers = list(dict.fromkeys(parcel.order.number for parcel in parcels))
    text = sentences(
        counted(
            "The sidecar is paused, so {count} order cannot be sent to the courier: {orders}.",
            "The sidecar is paused, so {count} orders cannot be sent to the courier: {orders}.",
            len(numbers),
            orders=some_of(numbers),
        ),
        say("The oldest has waited {span}.", span=times.span(waited)),
        say("When you resume, you are asked whether to send them."),
    )
    with ctx.ledger.write() as db:
        state.put(db, "pause_reminded_at", now)
        alerts.queue(ctx.config, db, "paused", say("parcels are waiting behind the pause"), text, now)
    ctx.outbox_wakeup.notify()


def _ready_since(db: Database, parcel: pile.Pending) -> float:
    """An order that is not marked paid yet has no delivery, so its money dates it."""
    if parcel.delivery:
        return parcel.delivery.created_at
    return max((payment.changed_at for payment in payments.of_order(db, parcel.order.ref)), default=0)
