import os

import pytest

from sidecar.demo.wire import Reply
from sidecar.engine.context import MOST_ATTEMPTS
from tests.world import DAY, HOUR, MINUTE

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
def test_a_write_whose_reply_is_lost_is_read_back_and_not_repeated(world, reply, path):
    order, _ = world.paid_order()
    if reply.startswith("fatal"):
        fault = world.store.fatal_error(200 if "200" in reply else 500, method="POST", path=path)
    else:
        fault = world.store.lose_reply(None if reply == "lost" else Reply(504, b"Timeout"), method="POST", path=path)
    world.deliver()
    world.wait(HOUR)
    assert (fault.hits, len(world.writes()), world.cases()) == (1, 1, [])
    assert paid_once(order)


def test_a_refund_record_whose_reply_is_lost_is_not_made_twice(world):
    order, intent = world.paid_order()
    world.deliver()
    world.store.lose_reply(method="POST", path="refunds$")
    world.stripe.refund(intent, 500)
    world.deliver()
    world.wait(HOUR)
    assert (len(order.refunds), len(order.api_notes)) == (1, 2)


def test_a_write_that_may_still_be_running_is_not_sent_again_until_it_must_have_ended(world):
    order, _ = world.paid_order()
    world.store.fail(504, method="POST", path=ORDER)
    world.deliver()
    world.wait(4 * MINUTE)
    assert (order.status, len(world.writes())) == ("pending", 1)
    world.wait(2 * MINUTE)
    assert paid_once(order)


@pytest.mark.parametrize("quirk", ["byte_order_mark", "php_warning", "forbid_put", "page_cache"])
def test_a_quirk_that_can_be_lived_with_changes_nothing(world, quirk):
    getattr(world.store, quirk)()
    order, _ = world.paid_order()
    world.deliver()
    assert paid_once(order)


def test_an_error_behind_a_php_warning_is_still_that_error(world):
    world.store.php_warning()
    assert world.ctx.store.order(4040) is None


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
def test_an_outage_is_named_uses_no_attempts_and_ends_by_itself(world, misbehave, cause):
    world.settle()
    order, _ = world.paid_order()
    misbehave(world.store)
    world.deliver()
    world.wait(5 * HOUR)
    assert cause in world.outages()["store"]
    assert (order.status, world.cases()) == ("pending", [])
    assert world.store.request_count < 120
    world.store.heal()
    world.store.plain_permalinks = False
    world.store.add_key(world.store.consumer_key, world.store.consumer_secret)
    world.wait(10 * MINUTE)
    assert paid_once(order)


def test_what_a_cache_kept_is_never_acted_on(world):
    order = world.store.create_order()
    intent = world.payment(order)
    world.store.page_cache(ignore_query=True)
    assert world.ctx.store.order(order.id).status == "pending"
    world.clock.now += HOUR
    world.store.set_status(order.id, "cancelled")
    world.stripe.pay(intent)
    world.deliver()
    world.wait(HOUR)
    assert (world.writes(), order.transaction_id) == ([], "")
    assert "cache" in world.outages()["store"]


@pytest.mark.parametrize(("status", "cases"), [("completed", []), ("cancelled", ["paid_after_cancel"])])
def test_a_waiting_write_is_dropped_when_staff_get_there_first(world, status, cases):
    order, _ = world.paid_order()
    world.store.fail(503, method="POST", times=None)
    world.deliver()
    world.store.set_status(order.id, status)
    world.store.heal()
    world.store.reset_log()
    world.wait(HOUR)
    assert (order.status, world.writes(), world.case_kinds()) == (status, [], cases)
    assert world.rows("SELECT state FROM actions WHERE channel = 'store'") == [{"state": "dropped"}]


