"""Every page of a busy shop, in a language that marks each translated word."""

import html
import re
from gettext import NullTranslations
from urllib.parse import urljoin, urlsplit

import pytest
import requests

from sidecar import language
from sidecar.engine import commands
from sidecar.language import Language
from sidecar.language.numbers import NumberFormat
from tests.pseudo import Marking, escaped, speak_pseudo
from tests.shop import DAY, HOUR, MINUTE
from tests.web import owner as troubles
from tests.web.test_combining import split
from tests.web.test_coverage import sell
from tests.web.test_statement_page import ask, finished

NAMES = ("Stripe", "courier", "order.paid", "Shop manager")  # these come from outside


def english_on(page):
    """What a person sees, or hears from a screen reader. Commands stay English."""
    spoken = re.findall(r'(?:aria-label|placeholder|data-column|title)="([^"]*)"', page.text)
    seen = re.sub(r"<[^>]+>", " ", re.sub(r"<code>.*?</code>", " ", page.text))
    shown = html.unescape(" ".join((seen, *spoken)))
    return escaped(re.sub(r"`[^`]*`|\b[a-z_]+(\.[a-z_]+)+ \(evt_", " 0", shown), NAMES)


def walk(owner, *starts):
    """The pages that links lead to."""
    waiting, seen = [owner.shop.url + path for path in starts], set()
    while waiting:
        if (url := waiting.pop()) in seen:
            continue
        seen.add(url)
        yield (page := owner.get(url))
        links = (urljoin(page.url, html.unescape(link)) for link in re.findall(r'<a [^>]*href="([^"]+)"', page.text))
        waiting += [link for link in links if is_a_page(link, owner.shop.url)]


def is_a_page(link, home):
    return link.startswith(f"{home}/") and "." not in urlsplit(link).path and "again=" not in link


def assert_translated(pages):
    pages = list(pages)
    assert all('<html lang="el">' in page.text for page in pages)
    assert {page.url: english for page in pages if (english := english_on(page))} == {}
    return {urlsplit(page.url).path for page in pages}


@pytest.fixture
def busy(shop, courier):
    troubles.given_up(shop)
    troubles.shipped_by_plugin(shop)
    troubles.disputed(shop)
    troubles.paid_short(shop)
    troubles.cancelled_but_paid(shop, 3)
    troubles.charged_by_phone(shop)
    _, intent = shop.paid_order()
    shop.deliver()
    shop.stripe.refund(intent, 500)
    shop.stripe.pay(shop.stripe.create_payment(4200, "eur", {"order_id": 99999}))
    shop.deliver()
    for method in ("cod", "", "bacs"):
        sell(shop, method)
    shop.wait(2 * HOUR)
    shop.reconcile()
    commands.act(shop.ctx, next(case.id for case in shop.cases() if case.kind == "paid_after_cancel"), "dismiss")
    return shop


def test_no_page_of_a_busy_shop_has_english_of_ours(busy, owner, monkeypatch):
    speak_pseudo(monkeypatch)
    owner.open("/")
    searches = [f"/orders?q={text}" for text in ("20.00", "424242", "po_nothing1", busy.store.create_order().number)]
    paths = assert_translated(walk(owner, "/", "/cases?q=0", "/resume", *searches))
    assert paths >= {*troubles.PAGES, "/cases/1", "/timeline/1"}

    listed, case = owner.open("/cases"), owner.open("/cases/1")
    answers = [
        owner.submit(listed, "/cases", every="dismiss"),
        owner.submit(listed, "/cases", choice="dismiss"),
        owner.submit(listed, "/cases", choice="retry", case="1"),
        owner.submit(case, "/cases/1", choice="reopen"),
        owner.submit(case, "/pause"),
    ]
    troubles.shipped_by_plugin(busy)
    busy.paid_order()
    busy.deliver()
    busy.wait(10 * MINUTE)
    busy.store.maintenance(503)
    busy.reconcile()
    assert_translated([*answers, *walk(owner, "/", "/resume")])


def test_combining_and_attaching_have_no_english_of_ours(shop, owner, monkeypatch):
    first, second = split(shop)
    shop.stripe.pay(stray := shop.stripe.create_payment(2000, "eur", {}))
    shop.reconcile()
    speak_pseudo(monkeypatch)
    case, combining = owner.open("/cases/1"), f"/combine/{shop.cases()[0].order_ref}"
    pages = [case, owner.submit(case, "/attach", payment=stray, order=second.number)]
    pages += [owner.submit(case, combining, others=number) for number in (first.number, "999")]
    assert ("Attach this payment" in pages[1].text, "/confirm" in pages[2].text) == (True, True)
    pages.append(owner.submit(case, "/cases/1", choice=re.search(r'value="(combine:\d+)"', case.text)[1]))
    shop.settle()
    assert_translated([*pages, *walk(owner, "/orders")])


def test_no_page_of_a_statement_has_english_of_ours(shop, owner, monkeypatch):
    troubles.shipped_by_plugin(shop)
    troubles.disputed(shop)
    troubles.paid_short(shop)
    shop.stripe.pay(shop.stripe.create_payment(4200, "eur", {}))
    sell(shop, "cod")
    shop.clock.now += 10 * DAY
    shop.stripe.pay_out()
    shop.clock.now += 15 * DAY
    speak_pseudo(monkeypatch)
    ask(owner)
    finished(owner)
    statement = owner.open("/statement")
    payout = re.search(r'href="\.(/payouts/\w+)"', statement.text)[1]
    owner.open(payout)
    assert "Its rows" in finished(owner, payout)
    assert_translated([statement, owner.open(payout), ask(owner, since="2027-03-01", until="2027-01-01")])


def test_the_pages_that_refuse_have_no_english_of_ours(shop, owner, monkeypatch):
    speak_pseudo(monkeypatch)
    owner.open("/")
    pages = [
        requests.get(f"{shop.url}/login?unsent=1"),
        requests.post(f"{shop.url}/login", {"password": "wrong"}),
        owner.get(f"{shop.url}/nowhere"),
        owner.get(f"{shop.url}/cases/7"),
        owner.get(f"{shop.url}/pause"),
        owner.post(f"{shop.url}/pause"),
        owner.submit(owner.open("/"), "/cases"),
    ]
    assert [page.status_code for page in pages] == [200, 401, 404, 404, 405, 403, 400]
    assert_translated(pages)


def test_a_translation_and_its_blanks_stay_text(shop, owner, monkeypatch):
    class Bold(Marking):
        def gettext(self, message):
            return f"<b>{message}"

    monkeypatch.setattr(language, "get", lambda *_: Language("el", Bold(), NumberFormat()))
    assert "&lt;b&gt;Results for “&lt;i&gt;”" in owner.open("/orders?q=<i>").text


@pytest.mark.parametrize(("typed", "found"), [("ΠΛΗΡΩΜΉ", 2), ("19,00 €", 1), ("Stripe payment", 0)])
def test_cases_are_found_by_the_words_that_staff_read(shop, owner, monkeypatch, typed, found):
    class Greek(NullTranslations):
        def gettext(self, message):
            return message.replace("payment {id}", "πληρωμή {id}")

    troubles.cancelled_but_paid(shop)
    troubles.paid_short(shop)
    monkeypatch.setattr(language, "get", lambda *_: Language("el", Greek(), NumberFormat(",", ".", "EUR", "€")))
    assert owner.open(f"/cases?q={typed}").text.count('name="case"') == found
