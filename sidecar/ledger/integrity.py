"""Whether the file itself is sound."""

from sidecar.ledger.database import Database


def damaged(db: Database) -> bool:
    return bool(db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok")
