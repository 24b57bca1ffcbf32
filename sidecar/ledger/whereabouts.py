"""Says whether the courier has an order. That decides what is safe to do about most cases."""

from collections.abc import Sequence

from sidecar.ledger import deliveries, outages, state, subscriptions
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import Delivery
from sidecar.ledger.outbox import TARGET
from sidecar.rules.shipping import CANCELLED, PARCELS
from sidecar.wording import NOTHING, Text, say, sentences


def of_order(db: Database, order_ref: int) -> Text:
    """A sentence or two for each target that takes parcels. Nothing in a shop with no such target."""
    known = deliveries.of_order(db, order_ref)
    couriers = {target for target, kind in subscriptions.current(db) if kind in PARCELS}
    couriers |= {delivery.target for delivery in known if delivery.kind in PARCELS and delivery.may_have_arrived}
    return sentences(*(_at(db, target, [d for d in known if d.target == target]) for target in sorted(couriers)))


def for_case(db: Database, subject: str, order_ref: int | None) -> Text:
    """Nothing for a case that is about no order, or about the parcel itself, since its own words say so."""
    kind, _, number = subject.partition(":")
    is_about_parcel = f"{kind}:" == deliveries.CHANGES or (
        f"{kind}:" == deliveries.SUBJECT and deliveries.get(db, int(number)).kind in (*PARCELS, CANCELLED)
    )
    return of_order(db, order_ref) if order_ref and not is_about_parcel else NOTHING


def _at(db: Database, target: str, known: Sequence[Delivery]) -> Text:
    parcels = [d for d in known if d.kind in PARCELS and (d.may_have_arrived or d.state in deliveries.ACTIVE)]
    if not parcels:
        return say("This order has not been sent to {target}.", target=target)
    parcel = parcels[-1]
    if not parcel.may_have_arrived:
        return sentences(say("This order is waiting to be sent to {target}.", target=target), _delay(db, parcel))
    if parcel.state != "done":
        return say("It is not known whether this order has reached {target}.", target=target)
    cancellation = next((d for d in known if (d.kind, d.key) == (CANCELLED, parcel.key)), None)
    if cancellation and cancellation.state == "done":
        return say("This order was sent to {target}, and then {target} was told to cancel it.", target=target)
    return say("This order has been sent to {target}.", target=target)


def _delay(db: Database, parcel: Delivery) -> str:
    if state.get(db, "paused"):
        return say("Nothing is sent while the sidecar is paused.")
    outage = outages.current(db).get(TARGET + parcel.target)
    return outage.cause if outage else parcel.error or ""
