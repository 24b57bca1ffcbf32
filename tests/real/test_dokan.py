"""A cart that the real Dokan splits between two vendors.

The store is as for test_serve.py, with Dokan active. WOO_TEST_DOKAN_PRODUCTS names two vendors' products, of 20.00
and 30.00, with a comma between them.
"""

import os

import pytest

from tests.real.buyer import Buyer, announce, effects, read, served_shop
from tests.real.guard_store import api, ok
from tests.real.serving import cases, until

pytestmark = pytest.mark.skipif("WOO_TEST_DOKAN_PRODUCTS" not in os.environ, reason="needs a real store with Dokan")
BOTH, MISSED = ("plugin", "sidecar"), ("sidecar",)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with served_shop(tmp_path_factory.mktemp("real")) as shop:
        yield shop


def bought(shop, listeners):
    """The parent and its two sub-orders, once the courier has heard of them, and their payment."""
    buyer = Buyer(shop.stripe)
    for product in os.environ["WOO_TEST_DOKAN_PRODUCTS"].split(","):
        buyer.add(product)
    parent, intent = buyer.place_order()
    children = {order["total"]: order["id"] for order in ok(api().get("orders", params={"parent": parent}))}
    shop.stripe.pay(intent)
    announce(shop, *listeners)
    until(lambda: shop.courier.parcels(parent))
    return (parent, children["20.00"], children["30.00"]), intent


def statuses(family):
    return [read(order)["status"] for order in family]


def all_cases(shop, family):
    """The plugin's head start is waited out only once."""
    no_wait = -shop.settings["store"]["grace_seconds"]
    return cases(shop, family[0]) + [kind for child in family[1:] for kind in cases(shop, child, longer=no_wait)]


@pytest.mark.parametrize("listeners", [BOTH, MISSED], ids=["plugin finishes", "it never does"])
def test_a_split_order_is_paid_once_and_the_courier_hears_once(shop, listeners):
    family, _ = bought(shop, listeners)
    assert (all_cases(shop, family), statuses(family)) == ([], ["processing"] * 3)
    assert [shop.courier.got(order) for order in family] == [["order.paid"], [], []]
    assert effects(family[0])["completions"] == 1
    assert {order["id"] for order in ok(api().get("orders", params={"parent": family[0]}))} == set(family[1:])
    assert [effects(child)["emails"].count("dokan_vendor_new_order") for child in family[1:]] == [1, 1]


@pytest.mark.parametrize("listeners", [BOTH, MISSED], ids=["plugin hears", "it does not"])
def test_a_dispute_holds_the_parent_and_names_the_sub_orders_that_dokan_leaves_going(shop, listeners):
    family, intent = bought(shop, listeners)
    dispute = shop.stripe.open_dispute(intent)
    announce(shop, *listeners)
    until(lambda: statuses(family[:1]) == ["on-hold"])
    assert (all_cases(shop, family), statuses(family)) == (["dispute"], ["on-hold", "processing", "processing"])
    [case] = shop.rows("SELECT advice FROM cases WHERE state = 'open' AND payment = ?", f"stripe:{intent}")
    shop.stripe.win_dispute(dispute)
    announce(shop, *listeners)
    until(lambda: "order.released" in shop.courier.got(family[0]))
    assert (all_cases(shop, family), statuses(family)) == ([], ["processing"] * 3)
    assert [shop.courier.got(order) for order in family] == [["order.paid", "order.held", "order.released"], [], []]
    assert all(f"#{child}" in case["advice"] for child in family[1:]), case


def test_a_refund_made_at_stripe_is_recorded_and_a_shipped_sub_order_stays_shipped(shop):
    family, intent = bought(shop, BOTH)
    ok(api().post(f"orders/{family[2]}", {"status": "completed"}))
    shop.stripe.refund(intent, 500)
    announce(shop, "sidecar")
    until(lambda: read(family[0])["refunds"])
    assert (all_cases(shop, family), statuses(family)) == ([], ["processing", "processing", "completed"])


def test_a_refund_recorded_on_a_sub_order_is_not_recorded_again(shop):
    family, intent = bought(shop, BOTH)
    ok(api().post(f"orders/{family[1]}/refunds", {"amount": "20.00", "api_refund": False}))
    shop.stripe.refund(intent, 2000)
    announce(shop, "sidecar")
    assert (all_cases(shop, family), statuses(family)) == ([], ["processing", "refunded", "processing"])
    assert [len(read(order)["refunds"]) for order in family] == [0, 1, 0]
