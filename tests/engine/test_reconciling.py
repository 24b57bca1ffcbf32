import pytest

from sidecar.engine import commands
from sidecar.engine.reconciler import Reconciler
from sidecar.ledger import findings, leases, state, work
from tests.shop import DAY, HOUR, MINUTE


def test_a_quiet_run_costs_one_request_to_each_side(shop):
    shop.plugin.buy(shop.store.create_order().id)
    shop.reconcile()
    shop.wait(10 * MINUTE)
    shop.restart()
    shop.store.reset_log()
    shop.stripe.reset_log()
    assert not shop.reconcile().failures
    assert (shop.stripe.request_count, shop.store.request_count) == (1, 1)


def test_a_debit_that_fails_after_the_first_start_is_not_history(unstarted):
    shop, order = unstarted, unstarted.store.create_order()
    shop.stripe.start_debit(intent := shop.plugin.checkout(order.id, method="sepa_debit"))
    shop.plugin.finish(order.id)
    shop.clock.now += HOUR
    shop.restart().clock.now += MINUTE
    shop.stripe.fail_payment(intent)
    shop.reconcile()
    shop.wait(HOUR)
    assert (order.status, shop.cases()) == ("failed", [])


def test_polling_takes_over_when_the_endpoint_is_deleted(shop):
    first, _ = shop.paid_order()
    shop.deliver()
    second, _ = shop.paid_order()
    shop.wait(10 * MINUTE)
    shop.reconcile()
    assert (first.completions, second.completions) == (1, 1)


@pytest.mark.parametrize("fault", ["revoked", "lacks a permission"])
def test_a_bad_key_pauses_the_work_by_name_uses_no_attempts_and_resumes_when_replaced(shop, fault):
    shop.settle()
    order, intent = shop.paid_order()
    shop.stripe.win_dispute(shop.stripe.open_dispute(intent))
    if fault == "revoked":
        shop.stripe.revoke_key()
    else:
        shop.stripe.add_key(shop.stripe.api_key, denied=("disputes",))
    shop.deliver()
    shop.wait(HOUR)
    assert "stripe" in shop.reconcile().failures
    assert "stripe.api_key" in shop.outages()["stripe"]
    assert shop.rows("SELECT DISTINCT attempts FROM work") == [{"attempts": 0}]
    shop.stripe.add_key("rk_test_new")
    shop.settings["stripe"]["api_key"] = "rk_test_new"
    shop.restart().settle()
    assert (order.status, shop.outages()) == ("processing", {})


@pytest.mark.parametrize("status", [429, 500])
def test_a_run_that_breaks_half_way_is_no_success_and_loses_nothing(shop, status):
    shop.reconcile()
    good = state.get(shop.ctx.ledger.read(), "reconciled_at")
    orders = [shop.paid_order()[0] for _ in range(120)]
    shop.clock.now += HOUR
    shop.stripe.fail(status, b'{"error": {}}', path="events", skip=1)
    assert "stripe" in shop.reconcile().failures
    assert state.get(shop.ctx.ledger.read(), "reconciled_at") == good
    shop.wait(HOUR)
    assert not shop.reconcile().failures
    assert {order.completions for order in orders} == {1}


def test_a_gap_longer_than_stripes_events_is_covered_from_its_lists(shop):
    refunded, old_intent = shop.paid_order()
    shop.reconcile()
    shop.clock.now += 100 * DAY
    shop.reconcile()
    shop.clock.now += DAY
    order, _ = shop.paid_order()
    shop.stripe.refund(old_intent, 500)
    shop.clock.now += 45 * DAY
    shop.reconcile()
    assert (order.status, refunded.refunded) == ("processing", 5)


@pytest.fixture
def old_shop(unstarted):
    """Years of orders, three of which disagree with Stripe, and a debit that is still open."""
    shop = unstarted
    shop.clock.now -= 900 * DAY
    shop.ancient, _ = shop.paid_order()
    shop.clock.now += 897 * DAY
    shop.plugin.buy(shop.store.create_order().id)
    shop.missed, shop.missed_intent = shop.paid_order()
    shop.unbooked = shop.store.create_order()
    shop.stripe.refund(shop.plugin.buy(shop.unbooked.id), 500)
    shop.debit = shop.store.create_order()
    shop.debit_intent = shop.plugin.checkout(shop.debit.id, method="sepa_debit")
    shop.stripe.start_debit(shop.debit_intent)
    shop.plugin.finish(shop.debit.id)
    shop.clock.now += 3 * DAY
    return shop.restart()


