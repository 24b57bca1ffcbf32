"""Once a target has an order, it hears of each change that matters to the parcel, or else a person does."""

import json

import pytest

from sidecar import config
from sidecar.demo import buyer
from sidecar.demo.wire import Reply
from sidecar.demo.woo.order import Item
from sidecar.demo.woo.render import ORDER_DETAILS, SHIPPING
from sidecar.engine import commands
from sidecar.ledger import orders, whereabouts
from tests.fulfilment.conftest import sell
from tests.fulfilment.test_unverified import cash, pay_by_card_instead, poll
from tests.ops.test_backups import put_back, saved
from tests.shop import DAY, HOUR, MINUTE

PAID, UNVERIFIED, UPDATED, CANCELLED = ALL = ["order.paid", "order.unverified", "order.updated", "order.cancelled"]
CALLED_OFF = {
    "cancelled": ("cancelled", lambda shop, order, _: shop.store.set_status(order.id, "cancelled")),
    "failed": ("failed", lambda shop, order, _: shop.store.set_status(order.id, "failed")),
    "trashed": ("deleted", lambda shop, order, _: shop.store.trash(order.id)),
    "deleted": ("deleted", lambda shop, order, _: shop.store.delete(order.id)),
    "refunded at the gateway": ("refunded", lambda shop, _, intent: shop.stripe.refund(intent, 2000)),
    "refunded by hand": ("refunded", lambda shop, order, _: shop.store.refund(order.id, "20.00", gateway=False)),
}


@pytest.fixture
def move(unstarted, monkeypatch):
    def move(order, street="2 New Road"):
        monkeypatch.setitem(ORDER_DETAILS, "shipping", SHIPPING | {"address_1": street})
        unstarted.clock.now += MINUTE
        unstarted.store.edit(order.id, meta={"_edited": street})
        poll(unstarted)

    return move


def become(shop, order, status):
    shop.store.set_status(order.id, status)
    poll(shop)


def changed(shop):
    return [case for case in shop.cases() if case.kind == "details_changed"]


def answer(shop, kind, choice):
    [case] = [case for case in shop.cases() if case.kind == kind]
    commands.act(shop.ctx, case.id, choice)
    shop.wait(MINUTE)


def where(shop, order):
    db = shop.ctx.ledger.read()
    return whereabouts.of_order(db, orders.with_id(db, order.id)[0].ref)


@pytest.mark.parametrize("takes_it", [True, False])
@pytest.mark.parametrize("way", CALLED_OFF)
def test_an_order_that_is_called_off_is_told_once(start, target, way, takes_it):
    shop, (cause, call_off) = start(actions=ALL if takes_it else [PAID]), CALLED_OFF[way]
    order, intent = sell(shop)
    shop.clock.now += MINUTE
    call_off(shop, order, intent)
    for _ in range(2):
        poll(shop, DAY + HOUR)
        commands.recheck(shop.ctx, order.id)
        shop.settle()
    if takes_it:
        parcel, cancellation = target.accepted
        assert cancellation.data == parcel.data | {"parcel_id": parcel.key, "cause": cause}
        assert (cancellation.type, changed(shop)) == (CANCELLED, [])
        assert where(shop, order) == "This order was sent to courier, and then courier was told to cancel it."
    else:
        [case] = changed(shop)
        assert (target.got(order.id), cause in case.text) == ([PAID], True)
        assert case.advice == "Ask courier to stop the parcel, and then dismiss this."


@pytest.mark.parametrize("takes_it", [True, False])
def test_an_ordinary_life_is_no_news(start, target, takes_it):
    shop = start(actions=ALL if takes_it else [PAID, UNVERIFIED])
    (card, intent), on_delivery = sell(shop), cash(shop)
    poll(shop)
    shop.stripe.refund(intent, 500)
    for status in ("on-hold", "processing", "completed"):
        for order in (card, on_delivery):
            become(shop, order, status)
    shop.store.refund(on_delivery.id, "5.00", gateway=False)
    poll(shop)
    shop.store.trash(on_delivery.id)
    poll(shop, 2 * HOUR)
    assert (target.got(card.id), target.got(on_delivery.id), shop.cases()) == ([PAID], [UNVERIFIED], [])


@pytest.mark.parametrize("takes_it", [True, False])
def test_a_refund_calls_nothing_off_while_another_payment_has_gone_through_unheard(start, target, takes_it):
    shop = start(actions=ALL if takes_it else [PAID])
    order = shop.store.create_order("20.00")
    shop.stripe.decline(second := shop.payment(order))
    shop.stripe.pay(first := shop.plugin.checkout(order.id))
    shop.plugin.finish(order.id)
    shop.deliver()
    shop.wait(10 * MINUTE)
    shop.stripe.pay(second)
    shop.stripe.take_events()
    shop.stripe.refund(first, 2000)
    shop.deliver()
    assert (target.got(order.id), changed(shop)) == ([PAID], [])
    shop.wait(HOUR)
    assert (order.status, target.got(order.id), shop.cases()) == ("processing", [PAID], [])


