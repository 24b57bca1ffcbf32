"""The dashboard with the real catalogues, and a shop's own way of writing amounts."""

from urllib.parse import quote

import pytest

from sidecar.language import catalogue
from tests.language.test_edges import speak
from tests.shop import DAY
from tests.web.chromium import sign_in
from tests.web.owner import PAGES, charged_by_phone, disputed, paid_short

TOO_WIDE = """() => [...document.querySelectorAll('body *')]
    .filter(each => each.checkVisibility() && each.getBoundingClientRect().right > innerWidth + 1)
    .map(each => each.outerHTML.slice(0, 80))"""


def start_speaking(shop, locale, **settings):
    speak(shop, locale, **settings)
    shop.wait(DAY)
    shop.reconcile()


def test_every_language_fits_a_phone(shop, page):
    order, _ = paid_short(shop)
    disputed(shop)
    charged_by_phone(shop)
    page.set_viewport_size({"width": 360, "height": 640})
    sign_in(page, shop.url)
    for code in catalogue.translations():
        start_speaking(shop, code)
        page.set_extra_http_headers({"Accept-Language": code})
        for path in (*PAGES[:7], "/cases/1", "/cases/3", "/timeline/2", f"/return/{order.id}?key={order.key}"):
            page.goto(shop.url + path)
            assert (page.locator("html").get_attribute("lang"), page.evaluate(TOO_WIDE)) == (code, []), path


@pytest.mark.parametrize(
    ("symbol", "position", "shown"),
    [
        ("&euro;", "right_space", "1.240,00\u00a0€"),
        ("lei", "right_space", "1.240,00\u00a0lei"),
        ("kr.", "left", "kr.1.240,00"),
    ],
)
def test_an_order_is_found_by_its_amount_as_the_page_shows_it(shop, owner, symbol, position, shown):
    start_speaking(shop, "fr_FR", currency_symbol=symbol, currency_position=position)
    order, _ = shop.paid_order("1240.00")
    shop.deliver()
    assert shown in owner.open("/orders").text
    assert f"Order {order.number} " in owner.read(f"/orders?q={quote(shown)}")


def test_the_export_of_a_german_shop_is_as_any_other(shop, owner):
    start_speaking(shop, "de_DE")
    _, intent = shop.paid_order("1240.00")
    shop.deliver()
    assert "1.240,00 €" in owner.read("/activity/changes")
    said = f"Marked the order paid. Stripe payment {intent} (1240.00 EUR) succeeded."
    assert f'"pay","1240.00","EUR","stripe:{intent}","{said}"' in owner.open("/changes.csv").text
