"""What staff do around a payment: edit, trim, enter by hand, dismiss."""

import pytest

from sidecar.rules.balance import AGREES
from tests.shop import DAY, HOUR, MINUTE
from tests.standins.paypal.plugin import CAPTURED


def test_a_dismissed_refund_case_reopens_when_it_would_hide_a_new_refund(shop):
    order, intent = shop.paid_order()
    shop.deliver()
    shop.store.refund(order.id, "5.00", gateway=False)
    shop.wait(HOUR)
    shop.reconcile()
    shop.choose("dismiss")
    shop.stripe.refund(intent, 1500)
    shop.deliver()
    shop.choose("repaid")
    shop.wait(MINUTE)
    assert (order.refunded, shop.cases()) == (20, [])


def test_a_dismissed_dispute_reopens_with_a_new_deadline(shop):
    _, intent = shop.paid_order()
    shop.deliver()
    dispute = shop.stripe.get(shop.stripe.open_dispute(intent, inquiry=True))
    shop.deliver()
    shop.choose("dismiss")
    due = dispute["evidence_details"]["due_by"]
    for due_by, cases in ((None, []), (due + 20 * DAY, ["dispute"])):
        dispute["evidence_details"] = dispute["evidence_details"] | {"due_by": due_by}
        shop.deliver(shop.stripe.emit("charge.dispute.updated", dispute))
        assert shop.case_kinds() == cases


@pytest.mark.parametrize("deleted", ["before the payment", "after shipping"])
def test_a_dispute_has_its_case_though_its_order_is_gone(shop, deleted):
    order = shop.store.create_order()
    shop.stripe.pay(intent := shop.payment(order, site_url=shop.store.site_url))
    if deleted == "after shipping":
        shop.deliver()
        shop.store.set_status(order.id, "completed")
        shop.reconcile()
    shop.store.delete(order.id)
    shop.stripe.open_dispute(intent)
    shop.deliver()
    assert shop.case_kinds() == ["dispute"]


@pytest.mark.parametrize("listed_as_a_refund", [False, True])
def test_an_authorised_order_that_staff_trim_and_capture_in_part_is_an_ordinary_day(shop, listed_as_a_refund):
    order = shop.store.create_order()
    shop.stripe.authorise(intent := shop.payment(order))
    shop.deliver()
    shop.store.refund(order.id, "5.00", gateway=False)
    shop.stripe.capture(intent, 1500)
    if listed_as_a_refund:
        shop.stripe.refund(intent, 500)
    shop.store.set_status(order.id, "processing")
    shop.deliver()
    shop.wait(HOUR)
    assert (order.status, order.refunded, shop.cases()) == ("processing", 5, [])


@pytest.mark.parametrize("made_for", ["nothing", "a lost order"])
def test_an_order_entered_afterwards_with_the_payments_id_is_that_payments_order(shop, made_for):
    metadata = {} if made_for == "nothing" else {"site_url": shop.store.site_url, "order_key": "wc_order_lost"}
    charge = shop.stripe.pay(intent := shop.stripe.create_payment(2000, "eur", metadata))
    shop.deliver()
    shop.wait(HOUR)
    order = shop.store.create_order()
    shop.store.payment_complete(order.id, charge)
    shop.reconcile()
    if metadata:
        shop.choose("confirm")
    shop.stripe.refund(intent, 500)
    shop.deliver()
    shop.wait(HOUR)
    assert (order.refunded, shop.cases()) == (5, [])


def test_an_order_that_was_completed_with_another_sites_payment_has_no_money(shop):
    order = shop.store.create_order()
    charge = shop.stripe.pay(shop.payment(order, site_url="https://other.example", order_key="wc_order_other"))
    shop.store.payment_complete(order.id, charge)
    shop.reconcile()
    shop.wait(HOUR)
    assert shop.case_kinds() == ["no_money"]


def test_an_authorisation_for_a_cancelled_order_is_a_case_before_it_lapses(shop):
    shop.stripe.authorise(shop.payment(shop.store.create_order(status="cancelled")))
    shop.deliver()
    shop.wait(2 * HOUR)
    assert shop.case_kinds() == ["authorised_after_cancel"]


def test_a_completed_order_that_the_plugin_held_is_released_to_completed(shop):
    order = shop.store.create_order()
    intent = shop.plugin.buy(order.id)
    shop.store.set_status(order.id, "completed")
    dispute = shop.stripe.open_dispute(intent)
    shop.plugin.webhook(shop.stripe.last_event("charge.dispute.created"))
    shop.stripe.win_dispute(dispute)
    shop.deliver()
    shop.wait(HOUR)
    shop.choose("release")
    assert order.status == "completed"


