"""Real races on a real store. Without the guard, the same tests report how many went wrong."""

import os
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.real.guard_store import Order, api, guard_header, needs_store, ok

pytestmark = needs_store

RACES = int(os.environ.get("WOO_TEST_RACES", "3"))
MAX_HEAD_START = 0.015


def us(order):
    assert order.write(order.payment()).status_code in (200, 409)


def plugin(order):
    assert order.plugin_webhook().status_code == 200


def race(order, writers, chance):
    """Either side may lead a little, so that a run meets many interleavings."""
    lead = chance.uniform(-MAX_HEAD_START, MAX_HEAD_START)

    def start(writer, delay):
        time.sleep(max(0, delay))
        return writer(order)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(start, writers, (lead, -lead)))


def judge(faults):
    faults = dict(+faults)
    if not guard_header():
        pytest.skip(f"no guard; in {RACES} races: {faults}")
    assert not faults


@pytest.mark.parametrize("status", ["pending", "on-hold"])
@pytest.mark.parametrize(
    "writers", [(us, us), (us, plugin), (plugin, plugin)], ids=lambda w: "-".join(f.__name__ for f in w)
)
def test_a_raced_payment_completes_its_order_once(writers, status):
    if plugin in writers and "WOO_TEST_STRIPE_WEBHOOK_SECRET" not in os.environ:
        pytest.skip("WOO_TEST_STRIPE_WEBHOOK_SECRET is not set")
    chance, faults = random.Random(1), Counter()
    for _ in range(RACES):
        held = status == "on-hold"
        order = Order(status, debit=held, _stripe_upe_payment_type="sepa_debit" if held else "blik")
        race(order, writers, chance)
        effects, stored = order.effects(), order.read()
        paid = (stored["status"], stored["transaction_id"], bool(stored["date_paid"]))
        faults["completed twice"] += effects["completions"] > 1
        faults["not completed"] += effects["completions"] == 0 or paid != ("processing", order.charge, True)
        faults["an email twice"] += len(effects["emails"]) > len(set(effects["emails"]))
        faults["stock wrong"] += order.stock_taken() != 1
    judge(faults)


def test_a_raced_refund_is_recorded_once():
    def record(order):
        body = {"amount": "5.00", "api_refund": False, "sidecar_expects": {"refunded": "0"}}
        assert api().post(f"orders/{order.id}/refunds", body).status_code in (201, 409)

    chance, faults = random.Random(1), Counter()
    for _ in range(RACES):
        order = Order()
        ok(order.write(order.payment()))
        race(order, (record, record), chance)
        faults["not one record"] += len(order.read()["refunds"]) != 1
    judge(faults)
