import json
import threading
import time

import pytest
from standardwebhooks import Webhook

from sidecar.demo.target import Target
from sidecar.demo.wire import Reply
from sidecar.engine import commands
from tests.fulfilment.conftest import EVERYTHING, sell
from tests.world import DAY, HOUR, MINUTE


def busy(target):
    return target.fail(503, times=None)


def test_a_purchase_is_one_signed_parcel_request_whose_reference_is_kept(unstarted, start, target):
    unstarted.clock.now = time.time()  # the library checks against the machine's clock
    world = start(headers={"Authorization": "Bearer abc"})
    order, intent = sell(world)
    world.deliver(*world.stripe.events)
    world.reconcile()
    world.wait(DAY)
    world.reconcile()
    [request] = target.requests()
    payload = Webhook(target.secret).verify(request.body, request.headers)
    assert payload["data"] == {
        "shop": world.store.url,
        "order_id": order.id,
        "order_number": str(order.id),
        "amount": "20.00",
        "currency": "EUR",
        "gateway": "stripe",
        "payment_id": intent,
    }
    assert payload["id"] == request.headers["idempotency-key"] == request.headers["webhook-id"]
    assert request.headers["authorization"] == "Bearer abc"
    assert world.rows("SELECT reference FROM actions WHERE kind = 'order.paid'") == [{"reference": "parcel-1"}]


def test_a_parcel_costs_no_further_read_of_the_gateway(start, target):
    world = start()
    sell(world)
    world.stripe.reset_log()
    order, _ = sell(world)
    assert (target.parcels(order.id), world.stripe.request_count) == (1, 1)


def test_an_order_that_the_plugin_completed_is_sent_too(start, target):
    world = start()
    order = world.store.create_order()
    world.plugin.buy(order.id)
    world.deliver()
    assert (target.parcels(order.id), world.writes()) == (1, [])


def test_only_verified_money_ships(start, target):
    world = start()
    world.store.create_order(status="processing", payment_method="cod")
    world.store.payment_complete(world.store.create_order(payment_method="bacs").id, "")
    world.store.payment_complete(world.store.create_order("0.00").id, "")
    short = world.store.create_order()
    world.stripe.pay(world.payment(short, 100))
    world.store.payment_complete(short.id, "")
    world.reconcile()
    world.wait(HOUR)
    assert (target.request_count, world.case_kinds()) == (0, ["wrong_amount"])


def test_a_first_start_ships_no_old_order(unstarted, start, target):
    unstarted.plugin.buy(unstarted.store.create_order().id)
    unstarted.clock.now += HOUR
    start().reconcile()
    assert target.request_count == 0


def test_a_new_target_gets_only_new_orders(world, start, target):
    sell(world)
    world.wait(HOUR)
    start().reconcile()
    order, _ = sell(world)
    assert [action.data["order_id"] for action in target.accepted] == [order.id]


def test_actions_arrive_in_the_order_in_which_they_happened(start, target):
    world = start(actions=EVERYTHING)
    fault = busy(target)
    order, intent = sell(world)
    world.wait(MINUTE)
    world.stripe.refund(intent, 500)
    world.deliver()
    fault.clear()
    world.wait(HOUR)
    dispute = world.stripe.open_dispute(intent)
    world.deliver()
    world.wait(HOUR)
    world.stripe.win_dispute(dispute)
    world.deliver()
    assert target.got(order.id) == ["order.paid", "refund.recorded", "dispute.opened", "order.held", "dispute.closed"]
    assert (target.accepted[1].data["amount"], target.accepted[4].data["outcome"]) == ("5.00", "won")


@pytest.mark.parametrize(
    "change",
    [
        lambda world, order, intent: world.stripe.refund(intent, 2000),
        lambda world, order, intent: world.stripe.open_dispute(intent),
        lambda world, order, intent: world.store.set_status(order.id, "cancelled"),
        lambda world, order, intent: world.store.delete(order.id),
    ],
    ids=["refunded", "disputed", "cancelled", "deleted"],
)
def test_a_parcel_that_has_not_left_is_withheld_even_if_no_webhook_tells(start, target, change):
    world = start()
    fault = busy(target)
    order, intent = sell(world)
    world.wait(5 * MINUTE)
    change(world, order, intent)
    fault.clear()
    world.wait(HOUR)
    assert (target.accepted, world.outages()) == ([], {})
    assert world.rows("SELECT state FROM actions WHERE kind = 'order.paid'") == [{"state": "withheld"}]


