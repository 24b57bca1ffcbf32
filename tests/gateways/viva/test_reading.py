"""What Viva's transactions mean, and how they are found."""

import time
from datetime import timedelta
from decimal import Decimal

import pytest

from sidecar.demo.wire import Reply
from tests.gateways.viva.conftest import bare, bought, hear
from tests.shop import DAY, HOUR
from tests.standins.viva.books import IN_INSTALMENTS


@pytest.mark.parametrize("kind", [4, 8, 19, 69, 999])
def test_status_f_on_anything_but_a_sale_pays_nothing(shop, kind):
    order, checkout = bare(shop)
    shop.viva.record(checkout, kind, "F", Decimal(20))
    hear(shop)
    assert not shop.reconcile().failures
    assert (order.status, shop.writes()) == ("pending", [])


@pytest.mark.parametrize("total", ["0.29", "19.99", "90071992547409.93"])
def test_amounts_are_exact(shop, total):
    _, checkout = bare(shop, total)
    sale = shop.viva.pay(checkout)
    assert str(shop.ctx.gateways["viva"].read({sale.id: 0})[sale.id].amount) == total


def test_a_currency_that_is_not_known_is_a_case(shop):
    order, checkout = bare(shop)
    checkout.currency = 392
    shop.viva.pay(checkout)
    hear(shop)
    assert (order.completions, shop.case_kinds()) == (0, ["wrong_amount"])


@pytest.mark.parametrize("keeps_order_code", [True, False])
def test_an_authorisation_holds_its_capture_pays_and_its_refunds_are_recorded(shop, keeps_order_code):
    shop.viva.keeps_order_code = keeps_order_code
    order, checkout = bare(shop, preauth=True)
    preauth = shop.viva.pay(checkout)
    hear(shop, 3 * DAY)
    assert (order.status, order.completions) == ("on-hold", 0)
    capture = shop.viva.capture(preauth)
    hear(shop, 5 * DAY)
    for amount in ("5.00", "3.00"):
        shop.viva.refund(capture, amount)
        hear(shop, 4 * DAY)
    assert (order.status, order.completions, order.transaction_id) == ("processing", 1, preauth.id)
    assert ([refund.amount for refund in order.refunds], shop.cases()) == ([5, 3], [])


def test_a_voided_authorisation_fails_the_order_and_is_no_refund(shop):
    order, checkout = bare(shop, preauth=True)
    preauth = shop.viva.pay(checkout)
    hear(shop)
    shop.viva.void(preauth)
    hear(shop)
    assert (order.status, order.refunds, shop.cases()) == ("failed", [], [])


def test_a_sale_voided_the_same_day_is_a_full_refund(shop):
    order, sale = bought(shop)
    shop.viva.void(sale)
    hear(shop)
    assert (order.status, order.refunded, shop.cases()) == ("refunded", 20, [])


@pytest.mark.parametrize(("succeeds", "status"), [(True, "processing"), (False, "failed")])
def test_a_voucher_holds_the_order_until_it_ends(shop, succeeds, status):
    order, checkout = bare(shop)
    voucher = shop.viva.issue_voucher(checkout)
    shop.reconcile()
    shop.wait(5 * DAY)
    assert order.status == "on-hold"
    shop.viva.finish(voucher, succeeds)
    shop.wait(DAY)
    assert (order.status, shop.cases()) == (status, [])


def test_a_renewal_pays_its_own_order_and_not_its_parents(shop):
    first, sale = bought(shop)
    renewal, checkout = bare(shop)
    shop.viva.renew(sale, "20.00", checkout.reference)
    hear(shop)
    assert (first.transaction_id, renewal.status, shop.cases()) == (sale.id, "processing", [])


@pytest.mark.parametrize("status", ["R", "Z"])
def test_a_sale_that_does_not_add_up_is_a_case_and_holds_up_no_other(shop, status):
    (odd, odd_checkout), (good, good_checkout) = bare(shop), bare(shop)
    shop.viva.pay(odd_checkout).status = status
    shop.viva.pay(good_checkout)
    assert not shop.reconcile().failures
    shop.wait(2 * DAY)
    assert (odd.status, good.status, shop.case_kinds()) == ("pending", "processing", ["gave_up"])


