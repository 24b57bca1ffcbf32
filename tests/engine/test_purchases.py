"""Purchases as real shops make them. Each ends the same by webhook, by polling alone, and in a first audit."""

import pytest

from sidecar.engine import attaching
from sidecar.engine.reconciler import Reconciler
from sidecar.engine.refusal import NotPossible
from sidecar.rules.balance import AGREES
from tests.shop import DAY, HOUR, MINUTE


@pytest.fixture(params=["webhooks", "polling", "audit"])
def shop(request, unstarted, start):
    """`hear` lets the sidecar see what has happened so far, unless it is not installed yet. `finish` always does."""
    shop, shop.audit = unstarted, request.param == "audit"

    def hear(wait=MINUTE):
        if shop.engine:
            shop.deliver() if request.param == "webhooks" else shop.reconcile()
            shop.wait(wait)
        else:
            shop.clock.now += wait

    def finish():
        if not shop.engine:
            shop.clock.now += 2 * DAY
            Reconciler(start().ctx).period(shop.clock.now - 30 * DAY, asked=True)
        hear()
        for _ in range(2):
            shop.reconcile()
            shop.wait(2 * HOUR)

    if not shop.audit:
        start().reconcile()
    shop.hear, shop.finish = hear, finish
    return shop


def reason(shop, order):
    return shop.rows("SELECT reason FROM orders WHERE id = ?", order.id)[0]["reason"]


def parcels(target):
    return [action.data["order_id"] for action in target.accepted]


def sent(shop, *orders):
    """A new target gets no order that was paid before it was added."""
    return [] if shop.audit else [order.id for order in orders]


def asks_about_an_old_parcel(shop):
    """The cases of an order that the sidecar marks paid only now, if it is older than the target."""
    return ["parcel_in_doubt"] if shop.audit else []


def courier_must_be_told(shop, status):
    """The cases of an order that is called off, if the target has it and staff have not completed it."""
    return [] if shop.audit or status == "completed" else ["details_changed"]


def completed(shop, total="20.00", paid=None, **fields):
    order = shop.store.create_order(total, **fields)
    intent = shop.payment(order, paid)
    shop.store.payment_complete(order.id, shop.stripe.pay(intent))
    return order, intent


@pytest.mark.parametrize("total", ["18.00", "20.00"])
@pytest.mark.parametrize("plugin_finishes", [True, False])
def test_one_checkout_session_serves_the_order_that_replaced_a_declined_one(shop, target, total, plugin_finishes):
    first = shop.store.create_order()
    shop.stripe.decline(intent := shop.plugin.checkout_session(first.id))
    shop.hear()
    session = first.meta["_stripe_checkout_session_id"]
    second = shop.store.create_order(total, meta={"_stripe_checkout_session_id": session})
    shop.stripe.get(intent)["amount"] = int(second.total * 100)
    shop.stripe.pay(intent)
    if plugin_finishes:
        shop.plugin.finish(second.id)
    shop.finish()
    assert (first.history, first.emails, first.api_notes) == ([], [], [])
    assert second.history == ["processing"]
    assert shop.case_kinds() == ([] if plugin_finishes else asks_about_an_old_parcel(shop))
    assert parcels(target) == sent(shop, second)


def test_a_checkout_that_was_charged_another_sum_is_not_guessed_to_be_the_only_order_in_sight(shop):
    order = shop.store.create_order()
    shop.stripe.decline(intent := shop.plugin.checkout_session(order.id))
    shop.hear()
    shop.stripe.get(intent)["amount"] = 1800
    shop.stripe.pay(intent)
    shop.finish()
    assert (order.history, shop.case_kinds()) == ([], ["unconfirmed"])


def marketplace(shop, *, holder="parent", copies_ids=False):
    parent = shop.store.create_order("50.00")
    children = [shop.store.create_order(total, parent_id=parent.id) for total in ("20.00", "30.00")]
    intent = shop.payment(parent if holder == "parent" else children[0], 5000)
    charge = shop.stripe.pay(intent)
    for order in (parent, *children):
        holds_id = copies_ids or order is (parent if holder == "parent" else children[0])
        shop.store.payment_complete(order.id, charge if holds_id else "")
    return parent, children, intent


