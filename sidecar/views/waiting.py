"""Why a person's choice on a case has not been carried out yet."""

from collections.abc import Iterator
from datetime import UTC, datetime

from sidecar.cases import CHOICES, KINDS
from sidecar.ledger import cases, outages, outbox, payments, reports, state, suggestions, work
from sidecar.ledger.database import Database
from sidecar.ledger.reports_rows import ActionRow, CaseRow, WorkRow
from sidecar.rules.payment import Payment, State
from sidecar.views import words
from sidecar.wording import say, sentences


def reason(db: Database, case: CaseRow, now: float) -> str:
    return next(_reasons(db, case, now), say("It is being checked against fresh facts."))


def is_in_hand(db: Database, case: CaseRow, now: float) -> bool:
    """Whether a worker is at it, or is about to be."""
    if _outage(db, case):
        return False
    actions = [] if state.get(db, "paused") else _actions(db, case)
    return any(_is_due(row, now) for row in _checks(db, case)) or any(
        not row.error or _is_due(row, now) for row in actions
    )


def _reasons(db: Database, case: CaseRow, now: float) -> Iterator[str]:
    if state.get(db, "paused") and CHOICES[case.choice].changes_order:
        yield say("It waits until you resume.")
    if outage := _outage(db, case):
        yield sentences(say("It waits for an outage to end."), words.unusable(outage.service), outage.cause)
    if CHOICES[case.choice].needs_money:
        yield from _money(_payments(db, case))
    checks, moment = _checks(db, case), datetime.fromtimestamp(now, UTC)
    rows: list[ActionRow | WorkRow] = [*_actions(db, case), *checks]
    for row in rows:
        if row.error and row.due_at and not _is_due(row, now):
            then = say("The next try is {when}.", when=words.from_now(row.due_at, moment))
            yield sentences(say("The last try failed."), row.error, then)
    for other in cases.standing(db, f"order:{case.order_ref}"):
        if KINDS[other.kind].blocks_writes and other.id != case.id:
            yield say('It waits for case {id}, "{title}".', id=other.id, title=KINDS[other.kind].title)
    if not is_in_hand(db, case, now):
        if later := min((row.due_at for row in checks if row.due_at), default=None):
            yield say(
                "It could not be carried out yet, and is checked again {when}.", when=words.from_now(later, moment)
            )
        yield say("It cannot be carried out as things stand, and is checked again when the order or a payment changes.")


def _money(linked: tuple[Payment, ...]) -> Iterator[str]:
    for payment in linked:
        if payment.disputed:
            yield say("It waits for the dispute on {payment} to end.", payment=payment.label)
        if payment.review == "open":
            yield say(
                "It waits for the fraud review of {payment}. Approve or refund the payment at the gateway.",
                payment=payment.label,
            )
    for payment in () if any(payment.net_amount for payment in linked) else linked:
        if payment.state is State.AUTHORISED:
            yield say("It waits for you to capture {payment} at the gateway.", payment=payment.label)
        if payment.state is State.UNDERWAY:
            yield say("It waits for the money of {payment}, which is still under way.", payment=payment.label)


def _is_due(row: ActionRow | WorkRow, now: float) -> bool:
    leased = isinstance(row, WorkRow) and row.leased
    return leased or (row.due_at is not None and row.due_at.timestamp() <= now)


def _payments(db: Database, case: CaseRow) -> tuple[Payment, ...]:
    return payments.of_order(db, case.order_ref) if case.order_ref else ()


def _items(db: Database, case: CaseRow) -> list[tuple[str, str]]:
    """The queue and the id of everything that is read for this case."""
    attached = suggestions.of_order(db, case.order_ref or 0) if case.choice == "attach" else []
    keys = {case.payment, *(payment.key for payment in (*_payments(db, case), *attached))} - {""}
    keys |= {f"{work.ORDERS}:{case.order_id}"} if case.order_id else set()
    return [(queue, ref) for queue, _, ref in (key.partition(":") for key in sorted(keys))]


def _checks(db: Database, case: CaseRow) -> list[WorkRow]:
    return [row for queue, ref in _items(db, case) for row in reports.work_on(db, queue, ref)]


def _actions(db: Database, case: CaseRow) -> list[ActionRow]:
    return (
        [row for row in reports.actions_of(db, case.order_ref) if row.channel != outbox.NOTE] if case.order_ref else []
    )


def _outage(db: Database, case: CaseRow) -> outages.Outage | None:
    needed = {outbox.STORE, outages.CLOCK, *(queue for queue, _ in _items(db, case))}
    needed |= {row.channel for row in _actions(db, case) if case.choice == "retry"}
    return next((outage for name, outage in outages.current(db).items() if name in needed), None)
