"""Each story runs with webhooks and again with none, and must end in the same store."""

from decimal import Decimal

import pytest

from tests.shop import DAY, HOUR, MINUTE

RENEWAL = {"created_via": "subscription", "meta": {"_subscription_renewal": "7"}}


def bought(shop, news, **fields):
    order = shop.store.create_order(**fields)
    intent = shop.plugin.buy(order.id)
    news()
    return order, intent


def test_of_two_payments_the_first_stays_and_refunding_the_surplus_is_harmless(shop, news):
    order = shop.store.create_order()
    first, second = shop.plugin.checkout(order.id), shop.plugin.checkout(order.id)
    shop.stripe.pay(first)
    shop.clock.now += 5
    shop.stripe.pay(second)
    news()
    [case] = shop.cases()
    assert (case.kind, first in case.text, second in case.text) == ("paid_twice", True, True)
    assert (order.completions, order.meta["_stripe_intent_id"]) == (1, first)
    shop.stripe.refund(second)
    shop.plugin.webhook(shop.stripe.last_event("charge.refunded"))
    news()
    assert (order.status, len(order.refunds), shop.cases()) == ("processing", 0, [])
    assert [note.split()[1] for note in order.api_notes if "Paid twice" in note] == ["Paid", "Closed:"]


def test_an_order_that_names_its_surplus_payment_is_pointed_at_the_kept_one(shop, news):
    order, first = bought(shop, news)
    second = shop.stripe.create_payment(2000, "eur", shop.plugin.metadata(order.id))
    shop.store.edit(order.id, meta={"_stripe_intent_id": second})
    shop.stripe.pay(second)
    news(wait=0)
    assert (order.meta["_stripe_intent_id"], shop.case_kinds()) == (first, ["paid_twice"])


def test_refunding_the_first_of_two_payments_keeps_the_second(shop, news):
    order, first = shop.paid_order()
    news()
    shop.stripe.pay(second := shop.payment(order))
    news()
    shop.stripe.refund(first)
    news()
    assert (order.status, len(order.refunds), shop.cases()) == ("processing", 0, [])
    assert order.transaction_id == shop.stripe.charge_of(second)["id"]


def test_a_card_payment_on_top_of_a_bank_transfer_may_be_paid_twice(shop, news):
    order, _ = shop.paid_order(payment_method="bacs", status="processing")
    news()
    assert (shop.case_kinds(), order.payment_method, shop.writes()) == (["paid_offline_too"], "bacs", [])
    shop.choose("confirm")
    assert (shop.cases(), shop.writes()) == ([], [])


def test_a_renewal_that_timed_out_but_was_charged_is_paid(shop, news):
    order = shop.store.create_order(**RENEWAL)
    shop.stripe.pay(shop.plugin.checkout(order.id))
    shop.store.set_status(order.id, "failed")
    news()
    assert (order.status, order.completions, shop.cases()) == ("processing", 1, [])


def test_a_renewal_is_never_held_and_its_parents_payment_does_not_pay_it(shop, news):
    _, parents = bought(shop, news)
    meta = RENEWAL["meta"] | {"_stripe_intent_id": parents}
    renewal = shop.store.create_order(created_via="subscription", payment_method="stripe", meta=meta)
    news()
    assert (renewal.status, shop.cases()) == ("pending", [])
    intent = shop.plugin.buy(renewal.id)
    shop.stripe.open_dispute(intent)
    news()
    assert (renewal.status, shop.case_kinds()) == ("processing", ["dispute"])


@pytest.mark.parametrize("method", ["bacs", "other_gateway"])
def test_an_abandoned_checkout_that_expires_after_another_payment_changes_nothing(shop, news, method):
    order = shop.store.create_order()
    intent = shop.plugin.checkout_session(order.id)
    shop.store.edit(order.id, payment_method=method, status="processing")
    shop.wait(DAY)
    shop.stripe.expire_session(order.meta["_stripe_checkout_session_id"])
    shop.stripe.emit("payment_intent.canceled", shop.stripe.get(intent))
    news()
    assert (order.status, shop.store.requests("POST"), shop.cases()) == ("processing", [], [])


