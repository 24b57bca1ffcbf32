"""What a courier gets of orders from a real store's own checkout."""

import time

import pytest
import requests

from sidecar.demo.target import Target
from tests.real.guard_store import URL, api, needs_store, ok
from tests.real.serving import new_stripe, real_shop, skip_without_plugin, until

pytestmark = needs_store
HOME = {"first_name": "Zoë", "last_name": "O'Neill", "company": "Smith & Sons", "address_1": "Damrak 1"}
HOME |= {"address_2": "3 hoog", "city": "Amsterdam", "state": "", "postcode": "1012 LG", "country": "NL"}
BILLING = HOME | {"email": "zoe@shop.example", "phone": "0201234567"}


@pytest.fixture
def shop(tmp_path):
    skip_without_plugin()
    was = {method: ok(api().get(f"payment_gateways/{method}"))["enabled"] for method in ("cod", "bacs")}
    with real_shop(tmp_path, grace=0) as shop:
        shop.add_stripe(new_stripe())
        shop.courier = shop.host(Target())
        courier = shop.courier.settings(actions=["order.paid", "order.unverified"], include_order=True)
        shop.settings["targets"] = {"courier": courier}
        for method in was:
            ok(api().post(f"payment_gateways/{method}", {"enabled": True}))
        yield shop
    for method, enabled in was.items():
        ok(api().post(f"payment_gateways/{method}", {"enabled": enabled}))


def product(price, **fields):
    return ok(api().post("products", {"name": "Cup & saucer", "regular_price": price} | fields))["id"]


def check_out(product_id, method):
    route = f"{URL}/wp-json/wc/store/v1"
    headers = {"Cart-Token": requests.get(f"{route}/cart").headers["Cart-Token"]}
    ok(requests.post(f"{route}/cart/add-item", json={"id": product_id, "quantity": 2}, headers=headers))
    body = {"billing_address": BILLING, "shipping_address": HOME, "customer_note": "Ring twice & wait"}
    return ok(requests.post(f"{route}/checkout", json=body | {"payment_method": method}, headers=headers))["order_id"]


def test_cash_transfers_and_free_orders_reach_the_courier_with_their_details(shop):
    def sent(order_id):
        until(lambda: shop.courier.got(order_id))
        return next(action.data for action in shop.courier.accepted if action.data["order_id"] == order_id)

    cup, gift = product("20"), product("0")
    old = check_out(cup, "cod")
    time.sleep(1)  # the store dates orders to the second
    shop.settings["reconcile"] = {"every_seconds": 3}
    shop.serve()
    cash, transfer, free = check_out(cup, "cod"), check_out(cup, "bacs"), check_out(gift, "")
    assert [(sent(i)["amount"], sent(i)["payment_method"]) for i in (cash, free)] == [("40.00", "cod"), ("0.00", "")]
    methods = [line["method_title"] for line in ok(api().get(f"orders/{cash}"))["shipping_lines"]]
    assert sent(cash)["order"] == {
        "shipping": HOME,
        "contact": {"name": "Zoë O'Neill", "email": "zoe@shop.example", "phone": "0201234567"},
        "line_items": [
            {"name": "Cup & saucer", "sku": "", "product_id": cup, "variation_id": 0, "quantity": 2, "options": {}}
        ],
        "shipping_method": ", ".join(methods),
        "customer_note": "Ring twice & wait",
    }
    assert shop.courier.got(transfer) == []

    # While the transfer is awaited, staff add a shirt and shipping, and take one cup back.
    sizes = [{"name": "Size", "variation": True, "options": ["M & L"]}]
    shirt = product("", name="Shirt", type="variable", attributes=sizes)
    large = {"regular_price": "10", "sku": f"SHIRT-{shirt}", "attributes": [{"name": "Size", "option": "M & L"}]}
    variation = ok(api().post(f"products/{shirt}/variations", large))["id"]
    edit = {"line_items": [{"product_id": shirt, "variation_id": variation, "quantity": 1}]}
    edit |= {"shipping_lines": [{"method_id": "flat_rate", "method_title": "Next day", "total": "5"}]}
    edit |= {"shipping": {"address_1": "Rokin 99"}}
    cups = ok(api().post(f"orders/{transfer}", edit))["line_items"][0]["id"]
    refund = {"api_refund": False, "amount": "20", "line_items": [{"id": cups, "quantity": 1, "refund_total": 20}]}
    ok(api().post(f"orders/{transfer}/refunds", refund))
    for order_id, status in ((old, "completed"), (cash, "completed"), (transfer, "processing")):
        ok(api().post(f"orders/{order_id}", {"status": status}))
    data = sent(transfer)
    assert (data["amount"], data["payment_method"]) == ("35.00", "bacs")
    assert data["order"]["shipping_method"] == ", ".join([*methods, "Next day"])
    assert data["order"]["shipping"] == HOME | {"address_1": "Rokin 99"}
    assert [(i["sku"], i["variation_id"], i["quantity"], i["options"]) for i in data["order"]["line_items"]] == [
        ("", 0, 1, {}),
        (f"SHIRT-{shirt}", variation, 1, {"Size": "M & L"}),
    ]
    assert [shop.courier.got(i) for i in (old, cash, transfer, free)] == [[], *[["order.unverified"]] * 3]
    kept = b"".join(path.read_bytes() for path in (*shop.folder.glob("sidecar.db*"), shop.log_path))
    assert [word for word in (b"Neill", b"Damrak", b"zoe@", b"saucer") if word in kept] == []
