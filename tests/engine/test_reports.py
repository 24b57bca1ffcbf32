"""Things that shops have reported in public, each as a small story. The docstring is the report's address."""

import pytest

from sidecar.engine import attaching
from sidecar.rules.balance import AGREES
from tests.shop import HOUR, MINUTE


@pytest.fixture(params=["webhooks", "polling"])
def shop(request, unstarted, start):
    """`hear` lets the sidecar see what has happened so far. `finish` also lets every wait run out."""
    shop = unstarted
    paypal = shop.add_driver("paypal")

    def hear():
        if request.param == "webhooks":
            for event in paypal.take_events():
                assert shop.post(paypal.delivery(event), "paypal").status_code == 200
            shop.deliver()
        else:
            shop.reconcile()
        shop.wait(10 * MINUTE)

    def finish():
        hear()
        for _ in range(2):
            shop.reconcile()
            shop.wait(2 * HOUR)

    start().reconcile()
    shop.hear, shop.finish, shop.paypal_plugin = hear, finish, paypal.plugin
    return shop


def reason(shop, order):
    return shop.rows("SELECT reason FROM orders WHERE id = ?", order.id)[0]["reason"]


def only_case(shop, order):
    [case] = shop.cases()
    assert shop.rows("SELECT id FROM orders WHERE ref = ?", case.order_ref) == [{"id": order.id}]
    return f"{case.text} {case.advice}"


def authorised(shop):
    order = shop.store.create_order()
    shop.stripe.authorise(intent := shop.plugin.checkout(order.id))
    shop.plugin.finish(order.id)
    shop.hear()
    return order, intent


def test_a_part_capture_lowers_the_total_and_saving_the_order_raises_it_again(shop):
    """https://github.com/woocommerce/woocommerce-gateway-stripe/issues/2799"""
    order, intent = authorised(shop)
    shop.stripe.capture(intent, 500)
    shop.store.edit(order.id, total="5.00")
    shop.hear()
    assert (order.status, shop.cases()) == ("processing", [])
    shop.store.edit(order.id, total="20.00")
    shop.finish()
    assert (order.refunds, order.status) == ([], "processing")
    assert reason(shop, order).startswith("15.00 EUR not collected")


def test_an_item_is_struck_off_an_authorised_order_and_all_is_captured_anyway(shop, target):
    """https://github.com/woocommerce/woocommerce-gateway-stripe/issues/357"""
    order, intent = authorised(shop)
    shop.store.refund(order.id, "8.00", gateway=False)
    shop.stripe.capture(intent)
    shop.store.set_status(order.id, "processing")
    shop.finish()
    assert "still owed 8.00 EUR, first delete the record" in only_case(shop, order)
    shop.stripe.refund(intent, 800)
    shop.finish()
    assert (order.refunded, shop.cases(), reason(shop, order), target.parcels(order.id)) == (8, [], AGREES, 1)


def test_a_part_refund_voids_the_whole_authorisation_and_staff_go_ahead(shop, target):
    """https://github.com/woocommerce/woocommerce-gateway-stripe/issues/757"""
    order, intent = authorised(shop)
    shop.store.refund(order.id, "8.00", gateway=False)
    shop.stripe.cancel(intent)
    shop.store.set_status(order.id, "processing")
    shop.finish()
    [case] = shop.cases()
    assert (case.kind, case.amount, order.status, target.parcels(order.id)) == ("no_money", 12, "processing", 0)


def test_a_part_refund_in_the_store_gives_everything_back_at_the_gateway(shop):
    """https://github.com/woocommerce/woocommerce-gateway-stripe/issues/738"""
    order, intent = authorised(shop)
    shop.stripe.capture(intent)
    shop.hear()
    shop.store.set_status(order.id, "completed")
    shop.store.refund(order.id, "5.00", gateway=False)
    shop.stripe.refund(intent)
    shop.finish()
    said = only_case(shop, order)
    assert ("5.00 EUR" in said, "20.00 EUR" in said, "send no more" in said, order.refunded) == (True, True, True, 5)


