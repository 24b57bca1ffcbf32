"""`serve` on a real store, beside the real Viva.com plugin, with the stand-in as Viva.

The plugin must be on, in demo mode with the stand-in's client keys, and call 127.0.0.1:WOO_TEST_VIVA_PORT for Viva.
PayPal's plugin must be on too, as for test_paypal.py, since it takes over an order that was tried at PayPal first.
"""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import pytest
import requests

from tests.drivers.viva import section
from tests.real import serving
from tests.real.guard_store import URL, api, ok
from tests.real.serving import new_buyer, real_shop, until
from tests.standins.viva import Viva
from tests.standins.viva.books import CREATED

GRACE = 2
PLUGIN = f"{URL}/wp-json/wc_vivacom_smart/v1/payments_methods_endpoint"
pytestmark = pytest.mark.skipif("WOO_TEST_VIVA_PORT" not in os.environ, reason="needs a real store and Viva's plugin")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with real_shop(tmp_path_factory.mktemp("viva"), GRACE) as shop:
        viva = shop.host(Viva(time.time).start(int(os.environ["WOO_TEST_VIVA_PORT"])))
        viva.serial = time.time_ns()  # the store remembers the ids of earlier runs
        shop.add_gateway("viva", viva, section(viva) | {"environment": "demo", "dispute_days": 2})
        shop.settings["reconcile"] = {"every_seconds": 3}
        shop.serve()
        yield shop


@pytest.fixture
def guard():
    if "Woo-Sidecar-Guard" not in api().get("orders").headers:
        pytest.skip("needs the guard")


guarded = pytest.mark.usefixtures("guard")


def sidecar(shop):
    return f"{shop.url}/webhooks/viva"


def new_order(method):
    item = {"product_id": int(os.environ["WOO_TEST_PRODUCT"]), "quantity": 1}
    body = {"payment_method": method, "billing": new_buyer({}), "line_items": [item]}
    return ok(api().post("orders", body))


def checkout(shop, *, preauth=False):
    """The buyer opens the page on which the plugin makes its checkout."""
    order = new_order("vivacom_smart")
    assert requests.get(order["payment_url"].replace("pay_for_order=true&", "")).ok
    made = list(shop.viva.checkouts.values())[-1]
    assert (made.reference, str(made.amount)) == (f"WooCommerce - {order['number']}", order["total"])
    made.preauth = preauth
    return order["id"], made


def tell(shop, *addresses, events=None):
    for event in events or shop.viva.take_events():
        for address in addresses:
            delivery = shop.viva.delivery(event)
            assert requests.post(address, delivery.body, headers=delivery.headers).status_code == 200


def read(order_id):
    return ok(api().get(f"orders/{order_id}"))


def refund_through_plugin(order_id):
    return api().post(f"orders/{order_id}/refunds", {"amount": "5.00", "api_refund": True})


cases = partial(serving.cases, longer=2)


def test_the_handshake_answers(shop):
    assert requests.get(sidecar(shop)).json() == {"Key": shop.viva.verification_key}


def test_an_ordinary_sale_and_refunds_from_both_sides_happen_once(shop):
    order_id, made = checkout(shop)
    sale = shop.viva.pay(made)
    tell(shop, sidecar(shop), PLUGIN)
    assert (read(order_id)["status"], read(order_id)["transaction_id"]) == ("completed", sale.id)
    ok(refund_through_plugin(order_id))
    shop.viva.refund(sale, "3.00")
    tell(shop, sidecar(shop), PLUGIN, sidecar(shop))
    until(lambda: len(read(order_id)["refunds"]) == 2)
    assert cases(shop, order_id) == []
    assert sorted(record["total"] for record in read(order_id)["refunds"]) == ["-3.00", "-5.00"]
    assert (ok(api().get(f"sidecar-probe/{order_id}"))["completions"], sale.left) == (1, 12)