def test_an_order_that_never_left_is_not_cancelled_at_the_target(start, target):
    shop = start(actions=ALL)
    fault, order = target.fail(503, times=None), cash(shop)
    poll(shop)
    assert where(shop, order).startswith("This order is waiting to be sent to courier. Nothing is reaching")
    become(shop, order, "cancelled")
    fault.clear()
    shop.wait(HOUR)
    assert (target.accepted, shop.cases(), where(shop, order)) == ([], [], "This order has not been sent to courier.")


def test_each_change_is_sent_in_turn_and_none_of_it_is_kept(start, target, move):
    shop = start(actions=ALL, include_order=True)
    order = cash(shop)
    poll(shop)
    move(order)
    shop.store.edit(order.id, total="35.00", items=(Item(11, quantity=2),))
    poll(shop)
    move(order, buyer.STREET)
    pay_by_card_instead(shop, order)
    poll(shop)
    become(shop, order, "completed")
    parcel, *updates = target.accepted
    assert [
        (u.data["changed"], u.data["amount_to_collect"], u.data["order"]["shipping"]["address_1"]) for u in updates
    ] == [
        (["address"], "20.00", "2 New Road"),
        (["items", "amount_to_collect"], "35.00", "2 New Road"),
        (["address"], "35.00", buyer.STREET),
        (["amount_to_collect"], "0.00", buyer.STREET),
    ]
    assert ({(u.type, u.data["parcel_id"]) for u in updates}, shop.cases()) == ({(UPDATED, parcel.key)}, [])
    kept = "\n".join(shop.ctx.ledger.read().conn.iterdump()) + json.dumps(shop.store.journal.claims)
    assert not [text for text in ("New Road", buyer.STREET, buyer.PHONE, order.key) if text in kept]


def test_the_cash_is_still_collected_when_an_order_loses_its_payment_method(start, target):
    shop = start(actions=ALL)
    order = cash(shop)
    poll(shop)
    shop.store.edit(order.id, payment_method="")
    poll(shop)
    assert (target.got(order.id), shop.cases()) == ([UNVERIFIED], [])


def test_an_item_that_is_refunded_before_delivery_is_a_change(start, target):
    shop = start(actions=ALL)
    order = cash(shop, items=(Item(11, quantity=2),))
    poll(shop)
    [line] = shop.ctx.store.call(f"wc/v3/orders/{order.id}", {"_fields": "line_items"})["line_items"]
    taken = {"quantity": -1, "meta_data": [{"key": "_refunded_item_id", "value": str(line["id"])}]}
    shop.store.intercept(lambda *_: Reply.of([{"line_items": [taken]}]), method="GET", path="/refunds$", times=None)
    shop.store.refund(order.id, "10.00", gateway=False)
    poll(shop)
    update = target.accepted[-1].data
    assert (update["changed"], update["amount_to_collect"]) == (["items", "amount_to_collect"], "10.00")


def test_a_person_hears_of_each_change_that_they_have_not_passed_on(start, target, move):
    shop = start(actions=[UNVERIFIED])
    order = cash(shop)
    poll(shop)
    move(order)
    move(order, buyer.STREET)
    assert shop.cases() == []
    move(order)
    shop.choose("dismiss")
    shop.store.edit(order.id, total="35.00")
    poll(shop)
    assert [case.text for case in shop.cases()] == [
        "This order has been sent to courier. The cash to collect on delivery is now 35.00 EUR, and no longer "
        "20.00 EUR. The sidecar has not told courier of that."
    ]
    shop.choose("dismiss")
    move(order, buyer.STREET)
    assert "address" in shop.cases()[0].text
    shop.choose("dismiss")
    become(shop, order, "cancelled")
    assert "the buyer would still be asked to pay" in shop.cases()[0].text
    shop.choose("dismiss")
    shop.store.trash(order.id)
    poll(shop, 2 * HOUR)
    assert shop.cases() == []
    become(shop, order, "processing")
    assert "ask it to ship the order after all" in shop.cases()[0].advice
    assert target.got(order.id) == [UNVERIFIED]


@pytest.mark.parametrize("takes_it", [True, False])
@pytest.mark.parametrize("why", ["completed", "weeks ago"])
def test_no_person_is_asked_once_it_is_too_late(start, target, move, why, takes_it):
    shop = start(actions=ALL if takes_it else [UNVERIFIED])
    order = cash(shop)
    poll(shop)
    become(shop, order, "completed") if why == "completed" else poll(shop, 22 * DAY)
    move(order)
    become(shop, order, "refunded")
    assert (target.got(order.id), shop.cases()) == ([UNVERIFIED, *[UPDATED, CANCELLED] * takes_it], [])


