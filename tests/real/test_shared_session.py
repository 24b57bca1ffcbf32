"""One Checkout Session for two orders, stamped by the real Stripe plugin. The store is test_serve.py's."""

import os

import pytest

from tests.real.buyer import Buyer, announce, effects, read, served_shop
from tests.real.guard_store import NOTHING, api, ok
from tests.real.serving import cases, until

pytestmark = pytest.mark.skipif("WOO_TEST_STRIPE_PORT" not in os.environ, reason="needs a real store and its plugin")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with served_shop(tmp_path_factory.mktemp("real")) as shop:
        yield shop


@pytest.mark.parametrize("listeners", [("plugin", "sidecar"), ("sidecar",)], ids=["plugin finishes", "it never does"])
def test_the_order_that_replaced_a_declined_one_is_paid_and_shipped(shop, listeners):
    buyer = Buyer(shop.stripe)
    buyer.add(os.environ["WOO_TEST_PRODUCT"])
    first, intent = buyer.place_order()
    shop.stripe.decline(intent)
    announce(shop, "sidecar")
    until(lambda: shop.rows("SELECT 1 FROM payments WHERE id = ? AND order_ref IS NOT NULL", intent))
    buyer.add(os.environ["WOO_TEST_PRODUCT"])
    second, same_intent = buyer.place_order()
    assert (second != first, same_intent) == (True, intent)
    charge = shop.stripe.pay(intent)
    announce(shop, *listeners)
    if read(first)["status"] == "processing":  # on posts storage the plugin itself takes the older order
        until(lambda: shop.rows("SELECT 1 FROM cases"))  # at a first start, the store's recent orders are read first
        assert (os.environ["WOO_TEST_STORAGE"], cases(shop, first)) == ("posts", ["wrong_amount"])
        [case] = shop.rows("SELECT advice FROM cases WHERE state = 'open' AND payment = ?", f"stripe:{intent}")
        assert case["advice"].startswith(f"Unpaid order #{second} ")
        assert shop.run("detach", intent).returncode == 0
        ok(api().post(f"orders/{first}", {"status": "cancelled"}))
        until(lambda: shop.courier.parcels(second))
        assert (cases(shop, first), cases(shop, second), shop.courier.got(first)) == ([], [], [])
        assert (read(second)["status"], shop.stripe.charge_of(intent)["amount_refunded"]) == ("processing", 0)
        return
    until(lambda: shop.courier.parcels(second))
    assert (cases(shop, first), cases(shop, second)) == ([], [])
    assert (read(first)["status"], effects(first), shop.courier.got(first)) == ("pending", NOTHING, [])
    paid, notes = read(second), str(ok(api().get(f"orders/{second}/notes")))
    assert (paid["status"], paid["transaction_id"], effects(second)["completions"]) == ("processing", charge, 1)
    assert (shop.courier.got(second), "woo-sidecar:" in notes) == (["order.paid"], "plugin" not in listeners)
    ok(api().post(f"orders/{second}/refunds", {"amount": "2.00", "api_refund": True}))
    assert shop.stripe.charge_of(intent)["amount_refunded"] == 200
