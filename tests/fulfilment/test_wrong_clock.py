"""The sidecar's clock is wrong for a while. The store, the gateway and the target keep the right time."""

import dataclasses
from email.utils import formatdate

import pytest

from tests.fulfilment.conftest import sell
from tests.world import DAY, HOUR, MINUTE, Clock

RESTARTED = pytest.mark.parametrize("restarted", [False, True])


@pytest.fixture
def error(unstarted):
    """How far the sidecar's clock is ahead."""
    world, error = unstarted, Clock(0)
    world.wire = dataclasses.replace(world.wire, clock=lambda: world.clock.now + error.now)

    def dated(request, step):
        reply = step(request)
        reply.headers["Date"] = formatdate(world.clock.now, usegmt=True)
        return reply

    world.stripe.intercept(dated, times=None)
    return error


def put_right(world, error, restarted):
    error.now = 0
    (world.restart() if restarted else world).settle()
    world.reconcile()
    world.wait(10 * MINUTE)
    world.reconcile()
    world.wait(HOUR)


def lose_a_request_two_days_ahead(world, target, error):
    busy = target.fail(503, method="POST")
    order, _ = sell(world)
    busy.clear()
    target.drop(method="POST")
    error.now = 2 * DAY
    while len(target.requests("POST")) < 2:
        assert world.engine.courier.step("courier") or world.engine.step()
    world.engine.step()
    return order


@RESTARTED
def test_a_request_lost_while_the_clock_ran_ahead_is_looked_up_and_sent_soon(error, start, target, restarted):
    world = start(lookup=True)
    order = lose_a_request_two_days_ahead(world, target, error)
    put_right(world, error, restarted)
    assert (target.parcels(order.id), world.cases()) == (1, [])


@RESTARTED
def test_a_targets_memory_is_not_counted_from_a_time_that_was_ahead(error, start, target, restarted):
    world = start(deduplicates_hours=24)
    lose_a_request_two_days_ahead(world, target, error)
    world.clock.now += 25 * HOUR
    put_right(world, error, restarted)
    assert (len(target.requests("POST")), world.case_kinds()) == (2, ["delivery_unknown"])


@RESTARTED
@pytest.mark.parametrize(("wrong_by", "lasts"), [(2 * DAY, HOUR), (2 * HOUR, 3 * HOUR), (-DAY, HOUR)])
def test_a_first_start_with_a_wrong_clock_ships_what_was_paid_since_and_nothing_older(
    error, start, target, unstarted, restarted, wrong_by, lasts
):
    old, _ = unstarted.paid_order()
    unstarted.clock.now += HOUR
    error.now = wrong_by
    world = start()
    world.reconcile()
    world.clock.now += HOUR
    new, _ = world.paid_order()
    world.clock.now += lasts
    world.reconcile()
    put_right(world, error, restarted)
    assert [(o.status, target.parcels(o.id)) for o in (old, new)] == [("pending", 0), ("processing", 1)]
    assert world.case_kinds() == ["history"]


@RESTARTED
def test_a_clock_that_falls_behind_does_not_make_history_new(error, start, target, unstarted, restarted):
    old, _ = unstarted.paid_order()
    unstarted.clock.now += HOUR
    world = start()
    world.reconcile()
    error.now = -10 * DAY
    (world.restart() if restarted else world).reconcile()
    put_right(world, error, restarted)
    assert (old.status, target.accepted, world.case_kinds()) == ("pending", [], ["history"])


def test_a_first_start_before_the_clock_was_ever_set_does_not_make_history_new(error, start, target, unstarted):
    old, _ = unstarted.paid_order()
    unstarted.clock.now += HOUR
    error.now = 60 - unstarted.clock.now
    world = start()
    put_right(world, error, restarted=False)
    assert (old.status, target.accepted, world.case_kinds()) == ("pending", [], ["history"])


def test_a_first_start_during_an_outage_keeps_its_time(error, start, target, unstarted):
    unstarted.stripe.down = True
    world = start()
    world.wait(HOUR)
    order, _ = world.paid_order()
    world.wait(HOUR)
    world.stripe.down = False
    put_right(world, error, restarted=True)
    assert (order.status, target.parcels(order.id), world.cases()) == ("processing", 1, [])
