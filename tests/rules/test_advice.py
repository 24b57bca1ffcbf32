"""Every case's advice, against every situation that can raise it."""

from decimal import Decimal

import pytest
from hypothesis import given, settings

from sidecar.cases import advice_for
from sidecar.rules.decide import decide
from tests.rules.test_examples import PAID_AT, TEN, VERIFIED, facts, order, pay
from tests.rules.test_properties import facts as any_facts


def advice(problem):
    return advice_for(problem.kind, problem.advice)


@settings(max_examples=1500)
@given(any_facts())
def test_no_advice_loses_the_shop_money(facts):
    decision, disputes = decide(facts), {d.round: d for payment in facts.payments for d in payment.disputes}
    for problem in decision.problems:
        said = advice(problem).lower()
        if any(dispute.state == "open" for dispute in disputes.values()):
            assert not any(
                words in said for words in ("refund the", "refund it", "refund again", "refund one", "repay")
            ), said
            assert not said.startswith("refund")
        if problem.kind == "dispute" and disputes[problem.key].answered:
            assert "answer" not in f"{said} {problem.text}"
        if facts.order.status == "completed":
            assert "parcel" not in said
            assert "do not ship" not in said
        if problem.kind == "wrong_amount" and decision.lines[0].difference > 0 and len(facts.payments) == 1:
            assert "collect" not in said


@pytest.mark.parametrize(
    ("given", "amount", "expected"),
    [
        (
            facts(order("pending"), pay("25")),
            "25",
            "If the rest pays for another order, combine the two. If the buyer is owed nothing, accept the amount. "
            "Otherwise refund the 5.00 EUR that was paid too much",
        ),
        (
            facts(order("processing", records=["5"]), pay("25", refund=("5", "succeeded"))),
            "20",
            "The extra money has gone",
        ),
        (facts(order("pending"), TEN), "10", "Collect the missing 10.00 EUR"),
        (facts(order("pending"), TEN, unlinked=(pay("10.00", id="b"),)), "10", "First see to that payment's case"),
        (facts(order("cancelled"), TEN), "10", "It is 10.00 EUR short. Reinstate the order"),
        (facts(order("cancelled", completed_at=PAID_AT), pay()), "20", "It was completed before."),
        (
            facts(order("processing"), pay(), pay(id="b"), pay(id="c", refund=("5", "succeeded"))),
            "35",
            "Refund 35.00 EUR of G payment b and G payment c at the gateway",
        ),
        (
            facts(order("processing", "25.00", edited=True), pay(), pay("10", id="b"), memory=VERIFIED),
            "5",
            "Refund 5.00 EUR of G payment b",
        ),
        (
            facts(order("processing", records=["4"]), pay(refund=("5", "succeeded"))),
            "4",
            "The customer has had more than the store shows.",
        ),
    ],
)
def test_advice_names_the_right_sum(given, amount, expected):
    [problem] = decide(given).problems
    assert (problem.amount, advice(problem)[: len(expected)]) == (Decimal(amount), expected)


def test_reinstating_a_short_paid_order_says_so_on_the_order():
    assert decide(facts(order("cancelled"), TEN, chose="reinstate")).action.reason.endswith("It is 10.00 EUR short.")


def test_nobody_is_told_to_record_more_than_the_order_has_room_for():
    lost_too = pay(refund=("5", "succeeded"), dispute=("18", "lost"))
    problems = decide(facts(order("processing", records=["18"]), lost_too, memory=VERIFIED)).problems
    assert ["record what fits" in advice(p) for p in problems if p.kind == "refund_not_recorded"] == [True]


def test_a_loss_that_another_payment_covers_is_not_to_be_recorded():
    given = facts(order("completed"), pay(dispute=("20", "lost")), pay("50", id="b"), memory=VERIFIED)
    lost, twice = map(advice, decide(given).problems)
    assert (lost.startswith("Record nothing"), twice.startswith("Refund 30.00 EUR")) == (True, True)