def test_an_order_completed_from_outside_cannot_be_refunded_through_the_plugin(shop):
    """The reason for the relay."""
    order_id, made = checkout(shop)
    sale = shop.viva.pay(made)
    ok(api().post(f"orders/{order_id}", {"set_paid": True, "transaction_id": sale.id}))
    tell(shop, PLUGIN)
    refusal = refund_through_plugin(order_id)
    assert "transaction ID for this order could not be found" in refusal.json()["message"]
    assert (read(order_id)["refunds"], sale.left) == ([], 20)


def assert_completed_once_and_refundable(shop, order_id, charge):
    until(lambda: read(order_id)["status"] == "completed")
    tell(shop, PLUGIN, events=[shop.viva.announce(CREATED, charge)])  # Viva's own comes through after all
    assert cases(shop, order_id) == []
    effects = ok(api().get(f"sidecar-probe/{order_id}"))
    assert (effects["completions"], effects["stock_reductions"]) == (1, 1)
    ok(refund_through_plugin(order_id))
    assert charge.amount - charge.left == 5


def relay(shop, sale, order, **changed):
    body = json.loads(shop.viva.delivery(shop.viva.announce(CREATED, sale)).body, parse_float=str)
    shop.viva.take_events()
    expects = {"order_key": order["order_key"], "status": "pending", "paid": False, "total": order["total"]}
    reply = requests.post(PLUGIN, json=body | {"sidecar_expects": expects | changed})
    return reply.status_code, reply.json()


def unnamed_sale(shop, made):
    """It names no order, so the running sidecar leaves the relay to the test."""
    made.reference = ""
    return shop.viva.pay(made)


@guarded
def test_the_guard_checks_a_relay_and_tells_nothing_without_the_orders_key(shop):
    (order_id, made), other = checkout(shop), new_order("vivacom_smart")
    order, sale = read(order_id), unnamed_sale(shop, made)
    unknown = relay(shop, unnamed_sale(shop, shop.viva.create_checkout("20.00")), order)
    assert unknown == (200, {"status_message": "Success"})
    for key in (other["order_key"], "", None, [order["order_key"]]):
        assert [relay(shop, sale, order, order_key=key, total=total) for total in ("20.00", "1", "x")] == [unknown] * 3
    assert relay(shop, sale, order, paid=True) == unknown
    status, refusal = relay(shop, sale, order, total="19.00")
    assert (status, refusal["code"], read(order_id)["status"]) == (409, "woo_sidecar_conflict", "pending")
    assert (relay(shop, sale, order)[0], read(order_id)["transaction_id"]) == (200, sale.id)


@guarded
def test_a_change_by_staff_while_the_plugin_asks_viva_waits_for_the_relay_and_stands(shop):
    order_id, made = checkout(shop)
    order, sale, changes = read(order_id), unnamed_sale(shop, made), []
    with ThreadPoolExecutor(1) as staff:

        def close(request):
            changes.append(staff.submit(api().post, f"orders/{order_id}", {"status": "refunded"}))
            wait(changes, timeout=3)

        shop.viva.before(close, path=f"checkout/v2/transactions/{sale.id}")
        assert relay(shop, sale, order)[0] == 200
    ok(changes[0].result())
    assert (read(order_id)["status"], read(order_id)["transaction_id"]) == ("refunded", sale.id)


PAYPAL_FIRST = {"meta_data": [{"key": "_ppcp_paypal_order_id", "value": "5O190127TN364715T"}]}


@guarded
@pytest.mark.parametrize(
    "change",
    [{}, {"status": "failed", "transaction_id": "declined"}, PAYPAL_FIRST],
    ids=["pending", "failed", "paypal"],
)
def test_a_payment_that_the_plugin_missed_is_relayed(shop, change):
    order_id, made = checkout(shop)
    ok(api().post(f"orders/{order_id}", change))
    assert read(order_id)["payment_method"] == ("ppcp-gateway" if change is PAYPAL_FIRST else "vivacom_smart")
    sale = shop.viva.pay(made)
    tell(shop, sidecar(shop))
    assert_completed_once_and_refundable(shop, order_id, sale)


