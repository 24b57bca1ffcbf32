"""1,000,000 events and 200,000 orders stored, beside a small database"""

import shutil
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.grow import grow
from bench.load import Flood, deliver
from bench.process import Sidecar, until
from bench.report import say, target
from bench.shop import Shop

_ORDERS, _EVENTS, _TIMES = 200, 1000, 1000
_LISTS = ("changes", "actions", "waiting", "retrying", "unmatched", "foreign", "ignored", "log")


def _seed(shop: Shop, sidecar: Sidecar) -> str:
    """Enough of each kind of row to fill a page. Gives a payment's id."""
    stripe = shop.stripe
    with sidecar.serving():
        events = [event for _ in range(_ORDERS) for event in shop.sell()]
        deliver(shop, sidecar, events)
        until(lambda: sidecar.paid() == _ORDERS)
        payments = [event["data"]["object"]["id"] for event in events[::3]]
        for number in range(30):
            stripe.refund(payments[number], 400)
            stripe.open_dispute(payments[-1 - number])
            stripe.pay(stripe.create_payment(2000, "eur"))
        events += stripe.take_events()
        events += [events[number] | {"id": f"evt_more{number}"} for number in range(_EVENTS - len(events))]
        deliver(shop, sidecar, events)
        until(sidecar.idle)
    return payments[0]


def _times(rounds: int, *calls: Callable[[], object]) -> list[float]:
    """The median of each in ms. They take turns, so that noise hits all alike."""

    def timed(call: Callable[[], object]) -> float:
        began = time.perf_counter()
        call()
        return (time.perf_counter() - began) * 1000

    return [statistics.median(times) for times in zip(*([*map(timed, calls)] for _ in range(rounds)), strict=True)]


def _compare(what: str, times: list[float]) -> None:
    target(f"{what[:36]:<36} {times[0]:6.1f} ms, then {times[1]:6.1f} ms", times[1] / times[0], "x", most=2)


def run(folder: Path) -> None:
    with Shop().open() as shop:
        small, large = (Sidecar(folder / name, shop.settings()) for name in ("small", "large"))
        payment = _seed(shop, small)
        shutil.copytree(small.folder, large.folder, dirs_exist_ok=True)
        grow(large.database, _TIMES)
        events, orders = (large.value(f"SELECT count(*) FROM {table}") for table in ("events", "orders"))
        say("stored", f"{events:,} events, {orders:,} orders, {large.database.stat().st_size / 1e6:,.0f} MB")
        pages = ["/", "/cases", "/cases/1", "/orders", "/orders?q=100", f"/orders?q={payment}", "/timeline/1"]
        pages += [*(f"/activity/{name}" for name in _LISTS), "/healthz", "/metrics"]
        with small.serving(), large.serving():
            browsers = (small.browser(), large.browser())
            for page in pages:
                _compare(page, _times(21, *(partial(get, page) for get in browsers)))
            for command in ("status", "cases", "order 100"):
                _compare(command, _times(3, *(partial(each.command, *command.split()) for each in (small, large))))
        with large.serving():
            say("acknowledgements, large database", str(full := Flood(shop, folder).at_sidecar(large)))
    with Shop().open() as shop, Sidecar(folder / "empty", shop.settings()).serving() as empty:
        say("acknowledgements, empty database", str(fresh := Flood(shop, folder).at_sidecar(empty)))
    target("share of the empty database's rate", 100 * full.rate / fresh.rate, "%", least=80)
