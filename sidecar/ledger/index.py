"""Finds orders by what WooCommerce cannot search, and tells which have changed."""

import hashlib
from collections.abc import Iterable

from sidecar.ledger import work
from sidecar.ledger.database import Database
from sidecar.ledger.rows import IN, column, encode, listed
from sidecar.rules.matching import Evidence
from sidecar.rules.order import Order


def add(db: Database, order: Order, payment_ids: Iterable[str], now: float) -> bool:
    """Index the order, and say whether it differs from when it was last seen."""
    refs = [*sorted(payment_ids), f"key:{order.key_hash}", f"number:{order.number}"]
    refs += [f"parent:{order.parent_id}"] if order.parent_id and not order.renewal else []
    seen = (refs, order.status, order.total, order.currency, order.paid_at, order.method, order.modified_at)
    fingerprint = hashlib.sha256(encode((seen, order.refunded)).encode()).hexdigest()[:16]
    changed = db.execute(
        """INSERT INTO seen_orders VALUES (?1, ?2, ?3, NULL)
           ON CONFLICT (id) DO UPDATE SET fingerprint = ?2, seen_at = ?3 WHERE fingerprint != ?2""",
        [order.id, fingerprint, now],
    ).rowcount
    if changed:
        sql = "INSERT OR IGNORE INTO order_refs SELECT value, ? FROM json_each(?) RETURNING ref"
        waiting = f"""SELECT DISTINCT p.gateway, p.id FROM payment_refs r
                      JOIN payments p ON (p.gateway, p.id) = (r.gateway, r.payment_id)
                      WHERE r.ref {IN} AND p.evidence < {Evidence.KEY:d}
                      AND NOT EXISTS (SELECT 1 FROM orders o WHERE o.ref = p.order_ref AND o.id = ?)"""
        added = listed(column(db, sql, order.id, listed(refs)))
        for gateway, payment_id in db.execute(waiting, [added, order.id]).fetchall():
            work.wake(db, gateway, payment_id, now)  # its order may just have turned up
    return bool(changed)


def find(db: Database, refs: Iterable[str]) -> list[int]:
    return column(db, f"SELECT DISTINCT order_id FROM order_refs WHERE ref {IN} LIMIT 50", listed(refs))


def has_children(db: Database, order_id: int) -> bool:
    return bool(find(db, [f"parent:{order_id}"]))


def mark(db: Database, order_id: int, *, background: bool) -> None:
    """Note that the order needs a look, to be queued once its payments have been."""
    db.execute("UPDATE seen_orders SET look = min(coalesce(look, 1), ?) WHERE id = ?", [background, order_id])


def queue_marked(db: Database, now: float, limit: int = 500) -> int:
    marked = db.execute("SELECT id, look FROM seen_orders WHERE look IS NOT NULL LIMIT ?", [limit]).fetchall()
    for order_id, background in marked:
        work.wake(db, work.ORDERS, order_id, now, background=background)
    db.execute(f"UPDATE seen_orders SET look = NULL WHERE id {IN}", [listed(row[0] for row in marked)])
    return len(marked)