def test_a_withheld_parcel_leaves_once_the_dispute_is_won(start, target):
    world = start()
    target.fail(503)
    order, intent = sell(world)
    dispute = world.stripe.open_dispute(intent)
    world.deliver()
    world.wait(DAY)
    assert target.parcels(order.id) == 0
    world.stripe.win_dispute(dispute)
    world.deliver()
    assert target.parcels(order.id) == 1


def test_a_cleared_parcel_waits_for_news_that_has_just_come_in(start, target):
    world = start()
    order, intent = world.paid_order()
    for event in world.stripe.take_events():
        world.post(world.stripe.delivery(event))
    while world.engine.step():
        pass
    world.stripe.open_dispute(intent)
    for event in world.stripe.take_events():
        world.post(world.stripe.delivery(event))
    while world.engine.courier.step("courier"):
        pass
    world.wait(HOUR)
    assert (order.status, target.request_count) == ("on-hold", 0)


def test_nothing_leaves_while_paused_and_all_of_it_does_on_resuming(start, target):
    world = start()
    commands.pause(world.ctx)
    orders = [world.store.create_order() for _ in range(3)]
    intents = [world.plugin.buy(order.id) for order in orders]
    world.deliver()
    world.wait(DAY)
    assert target.request_count == 0
    world.stripe.refund(intents[1], 2000)
    commands.resume(world.ctx)
    world.settle()
    assert [target.parcels(order.id) for order in orders] == [1, 0, 1]


@pytest.mark.parametrize("status", [301, 307, 400, 401, 404, 408, 422, 429, 503])
def test_a_refusal_is_tried_again_with_the_same_key_and_bytes(start, target, status):
    world = start()
    target.fail(status, headers={"Location": f"{target.url}/elsewhere"}, times=2)
    order, _ = sell(world)
    world.wait(HOUR)
    tries = [(request.path, request.headers["idempotency-key"], request.body) for request in target.requests()]
    assert (len(tries), len(set(tries)), target.parcels(order.id), world.cases()) == (3, 1, 1, [])


def test_a_refused_connection_is_tried_again(start, target):
    world, port = start(), int(target.url.rpartition(":")[2])
    target.stop()
    order, _ = sell(world)
    assert "cannot be reached" in world.outages()["target:courier"]
    target.start(port)
    world.wait(MINUTE)
    assert (target.parcels(order.id), world.cases(), world.outages()) == (1, [], {})


def test_retry_after_is_honoured(start, target):
    world = start()
    target.fail(429, headers={"Retry-After": "1800"})
    sell(world)
    sell(world)
    world.wait(29 * MINUTE)
    assert target.request_count == 1
    world.wait(2 * MINUTE)
    assert len(target.accepted) == 2


def test_one_order_that_the_target_rejects_ends_as_a_case_and_delays_no_other(start, target):
    world = start()
    bad, _ = world.paid_order()
    rejects = target.intercept(
        lambda request, step: Reply(422) if request.json()["data"]["order_id"] == bad.id else step(request), times=None
    )
    world.deliver()
    world.wait(HOUR)
    assert (target.parcels(sell(world)[0].id), world.outages()) == (1, {})
    world.wait(DAY)
    assert world.case_kinds() == ["gave_up"]
    assert sum("HTTP 422" in str(note) for note in bad.api_notes) == 1
    rejects.clear()
    world.choose("retry")
    assert (target.parcels(bad.id), world.cases()) == (1, [])


def test_a_refund_closes_the_case_of_a_parcel_that_never_left(start, target):
    world = start()
    target.fail(422, times=None)
    _, intent = sell(world)
    world.wait(DAY)
    assert world.case_kinds() == ["gave_up"]
    world.stripe.refund(intent, 2000)
    world.deliver()
    assert world.cases() == []


