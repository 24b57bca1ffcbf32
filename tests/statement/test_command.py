"""The comparison with WooCommerce, what is missing, and the command's options."""

from dataclasses import replace

import pytest

from sidecar.engine import attaching
from tests import drivers
from tests.statement.conftest import columns, go_to, october, read, run, sell

SIDES = ("gateway_sales", "store_sales", "gateway_refunds", "store_refunds")


def bought(shop, total="20.00", **fields):
    order = shop.store.create_order(total, **fields)
    return order, shop.plugin.buy(order.id)


def test_each_order_that_differs_is_named_with_why(shop):
    store = shop.store
    bought(shop)
    store.create_order("15.00", status="completed", payment_method="cod")
    by_hand = store.create_order("11.00", status="processing")
    cancelled, _ = bought(shop, "12.00")
    store.set_status(cancelled.id, "cancelled")
    unrecorded, payment = bought(shop)
    shop.stripe.refund(payment, 300)
    only_recorded, _ = bought(shop)
    store.refund(only_recorded.id, "2.00", gateway=False)
    deleted, _ = bought(shop, "13.00")
    store.delete(deleted.id)
    go_to(shop, "2026-10-31 23:59:30")
    late, _ = shop.paid_order("14.00")
    go_to(shop, "2026-11-01 00:01")
    store.payment_complete(late.id)
    found = october(shop)
    assert columns(found["differences"], "order_id", "reason") == [
        (None, "No order in the store has this payment."),
        (by_hand.id, "Stripe lists no payment for it in this period, and has none that the order names."),
        (cancelled.id, "WooCommerce does not count the order, since its status is cancelled."),
        (unrecorded.id, "In this period, Stripe refunded more than WooCommerce records."),
        (only_recorded.id, "In this period, WooCommerce records more as refunded than Stripe does."),
        (late.id, "WooCommerce counts the sale on 1 Nov 2026."),
    ]
    assert columns(found["woocommerce"], "gateway", *SIDES) == [
        ("stripe", "99.00", "71.00", "-3.00", "-2.00"),
        ("other", "0.00", "15.00", "0.00", "0.00"),
    ]


def reasons(found):
    return [difference["reason"] for difference in found["differences"]]


@pytest.mark.parametrize("name", drivers.NAMES)
def test_a_reason_gives_the_day_on_which_the_other_side_has_the_money(shop, name):
    driver = shop.add_driver(name)
    go_to(shop, "2026-09-10 12:00")
    (recorded_late, first), (recorded_early, second) = sell(shop, driver), sell(shop, driver)
    go_to(shop, "2026-09-30 23:00")
    driver.refund(first, "3.00")
    shop.store.refund(recorded_early.id, "4.00", gateway=False)
    late = shop.store.create_order()
    driver.pay(payment := driver.checkout(late))
    go_to(shop, "2026-10-01 00:10")
    driver.buyer_returns(late, payment)
    shop.store.refund(recorded_late.id, "3.00", gateway=False)
    driver.refund(second, "4.00")
    title = shop.restart().ctx.gateways[name].title
    assert reasons(october(shop)) == [
        f"{title} refunded it on 30 Sep 2026.",
        "WooCommerce records the refund on 30 Sep 2026.",
        f"{title} took it on 30 Sep 2026.",
    ]


def test_a_sale_that_paypals_report_has_not_reached_is_not_said_to_be_unpaid(shop):
    sell(shop, shop.add_driver("paypal"))
    found = read(shop, "--month", "2026-10", exit_code=3)
    assert reasons(found) == ["It was paid on 1 Oct 2026, and PayPal has not reported it yet."]


@pytest.mark.parametrize(
    ("way", "reason"),
    [
        ("delayed", "Its payment is still on its way to Stripe."),
        ("authorise", "Its payment at Stripe is only authorised, and has not been captured."),
    ],
)
def test_a_reason_says_what_became_of_a_payment_that_brought_no_money(shop, way, reason):
    order, _ = sell(shop, shop.add_driver("stripe"), way=way)
    shop.store.table.update(order, {"status": "processing", "date_paid": int(shop.clock.now)})
    assert reasons(october(shop)) == [reason]


