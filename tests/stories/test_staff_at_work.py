"""What staff do around a payment: edit, trim, enter by hand, dismiss."""

import pytest

from tests.world import DAY, HOUR, MINUTE


def test_a_dismissed_refund_case_reopens_when_it_would_hide_a_new_refund(world):
    order, intent = world.paid_order()
    world.deliver()
    world.store.refund(order.id, "5.00", gateway=False)
    world.wait(HOUR)
    world.reconcile()
    world.choose("dismiss")
    world.stripe.refund(intent, 1500)
    world.deliver()
    world.choose("repaid")
    world.wait(MINUTE)
    assert (order.refunded, world.cases()) == (20, [])


def test_a_dismissed_dispute_reopens_with_a_new_deadline(world):
    _, intent = world.paid_order()
    world.deliver()
    dispute = world.stripe.get(world.stripe.open_dispute(intent, inquiry=True))
    world.deliver()
    world.choose("dismiss")
    due = dispute["evidence_details"]["due_by"]
    for due_by, cases in ((None, []), (due + 20 * DAY, ["dispute"])):
        dispute["evidence_details"] = dispute["evidence_details"] | {"due_by": due_by}
        world.deliver(world.stripe.emit("charge.dispute.updated", dispute))
        assert world.case_kinds() == cases


@pytest.mark.parametrize("deleted", ["before the payment", "after shipping"])
def test_a_dispute_has_its_case_though_its_order_is_gone(world, deleted):
    order = world.store.create_order()
    world.stripe.pay(intent := world.payment(order, site_url=world.store.site_url))
    if deleted == "after shipping":
        world.deliver()
        world.store.set_status(order.id, "completed")
        world.reconcile()
    world.store.delete(order.id)
    world.stripe.open_dispute(intent)
    world.deliver()
    assert world.case_kinds() == ["dispute"]


@pytest.mark.parametrize("listed_as_a_refund", [False, True])
def test_an_authorised_order_that_staff_trim_and_capture_in_part_is_an_ordinary_day(world, listed_as_a_refund):
    order = world.store.create_order()
    world.stripe.authorise(intent := world.payment(order))
    world.deliver()
    world.store.refund(order.id, "5.00", gateway=False)
    world.stripe.capture(intent, 1500)
    if listed_as_a_refund:
        world.stripe.refund(intent, 500)
    world.store.set_status(order.id, "processing")
    world.deliver()
    world.wait(HOUR)
    assert (order.status, order.refunded, world.cases()) == ("processing", 5, [])


@pytest.mark.parametrize("made_for", ["nothing", "a lost order"])
def test_an_order_entered_afterwards_with_the_payments_id_is_that_payments_order(world, made_for):
    metadata = {} if made_for == "nothing" else {"site_url": world.store.site_url, "order_key": "wc_order_lost"}
    charge = world.stripe.pay(intent := world.stripe.create_payment(2000, "eur", metadata))
    world.deliver()
    world.wait(HOUR)
    order = world.store.create_order()
    world.store.payment_complete(order.id, charge)
    world.reconcile()
    if metadata:
        world.choose("confirm")
    world.stripe.refund(intent, 500)
    world.deliver()
    world.wait(HOUR)
    assert (order.refunded, world.cases()) == (5, [])


def test_an_order_that_was_completed_with_another_sites_payment_has_no_money(world):
    order = world.store.create_order()
    charge = world.stripe.pay(world.payment(order, site_url="https://other.example", order_key="wc_order_other"))
    world.store.payment_complete(order.id, charge)
    world.reconcile()
    world.wait(HOUR)
    assert world.case_kinds() == ["no_money"]


def test_an_authorisation_for_a_cancelled_order_is_a_case_before_it_lapses(world):
    world.stripe.authorise(world.payment(world.store.create_order(status="cancelled")))
    world.deliver()
    world.wait(2 * HOUR)
    assert world.case_kinds() == ["needs_person"]


def test_a_completed_order_that_the_plugin_held_is_released_to_completed(world):
    order = world.store.create_order()
    intent = world.plugin.buy(order.id)
    world.store.set_status(order.id, "completed")
    dispute = world.stripe.open_dispute(intent)
    world.plugin.webhook(world.stripe.last_event("charge.dispute.created"))
    world.stripe.win_dispute(dispute)
    world.deliver()
    world.wait(HOUR)
    world.choose("release")
    assert order.status == "completed"


def test_refunds_on_an_order_that_was_edited_down_are_recorded_net_of_the_excess(world):
    order, intent = world.paid_order()
    world.deliver()
    world.store.edit(order.id, total="15.00")
    for amount, recorded, status in ((800, 3, "processing"), (700, 10, "processing"), (500, 15, "refunded")):
        world.clock.now += 1
        world.stripe.refund(intent, amount)
        world.deliver()
        assert (order.refunded, order.status, world.cases()) == (recorded, status, [])


