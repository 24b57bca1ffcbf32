"""A payment that a person takes off one order and gives to another, at every gateway."""

import contextlib

import pytest

from sidecar.demo.woo import RefundError
from sidecar.engine import attaching
from sidecar.engine.refusal import NotPossible
from tests import drivers
from tests.gateways.conformance.conftest import buy, hear, start_paying
from tests.shop import DAY, Shop


@pytest.fixture(params=drivers.NAMES)
def any_shop(request, tmp_path):
    with contextlib.closing(Shop(tmp_path, stripe=False)) as shop:
        shop.add_driver(request.param, webhooks=request.param in drivers.able_to("webhooks"))
        assert not shop.restart().reconcile().failures
        yield shop


def the_payment(shop):
    [row] = shop.rows("SELECT id FROM payments")
    return row["id"]


def move(shop, payment, order=None):
    attaching.detach(shop.ctx, payment)
    shop.settle()
    if order:
        attach(shop, payment, order)


def attach(shop, payment, order):
    attaching.attach(shop.ctx, payment, order.number)
    shop.wait(600)


def cases_of(shop, order):
    sql = "SELECT kind FROM cases JOIN orders o ON o.ref = order_ref WHERE o.id = ? AND state = 'open' ORDER BY kind"
    return [row["kind"] for row in shop.rows(sql, order.id)]


def stray(shop, cents=2000):
    shop.stripe.pay(intent := shop.stripe.create_payment(cents, "eur", {}))
    shop.deliver()
    return intent


@pytest.mark.parametrize("written_by", ["the plugin", "the sidecar"])
def test_a_refund_of_the_first_order_cannot_repay_the_second_orders_buyer(any_shop, written_by):
    shop, [gateway] = any_shop, any_shop.drivers
    if written_by == "the plugin":
        first, payment = buy(shop, gateway)
    else:
        first, payment = start_paying(shop, gateway)
        hear(shop)
    emails, second = list(first.emails), shop.store.create_order(payment_method="")
    assert first.status == "processing"
    move(shop, the_payment(shop), second)
    with pytest.raises(RefundError):
        shop.store.refund(first.id, "20.00", gateway=True)
    assert not gateway.ids(payment) & {str(value) for value in (first.transaction_id, *first.meta.values())}
    assert (gateway.truth(payment).refunds, gateway.money_moved()) == ((), 0)
    assert (first.status, first.emails, cases_of(shop, first)) == ("processing", emails, ["payment_gone"])


@pytest.mark.parametrize("method", ["bacs", "", "stripe"])
def test_the_order_gets_back_what_it_had_and_is_not_sent_again_as_unverified(start, target, method):
    shop = start(actions=["order.paid", "order.unverified"])
    order, payment = shop.store.create_order(payment_method=method, meta={"colour": "red"}), stray(shop)
    attach(shop, payment, order)
    assert (order.status, order.payment_method) == ("processing", "stripe")
    move(shop, payment)
    shop.wait(DAY)
    assert (order.payment_method, order.transaction_id) == (method, "")
    assert order.meta.keys() == {"colour", "_woo_sidecar_action"}
    assert (cases_of(shop, order), target.got(order.id)) == (["payment_gone"], ["order.paid"])


@pytest.mark.parametrize("answer", ["cancel it", "it was paid another way", "attach its own payment"])
def test_each_piece_of_advice_ends_the_case(shop, answer):
    order, payment = shop.store.create_order(payment_method="bacs"), stray(shop)
    attach(shop, payment, order)
    move(shop, payment, shop.store.create_order())
    [case] = shop.cases()
    assert (case.kind, payment in case.text, case.amount) == ("payment_gone", True, 20)
    if answer == "cancel it":
        shop.store.set_status(order.id, "cancelled")
        shop.choose("recheck")
    elif answer == "it was paid another way":
        shop.choose("paid_elsewhere")
    else:
        attach(shop, stray(shop), order)
    shop.wait(DAY)
    shop.reconcile()
    assert (shop.cases(), order.completions, order.refunds, shop.stripe.money_requests) == ([], 1, [], [])


