"""The shop's language reaches its notes, alerts, wp-admin and return page."""

import html
import json
import re

import pytest

from sidecar.demo.woo.call import error
from sidecar.language import catalogue
from sidecar.ops.shop_language import shop_language
from sidecar.views import weekly
from tests.pseudo import escaped, speak_pseudo
from tests.shop import DAY, HOUR
from tests.web.test_wp_admin import Admin

STATUS = "/wc/v3/system_status"
NAMES = ("Stripe", "WooCommerce", "wp-admin", "jane")


def speak(shop, locale, **settings):
    """As a stock WooCommerce answers."""
    euro = {"currency": "EUR", "currency_symbol": "&euro;", "currency_position": "right_space"}
    euro |= {"thousand_separator": ".", "decimal_separator": ",", "number_of_decimals": 2}
    shop.store.plugin_routes[STATUS] = lambda: {"environment": {"language": locale}, "settings": euro | settings}


def spoken(shop):
    return shop_language(shop.ctx.config, shop.ctx.ledger.read())


def pay_too_little(shop):
    shop.stripe.pay(shop.payment(order := shop.store.create_order("1240.00"), 100_000))
    shop.deliver()
    shop.wait(HOUR)
    return order


def notes(shop, order):
    return [note for note in shop.ctx.store.notes(order.id) if note.startswith("woo-sidecar:")]


def alerts(shop):
    return [json.loads(row["body"]) for row in shop.rows("SELECT body FROM actions WHERE channel = 'alert'")]


@pytest.mark.parametrize(
    ("locale", "setting", "code"), [("de_DE", None, "de"), ("de_DE", "el", "el"), ("ja", None, "en")]
)
def test_the_language_is_the_stores_unless_it_is_set_and_amounts_are_always_the_stores(
    unstarted, locale, setting, code
):
    speak(unstarted, locale)
    unstarted.settings |= {"language": setting} if setting else {}
    shop = unstarted.restart()
    assert spoken(shop).code == code
    assert "1.240,00\u00a0€" in "".join(notes(shop, pay_too_little(shop)))
    assert "1240.00 EUR" in shop.cases()[0].text  # what commands print


def test_the_store_is_asked_once_a_day_and_a_refusal_keeps_what_it_last_said(unstarted):
    def refuse():
        raise error(403, "woocommerce_rest_cannot_view", "Nein.")

    speak(unstarted, "de_DE")
    (shop := unstarted.restart()).reconcile()
    asked = len(shop.store.requests("GET", "system_status"))
    shop.restart().wait(HOUR)
    shop.reconcile()
    assert len(shop.store.requests("GET", "system_status")) == asked
    shop.store.plugin_routes[STATUS] = refuse
    shop.wait(DAY)
    assert (shop.reconcile().failures, shop.outages(), spoken(shop).code) == ({}, {}, "de")
    assert len(shop.store.requests("GET", "system_status")) == asked + 1


@pytest.mark.parametrize(
    "settings", [{"decimal_separator": ""}, {"decimal_separator": "."}, {"thousand_separator": "0"}]
)
def test_separators_that_would_make_an_amount_misleading_are_not_followed(unstarted, settings):
    speak(unstarted, "en_US", **settings)
    assert "1,240.00 EUR" in "".join(notes(unstarted.restart(), pay_too_little(unstarted)))


def test_a_change_of_language_reaches_the_verdicts_that_wp_admin_already_has(unstarted):
    admin = Admin(unstarted)
    order = pay_too_little(unstarted)
    admin.wait()
    assert "1,240.00 EUR" in str(admin.panel(order)["balance"])
    speak(unstarted, "en_US")
    unstarted.wait(DAY)
    admin.poll()
    assert "1.240,00\u00a0€" in [amount for _, amount in admin.panel(order)["balance"]]


def words_in(sent):
    """All but the fields that the plugin reads as names."""
    if isinstance(sent, dict):
        sent = [part for name, part in sent.items() if name not in ("verdict", "state", "choice", "seal", "token")]
    return " ".join(map(words_in, sent)) if isinstance(sent, list | tuple) else sent if isinstance(sent, str) else ""


def test_a_short_payment_has_no_english_from_the_alert_to_the_closing_note(unstarted, monkeypatch):
    speak_pseudo(monkeypatch)
    shop = unstarted
    shop.settings |= {"public_url": "https://shop.example/sidecar", "alerts": {"urls": ["json://127.0.0.1:9"]}}
    admin = Admin(shop)  # nothing here sends the alerts that are queued
    order = pay_too_little(shop)
    shop.service.watch()
    admin.poll()
    seen = [admin.panel(order), admin.contact["notices"]]
    pressed = admin.press(order, "accept")
    admin.poll()
    shop.wait(HOUR)
    assert (order.status, pressed["answer"]["taken"]) == ("processing", True)
    assert any(re.search(r'cases/1">⟦Case ⟧1</a>', note) for note in notes(shop, order))
    seen += [admin.panel(order), pressed["answer"], [re.sub("<.*?>", "", note) for note in notes(shop, order)]]
    shop.wait(8 * DAY)
    shop.reconcile()
    weekly.queue_if_due(shop.ctx)
    assert len(alerts(shop)) >= 2
    assert escaped(words_in([seen, alerts(shop)]), NAMES) == []


def test_an_outage_is_told_with_no_english(unstarted, monkeypatch):
    speak_pseudo(monkeypatch)
    unstarted.settings["alerts"] = {"urls": ["json://127.0.0.1:9"]}
    (shop := unstarted.restart()).reconcile()
    shop.store.make_read_only()
    shop.paid_order()
    shop.deliver()
    shop.wait(HOUR)
    shop.service.watch()
    assert alerts(shop)
    assert escaped(words_in(alerts(shop)), NAMES) == []


@pytest.mark.parametrize(
    ("browser", "code"),
    [
        ("", "de"),
        ("ja, *;q=0.1", "de"),
        ("el-GR,el;q=0.9,en;q=0.8", "el"),
        ("en;q=0.5, ro", "ro"),
        ("en-US", "en"),
        ("el;q=0", "de"),
    ],
)
def test_the_return_page_follows_the_browser_and_else_the_shop(unstarted, browser, code):
    speak(unstarted, "de_DE")
    order, _ = (shop := unstarted.restart()).paid_order()
    shop.deliver()
    page = shop.session.get(f"{shop.url}/return/{order.id}?key={order.key}", headers={"Accept-Language": browser})
    heading = "Your payment is confirmed"
    assert f'<html lang="{code}">' in page.text
    assert (heading if code == "en" else catalogue.load(code).gettext(heading)) in html.unescape(page.text)