def test_a_yen_shops_sale_in_dollars_does_not_differ_by_the_stores_rounding(shop):
    order, _ = bought(shop, "19.99", currency="USD")
    shop.store.refund(order.id, "5.49")
    short = shop.store.create_order("19.99", "USD")
    shop.stripe.pay(shop.payment(short, 1900))
    shop.store.payment_complete(short.id)
    shop.store.decimals = 0
    found = october(shop)
    assert columns(found["woocommerce"], *SIDES) == [("38.99", "39.99", "-5.49", "-5.49")]
    assert columns(found["differences"], "order_id") == [(short.id,)]


def test_woopayments_test_orders_are_left_out_as_in_analytics(shop):
    driver = shop.add_driver("woopayments")
    sell(shop, driver)
    tried = shop.store.create_order("7.00", status="processing", payment_method="woocommerce_payments")
    tried.meta["_wcpay_mode"] = "test"
    shop.store.refund(tried.id, "1.00", gateway=False)
    found = october(shop)
    assert (columns(found["woocommerce"], *SIDES), found["differences"]) == ([("20.00", "20.00", "0.00", "0.00")], [])


def test_the_stores_figures_follow_the_settings_of_analytics(shop):
    go_to(shop, "2026-09-30 12:00")
    shipped, _ = bought(shop, "10.00")
    go_to(shop, "2026-10-02 12:00")
    shop.store.set_status(shipped.id, "completed")
    held, _ = bought(shop, "20.00")
    shop.store.set_status(held.id, "on-hold")
    cancelled, _ = bought(shop, "40.00")
    shop.store.set_status(cancelled.id, "cancelled")
    shop.store.analytics["woocommerce_excluded_report_order_statuses"] = ["on-hold"]
    found = october(shop)
    assert columns(found["woocommerce"], "store_sales") == [("40.00",)]
    assert reasons(found) == ["WooCommerce does not count the order, since its status is on-hold."]
    shop.store.analytics["woocommerce_date_type"] = "date_completed"
    found = october(shop)
    assert columns(found["woocommerce"], "store_sales") == [("10.00",)]
    assert reasons(found)[::2] == [
        "Stripe took it on 30 Sep 2026.",
        "WooCommerce has no completion date for the order, whose status is cancelled.",
    ]


def test_a_payment_with_no_order_differs_once_whatever_moved_between_its_rows(shop):
    sold = [bought(shop) for _ in range(2)]
    shop.clock.now += 60
    for order, payment in sold:
        shop.stripe.refund(payment, 300)
        shop.store.delete(order.id)
    assert sorted(columns(october(shop)["differences"], "payment", "gateway_sales", "gateway_refunds")) == sorted(
        (payment, "20.00", "-3.00") for _, payment in sold
    )


def test_last_months_refund_that_fails_is_not_blamed_on_woocommerce(shop):
    go_to(shop, "2026-09-29 12:00")
    order, payment = bought(shop)
    shop.store.refund(order.id, "5.00")
    go_to(shop, "2026-10-02 12:00")
    shop.stripe.fail_refund(shop.stripe.related("refund", payment)[0]["id"])
    assert columns(october(shop)["differences"], "gateway_refunds", "store_refunds", "reason") == [
        ("5.00", "0.00", "A refund failed, and its money came back to Stripe.")
    ]


def test_a_marketplaces_sub_orders_and_a_card_readers_sale_do_not_differ(shop):
    parent, _ = bought(shop, "50.00")
    for total in ("20.00", "30.00"):
        shop.store.create_order(total, status="processing", parent_id=parent.id)
    in_person, _ = shop.paid_order(payment_method="cod")
    shop.store.set_status(in_person.id, "completed")
    found = october(shop)
    assert columns(found["woocommerce"], "gateway", *SIDES) == [("stripe", "70.00", "70.00", "0.00", "0.00")]
    assert found["differences"] == []