@pytest.mark.parametrize("takes_it", [True, False])
def test_only_changes_after_the_upgrade_count(start, target, monkeypatch, takes_it):
    shop = start(actions=[UNVERIFIED])
    before, after = cash(shop), cash(shop)
    poll(shop)
    with shop.ctx.ledger.write() as db:
        db.execute("UPDATE deliveries SET told = NULL")  # as the upgrade leaves it
    monkeypatch.setitem(ORDER_DETAILS, "shipping", SHIPPING | {"address_1": "2 New Road"})
    shop.store.set_status(before.id, "cancelled")
    start(actions=ALL if takes_it else [UNVERIFIED]).settle()
    poll(shop)
    assert (len(target.accepted), shop.cases()) == (2, [])
    become(shop, after, "cancelled")
    assert (target.got(after.id).count(CANCELLED), len(changed(shop))) == (takes_it, not takes_it)


@pytest.mark.parametrize("restored", [False, True])
def test_a_reinstated_order_asks_and_goes_under_a_new_key(start, target, move, restored):
    shop = start(actions=ALL, deduplicates_hours=72)
    backup, (order, _) = saved(shop), sell(shop)
    for again in range(2):
        become(shop, order, "cancelled")
        if restored:
            put_back(shop, backup)
        become(shop, order, "processing")
        if restored:
            answer(shop, "shop_restored", "not_restored")
        assert (target.got(order.id), shop.case_kinds()) == ([PAID, CANCELLED] * (again + 1), ["parcel_in_doubt"])
        shop.choose("send")
    move(order)
    assert (target.got(order.id), shop.cases()) == ([PAID, CANCELLED, PAID, CANCELLED, PAID, UPDATED], [])
    assert [a.data["parcel_id"] for a in target.accepted[1::2]] == [a.key for a in target.accepted[::2]]
    assert {key for key, claim in shop.store.journal.claims.items() if claim["confirmed"]} == {
        action.key for action in target.accepted
    }
    assert where(shop, order) == "This order has been sent to courier."


def test_resuming_does_not_speak_for_a_reinstated_order(start, target):
    order, _ = sell(shop := start(actions=ALL))
    become(shop, order, "cancelled")
    commands.pause(shop.ctx)
    become(shop, order, "processing")
    commands.resume(shop.ctx)
    poll(shop)
    assert (target.got(order.id), shop.case_kinds()) == ([PAID, CANCELLED], ["parcel_in_doubt"])


def test_a_cancellation_that_is_undone_before_it_leaves_is_not_sent(start, target):
    order, _ = sell(shop := start(actions=ALL))
    fault = target.fail(503, times=None)
    become(shop, order, "cancelled")
    become(shop, order, "processing")
    fault.clear()
    shop.wait(HOUR)
    assert (target.got(order.id), shop.cases()) == ([PAID], [])
    become(shop, order, "cancelled")
    assert target.got(order.id) == [PAID, CANCELLED]


def test_a_cancellation_that_is_undone_and_turns_out_not_to_have_arrived_is_not_sent(start, target):
    order, _ = sell(shop := start(actions=ALL, lookup=True))
    target.drop(method="POST")
    fault = target.fail(500, method="GET", times=None)
    become(shop, order, "cancelled")
    become(shop, order, "processing")
    fault.clear()
    shop.wait(HOUR)
    assert (target.got(order.id), shop.cases()) == ([PAID], [])


@pytest.mark.parametrize("safeguard", [{}, {"lookup": True}], ids=str)
def test_a_parcel_that_turns_out_to_have_arrived_is_then_cancelled(start, target, safeguard):
    shop = start(actions=ALL, **safeguard)
    target.lose_reply(method="POST")
    fault, order = target.fail(500, method="GET", times=None), cash(shop)
    poll(shop)
    become(shop, order, "cancelled")
    assert where(shop, order) == "It is not known whether this order has reached courier."
    fault.clear()
    if not safeguard:
        shop.choose("sent")
    shop.wait(HOUR)
    assert (target.got(order.id), shop.cases()) == ([UNVERIFIED, CANCELLED], [])


def test_a_restored_sidecar_knows_from_the_journal_what_the_target_was_told(start, target, move):
    shop = start(actions=ALL)
    backup, order = saved(shop), cash(shop)
    poll(shop)
    move(order)
    put_back(shop, backup)
    assert target.got(order.id) == [UNVERIFIED, UPDATED]
    shop.store.set_status(order.id, "cancelled")
    put_back(shop, backup)
    assert (target.got(order.id), shop.cases()) == ([UNVERIFIED, UPDATED, CANCELLED], [])


def test_a_lost_order_whose_id_is_used_again_is_left_to_a_person(start, target):
    order, _ = sell(shop := start(actions=ALL))
    shop.store.delete(order.id)
    shop.clock.now += MINUTE
    cash(shop, id=order.id)
    poll(shop)
    assert (target.got(order.id), len(changed(shop))) == ([PAID, UNVERIFIED], 1)


def test_following_an_order_costs_no_request(start):
    order, _ = sell(shop := start(actions=ALL))
    poll(shop)
    shop.store.set_status(order.id, "completed")
    shop.store.reset_log()
    poll(shop)
    assert shop.store.request_count == 2  # the list of changes, and the order


def test_a_target_cannot_take_changes_without_the_orders(start):
    with pytest.raises(config.ConfigError, match=r"targets\.courier\.actions: needs order\.paid"):
        start(actions=[CANCELLED])
