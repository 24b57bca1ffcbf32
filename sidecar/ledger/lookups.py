"""What the ledger can tell a person who is looking for an order's payment, or for a payment's order."""

from collections.abc import Iterable
from decimal import Decimal

from sidecar.ledger import payments
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.ledger.payments import Known
from sidecar.ledger.rows import column, fetch
from sidecar.rules.order import Order
from sidecar.rules.payment import Payment

_SEARCHED = "searched:"


def mark_searched(db: Database, gateways: Iterable[str], order: Order) -> None:
    """These gateways have been searched for the order's payment. That is kept like an id that was looked up."""
    for gateway in gateways:
        payments.add_ref(db, gateway, _SEARCHED + order.key_hash, "")


def was_searched(db: Database, gateway: str, key_hash: str) -> bool:
    return payments.looked_up(db, gateway, _SEARCHED + key_hash)


def orders_of(db: Database, amount: Decimal, most: int) -> list[Entry]:
    """The newest with this total, in any currency."""
    sql = "SELECT * FROM orders WHERE CAST(total AS REAL) = ? ORDER BY ref DESC LIMIT ?"
    return fetch(db, Entry, sql, float(amount), most)


def strays_of(db: Database, amount: Decimal, most: int) -> list[Known]:
    """The newest payments of this amount that have no order, in any currency."""
    sql = (
        "SELECT id FROM payments WHERE order_ref IS NULL AND CAST(amount AS REAL) = ? ORDER BY changed_at DESC LIMIT ?"
    )
    return payments.known_as(db, column(db, sql, float(amount), most))


def being_attached(db: Database, order_ref: int) -> list[Payment]:
    """Those that a person has attached to the order, and that are linked to it once they have been read again."""
    sql = """SELECT snapshot FROM attachments a JOIN payments p ON (p.gateway, p.id) = (a.gateway, a.payment_id)
             WHERE a.order_ref = ? AND attached AND p.order_ref IS NULL"""
    return [*map(payments.decode, column(db, sql, order_ref))]


def attached_to(db: Database, gateway: str, payment_id: str) -> int | None:
    """The ref of the order to which a person has attached the payment."""
    sql = "SELECT order_ref FROM attachments WHERE (gateway, payment_id) = (?, ?) AND attached"
    return next(iter(column(db, sql, gateway, payment_id)), None)
