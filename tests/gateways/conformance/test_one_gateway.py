"""The same stories for each gateway, alone in the config, with webhooks and with none."""

from decimal import Decimal

import pytest

from sidecar.demo.buyer import PERSONAL_DETAILS
from tests.gateways.conformance.conftest import buy, gets_webhooks, hear, needs, rest, start_paying, tell
from tests.shop import DAY

PAID = ("processing", "completed")
FIVE, THREE = Decimal("5.00"), Decimal("3.00")


@pytest.fixture(autouse=True)
def _no_money_moves_and_no_buyer_is_kept(shop, gateway):
    shop.moved_by_staff = 0
    yield
    assert (gateway.money_moved(), shop.store.money_moved) == (shop.moved_by_staff, [])
    kept = b"".join(path.read_bytes() for path in shop.folder.glob("sidecar.db*"))
    assert [detail for detail in PERSONAL_DETAILS if detail.encode() in kept] == []


def findable(shop, gateway):
    """For stories in which the plugin never hears of the payment."""
    if not gets_webhooks(shop, gateway):
        needs(gateway, "polling")


def staff_refund(shop, gateway, order, payment):
    shop.store.refund(order.id, FIVE, gateway=True)
    shop.moved_by_staff = gateway.money_moved()
    assert gateway.truth(payment).refunds == (FIVE,)


def test_a_checkout_that_the_plugin_finishes_gets_no_write_and_no_case(shop, gateway):
    orders = [buy(shop, gateway, total=total, currency=currency)[0] for currency, total in gateway.currencies]
    rest(shop)
    assert all(order.status in PAID for order in orders)
    assert (shop.writes(), shop.rows("SELECT text FROM cases")) == ([], [])


def test_a_closed_tab_is_paid_once_in_each_currency_and_can_be_refunded_from_wp_admin(shop, gateway):
    findable(shop, gateway)
    started = [
        start_paying(shop, gateway, total, currency) for currency, total in (("EUR", "20.00"), *gateway.currencies)
    ]
    hear(shop)
    assert {(o.status, o.completions, o.stock_taken, len(o.customer_emails)) for o, _ in started} == {
        ("processing", 1, 1, 1)
    }
    staff_refund(shop, gateway, *started[0])
    rest(shop)
    assert (started[0][0].refunded, shop.cases()) == (FIVE, [])


def test_money_that_the_plugin_missed_ends_paid(shop, gateway):
    findable(shop, gateway)
    order, _ = start_paying(shop, gateway)
    rest(shop)
    assert (order.status, len(shop.cases())) == ("processing", 0)


def test_the_plugin_goes_first(shop, gateway):
    order, payment = start_paying(shop, gateway)
    tell(shop, gateway, gateway.take_events())
    shop.reconcile()
    shop.wait(120)
    assert order.status == "pending"
    gateway.buyer_returns(order, payment)
    rest(shop)
    assert (order.status in PAID, order.stock_taken, shop.writes(), shop.cases()) == (True, 1, [], [])


def test_with_no_plugin_repeats_and_a_late_decline_still_pay_once(shop, gateway):
    needs(gateway, "bare")
    findable(shop, gateway)
    order = shop.store.create_order(payment_method="")
    payment = gateway.checkout(order, plugin=False)
    gateway.decline(payment)
    gateway.pay(payment)
    events = gateway.take_events()
    for _ in range(3):
        tell(shop, gateway, reversed(events))
    rest(shop)
    assert (order.history, order.completions, len(order.api_notes), shop.cases()) == (["processing"], 1, 1, [])


def test_a_forged_delivery_is_refused_and_not_stored(shop, gateway):
    needs(gateway, "signed")
    start_paying(shop, gateway)
    statuses = {shop.post(gateway.forged(event), gateway.name).status_code for event in gateway.take_events()}
    assert (statuses, shop.rows("SELECT * FROM events")) == ({400}, [])


