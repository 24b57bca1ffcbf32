import pytest

from tests.world import MINUTE


@pytest.fixture(params=["webhooks", "polling"])
def news(request, world):
    """Lets the sidecar hear of what happened, one way or the other, and then gives it ten minutes."""
    if request.param == "webhooks":
        world.settle()
    else:
        world.reconcile()

    def hear(wait=10 * MINUTE):
        if request.param == "webhooks":
            world.deliver()
        else:
            assert not world.reconcile().failures
        world.wait(wait)

    hear.polling = request.param == "polling"
    yield hear
    assert not any((world.stripe.money_requests, world.store.money_moved, world.plugin.money_moved))
