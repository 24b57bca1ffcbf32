"""Finds an order's twin in the ledger. That needs no request, and sharing the decision's transaction leaves no race."""

from sidecar.cases.duplicates import DuplicateOrder
from sidecar.ledger import balances, cases, deliveries, index, orders, panels, work
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.rules.order import Order
from sidecar.rules.shipping import PARCELS
from sidecar.rules.twins import Twin

_CALLED_OFF = ("cancelled", "refunded", "failed", "trash")


def find(db: Database, entry: Entry, order: Order, cut_off: float) -> Twin | None:
    """A twin stays one once it has a case, whatever staff edit on either order."""
    named = [int(case.key) for case in cases.standing(db, entry.subject) if case.kind == DuplicateOrder.name]
    if named:
        return _twin(db, orders.get(db, named[0]))
    cleared = index.cleared_with_checkout_of(db, order) if order.checkout and order.created_at >= cut_off else []
    if not cleared or entry.ref in cleared or _has_gone_ahead(db, entry, order):
        return None
    return _twin(db, orders.get(db, cleared[0]))


def _has_gone_ahead(db: Database, entry: Entry, order: Order) -> bool:
    """The index does not show that after an edit, an upgrade or a restore."""
    kinds = {claim.kind for claim in order.claims} | {delivery.kind for delivery in deliveries.of_order(db, entry.ref)}
    return panels.get(db, entry.ref).ships or not kinds.isdisjoint(PARCELS)


def _twin(db: Database, entry: Entry) -> Twin:
    lines = balances.of_order(db, entry.ref)
    gave_back = any(line.refunded or line.lost or line.recorded or line.difference < 0 for line in lines)
    stands = not (entry.gone or entry.status in _CALLED_OFF or gave_back)
    return Twin(entry.ref, entry.number, stands, any(line.disputed for line in lines))


def recheck_duplicates_of(db: Database, entry: Entry, now: float) -> None:
    """Their advice turns on what has become of this order."""
    for case in cases.open_of_kinds(db, [DuplicateOrder.name]):
        if case.key == str(entry.ref) and case.order_ref:
            work.wake(db, work.ORDERS, orders.get(db, case.order_ref).id, now)
