"""One way to drive a store and to see its effects, whether it is real or the stand-in."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest
from woocommerce import API

from sidecar import config
from sidecar.demo import buyer
from sidecar.demo.woo.render import VIRTUAL_PRODUCT
from sidecar.runtime import Runtime
from sidecar.store.client import Store

STOCK = 100


@dataclass
class Effects:
    status: str
    paid: bool
    completions: int
    stock_taken: int
    emails: list[str]


class Site:
    def __init__(self, url, key, secret):
        self.url, self.key, self.secret = url, key, secret
        self.api = API(url, key, secret, timeout=60)
        self.client = Store(config.Store(url=url, consumer_key=key, consumer_secret=secret), Runtime())

    def get(self, path, **params):
        return self.api.get(path, params=params)

    def create(self, virtual=False, total="20.00", **fields):
        item = {"product_id": self.product(virtual), "quantity": 1, "total": total}
        body = {"billing": {"email": buyer.EMAIL}, "payment_method": "bacs", "line_items": [item]}
        reply = self.api.post("orders", body | fields)
        assert reply.status_code == 201, reply.text
        return reply.json()["id"]

    def update(self, order_id, **body):
        return self.api.post(f"orders/{order_id}", body)

    def order(self, order_id):
        return self.get(f"orders/{order_id}").json()

    def ids(self, **params):
        return [order["id"] for order in self.get("orders", _fields="id", **params).json()]

    def refund(self, order_id, amount, **body):
        return self.api.post(f"orders/{order_id}/refunds", {"amount": amount, "api_refund": False} | body)

    def effects(self, order_id):
        order = self.order(order_id)
        completions, stock_taken, emails = self.counts(order)
        return Effects(order["status"], bool(order["date_paid"]), completions, stock_taken, sorted(emails))


class StandInSite(Site):
    def __init__(self, store):
        super().__init__(store.url, store.consumer_key, store.consumer_secret)
        self.store = store

    def with_guard(self, wanted):
        self.store.guard = wanted
        return self

    def with_storage(self, wanted):
        self.store.storage = wanted
        return self

    def wait_a_second(self):
        self.store.clock = lambda: time.time() + 1

    def product(self, virtual):
        return VIRTUAL_PRODUCT["product_id"] if virtual else 1

    def counts(self, order):
        stored = self.store.order(order["id"])
        return stored.completions, stored.stock_taken, stored.emails

    def reprice(self, order_id, total):
        self.store.edit(order_id, total=total)

    def forget_what_the_guard_saw(self, order_id):
        self.store.order(order_id).guard_saw = frozenset()

    def reader(self):
        self.store.add_key("ck_reader", "cs_reader", "read")
        return API(self.url, "ck_reader", "cs_reader")

    def update_twice_at_once(self, order_id, **body):
        self.store.meanwhile(order_id, lambda: self.update(order_id, **body))
        self.update(order_id, **body)


class RealSite(Site):
    def __init__(self, environment):
        super().__init__(*(environment[f"WOO_TEST_{name}"] for name in ("URL", "KEY", "SECRET")))
        self.environment = environment

    def with_guard(self, wanted):
        if ("Woo-Sidecar-Guard" in self.get("orders", per_page=1).headers) != wanted:
            pytest.skip(f"needs a store {'with' if wanted else 'without'} the guard")
        return self

    def with_storage(self, wanted):
        if self.environment.get("WOO_TEST_STORAGE", "hpos") != wanted:
            pytest.skip(f"needs a store with {wanted} storage")
        return self

    def wait_a_second(self):
        time.sleep(1)

    def product(self, virtual):
        """A product for one order alone, so that its stock tells what that order took."""
        kind = {"name": "Contract check", "regular_price": "20", "virtual": virtual, "downloadable": virtual}
        return self.api.post("products", kind | {"manage_stock": True, "stock_quantity": STOCK}).json()["id"]

    def counts(self, order):
        probe = self.get(f"sidecar-probe/{order['id']}")
        assert probe.ok, "copy tests/real/probe.php to the store's mu-plugins"
        product = self.get(f"products/{order['line_items'][0]['product_id']}").json()
        return probe.json()["completions"], STOCK - product["stock_quantity"], probe.json()["emails"]

    def reprice(self, order_id, total):
        [item] = self.order(order_id)["line_items"]
        assert self.update(order_id, line_items=[{"id": item["id"], "total": total}]).ok

    def forget_what_the_guard_saw(self, order_id):
        assert self.api.post(f"sidecar-probe/{order_id}", {"steps": [["load"], ["forget", "_woo_sidecar_seen"]]}).ok

    def reader(self):
        if "WOO_TEST_READ_KEY" not in self.environment:
            pytest.skip("needs a read-only key")
        return API(self.url, self.environment["WOO_TEST_READ_KEY"], self.environment["WOO_TEST_READ_SECRET"])

    def update_twice_at_once(self, order_id, **body):
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda _: self.update(order_id, **body), range(2)))
