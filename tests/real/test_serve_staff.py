"""`serve` on a real store, with a shop manager in wp-admin and WooCommerce's own timer. It needs the plugin."""

import os
import time

import pytest

from sidecar.demo.target import Target
from tests.real.guard_store import ONCE, URL, Order, meta, needs_store, ok
from tests.real.serving import cases, new_stripe, real_shop, skip_without_plugin, until
from tests.store.sites import RealSite

pytestmark = needs_store
ADDRESS = {"first_name": "Ann", "last_name": "Lee", "address_1": "1 Old Road", "city": "Delft", "country": "NL"}
COMPLETING = 11  # seconds after which a change is no longer part of the order's completion


@pytest.fixture(scope="module")
def site():
    return RealSite(os.environ)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    skip_without_plugin()
    with real_shop(tmp_path_factory.mktemp("real"), grace=1) as shop, Target(time.time) as shop.courier:
        shop.add_stripe(new_stripe())
        shop.settings["store"]["reinstate_timed_out"] = True
        shop.settings["targets"] = {"courier": shop.courier.settings()}
        shop.settings["reconcile"] = {"every_seconds": 5}
        shop.serve()
        yield shop


def pay(shop, order, amount=2000):
    metadata = {"order_id": order.id, "order_key": order.created["order_key"], "site_url": URL}
    intent = shop.stripe.create_payment(amount, "eur", metadata)
    ok(order.write({"meta_data": meta(_stripe_intent_id=intent)}))
    shop.stripe.pay(intent)
    return intent


def plugin_completes(shop, order, intent):
    ok(order.write({"meta_data": meta(_stripe_charge_captured="yes")}))
    order.play("load", ["complete", shop.stripe.charge_of(intent)["id"]])


def hear(shop):
    for event in shop.stripe.take_events():
        assert shop.post(shop.stripe.delivery(event)).status_code == 200


def unknown_to_stripe():
    order = Order()
    ok(order.write({"meta_data": meta(_stripe_intent_id=""), "shipping": ADDRESS}))
    return order


def parcels(shop, order):
    sql = "SELECT 1 FROM deliveries d JOIN orders o ON o.ref = d.order_ref WHERE o.id = ? AND d.state = 'done'"
    return len(shop.rows(sql, order.id))


def test_staff_lift_a_short_payment_hold_and_the_parcel_leaves(shop, site):
    order = unknown_to_stripe()
    # Captured after an authorisation, so the plugin could have ended the hold, and the journal must tell.
    metadata = {"order_id": order.id, "order_key": order.created["order_key"], "site_url": URL}
    intent = shop.stripe.create_payment(100, "eur", metadata)
    ok(order.write({"meta_data": meta(_stripe_intent_id=intent)}))
    with shop.stripe.lock:
        shop.stripe.authorise(intent)
        shop.stripe.capture(intent)
        plugin_completes(shop, order, intent)
    hear(shop)
    until(lambda: order.read()["status"] == "on-hold")
    assert (cases(shop, order.id), parcels(shop, order)) == (["wrong_amount"], 0)
    before = len(shop.courier.requests("POST"))
    site.staff_set(order.id, "processing")
    until(lambda: parcels(shop, order))
    assert (cases(shop, order.id), order.read()["status"]) == ([], "processing")
    assert len(shop.courier.requests("POST")) == before + 1


@pytest.mark.parametrize("checked_before", [True, False])
def test_staff_add_a_line_after_payment_and_there_is_no_hold(shop, site, checked_before):
    order = unknown_to_stripe()
    if checked_before:
        plugin_completes(shop, order, pay(shop, order))
        hear(shop)
        until(lambda: parcels(shop, order))
    else:
        shop.running.kill()
        plugin_completes(shop, order, pay(shop, order))
    time.sleep(COMPLETING)
    site.staff_set(order.id, "on-hold")  # wp-admin edits no order that is processing
    site.admin.add_line(order.id, site.add_product())
    site.staff_set(order.id, "processing")
    if not checked_before:
        shop.serve()
        hear(shop)
    # The courier has the old items, or else gets the order as it is now.
    expected = (["details_changed"], 1) if checked_before else ([], 1)
    assert (cases(shop, order.id, longer=6), parcels(shop, order)) == expected
    assert (order.read()["status"], order.read()["total"]) == ("processing", "40.00")
    assert order.notes().count("to On hold") == 1, "the staff's own"


def test_of_two_timed_out_orders_for_the_last_item_one_is_reinstated(shop, site):
    first, second = unknown_to_stripe(), unknown_to_stripe()
    ok(site.api.post(f"products/{first.product}", {"stock_quantity": 1}))
    [line] = second.created["line_items"]
    ok(second.write({"line_items": [{"id": line["id"], "product_id": first.product}]}))
    for order in (first, second):
        site.time_out(order.id)
        assert order.read()["status"] == "cancelled"
    for order in (first, second):
        pay(shop, order)
    hear(shop)
    until(lambda: "processing" in (first.read()["status"], second.read()["status"]))
    won, lost = (first, second) if first.read()["status"] == "processing" else (second, first)
    until(lambda: parcels(shop, won) and "is out of stock" in lost.notes())
    assert (cases(shop, won.id), cases(shop, lost.id)) == ([], ["paid_after_cancel"])
    assert (won.effects(), lost.read()["status"]) == (ONCE, "cancelled")
    assert ok(site.api.get(f"products/{first.product}"))["stock_quantity"] == 0
