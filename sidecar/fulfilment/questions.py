"""What a person is asked about deliveries, and what the answers do."""

import hashlib
from collections.abc import Sequence
from typing import Literal

import structlog
from msgspec import Struct

from sidecar.ledger import cases, deliveries, history, notes, orders, payments, state, subscriptions, work
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import Delivery, ResumeAnswer
from sidecar.rules.money import show
from sidecar.rules.order import STANDARD
from sidecar.rules.problem import Problem
from sidecar.rules.shipping import PARCEL, PARCELS, UNVERIFIED

log = structlog.get_logger()


def describe(delivery: Delivery) -> str:
    return f"{delivery.kind} ({show(delivery.amount, delivery.currency)})"


def give_up(db: Database, delivery: Delivery, error: str, now: float) -> None:
    verb = "has not got" if delivery.unsure_at is None else "may not have got"
    _ask(db, delivery, "gave_up", verb, error, now)


def ask_whether_to_send(db: Database, delivery: Delivery, why: str, now: float) -> None:
    _ask(db, delivery, "parcel_in_doubt", "has not been sent", why, now)


def ask_whether_it_arrived(db: Database, delivery: Delivery, now: float) -> None:
    why = f"{delivery.error or 'No answer from it was recorded.'} Its key is {delivery.idempotency_key}."
    _ask(db, delivery, "delivery_unknown", "may or may not have got", why, now)


def ask_to_correct(db: Database, delivery: Delivery, why: str, now: float) -> None:
    _open_case(db, delivery, "details_changed", "has", why, now)


def ask_not_to_collect(db: Database, delivery: Delivery, now: float) -> None:
    why = "It was sent as cash on delivery, and is now paid another way."
    why += " No cash must be collected. If it has been, check that the buyer has not paid twice."
    # Its own fingerprint, so that a dismissed case about the address does not silence it.
    _open_case(db, delivery, "details_changed", "has", why, now, "cash")


def no_longer_in_doubt(db: Database, delivery: Delivery, now: float) -> Delivery:
    withdraw(db, delivery, f"The order is Processing now, so it was queued for {delivery.target}.", now)
    return deliveries.move(db, delivery, "person_retries", now, attempts=0)


def recheck_cash(db: Database, delivery: Delivery, now: float) -> None:
    """For a request that turns out to have arrived: the order may have been paid another way meanwhile."""
    if delivery.kind == UNVERIFIED:
        work.wake(db, work.ORDERS, orders.get(db, delivery.order_ref).id, now)


def _ask(db: Database, delivery: Delivery, kind: str, verb: str, why: str, now: float) -> None:
    deliveries.move(db, delivery, "ask_person", now)
    _open_case(db, delivery, kind, verb, why, now)


def _open_case(db: Database, delivery: Delivery, kind: str, verb: str, why: str, now: float, about: str = "") -> None:
    entry = orders.get(db, delivery.order_ref)
    text = f"The target {delivery.target} {verb} {describe(delivery)} for order {entry.number}. {why}"
    # The time of the try is the fingerprint, so that an answer about one try is not taken for the next.
    key, fingerprint = f"{delivery.target}:{delivery.kind}:{delivery.key}", f"{delivery.tried_at or ''}{about}"
    problem = Problem(kind, key, text, fingerprint, delivery.amount, delivery.currency)
    cases.retries_used_up(db, delivery.subject)
    if notes.with_cases(db, delivery.subject, [problem], now, entry.ref, ending=lambda _: text):
        log.warning("case", order=entry.id, kind=kind, reason=text)


def withdraw(db: Database, delivery: Delivery, outcome: str, now: float) -> None:
    """Close the delivery's case, if it has one."""
    notes.with_cases(db, delivery.subject, (), now, ending=lambda _: outcome)


def never_arrived(db: Database, delivery: Delivery, text: str, now: float) -> None:
    """That answers whether it did. A case about failed tries stays until one works."""
    if all(case.kind != "gave_up" for case in cases.standing(db, delivery.subject)):
        withdraw(db, delivery, f"{text} It is sent again.", now)


