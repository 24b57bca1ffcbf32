"""What the plugin misses, and what Viva.com shows late or in an unexpected place."""

from decimal import Decimal

import pytest

from tests.gateways.viva.conftest import bare, bought, hear, poll_daily, send
from tests.shop import DAY, HOUR, MINUTE
from tests.standins.viva.books import CREATED

BANK_TRANSFER = 78


@pytest.fixture
def unstarted(unstarted):
    unstarted.settings["viva"]["dispute_days"] = 10  # each costs a request a day
    return unstarted


@pytest.mark.parametrize(("guard", "kinds"), [(True, []), (False, ["unconfirmed"])])
def test_an_order_that_staff_rescue_by_hand_is_never_said_to_have_no_money(shop, guard, kinds):
    shop.store.guard = guard
    shop.reconcile()
    order = shop.store.create_order()
    shop.viva.pay(shop.plugin.checkout(order.id))
    hear(shop, MINUTE)
    shop.store.set_status(order.id, "processing")
    for _ in range(2):
        shop.reconcile()
        shop.wait(HOUR)
    assert [case["kind"] for case in shop.rows("SELECT kind FROM cases")] == kinds


@pytest.mark.parametrize("reply", [(403, b'{"ErrorCode":403}', {}), (404, b"<html>", {"Content-Type": "text/html"})])
def test_a_made_up_id_leaves_nothing_however_viva_denies_it(shop, reply):
    _, sale = bought(shop)
    event, kept = shop.viva.announce(CREATED, sale), shop.rows("SELECT * FROM events")
    shop.viva.fail(*reply, path="transactions/0000", times=None)
    for n in range(3):
        assert send(shop, event, TransactionId=f"00000000-0000-4000-8000-00000000000{n}") == 200
    shop.wait(DAY)
    assert (shop.rows("SELECT * FROM cases"), shop.rows("SELECT * FROM events"), shop.outages()) == ([], kept, {})
    assert len(shop.viva.requests(path="transactions/0000")) <= 9


@pytest.mark.parametrize("codes_kept", [(True, False), (False, True)])
def test_refunds_are_recorded_whichever_order_code_each_is_filed_under(shop, codes_kept):
    order, sale = bought(shop)
    for amount, shop.viva.keeps_order_code in zip(("5.00", "3.00"), codes_kept, strict=True):
        shop.viva.refund(sale, amount)
        hear(shop)
    assert ([refund.amount for refund in order.refunds], shop.cases()) == ([5, 3], [])


def test_a_slow_bank_transfer_is_found_with_no_delivery(shop):
    order, checkout = bare(shop)
    transfer = shop.viva.attempt(checkout, "A", BANK_TRANSFER)
    shop.reconcile()
    poll_daily(shop, 9)
    assert order.status == "pending"
    shop.viva.finish(transfer, succeeds=True)
    poll_daily(shop, 1)
    assert (order.status, shop.cases()) == ("processing", [])


def test_a_new_dispute_on_a_sale_from_before_the_first_start_holds_the_order(unstarted):
    shop = unstarted
    shop.plugin.order_status = "processing"
    order = shop.store.create_order()
    sale = shop.plugin.buy(order.id)
    shop.clock.now += DAY
    shop.restart().reconcile()
    shop.wait(HOUR)
    shop.viva.open_dispute(sale)
    poll_daily(shop, 1)
    assert (order.status, shop.case_kinds()) == ("on-hold", ["dispute"])


@pytest.mark.parametrize("age", [0, 10])
@pytest.mark.parametrize("refunded_between", [False, True])
def test_a_dispute_that_reopens_holds_the_order_again(shop, age, refunded_between):
    shop.settings["viva"]["dispute_days"] = 20
    shop.restart()
    shop.plugin.order_status = "processing"
    order, sale = bought(shop)
    poll_daily(shop, age)
    shop.viva.open_dispute(sale)
    poll_daily(shop, 1)
    shop.viva.close_dispute(sale, won=True)
    poll_daily(shop, 1)
    assert (order.history, shop.cases()) == (["processing", "on-hold", "processing"], [])
    if refunded_between:
        shop.viva.refund(sale, Decimal(5))
        sale.status = "R"
        poll_daily(shop, 1)
    sale.status = "MA"
    poll_daily(shop, 1)
    assert (order.status, shop.case_kinds()) == ("on-hold", ["dispute"])
    sale.status = "MW"
    poll_daily(shop, 1)
    assert (order.history, shop.cases()) == (["processing", *["on-hold", "processing"] * 2], [])


def test_a_chargeback_is_a_loss_whatever_the_sales_status(shop):
    shop.plugin.order_status = "processing"
    order, sale = bought(shop)
    shop.viva.close_dispute(shop.viva.open_dispute(sale), won=False)
    sale.status = "F"
    poll_daily(shop, 1)
    assert (order.status, shop.case_kinds()) == ("on-hold", ["dispute_lost"])
