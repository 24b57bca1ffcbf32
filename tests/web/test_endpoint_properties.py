"""Whatever is posted to a webhook address: never a 500, and 2xx only if it is stored."""

import contextlib
import copy
import http.client
import json
import socket
from decimal import Decimal

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests import drivers
from tests.shop import HOUR, Shop

ODD = [
    10**30,
    -1,
    2**63,
    2**40 - 1,
    1e308,
    "",
    "\x00",
    "\ud800",
    "a" * 256,
    "0001-01-01T00:00:00",
    "9999-12-31T23:59:59Z",
]
values = st.sampled_from(ODD) | st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "object", "x"]), inner),
    max_leaves=3,
)
ENVELOPE = ["id", "type", "livemode", "created", "object", "account", "context", "data", "related_object"]
SUBJECT = ["id", "created", "payment_intent", "charge", "captured", "payment_status"]
header_bytes = st.binary(max_size=12).map(lambda text: text.translate(None, bytes([*range(32), 127])))
parts = st.sampled_from([b"t=", b"t", b"v1=", b"v1", b"=", b"t=1e9", b"t=" + b"9" * 5000, b"t=1=2", b"v1=\xff", b""])
HEADERS = ["Transmission-Id", "Transmission-Time", "Transmission-Sig", "Cert-Url", "Auth-Algo"]
HEADERS = [*(f"PayPal-{name}" for name in HEADERS), "Stripe-Signature", "X-Forwarded-For", "Content-Type"]
TIMES = [b"0001-01-01T00:00:00+23:59", b"9999-12-31T23:59:59-23:59"]
odd_headers = st.dictionaries(st.sampled_from(HEADERS), header_bytes | st.sampled_from(TIMES), max_size=2)
only_stripe = pytest.mark.parametrize("endpoint", ["stripe"], indirect=True)
only_signed = pytest.mark.parametrize("endpoint", drivers.able_to("signed"), indirect=True)


class Endpoint:
    """One gateway's address, and the events of a payment that was refunded in part and disputed."""

    def __init__(self, shop, name):
        self.shop, self.driver = shop, drivers.driver(name)(shop.store, shop.clock)
        self.path, driver = f"/webhooks/{name}", self.driver
        driver.pay(payment := driver.checkout(shop.store.create_order(payment_method=""), plugin=False))
        driver.refund(payment, Decimal(5))
        driver.open_dispute(payment)
        self.events = driver.take_events()

    @property
    def address(self):
        return "127.0.0.1", int(self.shop.url.rpartition(":")[2])

    def event(self, pick):
        return self.events[pick % len(self.events)]

    def stored(self):
        return self.shop.rows("SELECT total(deliveries) AS n FROM events")[0]["n"]

    def post(self, body, headers):
        before = self.stored()
        with contextlib.closing(http.client.HTTPConnection(*self.address, timeout=30)) as connection:
            connection.request("POST", self.path, body, headers)
            status = connection.getresponse().status
        assert (status, self.stored() - before) in ((200, 1), (400, 0), (413, 0))
        assert status != 413 or len(body) > 64 * 1024
        self.shop.clock.now += HOUR  # so that no limit on the rate hides the next answer
        return status

    def ask(self, method, suffix, headers):
        """Sends a body only where one is announced: stray bytes would get a 400 of their own, and hide the answer."""
        start = b"%b %b HTTP/1.1" % (method, self.path.encode() + suffix)
        body = b"0\r\n\r\n" if {b"Content-Length: 5", b"Transfer-Encoding: chunked"} & set(headers) else b""
        with socket.create_connection(self.address, 30) as client:
            client.sendall(b"\r\n".join([start, *headers, b"", body]))
            return int(client.makefile("rb").readline().split()[1])

    def post_signed(self, body):
        return self.post(body, self.driver.sign(body).headers)


@pytest.fixture(scope="module")
def endpoints(tmp_path_factory):
    with contextlib.closing(Shop(tmp_path_factory.mktemp("endpoint"))) as shop, contextlib.ExitStack() as stack:
        endpoints = {name: Endpoint(shop, name) for name in drivers.able_to("webhooks")}
        for name, endpoint in endpoints.items():
            stack.enter_context(endpoint.driver.provider)
            shop.settings[name] = endpoint.driver.settings(webhooks=True)
        shop.restart()
        yield endpoints


@pytest.fixture(scope="module", params=drivers.able_to("webhooks"))
def endpoint(request, endpoints):
    return endpoints[request.param]


def places(node):
    """Every value in a JSON document, as its holder and its key."""
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


