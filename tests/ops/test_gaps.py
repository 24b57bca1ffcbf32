"""The shop and the sidecar may both have gone back, so that neither remembers a parcel. The owner is asked once."""

import dataclasses
from datetime import timedelta, timezone

import pytest

from sidecar.engine import attaching
from sidecar.engine.refusal import NotPossible
from sidecar.rules import times
from tests.fulfilment.conftest import sell
from tests.ops.test_backups import catch_up, go_back, put_back, saved, snapshot
from tests.shop import DAY, HOUR, MINUTE


@pytest.mark.parametrize("from_a_backup", [False, True])
def test_a_store_that_went_back_too_ships_nothing_twice(start, target, from_a_backup):
    shop = start()
    order = shop.store.create_order()
    files, path, store = snapshot(shop), saved(shop), shop.store.snapshot()
    shop.stripe.pay(shop.payment(order))
    shop.deliver()
    shop.wait(HOUR)
    shop.store.restore(store)
    put_back(shop, path) if from_a_backup else catch_up(go_back(shop, files))
    assert (shop.store.order(order.id).status, shop.case_kinds()) == ("processing", ["shop_restored"])
    shop.choose("restored")
    assert (target.parcels(order.id), shop.case_kinds()) == (1, ["delivery_unknown"])


def test_nor_does_a_debit_whose_arrival_the_gateway_does_not_date(unstarted, start, target):
    driver = unstarted.add_driver("paypal")
    shop = start()
    driver.pay(debit := driver.checkout(order := shop.store.create_order(), way="delayed"))
    driver.buyer_returns(order, debit)
    files, store = snapshot(catch_up(shop)), shop.store.snapshot()
    driver.capture(debit)
    shop.wait(DAY)
    catch_up(shop)
    shop.store.restore(store)
    catch_up(go_back(shop, files)).choose("restored")
    assert (target.parcels(order.id), shop.case_kinds()) == (1, ["delivery_unknown"])


def reboot(shop, after):
    shop.stop()
    shop.clock.now += after
    shop.runtime = dataclasses.replace(shop.runtime, boot_id=lambda: f"after {after}")
    return catch_up(shop)


@pytest.mark.parametrize("safeguard", [{}, {"deduplicates_hours": 48}, {"lookup": True}], ids=str)
@pytest.mark.parametrize("name", ["stripe", "paypal"])
def test_a_snapshot_that_takes_the_store_back_too_ships_nothing_twice(unstarted, start, target, safeguard, name):
    driver = unstarted.add_driver(name)
    shop = start(actions=["order.paid", "order.unverified"], **safeguard)
    debit, waiting, card = (shop.store.create_order() for _ in range(3))
    driver.pay(slow := driver.checkout(debit, way="delayed"))
    driver.buyer_returns(debit, slow)
    shop.wait(DAY)
    driver.pay(paid := driver.checkout(waiting))
    driver.buyer_returns(waiting, paid)
    target.fail(503, times=None)
    catch_up(shop).reconcile()
    shop.wait(MINUTE)
    cash, checkout = shop.store.create_order(status="processing", payment_method="cod"), driver.checkout(card)
    files, store = snapshot(shop), shop.store.snapshot()
    target.heal()
    shop.wait(HOUR)
    driver.capture(slow)
    driver.pay(checkout)
    shop.wait(4 * HOUR)
    catch_up(shop)
    orders = (debit, waiting, card, cash)
    assert [len(target.got(order.id)) for order in orders] == [1] * 4
    shop.store.restore(store)
    reboot(go_back(shop, files), HOUR)
    assert shop.case_kinds() == ["shop_restored"]
    shop.choose("restored")
    shop.wait(HOUR)
    assert [(shop.store.order(o.id).status, len(target.got(o.id))) for o in orders] == [("processing", 1)] * 4
    assert shop.case_kinds() == ([] if safeguard else ["delivery_unknown"] * 4)
    assert all("before a backup was restored" in case.text for case in shop.cases())
    driver.pay(driver.checkout(new := shop.store.create_order()))
    catch_up(shop)
    assert target.parcels(new.id) == 1


def test_a_quick_reboot_raises_no_doubt(start, target):
    shop = start()
    shop.reconcile()
    order, _ = shop.paid_order()
    assert (reboot(shop, 5 * MINUTE).cases(), target.parcels(order.id)) == ([], 1)


