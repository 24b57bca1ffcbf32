import contextlib

import pytest

from tests import drivers
from tests.shop import HOUR, MINUTE, Shop


@pytest.fixture(params=["webhooks", "polling"])
def open_shop(request, tmp_path):
    with contextlib.ExitStack() as stack:

        def open_shop(*names):
            if request.param == "webhooks" and not {*names} & {*drivers.able_to("webhooks")}:
                pytest.skip("it has no webhooks")
            shop = stack.enter_context(contextlib.closing(Shop(tmp_path, stripe=False)))
            for name in names:
                shop.add_driver(name, webhooks=request.param == "webhooks")
            assert not shop.restart().reconcile().failures
            return shop

        yield open_shop


def needs(driver, *abilities):
    if not driver.can(*abilities):
        pytest.skip(f"{driver.name}: " + "; ".join(driver.cannot[a] for a in abilities if a in driver.cannot))


@pytest.fixture(params=drivers.NAMES)
def shop(request, open_shop):
    return open_shop(request.param)


@pytest.fixture
def gateway(shop):
    return shop.drivers[0]


def gets_webhooks(shop, driver):
    return driver.name in shop.ctx.gateways and shop.ctx.gateways[driver.name].receives


def tell(shop, driver, events):
    for event in events if gets_webhooks(shop, driver) else ():
        assert shop.post(driver.delivery(event), driver.name).status_code == 200
    shop.settle()


def hear(shop):
    """The sidecar learns what happened, one way or the other, and the plugin's head start runs out."""
    for driver in shop.drivers:
        tell(shop, driver, driver.take_events())
    if not all(gets_webhooks(shop, driver) and driver.can("announces") for driver in shop.drivers):
        shop.reconcile()
        if lag := max(gateway.listing_lag for gateway in shop.ctx.gateways.values()):
            shop.wait(lag)
            shop.reconcile()
    shop.wait(10 * MINUTE)


def rest(shop):
    """Long enough for every patient wait to end, and for the daily pass."""
    hear(shop)
    for _ in range(2):
        shop.wait(13 * HOUR)
        assert not shop.reconcile().failures
    shop.wait(HOUR)


def start_paying(shop, driver, total="20.00", currency="EUR", **how):
    """A pending order, and a payment for it that the buyer has just approved."""
    order = shop.store.create_order(total, currency, payment_method="")
    payment = driver.checkout(order, **how)
    driver.pay(payment)
    return order, payment


def buy(shop, driver, **how):
    """A checkout that the plugin sees through, and that the sidecar has heard of."""
    order, payment = start_paying(shop, driver, **how)
    driver.buyer_returns(order, payment)
    hear(shop)
    return order, payment
