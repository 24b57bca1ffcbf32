"""Gateway plugins' own webhooks and jobs, as the journal credits them. Each needs a store with that plugin."""

import hashlib
import json
import os
import time
import uuid

import pytest
import requests

from sidecar.demo.wire import Reply
from tests.real import test_woopayments as woopayments
from tests.real.guard_store import URL, Order, Staff, api, changes, ok
from tests.real.serving import new_stripe
from tests.real.test_woopayments import wpcom  # noqa: F401
from tests.standins.paypal import PayPal
from tests.standins.viva import Viva


def needs(port):
    return pytest.mark.skipif(port not in os.environ, reason="needs a real store with that gateway's plugin")


def new_order(method):
    items = [{"product_id": int(os.environ["WOO_TEST_PRODUCT"]), "quantity": 1}]
    body = {"payment_method": method, "billing": {"email": "buyer@shop.example"}, "line_items": items}
    return ok(api().post("orders", body))


@needs("WOO_TEST_STRIPE_PORT")
def test_stripes_deferred_webhook_is_the_gateway_whoever_runs_the_job():
    order = Order()
    charge = {"id": order.charge, "object": "charge", "status": "pending", "captured": True}
    intent = {"id": order.intent, "object": "payment_intent", "charges": {"data": [charge]}}
    event = {"type": "payment_intent.succeeded", "data": {"object": intent}}
    ids = {"order_id": order.id, "intent_id": order.intent}
    with new_stripe().start(int(os.environ["WOO_TEST_STRIPE_PORT"])) as stripe:
        stripe.intercept(lambda request, step: Reply.of(charge if "/charges" in request.path else intent), times=None)
        Staff().run_job("wc_stripe_deferred_webhook", event["type"], ids, event)
    assert order.changes() == [("pending", "on-hold", "gateway")]


@needs("WOO_TEST_PAYPAL_PORT")
def test_paypals_webhooks_are_the_gateway():
    order = new_order("ppcp-gateway")["id"]
    ok(api().post("sidecar-probe/0", {"steps": [["forget_cache", "ppcp"]]}))
    with PayPal(time.time).start(int(os.environ["WOO_TEST_PAYPAL_PORT"])) as paypal:

        def tell_plugin():
            for event in paypal.take_events():
                delivery = paypal.delivery(event, "PLUGINWEBHOOK")
                ok(requests.post(f"{URL}/wp-json/paypal/v1/incoming", delivery.body, headers=delivery.headers))

        paypal.account = f"RUN{int(time.time())}"
        checkout = paypal.create_checkout("20.00", "EUR", str(order), f"shop-{order}", "CAPTURE")
        ok(api().post(f"orders/{order}", {"meta_data": [{"key": "_ppcp_paypal_order_id", "value": checkout}]}))
        paypal.approve(checkout)
        paypal.emit("CHECKOUT.ORDER.APPROVED", "checkout-order", paypal.checkouts[checkout])
        tell_plugin()
        paypal.refund(checkout, "20.00")
        tell_plugin()
    assert changes(order) == [("pending", "processing", "gateway"), ("processing", "refunded", "gateway")]


@needs("WOO_TEST_VIVA_PORT")
@pytest.mark.parametrize("relayed", [False, True])
def test_vivas_webhook_is_the_gateway_even_if_the_sidecar_relays_it(relayed):
    with Viva(time.time).start(int(os.environ["WOO_TEST_VIVA_PORT"])) as viva:
        viva.serial = time.time_ns()
        order = new_order("vivacom_smart")
        assert requests.get(order["payment_url"].replace("pay_for_order=true&", "")).ok
        viva.pay(list(viva.checkouts.values())[-1])
        [event] = viva.take_events()
        body = json.loads(viva.delivery(event).body)
        if relayed:
            body |= {"sidecar_expects": {"order_key": order["order_key"]}, "sidecar_action": "pay"}
        ok(requests.post(f"{URL}/wp-json/wc_vivacom_smart/v1/payments_methods_endpoint", json=body))
    assert changes(order["id"])[-1][1:] == ("completed", "gateway")
    assert {by for _, _, by in changes(order["id"])} == {"gateway"}


@needs("WOO_TEST_WOOPAYMENTS_PORT")
@pytest.mark.parametrize("as_job", [False, True])
def test_woopayments_is_the_gateway_although_it_runs_as_an_administrator(wpcom, as_job):  # noqa: F811
    def tell_plugin(kind, subject):
        if not as_job:
            return woopayments.tell_plugin(kind, subject)
        event = {"id": f"evt_{uuid.uuid4().hex}", "type": kind, "data": {"object": subject}}
        name = "wcpay_failed_event_" + hashlib.md5(event["id"].encode()).hexdigest()
        ok(api().post("sidecar-probe/0", {"steps": [["transient", name, event]]}))
        return Staff().run_job("wcpay_webhook_process_event", event["id"])

    order, payment = woopayments.checkout()
    wpcom.pay(payment)
    tell_plugin("payment_intent.succeeded", wpcom.intent(payment))
    dispute = wpcom.open_dispute(payment)
    tell_plugin("charge.dispute.created", wpcom.get(dispute))
    tell_plugin("charge.dispute.closed", wpcom.get(dispute) | {"status": "warning_closed"})
    assert changes(order)[-3:] == [
        ("pending", "processing", "gateway"),
        ("processing", "on-hold", "gateway"),
        ("on-hold", "completed", "gateway"),
    ]
