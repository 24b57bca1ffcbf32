"""`serve` on a real store, beside the real PayPal plugin, which gets the same events.

The plugin must be connected to the sandbox with the stand-in's keys, have the invoice prefix "shop-" and the webhook
id PLUGINWEBHOOK, and have its calls for api-m.sandbox.paypal.com sent to 127.0.0.1:WOO_TEST_PAYPAL_PORT.
"""

import contextlib
import os
import sqlite3
import time

import pytest
import requests

from sidecar.demo.wire import Reply
from tests.drivers.paypal import section
from tests.real.guard_store import ONCE, URL, api, guard_header, ok
from tests.real.serving import cases, new_buyer, new_stripe, real_shop, until
from tests.real.test_serve import serve_the_plugin
from tests.standins.paypal import PayPal

GRACE = 4
pytestmark = pytest.mark.skipif("WOO_TEST_PAYPAL_PORT" not in os.environ, reason="needs a real store and its plugin")


class Sale:
    """An order whose buyer has approved the payment, which makes the plugin ask PayPal for the money."""

    def __init__(self, shop, intent="CAPTURE", plugin_dies=False):
        self.shop, self.paypal = shop, shop.paypal
        items = [{"product_id": int(os.environ["WOO_TEST_PRODUCT"]), "quantity": 1}]
        body = {"payment_method": "ppcp-gateway", "billing": new_buyer({}), "line_items": items}
        self.id = ok(api().post("orders", body))["id"]
        self.checkout = self.paypal.create_checkout("20.00", "EUR", str(self.id), f"shop-{self.id}", intent)
        self.write({"meta_data": [{"key": "_ppcp_paypal_order_id", "value": self.checkout}]})
        self.paypal.approve(self.checkout)
        self.paypal.money_requests.clear()
        if plugin_dies:
            self.paypal.lose_reply(Reply.of({"name": "INTERNAL_SERVER_ERROR"}, 500), method="POST", path=self.checkout)
        self.paypal.emit("CHECKOUT.ORDER.APPROVED", "checkout-order", self.paypal.checkouts[self.checkout])
        tell(shop, "plugin", self.paypal.take_events())
        assert self.money_moved() == [intent.lower()]
        assert "WordPress" in self.paypal.money_requests[0].headers["user-agent"]
        self.paypal.money_requests.clear()

    def read(self):
        return ok(api().get(f"orders/{self.id}"))

    def write(self, body):
        return ok(api().post(f"orders/{self.id}", body))

    def status(self):
        return self.read()["status"]

    def effects(self):
        return ok(api().get(f"sidecar-probe/{self.id}"))

    def refunds(self):
        return sorted(refund["total"] for refund in self.read()["refunds"])

    def money_moved(self):
        return [request.path.rpartition("/")[2] for request in self.paypal.money_requests]

    def refund_from_the_store(self, amount):
        ok(api().post(f"orders/{self.id}/refunds", {"amount": amount, "api_refund": True}))


def tell(shop, whom, events):
    url, webhook_id = {
        "plugin": (f"{URL}/wp-json/paypal/v1/incoming", "PLUGINWEBHOOK"),
        "sidecar": (f"{shop.url}/webhooks/paypal", "OURWEBHOOK"),
    }[whom]
    for event in events:
        delivery = shop.paypal.delivery(event, webhook_id)
        reply = requests.post(url, delivery.body, headers=delivery.headers)
        assert reply.status_code == 200, reply.text


def both_hear(shop, first, took_effect):
    events = shop.paypal.take_events()
    tell(shop, first, events)
    until(took_effect)
    tell(shop, "plugin" if first == "sidecar" else "sidecar", events)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with real_shop(tmp_path_factory.mktemp("real"), GRACE) as shop:
        paypal = shop.host(PayPal(time.time).start(int(os.environ["WOO_TEST_PAYPAL_PORT"])))
        paypal.account = f"RUN{int(time.time())}"  # so that its ids differ from those of earlier runs
        # The plugin keeps an earlier run's token, and stops asking for a while after finding PayPal down.
        ok(api().post("sidecar-probe/0", {"steps": [["forget_cache", "ppcp"]]}))
        shop.add_gateway("paypal", paypal, section(paypal) | {"webhook_id": "OURWEBHOOK"})
        stripe = new_stripe().start(int(os.environ.get("WOO_TEST_STRIPE_PORT", "0")))
        stripe.intercept(lambda request, step: serve_the_plugin(stripe, request, step), times=None)
        shop.add_stripe(stripe)
        shop.settings["stripe"]["webhook_secrets"] = []
        shop.serve()
        time.sleep(1)  # PayPal's times are whole seconds, and what precedes the first start is history
        yield shop


