"""Drives a real, throw-away WooCommerce that has probe.php and the Stripe plugin."""

import hmac
import html
import json
import os
import re
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

import pytest
import requests
from woocommerce import API
from woocommerce.oauth import OAuth

from tests.store.wp_admin import WpAdmin

URL = os.environ.get("WOO_TEST_URL", "")
STORAGE = os.environ.get("WOO_TEST_STORAGE", "hpos")
PLUGIN = Path(__file__).parents[2] / "wordpress"
VERSION = re.search(r"Version: (\S+)", (PLUGIN / "woo-sidecar-guard.php").read_text())[1]
ONCE = {"completions": 1, "emails": ["new_order", "customer_processing_order"], "stock_reductions": 1}
NOTHING = {"completions": 0, "emails": [], "stock_reductions": 0}

needs_store = pytest.mark.skipif(not URL, reason="WOO_TEST_URL names no real store")


@cache
def api():
    # The package's own nonces have eight digits, and repeat within a long run.
    OAuth.generate_nonce = staticmethod(lambda: uuid.uuid4().hex)
    return API(URL, os.environ["WOO_TEST_KEY"], os.environ["WOO_TEST_SECRET"], timeout=60)


def ok(reply):
    assert reply.ok, reply.text
    return reply.json()


def guard_header():
    return api().get("sidecar-probe/0").headers.get("Woo-Sidecar-Guard")


def changes(order_id):
    """Each of the journal's entries after the order's creation, as (from, to, by)."""
    journal = ok(api().get(f"orders/{order_id}", params={"_fields": "sidecar_journal"}))["sidecar_journal"]
    return [(entry["from"], entry["to"], entry["by"]) for entry in journal["entries"][1:]]


def meta(**values):
    return [{"key": key, "value": value} for key, value in values.items()]


class Staff(WpAdmin):
    """A new user of wp-admin: a "manager", or a "packer", who may edit orders but not manage the shop."""

    def __init__(self, role="manager", **params):
        self.name = f"{role}-{uuid.uuid4().hex[:8]}"
        [self.id] = ok(api().post("sidecar-probe/0", {"steps": [[role, self.name, self.name]]}))
        super().__init__(URL, self.name, self.name, STORAGE, params)

    def open(self, order_id):
        """Opens the order. Gives a function that presses Update, and gives the page that follows."""
        fields = self._form(self._ask(self._screen(order_id)), "order" if self._hpos else "post")

        def update(**typed):
            self._ask(self._screen(order_id) if self._hpos else "post.php", fields | typed | {"save": "Update"})
            return html.unescape(self._ask(self._screen(order_id)))

        return update

    def open_list(self):
        """Gives functions that press an order's Complete button, and complete in bulk. Each gives the next page."""
        page = self._ask(self._list)
        fields = self._form(page, "wc-orders-filter" if self._hpos else "posts-filter")

        def button(order_id):
            link = rf'(admin-ajax.php\?action=woocommerce_mark_order_status&status=completed&order_id={order_id}&[^"]+)'
            self._ask(re.search(link, html.unescape(page))[1])
            return self.page(self._list)

        def bulk(*ids):
            chosen = {"action": "mark_completed", "id[]" if self._hpos else "post[]": ids}
            self._ask(f"{self._list}&{urlencode(fields | chosen, doseq=True)}")
            return self.page(self._list)

        return button, bulk

    def on_list(self, action, order_id):
        nonce = self._form(self._ask(self._list), "wc-orders-filter" if self._hpos else "posts-filter")["_wpnonce"]
        self._ask(f"{self._list}&action={action}&_wpnonce={nonce}&{'id' if self._hpos else 'post'}[]={order_id}")

    def run_job(self, hook, *arguments):
        """Action Scheduler runs it with this person's cookie, as it does when their visit sets it off."""
        self._ask(
            "admin-ajax.php?" + urlencode({"action": "probe_job", "hook": hook, "arguments": json.dumps(arguments)})
        )

    def page(self, path):
        return html.unescape(self._ask(path))


