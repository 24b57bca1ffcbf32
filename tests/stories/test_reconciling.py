import pytest

from sidecar.engine import commands
from sidecar.engine.reconciler import Reconciler
from sidecar.ledger import state, work
from tests.world import DAY, HOUR, MINUTE


def test_a_quiet_run_costs_one_request_to_each_side(world):
    world.plugin.buy(world.store.create_order().id)
    world.reconcile()
    world.wait(10 * MINUTE)
    world.restart()
    world.store.reset_log()
    world.stripe.reset_log()
    assert not world.reconcile().failures
    assert (world.stripe.request_count, world.store.request_count) == (1, 1)


def test_polling_takes_over_when_the_endpoint_is_deleted(world):
    first, _ = world.paid_order()
    world.deliver()
    second, _ = world.paid_order()
    world.wait(10 * MINUTE)
    world.reconcile()
    assert (first.completions, second.completions) == (1, 1)


@pytest.mark.parametrize("fault", ["revoked", "lacks a permission"])
def test_a_bad_key_pauses_the_work_by_name_uses_no_attempts_and_resumes_when_replaced(world, fault):
    world.settle()
    order, intent = world.paid_order()
    world.stripe.win_dispute(world.stripe.open_dispute(intent))
    if fault == "revoked":
        world.stripe.revoke_key()
    else:
        world.stripe.add_key(world.stripe.api_key, denied=("disputes",))
    world.deliver()
    world.wait(HOUR)
    assert "stripe" in world.reconcile().failures
    assert "stripe.api_key" in world.outages()["stripe"]
    assert world.rows("SELECT DISTINCT attempts FROM work") == [{"attempts": 0}]
    world.stripe.add_key("rk_test_new")
    world.settings["stripe"]["api_key"] = "rk_test_new"
    world.restart().settle()
    assert (order.status, world.outages()) == ("processing", {})


@pytest.mark.parametrize("status", [429, 500])
def test_a_run_that_breaks_half_way_is_no_success_and_loses_nothing(world, status):
    world.reconcile()
    good = state.get(world.ctx.ledger.read(), "reconciled_at")
    orders = [world.paid_order()[0] for _ in range(120)]
    world.clock.now += HOUR
    world.stripe.fail(status, b'{"error": {}}', path="events", skip=1)
    assert "stripe" in world.reconcile().failures
    assert state.get(world.ctx.ledger.read(), "reconciled_at") == good
    world.wait(HOUR)
    assert not world.reconcile().failures
    assert {order.completions for order in orders} == {1}


def test_a_gap_longer_than_stripes_events_is_covered_from_its_lists(world):
    refunded, old_intent = world.paid_order()
    world.reconcile()
    world.clock.now += 100 * DAY
    world.reconcile()
    world.clock.now += DAY
    order, _ = world.paid_order()
    world.stripe.refund(old_intent, 500)
    world.clock.now += 45 * DAY
    world.reconcile()
    assert (order.status, refunded.refunded) == ("processing", 5)


@pytest.fixture
def old_shop(unstarted):
    """Years of orders, three of which disagree with Stripe, and a debit that is still open."""
    world = unstarted
    world.clock.now -= 900 * DAY
    world.ancient, _ = world.paid_order()
    world.clock.now += 897 * DAY
    world.plugin.buy(world.store.create_order().id)
    world.missed, _ = world.paid_order()
    world.unbooked = world.store.create_order()
    world.stripe.refund(world.plugin.buy(world.unbooked.id), 500)
    world.debit = world.store.create_order()
    world.debit_intent = world.plugin.checkout(world.debit.id, method="sepa_debit")
    world.stripe.start_debit(world.debit_intent)
    world.plugin.finish(world.debit.id)
    world.clock.now += 3 * DAY
    return world.restart()


def test_a_first_start_changes_no_old_order_and_reports_what_disagrees(old_shop):
    world = old_shop
    world.deliver()  # Stripe retries old events at a new endpoint
    world.reconcile()
    world.wait(DAY)
    world.reconcile()
    assert (world.store.requests("POST|PUT"), world.case_kinds()) == ([], ["history"] * 3)
    world.stripe.succeed(world.debit_intent)
    world.wait(2 * DAY)
    assert world.debit.status == "processing"


def test_history_is_acted_on_when_a_person_asks_and_only_as_far_as_asked(old_shop):
    world = old_shop
    world.reconcile()
    [case] = [case for case in world.cases() if "refunded" in case.text]
    commands.act(world.ctx, case.id, "apply")
    world.settle()
    assert (world.unbooked.refunded, world.missed.status) == (5, "pending")
    Reconciler(world.ctx).period(world.clock.now - 7 * DAY, asked=True)
    world.settle()
    assert (world.missed.status, world.ancient.status) == ("processing", "pending")
    Reconciler(world.ctx).order(world.ancient.id)
    world.settle()
    assert (world.ancient.status, world.cases()) == ("processing", [])


