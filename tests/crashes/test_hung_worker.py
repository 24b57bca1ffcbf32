"""Real threads that stop in the middle of their work."""

import threading

import pytest
import requests

from sidecar.engine.service import HUNG
from tests.crashes.conftest import paid_once
from tests.processes import PATIENCE, until
from tests.shop import HOUR


@pytest.fixture
def release(shop):
    release = threading.Event()
    yield release
    release.set()


def hang(shop, release, stand_in, **scope):
    """A worker whose reply has been made, and does not come."""
    arrived = threading.Event()
    stand_in.after(lambda request: (arrived.set(), release.wait(PATIENCE)), **scope)
    worker = threading.Thread(target=shop.settle)
    worker.start()
    until(arrived.is_set, "the request")
    return worker


@pytest.mark.parametrize(
    ("side", "method", "path"),
    [
        ("stripe", "GET", "payment_intents"),
        ("store", "GET", r"orders/\d+$"),
        ("store", "POST", r"orders/\d+$"),
        ("store", "POST", "notes"),
    ],
)
def test_another_worker_takes_over_and_the_one_that_wakes_late_changes_nothing(shop, release, side, method, path):
    order, intent = shop.paid_order()
    assert shop.post(shop.stripe.delivery(shop.stripe.last_event("payment_intent.succeeded"))).status_code == 200
    worker = hang(shop, release, getattr(shop, side), method=method, path=path)
    shop.wait(HOUR)
    shop.stripe.refund(intent, 500)
    shop.deliver()
    shop.wait(HOUR)
    assert (order.completions, len(order.refunds), len(order.api_notes)) == (1, 1, 2)

    def everything():
        tables = ("orders", "payments", "actions", "history", "cases", "work")
        return [order.copy(), *(shop.rows(f"SELECT * FROM {table}") for table in tables)]

    before = everything()
    release.set()
    worker.join()
    assert everything() == before


def test_deliveries_are_acknowledged_while_every_worker_hangs_and_health_tells(shop, release):
    workers, hung = shop.ctx.config.store.concurrency, []
    step = shop.engine.step
    shop.engine.step = lambda: (hung.append(1), release.wait(PATIENCE)) and step()
    shop.service.start()
    try:
        until(lambda: len(hung) == workers and requests.get(f"{shop.url}/healthz").ok, "the workers to hang")
        order, _ = shop.paid_order()
        assert {shop.post(shop.stripe.delivery(event)).status_code for event in shop.stripe.events} == {200}
        shop.clock.now += HUNG + 1
        health = requests.get(f"{shop.url}/healthz")
        assert (health.status_code, health.json()["checks"]["workers"], order.status) == (503, False, "pending")
        release.set()
        until(lambda: order.api_notes and requests.get(f"{shop.url}/healthz").ok, "the workers to recover")
        assert paid_once(order)
    finally:
        release.set()
        shop.service.stop()