@pytest.mark.parametrize("how", [{}, {"copies_ids": True}, {"holder": "child"}], ids=str)
def test_sub_orders_share_one_payment(shop, target, how):
    parent, children, _ = marketplace(shop, **how)
    shop.finish()
    assert (shop.cases(), shop.writes(), parcels(target)) == ([], [], sent(shop, parent))
    assert (reason(shop, parent), parent.number in reason(shop, children[1])) == (AGREES, True)


@pytest.mark.parametrize("recorded_on", ["child", "both", "neither"])
def test_a_sub_orders_refund_is_recorded_once(shop, recorded_on):
    parent, children, intent = marketplace(shop)
    shop.hear()
    shop.stripe.refund(intent, 2000)
    for order in {"child": children[:1], "both": [children[0], parent], "neither": []}[recorded_on]:
        shop.store.refund(order.id, "20.00", gateway=False)
    shop.finish()
    assert (parent.refunded, shop.cases(), reason(shop, parent)) == (0 if recorded_on == "child" else 20, [], AGREES)


def test_a_sub_orders_record_with_no_refund_is_a_case(shop):
    _, children, _ = marketplace(shop)
    shop.hear()
    shop.store.refund(children[0].id, "20.00", gateway=False)
    shop.finish()
    assert shop.case_kinds() == ["refund_unmatched"]


def test_a_marketplace_order_with_no_money_is_one_case(shop):
    parent = shop.store.create_order("50.00")
    for order in (parent, *(shop.store.create_order(total, parent_id=parent.id) for total in ("20.00", "30.00"))):
        shop.store.payment_complete(order.id, "ch_unknown" if order is parent else "")
    shop.finish()
    assert shop.case_kinds() == ["no_money"]


@pytest.mark.parametrize("parent_pays", [False, True])
def test_a_deposit_and_the_rest_on_child_orders_are_one_purchase(shop, target, parent_pays):
    parent = shop.store.create_order("100.00")
    rest = shop.store.create_order("70.00", parent_id=parent.id)
    deposit = parent if parent_pays else shop.store.create_order("30.00", parent_id=parent.id)
    shop.store.payment_complete(deposit.id, shop.stripe.pay(shop.payment(deposit, 3000)))
    shop.store.payment_complete(parent.id)
    shop.hear()
    shop.hear(DAY)
    assert not target.accepted
    shop.stripe.pay(last := shop.payment(rest))
    shop.finish()
    assert (rest.status, parent.history, shop.cases()) == ("processing", ["processing"], [])
    assert (parcels(target), reason(shop, parent)) == (sent(shop, parent), AGREES)
    assert shop.rows("SELECT sum(thousandths) AS paid FROM totals WHERE what = 'paid'") == [{"paid": 100_000}]
    shop.stripe.refund(last, 500)
    shop.stripe.open_dispute(last)
    shop.finish()
    assert (rest.refunded, parent.refunded, parent.status, shop.case_kinds()) == (5, 0, "on-hold", ["dispute"])


@pytest.mark.parametrize("paid", [True, False])
def test_an_upsell_on_a_child_order_stands_by_itself(shop, target, paid):
    parent, _ = completed(shop)
    shop.hear()
    child = shop.store.create_order("8.00", parent_id=parent.id)
    shop.store.payment_complete(child.id, shop.stripe.pay(shop.payment(child)) if paid else "ch_unknown")
    shop.finish()
    assert shop.case_kinds() == ([] if paid else ["no_money"])
    assert parcels(target) == sent(shop, *[parent, child][: 1 + paid])


