"""Under the service's own threads, whatever is slow holds up only its own work."""

import contextlib
import time

import pytest

from sidecar.demo.target import Target
from sidecar.engine import commands
from tests.crashes.conftest import hold, paid_once, verified
from tests.processes import until
from tests.shop import Shop

pytestmark = pytest.mark.slow


class RunningClock:
    """The machine's, but a test can skip ahead."""

    ahead = 0

    def __call__(self):
        return time.time() + self.ahead


@pytest.fixture
def shop(tmp_path):
    with contextlib.closing(Shop(tmp_path, stripe=False, guard=True, clock=RunningClock())) as shop:
        yield shop


@contextlib.contextmanager
def running(shop, release):
    shop.service.start()
    try:
        yield
    finally:
        release.set()
        shop.service.stop()


def sell(shop, driver):
    order = shop.store.create_order(payment_method="")
    with driver.provider.lock:
        driver.pay(driver.checkout(order, plugin=False))
    gateway = shop.ctx.gateways[driver.name]
    assert shop.engine.receiver.store([verified(gateway, driver.delivery(event)) for event in driver.take_events()])
    return order


def has_all(target, orders):
    return [target.parcels(order.id) for order in orders] == [1] * len(orders)


def test_a_slow_target_delays_no_order_and_no_other_target(shop):
    stripe, slow, quick = shop.add_driver("stripe"), shop.host(Target(shop.clock)), shop.host(Target(shop.clock))
    shop.settings["targets"] = {"slow": slow.settings(timeout_seconds=60), "quick": quick.settings()}
    arrived, release = hold(shop.restart(), slow, times=None)
    with running(shop, release):
        orders = []
        for _ in range(2 * shop.ctx.config.store.concurrency + 2):  # more than there are workers
            orders.append(sell(shop, stripe))
            until(lambda: arrived.is_set() and has_all(quick, orders), "the other target's parcel")
        assert (all(map(paid_once, orders)), slow.request_count, slow.accepted) == (True, 1, [])
        release.set()
        until(lambda: has_all(slow, orders), "the slow target's parcels")
    assert (has_all(quick, orders), has_all(slow, orders), shop.cases()) == (True, True, [])


def test_a_slow_gateway_delays_no_other_gateways_orders_or_parcels(shop):
    stripe, paypal, target = shop.add_driver("stripe"), shop.add_driver("paypal"), shop.host(Target(shop.clock))
    shop.settings["targets"] = {"courier": target.settings()}
    shop.restart()
    # These parcels wait until their readings are too old, so each needs its gateway again.
    target.fail(503, times=None)
    waiting = {driver: [sell(shop, driver) for _ in range(3)] for driver in (stripe, paypal)}
    shop.settle()
    shop.clock.ahead = 60
    target.heal()
    arrived, release = hold(shop, stripe.provider, times=None)
    commands.probe_outages(shop.ctx)
    with running(shop, release):
        stuck = [sell(shop, stripe) for _ in range(2 * shop.ctx.config.store.concurrency + 2)]
        until(arrived.is_set, "the slow request")
        free = [*waiting[paypal], *(sell(shop, paypal) for _ in range(3))]
        until(lambda: has_all(target, free), "the other gateway's parcels")
        assert (len(target.accepted), [order.completions for order in stuck]) == (len(free), [0] * len(stuck))
        release.set()
        orders = [*free, *stuck, *waiting[stripe]]
        until(lambda: has_all(target, orders), "the slow gateway's parcels")
    assert (all(map(paid_once, orders)), has_all(target, orders), shop.cases()) == (True, True, [])
