import contextlib
import json
import socket
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
import requests

from sidecar.demo.wire import Delivery
from sidecar.engine.reconciler import Reconciler
from sidecar.web.server import LARGEST_BODY
from tests.processes import until
from tests.shop import HOUR, MINUTE
from tests.standins.stripe import Stripe


def succeeded(shop, intent):
    return shop.stripe.last_event("payment_intent.succeeded", intent)


def test_one_event_fifty_times_at_once_during_a_reconciliation_completes_the_order_once(shop):
    order, intent = shop.paid_order()
    shop.store.write_seconds = 0.02  # wide enough for two writers to complete it twice
    events = [succeeded(shop, intent), shop.stripe.last_event("charge.succeeded", intent)]
    deliveries = [shop.stripe.delivery(event) for event in [events[0]] * 50 + [events[1]]]
    url, finished = f"{shop.url}/webhooks/stripe", threading.Event()

    def work():
        while not finished.is_set():
            Reconciler(shop.ctx).scheduled()
            shop.engine.step()

    with ThreadPoolExecutor(19) as pool:
        workers = [pool.submit(work) for _ in range(3)]
        statuses = list(pool.map(lambda d: requests.post(url, d.body, headers=d.headers).status_code, deliveries))
        finished.set()
        for worker in workers:
            worker.result()
    shop.wait(MINUTE)
    assert set(statuses) == {200}
    stored = {row["id"]: row["deliveries"] for row in shop.rows("SELECT * FROM events")}
    assert stored == {events[0]["id"]: 50, events[1]["id"]: 1}
    assert (order.status, order.completions, order.stock_taken, len(order.api_notes)) == ("processing", 1, 1, 1)
    assert len(order.customer_emails) == 1


def test_a_decline_that_arrives_after_the_success_writes_nothing(shop):
    order = shop.store.create_order()
    intent = shop.payment(order)
    shop.stripe.decline(intent)
    late = shop.stripe.take_events()
    shop.stripe.pay(intent)
    shop.deliver()
    shop.store.reset_log()
    shop.deliver(*late)
    assert (order.status, shop.store.requests("POST")) == ("processing", [])


def test_an_event_that_the_gateway_contradicts_waits_and_then_becomes_a_case(shop):
    order = shop.store.create_order()
    intent = shop.payment(order)
    shop.deliver(shop.stripe.emit("payment_intent.succeeded", shop.stripe.get(intent)))
    assert (order.status, shop.cases()) == ("pending", [])
    assert any("said that" in row["text"] for row in shop.rows("SELECT text FROM history"))
    shop.wait(HOUR)
    assert (order.status, shop.case_kinds()) == ("pending", ["contradicted"])
    shop.stripe.pay(intent)
    shop.wait(HOUR)
    assert (order.status, shop.cases()) == ("processing", [])


def resigned(delivery, header):
    return Delivery(delivery.body, {"Stripe-Signature": header} if header else {})


