"""A shop owner at the dashboard, and the troubles that bring them there."""

import html
import re
from urllib.parse import urljoin

import requests

from sidecar.engine.context import MOST_ATTEMPTS
from tests.world import HOUR

PASSWORD = "correct horse bättery"
LISTS = ("changes", "actions", "waiting", "retrying", "unmatched", "foreign", "ignored", "log")
PAGES = ("/", "/cases", "/cases/dismissed", "/cases/closed", "/orders", *(f"/activity/{name}" for name in LISTS))


def text(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def hidden_fields(response):
    found = re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', response.text)
    return {name: html.unescape(value) for name, value in found}


class Owner(requests.Session):
    def __init__(self, world):
        super().__init__()
        self.world = world

    def open(self, path):
        """Signs in on the way if need be."""
        page = self.get(self.world.url + path)
        if "/login" in page.url:
            self.post(page.url, {"password": PASSWORD})
            page = self.get(self.world.url + path)
        return page

    def read(self, path):
        page = self.open(path)
        assert page.status_code == 200
        return text(page)

    def submit(self, page, path, **fields):
        return self.post(self.world.url + path, hidden_fields(page) | fields)

    def pages(self, path):
        page = self.open(path)
        yield page
        while more := re.search(r'rel="next" href="([^"]+)"', page.text):
            page = self.get(urljoin(page.url, html.unescape(more[1])))
            yield page


def cancelled_but_paid(world, count=1, **fields):
    orders = [world.paid_order(status="cancelled", **fields)[0] for _ in range(count)]
    world.stripe.take_events()
    world.reconcile()
    return orders


def shipped_by_plugin(world):
    order = world.store.create_order()
    world.plugin.buy(order.id)
    world.deliver()
    return order


def given_up(world):
    """A paid order that the store would not change, however often it was asked. The store is well again."""
    order, _ = world.paid_order()
    world.store.fail(400, {"code": "refused"}, method="POST|PUT", path=rf"orders/{order.id}$", times=None)
    world.deliver()
    for _ in range(MOST_ATTEMPTS):
        world.clock.now += HOUR
        world.settle()
    assert world.case_kinds() == ["gave_up"]
    world.store.heal()
    return order
