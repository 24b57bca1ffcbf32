"""Which target gets which kind of delivery, and since when."""

from collections.abc import Collection, Mapping

from msgspec import Struct

from sidecar.ledger.database import Database
from sidecar.ledger.rows import IN, fetch, listed

_LONGEST_ABSENCE = 7 * 86400  # a target that is back within this is the same target
_ABSENT = "left_at IS NOT NULL AND back_at IS NULL"


class Subscription(Struct, frozen=True):
    target: str
    kind: str
    since: float
    left_at: float | None = None
    back_at: float | None = None


def current(db: Database) -> dict[tuple[str, str], Subscription]:
    """By target and kind."""
    found = fetch(db, Subscription, f"SELECT * FROM subscriptions WHERE NOT ({_ABSENT})")
    return {(subscription.target, subscription.kind): subscription for subscription in found}


def adopt(db: Database, wanted: Mapping[str, Collection[str]], now: float) -> bool:
    """Make them what the config says from `now` on. Says whether a target that had left is back."""
    db.execute(f"DELETE FROM subscriptions WHERE {_ABSENT} AND left_at <= ?", [now - _LONGEST_ABSENCE])
    sql = f"UPDATE subscriptions SET left_at = ?, back_at = NULL WHERE NOT ({_ABSENT}) AND target NOT {IN}"
    db.execute(sql, [now, listed(wanted)])
    back = db.execute(f"UPDATE subscriptions SET back_at = ? WHERE {_ABSENT} AND target {IN}", [now, listed(wanted)])
    for target, kinds in wanted.items():
        db.execute(f"DELETE FROM subscriptions WHERE target = ? AND kind NOT {IN}", [target, listed(kinds)])
        sql = "INSERT OR IGNORE INTO subscriptions (target, kind, since) SELECT ?, value, ? FROM json_each(?)"
        db.execute(sql, [target, int(now), listed(kinds)])
    return bool(back.rowcount)
