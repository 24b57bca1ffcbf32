import pytest

from tests.shop import MINUTE


@pytest.fixture(params=["webhooks", "polling"])
def news(request, shop):
    """Lets the sidecar hear of what happened, one way or the other, and then gives it ten minutes."""
    if request.param == "webhooks":
        shop.settle()
    else:
        shop.reconcile()

    def hear(wait=10 * MINUTE):
        if request.param == "webhooks":
            shop.deliver()
        else:
            assert not shop.reconcile().failures
        shop.wait(wait)

    hear.polling = request.param == "polling"
    yield hear
    assert not any((shop.stripe.money_requests, shop.store.money_moved, shop.plugin.money_moved))
