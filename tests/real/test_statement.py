"""The store's side of a statement, on a real store with a key that can only read."""

import json
import os
import random
import time
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from woocommerce import API

from tests.real.guard_store import URL, Order, api, meta, needs_store, ok
from tests.real.serving import new_stripe, real_shop
from tests.shop import DAY
from tests.store.sites import RealSite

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


@pytest.fixture(scope="module")
def past_day():
    """A day of its own, with orders of every sort on it and around it. Each total is another power of two."""
    noon = datetime(2005, 1, 1, 12, tzinfo=UTC).timestamp() + random.randrange(5000) * DAY
    sorts = [
        ("processing", (0, 0, None), {}),
        ("completed", (-1, 0, 1), {}),
        ("completed", (-2, -1, 0), {}),
        ("processing", (0, 1, None), {}),
        ("on-hold", (0, 0, None), {}),
        ("cancelled", (0, 0, None), {}),
        ("pending", (0, None, None), {}),
        ("completed", (0, 0, 0), {"_wcpay_mode": "test"}),
    ]
    for power, (status, days, marks) in enumerate(sorts):
        item = {"product_id": int(os.environ["WOO_TEST_PRODUCT"]), "total": str(10 * 2**power)}
        body = {"status": status, "payment_method": "bacs", "line_items": [item], "meta_data": meta(**marks)}
        order_id = ok(api().post("orders", body))["id"]
        ok(api().post(f"orders/{order_id}/refunds", {"amount": str(Decimal(2**power) / 100), "api_refund": False}))
        moments = (None if day is None else int(noon + day * DAY) for day in days)
        dates = dict(zip(("date_created", "date_paid", "date_completed"), moments, strict=True))
        ok(api().post(f"sidecar-probe/{order_id}", {"steps": [["in_analytics", dates, int(noon)]]}))
    return str(datetime.fromtimestamp(noon, UTC).date())


@pytest.mark.parametrize(
    ("name", "value", "sales"),
    [
        ("date_type", "date_paid", 190),
        ("date_type", "date_created", 250),
        ("date_type", "date_completed", 40),
        ("excluded_report_order_statuses", ["on-hold", "failed"], 350),
    ],
)
def test_the_stores_side_is_what_analytics_shows(tmp_path, past_day, name, value, sales):
    analytics = API(URL, os.environ["WOO_TEST_KEY"], os.environ["WOO_TEST_SECRET"], version="wc-analytics", timeout=60)
    days = {"after": f"{past_day}T00:00:00", "before": f"{past_day}T23:59:59", "force_cache_refresh": "true"}
    with RealSite(os.environ).setting("wc_admin", name, value), real_shop(tmp_path, grace=1) as shop:
        shop.add_stripe(new_stripe())
        shown = ok(analytics.get("reports/revenue/stats", params=days))["totals"]
        ran = shop.run("statement", "--since", past_day, "--until", past_day, "--json")
    [ours] = json.loads(ran.stdout)["woocommerce"]
    assert Decimal(ours["store_sales"]) == sales
    assert Decimal(ours["store_sales"]) + Decimal(ours["store_refunds"]) == round(Decimal(shown["total_sales"]), 2)
