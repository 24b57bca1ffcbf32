"""The answer to a packer's one question about an order: may it ship?"""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

from msgspec import Struct

from sidecar.cases import KINDS
from sidecar.cases.amounts import WrongAmount
from sidecar.ledger import balances, cases, combinations, holds, orders, outbox, panels, payments, reports, work
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.ledger.reports_rows import CaseRow
from sidecar.rules.facts import HoldState, Line
from sidecar.rules.holds import SHORT
from sidecar.rules.money import ZERO, show, total
from sidecar.views import headline
from sidecar.views.cases import explain
from sidecar.wording import joined, say

Name = Literal["verified", "cleared", "waiting", "underpaid", "needs_you", "do_not_ship", "other"]


class Label(Struct, frozen=True):
    text: str
    meaning: str  # for the manual


LABELS: dict[Name, Label] = {
    "verified": Label(say("Verified"), "It may ship. The gateway holds the order's money, and no case is open"),
    "cleared": Label(
        say("Cleared"),
        "It may ship. The gateway holds more than the total, or a manager has accepted a wrong amount, "
        "or has chosen to ship in spite of a dispute",
    ),
    "waiting": Label(
        say("Waiting"), "Do not pack it yet. The money is still on its way, or the sidecar is checking the order"
    ),
    "underpaid": Label(
        say("Underpaid"),
        "The total is more than was paid, for example because staff added an item. The missing amount is shown",
    ),
    "needs_you": Label(
        say("Needs you"),
        "The order has an open case for a manager. It may ship, unless the case is an early fraud warning",
    ),
    "do_not_ship": Label(
        say("Do not ship"),
        "The money is missing, wrong, disputed, in fraud review or refunded, or staff have put the order on hold. "
        "Dismissing its case does not remove this label",
    ),
    "other": Label(
        say("Not verified"),
        "No gateway has money for the order, and no case is open. The reason is shown, such as *Unpaid*",
    ),
}
# The plugin shows these where it has no verdict that it can rely on.
WITHOUT_A_VERDICT = (
    Label(
        say("Not checked"),
        "The sidecar does not check this order, for example because it is old or paid by bank transfer",
    ),
    Label(
        say("Unknown"),
        "The sidecar is stopped, cannot reach a gateway, or has not been heard from for 5 minutes",
    ),
)
_NOTHING_TO_SHIP = ("completed", "cancelled", "refunded", "failed", "trash")


class Verdict(Struct, frozen=True):
    name: Name
    detail: str
    being_checked: bool = False  # the last decision's reason may be out of date


def of_order(db: Database, entry: Entry, now: float) -> Verdict:
    """The first that applies, from the gravest down."""
    lines, said = balances.of_order(db, entry.ref), headline.of_order(db, entry.ref)
    every_case, ships = reports.cases_of(db, entry.ref), panels.get(db, entry.ref).ships
    open_cases = joined(", ", dict.fromkeys(explain(case).title for case in every_case if case.state == "open"))
    being_checked, shortfall = is_being_checked(db, entry.id, now), _shortfall(db, entry, lines) if ships else ""
    is_accepted = _amount_is_accepted(db, entry, every_case)

    if not ships and _must_not_ship(db, entry, lines, every_case, being_checked=being_checked):
        return Verdict("do_not_ship", open_cases or said.title)
    if shortfall and not is_accepted:
        return Verdict("underpaid", joined(", ", (say("{amount} not paid", amount=shortfall), open_cases)))
    if open_cases:
        return Verdict("needs_you", open_cases)
    if being_checked:
        return Verdict("waiting", say("Being checked"), being_checked=True)
    is_cleared = ships and (is_accepted or all(line.difference >= 0 for line in lines))
    name = _without_a_warning(db, entry, lines, said.tone, is_cleared=is_cleared)
    if name in ("verified", "cleared") and entry.status == "on-hold":
        return Verdict("do_not_ship", say("Paid, but on hold"))
    return Verdict(name, say("Accepted {amount} short", amount=shortfall) if shortfall else said.title)


