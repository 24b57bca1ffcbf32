import contextlib

import pytest

from tests.drivers.viva import section
from tests.shop import DAY, HOUR, Shop
from tests.standins.viva import Viva, VivaPlugin


@pytest.fixture
def unstarted(tmp_path):
    """A shop whose only gateway is Viva.com, with the plugin's and the sidecar's default settings."""
    with contextlib.closing(Shop(tmp_path, stripe=False)) as shop:
        viva = shop.host(Viva(shop.clock))
        shop.add_gateway("viva", viva, section(viva), VivaPlugin(shop.store, viva))
        yield shop


@pytest.fixture
def shop(unstarted):
    unstarted.restart().settle()
    return unstarted


def configure(shop, **settings):
    shop.settings["viva"] |= settings
    shop.restart()


def send(shop, event, sender="198.51.100.1", **changed):
    delivery = shop.viva.delivery(event, **changed)
    delivery.headers["X-Forwarded-For"] = sender
    return shop.post(delivery, "viva").status_code


def hear(shop, seconds=HOUR):
    for event in shop.viva.take_events():
        assert send(shop, event) == 200
    shop.settle()
    shop.wait(seconds)


def poll_daily(shop, days):
    for _ in range(days):
        shop.wait(DAY + 60)
        assert not shop.reconcile().failures
    shop.wait(HOUR)


def bare(shop, total="20.00", currency="EUR", **how):
    """An order of a shop without the plugin, and its checkout."""
    order = shop.store.create_order(total, currency, payment_method="")
    return order, shop.viva.create_checkout(total, currency, f"order_id={order.id} order_key={order.key}", **how)


def bought(shop, **how):
    order = shop.store.create_order()
    sale = shop.plugin.buy(order.id, **how)
    hear(shop)
    return order, sale
