"""Combining orders on the dashboard and the command line."""

import re
from decimal import Decimal

from sidecar.engine import commands
from sidecar.ledger import orders
from sidecar.views import verdict
from tests.shop import MINUTE
from tests.web.owner import hidden_fields, text
from tests.web.test_commands import run, unstarted  # noqa: F401


def split(shop):
    first, _ = shop.paid_order("50.00")
    shop.deliver()
    shop.store.edit(first.id, total=Decimal("30.00"))
    second = shop.store.create_order("20.00", payment_method="stripe")
    shop.store.set_status(second.id, "processing")
    for _ in range(3):
        shop.wait(20 * MINUTE)
        shop.reconcile()
    assert shop.case_kinds() == ["no_money"]
    return first, second


def combined(shop):
    return {row["id"]: row["ships"] for row in shop.rows("SELECT * FROM combined JOIN orders ON ref = order_ref")}


def test_the_case_suggests_the_partner_and_one_button_ends_it(shop, owner):
    first, second = split(shop)
    page = owner.open("/cases/1")
    choice = re.search(rf'value="(combine:\d+)"[^>]*>Combine with order {first.id}, and ship both', page.text)[1]
    owner.submit(page, "/cases/1", choice=choice)
    shop.settle()
    assert (shop.cases(), combined(shop)) == ([], {first.id: 1, second.id: 1})
    assert 'How it ended You chose "These are one purchase".' in owner.read("/cases/1")


def test_any_orders_are_shown_before_they_are_combined_and_it_can_be_undone(shop, owner):
    first, second = split(shop)
    ref = shop.cases()[0].order_ref
    page = owner.submit(owner.open("/cases/1"), f"/combine/{ref}", others=f" #{first.id}, ")
    assert "Together the orders come to 50.00 EUR, and 50.00 EUR was paid." in text(page)
    assert combined(shop) == {}

    fields = hidden_fields(page) | {"order": [f"id:{first.id}", f"id:{second.id}"], "parcel": f"id:{first.id}"}
    page = owner.post(f"{shop.url}/combine/{ref}/confirm", fields)
    shop.settle()
    assert f"Order {second.id} has no parcel of its own." in text(page)
    assert (shop.cases(), combined(shop)) == ([], {first.id: 1, second.id: 0})

    assert "Undid the combination." in text(owner.submit(page, f"/combine/{ref}/undo"))
    assert combined(shop) == {}


def test_an_order_that_does_not_exist_changes_nothing(shop, owner):
    split(shop)
    page = owner.submit(owner.open("/cases/1"), f"/combine/{shop.cases()[0].order_ref}", others="<b>999</b>")
    assert ("Nothing was done." in text(page), "<b>999" in page.text, combined(shop)) == (True, False, {})


def test_the_commands(shop, run):  # noqa: F811
    first, second = split(shop)
    assert f"`woo-sidecar combine {second.id} {first.id}`" in run("cases", 1)
    assert "is not one of these" in run("combine", first.id, second.id, "--no-parcel", "id:999", code=1)
    assert run("combine", first.id, second.id, "--no-parcel", second.id, "--json")["ok"]
    assert combined(shop) == {first.id: 1, second.id: 0}
    assert f"Combined: {first.id}, {second.id}." in run("order", second.id)
    run("combine", "--undo", first.id)
    run("cases", "combine", 1)
    assert combined(shop) == {first.id: 1, second.id: 1}


def test_no_order_may_ship_once_the_shared_money_has_gone_back(shop, owner):
    _, second = split(shop)
    commands.act(shop.ctx, 1, "combine:1")
    shop.settle()
    db = shop.ctx.ledger.read()
    assert verdict.of_order(db, orders.with_id(db, second.id)[0], shop.clock.now).name == "verified"
    shop.stripe.refund(shop.rows("SELECT id FROM payments")[0]["id"])
    shop.deliver()
    assert verdict.of_order(db, orders.with_id(db, second.id)[0], shop.clock.now).name == "do_not_ship"
