from dataclasses import dataclass, field
from decimal import Decimal
from typing import ClassVar

from tests.drivers.base import Driver, Refused, Truth, refusing
from tests.standins.mollie import Mollie, MolliePlugin, NotAllowed
from tests.standins.mollie.api import TOKEN
from tests.standins.mollie.books import PROFILE, value
from tests.standins.mollie.plugin import ORDER, PAYMENT, addresses

_refusable = refusing(NotAllowed)
_METHODS = {"card": "ideal", "delayed": "banktransfer", "authorise": "klarna"}


def section(mollie):
    """The config of a sidecar that only polls."""
    return {"api_key": TOKEN, "profile_id": PROFILE, "test_mode": mollie.mode == "test", "api_base": mollie.url}


@dataclass(eq=False)
class Checkout:
    """At Mollie a failure is final, so a buyer who tries again makes another payment."""

    order_id: int
    way: str
    attempts: list[str] = field(default_factory=list)

    @property
    def id(self):
        return self.attempts[-1]


class MollieDriver(Driver):
    name = "mollie"
    cannot: ClassVar = {
        "debit": "its delayed payment is a bank transfer",
        "review": "Mollie shows no fraud review",
        "signs_total": "the plugin gives a payment no signature",
        "announces": "no webhook tells that a buyer has chosen a bank transfer",
        "open_dispute": "Mollie tells of a chargeback only once the money has gone",
    }
    currencies = (("EUR", "20.00"), ("JPY", "500"), ("HUF", "7990"))

    def __init__(self, store, clock):
        super().__init__(store, clock)
        self.provider = Mollie(clock, live=True)
        self.plugin = MolliePlugin(store, self.provider)

    def settings(self, webhooks):
        return section(self.provider) | {"webhook_secrets": [self.provider.webhook_secret] if webhooks else []}

    def sign(self, body):
        return self.provider.sign(body)

    def forged(self, event):
        return self.provider.delivery(event, "someoneElsesSecret")

    def truth(self, payment):
        mollie = self.provider
        shown, refunds = mollie.payments[payment.id], mollie.parts[payment.id]["refunds"]
        waiting = (shown["status"], shown["method"]) == ("open", "banktransfer")
        return Truth(
            shown["amount"]["currency"],
            captured=mollie.captured(payment.id),
            under_way=waiting or shown["status"] == "authorized",
            refunds=tuple(value(refund) for refund in refunds if refund["status"] == "refunded"),
            lost=mollie.charged_back(payment.id),
            pending_refunds=tuple(value(refund) for refund in refunds if refund["status"] == "pending"),
            refund_failed=any(refund["status"] == "failed" for refund in refunds),
        )

    def ids(self, payment):
        return {*payment.attempts, self.provider.payments[payment.id].get("orderId", payment.id)}

    def money_moved(self):
        return len(self.provider.money_requests) + len(self.plugin.money_moved)

    def checkout(self, order, *, plugin=True, amount=None, currency=None, way="card"):
        if plugin:  # every second payment goes through the Orders API
            orders_api = len(self.provider.payments) % 2 == 0
            made = self.plugin.checkout(order.id, _METHODS[way], amount, currency, orders_api, chosen=way != "delayed")
        else:
            metadata = {"order_id": order.id, "order_key": order.key, "site_url": self.store.site_url}
            made = self.provider.create_payment(amount or order.total, currency or order.currency, metadata=metadata)
        return Checkout(order.id, way, [made])

    def foreign_checkout(self, order):
        fields = addresses("https://other-shop.test", order.id, "wc_order_ofAnotherShop")
        made = self.provider.create_payment(order.total, order.currency, metadata={"order_id": order.id}, **fields)
        return Checkout(order.id, "card", [made])

    def _try_again(self, payment):
        """On Mollie's own page within one of its orders, and otherwise through the shop's checkout."""
        mollie = self.provider
        if (failed := mollie.payments[payment.id])["status"] != "failed":
            return
        if "orderId" in failed:
            payment.attempts.append(mollie.attempt(failed["orderId"]))
            return
        fields = {name: failed[name] for name in ("method", "metadata", "redirectUrl", "webhookUrl") if name in failed}
        payment.attempts.append(mollie.create_payment(value(failed), failed["amount"]["currency"], **fields))
        order = self.store.orders.get(payment.order_id)
        if order and order.meta.get(PAYMENT) == failed["id"] and order.transaction_id == failed["id"]:
            self.store.edit(order.id, {PAYMENT: payment.id, ORDER: payment.id}, transaction_id=payment.id)

    @_refusable
    def pay(self, payment):
        self._try_again(payment)
        steps = {"card": "pay", "delayed": "choose_transfer", "authorise": "authorise"}
        getattr(self.provider, steps[payment.way])(payment.id)

    @_refusable
    def decline(self, payment):
        self._try_again(payment)
        self.provider.end(payment.id, "failed")

    @_refusable
    def abandon(self, payment):
        if self.provider.payments[payment.id]["status"] != "failed":
            self.provider.end(payment.id, "expired")

    def _under_way(self, payment):
        if not self.truth(payment).under_way:
            raise Refused("the payment is not under way")
        return payment.id

    @_refusable
    def capture(self, payment):
        (self.provider.pay if payment.way == "delayed" else self.provider.capture)(self._under_way(payment))

    @_refusable
    def fail(self, payment):
        self.provider.end(self._under_way(payment), "expired" if payment.way == "delayed" else "canceled")

    @_refusable
    def refund(self, payment, amount, pending=False):
        return self.provider.refund(payment.id, Decimal(amount), pending)

    @_refusable
    def end_refund(self, refund, succeeds):
        self.provider.end_refund(refund, "refunded" if succeeds else "failed")

    @_refusable
    def open_dispute(self, payment, amount=None):
        return self.provider.charge_back(payment.id, amount)

    @_refusable
    def close_dispute(self, dispute, won):
        if won:
            self.provider.reverse(dispute)

    def buyer_returns(self, order, payment):
        """The buyer's return changes nothing, but Mollie tells the plugin at about that moment."""
        self.plugin.hold_for_transfer(order.id, payment.id)
        self.plugin.webhook(payment.id)

    def plugin_hears(self, event):
        if event["type"] not in ("refund.pending", "refund.queued", "refund.canceled"):
            self.plugin.webhook(event["_embedded"]["entity"].get("paymentId") or event["entityId"])


DRIVER = MollieDriver
