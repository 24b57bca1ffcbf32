from decimal import Decimal

import pytest

from sidecar.demo.buyer import PERSONAL_DETAILS
from sidecar.engine.reconciler import Reconciler
from tests.gateways.paypal.conftest import hear, new_order, poll, sold, stranded, webhook_of, with_webhook
from tests.shop import DAY, HOUR
from tests.standins.paypal.payments import money, stamp


@pytest.mark.parametrize(
    ("total", "currency", "paid", "status"),
    [
        ("1999.50", "HUF", "2000", "processing"),
        ("1999.50", "HUF", "1999", "on-hold"),
        ("300.40", "TWD", "300", "processing"),
        ("19.50", "EUR", "19", "on-hold"),
    ],
)
def test_the_total_is_compared_as_the_plugin_rounds_it(shop, total, currency, paid, status):
    order, _ = stranded(shop, total, currency, amount=Decimal(paid))
    hear(shop)
    assert order.status == status


@pytest.mark.parametrize("first", ["plugin", "sidecar"])
def test_refunds_are_booked_once_whoever_hears_first(shop, first):
    order, checkout = sold(shop)
    for amount in ("5.00", "5.00", "3.00"):
        shop.paypal.refund(checkout, amount)
        if first == "sidecar":
            hear(shop)
        shop.plugin.webhook(*shop.paypal.events)
        hear(shop)
    shop.store.refund(order.id, "1.00")
    poll(shop)
    assert ([record.amount for record in order.refunds], shop.cases()) == ([5, 5, 3, 1], [])


def test_an_order_first_seen_with_a_refunds_id_as_its_transaction_id_is_matched(polling):
    order = new_order(polling)
    refund = polling.paypal.refund(polling.plugin.buy(order.id), "5.00")
    polling.plugin.webhook(*polling.paypal.events)
    poll(polling)
    assert (order.transaction_id, polling.cases(), polling.writes()) == (refund, [], [])
    assert polling.rows("SELECT verdict FROM payments") == [{"verdict": "matched"}]


@pytest.mark.parametrize(("prefix", "kind"), [("shop-", "no_money"), ("", "no_money"), (None, "unconfirmed")])
def test_an_order_that_the_plugin_pays_with_another_shops_money_is_a_case(unopened, prefix, kind):
    unopened.plugin.invoice_prefix = prefix
    shop = with_webhook(unopened)
    order = shop.store.create_order(payment_method="ppcp-gateway")
    shop.paypal.pay(shop.paypal.create_checkout("20.00", "EUR", str(order.id), f"other-{order.number}"))
    shop.plugin.webhook(*shop.paypal.events)
    hear(shop)
    poll(shop)
    poll(shop)
    assert (order.status, shop.case_kinds()) == ("processing", [kind])


def test_a_payment_that_only_names_an_order_waits_for_a_person(shop):
    order = new_order(shop, id=900, number="120")
    bystander = new_order(shop, id=120, number="7")
    shop.paypal.pay(shop.paypal.create_checkout("20.00", "EUR", "900", "shop-120"))
    hear(shop)
    shop.wait(HOUR)
    assert (order.status, shop.case_kinds()) == ("pending", ["unconfirmed"])
    shop.choose("confirm")
    assert (order.status, bystander.status) == ("processing", "pending")
    shop.store.refund(order.id, "5.00")
    assert shop.plugin.money_moved == [("refund", order.id)]


def test_a_changed_invoice_prefix_loses_no_payment(shop):
    shop.plugin.invoice_prefix = "new-"
    order, _ = stranded(shop)
    hear(shop)
    assert order.status == "processing"


def test_an_authorisation_captured_in_two_parts_pays_once_the_total_is_in(shop):
    order, checkout = stranded(shop, intent="AUTHORIZE")
    shop.paypal.capture(checkout, "8.00")
    hear(shop)
    assert (order.status, shop.case_kinds()) == ("on-hold", ["wrong_amount"])
    shop.paypal.capture(checkout, "12.00")
    hear(shop)
    assert (order.status, shop.cases(), shop.plugin.money_moved) == ("processing", [], [])


