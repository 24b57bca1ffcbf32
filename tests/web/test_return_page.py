import html
import re
import sqlite3
from unittest.mock import Mock

import pytest

from sidecar.engine.visits import BURST
from sidecar.ledger import orders
from tests.fulfilment.conftest import sell
from tests.shop import DAY, HOUR, MINUTE


def visit(shop, order_id, key, form=".json", **query):
    return shop.session.get(f"{shop.url}/return/{order_id}{form}", params={"key": key, **query})


def status(shop, order):
    """What a page that polls shows, once the work that it asked for is done."""
    visit(shop, order.id, order.key)
    shop.settle()
    return visit(shop, order.id, order.key).json()["status"]


def links(page):
    return [html.unescape(address) for address in re.findall(r'href="([^"]*)"', page.text)]


def settled_page(shop, order):
    for _ in range(2):
        visit(shop, order.id, order.key, "")
        shop.settle()
    return visit(shop, order.id, order.key, "")


def pay_url(shop, order):
    return f"{shop.store.url}/checkout/order-pay/{order.id}/?pay_for_order=true&key={order.key}"


def declined(shop, **fields):
    order = shop.store.create_order(**fields)
    shop.stripe.decline(intent := shop.payment(order))
    shop.deliver()
    return order, intent


def dump(shop):
    return "\n".join(shop.ctx.ledger.read().conn.iterdump())


def test_status_success_a_hundred_times_pays_nothing(shop):
    order = shop.store.create_order()
    intent = shop.payment(order)
    shop.stripe.require_3ds(intent)
    shop.reconcile()
    shop.stripe.reset_log()
    for _ in range(100):
        page = visit(shop, order.id, order.key, "", status="success", payment_intent=intent)
        assert "still being confirmed" in page.text
        shop.settle()
    assert (order.status, shop.writes(), shop.stripe.request_count) == ("pending", [], 1)


def test_it_tells_the_state_and_nothing_else(shop):
    order, intent = sell(shop)
    shop.store.reset_log()
    page, answer = visit(shop, order.id, order.key, ""), visit(shop, order.id, order.key)
    assert (answer.json(), shop.store.request_count) == ({"status": "confirmed"}, 0)
    assert "is confirmed" in page.text
    assert not any(part in page.text for part in ("20.00", intent, order.key, "refresh", "href", "src="))
    for response in (page, answer):
        assert response.headers["Access-Control-Allow-Origin"] == "*"
        assert (response.headers["Cache-Control"], response.headers["Referrer-Policy"]) == ("no-store", "no-referrer")
        assert not response.cookies


def test_an_order_not_seen_yet_works_and_its_key_is_kept_nowhere(shop, capsys):
    order = shop.store.create_order()
    shop.plugin.buy(order.id)  # no webhook comes
    assert visit(shop, order.id, order.key).json() == {"status": "confirming"}
    assert status(shop, order) == "confirmed"
    assert order.key not in dump(shop) + "".join(capsys.readouterr())


def test_a_visit_finds_a_payment_whose_webhook_was_lost(shop):
    order = shop.store.create_order()
    shop.stripe.decline(intent := shop.payment(order))
    shop.deliver()
    assert status(shop, order) == "failed"
    shop.stripe.pay(intent)
    shop.wait(MINUTE)
    assert (status(shop, order), order.completions) == ("confirmed", 1)


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        (lambda w, o: w.stripe.start_debit(w.payment(o)), "confirming"),
        (lambda w, o: w.stripe.authorise(w.payment(o)), "confirming"),
        (lambda w, o: w.stripe.pay(w.payment(o), review=True), "confirming"),
        (lambda w, o: (w.stripe.pay(w.payment(o, 100)), w.store.payment_complete(o.id, "")), "confirming"),
        (lambda w, o: (w.stripe.decline(w.payment(o)), w.store.payment_complete(o.id, "")), "confirming"),
        (lambda w, o: (w.store.set_status(o.id, "cancelled"), w.stripe.pay(w.payment(o))), "confirming"),
        (lambda w, o: (w.stripe.decline(w.payment(o)), w.stripe.pay(w.payment(o))), "confirmed"),
        (lambda w, o: (w.store.edit(o.id, total="0.00"), w.store.payment_complete(o.id, "")), "confirmed"),
        (lambda w, o: w.store.set_status(o.id, "cancelled"), "failed"),
    ],
    ids=["debit", "authorised", "review", "too little", "no money", "after cancel", "second try", "free", "cancelled"],
)
def test_confirmed_means_verified_money_and_failed_means_none(shop, story, expected):
    story(shop, order := shop.store.create_order())
    shop.deliver()
    assert status(shop, order) == expected


