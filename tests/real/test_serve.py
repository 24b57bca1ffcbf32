"""`serve` on a real store, beside the real Stripe plugin, which gets the same events.

The store must send the plugin's calls for api.stripe.com to 127.0.0.1:WOO_TEST_STRIPE_PORT.
"""

import hashlib
import os
from datetime import datetime
from urllib.parse import parse_qsl

import pytest
import requests

from sidecar.demo.wire import Reply
from tests.real.guard_store import ONCE, URL, Order, api, guard_header, meta, ok
from tests.real.serving import cases, new_stripe, real_shop, until

GRACE = 4
pytestmark = pytest.mark.skipif("WOO_TEST_STRIPE_PORT" not in os.environ, reason="needs a real store and its plugin")


def checkout(shop):
    """An order and its unpaid intent, with the metadata that the plugin gives it."""
    order = Order()
    key = order.created["order_key"]
    signature = hashlib.md5(f"{order.id}-{key}-0-2000".encode()).hexdigest()
    metadata = {"order_id": order.id, "order_key": key, "site_url": URL, "signature": f"{order.id}:{signature}"}
    intent = shop.stripe.create_payment(2000, "eur", metadata)
    ok(order.write({"meta_data": meta(_stripe_intent_id=intent)}))
    return order, intent


def tell(shop, whom, events):
    url = f"{URL}/?wc-api=wc_stripe" if whom == "plugin" else f"{shop.url}/webhooks/stripe"
    for event in events:
        delivery = shop.stripe.delivery(event, secrets=[os.environ["WOO_TEST_STRIPE_WEBHOOK_SECRET"]])
        assert requests.post(url, delivery.body, headers=delivery.headers).status_code == 200


def both_hear(shop, first, took_effect):
    """The first to hear gets to act before the other hears at all."""
    events = shop.stripe.take_events()
    tell(shop, first, events)
    if first == "sidecar":
        until(took_effect)
    tell(shop, "plugin" if first == "sidecar" else "sidecar", events)
    until(took_effect)


def serve_the_plugin(stripe, request, step):
    """The plugin signs in another way, and unlike the sidecar it may move money."""
    if request.headers["authorization"].startswith("Basic"):
        request.headers["authorization"] = f"Bearer {stripe.api_key}"
        form = dict(parse_qsl(request.body.decode()))
        if request.path.endswith("/capture"):
            stripe.capture(intent := request.path.split("/")[3])
            return Reply.of(stripe.get(intent))
        if request.method == "POST" and request.path == "/v1/refunds":
            return Reply.of(
                stripe.get(stripe.refund(stripe.get(form["charge"])["payment_intent"], int(form["amount"])))
            )
    return step(request)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with real_shop(tmp_path_factory.mktemp("real"), GRACE) as shop:
        stripe = new_stripe().start(int(os.environ["WOO_TEST_STRIPE_PORT"]))
        stripe.intercept(lambda request, step: serve_the_plugin(stripe, request, step), times=None)
        shop.add_stripe(stripe)
        shop.settings["stripe"]["webhook_secrets"] = [os.environ["WOO_TEST_STRIPE_WEBHOOK_SECRET"]]
        shop.serve()
        yield shop


def has(order, status):
    return lambda: order.read()["status"] == status


def last_save(order):
    return datetime.fromisoformat(order.read()["date_modified_gmt"] + "Z").timestamp()


def refunds(order):
    return sorted(record["total"] for record in order.read()["refunds"])


def paid(shop):
    order, intent = checkout(shop)
    shop.stripe.pay(intent)
    both_hear(shop, "sidecar", has(order, "processing"))
    return order, intent