def test_paying_an_order_never_captures_another_authorisation_on_it(shop):
    order = new_order(shop)
    paid = shop.plugin.checkout(order.id)
    shop.paypal.pay(paid)
    shop.post(webhook_of(shop, shop.paypal.events[-1]), "paypal")
    shop.settle()
    shop.paypal.pay(shop.plugin.checkout(order.id, "AUTHORIZE"))
    hear(shop)
    assert (order.status, order.meta["_ppcp_paypal_order_id"], shop.plugin.money_moved) == ("processing", paid, [])


def test_a_declined_card_changes_nothing(shop):
    order = new_order(shop)
    shop.paypal.decline(shop.plugin.checkout(order.id), card=True)
    hear(shop)
    assert (order.status, shop.writes()) == ("pending", [])


def test_a_capture_in_review_holds_the_order_until_it_clears(shop):
    order = new_order(shop)
    shop.paypal.pay(checkout := shop.plugin.checkout(order.id), "PENDING_REVIEW")
    hear(shop)
    assert order.status == "on-hold"
    shop.paypal.end_pending(checkout, succeeds=True)
    hear(shop)
    assert (order.status, order.meta["_ppcp_paypal_fees"]["paypal_fee"]) == ("processing", money("0.60", "EUR"))


@pytest.mark.parametrize(
    ("outcome", "how", "status", "lost"),
    [
        ("RESOLVED_WITH_PAYOUT", {}, "processing", []),
        ("CANCELED_BY_BUYER", {}, "processing", []),
        ("RESOLVED_BUYER_FAVOUR", {}, "on-hold", [20]),
        ("RESOLVED_BUYER_FAVOUR", {"amount": "6.00"}, "on-hold", [6]),
        ("RESOLVED_BUYER_FAVOUR", {"by_refund": True}, "refunded", []),
        ("SOMETHING_NEW", {}, "on-hold", [20]),
    ],
)
def test_a_dispute_ends_as_its_money_did(shop, outcome, how, status, lost):
    order, checkout = sold(shop)
    dispute = shop.paypal.open_dispute(checkout)
    hear(shop)
    shop.paypal.close_dispute(dispute, outcome, **how)
    hear(shop)
    assert (order.status, [Decimal(case.amount) for case in shop.cases()]) == (status, lost)


def test_a_frozen_capture_stops_the_parcel_before_its_dispute_is_listed(polling):
    order, checkout = stranded(polling)
    polling.plugin.finish(order.id, checkout)
    del polling.paypal.disputes[polling.paypal.open_dispute(checkout)]
    poll(polling)
    assert order.status == "on-hold"


def test_a_reversal_with_no_dispute_is_a_case_and_no_refund(shop):
    order, checkout = sold(shop)
    shop.paypal.reverse(checkout)
    hear(shop)
    assert (order.status, order.refunds, shop.case_kinds()) == ("on-hold", [], ["dispute_lost"])


def test_cases_use_the_id_that_paypal_shows(shop):
    _, checkout = stranded(shop, amount=Decimal(1))
    hear(shop)
    assert shop.paypal.parts(checkout, "captures")[0]["id"] in shop.cases()[0].text


def test_nothing_about_the_buyer_is_kept(shop):
    _, checkout = sold(shop)
    shop.paypal.refund(checkout, "1.00")
    shop.paypal.open_dispute(checkout)
    for custom_id in ("pcp_customer_t_secretsession", *PERSONAL_DETAILS):
        shop.paypal.pay(shop.paypal.create_checkout("20.00", "EUR", custom_id, f"shop-{custom_id}"))
    hear(shop)
    poll(shop)
    kept = b"".join(path.read_bytes() for path in shop.folder.glob("sidecar.db*"))
    assert checkout.encode() in kept
    assert [detail for detail in (*PERSONAL_DETAILS, "secretsession") if detail.encode() in kept] == []


def test_a_refund_after_a_lost_dispute_does_not_undo_the_loss(shop):
    order, checkout = sold(shop)
    shop.paypal.close_dispute(shop.paypal.open_dispute(checkout), "RESOLVED_BUYER_FAVOUR", "6.00")
    hear(shop)
    shop.paypal.refund(checkout, "6.00")
    hear(shop)
    assert (order.status, order.refunded, shop.case_kinds()) == ("on-hold", 6, ["dispute_lost"])


