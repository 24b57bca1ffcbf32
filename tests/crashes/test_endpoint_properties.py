"""Whatever is posted to a webhook address: never a 500, and 2xx only if it is stored."""

import contextlib
import http.client
import json
import socket

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.world import World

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


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    with contextlib.closing(World(tmp_path_factory.mktemp("endpoint"))) as world:
        _, intent = world.restart().paid_order()
        world.stripe.refund(intent, 500)
        world.stripe.open_dispute(intent)
        world.port = int(world.url.rpartition(":")[2])
        yield world


def stored(world):
    return world.rows("SELECT total(deliveries) AS n FROM events")[0]["n"]


def post(world, body, signature=None):
    before = stored(world)
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", world.port, timeout=30)) as connection:
        signature = world.stripe.sign(body).headers["Stripe-Signature"] if signature is None else signature
        connection.request("POST", "/webhooks/stripe", body, {"Stripe-Signature": signature})
        status = connection.getresponse().status
    assert (status, stored(world) - before) in ((200, 1), (400, 0))
    return status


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
def test_a_signed_event_with_any_field_changed_is_stored_or_refused(endpoint, pick, shape, outer, inner, without):
    events = endpoint.stripe.events
    event = endpoint.stripe.event_body(events[pick % len(events)], shape)
    if "data" in event:
        event["data"] = {"object": event["data"]["object"] | inner}
    event = {name: value for name, value in (event | outer).items() if name not in without}
    status = post(endpoint, json.dumps(event).encode())
    if status == 200:
        assert endpoint.rows("SELECT 1 FROM events WHERE id = ?", event["id"])
    else:
        assert outer or inner or without


@given(st.binary() | values.map(lambda value: json.dumps(value).encode()))
@example(b"[" * 100_000)
@example(b'{"x":' * 100_000)
@example(b'{"created":' + b"9" * 100_000 + b"}")
def test_signed_bytes_that_are_no_event_are_refused(endpoint, body):
    assert post(endpoint, body) == 400


@given(st.lists(parts | header_bytes, max_size=3), st.lists(parts | header_bytes, max_size=3), st.booleans())
def test_no_header_passes_without_the_right_signature_in_it(endpoint, before, after, right):
    delivery = endpoint.stripe.delivery(endpoint.stripe.events[0], secrets=() if right else ["whsec_another"])
    status = post(endpoint, delivery.body, b",".join([*before, delivery.headers["Stripe-Signature"].encode(), *after]))
    assert status == 400 or right
    assert status == 200 or not right or before or after


@given(st.integers(0, 10**6), st.integers(1, 255))
def test_one_changed_byte_spoils_a_delivery(endpoint, position, change):
    delivery = endpoint.stripe.delivery(endpoint.stripe.events[0])
    body = bytearray(delivery.body)
    body[position % len(body)] ^= change
    assert post(endpoint, bytes(body), delivery.headers["Stripe-Signature"]) == 400


@given(
    st.sampled_from([b"POST", b"GET", b"HEAD", b"PUT", b"OPTIONS", b"post"]),
    st.sampled_from([b"", b"/", b"?a=%ff", b"/../stripe", b"%00", b"%ff", b"\xff", b"x"]),
    st.lists(
        st.sampled_from(
            [
                b"Content-Length: " + b"0" * 5000,
                b"Content-Length: " + b"9" * 19,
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
@example(b"POST", b"", [b"Content-Length: " + b"0" * 5000])
def test_odd_http_is_refused_and_stores_nothing(endpoint, method, suffix, headers):
    before = stored(endpoint)
    with socket.create_connection(("127.0.0.1", endpoint.port), 30) as client:
        client.sendall(
            b"\r\n".join([method + b" /webhooks/stripe" + suffix + b" HTTP/1.1", *headers, b"\r\n0\r\n\r\n"])
        )
        assert client.makefile("rb").readline().startswith(b"HTTP/1.1 4")
    assert stored(endpoint) == before
