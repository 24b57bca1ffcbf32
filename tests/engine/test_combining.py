"""A person says that orders and payments are one purchase. They then share a balance, and nothing else."""

from decimal import Decimal

import pytest

from sidecar.engine import combining, commands
from sidecar.engine.refusal import NotPossible
from sidecar.ledger import combinations, orders
from sidecar.rules.balance import AGREES
from tests.shop import DAY, HOUR, MINUTE


@pytest.fixture
def shop(unstarted, target, start):
    shop = start()
    shop.reconcile()
    return shop


def hear(shop, wait=10 * MINUTE):
    shop.deliver()
    shop.reconcile()
    shop.wait(wait)


def entry(shop, order):
    return orders.with_id(shop.ctx.ledger.read(), order.id)[0]


def parcels(target):
    return [(action.data["order_id"], action.data["amount"]) for action in target.accepted]


def offers(shop, order):
    found = combinations.offers(shop.ctx.ledger.read(), entry(shop, order).ref)
    return {choice: [other.id for other in others] for choice, others in found.items()}


def totals(shop):
    return {row["what"]: row["sum"] for row in shop.rows("SELECT what, sum(thousandths) AS sum FROM totals GROUP BY 1")}


def split(shop, status="processing"):
    """20.00 of a paid order of 50.00 become an order of their own."""
    first, intent = shop.paid_order("50.00")
    hear(shop)
    shop.store.edit(first.id, total=Decimal("30.00"))
    second = shop.store.create_order("20.00", payment_method="stripe")
    if status != "pending":
        shop.store.set_status(second.id, status)
    hear(shop, HOUR)
    hear(shop)
    return first, second, intent


def combine(shop, *found, **options):
    combining.combine(shop.ctx, [str(order.id) for order in found], **options)
    shop.settle()
    hear(shop)


def test_a_split_order_is_one_case_that_combining_ends(shop, target):
    first, second, _ = split(shop)
    hear(shop, 3 * DAY)
    assert shop.case_kinds() == ["no_money"]
    [(choice, partners)] = offers(shop, second).items()
    assert partners == [first.id]

    shop.choose(choice)
    hear(shop, 3 * DAY)
    assert shop.cases() == []
    assert [entry(shop, order).reason for order in (first, second)] == [AGREES, AGREES]
    assert shop.rows("SELECT id FROM orders WHERE differs") == []
    assert totals(shop)["paid"] == 50_000
    assert (second.transaction_id, shop.stripe.money_requests) == ("", [])
    # The courier had the first order before it was split.
    assert parcels(target) == [(first.id, "50.00"), (second.id, "20.00")]


def test_an_unpaid_order_is_marked_paid_once_and_gets_none_of_the_payments_ids(shop, target):
    first, second, _ = split(shop, "pending")
    combine(shop, first, second)
    assert (second.history, second.transaction_id, shop.cases()) == (["processing"], "", [])
    assert [order_id for order_id, _ in parcels(target)] == [first.id, second.id]


def test_an_order_with_no_parcel_of_its_own_is_not_sent(shop, target):
    first, second, _ = split(shop)
    combine(shop, first, second, no_parcel=[str(second.id)])
    assert (shop.cases(), [order_id for order_id, _ in parcels(target)]) == ([], [first.id])


def test_undoing_brings_the_question_back(shop):
    first, second, _ = split(shop)
    combine(shop, first, second)
    combining.undo(shop.ctx, first.id)
    hear(shop, HOUR)
    assert [(case.kind, case.order_ref) for case in shop.cases()] == [("payment_gone", entry(shop, second).ref)]
    assert entry(shop, first).reason == "The gateway holds 20.00 EUR more than the order counts on."


def test_a_dispute_holds_every_order_and_is_one_case(shop):
    first, second, intent = split(shop)
    combine(shop, first, second)
    dispute = shop.stripe.open_dispute(intent)
    hear(shop)
    assert (first.status, second.status, shop.case_kinds()) == ("on-hold", "on-hold", ["dispute"])
    shop.stripe.win_dispute(dispute)
    hear(shop)
    assert (first.status, second.status, shop.cases()) == ("processing", "processing", [])


def test_a_refund_is_left_to_a_person_who_knows_which_order_it_is_for(shop):
    first, second, intent = split(shop)
    combine(shop, first, second)
    shop.stripe.refund(intent, 2000)
    hear(shop, HOUR)
    assert (shop.case_kinds(), first.refunds, second.refunds) == (["refund_not_recorded"], [], [])
    shop.store.refund(second.id, "20.00", gateway=False)
    hear(shop, HOUR)
    assert (first.status, second.status, entry(shop, first).reason) == ("processing", "refunded", AGREES)
    assert "refund_not_recorded" not in shop.case_kinds()


def test_a_purchase_that_is_still_short_does_not_ship_its_new_order(shop, target):
    first, second, _ = split(shop)
    shop.store.edit(second.id, total=Decimal("25.00"))
    combine(shop, first, second)
    [case] = shop.cases()
    assert (case.kind, case.difference, second.status) == ("wrong_amount", Decimal("-5.00"), "on-hold")
    assert f"It shares its money with order {first.id}. Together they come to 55.00 EUR." in case.text
    assert shop.rows("SELECT id, missing FROM orders WHERE differs") == [{"id": second.id, "missing": 5}]
    assert [order_id for order_id, _ in parcels(target)] == [first.id]


def test_cancelling_one_order_asks_once_about_the_money_that_is_left_over(shop):
    first, second, _ = split(shop)
    combine(shop, first, second)
    shop.store.set_status(second.id, "cancelled")
    hear(shop, 2 * DAY)
    about_money = [(case.kind, case.amount) for case in shop.cases() if case.subject.startswith("order:")]
    assert about_money == [("overpaid", Decimal("20.00"))]


