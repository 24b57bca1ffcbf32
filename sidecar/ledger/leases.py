"""The one kind of lease: on work, on a note or an alert, on a delivery, and on the next probe of an outage.

Taking a row gives it a random token, moves its due time to the lease's end and counts an attempt. If the holder dies
the row falls due again by itself, and one that kills its holder runs out of attempts. A holder whose token is gone
must commit nothing.
"""

import secrets
from collections.abc import Iterable
from typing import Literal, get_args

from sidecar.ledger.database import Database
from sidecar.ledger.rows import IN, listed

SECONDS = 300
Table = Literal["work", "actions", "deliveries", "outages"]


def take(db: Database, table: Table, rowids: Iterable[int], owner: str, now: float) -> str:
    """Lease rows that this transaction has found to be due. Gives the token."""
    token = secrets.token_hex(8)
    sql = f"UPDATE {table} SET token = ?, owner = ?, due_at = ?, attempts = attempts + 1 WHERE rowid {IN}"
    db.execute(sql, [token, owner, now + SECONDS, listed(rowids)])
    return token


def renew(db: Database, table: Table, rowid: int, token: str | None, now: float) -> bool:
    """Whether the lease is still ours."""
    sql = f"UPDATE {table} SET due_at = ? WHERE rowid = ? AND token = ?"
    return bool(db.execute(sql, [now + SECONDS, rowid, token]).rowcount)


def pull_in(db: Database, table: Table, waiting: str, now: float, longest_delay: float) -> None:
    """A due time beyond the longest delay was written by a wrong clock, and is due now."""
    db.execute(f"UPDATE {table} SET due_at = ?1 WHERE {waiting} AND due_at > ?1 + ?2", [now, longest_delay])


def reclaim(db: Database, owner: str, now: float) -> None:
    """Take back the leases of an owner that is known to be dead."""
    for table in get_args(Table):
        db.execute(f"UPDATE {table} SET token = NULL, owner = NULL, due_at = ? WHERE owner = ?", [now, owner])
