"""Every ordered pair of gateways, on one order."""

import itertools
from decimal import Decimal

import pytest

from tests import drivers
from tests.gateways.conformance.conftest import gets_webhooks, hear, needs, rest

PAID = ("processing", "completed")


@pytest.fixture(params=list(itertools.permutations(drivers.NAMES, 2)), ids="-".join)
def shop(request, open_shop):
    shop = open_shop(*request.param)
    yield shop
    assert [driver.money_moved() for driver in shop.drivers] == [0, 0]


def skipped_by_paypal(shop):
    """Two plugins set a transaction id before any money has come, and PayPal's plugin leaves such an order alone."""
    return [driver.name for driver in shop.drivers] in (["woopayments", "paypal"], ["mollie", "paypal"])


def skipped_by_mollie(shop):
    """PayPal's plugin keeps its method on the order, and Mollie's ignores an order under another method."""
    return [driver.name for driver in shop.drivers] == ["paypal", "mollie"]


def switched(shop, way="card"):
    """The buyer starts at one gateway, then pays at the other. Gives the order and the first payment."""
    left, chosen = shop.drivers
    order = shop.store.create_order(payment_method="")
    first = left.checkout(order, way=way)
    if way != "card":
        left.pay(first)
    second = chosen.checkout(order)
    chosen.pay(second)
    chosen.buyer_returns(order, second)
    if skipped_by_paypal(shop) or skipped_by_mollie(shop):
        rest(shop)
    if order.status not in PAID:  # PayPal's plugin has kept its method, so Viva.com's ignores the payment
        rest(shop)
        assert shop.case_kinds() == ["unconfirmed"]
        shop.choose("confirm")
        hear(shop)
    assert order.status in PAID
    return order, first, second


def test_an_order_paid_through_both_is_one_case_that_refunding_the_surplus_closes(shop):
    left = shop.drivers[0]
    if not gets_webhooks(shop, left):
        needs(left, "polling")
    order, surplus, _ = switched(shop)
    hear(shop)
    left.pay(surplus)
    rest(shop)
    assert len(shop.cases()) == 1
    assert shop.case_kinds() == ["paid_twice" if left.can("ties_to_paid") else "unconfirmed"]
    left.refund(surplus, order.total)
    rest(shop)
    assert (len(order.history), order.refunds, shop.cases()) == (1, [], [])


@pytest.mark.parametrize("way", ["card", "delayed", "authorise"])
def test_a_failure_at_one_never_touches_an_order_paid_at_the_other(shop, way):
    left = shop.drivers[0]
    if way != "card":
        needs(left, way)
    if (left.name, way) == ("paypal", "authorise"):
        pytest.skip("PayPal's plugin captures as the order is completed: see test_leaving_paypal.py")
    if way == "authorise" and skipped_by_paypal(shop):
        pytest.skip("PayPal's plugin leaves the order unpaid, and beside an authorisation so does the sidecar")
    order, first, _ = switched(shop, way)
    hear(shop)
    # The only writes are those that take the order from PayPal's plugin, or do its work.
    written = left.name == "paypal" or skipped_by_paypal(shop)
    changes, writes = (len(order.history), shop.writes()) if written else (1, [])
    for step in (left.decline, left.abandon) if way == "card" else (left.fail,):
        step(first)
    rest(shop)
    assert (len(order.history), shop.writes(), shop.cases()) == (changes, writes, [])
    assert (order.status in PAID, order.completions) == (True, 1)


def test_an_outage_at_one_neither_touches_nor_delays_an_order_paid_at_the_other(shop):
    left, chosen = shop.drivers
    order, first, second = switched(shop)
    left.decline(first)
    hear(shop)
    left.provider.down = True
    shop.reconcile()
    chosen.refund(second, Decimal("5.00"))
    hear(shop)
    assert (list(shop.outages()), len(order.history), order.refunded, shop.cases()) == ([left.name], 1, 5, [])
    left.provider.heal()
    rest(shop)
    assert (shop.outages(), len(order.history), order.refunded, shop.cases()) == ({}, 1, 5, [])


def after_a_failed_authorisation(shop, *, plugin=True):
    """An order that holds its id, and a checkout that is still open at the other gateway."""
    left, chosen = shop.drivers
    needs(left, "authorise")
    needs(chosen, "ties_to_paid")
    order = shop.store.create_order(payment_method="")
    second = chosen.checkout(order, plugin=plugin)
    first = left.checkout(order, way="authorise")
    left.pay(first)
    left.buyer_returns(order, first)
    hear(shop)
    left.fail(first)
    rest(shop)
    return order, second


def test_the_id_of_a_failed_attempt_on_the_order_does_not_make_the_others_payment_a_second_one(shop):
    order, second = after_a_failed_authorisation(shop)
    shop.store.set_status(order.id, "processing")
    shop.drivers[1].pay(second)
    rest(shop)
    # PayPal's plugin tries to capture on that change, and fails the order again.
    assert shop.case_kinds() == ([] if order.status == "processing" else ["not_applied"])


def test_an_order_paid_in_cash_and_online_is_a_case_though_it_holds_a_failed_attempts_id(shop):
    left, chosen = shop.drivers
    if left.name == "paypal":
        pytest.skip("PayPal's plugin lets no order that it has tried be changed to cash")
    order, second = after_a_failed_authorisation(shop, plugin=chosen.name != "paypal")
    order.payment_method = "cod"
    shop.store.set_status(order.id, "completed")  # which is when cash on delivery counts as paid
    hear(shop)
    shop.drivers[1].pay(second)
    rest(shop)
    assert shop.case_kinds() == ["paid_offline_too"]


def test_a_dispute_over_one_of_two_payments_warns_against_a_refund_and_its_loss_ends_the_matter(shop):
    left = shop.drivers[0]
    needs(left, "ties_to_paid", "dispute", "open_dispute")
    order, surplus, _ = switched(shop)
    hear(shop)
    left.pay(surplus)
    dispute = left.open_dispute(surplus)
    rest(shop)
    assert shop.case_kinds() == ["dispute", "paid_twice"]
    assert any("Give no money back" in case.advice for case in shop.cases())
    left.close_dispute(dispute, won=False)
    rest(shop)
    assert (len(order.history), shop.cases()) == (1, [])