@pytest.mark.parametrize("line_first", [True, False])
def test_an_upsell_that_only_names_the_order_adds_to_its_payment(shop, line_first):
    order = shop.store.create_order("28.00" if line_first else "20.00", payment_method="fkwcs_stripe")
    metadata = {"order_id": order.id, "site_url": shop.store.site_url}
    shop.store.payment_complete(order.id, shop.stripe.pay(shop.stripe.create_payment(2000, "eur", metadata)))
    if not line_first:
        shop.hear()
    shop.stripe.pay(shop.stripe.create_payment(800, "eur", metadata))
    shop.store.edit(order.id, total="28.00")
    shop.finish()
    assert (order.history, shop.cases(), reason(shop, order)) == (["processing"], [], AGREES)


@pytest.mark.parametrize(("taken_by", "cases"), [("a card reader", []), ("the checkout", ["paid_offline_too"])])
def test_an_order_to_be_paid_in_person_is_not_money_received(shop, taken_by, cases):
    order = shop.store.create_order()
    intent = shop.payment(order) if taken_by == "a card reader" else shop.plugin.checkout(order.id)
    shop.store.edit(order.id, payment_method="cod", status="processing")
    shop.store.edit(order.id, date_paid=None)
    shop.stripe.pay(intent)
    shop.finish()
    assert (shop.case_kinds(), shop.writes()) == (cases, [])


@pytest.mark.parametrize(("holds_the_id", "cases"), [(True, ["dispute"]), (False, [])])
def test_another_host_counts_for_nothing_once_the_order_has_both_the_key_and_the_id(shop, holds_the_id, cases):
    order = shop.store.create_order()
    if not holds_the_id:  # so it is a copy of the shop that was paid
        shop.plugin.buy(order.id)
    charge = shop.stripe.pay(intent := shop.payment(order, site_url="https://fr.shop.example"))
    shop.store.payment_complete(order.id, charge)
    shop.hear()
    shop.stripe.open_dispute(intent)
    shop.finish()
    assert (shop.case_kinds(), order.status) == (cases, "on-hold" if holds_the_id else "processing")


def test_a_payment_link_for_an_added_line_is_suggested_and_settles_the_order_once_attached(shop):
    order = shop.store.create_order("54.70")
    shop.plugin.buy(order.id)
    shop.hear()
    shop.store.edit(order.id, total="64.65")
    shop.hear()
    shop.stripe.pay(link := shop.stripe.create_payment(995, "eur", {}))
    shop.finish()
    assert reason(shop, order).startswith(f"9.95 EUR not collected. Stripe payment {link} (9.95 EUR) has no order")
    attaching.attach(shop.ctx, link, order.number)
    shop.settle()
    assert (reason(shop, order), order.history, shop.cases()) == (AGREES, ["processing"], [])
    attaching.detach(shop.ctx, link)
    shop.finish()
    assert {case.kind: str(case.amount) for case in shop.cases()} == {"no_order": "9.95", "payment_gone": "9.95"}


def test_a_phone_orders_case_suggests_the_payment_that_fits_and_no_other(shop):
    others = [(2990, "usd", {}), (2900, "eur", {}), (2990, "eur", {"site_url": "https://other.example"})]
    for fields in others:
        shop.stripe.pay(shop.stripe.create_payment(*fields))
    shop.stripe.pay(intent := shop.stripe.create_payment(2990, "eur", {}))
    order = shop.store.create_order("29.90", status="processing")
    shop.finish()
    [case] = shop.cases()
    assert (case.kind, intent in case.text, case.text.count("pi_")) == ("no_money", True, 1)
    attaching.attach(shop.ctx, intent, f"#{order.number}")
    shop.stripe.refund(intent, 500)
    shop.finish()
    # Staff may have shipped it by now. An order from before the first start gets no parcel.
    assert (shop.case_kinds(), order.refunded) == ([] if shop.audit else ["parcel_in_doubt"], 5)


