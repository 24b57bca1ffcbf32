"""From an event to the paid order, with no plugin to wait for"""

import statistics
import time
from pathlib import Path
from queue import SimpleQueue

import requests

from bench.process import Sidecar
from bench.report import say, target
from bench.shop import Shop
from sidecar.demo.standin import Step
from sidecar.demo.wire import Reply, Request

PAYMENTS = 60
_APART = 0.15


def run(folder: Path) -> None:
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
    with Shop().open() as shop, Sidecar(folder, shop.settings()).serving() as sidecar, requests.Session() as session:
        shop.store.intercept(timed, times=None)
        shop.stripe.intercept(timed, times=None)
        session.trust_env = False
        for _ in range(PAYMENTS):
            delivery = shop.stripe.delivery(shop.sell()[-1])
            outside.clear()
            began = time.perf_counter()
            session.post(sidecar.webhook, delivery.body, headers=delivery.headers).raise_for_status()
            at, waited, count = paid.get(timeout=30)
            overheads.append((at - began - waited) * 1000)
            calls.append(count)
            time.sleep(_APART)
    say("outside calls, the write included", f"{statistics.median(calls):g}")
    target("on top of them, median", statistics.median(overheads), " ms", most=30)
    target("on top of them, 95th percentile", statistics.quantiles(overheads, n=20)[-1], " ms", most=30)
