"""Each story runs with webhooks and again with none, and must end in the same store."""

from decimal import Decimal

import pytest

from tests.world import DAY, HOUR, MINUTE

RENEWAL = {"created_via": "subscription", "meta": {"_subscription_renewal": "7"}}


def bought(world, news, **fields):
    order = world.store.create_order(**fields)
    intent = world.plugin.buy(order.id)
    news()
    return order, intent


def test_of_two_payments_the_first_stays_and_refunding_the_surplus_is_harmless(world, news):
    order = world.store.create_order()
    first, second = world.plugin.checkout(order.id), world.plugin.checkout(order.id)
    world.stripe.pay(first)
    world.clock.now += 5
    world.stripe.pay(second)
    news()
    [case] = world.cases()
    assert (case.kind, first in case.text, second in case.text) == ("paid_twice", True, True)
    assert (order.completions, order.meta["_stripe_intent_id"]) == (1, first)
    world.stripe.refund(second)
    world.plugin.webhook(world.stripe.last_event("charge.refunded"))
    news()
    assert (order.status, len(order.refunds), world.cases()) == ("processing", 0, [])
    assert sum("Paid twice" in note for note in order.api_notes) == 1


def test_an_order_that_names_its_surplus_payment_is_pointed_at_the_kept_one(world, news):
    order, first = bought(world, news)
    second = world.stripe.create_payment(2000, "eur", world.plugin.metadata(order.id))
    world.store.edit(order.id, meta={"_stripe_intent_id": second})
    world.stripe.pay(second)
    news(wait=0)
    assert (order.meta["_stripe_intent_id"], world.case_kinds()) == (first, ["paid_twice"])


def test_refunding_the_first_of_two_payments_keeps_the_second(world, news):
    order, first = world.paid_order()
    news()
    world.stripe.pay(second := world.payment(order))
    news()
    world.stripe.refund(first)
    news()
    assert (order.status, len(order.refunds), world.cases()) == ("processing", 0, [])
    assert order.transaction_id == world.stripe.charge_of(second)["id"]


def test_a_card_payment_on_top_of_a_bank_transfer_is_paid_twice(world, news):
    order, _ = world.paid_order(payment_method="bacs", status="processing")
    news()
    assert (world.case_kinds(), order.payment_method, world.writes()) == (["paid_twice"], "bacs", [])


def test_a_renewal_that_timed_out_but_was_charged_is_paid(world, news):
    order = world.store.create_order(**RENEWAL)
    world.stripe.pay(world.plugin.checkout(order.id))
    world.store.set_status(order.id, "failed")
    news()
    assert (order.status, order.completions, world.cases()) == ("processing", 1, [])


def test_a_renewal_is_never_held_and_its_parents_payment_does_not_pay_it(world, news):
    _, parents = bought(world, news)
    meta = RENEWAL["meta"] | {"_stripe_intent_id": parents}
    renewal = world.store.create_order(created_via="subscription", payment_method="stripe", meta=meta)
    news()
    assert (renewal.status, world.cases()) == ("pending", [])
    intent = world.plugin.buy(renewal.id)
    world.stripe.open_dispute(intent)
    news()
    assert (renewal.status, world.case_kinds()) == ("processing", ["dispute"])


@pytest.mark.parametrize("method", ["bacs", "other_gateway"])
def test_an_abandoned_checkout_that_expires_after_another_payment_changes_nothing(world, news, method):
    order = world.store.create_order()
    intent = world.plugin.checkout_session(order.id)
    world.store.edit(order.id, payment_method=method, status="processing")
    world.wait(DAY)
    world.stripe.expire_session(order.meta["_stripe_checkout_session_id"])
    world.stripe.emit("payment_intent.canceled", world.stripe.get(intent))
    news()
    assert (order.status, world.store.requests("POST"), world.cases()) == ("processing", [], [])


