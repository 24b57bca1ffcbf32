"""What is not right yet, and how much money that concerns."""

from collections.abc import Hashable, Iterable, Sequence
from decimal import Decimal

from msgspec import Struct

from sidecar.ledger import reports
from sidecar.ledger.database import Database
from sidecar.ledger.reports_rows import FailureRow
from sidecar.rules.money import ZERO, plain
from sidecar.views import cases, words
from sidecar.wording import Text, say

DEADLINES_SHOWN = 10
NAMES = {
    "open": say("Open cases"),
    "failing": say("Failing"),
    "dismissed": say("Dismissed but still wrong"),
    "uncollected": say("Not collected"),
}


class Tally(Struct, frozen=True):
    count: int  # stops at MOST_COUNTED, and `value` with it
    value: dict[str, str]  # by currency

    @property
    def amount(self) -> Text:
        """Such as "20.00 EUR and 5.00 USD", or ""."""
        sums = words.sums(self.value)
        return say("at least {amount}", amount=sums) if sums and self.count == reports.MOST_COUNTED else sums


class Outstanding(Struct, frozen=True):
    open: Tally  # cases
    failing: Tally  # changes, deliveries and checks whose last try failed
    dismissed: Tally  # cases whose order or money is still wrong
    uncollected: Tally  # paid orders that count on more than the gateways hold
    deadlines: list[cases.Case]  # the open cases that have one, the soonest first

    @property
    def tallies(self) -> dict[str, Tally]:
        return {label: getattr(self, name) for name, label in NAMES.items()}


def outstanding(db: Database) -> Outstanding:
    most = reports.MOST_COUNTED
    standing = reports.CASES.page(db, "open", size=most).rows
    dated = [row for row in standing if row.deadline]
    failing = reports.FAILING.page(db, size=most).rows
    lacking = reports.UNCOLLECTED.page(db, size=most).rows
    return Outstanding(
        _of_cases(map(cases.explain, standing)),
        _tally([(_money_behind(row), row.amount, row.currency) for row in failing]),
        _of_cases(map(cases.explain, reports.STILL_WRONG.page(db, size=most).rows)),
        _tally([(row.ref, row.missing, row.currency) for row in lacking]),
        [cases.told(db, row) if at < DEADLINES_SHOWN else cases.explain(row) for at, row in enumerate(dated)],
    )


def _money_behind(row: FailureRow) -> Hashable:
    return row.order_ref or (row.channel, row.ref)


def _of_cases(found: Iterable[cases.Case]) -> Tally:
    return _tally([(c.order_ref or c.payment or c.id, c.at_stake, c.currency) for c in found])


def _tally(items: Sequence[tuple[Hashable, Decimal | None, str | None]]) -> Tally:
    """Each item is whose money it is, and how much. Two problems with one order's money count it once."""
    largest: dict[tuple[Hashable, str], Decimal] = {}
    for whose, amount, currency in items:
        if amount and currency:
            largest[whose, currency] = max(amount, largest.get((whose, currency), ZERO))
    sums: dict[str, Decimal] = {}
    for (_, currency), amount in largest.items():
        sums[currency] = sums.get(currency, ZERO) + amount
    return Tally(len(items), {currency: plain(sums[currency], currency) for currency in sorted(sums)})
