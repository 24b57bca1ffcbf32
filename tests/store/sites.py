"""One way to drive a store and to see its effects, whether it is real or the stand-in."""

import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import pytest
from woocommerce import API

from sidecar import config
from sidecar.demo import buyer
from sidecar.demo.woo.render import VIRTUAL_PRODUCT
from sidecar.runtime import Runtime
from sidecar.store.client import Store
from tests.store.wp_admin import WpAdmin

STOCK = 100
FOREIGN = str.maketrans("aeo", "eoa")  # as the probe translates


@dataclass
class Effects:
    status: str
    paid: bool
    completions: int
    stock_taken: int
    emails: list[str]


class Site:
    language = None

    def __init__(self, url, key, secret):
        self.url, self.key, self.secret = url, key, secret
        self.api = API(url, key, secret, timeout=60)
        self.settings = config.Store(url=url, consumer_key=key, consumer_secret=secret)
        self.client = Store(self.settings, Runtime())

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

    @contextmanager
    def setting(self, group, name, value):
        if group == "wc_admin":
            self.store.analytics[f"woocommerce_{name}"] = value
        elif name == "price_num_decimals":
            self.store.decimals = int(value)
        else:
            self.store.decimal_separator = value
        yield

    def wait_a_second(self, seconds=1):
        self.store.clock = lambda: time.time() + seconds

    def product(self, virtual):
        return VIRTUAL_PRODUCT["product_id"] if virtual else 1

    def counts(self, order):
        stored = self.store.order(order["id"])
        return stored.completions, stored.stock_taken, stored.emails

    def reprice(self, order_id, total):
        self.store.edit(order_id, total=total)

    def forget_what_the_guard_saw(self, order_id):
        self.store.order(order_id).guard_saw = frozenset()

    def speak_foreign(self):
        self.store.language = lambda text: text.translate(FOREIGN)

    def add_product(self, parent=None, **fields):
        return self.store.add_product(parent=self.store.products.get(parent), **fields).id

    def delete_product(self, product_id, parent=None):
        self.store.delete_product(product_id)

    def time_out(self, order_id):
        self.store.table.update(self.store.order(order_id), {"created_via": "checkout", "modified": 0})
        self.store.cancel_unpaid()

    def plugin_sets(self, order_id, status):
        self.store.open(order_id).update_status(status)

    def plugin_completes(self, order_id):
        self.store.payment_complete(order_id, "ch_late")

    def buyer_cancels(self, order_id):
        order = self.store.open(order_id)
        order.remark = "Order cancelled by customer. "
        order.update_status("cancelled")

    def staff_set(self, order_id, status, way="screen"):
        self.store.set_status(order_id, status)

    def staff_note(self, order_id, text):
        self.store.add_note(order_id, text, author="Shop manager")

    def reader(self):
        self.store.add_key("ck_reader", "cs_reader", "read")
        return API(self.url, "ck_reader", "cs_reader")

    def update_twice_at_once(self, order_id, **body):
        self.store.meanwhile(order_id, lambda: self.update(order_id, **body))
        self.update(order_id, **body)


class RealSite(Site):
    def __init__(self, environment):
        super().__init__(*(environment[f"WOO_TEST_{name}"] for name in ("URL", "KEY", "SECRET")))
        self.environment, self.language = environment, {}

    def with_guard(self, wanted):
        if ("Woo-Sidecar-Guard" in self.get("orders", per_page=1).headers) != wanted:
            pytest.skip(f"needs a store {'with' if wanted else 'without'} the guard")
        return self

    def with_storage(self, wanted):
        if self.environment.get("WOO_TEST_STORAGE", "hpos") != wanted:
            pytest.skip(f"needs a store with {wanted} storage")
        return self

    @contextmanager
    def setting(self, group, name, value):
        route = f"settings/{group}/woocommerce_{name}"
        before = self.get(route).json()["value"] or "date_paid"  # only the date type is unset in a new store
        assert self.api.post(route, {"value": value}).ok
        try:
            yield
        finally:
            assert self.api.post(route, {"value": before}).ok

    def wait_a_second(self, seconds=1):
        time.sleep(seconds)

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

    def speak_foreign(self):
        self.language = {"probe_foreign": 1}

    def play(self, order_id, *steps):
        reply = self.api.post(f"sidecar-probe/{order_id}", {"steps": steps}, params=dict(self.language))
        assert reply.ok, reply.text

    def add_product(self, parent=None, **fields):
        body = {"name": "Contract check", "regular_price": "20", "manage_stock": "stock_quantity" in fields}
        return self.api.post(f"products/{parent}/variations" if parent else "products", body | fields).json()["id"]

    def delete_product(self, product_id, parent=None):
        route = f"products/{parent}/variations/{product_id}" if parent else f"products/{product_id}"
        assert self.api.delete(route, params={"force": "true"}).ok

    def time_out(self, order_id):
        self.play(order_id, ["time_out"])

    def plugin_sets(self, order_id, status):
        self.play(order_id, ["load"], ["status", status])

    def plugin_completes(self, order_id):
        self.play(order_id, ["load"], ["complete", "ch_late"])

    def buyer_cancels(self, order_id):
        self.play(order_id, ["load"], ["status", "cancelled", "Order cancelled by customer."])

    @cached_property
    def admin(self):
        name, password = secrets.token_hex(8), secrets.token_hex(16)
        self.play(0, ["manager", name, password])
        return WpAdmin(self.url, name, password, self.environment.get("WOO_TEST_STORAGE", "hpos"), self.language)

    def staff_set(self, order_id, status, way="screen"):
        getattr(self.admin, way)(order_id, status)
        assert self.order(order_id)["status"] == status

    def staff_note(self, order_id, text):
        self.admin.note(order_id, text)

    def reader(self):
        if "WOO_TEST_READ_KEY" not in self.environment:
            pytest.skip("needs a read-only key")
        return API(self.url, self.environment["WOO_TEST_READ_KEY"], self.environment["WOO_TEST_READ_SECRET"])

    def update_twice_at_once(self, order_id, **body):
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda _: self.update(order_id, **body), range(2)))
