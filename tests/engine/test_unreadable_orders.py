import math
import re

import pytest

from sidecar.demo.wire import Reply
from tests.shop import DAY, HOUR, MINUTE


def spoil(shop, orders, how):
    """Gives what mends them."""
    if how == "INF":
        for order in orders:
            shop.store.edit(order.id, {"ratios": {"margin": math.inf}})
        return lambda: [order.meta.pop("ratios") for order in orders]
    marks = [order.key.encode() for order in orders]
    if how == "502, for its id too":
        marks += [b'{"id":%d}' % order.id for order in orders]

    def crash(request, step):
        reply = step(request)
        return Reply(502, b"Bad Gateway") if any(mark in reply.body for mark in marks) else reply

    return shop.store.intercept(crash, times=None).clear


def named(shop):
    cases = (case for case in shop.cases() if case.kind == "unreadable_order")
    return sorted(int(re.search(r"with id (\d+)", case.text)[1]) for case in cases)


@pytest.mark.parametrize("how", ["INF", "502", "502, for its id too"])
@pytest.mark.parametrize("count", [1, 4, 40])
def test_each_bad_order_is_named_until_it_can_be_read_and_all_else_goes_on(shop, how, count):
    healthy = [shop.paid_order()[0] for _ in range(3)]
    bad = [shop.store.create_order() for _ in range(count)]
    shop.stripe.pay(shop.payment(bad[0]))
    mend = spoil(shop, bad, how)
    assert not shop.reconcile().failures
    assert ({order.status for order in healthy}, named(shop)) == ({"processing"}, [order.id for order in bad])

    shop.wait(DAY)
    assert not shop.reconcile().failures
    assert (named(shop), shop.outages()) == ([order.id for order in bad], {})
    assert not any("firewall" in case.text for case in shop.cases())
    shop.store.reset_log()
    assert not shop.reconcile().failures
    assert shop.store.request_count <= count + 1

    mend()
    shop.wait(10 * MINUTE)
    shop.reconcile()
    assert (bad[0].status, shop.cases()) == ("processing", [])


def test_a_bad_order_is_named_when_it_is_alone_in_its_list(shop):
    shop.store.create_order()
    shop.wait(40 * DAY)
    shop.reconcile()
    order = shop.store.create_order()
    spoil(shop, [order], "502, for its id too")
    assert not shop.reconcile().failures
    assert named(shop) == [order.id]
    shop.store.delete(order.id)
    shop.reconcile()
    assert shop.cases() == []


def test_inf_by_itself_is_only_text(shop):
    order, _ = shop.paid_order()
    shop.store.edit(order.id, {"ratio": math.inf})
    shop.reconcile()
    assert (order.status, shop.cases()) == ("processing", [])


def test_a_store_that_fails_on_every_order_is_down_and_no_order_is_blamed(shop):
    spoil(shop, [shop.paid_order()[0] for _ in range(5)], "502, for its id too")
    assert "store" in shop.reconcile().failures
    shop.wait(HOUR)
    assert (list(shop.outages()), shop.cases()) == (["store"], [])


def test_an_order_is_not_called_bad_for_one_lost_reply_of_its_own(shop):
    order = shop.store.create_order()
    spoiled = []

    def crash(request, step):
        reply = step(request)
        if order.key.encode() not in reply.body or any(path.endswith(f"/{order.id}") for path in spoiled):
            return reply
        spoiled.append(request.path)
        return Reply(502, b"Bad Gateway")

    shop.store.intercept(crash, times=None)
    assert not shop.reconcile().failures
    assert (spoiled[-1].endswith(f"/orders/{order.id}"), shop.rows("SELECT * FROM cases")) == (True, [])
