import json
import threading
import time

import pytest
from standardwebhooks import Webhook

from sidecar.demo.target import Target
from sidecar.demo.wire import Reply
from sidecar.engine import commands
from tests.fulfilment.conftest import EVERYTHING, sell
from tests.shop import DAY, HOUR, MINUTE


def busy(target):
    return target.fail(503, times=None)


def test_a_purchase_is_one_signed_parcel_request_whose_reference_is_kept(unstarted, start, target):
    unstarted.clock.now = time.time()  # the library checks against the machine's clock
    shop = start(headers={"Authorization": "Bearer abc"})
    order, intent = sell(shop)
    shop.deliver(*shop.stripe.events)
    shop.reconcile()
    shop.wait(DAY)
    shop.reconcile()
    [request] = target.requests()
    payload = Webhook(target.secret).verify(request.body, request.headers)
    assert payload["data"] == {
        "shop": shop.store.url,
        "order_id": order.id,
        "order_number": str(order.id),
        "amount": "20.00",
        "currency": "EUR",
        "gateway": "stripe",
        "payment_id": intent,
    }
    assert payload["id"] == request.headers["idempotency-key"] == request.headers["webhook-id"]
    assert request.headers["authorization"] == "Bearer abc"
    assert shop.rows("SELECT reference FROM deliveries") == [{"reference": "parcel-1"}]


def test_a_parcel_costs_no_further_read_of_the_gateway(start, target):
    shop = start()
    sell(shop)
    shop.stripe.reset_log()
    order, _ = sell(shop)
    assert (target.parcels(order.id), shop.stripe.request_count) == (1, 1)


def test_an_order_that_the_plugin_completed_is_sent_too(start, target):
    shop = start()
    order = shop.store.create_order()
    shop.plugin.buy(order.id)
    shop.deliver()
    assert (target.parcels(order.id), shop.writes()) == (1, [])


def test_only_verified_money_ships(start, target):
    shop = start()
    shop.store.create_order(status="processing", payment_method="cod")
    shop.store.payment_complete(shop.store.create_order(payment_method="bacs").id, "")
    shop.store.payment_complete(shop.store.create_order("0.00").id, "")
    short = shop.store.create_order()
    shop.stripe.pay(shop.payment(short, 100))
    shop.store.payment_complete(short.id, "")
    shop.reconcile()
    shop.wait(HOUR)
    assert (target.request_count, shop.case_kinds()) == (0, ["wrong_amount"])


def test_a_first_start_ships_no_old_order(unstarted, start, target):
    unstarted.plugin.buy(unstarted.store.create_order().id)
    unstarted.clock.now += HOUR
    start().reconcile()
    assert target.request_count == 0


def test_a_new_target_gets_only_new_orders(shop, start, target):
    sell(shop)
    shop.wait(HOUR)
    start().reconcile()
    order, _ = sell(shop)
    assert [action.data["order_id"] for action in target.accepted] == [order.id]


def test_actions_arrive_in_the_order_in_which_they_happened(start, target):
    shop = start(actions=EVERYTHING)
    fault = busy(target)
    order, intent = sell(shop)
    shop.wait(MINUTE)
    shop.stripe.refund(intent, 500)
    shop.deliver()
    fault.clear()
    shop.wait(HOUR)
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver()
    shop.wait(HOUR)
    shop.stripe.win_dispute(dispute)
    shop.deliver()
    assert target.got(order.id) == ["order.paid", "refund.recorded", "dispute.opened", "order.held", "dispute.closed"]
    assert (target.accepted[1].data["amount"], target.accepted[4].data["outcome"]) == ("5.00", "won")


@pytest.mark.parametrize(
    "change",
    [
        lambda shop, order, intent: shop.stripe.refund(intent, 2000),
        lambda shop, order, intent: shop.stripe.open_dispute(intent),
        lambda shop, order, intent: shop.store.set_status(order.id, "cancelled"),
        lambda shop, order, intent: shop.store.delete(order.id),
    ],
    ids=["refunded", "disputed", "cancelled", "deleted"],
)
def test_a_parcel_that_has_not_left_is_withheld_even_if_no_webhook_tells(start, target, change):
    shop = start()
    fault = busy(target)
    order, intent = sell(shop)
    shop.wait(5 * MINUTE)
    change(shop, order, intent)
    fault.clear()
    shop.wait(HOUR)
    assert (target.accepted, shop.outages()) == ([], {})
    assert shop.rows("SELECT state FROM deliveries") == [{"state": "withheld"}]


