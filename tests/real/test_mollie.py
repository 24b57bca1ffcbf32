"""The sidecar on a real store, beside the real Mollie plugin, with each of its capture settings.

The plugin must be in test mode with the stand-in's key, have iDEAL, cards, bank transfers and Klarna switched on, and
have the filter `mollie-payments-for-woocommerce_api_endpoint` name 127.0.0.1:WOO_TEST_MOLLIE_PORT.
"""

import os
import time
import uuid

import pytest
import requests

from sidecar.engine import commands
from sidecar.engine.reconciler import Reconciler
from tests.drivers.mollie import section
from tests.real.guard_store import ONCE, URL, api, ok
from tests.real.serving import new_buyer, real_shop
from tests.standins.mollie import Mollie
from tests.store.wp_admin import WpAdmin

pytestmark = pytest.mark.skipif("WOO_TEST_MOLLIE_PORT" not in os.environ, reason="needs a real store and its plugin")
ADDRESS = {"first_name": "A", "last_name": "Buyer", "address_1": "Dam 1", "city": "Amsterdam", "country": "NL"}
ADDRESS |= {"postcode": "1012 JS", "email": "buyer@shop.example", "phone": "+31201234567"}
CAPTURE_SETTINGS = [("immediate_capture", "no"), ("immediate_capture", "yes"), ("later_capture", "no")]
CAPTURE_SETTINGS += [("later_capture", "yes")]


def play(*steps):
    return ok(api().post("sidecar-probe/0", {"steps": steps}))


def configure(**options):
    play(*(["option", f"mollie-payments-for-woocommerce_{name}", value] for name, value in options.items()))


class Sale:
    """An order from the store's own checkout, whose buyer has just been sent to Mollie."""

    def __init__(self, shop, method="ideal", product=None):
        self.shop, self.mollie = shop, shop.mollie
        store = f"{URL}/wp-json/wc/store/v1"
        cart = {"Cart-Token": requests.get(f"{store}/cart").headers["Cart-Token"]}
        item = {"id": product or int(os.environ["WOO_TEST_PRODUCT"]), "quantity": 1}
        ok(requests.post(f"{store}/cart/add-item", json=item, headers=cart))
        body = {"billing_address": new_buyer(ADDRESS), "shipping_address": ADDRESS}
        body["payment_method"] = f"mollie_wc_gateway_{method}"
        self.id = ok(requests.post(f"{store}/checkout", json=body, headers=cart))["order_id"]
        self.payment = self.meta()["_mollie_payment_id"]
        self.mollie.money_requests.clear()

    def read(self):
        return ok(api().get(f"orders/{self.id}"))

    def meta(self):
        return {item["key"]: item["value"] for item in self.read()["meta_data"]}

    def write(self, **body):
        return ok(api().post(f"orders/{self.id}", body))

    def status(self):
        return self.read()["status"]

    def effects(self):
        return ok(api().get(f"sidecar-probe/{self.id}"))

    def refunds(self):
        return sorted(refund["total"] for refund in self.read()["refunds"])

    def pay(self, payment=None):
        """A card that the plugin only authorises is captured in Mollie's dashboard."""
        payment = payment or self.payment
        if self.mollie.payments[payment].get("captureMode") == "manual":
            self.mollie.authorise(payment)
            self.mollie.capture(payment)
        else:
            self.mollie.pay(payment)

    def another_payment(self):
        """As from a second tab. The order goes on naming the first."""
        first = self.mollie.payments[self.payment]
        made_with = self.mollie.orders.get(first.get("orderId"), first)
        fields = {name: made_with[name] for name in ("method", "metadata", "redirectUrl", "webhookUrl")}
        return self.mollie.create_payment(first["amount"]["value"], **fields)

    def plugin_hears(self, payment=None):
        shown = self.mollie.payments[payment or self.payment]
        made_with = self.mollie.orders.get(shown.get("orderId"), shown)
        assert made_with["webhookUrl"].startswith(URL)
        assert requests.post(made_with["webhookUrl"], {"id": made_with["id"]}).status_code == 200

    def sidecar_looks(self):
        """Gives the order's status, its cases, and what the plugin has meanwhile asked Mollie to do with money."""
        self.mollie.money_requests.clear()
        assert not self.shop.reconcile().failures
        Reconciler(self.shop.ctx).order(self.id)
        self.shop.settle()
        return self.status(), sorted(case["kind"] for case in self._cases()), self.mollie.money_requests[:]

    def _cases(self):
        sql = "SELECT c.id, kind FROM cases c JOIN orders o ON o.ref = c.order_ref WHERE o.id = ? AND c.state = 'open'"
        return self.shop.rows(sql, self.id)

    def choose(self, choice):
        [case] = self._cases()
        commands.act(self.shop.ctx, case["id"], choice, "")
        self.shop.settle()


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with real_shop(tmp_path_factory.mktemp("real"), grace=0) as shop:
        mollie = Mollie(time.time, account=uuid.uuid4().hex)  # the store's orders hold the ids of earlier runs
        shop.add_gateway("mollie", shop.host(mollie.start(int(os.environ["WOO_TEST_MOLLIE_PORT"]))), section(mollie))
        play(["forget_cache", "mollie"])
        assert not shop.restart().reconcile().failures
        time.sleep(1)  # Mollie's times are whole seconds, and what precedes the first start is history
        yield shop


