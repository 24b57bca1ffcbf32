"""Deliveries: one action for one target. A delivery's state changes only through `move`."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct

from sidecar.cases.set_aside import PaidButNotPlaced
from sidecar.ledger import leases
from sidecar.ledger.database import Database
from sidecar.ledger.rows import IN, column, fetch, listed
from sidecar.rules.order import UNPLACED

State = Literal["waiting", "in_flight", "unknown", "needs_person", "behind_gap", "withheld", "skipped", "done"]
ClaimState = Literal["released", "taken", "confirmed"]
ACTIVE: tuple[State, ...] = ("waiting", "in_flight", "unknown")  # these move on without a person
HELD_BACK: tuple[State, ...] = ("needs_person", "behind_gap")  # these wait for an answer

# name -> (the states that it leaves, the state that it enters). docs/reference/deliveries.md draws this.
TRANSITIONS: dict[str, tuple[tuple[State, ...], State]] = {
    "send": (("waiting",), "in_flight"),
    "wait": (("waiting", "in_flight"), "waiting"),
    "stop_resending": (("waiting", "in_flight", "behind_gap"), "unknown"),
    "look_up_later": (("unknown",), "unknown"),
    "not_found": (("unknown",), "waiting"),
    "confirm": ((*ACTIVE, *HELD_BACK, "withheld", "skipped"), "done"),
    "withhold": (("waiting", *HELD_BACK), "withheld"),
    "reinstate": (("withheld",), "waiting"),
    "ask_about_gap": (("waiting",), "behind_gap"),
    "gap_answered": (("behind_gap",), "waiting"),
    "ask_person": ((*ACTIVE, "behind_gap"), "needs_person"),
    "person_retries": (("needs_person", "skipped"), "waiting"),
    "person_reopens": (("skipped",), "needs_person"),
    "person_skips": (("waiting", "unknown", "needs_person"), "skipped"),
}
IS_ACTIVE = f"state IN {ACTIVE}"
SUBJECT = "delivery:"  # begins the subject of a case about one
CHANGES = "parcel:"  # begins the subject of the case about what has changed since a parcel was sent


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
    claim: ClaimState
    claim_tokens: str
    doubts: str
    overruled: str
    told: str | None

    @property
    def claim_wanted(self) -> ClaimState:
        """What the store's journal should say of it. _UNREPORTED says the same in SQL."""
        return "confirmed" if self.state == "done" else "released" if self.unsure_at is None else "taken"

    @property
    def may_have_arrived(self) -> bool:
        return self.state == "done" or self.unsure_at is not None

    @property
    def subject(self) -> str:
        return f"{SUBJECT}{self.id}"

    @property
    def changes_subject(self) -> str:
        return f"{CHANGES}{self.id}"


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


def save_told(db: Database, delivery: Delivery, told: str) -> None:
    db.execute("UPDATE deliveries SET told = ? WHERE id = ?", [told, delivery.id])


def save_doubts(db: Database, delivery: Delivery, doubts: str) -> None:
    db.execute("UPDATE deliveries SET doubts = ? WHERE id = ?", [doubts, delivery.id])


def get(db: Database, delivery_id: int) -> Delivery:
    return fetch(db, Delivery, "SELECT * FROM deliveries WHERE id = ?", delivery_id)[0]


def of_order(db: Database, order_ref: int) -> list[Delivery]:
    return fetch(db, Delivery, "SELECT * FROM deliveries WHERE order_ref = ? ORDER BY id", order_ref)


def active(db: Database) -> list[Delivery]:
    return sorted(fetch(db, Delivery, f"SELECT * FROM deliveries WHERE {IS_ACTIVE}"), key=lambda found: found.id)


def held_back(db: Database) -> list[Delivery]:
    return fetch(db, Delivery, f"SELECT * FROM deliveries WHERE state IN {HELD_BACK}")


_EARLIER = "SELECT 1 FROM deliveries b WHERE (b.order_ref, b.target) = (a.order_ref, a.target) AND b.id < a.id"
_FIRST_OF_ITS_ORDER = f"{IS_ACTIVE} AND NOT EXISTS ({_EARLIER} AND b.state IN {(*ACTIVE, *HELD_BACK)})"
_UNREPORTED = "claim != iif(state = 'done', 'confirmed', iif(unsure_at IS NULL, 'released', 'taken'))"


def next_of_order(db: Database, order_ref: int, target: str, now: float) -> Delivery | None:
    """The order's next delivery to this target, if it is due. A target gets an order's deliveries in turn."""
    sql = f"SELECT * FROM deliveries a WHERE order_ref = ? AND +target = ? AND +due_at <= ? AND {_FIRST_OF_ITS_ORDER}"
    return next(iter(fetch(db, Delivery, sql, order_ref, target, now)), None)


