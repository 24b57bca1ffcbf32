"""Deliveries: one action for one target. A delivery's state changes only through `move`."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct

from sidecar.ledger import leases
from sidecar.ledger.database import Database
from sidecar.ledger.rows import IN, column, fetch, listed
from sidecar.rules.order import UNPLACED
from sidecar.rules.payment import Payment
from sidecar.rules.shipping import PARCELS

State = Literal["waiting", "checking", "ready", "in_flight", "unknown", "needs_person", "withheld", "skipped", "done"]
QUEUED: tuple[State, ...] = ("waiting", "checking", "ready")
ACTIVE: tuple[State, ...] = (*QUEUED, "in_flight", "unknown")  # these move on without a person

# name -> (the states that it leaves, the state that it enters). The diagram in docs/fulfilment.md is drawn from this.
TRANSITIONS: dict[str, tuple[tuple[State, ...], State]] = {
    "request_check": (QUEUED, "checking"),
    "clear": (("waiting", "checking"), "ready"),
    "postpone": (("checking", "ready"), "waiting"),
    "send": (("ready",), "in_flight"),
    "retry": (("in_flight",), "waiting"),
    "stop_resending": ((*QUEUED, "in_flight"), "unknown"),
    "look_up_later": (("unknown",), "unknown"),
    "not_found": (("unknown",), "waiting"),
    "confirm": (("in_flight", "unknown"), "done"),
    "withhold": ((*QUEUED, "needs_person"), "withheld"),
    "not_needed": (QUEUED, "skipped"),
    "reinstate": (("withheld",), "waiting"),
    "ask_person": (ACTIVE, "needs_person"),
    "person_retries": (("needs_person", "skipped"), "waiting"),
    "person_confirms": (("needs_person", "skipped"), "done"),
    "person_reopens": (("skipped",), "needs_person"),
    "person_skips": ((*QUEUED, "unknown", "needs_person"), "skipped"),
}
IS_ACTIVE = f"state IN {ACTIVE}"
SUBJECT = "delivery:"  # begins the subject of a case about one


class Delivery(Struct, frozen=True):
    id: int
    target: str
    order_ref: int
    kind: str
    key: str
    idempotency_key: str
    body: str
    amount: Decimal
    currency: str
    state: State
    due_at: float
    attempts: int
    token: str | None
    error: str | None
    created_at: float
    unsure_at: float | None
    tried_at: float | None
    approved_at: float | None
    details_digest: str | None

    @property
    def subject(self) -> str:
        return f"{SUBJECT}{self.id}"


def add(db: Database, now: float, **values: Any) -> Delivery:
    values |= {"state": "waiting", "state_since": now, "due_at": now, "created_at": now}
    sql = f"INSERT INTO deliveries ({', '.join(values)}) VALUES ({', '.join('?' * len(values))}) RETURNING *"
    return fetch(db, Delivery, sql, *values.values())[0]


def move(db: Database, delivery: Delivery, transition: str, now: float, **values: Any) -> Delivery:
    """Make the transition, and set these columns with it. It ends any lease, and is due now unless they say when."""
    sources, target = TRANSITIONS[transition]
    if (state := get(db, delivery.id).state) not in sources:
        raise ValueError(f"{transition} is not possible for a delivery that is {state}")
    values = {"due_at": now, **values, "state": target, "state_since": now, "token": None, "owner": None}
    sql = f"UPDATE deliveries SET {', '.join(f'{name} = ?' for name in values)} WHERE id = ? RETURNING *"
    return fetch(db, Delivery, sql, *values.values(), delivery.id)[0]


def lease(db: Database, delivery: Delivery, owner: str, now: float) -> Delivery:
    leases.take(db, "deliveries", [delivery.id], owner, now)
    return get(db, delivery.id)


def save_details_digest(db: Database, delivery: Delivery, digest: str) -> None:
    sql = "UPDATE deliveries SET details_digest = ? WHERE id = ? AND token = ?"
    db.execute(sql, [digest, delivery.id, delivery.token])


def get(db: Database, delivery_id: int) -> Delivery:
    return fetch(db, Delivery, "SELECT * FROM deliveries WHERE id = ?", delivery_id)[0]


def of_order(db: Database, order_ref: int) -> list[Delivery]:
    return fetch(db, Delivery, "SELECT * FROM deliveries WHERE order_ref = ? ORDER BY id", order_ref)


def active(db: Database) -> list[Delivery]:
    return sorted(fetch(db, Delivery, f"SELECT * FROM deliveries WHERE {IS_ACTIVE}"), key=lambda found: found.id)


def asked_about_before_sending(db: Database) -> list[Delivery]:
    return fetch(db, Delivery, "SELECT * FROM deliveries WHERE state = 'needs_person' AND unsure_at IS NULL")


def doubt_queued_parcels(db: Database) -> None:
    where = f"kind IN {PARCELS} AND state IN {QUEUED} AND unsure_at IS NULL"
    db.execute(f"UPDATE deliveries SET unsure_at = created_at, error = NULL WHERE {where}")


class Window(Struct, frozen=True):
    """What one target can be sent at one moment."""

    target: str
    now: float
    checked_since: float  # an older check clears no parcel
    remembered_since: float  # the target would recognise a key that it got after this
    most_attempts: int

    def may_send(self, delivery: Delivery) -> bool:
        """It has surely not arrived, or the target would ignore a second copy. _MAY_SEND says the same in SQL."""
        if delivery.unsure_at is None:
            return True
        return delivery.unsure_at > self.remembered_since and delivery.attempts < self.most_attempts


_MAY_SEND = "(unsure_at IS NULL OR (unsure_at > ?4 AND attempts < ?5))"
_NEEDS_CHECK = f"""(kind IN {PARCELS} AND state IN {QUEUED} AND {_MAY_SEND}
                    AND NOT (state = 'ready' AND state_since BETWEEN ?3 AND ?2))"""
_EARLIER = "SELECT 1 FROM deliveries b WHERE (b.order_ref, b.target) = (a.order_ref, a.target) AND b.id < a.id"
_FIRST_OF_ITS_ORDER = f"NOT EXISTS ({_EARLIER} AND b.state IN {(*ACTIVE, 'needs_person')})"
_CAN_BE_CHECKED = """NOT EXISTS (SELECT 1 FROM outages WHERE service = 'store') AND NOT EXISTS (
    SELECT 1 FROM payments p JOIN outages ON service = p.gateway
    WHERE p.order_ref = a.order_ref AND p.state = 'captured')"""


def _due(db: Database, at: Window, where: str, limit: int) -> list[Delivery]:
    sql = f"""SELECT * FROM deliveries a WHERE target = ?1 AND {IS_ACTIVE} AND due_at <= ?2 AND {where}
              AND {_FIRST_OF_ITS_ORDER} ORDER BY due_at LIMIT ?6"""
    return fetch(db, Delivery, sql, at.target, at.now, at.checked_since, at.remembered_since, at.most_attempts, limit)


def next_up(db: Database, at: Window) -> Delivery | None:
    """The next that is due and needs no check first."""
    return next(iter(_due(db, at, f"NOT {_NEEDS_CHECK}", 1)), None)


def needing_a_check(db: Database, at: Window, limit: int) -> list[Delivery]:
    """Leaves out those whose check would only wait for the store or a gateway to come back."""
    return _due(db, at, f"{_NEEDS_CHECK} AND {_CAN_BE_CHECKED}", limit)


def checking_since(db: Database, at: Window) -> float | None:
    """When the newest of the checks that are under way was requested."""
    sql = "SELECT max(state_since) FROM deliveries WHERE target = ? AND state = 'checking' AND state_since <= ?"
    since: float | None = column(db, sql, at.target, at.now)[0]
    return since


def next_due_after(db: Database, at: Window) -> float | None:
    sql = f"SELECT min(due_at) FROM deliveries WHERE target = ? AND {IS_ACTIVE} AND due_at > ?"
    due: float | None = column(db, sql, at.target, at.now)[0]
    return due


def backlog(db: Database, target: str, most: int = -1) -> tuple[int, float | None, str | None]:
    """How many wait for the target and not for a person, since when, and the oldest one's last error."""
    rows = f"""SELECT created_at, error FROM deliveries a WHERE target = ? AND {IS_ACTIVE}
               AND NOT EXISTS ({_EARLIER} AND b.state = 'needs_person') LIMIT ?"""
    count, since, error = db.execute(
        f"SELECT count(*), min(created_at), error FROM ({rows})", [target, most]
    ).fetchone()
    return count, since, error


