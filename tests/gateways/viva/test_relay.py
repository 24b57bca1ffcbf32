"""A payment that the plugin missed is completed by passing it the webhook, so that it stays refundable."""

import re
from decimal import Decimal
from unittest import mock
from urllib.parse import urlsplit

import pytest
import requests

from sidecar.engine import commands
from tests.gateways.viva.conftest import hear
from tests.shop import DAY, HOUR, MINUTE, Killed
from tests.standins.viva.api import EXPIRY
from tests.standins.viva.plugin import ROUTE

ORDER = r"orders/[1-9]\d*$"


def missed(shop, status="pending", amount=None, **how):
    """A paid checkout whose webhook never reached the plugin."""
    order = shop.store.create_order()
    checkout = shop.plugin.checkout(order.id, amount and Decimal(amount), **how)
    if status != "pending":
        shop.store.set_status(order.id, status)
    return order, shop.viva.pay(checkout)


def relays(shop):
    return shop.store.requests("POST", ROUTE)


def assert_completed_once_and_refundable(shop, order):
    assert (order.status, order.completions, order.stock_taken, shop.cases()) == ("completed", 1, 1, [])
    shop.store.refund(order.id, "5.00")
    assert [refund.amount for refund in shop.plugin.money_moved][-1] == -5


def test_it_is_relayed_once_after_the_grace_with_no_key_and_no_other_write(shop):
    order, _ = missed(shop)
    hear(shop, shop.ctx.config.store.grace_seconds - 1)
    assert relays(shop) == []
    shop.wait(HOUR)
    [relay] = relays(shop)
    assert ("authorization" in relay.headers, relay.params, shop.writes()) == (False, {}, [])
    assert relay.json()["EventData"]["CardExpirationDate"] == EXPIRY
    assert b"XXXXXX0133" not in b"".join(path.read_bytes() for path in shop.folder.glob("sidecar.db*"))
    assert_completed_once_and_refundable(shop, order)


def test_it_goes_by_the_orders_number_and_not_by_its_id(shop):
    other, order = shop.store.create_order(id=120, number="7"), shop.store.create_order(id=900, number="120")
    shop.viva.pay(shop.plugin.checkout(order.id))
    hear(shop)
    assert (other.status, order.status) == ("pending", "completed")


def test_a_failed_order_is_reopened_first(shop):
    shop.store.guard = True
    order, _ = missed(shop, "failed")
    hear(shop)
    assert_completed_once_and_refundable(shop, order)


@pytest.mark.parametrize(
    ("story", "kind", "choice"),
    [
        ({"status": "cancelled"}, "paid_after_cancel", "reinstate"),
        ({"status": "on-hold"}, "not_applied", "reinstate"),
        ({"amount": "19.00"}, "wrong_amount", "accept"),
        ({"amount": "21.00"}, "wrong_amount", "accept"),
        ({"currency": "USD"}, "wrong_amount", "accept"),
    ],
)
def test_what_needs_a_person_is_relayed_only_on_their_one_choice(shop, story, kind, choice):
    shop.store.guard = "status" in story  # or the payment must first be confirmed
    order, _ = missed(shop, **story)
    hear(shop)
    assert (shop.case_kinds(), relays(shop), shop.writes()) == ([kind], [], [])
    shop.choose(choice)
    shop.wait(HOUR)
    assert len(shop.rows("SELECT * FROM cases")) == 1
    assert_completed_once_and_refundable(shop, order)


@pytest.mark.parametrize("guard", [False, True])
@pytest.mark.parametrize("status", ["pending", "cancelled"])
def test_an_order_that_staff_had_marked_paid_is_reinstated_without_the_plugin(shop, status, guard):
    shop.store.guard = guard
    order, _ = missed(shop)
    shop.store.set_status(order.id, "completed")
    hear(shop)
    if not guard:
        shop.choose("confirm")
    shop.store.set_status(order.id, status)
    shop.reconcile()
    shop.wait(HOUR)
    shop.choose("reinstate")
    shop.wait(HOUR)
    assert (order.status, relays(shop), shop.cases()) == ("processing", [], [])
    assert any("Any refund must be made at Viva.com." in note.text for note in order.notes)


