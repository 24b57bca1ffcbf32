"""The few figures that health, alerts and metrics rest on. Each query follows an index."""

from sidecar.cases import kinds_that
from sidecar.ledger import deliveries
from sidecar.ledger.cases import Case
from sidecar.ledger.database import Database
from sidecar.ledger.outbox import TARGET, WAITING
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
    if channel.startswith(TARGET):
        return deliveries.backlog(db, channel.removeprefix(TARGET), most)
    rows = f"SELECT created_at, error FROM actions WHERE channel = ? AND {WAITING} LIMIT ?"
    sql = f"SELECT count(*), min(created_at), error FROM ({rows})"
    count, since, error = db.execute(sql, [channel, most]).fetchone()
    return count, since, error


def oldest_waiting(db: Database, channel: str) -> int | None:
    """The ref of the order whose change or delivery has waited longest."""
    if channel.startswith(TARGET):
        rows, channel = f"deliveries WHERE target = ? AND {deliveries.IS_ACTIVE}", channel.removeprefix(TARGET)
    else:
        rows = f"actions WHERE channel = ? AND {WAITING}"
    return next(iter(column(db, f"SELECT order_ref FROM {rows} ORDER BY created_at LIMIT 1", channel)), None)


def open_cases(db: Database) -> int:
    return int(column(db, "SELECT count(*) FROM cases WHERE state = 'open'")[0])


def unannounced_payments(db: Database, gateway: str, after: float, before: float) -> int:
    """Payments of the period for which no webhook came, up to 100."""
    sql = """SELECT 1 FROM payments p WHERE verdict = 'matched' AND changed_at BETWEEN ? AND ? AND +gateway = ?
             AND state = 'captured' AND NOT EXISTS (SELECT 1 FROM events WHERE ref = p.id AND ref != '' AND deliveries)
             LIMIT 100"""
    return len(column(db, sql, after, before, gateway))


def incidents(db: Database) -> list[str]:
    return column(db, "SELECT name FROM incidents")


def save_incidents(db: Database, names: list[str]) -> None:
    db.execute(f"DELETE FROM incidents WHERE name NOT {IN}", [listed(names)])
    db.execute("INSERT OR IGNORE INTO incidents SELECT value FROM json_each(?)", [listed(names)])


def unalerted(db: Database) -> list[Case]:
    sql = "SELECT * FROM cases WHERE state = 'open' AND NOT alerted ORDER BY deadline NULLS LAST, history, id"
    return fetch(db, Case, sql)


def mark_alerted(db: Database, found: list[Case]) -> None:
    db.execute(f"UPDATE cases SET alerted = 1 WHERE id {IN}", [listed(case.id for case in found)])


def unreminded_disputes(db: Database) -> list[Case]:
    """Dismissed ones too: dismissing answers no dispute, and a missed deadline loses the money for good."""
    sql = f"""SELECT * FROM cases WHERE state IN ('open', 'dismissed') AND kind {IN} AND NOT reminded
             AND (alerted OR state = 'dismissed') ORDER BY deadline"""
    return fetch(db, Case, sql, listed(kinds_that(lambda kind: kind.reminds_of_deadline)))


def mark_reminded(db: Database, found: list[Case]) -> None:
    db.execute(f"UPDATE cases SET reminded = 1 WHERE id {IN}", [listed(case.id for case in found)])
