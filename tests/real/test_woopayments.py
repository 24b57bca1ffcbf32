"""`serve` on a real store beside the real WooPayments, from the plugin's own checkout on.

The plugin is in test mode, with any WordPress.com tokens, and its calls for public-api.wordpress.com go to
127.0.0.1:WOO_TEST_WOOPAYMENTS_PORT. WOO_TEST_READ_KEY and WOO_TEST_READ_SECRET are a key that can only read.
"""

import csv
import json
import os
import time
import uuid
from decimal import Decimal

import pytest
import requests

from sidecar.demo.stripe.shapes import CARD
from sidecar.demo.wire import Reply
from tests.real.buyer import ADDRESS, effects, read
from tests.real.guard_store import ONCE, URL, api, ok
from tests.real.serving import cases, new_buyer, real_shop, until
from tests.standins.woopayments import METHOD, WordPressCom
from tests.store.wp_admin import WpAdmin

PORT = int(os.environ.get("WOO_TEST_WOOPAYMENTS_PORT", 0))
pytestmark = pytest.mark.skipif(not PORT, reason="needs a real store with WooPayments")


def serve_the_checkout(wpcom, request, step):
    """What only the plugin asks for. Each payment waits for 3-D Secure."""
    route = request.path.partition("/wcpay/")[2]
    if route.startswith(("customers", "payment_methods")):
        return Reply.of({"id": "cus_standIn" if "customers" in route else "pm_standIn", "type": "card", "card": CARD})
    if (request.method, route) != ("POST", "intentions"):
        return step(request)
    asked = request.json()
    wpcom.require_3ds(payment := wpcom.create_payment(asked["amount"], asked["currency"], asked["metadata"]))
    return Reply.of(wpcom.intent(payment))


@pytest.fixture(scope="module")
def wpcom():
    with WordPressCom(time.time, f"acct_{uuid.uuid4().hex}", live=False).start(PORT) as wpcom:
        wpcom.intercept(lambda request, step: serve_the_checkout(wpcom, request, step), times=None)
        ok(api().post("payments/webhook", {"id": "evt_1", "type": "account.updated"}))
        yield wpcom


@pytest.fixture(scope="module")
def shop(wpcom, tmp_path_factory):
    with real_shop(tmp_path_factory.mktemp("real"), grace=3) as shop:
        shop.settings |= {"woopayments": {}, "reconcile": {"every_seconds": 3}}
        shop.serve()
        yield shop


def checkout():
    cart = f"{URL}/wp-json/wc/store/v1"
    headers = {"Cart-Token": requests.get(f"{cart}/cart").headers["Cart-Token"]}
    ok(requests.post(f"{cart}/cart/add-item", json={"id": os.environ["WOO_TEST_PRODUCT"]}, headers=headers))
    data = [{"key": "wcpay-payment-method", "value": "pm_standIn"}, {"key": "payment_method", "value": METHOD}]
    body = {
        "billing_address": new_buyer(ADDRESS),
        "shipping_address": ADDRESS,
        "payment_method": METHOD,
        "payment_data": data,
    }
    order = read(ok(requests.post(f"{cart}/checkout", json=body, headers=headers))["order_id"])
    assert order["status"] == "pending"
    return order["id"], order["transaction_id"]


def tell_plugin(kind, subject):
    ok(api().post("payments/webhook", {"id": "evt_1", "type": kind, "data": {"object": subject}}))


def refunds(order):
    return sorted(record["total"] for record in read(order)["refunds"])


def until_paid(order):
    """WooCommerce saves the status before it sends the emails and announces the completion."""
    until(lambda: read(order)["status"] == "processing" and effects(order)["completions"])


def rescued(wpcom):
    order, payment = checkout()
    wpcom.pay(payment)
    until_paid(order)
    return order, payment


def authorised(wpcom):
    order, payment = checkout()
    wpcom.authorise(payment)
    until(lambda: read(order)["status"] == "on-hold")
    return order, payment


def test_a_first_audit_needs_only_a_key_that_can_read(wpcom, tmp_path):
    order, payment = checkout()
    wpcom.pay(payment)
    with real_shop(tmp_path, grace=0) as shop:
        shop.settings["woopayments"] = {}
        keys = {"consumer_key": os.environ["WOO_TEST_READ_KEY"], "consumer_secret": os.environ["WOO_TEST_READ_SECRET"]}
        shop.settings["store"] |= keys
        report = json.loads(shop.run("reconcile", "--dry-run", "--json").stdout)
    assert report["complete"]
    assert any(payment in json.dumps(finding) for finding in report["findings"])
    assert read(order)["status"] == "pending"


def test_a_missed_payment_is_completed_once_and_can_be_refunded_from_wp_admin(shop, wpcom):
    order, payment = rescued(wpcom)
    tell_plugin("payment_intent.succeeded", wpcom.intent(payment))
    assert (effects(order), wpcom.money_requests) == (ONCE, [])
    manager = uuid.uuid4().hex
    ok(api().post("sidecar-probe/0", {"steps": [["manager", manager, manager]]}))
    WpAdmin(URL, manager, manager, os.environ["WOO_TEST_STORAGE"], {}).refund(order, "5.00")
    assert (wpcom.charge_of(payment)["amount_refunded"], wpcom.money_requests.pop().path[-8:]) == (500, "/refunds")
    assert (cases(shop, order), refunds(order)) == ([], ["-5.00"])


