"""Properties of the pure rules, whatever the order and its payments look like."""

from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from sidecar.gateways.stripe.units import charged, major
from sidecar.rules.decide import decide
from sidecar.rules.facts import Facts, Policy
from sidecar.rules.money import plain
from sidecar.rules.order import STANDARD, UNPLACED, Order, PluginMeta, RefundRecord
from sidecar.rules.payment import Dispute, Payment, Refund, State

currencies = st.sampled_from(["EUR", "JPY", "KWD", "ISK", "UGX", "MGA"])
amounts = st.sampled_from([Decimal(amount) for amount in ("5", "15", "19.99", "20")])
ids, times = st.uuids().map(str), st.integers(1, 100)
refunds = st.builds(Refund, ids, amounts, st.sampled_from(["pending", "succeeded", "failed"]), times, times)
disputes = st.builds(
    Dispute, ids, amounts, st.sampled_from(["open", "won", "lost"]), times, times, answered=st.booleans()
)
payments = st.builds(
    Payment,
    gateway=st.just("g"),
    title=st.just("G"),
    id=ids,
    state=st.sampled_from([*State, State.CAPTURED, State.CAPTURED]),
    currency=st.sampled_from(["EUR", "EUR", "USD"]),
    amount=amounts,
    created_at=times,
    changed_at=times,
    refunds=st.lists(refunds, max_size=2).map(tuple),
    disputes=st.lists(disputes, max_size=1).map(tuple),
    review=st.sampled_from(["", "", "open", "closed"]),
)
orders = st.builds(
    Order,
    status=st.sampled_from(sorted({*STANDARD, *UNPLACED, "shipped"})),
    currency=st.just("EUR"),
    total=amounts,
    created_at=times,
    modified_at=times,
    paid_at=st.none() | times,
    renewal=st.booleans(),
    refunds=st.lists(st.builds(RefundRecord, times, amounts, st.just("")), max_size=2).map(tuple),
)


@st.composite
def facts(draw):
    linked = tuple(draw(st.lists(payments, max_size=3)))
    marks = PluginMeta("G", owns=draw(st.booleans()), ids=frozenset(payment.id for payment in linked[:1]))
    return Facts(10_000, Policy(grace=300, cut_off=0), draw(orders), linked, {"g": marks})


@settings(max_examples=400)
@given(facts())
def test_no_change_goes_beyond_what_the_money_justifies(facts):
    order, action = facts.order, decide(facts).action
    if action is None:
        return
    assert order.status in STANDARD - {"cancelled"} or (order.paid and not (action.status or action.set_paid))
    if action.kind == "pay":
        used = [payment for payment in facts.payments if payment.key in action.verifies]
        assert order.paid_at is None
        assert sum(payment.net_amount for payment in used) in (order.total, order.total - order.refunded)
        assert all(p.state is State.CAPTURED and p.currency == "EUR" and p.review != "open" for p in used)
        assert not any(dispute.state == "open" for payment in used for dispute in payment.disputes)
    elif action.kind == "refund":
        assert 0 < action.amount <= order.total - order.refunded
        assert order.status in STANDARD or action.amount < order.total - order.refunded
    elif action.kind != "link":
        assert not order.renewal


@settings(max_examples=200)
@given(facts())
def test_history_changes_nothing_and_the_order_of_payments_does_not_matter_to_paying(facts):
    assert decide(replace(facts, policy=Policy(grace=300, cut_off=1000))).action is None
    forwards, backwards = decide(facts).action, decide(replace(facts, payments=facts.payments[::-1])).action
    assert ((forwards and forwards.verifies) or ()) == ((backwards and backwards.verifies) or ())


@given(st.integers(0, 10**12), currencies)
def test_minor_units_survive_the_round_trip_and_being_shown(minor, currency):
    minor *= 10 if currency == "KWD" else 1
    amount = major(minor, currency)
    assert charged(amount, currency) == minor
    assert Decimal(plain(amount, currency)) == amount
