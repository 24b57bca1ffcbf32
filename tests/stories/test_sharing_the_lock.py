"""A batch is recorded in several commits, so that acknowledgements get a turn between them."""

import contextlib
import threading

import pytest

from sidecar.engine import commands
from sidecar.ledger import state, work
from tests.world import HOUR, Killed


def once_some_are_decided(world, monkeypatch, interrupt):
    """Twelve paid orders in one batch, and something that happens after the first of them are decided."""
    orders, write = [world.paid_order()[0] for _ in range(12)], world.ctx.ledger.write

    @contextlib.contextmanager
    def interrupted():
        with write() as db:
            yield db
        if decided := len(world.rows("SELECT id FROM actions WHERE kind = 'pay' AND state = 'queued'")):
            assert decided < len(orders)
            monkeypatch.undo()
            interrupt()

    monkeypatch.setattr(world.ctx.ledger, "write", interrupted)
    world.deliver()
    return orders


def test_a_pause_between_the_commits_stops_what_was_already_decided(world, monkeypatch):
    orders = once_some_are_decided(world, monkeypatch, lambda: commands.pause(world.ctx))
    assert world.writes() == []
    commands.resume(world.ctx)
    world.settle()
    assert [order.completions for order in orders] == [1] * 12


def test_a_worker_that_stalls_between_the_commits_leaves_the_batch_to_the_next(world, monkeypatch):
    def stall():
        world.clock.now += work.LEASE_SECONDS + 1
        world.settle()

    orders = once_some_are_decided(world, monkeypatch, stall)
    assert ([order.completions for order in orders], len(world.writes())) == ([1] * 12, 1)
    assert world.rows("SELECT DISTINCT state, attempts FROM actions WHERE kind = 'pay'") == [
        {"state": "done", "attempts": 1}
    ]


def test_a_thread_that_waits_to_write_is_not_overtaken(world):
    ledger = world.ctx.ledger

    def waiter():
        with ledger.write() as db:
            state.put(db, "turns", 1)

    thread = threading.Thread(target=waiter)
    with ledger.write():
        thread.start()
        while not ledger._next_in_line.locked():
            thread.join(0.001)
    with ledger.write() as db:
        assert state.get(db, "turns") == 1
    thread.join()


def test_a_kill_between_two_payments_of_one_order_does_not_fail_it(world, monkeypatch):
    def receive():
        assert all(world.post(world.stripe.delivery(event)).ok for event in world.stripe.take_events())
        world.clock.now += 0.01

    order = world.store.create_order()
    world.stripe.start_debit(debit := world.payment(order))
    world.deliver()
    world.wait(HOUR)
    world.stripe.fail_payment(debit)
    for _ in range(16):
        receive()
        world.paid_order()
    receive()
    world.stripe.pay(world.payment(order))
    receive()
    write = world.ctx.ledger.write

    def until_the_failure_is_stored():
        if world.rows("SELECT id FROM payments WHERE state = 'failed'"):
            raise Killed
        return write()

    monkeypatch.setattr(world.ctx.ledger, "write", until_the_failure_is_stored)
    with pytest.raises(Killed):
        world.settle()
    world.clock.now += 5
    world.restart().settle()
    assert (order.status, "failed" in order.history) == ("processing", False)
