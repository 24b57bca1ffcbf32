from typing import ClassVar

from tests.drivers.base import Driver
from tests.drivers.stripe import StripeDriver
from tests.standins.stripe import minor_units
from tests.standins.woopayments import WooPaymentsPlugin, WordPressCom


class WooPaymentsDriver(StripeDriver):
    """The books are Stripe's. Its events reach only the plugin."""

    name = "woopayments"
    cannot: ClassVar[dict[str, str]] = {
        "webhooks": "WordPress.com tells only the plugin",
        "announces": "it has no webhooks",
        "signed": "it has no webhooks",
        "bare": "it is read through its plugin",
        "signs_total": "the plugin signs nothing",
        "review": "a payment in review is only an authorisation",
        "lists_failures": "nothing shows that WordPress.com lists a bank debit that failed",
    }

    def __init__(self, store, clock):
        Driver.__init__(self, store, clock)
        self.provider = WordPressCom(clock)
        self.plugin = WooPaymentsPlugin(store, self.provider)
        self._ways = {}

    def settings(self, webhooks):
        return {}

    def checkout(self, order, *, plugin=True, amount=None, currency=None, way="card"):
        currency, method = currency or order.currency, "sepa_debit" if way == "delayed" else "card"
        payment = self.plugin.checkout(order.id, minor_units(amount or order.total, currency), currency, method)
        self._ways[payment] = way
        return payment

    def foreign_checkout(self, order):
        metadata = self.plugin.metadata(order) | {"site_url": "https://other.example", "order_key": "wc_order_other"}
        return self.provider.create_payment(minor_units(order.total, order.currency), order.currency, metadata)

    def buyer_returns(self, order, payment):
        self.plugin.finish(order.id, payment)

    def plugin_jobs(self):
        pass


DRIVER = WooPaymentsDriver
