"""Histories in which a race, an outage or a restore leaves the ledger and the store with different pasts."""

import contextlib
from decimal import Decimal

import pytest

from sidecar.ops import backups
from tests.shop import DAY, HOUR, MINUTE


def sold(shop, driver):
    order = shop.store.create_order(payment_method="")
    payment = driver.checkout(order, plugin=False)
    driver.pay(payment)
    shop.reconcile()
    assert order.status == "processing"
    return order, payment


def a_day_passes(shop):
    for seconds in (DAY, HOUR, HOUR):
        shop.wait(seconds)
        shop.reconcile()


def test_our_hold_that_overtook_staff_is_a_case_even_if_the_ledger_has_forgotten_it(unstarted):
    viva = unstarted.add_driver("viva")
    shop, database = unstarted.restart(), unstarted.ctx.config.database
    shop.reconcile()
    backups.make(database, shop.folder / "backup.db")
    order = shop.store.create_order(payment_method="")
    payment = viva.checkout(order, plugin=False, way="delayed")
    viva.pay(payment)
    shop.store.meanwhile(order.id, lambda: shop.store.set_status(order.id, "completed"))
    shop.reconcile()
    assert order.history == ["completed", "on-hold"]

    shop.wait(HOUR)
    shop.stop()
    backups.restore(shop.folder / "backup.db", database, shop.folder / "replaced.db")
    shop.restart().reconcile()
    viva.capture(payment)
    a_day_passes(shop)
    assert (order.status, shop.case_kinds()) == ("on-hold", ["still_on_hold"])


def short_at_one_gateway_and_paid_at_another(shop, start):
    woopayments = shop.add_driver("woopayments")
    start(actions=["order.paid", "order.held"]).reconcile()
    order, _ = shop.paid_order(payment_method="")
    second = woopayments.checkout(order)
    woopayments.pay(second)
    woopayments.refund(second, Decimal(5))
    return order


def test_a_short_payment_holds_nothing_that_another_gateway_has_been_paid_for(unstarted, start, target):
    shop, order = unstarted, short_at_one_gateway_and_paid_at_another(unstarted, start)
    shop.reconcile()
    shop.wait(15 * MINUTE)
    assert (order.history, target.got(order.id)) == (["processing"], ["order.paid"])


def test_while_that_gateway_is_down_the_order_is_held_and_afterwards_a_person_is_told(unstarted, start, target):
    shop, order = unstarted, short_at_one_gateway_and_paid_at_another(unstarted, start)
    shop.stripe.down = True
    shop.reconcile()
    shop.wait(15 * MINUTE)
    assert (order.status, target.got(order.id), shop.case_kinds()) == ("on-hold", ["order.held"], ["wrong_amount"])
    shop.stripe.down = False
    a_day_passes(shop)
    assert "paid_twice" in shop.case_kinds()
    assert "wrong_amount" not in shop.case_kinds()


def test_a_short_payment_holds_nothing_while_the_payment_that_the_order_names_cannot_be_read(unstarted, start, target):
    shop, paypal, stripe = unstarted, unstarted.add_driver("paypal"), unstarted.add_driver("stripe")
    start(actions=["order.paid", "order.held"]).reconcile()
    shop.stripe.down = True
    shop.reconcile()
    order = shop.store.create_order("20.00", payment_method="")
    paypal.pay(paypal.checkout(order))
    shop.store.edit(order.id, total=Decimal(30))
    stripe.pay(second := stripe.checkout(order))
    stripe.buyer_returns(order, second)
    shop.reconcile()
    shop.wait(15 * MINUTE)
    assert (order.history, target.got(order.id), shop.case_kinds()) == (["processing"], [], [])
    shop.stripe.down = False
    shop.wait(HOUR)
    assert (order.history, shop.case_kinds()) == (["processing"], ["paid_twice"])


@pytest.mark.parametrize("was_read", [True, False])
def test_a_refund_calls_nothing_off_while_another_payment_cannot_be_read(unstarted, start, target, was_read):
    shop, paypal, stripe = unstarted, unstarted.add_driver("paypal"), unstarted.add_driver("stripe")
    start(actions=["order.paid", "order.cancelled"]).reconcile()
    shop.stripe.down = not was_read
    shop.reconcile()
    order = shop.store.create_order("20.00", payment_method="")
    second = stripe.checkout(order)
    paypal.pay(first := paypal.checkout(order))
    shop.reconcile()
    shop.wait(15 * MINUTE)
    assert target.got(order.id) == ["order.paid"]

    stripe.pay(second)
    paypal.refund(first, Decimal(20))
    shop.stripe.down = True
    a_day_passes(shop)
    shop.stripe.down = False
    a_day_passes(shop)
    assert (order.history, target.got(order.id), shop.cases()) == (["processing"], ["order.paid"], [])


@pytest.mark.parametrize("total", ["20.00", "5.00"])
def test_a_refunded_order_that_a_plugin_holds_over_a_chargeback_is_a_case(unstarted, total):
    unstarted.store.guard = True
    mollie = unstarted.add_driver("mollie")
    shop = unstarted.restart()
    shop.reconcile()
    order = shop.store.create_order(payment_method="")
    mollie.pay(payment := mollie.checkout(order))
    mollie.buyer_returns(order, payment)
    shop.reconcile()
    shop.store.edit(order.id, total=total)
    shop.store.refund(order.id, total, gateway=False)
    mollie.open_dispute(payment)
    mollie.plugin.webhook(payment.id)
    a_day_passes(shop)
    assert (order.status, shop.case_kinds()) == ("on-hold", ["nothing_left"])

    shop.store.set_status(order.id, "refunded")
    a_day_passes(shop)
    assert (order.status, len(order.refunds), shop.cases()) == ("refunded", 1, [])


