import pytest

from sidecar.demo.target import Target

EVERYTHING = ["order.paid", "order.held", "refund.recorded", "dispute.opened", "dispute.closed"]


@pytest.fixture
def target(unstarted):
    with Target(unstarted.clock) as target:
        yield target


@pytest.fixture
def start(unstarted, target):
    """Starts the sidecar with the target as `courier`."""

    def start(*, deduplicates_hours=0, **settings):
        target.deduplicates_hours = deduplicates_hours
        unstarted.settings["targets"] = {"courier": target.settings(**settings)}
        return unstarted.restart()

    return start


def sell(shop):
    order, intent = shop.paid_order()
    shop.deliver()
    return order, intent
