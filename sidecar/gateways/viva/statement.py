"""Viva's transactions for a period, from the lists of its days."""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import date

from msgspec.structs import replace

from sidecar.gateways.movements import Caveat, Entry, Kind, Movement, Period
from sidecar.gateways.viva import snapshot
from sidecar.gateways.viva.api import Api
from sidecar.gateways.viva.transactions import Transaction, transaction_id
from sidecar.wording import say

_KINDS: dict[str, Kind] = {"sale": "payment", "capture": "payment", "refund": "refund", "chargeback": "dispute"}
_LONGEST_LINE = 4  # a refund, its capture, that one's authorisation, and the sale which that renews
_CANNOT = say(
    "Viva.com's fees and payouts are not in this statement, so its net is before fees. "
    "Both are on the account statement at Viva.com. A dispute is a row only once Viva.com books a chargeback."
)
Lineage = list[Transaction]  # a transaction, its parent, and so on


def entries(api: Api, days: Sequence[date], period: Period, sources: Collection[str], *, live: bool) -> Iterator[Entry]:
    """`days` is newest first, so a refund waits for its sale to be listed, and few sales are asked for by id."""
    yield Caveat(_CANNOT)
    waiting: list[Lineage] = []
    voided: set[str] = set()
    since, until = period.since, period.until
    for day in days:
        rows = api.of_day(day)
        if any(row.kind == "unreadable" for row in rows):
            yield Caveat(
                say("Viva.com's list for {day} has a transaction that cannot be read.", day=day.isoformat()),
                incomplete=True,
            )
        voided.update(row.part_of for row in rows if row.kind == "refund" and row.status_id == "F")
        listed = {row.id: row for row in rows}
        lines, waiting = [*waiting, *([row] for row in rows if since <= row.at < until and _moved(row, voided))], []
        for line in lines:
            if _trace(line, listed.get):
                yield from _movement(line, sources, live=live)
            else:
                waiting.append(line)
    for line in waiting:
        if not _trace(line, api.transaction):
            yield Caveat(
                say("Viva.com does not show the payment behind transaction {id}.", id=line[0].id), incomplete=True
            )
        yield from _movement(line, sources, live=live)


def _moved(row: Transaction, voided: Collection[str]) -> bool:
    if row.kind in ("sale", "capture"):
        # X is a sale given back on its own day, or one cancelled before it was paid.
        return row.id in voided if row.status_id == "X" else row.status_id not in ("A", "E")
    return row.kind not in ("authorisation", "unreadable") and row.status_id == "F" and bool(row.amount)


def _trace(line: Lineage, find: Callable[[str], Transaction | None]) -> bool:
    """Add the parents that can be found, and say whether that is all of them."""
    while (ref := transaction_id(line[-1].parent_id)) and len(line) < _LONGEST_LINE:
        if not (parent := find(ref)) or parent.kind == "unreadable":
            return False
        line.append(parent)
    return True


def _movement(line: Lineage, sources: Collection[str], *, live: bool) -> Iterator[Movement]:
    row, starts, payment = line[0], [part for part in line if part.starts_payment], None
    if starts:
        captures = [replace(part, status_id="F") for part in line if part.kind == "capture"]
        first = starts[1] if starts[1:] and starts[0].is_instalment_of(starts[1]) else starts[0]
        if (row is starts[0] is not first) or (first.kind == "authorisation" and not captures):
            return  # an instalment brings no new money, and a voided authorisation never had any
        # As it was when the money came, whatever has become of it since.
        payment = snapshot.payment(replace(first, status_id="F"), captures, sources, 0, live=live)
    kind = _KINDS.get(row.kind, "other")
    note = say("transaction type {number}", number=row.transaction_type.transaction_type_id) if kind == "other" else ""
    yield Movement(row.id, row.at, kind, row.amount, None, snapshot.currency_of(row), payment, note=note)
