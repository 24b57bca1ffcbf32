"""The whole machine goes back to a snapshot, witness and all."""

import copy
import dataclasses
import gc

import pytest

from tests.fulfilment.conftest import EVERYTHING, sell
from tests.ops.test_backups import catch_up, put_back, restored_at, saved
from tests.shop import DAY, HOUR, MINUTE


def snapshot(shop):
    """As the disk of a running machine is."""
    return {path: path.read_bytes() for path in shop.folder.glob("sidecar.db*") if path.suffix != ".db-shm"}


def go_back(shop, files):
    shop.stop()
    gc.collect()
    for path in shop.folder.glob("sidecar.db*"):
        path.unlink()
    for path, contents in files.items():
        path.write_bytes(contents)
    return shop


def asked(shop):
    return [len(shop.store.requests(method, "webhooks")) for method in ("GET", "POST")]


@pytest.mark.parametrize("guard", [False, True])
@pytest.mark.parametrize("safeguard", [{}, {"deduplicates_hours": 48}, {"lookup": True}], ids=str)
def test_a_snapshot_is_noticed_each_time_and_no_parcel_goes_twice(start, target, safeguard, guard):
    shop = start(**safeguard)
    shop.store.guard = guard
    orders = [sell(shop)[0]]
    target.fail(503)
    orders.append(sell(shop)[0])
    files = snapshot(shop)
    for _ in range(2):
        shop.wait(HOUR)
        orders.append(sell(shop)[0])
        shop.wait(HOUR)
        catch_up(go_back(shop, files))
        assert [target.parcels(order.id) for order in orders] == [1] * len(orders)
        assert shop.case_kinds() == ([] if safeguard else ["delivery_unknown"] * (len(orders) - 1))
    assert target.parcels(sell(shop)[0].id) == 1


@pytest.mark.parametrize("taken", ["before", "while the write's reply is lost", "while the note waits"])
def test_a_snapshot_that_goes_unnoticed_writes_no_note_twice(shop, taken):
    order, intent = shop.paid_order()
    if taken == "while the write's reply is lost":
        shop.store.lose_reply(method="POST|PUT", path=r"orders/(batch|\d+)$")
        shop.store.after(lambda _: shop.store.fail(500, method="GET"), method="POST|PUT", path=r"orders/(batch|\d+)$")
    elif taken == "while the note waits":
        shop.store.fail(500, method="POST", path="notes")
    if taken != "before":
        shop.deliver()
    files = snapshot(shop)
    shop.deliver()
    shop.wait(HOUR)
    shop.stripe.open_dispute(intent)
    shop.deliver()
    shop.wait(HOUR)
    notes = list(order.api_notes)
    catch_up(go_back(shop, files))
    assert (restored_at(shop), len(notes), order.api_notes) == (None, 3, notes)


def test_nothing_leaves_until_the_bookmark_is_read_but_orders_are_paid(start, target):
    shop = start()
    target.fail(503)
    waiting, _ = sell(shop)
    files = snapshot(shop)
    shop.wait(HOUR)
    shop.store.fail(403, path="webhooks", times=None)
    new, _ = sell(catch_up(go_back(shop, files)))
    assert (len(target.accepted), new.completions, "bookmark" in shop.outages()["target:courier"]) == (1, 1, True)
    shop.store.heal()
    shop.wait(HOUR)
    assert (target.parcels(waiting.id), bool(restored_at(shop))) == (1, True)


def test_nothing_leaves_until_the_bookmark_is_written_and_a_deleted_one_comes_back(start, target):
    shop = start()
    sell(shop)
    shop.store.webhooks.clear()
    shop.store.fail(403, method="POST", path="webhooks", times=None)
    order, _ = sell(shop)
    shop.wait(DAY)
    assert target.parcels(order.id) == 0
    shop.store.heal()
    shop.wait(HOUR)
    assert (target.parcels(order.id), shop.case_kinds(), restored_at(shop)) == (1, [], None)
    assert [hook["status"] for hook in shop.store.webhooks.values()] == ["disabled"]


def test_the_bookmark_costs_one_request_a_delivery_and_none_in_a_quiet_run(start):
    shop = start()
    sell(shop)
    for _ in range(2):
        shop.wait(HOUR)
        shop.reconcile()
    shop.store.reset_log()
    shop.restart().reconcile()
    assert asked(shop) == [0, 0]
    for _ in range(3):
        sell(shop)
    assert (asked(shop), restored_at(shop)) == ([1, 3], None)


def test_a_shop_without_a_target_has_no_bookmark(shop):
    sell(shop)
    assert asked(shop) == [0, 0]