def test_a_refund_that_the_plugin_hears_of_late_is_recorded_once(shop, wpcom):
    order, payment = rescued(wpcom)
    wpcom.refund(payment, 500)
    until(lambda: refunds(order) == ["-5.00"])
    tell_plugin("charge.refunded", wpcom.charge(wpcom.charge_of(payment)["id"]))
    assert (cases(shop, order), refunds(order)) == ([], ["-5.00"])


def test_of_two_equal_refunds_the_plugins_own_is_told_by_its_id(shop, wpcom):
    order, payment = rescued(wpcom)
    wpcom.listing_delay = 3600  # until both are made
    outside = wpcom.refund(payment, 500)
    late = wpcom.charge(wpcom.charge_of(payment)["id"])
    ok(api().post(f"orders/{order}/refunds", {"amount": "5.00", "api_refund": True}))
    wpcom.money_requests.clear()
    wpcom.listing_delay = 0
    until(lambda: len(refunds(order)) == 2)
    tell_plugin("charge.refunded", late)
    assert (cases(shop, order), refunds(order)) == ([], ["-5.00", "-5.00"])
    assert any(outside in record["reason"] for record in read(order)["refunds"])


def test_an_authorisation_is_held_and_only_paid_once_someone_has_captured_it(shop, wpcom):
    order, payment = authorised(wpcom)
    wpcom.capture(payment)
    until_paid(order)
    assert (wpcom.money_requests, effects(order)["completions"]) == ([], 1)


def test_an_authorisation_that_is_voided_fails_its_order(shop, wpcom):
    order, payment = authorised(wpcom)
    wpcom.cancel(payment)
    until(lambda: read(order)["status"] == "failed")
    assert (wpcom.money_requests, bool(wpcom.requests(path=f"timeline/{payment}"))) == ([], True)


def test_completing_an_order_captures_the_intent_that_it_names_whatever_its_method(wpcom):
    for meta, captures in (([], 1), ([{"key": "_intent_id", "value": ""}], 0)):
        order, payment = checkout()
        wpcom.authorise(payment)
        ok(api().post(f"orders/{order}", {"payment_method": "bacs", "status": "completed", "meta_data": meta}))
        assert len(wpcom.money_requests) == captures
        wpcom.money_requests.clear()


def test_a_dispute_holds_the_order_and_the_plugins_record_of_its_loss_is_accepted(shop, wpcom):
    order, payment = rescued(wpcom)
    dispute = wpcom.open_dispute(payment)
    until(lambda: read(order)["status"] == "on-hold")
    assert cases(shop, order) == ["dispute"]
    wpcom.lose_dispute(dispute)
    tell_plugin("charge.dispute.closed", wpcom.get(dispute))
    assert (cases(shop, order), Decimal(*refunds(order))) == ([], -20)


def test_an_unshipped_order_that_the_plugin_completes_after_an_inquiry_is_a_case(shop, wpcom):
    order, payment = rescued(wpcom)
    with wpcom.lock:  # so that the sidecar never sees it open
        inquiry = wpcom.open_dispute(payment, inquiry=True)
        opened = dict(wpcom.get(inquiry))
        wpcom.win_dispute(inquiry)
    tell_plugin("charge.dispute.created", opened)
    tell_plugin("charge.dispute.closed", wpcom.get(inquiry))
    assert (cases(shop, order), read(order)["status"]) == (["completed_by_plugin"], "completed")
    ok(api().put(f"orders/{order}", {"status": "processing"}))
    assert cases(shop, order) == []


def test_a_broken_connection_is_an_outage_of_this_gateway_alone(shop, wpcom):
    wpcom.down = True
    until(lambda: shop.outages())
    outages, wpcom.down = shop.outages(), False
    assert list(outages) == ["woopayments"]
    assert "cannot reach WordPress.com" in outages["woopayments"]
    until(lambda: not shop.outages())


def test_the_statement_ties_a_payment_and_its_fee_to_its_order_and_payout(shop, wpcom):
    order, payment = rescued(wpcom)
    kept = {item["key"]: item["value"] for item in read(order)["meta_data"]}
    assert (kept["_wcpay_transaction_fee"], kept["_wcpay_net"]) == ("0.55", "19.45")
    for booked in wpcom.transactions():
        wpcom.get(booked["transaction_id"])["available_on"] = 0
    payout = wpcom.pay_out()
    ran = shop.run("statement", "--since", time.strftime("%Y-%m-%d", time.gmtime(time.time() - 86400)), "--csv", "-")
    [row] = [row for row in csv.reader(ran.stdout.splitlines()) if payment in row]
    assert ran.returncode == 0
    assert {str(order), "20.00", "-0.55", "19.45", payout} <= set(row)
    found = json.loads(shop.run("statement", "--payout", payout, "--json").stdout)
    assert (found["complete"], order in [row["order_id"] for row in found["rows"]]) == (True, True)
    assert sum(Decimal(row["net"]) for row in found["rows"]) == Decimal(found["payouts"][0]["amount"])


def test_doctor_names_the_account_and_matches_its_payments(shop, wpcom):
    rescued(wpcom)
    said = " ".join(shop.run("doctor").stdout.split())
    assert f"as {wpcom.account} in test mode" in said
    assert "Recent payments that match an order" in said
    assert "order: 0" not in said
