"""The dashboard and the return page in Chromium, with `serve` on a real store."""

import os
import random
import time
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.real.guard_store import Order, api, needs_store, ok
from tests.real.serving import new_stripe, real_shop, until
from tests.shop import DAY
from tests.store.sites import RealSite
from tests.web.chromium import browser, page, press, sign_in  # noqa: F401
from tests.web.conftest import QUICK_HASH

pytestmark = needs_store
PATIENCE = 60_000


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with real_shop(tmp_path_factory.mktemp("real"), grace=1) as shop:
        shop.add_stripe(new_stripe())
        shop.settings |= {"dashboard": {"password_hash": QUICK_HASH}, "reconcile": {"every_seconds": 5}}
        shop.serve()
        until(lambda: shop.rows("SELECT * FROM state WHERE key = 'reconciled_at'"))
        yield shop


def pay(shop, order, days_ago=0):
    """As a shop without a plugin does, so the order holds no id of the payment."""
    shop.stripe.clock = lambda: time.time() - days_ago * DAY
    payment = shop.stripe.create_payment(2000, "eur", {"order_id": order.id, "order_key": order.created["order_key"]})
    shop.stripe.pay(payment)
    shop.stripe.clock = time.time
    return payment


def says(page, text):  # noqa: F811
    expect(page.get_by_role("main").or_(page.get_by_role("status")).first).to_contain_text(text, timeout=PATIENCE)


def test_an_old_order_is_found_by_a_pasted_line_and_checked_without_a_reload(shop, page):  # noqa: F811
    order = Order()
    ok(
        api().post(
            f"sidecar-probe/{order.id}", {"steps": [["in_analytics", {"date_created": int(time.time()) - 90 * DAY}, 0]]}
        )
    )
    pay(shop, order, days_ago=89)
    sign_in(page, f"{shop.url}/orders?q=%23{order.id}+Erika+Muster+Pending+payment")
    shown = []
    page.on(
        "response",
        lambda answer: answer.ok and "html" in answer.headers["content-type"] and shown.append(answer.text()),
    )
    with page.expect_navigation():
        page.get_by_role("button", name="Check it now").or_(page.get_by_role("button", name="Recheck")).click()
    says(page, "Paid, but not marked paid")
    assert shown
    assert not [text for text in shown if "is due" in text or "no payment found" in text]


def test_a_stray_payment_is_suggested_attached_and_pays_its_order(shop, page):  # noqa: F811
    cents = random.randrange(1000, 9000)
    order_id = RealSite(os.environ).create(total=f"{cents / 100:.2f}", payment_method="stripe")
    shop.stripe.pay(stray := shop.stripe.create_payment(cents, "eur", {}))
    until(lambda: shop.rows(f"SELECT * FROM payments WHERE id = '{stray}'"))
    sign_in(page, f"{shop.url}/orders?q=Nr.+{order_id}")
    press(page, f"Attach {stray}")
    press(page, f"Attach it to order {order_id}")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Order {order_id} Paid", timeout=PATIENCE)


def test_a_buyer_whose_dispute_was_lost_is_not_asked_to_pay(shop, page):  # noqa: F811
    payment = pay(shop, order := Order())
    page.goto(f"{shop.url}/return/{order.id}?key={order.created['order_key']}")
    says(page, "Your payment is confirmed")
    shop.stripe.lose_dispute(shop.stripe.open_dispute(payment))
    ok(api().post(f"orders/{order.id}", {"status": "failed"}))
    until(lambda: "payment was returned" in page.reload().text())
    expect(page.get_by_role("link")).to_have_text("Go to the shop")


def test_the_statement_and_a_payout_download_with_the_shops_decimal_comma(shop, page):  # noqa: F811
    order = Order()
    shop.stripe.get(shop.stripe.charge_of(pay(shop, order))["balance_transaction"])["available_on"] = 0
    shop.stripe.pay(topped_up := shop.stripe.create_payment(9000, "eur", {}))  # or a dispute's cost leaves nothing
    shop.stripe.get(shop.stripe.charge_of(topped_up)["balance_transaction"])["available_on"] = 0
    payout, today = shop.stripe.pay_out(), str(datetime.now(UTC).date())
    with RealSite(os.environ).setting("general", "price_decimal_sep", ","):
        sign_in(page, f"{shop.url}/statement")
        for label in ("From", "To"):
            page.get_by_label(label, exact=True).fill(today)
        press(page, "Show these days")
        for name in (f"statement-{today}-to-{today}", f"payout-{payout}"):
            with page.expect_download(timeout=PATIENCE) as download:
                page.get_by_role("link", name="Download CSV with decimal comma").click(timeout=PATIENCE)
            assert download.value.suggested_filename == f"{name}.csv"
            assert ";20,00;-0,55;19,45;" in download.value.path().read_text()
            if name.startswith("statement"):
                page.get_by_role("row").filter(has_text=payout).get_by_role("link").click()
    says(page, f"payment for order {order.id}")
