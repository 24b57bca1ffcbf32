"""`kill -9` under load from every gateway at once. CRASH_KILLS says how often, and `-s` shows the figures."""

import os
import queue
import random
import statistics
import threading
import time
from collections import Counter, defaultdict, deque
from decimal import Decimal

import pytest

from sidecar.demo.target import Target
from sidecar.demo.wire import Dropped
from tests import drivers
from tests.crashes.conftest import delivered, remains, send, skip_ahead
from tests.processes import PATIENCE, until
from tests.shop import HOUR

KILLS = int(os.environ.get("CRASH_KILLS", 2))
BY_HAND = "CRASH_KILLS" in os.environ
SENDERS, MOST_WAITING, REFUND = 4, 7, Decimal("5.00")


class Load:
    """Buyers, and gateways that send each event until it is acknowledged."""

    def __init__(self, served):
        self.served, self.drivers = served, [served.add_driver(name) for name in drivers.able_to("webhooks")]
        self.sales, self.refunded = {driver: [] for driver in self.drivers}, set()
        self.acknowledged, self.latest = [], deque(maxlen=2 * SENDERS)
        self.paid_at, self.statuses, self.abandoned = {}, set(), {}
        self.trap, self.caught = None, threading.Event()
        self.unsent, self.rng = queue.Queue(), random.Random(1)
        served.store.status_hooks.append(lambda order_id, old, new: self.paid_at.setdefault(order_id, time.time()))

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

    def orders(self, *drivers):
        return [order for driver in drivers or self.drivers for order, _ in self.sales[driver]]

    def first_paid(self, driver, since):
        return min((at for order in self.orders(driver) if (at := self.paid_at.get(order.id, 0)) > since), default=0)

    def sell(self, driver):
        order = self.served.store.create_order(payment_method="")
        with driver.provider.lock:
            driver.pay(payment := driver.checkout(order, plugin=False))
            self.sales[driver].append((order, payment))
            earlier, payment = self.rng.choice(self.sales[driver][-10:])
            if self.rng.random() < 0.3 and earlier.id in self.paid_at and earlier.id not in self.refunded:
                self.refunded.add(earlier.id)
                driver.refund(payment, REFUND)
        for event in driver.take_events():
            self.latest.append((event, driver))
            for _ in range(self.rng.choice((1, 1, 2))):
                self.unsent.put((event, driver))

    def send(self):
        """Until nobody answers."""
        while True:
            event, driver = self.unsent.get()
            self.statuses.add(status := send(self.served, event, driver))
            if status != 200:
                self.unsent.put((event, driver))
                return
            self.acknowledged.append((driver.event_id(event), time.time()))

    def run(self, serve, figures, seconds, must_pay, loses_a_write):
        """Sells for so long, and until each gateway has paid an order. Then kills, with deliveries on their way."""
        listening = time.time()
        senders = [threading.Thread(target=self.send, daemon=True) for _ in range(SENDERS)]
        for sender in senders:
            sender.start()
        awaited = self.drivers if must_pay else ()
        while time.time() < listening + seconds or not all(self.first_paid(each, serve.began) for each in awaited):
            assert time.time() < listening + PATIENCE, "work has not resumed"
            driver = self.rng.choice(self.drivers)
            if len({order.id for order in self.orders(driver)} - {*self.paid_at, *self.abandoned}) < MOST_WAITING:
                self.sell(driver)
            time.sleep(self.rng.uniform(0, 0.1))
        for repeat in self.latest:
            self.unsent.put(repeat)
        killed = threading.Event()
        self.caught.clear()
        self.trap = killed if loses_a_write else None
        self.sell(self.rng.choice(self.drivers))
        time.sleep(self.rng.uniform(0, 0.05))
        assert not loses_a_write or self.caught.wait(PATIENCE)
        serve.kill()
        killed.set()
        for _ in senders:
            self.unsent.put(self.latest[-1])  # wakes each sender, which then finds nobody
        for sender in senders:
            sender.join()
        for name, times in (
            ("start to first acknowledgement", [at for _, at in self.acknowledged]),
            ("start to first order paid", [*self.paid_at.values()]),
            *((f"start to first order paid, {d.name}", [self.first_paid(d, serve.began)]) for d in self.drivers),
        ):
            figures[name] += sorted(at - serve.began for at in times if at > serve.began)[:1]


@pytest.mark.parametrize("guard", [False, True], ids=["without the guard", "with the guard"])
def test_no_acknowledged_event_is_lost_and_no_effect_happens_twice(served, guard):
    served.store.guard, served.store.write_seconds = guard, 0.01
    careful = served.host(Target(served.clock, deduplicates_hours=24))
    plain = served.host(Target(served.clock))
    served.settings["targets"] = {"careful": careful.settings(), "plain": plain.settings()} if guard else {}
    load, figures = Load(served), defaultdict(list)
    served.store.intercept(load.queue_at_the_store, times=None)

    for life in range(KILLS):
        serve = served.serve()
        # Every fourth life may be too short to get anything done.
        load.run(serve, figures, load.rng.uniform(0, 0.8), must_pay=life % 4 != 3, loses_a_write=life % 4 == 0)
        assert serve.errors() == []
        with remains(served) as db:
            assert not Counter(event for event, _ in load.acknowledged) - delivered(db)

    if BY_HAND:  # wait in real time, for the figures
        serve = served.serve()
        until(lambda: len(load.paid_at) == len(load.orders()), "the last writes to be sent again", 200)
        serve.terminate()
        assert serve.exit_code() == 0
    skip_ahead(served, HOUR)
    served.reconcile()  # for the events that were never acknowledged
    served.wait(HOUR)

    unsure = {case.order_ref for case in served.cases()}
    asked_about = {row["id"] for row in served.rows("SELECT ref, id FROM orders") if row["ref"] in unsure}
    assert {(case.kind, case.key.partition(":")[0]) for case in served.cases()} <= {("delivery_unknown", "plain")}
    assert load.acknowledged
    assert load.abandoned
    assert load.statuses <= {200, None}
    assert not any(driver.money_moved() for driver in load.drivers)
    for order in load.orders():
        assert (order.history, order.completions, order.stock_taken) == (["processing"], 1, 1)
        assert [refund.amount for refund in order.refunds] == [REFUND] * (order.id in load.refunded)
        assert len(order.emails) == len(set(order.emails))
        assert len(order.api_notes) == len(set(order.api_notes)) > len(order.refunds)
        assert careful.parcels(order.id) == guard
        assert plain.parcels(order.id) in ((0, 1) if order.id in asked_about else (guard,))

    figures["kill to paid, where the write was lost"] = [load.paid_at[i] - at for i, at in load.abandoned.items()]
    events, sold = len(dict(load.acknowledged)), {driver.name: len(sales) for driver, sales in load.sales.items()}
    print(f"\n{KILLS} kills, {events} events, {len(load.orders())} orders {sold}, {len(load.refunded)} refunds")
    print(f"{len(asked_about)} cases for the target that neither deduplicates nor has a lookup")
    for name, seconds in figures.items():
        if seconds:
            print(f"{name}: {len(seconds)} times, median {statistics.median(seconds):.1f} s, most {max(seconds):.1f} s")
