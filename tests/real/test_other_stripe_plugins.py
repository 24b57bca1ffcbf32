"""`serve` on a real store, beside Payment Plugins for Stripe or FunnelKit, from the plugin's own checkout on.

WOO_TEST_OTHER_STRIPE_PLUGIN is payment-plugins or funnelkit. The plugin has cards and iDEAL on, is in test mode, and
sends its calls for api.stripe.com to 127.0.0.1:WOO_TEST_OTHER_STRIPE_PORT. Payment Plugins captures on "processing".
"""

import os
from urllib.parse import parse_qsl

import pytest
import requests

from sidecar.demo.stripe.api import Params
from sidecar.demo.wire import Reply
from tests.real.guard_store import URL, api, ok
from tests.real.serving import cases, new_buyer, new_stripe, real_shop, until

PLUGIN = os.environ.get("WOO_TEST_OTHER_STRIPE_PLUGIN", "")
METHOD, ROUTE, SHAPE = {
    "funnelkit": ("fkwcs_stripe_ideal", "fkwcs/v1/webhook", "2020"),
}.get(PLUGIN, ("stripe_ideal", "wc-stripe/v1/webhook", "current"))
pytestmark = pytest.mark.skipif(not PLUGIN, reason="needs a real store with one of the other Stripe plugins")


def serve_the_plugin(stripe, request, step):
    """Carries out the writes that the plugins make. Any other is recorded as a request to move money."""
    if request.method != "POST":
        return step(request)
    form, path = dict(parse_qsl(request.body.decode())), request.path.removeprefix("/v1/")
    metadata = Params([pair for pair in form.items() if pair[0].startswith("metadata[")], "metadata").hash("metadata")
    if path == "customers":
        return Reply.of({"id": "cus_standIn", "object": "customer"})
    if path == "payment_intents":
        made = stripe.create_payment(int(form["amount"]), form["currency"], metadata)
    elif path == "refunds":
        intent = form.get("payment_intent") or stripe.get(form["charge"])["payment_intent"]
        made = stripe.refund(intent, int(form["amount"]), metadata=metadata)
    elif path.startswith("refunds/"):
        stripe.get(made := path.partition("/")[2])["metadata"] = metadata
    else:
        return step(request)
    shown = stripe._shown(stripe.get(made))
    for name, value in form.items():
        if name.startswith("expand["):
            stripe._expand(shown, value.split("."))
    return Reply.of(shown)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with real_shop(tmp_path_factory.mktemp("real"), grace=5) as shop:
        stripe = new_stripe()
        stripe.start(int(os.environ["WOO_TEST_OTHER_STRIPE_PORT"])).add_key("sk_test_plugin")
        stripe.intercept(lambda request, step: serve_the_plugin(stripe, request, step), times=None)
        shop.add_stripe(stripe)
        shop.serve()
        yield shop
        assert [request.path for request in stripe.money_requests] == []


def checkout(shop):
    """The buyer places an order, and the plugin makes its intent."""
    cart = f"{URL}/wp-json/wc/store/v1"
    headers = {"Cart-Token": requests.get(f"{cart}/cart").headers["Cart-Token"]}
    item = {"id": int(os.environ["WOO_TEST_PRODUCT"]), "quantity": 1}
    ok(requests.post(f"{cart}/cart/add-item", json=item, headers=headers))
    address = {"first_name": "A", "last_name": "Buyer", "address_1": "Dam 1", "city": "Amsterdam"}
    address |= {"postcode": "1012 JS", "country": "NL", "email": "buyer@shop.example", "phone": "0201234567"}
    body = {"billing_address": new_buyer(address), "shipping_address": address, "payment_method": METHOD}
    order = ok(requests.post(f"{cart}/checkout", json=body, headers=headers))["order_id"]
    made = shop.stripe.last_event("payment_intent.created")["data"]["object"]
    assert made["metadata"]["order_id"] == str(order)
    return order, made["id"]