def orders_on_their_way(db: Database) -> list[int]:
    """Orders that are about to be marked paid or released, or that are queued for a check and have no case."""
    return column(
        db,
        """SELECT order_ref FROM actions
           WHERE channel = 'store' AND state IN ('queued', 'unknown') AND kind IN ('pay', 'release')
           UNION SELECT o.ref FROM work w JOIN orders o ON o.id = CAST(w.ref AS INT)
           WHERE w.queue = 'order' AND NOT gone AND status NOT IN ('cancelled', 'refunded', 'trash')
           AND NOT EXISTS (SELECT 1 FROM cases WHERE order_ref = o.ref AND state != 'closed')""",
    )


def orders_in_a_custom_status(db: Database, since: float) -> list[int]:
    """Orders found since then to have money, a custom status and no paid date. Staff may have shipped them."""
    sql = f"""SELECT order_ref FROM cases JOIN orders o ON o.ref = order_ref WHERE state IN ('open', 'dismissed')
              AND kind = 'paid_but_not_placed' AND opened_at >= ? AND status NOT {IN}"""
    return column(db, sql, since, listed(UNPLACED))


class ResumeAnswer(Struct, frozen=True):
    answer: Literal["send", "skip"]
    at: float


def save_resume_answer(db: Database, order_ref: int, target: str, said: ResumeAnswer) -> None:
    db.execute("INSERT OR REPLACE INTO resume_answers VALUES (?, ?, ?, ?)", [order_ref, target, said.answer, said.at])


def resume_answer(db: Database, parcel: Delivery) -> ResumeAnswer | None:
    sql = "SELECT * FROM resume_answers WHERE order_ref = ? AND target = ?"
    return next(iter(fetch(db, ResumeAnswer, sql, parcel.order_ref, parcel.target)), None)


def sent_for_another(db: Database, order_ref: int, linked: Iterable[Payment]) -> str:
    """The number of an order that has or had one of these payments, and whose parcel may have left."""
    sql = """SELECT number FROM orders o JOIN deliveries d ON d.order_ref = o.ref
             WHERE o.ref != ?1 AND kind = 'order.paid' AND (state = 'done' OR unsure_at IS NOT NULL) AND o.ref IN (
                 SELECT order_ref FROM payments WHERE (gateway, id) = (?2, ?3)
                 UNION SELECT order_ref FROM attachments WHERE (gateway, payment_id) = (?2, ?3))"""
    return next((str(number) for p in linked for number in column(db, sql, order_ref, p.gateway, p.id)), "")