def test_a_first_start_changes_no_old_order_and_reports_what_disagrees(old_shop):
    shop = old_shop
    shop.deliver()  # Stripe retries old events at a new endpoint
    shop.reconcile()
    shop.wait(DAY)
    shop.reconcile()
    assert (shop.store.requests("POST|PUT"), shop.case_kinds()) == ([], ["history"] * 3)
    shop.stripe.succeed(shop.debit_intent)
    shop.wait(2 * DAY)
    assert shop.debit.status == "processing"


def test_history_is_acted_on_when_a_person_asks_and_only_as_far_as_asked(old_shop):
    shop = old_shop
    shop.reconcile()
    [case] = [case for case in shop.cases() if "refunded" in case.text]
    commands.act(shop.ctx, case.id, "apply")
    shop.settle()
    assert (shop.unbooked.refunded, shop.missed.status) == (5, "pending")
    Reconciler(shop.ctx).period(shop.clock.now - 7 * DAY, asked=True)
    shop.settle()
    assert (shop.missed.status, shop.ancient.status) == ("processing", "pending")
    Reconciler(shop.ctx).order(shop.ancient.id)
    shop.settle()
    assert (shop.ancient.status, shop.cases()) == ("processing", [])


@pytest.mark.parametrize("overtaken_by", ["the timer", "a dispute"])
def test_a_go_ahead_for_an_old_change_still_holds_after_something_has_overtaken_it(old_shop, overtaken_by):
    shop = old_shop
    shop.reconcile()
    [case] = [case for case in shop.cases() if shop.missed_intent in case.payment]
    if overtaken_by == "the timer":
        shop.store.set_status(shop.missed.id, "cancelled")
    else:
        dispute = shop.stripe.open_dispute(shop.missed_intent)
    commands.act(shop.ctx, case.id, "apply")
    shop.wait(HOUR)
    assert shop.missed.date_paid is None
    if overtaken_by == "the timer":
        shop.store.set_status(shop.missed.id, "pending")
    else:
        shop.stripe.win_dispute(dispute)
    shop.reconcile()
    shop.wait(HOUR)
    assert (shop.missed.status, shop.missed.completions) == ("processing", 1)


def test_an_id_that_a_restored_wordpress_reuses_is_the_new_order_that_it_is(shop):
    before = shop.store.snapshot()
    _, lost_intent = shop.paid_order(id=900)
    shop.deliver()
    shop.store.restore(before)
    new = shop.store.create_order(id=900)
    shop.stripe.refund(lost_intent, 500)
    shop.deliver()
    assert (new.status, len(new.refunds), new.api_notes, shop.case_kinds()) == ("pending", 0, [], ["no_order"])
    shop.stripe.pay(shop.payment(new))
    shop.deliver()
    assert (new.status, new.completions, shop.case_kinds()) == ("processing", 1, ["no_order"])


def test_the_daily_pass_repairs_an_order_that_went_back_and_asks_a_person_if_it_keeps_doing_so(shop):
    shop.reconcile()
    order, _ = shop.paid_order()
    unpaid = shop.store.snapshot()
    shop.deliver()
    for status, cases in (("processing", []), ("pending", ["keeps_reverting"])):
        shop.wait(HOUR)
        shop.store.restore(unpaid)
        shop.wait(DAY)
        shop.reconcile()
        assert (shop.store.order(order.id).status, shop.case_kinds()) == (status, cases)


def test_paused_it_shows_what_it_would_do_and_on_resuming_decides_again(shop):
    commands.pause(shop.ctx)
    (order, _), (refunded, intent) = shop.paid_order(), shop.paid_order()
    shop.deliver()
    shop.wait(7 * DAY)
    assert (shop.store.requests("POST"), len(shop.rows("SELECT * FROM actions WHERE kind = 'pay'"))) == ([], 2)
    shop.stripe.refund(intent)
    commands.resume(shop.ctx)
    shop.settle()
    assert (order.status, refunded.status) == ("processing", "pending")