def test_paid_after_cancellation_stays_cancelled_until_a_person_reinstates_it(world, news):
    order, intent = world.paid_order(status="cancelled")
    news()
    [case] = world.cases()
    assert (order.status, case.kind, case.payment) == ("cancelled", "paid_after_cancel", f"stripe:{intent}")
    world.choose("reinstate")
    assert (order.status, order.completions, order.stock_taken, world.cases()) == ("processing", 1, 1, [])


def test_an_order_is_not_reinstated_on_money_that_has_gone_meanwhile(world, news):
    order, intent = world.paid_order(status="cancelled")
    news()
    world.stripe.refund(intent)
    world.choose("reinstate")
    assert (order.status, world.cases()) == ("cancelled", [])


@pytest.mark.parametrize("start", ["start_debit", "issue_voucher"])
@pytest.mark.parametrize(("end", "status"), [("succeed", "processing"), ("fail_payment", "failed")])
def test_a_slow_payment_holds_the_order_for_two_weeks_even_if_its_end_is_never_announced(
    world, news, start, end, status
):
    order = world.store.create_order(created_via="checkout")
    intent = world.plugin.checkout(order.id, method="sepa_debit" if start == "start_debit" else "multibanco")
    getattr(world.stripe, start)(intent)
    news()
    world.stripe.reset_log()
    world.wait(14 * DAY)
    assert (world.store.cancel_unpaid(), order.status) == ([], "on-hold")
    assert world.stripe.request_count < 45
    getattr(world.stripe, end)(intent)
    world.wait(DAY + HOUR)
    assert (order.status, order.completions, world.cases()) == (status, int(status == "processing"), [])


def test_an_authorisation_is_held_warned_of_and_paid_once_captured(world, news):
    order = world.store.create_order()
    world.stripe.authorise(intent := world.plugin.checkout(order.id))
    news()
    assert (order.status, order.meta["_stripe_charge_captured"], world.cases()) == ("on-hold", "no", [])
    world.wait(5 * DAY + HOUR)
    [case] = world.cases()
    assert (case.kind, case.deadline > world.clock.now + DAY) == ("lapsing", True)
    world.stripe.capture(intent)
    news()
    assert (order.status, order.completions, order.stock_taken, world.cases()) == ("processing", 1, 1, [])
    world.store.refund(order.id, "1.00", gateway=True)
    assert world.stripe.charge_of(intent)["amount_refunded"] == 100
    world.plugin.money_moved.clear()


def test_an_authorisation_that_lapses_fails_the_order_and_a_part_capture_is_a_case(world, news):
    lapsed, part = world.store.create_order(), world.store.create_order()
    intents = [world.payment(lapsed), world.payment(part)]
    for intent in intents:
        world.stripe.authorise(intent)
    news()
    world.stripe.lapse(intents[0])
    world.stripe.capture(intents[1], 1500)
    news()
    assert (lapsed.status, part.status, world.case_kinds()) == ("failed", "on-hold", ["wrong_amount"])


def test_an_order_that_is_put_back_on_hold_for_a_dead_payment_is_a_case(world, news):
    order = world.store.create_order()
    world.stripe.authorise(intent := world.plugin.checkout(order.id))
    world.stripe.cancel(intent)
    news()
    world.store.set_status(order.id, "on-hold")
    world.reconcile()
    assert (order.status, world.case_kinds()) == ("on-hold", ["needs_person"])


def test_an_order_dated_paid_and_held_on_its_authorisation_is_a_case_once_captured(world, news):
    order = world.store.create_order()
    world.stripe.authorise(intent := world.payment(order))
    world.store.payment_complete(order.id)
    world.store.set_status(order.id, "on-hold")
    news()
    world.stripe.capture(intent)
    news()
    assert (order.status, world.case_kinds()) == ("on-hold", ["still_on_hold"])


def test_a_fraud_review_holds_the_order_until_it_is_approved(world, news):
    order = world.store.create_order()
    world.stripe.pay(intent := world.payment(order), review=True)
    news()
    assert (order.status, order.completions) == ("on-hold", 0)
    world.stripe.approve_review(intent)
    news()
    assert (order.status, order.completions, world.cases()) == ("processing", 1, [])


