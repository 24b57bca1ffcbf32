"""From an event to the paid order, with no plugin to wait for"""

import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from queue import SimpleQueue

import requests

from bench.process import Sidecar
from bench.report import say, target
from bench.shop import Shop
from sidecar.demo.standin import StandIn, Step
from sidecar.demo.wire import Delivery, Reply, Request

PAYMENTS = 60
_APART = 0.15


def run(folder: Path) -> None:
    with Shop().open() as shop, Sidecar(folder, shop.settings()).serving() as sidecar:
        measure(sidecar.webhook, (shop.store, shop.stripe), lambda: shop.stripe.delivery(shop.sell()[-1]), _APART)


def measure(url: str, stand_ins: Iterable[StandIn], sell: Callable[[], Delivery], apart: float) -> None:
    outside: list[float] = []
    paid: SimpleQueue[tuple[float, float, int]] = SimpleQueue()

    def timed(request: Request, step: Step) -> Reply:
        began = time.perf_counter()
        reply = step(request)
        outside.append(time.perf_counter() - began)
        if b"set_paid" in request.body:
            paid.put((time.perf_counter(), sum(outside), len(outside)))
        return reply

    overheads, calls = [], []
    for stand_in in stand_ins:
        stand_in.intercept(timed, times=None)
    with requests.Session() as session:
        session.trust_env = False
        for _ in range(PAYMENTS):
            time.sleep(apart)  # before the first one too: a start uses up the gateway's allowance of requests
            delivery = sell()
            outside.clear()
            began = time.perf_counter()
            session.post(url, delivery.body, headers=delivery.headers).raise_for_status()
            at, waited, count = paid.get(timeout=30)
            overheads.append((at - began - waited) * 1000)
            calls.append(count)
    say("outside calls, the write included", f"{statistics.median(calls):g}")
    target("on top of them, median", statistics.median(overheads), " ms", most=30)
    target("on top of them, 95th percentile", statistics.quantiles(overheads, n=20)[-1], " ms", most=30)
