"""What staff do to a real order after the courier has it. It needs the plugin."""

import os
import time

import pytest

from sidecar.demo.target import Target
from sidecar.engine import commands
from sidecar.ledger import services, state
from tests.real.guard_store import needs_store
from tests.real.serving import new_buyer, new_stripe, real_shop, skip_without_plugin
from tests.store.sites import RealSite

pytestmark = needs_store
ADDRESS = {"first_name": "Ann", "last_name": "Lee", "address_1": "1 Old Road", "city": "Delft", "country": "NL"}


@pytest.fixture(scope="module")
def site():
    return RealSite(os.environ)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    skip_without_plugin()
    with real_shop(tmp_path_factory.mktemp("real"), grace=1) as shop, Target(time.time) as shop.courier:
        shop.add_stripe(new_stripe())
        actions = ["order.unverified", "order.updated", "order.cancelled"]
        shop.settings["targets"] = {"courier": shop.courier.settings(actions=actions, include_order=True)}
        yield shop.restart()


def cash(site, **fields):
    fields = {"billing": new_buyer(ADDRESS), "shipping": ADDRESS} | fields
    return site.create(status="processing", payment_method="cod", **fields)


def heard(shop, order_id):
    """What the courier has been sent since the last call. The store dates changes by the second, so one passes."""
    before = len(shop.courier.accepted)
    if os.environ.get("WOO_TEST_STORAGE") == "posts":
        # There, an edit through the API leaves the order's time of change alone, so only the daily check finds it.
        with shop.ctx.ledger.write() as db:
            services.forget_sweeps(db)
            state.put(db, "deep_at", None)
    shop.reconcile()
    time.sleep(1.1)
    new = (action for action in shop.courier.accepted[before:] if action.data["order_id"] == order_id)
    return [(action.type, action.data.get("changed") or action.data.get("cause")) for action in new]


def open_cases(shop, order_id):
    """Kinds by id. Orders that other tests have left in the store have cases too."""
    sql = "SELECT c.id, kind FROM cases c JOIN orders o ON o.ref = order_ref WHERE o.id = ? AND c.state = 'open'"
    return {case["id"]: case["kind"] for case in shop.rows(sql, order_id)}


def test_the_courier_hears_of_each_edit_and_of_nothing_else(shop, site):
    order_id = cash(site)
    assert heard(shop, order_id) == [("order.unverified", None)]
    site.staff_set(order_id, "processing")
    assert heard(shop, order_id) == []
    site.update(order_id, shipping={"address_1": "2 New Road"})
    assert heard(shop, order_id) == [("order.updated", ["address"])]
    [line] = site.order(order_id)["line_items"]
    site.update(order_id, line_items=[{"id": line["id"], "quantity": 3, "total": line["total"]}])
    assert heard(shop, order_id) == [("order.updated", ["items"])]
    site.refund(order_id, "5.00", line_items=[{"id": line["id"], "quantity": 1, "refund_total": 5}])
    assert heard(shop, order_id) == [("order.updated", ["items", "amount_to_collect"])]
    latest = shop.courier.accepted[-1].data
    assert (latest["amount_to_collect"], latest["order"]["line_items"][0]["quantity"]) == ("15.00", 2)
    site.admin.add_line(order_id, site.add_product(regular_price="0"))  # which leaves the total as it is
    assert heard(shop, order_id) == [("order.updated", ["items"])]
    site.delete_product(line["product_id"])
    site.staff_set(order_id, "processing")
    assert heard(shop, order_id) == []
    site.staff_set(order_id, "cancelled")
    assert heard(shop, order_id) == [("order.cancelled", "cancelled")]
    site.staff_set(order_id, "processing")
    assert (heard(shop, order_id), [*open_cases(shop, order_id).values()]) == ([], ["parcel_in_doubt"])
    commands.act(shop.ctx, *open_cases(shop, order_id), "send", "")
    shop.settle()
    assert len({action.key for action in shop.courier.accepted if action.type == "order.unverified"}) == 2


@pytest.mark.parametrize("what", ["goods", "a service", "collected"])
def test_only_goods_that_ship_need_an_address(shop, site, what):
    fields = {"billing": new_buyer({}), "shipping": {}}
    if what == "a service":
        fields["line_items"] = [{"product_id": site.add_product(virtual=True), "quantity": 1}]
    elif what == "collected":
        fields["shipping_lines"] = [{"method_id": "local_pickup", "method_title": "Collect", "total": "0"}]
    order_id = cash(site, **fields)
    if what == "goods":
        assert (heard(shop, order_id), [*open_cases(shop, order_id).values()]) == ([], ["parcel_in_doubt"])
        site.update(order_id, shipping=ADDRESS)
    assert (heard(shop, order_id), open_cases(shop, order_id)) == ([("order.unverified", None)], {})
