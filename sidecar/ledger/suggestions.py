"""Payments with no order that fit the money which an order lacks."""

from collections.abc import Sequence

from sidecar.ledger import payments
from sidecar.ledger.database import Database
from sidecar.ledger.rows import column
from sidecar.rules.payment import Payment


def save(db: Database, order_ref: int, fitting: Sequence[Payment]) -> None:
    db.execute("DELETE FROM suggestions WHERE order_ref = ?", [order_ref])
    for payment in fitting:
        db.execute("INSERT INTO suggestions VALUES (?, ?, ?)", [order_ref, payment.gateway, payment.id])


def of_order(db: Database, order_ref: int) -> list[Payment]:
    """The best fit first. One that has found an order since is left out."""
    sql = """SELECT snapshot FROM suggestions s JOIN payments p ON (p.gateway, p.id) = (s.gateway, s.payment_id)
             WHERE s.order_ref = ? AND p.order_ref IS NULL ORDER BY s.rowid"""
    return [*map(payments.decode, column(db, sql, order_ref))]
