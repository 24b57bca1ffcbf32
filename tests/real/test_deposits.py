"""A deposit and the rest, through the real Deposits & Partial Payments for WooCommerce.

The store is as for test_serve.py, with that plugin active. WOO_TEST_DEPOSIT_PRODUCT names a product of 100.00 with
a deposit of 30%.
"""

import os
import uuid

import pytest

from tests.real.buyer import announce, read, served_shop
from tests.real.classic_checkout import ClassicCheckout
from tests.real.guard_store import URL, api, ok
from tests.real.serving import cases, until

pytestmark = pytest.mark.skipif("WOO_TEST_DEPOSIT_PRODUCT" not in os.environ, reason="needs a real store with deposits")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with served_shop(tmp_path_factory.mktemp("real")) as shop:
        yield shop


def place(shop):
    """The parent, its two instalments, and the deposit's payment."""
    checkout = ClassicCheckout(shop.stripe, os.environ["WOO_TEST_DEPOSIT_PRODUCT"], awcdp_deposit_option="yes")
    deposit, intent = checkout.place_order(3000)
    parent = read(read(deposit)["parent_id"])
    [schedule] = (item["value"] for item in parent["meta_data"] if item["key"] == "_awcdp_deposits_payment_schedule")
    [rest] = {part["id"] for part in schedule.values()} - {deposit}
    assert ok(api().get("orders", params={"parent": parent["id"]})) == []
    return (parent["id"], deposit, rest), intent


def pay(shop, child, first):
    """The probe stands in for a gateway's plugin, and completes the instalment. The deposit plugin does the rest."""
    order = read(child)
    metadata = {"order_id": child, "order_key": order["order_key"], "site_url": URL}
    intent = shop.stripe.create_payment(int(float(order["total"]) * 100), "eur", metadata)
    charge = shop.stripe.pay(intent)
    if first == "sidecar":
        announce(shop, "sidecar")
    ok(api().post(f"sidecar-probe/{child}", {"steps": [["load"], ["complete", charge]]}))
    announce(shop, "sidecar")
    return intent


def pay_the_session(shop, family, intent):
    """Stripe's plugin books it on the parent with HPOS, and on the child with posts.

    Its job names that order on the payment two minutes later. Jobs do not run here, so this does it.
    """
    charge = shop.stripe.pay(intent)
    announce(shop, "plugin", "sidecar")
    [holder] = (order for order in map(read, family) if order["transaction_id"] == charge)
    signature = f"{holder['id']}:{uuid.uuid4().hex}"
    shop.stripe.get(intent)["metadata"].update(
        order_id=holder["number"], order_key=holder["order_key"], signature=signature
    )
    until(lambda: shop.rows("SELECT 1 FROM payments WHERE id = ? AND verdict = 'matched'", intent))


def every_case(shop, family):
    """Those that have closed count too."""
    cases(shop, family[0])
    sql = "SELECT kind FROM cases JOIN orders o ON o.ref = order_ref WHERE o.id IN (?, ?, ?)"
    return [row["kind"] for row in shop.rows(sql, *family)]


def heard(shop, family):
    return [shop.courier.got(order) for order in family]


@pytest.mark.parametrize("deposit_by", ["a payment intent", "a Checkout Session"])
def test_there_is_no_case_and_one_parcel_for_the_parent(shop, deposit_by):
    family, session_intent = place(shop)
    parent, deposit, rest = family
    if deposit_by == "a Checkout Session":
        pay_the_session(shop, family, session_intent)
    else:
        ok(api().post(f"orders/{parent}", {"payment_method": "stripe"}))
        pay(shop, deposit, "plugin")
    assert (every_case(shop, family), read(parent)["status"], heard(shop, family)) == ([], "partially-paid", [[]] * 3)
    pay(shop, rest, "sidecar")
    until(lambda: shop.courier.parcels(parent))
    assert (every_case(shop, family), heard(shop, family)) == ([], [["order.paid"], [], []])
    assert [read(order)["status"] for order in family] == ["processing", "completed", "completed"]
    assert cases(shop, deposit, longer=0) == []


def test_a_dispute_over_an_instalment_holds_the_parent(shop):
    family, _ = place(shop)
    pay(shop, family[1], "plugin")
    intent = pay(shop, family[2], "plugin")
    until(lambda: shop.courier.parcels(family[0]))
    shop.stripe.open_dispute(intent)
    announce(shop, "sidecar")
    until(lambda: read(family[0])["status"] == "on-hold")
    assert (every_case(shop, family), heard(shop, family)) == (["dispute"], [["order.paid", "order.held"], [], []])
