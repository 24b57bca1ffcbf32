"""PayPal rations requests, so lists serve where they can, and a block only slows the work."""

import contextlib
import dataclasses

import pytest

from sidecar import config
from sidecar.cli import reconcile
from sidecar.engine.core import scratch_engine
from sidecar.engine.reconciler import Reconciler
from tests import costs
from tests.gateways.paypal.conftest import hear, new_order, poll, sold, stranded
from tests.shop import DAY, HOUR, MINUTE, Shop

CHECKOUTS = "checkout/orders/"


@pytest.fixture
def empty(tmp_path):
    with contextlib.closing(Shop(tmp_path, stripe=False, sockets=False)) as shop:
        yield shop


def test_the_daily_pass_reads_only_what_the_lists_cannot_confirm(empty):
    assert costs.paypals_daily_pass(empty, 20).gateway <= 20


def test_a_backlog_shares_one_list_of_disputes(empty):
    assert costs.backlog(empty, "paypal", 40).gateway <= 44


@pytest.mark.parametrize("others", [0, 5])
def test_a_dispute_is_seen_in_a_backlog_however_many_others_there_are(shop, others):
    (held, checkout), (paid, _) = stranded(shop), stranded(shop)
    for _ in range(others):
        shop.paypal.pay(foreign := shop.paypal.create_checkout("1.00", "EUR"))
        shop.paypal.open_dispute(foreign)
    shop.paypal.open_dispute(checkout)
    refs = [order.meta["_ppcp_paypal_order_id"] for order in (held, paid)]
    shop.paypal.reset_log()
    assert [p.disputed for p in shop.ctx.gateways["paypal"].read(dict.fromkeys(refs, 0)).values()] == [True, False]
    assert shop.paypal.request_count <= 6


def test_a_sale_is_not_read_again_when_the_report_shows_it(shop):
    sold(shop)
    shop.reconcile()
    shop.wait(HOUR)
    shop.paypal.reset_log()
    poll(shop)
    assert shop.paypal.requests(path="/v2/") == []


def daily_pass_alone(shop):
    """Without the changes since the last run, so that nothing else can find it."""
    shop.wait(DAY)
    assert not Reconciler(shop.ctx).period(shop.clock.now - 7 * DAY).failures
    shop.wait(HOUR)


@pytest.mark.parametrize(
    ("change", "refunded", "kinds"),
    [
        (lambda paypal, checkout: paypal.refund(checkout, "5.00"), 5, []),
        (lambda paypal, checkout: paypal.reverse(checkout), 0, ["dispute_lost"]),
        (lambda paypal, checkout: paypal.open_dispute(checkout), 0, ["dispute"]),
    ],
)
def test_the_daily_pass_finds_what_was_missed(shop, change, refunded, kinds):
    order, checkout = sold(shop)
    change(shop.paypal, checkout)
    daily_pass_alone(shop)
    assert (order.refunded, shop.case_kinds()) == (refunded, kinds)


def test_the_daily_pass_finds_a_refund_that_failed_after_it_had_completed(shop):
    _, checkout = sold(shop)
    refund = shop.paypal.refund(checkout, "5.00")
    hear(shop)
    shop.paypal.movements[refund][2]["status"] = "PENDING"
    shop.paypal.end_refund(refund, succeeds=False)
    daily_pass_alone(shop)
    assert shop.case_kinds() == ["refund_failed"]


def test_the_daily_pass_repairs_an_order_that_went_back(shop):
    order, _ = stranded(shop)
    unpaid = shop.store.snapshot()
    hear(shop)
    shop.store.restore(unpaid)
    daily_pass_alone(shop)
    assert shop.store.order(order.id).status == "processing"


def test_the_daily_pass_does_not_put_off_following_an_authorisation(polling):
    order, checkout = stranded(polling, intent="AUTHORIZE")
    for day in range(7):
        if day == 4:
            polling.paypal.void(checkout)
        polling.wait(DAY - HOUR)
        Reconciler(polling.ctx).period(polling.clock.now - 7 * DAY)
        polling.settle()
    assert order.status == "failed"


def test_checking_one_order_reads_no_other_payment(polling):
    order = new_order(polling)
    for paid in (order, new_order(polling), new_order(polling)):
        polling.paypal.pay(polling.paypal.create_checkout("20.00", "EUR", f"{paid.id}:{paid.key}"))
    polling.clock.now += DAY
    Reconciler(polling.ctx).order(order.id)
    polling.settle()
    assert (order.status, len(polling.paypal.requests(path=CHECKOUTS))) == ("processing", 1)


@pytest.fixture
def rationed(unopened):
    """A first start on 70 sales, where waiting takes time and PayPal allows 50 requests a minute."""
    shop = unopened

    def sleep(seconds):
        shop.clock.now += seconds

    for _ in range(70):
        shop.plugin.buy(new_order(shop).id)
    shop.clock.now += DAY
    shop.runtime, shop.paypal.per_minute = dataclasses.replace(shop.runtime, sleep=sleep), 50
    return shop


@pytest.mark.parametrize("restarts", [False, True])
def test_after_a_block_it_slows_down_and_resumes_where_it_was(rationed, restarts):
    shop = rationed.restart()
    shop.reconcile()
    assert "fewer requests" in shop.outages()["paypal"]
    for _ in range(3):
        (shop.restart() if restarts else shop).wait(4 * MINUTE)
    assert (shop.reconcile().failures, shop.cases(), len(shop.paypal.blocks)) == ({}, [], 1)
    assert shop.rows("SELECT count(*) AS n FROM payments WHERE verdict = 'matched'") == [{"n": 70}]
    assert len(shop.paypal.requests(path=CHECKOUTS)) <= 70 + 25  # 50 requests read 25, which may not be stored yet


def test_a_backlog_is_paid_at_the_slow_pace(rationed):
    shop = rationed.restart()
    orders = [stranded(shop)[0] for _ in range(60)]
    shop.reconcile()
    shop.wait(HOUR)
    assert ({order.completions for order in orders}, len(shop.paypal.blocks)) == ({1}, 1)


def test_a_dry_run_waits_out_the_block(rationed):
    with scratch_engine(config.parse(rationed.settings, rationed.folder), rationed.runtime) as engine:
        run = reconcile._run(engine, None, None, None)
    assert (run.failures, run.payments, len(rationed.paypal.blocks)) == ({}, 70, 1)
