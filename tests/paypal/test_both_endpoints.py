"""Whatever is posted to PayPal's or Viva.com's webhook address: never a 500, and 2xx only if it is stored."""

import contextlib
import http.client
import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sidecar.demo.paypal import deliveries
from tests.crashes.test_endpoint_properties import header_bytes, stored, values
from tests.paypal.conftest import Shop
from tests.viva.conftest import VivaShop
from tests.world import HOUR

HEADERS = ["Transmission-Id", "Transmission-Time", "Transmission-Sig", "Cert-Url", "Auth-Algo"]
HEADERS = [*(f"PayPal-{name}" for name in HEADERS), "X-Forwarded-For", "Content-Type"]
TIMES = [b"0001-01-01T00:00:00+23:59", b"9999-12-31T23:59:59-23:59"]


@pytest.fixture(scope="module", params=["paypal", "viva"])
def endpoint(request, tmp_path_factory):
    name = request.param
    with contextlib.closing({"paypal": Shop, "viva": VivaShop}[name](tmp_path_factory.mktemp(name))) as shop:
        if name == "paypal":
            webhook = shop.section["webhook_id"] = shop.paypal.add_webhook("https://shop.test/webhooks/paypal")
            _, checkout = shop.stranded()
            shop.paypal.refund(checkout, "5.00")
            shop.paypal.open_dispute(checkout)
            bodies = [shop.delivery(event).body for event in shop.paypal.take_events()]
            shop.sign = lambda body: deliveries.sign(body, webhook, shop.clock.now).headers
        else:
            shop.viva.refund(shop.viva.pay(shop.bare()[1]), "5.00")
            bodies = [shop.viva.delivery(event).body for event in shop.viva.take_events()]
            shop.sign = lambda body: {}
        shop.name, shop.bodies = name, bodies
        yield shop.restart()


def places(node):
    """Every value in a JSON document, as its holder and its key."""
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


@settings(max_examples=150)
@given(
    st.integers(0, 100),
    st.lists(st.tuples(st.integers(0, 1000), values | st.just(...)), max_size=2),
    st.just({}) | st.dictionaries(st.sampled_from(HEADERS), header_bytes | st.sampled_from(TIMES), max_size=2),
    st.none() | st.binary(),
)
@example(0, [], {}, None)
@example(0, [], {}, b"[" * 60_000)
@example(0, [], {}, b'{"x":' * 10_000)
@example(0, [], {}, b'{"EventTypeId":' + b"9" * 50_000 + b"}")
@example(0, [], {}, b" " * 70_000)
def test_no_delivery_gets_a_500_and_only_a_stored_one_gets_a_200(endpoint, which, changes, headers, instead):
    event = json.loads(endpoint.bodies[which % len(endpoint.bodies)])
    for position, value in changes:
        holder, key = (found := list(places(event)))[position % len(found)]
        if value is ...:
            del holder[key]
        else:
            holder[key] = value
    body = json.dumps(event).encode() if instead is None else instead
    endpoint.clock.now += HOUR  # so that no limit on the rate hides an answer
    before = stored(endpoint)
    with contextlib.closing(http.client.HTTPConnection(endpoint.url.removeprefix("http://"), timeout=30)) as connection:
        connection.request("POST", f"/webhooks/{endpoint.name}", body, endpoint.sign(body) | headers)
        status = connection.getresponse().status
    assert (status, stored(endpoint) - before) in ((200, 1), (400, 0), (413, 0))
    assert status == 200 or changes or headers or instead is not None
