"""Before an order is held as short or failed, the rest of its money is looked for."""

import json

import pytest

from sidecar.engine import commands
from sidecar.engine.reconciler import Reconciler
from tests.engine.test_holds import EDGES, short_order
from tests.fulfilment.conftest import sell
from tests.shop import DAY, HOUR, MINUTE


@pytest.mark.parametrize("completed", [False, True])
def test_the_gateways_are_asked_for_the_rest_before_an_order_is_held_as_short(start, target, completed):
    shop = start(actions=EDGES)
    order = shop.store.create_order()
    shop.stripe.pay(shop.payment(order, 500))
    shop.stripe.take_events()  # its webhooks are lost
    charge = shop.stripe.pay(shop.payment(order, 1500))
    if completed:
        shop.store.payment_complete(order.id, charge)
    shop.deliver()
    shop.wait(MINUTE)
    assert (order.history, target.got(order.id)) == (["processing"], ["order.paid"])
    assert shop.rows("SELECT * FROM cases") == []


@pytest.mark.parametrize("status", [400, 500])
def test_a_list_that_fails_does_not_keep_a_short_order_from_its_hold(shop, status):
    shop.stripe.fail(status, path="/v1/events", times=None)
    short_order(shop, completed=True)
    assert (shop.case_kinds(), shop.rows("SELECT * FROM work WHERE queue != 'order'")) == (["wrong_amount"], [])


def test_a_failed_debit_does_not_fail_an_order_whose_later_payment_had_no_webhook(shop):
    order = shop.store.create_order()
    shop.stripe.start_debit(debit := shop.payment(order))
    shop.deliver()
    shop.stripe.pay(shop.payment(order))
    shop.stripe.take_events()
    shop.stripe.fail_payment(debit)
    shop.deliver()
    shop.wait(MINUTE)
    assert (order.status, "failed" in order.history) == ("processing", False)


def test_a_throttled_list_stops_none_of_its_gateways_payments(shop):
    shop.stripe.fail(429, json.dumps({"error": {"type": "rate_limit_error"}}), path="/v1/events", times=None)
    short_order(shop, completed=True)
    order, _ = sell(shop)
    shop.wait(MINUTE)
    assert (order.status, len(shop.stripe.requests("GET", "/v1/events"))) == ("processing", 1)


def test_a_list_that_cannot_be_read_is_no_case(unstarted):
    unstarted.add_driver("woopayments")
    shop = unstarted.restart()
    body = json.dumps({"data": [{"payment_intent_id": "pi_1"}]})
    shop.store.fail(200, body, {"Content-Type": "application/json"}, path="payments/transactions", times=None)
    short_order(shop, completed=True)
    shop.wait(DAY)
    assert (len(shop.store.requests("GET", "payments/transactions")), shop.case_kinds()) == (1, ["wrong_amount"])


def test_failures_in_a_row_share_one_poll(shop):
    debits = [shop.payment(shop.store.create_order()) for _ in range(10)]
    for debit in debits:
        shop.stripe.start_debit(debit)
    shop.deliver()
    for debit in debits:
        shop.clock.now += 1
        shop.stripe.fail_payment(debit)
        shop.deliver()
    assert {order.status for order in shop.store.orders.values()} == {"failed"}
    assert len(shop.stripe.requests("GET", "/v1/events")) == 1


def test_a_poll_during_a_run_is_not_taken_for_a_clock_set_back(shop):
    shop.reconcile()
    shop.clock.now += 10 * MINUTE
    run = Reconciler(shop.ctx)
    shop.clock.now += 5
    short_order(shop, completed=True)
    shop.stripe.reset_log()
    run.scheduled()
    [request] = shop.stripe.requests("GET", "/v1/events")
    assert shop.clock.now - int(request.params["created[gte]"]) < HOUR


@pytest.mark.parametrize(("answer", "status"), [("confirm", "processing"), ("dismiss", "on-hold")])
def test_a_short_order_is_held_only_once_an_unconfirmed_payment_is_ruled_out(shop, answer, status):
    order = shop.store.create_order()
    shop.stripe.pay(shop.stripe.create_payment(2000, "eur", {"order_id": order.id, "site_url": shop.store.url}))
    shop.deliver()
    shop.wait(2 * HOUR)
    [unconfirmed] = shop.cases()
    shop.store.payment_complete(order.id, shop.stripe.pay(shop.payment(order, 1000)))
    shop.deliver()
    shop.wait(HOUR)
    assert (order.status, shop.case_kinds()) == ("processing", ["unconfirmed", "wrong_amount"])
    commands.act(shop.ctx, unconfirmed.id, answer)
    shop.wait(MINUTE)
    assert order.status == status