@pytest.mark.parametrize(("plugin_dies", "first"), [(False, "sidecar"), (True, "plugin"), (True, "sidecar")])
def test_an_order_is_paid_once_and_each_refund_is_booked_once(shop, plugin_dies, first):
    sale = Sale(shop, plugin_dies=plugin_dies)
    assert sale.status() == ("pending" if plugin_dies else "processing")
    both_hear(shop, first, lambda: sale.status() == "processing")
    assert (cases(shop, sale.id), sale.effects(), sale.money_moved()) == ([], ONCE, [])
    assert sale.read()["transaction_id"] == shop.paypal.parts(sale.checkout, "captures")[0]["id"]

    shop.paypal.refund(sale.checkout, "5.00")
    both_hear(shop, "sidecar", lambda: len(sale.refunds()) == 1)
    refund = shop.paypal.refund(sale.checkout, "3.00")
    both_hear(shop, "plugin", lambda: len(sale.refunds()) == 2)
    assert sale.read()["transaction_id"] == refund
    sale.refund_from_the_store("2.00")
    both_hear(shop, "sidecar", lambda: True)
    assert (cases(shop, sale.id), sale.refunds()) == ([], ["-2.00", "-3.00", "-5.00"])
    assert (sale.status(), sale.money_moved()) == ("processing", ["refund"])


def test_an_authorisation_is_held_and_stays_for_staff_to_capture(shop):
    sale = Sale(shop, "AUTHORIZE", plugin_dies=True)
    both_hear(shop, "sidecar", lambda: sale.status() == "on-hold")
    assert (cases(shop, sale.id), sale.money_moved()) == ([], [])
    sale.write({"status": "processing"})
    both_hear(shop, "sidecar", lambda: True)
    assert (cases(shop, sale.id), sale.status(), sale.money_moved()) == ([], "processing", ["capture"])


def test_completing_what_was_captured_at_paypal_does_not_run_the_capture_hook(shop):
    sale = Sale(shop, "AUTHORIZE")
    shop.paypal.capture(sale.checkout)
    shop.paypal.reset_log()
    both_hear(shop, "sidecar", lambda: sale.status() == "processing")
    by_plugin = [r for r in shop.paypal.requests(path=sale.checkout) if "WordPress" in r.headers["user-agent"]]
    assert (by_plugin, cases(shop, sale.id), sale.effects()["completions"]) == ([], [], 1)
    sale.refund_from_the_store("20.00")
    both_hear(shop, "sidecar", lambda: True)
    assert (cases(shop, sale.id), sale.status(), sale.refunds()) == ([], "refunded", ["-20.00"])
    assert sale.money_moved() == ["refund"]


def test_the_plugins_invoice_prefix_tells_a_lost_payment_from_another_shops(shop):
    ours, theirs = (shop.paypal.create_checkout("20.00", "EUR", "99999999", f"{p}-99999999") for p in ("shop", "other"))
    for checkout in (ours, theirs):
        shop.paypal.pay(checkout)
    tell(shop, "sidecar", shop.paypal.take_events())

    def verdicts():
        with contextlib.closing(sqlite3.connect(shop.folder / "sidecar.db")) as db:
            return dict(db.execute("SELECT id, verdict FROM payments WHERE id IN (?, ?)", [ours, theirs]))

    until(lambda: len(verdicts()) == 2)
    assert verdicts() == {ours: "unmatched", theirs: "foreign"}


def test_only_the_guard_keeps_the_refund_of_a_surplus_payment_off_the_order(shop):
    sale = Sale(shop)
    shop.paypal.refund(sale.checkout, "1.00")  # after which the order's transaction id is this refund's
    both_hear(shop, "plugin", lambda: sale.refunds() == ["-1.00"])
    surplus = shop.paypal.create_checkout("20.00", "EUR", str(sale.id), f"shop-{sale.id}")
    shop.paypal.pay(surplus)
    tell(shop, "sidecar", shop.paypal.take_events())
    capture = shop.paypal.parts(surplus, "captures")[0]["id"]
    until(lambda: shop.run("attach", capture, f"id:{sale.id}").returncode == 0)  # once the payment has been read
    assert cases(shop, sale.id) == ["paid_twice"]
    for amount in ("19.00", "1.00"):
        shop.paypal.refund(surplus, amount)
    both_hear(shop, "plugin", lambda: True)
    expected = ("processing", 1, []) if guard_header() else ("refunded", 2, ["refunded_with_money"])
    assert (sale.status(), len(sale.refunds()), cases(shop, sale.id)) == expected