def test_with_the_guard_a_write_that_lost_the_race_is_refused_and_claims_nothing(world):
    world.store.guard = True
    order, intent = world.paid_order()
    world.store.before(lambda _: world.store.payment_complete(order.id, intent), method="POST", path=ORDER)
    world.deliver()
    world.wait(HOUR)
    assert (order.completions, order.api_notes, world.cases()) == (1, [], [])


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_one_bad_order_blocks_no_other_and_ends_in_a_case_that_can_be_retried(world, method):
    (bad, _), *others = (world.paid_order() for _ in range(8))

    def choke(request, step):
        named = f"/{bad.id}" in request.path or str(bad.id) in dict(request.query).get("include", "").split(",")
        return Reply(500, b"Fatal error") if named or f'"id": {bad.id},'.encode() in request.body else step(request)

    fault = world.store.intercept(choke, method=method, times=None)
    world.deliver()
    world.wait(MINUTE)
    assert all(paid_once(order) for order, _ in others)
    world.wait(DAY)
    assert (bad.status, world.case_kinds(), world.outages()) == ("pending", ["gave_up"], {})
    assert len(world.store.requests(method, f"orders/{bad.id}$")) <= MOST_ATTEMPTS
    fault.clear()
    world.choose("retry")
    assert (bad.status, bad.completions, world.cases()) == ("processing", 1, [])


def test_a_day_down_with_a_backlog_settles_afterwards_without_flooding_either_side(unstarted):
    world, count = unstarted, int(os.environ.get("WOO_TEST_BACKLOG", 300))
    world.restart().settle()
    world.store.down = True
    orders = []
    for _ in range(count):
        orders.append(world.paid_order()[0])
        world.clock.now += 10
    world.deliver()
    world.wait(DAY)
    assert world.store.request_count < 350
    world.store.down = False
    world.store.reset_log()
    world.stripe.reset_log()
    world.wait(10 * MINUTE)
    assert all(paid_once(order) for order in orders)
    assert len(world.writes()) == count / 25
    assert world.stripe.request_count <= count / 20
    assert world.cases() == []


def test_without_the_guard_a_change_of_status_is_never_batched(world):
    orders = [world.store.create_order() for _ in range(3)]
    for order in orders:
        world.stripe.start_debit(world.payment(order))
    world.deliver()
    assert {order.status for order in orders} == {"on-hold"}
    assert world.store.requests("POST", "batch") == []


def test_a_rest_index_that_is_closed_to_visitors_stops_nothing(world):
    closed = b'{"code": "rest_login_required", "message": "No.", "data": {"status": 401}}'
    fault = world.store.fail(401, closed, path="^/?$", times=None)
    order, _ = world.paid_order()
    world.deliver()
    assert (fault.hits, paid_once(order)) == (1, True)


def test_a_hold_that_lands_after_its_dispute_was_won_is_lifted(world):
    order, intent = world.paid_order()
    world.deliver()
    delayed = []
    world.store.intercept(
        lambda request, step: delayed.append(lambda: step(request)) or Reply(504, b""), method="POST", path=ORDER
    )
    dispute = world.stripe.open_dispute(intent)
    world.deliver()
    world.stripe.win_dispute(dispute)
    world.deliver()
    world.wait(HOUR)
    delayed[0]()
    assert order.status == "on-hold"
    world.reconcile()
    assert (order.status, world.cases()) == ("processing", [])


@pytest.mark.parametrize("place", [0, 57, 129])
def test_an_order_that_breaks_every_list_it_is_in_hides_no_other(world, place):
    orders = [world.store.create_order(payment_method="cod") for _ in range(130)]
    mark, wanted = orders[place].key.encode(), orders[60]

    def choke(request, step):
        reply = step(request)
        named = mark in reply.body or reply.body == b'[{"id":%d}]' % orders[place].id
        return Reply(500, b"Fatal error") if named else reply

    world.store.intercept(choke, times=None)
    world.stripe.pay(world.plugin.checkout_session(wanted.id))
    world.stripe.pay(world.stripe.create_payment(2000, "eur", {}))
    assert not world.reconcile().failures
    world.wait(HOUR)
    assert (wanted.status, world.cases(), len(world.rows("SELECT * FROM seen_orders"))) == ("processing", [], 129)
