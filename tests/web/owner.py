"""A shop owner at the dashboard, and the troubles that bring them there."""

import html
import re
from urllib.parse import urljoin

import requests

from sidecar.context import MOST_ATTEMPTS
from tests.shop import DAY, HOUR, MINUTE

PASSWORD = "correct horse bättery"
LISTS = ("changes", "actions", "waiting", "retrying", "differing", "unmatched", "foreign", "ignored", "log")
PAGES = (
    "/",
    "/cases",
    "/cases/dismissed",
    "/cases/closed",
    "/orders",
    "/statement",
    *(f"/activity/{name}" for name in LISTS),
)


def text(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def hidden_fields(response):
    found = re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', response.text)
    return {name: html.unescape(value) for name, value in found}


class Owner(requests.Session):
    def __init__(self, shop):
        super().__init__()
        self.shop = shop

    def open(self, path):
        """Signs in on the way if need be."""
        page = self.get(self.shop.url + path)
        if "/login" in page.url:
            self.post(page.url, {"password": PASSWORD})
            page = self.get(self.shop.url + path)
        return page

    def read(self, path):
        page = self.open(path)
        assert page.status_code == 200
        return text(page)

    def submit(self, page, path, **fields):
        return self.post(self.shop.url + path, hidden_fields(page) | fields)

    def pages(self, path):
        page = self.open(path)
        yield page
        while more := re.search(r'rel="next" href="([^"]+)"', page.text):
            page = self.get(urljoin(page.url, html.unescape(more[1])))
            yield page


def cancelled_but_paid(shop, count=1, **fields):
    orders = [shop.paid_order(status="cancelled", **fields)[0] for _ in range(count)]
    shop.stripe.take_events()
    shop.reconcile()
    return orders


def shipped_by_plugin(shop):
    order = shop.store.create_order()
    shop.plugin.buy(order.id)
    shop.deliver()
    return order


def refuse_writes(shop):
    shop.store.fail(500, method="POST|PUT", path=r"orders/(batch|[1-9]\d*)$", times=None)


def use_up_retries(shop):
    for _ in range(MOST_ATTEMPTS + 1):
        shop.clock.now += HOUR
        shop.settle()


def given_up(shop):
    """A paid order that the store would not change, however often it was asked. The store is well again."""
    order, _ = shop.paid_order()
    refuse_writes(shop)
    shop.deliver()
    use_up_retries(shop)
    assert shop.case_kinds() == ["gave_up"]
    shop.store.heal()
    return order


def paid_short(shop, paid=1900):
    order = shop.store.create_order("20.00")
    shop.stripe.pay(intent := shop.payment(order, paid))
    shop.deliver()
    return order, intent


def disputed(shop):
    """Gives the dispute's id."""
    _, intent = shop.paid_order()
    shop.deliver()
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver()
    return dispute


def charged_by_phone(shop):
    """An order that staff marked paid, and the payment whose id nobody pasted."""
    order = shop.store.create_order("29.90", payment_method="stripe")
    shop.stripe.pay(intent := shop.stripe.create_payment(2990, "eur", {}))
    shop.store.set_status(order.id, "processing")
    for _ in range(3):
        shop.wait(20 * MINUTE)
        shop.reconcile()
    return order, intent


def old_order(shop, status):
    """Of 77.00, from 90 days before the install. Only the plugin leaves a payment's id on it."""
    shop.clock.now -= 90 * DAY
    order = shop.store.create_order("77.00", payment_method="stripe")
    if status == "by its plugin":
        shop.plugin.buy(order.id)
    elif status != "never paid":
        shop.stripe.pay(shop.payment(order))
        shop.store.set_status(order.id, status)
    shop.stripe.take_events()
    shop.clock.now += 90 * DAY
    return order
