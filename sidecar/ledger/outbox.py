"""Actions: changes to orders, order notes, deliveries to targets, and alerts."""

import secrets
from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct

from sidecar.ledger.database import Database
from sidecar.ledger.rows import column, fetch
from sidecar.ledger.work import LEASE_SECONDS

STORE, NOTE, ALERT, TARGET = "store", "note", "alert", "target:"
WAITING = "state IN ('queued', 'unknown')"


class Row(Struct, frozen=True):
    id: int
    channel: str
    order_ref: int | None
    key: str
    kind: str
    body: str
    amount: Decimal | None
    currency: str | None
    state: Literal["queued", "unknown", "done", "dropped", "withheld", "failed"]
    due_at: float | None
    attempts: int
    times_done: int
    token: str | None
    error: str | None
    reference: str | None
    created_at: float
    checked_at: float | None
    unsure_at: float | None
    tried_at: float | None
    done_at: float | None


def add(
    db: Database,
    channel: str,
    order_ref: int | None,
    key: str,
    kind: str,
    body: str,
    now: float,
    *,
    amount: Decimal | None = None,
    currency: str | None = None,
) -> Row | None:
    """None if the operation is already there."""
    added = fetch(
        db,
        Row,
        """INSERT INTO actions (channel, order_ref, key, kind, body, amount, currency, state, due_at, created_at)
           VALUES (?, ?, ?, ?, ?, ?, ?, 'queued', ?, ?) ON CONFLICT DO NOTHING RETURNING *""",
        *(channel, order_ref, key, kind, body, None if amount is None else str(amount), currency, now, now),
    )
    return added[0] if added else None


def get(db: Database, action_id: int) -> Row:
    return fetch(db, Row, "SELECT * FROM actions WHERE id = ?", action_id)[0]


def of_order(db: Database, order_ref: int) -> list[Row]:
    return fetch(db, Row, "SELECT * FROM actions WHERE order_ref = ? ORDER BY id", order_ref)


def waiting(db: Database, channel: str) -> list[Row]:
    return fetch(db, Row, f"SELECT * FROM actions WHERE channel = ? AND {WAITING} ORDER BY id", channel)


def change(db: Database, row: Row, **values: Any) -> bool:
    """Set columns, unless the row's lease has passed to someone else since it was read."""
    assignments = ", ".join(f"{name} = ?" for name in values)
    sql = f"UPDATE actions SET {assignments} WHERE id = ? AND token IS ?"
    return bool(db.execute(sql, [*values.values(), row.id, row.token]).rowcount)


def release(db: Database, row: Row, **values: Any) -> bool:
    return change(db, row, token=None, owner=None, **values)


def done(db: Database, row: Row, now: float, **values: Any) -> bool:
    return release(db, row, state="done", done_at=now, times_done=row.times_done + 1, error=None, **values)


# Each order's actions on one channel go in the order in which they were decided.
_NEXT = f"""FROM actions a WHERE channel = ? AND {WAITING} AND due_at IS NOT NULL AND NOT EXISTS (
    SELECT 1 FROM actions b WHERE b.order_ref = a.order_ref AND b.channel = a.channel AND b.id < a.id
    AND b.state IN ('queued', 'unknown'))"""


def next_due(db: Database, channel: str) -> float | None:
    due: float | None = next(iter(column(db, f"SELECT due_at {_NEXT} ORDER BY due_at LIMIT 1", channel)), None)
    return due


def claim(db: Database, channel: str, now: float, owner: str) -> Row | None:
    """Lease the next action that is due. The store's channel is not claimed: its order's lease covers it."""
    claimed = fetch(
        db,
        Row,
        f"""UPDATE actions SET token = ?, owner = ?, due_at = ?, attempts = attempts + 1
            WHERE id = (SELECT id {_NEXT} AND due_at <= ? ORDER BY due_at LIMIT 1) RETURNING *""",
        *(secrets.token_hex(8), owner, now + LEASE_SECONDS, channel, now),
    )
    return claimed[0] if claimed else None


def release_all(db: Database, owner: str, now: float, in_flight: float) -> None:
    """A note that was on its way may yet land, so it is not looked for at once."""
    due = "due_at = ? + ? * (channel = ?)"
    sql = f"UPDATE actions SET token = NULL, owner = NULL, {due} WHERE {WAITING} AND owner = ?"
    db.execute(sql, [now, in_flight, NOTE, owner])


def orders_with_changes_waiting(db: Database) -> list[int]:
    sql = f"SELECT DISTINCT o.id FROM actions JOIN orders o ON o.ref = order_ref WHERE channel = ? AND {WAITING}"
    return column(db, sql, STORE)