def test_orders_that_the_store_took_while_this_machine_was_off_for_hours_are_sent_on_one_answer(start, target):
    shop = start(actions=["order.paid", "order.unverified"])
    shop.reconcile()
    shop.stop()
    shop.clock.now += HOUR
    shop.plugin.buy((card := shop.store.create_order()).id)
    cash = shop.store.create_order(status="processing", payment_method="cod")
    assert (reboot(shop, HOUR).case_kinds(), target.accepted) == (["shop_restored"], [])
    shop.choose("not_restored")
    assert (shop.cases(), len(target.got(card.id)), len(target.got(cash.id))) == ([], 1, 1)


def restore_both_around_a_debit(shop, *, shipped, after=HOUR):
    """Both are backed up while a bank debit is under way. It arrives, and both are restored as the manual says."""
    order = shop.store.create_order()
    shop.stripe.start_debit(debit := shop.payment(order))
    shop.deliver()
    shop.wait(HOUR)
    path, store = saved(shop), shop.store.snapshot()
    shop.wait(HOUR)
    shop.stripe.succeed(debit)
    if shipped:
        shop.deliver()
    shop.clock.now += after
    shop.store.restore(store)
    put_back(shop, path)
    return shop.store.order(order.id)


@pytest.mark.parametrize("safeguard", [{}, {"deduplicates_hours": 48}, {"lookup": True}], ids=str)
@pytest.mark.parametrize(("shipped", "answer"), [(True, "restored"), (False, "restored"), (False, "not_restored")])
def test_a_debit_that_arrived_after_both_were_backed_up_is_one_question_and_one_parcel(
    start, target, safeguard, shipped, answer
):
    order = restore_both_around_a_debit(shop := start(**safeguard), shipped=shipped)
    [case] = shop.cases()
    assert (case.kind, order.number in case.text, target.request_count) == ("shop_restored", True, shipped)
    with pytest.raises(NotPossible, match="cannot be dismissed"):
        shop.choose("dismiss")
    shop.choose(answer)
    shop.wait(HOUR)
    if answer == "restored" and not safeguard:
        assert (shop.case_kinds(), target.request_count) == (["delivery_unknown"], shipped)
        shop.choose("sent" if shipped else "send_again")
    assert (order.status, len(order.customer_emails), order.completions) == ("processing", 2, 1)
    assert (target.parcels(order.id), shop.cases()) == (1, [])
    assert [claim["confirmed"] for claim in shop.store.journal.claims.values()] == [True]


@pytest.mark.parametrize(
    ("safeguard", "parcels"), [({}, 2), ({"deduplicates_hours": 48}, 1), ({"lookup": True}, 2)], ids=str
)
def test_a_wrong_no_sends_the_parcel_again_under_the_same_key(start, target, safeguard, parcels):
    order = restore_both_around_a_debit(shop := start(**safeguard), shipped=True)
    shop.choose("not_restored")
    assert (target.parcels(order.id), len({action.key for action in target.accepted}), shop.cases()) == (parcels, 1, [])


@pytest.mark.parametrize("safeguard", [{}, {"deduplicates_hours": 48}, {"lookup": True}], ids=str)
def test_an_order_that_the_restore_lost_and_the_owner_made_again_is_not_sent_unasked(start, target, safeguard):
    shop = start(**safeguard)
    path, store = saved(shop), shop.store.snapshot()
    shop.wait(HOUR)
    _, payment = shop.paid_order()
    shop.deliver()
    shop.wait(HOUR)
    shop.store.restore(store)
    put_back(shop, path)
    attaching.attach(shop.ctx, payment, shop.store.create_order().number)
    shop.wait(MINUTE)
    shop.choose("restored")
    shop.wait(HOUR)
    [case] = shop.cases()
    assert (len(target.accepted), f"search for the payment {payment}" in case.text) == (1, True)


def test_the_question_reaches_back_to_an_earlier_gap_that_nobody_was_asked_about(start, target):
    shop = start()
    began, path = shop.clock.now, saved(shop)
    shop.clock.now += DAY
    put_back(shop, path)
    assert shop.cases() == []
    path = saved(shop)
    shop.paid_order()
    shop.clock.now += DAY
    put_back(shop, path)
    [case] = shop.cases()
    assert f"at any time since {times.moment(began, timezone(timedelta(hours=2)))}" in case.text


