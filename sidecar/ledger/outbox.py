"""Actions: changes to orders, order notes and alerts."""

from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct

from sidecar.ledger import leases
from sidecar.ledger.database import Database
from sidecar.ledger.rows import column, fetch

STORE, NOTE, ALERT = "store", "note", "alert"
TARGET = "target:"  # before a target's name, wherever it is listed beside these channels or as an outage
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
    state: Literal["queued", "unknown", "done", "dropped", "failed"]
    due_at: float
    attempts: int
    times_done: int
    token: str | None
    error: str | None
    created_at: float
    tried_at: float | None
    done_at: float | None
    case_id: int | None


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
    case_id: int | None = None,
) -> Row | None:
    """None if the operation is already there."""
    added = fetch(
        db,
        Row,
        """INSERT INTO actions (channel, order_ref, key, kind, body, amount, currency, state, due_at, created_at,
                                case_id)
           VALUES (?, ?, ?, ?, ?, ?, ?, 'queued', ?, ?, ?) ON CONFLICT DO NOTHING RETURNING *""",
        *(channel, order_ref, key, kind, body, None if amount is None else str(amount), currency, now, now, case_id),
    )
    return added[0] if added else None


def get(db: Database, action_id: int) -> Row:
    return fetch(db, Row, "SELECT * FROM actions WHERE id = ?", action_id)[0]


def of_order(db: Database, order_ref: int) -> list[Row]:
    return fetch(db, Row, "SELECT * FROM actions WHERE order_ref = ? ORDER BY id", order_ref)


def writes_of(db: Database, order_ref: int) -> list[Row]:
    return fetch(db, Row, "SELECT * FROM actions WHERE order_ref = ? AND channel = 'store' ORDER BY id", order_ref)


def last_paid_at(db: Database, order_ref: int) -> float | None:
    """When the sidecar last marked the order paid."""
    sql = "SELECT max(done_at) FROM actions WHERE order_ref = ? AND channel = 'store' AND kind = 'pay'"
    done_at: float | None = column(db, sql, order_ref)[0]
    return done_at


def other_reinstatement(db: Database, row: Row, *, tried_since: float, done_since: float) -> bool:
    """Whether another cancelled order was marked paid since then, or was sent that change with no known outcome."""
    others = """SELECT 1 FROM actions WHERE channel = 'store' AND kind = 'pay' AND id != ?
                AND json_extract(body, '$.was') = 'cancelled'"""
    sql = f"{others} AND {WAITING} AND state = 'unknown' AND tried_at >= ? UNION {others} AND done_at >= ?"
    return bool(column(db, sql, row.id, tried_since, row.id, done_since))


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
_NEXT = f"""FROM actions a WHERE channel = ? AND {WAITING} AND NOT EXISTS (
    SELECT 1 FROM actions b WHERE b.order_ref = a.order_ref AND b.channel = a.channel AND b.id < a.id
    AND b.state IN ('queued', 'unknown'))"""


def next_due(db: Database, channel: str) -> float | None:
    due: float | None = next(iter(column(db, f"SELECT due_at {_NEXT} ORDER BY due_at LIMIT 1", channel)), None)
    return due


def claim(db: Database, channel: str, now: float, owner: str) -> Row | None:
    """Lease the next action that is due. The store's channel is not claimed: its order's lease covers it."""
    due = column(db, f"SELECT id {_NEXT} AND due_at <= ? ORDER BY due_at LIMIT 1", channel, now)
    leases.take(db, "actions", due, owner, now)
    return get(db, due[0]) if due else None


def doubt_queued_notes(db: Database) -> None:
    """At a start. If this file is a copy, the original may have written them, so each is looked for first."""
    db.execute(f"UPDATE actions SET state = 'unknown' WHERE channel = ? AND {WAITING} AND state = 'queued'", [NOTE])


def leased_by(db: Database, owner: str, channel: str) -> list[Row]:
    return fetch(db, Row, "SELECT * FROM actions WHERE owner = ? AND +channel = ?", owner, channel)


def orders_with_changes_waiting(db: Database) -> list[int]:
    sql = f"SELECT DISTINCT o.id FROM actions JOIN orders o ON o.ref = order_ref WHERE channel = ? AND {WAITING}"
    return column(db, sql, STORE)
