"""A shop owner at the dashboard, and the troubles that bring them there."""

import html
import re
from urllib.parse import urljoin

import requests

from sidecar.context import MOST_ATTEMPTS
from tests.shop import HOUR

PASSWORD = "correct horse bättery"
LISTS = ("changes", "actions", "waiting", "retrying", "unmatched", "foreign", "ignored", "log")
PAGES = ("/", "/cases", "/cases/dismissed", "/cases/closed", "/orders", *(f"/activity/{name}" for name in LISTS))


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


def given_up(shop):
    """A paid order that the store would not change, however often it was asked. The store is well again."""
    order, _ = shop.paid_order()
    shop.store.fail(400, {"code": "refused"}, method="POST|PUT", path=rf"orders/{order.id}$", times=None)
    shop.deliver()
    for _ in range(MOST_ATTEMPTS):
        shop.clock.now += HOUR
        shop.settle()
    assert shop.case_kinds() == ["gave_up"]
    shop.store.heal()
    return order
