"""Requests grow only with real work, and real work is still seen. `python -m bench cost` has the full sizes."""

import pytest

from sidecar.engine import order_index
from tests import costs
from tests.shop import DAY, HOUR, MINUTE


@pytest.mark.parametrize("former_account", [False, True])
def test_a_bulk_edit_of_old_orders_is_not_news(unstarted, former_account):
    shop = unstarted
    cost = costs.bulk_edit(shop, costs.old_orders(shop, 500, former_account=former_account))
    assert cost.gateway <= 10
    assert (shop.cases(), shop.rows("SELECT * FROM orders")) == ([], [])


def test_nor_is_one_from_just_before_the_first_start(unstarted):
    shop = unstarted
    shop.clock.now -= 365 * DAY
    orders = [shop.store.create_order() for _ in range(30)]
    for order in orders:
        shop.store.payment_complete(order.id, f"ch_former{order.id}")
    shop.clock.now += 365 * DAY
    costs.edit_all(shop, orders)
    shop.restart().reconcile()
    shop.wait(HOUR)
    assert (shop.cases(), shop.stripe.requests("GET", "charges")) == ([], [])


@pytest.mark.parametrize(
    ("change", "kinds"),
    [
        (lambda store, order: store.refund(order.id, "5.00", gateway=False), ["refund_unmatched"]),
        (lambda store, order: store.set_status(order.id, "cancelled"), ["paid_after_cancel"]),
        (lambda store, order: store.edit(order.id, total="35.00"), []),  # shown as not collected
    ],
)
def test_an_old_order_that_really_changes_amid_a_bulk_edit_is_seen(unstarted, change, kinds):
    shop = unstarted
    orders = costs.old_orders(shop, 30)
    change(shop.store, orders[3])
    costs.bulk_edit(shop, orders[:3] + orders[4:])
    assert shop.rows("SELECT id FROM orders") == [{"id": orders[3].id}]
    assert shop.rows("SELECT differs OR status = 'cancelled' AS seen FROM orders") == [{"seen": 1}]
    assert shop.case_kinds() == kinds


def test_so_is_a_new_payment_for_an_old_order(unstarted):
    shop = unstarted
    orders = costs.old_orders(shop, 30)
    shop.stripe.pay(shop.payment(orders[3]))
    costs.bulk_edit(shop, orders)
    assert shop.case_kinds() == ["paid_twice"]


def test_the_inventory_goes_on_where_it_stopped_and_is_taken_once(unstarted, monkeypatch):
    shop = unstarted
    monkeypatch.setattr(order_index, "_INVENTORY_PAGES", 1)
    costs.old_orders(shop, 250, former_account=True)
    for _ in range(6):
        shop.reconcile()
    pages = [request.params["page"] for request in shop.store.requests("GET") if "before" in request.params]
    assert (pages, len(shop.rows("SELECT * FROM seen_orders"))) == (["1", "2", "3", "4"], 250)


def test_foreign_payments_do_not_list_a_bulk_edit_again_and_ours_is_still_found(unstarted):
    shop = unstarted
    assert costs.foreign_payments(shop, costs.old_orders(shop, 500, former_account=True)).store <= 40
    order = shop.store.create_order()
    shop.stripe.pay(shop.plugin.checkout_session(order.id))
    shop.deliver()
    assert shop.rows("SELECT id FROM orders") == [{"id": order.id}]


@pytest.mark.parametrize(("apart", "plugin"), [(0, False), (1, False), (1, True)])
def test_a_flood_of_declines_is_read_in_lists(unstarted, apart, plugin):
    cost = costs.declines(unstarted, 400, apart, plugin=plugin)
    assert max(cost.gateway, cost.store) <= 70


def test_amid_the_flood_a_payment_that_succeeds_waits_for_nothing(shop):
    retried, other_card = shop.store.create_order(), shop.store.create_order()
    shop.stripe.decline(first_card := shop.payment(other_card))
    costs.decline(shop, 30)
    shop.stripe.decline(intent := shop.payment(retried))
    shop.stripe.decline(first_card)
    shop.deliver()
    assert shop.rows("SELECT * FROM payments WHERE id = ?", intent) == []
    shop.stripe.pay(intent)
    shop.stripe.pay(shop.payment(other_card))
    shop.deliver()
    assert (retried.status, other_card.status) == ("processing", "processing")


@pytest.mark.parametrize("heard_in_time", [True, False])
def test_nor_does_the_failure_of_a_delayed_payment(shop, heard_in_time):
    costs.decline(shop, 30)
    order = shop.store.create_order()
    shop.stripe.start_debit(debit := shop.payment(order))
    if heard_in_time:
        shop.deliver()
        shop.wait(MINUTE)
    shop.stripe.fail_payment(debit)
    shop.deliver()
    assert order.status == "failed"


def test_declines_whose_orders_were_deleted_are_decoded_a_few_times_each(unstarted):
    assert costs.rows_decoded(unstarted, 400) <= 5 * 400


def test_a_backlog_from_one_busy_second_is_listed_whatever_order_its_webhooks_came_in(shop):
    intents = [shop.paid_order()[1] for _ in range(160)]
    shop.stripe.reset_log()
    found = shop.ctx.gateways["stripe"].read(dict.fromkeys(reversed(intents[:50]), shop.clock.now))
    assert (sum(payment.net_amount for payment in found.values()), shop.stripe.request_count) == (1000, 3)


def test_a_deleted_record_ends_its_case_at_the_next_run_and_watching_for_that_is_batched(shop):
    orders = [shop.paid_order()[0] for _ in range(20)]
    shop.deliver()
    records = [shop.store.refund(order.id, "5.00", gateway=False) for order in orders]
    for _ in range(3):
        shop.reconcile()
        shop.wait(HOUR)
    shop.reconcile()
    assert shop.case_kinds() == ["refund_unmatched"] * 20

    shop.clock.now += 10 * MINUTE
    shop.store.reset_log()
    shop.stripe.reset_log()
    shop.reconcile()
    assert (shop.store.request_count, shop.stripe.request_count) == (3, 1)  # the changes, these, their children

    shop.store.delete_refund(orders[0].id, records[0].id)
    shop.reconcile()
    assert len(shop.cases()) == 19
