"""An order that may have been shipped by hand is neither sent again nor dropped in silence."""

import contextlib
import json

import pytest

from sidecar import config
from sidecar.engine import alerts, commands
from sidecar.engine.core import Engine
from tests.fulfilment.conftest import EVERYTHING, sell
from tests.world import DAY, HOUR


def an_old_order_is_tidied_to_completed(world, start, target):
    order, _ = world.paid_order()
    world.clock.now += 20 * DAY
    start().reconcile()
    world.store.set_status(order.id, "completed")
    return order


def staff_ship_while_the_target_is_down(world, start, target):
    start()
    target.fail(503, times=None)
    order, _ = sell(world)
    world.wait(2 * HOUR)
    world.store.set_status(order.id, "completed")
    target.heal()
    return order


def staff_ship_during_a_pause_that_is_skipped(world, start, target):
    commands.pause(start().ctx)
    order, _ = sell(world)
    world.store.set_status(order.id, "completed")
    world.wait(60)
    commands.resume(world.ctx, skip_deliveries=True)
    return order


def it_was_on_hold_when_the_target_was_added(world, start, target):
    order, intent = sell(world.restart())
    dispute = world.stripe.open_dispute(intent)
    world.deliver()
    world.wait(DAY)
    start().stripe.win_dispute(dispute)
    return order


def the_target_was_out_of_the_config(world, start, target):
    start().reconcile()
    del world.settings["targets"]
    order, _ = sell(world.restart())
    world.wait(HOUR)
    world.reconcile()
    start()
    return order


@pytest.mark.parametrize(("choice", "parcels"), [("send", 1), ("dismiss", 0)])
@pytest.mark.parametrize(
    "story",
    [
        an_old_order_is_tidied_to_completed,
        staff_ship_while_the_target_is_down,
        staff_ship_during_a_pause_that_is_skipped,
        it_was_on_hold_when_the_target_was_added,
        the_target_was_out_of_the_config,
    ],
)
def test_a_person_is_asked_once(unstarted, start, target, story, choice, parcels):
    world, order = unstarted, story(unstarted, start, target)
    world.reconcile()
    world.wait(HOUR)
    assert (target.parcels(order.id), world.case_kinds()) == (0, ["parcel_in_doubt"])
    world.choose(choice)
    world.wait(DAY)
    world.reconcile()
    assert (target.parcels(order.id), world.cases()) == (parcels, [])


def test_lifting_a_hold_over_the_amount_reopens_its_case_and_accepting_sends_the_parcel(start, target):
    world = start()
    order = world.store.create_order()
    world.stripe.pay(world.payment(order, 1999))
    world.deliver()
    world.choose("dismiss")
    world.store.set_status(order.id, "processing")
    world.reconcile()
    world.choose("accept")
    assert target.parcels(order.id) == 1


def test_a_command_with_another_config_leaves_the_running_services_targets_alone(start, target):
    world = start()
    other = {name: value for name, value in world.settings.items() if name != "targets"}
    with contextlib.closing(Engine(config.parse(other, world.folder), world.wire)) as command:
        command.begin()
    order, _ = sell(world)
    assert target.parcels(order.id) == 1


def test_neither_a_row_behind_a_case_nor_the_end_of_a_pause_is_an_incident(unstarted, start, target):
    unstarted.settings["alerts"] = {"urls": [target.url.replace("http", "json")]}
    world = start(actions=EVERYTHING)
    target.fail(500)
    _, intent = sell(world)
    world.stripe.refund(intent, 500)
    world.deliver()
    world.wait(HOUR)
    world.reconcile()
    alerts.watch(world.ctx)
    commands.pause(world.ctx)
    sell(world)
    world.wait(2 * HOUR)
    commands.resume(world.ctx)
    alerts.watch(world.ctx)
    [alert] = world.rows("SELECT body FROM actions WHERE channel = 'alert'")
    assert "Not known whether" in json.loads(alert["body"])[0]


def test_a_target_that_heard_of_a_hold_can_hear_of_its_end(start, target):
    world = start(actions=["order.paid", "order.held", "order.released"])
    order, intent = sell(world)
    for step in (world.stripe.open_review, world.stripe.approve_review):
        world.wait(60)
        step(intent)
        world.deliver()
    assert target.got(order.id) == ["order.paid", "order.held", "order.released"]


def test_rechecking_an_unknown_delivery_uses_a_lookup_that_was_added_since(start, target):
    world = start()
    target.lose_reply()
    order, _ = sell(world)
    start(lookup=True).choose("recheck")
    assert (target.parcels(order.id), world.cases()) == (1, [])


@pytest.mark.parametrize("typed", [{"secret": "whsec_..."}, {"lookup_url": "https://courier.example/orders"}])
def test_a_target_that_could_never_work_is_refused_by_name(unstarted, target, typed):
    unstarted.settings["targets"] = {"courier": target.settings() | typed}
    with pytest.raises(config.ConfigError, match=f"targets.courier.{next(iter(typed))}"):
        unstarted.restart()
