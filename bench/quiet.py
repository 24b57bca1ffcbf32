"""A reconciliation that finds nothing new"""

from pathlib import Path

from bench.process import Sidecar
from bench.report import target
from bench.shop import Shop


def run(folder: Path) -> None:
    with Shop().open() as shop:
        shop.over_a_month(300, shop.trade)
        sidecar = Sidecar(folder, shop.settings())
        sidecar.command("reconcile")
        shop.reset_counts()
        sidecar.command("reconcile")
        target("requests to Stripe, one of them a new process's check of the clock", shop.stripe.request_count, most=2)
        [events] = shop.stripe.requests("GET", "events")
        target("event types asked for", sum(name.startswith("types") for name, _ in events.query), most=20)
        target("requests to the store", shop.store.request_count, most=3)
