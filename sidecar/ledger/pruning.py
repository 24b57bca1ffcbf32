"""Deletes old detail. Orders, their payments and what was done to them stay, since they prevent a second effect."""

from sidecar.ledger import payments
from sidecar.ledger.database import Ledger

_STEP = 1000
_STANDING = "SELECT {} FROM cases WHERE state IN ('open', 'dismissed') AND {} IS NOT NULL"
# table -> (the time that grows with its rowid, what else must hold of a row that goes)
_OLD = {
    "events": ("received_at", f"gateway || ':' || ref NOT IN ({_STANDING.format('payment', 'payment')})"),
    "history": ("at", f"coalesce(order_ref, 0) NOT IN ({_STANDING.format('order_ref', 'order_ref')})"),
    "actions": ("created_at", "channel IN ('note', 'alert') AND state IN ('done', 'dropped', 'failed')"),
    "screen_answers": ("at", "true"),
    "cases": ("opened_at", "state = 'closed' AND closed_at < :before"),
}
_FOREIGN = f"SELECT rowid FROM payments WHERE verdict = 'foreign' AND changed_at < ? ORDER BY changed_at LIMIT {_STEP}"


def prune(ledger: Ledger, before: float) -> None:
    """In short transactions, so that no acknowledgement waits long."""
    for table, (time, condition) in _OLD.items():
        start = 0
        old = f"SELECT max(rowid) FROM (SELECT rowid, {time} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT {_STEP})"
        while end := ledger.read().execute(f"{old} WHERE {time} < ?", [start, before]).fetchall()[0][0]:
            with ledger.write() as db:
                sql = f"DELETE FROM {table} WHERE rowid > :start AND rowid <= :end AND {time} < :before AND {condition}"
                db.execute(sql, {"start": start, "end": end, "before": before})
            start = end
    deleted = _STEP
    while deleted == _STEP:
        with ledger.write() as db:
            sql = f"DELETE FROM payments WHERE rowid IN ({_FOREIGN}) RETURNING snapshot"
            gone = [payments.decode(row[0]) for row in db.execute(sql, [before]).fetchall()]
            refs = [(ref, payment.gateway, payment.id) for payment in gone for ref in payments.refs(payment)]
            db.conn.executemany("DELETE FROM payment_refs WHERE (ref, gateway, payment_id) = (?, ?, ?)", refs)
        deleted = len(gone)
