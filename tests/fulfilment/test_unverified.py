"""Orders that no gateway of ours can vouch for."""

import contextlib
import random

import pytest

from sidecar.demo.target import Target
from sidecar.demo.wire import Reply
from sidecar.engine import attaching, commands
from sidecar.fulfilment import target_client
from sidecar.ledger import pruning
from tests.fulfilment.conftest import sell
from tests.ops.test_backups import put_back, saved
from tests.shop import DAY, HOUR, MINUTE, Killed, Shop

PAID, UNVERIFIED = BOTH = ["order.paid", "order.unverified"]


def cash(shop, **fields):
    return shop.store.create_order(**{"status": "processing", "payment_method": "cod"} | fields)


def poll(shop, after=MINUTE):
    shop.clock.now += after
    shop.reconcile()
    shop.wait(MINUTE)


def pay_by_card_instead(shop, order):
    """Staff send a payment link."""
    shop.store.edit(order.id, status="pending", payment_method="stripe")
    shop.stripe.pay(shop.payment(shop.store.order(order.id)))


def test_each_kind_is_sent_once_when_it_is_ready(start, target):
    shop = start(actions=BOTH)
    store = shop.store
    on_delivery, transfer = cash(shop), store.create_order(status="on-hold", payment_method="bacs")
    store.payment_complete((free := store.create_order("0.00", payment_method="", virtual=True)).id)
    store.payment_complete((trial := store.create_order("0.00")).id)
    store.payment_complete((other := store.create_order(payment_method="mollie", virtual=True)).id, "tr_1")
    card, _ = sell(shop)
    poll(shop, 3 * HOUR)
    assert target.got(transfer.id) == []
    store.set_status(transfer.id, "processing")
    poll(shop)
    store.set_status(on_delivery.id, "completed")
    poll(shop, 2 * DAY)
    assert [target.got(order.id) for order in (on_delivery, transfer, free, trial, other)] == [[UNVERIFIED]] * 5
    assert (target.got(card.id), shop.cases()) == ([PAID], [])
    assert next(action.data for action in target.accepted if action.data["order_id"] == on_delivery.id) == {
        "shop": store.url,
        "order_id": on_delivery.id,
        "order_number": on_delivery.number,
        "amount": "20.00",
        "currency": "EUR",
        "gateway": None,
        "payment_id": None,
        "payment_method": "cod",
    }


def test_what_a_gateway_of_ours_should_vouch_for_is_never_unverified(start, target):
    shop = start(actions=BOTH)
    shop.store.create_order(status="processing")
    shop.stripe.pay(shop.payment(short := shop.store.create_order(), 100))
    shop.store.payment_complete(short.id)
    shop.stripe.start_debit(shop.payment(cash(shop)))
    poll(shop, HOUR)
    poll(shop, HOUR)
    assert (target.accepted, shop.case_kinds()) == ([], ["no_money", "wrong_amount"])


def test_cash_after_a_declined_card_is_sent(start, target):
    shop = start(actions=BOTH)
    order = shop.store.create_order()
    shop.stripe.decline(shop.plugin.checkout(order.id))
    shop.deliver()
    shop.store.edit(order.id, status="processing", payment_method="cod")
    poll(shop)
    assert (target.got(order.id), shop.cases()) == ([UNVERIFIED], [])


def test_orders_that_are_not_ready_to_ship_are_left_alone(start, target):
    shop = start(actions=BOTH)
    for status in ("pending", "on-hold", "failed", "cancelled", "refunded", "partially-paid", "checkout-draft"):
        cash(shop, status=status)
    cash(shop, status="quote", payment_method="bacs")
    cash(shop, status="completed", created_via="pos-rest-api")
    cash(shop, status="completed", created_via="woocommerce-pos", payment_method="pos_cash")
    poll(shop)
    assert (target.accepted, shop.cases()) == ([], [])


@pytest.mark.parametrize("delay", [MINUTE, HOUR])
@pytest.mark.parametrize(("answer", "got"), [("send", 1), ("dismiss", 0), ("processing", 1), ("cancelled", 0)])
def test_a_person_is_asked_about_cash_in_a_custom_status(start, target, delay, answer, got):
    shop = start(actions=BOTH)
    order = cash(shop, status="to-confirm")
    poll(shop, delay)
    poll(shop, HOUR)
    assert (target.accepted, shop.case_kinds()) == ([], ["parcel_in_doubt"])
    assert '"to-confirm", which may or may not mean ready' in shop.rows("SELECT text FROM cases")[0]["text"]
    if answer in ("send", "dismiss"):
        shop.choose(answer)
    else:
        shop.store.set_status(order.id, answer)
    poll(shop)
    poll(shop, DAY)
    assert (target.got(order.id), shop.cases()) == ([UNVERIFIED] * got, [])