def test_an_order_at_which_paypal_was_tried_first_is_taken_back(unstarted):
    shop, paypal = unstarted, unstarted.add_driver("paypal")
    shop.store.guard = True
    order = shop.restart().store.create_order()
    paypal.checkout(order)
    checkout = shop.plugin.checkout(order.id)
    shop.plugin.hear_of(shop.viva.pay(checkout))
    assert (order.status, order.payment_method) == ("pending", "ppcp-gateway")
    hear(shop)
    shop.store.refund(order.id, "5.00")
    assert (order.status, order.completions, checkout.approved.left, shop.cases()) == ("completed", 1, 15, [])


def die_at(shop, path, moment):
    """The sidecar dies once, just before or after its first POST there."""

    def send(session, request, **options):
        if not (request.method == "POST" and re.search(path, urlsplit(request.url).path)):
            return usual(session, request, **options)
        if moment == "after":
            usual(session, request, **options)
        raise Killed

    usual = requests.Session.send
    with mock.patch.object(requests.Session, "send", send), pytest.raises(Killed):
        hear(shop)


@pytest.mark.parametrize("guard", [False, True])
@pytest.mark.parametrize("path", [ORDER, ROUTE])
@pytest.mark.parametrize("fault", ["lose_reply", "drop", "before", "after"])
def test_it_takes_effect_once_under_lost_replies_and_crashes(shop, fault, path, guard):
    shop.store.guard = guard
    order, _ = missed(shop, "failed")
    if not guard:
        hear(shop)
        [case] = shop.cases()
        commands.act(shop.ctx, case.id, "confirm", "")
    if fault in ("before", "after"):
        die_at(shop, path, fault)
        shop.restart()
    else:
        getattr(shop.store, fault)(method="POST", path=path)
    hear(shop)
    assert len(relays(shop)) == 1 + (path == ROUTE and fault == "drop")
    assert sum("Marked the order paid" in str(note) for note in order.api_notes) == 1
    assert_completed_once_and_refundable(shop, order)


def test_a_second_copy_waits_for_the_first_even_with_the_guard(shop):
    shop.store.guard, sent_at = True, []
    shop.store.before(lambda request: sent_at.append(shop.clock.now), path=ROUTE, times=None)
    shop.store.drop(path=ROUTE)
    missed(shop)
    hear(shop)
    assert sent_at[1] - sent_at[0] >= MINUTE


def test_a_total_that_is_raised_while_the_relay_is_on_its_way_is_a_case(shop):
    order, _ = missed(shop)
    shop.store.before(lambda request: shop.store.edit(order.id, total=Decimal("30.00")), path=ROUTE)
    hear(shop)
    assert shop.case_kinds() == ["wrong_amount"]


@pytest.mark.parametrize("status", ["completed", "cancelled"])
def test_with_the_guard_a_change_by_staff_is_not_undone_by_a_relay_under_way(shop, status):
    shop.store.guard, shop.plugin.order_status = True, "processing"
    order, _ = missed(shop)
    shop.store.meanwhile(order.id, lambda: shop.store.set_status(order.id, status))
    hear(shop)
    assert (order.history, order.transaction_id, len(relays(shop))) == ([status], "", 1)


def test_a_busy_order_is_not_blamed_on_the_plugin(shop):
    shop.store.guard = True
    order, _ = missed(shop)
    shop.store.guard_busy = {order.id}
    hear(shop, shop.ctx.config.store.grace_seconds + 1)
    [action] = shop.rows("SELECT error FROM actions WHERE channel = 'store'")
    assert (order.status, "order_changed" in action["error"]) == ("pending", True)
    shop.store.guard_busy.clear()
    shop.wait(HOUR)
    assert_completed_once_and_refundable(shop, order)