def read(order):
    return ok(api().get(f"orders/{order}"))


def refunds(order):
    return sorted(record["total"] for record in read(order)["refunds"])


def tell_sidecar(shop):
    events = shop.stripe.take_events()
    for event in events:
        assert shop.post(shop.stripe.delivery(event)).status_code == 200
    return events


def tell_plugin(shop, events):
    for event in (event for event in events if event["type"] in ("payment_intent.succeeded", "charge.refunded")):
        delivery = shop.stripe.delivery(event, SHAPE, [os.environ["WOO_TEST_STRIPE_WEBHOOK_SECRET"]])
        assert requests.post(f"{URL}/wp-json/{ROUTE}", delivery.body, headers=delivery.headers).status_code == 200


def rescued(shop):
    order, intent = checkout(shop)
    shop.stripe.pay(intent, method="ideal")
    events = tell_sidecar(shop)
    until(lambda: read(order)["status"] == "processing")
    return order, intent, events


def test_a_missed_payment_is_completed_once_and_can_be_refunded_through_the_plugin(shop):
    order, intent, events = rescued(shop)
    tell_plugin(shop, events)
    effects = ok(api().get(f"sidecar-probe/{order}"))
    assert (effects["completions"], effects["emails"].count("customer_processing_order")) == (1, 1)
    ok(api().post(f"orders/{order}/refunds", {"amount": "5.00", "api_refund": True}))
    assert shop.stripe.charge_of(intent)["amount_refunded"] == 500
    tell_plugin(shop, tell_sidecar(shop))
    assert (cases(shop, order), refunds(order), read(order)["payment_method"]) == ([], ["-5.00"], METHOD)


def test_a_refund_that_the_plugin_hears_of_late_is_recorded_once(shop):
    order, intent, _ = rescued(shop)
    shop.stripe.refund(intent, 500)
    retried = shop.stripe.last_event("charge.refunded")
    retried["pending_webhooks"] = 1
    events = tell_sidecar(shop)
    assert (cases(shop, order), refunds(order)) == ([], [])
    tell_plugin(shop, events)
    retried["pending_webhooks"] = 0
    assert (cases(shop, order), refunds(order)) == ([], ["-5.00"])


def test_refunds_that_the_plugin_never_hears_of_are_recorded_and_the_last_cannot_be_again(shop):
    order, intent, _ = rescued(shop)
    shop.stripe.refund(intent, 500)
    events = tell_sidecar(shop)
    until(lambda: refunds(order) == ["-5.00"])
    if PLUGIN == "funnelkit":  # the sidecar's mark stops it even if the event is sent again by hand
        tell_plugin(shop, events)
    shop.stripe.refund(intent, 1500)
    events = tell_sidecar(shop)
    until(lambda: read(order)["status"] == "refunded")
    tell_plugin(shop, events)
    assert (cases(shop, order), refunds(order)) == ([], ["-15.00", "-5.00"])


def test_an_authorisation_is_held_and_only_paid_once_someone_has_captured_it(shop):
    order, intent = checkout(shop)
    shop.stripe.authorise(intent)
    tell_sidecar(shop)
    until(lambda: read(order)["status"] == "on-hold")
    assert (shop.stripe.money_requests, shop.stripe.get(intent)["status"]) == ([], "requires_capture")
    shop.stripe.capture(intent)
    tell_sidecar(shop)
    until(lambda: read(order)["status"] == "processing")
    assert (shop.stripe.money_requests, ok(api().get(f"sidecar-probe/{order}"))["completions"]) == ([], 1)


def test_doctor_names_the_plugin_and_matches_its_payments(shop):
    rescued(shop)
    said = " ".join(shop.run("doctor").stdout.split())
    assert f"The shop uses {'FunnelKit' if PLUGIN == 'funnelkit' else 'Payment Plugins'}" in said
    assert "Recent payments that match an order: 0" not in said
    assert "Recent payments that match an order" in said