def test_cash_that_gets_a_custom_status_is_asked_about_only_if_it_has_not_left(start, target):
    shop = start(actions=BOTH)
    sent = cash(shop)
    poll(shop)
    fault, waiting = target.fail(503, times=None), cash(shop)
    poll(shop)
    for order in (sent, waiting):
        shop.store.set_status(order.id, "packing")
    fault.clear()
    poll(shop, HOUR)
    assert (target.got(sent.id), target.got(waiting.id), shop.case_kinds()) == ([UNVERIFIED], [], ["parcel_in_doubt"])


def test_a_marketplace_order_is_sent_once_and_not_once_per_vendor(start, target):
    shop = start(actions=BOTH)
    parent = cash(shop, total="50.00")
    for total in ("20.00", "30.00"):
        cash(shop, total=total, parent_id=parent.id)
    poll(shop)
    assert [action.data["order_id"] for action in target.accepted] == [parent.id]


def test_turning_it_on_sends_no_old_order(start, target):
    shop = start()
    old, waiting = cash(shop), cash(shop, status="on-hold")
    cash(shop, payment_method="bacs")
    transfer = cash(shop, status="on-hold", payment_method="bacs")
    poll(shop, HOUR)
    poll(start(actions=BOTH))
    shop.store.set_status(old.id, "completed")  # which gives it a new paid date
    poll(shop)
    assert (target.accepted, shop.cases()) == ([], [])
    for order in (waiting, transfer):
        shop.store.set_status(order.id, "processing")
    poll(shop)
    assert (target.accepted, shop.case_kinds()) == ([], ["parcel_in_doubt"] * 2)
    for case in shop.cases():
        commands.act(shop.ctx, case.id, "send")
    shop.settle()
    assert [target.got(order.id) for order in (waiting, transfer)] == [[UNVERIFIED]] * 2


def test_a_shop_without_it_does_not_look_at_such_orders(start):
    shop = start()
    poll(shop)
    cash(shop)
    shop.store.reset_log()
    poll(shop)
    assert (shop.store.request_count, shop.rows("SELECT * FROM orders")) == (1, [])


@pytest.mark.parametrize("change", ["cancelled", "on-hold", "refunded", "trash", "delete"])
def test_it_is_withheld_when_the_order_is_called_off(start, target, change):
    shop = start(actions=BOTH)
    fault, order = target.fail(503, times=None), cash(shop)
    poll(shop)
    getattr(shop.store, change, lambda order_id: shop.store.set_status(order_id, change))(order.id)
    fault.clear()
    shop.wait(HOUR)
    assert (target.accepted, shop.rows("SELECT state FROM deliveries")) == ([], [{"state": "withheld"}])


@pytest.mark.parametrize("method", ["cod", "bacs", ""])
@pytest.mark.parametrize("after", [0, MINUTE, 3 * HOUR])
def test_a_person_is_asked_about_one_that_staff_may_have_shipped(start, target, method, after):
    shop = start(actions=BOTH)
    order = cash(shop, status="on-hold", payment_method=method)
    shop.clock.now += after
    shop.store.set_status(order.id, "completed")
    poll(shop)
    assert (target.accepted, shop.case_kinds()) == ([], ["parcel_in_doubt"])


def test_one_that_was_dismissed_before_a_backup_and_sent_after_it_is_not_sent_again(start, target):
    shop = start(actions=BOTH)
    order = cash(shop, status="packing")
    poll(shop)
    [case] = shop.cases()
    shop.choose("dismiss")
    path = saved(shop)
    for _ in range(2):
        commands.act(shop.ctx, case.id, "reopen", "")
        shop.choose("send")
        shop.wait(HOUR)
        assert target.got(order.id) == [UNVERIFIED]
        put_back(shop, path)


def test_skipping_after_a_pause_skips_it(start, target):
    shop = start(actions=BOTH)
    commands.pause(shop.ctx)
    order = cash(shop)
    poll(shop)
    assert commands.resume(shop.ctx, skip_deliveries=True) == 1
    pay_by_card_instead(shop, order)
    poll(shop)
    assert (order.status, target.accepted, shop.cases()) == ("processing", [], [])


def test_sending_after_a_pause_does_not_speak_for_cash_in_a_custom_status(start, target):
    shop = start(actions=BOTH)
    commands.pause(shop.ctx)
    ready, unclear = cash(shop), cash(shop, status="to-confirm")
    poll(shop)
    commands.resume(shop.ctx)
    poll(shop)
    assert (target.got(ready.id), target.got(unclear.id), shop.case_kinds()) == ([UNVERIFIED], [], ["parcel_in_doubt"])