def test_the_money_of_a_cancelled_order_can_pay_for_the_one_that_replaced_it(shop, target):
    first = shop.store.create_order()
    intent = shop.payment(first)
    shop.store.set_status(first.id, "cancelled")
    shop.stripe.pay(intent)
    second = shop.store.create_order()
    hear(shop)
    assert shop.case_kinds() == ["paid_after_cancel"]
    combine(shop, first, second)
    assert (first.status, second.history, shop.cases()) == ("cancelled", ["processing"], [])
    assert parcels(target) == [(second.id, "20.00")]
    shop.stripe.refund(intent, 500)
    hear(shop, HOUR)
    assert [(case.kind, case.order_ref) for case in shop.cases()] == [("refund_not_recorded", entry(shop, second).ref)]


@pytest.mark.parametrize(("paid", "added"), [("1500.00", "200.00"), ("100.00", "100.00")])
def test_an_addition_that_was_paid_by_the_pay_link_is_a_question(shop, paid, added):
    order, _ = shop.paid_order(paid)
    hear(shop)
    shop.store.edit(order.id, total=Decimal(added))  # the addition, and a fee that takes off what was paid
    shop.store.set_status(order.id, "pending")
    shop.store.payment_complete(order.id, shop.stripe.pay(shop.payment(order)))
    hear(shop, HOUR)
    [case] = shop.cases()
    assert case.kind == "paid_twice"
    assert case.advice.startswith("Did staff change this order and ask the buyer to pay the rest?")

    shop.choose("combine")
    hear(shop, 3 * DAY)
    assert (shop.cases(), entry(shop, order).reason, order.refunds) == ([], AGREES, [])

    shop.stripe.pay(shop.payment(order))
    hear(shop, HOUR)
    assert [(case.kind, case.amount) for case in shop.cases()] == [("paid_twice", Decimal(added))]


def test_the_same_sum_paid_twice_is_simply_refunded(shop):
    order, _ = shop.paid_order()
    hear(shop)
    shop.stripe.pay(shop.payment(order))
    hear(shop)
    assert shop.cases()[0].advice.startswith("Refund 20.00 EUR of Stripe payment")


def test_what_cannot_be_one_purchase_is_refused(shop):
    first, second, _ = split(shop)
    dollars, unpaid = shop.store.create_order("20.00", "USD"), shop.store.create_order()
    for found, cause in [([first, dollars], "currencies"), ([second, unpaid], "a payment"), ([first], "other order")]:
        with pytest.raises(NotPossible, match=cause):
            combine(shop, *found)
    seen = combining.propose(shop.ctx, [str(first.id), str(second.id)]).fingerprint
    shop.store.edit(second.id, total=Decimal("90.00"))
    with pytest.raises(NotPossible, match="has changed"):
        combine(shop, first, second, seen=seen)
    with pytest.raises(NotPossible, match="does not suggest"):
        commands.act(shop.ctx, shop.cases()[0].id, "combine:999")
    assert shop.rows("SELECT * FROM combined") == []


@pytest.mark.parametrize("answer", ["refund", "accept"])
def test_an_item_removed_after_payment_is_a_case_after_a_day(shop, answer):
    order, intent = shop.paid_order("29.95")
    hear(shop)
    shop.store.set_status(order.id, "completed")
    shop.store.edit(order.id, total=Decimal("20.00"))
    hear(shop, DAY - HOUR)
    assert shop.cases() == []
    shop.wait(2 * HOUR)
    assert [(case.kind, case.amount) for case in shop.cases()] == [("overpaid", Decimal("9.95"))]

    shop.stripe.refund(intent, 995) if answer == "refund" else shop.choose("accept")
    hear(shop, 2 * DAY)
    assert (shop.cases(), order.status, order.refunds) == ([], "completed", [])


def test_an_overpayment_that_was_accepted_is_not_asked_about_again(shop):
    order = shop.store.create_order()
    shop.stripe.pay(shop.payment(order, 2500))
    hear(shop)
    shop.choose("accept")
    hear(shop, 3 * DAY)
    assert (order.status, shop.cases()) == ("processing", [])


def test_a_payment_accepted_in_another_currency_settles_the_order(shop):
    order = shop.store.create_order("200.00")
    shop.stripe.pay(shop.payment(order, 22000, "USD"))
    hear(shop)
    shop.choose("accept")
    hear(shop, 3 * DAY)
    assert (order.status, shop.cases(), entry(shop, order).reason) == ("processing", [], AGREES)
    assert shop.rows("SELECT id FROM orders WHERE differs OR missing") == []

    shop.store.edit(order.id, total=Decimal("210.00"))
    hear(shop)
    assert entry(shop, order).reason == "10.00 EUR not collected."


def test_one_order_that_lacks_money_does_not_silence_two_that_have_it_to_spare(shop):
    other, _ = shop.paid_order("50.00")
    hear(shop)
    shop.store.edit(other.id, total=Decimal("30.00"))
    split(shop)
    hear(shop, 3 * DAY)
    assert shop.case_kinds() == ["no_money", "overpaid", "overpaid"]


def test_an_order_with_no_parcel_still_has_none_when_the_purchase_grows(shop, target):
    first, second, _ = split(shop)
    combine(shop, first, second, no_parcel=[str(second.id)])
    third, _ = shop.paid_order("5.00")
    hear(shop)
    combine(shop, first, second, third)
    assert [order_id for order_id, _ in parcels(target)] == [first.id, third.id]