def test_an_id_that_a_restored_wordpress_reuses_is_the_new_order_that_it_is(world):
    before = world.store.snapshot()
    _, lost_intent = world.paid_order(id=900)
    world.deliver()
    world.store.restore(before)
    new = world.store.create_order(id=900)
    world.stripe.refund(lost_intent, 500)
    world.deliver()
    assert (new.status, len(new.refunds), new.api_notes, world.case_kinds()) == ("pending", 0, [], ["no_order"])
    world.stripe.pay(world.payment(new))
    world.deliver()
    assert (new.status, new.completions, world.case_kinds()) == ("processing", 1, ["no_order"])


def test_the_daily_pass_repairs_an_order_that_went_back_and_asks_a_person_if_it_keeps_doing_so(world):
    world.reconcile()
    order, _ = world.paid_order()
    unpaid = world.store.snapshot()
    world.deliver()
    for status, cases in (("processing", []), ("pending", ["keeps_reverting"])):
        world.wait(HOUR)
        world.store.restore(unpaid)
        world.wait(DAY)
        world.reconcile()
        assert (world.store.order(order.id).status, world.case_kinds()) == (status, cases)


def test_paused_it_shows_what_it_would_do_and_on_resuming_decides_again(world):
    commands.pause(world.ctx)
    (order, _), (refunded, intent) = world.paid_order(), world.paid_order()
    world.deliver()
    world.wait(7 * DAY)
    assert (world.store.requests("POST"), len(world.rows("SELECT * FROM actions WHERE kind = 'pay'"))) == ([], 2)
    world.stripe.refund(intent)
    commands.resume(world.ctx)
    world.settle()
    assert (order.status, refunded.status) == ("processing", "pending")


def test_a_worker_that_stalls_past_its_lease_commits_nothing(world):
    order, intent = world.paid_order()

    def stall(request):
        world.clock.now += work.LEASE_SECONDS + 1
        world.stripe.refund(intent)
        world.settle()  # another worker takes over, and finds the money gone

    world.stripe.after(stall, path="payment_intents/")
    world.deliver()
    assert (order.status, world.writes()) == ("pending", [])


@pytest.mark.parametrize("restarted", [False, True])
def test_what_was_planned_while_the_clock_ran_ahead_is_done_once_it_is_put_right(world, restarted):
    order = world.store.create_order()
    intent = world.plugin.checkout(order.id)
    world.clock.now += 2 * DAY
    world.stripe.pay(intent)
    world.deliver()
    world.store.down = True
    world.reconcile()
    world.store.down = False
    world.clock.now -= 2 * DAY
    (world.restart() if restarted else world).settle()
    world.wait(HOUR)
    assert order.completions == 1


def test_a_sweep_that_breaks_rests_for_an_hour_while_polling_goes_on(world):
    world.stripe.fail(500, b'{"error": {}}', path="refunds", times=None)
    order, _ = world.paid_order()
    for _ in range(7):
        world.reconcile()
        world.wait(10 * MINUTE)
    assert (order.status, len(world.stripe.requests("GET", "refunds"))) == ("processing", 2)
    assert state.get(world.ctx.ledger.read(), "deep_at") is None


def test_a_worker_that_stalls_between_a_refunds_mark_and_its_record_does_not_book_it_again(world):
    order, intent = world.paid_order()
    world.deliver()

    def stall(request):
        world.clock.now += work.LEASE_SECONDS + 1
        world.settle()

    world.store.after(stall, method="POST", path=f"orders/{order.id}$")
    world.stripe.refund(intent, 500)
    world.deliver()
    world.wait(HOUR)
    assert len(order.refunds) == 1


def test_a_reading_made_while_the_clock_ran_ahead_does_not_pass_as_fresh_later(world):
    commands.pause(world.ctx)
    order, intent = world.paid_order()
    world.clock.now += 200
    world.deliver()
    world.clock.now -= 200
    world.settle()
    world.stripe.refund(intent)
    world.clock.now += 210
    commands.resume(world.ctx)
    world.settle()
    assert order.status == "pending"


def test_a_hold_that_lands_after_another_worker_has_paid_the_order_is_a_case(world):
    order = world.store.create_order()
    world.stripe.start_debit(debit := world.payment(order))

    def stall(request):
        world.clock.now += work.LEASE_SECONDS + 1
        world.stripe.succeed(debit)
        world.deliver()

    world.store.before(stall, method="POST", path=f"orders/{order.id}$")
    world.deliver()
    world.reconcile()
    world.wait(HOUR)
    assert (order.history, world.case_kinds()) == (["processing", "on-hold"], ["still_on_hold"])
    world.choose("release")
    assert (order.status, order.completions, world.cases()) == ("processing", 1, [])
