import json
import time

import pytest
from click.testing import CliRunner
from standardwebhooks import Webhook

from sidecar.cli import main
from sidecar.demo import buyer
from sidecar.demo.wire import Reply
from sidecar.demo.woo.render import ORDER_DETAILS, SHIPPING
from sidecar.engine import commands
from tests.fulfilment.conftest import EVERYTHING, sell
from tests.shop import DAY, HOUR, MINUTE


@pytest.fixture
def move_house(monkeypatch):
    return lambda: monkeypatch.setitem(ORDER_DETAILS, "shipping", SHIPPING | {"address_1": "2 New Road"})


def streets(target):
    return [action.data["order"]["shipping"]["address_1"] for action in target.accepted]


def test_the_address_contact_and_items_cost_one_request(start, target):
    counts = []
    for include_order in (False, True):
        sell(shop := start(include_order=include_order))
        shop.store.reset_log()
        sell(shop)
        counts.append(shop.store.request_count)
    assert (counts[1] - counts[0], "order" in target.accepted[0].data) == (1, False)
    assert target.accepted[-1].data["order"] == {
        "shipping": {name: value for name, value in SHIPPING.items() if name != "phone"},
        "contact": {"name": buyer.NAME, "email": buyer.EMAIL, "phone": buyer.PHONE},
        "line_items": [
            {"name": "Enamel mug", "sku": "MUG", "product_id": 11, "variation_id": 0, "quantity": 1, "options": {}}
        ],
        "shipping_method": "",
        "customer_note": ORDER_DETAILS["customer_note"],
    }
    assert shop.rows("SELECT reference FROM deliveries")[-1] == {"reference": "parcel-4"}


def test_a_label_keeps_every_option_and_every_ampersand(start, target, monkeypatch):
    shop = start(include_order=True)
    monkeypatch.setitem(ORDER_DETAILS, "shipping", SHIPPING | {"company": "Tim&reggie &amp; Sons"})
    chosen = [("Topping", "Nuts"), ("Size", "M"), ("Topping", "Honey"), ("_cost", "2")]
    meta = [{"key": key, "display_key": key, "display_value": value} for key, value in chosen]

    def with_options(request, step):
        order = json.loads(step(request).body)
        for line in order.get("line_items", ()):
            line["meta_data"] = meta
        return Reply.of(order)

    shop.store.intercept(with_options, method="GET", path=r"orders/[1-9]\d*$", times=None)
    sell(shop)
    sent = target.accepted[0].data["order"]
    assert sent["shipping"]["company"] == "Tim&reggie & Sons"
    assert sent["line_items"][0]["options"] == {"Topping": "Nuts, Honey", "Size": "M"}


def test_after_a_refusal_the_new_address_goes_under_the_same_key(start, target, move_house):
    shop = start(include_order=True)
    target.fail(422)
    sell(shop)
    move_house()
    shop.wait(HOUR)
    assert (streets(target), shop.cases()) == (["2 New Road"], [])
    assert len({request.headers["idempotency-key"] for request in target.requests()}) == 1


def test_an_unanswered_try_is_repeated_with_the_same_bytes(start, target):
    shop = start(include_order=True, deduplicates_hours=24)
    target.lose_reply()
    sell(shop)
    shop.restart().wait(HOUR)
    first, second = target.requests()
    assert (first.body, len(target.accepted), shop.cases()) == (second.body, 1, [])


@pytest.mark.parametrize(
    ("arrived", "lookup", "sent", "kinds"),
    [
        (True, False, [buyer.STREET], ["delivery_unknown"]),
        (False, False, [], ["delivery_unknown"]),
        (True, True, [buyer.STREET], ["details_changed"]),
        (False, True, ["2 New Road"], []),
    ],
)
def test_a_new_address_is_never_lost_in_a_repeat(start, target, move_house, arrived, lookup, sent, kinds):
    shop = start(include_order=True, deduplicates_hours=24, lookup=lookup)
    target.lose_reply() if arrived else target.drop()
    sell(shop)
    move_house()
    shop.restart().wait(HOUR)
    assert (streets(target), shop.case_kinds()) == (sent, kinds)
    assert all("address" in case.text for case in shop.cases())
    if kinds == ["delivery_unknown"]:
        shop.choose("sent" if arrived else "send_again")
    if arrived:
        assert "Its delivery address or phone number has changed." in shop.cases()[0].text
        shop.choose("dismiss")
    assert (streets(target), shop.cases()) == (sent or ["2 New Road"], [])