def test_a_payment_made_on_a_copy_of_the_shop_is_a_case_and_pays_nothing(shop):
    order = shop.store.create_order()
    shop.plugin.checkout(order.id)
    shop.viva.pay(shop.viva.create_checkout("20.00", "EUR", f"WooCommerce - {order.number}", shop.plugin.source))
    hear(shop, 15 * MINUTE)
    [case] = shop.cases()
    assert (order.status, shop.writes(), "copy of the shop" in case.text) == ("pending", [], True)


def test_a_blocked_route_is_a_case_before_the_order_is_cancelled_and_can_be_tried_again(shop):
    shop.store.fail(403, path=ROUTE, times=None)
    order, _ = missed(shop)
    hear(shop, 15 * MINUTE)
    assert ([ROUTE in case.text for case in shop.cases()], shop.outages()) == ([True], {})
    shop.store.heal()
    shop.choose("retry")
    assert_completed_once_and_refundable(shop, order)


def test_an_authorisation_is_relayed_so_that_wp_admin_can_capture_it(shop):
    order, preauth = missed(shop, preauth=True)
    hear(shop, DAY)
    assert (shop.store.cancel_unpaid(), order.status, preauth.status, shop.cases()) == ([], "on-hold", "F", [])
    shop.plugin.capture(order.id)
    hear(shop)
    assert_completed_once_and_refundable(shop, order)


def test_a_relayed_hold_that_a_restore_of_the_store_brings_back_is_a_case_again(shop):
    shop.store.guard = True
    order, preauth = missed(shop.restart(), preauth=True)
    hear(shop, HOUR)
    shop.viva.capture(preauth)
    hear(shop, HOUR)
    backup = shop.store.snapshot()
    shop.choose("release")
    assert (order.status, shop.cases()) == ("processing", [])
    shop.store.restore(backup)
    for seconds in (DAY, HOUR):
        shop.wait(seconds)
        shop.reconcile()
    assert (shop.store.order(order.id).status, shop.case_kinds()) == ("on-hold", ["still_on_hold"])


def test_an_authorisation_for_too_little_is_not_relayed(shop):
    order, _ = missed(shop, amount="19.00", preauth=True)
    hear(shop)
    assert (order.status, relays(shop), "wrong_amount" in shop.case_kinds()) == ("pending", [], True)


def test_an_authorisation_already_captured_at_viva_is_relayed_as_its_capture(shop):
    order, preauth = missed(shop, preauth=True)
    shop.viva.capture(preauth)
    hear(shop)
    assert_completed_once_and_refundable(shop, order)


def test_a_payment_refunded_in_part_which_the_plugin_would_ignore_is_left_to_a_person(shop):
    order, sale = missed(shop)
    shop.viva.refund(sale, "5.00")
    hear(shop)
    assert (order.status, relays(shop), shop.case_kinds()) == ("pending", [], ["unconfirmed"])


def test_the_plugins_completed_is_not_taken_for_shipped_by_hand(start, target):
    shop = start()
    shop.settle()
    shop.plugin.paid_status = lambda order_id: setattr(shop.clock, "now", shop.clock.now + 30) or "completed"
    order, _ = missed(shop)
    shop.clock.now += 50 * MINUTE
    hear(shop)
    assert (order.status, target.parcels(order.id), shop.cases()) == ("completed", 1, [])


@pytest.mark.parametrize(("captured", "parcels", "cases"), [("before", 0, ["parcel_in_doubt"]), ("after", 1, [])])
def test_a_capture_first_seen_after_a_skip_is_asked_about_if_it_came_before(start, target, captured, parcels, cases):
    order, payment = missed(shop := start(), preauth=True)
    commands.pause(shop.ctx)
    hear(shop, MINUTE)
    for moment in ("before", "after"):
        shop.clock.now += 30
        if moment == captured:
            shop.viva.capture(payment)
            shop.viva.take_events()
        shop.clock.now += 30
        if moment == "before":
            commands.resume(shop.ctx, skip_deliveries=True)
    shop.wait(DAY)
    assert (order.completions, target.parcels(order.id), shop.case_kinds()) == (1, parcels, cases)