class Order:
    """An order for one stocked product at 20.00, with the ids of its Stripe payment."""

    def __init__(self, status="pending", *, debit=False, **meta_values):
        token = uuid.uuid4().hex
        self.charge, self.intent = f"ch_{token}", f"pi_{token}"
        # A product of its own, so that its stock shows what this order took.
        product = {"name": token, "regular_price": "20", "manage_stock": True, "stock_quantity": 10}
        self.product = ok(api().post("products", product))["id"]
        body = {
            "status": status,
            "payment_method": "stripe",
            "transaction_id": self.charge if debit else "",
            "billing": {"email": "buyer@shop.example"},
            "line_items": [{"product_id": self.product, "quantity": 1}],
            "meta_data": meta(_stripe_intent_id=self.intent, **meta_values),
        }
        self.created = ok(api().post("orders", body))
        self.id = self.created["id"]

    def read(self):
        return ok(api().get(f"orders/{self.id}"))

    def journal(self, **params):
        return ok(api().get(f"orders/{self.id}", params={"_fields": "sidecar_journal"} | params))["sidecar_journal"]

    def changes(self):
        return changes(self.id)

    def effects(self):
        return ok(api().get(f"sidecar-probe/{self.id}"))

    def stock_taken(self):
        return 10 - ok(api().get(f"products/{self.product}"))["stock_quantity"]

    def notes(self):
        return " ".join(note["note"] for note in ok(api().get(f"orders/{self.id}/notes")))

    def write(self, body, **params):
        return api().post(f"orders/{self.id}", body, params=params)

    def payment(self, *, expects=True):
        """What the sidecar sends to mark the order paid, having read it as it was created."""
        was = self.created
        body = {
            "set_paid": True,
            "transaction_id": self.charge,
            "meta_data": meta(_stripe_intent_id=self.intent, _stripe_charge_captured="yes"),
        }
        if was["status"] == "on-hold":
            body["status"] = "pending"
        if expects:
            same = ("order_key", "status", "total", "currency", "transaction_id")
            body["sidecar_expects"] = {key: was[key] for key in same} | {"paid": False, "refunded": "0"}
        return body

    def play(self, *steps, **params):
        """Has the probe act as a gateway plugin, in one request."""
        steps = [[step] if isinstance(step, str) else step for step in steps]
        return ok(api().post(f"sidecar-probe/{self.id}", {"steps": steps}, params=params))

    @contextmanager
    def meanwhile(self, *steps, **params):
        """Plays the steps up to their pause, runs the block, and plays the rest."""
        with ThreadPoolExecutor(1) as pool:
            playing = pool.submit(self.play, *steps, **params)
            self.play(["await", "paused"])
            try:
                yield
            finally:
                self.play(["signal", "resume"])
            playing.result()

    def check_out_its_product(self, **params):
        """A buyer gets the product for nothing, through the real checkout."""
        ok(api().post(f"products/{self.product}", {"regular_price": "0", "virtual": True}))
        cart = f"{URL}/wp-json/wc/store/v1"
        headers = {"Cart-Token": requests.get(f"{cart}/cart").headers["Cart-Token"]}
        ok(requests.post(f"{cart}/cart/add-item", json={"id": self.product, "quantity": 1}, headers=headers))
        address = {"first_name": "A", "last_name": "B", "address_1": "C 1", "city": "Berlin", "postcode": "10115"}
        body = {"billing_address": address | {"country": "DE", "state": "DE-BE", "email": "buyer@shop.example"}}
        return ok(requests.post(f"{cart}/checkout", json=body, headers=headers, params=params))

    def plugin_webhook(self):
        """Tells the Stripe plugin of the success, in the two forms that it settles without calling Stripe."""
        method = "sepa_debit" if self.created["status"] == "on-hold" else "blik"
        charge = {
            "id": self.charge,
            "object": "charge",
            "status": "succeeded",
            "captured": True,
            "payment_method_details": {"type": method},
        }
        intent = {
            "id": self.intent,
            "object": "payment_intent",
            "metadata": {"order_id": str(self.id)},
            "charges": {"data": [charge]},
        }
        subject = charge if method == "sepa_debit" else intent
        return self.send_to_plugin(f"{subject['object']}.succeeded", subject)

    def send_to_plugin(self, kind, subject):
        now = int(time.time())
        event = {"id": "evt_1", "type": kind, "created": now}
        body = json.dumps(event | {"data": {"object": subject}})
        secret = os.environ["WOO_TEST_STRIPE_WEBHOOK_SECRET"]
        signature = hmac.new(secret.encode(), f"{now}.{body}".encode(), "sha256").hexdigest()
        headers = {"Stripe-Signature": f"t={now},v1={signature}", "Content-Type": "application/json"}
        return requests.post(f"{URL}/?wc-api=wc_stripe", body, headers=headers, timeout=60)