def test_declines_and_an_abandoned_checkout_change_nothing(shop, gateway):
    order = shop.store.create_order(payment_method="")
    payment = gateway.checkout(order)
    gateway.decline(payment)
    hear(shop)
    gateway.abandon(payment)
    rest(shop)
    assert (order.status, shop.writes(), shop.rows("SELECT text FROM cases")) == ("pending", [], [])


def test_another_shops_payment_for_the_same_order_number_pays_nothing(shop, gateway):
    order = shop.store.create_order(payment_method="")
    gateway.checkout(order)
    gateway.pay(gateway.foreign_checkout(order))
    rest(shop)
    assert (order.status, shop.writes()) == ("pending", [])
    assert shop.cases() == [] or not gateway.can("tells_shops_apart")


@pytest.mark.parametrize("wrong", [{"amount": Decimal("19.99")}, {"amount": Decimal("25.00")}, {"currency": "USD"}])
def test_a_wrong_amount_or_currency_is_a_case_and_pays_nothing(shop, gateway, wrong):
    findable(shop, gateway)
    if "currency" in wrong:
        needs(gateway, "other_currency")
    order = shop.store.create_order(payment_method="")
    gateway.pay(gateway.checkout(order, **wrong))
    rest(shop)
    assert (order.status in PAID, order.completions, len(shop.cases())) == (False, 0, 1)
    assert shop.case_kinds() == ["wrong_amount"]


def test_an_order_that_the_plugin_marked_paid_on_too_little_is_a_case_and_does_not_ship(shop, gateway):
    order, _ = buy(shop, gateway, amount=Decimal("1.00"))
    assert (order.status != "processing", shop.case_kinds()) == (True, ["wrong_amount"])


def test_paid_after_cancellation_stays_cancelled_until_a_person_reinstates_it(shop, gateway):
    shop.store.guard |= gateway.name == "viva"  # or a person must first rule out a copy of the shop
    findable(shop, gateway)
    order = shop.store.create_order(payment_method="")
    payment = gateway.checkout(order)
    shop.store.set_status(order.id, "cancelled")
    gateway.pay(payment)
    rest(shop)
    assert (order.status, len(shop.cases())) == ("cancelled", 1)
    shop.choose("reinstate")
    assert (order.status, order.completions, order.stock_taken, shop.cases()) == ("processing", 1, 1, [])


def test_paid_twice_is_one_case_that_refunding_the_surplus_closes(shop, gateway):
    findable(shop, gateway)
    order = shop.store.create_order(payment_method="")
    surplus, kept = gateway.checkout(order), gateway.checkout(order)
    gateway.pay(kept)
    gateway.buyer_returns(order, kept)
    hear(shop)
    gateway.pay(surplus)
    rest(shop)
    assert len(shop.cases()) == 1
    assert shop.case_kinds() == ["paid_twice"] or not gateway.can("proves_order")
    gateway.refund(surplus, order.total)
    rest(shop)
    assert (order.status in PAID, order.refunds, order.stock_taken, shop.cases()) == (True, [], 1, [])


@pytest.mark.parametrize("way", ["delayed", "authorise"])
@pytest.mark.parametrize(("end", "status"), [("capture", "processing"), ("fail", "failed")])
def test_a_payment_under_way_holds_the_order_and_is_followed_to_its_end(shop, gateway, way, end, status):
    needs(gateway, way, "awaits")
    findable(shop, gateway)
    order, payment = start_paying(shop, gateway, way=way)
    hear(shop)
    shop.wait(DAY)
    assert (shop.store.cancel_unpaid(), order.status, gateway.truth(payment).under_way) == ([], "on-hold", True)
    getattr(gateway, end)(payment)
    if (way, end) == ("delayed", "fail") and not gateway.can("lists_failures"):
        shop.wait(DAY / 4)
    hear(shop)
    assert (order.status, order.completions, shop.cases()) == (status, int(end == "capture"), [])


def test_a_fraud_review_holds_the_order_until_it_is_approved(shop, gateway):
    needs(gateway, "review")
    order = shop.store.create_order(payment_method="")
    gateway.pay_into_review(payment := gateway.checkout(order))
    hear(shop)
    assert (order.status, order.completions) == ("on-hold", 0)
    gateway.approve_review(payment)
    hear(shop)
    assert (order.status, order.completions, shop.cases()) == ("processing", 1, [])


