"""Payouts that fail, that are made by hand or that span two months, and the balance that ties them."""

import csv
import io
from decimal import Decimal

import pytest

from sidecar.gateways.stripe import statement as stripe_statement
from tests.statement.conftest import columns, go_to, october, read, run, sell

BALANCE = ("opening_balance", "net", "paid_out", "closing_balance")
like_stripe = pytest.mark.parametrize("name", ["stripe", "woopayments"])


def sums(found):
    return columns(found["totals"], "net", "paid_out")


@like_stripe
def test_a_payout_that_fails_and_is_sent_again_counts_once(shop, name):
    driver = shop.add_driver(name)
    sell(shop, driver)
    go_to(shop, "2026-10-06 12:00")
    driver.provider.fail_payout(failed := driver.provider.pay_out())
    go_to(shop, "2026-10-08 12:00")
    again = driver.provider.pay_out()
    found = october(shop)
    assert sums(found) == [("19.45", "19.45")]
    assert columns(found["payouts"], "status", "amount", "other_payouts", "difference", "paid_out") == [
        ("failed", "19.45", "0.00", "0.00", "0.00"),
        ("paid", "19.45", "19.45", "0.00", "19.45"),
    ]
    assert columns(read(shop, "--payout", again)["rows"], "kind", "id", "net") == [("payout", failed, "19.45")]


@like_stripe
def test_a_payout_by_hand_is_no_cost_and_the_next_one_changes_no_closed_month(shop, name):
    driver = shop.add_driver(name)
    sell(shop, driver, "100.00")
    go_to(shop, "2026-10-06 12:00")
    by_hand = driver.provider.pay_out_by_hand(3000)
    assert sums(october(shop)) == [("98.25", "30.00")]
    rest = driver.provider.pay_out()
    assert sums(october(shop)) == [("98.25", "30.00")]
    assert sums(read(shop, "--month", "2026-11")) == [("0.00", "68.25")]
    assert columns(read(shop, "--payout", rest)["rows"], "kind", "net") == [("payment", "98.25"), ("payout", "-30.00")]
    assert "lists no rows for it" in " ".join(run(shop, "--payout", by_hand).stdout.split())


def test_a_payout_whose_rows_are_not_listed_yet_is_not_said_to_have_none(shop):
    shop.paid_order()
    go_to(shop, "2026-10-06 12:00")
    shop.stripe.objects[payout := shop.stripe.pay_out()]["reconciliation_status"] = "in_progress"
    said = " ".join(run(shop, "--payout", payout).stdout.split())
    assert "not yet listed what this payout holds. Stripe lists no rows for it. It is among the payouts of" in said


@pytest.mark.parametrize("how", ["names it", "has its id", "names nothing"])
def test_a_paypal_withdrawal_that_comes_back_and_is_repeated_counts_once(shop, how):
    sell(shop, shop.add_driver("paypal"), "100.00")
    first = shop.paypal.book("T0400", "-97.00", "EUR")
    go_to(shop, "2026-10-06 12:00")
    shop.paypal.book("T1101", "97.00", "EUR", follows=first if how == "names it" else "")
    if how == "has its id":
        shop.paypal.transactions[-1][1]["transaction_id"] = first
    shop.paypal.book("T0400", "-97.00", "EUR")
    assert columns(october(shop)["totals"], *BALANCE) == [("0.00", "97.00", "97.00", "0.00")]


def test_a_balance_that_the_rows_do_not_make_is_never_passed_over(shop):
    sell(shop, shop.add_driver("paypal"), "100.00")
    shop.paypal.book("T9800", "-5.00", "EUR")  # which the stand-in's balance counts, though it is only for display
    assert october(shop, exit_code=3)["missing"] == [
        "PayPal's closing balance is 5.00 EUR less than its rows and payouts make."
    ]


def test_stripes_balance_is_right_though_a_payment_comes_while_it_is_read(shop):
    shop.paid_order()
    shop.stripe.intercept(lambda request, step: (step(request), shop.paid_order())[0], path="/balance$")
    assert columns(october(shop)["totals"], *BALANCE) == [("0.00", "19.45", "0.00", "19.45")]
    assert len(shop.stripe.requests("GET", "/balance$")) == 2


def test_stripes_balance_is_unknown_when_too_much_has_moved_since(shop, monkeypatch):
    monkeypatch.setattr(stripe_statement, "_MOST_LATER_ROWS", 1)
    shop.paid_order()
    go_to(shop, "2026-11-02 12:00")
    for _ in range(3):
        shop.paid_order()
    found = october(shop)
    assert columns(found["totals"], *BALANCE) == [(None, "19.45", "0.00", None)]
    assert "too much has moved" in found["notes"][0]


def test_stripes_other_balances_are_left_out(shop):
    shop.paid_order()
    shop.stripe.charge_fee(500)
    shop.stripe.objects[next(reversed(shop.stripe.objects))]["balance_type"] = "issuing"
    assert columns(october(shop)["totals"], *BALANCE) == [("0.00", "19.45", "0.00", "19.45")]


def test_the_months_csv_has_its_payouts_and_still_adds_up(shop):
    shop.paid_order()
    go_to(shop, "2026-10-06 12:00")
    first = shop.stripe.pay_out()
    shop.paid_order("100.00")
    go_to(shop, "2026-11-03 12:00")
    second = shop.stripe.pay_out()
    lines = list(csv.DictReader(io.StringIO(run(shop, "--csv").stdout)))
    assert columns(lines, "kind", "payout", "net", "arrival", "payout_amount", "paid_out") == [
        ("payment", first, "19.45", "2026-10-07", "", ""),
        ("payment", second, "98.25", "2026-11-04", "", ""),
        ("payout", first, "0.00", "2026-10-07", "19.45", "19.45"),
        ("payout", second, "0.00", "2026-11-04", "98.25", "0.00"),
    ]
    assert run(shop, "--payout", "98,25", "--csv", str(shop.folder)).exit_code == 0
    lines = csv.DictReader(io.StringIO((shop.folder / f"payout-{second}.csv").read_text()))
    assert sum(Decimal(line["net"]) for line in lines) == Decimal("98.25")


def test_an_unknown_payout_an_amount_that_several_have_and_an_outage_are_told_apart(shop):
    made = [shop.stripe.pay_out_by_hand(500) for _ in range(2)]
    for typed in ("po_other", "../account", "", "6.00"):
        result = run(shop, "--payout", typed)
        assert (result.exit_code, result.stdout) == (1, "")
    result = run(shop, "--payout", "5.00")
    assert (result.exit_code, all(name in result.stderr for name in made)) == (1, True)
    shop.stripe.fail(503, times=None)
    assert [run(shop, "--payout", typed).exit_code for typed in (made[0], "5.00")] == [3, 3]
