"""What piles up for the targets during a pause, and what a person says of it on resuming."""

import hashlib
from collections.abc import Collection, Sequence

from msgspec import Struct

from sidecar.fulfilment import questions
from sidecar.ledger import deliveries, orders, payments, state, subscriptions
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import Delivery, ResumeAnswer
from sidecar.ledger.orders import Entry
from sidecar.rules.order import STANDARD
from sidecar.rules.shipping import PARCEL, PARCELS, SHIPPED, UNVERIFIED


class Pending(Struct, frozen=True):
    """Something that a target would be sent if the pause ended now."""

    order: Entry
    target: str
    kind: str
    key: str
    delivery: Delivery | None  # None for the parcel of an order that has yet to be marked paid
    has_case: bool = False  # its order is in a custom status with no paid date, and only a person can move it on

    @property
    def name(self) -> str:
        return f"{self.order.ref}:{self.target}:{self.kind}:{self.key}"

    @property
    def shipped_by_hand(self) -> bool:
        """It is a parcel, and staff have given its order a status that may mean that the goods have gone out."""
        if self.delivery is None:
            return self.order.status == "completed"
        return SHIPPED in self.delivery.doubts.split() and not (self.has_case or self.delivery.may_have_arrived)


def piled_up(db: Database) -> list[Pending]:
    """What `resume` asks about. Staff may have shipped any order whose money came, marked paid or not."""
    if not (paused_at := state.get(db, "paused")):
        return []
    found = [_pending(db, delivery) for delivery in deliveries.active(db) if delivery.state != "in_flight"]
    couriers = [wanted for wanted in subscriptions.current(db).values() if wanted.kind == PARCEL]
    unplaced = deliveries.orders_in_a_custom_status(db, paused_at)
    for ref in {*deliveries.orders_on_their_way(db), *unplaced} if couriers else ():
        money_at = max((p.changed_at for p in payments.of_order(db, ref) if p.net_amount), default=0)
        planned = {d.target for d in deliveries.of_order(db, ref) if d.kind in PARCELS and d.state != "withheld"}
        found += [
            Pending(orders.get(db, ref), courier.target, PARCEL, "", None, ref in unplaced)
            for courier in couriers
            if money_at >= courier.since and courier.target not in planned
        ]
    return sorted(found, key=lambda pending: pending.order.ref)


def _pending(db: Database, delivery: Delivery) -> Pending:
    entry = orders.get(db, delivery.order_ref)
    unclear = delivery.kind == UNVERIFIED and entry.status not in STANDARD and entry.paid_at is None
    return Pending(entry, delivery.target, delivery.kind, delivery.key, delivery, unclear)


def fingerprint(pile: Sequence[Pending]) -> str:
    """Tells whether the pile is still the one that a person was asked about."""
    return hashlib.sha256(repr(sorted(pending.name for pending in pile)).encode()).hexdigest()[:16]


def to_skip(pile: Sequence[Pending], send: Collection[str], skip: Collection[str], *, the_rest: bool) -> list[Pending]:
    """A parcel that may have been shipped by hand is skipped unless a person has named it."""
    return [p for p in pile if p.name not in send and (p.name in skip or the_rest or p.shipped_by_hand)]


def answer(db: Database, pile: Sequence[Pending], skipped: Sequence[Pending], now: float) -> None:
    names = {pending.name for pending in skipped}
    for pending in pile:
        skip = pending.name in names
        if skip and pending.delivery:
            questions.skip_on_resuming(db, pending.delivery, now)
        # Settling a case may reveal that the order was shipped by hand, so "send" does not speak for it.
        elif pending.kind in PARCELS and (skip or not pending.has_case):
            said = ResumeAnswer("skip" if skip else "send", now, pending.order.status)
            deliveries.save_resume_answer(db, pending.order.ref, pending.target, said)
