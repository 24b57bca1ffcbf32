"""`reconcile --dry-run` over a month of mixed payments"""

import gc
import json
from pathlib import Path

from bench.process import Sidecar
from bench.report import say, target
from bench.shop import Shop


def _measure(folder: Path, payments: int) -> float:
    with Shop().open() as shop, (folder / "found.json").open("w+") as output:
        kinds = shop.over_a_month(payments, shop.trade)
        gc.freeze()  # or the stand-ins' collections of a large heap would count as the sidecar's time
        seconds, cpu, peak = Sidecar(folder, shop.settings()).measured(output, "reconcile", "--dry-run", "--json")
        output.seek(0)
        found = json.load(output)
        assert found["complete"], found["failures"]
        assert [finding["kind"] for finding in found["findings"]] == ["pay"] * kinds.count("missed"), found["summary"]
        stripe, store = shop.stripe.request_count, shop.store.request_count
    gc.unfreeze()
    say(f"{payments:,} payments", f"{seconds:.1f} s, {cpu:.1f} s of it on a CPU")
    say("    requests", f"{stripe:,} to Stripe and {store:,} to the store")
    target("    per 100 payments", (stripe + store) * 100 / payments, most=5)
    target("    peak memory", peak, " MB", most=150)
    return seconds


def run(folder: Path) -> None:
    small = _measure(folder, 10_000)
    target("time for ten times the payments", _measure(folder, 100_000) / small, "x", most=11)
