"""Restores parcels, updates and cancellations that the store's journal has and this database lacks.

Without them, a restored sidecar would not know that the courier has an order, or that it was told to cancel it.
"""

from collections.abc import Iterable

from sidecar.fulfilment import changes, claims, keys, payload
from sidecar.fulfilment.changes import Sighting
from sidecar.ledger import deliveries
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import Delivery
from sidecar.rules.contents import Consignment
from sidecar.rules.facts import Notice
from sidecar.rules.journal import DeliveryClaim
from sidecar.rules.order import Order
from sidecar.rules.shipping import CANCELLED, PARCEL, UNVERIFIED, UPDATED


def recover(db: Database, shop: str, seen: Sighting, targets: Iterable[str], now: float) -> None:
    """The rows begin as waiting. `claims.learn` then tells how each one ended."""
    entry, order = seen.entry, seen.order
    if not (order and order.claims):
        return
    known = {delivery.idempotency_key: delivery for delivery in deliveries.of_order(db, entry.ref)}
    unknown = {claim.key: claim for claim in order.claims if claim.key not in known}
    for target in targets if unknown else ():
        key = ""
        while (name := keys.idempotency_key(entry, target, PARCEL, key)) in known or name in unknown:
            parcel = known.get(name) or _add_parcel(db, shop, seen, order, target, key, unknown[name], now)
            for claim in sorted(unknown.values(), key=_place):
                _add_sequel(db, seen, order, parcel, claim, now)
            key = keys.next_parcel_key(key)


def _place(claim: DeliveryClaim) -> tuple[bool, int, str]:
    """Updates by their numbers, and then the cancellation."""
    key = claims.detail_of(claim)
    return claim.kind == CANCELLED, len(key), key


def _add_parcel(
    db: Database, shop: str, seen: Sighting, order: Order, target: str, key: str, claim: DeliveryClaim, now: float
) -> Delivery:
    notice = seen.parcel
    if not (notice and notice.kind == claim.kind):
        notice = Notice("order.paid", key, now - claim.age, None, order.total)
        if claim.kind == UNVERIFIED:
            method = {"payment_method": claims.detail_of(claim)}
            notice = Notice("order.unverified", key, now - claim.age, None, order.total, method)
    values = payload.columns(claim.key, shop, order, notice) | {"told": claims.told_in(claim)}
    return deliveries.add(
        db, now, target=target, order_ref=seen.entry.ref, key=key, idempotency_key=claim.key, **values
    )


def _add_sequel(db: Database, seen: Sighting, order: Order, parcel: Delivery, claim: DeliveryClaim, now: float) -> None:
    """If the claim is for an update or a cancellation of this parcel."""
    key, told = claims.detail_of(claim), claims.told_in(claim)
    if claim.key != keys.idempotency_key(seen.entry, parcel.target, claim.kind, key):
        return
    if claim.kind == CANCELLED and key == parcel.key:
        changes.add(db, seen.entry, parcel, CANCELLED, key, {"cause": seen.called_off or "cancelled"}, now)
    elif claim.kind == UPDATED and key.startswith(f"{parcel.key or 1}."):
        # What it changed is not recorded, so it names all that an update can change.
        data = payload.update(order, Consignment.parse(told or ""), ["address", "items", "amount_to_collect"])
        changes.add(db, seen.entry, parcel, UPDATED, key, data, now, told)
