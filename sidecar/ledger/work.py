"""The queue of payments and orders to look at."""

from collections.abc import Collection, Iterable
from enum import IntEnum
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from sidecar.ledger import leases
from sidecar.ledger.database import Database
from sidecar.ledger.rows import IN, column, encode, fetch, listed
from sidecar.rules.payment import Payment, State

ORDERS = "order"
POLL = "*"  # in a gateway's queue, in place of a payment's id: list what has changed, ahead of the schedule
_SUSPECT = 2  # after this many attempts an item goes alone, so that it takes no other down with it


class Refresh(IntEnum):
    """How much may have changed about a payment since it was last read."""

    NOTHING = 0
    STATE = 1  # an event claimed a state, and nothing else
    ANYTHING = 2


class Lease(Struct, frozen=True):
    rowid: int
    queue: str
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
    values = (queue, str(ref), background, at, at, *claim, asked, snapshot and encode(snapshot))
    wake_each(db, "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)


def wake_each(db: Database, rows: str, parameters: Any) -> None:
    """`wake` for each row of a query. A request is merged into any that already waits for the same item."""
    db.execute(
        f"""INSERT INTO work (queue, ref, background, due_at, since,
                              refresh_level, claimed_state, claimed_state_at, payment_created_at, asked, snapshot)
            {rows}
            ON CONFLICT (queue, ref) DO UPDATE SET
                wakes = wakes + 1,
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


def next_due(db: Database, queue: str, *, background: bool) -> float | None:
    due: float | None = column(
        db, "SELECT min(due_at) FROM work WHERE queue = ? AND background = ?", queue, background
    )[0]
    return due


def count_due(db: Database, now: float) -> int:
    return int(column(db, "SELECT count(*) FROM work WHERE due_at <= ?", now)[0])


def waits_since(db: Database, moment: float) -> bool:
    """Whether anything that was asked for by then is still to be tried."""
    return bool(column(db, "SELECT 1 FROM work WHERE since <= ? AND error IS NULL LIMIT 1", moment))


def claim(db: Database, queue: str, now: float, owner: str, *, background: bool, limit: int) -> list[Lease]:
    """Lease what is due."""
    sql = """SELECT rowid, queue, ref, background, due_at, since, wakes, attempts + 1 AS attempts, asked, snapshot,
                    refresh_level, claimed_state, claimed_state_at, payment_created_at
             FROM work WHERE queue = ? AND background = ? AND due_at <= ? ORDER BY due_at LIMIT ?"""
    due = fetch(db, Lease, sql, queue, background, now, limit)
    batch = due[:1] if due and due[0].attempts > _SUSPECT else [item for item in due if item.attempts <= _SUSPECT]
    token = leases.take(db, "work", (item.rowid for item in batch), owner, now)
    return [replace(item, token=token) for item in batch]


def renew(db: Database, lease: Lease, now: float) -> bool:
    """Whether the lease is still ours. Every commit under a lease starts with this."""
    return leases.renew(db, "work", lease.rowid, lease.token, now)


def finish(db: Database, lease: Lease, now: float, again: float | None = None, *, keep_claim: bool = False) -> None:
    """End the lease, and look `again` then. A request that came in meanwhile keeps the item due."""
    values = {"rowid": lease.rowid, "token": lease.token, "wakes": lease.wakes, "now": now, "again": again}
    mine = "WHERE rowid = :rowid AND token = :token"
    release = "UPDATE work SET token = NULL, owner = NULL, error = NULL, attempts = 0"
    if db.execute(f"{release}, due_at = :now, since = :now {mine} AND wakes != :wakes", values).rowcount:
        return
    if again is None:
        db.execute(f"DELETE FROM work {mine}", values)
    else:
        sql = f"""{release}, due_at = :again, since = :again, asked = 0, snapshot = NULL,
                  refresh_level = {Refresh.NOTHING}, claimed_state = iif(:keep, claimed_state, NULL) {mine}"""
        db.execute(sql, values | {"keep": keep_claim})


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


def needs_refresh(db: Database, payments: Iterable[Payment]) -> bool:
    """Whether an event about one of these payments has not been followed up yet."""
    sql = f"SELECT 1 FROM work WHERE queue = ? AND ref {IN} AND refresh_level != {Refresh.NOTHING}"
    return any(column(db, sql, payment.gateway, listed(payment.ids)) for payment in payments)


def unread(db: Database, gateways: Collection[str], now: float, *, background: bool) -> float | None:
    """When the payments that are now waiting for their first try will have had it, or None if none is.

    One try that a crash cut short does not count.
    """
    levels = listed((0, 1) if background else (0,))
    queued = f"SELECT 1 FROM work WHERE queue {IN} AND background {IN} AND error IS NULL"
    leased = f"{queued} AND due_at BETWEEN ? AND ? AND token IS NOT NULL AND attempts <= 2 LIMIT 1"
    if column(db, leased, listed(gateways), levels, now, now + leases.SECONDS):
        return now + 0.5
    due = f"{queued} AND due_at <= ? AND attempts < 2 LIMIT 1"
    return now if column(db, due, listed(gateways), levels, now) else None
