"""Orders that have a payment or claim one, and what is remembered of them."""

from decimal import Decimal

import msgspec
from msgspec import Struct

from sidecar.ledger import balances
from sidecar.ledger.database import Database
from sidecar.ledger.rows import column, encode, fetch
from sidecar.rules.facts import Decision, Memory, Standing
from sidecar.rules.order import Order

_memory = msgspec.json.Decoder(Memory).decode


class Entry(Struct, frozen=True):
    ref: int
    id: int
    key_hash: str
    number: str
    status: str
    total: str
    currency: str
    paid_at: float | None
    gone: bool
    memory: str
    reason: str
    standing: Standing
    disagreement: str | None
    looked_at: float

    @property
    def subject(self) -> str:
        """Of the cases about it."""
        return f"order:{self.ref}"

    @property
    def remembered(self) -> Memory:
        return _memory(self.memory)


def with_id(db: Database, order_id: int) -> list[Entry]:
    """More than one where a restored WordPress has reused the id."""
    return fetch(db, Entry, "SELECT * FROM orders WHERE id = ? ORDER BY ref", order_id)


def entry_of(db: Database, order: Order) -> Entry | None:
    return next((entry for entry in with_id(db, order.id) if entry.key_hash == order.key_hash), None)


def get(db: Database, ref: int) -> Entry:
    return fetch(db, Entry, "SELECT * FROM orders WHERE ref = ?", ref)[0]


def lacking(db: Database, amount: Decimal, currency: str) -> list[int]:
    """The ids of the newest orders that lack exactly this."""
    sql = "SELECT id FROM orders WHERE missing = ? AND currency = ? ORDER BY ref DESC LIMIT 20"
    return column(db, sql, float(amount), currency)


def enter(db: Database, order: Order, now: float) -> int:
    """The order's ref, new if need be. Only `update`, under the order's lease, changes the row."""
    db.execute(
        """INSERT INTO orders (id, key_hash, number, status, total, currency, looked_at)
           VALUES (?, ?, ?, '', ?, ?, ?) ON CONFLICT DO NOTHING""",
        [order.id, order.key_hash, order.number, str(order.total), order.currency, now],
    )
    return int(column(db, "SELECT ref FROM orders WHERE id = ? AND key_hash = ?", order.id, order.key_hash)[0])


def update(db: Database, ref: int, order: Order | None, now: float) -> None:
    if order is None:
        db.execute("UPDATE orders SET gone = 1, looked_at = ? WHERE ref = ?", [now, ref])
        return
    db.execute(
        """UPDATE orders SET number = ?, status = ?, total = ?, currency = ?, placed_at = nullif(?, 0), paid_at = ?,
           gone = 0, looked_at = ? WHERE ref = ?""",
        [order.number, order.status, str(order.total), order.currency, order.created_at, order.paid_at, now, ref],
    )


def save_balance(db: Database, ref: int, decision: Decision) -> None:
    """What the decision found, whether or not anything is done about it yet."""
    balances.save(db, ref, decision.lines)
    disagreement = decision.disagreement and decision.disagreement.kind
    missing, spare = (float(amount) or None for amount in (decision.missing, decision.spare))
    sql = "UPDATE orders SET standing = ?, differs = ?, missing = ?, spare = ?, disagreement = ? WHERE ref = ?"
    db.execute(sql, [decision.standing, decision.differs, missing, spare, disagreement, ref])


def remember(db: Database, ref: int, memory: Memory, reason: str) -> None:
    db.execute("UPDATE orders SET memory = ?, reason = ? WHERE ref = ?", [encode(memory), reason, ref])