@pytest.mark.parametrize("form", ["", ".json"])
def test_a_wrong_key_and_an_unknown_order_look_the_same(shop, form):
    known, unseen = sell(shop)[0], shop.store.create_order()
    asked = [(known.id, unseen.key), (unseen.id, "wc_order_é\0"), (9999, known.key), (known.id, ""), (10**30, "k")]
    answers = [visit(shop, *pair, form) for pair in asked]
    assert len({(a.status_code, a.text, str({**a.headers, "Date": ""})) for a in answers}) == 1
    assert answers[0].status_code == 404


def test_strangers_cause_few_requests_store_nothing_and_lock_no_known_buyer_out(shop):
    order, _ = sell(shop)
    before = dump(shop)
    shop.store.reset_log()
    shop.stripe.reset_log()
    answers = [visit(shop, order.id + number % 2 * number, f"guess{number}") for number in range(60)]
    shop.settle()
    assert (shop.store.request_count, shop.stripe.request_count, dump(shop)) == (BURST, 0, before)
    assert {(a.status_code, a.headers["Retry-After"], a.json()["status"]) for a in answers[BURST:]} == {
        (429, "5", "confirming")
    }
    assert status(shop, order) == "confirmed"


def test_a_page_left_open_asks_the_gateway_ever_less_often(shop):
    order = shop.store.create_order()
    shop.stripe.decline(shop.payment(order))
    shop.deliver()
    shop.stripe.reset_log()
    for _ in range(60):
        visit(shop, order.id, order.key)
        shop.wait(2 * MINUTE)
    assert 0 < shop.stripe.request_count <= 10


def test_with_the_store_down_it_shows_what_it_knows(shop):
    paid, unseen = sell(shop)[0], shop.store.create_order()
    shop.store.down = True
    assert (status(shop, paid), status(shop, unseen)) == ("confirmed", "confirming")


def test_a_visit_never_acts_on_history(unstarted, start, target):
    missed, _ = unstarted.paid_order()
    unstarted.plugin.buy((shipped := unstarted.store.create_order()).id)
    unstarted.clock.now += DAY
    shop = start()
    shop.reconcile()
    assert (status(shop, missed), status(shop, shipped)) == ("confirming", "confirmed")
    shop.wait(HOUR)
    assert (missed.status, shop.writes(), target.request_count) == ("pending", [], 0)


@pytest.mark.parametrize("then", ["a decline", "an hour", "cancelled"])
def test_an_abandoned_3d_secure_step_ends_in_not_paid_with_a_way_on(shop, then):
    order = shop.store.create_order()
    shop.stripe.require_3ds(shop.payment(order))
    shop.deliver()
    shop.wait(2 * MINUTE)
    page = settled_page(shop, order)
    assert ("do not pay again" in page.text, links(page)) == (True, [])
    if then == "a decline":
        shop.stripe.decline(shop.payment(order))
        shop.deliver()
    elif then == "cancelled":
        shop.store.set_status(order.id, "cancelled")
    shop.wait(HOUR if then == "an hour" else MINUTE)
    page = settled_page(shop, order)
    assert ("This order is not paid" in page.text, "Example Shop" in page.text) == (True, True)
    assert links(page) == [shop.store.url if then == "cancelled" else pay_url(shop, order)]
    assert status(shop, order) == "failed"


def _by_another_method(shop, order, intent):
    shop.store.edit(order.id, payment_method="klarna_payments")


def _a_webhook_waits(shop, order, intent):
    shop.stripe.pay(shop.payment(order))
    shop.post(shop.stripe.delivery(shop.stripe.last_event("payment_intent.succeeded")))


def _the_gateway_is_down(shop, order, intent):
    shop.stripe.down = True
    shop.reconcile()


MONEY_MAY_COME = {
    "a new 3-D Secure step": lambda s, o, i: (s.stripe.require_3ds(s.payment(o)), s.deliver()),
    "a debit whose webhook was lost": lambda s, o, i: (s.stripe.start_debit(i), s.wait(MINUTE)),
    "a payment that only names it": lambda s, o, i: (
        s.stripe.pay(s.stripe.create_payment(2000, "eur", {"order_id": o.id})),
        s.deliver(),
    ),
    "the plugin has just taken a payment": lambda s, o, i: s.plugin.buy(o.id),
    "the order holds a new id": lambda s, o, i: (
        s.stripe.start_debit(new := s.payment(o)),
        s.store.edit(o.id, transaction_id=new),
    ),
    "another payment method": _by_another_method,
    "a webhook waits": _a_webhook_waits,
    "the gateway is down": _the_gateway_is_down,
}


