import contextlib
import dataclasses

import pytest
import requests

from tests import drivers
from tests.shop import HOUR, MINUTE
from tests.shop import Shop as World


def _session():
    session = requests.Session()
    session.trust_env = False  # looking for proxies costs a fifth of the suite's time
    return session


class Shop(World):
    """A world with only these gateways in the sidecar's config."""

    def __init__(self, folder, names, webhooks):
        super().__init__(folder)
        self.webhooks, self.drivers = webhooks, [drivers.driver(name)(self.store, self.clock) for name in names]
        del self.settings["stripe"]
        self.runtime = dataclasses.replace(self.runtime, session=_session)
        for driver in self.drivers:
            self._stack.enter_context(driver.provider)
            self.settings[driver.name] = driver.settings(webhooks)
        self.restart()
        assert not self.reconcile().failures

    def tell(self, driver, events):
        for event in events if self.webhooks else ():
            assert self.post(driver.delivery(event), driver.name).status_code == 200
        self.settle()

    def hear(self):
        """The sidecar learns what happened, one way or the other, and the plugin's head start runs out."""
        for driver in self.drivers:
            self.tell(driver, driver.take_events())
        if not (self.webhooks and all(driver.can("announces") for driver in self.drivers)):
            self.reconcile()
            if lag := max(gateway.listing_lag for gateway in self.ctx.gateways.values()):
                self.wait(lag)
                self.reconcile()
        self.wait(10 * MINUTE)

    def rest(self):
        """Long enough for every patient wait to end, and for the daily pass."""
        self.hear()
        for _ in range(2):
            self.wait(13 * HOUR)
            assert not self.reconcile().failures
        self.wait(HOUR)

    def start(self, driver, total="20.00", currency="EUR", **how):
        """A pending order, and a payment for it that the buyer has just approved."""
        order = self.store.create_order(total, currency, payment_method="")
        payment = driver.checkout(order, **how)
        driver.pay(payment)
        return order, payment

    def buy(self, driver, **how):
        """A checkout that the plugin sees through, and that the sidecar has heard of."""
        order, payment = self.start(driver, **how)
        driver.buyer_returns(order, payment)
        self.hear()
        return order, payment


@pytest.fixture(params=["webhooks", "polling"])
def open_shop(request, tmp_path):
    with contextlib.ExitStack() as stack:

        def open_shop(*names):
            return stack.enter_context(contextlib.closing(Shop(tmp_path, names, request.param == "webhooks")))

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