def test_the_amount_to_collect_is_that_of_the_moment_it_leaves(start, target):
    shop = start(actions=BOTH)
    fault, order = target.fail(503, times=None), cash(shop)
    poll(shop)
    shop.store.edit(order.id, total="35.00")
    fault.clear()
    shop.wait(HOUR)
    assert [action.data["amount"] for action in target.accepted] == ["35.00"]


def test_one_that_has_not_left_becomes_order_paid_under_the_same_key(start, target):
    shop = start(actions=BOTH)
    fault, order = target.fail(503, times=None), cash(shop)
    poll(shop)
    pay_by_card_instead(shop, order)
    poll(shop)
    fault.clear()
    shop.wait(HOUR)
    assert (target.got(order.id), shop.cases()) == ([PAID], [])
    assert len({request.headers["idempotency-key"] for request in target.requests()}) == 1


@pytest.mark.parametrize(("method", "kinds"), [("cod", ["details_changed"]), ("cheque", [])])
def test_a_person_hears_once_that_the_courier_must_not_collect_cash(start, target, method, kinds):
    shop = start(actions=BOTH)
    order = cash(shop, payment_method=method)
    poll(shop)
    shop.store.edit(order.id, payment_method="stripe")
    shop.stripe.pay(shop.payment(order))
    poll(shop, HOUR)
    assert (target.got(order.id), shop.case_kinds()) == ([UNVERIFIED], kinds)
    if kinds:
        shop.choose("dismiss")
    poll(shop, DAY)
    assert (target.got(order.id), shop.cases()) == ([UNVERIFIED], [])


@pytest.mark.parametrize("way", ["then completed", "link", "attached", "another gateway", "debit", "transfer"])
def test_whichever_way_cash_is_replaced_a_person_hears(start, target, way):
    shop = start(actions=BOTH)
    order, store, stripe = cash(shop), shop.store, shop.stripe
    poll(shop)
    if way == "then completed":
        pay_by_card_instead(shop, order)
        store.set_status(order.id, "completed")
    elif way == "link":  # the gateway's own, which leaves the order as it is
        stripe.pay(shop.payment(order))
    elif way == "attached":
        stripe.pay(payment := stripe.create_payment(2000))
        shop.deliver()
        attaching.attach(shop.ctx, payment, order.number)
    elif way == "another gateway":
        store.edit(order.id, status="pending", payment_method="mollie")
        store.payment_complete(order.id, "tr_1")
    elif way == "debit":
        store.edit(order.id, status="pending", payment_method="stripe")
        stripe.start_debit(shop.payment(order))
    else:
        store.edit(order.id, status="on-hold", payment_method="bacs")
    poll(shop)
    poll(shop, HOUR)
    assert (target.got(order.id), shop.case_kinds()) == ([UNVERIFIED], ["details_changed"])


def test_a_card_at_the_door_and_an_unpaid_link_are_no_news(start, target):
    shop = start(actions=BOTH)
    at_the_door, asked = cash(shop), cash(shop)
    poll(shop)
    shop.stripe.pay(shop.payment(at_the_door))
    shop.store.set_status(at_the_door.id, "completed")
    shop.store.edit(asked.id, status="pending", payment_method="stripe")
    poll(shop)
    poll(shop, HOUR)
    assert (len(target.accepted), shop.cases()) == (2, [])


@pytest.mark.parametrize("lookup", [True, False])
def test_a_person_also_hears_when_the_cash_order_turns_out_later_to_have_arrived(start, target, lookup):
    shop = start(actions=BOTH, lookup=lookup)
    target.lose_reply(method="POST")
    fault, order = target.fail(500, method="GET", times=None), cash(shop)
    poll(shop)
    pay_by_card_instead(shop, order)
    poll(shop)
    fault.clear()
    if not lookup:
        shop.choose("sent")
    shop.wait(HOUR)
    assert (target.got(order.id), shop.case_kinds()) == ([UNVERIFIED], ["details_changed"])


def test_neither_follows_the_other_even_after_pruning(start, target):
    shop = start(actions=BOTH)
    first, (second, intent) = cash(shop), sell(shop)
    poll(shop)
    shop.clock.now += 100 * DAY
    pruning.prune(shop.ctx.ledger, shop.clock.now - 35 * DAY)
    pay_by_card_instead(shop, first)
    shop.deliver()
    shop.stripe.refund(intent, 2000)
    shop.store.edit(second.id, payment_method="cod", transaction_id="")
    poll(shop)
    assert (first.status, target.got(first.id), target.got(second.id)) == ("processing", [UNVERIFIED], [PAID])