def test_instalments_are_one_payment_and_a_renewal_of_it_is_another(shop):
    order = shop.store.create_order()
    sale = shop.viva.attempt(shop.plugin.checkout(order.id), "F", IN_INSTALMENTS)
    shop.plugin.hear_of(sale)
    for _ in range(2):
        shop.viva.instalment(sale, "10.00")
        hear(shop, DAY)
        shop.reconcile()
    renewal, checkout = bare(shop)
    shop.viva.renew(sale, "20.00", checkout.reference)
    hear(shop)
    assert (len(shop.rows("SELECT * FROM payments")), renewal.status, shop.cases()) == (2, "processing", [])


@pytest.mark.parametrize(("hidden_for", "status", "kinds"), [(60, "processing", []), (DAY, "pending", ["gave_up"])])
def test_a_listed_sale_whose_read_comes_back_empty_is_read_again(shop, hidden_for, status, kinds):
    shop.reconcile()
    order, checkout = bare(shop)
    sale = shop.viva.pay(checkout)
    sale.hidden = True
    shop.reconcile()
    shop.wait(hidden_for)
    sale.hidden = False
    shop.wait(HOUR)
    assert (order.status, shop.case_kinds()) == (status, kinds)


@pytest.mark.parametrize(
    "garbled", [{"Amount": None}, {"Amount": "NaN"}, {"InsDate": "soon"}, {"TransactionType": 5}, {"TransactionId": 7}]
)
@pytest.mark.parametrize("what", ["sale", "refund"])
def test_a_row_that_cannot_be_read_is_named_in_a_case_and_holds_up_no_other(shop, what, garbled):
    (_, odd_checkout), (good, good_checkout) = bare(shop), bare(shop)
    sale = shop.viva.pay(odd_checkout)
    (sale if what == "sale" else shop.viva.refund(sale, "5.00")).garbled = garbled
    shop.viva.pay(good_checkout)
    assert not shop.reconcile().failures
    assert (good.status, shop.outages()) == ("processing", {})
    shop.wait(DAY)
    [case] = shop.cases()
    nameless = what == "sale" and "TransactionId" in garbled
    assert (str(sale.at.date()) if nameless else sale.id) in case.text


@pytest.mark.parametrize("garbled", [{"Amount": None}, {"StatusId": "Z"}, {"TransactionId": 7}])
def test_a_dry_run_names_the_row_that_it_cannot_read(unstarted, garbled):
    shop = unstarted
    shop.clock.now = time.time() - 3 * DAY
    (_, odd_checkout), (good, good_checkout) = bare(shop), bare(shop)
    sale = shop.viva.pay(odd_checkout)
    sale.garbled = garbled
    shop.viva.pay(good_checkout)
    shop.clock.now = time.time()
    result = shop.run("reconcile", "--dry-run")
    assert (result.returncode, f"Order {good.number}" in result.stdout, shop.writes()) == (3, True, [])
    assert (str(sale.at.date()) if "TransactionId" in garbled else sale.id) in result.stderr
    assert shop.viva.request_count < 50


def test_a_backlog_is_read_from_the_days_list(shop):
    shop.clock.now += DAY - shop.clock.now % DAY + 12 * HOUR
    orders, checkouts = zip(*(bare(shop) for _ in range(100)), strict=True)
    for checkout in checkouts:
        shop.viva.pay(checkout)
    shop.viva.reset_log()
    hear(shop, 0)
    assert ({order.status for order in orders}, shop.viva.request_count) == ({"processing"}, 5)


def test_a_list_gives_the_same_payments_as_reading_each(shop):
    sales = [shop.viva.pay(bare(shop, preauth=number < 2)[1]) for number in range(12)]
    shop.viva.capture(sales[0])
    shop.viva.refund(sales[2], "5.00")
    shop.viva.open_dispute(sales[3])
    read = shop.ctx.gateways["viva"].read
    together, alone = read({sale.id: 0 for sale in sales}), [read({sale.id: 0})[sale.id] for sale in sales]
    assert [(p.id, p.state, p.net_amount, p.aliases, len(p.disputes)) for p in together.values()] == [
        (p.id, p.state, p.net_amount, p.aliases, len(p.disputes)) for p in alone
    ]


@pytest.mark.parametrize(("status", "answered"), [("M", False), ("MA", False), ("MS", False), ("MI", True)])
def test_only_a_dispute_in_progress_counts_as_answered(shop, status, answered):
    sale = shop.viva.pay(bare(shop)[1])
    sale.status = status
    [dispute] = shop.ctx.gateways["viva"].read({sale.id: 0})[sale.id].disputes
    assert (dispute.state, dispute.answered) == ("open", answered)


