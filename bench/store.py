"""The backlog on real WooCommerce, beside the store's own batches, and one GET and one PUT per order"""

import os
import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from woocommerce import API
from woocommerce.oauth import OAuth

from bench import backlog
from bench.process import Sidecar
from bench.report import say, skip, target
from bench.shop import Shop
from sidecar.demo.wire import Json
from sidecar.engine.writer import BATCH

_IN_FLIGHT = 2  # the sidecar's default
_BATCH = 50
_PAYMENTS = int(os.environ.get("WOO_TEST_BACKLOG", backlog.PAYMENTS))


class RealStore:
    def __init__(self) -> None:
        OAuth.generate_nonce = staticmethod(secrets.token_hex)  # the package's own repeat within a long run
        names = {"url": "URL", "consumer_key": "KEY", "consumer_secret": "SECRET"}
        self.settings = {setting: os.environ[f"WOO_TEST_{name}"] for setting, name in names.items()}
        self._api = API(**self.settings, timeout=120)

    def _call(self, method: str, *arguments: Any, **options: Any) -> Any:
        reply = getattr(self._api, method)(*arguments, **options)
        reply.raise_for_status()
        return reply.json()

    @staticmethod
    def _in_batches(items: list[Any], call: Callable[[list[Any]], list[Json]]) -> list[Json]:
        with ThreadPoolExecutor(_IN_FLIGHT) as pool:
            batches = (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))
            return [found for batch in pool.map(call, batches) for found in batch]

    def batch(self, verb: str, items: list[Any]) -> list[Json]:
        return self._in_batches(items, lambda some: self._call("post", "orders/batch", {verb: some})[verb])

    def read(self, ids: list[int]) -> list[Json]:
        def page(some: list[int]) -> Any:
            return self._call("get", "orders", params={"include": ",".join(map(str, some)), "per_page": _BATCH})

        return self._in_batches(ids, page)

    def pay_one_by_one(self, ids: list[int]) -> float:
        def pay(order_id: int) -> None:
            assert self._call("get", f"orders/{order_id}")["status"] == "pending"
            self._call("put", f"orders/{order_id}", _payment(order_id))

        return _timed(pay, ids)

    def pay_in_batches(self, ids: list[int]) -> float:
        """The least that the store must do: one lean read and one write for each of the sidecar's batches."""

        def pay(some: list[int]) -> None:
            query = {"include": ",".join(map(str, some)), "per_page": BATCH, "_fields": "id,status,total,meta_data"}
            assert [order["status"] for order in self._call("get", "orders", params=query)] == ["pending"] * len(some)
            self._call("post", "orders/batch", {"update": [{"id": i, "_fields": "id", **_payment(i)} for i in some]})

        return _timed(pay, [ids[start : start + BATCH] for start in range(0, len(ids), BATCH)])


def _payment(order_id: int) -> Json:
    meta = {"_stripe_intent_id": f"pi_{order_id}", "_stripe_charge_captured": "yes"}
    meta |= {"_stripe_fee": "0.55", "_stripe_net": "19.45", "_stripe_currency": "EUR"}
    body = {"set_paid": True, "transaction_id": f"ch_{order_id}"}
    return body | {"meta_data": [{"key": key, "value": value} for key, value in meta.items()]}


def _timed(call: Callable[[Any], None], items: list[Any]) -> float:
    began = time.perf_counter()
    with ThreadPoolExecutor(_IN_FLIGHT) as pool:
        list(pool.map(call, items))
    return time.perf_counter() - began


def run(folder: Path) -> None:
    if "WOO_TEST_URL" not in os.environ:
        skip("real WooCommerce")
        return
    store, ids = RealStore(), []
    order = {
        "payment_method": "stripe",
        "billing": {"email": "buyer@shop.example"},
        "line_items": [{"product_id": int(os.environ["WOO_TEST_PRODUCT"]), "quantity": 1}],
    }
    try:
        with Shop().open() as shop, Sidecar(folder, shop.settings() | {"store": store.settings}).serving() as sidecar:
            orders = store.batch("create", [order] * 3 * _PAYMENTS)
            ids = [order["id"] for order in orders]
            events = [event for o in orders[::3] for event in shop.pay(o["id"], o["order_key"])]
            ours = backlog.clear(shop, sidecar, events, _PAYMENTS)
        limit = store.pay_in_batches(ids[1::3])
        loop = store.pay_one_by_one(ids[2::3])
        assert [order["status"] for order in store.read(ids)] == ["processing"] * len(ids)
    finally:
        store.batch("delete", ids)
    say(f"all {_PAYMENTS} paid", f"woo-sidecar {ours:.1f} s, bare batches {limit:.1f} s, the loop {loop:.1f} s")
    say("times sooner than the loop", f"woo-sidecar {loop / ours:.2f}x, bare batches {loop / limit:.2f}x")
    target("share of the bare batches' rate", 100 * limit / ours, "%", least=80)
