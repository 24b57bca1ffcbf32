"""A store and a Stripe account to work against. They run in the benchmark's process, not the sidecar's."""

import contextlib
import os
import random
import secrets
import time
from collections.abc import Callable, Iterator
from typing import Any, Self, TypeVar

from sidecar.demo.wire import Json
from sidecar.demo.woo import Store
from tests.standins.stripe import Stripe, StripePlugin

T = TypeVar("T")
DAY = 86400
SECRET = os.environ.get("WOO_TEST_STRIPE_WEBHOOK_SECRET", Stripe.webhook_secret)  # so a real plugin takes the events
MIX = {"card": 72, "session": 8, "refunded": 4, "disputed": 0.5, "missed": 0.5, "declined": 5, "foreign": 10}


class Shop:
    def __init__(self) -> None:
        self._ago = 0.0
        self._random = random.Random(1)
        self.store = Store(self._clock)
        self.stripe = Stripe(self._clock, account=f"acct_{secrets.token_hex(8)}")  # ids are made from it
        self.stripe.webhook_secret = SECRET
        self._plugin = StripePlugin(self.store, self.stripe)

    def _clock(self) -> float:
        return time.time() - self._ago

    @contextlib.contextmanager
    def open(self) -> Iterator[Self]:
        with self.store, self.stripe:
            yield self

    def settings(self) -> dict[str, Any]:
        store, stripe = self.store, self.stripe
        return {
            "store": {"url": store.url, "consumer_key": store.consumer_key, "consumer_secret": store.consumer_secret},
            "stripe": {"api_key": stripe.api_key, "api_base": stripe.url, "webhook_secrets": [stripe.webhook_secret]},
        }

    def reset_counts(self) -> None:
        self.store.reset_log()
        self.stripe.reset_log()

    def pay(self, order_id: int, key: str) -> list[Json]:
        """A payment of 20.00 that no plugin will act on, and its three events."""
        self.stripe.take_events()
        self.stripe.pay(self.stripe.create_payment(2000, "eur", {"order_id": order_id, "order_key": key}))
        return self.stripe.take_events()

    def sell(self) -> list[Json]:
        order = self.store.create_order("20.00")
        return self.pay(order.id, order.key)

    def trade(self) -> str:
        """One payment of the mix, in a shop that has the Stripe plugin. Gives its kind."""
        [kind] = self._random.choices(list(MIX), list(MIX.values()))
        stripe, plugin, cents = self.stripe, self._plugin, self._random.randrange(500, 20000)
        if kind == "foreign":
            elsewhere = {"site_url": "https://other.example", "order_id": cents, "order_key": f"wc_order_{cents}"}
            stripe.pay(stripe.create_payment(cents, "eur", self._random.choice([elsewhere, {}])))
            return kind
        order = self.store.create_order(f"{cents / 100:.2f}")
        payment = (plugin.checkout_session if kind == "session" else plugin.checkout)(order.id)
        (stripe.decline if kind == "declined" else stripe.pay)(payment)
        if kind != "missed":
            plugin.finish(order.id)
        if kind == "refunded":
            self.store.refund(order.id, "4.00")
        if kind == "disputed":
            stripe.win_dispute(stripe.open_dispute(payment))
        return kind

    def over_a_month(self, times: int, do: Callable[[], T]) -> list[T]:
        """Evenly, from 29 days ago until yesterday."""
        results = []
        for number in range(times):
            self._ago = DAY * (29 - 28 * number / times)
            results.append(do())
        self._ago = 0
        return results