def test_a_part_refund_that_paypal_does_not_list_is_a_case_and_pays_nothing(shop):
    order, checkout = stranded(shop)
    shop.paypal.refund(checkout, "5.00")
    shop.paypal.unit(checkout)["payments"]["refunds"].clear()
    hear(shop)
    shop.wait(24 * HOUR)
    assert (shop.reconcile().failures, order.status, set(shop.case_kinds())) == ({}, "pending", {"gave_up"})


def test_a_capture_whose_checkout_cannot_be_read_is_still_one_payment(shop):
    order, checkout = sold(shop)
    shop.paypal.fail(404, '{"name": "RESOURCE_NOT_FOUND"}', path="checkout/orders", times=None)
    shop.paypal.refund(checkout)
    hear(shop)
    poll(shop)
    assert (order.status, len(shop.rows("SELECT id FROM payments")), shop.cases()) == ("refunded", 1, [])


def test_a_renewal_that_paypal_bills_by_itself_raises_no_alarm(polling):
    meta = {"ppcp_subscription": "I-BW452GLLEP1G", "_subscription_renewal": 7}
    polling.store.create_order(status="processing", payment_method="ppcp-gateway", meta=meta)
    poll(polling)
    poll(polling)
    assert polling.cases() == []


def test_the_plugins_lock_is_honoured(shop):
    order, _ = stranded(shop)
    shop.store.edit(order.id, {"_ppcp_processing": str(int(shop.clock.now) + 900)})
    hear(shop)
    assert order.status == "pending"
    shop.wait(600)
    assert order.status == "processing"


def test_staff_may_trim_an_authorised_order_and_capture_the_rest(shop):
    order, checkout = stranded(shop, intent="AUTHORIZE")
    hear(shop)
    shop.store.refund(order.id, "5.00", gateway=False)
    shop.paypal.capture(checkout, "15.00")
    hear(shop)
    assert (order.status, order.refunded, shop.cases()) == ("processing", 5, [])


def test_a_dispute_settled_by_two_refunds_is_no_loss_on_top_of_them(shop):
    shop.store.guard = True  # without the journal, a hold whose order got a refund record needs a person
    order, checkout = sold(shop)
    dispute = shop.paypal.open_dispute(checkout)
    hear(shop)
    shop.paypal._restate(checkout, shop.paypal.parts(checkout, "captures")[0])  # no longer frozen
    for amount in ("5.00", "3.00"):
        shop.paypal.refund(checkout, amount)
        shop.clock.now += 60
    outcome = {"outcome_code": "RESOLVED_BUYER_FAVOUR", "amount_refunded": money("8.00", "EUR")}
    shop.paypal.disputes[dispute] |= {
        "status": "RESOLVED",
        "update_time": stamp(shop.clock()),
        "dispute_outcome": outcome,
    }
    hear(shop)
    poll(shop)
    assert (order.status, order.refunded, shop.cases()) == ("processing", 8, [])


@pytest.mark.parametrize("lost", ["5.00", "20.00"])
@pytest.mark.parametrize("recorded", [True, False])
def test_a_lost_dispute_that_paypal_no_longer_lists_is_not_raised_again(shop, lost, recorded):
    order, checkout = sold(shop)
    shop.paypal.close_dispute(shop.paypal.open_dispute(checkout), "RESOLVED_BUYER_FAVOUR", lost)
    hear(shop)
    if recorded:
        shop.store.refund(order.id, lost, gateway=False)
        if order.status == "on-hold":
            shop.store.set_status(order.id, "processing")
    else:
        shop.choose("dismiss")
    poll(shop)
    shop.clock.now += 181 * DAY
    Reconciler(shop.ctx).order(order.id)
    shop.wait(2 * DAY)
    assert (order.refunded, shop.cases()) == (Decimal(lost) * recorded, [])