def test_paid_after_cancellation_stays_cancelled_until_a_person_reinstates_it(shop, news):
    order, intent = shop.paid_order(status="cancelled")
    news()
    [case] = shop.cases()
    assert (order.status, case.kind, case.payment) == ("cancelled", "paid_after_cancel", f"stripe:{intent}")
    shop.choose("reinstate")
    assert (order.status, order.completions, order.stock_taken, shop.cases()) == ("processing", 1, 1, [])


def test_an_order_is_not_reinstated_on_money_that_has_gone_meanwhile(shop, news):
    order, intent = shop.paid_order(status="cancelled")
    news()
    shop.stripe.refund(intent)
    shop.choose("reinstate")
    assert (order.status, shop.cases()) == ("cancelled", [])


@pytest.mark.parametrize("start", ["start_debit", "issue_voucher"])
@pytest.mark.parametrize(("end", "status"), [("succeed", "processing"), ("fail_payment", "failed")])
def test_a_slow_payment_holds_the_order_for_two_weeks_even_if_its_end_is_never_announced(
    shop, news, start, end, status
):
    order = shop.store.create_order(created_via="checkout")
    intent = shop.plugin.checkout(order.id, method="sepa_debit" if start == "start_debit" else "multibanco")
    getattr(shop.stripe, start)(intent)
    news()
    shop.stripe.reset_log()
    shop.wait(14 * DAY)
    assert (shop.store.cancel_unpaid(), order.status) == ([], "on-hold")
    assert shop.stripe.request_count < 45
    getattr(shop.stripe, end)(intent)
    shop.wait(DAY + HOUR)
    assert (order.status, order.completions, shop.cases()) == (status, int(status == "processing"), [])


def test_an_authorisation_is_held_warned_of_and_paid_once_captured(shop, news):
    order = shop.store.create_order()
    shop.stripe.authorise(intent := shop.plugin.checkout(order.id))
    news()
    assert (order.status, order.meta["_stripe_charge_captured"], shop.cases()) == ("on-hold", "no", [])
    shop.wait(5 * DAY + HOUR)
    [case] = shop.cases()
    assert (case.kind, case.deadline > shop.clock.now + DAY) == ("lapsing", True)
    shop.stripe.capture(intent)
    news()
    assert (order.status, order.completions, order.stock_taken, shop.cases()) == ("processing", 1, 1, [])
    shop.store.refund(order.id, "1.00", gateway=True)
    assert shop.stripe.charge_of(intent)["amount_refunded"] == 100
    shop.plugin.money_moved.clear()


def test_an_authorisation_that_lapses_fails_the_order_and_a_part_capture_is_a_case(shop, news):
    lapsed, part = shop.store.create_order(), shop.store.create_order()
    intents = [shop.payment(lapsed), shop.payment(part)]
    for intent in intents:
        shop.stripe.authorise(intent)
    news()
    shop.stripe.lapse(intents[0])
    shop.stripe.capture(intents[1], 1500)
    news()
    assert (lapsed.status, part.status, shop.case_kinds()) == ("failed", "on-hold", ["wrong_amount"])


def test_an_order_that_is_put_back_on_hold_for_a_dead_payment_is_a_case(shop, news):
    order = shop.store.create_order()
    shop.stripe.authorise(intent := shop.plugin.checkout(order.id))
    shop.stripe.cancel(intent)
    news()
    shop.store.set_status(order.id, "on-hold")
    shop.reconcile()
    assert (order.status, shop.case_kinds()) == ("on-hold", ["held_without_payment"])


def test_an_order_dated_paid_and_held_on_its_authorisation_is_a_case_once_captured(shop, news):
    order = shop.store.create_order()
    shop.stripe.authorise(intent := shop.payment(order))
    shop.store.payment_complete(order.id)
    shop.store.set_status(order.id, "on-hold")
    news()
    shop.stripe.capture(intent)
    news()
    assert (order.status, shop.case_kinds()) == ("on-hold", ["still_on_hold"])


def test_a_fraud_review_holds_the_order_until_it_is_approved(shop, news):
    order = shop.store.create_order()
    shop.stripe.pay(intent := shop.payment(order), review=True)
    news()
    assert (order.status, order.completions) == ("on-hold", 0)
    shop.stripe.approve_review(intent)
    news()
    assert (order.status, order.completions, shop.cases()) == ("processing", 1, [])


