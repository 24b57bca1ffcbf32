"""Any amount in any kind of currency, from the gateway's minor units through the database to the store."""

import contextlib
from decimal import Decimal

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sidecar.demo.target import Target
from tests.shop import HOUR, Shop

# The decimals in which the shop prices, and Stripe's minor units to one step of those.
CURRENCIES = {"EUR": (2, 1), "JPY": (0, 1), "KWD": (2, 10), "ISK": (0, 100), "HUF": (2, 1)}
currencies = st.sampled_from(list(CURRENCIES))
steps = st.integers(1, 3000) | st.integers(1, 10**12)


@pytest.fixture(scope="module")
def priced(tmp_path_factory):
    with (
        contextlib.closing(Shop(tmp_path_factory.mktemp("money"), guard=True)) as shop,
        Target(shop.clock) as shop.target,
    ):
        shop.settings["targets"] = {"books": shop.target.settings(actions=["order.paid", "refund.recorded"])}
        yield shop.restart()


def sell(priced, total, paid, currency, paid_in):
    places, priced.store.decimals = (CURRENCIES[currency][0],) * 2
    order = priced.store.create_order(str(Decimal(total).scaleb(-places)), currency)
    intent = priced.payment(order, paid * CURRENCIES[paid_in][1], paid_in)
    priced.stripe.pay(intent)
    catch_up(priced)
    return order, intent


def catch_up(priced):
    priced.deliver()
    priced.wait(HOUR)


def cases_of(priced, order):
    sql = "SELECT kind FROM cases JOIN orders o ON o.ref = order_ref WHERE o.id = ? AND state = 'open'"
    return [row["kind"] for row in priced.rows(sql, order.id)]


@settings(max_examples=20)
@given(steps, st.sampled_from([0, 0, 1, -1, 100]), currencies, st.none() | currencies)
@example(1999, 0, "EUR", None)  # 19.99 * 100 is not 1999 in floats
@example(2000, 0, "EUR", "HUF")
def test_an_order_is_paid_by_its_exact_total_in_its_own_currency_and_by_nothing_else(
    priced, total, off, currency, other
):
    paid, paid_in = max(1, total + off), other or currency
    order, _ = sell(priced, total, paid, currency, paid_in)
    right = (paid, paid_in) == (total, currency)
    assert (order.completions, priced.target.parcels(order.id)) == (right, right)
    assert cases_of(priced, order) == ([] if right else ["wrong_amount"])


@settings(max_examples=12)
@given(st.lists(steps, min_size=1, max_size=3), st.just(0) | steps, currencies)
@example([10, 20], 0, "EUR")  # nor is 0.1 + 0.2 equal to 0.3
@example([5, 5, 5], 1, "KWD")
def test_refund_records_come_to_exactly_what_was_refunded(priced, refunds, kept, currency):
    (places, minor), total = CURRENCIES[currency], sum(refunds) + kept
    order, intent = sell(priced, total, total, currency, currency)
    for refund in refunds:
        priced.stripe.refund(intent, refund * minor)
    catch_up(priced)
    expected = sorted(Decimal(refund).scaleb(-places) for refund in refunds)
    assert sorted(record.amount for record in order.refunds) == expected
    assert (order.status, cases_of(priced, order)) == (
        ("processing", []) if kept else ("refunded", ["details_changed"])
    )
    told = [action for action in priced.target.accepted if action.data["order_id"] == order.id]
    assert sorted(Decimal(action.data["amount"]) for action in told) == [*expected, order.total]
