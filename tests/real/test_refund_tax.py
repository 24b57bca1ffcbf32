"""The tax in the sidecar's refund records, as a real store's Analytics reports it."""

import os
import random
import time
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from woocommerce import API

from tests.real.guard_store import URL, api, needs_store, ok
from tests.real.serving import new_stripe, real_shop
from tests.shop import DAY
from tests.store.sites import RealSite

pytestmark = needs_store
ADDRESS = {"country": "DE", "email": "buyer@example.com"}


@pytest.fixture(scope="module", autouse=True)
def _german_vat():
    with RealSite(os.environ).setting("general", "calc_taxes", "yes"):
        rates = [
            ok(api().post("taxes", {"country": "DE", "rate": rate, "name": "VAT", "class": name, "shipping": True}))
            for name, rate in (("standard", "19"), ("reduced-rate", "7"))
        ]
        yield
        for rate in rates:
            ok(api().delete(f"taxes/{rate['id']}", params={"force": "true"}))


@pytest.fixture
def shop(tmp_path):
    with real_shop(tmp_path, grace=0) as shop:
        shop.add_stripe(new_stripe())
        yield shop.restart()


def item(price, quantity=1, **fields):
    body = {"name": "Taxed", "regular_price": price, "manage_stock": True, "stock_quantity": 10} | fields
    return {"product_id": ok(api().post("products", body))["id"], "quantity": quantity}


class Sale:
    """An order that the sidecar has marked paid."""

    def __init__(self, shop, *items, **fields):
        body = {"billing": ADDRESS, "shipping": ADDRESS, "line_items": items, **fields}
        self.shop, self.order = shop, ok(api().post("orders", body))
        self.id, cents = self.order["id"], int(Decimal(self.order["total"]) * 100)
        self.payment = shop.stripe.create_payment(
            cents, "eur", {"order_id": self.id, "order_key": self.order["order_key"]}
        )
        shop.stripe.pay(self.payment)
        shop.deliver()
        self.noon = int(datetime(1990, 1, 1, 12, tzinfo=UTC).timestamp() + random.randrange(5000) * DAY)

    def refund(self, cents=None):
        before = len(self.read()["refunds"])
        self.shop.stripe.refund(self.payment, cents)
        self.shop.deliver()
        deadline = time.time() + 30
        while len(self.read()["refunds"]) == before:
            assert time.time() < deadline, self.shop.rows("SELECT * FROM actions")
            time.sleep(0.5)
            self.shop.settle()

    def read(self):
        return ok(api().get(f"orders/{self.id}"))

    def report(self, name):
        """Analytics' totals, with the order and its refunds moved to a day of their own."""
        dates = dict.fromkeys(("date_created", "date_paid"), self.noon)
        ok(api().post(f"sidecar-probe/{self.id}", {"steps": [["in_analytics", dates, self.noon]]}))
        day, keys = (
            datetime.fromtimestamp(self.noon, UTC).date(),
            (os.environ[f"WOO_TEST_{n}"] for n in ("KEY", "SECRET")),
        )
        days = {"after": f"{day}T00:00:00", "before": f"{day}T23:59:59", "force_cache_refresh": "true"}
        totals = ok(API(URL, *keys, version="wc-analytics", timeout=60).get(f"reports/{name}/stats", params=days))
        return {key: round(Decimal(value), 2) for key, value in totals["totals"].items() if key != "segments"}

    def tax_owed(self):
        """By the Taxes report: on the goods, and on shipping."""
        totals = self.report("taxes")
        return f"{totals['order_tax'] + 0}", f"{totals['shipping_tax'] + 0}"

    def stock(self):
        return [ok(api().get(f"products/{line['product_id']}"))["stock_quantity"] for line in self.order["line_items"]]


def everything(shop):
    """Two rates, a free gift, shipping and a fee: 47.00 and 7.73 of tax."""
    return Sale(
        shop,
        item("10", 3),
        item("10", tax_class="reduced-rate"),
        item("0"),
        shipping_lines=[{"method_id": "flat_rate", "total": "5.00"}],
        fee_lines=[{"name": "Wrapping", "total": "2.00", "tax_status": "taxable"}],
    )


def test_a_full_refund_reverses_the_tax_of_items_shipping_and_fees_and_restocks_nothing(shop):
    sale = everything(shop)
    assert sale.tax_owed() == ("6.78", "0.95")
    sale.refund()
    assert sale.tax_owed() == ("0.00", "0.00")
    revenue = sale.report("revenue")
    assert (revenue["taxes"], revenue["shipping"], revenue["net_revenue"], revenue["total_sales"]) == (0, 0, 0, 0)
    assert (sale.read()["status"], sale.stock(), shop.cases()) == ("refunded", [7, 9, 9], [])


def test_half_reverses_half_and_the_rest_reverses_the_rest(shop):
    sale = Sale(shop, item("20"))
    sale.refund(1190)
    revenue = sale.report("revenue")
    assert (sale.tax_owed(), revenue["taxes"], revenue["net_revenue"]) == (("1.90", "0.00"), Decimal("1.90"), 10)
    sale.refund()
    # The Revenue report's other columns count the last of several refunds as the whole order, whoever records it.
    assert sale.report("revenue")["total_sales"] == 0
    assert (sale.tax_owed(), sale.read()["status"], sale.stock()) == (("0.00", "0.00"), "refunded", [9])


def test_a_part_of_two_rates_is_left_to_do_and_the_rest_reverses_all(shop):
    sale = everything(shop)
    sale.refund(500)
    notes = [note["note"] for note in ok(api().get(f"orders/{sale.id}/notes"))]
    assert (sale.tax_owed(), sum("tax on this refund is left to do" in note for note in notes)) == (("6.78", "0.95"), 1)
    sale.refund()
    assert (sale.tax_owed(), sale.read()["status"]) == (("0.00", "0.00"), "refunded")


@pytest.mark.parametrize("rounds_at_subtotal", ["no", "yes"])
def test_prices_that_include_tax_leave_no_cent_behind(shop, rounds_at_subtotal):
    site = RealSite(os.environ)
    with site.setting("tax", "tax_round_at_subtotal", rounds_at_subtotal):
        lines = [item("1") | {"subtotal": net, "total": net} for net in ("8.394958", "4.159664", "1.672269")]
        discount = {"name": "Discount", "total": "-1.00", "tax_status": "taxable"}
        sale = Sale(shop, *lines, shipping_lines=[{"method_id": "flat_rate", "total": "4.12"}], fee_lines=[discount])
        before = sum(map(Decimal, sale.tax_owed()))
        sale.refund(595)
        assert before - sum(map(Decimal, sale.tax_owed())) == Decimal("0.95")
        sale.refund()
        assert (sale.tax_owed(), sale.read()["status"]) == (("0.00", "0.00"), "refunded")


def test_a_part_refund_leaves_the_buyer_their_downloads(shop):
    file = {"name": "Guide", "file": f"{URL}/wp-content/uploads/woocommerce_uploads/guide.pdf"}
    name = f"reader{random.randrange(10**9)}"
    buyer = ok(api().post("customers", {"email": f"{name}@example.com", "username": name, "password": name}))["id"]
    guide = item("20", virtual=True, downloadable=True, downloads=[file])
    sale = Sale(shop, guide, customer_id=buyer, shipping_lines=[{"method_id": "flat_rate", "total": "5.00"}])
    sale.refund(238)
    assert (sale.tax_owed(), len(ok(api().get(f"customers/{buyer}/downloads")))) == (("3.80", "0.57"), 1)