@pytest.mark.parametrize("plugin_hears", ["never", "before", "after"])
def test_refunds_of_five_and_three_make_two_records_however_the_events_come(shop, news, plugin_hears):
    order, intent = bought(shop, news)
    success, events = shop.stripe.last_event("payment_intent.succeeded"), []
    for amount in (500, 300):
        shop.stripe.refund(intent, amount)
        events.append(shop.stripe.last_event("charge.refunded"))
        if plugin_hears == "before":
            shop.plugin.webhook(events[-1])
        shop.clock.now += 1
    if not news.polling:
        shop.deliver(*reversed(events), *events, success)
    news()
    if plugin_hears == "after":
        shop.plugin.webhook(events[-1])
    news()
    assert sorted(refund.amount for refund in order.refunds) == [3, 5]
    assert (order.status, order.stock_taken, shop.cases()) == ("processing", 1, [])


def test_a_refund_whose_event_outruns_the_staffs_own_record_is_booked_once(shop, news):
    order, intent = bought(shop, news)
    shop.stripe.refund(intent, 500)
    news(wait=5)
    shop.store.refund(order.id, "5.00", gateway=False)
    news()
    assert (len(order.refunds), shop.cases()) == (1, [])


def test_a_pending_refund_is_booked_only_when_it_succeeds(shop, news):
    order, intent = bought(shop, news)
    refund = shop.stripe.refund(intent, pending=True)
    news()
    assert not order.refunds
    shop.stripe.succeed_refund(refund)
    news()
    assert (order.status, order.refunded, shop.cases()) == ("refunded", 20, [])


@pytest.mark.parametrize("kind", ["refund_failed", "refund_unmatched"])
def test_a_record_with_no_refund_behind_it_asks_if_the_customer_was_repaid_another_way(shop, news, kind):
    order, intent = bought(shop, news)
    shop.store.refund(order.id, "5.00", gateway=False)
    if kind == "refund_failed":
        shop.stripe.fail_refund(shop.stripe.refund(intent, 500, pending=True))
    news()
    shop.reconcile()  # no event tells of the store's own records
    assert shop.case_kinds() == [kind]
    shop.choose("repaid")
    shop.stripe.refund(intent, 300)
    news()
    assert (order.refunded, shop.cases()) == (8, [])


def test_records_that_only_partly_fit_the_refunds_are_not_topped_up_by_guessing(shop, news):
    order, intent = bought(shop, news)
    shop.store.refund(order.id, "4.00", gateway=False)
    shop.stripe.refund(intent, 500)
    news()
    assert (order.refunded, shop.case_kinds()) == (4, ["refund_unmatched"])


@pytest.mark.parametrize("taken_by", ["refund", "chargeback"])
@pytest.mark.parametrize("was_paid", [True, False])
def test_money_that_has_gone_back_never_revives_the_order(shop, news, taken_by, was_paid):
    order, intent = shop.paid_order()
    success = shop.stripe.last_event("payment_intent.succeeded")
    if was_paid:
        news()
    if taken_by == "refund":
        shop.stripe.refund(intent)
    else:
        shop.stripe.lose_dispute(shop.stripe.open_dispute(intent))
    news()
    shop.deliver(success)
    shop.wait(DAY)
    shop.reconcile()
    ended = ("refunded" if taken_by == "refund" else "on-hold") if was_paid else "pending"
    assert (order.status, order.completions) == (ended, int(was_paid))


@pytest.mark.parametrize(("status", "disputed"), [("processing", "on-hold"), ("completed", "completed")])
@pytest.mark.parametrize("outcome", ["won", "lost"])
def test_a_dispute_holds_what_has_not_shipped_until_it_is_won(shop, news, status, disputed, outcome):
    order, intent = bought(shop, news)
    shop.store.set_status(order.id, status)
    dispute = shop.stripe.open_dispute(intent)
    news(wait=0)
    [case] = shop.cases()
    assert (order.status, case.kind, case.deadline > shop.clock.now) == (disputed, "dispute", True)
    if outcome == "won":
        shop.stripe.win_dispute(dispute)
        news()
        assert (order.status, order.completions, shop.cases()) == (status, 1, [])
    else:
        shop.stripe.lose_dispute(dispute, 750)
        news()
        [case] = shop.cases()
        assert (order.status, case.kind, case.amount) == (disputed, "dispute_lost", Decimal("7.50"))
        shop.store.refund(order.id, "7.50", gateway=False)
        shop.reconcile()
        assert shop.cases() == []