def test_a_worker_that_stalls_past_its_lease_commits_nothing(shop):
    order, intent = shop.paid_order()

    def stall(request):
        shop.clock.now += leases.SECONDS + 1
        shop.stripe.refund(intent)
        shop.settle()  # another worker takes over, and finds the money gone

    shop.stripe.after(stall, path="payment_intents/")
    shop.deliver()
    assert (order.status, shop.writes()) == ("pending", [])


def test_a_sweep_that_breaks_rests_for_an_hour_while_polling_goes_on(shop):
    shop.stripe.fail(500, b'{"error": {}}', path="refunds", times=None)
    order, _ = shop.paid_order()
    for _ in range(7):
        shop.reconcile()
        shop.wait(10 * MINUTE)
    assert (order.status, len(shop.stripe.requests("GET", "refunds"))) == ("processing", 2)
    assert state.get(shop.ctx.ledger.read(), "deep_at") is None


def test_a_worker_that_stalls_between_a_refunds_mark_and_its_record_does_not_book_it_again(shop):
    order, intent = shop.paid_order()
    shop.deliver()

    def stall(request):
        shop.clock.now += leases.SECONDS + 1
        shop.settle()

    shop.store.after(stall, method="POST", path=f"orders/{order.id}$")
    shop.stripe.refund(intent, 500)
    shop.deliver()
    shop.wait(HOUR)
    assert len(order.refunds) == 1


def test_a_reading_from_before_a_stall_raises_no_case_about_what_staff_did_during_it(shop):
    order = shop.store.create_order()
    shop.plugin.buy(order.id)
    shop.deliver()

    def stall(request):
        shop.clock.now += 5
        shop.store.refund(order.id, "5.00")
        shop.clock.now += HOUR

    shop.store.before(stall, method="GET", path="orders")
    with shop.ctx.ledger.write() as db:
        work.wake(db, work.ORDERS, order.id, shop.clock.now)
    shop.settle()
    assert (len(order.refunds), shop.rows("SELECT kind FROM cases")) == (1, [])


def test_a_reading_made_while_the_clock_ran_ahead_does_not_pass_as_fresh(shop):
    commands.pause(shop.ctx)
    order, intent = shop.paid_order()
    shop.clock.now += 200
    shop.deliver()
    shop.clock.now -= 200
    shop.settle()
    shop.stripe.refund(intent)
    shop.clock.now += 10
    commands.resume(shop.ctx)
    shop.settle()
    assert order.status == "pending"


def test_a_hold_that_lands_after_another_worker_has_paid_the_order_is_a_case(shop):
    order = shop.store.create_order()
    shop.stripe.start_debit(debit := shop.payment(order))

    def stall(request):
        shop.clock.now += leases.SECONDS + 1
        shop.stripe.succeed(debit)
        shop.deliver()

    shop.store.before(stall, method="POST", path=f"orders/{order.id}$")
    shop.deliver()
    shop.reconcile()
    shop.wait(HOUR)
    assert (order.history, shop.case_kinds()) == (["processing", "on-hold"], ["still_on_hold"])
    shop.choose("release")
    assert (order.status, order.completions, shop.cases()) == ("processing", 1, [])


def test_dismissing_takes_back_a_go_ahead_that_still_waits(old_shop):
    shop = old_shop
    shop.reconcile()
    [case] = [case for case in shop.cases() if shop.missed_intent in case.payment]
    commands.pause(shop.ctx)
    for choice in ("apply", "dismiss"):
        commands.act(shop.ctx, case.id, choice)
        shop.settle()
    commands.resume(shop.ctx)
    shop.reconcile()
    shop.wait(HOUR)
    assert shop.missed.status == "pending"


def test_one_orders_check_is_not_failed_by_another_orders_retries(shop):
    healthy, _ = shop.paid_order()
    shop.deliver()
    failing, intent = shop.paid_order()
    shop.store.fail(500, method="POST", path=f"orders/{failing.id}$", times=None)
    shop.deliver()
    db = shop.ctx.ledger.read()
    assert findings.errors(db) == findings.errors(db, failing.id) != []
    assert findings.errors(db, healthy.id) == []
    shop.store.heal()
    shop.wait(HOUR)
    shop.stripe.fail(500, path=f"payment_intents/{intent}", times=None)
    shop.stripe.refund(intent, 500)
    shop.deliver()
    assert (len(findings.errors(db, failing.id)), findings.errors(db, healthy.id)) == (1, [])
