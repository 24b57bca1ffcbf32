"""A Shop whose store is the real one, for `serve` to run against."""

import contextlib
import json
import os
import time
import uuid

import pytest

from tests import processes
from tests.real.guard_store import URL, guard_header
from tests.shop import Shop
from tests.standins.stripe import Stripe


def real_shop(folder, grace):
    keys = {"consumer_key": os.environ["WOO_TEST_KEY"], "consumer_secret": os.environ["WOO_TEST_SECRET"]}
    store = {"url": URL, "grace_seconds": grace, **keys}
    return contextlib.closing(Shop(folder, stripe=False, clock=time.time, store=store))


def skip_without_plugin():
    if not guard_header():
        pytest.skip("a courier needs the plugin")


def new_stripe():
    """An account of its own, since the store's orders hold the ids of earlier runs."""
    return Stripe(time.time, account=f"acct_{uuid.uuid4().hex}")


def new_buyer(address):
    """One buyer who buys the same cart twice would be a case."""
    return address | {"email": f"{uuid.uuid4().hex}@shop.example"}


def until(condition):
    """Real PHP runs on the real clock, and is not asked too often."""
    processes.until(condition, "the real store", patience=40, pause=0.2)


def cases(shop, order_id, longer=1):
    """The kinds of the order's cases, once the sidecar is free to do whatever it was waiting to do."""
    time.sleep(shop.settings["store"]["grace_seconds"] + longer)
    ran = shop.run("reconcile", "--order", f"id:{order_id}", "--json")
    assert ran.stdout, ran.stderr
    found = json.loads(ran.stdout)
    assert found["complete"], found
    return [finding["kind"] for finding in found["findings"] if finding["state"] == "case"]
