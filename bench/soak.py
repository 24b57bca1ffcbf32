"""Memory over 15 minutes of trade, and then an idle minute"""

import statistics
import time
from pathlib import Path

from bench.load import deliver
from bench.process import Sidecar, megabytes, scheduled, status, until
from bench.report import say, target
from bench.shop import Shop
from sidecar.demo.standin import StandIn
from sidecar.demo.wire import Reply, Request

MINUTES = 15
_WARM_UP = 5  # SQLite's page caches fill first
_IDLE = 60
_EARLIER_PAYMENTS = 1000  # so that its first start reads full pages, as a real shop's does
_PAGES = ("/", "/orders", "/cases", "/activity/changes", "/healthz", "/metrics")


class _Phone(StandIn):
    def respond(self, request: Request) -> Reply:
        return Reply.of({})


def run(folder: Path) -> None:
    with Shop().open() as shop, _Phone(time.time, "http://phone.test") as phone:
        shop.over_a_month(_EARLIER_PAYMENTS, shop.trade)
        shop.stripe.take_events()
        alerts = {"urls": [phone.url.replace("http", "json")]}
        settings = shop.settings() | {"reconcile": {"every_seconds": 60}, "alerts": alerts}
        with Sidecar(folder, settings).serving() as sidecar:
            say("memory at the start", f"{megabytes(sidecar.pid):.1f} MB")
            sizes, began, sold, get = [], time.monotonic(), MINUTES * 60, sidecar.browser()
            for second in range(sold):
                shop.trade()
                if second % 60 == 0:  # a case, for an alert
                    cancelled = shop.store.create_order("20.00", status="cancelled")
                    deliver(shop, sidecar, shop.pay(cancelled.id, cancelled.key))
                deliver(shop, sidecar, shop.stripe.take_events())
                deliver(shop, sidecar, shop.sell())
                get(_PAGES[second % len(_PAGES)])
                sizes.append(megabytes(sidecar.pid))
                time.sleep(max(0, began + second + 1 - time.monotonic()))
            until(sidecar.idle)
            assert sidecar.paid() >= sold
            say("handled", f"{sidecar.value('SELECT count(*) FROM events'):,} events, {2 * sold:,} payments")
            target("alerts sent", phone.request_count, least=1)
            minutes = [statistics.median(sizes[start : start + 60]) for start in range(0, sold, 60)]
            say("memory, minute by minute", " ".join(f"{size:.1f}" for size in minutes))
            target("most memory, read each second", max(sizes), " MB", most=100)
            target("peak, the sign-in included", megabytes(sidecar.pid, "VmHWM"), " MB", most=100)
            target(f"growth after minute {_WARM_UP}", 100 * (minutes[-1] / minutes[_WARM_UP - 1] - 1), "%", most=5)
        with Sidecar(folder / "idle", shop.settings()).serving() as sidecar:
            before = scheduled(sidecar.pid)
            time.sleep(_IDLE)
            cpu, wakes = (after - was for after, was in zip(scheduled(sidecar.pid), before, strict=True))
            say("idle", f"{wakes / _IDLE:.1f} wake-ups a second, {status(sidecar.pid, 'Threads')} threads")
            target("idle, share of one core", 100 * cpu / _IDLE, "%", most=1)
