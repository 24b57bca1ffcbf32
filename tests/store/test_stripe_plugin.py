"""The model of the Stripe plugin keeps the real plugin's faults."""

import pytest

from sidecar.demo.woo import RefundError, Store
from tests.standins.stripe import Stripe, StripePlugin


@pytest.fixture
def plugin():
    return StripePlugin(Store(), Stripe())


def test_a_repeated_refund_event_is_booked_again(plugin):
    order, events = plugin.store.create_order(), []
    payment = plugin.buy(order.id)
    for amount in (500, 300):
        plugin.stripe.refund(payment, amount)
        events.append(plugin.stripe.event_body(plugin.stripe.last_event("charge.refunded"), "2020"))
    plugin.webhook(*events, events[0])
    assert order.refunded == 13


@pytest.mark.parametrize(("guard", "completions"), [(False, 2), (True, 1)])
def test_one_debit_event_twice_at_once_completes_twice_unless_guarded(plugin, guard, completions):
    plugin.store.guard, order = guard, plugin.store.create_order()
    payment = plugin.checkout(order.id, "sepa_debit")
    plugin.stripe.start_debit(payment)
    plugin.finish(order.id)
    plugin.stripe.succeed(payment)
    event = plugin.stripe.last_event("charge.succeeded")
    plugin.store.meanwhile(order.id, lambda: plugin.webhook(event))
    plugin.webhook(event)
    assert order.completions == completions


def test_an_order_paid_without_the_captured_flag_cannot_be_refunded(plugin):
    order = plugin.store.create_order()
    payment = plugin.checkout(order.id)
    plugin.store.payment_complete(order.id, plugin.stripe.pay(payment))
    with pytest.raises(RefundError):
        plugin.store.refund(order.id, "5.00")
    plugin.stripe.refund(payment, 500)
    plugin.webhook(plugin.stripe.last_event("charge.refunded"))
    assert order.status == "cancelled"


@pytest.mark.parametrize(("status", "outcome"), [("processing", "succeeded"), ("cancelled", "canceled")])
def test_a_status_change_captures_or_voids_an_authorisation(plugin, status, outcome):
    order = plugin.store.create_order()
    payment = plugin.checkout(order.id)
    plugin.stripe.authorise(payment)
    plugin.finish(order.id)
    plugin.store.set_status(order.id, status)
    assert (plugin.stripe.get(payment)["status"], len(plugin.money_moved)) == (outcome, 1)
