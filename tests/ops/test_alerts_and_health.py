import json
import threading

import pytest
import requests

from sidecar.demo.standin import StandIn
from sidecar.demo.wire import Reply
from sidecar.engine.reconciler import Reconciler
from sidecar.engine.service import HUNG
from sidecar.ops import alerts, upkeep
from sidecar.passwords import hash_password
from tests.shop import DAY, HOUR, MINUTE
from tests.web.owner import disputed


class Phone(StandIn):
    def __init__(self, clock):
        super().__init__(clock, "http://phone.test")
        self.messages = []

    def respond(self, request):
        self.messages.append(json.loads(request.body))
        return Reply.of({})

    @property
    def titles(self):
        return [message["title"].partition(": ")[2] for message in self.messages]


@pytest.fixture
def phone(unstarted):
    with Phone(unstarted.clock) as phone:
        unstarted.settings["alerts"] = {"urls": [phone.url.replace("http", "json")]}
        unstarted.restart()
        yield phone


def serve(shop, seconds, step=5 * MINUTE):
    """What the scheduler and the threads do meanwhile."""
    for _ in range(int(seconds // step)):
        shop.service.reconcile()
        shop.settle()
        shop.service.watch()
        while alerts.step(shop.ctx):
            pass
        shop.wait(step)


def test_a_case_is_alerted_once_and_names_shop_order_and_amount(unstarted, phone):
    order, _ = unstarted.paid_order(status="cancelled")
    unstarted.deliver()
    serve(unstarted, 2 * DAY, step=6 * HOUR)
    [message] = phone.messages
    assert message["title"] == f"{unstarted.store.name}: Money for a cancelled order"
    assert f"order {order.number}" in message["message"]
    assert "20.00 EUR" in message["message"]


@pytest.mark.parametrize("public_url", ["https://shop.example/sidecar", None])
def test_alerts_link_to_their_case_or_order(unstarted, phone, public_url):
    shop = unstarted
    shop.settings["public_url"] = public_url
    cancelled, _ = shop.restart().paid_order(status="cancelled")
    shop.deliver()
    stuck, _ = shop.paid_order()
    shop.store.fail(500, method="POST", path=f"orders/{stuck.id}$", times=None)
    shop.deliver()
    serve(shop, HOUR, step=20 * MINUTE)
    in_wp_admin = [f"{shop.store.url}/wp-admin/post.php?post={order.id}&action=edit" for order in (cancelled, stuck)]
    expected = [f"{public_url}/cases/1", f"{public_url}/timeline/2"] if public_url else in_wp_admin
    assert [message["message"].split()[-1] for message in phone.messages] == expected


@pytest.mark.parametrize("meanwhile", ["nothing", "answered", "won", "dismissed"])
def test_a_dispute_that_still_needs_an_answer_gets_one_reminder_in_time(unstarted, phone, meanwhile):
    shop = unstarted
    dispute = disputed(shop)
    serve(shop, 5, step=5)
    [case] = shop.cases()
    if meanwhile == "dismissed":
        shop.choose("dismiss")
    elif meanwhile != "nothing":
        (shop.stripe.win_dispute if meanwhile == "won" else shop.stripe.answer_dispute)(dispute)
        shop.deliver()
    for hours_left, reminders in ((49, 0), (47, 1), (1, 1)):
        shop.clock.now = case.deadline - hours_left * HOUR
        shop.restart()
        serve(shop, 5, step=5)
        expected = ["a dispute must be answered within 47 hours"] * reminders * (meanwhile in ("nothing", "dismissed"))
        assert phone.titles == ["Dispute", *expected]


def test_a_flood_of_cases_is_a_digest(unstarted, phone):
    for _ in range(30):
        unstarted.paid_order(status="cancelled")
        unstarted.deliver()
        serve(unstarted, 5, step=5)
    serve(unstarted, HOUR)
    assert phone.titles == ["Money for a cancelled order", "29 cases need you"]


def test_a_day_down_is_one_alert_and_its_end_another_and_a_blip_is_none(unstarted, phone):
    shop = unstarted
    for seconds, step in ((2 * MINUTE, MINUTE), (DAY, HOUR)):
        assert phone.titles == []
        shop.store.down = True
        order, _ = shop.paid_order()
        shop.deliver()
        serve(shop, seconds, step)
        shop.store.down = False
        serve(shop, HOUR)
        assert order.completions == 1
    assert phone.titles == ["work is paused", "work has resumed"]


@pytest.mark.parametrize(
    ("sent", "cause"),
    [(None, "deleted or disabled"), ({"secrets": ["whsec_other"]}, "webhook secret"), ({"at": 1}, "clock")],
)
def test_payments_without_webhooks_are_one_alert_that_names_the_cause(unstarted, phone, sent, cause):
    shop = unstarted
    for _ in range(3):
        order, _ = shop.paid_order()
        for event in shop.stripe.take_events() if sent else ():
            shop.post(shop.stripe.delivery(event, **sent))
        serve(shop, HOUR)
        assert order.completions == 1
    assert phone.titles == ["webhooks have stopped"]
    assert cause in phone.messages[0]["message"]


def test_junk_and_ordinary_sales_page_nobody(unstarted, phone):
    shop = unstarted
    for _ in range(3):
        shop.plugin.buy(shop.store.create_order().id)
        shop.deliver()
        shop.wait(MINUTE)
        shop.post(shop.stripe.sign(b"{}", secrets=["whsec_guess"]))
        serve(shop, HOUR)
    assert phone.messages == []


def test_an_authorisation_about_to_lapse_is_alerted_in_time(unstarted, phone):
    unstarted.stripe.authorise(unstarted.payment(unstarted.store.create_order()))
    unstarted.deliver()
    serve(unstarted, 6 * DAY, step=6 * HOUR)
    assert phone.titles == ["Authorisation about to lapse"]


def test_work_that_keeps_failing_is_alerted_when_old_and_again_when_its_retries_are_used_up(unstarted, phone):
    order, _ = unstarted.paid_order()
    unstarted.store.fail(500, method="POST", path=f"orders/{order.id}$", times=None)
    unstarted.deliver()
    serve(unstarted, 8 * HOUR, step=20 * MINUTE)
    assert phone.titles == ["work is getting old", "The sidecar has stopped trying"]


def test_an_alert_that_cannot_be_sent_is_sent_later(unstarted, phone):
    assert alerts.send_test(unstarted.ctx.config)
    phone.down = True
    assert not alerts.send_test(unstarted.ctx.config)
    unstarted.paid_order(status="cancelled")
    unstarted.deliver()
    serve(unstarted, 20 * MINUTE)
    phone.down = False
    serve(unstarted, 20 * MINUTE)
    assert phone.titles == ["test alert", "Money for a cancelled order"]


def healthz(shop):
    reply = requests.get(f"{shop.url}/healthz")
    return reply.status_code, [name for name, ok in reply.json()["checks"].items() if not ok]


def test_health_notices_a_stale_reconciliation_and_tells_a_wrong_secret_from_a_wrong_clock(shop):
    assert healthz(shop) == (200, [])
    shop.clock.now += HOUR
    assert healthz(shop) == (503, ["reconciliation"])
    shop.reconcile()
    shop.post(shop.stripe.sign(b"{}", at=1))
    for _ in range(2):
        shop.post(shop.stripe.sign(b"{}", secrets=["whsec_other"]))
    assert healthz(shop) == (200, [])
    assert requests.get(f"{shop.url}/healthz").json()["refused_deliveries"] == {
        "stripe:clock": 1,
        "stripe:signature": 2,
    }


def test_a_hung_worker_shows_in_health_and_delays_no_acknowledgement(shop):
    hung, released = threading.Event(), threading.Event()
    shop.stripe.before(lambda _: (hung.set(), released.wait()), path="payment_intents/", times=None)
    shop.reconcile()
    shop.service.start()
    try:
        _, intent = shop.paid_order()
        shop.post(shop.stripe.delivery(shop.stripe.last_event("payment_intent.succeeded", intent)))
        assert hung.wait(20)
        shop.clock.now += HUNG + 1
        assert healthz(shop) == (503, ["workers"])
        assert shop.post(shop.stripe.delivery(shop.stripe.last_event("charge.succeeded"))).status_code == 200
    finally:
        released.set()
        shop.service.stop()


def test_metrics_are_closed_without_the_password(unstarted):
    shop = unstarted.restart()
    assert requests.get(f"{shop.url}/metrics").status_code == 403
    shop.settings["dashboard"] = {"password_hash": hash_password("correct horse")}
    shop.restart().paid_order(status="cancelled")
    shop.reconcile()
    shop.store.down = True
    shop.paid_order()
    shop.deliver()
    shop.clock.now += 90
    assert requests.get(f"{shop.url}/metrics", auth=("", "wrong")).status_code == 401
    lines = requests.get(f"{shop.url}/metrics", auth=("", "correct horse")).text.splitlines()
    for figure in ("open_cases 1.0", "queue_depth 2.0", "oldest_work_age_seconds 90.0", 'outage{service="store"} 1.0'):
        assert f"woo_sidecar_{figure}" in lines


def test_pruning_keeps_what_open_cases_need_and_allows_no_second_effect(shop):
    (order, intent), (cancelled, its_intent) = shop.paid_order(), shop.paid_order(status="cancelled")
    shop.stripe.pay(shop.stripe.create_payment(2000, "eur", {"till": "1"}))
    shop.stripe.refund(shop.paid_order()[1])
    shop.deliver()
    success = shop.stripe.last_event("payment_intent.succeeded", intent)
    shop.store.edit(order.id, total="99.00")
    shop.clock.now += 91 * DAY
    upkeep.prune_daily(shop.ctx)
    assert shop.rows("SELECT DISTINCT ref FROM events") == [{"ref": its_intent}]
    assert shop.rows("SELECT DISTINCT o.id FROM history JOIN orders o ON ref = order_ref") == [{"id": cancelled.id}]
    assert shop.rows("SELECT * FROM payments WHERE verdict = 'foreign'") == []
    shop.store.reset_log()
    shop.deliver(success)
    Reconciler(shop.ctx).period(shop.clock.now - 100 * DAY, asked=True)
    shop.settle()
    assert (shop.store.requests("POST"), shop.case_kinds()) == ([], ["paid_after_cancel"])


def test_an_alert_waits_for_its_address_to_be_mended_and_health_says_so(unstarted, phone):
    shop = unstarted
    phone.down = True
    shop.paid_order(status="cancelled")
    shop.deliver()
    serve(shop, HOUR, step=10 * MINUTE)
    assert healthz(shop) == (503, ["alerts"])
    phone.down = False
    shop.settings["alerts"]["urls"][0] += "/mended"
    serve(shop.restart(), HOUR, step=10 * MINUTE)
    assert phone.titles == ["Money for a cancelled order"]


def test_an_alert_whose_sender_cannot_start_is_tried_again_soon(unstarted, phone, monkeypatch):
    unstarted.paid_order(status="cancelled")
    unstarted.deliver()
    with monkeypatch.context() as broken:
        broken.setattr("sys.executable", str(unstarted.folder / "no-python"))
        serve(unstarted, MINUTE, step=MINUTE)
    assert phone.messages == []
    serve(unstarted, MINUTE, step=MINUTE)
    assert len(phone.messages) == 1


@pytest.mark.parametrize("obstacle", ["another outage", "a list that fails"])
def test_work_is_said_to_have_resumed_only_when_it_has(unstarted, phone, obstacle):
    shop = unstarted
    shop.stripe.down = True
    shop.paid_order()
    serve(shop, 20 * MINUTE)
    shop.stripe.down = False
    if obstacle == "another outage":
        shop.store.down = True
    else:
        shop.store.intercept(
            lambda request, step: Reply(503) if "modified_after" in request.target else step(request), times=None
        )
    serve(shop, 30 * MINUTE)
    assert ("work is paused" in phone.titles, "work has resumed" in phone.titles) == (True, False)
    shop.store.heal()
    shop.store.down = False
    serve(shop, 30 * MINUTE)
    assert phone.titles[-1] == "work has resumed"
