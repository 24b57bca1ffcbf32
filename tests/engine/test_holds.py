"""A hold from its cause to its end, and what the courier hears of it."""

import pytest

from sidecar.demo.wire import Dropped
from sidecar.engine import commands
from tests.shop import HOUR, MINUTE

EDGES = ["order.paid", "order.held", "order.released"]


def hold_states(shop):
    return [row["state"] for row in shop.rows("SELECT state FROM holds")]


def short_order(shop, *, completed):
    order = shop.store.create_order()
    charge = shop.stripe.pay(shop.payment(order, 1000))
    if completed:
        shop.store.payment_complete(order.id, charge)
    shop.deliver()
    shop.wait(MINUTE)
    assert order.status == "on-hold"
    return order


@pytest.mark.parametrize("completed", [False, True])
@pytest.mark.parametrize("ending", ["lifted", "dismissed and lifted", "accepted"])
def test_a_short_payments_hold_ends_with_its_parcel_and_its_release(start, target, completed, ending):
    shop = start(actions=EDGES)
    order = short_order(shop, completed=completed)
    if ending != "lifted":
        shop.choose("accept" if ending == "accepted" else "dismiss")
    if ending != "accepted":
        shop.store.set_status(order.id, "processing")
    shop.reconcile()
    shop.wait(HOUR)
    assert (target.got(order.id)[0], sorted(target.got(order.id)), shop.cases()) == ("order.held", sorted(EDGES), [])
    assert hold_states(shop) == ["released" if ending == "accepted" else "lifted"]


@pytest.mark.parametrize(("by", "parcels"), [("staff", 1), ("the plugin", 0)])
def test_a_hold_that_a_plugin_undoes_is_nobodys_decision(start, target, by, parcels):
    shop = start()
    order = shop.store.create_order()
    intent = shop.plugin.checkout(order.id, method="sepa_debit")
    shop.store.edit(order.id, total="30.00")
    shop.stripe.start_debit(intent)
    shop.plugin.finish(order.id)
    shop.stripe.succeed(intent)
    shop.deliver()
    shop.wait(HOUR)
    if by == "staff":
        shop.store.set_status(order.id, "processing")
    else:
        shop.store.add_note(order.id, "Asked the buyer for the rest.", author="Shop manager")
        shop.wait(MINUTE)
        shop.plugin.webhook(shop.stripe.last_event("charge.succeeded"))
    shop.reconcile()
    assert (order.status, target.parcels(order.id)) == ("processing", parcels)
    if not parcels:
        shop.choose("accept")
    assert (target.parcels(order.id), shop.cases()) == (1, [])


def test_a_review_before_payment_is_held_and_released(start, target):
    shop = start(actions=EDGES)
    order = shop.store.create_order()
    shop.stripe.pay(intent := shop.payment(order), review=True)
    shop.deliver()
    shop.wait(MINUTE)
    shop.stripe.approve_review(intent)
    shop.deliver()
    assert target.got(order.id) == ["order.held", "order.paid", "order.released"]


@pytest.mark.parametrize("recorded", [False, True])
@pytest.mark.parametrize("by_way_of", ["on-hold", "failed"])
def test_the_parcel_follows_staff_who_go_ahead_after_a_dispute_was_lost_in_part(start, target, recorded, by_way_of):
    shop = start(actions=EDGES)
    order, intent = shop.paid_order()
    shop.store.payment_complete(order.id, shop.stripe.charge_of(intent)["id"])
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver()
    shop.stripe.lose_dispute(dispute, 250)
    shop.store.set_status(order.id, by_way_of)  # the Stripe plugin fails it
    shop.deliver()
    if recorded:
        shop.store.refund(order.id, "2.50", gateway=False)
    shop.store.set_status(order.id, "processing")
    shop.reconcile()
    assert (sorted(target.got(order.id)), shop.case_kinds()) == (sorted(EDGES), [] if recorded else ["dispute_lost"])


def test_a_hold_that_ends_in_a_cancelled_order_releases_nothing(start, target):
    shop = start(actions=EDGES)
    order = short_order(shop, completed=True)
    shop.store.set_status(order.id, "cancelled")
    shop.reconcile()
    assert (target.got(order.id), hold_states(shop)) == (["order.held"], ["written_off"])


def test_a_dispute_on_a_pending_order_keeps_the_timer_off_it_until_it_is_won(start, target):
    shop = start()
    order, intent = shop.paid_order(created_via="checkout")
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver()
    shop.wait(2 * HOUR)
    assert (shop.store.cancel_unpaid(), order.status, target.parcels(order.id)) == ([], "on-hold", 0)
    shop.stripe.win_dispute(dispute)
    shop.deliver()
    assert (order.status, order.completions, target.parcels(order.id), shop.cases()) == ("processing", 1, 1, [])


