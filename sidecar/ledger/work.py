"""The queue of payments and orders to look at."""

from collections.abc import Collection, Sequence
from enum import IntEnum
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from sidecar.ledger import leases
from sidecar.ledger.database import Database
from sidecar.ledger.rows import IN, column, encode, fetch, listed
from sidecar.rules.payment import Payment, State

ORDERS = "order"
# An order's lane names the gateway that its worker may ask, so that a slow gateway holds up only its own orders.
NO_GATEWAY, EVERY_GATEWAY = "", "*"
LONGEST_DELAY = 86400
_SUSPECT = 2  # after this many attempts an item goes alone, so that it takes no other down with it


class Refresh(IntEnum):
    """How much may have changed about a payment since it was last read."""

    NOTHING = 0
    STATE = 1  # an event claimed a state, and nothing else
    ANYTHING = 2


class Lane(Struct, frozen=True):
    """Work that can be done in one batch."""

    queue: str
    name: str = NO_GATEWAY  # a gateway's own queue has only this one
    background: bool = False


class Lease(Struct, frozen=True):
    rowid: int
    queue: str
    lane: str
    ref: str
    background: bool
    due_at: float  # as it was when claimed
    since: float
    wakes: int
    attempts: int  # this one included
    refresh_level: Refresh
    claimed_state: State | None
    claimed_state_at: float
    payment_created_at: float
    asked: bool
    snapshot: str | None
    token: str = ""


