import contextlib

import pytest

from tests.drivers.viva import section
from tests.shop import DAY, HOUR
from tests.shop import Shop as World
from tests.standins.viva import Viva, VivaPlugin


class VivaShop(World):
    """A shop whose only gateway is Viva.com, with the plugin's and the sidecar's default settings."""

    def __init__(self, folder):
        super().__init__(folder)
        self.viva = self._stack.enter_context(Viva(self.clock))
        self._plugin = VivaPlugin(self.store, self.viva)
        del self.settings["stripe"]
        self.settings["viva"] = section(self.viva)

    @property
    def gateway(self):
        return self.ctx.gateways["viva"]

    def configure(self, **settings):
        self.settings["viva"] |= settings
        self.restart()

    def send(self, event, sender="198.51.100.1", **changed):
        delivery = self.viva.delivery(event, **changed)
        delivery.headers["X-Forwarded-For"] = sender
        return self.post(delivery, "viva").status_code

    def hear(self, seconds=HOUR):
        for event in self.viva.take_events():
            assert self.send(event) == 200
        self.settle()
        self.wait(seconds)

    def poll_daily(self, days):
        for _ in range(days):
            self.wait(DAY + 60)
            assert not self.reconcile().failures
        self.wait(HOUR)

    def bare(self, total="20.00", currency="EUR", **how):
        """An order of a shop without the plugin, and its checkout."""
        order = self.store.create_order(total, currency, payment_method="")
        return order, self.viva.create_checkout(total, currency, f"order_id={order.id} order_key={order.key}", **how)

    def bought(self, **how):
        order = self.store.create_order()
        sale = self.plugin.buy(order.id, **how)
        self.hear()
        return order, sale


@pytest.fixture
def unstarted(tmp_path):
    with contextlib.closing(VivaShop(tmp_path)) as shop:
        yield shop


@pytest.fixture
def shop(unstarted):
    unstarted.restart().settle()
    return unstarted