def test_a_dispute_on_an_old_sale_is_found_within_a_day_for_few_requests(shop):
    order, sale = bought(shop)
    shop.clock.now += 100 * DAY
    shop.reconcile()
    shop.viva.open_dispute(sale)
    shop.viva.reset_log()
    for _ in range(12):
        shop.clock.now += 2 * HOUR
        shop.reconcile()
    assert (order.status, shop.case_kinds()) == ("completed", ["dispute"])
    shop.viva.close_dispute(sale, won=False, amount="12.00")
    shop.viva.reset_log()
    shop.clock.now += 600
    shop.reconcile()
    assert ([(case.kind, case.amount) for case in shop.cases()], order.refunds) == ([("dispute_lost", 12)], [])
    assert shop.viva.request_count <= 12


@pytest.mark.parametrize("hour", [20.5, 21.5, 22.5, 23.9, 24.1])
def test_polling_misses_nothing_around_either_midnight(shop, hour):
    shop.clock.now += DAY - shop.clock.now % DAY + hour * HOUR - 60
    order, checkout = bare(shop)
    sale = shop.viva.pay(checkout)
    [[listed]] = shop.ctx.gateways["viva"].payments(shop.clock.now - 1, shop.clock.now + 1)
    shop.reconcile()
    assert (listed.id, order.status) == (sale.id, "processing")


def test_a_period_costs_a_request_a_day_and_shows_refunds_made_after_it(shop):
    began = shop.clock.now
    sales = [shop.viva.pay(bare(shop)[1]) for _ in range(30)]
    shop.viva.reset_log()
    assert sum(map(len, shop.ctx.gateways["viva"].payments(began - 1, began + 1))) == 30
    assert shop.viva.request_count == 1
    shop.clock.now += 9 * DAY
    shop.viva.refund(sales[0], "5.00")
    for since, until, count in ((began - 1, began + 1, 30), (shop.clock.now - 1, shop.clock.now + 1, 1)):
        viva = shop.ctx.gateways["viva"]
        unread = {item.ref: item.created_at for page in viva.payments(since, until) for item in page}
        held = sorted(payment.net_amount for payment in viva.read(unread).values())
        assert held == [15] + [20] * (count - 1)


@pytest.mark.parametrize(
    "reply",
    [
        Reply(401),
        Reply(429),
        Reply(302, headers={"Location": "/login"}),
        Reply.page("Not found", 404),
        Reply.page("Just a moment"),
        Reply.of({"Transactions": [], "ErrorCode": 500, "ErrorText": "secret detail"}),
    ],
    ids=["keys", "rate", "redirect", "404 page", "bot check", "error under 200"],
)
def test_a_bad_answer_is_an_outage_and_never_a_missing_payment(shop, reply):
    order = shop.store.create_order()
    shop.plugin.buy(order.id)
    shop.viva.intercept(lambda request, step: reply, times=None)
    hear(shop)
    assert (list(shop.outages()), shop.cases()) == (["viva"], [])
    assert "secret" not in shop.outages()["viva"]
    shop.viva.heal()
    shop.wait(HOUR)
    assert (shop.outages(), shop.cases(), len(shop.rows("SELECT * FROM payments"))) == ({}, [], 1)


def test_one_days_list_that_fails_spoils_the_run_but_hides_no_other_day(shop):
    shop.reconcile()
    order, checkout = bare(shop)
    shop.viva.pay(checkout)
    shop.clock.now += 3 * DAY
    broken = str(shop.ctx.gateways["viva"].api.today() - timedelta(1))
    shop.viva.intercept(lambda r, step: Reply(500) if r.params.get("date") == broken else step(r), times=None)
    assert (list(shop.reconcile().failures), order.status) == (["viva"], "processing")


def test_after_a_block_it_keeps_a_slow_pace_for_a_week_even_across_a_restart(shop):
    shop.viva.fail(429)
    shop.reconcile()
    paces = []
    for wait in (HOUR, 6 * DAY, DAY):
        shop.restart().wait(wait)
        paces.append(shop.ctx.gateways["viva"].api.slow)
    assert paces == [True, True, False]
