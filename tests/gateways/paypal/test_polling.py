"""The app has no webhook at all here, so PayPal lists no events either."""

import pytest

from sidecar.engine.reconciler import Reconciler
from tests.gateways.paypal.conftest import alarms, hear, new_order, opened, poll, stranded
from tests.shop import DAY, HOUR, MINUTE


def test_a_sale_its_refund_and_its_dispute_are_all_found(polling):
    order, checkout = stranded(polling)
    polling.reconcile()
    polling.wait(6 * MINUTE)
    assert (order.status, order.completions) == ("processing", 1)
    polling.paypal.refund(checkout, "5.00")
    poll(polling)
    assert (order.refunded, polling.cases()) == (5, [])
    polling.paypal.open_dispute(checkout)
    polling.reconcile()
    assert (order.status, polling.case_kinds(), polling.paypal.listed_events) == ("on-hold", ["dispute"], [])


def test_a_checkout_paid_after_it_was_first_read_beats_the_unpaid_timer(polling):
    order = new_order(polling)
    checkout = polling.plugin.checkout(order.id)
    polling.reconcile()
    polling.wait(15 * MINUTE)
    polling.paypal.pay(checkout)
    polling.wait(20 * MINUTE)
    assert order.status == "processing"


def test_an_abandoned_checkout_is_not_followed_for_ever(polling):
    polling.plugin.checkout(new_order(polling).id)
    polling.reconcile()
    polling.wait(5 * HOUR)
    polling.paypal.reset_log()
    polling.wait(2 * DAY)
    assert (polling.paypal.request_count, polling.cases()) == (0, [])


def test_an_echeck_that_bounced_before_it_was_first_seen_fails_its_order(polling):
    order = new_order(polling)
    checkout = polling.plugin.checkout(order.id)
    polling.paypal.pay(checkout, "ECHECK")
    polling.plugin.finish(order.id, checkout)
    polling.paypal.end_pending(checkout, succeeds=False)
    poll(polling)
    assert order.status == "failed"


@pytest.mark.parametrize("hours", [4, 9, 35])
def test_the_cursor_waits_for_a_late_report_and_nobody_is_told(polling, hours):
    order, checkout = stranded(polling)
    poll(polling)
    polling.paypal.refund(checkout, "5.00")
    polling.paypal.report_lag = hours * HOUR
    for _ in range(2):
        polling.wait((hours - 0.2) * HOUR / 2)
        assert (polling.reconcile().failures, order.refunded, alarms(polling)) == ({}, 0, [])
    polling.wait(HOUR)
    assert (polling.reconcile().failures, order.refunded) == ({}, 5)


def test_an_abnormal_lag_is_named_in_an_alert_and_loses_nothing(polling):
    order, checkout = stranded(polling)
    poll(polling)
    polling.paypal.refund(checkout, "5.00")
    polling.paypal.report_lag = 10 * DAY
    polling.wait(9 * DAY)
    polling.reconcile()
    assert ["more than 36 hours behind" in text for text in alarms(polling)] == [True]
    polling.paypal.report_lag = 3 * HOUR
    polling.wait(HOUR)
    assert (polling.reconcile().failures, order.refunded, alarms(polling)) == ({}, 5, [])


def test_a_late_report_is_no_proof_that_an_order_has_no_money(unopened):
    shop = unopened
    shop.paypal.report_lag = 9 * HOUR
    order = opened(shop).store.create_order(payment_method="ppcp-gateway")
    shop.paypal.pay(shop.paypal.create_checkout("20.00", "EUR", f"{order.id}:{order.key}"))
    shop.store.payment_complete(order.id)
    for _ in range(4):
        poll(shop)
    assert (shop.rows("SELECT * FROM cases"), shop.rows("SELECT verdict FROM payments")) == (
        [],
        [{"verdict": "matched"}],
    )


@pytest.mark.parametrize(("status", "body"), [(500, "{}"), (429, "{}"), (200, "<html>"), (200, '{"events": [7]}')])
def test_the_events_list_is_read_last_and_stops_nothing(shop, status, body):
    order, checkout = stranded(shop)
    hear(shop)
    shop.paypal.fail(status, body, path="webhooks-events", times=None)
    shop.paypal.refund(checkout, "5.00")
    shop.wait(DAY)
    poll(shop)
    shop.paypal.reset_log()
    assert (shop.reconcile().failures, order.refunded, shop.outages(), alarms(shop)) == ({}, 5, {}, [])
    assert shop.paypal.requests()[-1].path.endswith("webhooks-events")


