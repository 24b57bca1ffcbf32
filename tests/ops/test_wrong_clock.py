"""The sidecar's clock is wrong for a while. The store, the gateway and the target keep the right time."""

import dataclasses
from email.utils import formatdate

import pytest

from sidecar.engine import commands
from sidecar.ledger import work
from tests.fulfilment.conftest import sell
from tests.ops.test_backups import backup, go_back, put_back, saved, snapshot
from tests.shop import DAY, HOUR, MINUTE, Clock

RESTARTED = pytest.mark.parametrize("restarted", [False, True])


@pytest.fixture
def error(unstarted):
    """How far the sidecar's clock is ahead."""
    shop, error = unstarted, Clock(0)
    shop.runtime = dataclasses.replace(shop.runtime, clock=lambda: shop.clock.now + error.now)

    def dated(request, step):
        reply = step(request)
        reply.headers["Date"] = formatdate(shop.clock.now, usegmt=True)
        return reply

    shop.stripe.intercept(dated, times=None)
    return error


def put_right(shop, error, restarted):
    error.now = 0
    (shop.restart() if restarted else shop).settle()
    shop.reconcile()
    shop.wait(10 * MINUTE)
    shop.reconcile()
    shop.wait(HOUR)


def lose_a_request_as_the_clock_jumps(shop, target, error):
    target.before(lambda request: setattr(error, "now", 2 * DAY))
    target.drop(method="POST")
    order, _ = sell(shop)
    assert list(shop.outages()) == ["clock"]
    return order


@RESTARTED
def test_a_request_lost_while_the_clock_ran_ahead_is_looked_up_and_sent_soon(error, start, target, restarted):
    shop = start(lookup=True)
    order = lose_a_request_as_the_clock_jumps(shop, target, error)
    put_right(shop, error, restarted)
    assert (target.parcels(order.id), shop.cases()) == (1, [])


@RESTARTED
def test_a_targets_memory_is_not_counted_from_a_time_that_was_ahead(error, start, target, restarted):
    shop = start(deduplicates_hours=24)
    lose_a_request_as_the_clock_jumps(shop, target, error)
    shop.clock.now += 25 * HOUR
    put_right(shop, error, restarted)
    assert (len(target.requests("POST")), shop.case_kinds()) == (1, ["delivery_unknown"])


@RESTARTED
@pytest.mark.parametrize(("wrong_by", "lasts"), [(2 * DAY, HOUR), (2 * HOUR, 3 * HOUR), (-DAY, HOUR)])
def test_a_first_start_with_a_wrong_clock_ships_nothing_older_and_loses_nothing_newer(
    error, start, target, unstarted, restarted, wrong_by, lasts
):
    old, _ = unstarted.paid_order()
    unstarted.clock.now += HOUR
    error.now = wrong_by
    shop = start()
    shop.reconcile()
    shop.clock.now += HOUR
    new, _ = shop.paid_order()
    shop.clock.now += lasts
    shop.reconcile()
    put_right(shop, error, restarted)
    # A start that no gateway confirmed is not dated, so after a restart a person is asked about both orders.
    outcomes = [("pending", 0), ("pending", 0) if restarted else ("processing", 1)]
    assert [(order.status, target.parcels(order.id)) for order in (old, new)] == outcomes
    assert shop.case_kinds() == ["history"] * (1 + restarted)


@RESTARTED
def test_a_clock_that_falls_behind_does_not_make_history_new(error, start, target, unstarted, restarted):
    old, _ = unstarted.paid_order()
    unstarted.clock.now += HOUR
    shop = start()
    shop.reconcile()
    error.now = -10 * DAY
    (shop.restart() if restarted else shop).reconcile()
    put_right(shop, error, restarted)
    assert (old.status, target.accepted, shop.case_kinds()) == ("pending", [], ["history"])


def test_a_refund_that_is_read_while_the_clock_is_behind_is_not_history(error, start):
    order, intent = sell(shop := start())
    shop.reconcile()
    shop.wait(HOUR)
    shop.stripe.refund(intent, 500)
    error.now = -2 * HOUR
    commands.recheck(shop.ctx, order.id)
    shop.settle()
    put_right(shop, error, restarted=False)
    assert (len(order.refunds), shop.rows("SELECT kind FROM cases")) == (1, [])


def test_a_first_start_before_the_clock_was_ever_set_does_not_make_history_new(error, start, target, unstarted):
    old, _ = unstarted.paid_order()
    unstarted.clock.now += HOUR
    error.now = 60 - unstarted.clock.now
    shop = start()
    put_right(shop, error, restarted=False)
    assert (old.status, target.accepted, shop.case_kinds()) == ("pending", [], ["history"])


def test_a_first_start_during_an_outage_keeps_its_time(error, start, target, unstarted):
    unstarted.stripe.down = True
    shop = start()
    shop.wait(HOUR)
    order, _ = shop.paid_order()
    shop.wait(HOUR)
    shop.stripe.down = False
    put_right(shop, error, restarted=False)
    assert (order.status, target.parcels(order.id), shop.cases()) == ("processing", 1, [])


@pytest.mark.parametrize("sides", [["stripe"], ["stripe", "store"]])
def test_a_start_with_no_network_and_a_clock_that_runs_ahead_works_once_both_are_mended(error, start, target, sides):
    shop = start()
    order, _ = shop.paid_order()
    error.now = 2 * DAY
    for side in sides:
        getattr(shop, side).down = True
    shop.restart().settle()
    for side in sides:
        getattr(shop, side).down = False
    put_right(shop, error, restarted=False)
    assert (order.completions, target.parcels(order.id), shop.cases(), shop.outages()) == (1, 1, [], {})


