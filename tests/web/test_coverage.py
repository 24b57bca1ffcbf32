"""What share of the sales is checked, on the Overview, in the weekly summary and in `status`."""

from datetime import date

import pytest

from sidecar.engine.reconciler import Reconciler
from sidecar.ops import upkeep
from sidecar.views import status, weekly
from tests.shop import DAY, HOUR


def sell(shop, method, count=1, total="20.00", currency="EUR", **fields):
    orders = [shop.store.create_order(total, currency, payment_method=method, **fields) for _ in range(count)]
    for order in orders:
        shop.store.payment_complete(order.id)
    return orders


def look(shop):
    assert not shop.reconcile().failures
    shop.wait(HOUR)
    assert not shop.reconcile().failures
    return status.status(shop.ctx.config, shop.ctx.ledger.read(), shop.clock.now)


def summary(shop):
    return weekly.summary(shop.ctx.config, shop.ctx.ledger.read(), shop.clock.now, date(2027, 1, 11))


@pytest.fixture(autouse=True)
def _polls(shop):
    shop.settings["stripe"]["webhook_secrets"] = []
    shop.restart()


def test_a_shop_that_mostly_sells_through_other_gateways_is_not_told_that_all_is_well(shop, owner):
    shop.plugin.buy(shop.store.create_order().id)
    sell(shop, "mollie_wc_gateway_ideal", 3)
    sell(shop, "mollie_wc_gateway_klarna", total="5.00", currency="USD")
    sell(shop, "square_credit_card", 2)
    sell(shop, "cod")
    found = look(shop)
    assert (found.verdict, found.coverage.checked, found.coverage.sales, found.coverage.percent) == ("unsure", 1, 8, 12)
    assert [(group.name, group.orders, group.value, group.command) for group in found.coverage.unchecked] == [
        ("Mollie", 4, {"EUR": "60.00", "USD": "5.00"}, "woo-sidecar init mollie"),
        ("square_credit_card", 2, {"EUR": "40.00"}, ""),
        ("Cash on delivery", 1, {"EUR": "20.00"}, ""),
    ]
    title, body = summary(shop)
    assert title == "weekly summary: Most of your sales are not checked"
    for said in (owner.read("/"), body):
        assert all(part in said for part in ("12%", "woo-sidecar init mollie", "square_credit_card", "40.00 EUR"))


def test_adding_a_gateway_does_not_make_its_earlier_sales_checked(shop):
    mollie = shop.add_driver("mollie", webhooks=False)
    section, began = shop.settings.pop("mollie"), shop.clock.now
    shop.clock.now -= 10 * DAY
    mollie.plugin.buy((short := shop.store.create_order()).id, amount="1.00")
    shop.clock.now = began + HOUR
    shop.store.edit(short.id, {"seen": "1"})  # so that it is listed, as at a first start
    mollie.plugin.buy(shop.store.create_order().id)
    assert look(shop).coverage.checked == 0
    shop.wait(10 * DAY)  # until the daily pass no longer looks at the edited order
    assert not shop.reconcile().failures
    shop.settings["mollie"] = section
    shop.restart()
    found = look(shop).coverage
    assert (found.checked, found.sales, shop.cases()) == (1, 2, [])
    assert [group.command for group in found.unchecked] == ["woo-sidecar reconcile --since 2026-12-26"]
    assert not Reconciler(shop.ctx).period(shop.clock.now - 30 * DAY, asked=True).failures
    assert (look(shop).coverage.percent, shop.case_kinds()) == (100, ["wrong_amount"])


def test_a_gateway_that_is_added_later_changes_no_order_over_its_earlier_payments(shop):
    mollie = shop.add_driver("mollie", webhooks=False)
    section = shop.settings.pop("mollie")
    shop.restart().wait(HOUR)
    mollie.pay(mollie.checkout(old := shop.store.create_order()))
    shop.clock.now += 90 * DAY
    shop.settings["mollie"] = section
    shop.restart().wait(HOUR)
    mollie.pay(mollie.checkout(new := shop.store.create_order()))
    look(shop)
    shop.wait(HOUR)
    assert (old.status, new.status, shop.case_kinds()) == ("pending", "processing", ["history"])
    shop.choose("apply")
    assert old.status == "processing"