def is_being_checked(db: Database, order_id: int, now: float) -> bool:
    looks = reports.work_on(db, work.ORDERS, str(order_id))
    look_is_due = any(row.leased or row.error or (row.due_at and row.due_at.timestamp() <= now) for row in looks)
    linked = (payment for entry in orders.with_id(db, order_id) for payment in payments.of_order(db, entry.ref))
    return look_is_due or any(work.with_unread_events(db, payment) for payment in linked)


def _without_a_warning(
    db: Database, entry: Entry, lines: Sequence[Line], tone: headline.Tone, *, is_cleared: bool
) -> Name:
    will_be_changed = any(row.channel == outbox.STORE for row in reports.actions_of(db, entry.ref))
    if will_be_changed or entry.disagreement:
        return "waiting"
    if tone == "good":
        return "verified"
    if any(line.promised for line in lines):
        return "waiting"
    if is_cleared:  # a later look, as at a dispute's deadline, is no reason to wait
        return "cleared"
    return "waiting" if reports.work_on(db, work.ORDERS, str(entry.id)) else "other"


def _must_not_ship(
    db: Database, entry: Entry, lines: Sequence[Line], every_case: Sequence[CaseRow], *, being_checked: bool
) -> bool:
    """Dismissed cases count too."""
    if entry.status in _NOTHING_TO_SHIP:
        return False
    has_a_case = any(KINDS[case.kind].stops_parcel and case.state != "closed" for case in every_case)
    found_no_money = not being_checked and _found_no_money(db, entry)
    in_doubt = any(line.disputed for line in lines) or _is_held_over_a_doubt(db, entry)
    return has_a_case or found_no_money or in_doubt or _money_has_gone_back(db, entry, lines)


def _found_no_money(db: Database, entry: Entry) -> bool:
    """The case waits to see if that lasts, but a packer does not. A reading from before the sale proves nothing."""
    readings = (payment.read_at for payment in payments.of_order(db, entry.ref))
    is_alarming = bool(entry.disagreement and KINDS[entry.disagreement].stops_parcel_at_once)
    return is_alarming and all(read_at >= (entry.paid_at or 0) for read_at in readings)


def _is_held_over_a_doubt(db: Database, entry: Entry) -> bool:
    active = (hold for hold in holds.of_order(db, entry.ref) if hold.state is HoldState.ACTIVE)
    return entry.standing != "confirmed" and any(hold.cause != "under_way" for hold in active)


def _money_has_gone_back(db: Database, entry: Entry, lines: Sequence[Line]) -> bool:
    """An order that was paid another way has nothing due, and so misses no payment that was refunded."""
    is_left = any(line.net or line.promised for line in lines)
    is_combined = bool(combinations.of_order(db, entry.ref))  # so the payment may be another order's
    was_needed = any(line.due for line in lines) and (is_combined or any(line.captured for line in lines))
    return entry.status == "processing" and was_needed and not is_left


def _shortfall(db: Database, entry: Entry, lines: Sequence[Line]) -> str:
    """The part of the total that was never paid, such as "5.00 EUR", or "". Other currencies cannot be counted."""
    if not lines or any(other.net for other in lines[1:]):
        return ""
    line = lines[0]
    linked = (payment for payment in payments.of_order(db, entry.ref) if payment.currency == line.currency)
    returned_whole = total(payment.amount for payment in linked if payment.refunded >= payment.amount)
    missing = min(line.due - (line.captured - returned_whole) - line.shared, -line.difference)
    return show(missing, line.currency) if missing > ZERO else ""


def _amount_is_accepted(db: Database, entry: Entry, every_case: Sequence[CaseRow]) -> bool:
    """Whether a manager accepted the money for the total that the order has now."""
    its_total = show(Decimal(entry.total), entry.currency)
    lifted = any(hold.key == SHORT and hold.state is HoldState.LIFTED for hold in holds.of_order(db, entry.ref))
    about_this_total = (
        case for case in every_case if case.kind == WrongAmount.name and case.facts.startswith(its_total)
    )
    return any(lifted or _was_accepted(db, case) for case in about_this_total)


def _was_accepted(db: Database, case: CaseRow) -> bool:
    return any(step.action == "accept" for step in cases.steps(db, case.id))
