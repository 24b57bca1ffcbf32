from decimal import Decimal
from typing import ClassVar

from sidecar.demo.wire import Delivery
from tests.drivers.base import Driver, Refused, Truth, refusing
from tests.standins.viva import NotAllowed, Viva, VivaPlugin
from tests.standins.viva.books import CHARGEBACK, CURRENCIES, PREAUTH, REFUND, REVERSED

_NAMES = {number: name for name, number in CURRENCIES.items()}
_refusable = refusing(NotAllowed)


def section(viva):
    """The least config that reaches the stand-in."""
    return {"merchant_id": viva.merchant_id, "api_key": viva.api_key, "api_base": viva.url}


def _approved(payment):
    if not payment.approved:
        raise Refused("the buyer has not paid")
    return payment.approved


def _charge(payment):
    if not _approved(payment).charge:
        raise Refused("no money was taken")
    return payment.approved.charge


class _Plugin(VivaPlugin):
    demo = True

    def paid_status(self, order_id):
        """As a shop would set it for what it sells. Set otherwise, the plugin itself sends a second email."""
        return "completed" if self.store.order(order_id).virtual else "processing"


class VivaDriver(Driver):
    """A payment is a checkout."""

    name = "viva"
    currencies = (("EUR", "19.99"), ("HUF", "7990"))
    cannot: ClassVar = {
        "debit": "its delayed payment is no direct debit",
        "proves_order": "only the plugin's private table ties a payment to its order",
        "ties_to_paid": "the plugin confirms a payment only by completing its order",
        "awaits": "the plugin ignores a voucher, and dates an order paid on an authorisation",
        "signed": "Viva signs no delivery",
        "signs_total": "the plugin gives a payment no signature",
        "review": "Viva has no fraud review",
        "dates_disputes": "a dispute is only a status of its charge",
        "announces": "no delivery tells of a dispute, a new voucher, or a pending or failed refund",
    }

    def __init__(self, store, clock):
        super().__init__(store, clock)
        self.provider = Viva(clock)
        self.plugin = _Plugin(store, self.provider)
        self._vouchers = set()

    def settings(self, webhooks):
        return section(self.provider) | {
            "environment": "demo",
            "webhooks": webhooks,
            "dispute_days": 14,  # each is a request a day
        }

    def sign(self, body):
        return Delivery(body, {"Content-Type": "application/json"})

    def event_id(self, event):
        """Anyone could choose a MessageId, so an event goes by its type and the transaction to be read."""
        return f"{event.type}:{(event.transaction.parent if event.type == REVERSED else event.transaction).id}"

    def truth(self, payment):
        currency, first = _NAMES[payment.currency], payment.approved
        if not (first and first.charge):
            return Truth(currency, under_way=bool(first and first.status in ("A", "F")))
        charge = first.charge
        return Truth(
            currency,
            captured=charge.amount,
            refunds=tuple(-refund.amount for refund in charge.amendments(REFUND)),
            disputed=charge.status in ("MA", "MI"),
            answered=charge.status == "MI",
            lost=-sum((taken.amount for taken in charge.amendments(CHARGEBACK)), Decimal(0)),
            pending_refunds=tuple(-refund.amount for refund in charge.amendments(REFUND, statuses="A")),
            refund_failed=bool(charge.amendments(REFUND, statuses="E")),
        )

    def ids(self, payment):
        return {row.id for attempt in payment.attempts for row in (attempt, attempt.charge) if row}

    def money_moved(self):
        return self.provider.money_requests + len(self.plugin.money_moved)

    def checkout(self, order, *, plugin=True, amount=None, currency=None, way="card"):
        if plugin:
            payment = self.plugin.checkout(order.id, amount, currency, preauth=way == "authorise")
        else:
            terms = (amount or order.total, currency or order.currency, f"order_id={order.id} order_key={order.key}")
            payment = self.provider.create_checkout(*terms, preauth=way == "authorise")
        if way == "delayed":
            self._vouchers.add(payment)
        return payment

    def foreign_checkout(self, order):
        return self.provider.create_checkout(order.total, order.currency, f"WooCommerce - {order.number}", "WC-0202")

    @_refusable
    def pay(self, payment):
        (self.provider.issue_voucher if payment in self._vouchers else self.provider.pay)(payment)

    @_refusable
    def decline(self, payment):
        self.provider.decline(payment)

    @_refusable
    def abandon(self, payment):
        self.provider.cancel(payment)

    @_refusable
    def capture(self, payment):
        if _approved(payment).type == PREAUTH:
            self.provider.capture(payment.approved)
        else:
            self.provider.finish(payment.approved, True)

    @_refusable
    def fail(self, payment):
        if _approved(payment).type == PREAUTH:
            self.provider.void(payment.approved)
        else:
            self.provider.finish(payment.approved, False)

    @_refusable
    def refund(self, payment, amount, pending=False):
        return self.provider.refund(_charge(payment), amount, pending)

    @_refusable
    def end_refund(self, refund, succeeds):
        self.provider.finish(refund, succeeds)

    @_refusable
    def open_dispute(self, payment, amount=None):
        return self.provider.open_dispute(_charge(payment)), amount

    def answer_dispute(self, dispute):
        dispute[0].status = "MI"

    @_refusable
    def close_dispute(self, dispute, won):
        charge, amount = dispute
        self.provider.close_dispute(charge, won, amount)

    def buyer_returns(self, order, payment):
        """The return itself changes nothing: this is the plugin's webhook, which comes at about the same time."""
        if payment.approved:
            self.plugin.hear_of(payment.approved)

    def plugin_hears(self, event):
        self.plugin.webhook(event)


DRIVER = VivaDriver
