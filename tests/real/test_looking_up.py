"""The time zone, the search and the link to pay, on a real store. It needs no gateway plugin to answer."""

import html
import re
import uuid
from datetime import UTC, datetime

import pytest
import requests

from sidecar.ledger import shop as profile
from sidecar.ops import identity
from sidecar.rules import times
from sidecar.views import search
from tests.real.guard_store import URL, Order, api, needs_store, ok
from tests.real.serving import new_stripe, real_shop

pytestmark = needs_store


@pytest.fixture
def shop(tmp_path):
    with real_shop(tmp_path, grace=0) as shop:
        shop.add_stripe(new_stripe())
        identity.confirm(shop.restart().ctx, "store")
        yield shop


def find(shop, text):
    found = search.ask_the_store(shop.ctx, text, search.in_database(shop.ctx.ledger.read(), text))
    assert not found.store_error
    return found


def test_the_clock_is_the_one_that_woocommerce_shows(shop):
    order = ok(api().post("orders", {}))
    placed = datetime.fromisoformat(order["date_created_gmt"]).replace(tzinfo=UTC)
    assert f"{times.local(placed, profile.zone(shop.ctx.ledger.read())):%Y-%m-%dT%H:%M:%S}" == order["date_created"]


def test_the_store_says_what_kind_of_order_it_is(shop):
    reference, line = f"Ref{uuid.uuid4().hex}", [{"name": "Work", "total": "20.00"}]
    pending = Order()
    body = {"payment_method": "bacs", "status": "processing", "transaction_id": reference, "fee_lines": line}
    transfer = ok(api().post("orders", body))["id"]
    refund = ok(api().post(f"orders/{transfer}/refunds", {"amount": "5.00", "api_refund": False}))["id"]
    for text, order_id, said in (
        (f"Order #{pending.id}", pending.id, "It is not marked paid"),
        (pending.intent.upper(), pending.id, "It is not marked paid"),
        (reference.lower(), transfer, "bank transfer"),
        (f"Refund #{refund}", transfer, "bank transfer"),
    ):
        [found] = find(shop, text).in_store
        assert (found.id, said in found.text) == (order_id, True)
    for typo in ("99999999", "INV 2027 77", "RE-2027/Ö99", "100%", "buyer@shop.example"):
        assert "has no order" in find(shop, typo).why_not


def test_the_link_to_pay_opens_the_orders_payment_form(shop):
    order = Order()
    key = order.created["order_key"]

    def link():
        shop.stripe.decline(shop.stripe.create_payment(2000, "eur", {"order_id": order.id, "order_key": key}))
        shop.deliver()
        page = requests.get(f"{shop.url}/return/{order.id}", {"key": key}).text
        assert "This order is not paid" in page
        assert html.escape(ok(requests.get(f"{URL}/wp-json/?_fields=name"))["name"]) in page
        return html.unescape(re.search(r'href="([^"]+)"', page)[1])

    assert 'id="order_review"' in requests.get(link()).text
    ok(order.write({"status": "cancelled"}))
    assert link() == URL
