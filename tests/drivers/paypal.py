from decimal import Decimal
from typing import ClassVar

from tests.drivers.base import Driver, Truth, refusing
from tests.standins.paypal import NotAllowed, PayPal, PayPalPlugin, deliveries
from tests.standins.paypal.payments import value

_refusable = refusing(NotAllowed)


def section(paypal):
    """The config of a sidecar that only polls."""
    return {
        "client_id": paypal.client_id,
        "client_secret": paypal.client_secret,
        "sandbox": True,
        "api_base": paypal.url,
    }


class PayPalDriver(Driver):
    name = "paypal"
    cannot: ClassVar = {
        "debit": "a cleared eCheck is a capture like any other",
        "review": "PayPal keeps a capture pending while it is in review",
        "proves_order": "the plugin gives a payment nothing but its order's id and number",
        "signs_total": "the plugin gives a payment no signature",
        "announces": "a refund that is pending or has failed is seen only by polling",
    }
    currencies = (("EUR", "20.00"), ("JPY", "500"), ("HUF", "7990"))

    def __init__(self, store, clock):
        super().__init__(store, clock)
        self.provider = PayPal(clock)
        self.plugin = PayPalPlugin(store, self.provider)
        self.plugin_webhook_id = self.plugin.register()
        self.webhook_id = self.provider.add_webhook("https://shop.test/sidecar/webhooks/paypal")
        self._ways, self._currencies = {}, {}

    def settings(self, webhooks):
        return section(self.provider) | {"webhook_id": self.webhook_id if webhooks else ""}

    def delivery(self, event):
        return self.provider.delivery(event, self.webhook_id)

    def sign(self, body):
        return deliveries.sign(body, self.webhook_id, self.clock())

    def forged(self, event):
        return self.provider.delivery(event, "SOMEONEELSESWEBHOOK")

    def truth(self, payment):
        captures, disputes = self.provider.parts(payment, "captures"), self.provider.disputes_of(payment)
        arrived = [capture for capture in captures if "seller_receivable_breakdown" in capture]
        waiting = [c for c in captures if c not in arrived] + self.provider.parts(payment, "authorizations")
        outcomes = [dispute["dispute_outcome"] for dispute in disputes if dispute["status"] == "RESOLVED"]
        refunds = self.provider.parts(payment, "refunds")
        return Truth(
            self._currencies[payment],
            captured=sum(map(value, arrived), Decimal(0)),
            under_way=any(item["status"] in ("PENDING", "CREATED") for item in waiting),
            refunds=tuple(value(r) for r in refunds if r["status"] == "COMPLETED"),
            disputed=len(outcomes) < len(disputes),
            lost=sum((Decimal(o["amount_refunded"]["value"]) for o in outcomes if "amount_refunded" in o), Decimal(0)),
            pending_refunds=tuple(value(r) for r in refunds if r["status"] == "PENDING"),
            refund_failed=any(r["status"] == "FAILED" for r in refunds),
            answered=any(dispute["status"] == "UNDER_REVIEW" for dispute in disputes),
        )

    def ids(self, payment):
        kinds = ("authorizations", "captures", "refunds")
        return {payment, *(item["id"] for kind in kinds for item in self.provider.parts(payment, kind))}

    def money_moved(self):
        return len(self.provider.money_requests) + len(self.plugin.money_moved)

    def checkout(self, order, *, plugin=True, amount=None, currency=None, way="card"):
        intent, currency = "AUTHORIZE" if way == "authorise" else "CAPTURE", currency or order.currency
        if plugin:
            payment = self.plugin.checkout(order.id, intent, amount, currency)
        else:
            custom_id = f"{order.id}:{order.key}"
            payment = self.provider.create_checkout(amount or order.total, currency, custom_id, intent=intent)
        self._ways[payment], self._currencies[payment] = way, currency
        return payment

    def foreign_checkout(self, order):
        payment = self.provider.create_checkout(order.total, order.currency, str(order.id), f"other-{order.number}")
        self._ways[payment], self._currencies[payment] = "card", order.currency
        return payment

    @_refusable
    def pay(self, payment):
        self.provider.pay(payment, "ECHECK" if self._ways[payment] == "delayed" else "")

    @_refusable
    def decline(self, payment):
        self.provider.decline(payment)

    @_refusable
    def abandon(self, payment):
        self.provider.expire(payment)

    @_refusable
    def capture(self, payment):
        if self._ways[payment] == "delayed":
            self.provider.end_pending(payment, succeeds=True)
        else:
            self.provider.capture(payment)

    @_refusable
    def fail(self, payment):
        if self._ways[payment] == "delayed":
            self.provider.end_pending(payment, succeeds=False)
        else:
            self.provider.void(payment)

    @_refusable
    def refund(self, payment, amount, pending=False):
        return self.provider.refund(payment, amount, pending)

    @_refusable
    def end_refund(self, refund, succeeds):
        self.provider.end_refund(refund, succeeds)

    @_refusable
    def open_dispute(self, payment, amount=None):
        return self.provider.open_dispute(payment), amount

    def answer_dispute(self, dispute):
        self.provider.answer_dispute(dispute[0])

    @_refusable
    def close_dispute(self, dispute, won):
        (dispute_id, amount), outcome = dispute, "RESOLVED_SELLER_FAVOUR" if won else "RESOLVED_BUYER_FAVOUR"
        self.provider.close_dispute(dispute_id, outcome, amount and str(amount))

    def buyer_returns(self, order, payment):
        self.plugin.finish(order.id, payment)

    def plugin_hears(self, event):
        self.plugin.webhook(event)


DRIVER = PayPalDriver