@settings(max_examples=150)
@given(
    st.integers(0, 100),
    st.lists(st.tuples(st.integers(0, 1000), values | st.just(...)), max_size=2),
    st.just({}) | odd_headers,
)
@example(0, [], {})
def test_an_event_with_any_value_or_header_changed_is_stored_or_refused(endpoint, pick, changes, headers):
    event = json.loads(endpoint.driver.delivery(endpoint.event(pick)).body)
    for position, value in changes:
        holder, key = (found := list(places(event)))[position % len(found)]
        if value is ...:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(value)
    body = json.dumps(event).encode()
    assert endpoint.post(body, endpoint.driver.sign(body).headers | headers) == 200 or changes or headers


@only_stripe
@settings(max_examples=200)
@given(
    st.integers(0, 100),
    st.sampled_from(["current", "2020", "thin"]),
    st.dictionaries(st.sampled_from(ENVELOPE), values, max_size=1),
    st.dictionaries(st.sampled_from(SUBJECT), values, max_size=1),
    st.sets(st.sampled_from(ENVELOPE), max_size=1),
)
@example(0, "thin", {"created": "0001-01-01T00:00:00"}, {}, set())
@example(0, "thin", {"created": "9999-12-31T23:59:59-23:59"}, {}, set())
def test_each_of_stripes_shapes_with_a_field_changed_is_stored_or_refused(endpoint, pick, shape, outer, inner, without):
    event = endpoint.driver.provider.event_body(endpoint.event(pick), shape)
    if "data" in event:
        event["data"] = {"object": event["data"]["object"] | inner}
    event = {name: value for name, value in (event | outer).items() if name not in without}
    if endpoint.post_signed(json.dumps(event).encode()) == 200:
        assert endpoint.shop.rows("SELECT 1 FROM events WHERE id = ?", event["id"])
    else:
        assert outer or inner or without


@given(st.binary() | values.map(lambda value: json.dumps(value).encode()))
@example(b"[" * 60_000)
@example(b"[" * 100_000)
@example(b'{"x":' * 10_000)
@example(b'{"x":' * 100_000)
@example(b'{"created":' + b"9" * 50_000 + b"}")
@example(b'{"created":' + b"9" * 100_000 + b"}")
@example(b'{"EventTypeId":' + b"9" * 50_000 + b"}")
def test_signed_bytes_that_are_no_event_are_refused(endpoint, body):
    too_large = endpoint.driver.name == "viva" and len(body) > 64 * 1024
    assert endpoint.post_signed(body) == (413 if too_large else 400)


@only_signed
@given(st.integers(0, 100), odd_headers)
def test_no_header_makes_a_forgery_pass(endpoint, pick, headers):
    forged = endpoint.driver.forged(endpoint.event(pick))
    assert endpoint.post(forged.body, forged.headers | headers) == 400


@only_stripe
@given(st.lists(parts | header_bytes, max_size=3), st.lists(parts | header_bytes, max_size=3), st.booleans())
def test_no_header_passes_without_the_right_signature_in_it(endpoint, before, after, right):
    delivery = (endpoint.driver.delivery if right else endpoint.driver.forged)(endpoint.events[0])
    signature = b",".join([*before, delivery.headers["Stripe-Signature"].encode(), *after])
    status = endpoint.post(delivery.body, {"Stripe-Signature": signature})
    assert status == 400 or right
    assert status == 200 or not right or before or after


@given(st.integers(0, 10**6), st.integers(1, 255))
def test_one_changed_byte_spoils_a_signed_delivery(endpoint, position, change):
    delivery = endpoint.driver.delivery(endpoint.events[0])
    body = bytearray(delivery.body)
    body[position % len(body)] ^= change
    assert endpoint.post(bytes(body), delivery.headers) == 400 or not endpoint.driver.can("signed")


@given(
    st.sampled_from([b"POST", b"GET", b"HEAD", b"PUT", b"OPTIONS", b"post"]),
    st.sampled_from([b"", b"/", b"?a=%ff", b"/../stripe", b"%00", b"%ff", b"\xff", b"x"]),
    st.lists(
        st.sampled_from(
            [
                b"Content-Length: -1",
                b"Content-Length: 0",
                b"Content-Length: 5",
                b"Transfer-Encoding: chunked",
                b"Content-Encoding: gzip",
                b"Stripe-Signature: t=1,v1=0",
                b"Host: \xff[",
                b"Cookie: \xff=;;",
                b"Upgrade: websocket\r\nConnection: Upgrade",
            ]
        ),
        max_size=3,
    ),
)
@example(b"POST", b"", [b"Content-Length: " + b"9" * 19])
@example(b"GET", b"", [])
def test_odd_http_is_refused_and_stores_nothing(endpoint, method, suffix, headers):
    before = endpoint.stored()
    status = endpoint.ask(method, suffix, headers)
    handshake = method == b"GET" and endpoint.shop.ctx.gateways[endpoint.driver.name].handshake()
    assert status // 100 == 4 or (status == 200 and handshake)
    assert endpoint.stored() == before


def test_a_length_padded_with_zeros_is_read(endpoint):
    assert endpoint.ask(b"POST", b"", [b"Content-Length: " + b"0" * 5000 + b" "]) == 400