def test_a_report_that_fails_spoils_the_run_but_hides_no_event(shop):
    shop.paypal.fail(500, "{}", path="reporting/transactions", times=None)
    order, checkout = stranded(shop)
    hear(shop)
    shop.paypal.refund(checkout, "5.00")
    assert list(shop.reconcile().failures) == ["paypal"]
    shop.wait(10 * MINUTE)
    assert (order.refunded, shop.outages()) == (5, {})


def test_a_row_and_a_dispute_that_cannot_be_read_hold_up_nothing(polling):
    (garbled, first), (_, disputed), (other, last) = (stranded(polling) for _ in range(3))
    poll(polling)
    polling.paypal.fail(500, "{}", path=polling.paypal.open_dispute(disputed), times=None)
    polling.paypal.refund(first, "5.00")
    polling.paypal.transactions[-1][1]["transaction_amount"] = "five"
    polling.paypal.refund(last, "3.00")
    poll(polling)
    polling.wait(6 * HOUR)
    assert (garbled.refunded, other.refunded, polling.case_kinds()) == (5, 3, ["gave_up"])


def test_a_long_period_with_too_many_rows_is_read_whole(polling):
    began, paypal = polling.clock.now, polling.paypal
    paypal.most_rows = 2
    checkouts = [paypal.create_checkout("1.00", "EUR") for _ in range(12)]
    for checkout in checkouts:
        paypal.pay(checkout)
        paypal.refund(checkout, "0.50")
        polling.clock.now += 6 * DAY
    pages = polling.ctx.gateways["paypal"].payments(began - 5 * 365 * DAY, polling.clock.now)
    captures = [paypal.parts(checkout, "captures")[0]["id"] for checkout in checkouts]
    assert sorted(unread.ref for page in pages for unread in page) == sorted(captures)


def test_long_lists_are_read_to_their_end(shop):
    paypal, began = shop.paypal, shop.clock.now
    for _ in range(501):
        paypal.pay(checkout := paypal.create_checkout("1.00", "EUR"))
        if len(paypal.disputes) < 51:
            paypal.open_dispute(checkout)
    shop.clock.now += 4 * HOUR
    events = [event for page in shop.ctx.gateways["paypal"].changes(began - 3 * HOUR) for event in page]
    assert len({event.id for event in events}) == len(paypal.events) + 51 + 501


def test_without_transaction_search_deliveries_work_and_the_run_names_the_cure(shop):
    shop.paypal.features.remove("reporting")
    order, _ = stranded(shop)
    hear(shop)
    assert "Transaction search" in Reconciler(shop.ctx).scheduled().failures["paypal"]
    assert (order.status, shop.outages()) == ("processing", {})


def test_without_the_disputes_feature_nothing_is_paid_until_it_is_ticked(shop):
    shop.paypal.features.remove("disputes")
    order, _ = stranded(shop)
    hear(shop)
    assert order.status == "pending"
    assert "Disputes" in shop.outages()["paypal"]
    shop.paypal.features.add("disputes")
    shop.wait(10 * MINUTE)
    assert (order.status, shop.cases()) == ("processing", [])


def test_a_revoked_token_is_replaced_and_a_revoked_secret_is_named(shop):
    shop.paypal.tokens.clear()
    order, _ = stranded(shop)
    hear(shop)
    assert order.status == "processing"
    shop.paypal.tokens.clear()
    shop.paypal.client_secret = "another"
    shop.reconcile()
    assert "paypal.client_secret" in shop.outages()["paypal"]


def test_a_proxys_404_page_is_not_taken_for_no_such_payment(polling):
    order = new_order(polling)
    polling.plugin.buy(order.id)
    polling.paypal.fail(404, "<html>Not found</html>", times=None)
    polling.reconcile()
    polling.wait(HOUR)
    assert (polling.cases(), list(polling.outages())) == ([], ["paypal"])
