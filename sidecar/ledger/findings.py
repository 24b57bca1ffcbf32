"""What a reconciliation found and did."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec import Struct

from sidecar.ledger.database import Database
from sidecar.ledger.rows import column, stream
from sidecar.rules.matching import PATIENCE


class Finding(Struct, frozen=True):
    state: str  # "done", "to do", "waiting" or "case"
    kind: str  # an action's, or a case's
    order_id: int | None
    order_number: str | None
    payment: str
    amount: Decimal | None
    currency: str
    reason: str
    case_id: int | None
    advice: str


_ACTION = """a.kind, o.id AS order_id, o.number AS order_number, json_extract(body, '$.payment') AS payment, a.amount,
             a.currency, CAST(json_quote(json_extract(body, '$.reason')) AS BLOB) AS reason,
             NULL AS case_id, '' AS advice
             FROM actions a JOIN orders o ON o.ref = a.order_ref WHERE channel = 'store'"""


def since(db: Database, began: float, order_id: int | None = None) -> Iterator[Finding]:
    """Changes made since then, changes that wait, disagreements that are no case yet, and open cases."""
    sql = f"""SELECT * FROM (
        SELECT 'done' AS state, {_ACTION} AND done_at >= ?1
        UNION ALL SELECT 'to do', {_ACTION} AND state IN ('queued', 'unknown')
        UNION ALL SELECT 'waiting', disagreement, id, number, '', total, currency, reason, NULL, ''
            FROM orders WHERE disagreement IS NOT NULL
        UNION ALL SELECT 'case', kind, o.id, o.number, payment, amount, c.currency, text, c.id, advice
            FROM cases c LEFT JOIN orders o ON o.ref = order_ref WHERE state = 'open'
        ) WHERE ?2 IS NULL OR order_id = ?2 ORDER BY state DESC, kind, order_id"""
    return stream(db, Finding, sql, began, order_id)


def leftovers(db: Database, order_id: int | None = None) -> tuple[int, int]:
    """How many paid orders differ from their money with no open case, and how many cases are dismissed."""
    sql = """SELECT
        (SELECT count(*) FROM orders o WHERE differs AND disagreement IS NULL AND coalesce(?1 = id, true)
            AND NOT EXISTS (SELECT 1 FROM cases WHERE order_ref = o.ref AND state = 'open')
            AND NOT EXISTS (SELECT 1 FROM actions WHERE order_ref = o.ref AND channel = 'store' AND state = 'queued')),
        (SELECT count(*) FROM cases LEFT JOIN orders o ON o.ref = order_ref
            WHERE state = 'dismissed' AND (?1 IS NULL OR ?1 = o.id))"""
    differing, dismissed = db.execute(sql, [order_id]).fetchone()
    return differing, dismissed


def errors(db: Database, order_id: int | None = None) -> list[str]:
    """Why work that was tried is still waiting: all of it, or that of one order and its payments."""
    sql = """WITH its AS (SELECT ref FROM order_refs WHERE order_id = ?1
                          UNION SELECT p.id FROM payments p JOIN orders o ON o.ref = order_ref WHERE o.id = ?1)
             SELECT error FROM work WHERE error IS NOT NULL AND due_at IS NOT NULL
                 AND (?1 IS NULL OR iif(queue = 'order', ref = CAST(?1 AS TEXT), ref IN its))
             UNION SELECT error FROM actions WHERE channel = 'store' AND state IN ('queued', 'unknown')
                 AND error NOT NULL AND (?1 IS NULL OR order_ref IN (SELECT ref FROM orders WHERE id = ?1))"""
    return column(db, sql, order_id)


def too_recent(db: Database, now: float, within: float) -> int:
    """How many orders wait for their plugin, and payments for their order."""
    sql = """SELECT count(*) FROM work WHERE queue = 'order' AND background IN (0, 1) AND due_at BETWEEN ? AND ?
             AND error IS NULL AND CAST(ref AS INT) NOT IN (SELECT id FROM orders WHERE disagreement IS NOT NULL)"""
    unmatched = "SELECT count(*) FROM payments WHERE verdict = 'unmatched' AND changed_at > ? AND state = 'captured'"
    return int(column(db, sql, now, now + within)[0] + column(db, unmatched, now - PATIENCE)[0])


def clear(db: Database) -> None:
    """Make a scratch copy forget what was pending, so that it shows only what a dry run finds."""
    for rows in (
        "work",
        "outages",
        "cases WHERE state = 'open'",
        "actions WHERE times_done = 0 AND state != 'unknown'",
    ):
        db.execute(f"DELETE FROM {rows}")
    db.execute("UPDATE seen_orders SET look = NULL WHERE look IS NOT NULL")
