"""Requests for floods of what is no real work, on a clock that the benchmark moves"""

import contextlib
import logging
import tempfile
from pathlib import Path

import structlog

from bench.report import say, target
from tests import costs
from tests.shop import Shop


def run(folder: Path) -> None:
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR))

    def new_shop(*, stripe: bool = True) -> contextlib.closing[Shop]:
        return contextlib.closing(Shop(Path(tempfile.mkdtemp(dir=folder)), sockets=False, stripe=stripe))

    for size in (500, 5000):
        with new_shop() as shop:
            cost = costs.bulk_edit(shop, costs.old_orders(shop, size))
            target(f"a bulk edit of {size:,} old orders, and a day: Stripe reads", cost.gateway, most=size / 50)
            say("    requests to the store", str(cost.store))
        with new_shop() as shop:
            cost = costs.foreign_payments(shop, costs.old_orders(shop, size))
            target(f"20 foreign payments after {size:,} edits: requests to the store", cost.store, most=80)
    for size in (200, 2000):
        with new_shop() as shop:
            costs.bulk_edit(shop, costs.old_orders(shop, size, former_account=True))
            target(f"a bulk edit of {size:,} orders of a former account: cases", len(shop.cases()), most=0)
        for plugin in (False, True):
            with new_shop() as shop:
                cost = costs.declines(shop, size, plugin=plugin)
                what = f"{size:,} declines a second apart, {'with' if plugin else 'no'} plugin"
                target(f"{what}: requests to Stripe", cost.gateway, most=200)
                target("    to the store", cost.store, most=200)
    decoded = []
    for size in (400, 4000):
        with new_shop() as shop:
            decoded.append(costs.rows_decoded(shop, size) / size)
            say(f"{size:,} declines, half of their orders deleted: rows decoded", f"{decoded[-1] * size:,.0f}")
    target("    rows for each, the larger over the smaller", decoded[1] / decoded[0], "x", most=1.2)
    for size in (100, 1000):
        with new_shop(stripe=False) as shop:
            cost = costs.paypals_daily_pass(shop, size)
            target(f"PayPal's daily pass at {size:,} orders a day: requests to PayPal", cost.gateway, most=size)
            say("    to the store", str(cost.store))
        with new_shop(stripe=False) as shop:
            cost = costs.backlog(shop, "paypal", size)
            target(f"a backlog of {size:,} at PayPal: requests for each", cost.gateway / size, most=1.1)
