"""A deposit and the rest are paid on children of a plugin's own order type, which no list shows."""

import pytest

from sidecar.engine.reconciler import Reconciler
from sidecar.rules.balance import AGREES
from tests.shop import DAY, HOUR, MINUTE


@pytest.fixture(params=["webhooks", "polling"])
def shop(request, start):
    shop = start(actions=["order.paid", "order.unverified"])
    shop.reconcile()

    def hear(wait=10 * MINUTE):
        shop.deliver() if request.param == "webhooks" else shop.reconcile()
        shop.wait(wait)

    shop.hear = hear
    return shop


def place(shop, method="stripe"):
    shop.store.custom_statuses = ("partially-paid",)
    parent = shop.store.create_order("100.00", payment_method=method)
    parts = [shop.store.create_order(total, parent_id=parent.id, own_type=True) for total in ("30.00", "70.00")]
    return parent, *parts


def pay(shop, child, parent_becomes):
    """As the deposit plugin does once the gateway's plugin has completed the child."""
    intent = shop.plugin.buy(child.id)
    shop.store.edit(
        child.parent_id,
        status=parent_becomes,
        date_paid=shop.store.order(child.parent_id).date_paid or shop.store.now(),
    )
    return intent


def later(shop):
    for wait in (2 * HOUR, DAY):
        shop.hear(wait)
        shop.reconcile()


def sent(target):
    return [action.data["order_id"] for action in target.accepted]


def reason(shop, order):
    return shop.rows("SELECT reason FROM orders WHERE id = ?", order.id)[0]["reason"]


@pytest.mark.parametrize("method", ["stripe", ""])
@pytest.mark.parametrize("status_between", ["partially-paid", "processing", None])
def test_there_is_no_case_and_one_parcel_for_the_parent(shop, target, method, status_between):
    parent, deposit, rest = place(shop, method)
    pay(shop, deposit, status_between or "partially-paid")
    if status_between == "partially-paid":
        later(shop)
        assert sent(target) == []
    elif status_between:
        shop.clock.now += 1
    pay(shop, rest, "processing")
    later(shop)
    assert (shop.rows("SELECT text FROM cases"), shop.writes()) == ([], [])
    assert (target.got(parent.id), sent(target), reason(shop, parent)) == (["order.paid"], [parent.id], AGREES)


def test_a_first_audit_finds_nothing_wrong(unstarted):
    shop = unstarted
    parent, deposit, rest = place(shop)
    pay(shop, deposit, "partially-paid")
    shop.clock.now += DAY
    pay(shop, rest, "processing")
    shop.clock.now += DAY
    Reconciler(shop.restart().ctx).period(shop.clock.now - 30 * DAY, asked=True)
    shop.wait(HOUR)
    assert (shop.rows("SELECT text FROM cases"), shop.writes(), reason(shop, parent)) == ([], [], AGREES)


def test_a_parent_that_goes_ahead_on_its_deposit_alone_is_a_case_and_nothing_is_sent(shop, target):
    _, deposit, _ = place(shop)
    pay(shop, deposit, "processing")
    later(shop)
    assert (shop.case_kinds(), sent(target)) == (["wrong_amount"], [])


def test_an_instalment_that_its_plugin_missed_is_left_to_staff(shop, target):
    parent, deposit, _ = place(shop)
    shop.stripe.pay(intent := shop.plugin.checkout(deposit.id))
    later(shop)
    assert (shop.case_kinds(), shop.writes()) == (["instalment_out_of_date"], [])
    shop.store.set_status(deposit.id, "completed")
    shop.store.edit(parent.id, status="partially-paid", date_paid=shop.store.now())
    later(shop)
    assert (shop.cases(), sent(target), shop.stripe.charge_of(intent)["amount_refunded"]) == ([], [], 0)


def paid_in_full(shop):
    parent, deposit, rest = place(shop)
    pay(shop, deposit, "partially-paid")
    intent = pay(shop, rest, "processing")
    shop.hear()
    return parent, rest, intent


def test_so_is_the_record_of_a_refund_that_its_plugin_missed(shop):
    parent, rest, intent = paid_in_full(shop)
    shop.stripe.refund(intent, 500)
    later(shop)
    assert (shop.case_kinds(), shop.writes()) == (["instalment_out_of_date"], [])
    shop.store.refund(rest.id, "5.00", gateway=False)
    later(shop)
    assert (shop.cases(), parent.refunded, reason(shop, parent)) == ([], 0, AGREES)
    assert shop.stripe.charge_of(intent)["amount_refunded"] == 500


def test_a_dispute_over_an_instalment_holds_the_parent_until_it_is_won(shop, target):
    parent, _, intent = paid_in_full(shop)
    dispute = shop.stripe.open_dispute(intent)
    later(shop)
    assert (parent.status, shop.case_kinds()) == ("on-hold", ["dispute"])
    shop.stripe.win_dispute(dispute)
    later(shop)
    assert (parent.status, shop.cases(), sent(target)) == ("processing", [], [parent.id])


def test_a_parent_that_is_read_before_the_rest_is_heard_of_is_not_held(shop, target):
    parent, deposit, rest = place(shop)
    pay(shop, deposit, "partially-paid")
    later(shop)
    shop.wait(HOUR)
    pay(shop, rest, "processing")
    shop.clock.now += 1
    Reconciler(shop.ctx).order(parent.id, asked=False)
    shop.settle()
    later(shop)
    assert (shop.rows("SELECT text FROM cases"), shop.writes(), sent(target)) == ([], [], [parent.id])


def test_a_rest_that_came_by_bank_transfer_cannot_be_seen_and_ships_once_accepted(shop, target):
    parent, deposit, rest = place(shop)
    pay(shop, deposit, "partially-paid")
    later(shop)
    shop.store.edit(rest.id, payment_method="bacs", status="completed")
    shop.store.set_status(parent.id, "processing")
    later(shop)
    assert (shop.case_kinds(), sent(target)) == (["wrong_amount"], [])
    shop.choose("accept")
    later(shop)
    assert (shop.cases(), parent.status, sent(target)) == ([], "processing", [parent.id])
