"""What a person has said about which order a payment is for."""

from sidecar.ledger.database import Database
from sidecar.ledger.rows import column, fetch
from sidecar.rules.matching import Attachment
from sidecar.rules.payment import Payment


def of_payment(db: Database, payment: Payment) -> list[Attachment]:
    sql = """SELECT o.id AS order_id, key_hash, attached FROM attachments JOIN orders o ON ref = order_ref
             WHERE (gateway, payment_id) = (?, ?)"""
    return fetch(db, Attachment, sql, payment.gateway, payment.id)


def detached(db: Database, payment: Payment, order_id: int) -> bool:
    return any(word.order_id == order_id and not word.attached for word in of_payment(db, payment))


def paid_another_order(db: Database, payment_key: str, order_ref: int) -> bool:
    """Whether the sidecar marked another order paid with this payment, before a person moved it."""
    sql = """SELECT 1 FROM attachments t JOIN actions a ON a.order_ref = t.order_ref
             WHERE (gateway, payment_id) = (?, ?) AND t.order_ref != ?
             AND channel = 'store' AND key = ? AND times_done"""
    return bool(column(db, sql, *payment_key.split(":", 1), order_ref, f"pay:{payment_key}"))


def save(db: Database, payment: Payment, order_ref: int, *, attached: bool) -> None:
    db.execute(
        "UPDATE attachments SET attached = 0 WHERE (gateway, payment_id) = (?, ?)", [payment.gateway, payment.id]
    )
    db.execute(
        "INSERT OR REPLACE INTO attachments VALUES (?, ?, ?, ?)", [payment.gateway, payment.id, order_ref, attached]
    )
