"""`serve` on a real store, beside the real Stripe plugin, which gets the same events.

The store must send the plugin's calls for api.stripe.com to 127.0.0.1:WOO_TEST_STRIPE_PORT.
"""

import hashlib
import json
import os
import subprocess
import sys
import time
from urllib.parse import parse_qsl

import pytest
import requests
import tomli_w

from sidecar.demo.stripe import Stripe
from sidecar.demo.wire import Reply
from tests.real.guard_store import ONCE, URL, Order, api, meta, ok

GRACE = 4
pytestmark = pytest.mark.skipif("WOO_TEST_STRIPE_PORT" not in os.environ, reason="needs a real store and its plugin")


def until(condition, seconds=40):
    """Real PHP runs on the real clock."""
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.2)


class Shop:
    def __init__(self, stripe, config, port):
        self.stripe, self._config, self._port = stripe, config, port

    def checkout(self):
        """An order and its unpaid intent, with the metadata that the plugin gives it."""
        order = Order()
        key = order.created["order_key"]
        signature = hashlib.md5(f"{order.id}-{key}-0-2000".encode()).hexdigest()
        metadata = {"order_id": order.id, "order_key": key, "site_url": URL, "signature": f"{order.id}:{signature}"}
        intent = self.stripe.create_payment(2000, "eur", metadata)
        ok(order.write({"meta_data": meta(_stripe_intent_id=intent)}))
        return order, intent

    def tell(self, whom, events):
        url = f"{URL}/?wc-api=wc_stripe" if whom == "plugin" else f"http://127.0.0.1:{self._port}/webhooks/stripe"
        for event in events:
            delivery = self.stripe.delivery(event, secrets=[os.environ["WOO_TEST_STRIPE_WEBHOOK_SECRET"]])
            assert requests.post(url, delivery.body, headers=delivery.headers).status_code == 200

    def both_hear(self, first, took_effect):
        """The first to hear gets to act before the other hears at all."""
        events = self.stripe.take_events()
        self.tell(first, events)
        if first == "sidecar":
            until(took_effect)
        self.tell("plugin" if first == "sidecar" else "sidecar", events)
        until(took_effect)

    def cases(self, order):
        time.sleep(GRACE + 1)  # whatever the sidecar was waiting to do, it is free to do now
        command = [sys.executable, "-m", "sidecar", "--config", self._config, "reconcile", "--order", f"id:{order.id}"]
        found = json.loads(subprocess.run([*command, "--json"], capture_output=True).stdout)
        assert found["complete"]
        return [finding["kind"] for finding in found["findings"] if finding["state"] == "case"]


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
    stripe = Stripe(time.time).start(int(os.environ["WOO_TEST_STRIPE_PORT"]))
    stripe.intercept(lambda request, step: serve_the_plugin(stripe, request, step), times=None)
    keys = {"consumer_key": os.environ["WOO_TEST_KEY"], "consumer_secret": os.environ["WOO_TEST_SECRET"]}
    secrets = [os.environ["WOO_TEST_STRIPE_WEBHOOK_SECRET"]]
    settings = {
        "listen": "127.0.0.1:0",
        "store": {"url": URL, "grace_seconds": GRACE, **keys},
        "stripe": {"api_key": stripe.api_key, "api_base": stripe.url, "webhook_secrets": secrets},
    }
    (config := tmp_path_factory.mktemp("real") / "sidecar.toml").write_text(tomli_w.dumps(settings))
    log = config.with_name("log")
    with log.open("w") as file:
        serve = subprocess.Popen([sys.executable, "-m", "sidecar", "--config", config, "serve"], stderr=file)
    try:
        until(lambda: '"listening"' in log.read_text())
        port = next(json.loads(line)["port"] for line in log.read_text().splitlines() if '"listening"' in line)
        yield Shop(stripe, config, port)
    finally:
        serve.terminate()
        serve.wait()
        stripe.stop()


def has(order, status):
    return lambda: order.read()["status"] == status


def refunds(order):
    return sorted(record["total"] for record in order.read()["refunds"])


def paid(shop):
    order, intent = shop.checkout()
    shop.stripe.pay(intent)
    shop.both_hear("sidecar", has(order, "processing"))
    return order, intent


def test_a_signed_event_pays_a_real_order_once_and_leaves_it_refundable(shop):
    order, intent = paid(shop)
    shop.tell("sidecar", [shop.stripe.last_event("payment_intent.succeeded", intent)] * 5)
    assert (shop.cases(order), order.effects(), order.stock_taken()) == ([], ONCE, 1)
    assert order.notes().count("woo-sidecar:") == 1
    ok(api().post(f"orders/{order.id}/refunds", {"amount": "2.00", "api_refund": True}))
    assert shop.stripe.charge_of(intent)["amount_refunded"] == 200
    shop.both_hear("plugin", lambda: True)
    assert (shop.cases(order), refunds(order)) == ([], ["-2.00"])


@pytest.mark.parametrize("first", ["plugin", "sidecar"])
def test_a_debit_is_held_and_then_completed_once(shop, first):
    order, intent = shop.checkout()
    shop.stripe.start_debit(intent)
    shop.both_hear("sidecar", has(order, "on-hold"))
    shop.stripe.succeed(intent)
    shop.both_hear(first, has(order, "processing"))
    assert (shop.cases(order), order.effects()["completions"], order.stock_taken()) == ([], 1, 1)


def test_an_authorisation_is_held_and_staff_can_still_capture_it(shop):
    order, intent = shop.checkout()
    shop.stripe.authorise(intent)
    shop.both_hear("sidecar", has(order, "on-hold"))
    assert shop.stripe.get(intent)["status"] == "requires_capture"
    ok(order.write({"status": "processing"}))
    assert (shop.stripe.get(intent)["status"], shop.cases(order)) == ("succeeded", [])


@pytest.mark.parametrize("first", ["plugin", "sidecar"])
def test_refunds_made_at_stripe_are_booked_once(shop, first):
    order, intent = paid(shop)
    for count, amount in enumerate((500, 300), 1):
        shop.stripe.refund(intent, amount)
        shop.both_hear(first, lambda count=count: len(refunds(order)) >= count)
        # Meeting a duplicate, the plugin forgets to let go of its lock, and we would wait five minutes for it.
        ok(order.write({"meta_data": meta(_stripe_lock_refund="")}))
    assert (shop.cases(order), refunds(order), order.read()["status"]) == ([], ["-3.00", "-5.00"], "processing")


@pytest.mark.parametrize("first", ["plugin", "sidecar"])
def test_a_dispute_holds_the_order_until_it_is_won(shop, first):
    order, intent = paid(shop)
    dispute = shop.stripe.open_dispute(intent)
    shop.both_hear(first, has(order, "on-hold"))
    assert shop.cases(order) == ["dispute"]
    shop.stripe.win_dispute(dispute)
    shop.both_hear(first, has(order, "processing"))
    assert (shop.cases(order), order.read()["status"], order.effects()["completions"]) == ([], "processing", 1)


def test_refunding_the_surplus_of_two_payments_leaves_the_order_paid(shop):
    order, first = paid(shop)
    second = shop.stripe.create_payment(2000, "eur", shop.stripe.get(first)["metadata"])
    ok(order.write({"meta_data": meta(_stripe_intent_id=second)}))
    shop.stripe.pay(second)
    shop.both_hear("plugin", lambda: True)
    assert shop.cases(order) == ["paid_twice"]
    shop.stripe.refund(second)
    shop.both_hear("plugin", lambda: True)
    assert (shop.cases(order), order.read()["status"], refunds(order)) == ([], "processing", [])
