"""Doubts that only an answer to that very doubt overrules."""

import json

import pytest
from click.testing import CliRunner

from sidecar.cli import main
from sidecar.demo.wire import Reply
from sidecar.demo.woo.order import Item
from sidecar.demo.woo.render import ORDER_DETAILS, SHIPPING
from sidecar.engine import attaching
from tests.fulfilment.conftest import sell
from tests.fulfilment.test_claiming import second_sidecar
from tests.fulfilment.test_unverified import poll
from tests.shop import DAY, HOUR, MINUTE


@pytest.fixture
def no_address(monkeypatch):
    monkeypatch.setitem(SHIPPING, "address_1", "")  # the billing address is made of it too


@pytest.mark.usefixtures("no_address")
@pytest.mark.parametrize(("answer", "parcels"), [("send", 1), ("dismiss", 0), ("an address", 1)])
def test_goods_with_no_address_ask(start, target, monkeypatch, answer, parcels):
    order, _ = sell(shop := start())
    [case] = shop.cases()
    assert case.text == "This order has not been sent to courier. It has goods to ship, and no delivery address."
    if answer == "an address":
        monkeypatch.setitem(ORDER_DETAILS, "shipping", SHIPPING | {"address_1": "2 New Road"})
        shop.clock.now += MINUTE
        shop.store.edit(order.id, meta={"_edited": 1})
    else:
        shop.choose(answer)
    poll(shop)
    assert (target.parcels(order.id), shop.cases()) == (parcels, [])


@pytest.mark.usefixtures("no_address")
@pytest.mark.parametrize("what", ["a download", "a service", "collected"])
def test_what_is_not_shipped_needs_no_address(start, target, what):
    shop = start()
    fields = {"virtual": what == "a download"}
    if what == "a service":
        fields["items"] = (Item(shop.store.add_product(virtual=True).id),)
    elif what == "collected":
        shop.store.intercept(_collected, method="GET", path=r"orders/[1-9]\d*$", times=None)
    order, _ = shop.paid_order(**fields)
    shop.deliver()
    assert (target.parcels(order.id), shop.cases()) == (1, [])


def _collected(request, step):
    order = json.loads(step(request).body)
    return Reply.of(order | {"shipping_lines": [{"method_id": "local_pickup"}]})


@pytest.mark.parametrize(("status", "choice"), [("pending", "apply"), ("cancelled", "reinstate")])
def test_an_order_older_than_the_target_asks_after_a_person_has_put_it_right(unstarted, start, target, status, choice):
    order, _ = unstarted.paid_order(status=status)
    unstarted.clock.now += DAY
    poll(shop := start())
    shop.choose(choice)
    poll(shop, HOUR)
    assert (order.status, target.accepted, shop.case_kinds()) == ("processing", [], ["parcel_in_doubt"])
    shop.choose("send")
    assert (target.parcels(order.id), shop.cases()) == (1, [])


def test_an_old_order_with_a_paid_date_is_not_dropped_when_it_is_reinstated(unstarted, start, target):
    order, _ = sell(shop := unstarted.restart())
    shop.store.set_status(order.id, "cancelled")
    poll(shop, DAY)
    shop.wait(2 * HOUR)
    start().choose("reinstate")
    poll(shop)
    assert (order.status, target.accepted, shop.case_kinds()) == ("processing", [], ["parcel_in_doubt"])


def test_overruling_another_doubt_leaves_the_check_for_the_same_payment(start, target):
    shop = start()
    with second_sidecar(shop) as trial:
        old, _ = sell(trial)
    shop.store.delete(old.id)
    fields = {name: getattr(old, name) for name in ("key", "transaction_id", "meta", "date_paid")}
    new = shop.store.create_order(status="processing", **fields)
    shop.store.set_status(new.id, "completed")
    poll(shop, 2 * HOUR)
    shop.wait(HOUR)
    for said in ("shipped by hand", "has been sent for the same payment"):
        assert (said in shop.cases()[0].text, target.parcels(new.id)) == (True, 0)
        shop.choose("send")
    assert (target.parcels(new.id), shop.cases()) == (1, [])


@pytest.mark.parametrize("had_its_own", [True, False])
def test_an_order_was_sent_for_the_same_money_only_if_it_left_on_that_payment(start, target, had_its_own):
    shop = start()
    wrong = sell(shop)[0] if had_its_own else shop.store.create_order()
    right = shop.store.create_order()
    shop.stripe.pay(payment := shop.stripe.create_payment(2000))
    shop.deliver()
    attaching.attach(shop.ctx, payment, wrong.number)
    shop.wait(MINUTE)
    attaching.detach(shop.ctx, payment)
    shop.wait(MINUTE)
    attaching.attach(shop.ctx, payment, right.number)
    shop.wait(10 * MINUTE)
    asked = any("sent for the same money" in case.text for case in shop.cases())
    assert (target.parcels(wrong.id), target.parcels(right.id), asked) == (1, had_its_own, not had_its_own)


def test_a_total_that_was_raised_after_payment_does_not_stop_the_parcel(start, target):
    shop = start()
    fault = target.fail(503, times=None)
    order, _ = sell(shop)
    shop.store.edit(order.id, total="35.00")
    fault.clear()
    shop.wait(HOUR)
    assert (target.parcels(order.id), shop.cases()) == (1, [])


def test_without_the_plugin_the_order_says_why_its_parcel_waits(unstarted, start):
    unstarted.store.guard = False
    order, _ = sell(shop := start())
    shown = CliRunner().invoke(main, ["--config", str(shop.config_file()), "order", order.number]).output
    assert "This order is waiting to be sent to courier. Deliveries need the woo-sidecar plugin" in shown