@pytest.fixture(autouse=True)
def _as_on_a_fresh_install(shop):
    configure(api_switch="order", place_payment_onhold="immediate_capture", capture_or_void="no")


@pytest.fixture(params=CAPTURE_SETTINGS, ids="-".join)
def captures_on_release(request, _as_on_a_fresh_install):
    configure(place_payment_onhold=request.param[0], capture_or_void=request.param[1])
    return request.param[1] == "yes"


@pytest.fixture(scope="module")
def wp_admin():
    name = uuid.uuid4().hex
    play(["manager", name, name])
    return WpAdmin(URL, name, name, os.environ["WOO_TEST_STORAGE"], {})


@pytest.mark.parametrize(("mollies_api", "prefix"), [("order", "ord_"), ("payment", "tr_")])
def test_a_missed_payment_is_completed_once_and_can_be_refunded_from_wp_admin(shop, wp_admin, mollies_api, prefix):
    configure(api_switch=mollies_api)
    sale = Sale(shop)
    assert sale.read()["transaction_id"].startswith(prefix)
    sale.pay()
    assert (sale.sidecar_looks(), sale.effects()) == (("processing", [], []), ONCE)
    sale.plugin_hears()
    assert sale.effects() == ONCE
    wp_admin.refund(sale.id, "5.00")
    assert (shop.mollie.money_requests, shop.mollie.refunded(sale.payment)) == (["refunds"], 5)
    sale.plugin_hears()
    assert (sale.sidecar_looks(), sale.refunds()) == (("processing", [], []), ["-5.00"])


def test_the_second_attempt_of_an_order_pays_it_and_is_the_one_refunded(shop, wp_admin):
    sale = Sale(shop)
    shop.mollie.end(sale.payment, "failed")
    assert sale.sidecar_looks() == ("pending", [], [])
    shop.mollie.pay(second := shop.mollie.attempt(sale.read()["transaction_id"]))
    assert (sale.sidecar_looks(), sale.effects()) == (("processing", [], []), ONCE)
    wp_admin.refund(sale.id, "5.00")
    assert shop.mollie.refunded(second) == 5


def test_a_late_failure_of_the_attempt_that_the_order_named_leaves_it_paid(shop):
    configure(api_switch="payment")
    sale = Sale(shop)
    sale.pay(sale.another_payment())
    assert sale.sidecar_looks() == ("processing", [], [])
    shop.mollie.end(sale.payment, "failed")
    sale.plugin_hears()
    assert (sale.sidecar_looks(), sale.effects()) == (("processing", [], []), ONCE)


def test_paying_and_recording_refunds_sends_mollie_nothing(shop, captures_on_release):
    sale = Sale(shop, "creditcard")
    sale.pay()
    assert (sale.sidecar_looks(), sale.effects()) == (("processing", [], []), ONCE)
    shop.mollie.refund(sale.payment, "5.00")
    assert (sale.sidecar_looks(), sale.refunds()) == (("processing", [], []), ["-5.00"])
    sale.plugin_hears()
    shop.mollie.refund(sale.payment, "15.00")
    assert sale.sidecar_looks() == ("refunded", [], [])
    sale.plugin_hears()
    assert sale.refunds() == ["-15.00", "-5.00"]


@pytest.mark.parametrize("method", ["creditcard", "klarna"])
def test_an_authorisation_is_held_and_then_paid_or_failed_with_nothing_sent(shop, captures_on_release, method):
    for end, status in ((shop.mollie.capture, "processing"), (lambda name: shop.mollie.end(name, "expired"), "failed")):
        sale = Sale(shop, method)
        shop.mollie.authorise(sale.payment)
        assert sale.sidecar_looks() == ("on-hold", [], [])
        end(sale.payment)
        assert (sale.sidecar_looks(), sale.effects()["completions"]) == ((status, [], []), status == "processing")


def test_staff_can_still_capture_what_the_sidecar_held(shop):
    configure(place_payment_onhold="later_capture", capture_or_void="yes")
    for method, status in (("creditcard", "processing"), ("klarna", "completed")):
        sale = Sale(shop, method)
        shop.mollie.authorise(sale.payment)
        assert sale.sidecar_looks() == ("on-hold", [], [])
        sale.write(status=status)
        assert (shop.mollie.captured(sale.payment), sale.sidecar_looks()) == (20, (status, [], []))


def test_a_bank_transfer_is_paid_when_it_comes_and_failed_when_it_expires(shop, captures_on_release):
    for end, status in ((shop.mollie.pay, "processing"), (lambda name: shop.mollie.end(name, "expired"), "failed")):
        sale = Sale(shop, "banktransfer")
        assert sale.sidecar_looks() == ("on-hold", [], [])
        end(sale.payment)
        assert sale.sidecar_looks() == (status, [], [])


