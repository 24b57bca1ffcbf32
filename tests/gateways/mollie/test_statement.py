from datetime import UTC, date
from decimal import Decimal

import pytest

from sidecar.errors import RemoteError
from sidecar.gateways.movements import Balance, Caveat, Movement, Payout, Period
from tests.gateways.mollie.conftest import new_order
from tests.shop import DAY, HOUR
from tests.standins.mollie.api import PLUGIN_KEY
from tests.standins.mollie.books import money
from tests.statement.conftest import go_to

OCTOBER = Period(date(2026, 10, 1), date(2026, 10, 31), UTC)


@pytest.fixture
def shop(unstarted):
    go_to(unstarted, "2026-09-30 12:00")
    return unstarted


def sell(shop, total="20.00", **how):
    payment = shop.plugin.buy(new_order(shop, total).id, **how)
    shop.clock.now += HOUR
    return payment


def read(shop, kind, entries=None):
    entries = shop.restart().ctx.gateways["mollie"].statement(OCTOBER) if entries is None else entries
    return [entry for entry in entries if isinstance(entry, kind)]


def adds_up(shop):
    [balance] = read(shop, Balance)
    moved = sum(movement.gross + movement.fee for movement in read(shop, Movement))
    return balance.opening + moved - sum(payout.paid_out(OCTOBER) for payout in read(shop, Payout)) == balance.closing


def test_each_settlement_is_tied_to_its_rows_in_whichever_month(shop):
    mollie, september = shop.mollie, sell(shop, "30.00")
    go_to(shop, "2026-10-02 12:00")
    sell(shop)
    mollie.authorise(klarna := shop.plugin.checkout(new_order(shop, "50.00").id, "klarna"))
    mollie.capture(klarna)
    mollie.refund(september, "5.00")
    first = mollie.settle()
    go_to(shop, "2026-10-31 12:00")
    sell(shop, "10.00")
    go_to(shop, "2026-11-02 12:00")
    sell(shop, "7.00")
    second = mollie.settle()
    shop.clock.now += DAY
    sell(shop)
    mollie.settle()
    assert sorted((m.kind, str(m.gross), str(m.fee), m.payout) for m in read(shop, Movement)) == [
        ("payment", "10.00", "-0.29", second),
        ("payment", "20.00", "-0.29", first),
        ("payment", "50.00", "-0.29", first),
        ("refund", "-5.00", "0", first),
    ]
    assert [(p.id, str(p.amount), p.net - p.amount, p.status) for p in read(shop, Payout)] == [
        (first, "94.13", 0, "paid"),
        (second, "16.42", 0, "paid"),
    ]
    assert (read(shop, Balance), adds_up(shop)) == ([Balance("EUR", Decimal("29.71"), Decimal("9.71"))], True)

    gateway = shop.ctx.gateways["mollie"]
    for name in (first, mollie.settlements[first]["reference"]):
        entries = list(gateway.payout(name, OCTOBER))
        [payout] = read(shop, Payout, entries)
        assert (len(read(shop, Movement, entries)), payout.id, payout.net) == (4, first, payout.amount)
    assert [list(gateway.payout(name, OCTOBER)) for name in ("stl_none", "../payments", "po_1")] == [[], [], []]
    assert len(list(gateway.payouts(OCTOBER))) == 3


def test_a_reserve_is_no_fee_and_an_invoice_explains_a_payout_that_differs(shop):
    go_to(shop, "2026-10-02 12:00")
    payment = sell(shop)
    shop.mollie.book("payment", money(10), Decimal("-0.29"), reserve=-1, paymentId=payment)
    shop.mollie.book("invoice-compensation", money("-0.03"), invoiceId="inv_1")
    shop.mollie.settle()
    rows = [(m.kind, str(m.gross), str(m.fee)) for m in read(shop, Movement)]
    assert rows[:3] == [("fee", "-0.03", "0"), ("payment", "10.00", "-0.29"), ("other", "-1.00", "0")]
    [payout] = read(shop, Payout)
    assert (payout.amount - payout.net, bool(payout.explanation), adds_up(shop)) == (Decimal("-0.03"), True, True)


@pytest.mark.parametrize("sent", ["2026-09-30 15:00", "2026-10-02 12:00"])
@pytest.mark.parametrize("back", ["2026-10-05 12:00", "2026-11-03 12:00"])
def test_a_payout_that_comes_back_leaves_the_balance_right(shop, sent, back):
    sell(shop)
    go_to(shop, sent)
    settlement = shop.mollie.settle()
    go_to(shop, back)
    shop.mollie.return_transfer(settlement)
    assert adds_up(shop)
    assert {payout.status for payout in read(shop, Payout)} <= {"failed"}


def test_a_converted_sale_and_its_refund_keep_the_buyers_amounts(shop):
    go_to(shop, "2026-10-02 12:00")
    shop.mollie.refund(sell(shop, "100.00", currency="USD"), "10.00")
    assert [(str(m.gross), m.original) for m in read(shop, Movement)] == [
        ("-9.00", (-10, "USD")),
        ("90.00", (100, "USD")),
    ]


def test_a_sale_while_the_balance_is_read_does_not_put_it_off(shop):
    go_to(shop, "2026-10-02 12:00")
    sell(shop)
    go_to(shop, "2026-11-02 12:00")
    shop.mollie.before(lambda request: sell(shop), path="transactions")
    assert read(shop, Balance) == [Balance("EUR", Decimal(0), Decimal("19.71"))]


def test_without_its_permissions_it_says_what_is_missing(shop):
    go_to(shop, "2026-10-02 12:00")
    sell(shop)
    shop.mollie.settle()
    shop.mollie.scopes.remove("settlements.read")
    [missing] = [caveat.text for caveat in read(shop, Caveat) if caveat.incomplete]
    assert ("settlements.read" in missing, adds_up(shop)) == (True, True)
    shop.settings["mollie"] = {"api_key": PLUGIN_KEY.replace("test_", "live_")}
    with pytest.raises(RemoteError, match="access token"):
        read(shop, Movement)
