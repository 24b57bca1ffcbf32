"""Events. A trigger in the schema adds each new one's work in the same statement."""

from collections.abc import Iterable

from msgspec import Struct

from sidecar.ledger.database import Database
from sidecar.ledger.rows import listed
from sidecar.rules.payment import Event


class Arrival(Struct, frozen=True):
    gateway: str
    event: Event
    account: str
    ignored: str | None
    trusted: bool = True


_COLUMNS = "gateway, account, mode, id, type, ref, claimed_state, payment_created_at, created_at, trusted, ignored"
_VALUES = ", ".join(f"json_extract(value, '$[{position}]')" for position in range(_COLUMNS.count(",") + 1))
# One statement for the whole group: each call into SQLite means waiting for the GIL again.
_ADD = f"""INSERT INTO events ({_COLUMNS}, received_at, deliveries) SELECT {_VALUES}, ?, ? FROM json_each(?) WHERE true
           ON CONFLICT (id, gateway, account, mode) DO UPDATE SET deliveries = deliveries + 1
           WHERE excluded.deliveries"""


def _row(arrival: Arrival) -> tuple[object, ...]:
    event = arrival.event
    identity = (arrival.gateway, arrival.account, "live" if event.live else "test", event.id)
    hint = (event.type, event.ref, event.claimed_state, event.payment_created_at, event.created_at)
    return (*identity, *hint, arrival.trusted, arrival.ignored)


def add(db: Database, arrivals: Iterable[Arrival], now: float, *, delivered: bool) -> None:
    db.execute(_ADD, [now, int(delivered), listed(map(_row, arrivals))])


def only_unsigned(db: Database, gateway: str, ref: str) -> bool:
    """Whether nothing but unsigned deliveries has ever named this id."""
    sql = """SELECT (SELECT max(trusted) FROM events WHERE ref = ?1 AND ref != '' AND gateway = ?2) IS 0
             AND NOT EXISTS (SELECT 1 FROM payment_refs WHERE ref = ?1)
             AND NOT EXISTS (SELECT 1 FROM order_refs WHERE ref = ?1)"""
    return bool(db.execute(sql, [ref, gateway]).fetchone()[0])


def forget_unsigned(db: Database, gateway: str, ref: str) -> None:
    """What a stranger sent about no real payment is not kept."""
    db.execute("DELETE FROM events WHERE ref = ? AND ref != '' AND gateway = ? AND NOT trusted", [ref, gateway])