@pytest.mark.parametrize(("outcome", "cases"), [("RESOLVED_SELLER_FAVOUR", []), ("RESOLVED_BUYER_FAVOUR", [20])])
def test_a_chargeback_seen_before_its_dispute_is_listed_counts_once(shop, outcome, cases):
    _, checkout = sold(shop)
    dispute = shop.paypal.open_dispute(checkout)
    shop.paypal.parts(checkout, "captures")[0]["status_details"] = {"reason": "CHARGEBACK"}
    record = shop.paypal.disputes.pop(dispute)
    hear(shop)
    assert shop.case_kinds() == ["dispute_lost"]
    shop.paypal.disputes[dispute] = record
    shop.paypal.close_dispute(dispute, outcome)
    hear(shop)
    assert [case.amount for case in shop.cases()] == cases


def test_of_two_equal_refunds_the_plugin_books_neither_again(shop):
    order, checkout = sold(shop)
    shop.paypal.refund(checkout, "5.00")
    shop.clock.now += 60
    shop.store.refund(order.id, "5.00")
    hear(shop)
    shop.plugin.webhook(*shop.paypal.events)
    poll(shop)
    assert ([record.amount for record in order.refunds], shop.cases()) == ([5, 5], [])


def test_a_whole_refund_of_a_total_that_paypal_rounded_up_is_recorded(shop):
    order = new_order(shop, "1999.50", "HUF")
    checkout = shop.plugin.buy(order.id)
    poll(shop)
    shop.paypal.refund(checkout, "2000")
    poll(shop)
    assert (order.status, order.refunded, shop.cases()) == ("refunded", order.total, [])


def test_a_lost_dispute_is_not_taken_for_a_refund_once_the_checkout_is_gone(shop):
    order = new_order(shop)
    checkout = shop.plugin.buy(order.id)
    poll(shop)
    shop.paypal.fail(404, '{"name": "RESOURCE_NOT_FOUND"}', path=f"checkout/orders/{checkout}", times=None)
    dispute = shop.paypal.open_dispute(checkout)
    poll(shop)
    shop.paypal.close_dispute(dispute, "RESOLVED_BUYER_FAVOUR")
    poll(shop)
    assert (order.status, order.refunds, shop.case_kinds()) == ("on-hold", [], ["dispute_lost"])


@pytest.mark.parametrize(("amount", "later", "status"), [("8.00", 2, "processing"), ("20.00", HOUR, "refunded")])
def test_a_refund_dated_after_the_dispute_that_it_settled_counts_once(shop, amount, later, status):
    shop.store.guard = True
    order, checkout = sold(shop)
    dispute = shop.paypal.open_dispute(checkout)
    hear(shop)
    shop.paypal.close_dispute(dispute, "RESOLVED_BUYER_FAVOUR", amount, by_refund=True)
    shop.clock.now += later
    shop.paypal.parts(checkout, "refunds")[0]["create_time"] = stamp(shop.clock.now)
    hear(shop)
    poll(shop)
    assert (order.status, order.refunded, shop.cases()) == (status, Decimal(amount), [])


def test_a_capture_that_fails_at_once_is_a_decline(shop):
    order = new_order(shop)
    shop.paypal.decline(checkout := shop.plugin.checkout(order.id), card=True)
    shop.paypal.parts(checkout, "captures")[0]["status"] = "FAILED"
    hear(shop)
    poll(shop)
    assert (order.status, shop.writes(), shop.cases()) == ("pending", [], [])


def test_part_refunds_are_recorded_though_the_checkout_is_gone(shop):
    order, checkout = sold(shop)
    shop.paypal.fail(404, '{"name": "RESOURCE_NOT_FOUND"}', path="checkout/orders", times=None)
    for amount, so_far in (("5.00", 5), ("3.00", 8), ("12.00", 20)):
        shop.paypal.refund(checkout, amount)
        hear(shop)
        poll(shop)
        assert (order.refunded, shop.cases()) == (so_far, [])
    assert (order.status, len(order.refunds)) == ("refunded", 3)


@pytest.mark.parametrize(
    ("status", "answered"),
    [("WAITING_FOR_SELLER_RESPONSE", False), ("UNDER_REVIEW", True), ("WAITING_FOR_BUYER_RESPONSE", True)],
)
def test_a_dispute_is_a_case_only_while_it_waits_for_the_shop(shop, status, answered):
    _, checkout = sold(shop)
    shop.paypal.disputes[shop.paypal.open_dispute(checkout)]["status"] = status
    hear(shop)
    assert [bool(case.deadline) for case in shop.cases()] == ([] if answered else [True])
