"""1,000,000 events and 200,000 orders stored, beside a small database"""

import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.grow import grow
from bench.load import ROUNDS, Flood, deliver, summary
from bench.process import Sidecar, until
from bench.report import say, target
from bench.shop import Shop

_ORDERS, _EVENTS, TIMES = 200, 1000, 1000
_LISTS = ("changes", "actions", "waiting", "retrying", "unmatched", "foreign", "ignored", "log")


def seed(shop: Shop, sidecar: Sidecar) -> str:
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
        empty, small = (Sidecar(folder / name, shop.settings()) for name in ("empty", "small"))
        empty.command("reconcile")
        payment = seed(shop, small)
        large = small.copy("large")
        grow(large.database, TIMES)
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
        flood = Flood(shop, folder)
        rounds = [(flood.at_copy_of(empty), flood.at_copy_of(large)) for _ in range(ROUNDS)]
    few = summary("acknowledgements, empty database", [result for result, _ in rounds])
    many = summary("acknowledgements, large database", [result for _, result in rounds])
    target("    orders paid during a flood, in the slower of the two", min(few.paid, many.paid), least=1)
    target("    share of the empty one's rate", 100 * many.rate / few.rate, "%", least=80)