def test_a_withheld_parcel_leaves_once_the_dispute_is_won(start, target):
    shop = start()
    target.fail(503)
    order, intent = sell(shop)
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver()
    shop.wait(DAY)
    assert target.parcels(order.id) == 0
    shop.stripe.win_dispute(dispute)
    shop.deliver()
    assert target.parcels(order.id) == 1


def test_a_cleared_parcel_waits_for_news_that_has_just_come_in(start, target):
    shop = start()
    order, intent = shop.paid_order()

    def dispute_it(request):
        shop.stripe.open_dispute(intent)
        for event in shop.stripe.take_events():
            shop.post(shop.stripe.delivery(event))

    shop.store.before(dispute_it, path="sidecar/claims")
    shop.deliver()
    shop.wait(HOUR)
    assert (order.status, target.request_count, shop.store.journal.claims) == ("on-hold", 0, {})


def test_nothing_leaves_while_paused_and_all_of_it_does_on_resuming(start, target):
    shop = start()
    commands.pause(shop.ctx)
    orders = [shop.store.create_order() for _ in range(3)]
    intents = [shop.plugin.buy(order.id) for order in orders]
    shop.deliver()
    shop.wait(DAY)
    assert target.request_count == 0
    shop.stripe.refund(intents[1], 2000)
    commands.resume(shop.ctx)
    shop.settle()
    assert [target.parcels(order.id) for order in orders] == [1, 0, 1]


@pytest.mark.parametrize("status", [301, 307, 400, 401, 404, 408, 422, 429, 503])
def test_a_refusal_is_tried_again_with_the_same_key_and_bytes(start, target, status):
    shop = start()
    target.fail(status, headers={"Location": f"{target.url}/elsewhere"}, times=2)
    order, _ = sell(shop)
    shop.wait(HOUR)
    tries = [(request.path, request.headers["idempotency-key"], request.body) for request in target.requests()]
    assert (len(tries), len(set(tries)), target.parcels(order.id), shop.cases()) == (3, 1, 1, [])


def test_a_refused_connection_is_tried_again(start, target):
    shop, port = start(), int(target.url.rpartition(":")[2])
    target.stop()
    order, _ = sell(shop)
    assert "cannot be reached" in shop.outages()["target:courier"]
    target.start(port)
    shop.wait(MINUTE)
    assert (target.parcels(order.id), shop.cases(), shop.outages()) == (1, [], {})


def test_retry_after_is_honoured(start, target):
    shop = start()
    target.fail(429, headers={"Retry-After": "1800"})
    sell(shop)
    sell(shop)
    shop.wait(29 * MINUTE)
    assert target.request_count == 1
    shop.wait(2 * MINUTE)
    assert len(target.accepted) == 2


def test_one_order_that_the_target_rejects_ends_as_a_case_and_delays_no_other(start, target):
    shop = start()
    bad, _ = shop.paid_order()
    rejects = target.intercept(
        lambda request, step: Reply(422) if request.json()["data"]["order_id"] == bad.id else step(request), times=None
    )
    shop.deliver()
    shop.wait(HOUR)
    assert (target.parcels(sell(shop)[0].id), shop.outages()) == (1, {})
    shop.wait(DAY)
    assert shop.case_kinds() == ["gave_up"]
    assert sum("HTTP 422" in str(note) for note in bad.api_notes) == 1
    rejects.clear()
    shop.choose("retry")
    assert (target.parcels(bad.id), shop.cases()) == (1, [])


def test_a_refund_closes_the_case_of_a_parcel_that_never_left(start, target):
    shop = start()
    target.fail(422, times=None)
    _, intent = sell(shop)
    shop.wait(DAY)
    assert shop.case_kinds() == ["gave_up"]
    shop.stripe.refund(intent, 2000)
    shop.deliver()
    assert shop.cases() == []


def test_a_dead_target_is_probed_gently_delays_no_other_and_gets_everything_afterwards(unstarted, target):
    shop = unstarted
    shop.store.guard = True
    with Target(shop.clock) as books:
        shop.settings["targets"] = {"courier": target.settings(), "books": books.settings()}
        shop.restart()
        fault = busy(target)
        orders = [shop.paid_order()[0] for _ in range(60)]
        shop.reconcile()
        assert len(books.accepted) == 60
        shop.stripe.reset_log()
        shop.wait(3 * HOUR)
        assert target.request_count < 45
        assert shop.stripe.request_count <= target.request_count
        shop.stripe.reset_log()
        fault.clear()
        shop.wait(11 * MINUTE)
    assert [target.parcels(order.id) for order in orders] == [1] * 60
    assert (shop.cases(), shop.outages()) == ([], {})
    assert shop.stripe.request_count <= 60


