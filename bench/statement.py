"""`statement --json` over a month of mixed payments and daily payouts"""

import gc
import itertools
import json
import time
from datetime import UTC, datetime
from pathlib import Path

from bench.process import Sidecar
from bench.report import say, target
from bench.shop import DAY, Shop

_PAYOUTS = 28


def _measure(folder: Path, payments: int) -> float:
    with Shop().open() as shop, (folder / "statement.json").open("w+") as output:
        made = itertools.count(1)

        def trade() -> None:
            shop.trade()
            if next(made) % (payments // _PAYOUTS) == 0:
                shop.stripe.pay_out()

        shop.over_a_month(payments, trade)
        gc.freeze()  # or the stand-ins' collections of a large heap would count as the sidecar's time
        since = datetime.fromtimestamp(time.time() - 30 * DAY, UTC).date()
        seconds, cpu, peak = Sidecar(folder, shop.settings()).measured(
            output, "statement", "--since", str(since), "--json"
        )
        output.seek(0)
        found = json.load(output)
        booked = [row for row in shop.stripe.objects.values() if row["object"] == "balance_transaction"]
        cents = [row["net"] for row in booked if row["type"] != "payout"]
        assert found["complete"], found["missing"]
        assert (len(found["rows"]), found["totals"][0]["net"].replace(".", "")) == (len(cents), str(sum(cents)))
        assert {payout["difference"] for payout in found["payouts"]} == {"0.00"}
        assert found["totals"][0]["closing_balance"] is not None
        assert {row["owner"] for row in found["rows"]} == {"shop", "foreign"}
        stripe, store = shop.stripe.request_count, shop.store.request_count
    gc.unfreeze()
    say(f"{len(cents):,} rows", f"{seconds:.1f} s, {cpu:.1f} s of it on a CPU")
    say("    requests", f"{stripe:,} to Stripe and {store:,} to the store")
    target("    per 100 rows", (stripe + store) * 100 / len(cents), most=4)
    target("    peak memory", peak, " MB", most=150)
    return seconds


def run(folder: Path) -> None:
    small = _measure(folder, 10_000)
    target("time for ten times the rows", _measure(folder, 100_000) / small, "x", most=11)
