"""Events, each stored once and together with the work that it causes."""

from collections.abc import Iterable

from msgspec import Struct

from sidecar.ledger import work
from sidecar.ledger.database import Database
from sidecar.ledger.rows import IN, listed
from sidecar.ledger.work import Refresh
from sidecar.rules.payment import Event


class Arrival(Struct, frozen=True):
    gateway: str
    event: Event
    account: str
    ignored: str | None
    trusted: bool = True


_COLUMNS = "gateway, account, mode, id, type, ref, claimed_state, payment_created_at, created_at, trusted, ignored"
_VALUES = ", ".join(f"json_extract(value, '$[{place}]') AS {name}" for place, name in enumerate(_COLUMNS.split(", ")))
_ARRIVALS = f"(SELECT {_VALUES} FROM json_each(:arrivals))"
# A new event asks for a look at its payment. So does each repeat of an unsigned one: anyone can send those, and a
# forged copy that came first must not hide the real one.
_LOOKS = f"""
    SELECT gateway, ref, 0, :now, :now, iif(claim IS NULL, {Refresh.ANYTHING}, {Refresh.STATE}),
           claim, iif(claim IS NULL, 0, created_at), payment_created_at, 0, NULL
    FROM (SELECT gateway, coalesce(stored.ref, new.ref) AS ref, new.created_at, new.payment_created_at,
                 iif(stored.seq IS NULL, new.claimed_state, NULL) AS claim
          FROM {_ARRIVALS} new LEFT JOIN events stored USING (id, gateway, account, mode)
          WHERE new.ignored IS NULL AND (stored.seq IS NULL OR (:delivered AND NOT stored.trusted)))
    WHERE ref != ''"""
_STORE = f"""INSERT INTO events ({_COLUMNS}, received_at, deliveries)
             SELECT *, :now, :delivered FROM {_ARRIVALS} WHERE true
             ON CONFLICT (id, gateway, account, mode) DO UPDATE SET deliveries = deliveries + 1 WHERE :delivered"""


def _row(arrival: Arrival) -> tuple[object, ...]:
    event = arrival.event
    identity = (arrival.gateway, arrival.account, "live" if event.live else "test", event.id)
    hint = (event.type, event.ref, event.claimed_state, event.payment_created_at, event.created_at)
    return (*identity, *hint, arrival.trusted, arrival.ignored)


def add(db: Database, arrivals: Iterable[Arrival], now: float, *, delivered: bool) -> None:
    """Two statements for the whole group, since each call into SQLite means waiting for the GIL again."""
    values = {"arrivals": listed(map(_row, arrivals)), "now": now, "delivered": int(delivered)}
    work.wake_each(db, _LOOKS, values)  # first, while the new events can still be told from the repeats
    db.execute(_STORE, values)


def types_about(db: Database, gateway: str, refs: Iterable[str]) -> dict[str, float]:
    """The types of the trusted events that name any of these ids, and when each first happened."""
    sql = f"""SELECT type, min(created_at) FROM events INDEXED BY events_by_ref
              WHERE ref {IN} AND ref != '' AND gateway = ? AND trusted AND ignored IS NULL GROUP BY type"""
    return dict(db.execute(sql, [listed(refs), gateway]).fetchall())


def only_unsigned(db: Database, gateway: str, ref: str) -> bool:
    """Whether nothing but unsigned webhooks has ever named this id."""
    sql = """SELECT (SELECT max(trusted) FROM events WHERE ref = ?1 AND ref != '' AND gateway = ?2) IS 0
             AND NOT EXISTS (SELECT 1 FROM payment_refs WHERE ref = ?1)
             AND NOT EXISTS (SELECT 1 FROM order_refs WHERE ref = ?1)"""
    return bool(db.execute(sql, [ref, gateway]).fetchone()[0])


def forget_unsigned(db: Database, gateway: str, ref: str) -> None:
    """What a stranger sent about no real payment is not kept."""
    db.execute("DELETE FROM events WHERE ref = ? AND ref != '' AND gateway = ? AND NOT trusted", [ref, gateway])
