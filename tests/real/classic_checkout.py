"""A buyer at a real store's classic checkout, who pays through the Stripe plugin's Checkout Session."""

import re
import uuid
from functools import cache

import requests

from tests.real.buyer import ADDRESS
from tests.real.guard_store import URL, api, ok

SESSION_METADATA = {"site_url": URL, "payment_type": "single", "checkout_type": "adaptive_pricing_checkout"}


@cache
def _page():
    """The API can make no page, but a product's description takes the shortcode too."""
    return ok(api().post("products", {"name": "Checkout", "description": "[woocommerce_checkout]"}))["permalink"]


class ClassicCheckout:
    def __init__(self, stripe, product, **options):
        self._stripe, self._browser = stripe, requests.Session()
        self.email = f"{uuid.uuid4().hex}@shop.example"
        self._browser.post(f"{URL}/", data={"add-to-cart": product, **options}).raise_for_status()

    def place_order(self, cents):
        """The order that the checkout made, and its unpaid payment."""
        nonce = re.search(r'name="(woocommerce-process-checkout-nonce)" value="(\w+)"', self._browser.get(_page()).text)
        session = self._stripe.create_session(cents)
        form = {f"billing_{name}": value for name, value in (ADDRESS | {"email": self.email}).items()}
        form |= {"payment_method": "stripe", "wc_stripe_checkout_session_id": session, nonce[1]: nonce[2]}
        order_id = ok(self._browser.post(f"{URL}/?wc-ajax=checkout", data=form))["order_id"]
        return order_id, self._stripe.submit_session(session, SESSION_METADATA)
