"""The end of a pause whose deliveries the owner skips."""

import dataclasses

from sidecar.engine import commands
from tests.shop import HOUR, MINUTE


def test_the_last_note_does_not_say_that_a_skipped_parcel_was_queued(unstarted, start, target):
    order = unstarted.store.create_order()
    unstarted.clock.now += HOUR  # so it is older than the target, and is asked about
    shop = start()
    shop.plugin.buy(order.id)
    shop.deliver()
    shop.wait(HOUR)
    commands.pause(shop.ctx)
    shop.choose("send")
    commands.resume(shop.ctx, skip_deliveries=True)
    shop.wait(HOUR)
    assert target.parcels(order.id) == 0
    assert order.api_notes[-1].startswith("woo-sidecar: Dismissed")


def test_a_skip_covers_the_whole_pause_though_the_clock_is_behind(unstarted, start, target):
    skew = 0
    unstarted.runtime = dataclasses.replace(unstarted.runtime, clock=lambda: unstarted.clock.now + skew)
    shop = start()
    shop.reconcile()
    commands.pause(shop.ctx)
    shop.wait(10 * MINUTE)
    order, _ = shop.paid_order()
    shop.wait(MINUTE)
    skew = -2 * HOUR
    commands.resume(shop.ctx, skip_deliveries=True)
    skew = 0
    shop.deliver()
    shop.wait(HOUR)
    assert (order.status, target.parcels(order.id), shop.case_kinds()) == ("processing", 0, ["parcel_in_doubt"])
