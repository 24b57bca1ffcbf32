"""The main flows in real Chromium, directly and through a proxy that strips a prefix."""

import os
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.exceptions import NotFound
from werkzeug.middleware.http_proxy import ProxyMiddleware
from werkzeug.serving import make_server

from tests.shop import MINUTE
from tests.web.owner import PAGES, PASSWORD, cancelled_but_paid, shipped_by_plugin

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
    "--disable-gpu",
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium and "CI" not in os.environ:
        pytest.skip("chromium is not on PATH")
    assert chromium, "CI needs chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def page(browser):
    """A page on which any failed request, blocked style or script error fails the test."""
    with browser.new_context() as context:
        page, errors = context.new_page(), []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error.message))
        yield page
    assert errors == []


@pytest.fixture(params=["directly", "under a prefix"])
def address(request, shop, courier):
    proxy = make_server("127.0.0.1", 0, NotFound(), threaded=True)
    public = shop.settings["public_url"] = f"http://127.0.0.1:{proxy.port}/shop/sidecar"
    proxy.app = ProxyMiddleware(NotFound(), {"/shop/sidecar": {"target": shop.restart().url, "remove_prefix": True}})
    threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
    yield shop.url if request.param == "directly" else public
    proxy.shutdown()


def sign_in(page, url):
    page.goto(url)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()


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
    press(page, "Resume and send them")
    shop.wait(MINUTE)
    assert courier.parcels(waited.id) == 1

    press(page, "Sign out")
    assert page.url == f"{address}/login"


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
