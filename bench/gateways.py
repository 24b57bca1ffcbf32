"""PayPal and Viva.com, with no plugin to wait for"""

import json
import time
from pathlib import Path
from uuid import UUID

import requests

from bench import latency
from bench.load import SECONDS, post, summary, wrk
from bench.process import Sidecar, until
from bench.report import say, target
from bench.shop import Shop
from sidecar.demo.wire import Delivery
from tests import drivers
from tests.drivers.base import Driver

_BACKLOG = 100
_JUNK = 5_000
_APART = 0.3  # each payment takes two requests, so the limit of ten a second delays none
_FLOOD = 5_000 * SECONDS


def _sell(driver: Driver) -> list[Delivery]:
    driver.pay(driver.checkout(driver.store.create_order("20.00", payment_method=""), plugin=False))
    return [driver.delivery(event) for event in driver.take_events()]


def _backlog(driver: Driver, sidecar: Sidecar) -> None:
    until(sidecar.idle)
    deliveries, paid = [delivery for _ in range(_BACKLOG) for delivery in _sell(driver)], sidecar.paid()
    driver.provider.reset_log()
    began = time.perf_counter()
    post(f"{sidecar.url}/webhooks/{driver.name}", deliveries)
    until(lambda: sidecar.paid() == paid + _BACKLOG)
    seconds, reads = time.perf_counter() - began, driver.provider.request_count / _BACKLOG
    say(f"a backlog of {_BACKLOG}", f"{seconds:.1f} s, {reads:.2f} requests to the gateway for each")


def _junk_at_viva(folder: Path) -> None:
    with Shop().open() as shop:
        viva = drivers.driver("viva")(shop.store, time.time)
        with (
            viva.provider,
            Sidecar(folder, shop.settings() | {"viva": viva.settings(webhooks=True)}).serving() as sidecar,
        ):
            sample = json.loads(_sell(viva)[-1].body)
            until(sidecar.idle)
            with requests.Session() as session:
                session.trust_env = False
                for number in range(_JUNK):
                    sample["EventData"]["TransactionId"] = str(UUID(int=number))
                    sender = {"X-Forwarded-For": f"198.51.100.{number % 250}"}
                    session.post(f"{sidecar.url}/webhooks/viva", json=sample, headers=sender)
            delivery, paid = shop.stripe.delivery(shop.sell()[-1]), sidecar.paid()
            began = time.perf_counter()
            post(sidecar.webhook, [delivery])
            until(lambda: sidecar.paid() > paid)
            target(f"a Stripe payment after {_JUNK:,} junk posts", time.perf_counter() - began, " s", most=1)
            say("junk that was still unread", str(sidecar.value("SELECT count(*) FROM work WHERE queue = 'viva'")))


def _flood(driver: Driver, sidecar: Sidecar) -> None:
    events, file = [json.loads(_sell(driver)[-1].body) for _ in range(1000)], sidecar.folder / "requests"
    with file.open("wb") as output:
        for number in range(_FLOOD):
            signed = driver.sign(json.dumps(events[number % len(events)] | {"id": f"WH-{number}"}).encode())
            headers = signed.headers | {"Host": "localhost", "Content-Length": str(len(signed.body))}
            head = [f"POST /webhooks/{driver.name} HTTP/1.1", *(": ".join(header) for header in headers.items())]
            output.write("\r\n".join(head).encode() + b"\r\n\r\n" + signed.body + b"\0")
    result = wrk(sidecar.url, "replay.lua", file)
    assert sidecar.value("SELECT count(*) FROM events WHERE id GLOB 'WH-[0-9]*'") >= result.answered
    summary("acknowledgements", [result])


def run(folder: Path) -> None:
    for name in ("paypal", "viva"):
        print(f"  {name}")
        shop = Shop()
        driver = drivers.driver(name)(shop.store, time.time)
        with shop.store, driver.provider:
            settings = {"store": shop.settings()["store"], name: driver.settings(webhooks=True)}
            with Sidecar(folder / name, settings).serving() as sidecar:
                url, outside = f"{sidecar.url}/webhooks/{name}", (shop.store, driver.provider)
                latency.measure(url, outside, lambda driver=driver: _sell(driver)[-1], _APART)
                _backlog(driver, sidecar)
                if driver.can("signed"):  # unsigned deliveries are limited to a few a second
                    _flood(driver, sidecar)
    _junk_at_viva(folder / "junk")
