import sqlite3
import threading

import pytest

from sidecar.demo.wire import Reply
from sidecar.engine import commands
from sidecar.fulfilment import claims, target_client
from tests.fulfilment.conftest import EVERYTHING, sell
from tests.shop import DAY, HOUR, MINUTE, Killed

SAFEGUARDS = pytest.mark.parametrize("safeguard", [{"deduplicates_hours": 24}, {"lookup": True}], ids=str)


@pytest.mark.parametrize("status", [None, 302, 303, 409, 500, 502, 504])
def test_by_default_what_may_have_arrived_becomes_a_case_and_is_not_sent_again(start, target, status):
    shop = start()
    target.lose_reply(status and Reply(status, headers={"Location": "/actions"}))
    order, _ = sell(shop)
    shop.restart().wait(DAY)
    shop.reconcile()
    [case] = shop.cases()
    assert (case.kind, target.request_count, target.parcels(order.id)) == ("delivery_unknown", 1, 1)
    assert all(part in case.text for part in ("this order has reached courier", target.accepted[0].key))
    assert sum("It is not known whether" in str(note) for note in order.api_notes) == 1


def test_an_answer_that_comes_too_late_is_unknown(start, target):
    shop, given_up = start(timeout_seconds=0.05), threading.Event()
    target.after(lambda request: given_up.wait(5))
    sell(shop)
    given_up.set()
    [case] = shop.cases()
    assert "did not answer in time" in case.text


@pytest.mark.parametrize(("choice", "parcels"), [("sent", 0), ("dismiss", 0), ("send_again", 1)])
def test_later_actions_wait_for_the_persons_answer(start, target, choice, parcels):
    shop = start(actions=EVERYTHING)
    target.drop()
    order, intent = sell(shop)
    shop.stripe.refund(intent, 500)
    shop.deliver()
    shop.wait(HOUR)
    assert target.accepted == []
    shop.choose(choice)
    shop.reconcile()
    assert (target.got(order.id), shop.cases()) == (["order.paid"] * parcels + ["refund.recorded"], [])


def test_send_again_does_not_ship_an_order_refunded_meanwhile(start, target):
    shop = start()
    target.drop()
    _, intent = sell(shop)
    shop.wait(HOUR)
    shop.stripe.refund(intent, 2000)
    shop.choose("send_again")
    shop.wait(HOUR)
    assert (target.accepted, shop.cases()) == ([], [])


@SAFEGUARDS
@pytest.mark.parametrize("fault", ["lose_reply", "drop"])
def test_with_a_safeguard_a_broken_connection_ends_in_one_parcel_and_no_case(start, target, safeguard, fault):
    shop = start(**safeguard)
    getattr(target, fault)(method="POST", times=2)
    order, _ = sell(shop)
    shop.wait(HOUR)
    assert (target.parcels(order.id), shop.cases()) == (1, [])
    assert len({(post.headers["idempotency-key"], post.body) for post in target.requests("POST")}) == 1
    assert shop.rows("SELECT reference FROM deliveries") == [{"reference": "parcel-1"}]


def test_a_key_is_not_sent_again_once_the_target_has_forgotten_it(start, target):
    shop = start(deduplicates_hours=1)
    target.lose_reply()
    order, _ = sell(shop)
    fault = target.fail(503, times=None)  # later refusals say nothing about the first try
    shop.wait(HOUR)
    fault.clear()
    shop.wait(HOUR)
    assert (target.parcels(order.id), shop.case_kinds()) == (1, ["delivery_unknown"])


@pytest.mark.parametrize(("lookup", "kinds"), [(False, ["delivery_unknown"]), (True, [])])
def test_an_unknown_parcel_is_not_repeated_after_a_refund(start, target, lookup, kinds):
    shop = start(deduplicates_hours=24, lookup=lookup)
    target.drop()
    _, intent = sell(shop)
    shop.stripe.refund(intent, 2000)
    shop.deliver()
    shop.wait(HOUR)
    assert (target.accepted, shop.case_kinds()) == ([], kinds)


def test_a_503_from_a_proxy_that_gave_up_waiting_is_no_refusal(start, target):
    shop = start()
    target.lose_reply(Reply(503))
    target.before(lambda request: setattr(shop.clock, "now", shop.clock.now + 15))
    order, _ = sell(shop)
    shop.wait(HOUR)
    assert (target.parcels(order.id), shop.case_kinds()) == (1, ["delivery_unknown"])


