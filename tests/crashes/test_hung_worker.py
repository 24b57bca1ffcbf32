"""Real threads that stop in the middle of their work."""

import threading

import pytest
import requests

from sidecar.engine.service import HUNG
from tests.crashes.processes import PATIENCE, paid_once, until
from tests.world import HOUR


@pytest.fixture
def release(world):
    release = threading.Event()
    yield release
    release.set()


def hang(world, release, stand_in, **scope):
    """A worker whose reply has been made, and does not come."""
    arrived = threading.Event()
    stand_in.after(lambda request: (arrived.set(), release.wait(PATIENCE)), **scope)
    worker = threading.Thread(target=world.settle)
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
def test_another_worker_takes_over_and_the_one_that_wakes_late_changes_nothing(world, release, side, method, path):
    order, intent = world.paid_order()
    assert world.post(world.stripe.delivery(world.stripe.last_event("payment_intent.succeeded"))).status_code == 200
    worker = hang(world, release, getattr(world, side), method=method, path=path)
    world.wait(HOUR)
    world.stripe.refund(intent, 500)
    world.deliver()
    world.wait(HOUR)
    assert (order.completions, len(order.refunds), len(order.api_notes)) == (1, 1, 2)

    def everything():
        tables = ("orders", "payments", "actions", "history", "cases", "work")
        return [order.copy(), *(world.rows(f"SELECT * FROM {table}") for table in tables)]

    before = everything()
    release.set()
    worker.join()
    assert everything() == before


def test_deliveries_are_acknowledged_while_every_worker_hangs_and_health_tells(world, release):
    workers, hung = world.ctx.config.store.concurrency, []
    step = world.engine.step
    world.engine.step = lambda: (hung.append(1), release.wait(PATIENCE)) and step()
    world.service.start()
    try:
        until(lambda: len(hung) == workers and requests.get(f"{world.url}/healthz").ok, "the workers to hang")
        order, _ = world.paid_order()
        assert {world.post(world.stripe.delivery(event)).status_code for event in world.stripe.events} == {200}
        world.clock.now += HUNG + 1
        health = requests.get(f"{world.url}/healthz")
        assert (health.status_code, health.json()["checks"]["workers"], order.status) == (503, False, "pending")
        release.set()
        until(lambda: order.api_notes and requests.get(f"{world.url}/healthz").ok, "the workers to recover")
        assert paid_once(order)
    finally:
        release.set()
        world.service.stop()
