import os

import pytest

from sidecar.context import MOST_ATTEMPTS
from sidecar.demo.wire import Reply
from tests.shop import DAY, HOUR, MINUTE

ORDER = r"orders/[1-9]\d*$"


def paid_once(order):
    return (order.status, order.completions, len(order.customer_emails), len(order.api_notes)) == (
        "processing",
        1,
        1,
        1,
    )


@pytest.mark.parametrize("path", [ORDER, "notes$"])
@pytest.mark.parametrize("reply", ["lost", "fatal", "fatal as 200", "gateway timeout"])
def test_a_write_whose_reply_is_lost_is_read_back_and_not_repeated(shop, reply, path):
    order, _ = shop.paid_order()
    if reply.startswith("fatal"):
        fault = shop.store.fatal_error(200 if "200" in reply else 500, method="POST", path=path)
    else:
        fault = shop.store.lose_reply(None if reply == "lost" else Reply(504, b"Timeout"), method="POST", path=path)
    shop.deliver()
    shop.wait(HOUR)
    assert (fault.hits, len(shop.writes()), shop.cases()) == (1, 1, [])
    assert paid_once(order)


def test_a_refund_record_whose_reply_is_lost_is_not_made_twice(shop):
    order, intent = shop.paid_order()
    shop.deliver()
    shop.store.lose_reply(method="POST", path="refunds$")
    shop.stripe.refund(intent, 500)
    shop.deliver()
    shop.wait(HOUR)
    assert (len(order.refunds), len(order.api_notes)) == (1, 2)


def test_a_write_that_may_still_be_running_is_not_sent_again_until_it_must_have_ended(shop):
    order, _ = shop.paid_order()
    shop.store.fail(504, method="POST", path=ORDER)
    shop.deliver()
    shop.wait(4 * MINUTE)
    assert (order.status, len(shop.writes())) == ("pending", 1)
    shop.wait(2 * MINUTE)
    assert paid_once(order)


@pytest.mark.parametrize("quirk", ["byte_order_mark", "php_warning", "forbid_put", "page_cache"])
def test_a_quirk_that_can_be_lived_with_changes_nothing(shop, quirk):
    getattr(shop.store, quirk)()
    order, _ = shop.paid_order()
    shop.deliver()
    assert paid_once(order)


def test_an_error_behind_a_php_warning_is_still_that_error(shop):
    shop.store.php_warning()
    assert shop.ctx.store.order(4040) is None


OUTAGES = [
    *((lambda store, status=status: store.bot_check(status), "bot check") for status in (200, 202, 403, 404)),
    *((lambda store, status=status: store.maintenance(status), "maintenance") for status in (200, 404, 503)),
    (lambda store: store.redirect(301), "redirects"),
    (lambda store: store.fail(200, b"[]", method="POST", times=None), "not what WooCommerce would say"),
    (lambda store: store.fail(200, b'{"message": "Denied"}', times=None), "not what WooCommerce would say"),
    (lambda store: store.fail(429, times=None), "fewer requests"),
    (lambda store: store.make_read_only(), "can only read"),
    (lambda store: store.revoke_key(), "store.consumer_key"),
    (lambda store: setattr(store, "plain_permalinks", True), "Permalinks"),
]


@pytest.mark.parametrize(("misbehave", "cause"), OUTAGES)
def test_an_outage_is_named_uses_no_attempts_and_ends_by_itself(shop, misbehave, cause):
    shop.settle()
    order, _ = shop.paid_order()
    misbehave(shop.store)
    shop.deliver()
    shop.wait(5 * HOUR)
    assert cause in shop.outages()["store"]
    assert (order.status, shop.cases()) == ("pending", [])
    assert shop.store.request_count < 120
    shop.store.heal()
    shop.store.plain_permalinks = False
    shop.store.add_key(shop.store.consumer_key, shop.store.consumer_secret)
    shop.wait(10 * MINUTE)
    assert paid_once(order)


def test_what_a_cache_kept_is_never_acted_on(shop):
    order = shop.store.create_order()
    intent = shop.payment(order)
    shop.store.page_cache(ignore_query=True)
    assert shop.ctx.store.order(order.id).status == "pending"
    shop.clock.now += HOUR
    shop.store.set_status(order.id, "cancelled")
    shop.stripe.pay(intent)
    shop.deliver()
    shop.wait(HOUR)
    assert (shop.writes(), order.transaction_id) == ([], "")
    assert "cache" in shop.outages()["store"]


@pytest.mark.parametrize(("status", "cases"), [("completed", []), ("cancelled", ["paid_after_cancel"])])
def test_a_waiting_write_is_dropped_when_staff_get_there_first(shop, status, cases):
    order, _ = shop.paid_order()
    shop.store.fail(503, method="POST", times=None)
    shop.deliver()
    shop.store.set_status(order.id, status)
    shop.store.heal()
    shop.store.reset_log()
    shop.wait(HOUR)
    assert (order.status, shop.writes(), shop.case_kinds()) == (status, [], cases)
    assert shop.rows("SELECT state FROM actions WHERE channel = 'store'") == [{"state": "dropped"}]


