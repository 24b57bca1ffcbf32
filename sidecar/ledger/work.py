"""The queue of payments and orders to look at, and the leases on them."""

import secrets
from collections.abc import Collection, Iterable

from msgspec import Struct

from sidecar.ledger.database import Database
from sidecar.ledger.rows import IN, column, encode, fetch, listed
from sidecar.rules.payment import Payment, State

ORDERS = "order"
LEASE_SECONDS = 300
ANNOUNCED, ANYTHING = 1, 2  # values of `refresh_level`
_SUSPECT = 2  # after this many attempts an item goes alone, so that it takes no other down with it


class Lease(Struct, frozen=True):
    queue: str
    ref: str
    background: bool
    due_at: float  # as it was when claimed
    since: float
    wakes: int
    attempts: int  # this one included
    token: str
    refresh_level: int
    claimed_state: State | None
    claimed_state_at: float
    payment_created_at: float
    asked: bool
    snapshot: str | None


def wake(
    db: Database,
    queue: str,
    ref: str | int,
    at: float,
    *,
    background: bool = False,
    refresh_level: int = 0,
    claimed_state: State | None = None,
    claimed_state_at: float = 0,
    payment_created_at: float = 0,
    asked: bool = False,
    snapshot: Payment | None = None,
) -> None:
    values = [
        queue,
        str(ref),
        background,
        at,
        refresh_level,
        claimed_state,
        claimed_state_at,
        payment_created_at,
        asked,
        snapshot and encode(snapshot),
    ]
    db.execute("INSERT INTO wake VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)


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
    """Lease what is due. The attempt counts from now, so an item that kills the process runs out of them too."""
    token = secrets.token_hex(8)
    due = fetch(
        db,
        Lease,
        """SELECT queue, ref, background, due_at, since, wakes, attempts + 1 AS attempts, ? AS token, refresh_level, claimed_state,
                  claimed_state_at, payment_created_at, asked, snapshot
           FROM work WHERE queue = ? AND background = ? AND due_at <= ? ORDER BY due_at LIMIT ?""",
        *(token, queue, background, now, limit),
    )
    leases = due[:1] if due and due[0].attempts > _SUSPECT else [item for item in due if item.attempts <= _SUSPECT]
    db.execute(
        f"UPDATE work SET token = ?, owner = ?, due_at = ?, attempts = attempts + 1 WHERE queue = ? AND ref {IN}",
        [token, owner, now + LEASE_SECONDS, queue, listed(lease.ref for lease in leases)],
    )
    return leases


def renew(db: Database, lease: Lease, now: float) -> bool:
    """Whether the lease is still ours. Every commit under a lease starts with this."""
    sql = "UPDATE work SET due_at = ? WHERE queue = ? AND ref = ? AND token = ?"
    return bool(db.execute(sql, [now + LEASE_SECONDS, lease.queue, lease.ref, lease.token]).rowcount)


def finish(db: Database, lease: Lease, now: float, again: float | None = None, *, keep_claim: bool = False) -> None:
    """End the lease, and look `again` then. A request that came in meanwhile keeps the item due."""
    mine = "queue = :queue AND ref = :ref AND token = :token"
    values = {"queue": lease.queue, "ref": lease.ref, "token": lease.token, "wakes": lease.wakes}
    if again is None and db.execute(f"DELETE FROM work WHERE {mine} AND wakes = :wakes", values).rowcount:
        return
    db.execute(
        f"""UPDATE work SET token = NULL, owner = NULL, error = NULL, attempts = 0,
                due_at = iif(wakes = :wakes, :again, :now), since = iif(wakes = :wakes, :again, :now),
                refresh_level = iif(wakes = :wakes, 0, refresh_level), claimed_state = iif(wakes = :wakes AND NOT :keep, NULL, claimed_state),
                asked = asked AND wakes != :wakes, snapshot = iif(wakes = :wakes, NULL, snapshot)
            WHERE {mine}""",
        values | {"again": again, "now": now, "keep": keep_claim},
    )


def put_back(db: Database, lease: Lease, due_at: float | None, error: str | None, *, counts: bool) -> bool:
    """Try again then, or with None not until someone asks."""
    sql = """UPDATE work SET token = NULL, owner = NULL, due_at = ?, error = ?, attempts = attempts - ?, snapshot = NULL
             WHERE queue = ? AND ref = ? AND token = ?"""
    return bool(db.execute(sql, [due_at, error, not counts, lease.queue, lease.ref, lease.token]).rowcount)


def release_all(db: Database, owner: str, now: float) -> None:
    """Take back the leases of an owner that is known to be dead."""
    db.execute("UPDATE work SET token = NULL, owner = NULL, due_at = ? WHERE owner = ?", [now, owner])


def needs_refresh(db: Database, payments: Iterable[Payment]) -> bool:
    """Whether an event about one of these payments has not been followed up yet."""
    sql = f"SELECT 1 FROM work WHERE queue = ? AND ref {IN} AND refresh_level"
    return any(column(db, sql, payment.gateway, listed(payment.ids)) for payment in payments)


def unread(db: Database, gateways: Collection[str], now: float, *, background: bool) -> float | None:
    """When the payments that are now waiting for their first try will have had it, or None if none is.

    A try that a crash cut short does not count, the first time."""
    levels = listed((0, 1) if background else (0,))
    queued = f"SELECT 1 FROM work WHERE queue {IN} AND background {IN} AND error IS NULL"
    if column(db, f"{queued} AND due_at <= ? AND attempts < 2 LIMIT 1", listed(gateways), levels, now):
        return now
    leased = f"{queued} AND due_at BETWEEN ? AND ? AND token IS NOT NULL AND attempts <= 2 LIMIT 1"
    return now + 0.5 if column(db, leased, listed(gateways), levels, now, now + LEASE_SECONDS) else None