def test_a_dispute_holds_and_releases_the_order_without_moving_money(shop):
    sale = Sale(shop)
    dispute = shop.paypal.open_dispute(sale.checkout)
    tell(shop, "sidecar", shop.paypal.take_events())
    until(lambda: sale.status() == "on-hold")
    shop.paypal.close_dispute(dispute, "RESOLVED_SELLER_FAVOUR")
    both_hear(shop, "sidecar", lambda: sale.status() == "processing")
    assert (cases(shop, sale.id), sale.effects()["completions"], sale.money_moved()) == ([], 1, [])


def test_an_order_that_the_plugin_pays_with_another_shops_money_is_a_case(shop):
    sale = Sale(shop, "AUTHORIZE")
    shop.paypal.void(sale.checkout)
    shop.paypal.take_events()
    sale.write({"meta_data": [{"key": "_ppcp_paypal_intent", "value": "CAPTURE"}]})
    shop.paypal.pay(shop.paypal.create_checkout("20.00", "EUR", str(sale.id), f"other-{sale.id}"))
    both_hear(shop, "plugin", lambda: sale.status() == "processing")
    assert cases(shop, sale.id) == ["no_money"]


def test_an_order_paid_at_stripe_after_a_failed_authorisation_leaves_paypal_for_good(shop):
    sale = Sale(shop, "AUTHORIZE")
    shop.paypal.void(sale.checkout)
    shop.paypal.take_events()
    order = sale.write({"status": "pending"})
    assert {"_ppcp_paypal_intent": "AUTHORIZE"}.items() <= {m["key"]: m["value"] for m in order["meta_data"]}.items()
    shop.stripe.pay(shop.stripe.create_payment(2000, "eur", {"order_id": sale.id, "order_key": order["order_key"]}))
    cases(shop, sale.id)
    until(lambda: sale.status() == "processing")
    assert (cases(shop, sale.id), sale.status(), sale.read()["payment_method"]) == ([], "processing", "stripe")
    assert sale.money_moved() == []


@pytest.mark.skipif("WOO_TEST_STRIPE_PORT" not in os.environ, reason="needs the real Stripe plugin's calls")
def test_an_order_that_stripes_plugin_completes_is_let_go_and_can_be_refunded_from_the_store(shop):
    items = [{"product_id": int(os.environ["WOO_TEST_PRODUCT"]), "quantity": 1}]
    order = ok(api().post("orders", {"payment_method": "ppcp-gateway", "line_items": items}))
    path, number = f"orders/{order['id']}", str(order["id"])
    checkout = shop.paypal.create_checkout("20.00", "EUR", number, f"shop-{number}")
    ok(api().post(path, {"meta_data": [{"key": "_ppcp_paypal_order_id", "value": checkout}]}))
    shop.stripe.pay(intent := shop.stripe.create_payment(2000, "eur", {"order_id": number}))
    # What Stripe's plugin saves as it completes an order.
    meta = [{"key": "_stripe_intent_id", "value": intent}, {"key": "_stripe_charge_captured", "value": "yes"}]
    ids = {"payment_method": "stripe", "transaction_id": shop.stripe.get(intent)["latest_charge"], "meta_data": meta}
    done = ok(api().post(path, ids | {"set_paid": True}))
    assert (done["status"], done["payment_method"]) == ("processing", "ppcp-gateway")
    cases(shop, order["id"])
    until(lambda: ok(api().get(path))["payment_method"] == "stripe")
    assert ok(api().post(path, {"customer_note": "Saved again"}))["payment_method"] == "stripe"
    ok(api().post(f"{path}/refunds", {"amount": "5.00", "api_refund": True}))
    assert (len(shop.stripe.requests("POST", "/v1/refunds")), cases(shop, order["id"])) == (1, [])
    assert ok(api().get(f"sidecar-probe/{number}"))["completions"] == 1
