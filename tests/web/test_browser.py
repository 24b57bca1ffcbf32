"""The main flows in real Chromium, directly and through a proxy that strips a prefix."""

import re
import threading

import pytest
from playwright.sync_api import expect
from werkzeug.exceptions import NotFound
from werkzeug.middleware.http_proxy import ProxyMiddleware
from werkzeug.serving import make_server

from tests.shop import HOUR, MINUTE
from tests.web.chromium import press, sign_in
from tests.web.owner import (
    PAGES,
    PASSWORD,
    cancelled_but_paid,
    charged_by_phone,
    disputed,
    refuse_writes,
    shipped_by_plugin,
)


@pytest.fixture(params=["directly", "under a prefix"])
def address(request, shop, courier):
    proxy = make_server("127.0.0.1", 0, NotFound(), threaded=True)
    public = shop.settings["public_url"] = f"http://127.0.0.1:{proxy.port}/shop/sidecar"
    proxy.app = ProxyMiddleware(NotFound(), {"/shop/sidecar": {"target": shop.restart().url, "remove_prefix": True}})
    threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
    yield shop.url if request.param == "directly" else public
    proxy.shutdown()


def test_an_owner_settles_cases_finds_an_order_exports_and_uses_the_brake(shop, courier, address, page):
    [order] = cancelled_but_paid(shop)
    sign_in(page, f"{address}/cases/1")
    folder = "/shop/sidecar" if "/shop" in address else "/"
    assert {cookie["path"] for cookie in page.context.cookies()} == {folder}
    page.get_by_label("Note").fill("Still wanted")
    press(page, "Reinstate as paid")
    shop.wait(MINUTE)
    expect(page.get_by_text("The order is processing")).to_be_visible(timeout=30_000)  # it reloads by itself
    assert (order.completions, courier.parcels(order.id)) == (1, 1)

    page.get_by_role("searchbox").fill(f"#{order.id}")
    page.keyboard.press("Enter")
    expect(page.locator(".timeline")).to_contain_text("Still wanted")

    cancelled_but_paid(shop, 2)
    press(page, "Cases", "link")
    page.get_by_label("Tick all").check()
    press(page, "Dismiss ticked")
    assert shop.cases() == []

    press(page, "Activity", "link")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert "Marked the order paid" in download.value.path().read_text()

    press(page, "Overview", "link")
    press(page, "Pause")
    waited = shipped_by_plugin(shop)
    shop.wait(10 * MINUTE)
    press(page, "Resume")
    press(page, "Stay paused and see the list", "link")
    page.go_back()
    press(page, "Resume and send those chosen")
    shop.wait(MINUTE)
    assert courier.parcels(waited.id) == 1

    press(page, "Sign out")
    assert page.url == f"{address}/login"


def test_an_owner_goes_from_a_deadline_to_dismissing_and_reopening_all_that_match(shop, page):
    disputed(shop)
    cancelled_but_paid(shop, 27)
    sign_in(page, shop.url)
    press(page, "Dispute", "link")
    expect(page.get_by_text("Answer at Stripe by")).to_be_visible()

    press(page, "Cases", "link")
    page.get_by_label("Kind").select_option(label="Money for a cancelled order (27)")
    press(page, "Filter")
    page.get_by_text("All 27 that match").click()
    press(page, "Dismiss all 27")
    assert shop.case_kinds() == ["dispute"]

    press(page, "Overview", "link")
    expect(page.locator(".tallies")).to_contain_text("Dismissed but still wrong 27 540.00 EUR")
    press(page, "Dismissed but still wrong", "link")
    page.get_by_label("Tick all").check()
    press(page, "Reopen ticked")
    assert len(shop.cases()) == 26


def test_a_note_outlasts_a_sign_in_and_the_suggested_payment_is_attached(shop, address, page):
    _, intent = charged_by_phone(shop)
    sign_in(page, f"{address}/cases/1")
    page.get_by_label("Note").fill("Same buyer")
    shop.clock.now += 13 * HOUR
    press(page, f"Attach {intent}")
    expect(page.get_by_text("nothing was done")).to_be_visible()
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(page.get_by_label("Note")).to_have_value("Same buyer")
    press(page, f"Attach {intent}")
    shop.settle()
    page.reload()
    expect(page.locator("main")).to_contain_text(re.compile("The order and the gateway agree.*Same buyer", re.DOTALL))


def test_an_owner_sees_what_is_failing_and_goes_from_an_unmatched_payment_to_its_case(shop, page):
    shop.stripe.pay(shop.stripe.create_payment(500, "eur", {"order_id": 77, "site_url": shop.store.url}))
    shop.deliver()
    shop.wait(HOUR)
    refuse_writes(shop)
    shop.paid_order()
    shop.deliver()
    sign_in(page, shop.url)
    press(page, "Failing", "link")
    expect(page.get_by_text("Could not mark the order paid")).to_be_visible()
    press(page, "Unmatched", "link")
    press(page, "Case 1", "link")  # it must lie above the link of its whole row
    expect(page.get_by_role("heading", level=1)).to_contain_text("Paid with no order")


def test_a_choice_that_must_wait_says_why_and_the_page_stops_reloading(shop, page):
    shop.stripe.authorise(shop.payment(shop.store.create_order("20.00"), 1900))
    shop.deliver()
    sign_in(page, f"{shop.url}/cases/1")
    press(page, "Accept the amount")
    shop.settle()
    expect(page.locator("[data-pending]")).to_have_count(0, timeout=30_000)
    expect(page.get_by_text("It waits for you to capture")).to_be_visible()


def test_every_page_fits_a_small_phone_and_loads_nothing_from_elsewhere(shop, page):
    shop.paid_order("1234567.89")
    cancelled_but_paid(shop, number="INV-2027-0000000000000000000000000001")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 320, "height": 640})
    sign_in(page, shop.url)
    for path in (*PAGES, "/cases/1", "/timeline/1", "/timeline/2"):
        page.goto(shop.url + path)
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path
    assert all(url.startswith(shop.url) for url in asked)
