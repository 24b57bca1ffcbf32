"""Replies that drip, never end or are huge, and a stop while something hangs."""

import contextlib
import gzip
import socket
import threading
import time

import pytest

from sidecar import config, gateways
from sidecar.demo.target import Target
from sidecar.errors import RemoteError
from sidecar.fulfilment import target_client
from sidecar.http_session import LARGEST_REPLY_MIB, ReplyTooLarge
from sidecar.runtime import Runtime
from sidecar.store.client import Store
from tests.crashes.conftest import buy, hold, paid_once, send, skip_ahead
from tests.processes import until
from tests.shop import HOUR

OK = b"HTTP/1.1 200 OK\r\n"
DRIPS = {"headers": OK + b"X-Slow: ", "body": OK + b"Content-Length: 9999\r\n\r\n", "unsized": OK + b"\r\n"}


@contextlib.contextmanager
def dripping(start):
    """A server that sends `start`, and then a byte at a time, each well within any timeout."""
    done = threading.Event()

    def answer():
        with contextlib.suppress(OSError), listener.accept()[0] as connection:
            connection.recv(65536)
            connection.sendall(start)
            while not done.wait(0.05):
                connection.sendall(b" ")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()
        began = time.monotonic()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            done.set()
        assert time.monotonic() - began < 8


def store_at(url, seconds):
    return Store(config.Store(url=url, consumer_key="ck_1", consumer_secret="cs_1", timeout_seconds=seconds), Runtime())


@pytest.mark.parametrize("part", DRIPS)
def test_a_store_that_drips_has_a_deadline(part):
    with dripping(DRIPS[part]) as url, pytest.raises(RemoteError, match="did not answer in time"):
        store_at(url, 0.3).order(1)


@pytest.mark.parametrize("name", ["stripe", "paypal", "viva", "mollie"])
def test_a_gateway_that_drips_has_a_deadline(unstarted, monkeypatch, name):
    for module in ("client", "stripe.api"):
        monkeypatch.setattr(f"sidecar.gateways.{module}.TIMEOUT", (5, 0.3))
    own = unstarted.add_driver(name).provider.url
    with dripping(DRIPS["body"]) as url:
        unstarted.settings[name] = {key: url if to == own else to for key, to in unstarted.settings[name].items()}
        section = config.parse(unstarted.settings, unstarted.folder).gateways[name]
        with pytest.raises(RemoteError, match="cannot be reached"):
            gateways.connect(name, section, Runtime()).probe()


@pytest.mark.parametrize(("part", "has_it"), [("headers", "unknown"), ("body", "yes")])
def test_a_target_that_drips_has_a_deadline_and_a_status_that_was_heard_counts(target, part, has_it):
    with dripping(DRIPS[part]) as url:
        settings = config.Target(**target.settings() | {"url": url, "timeout_seconds": 0.3})
        assert target_client.send(Runtime(), settings, "key", "{}").has_it == has_it


@pytest.mark.parametrize("packed", [False, True])
def test_a_reply_has_a_largest_size_after_decompression(packed):
    body = bytes(LARGEST_REPLY_MIB * 2**20 + 2**16)
    body, encoding = (gzip.compress(body, 1), b"gzip") if packed else (body, b"identity")
    reply = OK + b"Content-Encoding: %s\r\nContent-Length: %d\r\n\r\n" % (encoding, len(body)) + body
    with dripping(reply) as url, pytest.raises(ReplyTooLarge):
        Runtime().session().get(url, timeout=20)
    with dripping(reply) as url, pytest.raises(RemoteError, match="over 32 MiB"):
        store_at(url, 20).order(1)


def test_sigterm_ends_the_service_while_the_gateway_the_store_and_a_target_hang(served):
    target, served.store.guard = served.host(Target(served.clock)), True
    served.settings["targets"] = {"courier": target.settings(lookup=True) | {"timeout_seconds": 60}}
    served.restart().stop()
    holds = [hold(served, served.stripe, path="payment_intents$"), hold(served, target)]
    serve = served.serve()
    first, event = buy(served)
    assert send(served, event) == 200
    until(lambda: all(arrived.is_set() for arrived, _ in holds), "the sweep and the parcel")
    second, event = buy(served)
    holds.append(hold(served, served.store, method="POST", path=f"orders/{second.id}$"))
    assert send(served, event) == 200
    until(holds[-1][0].is_set, "the write")
    began = time.monotonic()
    serve.terminate()
    assert (serve.exit_code(), time.monotonic() - began < 15) == (0, True)
    for _, release in holds:
        release.set()
    until(lambda: second.completions and target.accepted, "what was in flight to land")
    skip_ahead(served, HOUR)
    assert [(paid_once(order), target.parcels(order.id)) for order in (first, second)] == [(True, 1)] * 2
    assert served.case_kinds() == []