def test_refunds_on_an_order_that_was_edited_down_are_recorded_net_of_the_excess(shop):
    order, intent = shop.paid_order()
    shop.deliver()
    shop.store.edit(order.id, total="15.00")
    for amount, recorded, status in ((800, 3, "processing"), (700, 10, "processing"), (500, 15, "refunded")):
        shop.clock.now += 1
        shop.stripe.refund(intent, amount)
        shop.deliver()
        assert (order.refunded, order.status, shop.cases()) == (recorded, status, [])


@pytest.mark.parametrize(
    ("heard", "status", "cases"), [(True, "failed", []), (False, "on-hold", ["held_without_payment"])]
)
def test_any_method_that_fails_after_the_plugin_held_the_order_does_not_stay_unnoticed(shop, heard, status, cases):
    order = shop.store.create_order()
    shop.stripe.start_debit(intent := shop.plugin.checkout(order.id), "pay_by_bank")
    shop.plugin.finish(order.id)
    early = shop.stripe.take_events()
    shop.stripe.fail_payment(intent)
    shop.deliver(*(early if heard else ()), *shop.stripe.take_events())
    shop.wait(2 * HOUR)
    assert (order.status, shop.case_kinds()) == (status, cases)


@pytest.mark.parametrize(("holder", "cases"), [("plugin", ["held_without_payment"]), ("staff", [])])
def test_an_order_with_no_method_that_a_plugin_holds_for_money_that_has_gone_is_a_case(unstarted, holder, cases):
    shop = unstarted
    shop.store.guard = True
    shop.restart()
    order = shop.store.create_order(payment_method="")
    shop.stripe.pay(intent := shop.payment(order))
    shop.stripe.refund(intent)
    if holder == "plugin":
        shop.store.open(order.id).update_status("on-hold")
    else:
        shop.store.set_status(order.id, "on-hold")
    shop.deliver()
    shop.wait(2 * HOUR)
    assert (order.status, shop.case_kinds()) == ("on-hold", cases)


def test_staff_may_reopen_a_paid_order_to_edit_it_but_not_forget_it(shop):
    order, _ = shop.paid_order()
    shop.deliver()
    shop.store.set_status(order.id, "pending")
    shop.reconcile()
    assert shop.cases() == []
    shop.wait(2 * HOUR)
    assert (order.completions, shop.case_kinds()) == (1, ["not_applied"])


def test_the_staffs_own_hold_is_no_case_when_the_stores_clock_is_a_little_behind(shop):
    order = shop.store.create_order()
    shop.plugin.buy(order.id)
    shop.store.edit(order.id, status="on-hold", date_paid=order.date_paid - 2)
    shop.deliver()
    shop.wait(HOUR)
    assert (order.status, shop.cases()) == ("on-hold", [])


def test_a_hold_on_an_order_that_staff_processed_with_no_paid_date_is_theirs(shop):
    order = shop.store.create_order(virtual=True)
    shop.stripe.authorise(intent := shop.payment(order))
    shop.deliver()
    shop.stripe.capture(intent)
    shop.store.set_status(order.id, "processing")
    shop.deliver()
    shop.store.set_status(order.id, "on-hold")
    shop.reconcile()
    shop.wait(2 * HOUR)
    assert (order.date_paid, order.status, order.completions, shop.cases()) == (None, "on-hold", 0, [])


def test_a_shop_that_shows_no_decimals_does_not_hold_what_its_plugin_charged(shop):
    shop.store.decimals = 0
    order = shop.store.create_order("19.99", "USD")
    intent = shop.plugin.buy(order.id)
    shop.stripe.refund(intent, 499)
    shop.deliver()
    shop.wait(HOUR)
    assert (order.status, len(order.refunds), shop.cases()) == ("processing", 1, [])


def test_a_shipped_order_that_is_paid_twice_names_the_kept_payment(shop):
    shop.store.custom_statuses = ("shipped",)
    order = shop.store.create_order()
    first = shop.plugin.buy(order.id)
    second = shop.stripe.create_payment(2000, "eur", shop.plugin.metadata(order.id))
    shop.store.edit(order.id, status="shipped", meta={"_stripe_intent_id": second})
    shop.stripe.pay(second)
    shop.deliver()
    assert (order.status, order.meta["_stripe_intent_id"], shop.case_kinds()) == ("shipped", first, ["paid_twice"])


def test_a_voucher_given_up_for_a_card_that_fails_does_not_hold_the_order_unnoticed(shop):
    order = shop.store.create_order()
    intent = shop.payment(order)
    for step in (shop.stripe.issue_voucher, shop.stripe.require_3ds):
        step(intent)
        shop.deliver()
    shop.wait(2 * HOUR)
    assert (order.status, shop.case_kinds()) == ("on-hold", ["held_without_payment"])


