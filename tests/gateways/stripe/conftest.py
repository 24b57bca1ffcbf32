import pytest

from sidecar.engine.reconciler import Reconciler
from tests.shop import DAY, HOUR


@pytest.fixture(params=["webhook", "polling", "audit"])
def learn(request, unstarted):
    """Lets the sidecar learn of all that has happened at Stripe, in one of its three ways."""
    shop = unstarted

    def learn():
        if request.param == "webhook":
            shop.deliver()
        elif request.param == "polling":
            shop.reconcile()
        else:
            shop.clock.now += HOUR
            shop.restart()
            Reconciler(shop.ctx).period(shop.clock.now - 90 * DAY, asked=True)
            shop.settle()
        shop.wait(HOUR)

    if request.param != "audit":
        shop.restart().reconcile()
    return learn
