"""Cancelled orders are reinstated one at a time, since each may take the last of the stock."""

from sidecar.demo.wire import Dropped
from sidecar.engine import commands
from tests.engine.test_reinstatement import timed_out
from tests.shop import HOUR


def test_an_order_that_waits_for_its_turn_is_not_read_over_and_over_for_its_deliveries(start, target):
    shop = start(actions=["order.paid", "dispute.opened"])
    (first, _), (second, intent) = timed_out(shop, count=2)
    shop.deliver()
    commands.pause(shop.ctx)
    shop.stripe.win_dispute(shop.stripe.open_dispute(intent))
    shop.deliver()
    for case in shop.cases():
        commands.act(shop.ctx, case.id, "reinstate")
    shop.settle()

    def lose(request, step):
        raise Dropped

    shop.store.intercept(lose, method="POST|PUT", path=r"orders/(batch|\d+)$")
    commands.resume(shop.ctx)
    assert not all(shop.engine.step() for _ in range(50))
    shop.wait(HOUR)
    assert (target.got(first.id), target.got(second.id)) == (["order.paid"], ["dispute.opened", "order.paid"])