def test_an_old_payment_is_asked_about_again_if_its_order_was_cancelled_before_the_answer_was_applied(unstarted):
    shop, order = unstarted, unstarted.store.create_order()
    shop.stripe.pay(shop.payment(order))
    shop.clock.now += HOUR
    shop.restart().reconcile()
    shop.store.set_status(order.id, "cancelled")
    shop.choose("apply")
    a_day_passes(shop)
    assert (order.status, shop.case_kinds()) == ("cancelled", ["paid_after_cancel"])

    shop.store.set_status(order.id, "pending")
    a_day_passes(shop)
    assert (order.status, shop.case_kinds()) == ("pending", ["history"])
    shop.choose("apply")
    assert (order.status, order.completions, shop.cases()) == ("processing", 1, [])


def test_a_hold_that_a_restore_of_the_store_undid_is_placed_again(unstarted):
    unstarted.store.guard = True
    stripe = unstarted.add_driver("stripe")
    shop = unstarted.restart()
    order, payment = sold(shop, stripe)
    backup = shop.store.snapshot()
    stripe.open_dispute(payment)
    shop.reconcile()
    assert order.status == "on-hold"
    shop.store.restore(backup)
    a_day_passes(shop)
    assert (shop.store.order(order.id).status, shop.case_kinds()) == ("on-hold", ["dispute"])


def test_a_release_that_a_restore_of_the_store_undid_is_made_again(unstarted):
    unstarted.store.guard = True
    stripe = unstarted.add_driver("stripe")
    shop = unstarted.restart()
    order, payment = sold(shop, stripe)
    dispute = stripe.open_dispute(payment)
    shop.reconcile()
    backup = shop.store.snapshot()
    stripe.close_dispute(dispute, won=True)
    shop.reconcile()
    assert order.history == ["processing", "on-hold", "processing"]
    shop.store.restore(backup)
    a_day_passes(shop)
    assert (shop.store.order(order.id).status, shop.case_kinds()) == ("processing", [])


def test_undated_money_that_is_seen_late_sends_no_parcel_unasked_for_a_completed_order(unstarted, start, target):
    viva = unstarted.add_driver("viva")
    shop = start()
    order = shop.store.create_order(payment_method="")
    voucher = viva.checkout(order, plugin=False, way="delayed")
    viva.pay(voucher)
    shop.reconcile()
    shop.clock.now += MINUTE
    viva.capture(voucher)
    shop.clock.now += HOUR
    shop.store.set_status(order.id, "completed")
    shop.reconcile()
    shop.wait(MINUTE)
    assert (target.got(order.id), shop.case_kinds()) == ([], ["parcel_in_doubt"])


@contextlib.contextmanager
def forgotten_by_both(shop, target, order):
    """What happens in here sends the order's parcel. Then the shop and the sidecar are both restored."""
    database, store_backup = shop.ctx.config.database, shop.store.snapshot()
    backups.make(database, shop.folder / "backup.db")
    shop.clock.now += MINUTE
    yield
    shop.reconcile()
    shop.wait(HOUR)
    assert len(target.got(order.id)) == 1
    shop.stop()
    shop.store.restore(store_backup)
    backups.restore(shop.folder / "backup.db", database, shop.folder / "replaced.db")
    shop.restart().clock.now += MINUTE


def waits_for_the_owners_answer(shop, target, order):
    shop.reconcile()
    shop.wait(HOUR)
    stands = shop.store.order(order.id).status == "processing"
    return stands and len(target.got(order.id)) == 1 and "shop_restored" in shop.case_kinds()


def test_a_parcel_whose_fraud_review_ended_in_a_gap_waits(unstarted, start, target):
    stripe = unstarted.add_driver("stripe")
    shop = start()
    order = shop.store.create_order(payment_method="")
    payment = stripe.checkout(order, plugin=False)
    stripe.pay_into_review(payment)
    shop.reconcile()
    with forgotten_by_both(shop, target, order):
        stripe.approve_review(payment)
    assert waits_for_the_owners_answer(shop, target, order)


def test_a_parcel_waits_when_the_buyer_pays_again_for_an_order_that_the_restore_made_unpaid(start, target):
    shop = start()
    order = shop.store.create_order()
    with forgotten_by_both(shop, target, order):
        shop.stripe.pay(shop.payment(order))
    shop.store.payment_complete(order.id, shop.stripe.pay(shop.payment(order)))
    assert waits_for_the_owners_answer(shop, target, order)


def test_a_parcel_that_may_have_left_unverified_in_a_gap_waits_when_its_money_comes(start, target):
    shop = start(actions=["order.paid", "order.unverified"])
    order = shop.store.create_order(payment_method="")
    with forgotten_by_both(shop, target, order):
        shop.store.set_status(order.id, "processing")
    shop.stripe.pay(shop.payment(order))
    assert waits_for_the_owners_answer(shop, target, order)
