"""A target that takes order.held and order.released gets them as a pair."""

import pytest
from msgspec.structs import replace

from sidecar.engine import commands
from sidecar.fulfilment.planner import Planner
from sidecar.ledger import orders, payments
from sidecar.rules.facts import Notice
from tests.fulfilment.conftest import sell
from tests.shop import HOUR

PAIR = ["order.held", "order.released"]


def offer(shop, order, **times):
    """Hand the planner the notices of one hold, as a look does. The times are in seconds from now."""
    current = shop.ctx.store.order(order.id)
    with shop.ctx.ledger.write() as db:
        [entry] = orders.with_id(db, order.id)
        [payment] = payments.of_order(db, entry.ref)
        notice = Notice("order.held", "hold", 0, payment, payment.amount)
        notices = [replace(notice, kind=f"order.{edge}", at=shop.clock.now + at) for edge, at in times.items()]
        Planner(shop.ctx, db).plan(entry, current, notices)
    shop.wait(HOUR)


@pytest.mark.parametrize(
    ("times", "told"),
    [
        ({"released": 0, "held": 0}, PAIR),
        ({"released": -60, "held": 0}, PAIR),
        ({"held": -HOUR, "released": 0}, []),
        ({"released": 0}, []),
    ],
    ids=["at one moment", "by clocks that differ", "held before the target was added", "never held"],
)
def test_both_or_neither_and_held_first(start, target, times, told):
    order, _ = sell(shop := start(actions=PAIR))
    offer(shop, order, **times)
    assert target.got(order.id) == told


def test_offering_them_on_every_look_repeats_nothing(start, target):
    order, _ = sell(shop := start(actions=PAIR))
    for times in ({"held": 0}, {"held": 0}, {"held": 0, "released": 0}, {"held": 0, "released": 0}):
        offer(shop, order, **times)
    assert target.got(order.id) == PAIR


def test_a_target_that_takes_only_the_end_gets_it(start, target):
    order, _ = sell(shop := start(actions=["order.released"]))
    offer(shop, order, held=0, released=0)
    assert target.got(order.id) == ["order.released"]


def test_a_hold_skipped_on_resuming_has_no_end(start, target):
    order, _ = sell(shop := start(actions=PAIR))
    commands.pause(shop.ctx)
    offer(shop, order, held=0)
    commands.resume(shop.ctx, skip_deliveries=True)
    offer(shop, order, held=0, released=0)
    assert target.got(order.id) == []


@pytest.mark.parametrize(("fault", "told"), [("refused", []), ("no answer", PAIR)])
def test_the_end_of_a_dismissed_hold_is_sent_only_if_the_hold_may_have_arrived(start, target, fault, told):
    order, _ = sell(shop := start(actions=PAIR))
    target.fail(422, times=None) if fault == "refused" else target.lose_reply()
    offer(shop, order, held=0, released=0)
    shop.wait(5 * HOUR)
    target.heal()
    shop.choose("dismiss")
    shop.wait(HOUR)
    assert target.got(order.id) == told