def test_a_slow_target_has_no_order_checked_over_and_over(start, target):
    shop = start()
    commands.pause(shop.ctx)
    for _ in range(20):
        shop.plugin.buy(shop.store.create_order().id)
    shop.reconcile()
    shop.wait(HOUR)
    target.before(lambda request: setattr(shop.clock, "now", shop.clock.now + 8), times=None)
    shop.stripe.reset_log()
    commands.resume(shop.ctx)
    shop.settle()
    assert (len(target.accepted), shop.stripe.request_count) == (20, 20)


@pytest.mark.parametrize("side", ["store", "stripe"])
def test_while_the_facts_cannot_be_read_parcels_wait_quietly(start, target, side, monkeypatch):
    shop = start()
    commands.pause(shop.ctx)
    for _ in range(5):
        shop.plugin.buy(shop.store.create_order().id)
    shop.reconcile()
    shop.wait(HOUR)
    getattr(shop, side).fail(503, times=None)
    commands.resume(shop.ctx)
    settle, rounds = shop.settle, []
    monkeypatch.setattr(shop, "settle", lambda: rounds.append(settle()))
    shop.wait(HOUR)
    assert (target.request_count, len(rounds) < 80) == (0, True)
    getattr(shop, side).heal()
    shop.wait(10 * MINUTE)
    assert (len(target.accepted), shop.cases()) == (5, [])


@pytest.mark.parametrize("wrong", [{"headers": {"X-Key": "a\nb"}}, {"headers": {"X-Key": "€"}}])
def test_a_setting_that_cannot_be_sent_loses_no_parcel(start, target, wrong):
    shop = start(**wrong)
    order, _ = sell(shop)
    assert "not valid" in shop.outages()["target:courier"]
    start().wait(MINUTE)
    assert (target.parcels(order.id), shop.cases()) == (1, [])


def test_a_removed_targets_parcels_become_cases_and_can_be_sent_once_it_is_back(start, target):
    shop = start()
    target.fail(503)
    order, _ = sell(shop)
    shop.settings["targets"] = {}
    shop.restart().wait(HOUR)
    assert (shop.case_kinds(), shop.outages()) == (["gave_up"], {})
    start().wait(HOUR)
    assert target.parcels(order.id) == 0
    shop.choose("retry")
    assert target.parcels(order.id) == 1


@pytest.mark.parametrize(
    ("answer", "kept"),
    [({"id": 77}, "77"), ({"reference": "Ann Lee, 1 High St"}, None), ({"id": "ann@example.com"}, None), ([1], None)],
)
def test_only_an_id_is_kept_of_the_answer(start, target, answer, kept):
    shop = start()
    target.lose_reply(Reply(200, json.dumps(answer).encode()))
    sell(shop)
    rows = shop.rows("SELECT state, reference FROM deliveries")
    assert rows == [{"state": "done", "reference": kept}]


def test_couriers_that_race_send_each_parcel_once(start, target):
    shop = start()
    orders = [shop.paid_order()[0] for _ in range(12)]
    for event in shop.stripe.take_events():
        shop.post(shop.stripe.delivery(event))
    threads = [threading.Thread(target=shop.settle) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    shop.wait(MINUTE)
    assert [target.parcels(order.id) for order in orders] == [1] * 12


def test_each_round_of_a_reopened_dispute_is_told_of(start, target):
    a_round = ["dispute.opened", "order.held", "dispute.closed", "order.released"]
    shop = start(actions=["order.paid", *a_round])
    order, intent = sell(shop)
    dispute = shop.stripe.open_dispute(intent)
    for _ in range(2):
        shop.deliver()
        shop.wait(HOUR)
        shop.stripe.win_dispute(dispute)
        shop.deliver()
        shop.wait(HOUR)
        shop.stripe.get(dispute)["status"] = "needs_response"
        shop.stripe.emit("charge.dispute.updated", shop.stripe.get(dispute))
    assert target.got(order.id) == ["order.paid", *a_round * 2]


def test_trying_again_a_parcel_that_its_target_no_longer_takes_is_the_same_case_again(start, target):
    shop = start()
    target.fail(503)
    sell(shop)
    [case] = start(actions=["order.held"]).cases()
    commands.act(shop.ctx, case.id, "retry")
    assert not all(shop.engine.step() for _ in range(20))
    assert (target.accepted, shop.case_kinds()) == ([], ["gave_up"])
