"""What happens to a purchase later must not send it again, book a refund that is none, or give away money owed."""

import pytest

from sidecar.engine import attaching
from sidecar.rules.balance import AGREES
from tests.engine.test_balance import reason
from tests.shop import DAY, HOUR, MINUTE


@pytest.fixture
def shop(start):
    shop = start()
    shop.store.custom_statuses = ("shipped", "partial-shipped", "departed")
    shop.reconcile()
    shop.clock.now += MINUTE
    return shop


def hear(shop):
    shop.deliver()
    for seconds in (2 * HOUR, 10 * MINUTE):
        shop.reconcile()
        shop.wait(seconds)


def bought(shop, total="20.00"):
    order = shop.store.create_order(total)
    return order, shop.plugin.buy(order.id)


def pay(shop, order):
    shop.store.payment_complete(order.id, shop.stripe.pay(shop.payment(order)))
    hear(shop)


def attach(shop, cents, order):
    shop.stripe.pay(intent := shop.stripe.create_payment(cents, "eur", {}))
    hear(shop)
    attaching.attach(shop.ctx, intent, order.number)
    hear(shop)
    return intent


def sent(target):
    return [action.data["order_id"] for action in target.accepted]


@pytest.mark.parametrize("then", ["the parent is edited", "another child appears"])
def test_instalments_stay_instalments(shop, target, then):
    parent = shop.store.create_order("100.00")
    for total in ("30.00", "70.00"):  # the second order is made only once the first is paid
        pay(shop, shop.store.create_order(total, parent_id=parent.id))
    if then == "the parent is edited":
        shop.store.edit(parent.id, total="104.90")
    else:
        shop.store.create_order("8.00", parent_id=parent.id)
    shop.wait(DAY)
    hear(shop)
    assert (sent(target), shop.cases()) == ([parent.id], [])


def test_children_with_payment_ids_of_their_own_are_no_sub_orders(shop):
    parent, _ = bought(shop, "50.00")
    for total in ("25.00", "25.00"):
        child = shop.store.create_order(total, parent_id=parent.id)
        shop.store.payment_complete(child.id, f"ch_unknown{child.id}")
    hear(shop)
    assert shop.case_kinds() == ["no_money", "no_money"]


def test_a_sub_orders_record_needs_its_refund_though_the_parent_has_another(shop):
    parent, _ = bought(shop, "50.00")
    children = [shop.store.create_order(t, status="processing", parent_id=parent.id) for t in ("20.00", "30.00")]
    shop.store.refund(parent.id, "5.00")
    shop.store.refund(children[1].id, "30.00", gateway=False)
    hear(shop)
    assert shop.case_kinds() == ["refund_unmatched"]


def test_a_refund_for_goods_removed_is_not_booked_when_others_are_added(shop):
    order, intent = bought(shop, "75.00")
    hear(shop)
    shop.store.edit(order.id, total="15.00")
    shop.stripe.refund(intent, 6000)
    hear(shop)
    shop.store.edit(order.id, total="24.95")
    hear(shop)
    assert (order.refunds, reason(shop, order)) == ([], "9.95 EUR not collected.")
    attach(shop, 995, order)
    assert (order.refunds, reason(shop, order), shop.cases()) == ([], AGREES, [])


def test_goods_refunded_in_wp_admin_and_then_removed_leave_the_rest_to_ship(shop, target):
    order, _ = bought(shop, "75.00")
    shop.clock.now += 10 * MINUTE
    shop.store.refund(order.id, "60.00")
    shop.store.edit(order.id, total="15.00")
    hear(shop)
    assert (sent(target), shop.cases()) == ([order.id], [])


@pytest.mark.parametrize(("lost", "repaid"), [(500, 500), (2000, 3500)])
def test_a_buyer_who_repays_a_lost_dispute_has_not_paid_twice(shop, lost, repaid):
    order, intent = bought(shop)
    hear(shop)
    shop.stripe.lose_dispute(shop.stripe.open_dispute(intent, lost))
    attach(shop, repaid, order)
    assert shop.case_kinds() == ["still_on_hold"]


@pytest.mark.parametrize("statuses", ["shipped processing", "completed processing", "completed on-hold processing"])
def test_an_order_that_was_once_past_processing_is_asked_about(shop, target, statuses):
    order, _ = shop.paid_order()
    for status in statuses.split():
        shop.clock.now += HOUR
        shop.store.set_status(order.id, status)
        hear(shop)
    assert (sent(target), shop.case_kinds()) == ([], ["parcel_in_doubt"])


@pytest.mark.parametrize("status", ["partial-shipped", "departed"])
def test_a_shipping_status_is_not_taken_for_a_deposit(shop, status):
    order = shop.store.create_order("500.00")
    shop.store.payment_complete(order.id, shop.stripe.pay(shop.payment(order, 100)))
    shop.store.set_status(order.id, status)
    hear(shop)
    assert shop.case_kinds() == ["wrong_amount"]


def test_a_refund_in_full_that_fails_does_not_send_the_parcel(shop, target):
    _, intent = bought(shop)
    refund = shop.stripe.refund(intent, pending=True)
    hear(shop)
    shop.stripe.fail_refund(refund)
    hear(shop)
    assert (sent(target), shop.case_kinds()) == ([], ["parcel_in_doubt", "refund_failed"])


def test_one_payment_sends_no_second_parcel_when_it_is_attached_elsewhere(shop, target):
    wrong, right = shop.store.create_order(), shop.store.create_order()
    intent = attach(shop, 2000, wrong)
    attaching.detach(shop.ctx, intent)
    hear(shop)
    attaching.attach(shop.ctx, intent, right.number)
    hear(shop)
    assert (sent(target), shop.case_kinds()) == ([wrong.id], ["parcel_in_doubt", "payment_gone"])


def test_a_detached_payment_and_the_order_held_for_it_both_stay_in_sight(shop):
    order = shop.store.create_order()
    shop.stripe.pay(intent := shop.payment(order, 1000))
    hear(shop)
    attaching.detach(shop.ctx, intent)
    shop.stripe.open_dispute(intent)
    hear(shop)
    assert shop.case_kinds() == ["dispute", "held_without_payment", "no_order"]


def test_a_top_up_on_a_bank_transfer_is_not_a_short_payment(shop, target):
    order = shop.store.create_order("64.65", payment_method="bacs", status="processing")
    attach(shop, 995, order)
    assert (order.status, sent(target), shop.case_kinds()) == ("processing", [], ["parcel_in_doubt"])


@pytest.mark.parametrize(("refunded", "cases"), [(2000, ["repaid_twice"]), (500, ["dispute_lost", "repaid_twice"])])
def test_money_that_was_refunded_and_then_lost_too_is_a_case(shop, refunded, cases):
    _, intent = bought(shop)
    shop.stripe.refund(intent, refunded)
    hear(shop)
    shop.stripe.lose_dispute(shop.stripe.open_dispute(intent, 2000))
    hear(shop)
    assert shop.case_kinds() == cases
    assert not any("record 20.00" in case.advice for case in shop.cases())
