"""No case and no write, with webhooks and with none, nor from the next day's deep pass."""

import pytest

from tests.world import DAY, HOUR


def the_plugin_completes_at_once(world, news):
    world.plugin.buy(world.store.create_order().id)


def the_plugin_completes_after_its_two_minutes(world, news):
    order = world.store.create_order()
    world.stripe.pay(world.plugin.checkout(order.id))
    world.plugin.webhook(world.stripe.last_event("payment_intent.succeeded"))
    news(wait=121)
    world.plugin.run_jobs()
    assert order.completions == 1


def a_free_order_completes_with_no_charge(world, news):
    world.store.create_order(
        "0.00", status="processing", payment_method="stripe", meta={"_stripe_setup_intent": "seti_1"}
    )


def staff_edit_an_order_after_it_was_verified(world, news):
    for total in ("35.00", "12.00"):
        order = world.store.create_order()
        world.plugin.buy(order.id)
        news()
        world.store.edit(order.id, total=total)


def a_deposit_and_the_rest_make_the_total(world, news):
    world.store.custom_statuses = ("partly-paid",)
    order = world.store.create_order(status="partly-paid", payment_method="stripe")
    world.stripe.pay(world.payment(order, 500))
    news(wait=DAY)
    world.stripe.pay(world.payment(order, 1500))
    world.store.set_status(order.id, "processing")


def two_payments_are_heard_of_together(world, news):
    order = world.store.create_order(status="processing", payment_method="stripe")
    for amount in (500, 1500):
        world.stripe.pay(world.payment(order, amount))


def an_upsell_is_charged_before_its_line_is_added(world, news):
    order = world.store.create_order()
    world.plugin.buy(order.id)
    news()
    world.stripe.pay(world.payment(order, 500))
    news(wait=2)
    world.store.edit(order.id, total="25.00")


def a_card_is_declined_three_times(world, news):
    intent = world.plugin.checkout(world.store.create_order().id)
    for _ in range(3):
        world.stripe.require_3ds(intent)
        news(wait=1)
        world.stripe.decline(intent)
        news()
    world.stripe.cancel(intent)


def a_renewal_is_declined_and_will_be_retried(world, news):
    order = world.store.create_order(created_via="subscription", meta={"_subscription_renewal": "7"})
    world.stripe.decline(world.plugin.checkout(order.id))


def cash_transfers_invoices_and_a_till(world, news):
    world.store.create_order(status="processing", payment_method="cod")
    world.store.create_order(status="on-hold", payment_method="bacs")
    for metadata in ({}, {"till": "3"}):
        world.stripe.pay(intent := world.stripe.create_payment(2000, "eur", metadata))
    world.stripe.open_dispute(intent)


def staff_cancel_a_paid_order_and_then_refund_it(world, news):
    order = world.store.create_order()
    intent = world.plugin.buy(order.id)
    news()
    world.store.set_status(order.id, "cancelled")
    news()
    world.stripe.refund(intent)


def staff_trim_an_order_and_give_back_the_difference_at_the_gateway(world, news):
    order = world.store.create_order()
    intent = world.plugin.buy(order.id)
    news()
    world.store.edit(order.id, total="15.00")
    world.stripe.refund(intent, 500)


DAYS = [story for name, story in list(globals().items()) if callable(story) and not name.startswith(("_", "@"))]


@pytest.mark.parametrize("story", DAYS, ids=lambda story: story.__name__)
def test_an_ordinary_day(world, news, story):
    story(world, news)
    news(wait=2 * HOUR)
    world.reconcile()
    world.wait(DAY)
    world.reconcile()
    world.wait(HOUR)
    assert (world.rows("SELECT text FROM cases"), world.store.requests("POST|PUT")) == ([], [])
