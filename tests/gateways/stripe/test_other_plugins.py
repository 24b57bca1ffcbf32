"""Orders of Payment Plugins for Stripe and of FunnelKit. tests/real runs the plugins themselves."""

import pytest

from tests.shop import DAY, HOUR


def payment_plugins(shop, bare=False):
    order = shop.store.create_order(payment_method="stripe_ideal")
    metadata = {"order_id": order.id} | ({} if bare else {"gateway_id": "stripe_ideal", "partner": "PaymentPlugins"})
    order.meta["_payment_intent_id"] = intent = shop.stripe.create_payment(2000, "eur", metadata)
    return order, intent


def funnelkit(shop):
    order = shop.store.create_order(payment_method="fkwcs_stripe_ideal")
    metadata = {"order_id": order.id, "order_number": order.id, "site_url": shop.store.url, "wp_user_id": 0}
    intent = shop.stripe.create_payment(2000, "eur", metadata)
    order.meta["_fkwcs_intent_id"] = {"id": intent, "client_secret": "kept"}
    return order, intent


@pytest.mark.parametrize("bare", [False, True])
def test_a_payment_plugins_buyer_never_returns(unstarted, learn, bare):
    order, intent = payment_plugins(unstarted, bare)
    charge = unstarted.stripe.pay(intent, method="ideal")
    learn()
    assert (order.status, order.payment_method, order.transaction_id) == ("processing", "stripe_ideal", charge)
    assert (order.meta["_wc_stripe_mode"], "_stripe_intent_id" in order.meta) == ("test", False)
    assert unstarted.case_kinds() == []


def test_a_funnelkit_buyer_never_returns(unstarted, learn):
    order, intent = funnelkit(unstarted)
    charge = unstarted.stripe.pay(intent, method="ideal")
    learn()
    assert (order.status, order.transaction_id, unstarted.case_kinds()) == ("processing", charge, [])
    assert order.meta["_fkwcs_intent_id"] == {"id": intent, "client_secret": "kept"}


@pytest.mark.parametrize(("checkout", "method"), [(payment_plugins, "stripe_ideal"), (funnelkit, "fkwcs_stripe")])
def test_an_order_that_moved_on_goes_back_to_the_plugin_that_took_the_money(shop, checkout, method):
    order, intent = checkout(shop)
    order.payment_method = "bacs"
    shop.stripe.pay(intent)
    shop.deliver()
    shop.wait(HOUR)
    assert (order.status, order.payment_method) == ("processing", method)


def test_a_part_refund_waits_while_stripe_still_tries_to_tell_the_plugin(shop):
    order, intent = payment_plugins(shop)
    shop.stripe.pay(intent)
    shop.deliver()
    shop.wait(HOUR)
    shop.stripe.refund(intent, 500)
    shop.stripe.last_event("charge.refunded")["pending_webhooks"] = 1
    shop.deliver()
    shop.wait(3 * DAY)
    assert (len(order.refunds), shop.case_kinds()) == (0, [])
    shop.wait(2 * HOUR)
    assert (len(order.refunds), shop.case_kinds()) == (1, [])
