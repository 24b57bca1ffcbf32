"""A copy of the shop has the same payment source, order numbers and totals, and must not change this one."""

import pytest

from tests.gateways.viva.conftest import hear
from tests.gateways.viva.test_relay import assert_completed_once_and_refundable, missed, relays
from tests.shop import HOUR, MINUTE

either_way = pytest.mark.parametrize("guard", [False, True])


def paid_on_a_copy(shop, guard, amount="20.00"):
    shop.store.guard, shop.plugin.order_status = guard, "processing"
    order = shop.store.create_order()
    shop.plugin.checkout(order.id)
    checkout = shop.viva.create_checkout(amount, "EUR", f"WooCommerce - {order.number}", shop.plugin.source)
    return order, shop.viva.pay(checkout)


@either_way
@pytest.mark.parametrize("change", [{"status": "failed"}, {"status": "cancelled"}, {"payment_method": "stripe"}])
@pytest.mark.parametrize("linked_first", [False, True])
def test_it_neither_reopens_an_order_nor_resets_its_method(shop, guard, change, linked_first):
    order, _ = paid_on_a_copy(shop, guard)
    if linked_first:
        hear(shop, MINUTE)
    shop.store.edit(order.id, **change)
    hear(shop)
    [case] = shop.cases()
    assert (case.kind, "copy of the shop" in case.text, shop.writes(), relays(shop)) == ("unconfirmed", True, [], [])


@either_way
@pytest.mark.parametrize("then", ["refund", "dispute"])
def test_it_does_not_follow_an_order_that_staff_complete_by_hand(shop, guard, then):
    order, sale = paid_on_a_copy(shop, guard)
    hear(shop, MINUTE)
    shop.store.set_status(order.id, "processing")
    shop.viva.refund(sale, "5.00") if then == "refund" else shop.viva.open_dispute(sale)
    hear(shop)
    shop.reconcile()
    shop.wait(HOUR)
    assert (order.status, list(order.refunds), shop.writes()) == ("processing", [], [])
    assert "unconfirmed" in shop.case_kinds()


@either_way
def test_a_smaller_payment_is_no_further_part_of_a_paid_order(shop, guard):
    order, sale = paid_on_a_copy(shop, guard, "5.00")
    shop.plugin.buy(order.id)
    hear(shop)
    assert (shop.rows("SELECT order_ref FROM payments WHERE id = ?", sale.id), shop.writes()) == (
        [{"order_ref": None}],
        [],
    )


def test_without_the_guard_our_own_failed_order_is_reopened_on_a_persons_word(shop):
    order, _ = missed(shop, "failed")
    hear(shop)
    assert (shop.case_kinds(), shop.writes()) == (["unconfirmed"], [])
    shop.choose("confirm")
    shop.wait(HOUR)
    assert_completed_once_and_refundable(shop, order)


def test_with_the_guard_our_own_payment_follows_an_order_that_staff_complete_by_hand(shop):
    shop.store.guard = True
    order, sale = missed(shop, "processing")
    shop.viva.refund(sale, "5.00")
    hear(shop)
    assert ([refund.amount for refund in order.refunds], shop.cases()) == ([5], [])