@pytest.mark.parametrize("plugin_hears", ["never", "before", "after"])
def test_refunds_of_five_and_three_make_two_records(shop, gateway, plugin_hears):
    order, payment = buy(shop, gateway)
    for amount in (FIVE, THREE):
        gateway.refund(payment, amount)
        events = gateway.take_events()
        for event in events if plugin_hears == "before" else ():
            gateway.plugin_hears(event)
        tell(shop, gateway, [*reversed(events), *events])
        hear(shop)
        for event in events if plugin_hears == "after" else ():
            gateway.plugin_hears(event)
    rest(shop)
    assert sorted(refund.amount for refund in order.refunds) == [THREE, FIVE]
    assert (order.status in PAID, shop.cases()) == (True, [])


def test_a_refund_from_wp_admin_is_not_recorded_again(shop, gateway):
    order, payment = buy(shop, gateway)
    staff_refund(shop, gateway, order, payment)
    rest(shop)
    assert (order.refunded, shop.writes(), shop.cases()) == (FIVE, [], [])


@pytest.mark.parametrize("succeeds", [True, False])
def test_a_pending_refund_is_recorded_only_if_it_succeeds(shop, gateway, succeeds):
    needs(gateway, "pending_refund")
    order, payment = buy(shop, gateway)
    refund = gateway.refund(payment, FIVE, pending=True)
    hear(shop)
    assert order.refunds == []
    gateway.end_refund(refund, succeeds)
    rest(shop)
    assert (order.refunded, shop.case_kinds()) == ((FIVE, []) if succeeds else (0, ["refund_failed"]))


def test_a_record_with_no_refund_behind_it_is_a_case(shop, gateway):
    order, _ = buy(shop, gateway)
    shop.store.refund(order.id, FIVE, gateway=False)
    rest(shop)
    assert shop.case_kinds() == ["refund_unmatched"]


def test_a_refunded_order_is_never_revived(shop, gateway):
    order, payment = start_paying(shop, gateway)
    gateway.buyer_returns(order, payment)
    success = gateway.take_events()
    tell(shop, gateway, success)
    hear(shop)
    gateway.refund(payment, order.total)
    hear(shop)
    tell(shop, gateway, success)
    rest(shop)
    assert (order.history[1:], len(order.refunds), shop.cases()) == (["refunded"], 1, [])


@pytest.mark.parametrize("won", [True, False])
def test_a_dispute_holds_the_parcel_until_it_is_won(shop, gateway, won):
    needs(gateway, "dispute")
    order, payment = buy(shop, gateway)
    shop.store.set_status(order.id, "processing")
    dispute = gateway.open_dispute(payment)
    hear(shop)
    assert (order.status, shop.case_kinds()) == (
        "on-hold",
        ["dispute" if gateway.can("open_dispute") else "dispute_lost"],
    )
    gateway.close_dispute(dispute, won)
    rest(shop)
    assert (order.status, shop.case_kinds()) == (("processing", []) if won else ("on-hold", ["dispute_lost"]))


def test_marked_paid_with_no_money_is_a_case_and_no_downgrade(shop, gateway):
    order = shop.store.create_order(payment_method="")
    gateway.checkout(order)
    shop.store.payment_complete(order.id)
    rest(shop)
    assert (order.status, shop.case_kinds(), shop.writes()) == ("processing", ["no_money"], [])


def test_an_outage_at_the_provider_changes_nothing_and_ends_by_itself(shop, gateway):
    order, payment = buy(shop, gateway)
    gateway.refund(payment, FIVE)
    tell(shop, gateway, gateway.take_events())
    gateway.provider.down = True
    shop.reconcile()
    shop.wait(3600)
    assert (list(shop.outages()), order.refunds, shop.cases()) == ([gateway.name], [], [])
    gateway.provider.heal()
    rest(shop)
    assert (shop.outages(), order.refunded, shop.cases()) == ({}, FIVE, [])
