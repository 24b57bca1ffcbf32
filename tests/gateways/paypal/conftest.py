import contextlib

import pytest

from sidecar.ops import health
from tests.drivers.paypal import section
from tests.shop import HOUR, MINUTE, Shop
from tests.standins.paypal import PayPal, PayPalPlugin


@pytest.fixture
def unopened(tmp_path):
    """A shop with PayPal alone, and no webhook at all until a test adds one."""
    with contextlib.closing(Shop(tmp_path, stripe=False)) as shop:
        paypal = shop.host(PayPal(shop.clock), socket=False)
        plugin = PayPalPlugin(shop.store, paypal)
        shop.add_gateway("paypal", paypal, section(paypal), plugin)
        yield shop


@pytest.fixture
def polling(unopened):
    return opened(unopened)


@pytest.fixture
def shop(unopened):
    return with_webhook(unopened)


def with_webhook(unopened):
    unopened.settings["paypal"]["webhook_id"] = unopened.paypal.add_webhook("https://shop.test/sidecar/webhooks/paypal")
    return opened(unopened)


def opened(shop):
    shop.restart()
    assert not shop.reconcile().failures
    return shop


def webhook_of(shop, event, **how):
    return shop.paypal.delivery(event, shop.settings["paypal"]["webhook_id"], **how)


def hear(shop):
    for event in shop.paypal.take_events():
        assert shop.post(webhook_of(shop, event), "paypal").status_code == 200
    shop.wait(6 * MINUTE)


def poll(shop):
    """Long enough for PayPal's report to catch up."""
    shop.wait(3 * HOUR + MINUTE)
    assert not shop.reconcile().failures
    shop.wait(6 * MINUTE)


def alarms(shop):
    return [c.text for c in health.report(shop.ctx.config, shop.ctx.ledger.read(), shop.clock.now) if c.alarms]


def new_order(shop, *total, **fields):
    return shop.store.create_order(*total, payment_method="", **fields)


def stranded(shop, *total, **how):
    """An order whose plugin took the money and then died."""
    order = new_order(shop, *total)
    checkout = shop.plugin.checkout(order.id, **how)
    shop.paypal.pay(checkout)
    return order, checkout


def from_cart(shop):
    """An order paid with a saved PayPal account, before the plugin has put the checkout's id on it."""
    order = shop.store.create_order(payment_method="ppcp-gateway", customer_id=7)
    shop.paypal.pay(checkout := shop.paypal.create_checkout("20.00", "EUR", "pcp_customer_7"))
    return order, checkout


def record(shop, order, checkout):
    shop.store.edit(order.id, {"_ppcp_paypal_order_id": checkout})
    shop.plugin.finish(order.id, checkout)


def sold(shop):
    order, checkout = stranded(shop)
    shop.plugin.finish(order.id, checkout)
    hear(shop)
    return order, checkout