@pytest.mark.parametrize("story", MONEY_MAY_COME)
def test_it_never_invites_a_payment_while_money_may_be_under_way(shop, story):
    order = shop.store.create_order()
    intent = shop.payment(order, site_url=shop.store.url, payment_type="single")  # as the plugin makes it
    shop.stripe.decline(intent)
    shop.deliver()
    assert links(visit(shop, order.id, order.key, "")) == [pay_url(shop, order)]
    shop.clock.now += 5
    MONEY_MAY_COME[story](shop, order, intent)
    for page in (visit(shop, order.id, order.key, ""), settled_page(shop, order)):
        assert (links(page), "This order is not paid" in page.text) == ([], False)


def test_a_refunded_order_is_not_offered_for_payment(shop):
    order, intent = sell(shop)
    shop.stripe.refund(intent)
    shop.deliver()
    shop.wait(10 * MINUTE)
    page = settled_page(shop, order)
    assert ("It was refunded" in page.text, links(page)) == (True, [shop.store.url])


@pytest.mark.parametrize("status_in_store", ["failed", "pending", "on-hold", "processing"])
def test_after_a_lost_dispute_the_buyer_is_neither_asked_to_pay_nor_kept_waiting(shop, status_in_store):
    order, intent = sell(shop)
    shop.stripe.lose_dispute(shop.stripe.open_dispute(intent))
    shop.deliver()
    shop.store.set_status(order.id, status_in_store)
    shop.reconcile()
    page = settled_page(shop, order)
    assert ("payment was returned" in page.text, links(page), status(shop, order)) == (True, [shop.store.url], "failed")


@pytest.mark.parametrize(("refunded", "said"), [(2000, "payment was returned"), (500, "payment is confirmed")])
def test_an_old_refund_that_the_store_never_recorded_is_not_being_confirmed(shop, refunded, said):
    shop.clock.now -= 90 * DAY
    order = shop.store.create_order()
    shop.stripe.refund(shop.plugin.buy(order.id), refunded)
    shop.clock.now += 90 * DAY
    assert said in settled_page(shop, order).text


def test_a_gateways_outage_holds_up_only_the_buyers_who_went_to_it(shop):
    paypal = shop.add_driver("paypal")
    shop.restart().reconcile()
    stays, moves_on = (shop.store.create_order() for _ in range(2))
    for order in (stays, moves_on):
        shop.stripe.decline(shop.plugin.checkout(order.id))
    shop.deliver()
    paypal.provider.fail(503, times=None)
    shop.reconcile()
    paypal.checkout(moves_on)
    assert [*shop.outages()] == ["paypal"]
    assert [links(settled_page(shop, order)) for order in (stays, moves_on)] == [[pay_url(shop, stays)], []]


def test_reloading_asks_the_store_for_few_links(shop):
    order, _ = declined(shop)
    shop.store.reset_log()
    offered = [bool(links(visit(shop, order.id, order.key, ""))) for _ in range(30)]
    assert sum(offered) == shop.store.request_count == BURST


def test_the_shops_name_stays_text(shop):
    shop.store.name = "Tom & <b>Jerry's</b>"
    shop.clock.now += DAY
    shop.reconcile()
    assert "Tom &amp; &lt;b&gt;Jerry&#39;s" in visit(shop, 1, "wrong", "").text


def test_no_error_page_leads_a_buyer_to_the_dashboard(shop, monkeypatch):
    order, _ = declined(shop)
    paths = ("/return", "/return/", "/return/abc", "/return/-1", "/return/9/x", "/Return/9", "/return/9", "/retur/9")
    pages = [shop.session.get(shop.url + path, params={"key": "k"}) for path in paths]
    pages.append(shop.session.put(f"{shop.url}/return/{order.id}"))
    for error in (sqlite3.OperationalError, ZeroDivisionError):
        monkeypatch.setattr(orders, "with_id", Mock(side_effect=error))
        pages.append(page := visit(shop, order.id, order.key, ""))
        assert ("do not pay again" in page.text, "<script>" in page.text, "doctor" in page.text) == (True, True, False)
        assert visit(shop, order.id, order.key).json() == {"status": "confirming"}
    assert [page.status_code for page in pages] == [404] * len(paths) + [405, 503, 500]
    assert {link for page in pages for link in re.findall(r'<a [^>]*href="([^"]*)"', page.text)} == {shop.store.url}


def test_a_gateway_may_bring_the_buyer_back_by_post(shop):
    order, _ = sell(shop)
    assert "is confirmed" in shop.session.post(f"{shop.url}/return/{order.id}?key={order.key}", {"paid": "no"}).text


@pytest.mark.parametrize(("method", "expected"), [("stripe", "failed"), ("mollie", "confirming")])
def test_an_order_with_no_payment_at_all_is_unpaid_once_its_gateways_list_shows_that(shop, method, expected):
    order = shop.store.create_order(payment_method=method)
    shop.wait(2 * HOUR)
    assert status(shop, order) == "confirming"
    shop.reconcile()
    shop.wait(MINUTE)
    assert status(shop, order) == expected
