"""The store's side of a statement, on a real store with a key that can only read."""

import json
import os
import time
from datetime import UTC, datetime

from tests.real.guard_store import Order, api, needs_store, ok
from tests.real.serving import new_stripe, real_shop

pytestmark = needs_store


def test_sales_and_refunds_are_set_beside_the_gateways(tmp_path):
    with real_shop(tmp_path, grace=1) as shop:
        shop.add_stripe(new_stripe())
        shop.settings["store"] |= {
            "consumer_key": os.environ["WOO_TEST_READ_KEY"],
            "consumer_secret": os.environ["WOO_TEST_READ_SECRET"],
        }
        plain, refunded, only_recorded, unfinished = orders = [Order() for _ in range(4)]
        for order in orders:
            payment = shop.stripe.create_payment(
                2000, "eur", {"order_id": order.id, "order_key": order.created["order_key"]}
            )
            shop.stripe.pay(payment)
            if order is not unfinished:
                ok(api().post(f"orders/{order.id}", {"set_paid": True}))
            if order is refunded:
                shop.stripe.refund(payment, 550)
            if order in (refunded, only_recorded):
                ok(api().post(f"orders/{order.id}/refunds", {"amount": "5.50", "api_refund": False}))
        ran = shop.run("statement", "--since", str(datetime.fromtimestamp(time.time() - 86400, UTC).date()), "--json")
    assert ran.returncode == 0, ran.stderr
    found, sides = json.loads(ran.stdout), ("gateway_sales", "store_sales", "gateway_refunds", "store_refunds")
    assert {row["order_id"] for row in found["rows"]} == {order.id for order in orders}
    ours = (difference for difference in found["differences"] if difference["order_id"] >= plain.id)
    assert {difference["order_id"]: [difference[side] for side in sides] for difference in ours} == {
        only_recorded.id: ["20.00", "20.00", "0.00", "-5.50"],
        unfinished.id: ["20.00", "0.00", "0.00", "0.00"],
    }
