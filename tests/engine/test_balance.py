"""The same facts give the same balance whenever they are first seen, and every sentence and sum reads it."""

import pytest

from sidecar.engine import commands
from sidecar.engine.reconciler import Reconciler
from sidecar.ledger import findings
from sidecar.rules.balance import AGREES
from sidecar.views.status import status
from tests.shop import DAY, HOUR, MINUTE


def reason(shop, order):
    [row] = shop.rows("SELECT reason FROM orders WHERE id = ?", order.id)
    return row["reason"]


def overview(shop):
    return status(shop.ctx.config, shop.ctx.ledger.read(), shop.clock.now)


@pytest.mark.parametrize("evidence", ["our look", "the guard", "the signature", "none"])
def test_what_staff_add_after_payment_is_not_collected_and_never_held(shop, news, evidence):
    shop.store.guard = evidence == "the guard"
    if evidence == "the signature":
        order = shop.store.create_order("54.70")
        shop.plugin.buy(order.id)
    else:
        order, intent = shop.paid_order("54.70")
        shop.store.payment_complete(order.id, shop.stripe.charge_of(intent)["id"])
    if evidence == "our look":
        news()
    shop.clock.now += MINUTE
    shop.store.edit(order.id, total="64.65")
    news()
    shop.reconcile()
    assert "9.95 EUR not collected." in reason(shop, order)
    assert (order.history, shop.case_kinds()) == (["processing"], ["wrong_amount"] * (evidence == "none"))
    assert [row.id for row in overview(shop).differences] == [order.id]


def test_the_guards_total_shows_a_short_payment_however_late_it_is_seen(shop, news):
    shop.store.guard = True
    order = shop.store.create_order()
    shop.store.payment_complete(order.id, shop.stripe.pay(shop.payment(order, 100)))
    shop.clock.now += HOUR
    shop.store.edit(order.id, total="21.00")
    news()
    assert (order.status, shop.case_kinds()) == ("on-hold", ["wrong_amount"])


@pytest.mark.parametrize("looked_first", [False, True])
def test_goods_that_are_removed_and_refunded_leave_the_order_settled(shop, news, looked_first):
    order, intent = shop.paid_order("75.00")
    shop.store.payment_complete(order.id, shop.stripe.charge_of(intent)["id"])
    if looked_first:
        news()
    shop.clock.now += MINUTE
    shop.store.edit(order.id, total="15.00")
    shop.stripe.refund(intent, 6000)
    news()
    assert (reason(shop, order), shop.cases(), shop.writes()) == (AGREES, [], [])


def test_refunding_an_overpayment_pays_the_order(shop, news):
    order = shop.store.create_order()
    shop.stripe.pay(intent := shop.payment(order, 3000))
    news()
    shop.stripe.refund(intent, 1000)
    news()
    assert (order.status, order.refunds, shop.cases(), reason(shop, order)) == ("processing", [], [], AGREES)


@pytest.mark.parametrize("fallen_to", ["pending", "failed"])
@pytest.mark.parametrize("asked", [False, True])
def test_a_paid_order_that_falls_back_is_a_disagreement_at_once_and_a_case_long_before_the_timer(
    shop, fallen_to, asked
):
    order, _ = shop.paid_order()
    shop.deliver()
    shop.store.set_status(order.id, fallen_to)
    shop.reconcile()
    found = [(f.state, f.kind) for f in findings.since(shop.ctx.ledger.read(), shop.clock.now + 1)]
    assert (found, overview(shop).verdict, shop.cases()) == ([("waiting", "not_applied")], "unsure", [])
    if asked:
        Reconciler(shop.ctx).order(order.id)
        shop.settle()
    else:
        shop.wait(11 * MINUTE)
    assert (shop.case_kinds(), overview(shop).disagreements) == (["not_applied"], [])


def test_only_captured_money_counts_as_paid_and_what_went_back_is_shown(shop):
    short = shop.store.create_order("89.00")
    shop.stripe.pay(shop.payment(short, 890))
    shop.deliver()
    shop.choose("accept")
    shop.store.payment_complete(shop.store.create_order("500.00", payment_method="stripe").id, "ch_unknown")
    transfer = shop.store.create_order("40.00")
    shop.stripe.decline(shop.payment(transfer))
    shop.store.edit(transfer.id, payment_method="bacs", status="processing")
    (_, refunded), (_, lost) = shop.paid_order(), shop.paid_order("30.00")
    shop.deliver()
    shop.stripe.refund(refunded, 500)
    shop.stripe.lose_dispute(shop.stripe.open_dispute(lost), 250)
    for _ in range(2):
        shop.wait(DAY)
        shop.reconcile()
    paid = overview(shop).paid
    assert (paid.orders, paid.value, paid.refunded, paid.lost) == (
        3,
        {"EUR": "58.90"},
        {"EUR": "5.00"},
        {"EUR": "2.50"},
    )
    assert reason(shop, short) == "80.10 EUR not collected."


def test_dismissing_a_case_does_not_make_the_order_agree(shop):
    order, _ = shop.paid_order(status="cancelled")
    shop.deliver()
    shop.choose("dismiss")
    shop.reconcile()
    assert "cancelled" in reason(shop, order)
    assert (overview(shop).verdict, overview(shop).headline) == ("unsure", "1 dismissed case is still wrong")


def test_each_choice_on_an_order_is_carried_out(unstarted):
    shop, order = unstarted, unstarted.store.create_order()
    intent = shop.plugin.buy(order.id)
    for amount in (500, 300):
        shop.stripe.refund(intent, amount)
    shop.clock.now += DAY
    shop.restart().reconcile()
    assert shop.case_kinds() == ["history", "history"]
    for case in shop.cases():
        commands.act(shop.ctx, case.id, "apply")
    shop.wait(MINUTE)
    assert (order.refunded, shop.cases()) == (8, [])


@pytest.mark.parametrize("made_by", ["the sidecar", "staff"])
@pytest.mark.parametrize(("choice", "records"), [("record", 1), ("dismiss", 0)])
def test_a_deleted_refund_record_is_a_question(shop, made_by, choice, records):
    order, intent = shop.paid_order()
    shop.deliver()
    shop.stripe.refund(intent, 500)
    if made_by == "staff":
        shop.store.refund(order.id, "5.00", gateway=False)
    shop.deliver()
    emails = list(order.emails)
    shop.store.delete_refund(order.id, order.refunds[0].id)
    shop.reconcile()
    shop.wait(HOUR)
    assert (order.refunds, order.emails, shop.case_kinds()) == ([], emails, ["refund_record_deleted"])
    shop.choose(choice)
    shop.wait(HOUR)
    assert (len(order.refunds), shop.cases()) == (records, [])


def test_a_part_refund_is_recorded_on_a_custom_status_which_is_never_changed(shop, news):
    shop.store.custom_statuses = ("shipped",)
    order, intent = shop.paid_order()
    news()
    shop.store.set_status(order.id, "shipped")
    for amount in (500, 1500):
        shop.stripe.refund(intent, amount)
        news()
    assert (order.status, order.refunded, shop.case_kinds()) == ("shipped", 5, ["refund_not_recorded"])
