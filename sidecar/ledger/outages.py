"""Services that are down."""

from msgspec import Struct

from sidecar.ledger.database import Database
from sidecar.ledger.rows import fetch


class Outage(Struct, frozen=True):
    service: str
    cause: str
    writing: bool
    since: float
    probe_at: float


def current(db: Database) -> dict[str, Outage]:
    return {outage.service: outage for outage in fetch(db, Outage, "SELECT * FROM outages")}


def put(db: Database, outage: Outage) -> None:
    values = [outage.service, outage.cause, outage.writing, outage.since, outage.probe_at]
    db.execute("INSERT OR REPLACE INTO outages VALUES (?, ?, ?, ?, ?)", values)


def end(db: Database, service: str) -> None:
    db.execute("DELETE FROM outages WHERE service = ?", [service])


def probe_now(db: Database, now: float) -> None:
    db.execute("UPDATE outages SET probe_at = ?", [now])
