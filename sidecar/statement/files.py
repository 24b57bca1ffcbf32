"""A statement as CSV and as JSON."""

import heapq
import itertools
from collections.abc import Iterator
from decimal import Decimal

import msgspec

from sidecar.export import to_csv, to_json
from sidecar.rules import times
from sidecar.rules.money import ZERO, plain
from sidecar.statement import periods
from sidecar.statement.rows import PayoutRow, Row, Statement, Total
from sidecar.statement.sales import Sides
from sidecar.wording import say

_COLUMNS = (*Row.__struct_fields__, "arrival", "payout_amount", "paid_out")


def stem(statement: Statement) -> str:
    days = statement.period
    span = f"{days.first:%Y-%m}" if periods.is_month(days) else f"{days.first}-to-{days.last}"
    name = f"payout-{statement.payouts[0].id}" if statement.payout_id else f"statement-{span}"
    return f"{name}-incomplete" if statement.missing else name


def notes(statement: Statement) -> list[str]:
    if statement.payout_id or statement.read_at >= statement.period.until:
        return statement.notes
    read_at = times.moment(statement.read_at, statement.period.zone)
    return [say("The period is not over. This is how it stood on {time}.", time=read_at), *statement.notes]


def in_decimals(amount: Decimal, currency: str) -> Decimal:
    """With its currency's decimals. Adding 0 takes the sign off a zero."""
    return Decimal(plain(amount + 0, currency))


def _fields(item: Row | Total | PayoutRow | Sides) -> dict[str, object]:
    fields = msgspec.structs.asdict(item)
    for key, value in fields.items():
        if isinstance(value, Decimal):
            currency = fields["original_currency"] if key == "original_gross" else item.currency
            fields[key] = in_decimals(value, currency)
    return fields


def _movement_lines(statement: Statement) -> Iterator[tuple[float, dict[str, object]]]:
    arrivals = {(payout.gateway, payout.id): payout.arrival for payout in statement.payouts}
    for row in statement.rows:
        yield row.time, _fields(row) | {"arrival": arrivals.get((row.gateway, row.payout or ""))}


def _payout_lines(statement: Statement) -> Iterator[tuple[float, dict[str, object]]]:
    """A payout is no income and no cost. Its amount has columns of its own, so the column `net` still adds up."""
    for payout in statement.payouts:
        nothing, shown = in_decimals(ZERO, payout.currency), _fields(payout)
        line = {name: shown[name] for name in ("gateway", "currency", "id", "arrival", "paid_out")}
        line |= {"kind": "payout", "gross": nothing, "fee": nothing, "net": nothing, "owner": "account"}
        line |= {"payout": payout.id, "payout_amount": shown["amount"], "note": payout.explanation}
        yield times.midnight(payout.arrival, statement.period.zone), line


def csv_lines(statement: Statement, *, decimal_comma: bool) -> Iterator[str]:
    if not statement.is_ascii:
        yield "\ufeff"  # Excel needs it to read UTF-8. It trips up scripts, so other files go without
    warnings: list[dict[str, object]] = [{"time": f"INCOMPLETE: {text}"} for text in statement.missing]
    dated = heapq.merge(_movement_lines(statement), _payout_lines(statement), key=lambda pair: pair[0])
    # A spreadsheet reads a time with no offset as a date in any language.
    lines = (line | {"time": f"{times.local(at, statement.period.zone):%Y-%m-%d %H:%M:%S}"} for at, line in dated)
    cells = ([*map(line.get, _COLUMNS)] for line in itertools.chain(warnings, lines))
    yield from to_csv(_COLUMNS, cells, decimal_comma=decimal_comma)


def json_lines(statement: Statement) -> Iterator[str]:
    days = statement.period
    head = {
        "complete": not statement.missing,
        "missing": statement.missing,
        "notes": notes(statement),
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