def test_with_the_guard_a_write_that_lost_the_race_is_refused_and_claims_nothing(shop):
    shop.store.guard = True
    order, intent = shop.paid_order()
    shop.store.before(lambda _: shop.store.payment_complete(order.id, intent), method="POST", path=ORDER)
    shop.deliver()
    shop.wait(HOUR)
    assert (order.completions, order.api_notes, shop.cases()) == (1, [], [])


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_one_bad_order_blocks_no_other_and_ends_in_a_case_that_can_be_retried(shop, method):
    (bad, _), *others = (shop.paid_order() for _ in range(8))

    def choke(request, step):
        named = f"/{bad.id}" in request.path or str(bad.id) in dict(request.query).get("include", "").split(",")
        return Reply(500, b"Fatal error") if named or f'"id": {bad.id},'.encode() in request.body else step(request)

    fault = shop.store.intercept(choke, method=method, times=None)
    shop.deliver()
    shop.wait(MINUTE)
    assert all(paid_once(order) for order, _ in others)
    shop.wait(DAY)
    assert (bad.status, shop.case_kinds(), shop.outages()) == ("pending", ["gave_up"], {})
    assert len(shop.store.requests(method, f"orders/{bad.id}$")) <= MOST_ATTEMPTS
    fault.clear()
    shop.choose("retry")
    assert (bad.status, bad.completions, shop.cases()) == ("processing", 1, [])


def test_a_day_down_with_a_backlog_settles_afterwards_without_flooding_either_side(unstarted):
    shop, count = unstarted, int(os.environ.get("WOO_TEST_BACKLOG", 300))
    shop.restart().settle()
    shop.store.down = True
    orders = []
    for _ in range(count):
        orders.append(shop.paid_order()[0])
        shop.clock.now += 10
    shop.deliver()
    shop.wait(DAY)
    assert shop.store.request_count < 350
    shop.store.down = False
    shop.store.reset_log()
    shop.stripe.reset_log()
    shop.wait(10 * MINUTE)
    assert all(paid_once(order) for order in orders)
    assert len(shop.writes()) == count / 25
    assert shop.stripe.request_count <= count / 20
    assert shop.cases() == []


def test_without_the_guard_a_change_of_status_is_never_batched(shop):
    orders = [shop.store.create_order() for _ in range(3)]
    for order in orders:
        shop.stripe.start_debit(shop.payment(order))
    shop.deliver()
    assert {order.status for order in orders} == {"on-hold"}
    assert shop.store.requests("POST", "batch") == []


def test_a_rest_index_that_is_closed_to_visitors_stops_nothing(unstarted):
    shop = unstarted
    closed = b'{"code": "rest_login_required", "message": "No.", "data": {"status": 401}}'
    fault = shop.store.fail(401, closed, path="^/?$", times=None)
    order, _ = shop.restart().paid_order()
    shop.deliver()
    assert (fault.hits, paid_once(order)) == (1, True)


def test_a_hold_that_lands_after_its_dispute_was_won_is_a_case_without_the_plugin(shop):
    order, intent = shop.paid_order()
    shop.deliver()
    delayed = []
    shop.store.intercept(
        lambda request, step: delayed.append(lambda: step(request)) or Reply(504, b""), method="POST", path=ORDER
    )
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver()
    shop.stripe.win_dispute(dispute)
    shop.deliver()
    shop.wait(HOUR)
    delayed[0]()
    assert order.status == "on-hold"
    shop.reconcile()
    assert shop.case_kinds() == ["still_on_hold"]  # nothing shows whether staff have held it since
    shop.choose("release")
    assert (order.status, shop.cases()) == ("processing", [])


@pytest.mark.parametrize("place", [0, 57, 129])
def test_an_order_that_breaks_every_list_it_is_in_hides_no_other(shop, place):
    orders = [shop.store.create_order(payment_method="cod") for _ in range(130)]
    mark, wanted = orders[place].key.encode(), orders[60]

    def choke(request, step):
        reply = step(request)
        named = mark in reply.body or b'{"id":%d}' % orders[place].id in reply.body
        return Reply(500, b"Fatal error") if named else reply

    shop.store.intercept(choke, times=None)
    shop.stripe.pay(shop.plugin.checkout_session(wanted.id))
    shop.stripe.pay(shop.stripe.create_payment(2000, "eur", {}))
    assert not shop.reconcile().failures
    shop.wait(HOUR)
    assert (wanted.status, len(shop.rows("SELECT * FROM seen_orders"))) == ("processing", 129)
    [case] = shop.cases()
    assert f"id {orders[place].id} " in case.text
