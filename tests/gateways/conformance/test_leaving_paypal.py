"""PayPal's plugin makes an order its own again on every save, for as long as the order holds a checkout's id."""

import pytest

from tests.gateways.conformance.conftest import gets_webhooks, needs, rest

OTHERS = pytest.mark.parametrize("other", ["stripe", "viva"])


def tried_at_paypal(shop, way):
    order = shop.store.create_order(payment_method="")
    return order, shop.drivers[0].checkout(order, way=way)


def pay_at_the_other(shop, order, plugin):
    other = shop.drivers[1]
    if not gets_webhooks(shop, other):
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


@pytest.mark.parametrize("guard", [False, True])
@pytest.mark.parametrize("way", ["delayed", "authorise"])
def test_a_failure_at_paypal_leaves_an_order_that_was_then_paid_at_viva(open_shop, way, guard):
    shop = open_shop("paypal", "viva")
    shop.store.guard = guard
    paypal, viva = shop.drivers
    order, attempt = tried_at_paypal(shop, way)
    paypal.pay(attempt)
    paypal.buyer_returns(order, attempt)
    viva.buyer_returns(order, pay_at_the_other(shop, order, plugin=True))
    rest(shop)
    if not guard:  # nothing else tells this payment from one made on a copy of the shop
        assert (order.history, shop.writes(), shop.case_kinds()) == (["on-hold"], [], ["unconfirmed"])
        shop.choose("confirm")
        rest(shop)
    paypal.fail(attempt)
    rest(shop)
    assert (order.history, order.payment_method) == (["on-hold", "pending", "processing"], "vivacom_smart")
    assert (paypal.money_moved(), shop.cases()) == (0, [])


@pytest.mark.parametrize("configured", [True, False])
def test_an_order_that_stripes_plugin_completed_can_be_refunded_from_wp_admin(open_shop, configured):
    shop = open_shop("paypal", "stripe")
    if not configured:
        del shop.settings["paypal"]
    order, _ = tried_at_paypal(shop.restart(), "card")
    shop.drivers[1].buyer_returns(order, payment := pay_at_the_other(shop, order, plugin=True))
    assert (order.status, order.payment_method) == ("processing", "ppcp-gateway")
    rest(shop)
    assert (order.history, order.payment_method, len(shop.writes())) == (["processing"], "stripe", 1)
    shop.store.refund(order.id, "5.00")
    rest(shop)
    assert (shop.drivers[1].truth(payment).refunds, order.refunded, shop.cases()) == ((5,), 5, [])


def test_an_order_keeps_a_paypal_payment_that_the_sidecar_cannot_see(open_shop):
    shop = open_shop("paypal", "stripe")
    paypal, stripe = shop.drivers
    del shop.settings["paypal"]
    order = shop.restart().store.create_order(payment_method="")
    stripe.buyer_returns(order, pay_at_the_other(shop, order, plugin=True))
    rest(shop)
    capture = paypal.provider.pay(paypal.checkout(order))
    paypal.take_events()
    shop.store.edit(order.id, transaction_id=capture["id"])
    rest(shop)
    assert shop.writes() == []


def test_an_order_whose_viva_payment_is_kept_no_longer_offers_a_refund_at_paypal(open_shop):
    shop = open_shop("paypal", "viva")
    paypal, viva = shop.drivers
    order = shop.store.create_order(payment_method="")
    kept = viva.checkout(order)
    paypal.pay(surplus := paypal.checkout(order))
    paypal.buyer_returns(order, surplus)
    viva.pay(kept)
    rest(shop)
    shop.choose("confirm")
    rest(shop)
    assert shop.case_kinds() == ["paid_twice"]
    paypal.refund(surplus, order.total)
    rest(shop)
    assert (order.history, order.payment_method, order.refunds, shop.cases()) == (["processing"], "viva", [], [])
    assert any("Any refund must be made at Viva.com" in note.text for note in order.notes)


def test_an_authorisation_that_paypals_plugin_captures_as_stripes_completes_the_order_is_a_case(open_shop):
    shop = open_shop("paypal", "stripe")
    order, attempt = tried_at_paypal(shop, "authorise")
    shop.drivers[0].pay(attempt)
    shop.drivers[1].buyer_returns(order, pay_at_the_other(shop, order, plugin=True))
    assert shop.drivers[0].money_moved() == 1
    rest(shop)
    assert (order.history, shop.case_kinds()) == (["processing"], ["paid_twice"])