def wake(
    db: Database,
    queue: str,
    ref: str | int,
    at: float,
    *,
    lane: str = NO_GATEWAY,
    background: bool = False,
    refresh_level: Refresh = Refresh.NOTHING,
    claimed_state: State | None = None,
    claimed_state_at: float = 0,
    payment_created_at: float = 0,
    asked: bool = False,
    snapshot: Payment | None = None,
) -> None:
    """Ask for a look at a payment or an order."""
    claim = (refresh_level, claimed_state, claimed_state_at, payment_created_at)
    values = (queue, str(ref), background, at, at, *claim, asked, snapshot and encode(snapshot), lane)
    wake_each(db, "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)


def wake_each(db: Database, rows: str, parameters: Any) -> None:
    """`wake` for each row of a query. A request is merged into any that already waits for the same item."""
    db.execute(
        f"""INSERT INTO work (queue, ref, background, due_at, since, refresh_level,
                              claimed_state, claimed_state_at, payment_created_at, asked, snapshot, lane)
            {rows}
            ON CONFLICT (queue, ref) DO UPDATE SET
                wakes = wakes + 1,
                lane = iif(excluded.lane = '', lane, excluded.lane),
                background = min(background, excluded.background),
                attempts = iif(due_at IS NULL, 0, attempts),
                due_at = iif(token IS NULL, min(coalesce(due_at, excluded.due_at), excluded.due_at), due_at),
                since = min(since, excluded.since),
                refresh_level = max(refresh_level, excluded.refresh_level),
                claimed_state = iif(excluded.claimed_state IS NOT NULL
                                    AND excluded.claimed_state_at >= claimed_state_at,
                                    excluded.claimed_state, claimed_state),
                claimed_state_at = max(claimed_state_at, excluded.claimed_state_at),
                payment_created_at = iif(payment_created_at, payment_created_at, excluded.payment_created_at),
                asked = max(asked, excluded.asked),
                -- an event that waits may be younger than the reading
                snapshot = iif(refresh_level = {Refresh.NOTHING}, excluded.snapshot, NULL)""",
        parameters,
    )


def next_due(db: Database, lanes: Sequence[Lane]) -> dict[Lane, float]:
    """When the first item falls due, for each of these lanes that has any."""
    sql = """SELECT (SELECT min(due_at) FROM work WHERE queue = json_extract(value, '$.queue')
                     AND lane = json_extract(value, '$.name') AND background = json_extract(value, '$.background'))
             FROM json_each(?)"""
    return {lane: at for lane, at in zip(lanes, column(db, sql, listed(lanes)), strict=True) if at is not None}


def count_due(db: Database, now: float) -> int:
    return int(column(db, "SELECT count(*) FROM work WHERE due_at <= ?", now)[0])


def waits_since(db: Database, moment: float) -> bool:
    """Whether anything that was asked for by then is still to be tried."""
    return bool(column(db, "SELECT 1 FROM work WHERE since <= ? AND error IS NULL LIMIT 1", moment))


_DUE = """SELECT rowid, queue, lane, ref, background, due_at, since, wakes, attempts + 1 AS attempts, asked, snapshot,
                 refresh_level, claimed_state, claimed_state_at, payment_created_at FROM work WHERE queue = ?"""


def due_in(db: Database, lane: Lane, now: float, limit: int) -> list[Lease]:
    sql = f"{_DUE} AND lane = ? AND background = ? AND due_at <= ? ORDER BY due_at LIMIT ?"
    return fetch(db, Lease, sql, lane.queue, lane.name, lane.background, now, limit)


def due_for(db: Database, gateway: str, refs: Collection[str], now: float, limit: int) -> list[Lease]:
    """The work that is due for the payments which go by these ids."""
    ids = f"SELECT value FROM json_each(?) UNION SELECT payment_id FROM payment_refs WHERE ref {IN}"
    sql = f"{_DUE} AND ref IN ({ids}) AND +due_at <= ? ORDER BY attempts LIMIT ?"
    return fetch(db, Lease, sql, gateway, listed(refs), listed(refs), now, limit)


def take(db: Database, due: Sequence[Lease], owner: str, now: float) -> list[Lease]:
    """Lease what this transaction has found to be due."""
    batch = due[:1] if due and due[0].attempts > _SUSPECT else [item for item in due if item.attempts <= _SUSPECT]
    token = leases.take(db, "work", (item.rowid for item in batch), owner, now)
    return [replace(item, token=token) for item in batch]


def up_to_date(db: Database, lease: Lease) -> Lease:
    """The lease with the requests that have come since it was taken. A look that begins now serves those too."""
    row = db.execute(
        "SELECT wakes, asked FROM work WHERE rowid = ? AND token = ?", [lease.rowid, lease.token]
    ).fetchone()
    return replace(lease, wakes=row[0], asked=bool(row[1])) if row else lease


def renew(db: Database, lease: Lease, now: float) -> bool:
    """Whether the lease is still ours. Every commit under a lease starts with this."""
    return leases.renew(db, "work", lease.rowid, lease.token, now)


def finish(db: Database, lease: Lease, now: float, again: float | None = None, *, keep_claim: bool = False) -> None:
    """End the lease, and look `again` then. A request that came in meanwhile keeps the item due."""
    values = {"rowid": lease.rowid, "token": lease.token, "wakes": lease.wakes, "now": now, "again": again}
    mine = "WHERE rowid = :rowid AND token = :token"
    release = "UPDATE work SET token = NULL, owner = NULL, error = NULL, attempts = 0, postponed = 0"
    if db.execute(f"{release}, due_at = :now, since = :now {mine} AND wakes != :wakes", values).rowcount:
        return
    if again is None:
        db.execute(f"DELETE FROM work {mine}", values)
    else:
        sql = f"""{release}, due_at = :again, since = :again, asked = 0, snapshot = NULL,
                  refresh_level = {Refresh.NOTHING}, claimed_state = iif(:keep, claimed_state, NULL) {mine}"""
        db.execute(sql, values | {"keep": keep_claim})


def postpone(db: Database, lease: Lease, now: float, until: float, lane: str) -> None:
    """End the lease of an order that could not be decided. It is tried again then, or sooner if that is asked for."""
    sql = """UPDATE work SET token = NULL, owner = NULL, error = NULL, attempts = 0, postponed = 1, lane = :lane,
             due_at = iif(wakes = :wakes, :until, min(:now, :until)), since = iif(wakes = :wakes, :until, :now)
             WHERE rowid = :rowid AND token = :token"""
    mine = {"rowid": lease.rowid, "token": lease.token, "wakes": lease.wakes}
    db.execute(sql, mine | {"now": now, "until": until, "lane": lane})


def pull_in(db: Database, now: float) -> None:
    """A due time beyond the longest delay was written by a wrong clock, and is due now. A new event has no delay."""
    new_event = f"refresh_level != {Refresh.NOTHING} AND attempts = 0 AND token IS NULL"
    sql = f"UPDATE work SET due_at = ?1, since = ?1 WHERE due_at > ?1 + iif({new_event}, 0, {LONGEST_DELAY})"
    db.execute(sql, [now])


def put_back(db: Database, lease: Lease, due_at: float | None, error: str | None, *, counts: bool) -> bool:
    """Try again then, or with None not until someone asks."""
    sql = """UPDATE work SET token = NULL, owner = NULL, due_at = ?, error = ?, attempts = attempts - ?, snapshot = NULL
             WHERE queue = ? AND ref = ? AND token = ?"""
    return bool(db.execute(sql, [due_at, error, not counts, lease.queue, lease.ref, lease.token]).rowcount)


def retry_failed(db: Database, now: float) -> None:
    """Try at once whatever has failed or given up, since a cause of failures has gone."""
    sql = """UPDATE work SET attempts = iif(due_at IS NULL, 0, attempts), since = iif(due_at IS NULL, ?1, since),
             due_at = ?1 WHERE error IS NOT NULL AND token IS NULL"""
    db.execute(sql, [now])


def with_unread_events(db: Database, payment: Payment) -> list[str]:
    """Those of the payment's ids for which an event has not been followed up yet."""
    sql = f"SELECT ref FROM work WHERE queue = ? AND ref {IN} AND refresh_level != {Refresh.NOTHING}"
    return column(db, sql, payment.gateway, listed(payment.ids))


def is_leased(db: Database, queue: str, ref: str) -> bool:
    return bool(column(db, "SELECT 1 FROM work WHERE queue = ? AND ref = ? AND token NOT NULL", queue, ref))


def is_unfinished(db: Database, queue: str, ref: str, now: float) -> bool:
    """Whether the item is due, in another worker's hands, or failing."""
    sql = "SELECT 1 FROM work WHERE queue = ? AND ref = ? AND (due_at <= ? OR token NOT NULL OR error NOT NULL)"
    return bool(column(db, sql, queue, ref, now))


def unread(db: Database, gateways: Collection[str], now: float, *, background: bool) -> float | None:
    """When the payments that are now waiting for their first try will have had it, or None if none is.

    One try that a crash cut short does not count.
    """
    levels = listed((0, 1) if background else (0,))
    queued = f"SELECT 1 FROM work WHERE queue {IN} AND lane = '' AND background {IN} AND error IS NULL"
    leased = f"{queued} AND due_at BETWEEN ? AND ? AND token IS NOT NULL AND attempts <= 2 LIMIT 1"
    if column(db, leased, listed(gateways), levels, now, now + leases.SECONDS):
        return now + 0.5
    due = f"{queued} AND due_at <= ? AND attempts < 2 LIMIT 1"
    return now if column(db, due, listed(gateways), levels, now) else None
