"""Finding an order by whatever is at hand, and being told why when that fails."""

import json
import re
from decimal import Decimal

import pytest

from sidecar.ledger import names
from tests.shop import DAY, MINUTE
from tests.web.owner import text


def search(owner, query):
    owner.open("/")
    return owner.get(f"{owner.shop.url}/orders", params={"q": query})


def test_every_way_of_naming_an_order_leads_to_it_without_asking_the_store(shop, owner):
    order, intent = shop.paid_order(id=1052)
    shop.deliver()
    refund, dispute = shop.stripe.refund(intent, 500), shop.stripe.open_dispute(intent, 100)
    shop.deliver()
    shop.store.reset_log()
    for query in (
        *("Order #1052", "order 1052", "ORDER NO. 1052.", "# 1052", "Order\u00a0#1052\u200b", "id:1052"),
        *("Nr. 1052", "Nr.1052", "Bestellung 1052", "Commande n° 1052", f"stripe:{intent}"),
        "#1052 Erika Muster\tPreview\tJan 4, 2027\tProcessing\t€20,00",
        f"Payment via Credit / Debit Card ({order.transaction_id}). Paid on January 4, 2027 @ 9:00 am.",
        *(intent.upper(), order.transaction_id.title(), refund, f"Refund {refund.upper()}", dispute),
        f"https://dashboard.stripe.com/acct_1AbCdEfGh/test/payments/{intent}?tab=events#top",
        f"dashboard.stripe.com/disputes/{dispute}",
        f"{shop.store.url}/wp-admin/admin.php?page=wc-orders&action=edit&id=1052",
    ):
        assert search(owner, query).url.endswith("/timeline/1"), query
    assert shop.store.request_count == 0


@pytest.mark.parametrize("number", ["INV 2027 7", "RE-2027/Ö12", "Order 7", "№ 12"])
def test_a_number_is_kept_and_found_as_the_shop_writes_it(shop, courier, owner, number):
    shop.store.create_order(number=number.replace("7", "8").replace("1", "3"))
    order, _ = shop.paid_order(number=number)
    assert "It is not marked paid" in text(search(owner, number.lower()))
    shop.deliver()
    shop.wait(MINUTE)
    for query in (number, number.swapcase(), f"Order #{number}"):
        assert f"Order {number} Paid" in text(search(owner, query))
    assert json.loads(courier.accepted[0].body)["data"]["order_number"] == number
    assert order.completions == 1


def test_the_plugins_payment_finds_an_order_with_such_a_number(shop):
    order = shop.store.create_order(number="RE 2027/Ö12")
    shop.stripe.pay(shop.stripe.create_payment(2000, "eur", {"order_id": order.number, "site_url": shop.store.url}))
    shop.reconcile()
    shop.wait(60 * MINUTE)
    assert "names order RE 2027/Ö12" in shop.cases()[0].text


def test_a_number_stored_with_hyphens_by_an_older_release_is_found(shop):
    shop.paid_order(number="INV-2027-7")
    shop.deliver()
    db = shop.ctx.ledger.read()
    assert (names.spellings(db, "inv 2027 7"), names.spellings(db, "inv 2027")) == (["INV-2027-7"], [])


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({}, "Pending in the store .* It is not marked paid"),
        ({"status": "on-hold", "payment_method": "bacs"}, "On hold in the store .* by bank transfer"),
        ({"status": "processing", "payment_method": "mollie"}, '"mollie", is not one of the gateways'),
        ({"status": "processing", "payment_method": "stripe"}, "has not checked that.* Check it now"),
        ({"status": "trash"}, "Trash in the store"),
    ],
)
def test_an_order_that_only_the_store_has_is_explained_and_nothing_is_stored(shop, owner, fields, said):
    order = shop.store.create_order(**fields)
    shop.store.reset_log()
    assert re.search(f"Order {order.id} .*{said}", text(search(owner, f"#{order.id}")))
    assert (shop.store.request_count, shop.rows("SELECT * FROM orders")) == (1, [])


def test_a_typo_and_an_outage_are_told_apart(shop, owner):
    order = shop.store.create_order()
    shop.store.reset_log()
    assert "Nothing found The store has no order with that number" in text(search(owner, "99999"))
    assert shop.store.request_count <= 4
    typo = shop.run("order", "99999")
    assert "It is not marked paid" in shop.run("order", "Order", f"#{order.id}").stdout
    shop.store.maintenance(503)
    page, outage = text(search(owner, order.id)), shop.run("order", str(order.id))
    for shown in (page, outage.stderr):
        assert ("cannot be asked" in shown, "maintenance page" in shown, "Nothing found" in shown) == (
            True,
            True,
            False,
        )
    assert (typo.returncode, outage.returncode, "woo-sidecar reconcile" in typo.stderr) == (1, 2, False)


def test_a_number_is_not_taken_for_another_orders_id(shop, owner):
    shop.paid_order(id=120, number="7")
    shop.deliver()
    shop.store.create_order(id=900, number="120")
    page = text(search(owner, "120"))
    assert ("Order 7 Paid" in page, "Order 120 Pending in the store" in page) == (True, True)


def test_an_old_order_is_found_by_its_number_beyond_the_newest_page(shop, owner):
    shop.store.create_order(number="RE-2026/Ö1", payment_method="bacs")
    shop.reconcile()
    shop.clock.now += DAY
    for _ in range(101):
        shop.store.create_order()
    assert "by bank transfer" in text(search(owner, "re-2026/ö1"))


@pytest.mark.parametrize("number", ["BS-1002", "2026/001002", "1002-A"])
def test_an_order_is_found_by_the_digits_of_its_number(shop, owner, number):
    shop.paid_order(number=number)
    for other in ("BS-11002", "ZZ-7", "2027/000001"):
        shop.paid_order(number=other)
    shop.deliver()
    assert f"Order {number} Paid" in text(search(owner, "1002"))
    shop.store.create_order(number="BS-1003")
    assert "Order BS-1003 Pending in the store" in text(search(owner, "Nr. 1003"))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((typed, ["77.5"]) for typed in ("77.50", "77,5", "€77,50", "77.50 EUR", "-77.50", "$ 77.50")),
        *((typed, ["1234.56"]) for typed in ("1,234.56", "1.234,56", "1 234,56", "1'234.56")),
        ("1,234", ["1.234", "1234"]),
        *((typed, []) for typed in ("#77", "BS-77", "1.2.3", "Nr. 77", "", "9" * 30)),
    ],
)
def test_an_amount_is_read_as_any_country_writes_it(typed, meant):
    assert names.amounts(typed) == {*map(Decimal, meant)}


def test_an_amount_finds_orders_and_payments_that_have_no_order(shop, owner):
    paid, _ = shop.paid_order("77.00")
    shop.paid_order("78.00")
    shop.stripe.pay(stray := shop.stripe.create_payment(7700, "eur", {}))
    shop.deliver()
    unpaid = shop.store.create_order("77.00")
    page = text(search(owner, "77,00 €"))
    assert [part in page for part in (f"Order {paid.id} ", f"Order {unpaid.id} ", stray, "78.00")] == [True] * 3 + [
        False
    ]
    assert f"Order {paid.id} " in text(search(owner, "77"))


def test_a_refund_is_found_by_its_number_in_wp_admin(shop, owner):
    order, intent = shop.paid_order()
    shop.deliver()
    shop.stripe.refund(intent, 500)
    shop.deliver()
    assert search(owner, f"Refund #{order.refunds[0].id}").url.endswith("/timeline/1")