@pytest.mark.parametrize("from_a_backup", [False, True])
def test_a_store_that_went_back_too_ships_nothing_twice_once_the_witness_is_deleted(start, target, from_a_backup):
    shop = start()
    order = shop.store.create_order()
    files, bookmarks, unpaid = snapshot(shop), copy.deepcopy(shop.store.webhooks), order.copy()
    if from_a_backup:
        files = {shop.folder / "sidecar.db": saved(shop).read_bytes(), shop.folder / "sidecar.db.witness": b""}
    shop.stripe.pay(shop.payment(order))
    shop.deliver()
    shop.wait(HOUR)
    shop.store.webhooks = bookmarks
    shop.store.edit(order.id, status=unpaid.status, date_paid=None, transaction_id="")
    del files[shop.folder / "sidecar.db.witness"]
    catch_up(go_back(shop, files))
    assert (order.status, target.parcels(order.id), shop.case_kinds()) == ("processing", 1, ["delivery_unknown"])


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
    shop.store.webhooks.clear()
    del files[shop.folder / "sidecar.db.witness"]
    catch_up(go_back(shop, files))
    assert (target.parcels(order.id), shop.case_kinds()) == (1, ["delivery_unknown"])


def reboot(shop, after):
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
    files, store, bookmarks = snapshot(shop), shop.store.snapshot(), copy.deepcopy(shop.store.webhooks)
    target.heal()
    shop.wait(HOUR)
    driver.capture(slow)
    driver.pay(checkout)
    shop.wait(4 * HOUR)
    catch_up(shop)
    orders = (debit, waiting, card, cash)
    assert [len(target.got(order.id)) for order in orders] == [1] * 4
    shop.store.restore(store)
    shop.store.webhooks = bookmarks
    reboot(go_back(shop, files), HOUR)
    assert [(shop.store.order(o.id).status, len(target.got(o.id))) for o in orders] == [("processing", 1)] * 4
    assert shop.case_kinds() == ([] if safeguard else ["delivery_unknown"] * 4)
    assert all("may have gone back to a snapshot" in case.text for case in shop.cases())
    driver.pay(driver.checkout(new := shop.store.create_order()))
    catch_up(shop)
    assert target.parcels(new.id) == 1


def test_a_quick_reboot_raises_no_doubt(start, target):
    shop = start()
    shop.reconcile()
    order, _ = shop.paid_order()
    assert (reboot(shop, 5 * MINUTE).cases(), target.parcels(order.id)) == ([], 1)


def test_orders_that_the_store_took_while_this_machine_was_off_are_just_sent(start, target):
    shop = start(actions=["order.paid", "order.unverified"])
    shop.reconcile()
    shop.clock.now += HOUR
    shop.plugin.buy((card := shop.store.create_order()).id)
    cash = shop.store.create_order(status="processing", payment_method="cod")
    assert (reboot(shop, HOUR).cases(), len(target.got(card.id)), len(target.got(cash.id))) == ([], 1, 1)


@pytest.mark.parametrize(("ending", "after"), [("lose", 0), ("lose", 3 * DAY), ("win", 3 * DAY)])
def test_a_dispute_reopened_since_the_backup_has_its_second_ending_told(start, target, ending, after):
    shop = start(actions=EVERYTHING, deduplicates_hours=24 * 30)
    order, intent = sell(shop)
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver()
    path = saved(shop)
    shop.stripe.win_dispute(dispute)
    shop.deliver()
    shop.wait(HOUR)
    shop.stripe.get(dispute)["status"] = "needs_response"
    put_back(shop, path).wait(after)
    getattr(shop.stripe, f"{ending}_dispute")(dispute)
    shop.deliver()
    shop.wait(HOUR)
    assert target.got(order.id).count("dispute.closed") == 2


def test_a_store_too_slow_to_save_the_bookmark_is_named_and_spends_no_attempt(start, target):
    shop = start()

    def dawdle(request):
        shop.clock.now += 11

    shop.store.before(dawdle, method="POST", path="webhooks", times=None)
    order, _ = sell(shop)
    shop.wait(DAY)
    assert "too slow" in shop.outages()["target:courier"]
    shop.store.heal()
    shop.wait(HOUR)
    assert (target.parcels(order.id), shop.case_kinds()) == (1, [])


def test_a_webhook_that_took_the_bookmarks_id_is_left_alone(start, target):
    sell(shop := start())
    [hook] = shop.store.webhooks.values()
    hook.update(name="Accounting", status="active")
    shop.wait(600)
    order, _ = sell(shop)
    assert (hook["name"], hook["status"], target.parcels(order.id)) == ("Accounting", "active", 1)
