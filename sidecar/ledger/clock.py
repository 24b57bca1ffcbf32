"""Mends the times that a wrong clock has written."""

from collections.abc import Collection

from sidecar.ledger import leases, state, work
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import IS_ACTIVE
from sidecar.ledger.outbox import WAITING
from sidecar.ledger.rows import column

# `unsure_at` is the earliest moment at which a delivery may have arrived. With no clock to trust, that is any time.
_ANY_TIME = "unsure_at = iif(unsure_at IS NULL, NULL, 0)"


def pull_in(db: Database, now: float) -> None:
    """Bring forward what a clock that ran ahead has planned. Looking early is harmless: the rules just wait again."""
    values = {"now": now, "soon": now + leases.SECONDS + 60}  # leases and writes in flight keep their time
    db.execute("UPDATE outages SET due_at = :now, since = min(since, :now)", values)
    db.execute("UPDATE work SET due_at = :soon, since = min(since, :soon) WHERE due_at > :soon", values)
    db.execute(f"UPDATE actions SET due_at = :soon WHERE {WAITING} AND due_at > :soon", values)
    db.execute(f"UPDATE deliveries SET due_at = :soon WHERE {IS_ACTIVE} AND due_at > :soon", values)
    db.execute(f"UPDATE deliveries SET tried_at = :now, {_ANY_TIME} WHERE state != 'done' AND tried_at > :now", values)


def distrust_ages(db: Database, gateways: Collection[str], now: float) -> None:
    """Call when the clock has gone back: every stored time may then be older than it looks."""
    db.execute(f"UPDATE deliveries SET {_ANY_TIME} WHERE state != 'done' AND unsure_at IS NOT NULL")
    # A reading dated ahead would pass as fresh once the clock got there. It loses its date, and is made again.
    sql = """UPDATE payments SET snapshot = json_remove(snapshot, '$.read_at')
             WHERE json_extract(snapshot, '$.read_at') > ? RETURNING gateway, id, verdict"""
    for gateway, payment_id, verdict in db.execute(sql, [now]).fetchall():
        if gateway in gateways and verdict == "matched":
            work.wake(db, gateway, payment_id, now, background=True, refresh_level=work.Refresh.ANYTHING)


def has_unchecked_starts(db: Database) -> bool:
    return bool(state.get(db, "cut_off_unchecked") or column(db, "SELECT 1 FROM subscriptions WHERE unchecked"))


def check_starts(db: Database, plausible: tuple[float, float] | None, true_time: int) -> None:
    """Move each unchecked start time to `true_time`, unless it is in the plausible period."""
    first, last = plausible or (1, 0)
    values = {"first": first, "last": last, "true": true_time}
    if state.get(db, "cut_off_unchecked"):
        db.execute(
            "UPDATE state SET value = :true WHERE key = 'cut_off' AND value NOT BETWEEN :first AND :last", values
        )
        state.put(db, "cut_off_unchecked", None)
    sql = "UPDATE subscriptions SET unchecked = 0, since = iif(since BETWEEN :first AND :last, since, :true)"
    db.execute(f"{sql} WHERE unchecked", values)


def date_restore(db: Database, true_time: float, tolerance: float) -> None:
    """A restore that looks older is taken to be this late. It never moves back, since later is the safer side."""
    if state.get(db, "restore_unchecked"):
        sql = """UPDATE state SET value = ?1 WHERE key IN ('restored_at', 'store_restored_at')
                 AND value = ?2 AND value < ?1 - ?3"""
        db.execute(sql, [true_time, state.get(db, "restored_at"), tolerance])
        state.put(db, "restore_unchecked", None)