@pytest.mark.parametrize(("heard", "status", "cases"), [(True, "failed", []), (False, "on-hold", ["needs_person"])])
def test_any_method_that_fails_after_the_plugin_held_the_order_does_not_stay_unnoticed(world, heard, status, cases):
    order = world.store.create_order()
    world.stripe.start_debit(intent := world.plugin.checkout(order.id), "pay_by_bank")
    world.plugin.finish(order.id)
    early = world.stripe.take_events()
    world.stripe.fail_payment(intent)
    world.deliver(*(early if heard else ()), *world.stripe.take_events())
    world.wait(2 * HOUR)
    assert (order.status, world.case_kinds()) == (status, cases)


def test_staff_may_reopen_a_paid_order_to_edit_it_but_not_forget_it(world):
    order, _ = world.paid_order()
    world.deliver()
    world.store.set_status(order.id, "pending")
    world.reconcile()
    assert world.cases() == []
    world.wait(2 * HOUR)
    assert (order.completions, world.case_kinds()) == (1, ["not_applied"])


def test_the_staffs_own_hold_is_no_case_when_the_stores_clock_is_a_little_behind(world):
    order = world.store.create_order()
    world.plugin.buy(order.id)
    world.store.edit(order.id, status="on-hold", date_paid=order.date_paid - 2)
    world.deliver()
    world.wait(HOUR)
    assert (order.status, world.cases()) == ("on-hold", [])


def test_a_hold_on_an_order_that_staff_processed_with_no_paid_date_is_theirs(world):
    order = world.store.create_order(virtual=True)
    world.stripe.authorise(intent := world.payment(order))
    world.deliver()
    world.stripe.capture(intent)
    world.store.set_status(order.id, "processing")
    world.deliver()
    world.store.set_status(order.id, "on-hold")
    world.reconcile()
    world.wait(2 * HOUR)
    assert (order.date_paid, order.status, order.completions, world.cases()) == (None, "on-hold", 0, [])


def test_a_shop_that_shows_no_decimals_does_not_hold_what_its_plugin_charged(world):
    world.store.decimals = 0
    order = world.store.create_order("19.99", "USD")
    intent = world.plugin.buy(order.id)
    world.stripe.refund(intent, 499)
    world.deliver()
    world.wait(HOUR)
    assert (order.status, len(order.refunds), world.cases()) == ("processing", 1, [])


def test_a_shipped_order_that_is_paid_twice_names_the_kept_payment(world):
    world.store.custom_statuses = ("shipped",)
    order = world.store.create_order()
    first = world.plugin.buy(order.id)
    second = world.stripe.create_payment(2000, "eur", world.plugin.metadata(order.id))
    world.store.edit(order.id, status="shipped", meta={"_stripe_intent_id": second})
    world.stripe.pay(second)
    world.deliver()
    assert (order.status, order.meta["_stripe_intent_id"], world.case_kinds()) == ("shipped", first, ["paid_twice"])


def test_a_voucher_given_up_for_a_card_that_fails_does_not_hold_the_order_unnoticed(world):
    order = world.store.create_order()
    intent = world.payment(order)
    for step in (world.stripe.issue_voucher, world.stripe.require_3ds):
        step(intent)
        world.deliver()
    world.wait(2 * HOUR)
    assert (order.status, world.case_kinds()) == ("on-hold", ["needs_person"])


def test_repaid_another_way_means_the_difference_and_adds_no_record(world):
    order, intent = world.paid_order()
    world.deliver()
    world.store.refund(order.id, "10.00", gateway=False)
    world.stripe.refund(intent, 500)
    world.deliver()
    world.wait(HOUR)
    world.choose("repaid")
    world.wait(HOUR)
    assert (order.refunded, world.cases()) == (10, [])


def test_a_surplus_payments_refund_that_staff_recorded_on_the_order_is_a_case(world):
    order, _ = world.paid_order()
    world.deliver()
    world.stripe.pay(second := world.payment(order))
    world.store.refund(order.id, "10.00", gateway=False)
    for _ in range(2):
        world.stripe.refund(second, 1000)
    world.deliver()
    [case] = world.cases()
    assert (case.kind, case.amount) == ("needs_person", 10)


def test_a_hold_of_ours_that_lands_on_an_order_just_completed_is_a_case_once_the_money_is_in(world):
    order = world.store.create_order()
    world.stripe.start_debit(debit := world.payment(order))
    world.store.meanwhile(order.id, lambda: world.store.set_status(order.id, "completed"))
    world.deliver()
    world.stripe.succeed(debit)
    world.deliver()
    world.wait(HOUR)
    assert (order.history, world.case_kinds()) == (["completed", "on-hold"], ["still_on_hold"])
    world.choose("release")
    assert (order.status, world.cases()) == ("completed", [])
