"""Tells a restored database from the one that was running.

A backup carries a mark. A plain copy does not, so a count of what has left is kept both in the database
and in a witness file beside it: a database that is behind its witness has lost something.
"""

import os
from pathlib import Path

from sidecar.ledger import state
from sidecar.ledger.database import Database, Ledger
from sidecar.ledger.integrity import EMPTY, Broken, witness


def _tell(path: Path, count: float) -> None:
    # Overwritten in place, so that no crash leaves it empty.
    with open(os.open(witness(path), os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        file.write(b"%020d" % count)


def count_send(db: Database) -> None:
    """Call in the commit before something leaves, and `tell_witness` after that commit."""
    state.put(db, "sends", state.get(db, "sends", 0) + 1)


def tell_witness(ledger: Ledger) -> None:
    with ledger.write() as db:  # only for the lock: the count must never go back
        _tell(ledger.path, state.get(db, "sends", 0))


def detect(db: Database, path: Path) -> bool:
    """Whether this is a restored database. True once for each restore, if the transaction commits."""
    text = witness(path).read_bytes() if witness(path).exists() else b""
    ours, seen = state.get(db, "sends"), int(text) if text.isdigit() else None
    if ours is None and (seen or 0) > 1 and not state.get(db, "is_copy"):  # 1 is a first start that was cut short
        raise Broken(path, EMPTY)
    restored = bool(state.get(db, "is_copy")) or (ours is not None and (seen is None or seen > ours))
    if restored or ours is None:
        count = max(ours or 0, seen or 0) + 1 if restored else 1
        _tell(path, count)
        state.put(db, "sends", count)
        state.put(db, "is_copy", None)
    return restored


def doubt_unsent(db: Database) -> None:
    """What had not left when the copy was made may have left since."""
    db.execute(
        """UPDATE deliveries SET unsure_at = created_at, error = NULL
           WHERE unsure_at IS NULL AND state NOT IN ('done', 'skipped')"""
    )
    db.execute("UPDATE actions SET state = 'unknown' WHERE state = 'queued' AND channel != 'alert'")
