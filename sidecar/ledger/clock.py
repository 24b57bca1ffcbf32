"""Mends what was planned or noted by a clock that ran ahead."""

from typing import Any

from sidecar.ledger import state
from sidecar.ledger.database import Database
from sidecar.ledger.outbox import TARGET, WAITING
from sidecar.ledger.work import LEASE_SECONDS

SET_BACK = 60  # a smaller step is left to pass
_NEVER = 1e12
# State in which every number is a time that has passed.
_LANDMARKS = ("cut_off", "paused", "*ed_at", "*_on_resuming", "target*", "listed:*", "deliveries:*")


def pull_in(db: Database, now: float) -> None:
    """Looking early is harmless, since the rules just wait again. Leases and writes in flight keep their time."""
    values = {"now": now, "soon": now + LEASE_SECONDS + 60}
    db.execute("UPDATE outages SET probe_at = :now, since = min(since, :now)", values)
    db.execute("UPDATE work SET due_at = :soon, since = min(since, :soon) WHERE due_at > :soon", values)
    db.execute(f"UPDATE actions SET due_at = :soon WHERE {WAITING} AND due_at > :soon", values)
    # How long ago such a request left is not known, so its target may have forgotten it.
    sql = f"""UPDATE actions SET tried_at = :now, unsure_at = unsure_at * 0
              WHERE channel GLOB '{TARGET}*' AND state != 'done' AND tried_at > :now"""
    db.execute(sql, values)


def distrust_readings(db: Database, now: float) -> None:
    """A reading dated ahead would pass as fresh once the clock got there. Dated for ever ahead, it is made again."""
    sql = """UPDATE payments SET snapshot = json_set(snapshot, '$.read_at', ?)
             WHERE json_extract(snapshot, '$.read_at') > ?"""
    db.execute(sql, [_NEVER, now])


def pull_in_landmarks(db: Database, now: float) -> bool:
    """Move the first start and its like back by as much as the clock is known to have gone, and say if any moved.

    Only for a `now` that others bear out: moved too far, they would let history be acted on and shipped.
    """
    landmarks = state.matching(db, _LANDMARKS)
    latest = max(_times(landmarks), default=0)
    if latest - now <= SET_BACK:
        return False
    for key, value in landmarks.items():
        state.put(db, key, _moved(value, now, latest - now))
    pull_in(db, now)
    return True


def _times(value: Any) -> list[float]:
    if isinstance(value, dict | list):
        return [at for part in (value.values() if isinstance(value, dict) else value) for at in _times(part)]
    return [value]


def _moved(value: Any, now: float, step: float) -> Any:
    if isinstance(value, dict):
        return {key: _moved(part, now, step) for key, part in value.items()}
    if isinstance(value, list):
        return [_moved(part, now, step) for part in value]
    return int(value - step) if value > now else value
