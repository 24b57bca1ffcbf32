import contextlib

import pytest
import requests

from sidecar.runtime import Runtime
from tests.drivers.paypal import section
from tests.shop import HOUR, MINUTE
from tests.shop import Shop as World
from tests.standins.paypal import PayPal, PayPalPlugin


class Shop(World):
    """A shop with PayPal alone, and no webhook at all until a test adds one."""

    def __init__(self, folder):
        super().__init__(folder)
        self.paypal = PayPal(self.clock)
        self.ppcp = PayPalPlugin(self.store, self.paypal)
        self.runtime = Runtime(
            self.clock, self.runtime.sleep, lambda: self.paypal.mount(requests.Session()), self.runtime.rng
        )
        del self.settings["stripe"]
        self.section = self.settings["paypal"] = section(self.paypal, self.ppcp.invoice_prefix)

    def open(self):
        self.restart()
        assert not self.reconcile().failures
        return self

    def delivery(self, event, **how):
        return self.paypal.delivery(event, self.section["webhook_id"], **how)

    def hear(self):
        for event in self.paypal.take_events():
            assert self.post(self.delivery(event), "paypal").status_code == 200
        self.wait(6 * MINUTE)

    def poll(self):
        """Long enough for PayPal's report to catch up."""
        self.wait(3 * HOUR + MINUTE)
        assert not self.reconcile().failures
        self.wait(6 * MINUTE)

    def order(self, *total, **fields):
        return self.store.create_order(*total, payment_method="", **fields)

    def stranded(self, *total, **how):
        """An order whose plugin took the money and then died."""
        order = self.order(*total)
        checkout = self.ppcp.checkout(order.id, **how)
        self.paypal.pay(checkout)
        return order, checkout

    def from_cart(self):
        """An order paid with a saved PayPal account, before the plugin has put the checkout's id on it."""
        order = self.store.create_order(payment_method="ppcp-gateway")
        self.paypal.pay(checkout := self.paypal.create_checkout("20.00", "EUR", "pcp_customer_7"))
        return order, checkout

    def record(self, order, checkout):
        self.store.edit(order.id, {"_ppcp_paypal_order_id": checkout})
        self.ppcp.finish(order.id, checkout)

    def sold(self):
        order, checkout = self.stranded()
        self.ppcp.finish(order.id, checkout)
        self.hear()
        return order, checkout


@pytest.fixture
def unopened(tmp_path):
    with contextlib.closing(Shop(tmp_path)) as shop:
        yield shop


@pytest.fixture
def polling(unopened):
    return unopened.open()


@pytest.fixture
def shop(unopened):
    unopened.section["webhook_id"] = unopened.paypal.add_webhook("https://shop.test/sidecar/webhooks/paypal")
    return unopened.open()