BAD = {
    "wrong secret": (lambda s, e: s.delivery(e, secrets=["whsec_other"]), "signature"),
    "no header": (lambda s, e: resigned(s.delivery(e), None), "malformed"),
    "garbled header": (lambda s, e: resigned(s.delivery(e), "t,v1"), "signature"),
    "old": (lambda s, e: s.delivery(e, at=s.clock() - 6 * MINUTE), "clock"),
    "ahead": (lambda s, e: s.delivery(e, at=s.clock() + 6 * MINUTE), "clock"),
    "not UTF-8": (lambda s, e: s.sign(b"\xff\xfe{}"), "malformed"),
    "non-ASCII signature": (lambda s, e: resigned(s.delivery(e), "t=1,v1=é"), "malformed"),
    "a list": (lambda s, e: s.sign(b"[]"), "malformed"),
    "empty": (lambda s, e: s.sign(b"{}"), "malformed"),
    "not JSON": (lambda s, e: s.sign(b"paid"), "malformed"),
    "no object": (lambda s, e: s.sign(json.dumps(s.event_body(e) | {"data": None}).encode()), "malformed"),
    "deeply nested": (lambda s, e: s.sign(b'{"x":' + b"[" * 200_000), "malformed"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_delivery_is_refused_by_cause_and_not_stored(shop, name):
    order, intent = shop.paid_order()
    make, cause = BAD[name]
    reply = shop.post(make(shop.stripe, succeeded(shop, intent)))
    shop.settle()
    assert (reply.status_code, bool(reply.json()["error"])) == (400, True)
    assert list(shop.engine.receiver.rejected) == [("stripe", cause)]
    assert (order.status, shop.rows("SELECT * FROM events")) == ("pending", [])


@pytest.mark.parametrize("secrets", [["whsec_old"], ["whsec_new"], ["whsec_unknown", "whsec_new"]])
def test_both_secrets_work_during_a_rotation(unstarted, secrets):
    unstarted.settings["stripe"]["webhook_secrets"] = ["whsec_old", "whsec_new"]
    shop = unstarted.restart()
    order, intent = shop.paid_order()
    assert shop.post(shop.stripe.delivery(succeeded(shop, intent), secrets=secrets)).status_code == 200
    shop.settle()
    assert order.status == "processing"


@pytest.mark.parametrize(
    ("change", "cause"), [({"livemode": True}, "other_mode"), ({"account": "acct_other"}, "other_account")]
)
def test_an_event_of_another_mode_or_account_is_counted_and_has_no_effect(shop, change, cause):
    order, intent = shop.paid_order()
    body = shop.stripe.event_body(succeeded(shop, intent))
    assert shop.post(shop.stripe.sign(json.dumps(body | change).encode())).status_code == 200
    shop.settle()
    assert (order.status, shop.rows("SELECT ignored FROM events")) == ("pending", [{"ignored": cause}])
    shop.deliver(succeeded(shop, intent))  # the same id does not shadow our own event
    assert order.status == "processing"


def test_an_event_that_names_our_own_account_is_ours(shop):
    shop.settle()
    order, intent = shop.paid_order()
    body = shop.stripe.event_body(succeeded(shop, intent)) | {"account": shop.stripe.account}
    shop.post(shop.stripe.sign(json.dumps(body).encode()))
    shop.settle()
    assert order.status == "processing"


@pytest.mark.parametrize("shape", ["2020", "current", "thin"])
@pytest.mark.parametrize("kind", ["payment_intent.succeeded", "charge.succeeded"])
def test_every_shape_of_event_gives_the_same_result(shop, shape, kind):
    order, intent = shop.paid_order()
    assert shop.post(shop.stripe.delivery(shop.stripe.last_event(kind, intent), shape=shape)).status_code == 200
    shop.settle()
    assert (order.status, order.completions) == ("processing", 1)


def first_line(shop, request):
    with socket.create_connection(("127.0.0.1", urlsplit(shop.url).port), timeout=10) as connection:
        with contextlib.suppress(ConnectionError):
            connection.sendall(b"POST /webhooks/stripe HTTP/1.1\r\nHost: shop\r\n" + request)
        return connection.recv(100).partition(b"\r\n")[0]


def test_a_body_past_the_limit_is_refused_before_it_has_all_been_sent(shop):
    assert b"413" in first_line(shop, b"Content-Length: 900000000\r\n\r\n")
    endless = b"Transfer-Encoding: chunked\r\n\r\n%x\r\n" % (10 * LARGEST_BODY) + b" " * (LARGEST_BODY + 1)
    assert b"413" in first_line(shop, endless)
    assert b"431" in first_line(shop, b"X-Padding: " + b"x" * 70_000)


@pytest.mark.parametrize("fault", ["locked", "read-only", "full"])
def test_a_database_that_cannot_commit_answers_503_and_recovers(shop, fault):
    order, intent = shop.paid_order()
    writer = shop.ctx.ledger._writer
    writer.execute("PRAGMA busy_timeout = 10")
    other = sqlite3.connect(shop.ctx.ledger.path, isolation_level=None)
    if fault == "full":
        fill = "INSERT INTO state VALUES ('filler', hex(zeroblob(99999)))"
        writer.execute(f"CREATE TRIGGER fill BEFORE INSERT ON events BEGIN {fill}; END")
        writer.execute("PRAGMA max_page_count = 1")
    elif fault == "locked":
        other.execute("BEGIN IMMEDIATE")
    else:
        writer.execute("PRAGMA query_only = ON")
    delivery = shop.stripe.delivery(succeeded(shop, intent))
    assert shop.post(delivery).status_code == 503
    assert shop.rows("SELECT * FROM events") == shop.rows("SELECT * FROM work") == []
    other.close()
    writer.executescript("PRAGMA query_only = OFF; PRAGMA max_page_count = 100000")
    assert shop.post(delivery).status_code == 200
    shop.settle()
    assert order.status == "processing"


def test_webhooks_that_arrive_during_a_commit_share_the_next_and_none_is_acknowledged_before(shop, monkeypatch):
    receiver, commits = shop.engine.receiver, []
    store = receiver.store
    monkeypatch.setattr(receiver, "store", lambda group: commits.append(len(group)) or store(group))
    first, *others = [shop.stripe.delivery(succeeded(shop, shop.paid_order()[1])) for _ in range(9)]
    url = f"{shop.url}/webhooks/stripe"
    with ThreadPoolExecutor(9) as pool:
        with shop.ctx.ledger.write():
            answers = [pool.submit(requests.post, url, first.body, headers=first.headers)]
            until(lambda: commits, "the first commit to begin")
            answers += [pool.submit(requests.post, url, other.body, headers=other.headers) for other in others]
            until(lambda: len(receiver._waiting) == len(others), "the others to arrive")
            assert not any(answer.done() for answer in answers)
        assert {answer.result().status_code for answer in answers} == {200}
    assert (commits, len(shop.rows("SELECT * FROM events"))) == ([1, 8], 9)


def test_a_commit_that_hangs_answers_503_and_shows_in_health(shop, monkeypatch):
    order, intent = shop.paid_order()
    delivery = shop.stripe.delivery(succeeded(shop, intent))
    with shop.ctx.ledger.write(), monkeypatch.context() as patch:
        patch.setattr("sidecar.engine.receiver.LONGEST_COMMIT", 0.05)
        assert [shop.post(delivery).status_code for _ in range(3)] == [503] * 3
        assert requests.get(f"{shop.url}/healthz").json()["checks"]["database"] is False
    assert shop.post(delivery).status_code == 200
    shop.settle()
    assert (order.status, order.completions) == ("processing", 1)


@pytest.mark.parametrize("size", [100_000, LARGEST_BODY])
def test_a_large_event_is_taken(shop, size):
    order, intent = shop.paid_order()
    body = json.dumps(shop.stripe.event_body(succeeded(shop, intent))).encode()
    assert shop.post(shop.stripe.sign(body.ljust(size))).status_code == 200
    shop.settle()
    assert order.status == "processing"


def test_events_are_received_while_stripe_and_the_store_are_down_from_the_start(unstarted):
    unstarted.store.down = unstarted.stripe.down = True
    shop = unstarted.restart()
    order, _ = shop.paid_order()
    shop.deliver()
    assert shop.outages().keys() == {"store", "stripe"}
    shop.store.down = shop.stripe.down = False
    shop.wait(MINUTE)
    assert (order.status, shop.outages()) == ("processing", {})


def test_a_key_of_another_account_pauses_the_work_and_says_so(shop):
    shop.settle()
    with Stripe(shop.clock, account="acct_other") as other:
        other.add_key("rk_test_other")
        shop.settings["stripe"] |= {"api_key": "rk_test_other", "api_base": other.url}
        shop.restart().settle()
    assert "acct_other" in shop.outages()["stripe"]