def test_a_payment_that_a_person_attached_counts_for_its_order_and_the_database_is_unchanged(shop):
    shop.store.keys[shop.store.consumer_key].permissions = "read_write"
    order, payment = shop.restart().store.create_order("29.90"), shop.stripe.create_payment(2990)
    shop.stripe.pay(payment)
    shop.deliver()
    attaching.attach(shop.ctx, payment, order.number)
    shop.settle()
    before = list(shop.ctx.ledger.read().conn.iterdump())
    assert columns(october(shop)["rows"], "order_id", "payment") == [(order.id, payment)]
    assert list(shop.ctx.ledger.read().conn.iterdump()) == before


def test_a_dispute_finds_an_old_order_that_its_payment_does_not_name(shop):
    go_to(shop, "2026-07-01 12:00")
    order = shop.store.create_order()
    payment = shop.plugin.checkout_session(order.id)
    shop.stripe.pay(payment)
    shop.plugin.finish(order.id)
    go_to(shop, "2026-10-05 12:00")
    shop.stripe.open_dispute(payment)
    assert columns(october(shop)["rows"], "kind", "order_id") == [("dispute", order.id)]


@pytest.mark.parametrize(
    ("denied", "named", "rows"),
    [("payouts", "Read on Payouts", 1), ("balance_transaction_sources", "Balance Transaction Sources", 0)],
)
def test_a_missing_permission_is_named_first(shop, denied, named, rows):
    bought(shop)
    shop.stripe.add_key(shop.stripe.api_key, (denied,))
    found = october(shop, exit_code=3)
    assert (next(iter(found.items())), len(found["rows"]), found["differences"]) == (("complete", False), rows, [])
    first = run(shop).stdout.splitlines()[0]
    assert first.startswith("Incomplete: ")
    assert named in first
    assert run(shop, "--csv", str(shop.folder)).exit_code == 3
    assert (shop.folder / "statement-2026-10-incomplete.csv").read_text().splitlines()[1].startswith('"INCOMPLETE: ')


def test_without_the_store_the_money_is_still_there_and_none_of_it_is_called_foreign(shop):
    bought(shop)
    shop.store.maintenance()
    found = october(shop, exit_code=3)
    assert columns(found["rows"], "order_id", "net", "owner") == [(None, "19.45", "unknown")]
    assert (found["woocommerce"], found["time_zone"]) == ([], "UTC")
    assert "maintenance page" in found["missing"][0]


def test_one_gateway_that_is_down_leaves_the_other_whole(shop):
    bought(shop)
    shop.add_driver("paypal").provider.fail(503, times=None)
    found = october(shop, exit_code=3)
    assert columns(found["woocommerce"], "gateway", "store_sales") == [("stripe", "20.00")]
    assert [text.split()[0] for text in found["missing"]] == ["PayPal"]


@pytest.mark.parametrize(("asked", "waits", "exit_code"), [("", [1, 3], 0), ("30", [30, 30], 0), ("900", [], 3)])
def test_it_waits_as_long_as_the_gateway_asks_within_reason(shop, asked, waits, exit_code):
    slept = []
    shop.runtime = replace(shop.runtime, sleep=slept.append)
    refusal = '{"error": {"code": "rate_limit"}}'
    shop.stripe.fail(429, refusal, {"Retry-After": asked}, path="balance_transactions", times=2)
    october(shop, exit_code)
    assert [seconds for seconds in slept if seconds >= 1] == waits


def test_a_month_in_the_wrong_time_zone_is_never_called_complete(shop):
    shop.store.bot_check(times=1)
    found = october(shop, exit_code=3)
    assert found["missing"] == ["The store did not tell its time zone, so these days are UTC's."]


