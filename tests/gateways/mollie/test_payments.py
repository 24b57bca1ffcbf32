"""What is special to Mollie's payments."""

from decimal import Decimal

import pytest

from sidecar.engine.reconciler import wake_order
from tests.gateways.mollie.conftest import new_order, poll, sold
from tests.shop import DAY, HOUR
from tests.standins.mollie.api import PLUGIN_KEY
from tests.standins.mollie.plugin import CAPTURE, ORDER, PAYMENT, PROCESSED, WEBHOOK_SECRET, addresses


def another_payment(shop, order, home=None, **fields):
    return shop.mollie.create_payment(order.total, **addresses(home or shop.store.home, order.id, order.key) | fields)


@pytest.mark.parametrize("may_read_orders", [True, False])
def test_an_order_that_names_its_failed_attempt_is_not_taken_for_unpaid(shop, may_read_orders):
    if not may_read_orders:
        shop.mollie.scopes.remove("orders.read")
    order = new_order(shop)
    shop.mollie.end(first := shop.plugin.checkout(order.id), "failed")
    poll(shop)
    shop.mollie.pay(second := shop.mollie.attempt(order.transaction_id))
    shop.plugin.webhook(second)
    shop.mollie.fail(503, path="/v2/payments$", times=None if may_read_orders else 0)  # so that no poll finds it
    with shop.ctx.ledger.write() as db:
        wake_order(shop.ctx, db, order.id)
    shop.wait(HOUR)
    assert (order.meta[PAYMENT], order.status, shop.rows("SELECT kind FROM cases")) == (first, "processing", [])
    assert shop.rows("SELECT id FROM payments WHERE state = 'captured' AND order_ref") == [{"id": second}]


def test_a_missed_payment_whose_ids_were_overwritten_pays_the_order_and_gets_them_back(shop):
    order = new_order(shop)
    shop.mollie.pay(first := shop.plugin.checkout(order.id))
    checkout = order.transaction_id
    shop.plugin.checkout(order.id, orders_api=False)
    poll(shop)
    assert (order.status, order.transaction_id, shop.cases()) == ("processing", checkout, [])
    assert [order.meta[key] for key in (PAYMENT, ORDER, PROCESSED)] == [first, checkout, "1"]


def test_a_duplicate_is_a_case_that_warns_of_the_plugin_and_so_is_the_order_that_it_marks_refunded(shop):
    order, _ = sold(shop)
    shop.mollie.pay(duplicate := another_payment(shop, order))
    poll(shop)
    [case] = shop.cases()
    assert (case.kind, "will mark this order refunded" in case.text) == ("paid_twice", True)
    shop.mollie.refund(duplicate, "20.00")
    shop.plugin.webhook(duplicate)
    poll(shop, 2 * HOUR)
    assert (order.status, shop.case_kinds()) == ("refunded", ["refunded_with_money"])


@pytest.mark.parametrize(
    ("home", "orders_api", "cases"),
    [
        ("http://shop.test/de", False, ["paid_twice"]),
        ("http://shop.test/pt-br", True, ["paid_twice"]),
        ("http://shop.test/staging", False, []),
        ("http://shop.test/staging", True, []),
        ("http://staging.shop.test", False, []),
    ],
)
def test_a_language_is_this_shop_and_a_copy_is_not(shop, home, orders_api, cases):
    order, _ = sold(shop)
    create = shop.mollie.create_order if orders_api else shop.mollie.create_payment
    shop.mollie.pay(create(order.total, **addresses(home, order.id, order.key)))
    poll(shop, HOUR)
    assert shop.case_kinds() == cases


@pytest.mark.parametrize(
    "webhook", ["/wc-api/mollie_wc_gateway_ideal?key=k", "/index.php?rest_route=%2Fmollie%2Fv1%2Fwebhook"]
)
def test_a_payment_whose_order_is_gone_is_a_case_with_any_form_of_the_plugins_address(shop, webhook):
    shop.mollie.pay(shop.mollie.create_payment(20, webhookUrl=shop.store.home + webhook, metadata={"order_id": 9}))
    poll(shop, HOUR)
    assert shop.case_kinds() == ["no_order"]


@pytest.mark.parametrize("metadata", [None, "text", 7, ["a"], {"order_id": ["x"], "order_key": 1, "site_url": {}}])
def test_a_payment_that_names_nothing_is_foreign(shop, metadata):
    shop.mollie.pay(shop.mollie.create_payment(20, metadata=metadata, redirectUrl="http://[", webhookUrl=None))
    poll(shop, HOUR)
    assert (shop.rows("SELECT verdict FROM payments"), shop.cases()) == ([{"verdict": "foreign"}], [])


def test_neither_the_plugins_webhook_secret_nor_the_order_key_is_stored(shop):
    order, payment = sold(shop, orders_api=False)
    assert WEBHOOK_SECRET in shop.mollie.payments[payment]["webhookUrl"]
    kept = b"".join(path.read_bytes() for path in shop.folder.glob("sidecar.db*"))
    assert (payment.encode() in kept, WEBHOOK_SECRET.encode() in kept, order.key.encode() in kept) == (
        True,
        False,
        False,
    )


