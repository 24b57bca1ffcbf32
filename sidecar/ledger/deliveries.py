"""The outbox's rows for targets: which can leave now, and which need a look at their order first."""

from msgspec import Struct

from sidecar.ledger.database import Database
from sidecar.ledger.outbox import TARGET, WAITING, Row
from sidecar.ledger.rows import column, fetch

PARCEL = "order.paid"
AWAITS_LOOK = "Checking the order once more before it leaves."
NO_LONGER_STANDS = -1.0  # in checked_at: it may have arrived, but must not be sent again


class Moment(Struct, frozen=True):
    channel: str
    now: float
    checked_since: float  # an older check clears no parcel request
    remembered_since: float  # the target would recognise a key that it got after this
    most_attempts: int

    def may_send(self, row: Row) -> bool:
        """_SENDS, for one row."""
        remembered = (row.unsure_at or 0) > self.remembered_since and row.checked_at != NO_LONGER_STANDS
        return row.state == "queued" or (remembered and row.attempts < self.most_attempts)


_SENDS = f"(state = 'queued' OR (unsure_at > ?4 AND checked_at IS NOT {NO_LONGER_STANDS} AND attempts < ?5))"
_NEEDS_LOOK = f"(kind = '{PARCEL}' AND {_SENDS} AND coalesce(checked_at, 0) NOT BETWEEN ?3 AND ?2)"
_UNFINISHED = "state IN ('queued', 'unknown', 'failed')"
_FIRST_OF_ITS_ORDER = f"""NOT EXISTS (
    SELECT 1 FROM actions b WHERE b.order_ref = a.order_ref AND b.channel = a.channel AND b.id < a.id
    AND b.{_UNFINISHED})"""
_CAN_BE_READ = """NOT EXISTS (SELECT 1 FROM outages WHERE service = 'store') AND NOT EXISTS (
    SELECT 1 FROM payments p JOIN outages ON service = p.gateway
    WHERE p.order_ref = a.order_ref AND p.state = 'captured')"""


def _due(db: Database, at: Moment, where: str, limit: int) -> list[Row]:
    sql = f"""SELECT * FROM actions a WHERE channel = ?1 AND {WAITING} AND due_at <= ?2 AND {where}
              AND {_FIRST_OF_ITS_ORDER} ORDER BY due_at LIMIT ?6"""
    return fetch(db, Row, sql, at.channel, at.now, at.checked_since, at.remembered_since, at.most_attempts, limit)


def ready(db: Database, at: Moment) -> Row | None:
    return next(iter(_due(db, at, f"NOT {_NEEDS_LOOK}", 1)), None)


def needing_a_look(db: Database, at: Moment, limit: int) -> list[Row]:
    """Leaves out those whose look would only wait for the store or a gateway to come back."""
    return _due(db, at, f"{_NEEDS_LOOK} AND {_CAN_BE_READ}", limit)


def parked_until(db: Database, channel: str, after: float, before: float) -> float | None:
    sql = f"SELECT max(due_at) FROM actions WHERE channel = ? AND {WAITING} AND due_at > ? AND due_at <= ?"
    due: float | None = column(db, f"{sql} AND error = ?", channel, after, before, AWAITS_LOOK)[0]
    return due


def next_after(db: Database, channel: str, now: float) -> float | None:
    sql = f"SELECT min(due_at) FROM actions WHERE channel = ? AND {WAITING} AND due_at > ?"
    due: float | None = column(db, sql, channel, now)[0]
    return due


def any_waiting(db: Database, channel: str) -> bool:
    """For the target, that is, and not for a person's answer."""
    sql = f"SELECT 1 FROM actions a WHERE channel = ? AND {WAITING} AND due_at IS NOT NULL AND {_FIRST_OF_ITS_ORDER}"
    return bool(column(db, f"{sql} LIMIT 1", channel))


def all_waiting(db: Database) -> list[Row]:
    """Of every target, present or not, except those that wait for a person."""
    sql = f"SELECT * FROM actions WHERE channel GLOB '{TARGET}*' AND {WAITING} AND due_at IS NOT NULL"
    return fetch(db, Row, sql)
