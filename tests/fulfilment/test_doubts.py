"""An order that may have been shipped by hand is neither sent again nor dropped in silence."""

import contextlib
import json

import pytest

from sidecar import config
from sidecar.engine import commands
from sidecar.engine.core import Engine
from sidecar.ops import alerts
from tests.fulfilment.conftest import EVERYTHING, sell
from tests.shop import DAY, HOUR


def an_old_order_is_tidied_to_completed(shop, start, target):
    order, _ = shop.paid_order()
    shop.clock.now += 20 * DAY
    start().reconcile()
    shop.store.set_status(order.id, "completed")
    return order


def staff_ship_while_the_target_is_down(shop, start, target):
    start()
    target.fail(503, times=None)
    order, _ = sell(shop)
    shop.wait(2 * HOUR)
    shop.store.set_status(order.id, "completed")
    target.heal()
    return order


def it_was_not_known_yet_when_a_pause_was_skipped(shop, start, target):
    commands.pause(start().ctx)
    order, _ = shop.paid_order()
    shop.wait(60)
    commands.resume(shop.ctx, skip_deliveries=True)
    return order


def it_was_on_hold_when_the_target_was_added(shop, start, target):
    order, intent = sell(shop.restart())
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver()
    shop.wait(DAY)
    start().stripe.win_dispute(dispute)
    return order


def the_target_was_out_of_the_config(shop, start, target):
    start().reconcile()
    del shop.settings["targets"]
    order, _ = sell(shop.restart())
    shop.wait(HOUR)
    shop.reconcile()
    start()
    return order


@pytest.mark.parametrize(("choice", "parcels"), [("send", 1), ("dismiss", 0)])
@pytest.mark.parametrize(
    "story",
    [
        an_old_order_is_tidied_to_completed,
        staff_ship_while_the_target_is_down,
        it_was_not_known_yet_when_a_pause_was_skipped,
        it_was_on_hold_when_the_target_was_added,
        the_target_was_out_of_the_config,
    ],
)
def test_a_person_is_asked_once(unstarted, start, target, story, choice, parcels):
    shop, order = unstarted, story(unstarted, start, target)
    shop.reconcile()
    shop.wait(HOUR)
    assert (target.parcels(order.id), shop.case_kinds()) == (0, ["parcel_in_doubt"])
    shop.choose(choice)
    shop.wait(DAY)
    shop.reconcile()
    assert (target.parcels(order.id), shop.cases()) == (parcels, [])


def test_a_command_with_another_config_leaves_the_running_services_targets_alone(start, target):
    shop = start()
    other = {name: value for name, value in shop.settings.items() if name != "targets"}
    with contextlib.closing(Engine(config.parse(other, shop.folder), shop.runtime)) as command:
        command.begin()
    order, _ = sell(shop)
    assert target.parcels(order.id) == 1


def test_neither_a_row_behind_a_case_nor_the_end_of_a_pause_is_an_incident(unstarted, start, target):
    unstarted.settings["alerts"] = {"urls": [target.url.replace("http", "json")]}
    shop = start(actions=EVERYTHING)
    target.fail(500)
    _, intent = sell(shop)
    shop.stripe.refund(intent, 500)
    shop.deliver()
    shop.wait(HOUR)
    shop.reconcile()
    alerts.watch(shop.ctx)
    commands.pause(shop.ctx)
    sell(shop)
    shop.wait(2 * HOUR)
    commands.resume(shop.ctx)
    alerts.watch(shop.ctx)
    [alert] = shop.rows("SELECT body FROM actions WHERE channel = 'alert'")
    assert "Not known whether" in json.loads(alert["body"])[0]


def test_a_target_that_heard_of_a_hold_can_hear_of_its_end(start, target):
    shop = start(actions=["order.paid", "order.held", "order.released"])
    order, intent = sell(shop)
    for step in (shop.stripe.open_review, shop.stripe.approve_review):
        shop.wait(60)
        step(intent)
        shop.deliver()
    assert target.got(order.id) == ["order.paid", "order.held", "order.released"]


def test_rechecking_an_unknown_delivery_uses_a_lookup_that_was_added_since(start, target):
    shop = start()
    target.lose_reply()
    order, _ = sell(shop)
    start(lookup=True).choose("recheck")
    assert (target.parcels(order.id), shop.cases()) == (1, [])


@pytest.mark.parametrize("typed", [{"secret": "whsec_..."}, {"lookup_url": "https://courier.example/orders"}])
def test_a_target_that_could_never_work_is_refused_by_name(unstarted, target, typed):
    unstarted.settings["targets"] = {"courier": target.settings() | typed}
    with pytest.raises(config.ConfigError, match=f"targets.courier.{next(iter(typed))}"):
        unstarted.restart()
