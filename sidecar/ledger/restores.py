"""Tells a restored database from the one that was running.

A backup carries a mark. A plain copy does not, so a count of what has left is kept both in the database
and in a witness file beside it: a database that is behind its witness has lost something.
For a snapshot that takes both back, see ops/bookmark.py.
"""

import os
from pathlib import Path

import structlog

from sidecar.ledger import deliveries, history, notes, state
from sidecar.ledger.database import Database, Ledger
from sidecar.ledger.integrity import EMPTY, Broken, witness
from sidecar.rules.shipping import PARCELS

_ASKED_AGAIN = "The database was restored, so it is checked again."


def _tell(path: Path, count: float) -> None:
    # Overwritten in place, so that no crash leaves it empty.
    with open(os.open(witness(path), os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        file.write(b"%020d" % count)


def count_send(db: Database) -> None:
    """Call in the commit before something leaves, and `tell_witness` after that commit."""
    state.put(db, "sends", state.get(db, "sends", 0) + 1)


def count_delivery(db: Database) -> None:
    count_send(db)
    state.put(db, "deliveries_sent", state.get(db, "deliveries_sent", 0) + 1)


def tell_witness(ledger: Ledger) -> None:
    with ledger.write() as db:  # only for the lock, so that an older count cannot overwrite a newer
        _tell(ledger.path, state.get(db, "sends", 0))


def detect(db: Database, path: Path, now: float) -> None:
    """Record a restore, if this database has had one since it last ran."""
    text = witness(path).read_bytes() if witness(path).exists() else b""
    ours, seen = state.get(db, "sends"), int(text) if text.isdigit() else None
    if ours is None and (seen or 0) > 1 and not state.get(db, "is_copy"):  # 1 is a first start that was cut short
        raise Broken(path, EMPTY)
    restored = bool(state.get(db, "is_copy")) or (ours is not None and (seen is None or seen > ours))
    if restored and seen is None:  # the machine was lost or went back, and the store may have gone with it
        state.put(db, "store_restored_at", now)
    if restored or ours is None:
        count = max(ours or 0, seen or 0) + 1 if restored else 1
        _tell(path, count)
        state.put(db, "sends", count)
        state.put(db, "is_copy", None)
    if restored:
        record(db, now)


def record(db: Database, now: float) -> None:
    """What had not left when the copy was made may have left since."""
    state.put(db, "restored_at", now)
    state.put(db, "restore_unchecked", 1)
    history.add(db, None, now, "person", "Found that the database was restored. Nothing is sent twice blindly.")
    structlog.get_logger().warning("restored")
    # A case that says "it has not been sent" may no longer be true, so it closes and its delivery is checked again.
    for delivery in deliveries.asked_about_before_sending(db):
        deliveries.move(db, delivery, "person_retries", now, attempts=0)
        notes.with_cases(db, delivery.subject, (), now, ending=lambda _: _ASKED_AGAIN)
    db.execute(
        f"""UPDATE deliveries SET unsure_at = created_at, error = NULL
           WHERE unsure_at IS NULL AND state != 'done' AND (state != 'skipped' OR kind IN {PARCELS})"""
    )
    db.execute("UPDATE actions SET state = 'unknown' WHERE state = 'queued' AND channel != 'alert'")
