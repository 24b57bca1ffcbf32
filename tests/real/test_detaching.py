"""A detached payment is out of reach of the real plugins' refunds. The store is test_serve.py's or test_paypal.py's."""

import os
import time

import pytest

from sidecar.engine import attaching
from tests.drivers.paypal import section
from tests.real.guard_store import api, ok
from tests.real.serving import new_stripe, real_shop
from tests.real.test_paypal import tell
from tests.real.test_serve import serve_the_plugin
from tests.standins.paypal import PayPal


def read(order_id):
    return ok(api().get(f"orders/{order_id}"))


def settle_until(shop, condition):
    deadline = time.time() + 60
    while not condition():
        assert time.time() < deadline, shop.rows("SELECT * FROM actions")
        time.sleep(0.5)
        shop.settle()


def refunds_through_the_plugin(order_id):
    return api().post(f"orders/{order_id}/refunds", {"amount": "1.00", "api_refund": True}).ok


def attach_and_detach(shop, payment, method):
    """Gives the order, once its gateway's plugin has been seen to refund it and then not to."""
    items = [{"product_id": int(os.environ["WOO_TEST_PRODUCT"]), "quantity": 1}]
    order_id = ok(api().post("orders", {"payment_method": method, "line_items": items}))["id"]
    attaching.attach(shop.ctx, payment, f"id:{order_id}")
    settle_until(shop, lambda: read(order_id)["status"] == "processing")
    assert refunds_through_the_plugin(order_id)
    attaching.detach(shop.ctx, payment)
    settle_until(shop, lambda: not read(order_id)["transaction_id"])
    assert not refunds_through_the_plugin(order_id)
    order = read(order_id)
    assert (order["status"], order["payment_method"], payment in str(order)) == ("processing", method, False)
    assert "payment_gone" in shop.case_kinds()
    return order


@pytest.mark.skipif("WOO_TEST_STRIPE_PORT" not in os.environ, reason="needs a real store and its plugin")
@pytest.mark.parametrize("method", ["stripe", "bacs"])
def test_stripe(tmp_path, method):
    with real_shop(tmp_path, grace=0) as shop:
        stripe = new_stripe().start(int(os.environ["WOO_TEST_STRIPE_PORT"]))
        stripe.intercept(lambda request, step: serve_the_plugin(stripe, request, step), times=None)
        shop.add_stripe(stripe)
        stripe.pay(payment := stripe.create_payment(2000, "eur", {}))
        shop.restart().deliver()
        order = attach_and_detach(shop, payment, method)
        assert stripe.charge_of(payment)["amount_refunded"] == 100
        assert method != "bacs" or order["payment_method_title"] == "Direct bank transfer"


@pytest.mark.skipif("WOO_TEST_PAYPAL_PORT" not in os.environ, reason="needs a real store and its plugin")
@pytest.mark.parametrize("method", ["ppcp-gateway", "bacs"])
def test_paypal(tmp_path, method):
    with real_shop(tmp_path, grace=0) as shop:
        paypal = shop.host(PayPal(time.time).start(int(os.environ["WOO_TEST_PAYPAL_PORT"])))
        paypal.account = f"RUN{int(time.time())}"  # so that its ids differ from those of earlier runs
        ok(api().post("sidecar-probe/0", {"steps": [["forget_cache", "ppcp"]]}))
        shop.add_gateway("paypal", paypal, section(paypal) | {"webhook_id": "OURWEBHOOK"})
        shop.restart()
        paypal.pay(payment := paypal.create_checkout("20.00", "EUR", "", "by-phone"))
        tell(shop, "sidecar", paypal.take_events())
        shop.settle()
        attach_and_detach(shop, payment, method)
        assert len(paypal.parts(payment, "refunds")) == 1
