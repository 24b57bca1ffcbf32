"""Requests for a backlog of 500 payments, three events each"""

import time
from pathlib import Path

from bench.load import deliver
from bench.process import Sidecar, until
from bench.report import say, target
from bench.shop import Shop
from sidecar.demo.wire import Json

PAYMENTS = 500


def clear(shop: Shop, sidecar: Sidecar, events: list[Json], payments: int = PAYMENTS) -> float:
    """Seconds from the first delivery until the store has confirmed the last order as paid."""
    shop.reset_counts()
    began = time.perf_counter()
    deliver(shop, sidecar, events)
    until(lambda: sidecar.paid() == payments)
    seconds = time.perf_counter() - began
    until(sidecar.idle)
    target("requests to Stripe", shop.stripe.request_count, most=payments)
    return seconds


def run(folder: Path) -> None:
    with Shop().open() as shop, Sidecar(folder, shop.settings()).serving() as sidecar:
        store = shop.store
        store.before(lambda request: time.sleep(0.01), times=None)  # so that requests can overlap
        clear(shop, sidecar, [event for _ in range(PAYMENTS) for event in shop.sell()])
        assert all(order.completions == 1 for order in store.orders.values())
        notes, batches = len(store.requests("POST", "notes")), store.requests("POST", "batch")
        say("requests to the store", f"{store.request_count - notes}, and {notes} notes")
        target("in flight to the store at once", store.peak_in_flight, most=2)
        items = [item for batch in batches for item in batch.json()["update"]]
        target("batched writes that set a status", sum("status" in item for item in items), most=0)