@pytest.mark.parametrize("plugin_hears", ["never", "before", "after"])
def test_refunds_of_five_and_three_make_two_records_however_the_events_come(world, news, plugin_hears):
    order, intent = bought(world, news)
    success, events = world.stripe.last_event("payment_intent.succeeded"), []
    for amount in (500, 300):
        world.stripe.refund(intent, amount)
        events.append(world.stripe.last_event("charge.refunded"))
        if plugin_hears == "before":
            world.plugin.webhook(events[-1])
        world.clock.now += 1
    if not news.polling:
        world.deliver(*reversed(events), *events, success)
    news()
    if plugin_hears == "after":
        world.plugin.webhook(events[-1])
    news()
    assert sorted(refund.amount for refund in order.refunds) == [3, 5]
    assert (order.status, order.stock_taken, world.cases()) == ("processing", 1, [])


def test_a_refund_whose_event_outruns_the_staffs_own_record_is_booked_once(world, news):
    order, intent = bought(world, news)
    world.stripe.refund(intent, 500)
    news(wait=5)
    world.store.refund(order.id, "5.00", gateway=False)
    news()
    assert (len(order.refunds), world.cases()) == (1, [])


def test_a_pending_refund_is_booked_only_when_it_succeeds(world, news):
    order, intent = bought(world, news)
    refund = world.stripe.refund(intent, pending=True)
    news()
    assert not order.refunds
    world.stripe.succeed_refund(refund)
    news()
    assert (order.status, order.refunded, world.cases()) == ("refunded", 20, [])


@pytest.mark.parametrize("kind", ["refund_failed", "refund_unmatched"])
def test_a_record_with_no_refund_behind_it_asks_if_the_customer_was_repaid_another_way(world, news, kind):
    order, intent = bought(world, news)
    world.store.refund(order.id, "5.00", gateway=False)
    if kind == "refund_failed":
        world.stripe.fail_refund(world.stripe.refund(intent, 500, pending=True))
    news()
    world.reconcile()  # no event tells of the store's own records
    assert world.case_kinds() == [kind]
    world.choose("repaid")
    world.stripe.refund(intent, 300)
    news()
    assert (order.refunded, world.cases()) == (8, [])


def test_records_that_only_partly_fit_the_refunds_are_not_topped_up_by_guessing(world, news):
    order, intent = bought(world, news)
    world.store.refund(order.id, "4.00", gateway=False)
    world.stripe.refund(intent, 500)
    news()
    assert (order.refunded, world.case_kinds()) == (4, ["refund_unmatched"])


@pytest.mark.parametrize("taken_by", ["refund", "chargeback"])
@pytest.mark.parametrize("was_paid", [True, False])
def test_money_that_has_gone_back_never_revives_the_order(world, news, taken_by, was_paid):
    order, intent = world.paid_order()
    success = world.stripe.last_event("payment_intent.succeeded")
    if was_paid:
        news()
    if taken_by == "refund":
        world.stripe.refund(intent)
    else:
        world.stripe.lose_dispute(world.stripe.open_dispute(intent))
    news()
    world.deliver(success)
    world.wait(DAY)
    world.reconcile()
    ended = ("refunded" if taken_by == "refund" else "on-hold") if was_paid else "pending"
    assert (order.status, order.completions) == (ended, int(was_paid))


@pytest.mark.parametrize(("status", "disputed"), [("processing", "on-hold"), ("completed", "completed")])
@pytest.mark.parametrize("outcome", ["won", "lost"])
def test_a_dispute_holds_what_has_not_shipped_until_it_is_won(world, news, status, disputed, outcome):
    order, intent = bought(world, news)
    world.store.set_status(order.id, status)
    dispute = world.stripe.open_dispute(intent)
    news(wait=0)
    [case] = world.cases()
    assert (order.status, case.kind, case.deadline > world.clock.now) == (disputed, "dispute", True)
    if outcome == "won":
        world.stripe.win_dispute(dispute)
        news()
        assert (order.status, order.completions, world.cases()) == (status, 1, [])
    else:
        world.stripe.lose_dispute(dispute, 750)
        news()
        [case] = world.cases()
        assert (order.status, case.kind, case.amount) == (disputed, "dispute_lost", Decimal("7.50"))
        world.store.refund(order.id, "7.50", gateway=False)
        world.reconcile()
        assert world.cases() == []