def test_an_order_that_is_cancelled_after_its_check_does_not_leave(start, target):
    shop = start(include_order=True)
    order, _ = shop.paid_order()
    shop.store.before(lambda request: shop.store.set_status(order.id, "cancelled"), path="sidecar/claims")
    shop.deliver()
    shop.wait(HOUR)
    assert (target.request_count, shop.rows("SELECT state FROM deliveries")) == (0, [{"state": "withheld"}])


def test_nothing_leaves_without_its_address(start, target, monkeypatch):
    shop = start(include_order=True)
    with monkeypatch.context() as patch:
        patch.setitem(ORDER_DETAILS, "shipping", None)
        sell(shop)
        shop.wait(DAY)
    assert (target.request_count, shop.case_kinds()) == (0, ["gave_up"])
    shop.choose("retry")
    assert streets(target) == [buyer.STREET]


def test_news_of_a_deleted_order_never_carries_the_address_of_the_next_with_its_id(start, target):
    shop = start(include_order=True, actions=EVERYTHING)
    order, intent = sell(shop)
    fault = target.fail(503, times=None)
    shop.stripe.refund(intent, 500)
    shop.deliver()
    shop.store.delete(order.id)
    shop.store.create_order(id=order.id)
    fault.clear()
    shop.wait(30 * MINUTE)
    assert (target.accepted[1].type, target.accepted[1].data["order"]) == ("refund.recorded", None)


def send_test(shop, target, *arguments, **settings):
    shop.clock.now = time.time()
    shop.settings["targets"] = {"courier": target.settings(**settings)}
    return CliRunner().invoke(main, ["--config", str(shop.config_file()), "send-test", *arguments])


def test_a_test_action_needs_only_the_target_and_cannot_pass_for_an_order(unstarted, target):
    result = send_test(unstarted, target, "courier", lookup=True)
    [request] = target.requests("POST")
    action = Webhook(target.secret).verify(request.body, request.headers)
    assert (result.exit_code, action["type"], action["data"]["test"], action["data"]["order_id"]) == (
        0,
        "test",
        True,
        0,
    )
    assert "Its lookup finds it" in result.output
    assert (unstarted.store.request_count, list(unstarted.folder.glob("*.db"))) == (0, [])


def test_a_test_action_has_the_fields_of_a_real_one(start, target, move_house):
    def shape(value):
        if isinstance(value, dict):
            return {name: shape(inner) for name, inner in value.items() if name not in ("test", "options")}
        return [*map(shape, value)] if isinstance(value, list) else type(value)

    shop = start(include_order=True, actions=[*EVERYTHING, "order.unverified", "order.updated", "order.cancelled"])
    shop.store.create_order(status="processing", payment_method="cod")
    changed, _ = sell(shop)
    for edit in (move_house, lambda: shop.store.set_status(changed.id, "cancelled")):
        edit()
        commands.recheck(shop.ctx, changed.id)
        shop.settle()
    shop.stripe.refund(intent := sell(shop)[1], 500)
    dispute = shop.stripe.open_dispute(intent)
    shop.reconcile()
    shop.stripe.win_dispute(dispute)
    shop.deliver()
    real = {action.type: shape(action.data) for action in target.accepted}
    assert len(real) == 8
    for kind, fields in real.items():
        assert send_test(shop, target, "courier", "--as", kind, include_order=True).exit_code == 0
        assert (target.accepted[-1].type, shape(target.accepted[-1].data)) == (kind, fields)


def test_a_test_action_says_what_is_wrong(unstarted, target):
    target.fail(404)
    refused = send_test(unstarted, target, "courier", "--json", lookup=True)
    assert (refused.exit_code, json.loads(refused.output)["error"]) == (1, "It answered with HTTP 404.")
    target.fail(200, '{"found": false}', method="GET")
    forgetful, unknown = (send_test(unstarted, target, name) for name in ("courier", "curier"))
    assert (forgetful.exit_code, "would make a real one go twice" in forgetful.output) == (1, True)
    assert (unknown.exit_code, "It has: courier" in unknown.output) == (2, True)