@guarded
@pytest.mark.parametrize(("kind", "choice"), [("paid_after_cancel", "reinstate"), ("wrong_amount", "accept")])
def test_a_persons_choice_is_relayed(shop, kind, choice):
    order_id, made = checkout(shop)
    if choice == "reinstate":
        ok(api().post(f"orders/{order_id}", {"status": "cancelled"}))
    else:
        made.amount -= 1
    sale = shop.viva.pay(made)
    tell(shop, sidecar(shop))
    assert cases(shop, order_id) == [kind]
    [case] = shop.rows("SELECT id FROM cases WHERE payment = ?", f"viva:{sale.id}")
    assert shop.run("cases", choice, str(case["id"])).returncode == 0
    assert_completed_once_and_refundable(shop, order_id, sale)


def test_a_missed_authorisation_is_relayed_and_holds_the_order(shop):
    order_id, made = checkout(shop, preauth=True)
    preauth = shop.viva.pay(made)
    tell(shop, sidecar(shop))
    until(lambda: read(order_id)["status"] == "on-hold")
    assert (cases(shop, order_id), read(order_id)["transaction_id"], preauth.status) == ([], preauth.id, "F")


def test_a_missed_authorisation_that_was_captured_at_viva_is_relayed_as_its_capture(shop):
    order_id, made = checkout(shop, preauth=True)
    capture = shop.viva.capture(shop.viva.pay(made))
    tell(shop, sidecar(shop))
    assert_completed_once_and_refundable(shop, order_id, capture)


def test_the_plugins_source_tells_another_shops_payment_from_ours(shop):
    order_id, made = checkout(shop)
    other = shop.viva.pay(shop.viva.create_checkout(made.amount, "EUR", made.reference, "WC-ELSEWHERE"))
    tell(shop, sidecar(shop))
    assert (cases(shop, order_id), read(order_id)["status"]) == ([], "pending")
    assert shop.rows("SELECT verdict FROM payments WHERE id = ?", other.id) == [{"verdict": "foreign"}]


def test_a_payment_made_on_a_copy_of_the_shop_does_not_reopen_the_order(shop):
    order_id, made = checkout(shop)
    ok(api().post(f"orders/{order_id}", {"status": "failed"}))
    sale = shop.viva.pay(shop.viva.create_checkout(made.amount, "EUR", made.reference, made.source))
    tell(shop, sidecar(shop))
    cases(shop, order_id)
    assert shop.rows("SELECT verdict FROM payments WHERE id = ?", sale.id) == [{"verdict": "unmatched"}]
    assert read(order_id)["status"] == "failed"


def test_an_authorisation_that_the_plugin_holds_is_left_alone(shop):
    order_id, made = checkout(shop, preauth=True)
    preauth = shop.viva.pay(made)
    tell(shop, PLUGIN, sidecar(shop))
    assert (cases(shop, order_id), read(order_id)["status"], preauth.status) == ([], "on-hold", "F")


def test_too_little_that_the_plugin_took_for_paid_is_a_case(shop):
    order_id, made = checkout(shop)
    made.amount -= 19
    shop.viva.pay(made)
    tell(shop, PLUGIN, sidecar(shop))
    assert (read(order_id)["status"], cases(shop, order_id)) == ("completed", ["wrong_amount"])


def test_without_the_plugin_polling_alone_pays_by_order_key(shop):
    order = new_order("")
    reference = f"order_id={order['id']} order_key={order['order_key']}"
    shop.viva.pay(shop.viva.create_checkout(order["total"], "EUR", reference))
    shop.viva.take_events()
    until(lambda: read(order["id"])["status"] == "processing")
    assert cases(shop, order["id"]) == []  # which also outlasts the hooks that follow the status
    effects = ok(api().get(f"sidecar-probe/{order['id']}"))
    assert (effects["completions"], effects["stock_reductions"]) == (1, 1)
