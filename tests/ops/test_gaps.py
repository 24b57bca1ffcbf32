"""The shop and the sidecar may both have gone back, so that neither remembers a parcel. The owner is asked once."""

import dataclasses

import pytest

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
