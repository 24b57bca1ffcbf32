"""Clients that hold connections open."""

import contextlib
import re
import resource
import socket
from pathlib import Path

import pytest
import requests

from sidecar.passwords import hash_password
from sidecar.web import server
from tests.crashes.conftest import buy, paid_once, send
from tests.processes import PATIENCE, until

USUAL_LIMIT = 1024
HEAD = b"POST /webhooks/stripe HTTP/1.1\r\nHost: sidecar\r\n"
BEGINNINGS = {
    "silent": b"",
    "half a head": HEAD,
    "half a body": HEAD + b"Content-Length: 500\r\n\r\n{",
    "half a login": b"POST /login HTTP/1.1\r\nHost: sidecar\r\nContent-Length: 500\r\n"
    b"Content-Type: application/x-www-form-urlencoded\r\n\r\npassword=",
    "idle after a request": HEAD + b"Content-Length: 0\r\n\r\n",
    "half a second request": HEAD + b"Content-Length: 0\r\n\r\n" + HEAD,
}


def connect(url, beginning, stack):
    client = stack.enter_context(socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])), PATIENCE))
    with contextlib.suppress(ConnectionError):
        client.sendall(beginning)
    return client


def test_more_slow_clients_than_the_process_may_have_files_stop_neither_deliveries_nor_work(served):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard < 2 * USUAL_LIMIT:
        pytest.skip("this process may not open enough connections")
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2 * USUAL_LIMIT), hard))
    served.settings["dashboard"] = {"password_hash": hash_password("a long enough password")}
    serve = served.serve(open_files=USUAL_LIMIT)
    beginnings = list(BEGINNINGS.values())
    for number in range(1500):
        connect(served.url, beginnings[number % len(beginnings)], served.closing)

    order, event = buy(served)
    assert send(served, event) == 200
    assert requests.get(f"{served.url}/healthz", timeout=10).status_code == 200
    until(lambda: order.api_notes, "the order to be paid and noted")
    assert paid_once(order)
    serve.terminate()
    assert (serve.exit_code(), serve.errors()) == (0, [])
    assert [line for line in serve.log() if line["event"] == "outage"] == []


def test_clients_that_trickle_make_room_for_a_gateway(shop):
    """They are never silent for long, so no timeout would end them."""
    with contextlib.ExitStack() as stack:
        clients = [connect(shop.url, HEAD + b"X-Slow: ", stack) for _ in range(server.MOST_CONNECTIONS + 50)]
        for _ in range(3):
            for client in clients:
                with contextlib.suppress(ConnectionError):
                    client.sendall(b"x")
            order, event = buy(shop)
            assert send(shop, event) == 200
    shop.settle()
    assert paid_once(order)


def test_a_killed_service_leaves_its_port_and_its_database_free(served):
    first = served.serve()
    first.kill()
    socket.create_server(("127.0.0.1", first.port)).close()
    served.serve()
    assert send(served, buy(served)[1]) == 200


def test_large_bodies_that_never_end_cannot_fill_the_memory(served):
    serve = served.serve()
    nearly = HEAD + b"Content-Length: 1000000\r\n\r\n" + bytes(999_999)
    for _ in range(300):
        connect(served.url, nearly, served.closing)
    order, event = buy(served)
    assert send(served, event) == 200
    until(lambda: paid_once(order), "the order to be paid")
    [peak] = re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{serve.process.pid}/status").read_text())
    assert int(peak) * 1024 < 100e6


def test_a_client_that_falls_silent_is_cut_off(shop, monkeypatch):
    monkeypatch.setattr(server, "LONGEST_SILENCE", 1)
    with contextlib.ExitStack() as stack:
        for name, client in {name: connect(shop.url, text, stack) for name, text in BEGINNINGS.items()}.items():
            client.settimeout(10)
            with contextlib.suppress(ConnectionResetError):
                assert b" 200 " not in client.makefile("rb").read(), name
    assert shop.rows("SELECT * FROM events") == []
