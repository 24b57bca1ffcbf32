"""A statement's period as people name it, and the statement as sentences, tables, CSV and JSON."""

import calendar
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, timedelta, tzinfo
from decimal import Decimal

import msgspec
from msgspec import Struct

from sidecar.export import to_csv, to_json
from sidecar.gateways.movements import Period
from sidecar.rules import times
from sidecar.rules.money import plain
from sidecar.statement.reader import Statement
from sidecar.statement.rows import PayoutRow, Row, Total
from sidecar.statement.sales import OTHER_WAYS, Difference, Sides
from sidecar.views import words
from sidecar.views.words import plural

MOST_DAYS = 366
_EARLIEST = date(2000, 1, 1)
_SHOWN = 100  # of the orders that differ. The JSON has all


class BadPeriod(Exception):
    """Says what to give instead."""


def period(now: float, zone: tzinfo, *, month: str = "", since: str = "", until: str = "") -> Period:
    """With nothing given, last month. With no `until`, up to today."""
    today = times.local(now, zone).date()
    if month and (since or until):
        raise BadPeriod("Give a month, or a first and a last day, but not both.")
    if until and not since:
        raise BadPeriod("Give the first day too.")
    if since:
        first, last = _day(since), _day(until) if until else today
    else:
        first = _month(month) if month else (today.replace(day=1) - timedelta(1)).replace(day=1)
        last = _end_of_month(first)
    if not _EARLIEST <= first <= today:
        raise BadPeriod(f"The period must begin between {_EARLIEST} and today.")
    if last < first:
        raise BadPeriod("The period ends before it begins.")
    if (last - first).days >= MOST_DAYS:
        raise BadPeriod(f"A statement covers at most {MOST_DAYS} days.")
    return Period(first, last, zone)


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BadPeriod("Write each date as year-month-day, such as 2027-01-31.") from None


def _month(text: str) -> date:
    if not (found := re.fullmatch(r"([1-9]\d{3})-(0?[1-9]|1[0-2])", text, re.ASCII)):
        raise BadPeriod("Write the month as year-month, such as 2026-12.")
    return date(int(found[1]), int(found[2]), 1)