def test_someone_elses_hold_is_not_lifted_and_is_a_case_if_it_outlives_the_dispute(world, news):
    order, intent = bought(world, news)
    world.store.set_status(order.id, "on-hold")
    dispute = world.stripe.open_dispute(intent)
    news()
    world.stripe.win_dispute(dispute)
    news()
    assert (order.status, world.case_kinds()) == ("on-hold", ["still_on_hold"])
    world.choose("release")
    world.store.set_status(order.id, "on-hold")  # for the staff's own reasons, this time
    world.wait(HOUR)
    world.reconcile()
    assert (order.status, world.cases()) == ("on-hold", [])


def test_a_hold_that_staff_lift_during_a_dispute_is_not_placed_again(world, news):
    order, intent = bought(world, news)
    world.stripe.open_dispute(intent)
    news()
    world.store.set_status(order.id, "processing")
    world.reconcile()
    assert (order.status, world.case_kinds()) == ("processing", ["dispute"])


@pytest.mark.parametrize("holds", ["no id", "an unknown id", "a declined payment"])
def test_marked_paid_with_no_money_is_a_case_and_no_downgrade(world, holds):
    order = world.store.create_order(payment_method="stripe")
    if holds == "a declined payment":
        world.stripe.decline(world.plugin.checkout(order.id))
    world.store.payment_complete(order.id, "ch_unknown" if holds == "an unknown id" else "")
    world.reconcile()
    world.wait(10 * MINUTE)
    assert (order.status, world.case_kinds(), world.writes()) == ("processing", ["no_money"], [])


def test_a_dismissed_case_stays_dismissed_until_its_facts_change(world, news):
    order, intent = world.paid_order(status="cancelled")
    news()
    world.choose("dismiss", "Kept as store credit")
    world.wait(DAY)
    world.reconcile()
    assert (world.cases(), len(order.api_notes)) == ([], 1)
    world.stripe.refund(intent, 500)
    news()
    assert world.case_kinds() == ["paid_after_cancel"]


def test_the_owner_is_told_when_a_card_that_was_to_be_saved_may_not_be(world, news):
    order = world.store.create_order()
    world.stripe.pay(world.plugin.checkout(order.id, save=True))
    news()
    assert (order.status, world.case_kinds()) == ("processing", ["method_not_saved"])


def test_the_plugins_lock_is_honoured_past_the_grace(world, news):
    order = world.store.create_order()
    world.stripe.pay(world.plugin.checkout(order.id))
    news(wait=4 * MINUTE)
    world.store.edit(order.id, meta={"_stripe_lock_payment": str(int(world.clock.now) + 300)})
    world.wait(4 * MINUTE)
    assert order.status == "pending"
    world.wait(2 * MINUTE)
    assert order.status == "processing"


def test_an_order_is_not_failed_while_its_next_payment_waits_in_the_queue(world):
    order = world.store.create_order()
    world.stripe.authorise(first := world.payment(order))
    world.stripe.cancel(first)
    for event in world.stripe.take_events():
        world.post(world.stripe.delivery(event))
    world.engine.step()
    world.clock.now += 1
    world.stripe.pay(world.payment(order))
    world.deliver()
    assert order.history == ["processing"]


def test_of_refunds_made_in_one_second_the_plugin_is_told_the_newest(world):
    order, intent = world.paid_order()
    world.deliver()
    refunds = [world.stripe.refund(intent, cents) for cents in range(100, 106)]
    world.deliver()
    world.wait(HOUR)
    assert refunds[-1] != max(refunds)
    assert (len(order.refunds), order.meta["_stripe_refund_id"]) == (6, refunds[-1])
