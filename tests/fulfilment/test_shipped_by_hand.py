"""A late parcel request may have been overtaken by staff. An order that WooCommerce completed itself has not."""

import pytest

from tests.shop import DAY, HOUR, MINUTE

SHIPPED = [["completed"], ["processing", "completed"], ["processing", "shipped"]]


def back_after_three_hours(shop):
    shop.clock.now += 3 * HOUR
    shop.restart().reconcile()
    shop.wait(HOUR)


def checkout(shop, **fields):
    order = shop.store.create_order(**fields)
    return order, shop.plugin.checkout(order.id)


def ship(shop, order, statuses):
    for status in statuses:
        shop.store.set_status(order.id, status)


@pytest.mark.parametrize("statuses", SHIPPED, ids=" ".join)
@pytest.mark.parametrize("after", [0, 5 * MINUTE, 2 * HOUR])
def test_staff_ship_an_order_that_the_plugin_missed_while_the_service_is_off(start, target, statuses, after):
    order, payment = checkout(shop := start())
    shop.stripe.pay(payment)
    shop.clock.now += after
    ship(shop, order, statuses)
    back_after_three_hours(shop)
    assert (target.accepted, shop.case_kinds()) == ([], ["parcel_in_doubt"])


@pytest.mark.parametrize("status", ["completed", "shipped"])
def test_staff_ship_within_minutes_of_the_plugin_while_the_service_is_off(start, target, status):
    shop = start()
    shop.plugin.buy((order := shop.store.create_order()).id)
    shop.clock.now += 5 * MINUTE
    ship(shop, order, [status])
    back_after_three_hours(shop)
    assert (target.accepted, shop.case_kinds()) == ([], ["parcel_in_doubt"])


@pytest.mark.parametrize("when", ["before the money", "after the money"])
def test_staff_ship_a_bank_debit_whose_id_the_order_already_holds(start, target, when):
    order, payment = checkout(shop := start())
    shop.store.edit(order.id, transaction_id=shop.stripe.start_debit(payment), status="on-hold")
    shop.deliver()
    shop.wait(DAY)
    if when == "before the money":
        ship(shop, order, ["completed"])
        shop.wait(DAY)
        shop.stripe.succeed(payment)
        shop.deliver()
    else:
        shop.stripe.succeed(payment)
        shop.clock.now += HOUR
        ship(shop, order, ["completed"])
        back_after_three_hours(shop)
    assert (target.accepted, shop.case_kinds()) == ([], ["parcel_in_doubt"])


@pytest.mark.parametrize("virtual", [True, False])
@pytest.mark.parametrize("paid_by", ["the plugin", "the plugin, late", "the sidecar"])
def test_an_order_that_no_person_touched_is_sent_however_late(start, target, virtual, paid_by):
    order, payment = checkout(shop := start(), virtual=virtual)
    shop.stripe.pay(payment)
    shop.clock.now += HOUR * paid_by.endswith("late")
    if paid_by != "the sidecar":
        shop.plugin.finish(order.id)
    back_after_three_hours(shop)
    assert (order.status == "completed", target.parcels(order.id), shop.cases()) == (virtual, 1, [])


@pytest.mark.parametrize("statuses", SHIPPED, ids=" ".join)
def test_a_request_that_is_on_time_leaves_whatever_the_status(start, target, statuses):
    order, payment = checkout(shop := start())
    shop.stripe.pay(payment)
    shop.clock.now += MINUTE
    ship(shop, order, statuses)
    shop.deliver()
    assert (target.parcels(order.id), shop.cases()) == (1, [])


def test_trying_again_does_not_send_what_staff_shipped_after_the_sidecar_gave_up(start, target):
    shop = start()
    target.fail(422, times=None)
    order, _ = shop.paid_order()
    shop.deliver()
    shop.wait(DAY)
    ship(shop, order, ["completed"])
    target.heal()
    shop.choose("retry")
    assert (target.accepted, shop.case_kinds()) == ([], ["parcel_in_doubt"])


@pytest.mark.parametrize(("lookup", "kind"), [(False, "delivery_unknown"), (True, "parcel_in_doubt")])
def test_a_lost_request_is_not_repeated_after_staff_shipped(start, target, lookup, kind):
    shop = start(deduplicates_hours=24, lookup=lookup)
    target.drop()
    order, _ = shop.paid_order()
    shop.deliver()
    shop.clock.now += HOUR
    ship(shop, order, ["completed"])
    back_after_three_hours(shop)
    assert (target.accepted, shop.case_kinds()) == ([], [kind])


def test_a_custom_status_before_any_money_is_no_sign_of_shipping(start, target):
    order, payment = checkout(shop := start())
    shop.stripe.decline(payment)
    shop.store.set_status(order.id, "quote")
    shop.deliver()
    shop.wait(HOUR)
    shop.store.set_status(order.id, "pending")
    shop.stripe.pay(payment)
    shop.deliver()
    shop.wait(HOUR)
    assert (target.parcels(order.id), shop.case_kinds()) == (1, [])


def test_staff_ship_an_order_in_fraud_review_and_then_approve_it(start, target):
    shop = start()
    shop.stripe.pay(payment := shop.payment(order := shop.store.create_order()))
    review = shop.stripe.open_review(payment)
    shop.deliver()
    shop.wait(HOUR)
    ship(shop, order, ["completed"])
    shop.stripe.close_review(review, "approved")
    shop.deliver()
    shop.wait(HOUR)
    assert (target.parcels(order.id), shop.case_kinds()) == (0, ["parcel_in_doubt"])
