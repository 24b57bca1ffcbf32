"""Mends what was planned by a clock that ran ahead."""

from sidecar.ledger.database import Database
from sidecar.ledger.outbox import TARGET, WAITING
from sidecar.ledger.work import LEASE_SECONDS

_NEVER = 1e12
_UNDELIVERED = f"channel GLOB '{TARGET}*' AND state != 'done'"


def pull_in(db: Database, now: float) -> None:
    """Looking early is harmless, since the rules just wait again. Leases and writes in flight keep their time."""
    values = {"now": now, "soon": now + LEASE_SECONDS + 60}
    db.execute("UPDATE outages SET probe_at = :now, since = min(since, :now)", values)
    db.execute("UPDATE work SET due_at = :soon, since = min(since, :soon) WHERE due_at > :soon", values)
    db.execute(f"UPDATE actions SET due_at = :soon WHERE {WAITING} AND due_at > :soon", values)
    # How long ago such a request left is not known, so its target may have forgotten it.
    sql = f"UPDATE actions SET tried_at = :now, unsure_at = unsure_at * 0 WHERE {_UNDELIVERED} AND tried_at > :now"
    db.execute(sql, values)


def distrust_ages(db: Database, now: float) -> None:
    """After the clock was seen to go back, everything may be older than it looks."""
    db.execute(f"UPDATE actions SET unsure_at = 0 WHERE {_UNDELIVERED} AND unsure_at")
    # A reading dated ahead would pass as fresh once the clock got there. Dated for ever ahead, it is made again.
    sql = """UPDATE payments SET snapshot = json_set(snapshot, '$.read_at', ?)
             WHERE json_extract(snapshot, '$.read_at') > ?"""
    db.execute(sql, [_NEVER, now])
