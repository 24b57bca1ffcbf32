"""No order stays on hold in silence once there is nothing left to wait for."""

import pytest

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