def test_an_attached_payment_pays_its_order_once_and_a_detached_one_stays_off_it(shop):
    order, other = shop.store.create_order(), shop.store.create_order()
    shop.stripe.pay(intent := shop.stripe.create_payment(2000, "eur", {"site_url": "https://other.example"}))
    shop.finish()
    attaching.attach(shop.ctx, intent, order.number)
    shop.settle()
    assert (order.completions, shop.case_kinds()) == (1, asks_about_an_old_parcel(shop))
    for payment, number in ((intent, other.number), ("pi_unknown", other.number), (intent, "77")):
        with pytest.raises(NotPossible):
            attaching.attach(shop.ctx, payment, number)
    attaching.detach(shop.ctx, intent)
    shop.finish()
    assert (shop.rows("SELECT order_ref FROM payments"), shop.case_kinds()) == ([{"order_ref": None}], ["payment_gone"])


@pytest.mark.parametrize(("status", "cases"), [("processing", ["paid_but_not_placed"]), ("completed", [])])
def test_a_paid_order_that_is_trashed_unshipped_is_a_case(shop, status, cases):
    order, _ = completed(shop)
    shop.store.set_status(order.id, status)
    shop.hear(DAY)
    shop.hear()
    shop.store.trash(order.id)
    shop.finish()
    assert shop.case_kinds() == courier_must_be_told(shop, status) + cases


@pytest.mark.parametrize("total", ["0.00", "12.00", "20.00", "29.95"])
@pytest.mark.parametrize("status", ["processing", "completed", "shipped"])
def test_a_refund_in_full_leaves_the_order_refunded_or_a_case(shop, total, status):
    shop.store.custom_statuses, shop.store.guard = ("shipped",), True
    order, intent = completed(shop)
    shop.hear()
    shop.store.edit(order.id, total=total, status=status)
    shop.stripe.refund(intent)
    shop.finish()
    becomes_refunded = total in ("12.00", "20.00") and status != "shipped"
    told = courier_must_be_told(shop, status)
    assert [kind for kind in shop.case_kinds() if kind == "details_changed"] == told
    assert (order.status, len(shop.cases()) - len(told)) == (("refunded", 0) if becomes_refunded else (status, 1))


@pytest.mark.parametrize("total", ["18.00", "40.00"])
def test_the_plugin_credits_a_shared_checkout_to_the_abandoned_order(shop, target, total):
    first = shop.store.create_order()
    shop.stripe.decline(intent := shop.plugin.checkout_session(first.id))
    shop.hear()
    second = shop.store.create_order(total, meta=first.meta)
    shop.stripe.get(intent)["amount"] = int(second.total * 100)
    shop.stripe.pay(intent)
    shop.plugin.finish(first.id)
    shop.finish()
    [case] = shop.cases()
    assert (case.advice.startswith(f"Unpaid order #{second.number} "), parcels(target)) == (True, [])
    attaching.detach(shop.ctx, intent)
    shop.store.set_status(first.id, "cancelled")
    shop.finish()
    if shop.audit:  # money from before the first start is applied only when a person says so
        shop.choose("apply")
    assert (second.status, first.status) == ("processing", "cancelled")
    assert shop.case_kinds() == asks_about_an_old_parcel(shop)


def test_a_dispute_names_the_sub_orders_that_are_still_to_be_shipped(shop):
    _, (shipped, waiting), intent = marketplace(shop)
    shop.hear()
    shop.store.set_status(shipped.id, "completed")
    shop.stripe.open_dispute(intent)
    shop.finish()
    [case] = shop.cases()
    assert case.advice.endswith(f"Tell whoever ships its sub-orders too: #{waiting.number}.")


@pytest.mark.parametrize("guard", ["", "1.0.0"])
def test_an_order_that_dokan_has_split_is_changed_only_through_a_guard_that_keeps_its_sub_orders(shop, guard):
    current = shop.store.guard_header
    shop.store.guard, shop.store.guard_header = bool(guard), guard
    parent, _ = shop.paid_order("50.00", meta={"has_sub_order": "1"})
    shop.finish()
    assert (shop.case_kinds(), shop.writes()) == (["would_split_again"], [])
    shop.store.guard, shop.store.guard_header = True, current
    shop.wait(DAY)
    shop.finish()
    assert (shop.case_kinds(), parent.history) == (asks_about_an_old_parcel(shop), ["processing"])
