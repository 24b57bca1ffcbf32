"""No order stays on hold in silence once there is nothing left to wait for."""

import pytest

from sidecar.rules.order import ACTION_META
from tests.shop import DAY, HOUR


def test_a_hold_that_the_plugin_places_after_the_review_has_ended_is_a_case(start, target):
    shop = start()
    order = shop.store.create_order()
    charge = shop.stripe.pay(intent := shop.payment(order), review=True)
    shop.stripe.approve_review(intent)
    shop.store.payment_complete(order.id, charge)
    shop.deliver()
    shop.wait(HOUR)
    assert (order.status, shop.cases()) == ("processing", [])
    shop.store.open(order.id).update_status("on-hold")
    shop.reconcile()
    shop.wait(HOUR)
    assert shop.case_kinds() == ["still_on_hold"]
    shop.choose("release")
    assert (order.status, shop.cases(), target.parcels(order.id)) == ("processing", [], 1)


@pytest.mark.parametrize(("choice", "status"), [("collected", "processing"), ("write_off", "cancelled")])
def test_the_hold_over_a_returned_debit_is_a_case_once_its_debt_has_ended(shop, choice, status):
    order = shop.store.create_order()
    shop.stripe.start_debit(debit := shop.payment(order))
    shop.stripe.succeed(debit)
    shop.deliver()
    shop.stripe.lose_dispute(shop.stripe.open_dispute(debit, reason="insufficient_funds"))
    shop.deliver()
    shop.choose(choice)
    assert (order.status, shop.case_kinds()) == ("on-hold", ["held_without_payment"])
    shop.store.set_status(order.id, status)
    shop.reconcile()
    shop.wait(DAY)
    assert (order.status, order.refunds, shop.cases()) == (status, [], [])


def test_a_plugins_hold_that_a_restore_of_the_store_brings_back_is_a_case(shop):
    order = shop.store.create_order()
    shop.store.payment_complete(order.id, shop.stripe.pay(intent := shop.payment(order)))
    dispute = shop.stripe.open_dispute(intent)
    shop.store.set_status(order.id, "on-hold")
    shop.deliver()
    backup = shop.store.snapshot()
    shop.wait(HOUR)
    shop.stripe.win_dispute(dispute)
    shop.store.set_status(order.id, "processing")
    shop.deliver()
    assert shop.cases() == []
    shop.store.restore(backup)
    shop.wait(DAY)
    shop.reconcile()
    shop.wait(HOUR)
    assert (shop.store.order(order.id).status, shop.case_kinds()) == ("on-hold", ["still_on_hold"])


def accepted_in_another_currency(shop):
    """Gives the order, and the mark that the sidecar's hold left on it."""
    order = shop.store.create_order("20.00")
    shop.store.payment_complete(order.id, shop.stripe.pay(shop.payment(order, currency="usd")))
    shop.deliver()
    shop.wait(HOUR)
    mark = order.meta[ACTION_META]
    shop.choose("accept")
    shop.wait(HOUR)
    assert (order.history, shop.cases()) == (["processing", "on-hold", "processing"], [])
    return order, mark


@pytest.mark.parametrize(("held_by", "cases"), [("another sidecar", ["still_on_hold"]), ("staff", [])])
def test_a_hold_after_our_release_is_a_case_unless_it_is_the_staffs(shop, held_by, cases):
    order, mark = accepted_in_another_currency(shop)
    if held_by == "another sidecar":
        order.meta[ACTION_META] = mark
    shop.store.set_status(order.id, "on-hold")
    shop.reconcile()
    shop.wait(HOUR)
    assert (order.status, shop.case_kinds()) == ("on-hold", cases)
