import os
import subprocess
import sys

import pytest

from sidecar.cases import KINDS
from sidecar.demo.target import Target
from tests.simulation.causes import CAUSES
from tests.simulation.report import explain
from tests.simulation.safeguards import SAFEGUARDS
from tests.simulation.world import UPSETS, World


@pytest.mark.parametrize("seed", range(6))
def test_the_promises_hold_under_faults(seed):
    world = World(seed, 40).run()
    assert not world.oracle.breaches, explain(world)
    assert world.counts["healthy"] > 0 < world.counts["with a case"]


@pytest.mark.parametrize("upset", UPSETS)
def test_the_promises_hold_when_the_service_is_upset(upset):
    world = World(8, 20, guard=True)
    world.upset, world.target = upset, Target(world.clock)
    assert not world.run().oracle.breaches, explain(world)
    assert world.counts[upset] == 1
    assert world.counts["sent to targets"]


def test_a_target_is_sent_nothing_without_the_plugin():
    world = World(8, 15, guard=False)
    world.target = Target(world.clock)
    assert not world.run().oracle.breaches, explain(world)
    assert not world.target.accepted


def test_the_oracle_knows_the_cause_of_each_case_that_a_story_can_raise():
    never = {"no_order", "other_site", "two_orders", "contradicted", "gave_up"}
    never |= {"method_not_saved", "renewal_order", "instalment_out_of_date", "payment_gone"}
    never |= {"fraud_warning", "paid_offline_too", "refund_stopped", "would_split_again", "unreadable_order"}
    never |= {"shop_restored"}  # that one is about no order
    assert CAUSES.keys() == KINDS.keys() - never


MATTERS_WHEN = {
    "lease-token": {"stall after": 1},
    "read-back": {"reply lost": 1},
    "action-deduplication": {"reply lost": 1},
}


def cancelled_while_our_hold_waits(cast):
    cast.do("buyer starts a bank debit", cast.driver.pay, cast.checkout(way="delayed"))
    yield 250
    cast.staff_set("cancelled")


def paid_within_the_hour(cast):
    payment = cast.checkout()
    yield cast.rng.uniform(0, 3000)
    yield from cast.pays(payment)


def exposed(seed, orders, safeguard):
    """A shop with nothing else to fall back on, on a very bad day."""
    world = World(seed, orders, ["stripe"])
    world.store.guard, world.steady_clock, world.faults.rate = False, True, 0.2
    world.upset, world.target = {"claims": "restore", "gap": "both restored"}.get(safeguard), None
    world.plugins, world.webhooks = safeguard == "recheck", True  # changes wait only where a plugin goes first
    if safeguard == "recheck":
        world.stories, world.faults.rate = [(cancelled_while_our_hold_waits, 1, ())], 0.05
    world.faults.kinds = MATTERS_WHEN.get(safeguard, world.faults.kinds)
    if safeguard in ("action-deduplication", "claims", "gap"):
        world.store.guard, world.lookup = True, False
        world.target = Target(world.clock, deduplicates_hours=0 if world.upset else 72)
    if world.upset:
        world.stories, world.faults.rate = [(paid_within_the_hour, 1, ())], 0.01
    return world.run()


@pytest.mark.parametrize("safeguard", SAFEGUARDS)
def test_taking_a_safeguard_out_is_caught(safeguard):
    with SAFEGUARDS[safeguard]():
        for seed in range(30):
            if any(breach.promise in (2, 3) for breach in exposed(seed, 25, safeguard).oracle.breaches):
                break
        else:
            pytest.fail("Nothing was noticed.")
    control = exposed(seed, 25, safeguard)
    assert not control.oracle.breaches, explain(control)


def test_a_seed_tells_the_same_story_in_another_process():
    script = """from tests.simulation.world import World
print([history.trace for history in World(1, 15).run().histories.values()])"""
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    there = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True)
    assert there.stdout.strip() == str([history.trace for history in World(1, 15).run().histories.values()])
