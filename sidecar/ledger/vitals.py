"""The few figures that health, alerts and metrics rest on. Each query follows an index."""

from sidecar.ledger.cases import Case
from sidecar.ledger.database import Database
from sidecar.ledger.outbox import WAITING
from sidecar.ledger.rows import IN, column, fetch, listed
from sidecar.ledger.work import ORDERS


def queue(db: Database, gateways: list[str], now: float, most: int = -1) -> tuple[int, float | None]:
    """How much work is due or being retried, and since when the oldest has waited."""
    rows = f"SELECT since FROM work WHERE queue {IN} AND due_at IS NOT NULL AND since <= ? LIMIT ?"
    sql = f"SELECT count(*), min(since) FROM ({rows})"
    depth, since = db.execute(sql, [listed([ORDERS, *gateways]), now, most]).fetchone()
    return depth, since


def waiting_actions(db: Database, channel: str, most: int = -1) -> tuple[int, float | None, str | None]:
    """How many wait to be sent, since when, and the oldest one's last error."""
    rows = f"""SELECT created_at, error FROM actions a WHERE channel = ? AND {WAITING} AND due_at IS NOT NULL
               AND NOT EXISTS (  -- it is behind one that waits for a person
                   SELECT 1 FROM actions b WHERE b.order_ref = a.order_ref AND b.channel = a.channel AND b.id < a.id
                   AND b.state IN ('queued', 'unknown', 'failed') AND b.due_at IS NULL) LIMIT ?"""
    count, since, error = db.execute(
        f"SELECT count(*), min(created_at), error FROM ({rows})", [channel, most]
    ).fetchone()
    return count, since, error


def open_cases(db: Database) -> int:
    return int(column(db, "SELECT count(*) FROM cases WHERE state = 'open'")[0])


def unannounced_payments(db: Database, gateway: str, after: float, before: float) -> int:
    """Payments of the period for which no webhook came, up to 100."""
    sql = """SELECT 1 FROM payments p WHERE verdict = 'matched' AND changed_at BETWEEN ? AND ? AND +gateway = ?
             AND state = 'captured' AND NOT EXISTS (SELECT 1 FROM events WHERE ref = p.id AND ref != '' AND deliveries)
             LIMIT 100"""
    return len(column(db, sql, after, before, gateway))


def unalerted(db: Database) -> list[Case]:
    return fetch(db, Case, "SELECT * FROM cases WHERE state = 'open' AND NOT alerted ORDER BY history, id")


def mark_alerted(db: Database, found: list[Case]) -> None:
    db.execute(f"UPDATE cases SET alerted = 1 WHERE id {IN}", [listed(case.id for case in found)])
