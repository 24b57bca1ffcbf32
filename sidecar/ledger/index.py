"""Finds orders by what WooCommerce cannot search, and tells which have changed."""

import hashlib
from collections.abc import Iterable
from enum import Enum, auto

from sidecar.ledger import work
from sidecar.ledger.database import Database
from sidecar.ledger.rows import IN, column, encode, listed
from sidecar.rules.matching import Evidence
from sidecar.rules.order import Order
from sidecar.rules.twins import WITHIN


class Change(Enum):
    """How an order differs from when it was last seen."""

    NONE = auto()
    SAVED = auto()  # it was saved again, with the same money facts
    MONEY = auto()
    FIRST_SEEN = auto()


def add(db: Database, order: Order, payment_ids: Iterable[str], now: float) -> Change:
    refs = [*sorted(payment_ids), f"key:{order.key_hash}", f"number:{order.number}"]
    refs += _parent_refs(order)
    status = "processing" if order.status == "completed" else order.status  # shipping it moves no money
    records = sorted((record.id, record.amount) for record in order.refunds)
    facts = (refs, status, order.total, order.currency, order.paid_at, order.method, records)
    fingerprint = hashlib.sha256(encode(facts).encode()).hexdigest()[:16]
    saved_as = _saved_as(order)
    seen = db.execute("SELECT fingerprint, saved_as FROM seen_orders WHERE id = ?", [order.id]).fetchone()
    if seen and tuple(seen) == (fingerprint, saved_as):
        return Change.NONE
    db.execute(
        """INSERT INTO seen_orders VALUES (?1, ?2, ?3, ?4, NULL)
           ON CONFLICT (id) DO UPDATE SET fingerprint = ?2, saved_as = ?3, seen_at = ?4""",
        [order.id, fingerprint, saved_as, now],
    )
    change = Change.FIRST_SEEN if not seen else Change.SAVED if seen[0] == fingerprint else Change.MONEY
    if change is not Change.SAVED:
        sql = "INSERT OR IGNORE INTO order_refs SELECT value, ? FROM json_each(?) RETURNING ref"
        waiting = f"""SELECT DISTINCT p.gateway, p.id FROM payment_refs r
                      JOIN payments p ON (p.gateway, p.id) = (r.gateway, r.payment_id)
                      WHERE r.ref {IN} AND p.evidence < {Evidence.KEY:d}
                      AND NOT EXISTS (SELECT 1 FROM orders o WHERE o.ref = p.order_ref AND o.id = ?)"""
        added = listed(column(db, sql, order.id, listed(refs)))
        for gateway, payment_id in db.execute(waiting, [added, order.id]).fetchall():
            work.wake(db, gateway, payment_id, now)  # its order may just have turned up
    return change


def _parent_refs(order: Order) -> list[str]:
    return [f"parent:{order.parent_id}"] if order.parent_id and not order.renewal else []


def add_to_its_parent(db: Database, order: Order) -> None:
    """No list shows a child that has an order type of its own, so its parent knows of it only from here."""
    for ref in _parent_refs(order):
        db.execute("INSERT OR IGNORE INTO order_refs VALUES (?, ?)", [ref, order.id])


def _saved_as(order: Order) -> str:
    return f"{order.status} {order.modified_at} {order.last_seq or ''}".strip()


def saved_since(db: Database, order: Order) -> bool:
    """Whether the store has saved the order since it was last indexed."""
    return column(db, "SELECT saved_as FROM seen_orders WHERE id = ?", order.id) != [_saved_as(order)]


def has_seen(db: Database, order_id: int) -> bool:
    return bool(column(db, "SELECT 1 FROM seen_orders WHERE id = ?", order_id))


def find(db: Database, refs: Iterable[str]) -> list[int]:
    return column(db, f"SELECT DISTINCT order_id FROM order_refs WHERE ref {IN} LIMIT 50", listed(refs))


def children_of(db: Database, order_id: int) -> list[int]:
    return find(db, [f"parent:{order_id}"])


def _checkout_ref(order: Order, at: float) -> str:
    """It changes by the hour, so that the database cannot tie a buyer's repeat purchases together."""
    return "cleared:" + hashlib.sha256(f"{order.checkout} {int(at // 3600)}".encode()).hexdigest()[:20]


def add_cleared(db: Database, order: Order) -> None:
    """Note that the order's parcel may leave."""
    db.execute("INSERT OR IGNORE INTO order_refs VALUES (?, ?)", [_checkout_ref(order, order.created_at), order.id])


def cleared_with_checkout_of(db: Database, order: Order) -> list[int]:
    """The refs of the orders like this one, and placed just before or after it, that have been cleared to ship."""
    ends = (order.created_at - WITHIN, order.created_at + WITHIN)
    sql = f"""SELECT DISTINCT o.ref FROM order_refs r JOIN orders o ON o.id = r.order_id
              WHERE r.ref {IN} AND o.placed_at BETWEEN ? AND ? ORDER BY o.ref"""
    return column(db, sql, listed(_checkout_ref(order, at) for at in ends), *ends)


def mark(db: Database, order_id: int, *, background: bool) -> None:
    """Note that the order needs a look, to be queued once its payments have been."""
    db.execute("UPDATE seen_orders SET look = min(coalesce(look, 1), ?) WHERE id = ?", [background, order_id])


def take_mark(db: Database, order_id: int) -> bool:
    """Whether the order needs a look that should not wait for the background. If so, the caller queues it."""
    return bool(column(db, "UPDATE seen_orders SET look = NULL WHERE id = ? AND look = 0 RETURNING id", order_id))


def queue_marked(db: Database, now: float, limit: int = 500) -> int:
    marked = db.execute("SELECT id, look FROM seen_orders WHERE look IS NOT NULL LIMIT ?", [limit]).fetchall()
    for order_id, background in marked:
        work.wake(db, work.ORDERS, order_id, now, background=background)
    db.execute(f"UPDATE seen_orders SET look = NULL WHERE id {IN}", [listed(row[0] for row in marked)])
    return len(marked)
