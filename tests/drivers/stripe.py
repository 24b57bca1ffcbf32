from decimal import Decimal

from sidecar.demo.stripe.payments import NotAllowed
from tests.drivers.base import Driver, Refused, Truth, refusing
from tests.standins.stripe import Stripe, StripePlugin, minor_units

_refusable = refusing(NotAllowed)


class StripeDriver(Driver):
    name = "stripe"
    currencies = (("EUR", "20.00"), ("JPY", "500"), ("ISK", "2900"))

    def __init__(self, store, clock):
        super().__init__(store, clock)
        self.provider = Stripe(clock)
        self.plugin = StripePlugin(store, self.provider)
        self._ways = {}

    def settings(self, webhooks):
        secrets = [self.provider.webhook_secret] if webhooks else []
        return {"api_key": self.provider.api_key, "webhook_secrets": secrets, "api_base": self.provider.url}

    def sign(self, body):
        return self.provider.sign(body)

    def forged(self, event):
        return self.provider.delivery(event, secrets=["whsec_someoneElses"])

    def truth(self, payment):
        intent, related = self.provider.get(payment), self.provider.related
        unit = Decimal(minor_units("1", intent["currency"]))
        disputes, refunds = related("dispute", payment), related("refund", payment)
        return Truth(
            intent["currency"].upper(),
            captured=intent["amount_received"] / unit,
            under_way=intent["status"] in ("processing", "requires_capture"),
            in_review=any(review["open"] for review in related("review", payment)),
            refunds=tuple(r["amount"] / unit for r in refunds if r["status"] == "succeeded"),
            disputed=any(dispute["status"] not in ("won", "lost") for dispute in disputes),
            lost=sum(dispute["amount"] for dispute in disputes if dispute["status"] == "lost") / unit,
            pending_refunds=tuple(r["amount"] / unit for r in refunds if r["status"] == "pending"),
            refund_failed=any(r["status"] == "failed" for r in refunds),
            answered=any(dispute["status"] == "under_review" for dispute in disputes),
            returned=self._ways.get(payment) == "delayed" and any(d["status"] == "lost" for d in disputes),
        )

    def ids(self, payment):
        return {payment, *(charge["id"] for charge in self.provider.related("charge", payment))}

    def money_moved(self):
        return len(self.provider.money_requests) + len(self.plugin.money_moved)

    def checkout(self, order, *, plugin=True, amount=None, currency=None, way="card"):
        currency = (currency or order.currency).lower()
        minor = minor_units(amount or order.total, currency)
        if plugin:
            method = "sepa_debit" if way == "delayed" else "card"
            payment = self.plugin.checkout(order.id, method, amount=minor, currency=currency)
        else:
            payment = self.provider.create_payment(minor, currency, {"order_id": order.id, "order_key": order.key})
        self._ways[payment] = way
        return payment

    def foreign_checkout(self, order):
        theirs = {"site_url": "https://other.example", "order_key": "wc_order_other", "signature": f"{order.id}:0"}
        metadata = self.plugin.metadata(order.id) | theirs
        return self.provider.create_payment(minor_units(order.total, order.currency), order.currency, metadata)

    @_refusable
    def pay(self, payment):
        steps = {"card": self.provider.pay, "delayed": self.provider.start_debit, "authorise": self.provider.authorise}
        steps[self._ways.get(payment, "card")](payment)

    @_refusable
    def decline(self, payment):
        self.provider.decline(payment)

    @_refusable
    def abandon(self, payment):
        self.provider.cancel(payment, "abandoned")

    @_refusable
    def pay_into_review(self, payment):
        self.provider.pay(payment, review=True)

    @_refusable
    def capture(self, payment):
        (self.provider.succeed if self._ways[payment] == "delayed" else self.provider.capture)(payment)

    @_refusable
    def fail(self, payment):
        (self.provider.fail_payment if self._ways[payment] == "delayed" else self.provider.lapse)(payment)

    def approve_review(self, payment):
        if not self.truth(payment).in_review:
            raise Refused("the review is closed")
        self.provider.approve_review(payment)

    @_refusable
    def refund(self, payment, amount, pending=False):
        return self.provider.refund(payment, minor_units(amount, self.provider.get(payment)["currency"]), pending)

    @_refusable
    def end_refund(self, refund, succeeds):
        (self.provider.succeed_refund if succeeds else self.provider.fail_refund)(refund)

    @_refusable
    def open_dispute(self, payment, amount=None):
        minor = amount and minor_units(amount, self.provider.get(payment)["currency"])
        return self.provider.open_dispute(payment, minor)

    @_refusable
    def answer_dispute(self, dispute):
        self.provider.answer_dispute(dispute)

    def close_dispute(self, dispute, won):
        (self.provider.win_dispute if won else self.provider.lose_dispute)(dispute)

    def buyer_returns(self, order, payment):
        self.plugin.finish(order.id)

    def plugin_hears(self, event):
        self.plugin.webhook(event)

    def plugin_jobs(self):
        self.plugin.run_jobs()


DRIVER = StripeDriver
