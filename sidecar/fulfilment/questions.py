"""What a person is asked about deliveries, and what the answers do."""

from collections.abc import Sequence

import structlog

from sidecar.cases.parcels import DeliveryUnknown, DetailsChanged, Message, ParcelInDoubt, not_delivered
from sidecar.cases.writes import GaveUp
from sidecar.ledger import cases, deliveries, history, notes, orders, work
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import Delivery
from sidecar.rules.problem import Problem
from sidecar.rules.shipping import CANCELLED, PARCELS, Doubt
from sidecar.wording import say, sentences

log = structlog.get_logger()


def message(delivery: Delivery) -> Message:
    return Message(delivery.target, delivery.kind, delivery.key, delivery.amount, delivery.currency, delivery.tried_at)


def give_up(db: Database, delivery: Delivery, error: str, now: float) -> None:
    _ask(db, delivery, not_delivered(message(delivery), error, may_have_arrived=delivery.may_have_arrived), now)


def ask_whether_to_send(db: Database, delivery: Delivery, doubts: Sequence[Doubt], now: float) -> None:
    """The answer "send" will cover these doubts, and no others."""
    deliveries.save_doubts(db, delivery, " ".join(doubt.name for doubt in doubts))
    _ask(db, delivery, ParcelInDoubt.because(message(delivery), doubts), now)


def ask_whether_it_arrived(db: Database, delivery: Delivery, now: float) -> None:
    _ask(db, delivery, DeliveryUnknown.after(message(delivery), delivery.error, delivery.idempotency_key), now)


def ask_not_to_collect(db: Database, parcel: Delivery, now: float) -> None:
    open_case(db, parcel.subject, parcel.order_ref, DetailsChanged.paid_another_way(message(parcel)), now)


def no_longer_in_doubt(db: Database, delivery: Delivery, why: str, now: float) -> Delivery:
    withdraw(db, delivery, why, now)
    return deliveries.move(db, delivery, "person_retries", now, attempts=0, doubts="")


def look_for_changes(db: Database, delivery: Delivery, now: float) -> None:
    """For a request whose outcome is settled late: the order may have changed meanwhile."""
    if delivery.kind in (*PARCELS, CANCELLED):
        work.wake(db, work.ORDERS, orders.get(db, delivery.order_ref).id, now)


def _ask(db: Database, delivery: Delivery, problem: Problem, now: float) -> None:
    deliveries.move(db, delivery, "ask_person", now)
    open_case(db, delivery.subject, delivery.order_ref, problem, now)


def open_case(db: Database, subject: str, order_ref: int, problem: Problem, now: float) -> None:
    cases.retries_used_up(db, subject)
    if notes.with_cases(db, subject, [problem], now, order_ref, ending=lambda _: problem.text):
        log.warning("case", order=orders.get(db, order_ref).id, kind=problem.kind, reason=problem.text)


def close_case(db: Database, subject: str, outcome: str, now: float) -> None:
    notes.with_cases(db, subject, (), now, ending=lambda _: outcome)


def withdraw(db: Database, delivery: Delivery, outcome: str, now: float) -> None:
    """Close the delivery's case, if it has one."""
    close_case(db, delivery.subject, outcome, now)


def never_arrived(db: Database, delivery: Delivery, text: str, now: float) -> None:
    """That answers whether it did. A case about failed tries stays until one works."""
    if all(case.kind != GaveUp.name for case in cases.standing(db, delivery.subject)):
        withdraw(db, delivery, text, now)


def delivery_of(db: Database, case: cases.Case) -> Delivery | None:
    kind, _, number = case.subject.partition(":")
    return deliveries.get(db, int(number)) if f"{kind}:" == deliveries.SUBJECT else None


def answer(db: Database, delivery: Delivery, case: cases.Case, choice: str, now: float) -> None:
    """Carry out a person's choice on the delivery's case."""
    if choice == "recheck":
        # The target may have a lookup by now. The case stays open meanwhile.
        if case.kind == DeliveryUnknown.name and delivery.state == "needs_person":
            deliveries.move(db, delivery, "person_retries", now, attempts=0)
        return
    if delivery.state in deliveries.ACTIVE:  # it is being rechecked or tried again
        delivery = deliveries.move(db, delivery, "ask_person", now)
    if choice == "dismiss":
        if delivery.state == "needs_person":
            deliveries.move(db, delivery, "person_skips", now)
            look_for_changes(db, delivery, now)
    elif choice == "reopen":
        if delivery.state == "skipped":
            deliveries.move(db, delivery, "person_reopens", now)
    elif choice == "retry":
        deliveries.move(db, delivery, "person_retries", now, attempts=0)
    elif choice == "sent":
        deliveries.move(db, delivery, "confirm", now, error=None)
        withdraw(db, delivery, say("Nothing more is sent."), now)
        look_for_changes(db, delivery, now)
    else:
        _approve(db, delivery, now, has_not_arrived=choice == "send_again")


def _approve(db: Database, delivery: Delivery, now: float, *, has_not_arrived: bool) -> None:
    deliveries.move(
        db,
        delivery,
        "person_retries",
        now,
        attempts=0,
        unsure_at=None if has_not_arrived else delivery.unsure_at,
        error=None,
        approved_at=now,
        doubts="",
        overruled=" ".join(sorted({*delivery.overruled.split(), *delivery.doubts.split()})),
    )
    withdraw(db, delivery, say("It was queued for {target}.", target=delivery.target), now)


def skip_on_resuming(db: Database, delivery: Delivery, now: float) -> None:
    """A parcel gets a case that is dismissed already, by which a person can send it later."""
    deliveries.move(db, delivery, "person_skips", now, doubts="")
    about, why = message(delivery), say("It was skipped when the pause ended.")
    text = sentences(about.withheld, why)
    withdraw(db, delivery, text, now)
    history.add(db, delivery.order_ref, now, "person", text)
    if delivery.kind not in PARCELS:
        return
    deliveries.forget_resume_answer(db, delivery)
    problem = ParcelInDoubt.because(about, [Doubt("", why)])
    if delivery.may_have_arrived:
        problem = DeliveryUnknown.after(about, delivery.error, delivery.idempotency_key)
    cases.sync(db, delivery.subject, [problem], now, delivery.order_ref)
    for case in cases.standing(db, delivery.subject):
        cases.dismiss(db, case, now)
    notes.follow(db, delivery.subject, now)  # an earlier note may say that it was queued