@pytest.mark.parametrize("amount", ["5.00", "10.00"])
def test_one_part_refund_is_recorded_twice(shop, amount):
    """https://github.com/woocommerce/woocommerce-paypal-payments/issues/522"""
    order = shop.store.create_order()
    shop.paypal_plugin.buy(order.id)
    shop.hear()
    shop.store.refund(order.id, amount)
    double = shop.store.refund(order.id, amount, gateway=False)
    shop.finish()
    # Two records of half make the order refunded, and the courier has it.
    assert shop.case_kinds() == ["details_changed"] * (order.status == "refunded") + ["refund_unmatched"]
    [said] = [f"{case.text} {case.advice}" for case in shop.cases() if case.kind == "refund_unmatched"]
    assert ("twice" in said, "refund it at the gateway" in said) == (True, False), said
    shop.store.delete_refund(order.id, double.id)
    shop.store.set_status(order.id, "processing")
    shop.finish()
    assert (len(order.refunds), shop.cases()) == (1, [])


def test_one_capture_marks_two_orders_paid(shop, target):
    """https://github.com/woocommerce/woocommerce-paypal-payments/issues/3946"""
    order = shop.store.create_order()
    shop.paypal_plugin.buy(order.id)
    copy = shop.store.create_order(payment_method=order.payment_method, meta=order.meta)
    shop.store.payment_complete(copy.id, order.transaction_id)
    shop.finish()
    assert (target.parcels(order.id), target.parcels(copy.id)) == (1, 0)
    only_case(shop, copy)


def test_a_renewal_is_marked_paid_with_the_first_orders_payment(shop, target):
    """https://github.com/woocommerce/woocommerce-gateway-stripe/issues/2352"""
    first = shop.store.create_order()
    shop.plugin.buy(first.id)
    shop.finish()
    renewal = shop.store.create_order("26.00", meta=first.meta | {"_subscription_renewal": "77"})
    shop.store.payment_complete(renewal.id, first.transaction_id)
    shop.finish()
    only_case(shop, renewal)
    assert (shop.case_kinds(), target.parcels(renewal.id), reason(shop, first)) == (["no_money"], 0, AGREES)


@pytest.mark.parametrize("ended_as", ["pagseguro", "bacs", "cancelled"])
def test_a_renewal_is_paid_on_the_declined_intent_of_an_earlier_order(shop, ended_as):
    """https://github.com/woocommerce/woocommerce-gateway-stripe/issues/2443"""
    first = shop.store.create_order()
    shop.stripe.decline(intent := shop.plugin.checkout(first.id))
    if ended_as == "cancelled":
        shop.store.set_status(first.id, "cancelled")
    else:
        shop.store.edit(first.id, payment_method=ended_as)
        shop.store.payment_complete(first.id, "another-gateways-id" if ended_as == "pagseguro" else "")
    shop.finish()
    renewal = shop.store.create_order(meta={"_stripe_intent_id": intent, "_subscription_renewal": "77"})
    shop.stripe.pay(intent)
    shop.hear()
    # The buyer owed this money, so a plain "refund it" is wrong. A person must hear of the order that waits for it.
    said = only_case(shop, first)
    assert (f"#{renewal.number}" in said, renewal.status) == (True, "pending"), said
    attaching.detach(shop.ctx, intent)
    shop.settle()
    attaching.attach(shop.ctx, intent, renewal.number)
    shop.finish()
    assert (renewal.status, len(first.history), shop.cases()) == ("processing", 1, [])


def test_cancelling_an_order_does_not_release_its_authorisation(shop):
    """https://github.com/woocommerce/woocommerce-gateway-stripe/issues/279"""
    order, intent = authorised(shop)
    shop.store.edit(order.id, {"_stripe_charge_captured": "yes"}, status="cancelled")  # so the plugin voids nothing
    shop.finish()
    assert shop.case_kinds() == ["authorised_after_cancel"]
    shop.stripe.cancel(intent)
    shop.finish()
    assert (shop.cases(), order.status) == ([], "cancelled")


def test_another_plugin_fails_an_order_just_after_it_was_paid(shop, target):
    """https://github.com/woocommerce/woocommerce-gateway-stripe/issues/862"""
    order = shop.store.create_order()
    shop.plugin.buy(order.id)
    shop.store.edit(order.id, status="failed")
    shop.finish()
    assert (shop.case_kinds(), order.status, target.parcels(order.id)) == (["not_applied"], "failed", 0)
    shop.choose("reinstate")
    shop.finish()
    assert (shop.cases(), order.status, target.parcels(order.id)) == ([], "processing", 1)