def test_an_order_that_loses_one_of_two_payments_is_asked_about_and_names_the_other(shop):
    order, parts = shop.store.create_order(payment_method=""), [stray(shop, 500), stray(shop, 1500)]
    for part in parts:
        attach(shop, part, order)
    [gone] = [part for part in parts if part == order.meta["_stripe_intent_id"]]
    [stays] = set(parts) - {gone}
    move(shop, gone)
    shop.wait(DAY)
    shop.reconcile()
    assert (cases_of(shop, order), order.meta["_stripe_intent_id"]) == (["payment_gone"], stays)
    assert (order.payment_method, order.meta["_stripe_charge_captured"]) == ("stripe", "yes")


def test_a_payment_that_is_attached_again_can_be_refunded_in_the_store_again(any_shop):
    shop, [gateway] = any_shop, any_shop.drivers
    order, payment = buy(shop, gateway)
    move(shop, the_payment(shop), order)
    assert (shop.cases(), order.completions) == ([], 1)
    assert order.transaction_id in gateway.ids(payment)
    if gateway.name == "viva":  # only its plugin can put a payment under its method
        assert any("Any refund must be made at Viva.com." in note for note in order.api_notes)
    else:
        shop.store.refund(order.id, "5.00", gateway=True)
        assert gateway.truth(payment).refunds == (5,)


def test_a_detached_payment_is_not_suggested_for_that_order_again(shop):
    order, payment = shop.store.create_order(), stray(shop)
    attach(shop, payment, order)
    other = stray(shop)
    move(shop, payment)
    assert shop.rows("SELECT payment_id FROM suggestions") == [{"payment_id": other}]


def test_a_moved_payment_is_rescued_once(shop):
    payment, orders = stray(shop), [shop.store.create_order() for _ in range(2)]
    attach(shop, payment, orders[0])
    move(shop, payment, orders[1])
    assert [order.completions for order in orders] == [1, 1]
    rescued = shop.rows("SELECT sum(orders) AS n, sum(thousandths) AS value FROM totals WHERE what = 'rescued'")
    assert rescued == [{"n": 1, "value": 20_000}]


@pytest.mark.parametrize(
    ("total", "status", "foreseen", "becomes", "cases"),
    [
        ("20.00", "pending", "will mark the order paid. WooCommerce then takes its items", "processing", []),
        ("50.00", "pending", "will put the order on hold. WooCommerce then takes", "on-hold", ["wrong_amount"]),
        ("20.00", "cancelled", "will not be changed", "cancelled", ["paid_after_cancel"]),
    ],
)
def test_the_preview_changes_nothing_and_comes_true(shop, total, status, foreseen, becomes, cases):
    order, payment = shop.store.create_order(total, status=status), stray(shop)
    before = list(shop.ctx.ledger.read().conn.iterdump())
    outlook = attaching.preview(shop.ctx, payment, f"id:{order.id}")
    assert (list(shop.ctx.ledger.read().conn.iterdump()), shop.writes()) == (before, [])
    assert f"Order {order.number} of {total} EUR" in outlook.about_the_order
    assert (foreseen in outlook.effects[0], len(outlook.effects)) == (True, 1 + len(cases))
    attach(shop, payment, order)
    assert (order.status, shop.case_kinds()) == (becomes, cases)


def test_the_preview_foresees_that_a_timed_out_order_is_reinstated(unstarted):
    unstarted.store.guard = unstarted.settings["store"]["reinstate_timed_out"] = True
    shop = unstarted.restart()
    order = shop.store.create_order()
    shop.wait(DAY / 12)
    shop.store.cancel_unpaid()
    payment = stray(shop)
    assert "will mark the order paid" in attaching.preview(shop.ctx, payment, f"id:{order.id}").effects[0]
    attach(shop, payment, order)
    assert (order.status, order.completions) == ("processing", 1)


def test_an_order_that_changed_after_the_preview_is_not_attached(shop):
    order, payment = shop.store.create_order(), stray(shop)
    seen = attaching.preview(shop.ctx, payment, order.number).order.fingerprint
    shop.store.edit(order.id, total="50.00")
    with pytest.raises(NotPossible, match="has changed"):
        attaching.attach(shop.ctx, payment, order.number, seen=seen)
    assert shop.rows("SELECT * FROM attachments") == []
