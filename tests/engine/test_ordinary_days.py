"""No case and no write, with webhooks and with none, nor from the next day's deep pass."""

import pytest

from tests.shop import DAY, HOUR


def the_plugin_completes_at_once(shop, news):
    shop.plugin.buy(shop.store.create_order().id)


def the_plugin_completes_after_its_two_minutes(shop, news):
    order = shop.store.create_order()
    shop.stripe.pay(shop.plugin.checkout(order.id))
    shop.plugin.webhook(shop.stripe.last_event("payment_intent.succeeded"))
    news(wait=121)
    shop.plugin.run_jobs()
    assert order.completions == 1


def a_free_order_completes_with_no_charge(shop, news):
    shop.store.create_order(
        "0.00", status="processing", payment_method="stripe", meta={"_stripe_setup_intent": "seti_1"}
    )


def staff_add_to_an_order_after_it_was_verified(shop, news):
    """A total that is lowered is a case after a day, since the buyer may be owed money."""
    order = shop.store.create_order()
    shop.plugin.buy(order.id)
    news()
    shop.store.edit(order.id, total="35.00")


def a_deposit_and_the_rest_make_the_total(shop, news):
    shop.store.custom_statuses = ("partly-paid",)
    order = shop.store.create_order(status="partly-paid", payment_method="stripe")
    shop.stripe.pay(shop.payment(order, 500))
    news(wait=DAY)
    shop.stripe.pay(shop.payment(order, 1500))
    shop.store.set_status(order.id, "processing")


def two_payments_are_heard_of_together(shop, news):
    order = shop.store.create_order(status="processing", payment_method="stripe")
    for amount in (500, 1500):
        shop.stripe.pay(shop.payment(order, amount))


def an_upsell_is_charged_before_its_line_is_added(shop, news):
    order = shop.store.create_order()
    shop.plugin.buy(order.id)
    news()
    shop.stripe.pay(shop.payment(order, 500))
    news(wait=2)
    shop.store.edit(order.id, total="25.00")


def a_card_is_declined_three_times(shop, news):
    intent = shop.plugin.checkout(shop.store.create_order().id)
    for _ in range(3):
        shop.stripe.require_3ds(intent)
        news(wait=1)
        shop.stripe.decline(intent)
        news()
    shop.stripe.cancel(intent)


def a_renewal_is_declined_and_will_be_retried(shop, news):
    order = shop.store.create_order(created_via="subscription", meta={"_subscription_renewal": "7"})
    shop.stripe.decline(shop.plugin.checkout(order.id))


def cash_transfers_invoices_and_a_till(shop, news):
    shop.store.create_order(status="processing", payment_method="cod")
    shop.store.create_order(status="on-hold", payment_method="bacs")
    for metadata in ({}, {"till": "3"}):
        shop.stripe.pay(intent := shop.stripe.create_payment(2000, "eur", metadata))
    shop.stripe.open_dispute(intent)


def staff_cancel_a_paid_order_and_then_refund_it(shop, news):
    order = shop.store.create_order()
    intent = shop.plugin.buy(order.id)
    news()
    shop.store.set_status(order.id, "cancelled")
    news()
    shop.stripe.refund(intent)


def staff_trim_an_order_and_give_back_the_difference_at_the_gateway(shop, news):
    order = shop.store.create_order()
    intent = shop.plugin.buy(order.id)
    news()
    shop.store.edit(order.id, total="15.00")
    shop.stripe.refund(intent, 500)


DAYS = [story for name, story in list(globals().items()) if callable(story) and not name.startswith(("_", "@"))]


@pytest.mark.parametrize("story", DAYS, ids=lambda story: story.__name__)
def test_an_ordinary_day(shop, news, story):
    story(shop, news)
    news(wait=2 * HOUR)
    shop.reconcile()
    shop.wait(DAY)
    shop.reconcile()
    shop.wait(HOUR)
    assert (shop.rows("SELECT text FROM cases"), shop.store.requests("POST|PUT")) == ([], [])
