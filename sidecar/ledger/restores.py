"""Tells a restored database from the one that was running.

A backup carries a mark. A plain copy does not, so a count of what has left is kept both in the database
and in a witness file beside it: a database that is behind its witness has lost something.
"""

import os
from pathlib import Path

from sidecar.ledger import state
from sidecar.ledger.database import Database, Ledger

IS_COPY, _COUNT = "is_copy", "sends"


def _witness(path: Path) -> Path:
    return path.with_name(f"{path.name}.witness")


def _tell(path: Path, count: int) -> None:
    # Overwritten in place, so that no crash leaves it empty.
    with open(os.open(_witness(path), os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        file.write(b"%020d" % count)


def count_send(db: Database) -> None:
    """Call in the commit before something leaves, and `tell_witness` after that commit."""
    state.put(db, _COUNT, state.get(db, _COUNT, 0) + 1)


def tell_witness(ledger: Ledger) -> None:
    with ledger.write() as db:  # only for the lock: the count must never go back
        _tell(ledger.path, state.get(db, _COUNT, 0))


def detect(db: Database, path: Path) -> bool:
    """Whether this is a restored database. True once for each restore, if the transaction commits."""
    text = _witness(path).read_bytes() if _witness(path).exists() else b""
    ours, seen = state.get(db, _COUNT), int(text) if text.isdigit() else None
    restored = bool(state.get(db, IS_COPY)) or (ours is not None and (seen is None or seen > ours))
    if restored or ours is None:
        count = max(ours or 0, seen or 0) + 1
        _tell(path, count)
        state.put(db, _COUNT, count)
        state.put(db, IS_COPY, None)
    return restored


def doubt_unsent(db: Database) -> None:
    """What had not left when the copy was made may have left since."""
    db.execute(
        """UPDATE actions SET unsure_at = coalesce(unsure_at, created_at), checked_at = NULL,
               error = iif(state = 'queued', NULL, error)
           WHERE channel GLOB 'target:*' AND state IN ('queued', 'unknown', 'withheld', 'failed')"""
    )
    db.execute("UPDATE actions SET state = 'unknown' WHERE state = 'queued' AND channel != 'alert'")
