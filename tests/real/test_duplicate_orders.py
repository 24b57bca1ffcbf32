"""One cart goes through a real checkout twice. The store is as for test_serve.py."""

import os

import pytest

from tests.real.buyer import announce, read, served_shop
from tests.real.classic_checkout import ClassicCheckout
from tests.real.guard_store import api, ok
from tests.real.serving import cases, until

pytestmark = pytest.mark.skipif("WOO_TEST_STRIPE_PORT" not in os.environ, reason="needs a real store and its plugin")


def test_the_second_order_waits_and_refunding_it_in_the_store_ends_the_case(tmp_path):
    with served_shop(tmp_path) as shop:
        first_try, second_try, neighbour = (
            ClassicCheckout(shop.stripe, os.environ["WOO_TEST_PRODUCT"]) for _ in range(3)
        )
        second_try.email = first_try.email.upper()
        placed = []
        for checkout in (first_try, second_try, neighbour):
            order, intent = checkout.place_order(2000)
            shop.stripe.pay(intent)
            announce(shop, "plugin", "sidecar")
            until(lambda: shop.rows("SELECT 1 FROM orders WHERE id = ? AND standing = 'confirmed'", order))  # noqa: B023
            placed.append(order)
        assert cases(shop, placed[1]) == ["duplicate_order"]
        ok(api().post(f"orders/{placed[1]}/refunds", {"amount": "20.00", "api_refund": True}))
        announce(shop, "plugin", "sidecar")
        assert (cases(shop, placed[1]), read(placed[1])["status"]) == ([], "refunded")
        assert [shop.courier.parcels(order) for order in placed] == [1, 0, 1]
