import contextlib

import pytest

from tests.shop import MINUTE, Shop


@pytest.fixture
def unstarted(tmp_path):
    """It only polls. `shop.mollie` is the provider, and `shop.plugin` its plugin."""
    with contextlib.closing(Shop(tmp_path, stripe=False, sockets=False, guard=True)) as shop:
        shop.driver = shop.add_driver("mollie", webhooks=False)
        shop.add_gateway("mollie", shop.mollie, shop.settings["mollie"], shop.driver.plugin)
        yield shop
        assert shop.mollie.money_requests == []


@pytest.fixture
def shop(unstarted):
    assert not unstarted.restart().reconcile().failures
    return unstarted


def new_order(shop, total="20.00", **fields):
    return shop.store.create_order(total, payment_method="", **fields)


def poll(shop, then=10 * MINUTE):
    assert not shop.reconcile().failures
    shop.wait(then)


def sold(shop, **how):
    order = new_order(shop)
    payment = shop.plugin.buy(order.id, **how)
    poll(shop)
    return order, payment
