"""More requests than the server has threads wait for something slow, and a gateway still gets in."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import requests

from sidecar.web.dashboard import pages, password
from sidecar.web.server import THREADS
from tests.processes import PATIENCE, until
from tests.standins.paypal import deliveries

MANY = THREADS + 4


def assert_a_webhook_is_taken(shop):
    order, intent = shop.paid_order()
    webhook = shop.stripe.delivery(shop.stripe.last_event("payment_intent.succeeded", intent))
    assert requests.post(f"{shop.url}/webhooks/stripe", webhook.body, headers=webhook.headers, timeout=20).ok
    assert requests.get(f"{shop.url}/healthz", timeout=20).json()["checks"]["database"]
    return order


def test_hung_providers_a_hung_store_and_slow_hashes_all_at_once_leave_threads_for_webhooks(shop, monkeypatch):
    paypal, viva = shop.add_driver("paypal").provider, shop.add_driver("viva").provider
    url, release = shop.restart().url, threading.Event()
    for stand_in in (paypal, viva, shop.store):
        stand_in.before(lambda request: release.wait(PATIENCE), times=None)
    monkeypatch.setattr(password, "check_password", lambda *_: not release.wait(PATIENCE))
    signed = deliveries.sign(b"{}", shop.settings["paypal"]["webhook_id"], shop.clock.now)
    slow = (
        lambda n: requests.post(f"{url}/webhooks/paypal", signed.body, headers=signed.headers),
        lambda n: requests.get(f"{url}/webhooks/viva"),
        lambda n: requests.get(f"{url}/return/{n + 1}?key=wc_order_x"),
        lambda n: requests.post(f"{url}/login", {"password": "guess"}, headers={"X-Forwarded-For": f"192.0.2.{n}"}),
    )
    with ThreadPoolExecutor(len(slow) * MANY) as pool:
        try:
            answers = [pool.submit(ask, n) for ask in slow for n in range(MANY)]
            until(lambda: sum(not answer.done() for answer in answers) < THREADS * 2 / 3, "most to be refused", 20)
            assert {answer.result().status_code for answer in answers if answer.done()} == {429, 503}
            order = assert_a_webhook_is_taken(shop)
        finally:
            release.set()
    shop.settle()
    assert order.status == "processing"


def test_an_export_that_nobody_reads_holds_no_thread(shop, owner, monkeypatch):
    finished = []

    def twenty_megabytes(*_):
        yield from ["x" * 1_000_000] * 20
        finished.append(True)

    monkeypatch.setattr(pages, "to_csv", twenty_megabytes)
    owner.open("/")
    cookie = f"woo_sidecar_session={owner.cookies['woo_sidecar_session']}"
    with socket.create_connection(("127.0.0.1", urlsplit(shop.url).port)) as reader:
        reader.sendall(f"GET /changes.csv HTTP/1.1\r\nHost: sidecar\r\nCookie: {cookie}\r\n\r\n".encode())
        until(lambda: finished, "the export to be made in full", 20)
        assert_a_webhook_is_taken(shop)
