"""No order stays on hold in silence once there is nothing left to wait for."""

from tests.shop import HOUR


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