class Unattended(Struct, frozen=True):
    """An order with a delivery to make, and no look on its way that would make it."""

    order_id: int
    gateway: str
    due_at: float


def unattended(db: Database, target: str, now: float, limit: int) -> list[Unattended]:
    """The soonest first."""
    sql = f"""SELECT o.id AS order_id, coalesce(json_extract(body, '$.data.gateway'), '') AS gateway, a.due_at
              FROM deliveries a JOIN orders o ON o.ref = a.order_ref WHERE target = ? AND {_FIRST_OF_ITS_ORDER}
              AND NOT EXISTS (SELECT 1 FROM work w WHERE (w.queue, w.ref) = ('order', CAST(o.id AS TEXT)) AND (
                  w.token NOT NULL OR w.error NOT NULL OR w.postponed OR (w.due_at <= ? AND NOT w.background)))
              ORDER BY a.due_at LIMIT ?"""
    return fetch(db, Unattended, sql, target, now, limit)


def unreported(db: Database, limit: int) -> list[Delivery]:
    """Deliveries whose claim in the store is not yet what it should be."""
    return fetch(db, Delivery, f"SELECT * FROM deliveries WHERE {_UNREPORTED} ORDER BY id DESC LIMIT ?", limit)


def save_claim_tokens(db: Database, delivery: Delivery, tokens: str) -> None:
    db.execute("UPDATE deliveries SET claim_tokens = ? WHERE id = ?", [tokens, delivery.id])


def save_claim(db: Database, delivery: Delivery, claim: ClaimState) -> None:
    """Unless another try has been made since the delivery was read."""
    sql = "UPDATE deliveries SET claim = ? WHERE id = ? AND claim_tokens = ?"
    db.execute(sql, [claim, delivery.id, delivery.claim_tokens])


def backlog(db: Database, target: str, most: int = -1) -> tuple[int, float | None, str | None]:
    """How many wait for the target and not for a person, since when, and the oldest one's last error."""
    rows = f"""SELECT created_at, error FROM deliveries a WHERE target = ? AND {IS_ACTIVE}
               AND NOT EXISTS ({_EARLIER} AND b.state IN {HELD_BACK}) LIMIT ?"""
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
              AND kind = '{PaidButNotPlaced.name}' AND opened_at >= ? AND status NOT {IN}"""
    return column(db, sql, since, listed(UNPLACED))


def orders_sent_without_record(db: Database, since: float) -> list[int]:
    """The ids of the orders whose parcel an earlier release sent since then."""
    sql = """SELECT DISTINCT o.id FROM deliveries d JOIN orders o ON o.ref = order_ref
             WHERE told IS NULL AND d.kind IN ('order.paid', 'order.unverified') AND d.state = 'done'
             AND d.state_since > ? AND NOT gone"""
    return column(db, sql, since)


class ResumeAnswer(Struct, frozen=True):
    answer: Literal["send", "skip"]
    at: float
    status: str


def save_resume_answer(db: Database, order_ref: int, target: str, said: ResumeAnswer) -> None:
    values = [order_ref, target, said.answer, said.at, said.status]
    db.execute("INSERT OR REPLACE INTO resume_answers VALUES (?, ?, ?, ?, ?)", values)


def forget_resume_answer(db: Database, parcel: Delivery) -> None:
    db.execute("DELETE FROM resume_answers WHERE order_ref = ? AND target = ?", [parcel.order_ref, parcel.target])


def resume_answer(db: Database, parcel: Delivery) -> ResumeAnswer | None:
    sql = "SELECT * FROM resume_answers WHERE order_ref = ? AND target = ?"
    return next(iter(fetch(db, ResumeAnswer, sql, parcel.order_ref, parcel.target)), None)


def sent_for_another(db: Database, order_ref: int, payment_keys: Iterable[str]) -> str:
    """The number of another order whose parcel may have left on one of these payments. Combined orders share."""
    sql = """SELECT number FROM orders o JOIN deliveries d ON d.order_ref = o.ref
             WHERE o.ref != ?1 AND (state = 'done' OR unsure_at IS NOT NULL)
             AND instr(' ' || paid_with || ' ', ' ' || ?2 || ':' || ?3 || ' ') AND o.ref IN (
                 SELECT order_ref FROM payments WHERE (gateway, id) = (?2, ?3)
                 UNION SELECT order_ref FROM attachments WHERE (gateway, payment_id) = (?2, ?3))
             AND o.ref NOT IN (SELECT other.order_ref FROM combined other JOIN combined this USING (purchase)
                               WHERE this.order_ref = ?1)"""
    return next((str(number) for key in payment_keys for number in column(db, sql, order_ref, *key.split(":", 1))), "")
