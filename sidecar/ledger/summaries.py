"""The weeks whose summary has been sent, each by its Monday."""

from datetime import date

from sidecar.ledger.database import Database
from sidecar.ledger.rows import column


def has(db: Database, week: date) -> bool:
    return bool(column(db, "SELECT 1 FROM summaries WHERE week = ?", week.isoformat()))


def add(db: Database, week: date) -> bool:
    """False if another process got there first."""
    if not db.execute("INSERT OR IGNORE INTO summaries VALUES (?)", [week.isoformat()]).rowcount:
        return False
    # Later weeks were written by a clock that ran ahead, and must not be silent when they really come.
    db.execute("DELETE FROM summaries WHERE week > ?", [week.isoformat()])
    return True
