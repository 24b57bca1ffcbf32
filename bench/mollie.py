"""Requests to Mollie, on a clock that the benchmark moves"""

import contextlib
import logging
import tempfile
from pathlib import Path

import structlog

from bench.report import target
from tests.gateways.mollie import costs
from tests.shop import Shop


def run(folder: Path) -> None:
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR))

    def new_shop() -> contextlib.closing[Shop]:
        return contextlib.closing(Shop(Path(tempfile.mkdtemp(dir=folder)), sockets=False, stripe=False))

    for size in (100, 1000):
        with new_shop() as shop:
            daily, quiet = costs.daily_and_quiet(shop, size)
            target(f"at {size:,} orders a day: a quiet reconciliation", quiet, most=3)
            target("    the daily pass", daily, most=size / 10)
        for webhooks in (True, False):
            with new_shop() as shop:
                what = f"a backlog of {size:,}, by {'webhooks' if webhooks else 'polling'}"
                target(what, costs.backlog(shop, size, webhooks=webhooks), most=size / 20)
