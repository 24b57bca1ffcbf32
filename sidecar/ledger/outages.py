"""Services that are down."""

from msgspec import Struct

from sidecar.ledger import leases
from sidecar.ledger.database import Database
from sidecar.ledger.rows import column, fetch

CLOCK = "clock"  # this machine's, which is an outage while it is wrong


class Outage(Struct, frozen=True):
    service: str
    cause: str
    writing: bool
    since: float
    due_at: float  # the next probe


def current(db: Database) -> dict[str, Outage]:
    return {outage.service: outage for outage in fetch(db, Outage, "SELECT * FROM outages")}


def put(db: Database, outage: Outage) -> None:
    values = [outage.service, outage.cause, outage.writing, outage.since, outage.due_at]
    db.execute("INSERT OR REPLACE INTO outages (service, cause, writing, since, due_at) VALUES (?, ?, ?, ?, ?)", values)


def claim_probe(db: Database, service: str, owner: str, now: float) -> bool:
    """Only one thread or process probes, however many find that it is time."""
    due = column(db, "SELECT rowid FROM outages WHERE service = ? AND due_at <= ?", service, now)
    leases.take(db, "outages", due, owner, now)
    return bool(due)


def end(db: Database, service: str) -> None:
    db.execute("DELETE FROM outages WHERE service = ?", [service])


def probe_now(db: Database, now: float) -> None:
    db.execute("UPDATE outages SET due_at = ?", [now])
