"""Mends what was planned by a clock that ran ahead."""

from sidecar.ledger import state
from sidecar.ledger.database import Database
from sidecar.ledger.outbox import WAITING
from sidecar.ledger.work import LEASE_SECONDS

_NEVER = 1e12


def pull_in(db: Database, now: float) -> None:
    """Looking early is harmless, since the rules just wait again. Leases and writes in flight keep their time."""
    values = {"now": now, "soon": now + LEASE_SECONDS + 60}
    db.execute("UPDATE outages SET probe_at = :now, since = min(since, :now)", values)
    db.execute("UPDATE work SET due_at = :soon, since = min(since, :soon) WHERE due_at > :soon", values)
    db.execute(f"UPDATE actions SET due_at = :soon WHERE {WAITING} AND due_at > :soon", values)
    state.put(db, "cut_off", min(int(now), state.get(db, "cut_off", now)))


def distrust_readings(db: Database, now: float) -> None:
    """A reading dated ahead would pass as fresh once the clock got there. Dated for ever ahead, it is made again."""
    sql = """UPDATE payments SET snapshot = json_set(snapshot, '$.read_at', ?)
             WHERE json_extract(snapshot, '$.read_at') > ?"""
    db.execute(sql, [_NEVER, now])
