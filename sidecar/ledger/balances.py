"""Each order's balance as of its latest decision, and the totals that follow from them."""

from collections.abc import Sequence
from decimal import Decimal

from msgspec.structs import astuple

from sidecar.ledger.database import Database
from sidecar.ledger.rows import fetch
from sidecar.rules.facts import Line

_INSERT = f"""INSERT INTO balances (order_ref, {", ".join(Line.__struct_fields__)})
              VALUES (?{", ?" * len(Line.__struct_fields__)})"""


def of_order(db: Database, order_ref: int) -> list[Line]:
    return fetch(db, Line, "SELECT * FROM balances WHERE order_ref = ? ORDER BY rowid", order_ref)


def save(db: Database, order_ref: int, lines: Sequence[Line]) -> None:
    if (before := of_order(db, order_ref)) == list(lines):
        return
    db.execute("DELETE FROM balances WHERE order_ref = ?", [order_ref])
    for line in lines:
        db.execute(_INSERT, [order_ref, *(str(v) if isinstance(v, Decimal) else v for v in astuple(line))])
    _count(db, before, -1)
    _count(db, lines, 1)


def _count(db: Database, lines: Sequence[Line], sign: int) -> None:
    """What went back counts on the day of its payment, so that a period's figures are of the same orders."""
    captured = [line for line in lines if line.captured]
    for line in captured:
        for what, amount in (("paid", line.captured), ("refunded", line.refunded), ("lost", line.lost)):
            if amount:
                orders = sign * (what != "paid" or line is captured[0])
                add_to_total(db, line.captured_at or 0, what, line.currency, orders, sign * amount)


def add_to_total(db: Database, at: float, what: str, currency: str, orders: int, amount: Decimal) -> None:
    db.execute(
        """INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
           SET orders = orders + excluded.orders, thousandths = thousandths + excluded.thousandths""",
        [*divmod(int(at // 900), 96), what, currency, orders, round(amount * 1000)],
    )
