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
_MANY_DECLINES = 20  # events in an hour, as when someone tries out stolen cards
_DECLINES_WAIT = 1800
# A first attempt's decline changes no order, so in a flood they wait and are read together. Not so the failure of a
# payment that was, or may be, under way. Any other event about the payment ends the wait.
_CAN_WAIT = f"""
    :delivered AND new.claimed_state IS 'declined'
    AND EXISTS (SELECT 1 FROM events e WHERE e.gateway = new.gateway AND e.claimed_state = 'declined'
                AND e.received_at BETWEEN :now - 3600 AND :now LIMIT 1 OFFSET {_MANY_DECLINES - 1})
    AND NOT EXISTS (SELECT 1 FROM work w WHERE (w.queue, w.ref) = (new.gateway, new.ref)
                    AND w.refresh_level != {Refresh.NOTHING})
    AND NOT EXISTS (SELECT 1 FROM payment_refs r JOIN payments p ON (p.gateway, p.id) = (r.gateway, r.payment_id)
                    WHERE (r.ref, r.gateway) = (new.ref, new.gateway) AND p.state NOT IN ('open', 'declined'))"""
_DUE = f"iif(waits, (CAST(:now AS INTEGER) / {_DECLINES_WAIT} + 1) * {_DECLINES_WAIT}, :now)"
# A new event asks for a look at its payment. So does each repeat of an unsigned one: anyone can send those, and a
# forged copy that came first must not hide the real one. A decline is no claim: a later attempt may have succeeded.
_LOOKS = f"""
    SELECT gateway, ref, waits, {_DUE}, {_DUE},
           CASE WHEN waits THEN {Refresh.NOTHING} WHEN claim IS NULL THEN {Refresh.ANYTHING} ELSE {Refresh.STATE} END,
           claim, iif(claim IS NULL, 0, created_at), payment_created_at, 0, NULL, ''
    FROM (SELECT gateway, coalesce(stored.ref, new.ref) AS ref, new.created_at, new.payment_created_at,
                 iif(stored.seq IS NULL, nullif(new.claimed_state, 'declined'), NULL) AS claim,
                 iif({_CAN_WAIT}, 1, 0) AS waits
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
