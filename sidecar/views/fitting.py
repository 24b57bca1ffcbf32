"""Payments with no order, and unpaid orders, that fit each other by amount and time. Only a person may join them."""

from datetime import datetime, timedelta
from decimal import Decimal

from sidecar.ledger import attachments, lookups, payments, reports, suggestions
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.ledger.payments import Known
from sidecar.ledger.reports_rows import OrderRow
from sidecar.rules.matching import Verdict

_EARLIEST, _LATEST = timedelta(hours=-1), timedelta(days=14)  # a payment's time, counted from its order's
_UNPAID = ("pending", "failed", "on-hold", "cancelled")
_MOST_SHOWN, _MOST_COMPARED = 3, 100


def _is_free(known: Known) -> bool:
    """It has all its money, and names neither another site nor an order's key."""
    payment = known.payment
    is_another_sites = known.verdict is Verdict.FOREIGN and bool(payment.claim.site or payment.claim.by_plugin)
    return payment.net_amount == payment.amount and not (is_another_sites or payment.claim.key_hash)


def payments_for(db: Database, order_id: int, total: Decimal, currency: str, placed_at: datetime) -> list[Known]:
    """For an order that has no money. The nearest in time comes first."""
    since, until = ((placed_at + gap).timestamp() for gap in (_EARLIEST, _LATEST))
    free = filter(_is_free, payments.unclaimed(db, total, currency, since, until))
    return [known for known in free if not attachments.detached(db, known.payment, order_id)][:_MOST_SHOWN]


def named_or_suggested(db: Database, entry: Entry) -> list[Known]:
    """Payments with no order that name this one, or that fit the money which it was found to lack."""
    suggested = " ".join(payment.id for payment in suggestions.of_order(db, entry.ref))
    return payments.naming(db, entry.id, entry.number, entry.key_hash, suggested)


def lacks_money(db: Database, order: OrderRow) -> bool:
    has_money = any(payment.net_amount or payment.promised for payment in payments.of_order(db, order.ref))
    return order.status in _UNPAID and not (order.gone or order.paid_at or has_money)


def orders_for(db: Database, known: Known) -> list[OrderRow]:
    """For a payment that has no order."""
    payment = known.payment

    def fits(order: OrderRow) -> bool:
        if not order.placed_at or order.currency != payment.currency:
            return False
        is_in_time = _EARLIEST <= timedelta(seconds=payment.changed_at - order.placed_at.timestamp()) <= _LATEST
        return is_in_time and lacks_money(db, order) and not attachments.detached(db, payment, order.id)

    entries = lookups.orders_of(db, payment.amount, _MOST_COMPARED) if _is_free(known) else ()
    rows = (reports.order(db, entry.ref) for entry in entries if entry.status in _UNPAID)
    return [row for row in rows if row and fits(row)][:_MOST_SHOWN]
