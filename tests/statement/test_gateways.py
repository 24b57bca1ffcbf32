"""What is special to each gateway's books."""

import itertools
from functools import partial

import pytest

from sidecar.demo.wire import Dropped, Reply
from tests import drivers
from tests.shop import HOUR
from tests.statement.conftest import columns, go_to, october, run, sell

AMOUNTS = ("kind", "order_id", "gross", "fee", "net", "owner")


@pytest.mark.parametrize("name", drivers.NAMES)
def test_a_refund_of_last_months_sale_and_another_shops_sale_of_the_same_number(shop, name):
    driver = shop.add_driver(name)
    go_to(shop, "2026-09-10 12:00")
    old, payment = sell(shop, driver, "30.00")
    go_to(shop, "2026-10-01 00:00")
    new, _ = sell(shop, driver)
    driver.pay(driver.foreign_checkout(new))
    go_to(shop, "2026-10-31 23:59:59")
    driver.refund(payment, "5.00")
    shop.store.refund(old.id, "5.00", gateway=False)
    go_to(shop, "2026-11-01 00:00")
    sell(shop, driver)
    found = october(shop)
    assert columns(found["rows"], "time", "kind", "order_id", "gross", "owner") == [
        ("2026-10-01T00:00:00+02:00", "payment", new.id, "20.00", "shop"),
        ("2026-10-01T01:00:00+02:00", "payment", None, "20.00", "foreign"),
        ("2026-10-31T23:59:59+01:00", "refund", old.id, "-5.00", "shop"),
    ]
    assert [[*sides.values()] for sides in found["woocommerce"]] == [[name, "EUR", "20.00", "20.00", "-5.00", "-5.00"]]
    assert (found["differences"], driver.money_moved()) == ([], 0)


@pytest.mark.parametrize("name", drivers.NAMES)
def test_requests_grow_by_at_most_4_for_100_rows(shop, name):
    driver, counts = shop.add_driver(name), []
    for _ in range(2):
        go_to(shop, "2026-10-05 12:00")
        for number in range(190):
            order, payment = sell(shop, driver)
            if number % 19 == 0:
                driver.refund(payment, "5.00")
                shop.store.refund(order.id, "5.00", gateway=False)
        shop.store.reset_log()
        driver.provider.reset_log()
        assert october(shop)["differences"] == []
        counts.append(shop.store.request_count + driver.provider.request_count)
    assert counts[1] - counts[0] <= 8


@pytest.mark.parametrize("name", drivers.NAMES)
@pytest.mark.parametrize("status", [429, 503, None])
def test_it_is_whole_though_every_third_request_fails(shop, name, status):
    driver = shop.add_driver(name)
    _, payment = sell(shop, driver)
    driver.refund(payment, "5.00")
    whole = october(shop)

    def now_and_then(turns, request, step):
        if next(turns) % 3:
            return step(request)
        step(request)  # so the store has seen the nonce
        if status:
            return Reply(status)
        raise Dropped

    for service in (shop.store, driver.provider):
        service.intercept(partial(now_and_then, itertools.count()), times=None)
    assert october(shop) == whole


def test_paypal_gives_fees_holds_and_conversions_and_ties_no_sale_to_a_withdrawal(shop):
    driver = shop.add_driver("paypal")
    order, payment = sell(shop, driver, "100.00", currency="USD")
    capture, book = shop.paypal.parts(payment, "captures")[0]["id"], shop.paypal.book
    book("T0200", "-97.00", "USD", follows=capture)
    book("T0200", "88.00", "EUR", follows=capture)
    book("T1111", "100.00", "USD", follows=book("T1110", "-100.00", "USD", follows=capture))
    book("T0006", "-9.00", "EUR")
    withdrawal = book("T0403", "-70.00", "EUR", fee="-1.00")
    sell(shop, driver, way="delayed")
    found = october(shop)
    assert columns(found["rows"], *AMOUNTS, "currency") == [
        ("payment", order.id, "100.00", "-3.00", "97.00", "shop", "USD"),
        ("other", order.id, "-97.00", "0.00", "-97.00", "shop", "USD"),
        ("other", order.id, "88.00", "0.00", "88.00", "shop", "EUR"),
        ("dispute", order.id, "-100.00", "0.00", "-100.00", "shop", "USD"),
        ("dispute", order.id, "100.00", "0.00", "100.00", "shop", "USD"),
        ("other", None, "-9.00", "0.00", "-9.00", "account", "EUR"),
        ("fee", None, "0.00", "-1.00", "-1.00", "account", "EUR"),
    ]
    assert columns(found["payouts"], "id", "arrival", "amount", "difference", "explanation") == [
        (withdrawal, "2026-10-01", "70.00", "70.00", "PayPal ties no sale to a withdrawal.")
    ]


def test_a_paypal_sale_is_read_in_full_when_its_order_lacks_the_captures_id(shop):
    driver = shop.add_driver("paypal")
    order, payment = sell(shop, driver)
    driver.refund(payment, "5.00")
    driver.plugin_hears(shop.paypal.events[-1])  # which overwrites the transaction id
    copy = shop.paypal.create_checkout("20.00", "EUR", str(order.id), f"shop-{order.number}")
    shop.clock.now += HOUR
    shop.paypal.pay(copy)  # on a copy of the shop
    assert columns(october(shop)["rows"], "order_id", "owner") == [(order.id, "shop")] * 2 + [(None, "unmatched")]


