"""A buyer at a real store's own checkout, who pays through the Stripe plugin's Checkout Session."""

import contextlib
import os

import requests

from sidecar.demo.target import Target
from tests.real.guard_store import URL, api, ok
from tests.real.serving import new_buyer, new_stripe, real_shop, skip_without_plugin
from tests.real.test_serve import serve_the_plugin, tell

ADDRESS = {"first_name": "A", "last_name": "Buyer", "address_1": "Dam 1", "city": "Amsterdam", "country": "NL"}
ADDRESS |= {"postcode": "1012 JS", "email": "buyer@shop.example", "phone": "0201234567"}


@contextlib.contextmanager
def served_shop(folder):
    """`serve` with a courier, beside a Stripe that the store's plugin reaches too."""
    skip_without_plugin()
    with real_shop(folder, grace=4) as shop:
        stripe = new_stripe().start(int(os.environ["WOO_TEST_STRIPE_PORT"]))
        stripe.intercept(lambda request, step: serve_the_plugin(stripe, request, step), times=None)
        shop.add_stripe(stripe)
        shop.courier = shop.host(Target())
        shop.settings["stripe"]["webhook_secrets"] = [os.environ["WOO_TEST_STRIPE_WEBHOOK_SECRET"]]
        shop.settings["targets"] = {
            "courier": shop.courier.settings(actions=["order.paid", "order.held", "order.released"])
        }
        shop.serve()
        yield shop


def announce(shop, *listeners):
    events = shop.stripe.take_events()
    for listener in listeners:
        tell(shop, listener, events)
    return events


def read(order_id):
    return ok(api().get(f"orders/{order_id}"))


def effects(order_id):
    return ok(api().get(f"sidecar-probe/{order_id}"))


class Buyer:
    def __init__(self, stripe):
        self._stripe, self._session = stripe, stripe.create_session()
        self._headers = {"Cart-Token": requests.get(f"{URL}/wp-json/wc/store/v1/cart").headers["Cart-Token"]}

    def _post(self, route, body):
        return ok(requests.post(f"{URL}/wp-json/wc/store/v1/{route}", json=body, headers=self._headers))

    def add(self, product):
        """The checkout page keeps its session, and gives it the cart's new sum."""
        amount = int(self._post("cart/add-item", {"id": int(product), "quantity": 1})["totals"]["total_price"])
        session = self._stripe.get(self._session)
        session.update(amount_subtotal=amount, amount_total=amount)
        if session.get("payment_intent"):
            self._stripe.get(session["payment_intent"])["amount"] = amount

    def place_order(self):
        """The order that the plugin stamped, and the session's payment."""
        data = {"wc_stripe_checkout_session_id": self._session, "payment_method": "stripe"}
        body = {"billing_address": new_buyer(ADDRESS), "shipping_address": ADDRESS, "payment_method": "stripe"}
        body["payment_data"] = [{"key": key, "value": value} for key, value in data.items()]
        order_id = self._post("checkout", body)["order_id"]
        stamped = {item["key"]: item["value"] for item in read(order_id)["meta_data"]}
        assert stamped["_stripe_checkout_session_id"] == self._session
        metadata = {"site_url": URL, "payment_type": "single", "checkout_type": "adaptive_pricing_checkout"}
        return order_id, self._stripe.submit_session(self._session, metadata)