def _end_of_month(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


def _is_month(days: Period) -> bool:
    return days.first.day == 1 and days.last == _end_of_month(days.first)


def day_name(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def name(days: Period) -> str:
    if _is_month(days):
        return f"{days.first:%B %Y}"
    return " to ".join(dict.fromkeys(map(day_name, (days.first, days.last))))


def progress(counts: Mapping[str, int]) -> str:
    orders, payouts, movements = (plural(counts.get(f"{what}s", 0), what) for what in ("order", "payout", "movement"))
    return f"Read {orders}, {payouts} and {movements} so far."


def file_stem(statement: Statement) -> str:
    days = statement.period
    span = f"{days.first:%Y-%m}" if _is_month(days) else f"{days.first}-to-{days.last}"
    return f"statement-{span}{'-incomplete' if statement.missing else ''}"


def _amount(amount: Decimal, currency: str) -> Decimal:
    """With its currency's decimals. Adding 0 takes the sign off a zero."""
    return Decimal(plain(amount + 0, currency))


def _fields(item: Row | Total | PayoutRow | Sides) -> dict[str, object]:
    fields = msgspec.structs.asdict(item)
    for key, value in fields.items():
        if isinstance(value, Decimal):
            currency = fields["original_currency"] if key == "original_gross" else item.currency
            fields[key] = _amount(value, currency)
    return fields


def _notes(statement: Statement) -> list[str]:
    read_at = times.moment(statement.read_at, statement.period.zone)
    under_way = [f"The period is not over. This is how it stood on {read_at}."]
    return [*(under_way if statement.read_at < statement.period.until else ()), *statement.notes]


def csv_lines(statement: Statement, *, decimal_comma: bool) -> Iterator[str]:
    zone, columns = statement.period.zone, Row.__struct_fields__
    if not statement.is_ascii:
        yield "\ufeff"  # Excel needs it to read UTF-8. It trips up scripts, so other files go without
    warnings: Iterator[list[object]] = (
        [f"INCOMPLETE: {text}", *[None] * len(columns[1:])] for text in statement.missing
    )
    # A spreadsheet reads a time with no offset as a date in any language.
    rows = ((_fields(row) | {"time": f"{times.local(row.time, zone):%Y-%m-%d %H:%M:%S}"}) for row in statement.rows)
    cells = ([*row.values()] for row in rows)
    yield from to_csv(columns, itertools.chain(warnings, cells), decimal_comma=decimal_comma)


def json_lines(statement: Statement) -> Iterator[str]:
    days = statement.period
    head = {
        "complete": not statement.missing,
        "missing": statement.missing,
        "notes": _notes(statement),
        "since": days.first,
        "until": days.last,
        "time_zone": str(days.zone),
    }
    lists = {
        "totals": map(_fields, statement.totals),
        "woocommerce": map(_fields, statement.comparison),
        "differences": map(_fields, statement.differences),
        "payouts": map(_fields, statement.payouts),
        "rows": (_fields(row) | {"time": times.local(int(row.time), days.zone)} for row in statement.rows),
    }
    return to_json(head, lists)


class Line(Struct, frozen=True):
    name: str
    figures: tuple[str, ...]
    remark: str = ""
    order_id: int | None = None


class Table(Struct, frozen=True):
    title: str
    about: str
    columns: tuple[str, ...]  # the first is over the lines' names
    lines: list[Line]


class Summary(Struct, frozen=True):
    """What the command prints and the page shows."""

    title: str
    headline: str
    about: str
    missing: list[str]
    notes: list[str]
    tables: list[Table]


def _figures(currency: str, *amounts: Decimal | None) -> tuple[str, ...]:
    return tuple("unknown" if amount is None else f"{_amount(amount, currency):,}" for amount in amounts)


def _sides(sides: Sides) -> tuple[str, ...]:
    found = _figures(sides.currency, sides.gateway_sales, sides.store_sales, sides.gateway_refunds, sides.store_refunds)
    return ("-", found[1], "-", found[3]) if sides.gateway == OTHER_WAYS else found


def _headline(statement: Statement) -> str:
    rows, differing = len(statement.rows), len(statement.differences)
    nets: dict[str, Decimal] = defaultdict(Decimal)
    for total in (total for total in statement.totals if total.rows):
        nets[total.currency] += total.net
    if rows:
        net = words.sums({currency: plain(amount, currency) for currency, amount in nets.items()})
        unknown = " and ".join({statement.titles[t.gateway]: None for t in statement.totals if t.fees is None})
        moved = f"{plural(rows, 'movement')}, with a net of {net}{unknown and f' before the fees of {unknown}'}."
    else:
        moved = "No money could be read." if statement.missing else "No money moved at the gateways."
    if differing:
        return f"{moved} {plural(differing, 'difference')} from WooCommerce."
    return f"{moved} Sales and refunds agree with WooCommerce." if rows and not statement.missing else moved


def summary(statement: Statement) -> Summary:
    titles, differing = statement.titles | {OTHER_WAYS: "Other ways to pay"}, len(statement.differences)
    sides = ("Gateway's sales", "Store's sales", "Gateway's refunds", "Store's refunds")

    def total(t: Total) -> Line:
        amounts = _figures(t.currency, t.payments, t.refunds, t.disputes, t.fees, t.other, t.net, t.paid_out)
        foreign, unpaid = _figures(t.currency, t.foreign, t.in_no_payout)
        parts = [f"{foreign} is not this shop's"] if t.foreign else []
        parts += [f"{unpaid} is in none of the payouts"] if t.in_no_payout not in (0, t.net) else []
        return Line(
            f"{titles[t.gateway]}, {t.currency}", amounts, f"Of the net, {' and '.join(parts)}." if parts else ""
        )

    def payout(p: PayoutRow) -> Line:
        amounts = _figures(p.currency, p.amount, p.in_period, p.outside_period, p.difference)
        remark = ". ".join(filter(None, (p.id, "On its way" if p.status == "pending" else "", p.explanation)))
        return Line(f"{day_name(p.arrival)}, {titles[p.gateway]}, {p.currency}", amounts, remark)

    def difference(d: Difference) -> Line:
        what = f"Order {d.order_number}" if d.order_number else f"Payment {d.payment}"
        return Line(f"{what}, {titles[d.gateway]}, {d.currency}", _sides(d), d.reason, d.order_id)

    tables = [
        Table(
            "At the gateways",
            "Money in is positive. Paid out is what is due at the bank in this period, whenever it was earned.",
            ("Gateway", "Payments", "Refunds", "Disputes", "Fees", "Other", "Net", "Paid out"),
            [*map(total, statement.totals)],
        ),
        Table(
            "Payouts",
            "Each that arrives in this period, or holds money from it.",
            ("Arrival", "Amount", "From this period", "From other days", "Difference"),
            [*map(payout, statement.payouts)],
        ),
        Table(
            "Beside WooCommerce",
            "Only this shop's money, in the currency that buyers paid. The store counts an order on its paid date.",
            ("Paid through", *sides),
            [Line(f"{titles[s.gateway]}, {s.currency}", _sides(s)) for s in statement.comparison],
        ),
        Table(
            "Orders that differ",
            f"These are the first {_SHOWN} of {differing:,}. The JSON has them all."
            if differing > _SHOWN
            else "Together they make the whole difference between the gateways and the store.",
            ("Order", *sides),
            [*map(difference, itertools.islice(statement.differences, _SHOWN))],
        ),
    ]
    zone = statement.period.zone
    about = f"Days are in the time zone {zone}. Read on {times.moment(statement.read_at, zone)}."
    shown = [table for table in tables if table.lines]
    return Summary(name(statement.period), _headline(statement), about, statement.missing, _notes(statement), shown)
