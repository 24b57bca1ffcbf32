"""What Stripe reports after the sale, and how long it keeps an authorisation."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from sidecar.gateways.stripe.api import FRAUD_WARNINGS, Forbidden
from sidecar.ledger import payments
from tests.shop import DAY, HOUR

OVERTAKEN = "charge_for_pending_refund_disputed"


def sold(shop):
    order, intent = shop.paid_order(payment_method="stripe")
    shop.store.payment_complete(order.id, shop.stripe.charge_of(intent)["id"])
    shop.clock.now += 10
    return order, intent


def known(shop, intent):
    return payments.get(shop.ctx.ledger.read(), "stripe", [intent])[intent].payment


@pytest.mark.parametrize("refund", [False, True])
def test_a_dispute_resolved_by_repaying_the_buyer_is_lost_once(unstarted, learn, refund):
    _, intent = sold(unstarted)
    unstarted.stripe.prevent_dispute(intent, "resolution", 500, refund=refund)
    learn()
    payment = known(unstarted, intent)
    assert ([d.state for d in payment.disputes], payment.net_amount) == (["lost"], Decimal(15))
    assert unstarted.case_kinds() == ["dispute_lost"]


def test_a_blocked_dispute_costs_nothing(unstarted, learn):
    order, intent = sold(unstarted)
    unstarted.stripe.prevent_dispute(intent, "block")
    learn()
    assert (order.status, known(unstarted, intent).net_amount, unstarted.case_kinds()) == ("processing", 20, [])


def test_a_dispute_that_the_charge_does_not_show_is_found_and_kept(unstarted, learn):
    order, intent = sold(unstarted)
    dispute = unstarted.stripe.open_dispute(intent, inquiry=True)
    unstarted.stripe.charge_of(intent)["disputed"] = False
    learn()
    assert (order.status, unstarted.case_kinds()) == ("on-hold", ["dispute"])
    unstarted.stripe.get(dispute)["payment_intent"] = None  # no list shows it any more
    unstarted.wait(2 * DAY)
    assert (order.status, unstarted.case_kinds()) == ("on-hold", ["dispute"])


def test_a_dispute_under_review_is_answered(shop):
    _, intent = sold(shop)
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver()
    assert not known(shop, intent).disputes[0].answered
    shop.stripe.answer_dispute(dispute)
    shop.deliver()
    assert known(shop, intent).disputes[0].answered


@pytest.mark.parametrize("recorded", [False, True])
@pytest.mark.parametrize(("amount", "won"), [(500, False), (500, True), (2000, False), (2000, True)])
def test_a_refund_that_a_dispute_stopped_is_never_to_be_made_again(shop, amount, won, recorded):
    order, intent = sold(shop)
    refund = shop.stripe.refund(intent, amount, pending=True)
    if recorded:
        shop.store.refund(order.id, f"{amount / 100:.2f}", gateway=False)
    shop.deliver()
    dispute = shop.stripe.open_dispute(intent)
    shop.stripe.fail_refund(refund, OVERTAKEN)
    shop.deliver()
    shop.wait(HOUR)
    assert shop.case_kinds() == ["dispute"]
    (shop.stripe.win_dispute if won else shop.stripe.lose_dispute)(dispute)
    shop.deliver()
    shop.wait(2 * HOUR)
    in_the_books = recorded and amount == 2000
    assert shop.case_kinds() == (["refund_stopped"] if won else [] if in_the_books else ["dispute_lost"])


def test_a_fraud_warning_is_a_case_until_the_payment_is_refunded(unstarted, learn):
    order, intent = sold(unstarted)
    unstarted.stripe.warn_of_fraud(intent)
    learn()
    assert (order.status, unstarted.case_kinds()) == ("processing", ["fraud_warning"])
    unstarted.stripe.refund(intent, 500)
    unstarted.deliver()
    assert unstarted.case_kinds() == ["fraud_warning"]
    unstarted.stripe.refund(intent)
    unstarted.deliver()
    assert (order.status, unstarted.case_kinds()) == ("refunded", [])


def test_a_dispute_takes_the_place_of_its_fraud_warning(shop):
    _, intent = sold(shop)
    shop.stripe.warn_of_fraud(intent)
    assert shop.post(shop.stripe.delivery(shop.stripe.take_events()[-1], "thin")).status_code == 200
    shop.settle()
    assert shop.case_kinds() == ["fraud_warning"]
    shop.stripe.open_dispute(intent)
    shop.deliver()
    assert shop.case_kinds() == ["dispute"]


def test_polling_finds_a_fraud_warning_without_the_permission_and_a_quiet_run_is_one_request(shop):
    shop.stripe.add_key(shop.stripe.api_key, (FRAUD_WARNINGS,))
    _, intent = sold(shop)
    assert shop.reconcile().failures == {}
    shop.stripe.warn_of_fraud(intent)
    shop.reconcile()
    assert (shop.case_kinds(), shop.outages()) == (["fraud_warning"], {})
    before = len(shop.stripe.requests("GET"))
    shop.reconcile()
    assert len(shop.stripe.requests("GET")) == before + 1


@pytest.mark.parametrize(("method", "days"), [("klarna", 28), ("affirm", 30), ("afterpay_clearpay", 13), ("card", 7)])
def test_an_authorisation_is_a_case_only_shortly_before_it_lapses(shop, method, days):
    shop.clock.now = datetime(2027, 2, 1, 14, tzinfo=UTC).timestamp()
    lapses_at = shop.clock.now + days * DAY - (14 * HOUR if method == "klarna" else 0)
    shop.stripe.authorise(shop.payment(shop.store.create_order()), method=method)
    shop.deliver()
    shop.wait(lapses_at - shop.clock.now - 2 * DAY - HOUR)
    assert shop.case_kinds() == []
    shop.wait(2 * HOUR)
    assert [(case.kind, case.deadline) for case in shop.cases()] == [("lapsing", lapses_at)]


@pytest.mark.parametrize("wording", ["Having the 'rak_charge_read' permission", "Enabling Charges ('charge_read')"])
def test_a_refusal_names_the_permission_in_either_wording(wording):
    assert str(Forbidden(f"The key 'rk_test_**' may not. {wording}")).endswith("permission (charge_read).")