def test_a_lookup_is_not_believed_while_the_request_may_still_land(start, target):
    shop = start(lookup=True)
    target.fail(504)
    order, _ = sell(shop)
    shop.wait(2 * MINUTE)
    target.respond(target.requests("POST")[0])
    shop.wait(HOUR)
    assert (target.parcels(order.id), len(target.requests("POST")), shop.cases()) == (1, 1, [])


@pytest.mark.parametrize(("status", "body"), [(404, "Not found"), (200, "<h1>Log in</h1>"), (500, '{"found": false}')])
def test_a_lookup_that_does_not_say_ends_as_a_case(start, target, status, body):
    shop = start(lookup=True)
    target.lose_reply()
    target.fail(status, body, method="GET", times=None)
    order, _ = sell(shop)
    shop.wait(DAY)
    assert (target.parcels(order.id), shop.case_kinds()) == (1, ["delivery_unknown"])


@pytest.mark.parametrize(
    ("safeguard", "kind"), [({"deduplicates_hours": 72}, "delivery_unknown"), ({"lookup": True}, "gave_up")]
)
def test_a_target_that_always_fails_is_not_tried_for_ever(start, target, safeguard, kind):
    shop = start(**safeguard)
    target.fail(500, method="POST", times=None)
    sell(shop)
    shop.wait(DAY)
    assert (len(target.requests("POST")), shop.case_kinds()) == (12, [kind])


def test_a_target_that_drops_everything_does_not_turn_every_order_into_a_case(start, target):
    shop = start()
    target.down = True
    for _ in range(30):
        shop.paid_order()
    shop.reconcile()
    assert (len(shop.cases()), list(shop.outages())) == (3, ["target:courier"])
    target.down = False
    shop.wait(MINUTE)
    assert len(target.accepted) == 27


@pytest.mark.parametrize("safeguard", [{}, {"deduplicates_hours": 24}, {"lookup": True}], ids=str)
@pytest.mark.parametrize("arrives", [False, True])
def test_killed_around_the_request(start, target, monkeypatch, safeguard, arrives):
    shop, send = start(**safeguard), target_client.send

    def dies(*arguments):
        if arrives:
            send(*arguments)
        raise Killed

    with monkeypatch.context() as patch:
        patch.setattr(target_client, "send", dies)
        with pytest.raises(Killed):
            sell(shop)
    shop.restart().wait(HOUR)
    assert (len(target.accepted), shop.case_kinds()) == ((1, []) if safeguard else (arrives, ["delivery_unknown"]))
    assert shop.rows("SELECT * FROM state WHERE key = 'gap_until'") == []


@pytest.mark.parametrize("has_claimed", [False, True])
def test_a_courier_that_stalls_past_its_lease_sends_and_commits_nothing(start, target, monkeypatch, has_claimed):
    shop, take = start(lookup=True), claims.take

    def stalls(*arguments):
        monkeypatch.undo()
        claimed = take(*arguments) if has_claimed else None
        shop.wait(HOUR)
        return claimed or take(*arguments)

    monkeypatch.setattr(claims, "take", stalls)
    order, _ = sell(shop)
    shop.wait(HOUR)
    assert (target.parcels(order.id), shop.cases()) == (1, [])


def test_no_lookup_is_made_while_paused(start, target):
    shop = start(lookup=True)
    target.lose_reply()
    sell(shop)
    commands.pause(shop.ctx)
    shop.wait(HOUR)
    assert target.request_count == 1


def test_an_answer_heard_while_the_database_takes_no_commits_is_not_lost(start, target):
    shop = start()
    with shop.ctx.ledger.write() as writer:
        target.after(lambda request: writer.execute("PRAGMA query_only = ON"))
    with pytest.raises(sqlite3.OperationalError):
        sell(shop)
    writer.execute("PRAGMA query_only = OFF")
    shop.settle()
    shop.wait(HOUR)
    assert (len(target.accepted), shop.cases()) == (1, [])


def test_an_outage_does_not_last_while_only_a_person_is_waited_for(start, target):
    shop = start(actions=EVERYTHING)
    target.fail(504, times=3)
    for _ in range(3):
        _, intent = sell(shop)
    shop.stripe.refund(intent, 500)
    shop.deliver()
    shop.wait(HOUR)
    assert (shop.case_kinds(), shop.outages()) == (["delivery_unknown"] * 3, {})