def delivery_of(db: Database, case: cases.Case) -> Delivery | None:
    kind, _, number = case.subject.partition(":")
    return deliveries.get(db, int(number)) if f"{kind}:" == deliveries.SUBJECT else None


def answer(db: Database, delivery: Delivery, case: cases.Case, choice: str, now: float) -> None:
    """Carry out a person's choice on the delivery's case."""
    if choice == "recheck":
        # The target may have a lookup by now. The case stays open meanwhile.
        if case.kind == "delivery_unknown" and delivery.state == "needs_person":
            deliveries.move(db, delivery, "person_retries", now, attempts=0)
        return
    if delivery.state in deliveries.ACTIVE:  # it is being rechecked or tried again
        delivery = deliveries.move(db, delivery, "ask_person", now)
    if choice == "dismiss":
        if delivery.state == "needs_person":
            deliveries.move(db, delivery, "person_skips", now)
    elif choice == "reopen":
        if delivery.state == "skipped":
            deliveries.move(db, delivery, "person_reopens", now)
    elif choice == "retry":
        deliveries.move(db, delivery, "person_retries", now, attempts=0)
    elif choice == "sent":
        deliveries.move(db, delivery, "confirm", now, error=None)
        withdraw(db, delivery, "Nothing more is sent.", now)
        recheck_cash(db, delivery, now)
    else:
        # Only "send again" says that it has not arrived.
        unsure_at = None if choice == "send_again" else delivery.unsure_at
        values = {"attempts": 0, "unsure_at": unsure_at, "error": None, "approved_at": now}
        deliveries.move(db, delivery, "person_retries", now, **values)
        withdraw(db, delivery, f"It was queued for {delivery.target}.", now)


class Pending(Struct, frozen=True):
    """Something that a target would be sent if the pause ended now."""

    order_ref: int
    order_number: str
    target: str
    kind: str
    key: str
    delivery: Delivery | None  # None for the parcel of an order that has yet to be marked paid
    has_case: bool = False  # its order is in a custom status with no paid date, and only a person can move it on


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
            Pending(ref, orders.get(db, ref).number, courier.target, PARCEL, "", None, ref in unplaced)
            for courier in couriers
            if money_at >= courier.since and courier.target not in planned
        ]
    return sorted(found, key=lambda pending: pending.order_ref)


def _pending(db: Database, delivery: Delivery) -> Pending:
    entry = orders.get(db, delivery.order_ref)
    unclear = delivery.kind == UNVERIFIED and entry.status not in STANDARD and entry.paid_at is None
    return Pending(entry.ref, entry.number, delivery.target, delivery.kind, delivery.key, delivery, unclear)


def fingerprint(pile: Sequence[Pending]) -> str:
    """Tells whether the pile is still the one that a person was asked about."""
    operations = sorted((pending.order_ref, pending.target, pending.kind, pending.key) for pending in pile)
    return hashlib.sha256(repr(operations).encode()).hexdigest()[:16]


def answer_on_resuming(db: Database, pile: Sequence[Pending], choice: Literal["send", "skip"], now: float) -> None:
    # Settling a case may reveal that the order was shipped by hand, so "send" does not speak for it.
    for parcel in (p for p in pile if p.kind in PARCELS and (choice == "skip" or not p.has_case)):
        deliveries.save_resume_answer(db, parcel.order_ref, parcel.target, ResumeAnswer(choice, now))
    if choice == "skip":
        state.put(db, "skipped_on_resuming", now)
        for delivery in filter(None, (pending.delivery for pending in pile)):
            skip_on_resuming(db, delivery, now)


def skip_on_resuming(db: Database, delivery: Delivery, now: float) -> None:
    deliveries.move(db, delivery, "person_skips", now)
    text = f"Did not send {describe(delivery)} to {delivery.target}: it was skipped on resuming."
    withdraw(db, delivery, text, now)
    history.add(db, delivery.order_ref, now, "person", text)