def test_a_dead_target_is_probed_gently_delays_no_other_and_gets_everything_afterwards(unstarted, target):
    world = unstarted
    with Target(world.clock) as books:
        world.settings["targets"] = {"courier": target.settings(), "books": books.settings()}
        world.restart()
        fault = busy(target)
        orders = [world.paid_order()[0] for _ in range(60)]
        world.reconcile()
        assert len(books.accepted) == 60
        world.stripe.reset_log()
        world.wait(3 * HOUR)
        assert target.request_count < 45
        assert world.stripe.request_count <= target.request_count
        world.stripe.reset_log()
        fault.clear()
        world.wait(11 * MINUTE)
    assert [target.parcels(order.id) for order in orders] == [1] * 60
    assert (world.cases(), world.outages()) == ([], {})
    assert world.stripe.request_count <= 60


def test_a_slow_target_has_no_order_checked_over_and_over(start, target):
    world = start()
    commands.pause(world.ctx)
    for _ in range(20):
        world.plugin.buy(world.store.create_order().id)
    world.reconcile()
    world.wait(HOUR)
    target.before(lambda request: setattr(world.clock, "now", world.clock.now + 8), times=None)
    world.stripe.reset_log()
    commands.resume(world.ctx)
    world.settle()
    assert (len(target.accepted), world.stripe.request_count) == (20, 20)


@pytest.mark.parametrize("side", ["store", "stripe"])
def test_while_the_facts_cannot_be_read_parcels_wait_quietly(start, target, side, monkeypatch):
    world = start()
    commands.pause(world.ctx)
    for _ in range(5):
        world.plugin.buy(world.store.create_order().id)
    world.reconcile()
    world.wait(HOUR)
    getattr(world, side).fail(503, times=None)
    commands.resume(world.ctx)
    settle, rounds = world.settle, []
    monkeypatch.setattr(world, "settle", lambda: rounds.append(settle()))
    world.wait(HOUR)
    assert (target.request_count, len(rounds) < 80) == (0, True)
    getattr(world, side).heal()
    world.wait(10 * MINUTE)
    assert (len(target.accepted), world.cases()) == (5, [])


@pytest.mark.parametrize("wrong", [{"headers": {"X-Key": "a\nb"}}, {"headers": {"X-Key": "€"}}])
def test_a_setting_that_cannot_be_sent_loses_no_parcel(start, target, wrong):
    world = start(**wrong)
    order, _ = sell(world)
    assert "not valid" in world.outages()["target:courier"]
    start().wait(MINUTE)
    assert (target.parcels(order.id), world.cases()) == (1, [])


def test_a_removed_targets_parcels_become_cases_and_can_be_sent_once_it_is_back(start, target):
    world = start()
    target.fail(503)
    order, _ = sell(world)
    world.settings["targets"] = {}
    world.restart().wait(HOUR)
    assert (world.case_kinds(), world.outages()) == (["gave_up"], {})
    start().wait(HOUR)
    assert target.parcels(order.id) == 0
    world.choose("retry")
    assert target.parcels(order.id) == 1


@pytest.mark.parametrize(
    ("answer", "kept"),
    [({"id": 77}, "77"), ({"reference": "Ann Lee, 1 High St"}, None), ({"id": "ann@example.com"}, None), ([1], None)],
)
def test_only_an_id_is_kept_of_the_answer(start, target, answer, kept):
    world = start()
    target.lose_reply(Reply(200, json.dumps(answer).encode()))
    sell(world)
    rows = world.rows("SELECT state, reference FROM actions WHERE kind = 'order.paid'")
    assert rows == [{"state": "done", "reference": kept}]


def test_couriers_that_race_send_each_parcel_once(start, target):
    world = start()
    orders = [world.paid_order()[0] for _ in range(12)]
    for event in world.stripe.take_events():
        world.post(world.stripe.delivery(event))
    threads = [threading.Thread(target=world.settle) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    world.wait(MINUTE)
    assert [target.parcels(order.id) for order in orders] == [1] * 12


def test_each_round_of_a_reopened_dispute_is_told_of(start, target):
    a_round = ["dispute.opened", "order.held", "dispute.closed", "order.released"]
    world = start(actions=["order.paid", *a_round])
    order, intent = sell(world)
    dispute = world.stripe.open_dispute(intent)
    for _ in range(2):
        world.deliver()
        world.wait(HOUR)
        world.stripe.win_dispute(dispute)
        world.deliver()
        world.wait(HOUR)
        world.stripe.get(dispute)["status"] = "needs_response"
        world.stripe.emit("charge.dispute.updated", world.stripe.get(dispute))
    assert target.got(order.id) == ["order.paid", *a_round * 2]
