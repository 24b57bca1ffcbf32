"""Follows an order after its parcel request has left. The target is told of each change, or else a person is."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from sidecar.cases.parcels import DetailsChanged
from sidecar.fulfilment import keys, payload, questions
from sidecar.ledger import cases, deliveries, orders, work
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import Delivery
from sidecar.ledger.orders import Entry
from sidecar.rules.contents import NO_CASH, OFF, ON, Consignment
from sidecar.rules.facts import Notice
from sidecar.rules.money import plain
from sidecar.rules.order import Order
from sidecar.rules.shipping import CANCELLED, PARCEL, PARCELS, UNVERIFIED, UPDATED
from sidecar.wording import say

LONG_GONE = 21 * 86400  # a parcel that left this long ago is beyond the courier's help


@dataclass(frozen=True)
class Sighting:
    """An order as it is now."""

    entry: Entry  # as it was last seen before
    order: Order | None  # None once the store no longer has it
    notices: Sequence[Notice]

    @property
    def parcel(self) -> Notice | None:
        return next((notice for notice in self.notices if notice.kind in PARCELS), None)

    @property
    def called_off(self) -> str:
        """The cause, or "" if the order is not called off."""
        if self.order is None:
            return "deleted"
        return next((notice.extra["cause"] for notice in self.notices if notice.kind == CANCELLED), "")

    @property
    def was_completed(self) -> bool:
        """It is completed, or was before it was called off."""
        if self.order is None:
            return self.entry.status == "completed"
        return self.order.status == "completed" or bool(self.called_off and self.order.completed_at)

    @property
    def consignment(self) -> Consignment:
        if self.order is None or self.called_off:
            return Consignment(shipping=OFF)
        contents = self.order.contents
        address, items = (contents.address, contents.items) if contents else ("", "")
        return Consignment(address, items, self._amount_to_collect(self.order), ON if self.parcel else "")

    def _amount_to_collect(self, order: Order) -> str:
        if not self.parcel or (self.parcel.kind == UNVERIFIED and not order.method):
            return ""
        is_cash = self.parcel.kind == UNVERIFIED and order.method == "cod"
        return plain(self.parcel.amount, order.currency) if is_cash and self.parcel.amount else NO_CASH

    def would_collect_twice(self, sent: Delivery) -> bool:
        """Whether the target got the order as cash on delivery, though it is now paid another way."""
        order = self.order
        if not order or (sent.kind, sent.state) != (UNVERIFIED, "done") or payload.method_in(sent.body) != "cod":
            return False
        if order.method in ("cod", ""):
            # Once the order is completed, money at a gateway came from the card reader at the door.
            return bool(self.parcel and self.parcel.kind == PARCEL and order.status != "completed")
        return order.paid or order.status == "on-hold"


def look_at_unrecorded(db: Database, now: float) -> None:
    """An earlier release did not record what it sent. The first look at each order takes that to be how it is now."""
    for order_id in deliveries.orders_sent_without_record(db, now - LONG_GONE):
        work.wake(db, work.ORDERS, order_id, now, background=True)


def why_outdated(delivery: Delivery, seen: Sighting) -> str:
    """Why an update or a cancellation that has not left must not leave now, or ""."""
    if delivery.kind == CANCELLED and not seen.called_off:
        return say("The order is no longer called off.")
    return say("The order has been called off.") if delivery.kind == UPDATED and seen.called_off else ""


@dataclass
class Follower:
    """Of an order's latest parcel at one target, for one transaction."""

    db: Database
    seen: Sighting
    parcel: Delivery
    known: Sequence[Delivery]  # all of the order's deliveries
    subscribed: Container[tuple[str, str]]
    now: float

    def follow(self) -> None:
        # While it is open whether the parcel arrived, that question comes first.
        if not (self.parcel.may_have_arrived and self.parcel.state in ("done", "skipped")):
            return
        cancellation = keys.cancellation_of(self.known, self.parcel)
        if cancellation and cancellation.state != "withheld":
            return
        self._compare()
        told_no_cash = (Consignment.parse(u.told or "").amount_to_collect == NO_CASH for u in self._updates()[-1:])
        if self.seen.would_collect_twice(self.parcel) and not any(told_no_cash):
            questions.ask_not_to_collect(self.db, self.parcel, self.now)

    def _updates(self) -> list[Delivery]:
        found = keys.updates_of(deliveries.of_order(self.db, self.parcel.order_ref), self.parcel)
        return [update for update in found if update.state != "withheld"]

    def _compare(self) -> None:
        latest, current = [self.parcel, *self._updates()][-1], self._current()
        # What was never recorded is taken to be as it is now.
        told = Consignment.parse(latest.told or "").completed_from(current.completed_from(Consignment(shipping=ON)))
        case = next(iter(cases.standing(self.db, self.parcel.changes_subject)), None)
        shown = Consignment.parse(case.fingerprint).completed_from(told) if case else told
        current = current.completed_from(shown)
        if case and current == shown:
            return
        if case and case.state == "dismissed":
            told = shown  # the person has passed that on by hand
        if current == told:
            self._withdraw(say("The order is as {target} has it.", target=self.parcel.target))
        elif self._tell(told, current):
            self._withdraw(say("The sidecar is telling {target} of the change.", target=self.parcel.target))
        elif self._is_too_late() and not (case and case.state == "open"):
            told = current
            self._withdraw(say("The order has changed again, too late to matter to the delivery."))
        else:
            self._ask(told, current)
        if told.text != latest.told:
            deliveries.save_told(self.db, latest, told.text)

    def _current(self) -> Consignment:
        current = self.seen.consignment
        if self.seen.was_completed:  # its cash has been collected, and a refunded item is a return
            return replace(current, items="", amount_to_collect="")
        if self.seen.would_collect_twice(self.parcel):  # for a target that takes no updates, that is a case of its own
            return replace(current, amount_to_collect=NO_CASH if self._takes(UPDATED) else "")
        return current

    def _takes(self, kind: str) -> bool:
        return self.parcel.state == "done" and (self.parcel.target, kind) in self.subscribed

    def _is_too_late(self) -> bool:
        return self.seen.was_completed or self.now - (self.parcel.tried_at or self.parcel.created_at) > LONG_GONE

    def _tell(self, told: Consignment, current: Consignment) -> bool:
        """Plan the delivery that tells the target, and say whether there is one."""
        if told.shipping == OFF:
            return False
        if current.shipping == OFF:
            return self._cancel()
        if not (self.seen.order and self._takes(UPDATED)):
            return False
        data = payload.update(self.seen.order, current, told.differences(current))
        add(
            self.db,
            self.seen.entry,
            self.parcel,
            UPDATED,
            keys.update_key(self.known, self.parcel, current),
            data,
            self.now,
            told=current.text,
        )
        return True

    def _cancel(self) -> bool:
        cause, entry = self.seen.called_off, self.seen.entry
        is_tidied_away = cause == "deleted" and self.seen.was_completed
        # A restored shop gives a lost order's id to another, which the target might cancel instead.
        id_is_reused = any(other.ref > entry.ref for other in orders.with_id(self.db, entry.id))
        if is_tidied_away or id_is_reused or not self._takes(CANCELLED):
            return False
        if withheld := keys.cancellation_of(self.known, self.parcel):
            body = payload.sequel(withheld.idempotency_key, CANCELLED, self.parcel, {"cause": cause}, self.now)
            deliveries.move(self.db, withheld, "reinstate", self.now, body=body)
        else:
            add(self.db, entry, self.parcel, CANCELLED, self.parcel.key, {"cause": cause}, self.now)
        return True

    def _ask(self, told: Consignment, current: Consignment) -> None:
        currency = self.seen.order.currency if self.seen.order else self.parcel.currency
        problem = DetailsChanged.between(
            told, current, self.parcel.target, self.seen.called_off, currency, is_sure=self.parcel.state == "done"
        )
        questions.open_case(self.db, self.parcel.changes_subject, self.parcel.order_ref, problem, self.now)

    def _withdraw(self, outcome: str) -> None:
        questions.close_case(self.db, self.parcel.changes_subject, outcome, self.now)


def add(
    db: Database,
    entry: Entry,
    parcel: Delivery,
    kind: str,
    key: str,
    data: dict[str, object],
    now: float,
    told: str | None = None,
) -> Delivery:
    """Plan an update or a cancellation of this parcel."""
    idempotency_key = keys.idempotency_key(entry, parcel.target, kind, key)
    return deliveries.add(
        db,
        now,
        target=parcel.target,
        order_ref=entry.ref,
        kind=kind,
        key=key,
        idempotency_key=idempotency_key,
        body=payload.sequel(idempotency_key, kind, parcel, data, now),
        amount=data.get("amount", str(parcel.amount)),
        currency=data.get("currency", parcel.currency),
        told=told,
    )