def test_a_gap_longer_than_the_targets_memory_is_asked_about(start, target):
    order = restore_both_around_a_debit(shop := start(deduplicates_hours=2), shipped=True, after=DAY)
    shop.choose("restored")
    assert (target.parcels(order.id), shop.case_kinds()) == (1, ["delivery_unknown"])


@pytest.mark.parametrize(
    ("stop", "rebooted", "minutes", "is_gap"),
    [
        ("stop", True, 7, False),
        ("stop", True, 20, False),
        ("stop", True, 60, False),
        ("stop", True, 61, True),
        ("stop", False, 24 * 60, False),
        ("crash", True, 15, False),
        ("crash", True, 16, True),
        ("crash", False, 15, False),
        ("crash", False, 16, True),
    ],
)
def test_the_shop_trades_while_the_sidecar_is_off_and_only_a_gap_holds_parcels_back(
    start, target, stop, rebooted, minutes, is_gap
):
    shop, orders = start(), []
    getattr(shop, stop)()
    for number in range(4):
        orders.append(order := shop.store.create_order())
        shop.plugin.buy(order.id) if number % 2 else shop.stripe.pay(shop.payment(order))
        shop.clock.now += minutes * MINUTE / 4
    if rebooted:
        shop.runtime = dataclasses.replace(shop.runtime, boot_id=lambda: "another")
    later, _ = sell(catch_up(shop))
    assert (target.parcels(later.id), len(target.accepted)) == (1, 1 if is_gap else 5)
    assert shop.case_kinds() == ["shop_restored"] * is_gap
    if is_gap:
        shop.choose("not_restored")
    assert [(target.parcels(order.id), len(order.customer_emails)) for order in orders] == [(1, 1)] * 4
    assert shop.cases() == []


def test_a_gap_with_no_parcel_in_it_is_no_case(start, target):
    sell(shop := start())
    shop.crash()
    shop.clock.now += DAY
    sell(catch_up(shop))
    assert (len(target.accepted), shop.rows("SELECT * FROM cases")) == (2, [])


def test_hours_in_which_the_running_sidecar_reached_nobody_are_no_gap(start, target):
    shop = start()
    shop.stripe.down = shop.store.down = True
    order, _ = shop.paid_order()
    shop.reconcile()
    shop.wait(3 * HOUR)
    shop.stripe.down = shop.store.down = False
    shop.wait(10 * MINUTE)
    shop.reconcile()
    assert (target.parcels(order.id), shop.cases()) == (1, [])


def behind_a_gap(shop):
    shop.crash()
    order, intent = shop.paid_order()
    shop.clock.now += HOUR
    assert catch_up(shop).case_kinds() == ["shop_restored"]
    return order, intent


def test_the_question_goes_when_its_last_parcel_is_refunded(start, target):
    _, intent = behind_a_gap(shop := start())
    shop.stripe.refund(intent, 2000)
    shop.deliver()
    assert (target.request_count, shop.cases()) == (0, [])


def test_a_parcel_behind_a_gap_is_neither_lost_nor_let_through_when_its_target_is_removed(start, target):
    order, _ = behind_a_gap(shop := start())
    shop.settings["targets"] = {}
    assert shop.restart().case_kinds() == ["gave_up"]
    start().choose("retry")
    assert (target.request_count, shop.case_kinds()) == (0, ["shop_restored"])
    shop.choose("not_restored")
    assert (target.parcels(order.id), shop.cases()) == (1, [])


def test_a_cash_order_from_the_gap_is_not_sent_again_unasked_when_it_is_later_paid_by_card(start, target):
    shop = start(actions=["order.paid", "order.unverified"])
    order = shop.store.create_order(status="processing", payment_method="cod")
    path, store = saved(shop), shop.store.snapshot()
    shop.reconcile()
    shop.wait(HOUR)
    shop.store.restore(store)
    put_back(shop, path)
    shop.store.edit(order.id, status="pending", payment_method="stripe")
    shop.stripe.pay(shop.payment(order))
    shop.deliver()
    assert (target.got(order.id), shop.case_kinds()) == (["order.unverified"], ["shop_restored"])