def test_repaid_another_way_means_the_difference_and_adds_no_record(shop):
    order, intent = shop.paid_order()
    shop.deliver()
    shop.store.refund(order.id, "10.00", gateway=False)
    shop.stripe.refund(intent, 500)
    shop.deliver()
    shop.wait(HOUR)
    shop.choose("repaid")
    shop.wait(HOUR)
    assert (order.refunded, shop.cases()) == (10, [])


def test_a_surplus_payments_refund_that_staff_recorded_on_the_order_is_a_case(shop):
    order, _ = shop.paid_order()
    shop.deliver()
    shop.stripe.pay(second := shop.payment(order))
    shop.store.refund(order.id, "10.00", gateway=False)
    for _ in range(2):
        shop.stripe.refund(second, 1000)
    shop.deliver()
    [case] = shop.cases()
    assert (case.kind, case.amount) == ("surplus_recorded", 10)


def test_a_hold_of_ours_that_lands_on_an_order_just_completed_is_a_case_once_the_money_is_in(shop):
    order = shop.store.create_order()
    shop.stripe.start_debit(debit := shop.payment(order))
    shop.store.meanwhile(order.id, lambda: shop.store.set_status(order.id, "completed"))
    shop.deliver()
    shop.stripe.succeed(debit)
    shop.deliver()
    shop.wait(HOUR)
    assert (order.history, shop.case_kinds()) == (["completed", "on-hold"], ["still_on_hold"])
    shop.choose("release")
    assert (order.status, shop.cases()) == ("completed", [])


def test_a_refund_that_a_wrong_record_keeps_out_needs_no_case_and_is_recorded_once_that_is_deleted(shop):
    order, first = shop.paid_order()
    shop.stripe.refund(first, 500)
    shop.clock.now += MINUTE
    shop.plugin.buy(order.id)
    record = shop.store.refund(order.id, "20.00")
    shop.deliver()
    shop.wait(HOUR)
    assert shop.case_kinds() == ["refunded_with_money"]
    shop.store.delete_refund(order.id, record.id)
    shop.store.set_status(order.id, "processing")
    shop.reconcile()
    shop.wait(HOUR)
    assert (order.refunded, shop.rows("SELECT * FROM cases WHERE kind = 'refund_not_recorded'")) == (5, [])


def test_a_refund_on_top_of_one_made_by_hand_is_not_said_to_need_a_record(shop):
    order, intent = shop.paid_order()
    shop.deliver()
    shop.store.refund(order.id, "20.00", gateway=False)
    shop.reconcile()
    shop.wait(HOUR)
    shop.choose("repaid")
    shop.stripe.refund(intent, 500)
    shop.deliver()
    shop.wait(HOUR)
    [case] = shop.cases()
    assert (case.kind, "may have had this twice" in case.advice) == ("refund_not_recorded", True)


def test_a_case_about_an_authorisation_waits_until_its_gateway_can_be_asked(unstarted):
    shop, paypal = unstarted, unstarted.add_driver("paypal")
    order = shop.restart().store.create_order()
    paypal.pay(authorised := paypal.checkout(order, way="authorise"))
    shop.stripe.pay(shop.payment(order))
    shop.reconcile()
    shop.wait(10 * MINUTE)
    shop.store.set_status(order.id, "cancelled")
    paypal.fail(authorised)
    paypal.provider.down = True
    shop.reconcile()
    shop.wait(2 * HOUR)
    paypal.provider.down = False
    shop.wait(HOUR)
    assert [row["kind"] for row in shop.rows("SELECT kind FROM cases") if "cancel" in row["kind"]] == [
        "paid_after_cancel"
    ]


def test_nothing_is_called_paid_twice_while_the_payment_that_the_order_names_cannot_be_read(unstarted):
    shop, paypal = unstarted, unstarted.add_driver("paypal")
    order, _ = shop.restart().paid_order()
    paypal.pay(failed := paypal.checkout(order, way="authorise"))
    paypal.buyer_returns(order, failed)
    paypal.fail(failed)
    shop.store.edit(order.id, {CAPTURED: "true"})
    shop.store.set_status(order.id, "completed")
    paypal.provider.down = True
    shop.deliver()
    shop.wait(HOUR)
    paypal.provider.down = False
    shop.wait(HOUR)
    assert shop.rows("SELECT kind FROM cases") == []
    assert shop.rows("SELECT reason FROM orders") == [{"reason": AGREES}]