def test_a_clock_that_runs_ahead_opens_no_case_on_a_reading_from_before_the_orders_last_change(unstarted, error):
    shop = unstarted.restart()
    order = shop.store.create_order()
    shop.plugin.buy(order.id)
    shop.deliver()
    error.now = 2 * HOUR
    shop.clock.now += MINUTE
    commands.recheck(shop.ctx, order.id)
    shop.settle()
    shop.clock.now += 5
    shop.store.refund(order.id, "5.00")
    with shop.ctx.ledger.write() as db:
        work.wake(db, work.ORDERS, order.id, shop.ctx.now())
    shop.settle()
    assert shop.rows("SELECT kind FROM cases") == []


@RESTARTED
def test_a_restore_under_a_clock_that_is_ahead_holds_back_no_later_parcel(start, target, error, restarted):
    shop = start(lookup=True)
    path = saved(shop)
    shop.paid_order()
    target.down = True
    shop.deliver()
    shop.clock.now += MINUTE
    error.now = 2 * DAY
    put_back(shop, path)
    target.down = False
    put_right(shop, error, restarted)
    later, _ = sell(shop)
    assert (target.parcels(later.id), shop.case_kinds()) == (1, ["shop_restored"])
    shop.choose("not_restored")
    shop.wait(HOUR)
    assert ([action.type for action in target.accepted], shop.outages()) == (["order.paid"] * 2, {})


@pytest.mark.parametrize("went_back", ["from a backup", "to a snapshot"])
@pytest.mark.parametrize("behind", [2 * HOUR, 40 * DAY])
@pytest.mark.parametrize("put_right_at_once", [False, True])
def test_a_restore_under_a_clock_that_is_behind_sends_nothing_twice(
    start, target, error, went_back, behind, put_right_at_once
):
    shop = start(actions=["order.paid", "order.unverified"])
    shop.reconcile()
    copy = saved(shop) if went_back == "from a backup" else snapshot(shop)
    shop.wait(HOUR)
    sell(shop)
    shop.store.create_order(status="processing", payment_method="cod")
    shop.reconcile()
    shop.wait(HOUR)
    assert len(target.accepted) == 2
    error.now = -behind
    if went_back == "from a backup":
        shop.stop()
        assert backup(shop, "--restore", copy).exit_code == 0
    else:
        go_back(shop, copy)
    shop.restart()
    if not put_right_at_once:
        shop.reconcile()
        shop.clock.now += HOUR
        shop.settle()
    put_right(shop, error, restarted=False)
    assert (len(target.accepted), shop.case_kinds()) == (2, [])


def test_a_disputes_end_that_is_seen_again_under_a_clock_that_runs_ahead_is_not_told_again(start, target, error):
    shop = start(actions=["dispute.closed"], lookup=True)
    order, intent = sell(shop)
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver()
    path = saved(shop)
    shop.stripe.lose_dispute(dispute)
    shop.deliver()
    error.now = 2 * DAY
    commands.recheck(put_back(shop, path).ctx, order.id)
    shop.settle()
    put_right(shop, error, restarted=False)
    shop.wait(3 * DAY)
    assert len(target.accepted) == 1


def test_a_pause_that_ended_under_a_clock_that_runs_ahead_loses_no_later_parcel(start, target, error):
    shop = start()
    shop.reconcile()
    commands.pause(shop.ctx)
    error.now = 2 * DAY
    commands.resume(shop.ctx, skip_deliveries=True)
    put_right(shop, error, restarted=False)
    order, _ = sell(shop)
    assert shop.case_kinds() == ["parcel_in_doubt"]  # the pause's end keeps its wrong date
    shop.choose("send")
    assert (target.parcels(order.id), shop.cases()) == (1, [])


@pytest.mark.parametrize(("wrong_by", "works"), [(299, True), (-299, True), (302, False), (-302, False)])
def test_a_clock_over_five_minutes_off_changes_and_sends_nothing_and_says_so(start, target, error, wrong_by, works):
    shop = start()
    shop.reconcile()
    order, _ = shop.paid_order()
    for event in shop.stripe.take_events():
        shop.post(shop.stripe.delivery(event))
    shop.clock.now += 10 * MINUTE
    error.now = wrong_by
    shop.settle()
    assert (order.completions, target.parcels(order.id)) == (works, works)
    assert ("clock is 5 minutes" in shop.outages().get("clock", "")) != works
    put_right(shop, error, restarted=False)
    assert (order.completions, target.parcels(order.id), shop.cases(), shop.outages()) == (1, 1, [], {})


def test_a_reading_from_before_the_clock_was_set_back_does_not_pass_for_a_fresh_one(error, start, target):
    error.now = 200
    shop = start()
    order = shop.store.create_order("20.00")
    shop.stripe.pay(intent := shop.plugin.checkout(order.id))
    shop.deliver()  # the plugin goes first, so the order waits
    error.now = 0
    shop.stripe.open_dispute(intent)
    shop.stripe.take_events()
    shop.clock.now += 205
    shop.plugin.finish(order.id)
    with shop.ctx.ledger.write() as db:
        work.wake(db, work.ORDERS, order.id, shop.ctx.now())
    shop.settle()
    shop.wait(HOUR)
    assert (order.status, target.parcels(order.id)) == ("on-hold", 0)
