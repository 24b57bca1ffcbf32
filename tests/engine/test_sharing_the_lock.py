"""A batch is recorded in several commits, so that acknowledgements get a turn between them."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sidecar.engine import commands
from sidecar.ledger import leases, state
from tests.processes import until
from tests.shop import HOUR, Killed


def once_some_are_decided(shop, monkeypatch, interrupt):
    """Twelve paid orders in one batch, and something that happens after the first of them are decided."""
    orders, write = [shop.paid_order()[0] for _ in range(12)], shop.ctx.ledger.write

    @contextlib.contextmanager
    def interrupted():
        with write() as db:
            yield db
        if decided := len(shop.rows("SELECT id FROM actions WHERE kind = 'pay' AND state = 'queued'")):
            assert decided < len(orders)
            monkeypatch.undo()
            interrupt()

    monkeypatch.setattr(shop.ctx.ledger, "write", interrupted)
    shop.deliver()
    return orders


def test_a_pause_between_the_commits_stops_what_was_already_decided(shop, monkeypatch):
    orders = once_some_are_decided(shop, monkeypatch, lambda: commands.pause(shop.ctx))
    assert shop.writes() == []
    commands.resume(shop.ctx)
    shop.settle()
    assert [order.completions for order in orders] == [1] * 12


def test_a_worker_that_stalls_between_the_commits_leaves_the_batch_to_the_next(shop, monkeypatch):
    def stall():
        shop.clock.now += leases.SECONDS + 1
        shop.settle()

    orders = once_some_are_decided(shop, monkeypatch, stall)
    assert ([order.completions for order in orders], len(shop.writes())) == ([1] * 12, 1)
    assert shop.rows("SELECT DISTINCT state, attempts FROM actions WHERE kind = 'pay'") == [
        {"state": "done", "attempts": 1}
    ]


def test_a_thread_that_waits_to_write_is_not_overtaken(shop):
    ledger = shop.ctx.ledger

    def waiter():
        with ledger.write() as db:
            state.put(db, "turns", 1)

    thread = threading.Thread(target=waiter)
    with ledger.write():
        thread.start()
        while not ledger._queue._next_in_line.locked():
            thread.join(0.001)
    with ledger.write() as db:
        assert state.get(db, "turns") == 1
    thread.join()


def test_webhooks_wait_for_one_commit_however_many_workers_are_in_the_queue(shop):
    ledger, seen = shop.ctx.ledger, []
    shop.paid_order()
    delivery = shop.stripe.delivery(shop.stripe.take_events()[0])

    def worker():
        with ledger.write() as db:
            seen.append(db["events"].count)

    with ThreadPoolExecutor(5) as pool, ledger.write():
        for _ in range(4):
            pool.submit(worker)
        until(ledger._queue._next_in_line.locked, "a worker to wait")
        reply = pool.submit(shop.post, delivery)
        until(ledger._turn._next_in_line.locked, "the webhook to wait")
    assert (reply.result().status_code, seen) == (200, [1] * 4)


def test_a_flood_of_webhooks_leaves_every_other_commit_to_the_workers(shop):
    ledger = shop.ctx.ledger

    def worker():
        with ledger.write() as db:
            state.put(db, "turns", 1)

    def flood():
        with ledger.write():
            pool.submit(worker)
            until(ledger._turn._next_in_line.locked, "the worker to wait")
        with ledger.write() as db:
            return state.get(db, "turns")

    with ThreadPoolExecutor(1) as pool, ThreadPoolExecutor(1, initializer=ledger.skip_the_queue) as inbox:
        assert inbox.submit(flood).result() == 1


def test_a_kill_between_two_payments_of_one_order_does_not_fail_it(shop, monkeypatch):
    def receive():
        assert all(shop.post(shop.stripe.delivery(event)).ok for event in shop.stripe.take_events())
        shop.clock.now += 0.01

    order = shop.store.create_order()
    shop.stripe.start_debit(debit := shop.payment(order))
    shop.deliver()
    shop.wait(HOUR)
    shop.stripe.fail_payment(debit)
    for _ in range(16):
        receive()
        shop.paid_order()
    receive()
    shop.stripe.pay(shop.payment(order))
    receive()
    write = shop.ctx.ledger.write

    def until_the_failure_is_stored():
        if shop.rows("SELECT id FROM payments WHERE state = 'failed'"):
            raise Killed
        return write()

    monkeypatch.setattr(shop.ctx.ledger, "write", until_the_failure_is_stored)
    with pytest.raises(Killed):
        shop.settle()
    shop.clock.now += 5
    shop.restart().settle()
    assert (order.status, "failed" in order.history) == ("processing", False)