def test_cash_is_named_and_raises_no_doubt(shop):
    shop.plugin.buy(shop.store.create_order().id)
    assert (look(shop).coverage.percent, summary(shop)[0]) == (100, "weekly summary: All is well")
    shop.store.create_order(payment_method="cod", status="processing")
    sell(shop, "bacs", 2)
    found = look(shop)
    assert (found.verdict, found.coverage.percent, "25%" in found.detail) == ("right", 25, True)
    assert summary(shop)[0] == "weekly summary: All is well with the sales that are checked"


@pytest.mark.parametrize(("guard", "name"), [(True, "Shop manager"), (False, "")])
def test_orders_marked_paid_with_no_method_are_listed_with_who_did_it(shop, owner, guard, name):
    shop.store.guard = guard
    order = shop.store.create_order("12.50", payment_method="")
    shop.store.set_status(order.id, "processing")
    [listed] = look(shop).coverage.by_hand
    assert (listed.order_id, listed.amount, listed.marked_by) == (order.id, "12.50 EUR", name)
    assert all(f"Order {order.number}" in said and listed.who in said for said in (owner.read("/"), summary(shop)[1]))
    assert f"post={order.id}" in owner.open("/").text


@pytest.mark.parametrize(("method", "known"), [("cod", True), ("other", False), ("", False)])
def test_only_an_offline_method_is_said_to_involve_no_gateway(shop, method, known):
    sell(shop, method)
    [group] = look(shop).coverage.unchecked
    assert ("No gateway is involved" in group.text) == known


@pytest.mark.parametrize(
    ("method", "checked", "headline"),
    [
        ("", 0, "None of your sales are checked"),
        ("other", 0, "None of your sales are checked"),
        ("cod", 0, "None of your sales are checked"),
        ("", 1, "Most of your sales are not checked"),
        ("", 2, "Nothing needs you"),
    ],
)
def test_sales_that_nothing_vouches_for_are_not_taken_as_right(shop, owner, method, checked, headline):
    sell(shop, method, 2)
    for _ in range(checked):
        shop.plugin.buy(shop.store.create_order().id)
    assert look(shop).verdict == ("right" if headline == "Nothing needs you" else "unsure")
    assert f"Is my money right? {headline}" in owner.read("/")


def test_a_long_list_of_them_says_how_many_more_there_are(shop):
    sell(shop, "", 23)
    covered = look(shop).coverage
    assert (len(covered.by_hand), covered.more_by_hand) == (20, 3)


def test_a_payment_makes_a_sale_checked_whatever_its_method(shop):
    order, _ = shop.paid_order(payment_method="")
    shop.store.set_status(order.id, "processing")
    covered = look(shop).coverage
    assert (covered.checked, covered.unchecked, covered.by_hand) == (1, [], [])


def test_only_sales_count_and_only_for_30_days(shop):
    kept, cancelled, trashed = sell(shop, "square", 3)
    sell(shop, "square", parent_id=kept.id)
    sell(shop, "", total="0.00")
    shop.store.create_order(payment_method="bacs", status="on-hold")
    assert look(shop).coverage.sales == 3
    shop.store.set_status(cancelled.id, "cancelled")
    shop.store.trash(trashed.id)
    assert look(shop).coverage.sales == 1
    shop.wait(30 * DAY)
    assert (look(shop).coverage.sales, look(shop).verdict) == (0, "right")
    upkeep.prune_daily(shop.ctx)
    assert shop.rows("SELECT * FROM sales") == []


def test_a_name_stays_text(shop, owner):
    shop.store.guard = True
    sell(shop, "")
    look(shop)
    with shop.ctx.ledger.write() as db:
        db.execute("UPDATE sales SET marked_by = '<script>'")
    assert "Marked paid by &lt;script&gt;" in owner.open("/").text