def test_paypal_counts_once_the_rows_at_which_a_large_report_is_split(shop):
    shop.add_driver("paypal")
    shop.paypal.most_rows = 3
    for moment in ("2026-10-02 00:00", "2026-10-03 00:00", "2026-10-16 00:00", "2026-10-20 00:00", "2026-10-30 23:00"):
        go_to(shop, moment)
        shop.paypal.book("T0100", "-1.00", "EUR")
    assert columns(october(shop)["totals"], "rows", "fees") == [(5, "-5.00")]


def test_paypals_late_report_makes_the_statement_incomplete(shop):
    shop.add_driver("paypal")
    go_to(shop, "2026-11-01 01:00")
    result = run(shop)
    assert result.exit_code == 3
    assert result.stdout.startswith("Incomplete: PayPal's report reaches only to 31 Oct 2026, 22:00 CET.")


def test_viva_counts_only_what_moved_money_and_says_that_it_gives_no_fees(shop):
    driver = shop.add_driver("viva")
    voided, captured = (sell(shop, driver, way="authorise") for _ in range(2))
    driver.fail(voided[1])
    driver.capture(captured[1])
    shop.clock.now += HOUR
    driver.end_refund(driver.refund(captured[1], "3.00", pending=True), succeeds=False)
    driver.refund(captured[1], "4.00")
    shop.clock.now += HOUR
    disputed, payment = sell(shop, driver, "50.00")
    driver.close_dispute(driver.open_dispute(payment), won=False)
    sell(shop, driver, way="delayed")
    found = october(shop)
    assert columns(found["rows"], "kind", "order_id", "net") == [
        ("payment", captured[0].id, "20.00"),
        ("refund", captured[0].id, "-4.00"),
        ("payment", disputed.id, "50.00"),
        ("dispute", disputed.id, "-50.00"),
    ]
    assert "fees and payouts are not in this statement" in found["notes"][0]
    assert ({row["fee"] for row in found["rows"]}, columns(found["totals"], "fee", "fees")) == ({None}, [(None, None)])
    assert ',20.00,"",20.00,' in run(shop, "--csv").stdout
    said = run(shop).stdout
    assert "a net of 16.00 EUR before the fees of Viva.com." in said
    assert "-50.00  unknown" in said


def paypal_sale(shop):
    order, payment = sell(shop, shop.add_driver("paypal"), "100.00")
    return order, shop.paypal.parts(payment, "captures")[0]["id"]


def test_paypals_codes_each_have_their_kind_and_only_those_of_a_sale_have_its_order(shop):
    order, capture = paypal_sale(shop)
    of_the_sale = {
        "refund": "T1107 T1120",
        "dispute": "T1106 T1110 T1111 T1118 T1201 T1202 T1205 T1207 T1208",
        "fee": "T0106 T0107 T0113 T0114 T1108 T1109",
        "payment": "T1116",
        "other": "T0020 T0200 T1100 T1105 T1200 T1500 T1503 T2101 T2102 T2103 T2104 T2105 T2106 T2107 T2108 T2111 "
        "T2112 T2113 T2114 T2301 T5000",
    }
    of_the_account = {
        "refund": "T1113",
        "fee": "T0100 T0101 T0102 T0115",
        "other": "T0001 T0008 T0014 T0300 T0500 T0600 T0700 T0800 T0900 T1000 T1102 T1104 T1114 T1115 T1400 T1501 "
        "T1600 T1800 T1900 T2000 T2201 T3000 T9701 T9900 T7777",
    }
    expected = {capture: ("payment", order.id)}
    for kinds, order_id in ((of_the_sale, order.id), (of_the_account, None)):
        for kind, codes in kinds.items():
            for code in codes.split():
                expected[shop.paypal.book(code, "-1.00", "EUR", follows=capture)] = (kind, order_id)
    assert {row["id"]: (row["kind"], row["order_id"]) for row in october(shop)["rows"]} == expected


@pytest.mark.parametrize(("hold", "release"), [("T2101", "T2102"), ("T2103", "T2104"), ("T1110", "T1111")])
def test_paypal_ties_a_release_to_the_sale_though_its_hold_is_months_old(shop, hold, release):
    go_to(shop, "2026-07-05 12:00")
    order, capture = paypal_sale(shop)
    held = shop.paypal.book(hold, "-10.00", "EUR", follows=capture)
    go_to(shop, "2026-10-05 12:00")
    shop.paypal.book(release, "10.00", "EUR", follows=held)
    assert columns(october(shop)["rows"], "order_id", "payment", "net") == [(order.id, capture, "10.00")]


def test_what_follows_the_accounts_own_purchase_at_paypal_is_no_refund_of_a_sale(shop):
    shop.add_driver("paypal")
    purchase = shop.paypal.book("T0006", "-9.00", "USD")
    shop.paypal.book("T0200", "9.00", "USD", follows=purchase)
    shop.paypal.book("T1107", "9.00", "USD", follows=purchase)
    assert set(columns(october(shop)["rows"], "kind", "owner")) == {("other", "account")}


def test_a_denied_paypal_payment_is_no_money(shop):
    driver = shop.add_driver("paypal")
    driver.fail(sell(shop, driver, way="delayed")[1])
    assert october(shop)["rows"] == []