def test_a_klarna_order_goes_ahead_and_its_lapse_is_announced_and_then_a_case(shop):
    order = new_order(shop)
    shop.mollie.authorise(payment := shop.plugin.checkout(order.id, "klarna"))
    shop.plugin.webhook(payment)
    poll(shop, 25 * DAY)
    assert (order.status, shop.cases(), shop.writes()) == ("processing", [], [])
    shop.wait(2 * DAY)
    assert shop.case_kinds() == ["lapsing"]
    shop.mollie.end(payment, "expired")
    poll(shop, HOUR)
    assert (order.status, shop.case_kinds()) == ("processing", ["no_money"])


@pytest.mark.parametrize("lapses", [False, True])
def test_only_the_captured_part_of_an_authorisation_is_money(shop, lapses):
    order = new_order(shop)
    shop.mollie.authorise(payment := shop.plugin.checkout(order.id, "klarna"))
    shop.mollie.capture(payment, "12.00", final=not lapses)
    if lapses:
        shop.mollie.end(payment, "expired")
    poll(shop, HOUR)
    assert (shop.rows("SELECT state, amount FROM payments"), shop.case_kinds()) == (
        [{"state": "captured", "amount": "12.00"}],
        ["wrong_amount"],
    )


@pytest.mark.parametrize(("end", "status"), [("paid", "processing"), ("expired", "failed")])
def test_a_bank_transfer_is_followed_after_it_has_left_the_first_page(shop, end, status):
    order = new_order(shop)
    payment = shop.plugin.checkout(order.id, "banktransfer")
    poll(shop)
    for _ in range(250):
        shop.mollie.end(shop.mollie.create_payment(1), "expired")
    shop.wait(10 * DAY)
    shop.mollie.pay(payment) if end == "paid" else shop.mollie.end(payment, end)
    shop.wait(DAY + HOUR)
    assert (order.status, shop.cases()) == (status, [])


def test_a_refund_that_fails_weeks_after_it_was_made_is_found_by_the_next_poll(shop):
    order, payment = sold(shop)
    refund = shop.mollie.refund(payment, "5.00")
    poll(shop, 20 * DAY)
    poll(shop)
    shop.mollie.end_refund(refund, "failed")
    poll(shop, 2 * HOUR)
    assert (order.refunded, shop.case_kinds()) == (5, ["refund_failed"])


def test_a_chargeback_that_is_reversed_months_later_releases_the_order(shop):
    order, payment = sold(shop)
    chargeback = shop.mollie.charge_back(payment)
    poll(shop, 100 * DAY)
    poll(shop)
    assert (order.status, shop.case_kinds()) == ("on-hold", ["dispute_lost"])
    shop.mollie.reverse(chargeback)
    poll(shop)
    shop.plugin.webhook(payment)  # the first that it hears of it
    assert (order.status, shop.cases()) == ("processing", [])


def test_a_hold_that_the_plugin_places_after_the_reversal_is_a_case(shop):
    order, payment = sold(shop)
    shop.mollie.reverse(shop.mollie.charge_back(payment))
    poll(shop)
    shop.plugin.webhook(payment)
    poll(shop)
    assert (order.status, shop.case_kinds()) == ("on-hold", ["still_on_hold"])
    shop.choose("release")
    assert (order.status, shop.cases()) == ("processing", [])


def test_more_refunds_than_a_payment_embeds_are_all_read(shop):
    _, payment = sold(shop)
    for _ in range(60):
        shop.mollie.refund(payment, "0.10")
    assert shop.ctx.gateways["mollie"].read({payment: 0})[payment].refunded == Decimal("6.00")


def test_a_refund_is_not_recorded_while_that_would_void_another_card(shop):
    shop.plugin.later_capture = True
    order = new_order(shop)
    shop.mollie.pay(paid := another_payment(shop, order, method="creditcard"))
    poll(shop)
    shop.mollie.authorise(spare := shop.plugin.checkout(order.id, "creditcard"))
    shop.store.edit(order.id, {CAPTURE: "authorized"})
    shop.mollie.refund(paid, "5.00")
    poll(shop)
    assert (order.refunds, shop.case_kinds(), shop.plugin.money_moved) == ([], ["would_move_money"], [])
    shop.mollie.end(spare, "canceled")
    poll(shop)
    assert (order.refunded, shop.cases(), shop.plugin.money_moved) == (5, [], [])


def test_a_download_is_completed_without_capturing_the_authorisation_that_it_named(shop):
    order = new_order(shop, virtual=True)
    shop.mollie.authorise(shop.plugin.checkout(order.id, "klarna"))
    shop.mollie.pay(another_payment(shop, order))
    poll(shop)
    assert (order.status, shop.plugin.money_moved) == ("completed", [])


def test_an_api_key_works_and_may_be_exchanged_for_a_token(unstarted):
    shop, token = unstarted, unstarted.settings["mollie"]
    shop.mollie.mode = "test"
    shop.settings["mollie"] = {"api_key": PLUGIN_KEY, "api_base": shop.mollie.url}
    poll(shop.restart())
    first, _ = sold(shop)
    shop.settings["mollie"] = token | {"test_mode": True}
    shop.mollie.pay(shop.plugin.checkout((second := new_order(shop)).id))
    poll(shop.restart())
    assert (first.status, second.status, shop.outages()) == ("processing", "processing", {})


def test_test_payments_pay_nothing_in_a_live_shop(shop):
    order = new_order(shop)
    shop.mollie.pay(payment := shop.plugin.checkout(order.id))
    shop.mollie.payments[payment]["mode"] = "test"  # as a token that is limited to test mode would show it
    assert "test payments" in shop.reconcile().failures["mollie"]
    shop.wait(HOUR)
    assert order.status == "pending"