def test_a_signed_event_pays_a_real_order_once_and_leaves_it_refundable(shop):
    order, intent = paid(shop)
    tell(shop, "sidecar", [shop.stripe.last_event("payment_intent.succeeded", intent)] * 5)
    assert (cases(shop, order.id), order.effects(), order.stock_taken()) == ([], ONCE, 1)
    assert order.notes().count("woo-sidecar:") == 1
    ok(api().post(f"orders/{order.id}/refunds", {"amount": "2.00", "api_refund": True}))
    assert shop.stripe.charge_of(intent)["amount_refunded"] == 200
    both_hear(shop, "plugin", lambda: True)
    assert (cases(shop, order.id), refunds(order)) == ([], ["-2.00"])


@pytest.mark.parametrize("first", ["plugin", "sidecar"])
def test_a_debit_is_held_and_then_completed_once(shop, first):
    order, intent = checkout(shop)
    shop.stripe.start_debit(intent)
    both_hear(shop, "sidecar", has(order, "on-hold"))
    shop.stripe.succeed(intent)
    both_hear(shop, first, has(order, "processing"))
    assert (cases(shop, order.id), order.effects()["completions"], order.stock_taken()) == ([], 1, 1)


def test_an_authorisation_is_held_and_staff_can_still_capture_it(shop):
    order, intent = checkout(shop)
    shop.stripe.authorise(intent)
    both_hear(shop, "sidecar", has(order, "on-hold"))
    assert shop.stripe.get(intent)["status"] == "requires_capture"
    ok(order.write({"status": "processing"}))
    assert (shop.stripe.get(intent)["status"], cases(shop, order.id)) == ("succeeded", [])


@pytest.mark.parametrize("first", ["plugin", "sidecar"])
def test_refunds_made_at_stripe_are_booked_once(shop, first):
    order, intent = paid(shop)
    for count, amount in enumerate((500, 300), 1):
        shop.stripe.refund(intent, amount)
        both_hear(shop, first, lambda count=count: len(refunds(order)) >= count)
        # Meeting a duplicate, the plugin forgets to let go of its lock, and we would wait five minutes for it.
        ok(order.write({"meta_data": meta(_stripe_lock_refund="")}))
    assert (cases(shop, order.id), refunds(order), order.read()["status"]) == ([], ["-3.00", "-5.00"], "processing")


@pytest.mark.parametrize("first", ["plugin", "sidecar"])
def test_a_dispute_holds_the_order_until_it_is_won(shop, first):
    order, intent = paid(shop)
    dispute = shop.stripe.open_dispute(intent)
    both_hear(shop, first, has(order, "on-hold"))
    assert cases(shop, order.id) == ["dispute"]
    shop.stripe.win_dispute(dispute)
    saved_since_our_hold = shop.rows("SELECT 1 FROM holds WHERE saved_at < ? AND key = ?", last_save(order), dispute)
    if first == "sidecar" and saved_since_our_hold and not guard_header():
        # That was Stripe's plugin, but no journal shows that it was not the staff.
        tell(shop, "sidecar", shop.stripe.take_events())
        assert (cases(shop, order.id, longer=5), order.read()["status"]) == (["still_on_hold"], "on-hold")
        [case] = shop.rows("SELECT id FROM cases WHERE kind = 'still_on_hold' AND state = 'open'")
        assert shop.run("cases", "release", str(case["id"])).returncode == 0
    both_hear(shop, first, has(order, "processing"))
    assert (cases(shop, order.id), order.read()["status"], order.effects()["completions"]) == ([], "processing", 1)


def test_refunding_the_surplus_of_two_payments_leaves_the_order_paid(shop):
    order, first = paid(shop)
    second = shop.stripe.create_payment(2000, "eur", shop.stripe.get(first)["metadata"])
    ok(order.write({"meta_data": meta(_stripe_intent_id=second)}))
    shop.stripe.pay(second)
    both_hear(shop, "plugin", lambda: True)
    assert cases(shop, order.id) == ["paid_twice"]
    shop.stripe.refund(second)
    both_hear(shop, "plugin", lambda: True)
    assert (cases(shop, order.id), order.read()["status"], refunds(order)) == ([], "processing", [])
