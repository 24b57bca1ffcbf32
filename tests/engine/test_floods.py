"""Webhooks that come faster than their payments can be read."""

from sidecar.ledger import work

READS = 4  # in one step


def test_orders_are_paid_oldest_first_while_the_unread_payments_pile_up(shop, monkeypatch):
    monkeypatch.setattr(shop.ctx.gateways["stripe"], "most_reads", READS)
    orders, unread = [], []
    for _ in range(6):
        for _ in range(2 * READS):
            orders.append(shop.paid_order()[0])
            assert shop.post(shop.stripe.delivery(shop.stripe.take_events()[-1])).ok
            shop.clock.now += 0.01
        assert shop.engine.step()
        unread.append(len(work.due_in(shop.ctx.ledger.read(), work.Lane("stripe"), shop.clock.now, len(orders))))

    assert unread == sorted(set(unread))
    paid = 3 * READS  # every other step reads payments, and the next one pays their orders
    assert [order.completions for order in orders] == [1] * paid + [0] * (len(orders) - paid)
    shop.settle()
    assert {order.completions for order in orders} == {1}
