"""A statement as sentences and tables, which the command prints and the page shows."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal

from msgspec import Struct

from sidecar.ledger import names
from sidecar.rules import times
from sidecar.rules.money import plain, show
from sidecar.statement import files, periods
from sidecar.statement.rows import PayoutRow, Row, Statement, Total, day_name
from sidecar.statement.sales import OTHER_WAYS, Difference, Sides
from sidecar.views import words
from sidecar.views.words import plural

_MOST_DIFFERENCES = 100  # shown. The JSON has all
_MOST_ROWS = 2000  # of a payout. The CSV has all
_SIDES = ("Gateway's sales", "Store's sales", "Gateway's refunds", "Store's refunds")
_KINDS = ("Payments", "Refunds", "Disputes", "Fees", "Other", "Net")


class Line(Struct, frozen=True):
    name: str
    figures: tuple[str, ...]
    remark: str = ""
    order_id: int | None = None
    payout_id: str = ""


class Table(Struct, frozen=True):
    title: str
    about: str
    columns: tuple[str, ...]  # the first is over the lines' names
    lines: list[Line]


class Summary(Struct, frozen=True):
    title: str
    headline: str
    about: str
    missing: list[str]
    notes: list[str]
    tables: list[Table]


def progress(counts: Mapping[str, int]) -> str:
    orders, payouts, movements = (plural(counts.get(f"{what}s", 0), what) for what in ("order", "payout", "movement"))
    return f"Read {orders}, {payouts} and {movements} so far."


def summary(statement: Statement) -> Summary:
    if statement.payout_id:
        title, headline = f"payout {statement.payouts[0].id}", _payout_headline(statement)
        tables = [_held(statement), _rows(statement)]
    else:
        title, headline = periods.name(statement.period), _headline(statement)
        tables = [table(statement) for table in (_totals, _balances, _payouts, _beside_the_store, _differences)]
    zone = statement.period.zone
    about = f"Days are in the time zone {zone}. Read on {times.moment(statement.read_at, zone)}."
    shown = [table for table in tables if table.lines]
    return Summary(title, headline, about, statement.missing, files.notes(statement), shown)


def found_payouts(payouts: Iterable[PayoutRow], titles: Mapping[str, str], text: str) -> Table:
    """Those that have this id, in any letter case, or this amount."""
    amounts, name = names.amounts(text), names.tidy(text).casefold()
    fitting = (payout for payout in payouts if payout.id.casefold() == name or abs(payout.amount) in amounts)
    states = {"pending": "On its way", "failed": "Failed"}
    lines = [
        Line(
            _payout_name(p, titles), _figures(p.currency, p.amount), _sentences(p.id, states.get(p.status)), None, p.id
        )
        for p in fitting
    ]
    return Table("Payouts", "The bank may show a payout a few days after its arrival.", ("Arrival", "Amount"), lines)


def _figures(currency: str, *amounts: Decimal | None) -> tuple[str, ...]:
    return tuple("unknown" if amount is None else f"{files.in_decimals(amount, currency):,}" for amount in amounts)


def _sentences(*parts: str | None) -> str:
    return ". ".join(filter(None, parts))


def _account(statement: Statement, item: Total | Sides) -> str:
    return f"{'Other ways to pay' if item.gateway == OTHER_WAYS else statement.titles[item.gateway]}, {item.currency}"


def _payout_name(payout: PayoutRow, titles: Mapping[str, str]) -> str:
    return f"{day_name(payout.arrival)}, {titles[payout.gateway]}, {payout.currency}"


def _headline(statement: Statement) -> str:
    rows, differing = len(statement.rows), len(statement.differences)
    if rows:
        moved = f"{plural(rows, 'movement')}, with a net of {_net(statement)}."
    elif statement.missing:
        moved = "No money could be read."
    else:
        moved = "Only payouts moved at the gateways." if statement.payouts else "No money moved at the gateways."
    if differing:
        return f"{moved} {plural(differing, 'difference')} from WooCommerce."
    return f"{moved} Sales and refunds agree with WooCommerce." if rows and not statement.missing else moved


def _net(statement: Statement) -> str:
    nets: dict[str, Decimal] = defaultdict(Decimal)
    for total in (total for total in statement.totals if total.rows):
        nets[total.currency] += total.net
    net = words.sums({currency: plain(amount, currency) for currency, amount in nets.items()})
    unknown = dict.fromkeys(statement.titles[total.gateway] for total in statement.totals if total.fees is None)
    return f"{net} before the fees of {' and '.join(unknown)}" if unknown else net


def _kinds(total: Total) -> tuple[str, ...]:
    return _figures(total.currency, total.payments, total.refunds, total.disputes, total.fees, total.other, total.net)


def _totals(statement: Statement) -> Table:
    def line(total: Total) -> Line:
        foreign, unpaid, paid_out = _figures(total.currency, total.foreign, total.in_no_payout, total.paid_out)
        parts = [f"{foreign} is not this shop's"] if total.foreign else []
        parts += [f"{unpaid} is in none of the payouts"] if total.in_no_payout not in (0, total.net) else []
        remark = f"Of the net, {' and '.join(parts)}." if parts else ""
        return Line(_account(statement, total), (*_kinds(total), paid_out), remark)

    about = "Money in is positive. Paid out is what is due at the bank in this period, less payouts that came back."
    return Table("At the gateways", about, ("Gateway", *_KINDS, "Paid out"), [*map(line, statement.totals)])


def _balances(statement: Statement) -> Table:
    def line(total: Total) -> Line:
        amounts = (total.opening_balance, total.net, total.paid_out, total.closing_balance)
        remark = f"It does not add up: {show(total.unexplained, total.currency)} is unexplained."
        return Line(_account(statement, total), _figures(total.currency, *amounts), remark if total.unexplained else "")

    return Table(
        "Balances",
        "Opening + net - paid out = closing. A balance includes the payouts that are still on their way to the bank.",
        ("Gateway", "Opening", "Net", "Paid out", "Closing"),
        [*map(line, statement.totals)],
    )


def _payouts(statement: Statement) -> Table:
    def line(p: PayoutRow) -> Line:
        amounts = (p.amount, p.in_period, p.outside_period - p.other_payouts, p.other_payouts, p.difference)
        remark = _sentences(p.id, "On its way" if p.status == "pending" else "", p.explanation)
        return Line(_payout_name(p, statement.titles), _figures(p.currency, *amounts), remark, payout_id=p.id)

    return Table(
        "Payouts",
        "Each that arrives or comes back in this period, or holds money from it. "
        "Other payouts are failed ones that it sends again, and manual ones that it takes off.",
        ("Arrival", "Amount", "From this period", "From other days", "Other payouts", "Difference"),
        [*map(line, statement.payouts)],
    )


def _sides(sides: Sides) -> tuple[str, ...]:
    found = _figures(sides.currency, sides.gateway_sales, sides.store_sales, sides.gateway_refunds, sides.store_refunds)
    return ("-", found[1], "-", found[3]) if sides.gateway == OTHER_WAYS else found


def _beside_the_store(statement: Statement) -> Table:
    return Table(
        "Beside WooCommerce",
        "Only this shop's money, in the currency that buyers paid. "
        f"As in Analytics, the store counts an order on its {statement.analytics.date_name}.",
        ("Paid through", *_SIDES),
        [Line(_account(statement, sides), _sides(sides)) for sides in statement.comparison],
    )


def _differences(statement: Statement) -> Table:
    def line(found: Difference) -> Line:
        what = f"Order {found.order_number}" if found.order_number else f"Payment {found.payment}"
        return Line(f"{what}, {_account(statement, found)}", _sides(found), found.reason, found.order_id)

    about = "Together they make the whole difference between the gateways and the store."
    if (count := len(statement.differences)) > _MOST_DIFFERENCES:
        about = f"These are the first {_MOST_DIFFERENCES} of {count:,}. The JSON has them all."
    lines = [*map(line, itertools.islice(statement.differences, _MOST_DIFFERENCES))]
    return Table("Orders that differ", about, ("Order", *_SIDES), lines)


def _payout_headline(statement: Statement) -> str:
    payout, count = statement.payouts[0], len(statement.rows)
    amount, title = show(payout.amount, payout.currency), statement.titles[payout.gateway]
    said = [f"{amount} from {title}, due at the bank on {day_name(payout.arrival)}.", payout.explanation]
    if not count:
        said.append(f"{title} lists no rows for it. It is among the payouts of {payout.arrival:%B %Y}.")
    elif not payout.difference and not statement.missing:
        said.append(f"It is the net of {plural(count, 'row')}, to the cent.")
    return " ".join(filter(None, said))


def _held(statement: Statement) -> Table:
    lines = [Line(_account(statement, total), _kinds(total)) for total in statement.totals if total.rows]
    return Table("What it holds", "Money in is positive.", ("Gateway", *_KINDS), lines)


def _rows(statement: Statement) -> Table:
    def line(row: Row) -> Line:
        whose = {"unmatched": "Fits no order", "foreign": "Not this shop's"}.get(row.owner)
        what = f"{row.kind} for order {row.order_number}" if row.order_number else row.kind
        return Line(
            f"{times.day(row.time, statement.period.zone)}, {what}",
            _figures(row.currency, row.gross, row.fee, row.net),
            _sentences(row.payment or row.id, whose, row.note[:1].upper() + row.note[1:]),
            row.order_id,
            row.id if row.kind == "payout" else "",
        )

    about = "All of them, whatever their dates."
    if (count := len(statement.rows)) > _MOST_ROWS:
        about = f"These are the first {_MOST_ROWS:,} of {count:,}. The CSV has them all."
    lines = [*map(line, itertools.islice(statement.rows, _MOST_ROWS))]
    return Table("Its rows", about, ("Date", "Gross", "Fee", "Net"), lines)