def test_someone_elses_hold_is_not_lifted_and_is_a_case_if_it_outlives_the_dispute(shop, news):
    order, intent = bought(shop, news)
    shop.store.set_status(order.id, "on-hold")
    dispute = shop.stripe.open_dispute(intent)
    news()
    shop.stripe.win_dispute(dispute)
    news()
    assert (order.status, shop.case_kinds()) == ("on-hold", ["still_on_hold"])
    assert ("put it on hold, so ask them first" in shop.cases()[0].text) == bool(shop.ctx.store.guard)
    shop.choose("release")
    shop.store.set_status(order.id, "on-hold")  # for the staff's own reasons, this time
    shop.wait(HOUR)
    shop.reconcile()
    assert (order.status, shop.cases()) == ("on-hold", [])


def test_a_hold_that_staff_lift_during_a_dispute_is_not_placed_again(shop, news):
    order, intent = bought(shop, news)
    shop.stripe.open_dispute(intent)
    news()
    shop.store.set_status(order.id, "processing")
    shop.reconcile()
    assert (order.status, shop.case_kinds()) == ("processing", ["dispute"])


@pytest.mark.parametrize("holds", ["no id", "an unknown id", "a declined payment"])
def test_marked_paid_with_no_money_is_a_case_and_no_downgrade(shop, holds):
    order = shop.store.create_order(payment_method="stripe")
    if holds == "a declined payment":
        shop.stripe.decline(shop.plugin.checkout(order.id))
    shop.store.payment_complete(order.id, "ch_unknown" if holds == "an unknown id" else "")
    shop.reconcile()
    shop.wait(10 * MINUTE)
    assert (order.status, shop.case_kinds(), shop.writes()) == ("processing", ["no_money"], [])


def test_a_dismissed_case_stays_dismissed_until_its_facts_change(shop, news):
    order, intent = shop.paid_order(status="cancelled")
    news()
    shop.choose("dismiss", "Kept as store credit")
    shop.wait(DAY)
    shop.reconcile()
    assert (shop.cases(), [note.split()[1] for note in order.api_notes]) == ([], ["Money", "Dismissed"])
    shop.stripe.refund(intent, 500)
    news()
    assert shop.case_kinds() == ["paid_after_cancel"]


def test_the_owner_is_told_when_a_card_that_was_to_be_saved_may_not_be(shop, news):
    order = shop.store.create_order()
    shop.stripe.pay(shop.plugin.checkout(order.id, save=True))
    news()
    assert (order.status, shop.case_kinds()) == ("processing", ["method_not_saved"])


def test_the_plugins_lock_is_honoured_past_the_grace(shop, news):
    order = shop.store.create_order()
    shop.stripe.pay(shop.plugin.checkout(order.id))
    news(wait=4 * MINUTE)
    shop.store.edit(order.id, meta={"_stripe_lock_payment": str(int(shop.clock.now) + 300)})
    shop.wait(4 * MINUTE)
    assert order.status == "pending"
    shop.wait(2 * MINUTE)
    assert order.status == "processing"


def test_an_order_is_not_failed_while_its_next_payment_waits_in_the_queue(shop):
    order = shop.store.create_order()
    shop.stripe.authorise(first := shop.payment(order))
    shop.stripe.cancel(first)
    for event in shop.stripe.take_events():
        shop.post(shop.stripe.delivery(event))
    shop.engine.step()
    shop.clock.now += 1
    shop.stripe.pay(shop.payment(order))
    shop.deliver()
    assert order.history == ["processing"]


def test_of_refunds_made_in_one_second_the_plugin_is_told_the_newest(shop):
    order, intent = shop.paid_order()
    shop.deliver()
    refunds = [shop.stripe.refund(intent, cents) for cents in range(100, 106)]
    shop.deliver()
    shop.wait(HOUR)
    assert refunds[-1] != max(refunds)
    assert (len(order.refunds), order.meta["_stripe_refund_id"]) == (6, refunds[-1])