def test_a_payout_that_its_movements_do_not_make_is_never_passed_over(shop):
    bought(shop)
    go_to(shop, "2026-10-06 12:00")
    shop.stripe.get(shop.stripe.pay_out())["amount"] -= 1
    [payout] = october(shop, exit_code=3)["payouts"]
    assert payout["difference"] == "-0.01"
    assert "make 19.45 EUR" in payout["explanation"]


def test_the_csv_has_plain_numbers_and_no_formula(shop):
    _, payment = bought(shop, "1234.50", number="-2-SUM")
    shop.stripe.refund(payment, 250)
    assert run(shop, "--since", "2026-10-01", "--csv", str(shop.folder), "--decimal-comma").exit_code == 0
    lines = (shop.folder / "statement-2026-10-01-to-2026-10-01.csv").read_text().splitlines()
    assert sorted(line.split(";")[4:9] for line in lines[1:]) == [
        ['"\'-2-SUM"', f'"{payment}"', "-2,50", "0,00", "-2,50"],
        ['"\'-2-SUM"', f'"{payment}"', "1234,50", "-18,76", "1215,74"],
    ]


@pytest.mark.parametrize(
    ("in_the_shop", "options", "cells"),
    [(".", [], ",1.207,"), (",", [], ";1,207;"), (",", ["--decimal-point"], ",1.207,"), (None, [], ",1.207,")],
)
def test_the_csv_writes_numbers_as_the_shop_does(shop, in_the_shop, options, cells):
    shop.store.decimal_separator = in_the_shop
    if not in_the_shop:
        shop.store.bot_check(path="settings")
    shop.stripe.pay(shop.stripe.create_payment(1207, "kwd"))
    result = run(shop, "--month", "2026-10", "--csv", *options)
    assert (result.exit_code, cells in result.stdout) == (0, True)


@pytest.mark.parametrize(("number", "start"), [("A-7", '"time"'), ("ΠΑΡ-7", '\ufeff"time"')])
def test_the_csv_is_marked_as_utf_8_only_where_that_matters(shop, number, start):
    bought(shop, number=number)
    said = run(shop, "--month", "2026-10", "--csv").stdout
    assert (said.startswith(start), number in said) == (True, True)


def test_the_csv_is_marked_as_utf_8_where_only_a_note_has_the_number(shop):
    order, _ = bought(shop, number="ΠΑΡ-7")
    shop.restart().reconcile()
    shop.settle()
    shop.store.delete(order.id)
    said = run(shop, "--month", "2026-10", "--csv").stdout
    assert (said[0], "its order, ΠΑΡ-7, is no longer in the store" in said) == ("\ufeff", True)


def test_the_summary_of_an_empty_month_and_of_one_that_is_not_over(shop):
    assert run(shop).stdout.startswith("Statement for September 2026\nNo money moved at the gateways.\n")
    bought(shop)
    said = run(shop, "--month", "2026-10").stdout
    assert "1 movement, with a net of 19.45 EUR. Sales and refunds agree with WooCommerce." in said
    assert "The period is not over." in said


@pytest.mark.parametrize(
    "arguments",
    [
        "--month 2026-13",
        "--month 2026-11",
        "--month 2026-09 --since 2026-09-01",
        "--until 2026-09-01",
        "--since yesterday",
        "--since 0001-01-01 --until 0001-01-02",
        "--since 2026-09-02 --until 2026-09-01",
        "--since 2026-09-01 --until 9999-12-31",
        "--json --csv",
        "--payout po_1 --month 2026-09",
        "--decimal-comma",
        "--csv no/such/folder.csv",
    ],
)
def test_a_bad_request_is_refused_before_the_gateway_is_asked(shop, arguments):
    result = run(shop, *arguments.split())
    assert (result.exit_code, result.stdout, shop.stripe.request_count) == (2, "", 0)