def test_with_the_guard_a_release_repeats_no_email(shop):
    shop.store.guard = True
    order, intent = shop.paid_order()
    shop.deliver()
    emails, dispute = list(order.emails), shop.stripe.open_dispute(intent)
    shop.deliver()
    shop.stripe.win_dispute(dispute)
    shop.deliver()
    assert (order.history, order.emails) == (["processing", "on-hold", "processing"], emails)


def test_staff_who_complete_a_held_order_hours_later_may_have_shipped_it(start, target):
    shop = start()
    order = short_order(shop, completed=False)
    shop.wait(2 * HOUR)
    shop.store.set_status(order.id, "completed")
    shop.reconcile()
    assert (target.parcels(order.id), shop.case_kinds()) == (0, ["parcel_in_doubt"])


def test_a_plugins_hold_over_a_surplus_payments_dispute_is_not_left_for_ever(shop):
    order, _ = shop.paid_order()
    shop.deliver()
    shop.clock.now += MINUTE
    shop.stripe.pay(surplus := shop.payment(order))
    dispute = shop.stripe.open_dispute(surplus)
    shop.store.set_status(order.id, "on-hold")
    shop.deliver()
    shop.stripe.win_dispute(dispute)
    shop.deliver()
    shop.wait(HOUR)
    assert sorted(shop.case_kinds()) == ["paid_twice", "still_on_hold"]


def test_an_edit_that_overtakes_our_write_in_a_shop_with_no_guard_ends_in_a_hold(start, target):
    shop = start(actions=EDGES)
    order, _ = shop.paid_order()
    shop.store.before(lambda _: shop.store.edit(order.id, total="30.00"), method="POST|PUT", path="orders")
    shop.deliver()
    shop.wait(MINUTE)
    assert (order.status, target.got(order.id), shop.case_kinds()) == ("on-hold", ["order.held"], ["wrong_amount"])


def test_a_dispute_from_before_the_first_start_holds_an_order_that_goes_ahead_after_it(unstarted):
    shop = unstarted
    (old, old_intent), (late, late_intent) = shop.paid_order(), shop.paid_order()
    shop.store.payment_complete(old.id, old_intent)
    for intent in (old_intent, late_intent):
        shop.stripe.open_dispute(intent)
    shop.clock.now += HOUR
    shop.restart().reconcile()
    shop.clock.now += MINUTE
    shop.store.payment_complete(late.id, late_intent)
    shop.store.refund(old.id, "1.00", gateway=False)
    shop.reconcile()
    assert (old.status, late.status) == ("processing", "on-hold")


def test_a_slow_copy_of_our_hold_that_lands_on_the_paid_order_is_a_case(shop):
    order, late = shop.store.create_order(), []

    def hold_up(request, step):
        late.append(lambda: step(request))
        raise Dropped

    shop.store.intercept(hold_up, method="POST|PUT", path=r"orders/(batch|\d+)$")
    shop.stripe.start_debit(debit := shop.payment(order))
    shop.deliver()
    shop.wait(10 * MINUTE)
    shop.stripe.succeed(debit)
    shop.deliver()
    late[0]()
    shop.reconcile()
    shop.wait(HOUR)
    assert (order.status, order.completions, shop.case_kinds()) == ("on-hold", 1, ["still_on_hold"])
    shop.choose("release")
    assert (order.status, shop.cases()) == ("processing", [])


def test_no_hold_rests_on_an_old_reading_of_a_payment_that_had_nothing_left(shop):
    order, intent = shop.paid_order()
    shop.deliver()
    commands.pause(shop.ctx)
    shop.stripe.lose_dispute(shop.stripe.open_dispute(intent))
    shop.deliver()
    shop.wait(HOUR)
    fault = shop.stripe.fail(503, times=None)
    shop.reconcile()
    assert "stripe" in shop.outages()

    commands.resume(shop.ctx)
    shop.wait(MINUTE)
    assert order.status == "processing"
    fault.clear()
    shop.wait(HOUR)
    assert order.status == "on-hold"


def test_without_the_plugin_a_hold_that_a_restore_brings_back_is_a_case(shop):
    order, intent = shop.paid_order()
    shop.deliver()
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver()
    backup = shop.store.snapshot()
    shop.wait(HOUR)
    shop.stripe.win_dispute(dispute)
    shop.deliver()
    shop.wait(HOUR)
    shop.store.restore(backup)
    assert shop.store.order(order.id).status == "on-hold"
    commands.recheck(shop.ctx, order.id)
    shop.wait(HOUR)
    assert (shop.store.order(order.id).status, shop.case_kinds()) == ("on-hold", ["still_on_hold"])