def test_order_paid_does_not_follow_one_that_a_lost_database_sent(start, target):
    shop = start(actions=BOTH)
    backup, order = saved(shop), cash(shop)
    poll(shop)
    shop.store.set_status(order.id, "pending")
    shop.clock.now += HOUR
    put_back(shop, backup)
    shop.clock.now += 2 * HOUR
    pay_by_card_instead(shop, order)
    new = cash(shop)
    poll(shop)
    shop.wait(HOUR)
    assert (target.got(order.id), target.got(new.id)) == ([UNVERIFIED], [UNVERIFIED])
    [case] = shop.cases()
    assert (case.kind, "No cash must be collected" in case.text) == ("details_changed", True)


@pytest.mark.parametrize(("actions", "asks"), [(BOTH, False), ([UNVERIFIED], True)])
def test_another_target_still_gets_order_paid_unless_the_two_may_be_one_courier(unstarted, target, actions, asks):
    shop, books = unstarted, unstarted.host(Target(unstarted.clock))
    shop.store.guard = True
    shop.settings["targets"] = {"courier": target.settings(actions=actions), "books": books.settings()}
    order = cash(shop.restart())
    poll(shop)
    pay_by_card_instead(shop, order)
    poll(shop)
    assert (target.got(order.id), books.got(order.id)) == ([UNVERIFIED], [] if asks else [PAID])
    assert shop.case_kinds() == ["details_changed"] + ["parcel_in_doubt"] * asks


@pytest.mark.parametrize("seed", range(12))
def test_whatever_happens_an_order_is_sent_at_most_once_and_none_is_lost(tmp_path, monkeypatch, seed):
    rng, send = random.Random(seed), target_client.send
    with contextlib.closing(Shop(tmp_path, guard=True, sockets=False)) as shop:
        store, target = shop.store, shop.host(Target(shop.clock, deduplicates_hours=72 * (seed % 3 == 1)))
        courier = target.settings(actions=BOTH, lookup=seed % 3 == 2, include_order=bool(seed % 2))
        shop.settings["targets"] = {"courier": courier}
        backup, orders, by_card = saved(shop.restart()), [cash(shop)], set()

        def take(request, step):
            data, fate = request.json()["data"], rng.random()
            order = store.order(data["order_id"])
            seen.append((order.status, request.json()["type"] == PAID, order.id in by_card))
            reply = step(request) if fate > 0.3 else Reply(503 if fate > 0.1 else 504)
            return Reply(502) if fate > 0.85 else reply

        def send_or_die(*arguments):
            answer = send(*arguments) if rng.random() > 0.05 else None
            if answer is None or rng.random() < 0.05:
                raise Killed
            return answer

        seen, fault = [], target.intercept(take, method="POST", times=None)
        monkeypatch.setattr(target_client, "send", send_or_die)
        for _ in range(40):
            order, event = rng.choice(orders[-3:]), rng.random()
            shop.clock.now += rng.choice((30, 5 * MINUTE, HOUR))
            try:
                if event < 0.3:
                    orders.append(cash(shop, payment_method=rng.choice(("cod", "bacs"))))
                elif event < 0.5 and order.id not in by_card:
                    by_card.add(order.id)
                    pay_by_card_instead(shop, order)
                elif event < 0.7 and order.id not in by_card:
                    store.set_status(order.id, rng.choice(("on-hold", "cancelled", "processing", "processing")))
                elif event < 0.8 and order.id not in by_card:
                    store.edit(order.id, total=rng.randint(5, 50), payment_method=rng.choice(("cod", "bacs")))
                elif event > 0.95:
                    put_back(shop, backup)
                elif event > 0.9:
                    backup.unlink()
                    backup = saved(shop)
                if rng.random() < 0.7:
                    shop.reconcile()
            except Killed:
                shop.crash()
                shop.restart()
        fault.clear()
        monkeypatch.undo()
        poll(shop)
        shop.wait(3 * HOUR)
        for case in (case for case in shop.cases() if case.kind == "shop_restored"):
            commands.act(shop.ctx, case.id, "not_restored")
        shop.wait(HOUR)
        asked = {
            row["id"] for row in shop.rows("SELECT o.id FROM orders o JOIN cases ON order_ref = ref AND state = 'open'")
        }
        assert set(seen) <= {("processing", True, True), ("processing", False, False)}
        assert len(target.accepted) > 3
        for order in orders:
            assert len(target.got(order.id)) <= 1
            assert target.got(order.id) or order.status != "processing" or order.id in asked