@pytest.mark.parametrize("beside_an_authorisation", [False, True])
def test_releasing_a_hold_captures_nothing(shop, captures_on_release, beside_an_authorisation):
    sale = Sale(shop, "creditcard")
    sale.pay()
    sale.plugin_hears()
    chargeback = shop.mollie.charge_back(sale.payment)
    assert sale.sidecar_looks() == ("on-hold", ["dispute_lost"], [])
    shop.mollie.reverse(chargeback)
    spare = sale.another_payment()
    if beside_an_authorisation:
        shop.mollie.authorise(spare)
        sale.write(meta_data=[{"key": key, "value": spare} for key in ("_mollie_payment_id", "_mollie_order_id")])
        assert sale.sidecar_looks() == ("on-hold", ["still_on_hold"], [])
        sale.choose("release")
    else:
        sale.sidecar_looks()
    # The plugin asks to capture on every move from on-hold. Mollie refuses, since the order then names the paid one.
    assert (sale.status(), shop.mollie.money_requests) == ("processing", ["captures"] if captures_on_release else [])
    assert (shop.mollie.captured(sale.payment), shop.mollie.captured(spare)) == (20, 0)
    sale.plugin_hears()  # of the chargeback, for the first time
    assert sale.status() == "processing"


def test_a_download_that_the_sidecar_completes_captures_no_other_authorisation(shop, captures_on_release):
    product = {"name": uuid.uuid4().hex, "regular_price": "20", "virtual": True, "downloadable": True}
    sale = Sale(shop, "klarna", ok(api().post("products", product))["id"])
    shop.mollie.authorise(sale.payment)
    shop.mollie.pay(sale.another_payment())
    assert (sale.sidecar_looks(), shop.mollie.captured(sale.payment)) == (("completed", [], []), 0)


def test_a_refund_is_not_recorded_while_that_would_void_a_card(shop):
    configure(place_payment_onhold="later_capture")
    sale = Sale(shop, "creditcard")
    shop.mollie.pay(paid := sale.another_payment())
    assert sale.sidecar_looks() == ("processing", [], [])
    shop.mollie.authorise(sale.payment)
    named = {"_mollie_payment_id": sale.payment, "_mollie_payment_status": "authorized"}
    sale.write(meta_data=[{"key": key, "value": value} for key, value in named.items()])
    shop.mollie.refund(paid, "5.00")
    assert (sale.sidecar_looks(), sale.refunds()) == (("processing", ["would_move_money"], []), [])


def test_a_refund_of_a_card_that_was_captured_at_mollie_is_recorded_with_nothing_sent(shop):
    configure(place_payment_onhold="later_capture")
    sale = Sale(shop, "creditcard")
    shop.mollie.authorise(sale.payment)
    sale.plugin_hears()
    shop.mollie.capture(sale.payment)
    sale.write(status="processing")
    shop.mollie.refund(sale.payment, "5.00")
    assert (sale.sidecar_looks(), sale.refunds()) == (("processing", [], []), ["-5.00"])


def test_too_little_is_held_and_accepting_it_moves_no_money(shop, captures_on_release):
    sale = Sale(shop)
    shop.mollie.payments[sale.payment]["amount"]["value"] = "1.00"
    sale.pay()
    sale.plugin_hears()
    assert (sale.status(), sale.sidecar_looks()) == ("processing", ("on-hold", ["wrong_amount"], []))
    sale.choose("accept")
    assert (sale.status(), shop.mollie.money_requests) == ("processing", ["captures"] if captures_on_release else [])
    assert shop.mollie.captured(sale.payment) == 1


def test_reinstating_a_cancelled_order_sends_nothing(shop, captures_on_release):
    configure(api_switch="payment")  # cancelling leaves such a payment open
    sale = Sale(shop)
    sale.write(status="cancelled")
    sale.pay()
    assert sale.sidecar_looks() == ("cancelled", ["paid_after_cancel"], [])
    sale.choose("reinstate")
    assert (sale.status(), shop.mollie.money_requests) == ("processing", [])


def test_a_second_payment_is_a_case_and_its_refund_leaves_the_order_paid(shop, captures_on_release):
    sale = Sale(shop)
    sale.pay()
    sale.plugin_hears()
    assert sale.sidecar_looks() == ("processing", [], [])
    sale.pay(surplus := sale.another_payment())
    sale.write(meta_data=[{"key": key, "value": surplus} for key in ("_mollie_payment_id", "_mollie_order_id")])
    assert (sale.sidecar_looks(), sale.meta()["_mollie_payment_id"]) == (
        ("processing", ["paid_twice"], []),
        sale.payment,
    )
    shop.mollie.refund(surplus, "20.00")
    sale.plugin_hears(surplus)
    assert (sale.sidecar_looks(), sale.refunds()) == (("processing", [], []), [])
