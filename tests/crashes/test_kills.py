"""`kill -9` under load. CRASH_KILLS says how often, and `-s` shows the figures."""

import os
import queue
import random
import statistics
import threading
import time
from collections import defaultdict
from decimal import Decimal

import pytest

from sidecar.demo.target import Target
from sidecar.demo.wire import Dropped
from tests.crashes.processes import PATIENCE, delivered, until
from tests.world import HOUR

KILLS = int(os.environ.get("CRASH_KILLS", 2))
BY_HAND = "CRASH_KILLS" in os.environ
SENDERS, MOST_WAITING, REFUND = 4, 20, Decimal("5.00")


class Load:
    """Buyers, and a gateway that sends each event until it is acknowledged."""

    def __init__(self, shop):
        self.shop, self.orders, self.refunded, self.acknowledged = shop, [], set(), {}
        self.paid_at, self.statuses, self.abandoned = {}, set(), {}
        self.trap, self.caught = None, threading.Event()
        self.unsent, self.rng = queue.Queue(), random.Random(1)
        shop.store.status_hooks.append(lambda order_id, old, new: self.paid_at.setdefault(order_id, time.time()))

    def queue_at_the_store(self, request, step):
        """While the trap is set, a write that pays orders waits until its client is dead, and is then lost."""
        time.sleep(0.02)
        if (killed := self.trap) and b"set_paid" in request.body:
            self.trap = None
            ids = [item["id"] for item in request.json().get("update", ())] or [int(request.path.rpartition("/")[2])]
            self.caught.set()
            killed.wait(PATIENCE)
            self.abandoned |= dict.fromkeys(ids, time.time())
            raise Dropped
        return step(request)

    def sell(self):
        order, intent = self.shop.paid_order()
        self.orders.append((order, intent))
        earlier, intent = self.rng.choice(self.orders[-20:])
        if self.rng.random() < 0.3 and earlier.id in self.paid_at and earlier.id not in self.refunded:
            self.refunded.add(earlier.id)
            self.shop.stripe.refund(intent, int(REFUND * 100))
        for event in self.shop.stripe.take_events():
            for _ in range(self.rng.choice((1, 1, 2))):
                self.unsent.put(event)
        return order

    def send(self):
        """Until nobody answers."""
        while event := self.unsent.get():
            self.statuses.add(status := self.shop.send(event))
            if status != 200:
                self.unsent.put(event)
                return
            self.acknowledged.setdefault(event["id"], time.time())

    def run(self, serve, figures, paid, seconds, loses_a_write):
        """Sells for so long and until so many orders are paid, then kills the process with deliveries on their way."""
        listening = time.time()
        senders = [threading.Thread(target=self.send, daemon=True) for _ in range(SENDERS)]
        for sender in senders:
            sender.start()
        while len(self.paid_at) < paid or time.time() < listening + seconds:
            assert time.time() < listening + PATIENCE, "work has not resumed"
            if len(self.orders) - len(self.paid_at.keys() | self.abandoned.keys()) < MOST_WAITING:
                self.sell()
            time.sleep(self.rng.uniform(0, 0.1))
        for event in self.shop.stripe.events[-2 * SENDERS :]:
            self.unsent.put(event)
        killed = threading.Event()
        self.caught.clear()
        self.trap = killed if loses_a_write else None
        self.sell()
        time.sleep(self.rng.uniform(0, 0.05))
        assert not loses_a_write or self.caught.wait(PATIENCE)
        serve.kill()
        killed.set()
        for event in self.shop.stripe.events[-SENDERS:]:
            self.unsent.put(event)  # wakes each sender, which then finds nobody
        for sender in senders:
            sender.join()
        for name, times in (
            ("start to first acknowledgement", self.acknowledged),
            ("start to first order paid", self.paid_at),
        ):
            figures[name] += sorted(at - serve.began for at in times.values() if at > serve.began)[:1]


@pytest.mark.parametrize("guard", [False, True], ids=["without the guard", "with the guard"])
def test_no_acknowledged_event_is_lost_and_no_effect_happens_twice(shop, guard):
    shop.store.guard, shop.store.write_seconds = guard, 0.01
    careful = shop.closing.enter_context(Target(shop.clock, deduplicates_hours=24))
    plain = shop.closing.enter_context(Target(shop.clock))
    shop.settings["targets"] = {"careful": careful.settings(), "plain": plain.settings()}
    load, figures = Load(shop), defaultdict(list)
    shop.store.intercept(load.queue_at_the_store, times=None)

    for life in range(KILLS):
        serve = shop.serve()
        # Every fourth life may be too short to get anything done.
        paid, seconds = len(load.paid_at) + (life % 4 != 3), load.rng.uniform(0, 0.8)
        load.run(serve, figures, paid, seconds, loses_a_write=life % 4 == 0)
        assert serve.errors() == []
        with shop.remains() as db:
            assert load.acknowledged.keys() <= delivered(db)

    if BY_HAND:  # wait in real time, for the figures
        serve = shop.serve()
        until(lambda: len(load.paid_at) == len(load.orders), "the last writes to be sent again", 200)
        serve.terminate()
        assert serve.exit_code() == 0
    shop.skip_ahead(HOUR)
    shop.reconcile()  # for the events that were never acknowledged
    shop.wait(HOUR)

    unsure = {case.order_ref for case in shop.cases()}
    asked_about = {order_id for ref, order_id in shop.rows("SELECT ref, id FROM orders") if ref in unsure}
    assert {(case.kind, case.key.partition(":")[0]) for case in shop.cases()} <= {("delivery_unknown", "plain")}
    assert load.acknowledged
    assert load.abandoned
    assert load.statuses <= {200, None}
    for order, _ in load.orders:
        assert (order.history, order.completions, order.stock_taken) == (["processing"], 1, 1)
        assert [refund.amount for refund in order.refunds] == [REFUND] * (order.id in load.refunded)
        assert len(order.emails) == len(set(order.emails))
        assert len(order.api_notes) == len(set(order.api_notes)) > len(order.refunds)
        assert careful.parcels(order.id) == 1
        assert plain.parcels(order.id) in ((0, 1) if order.id in asked_about else (1,))

    figures["kill to paid, where the write was lost"] = [load.paid_at[i] - at for i, at in load.abandoned.items()]
    print(f"\n{KILLS} kills, {len(load.acknowledged)} events, {len(load.orders)} orders, {len(load.refunded)} refunds")
    print(f"{len(asked_about)} cases for the target that neither deduplicates nor has a lookup")
    for name, seconds in figures.items():
        if seconds:
            print(f"{name}: {len(seconds)} times, median {statistics.median(seconds):.1f} s, most {max(seconds):.1f} s")
