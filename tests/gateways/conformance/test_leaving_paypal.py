"""PayPal's plugin makes an order its own again on every save, for as long as the order holds a checkout's id."""

import pytest

from tests.gateways.conformance.conftest import gets_webhooks, needs, rest

OTHERS = pytest.mark.parametrize("other", ["stripe", "viva"])


def tried_at_paypal(shop, way):
    order = shop.store.create_order(payment_method="")
    return order, shop.drivers[0].checkout(order, way=way)


def pay_at_the_other(shop, order, plugin):
    other = shop.drivers[1]
    if not gets_webhooks(shop):
        needs(other, "polling")
    other.pay(payment := other.checkout(order, plugin=plugin))
    return payment


@OTHERS
@pytest.mark.parametrize("way", ["card", "authorise"])
def test_the_order_is_paid_under_the_other_gateways_method(open_shop, other, way):
    shop = open_shop("paypal", other)
    order, attempt = tried_at_paypal(shop, way)
    shop.drivers[0].decline(attempt)
    pay_at_the_other(shop, order, plugin=False)
    rest(shop)
    assert (order.history, order.payment_method, shop.cases()) == (["processing"], other, [])


@OTHERS
def test_an_authorisation_is_not_captured_though_paypal_is_not_in_the_config(open_shop, other):
    shop = open_shop("paypal", other)
    del shop.settings["paypal"]
    paypal = shop.drivers[0]
    order, attempt = tried_at_paypal(shop.restart(), "authorise")
    paypal.pay(attempt)
    paypal.take_events()
    pay_at_the_other(shop, order, plugin=False)
    rest(shop)
    assert (order.history, paypal.money_moved()) == (["processing"], 0)


@OTHERS
def test_the_checkout_that_was_left_is_still_known_if_it_is_paid_too(open_shop, other):
    shop = open_shop("paypal", other)
    order, attempt = tried_at_paypal(shop, "card")
    pay_at_the_other(shop, order, plugin=False)
    rest(shop)
    shop.drivers[0].pay(attempt)
    rest(shop)
    assert (order.history, shop.case_kinds()) == (["processing"], ["paid_twice"])


@pytest.mark.parametrize("way", ["delayed", "authorise"])
def test_a_failure_at_paypal_leaves_an_order_that_was_then_paid_at_viva(open_shop, way):
    shop = open_shop("paypal", "viva")
    paypal, viva = shop.drivers
    order, attempt = tried_at_paypal(shop, way)
    paypal.pay(attempt)
    paypal.buyer_returns(order, attempt)
    viva.buyer_returns(order, pay_at_the_other(shop, order, plugin=True))
    rest(shop)
    paypal.fail(attempt)
    rest(shop)
    assert (order.history, order.payment_method) == (["on-hold", "pending", "processing"], "vivacom_smart")
    assert (paypal.money_moved(), shop.cases()) == (0, [])
