"""One life cycle, interrupted at every commit and every outside call in turn.

CRASH_SETUPS=N interrupts every step in N of each gateway's four setups, in rotation. Without it, a few steps are run.
"""

import contextlib
import os
import random
import re
import shutil
import sqlite3
from decimal import Decimal
from functools import partial

import pytest

from sidecar import config
from sidecar.cases import KINDS
from sidecar.demo.target import Target
from sidecar.engine import commands
from sidecar.engine.core import SERVICE, Engine
from sidecar.engine.reconciler import Reconciler
from sidecar.engine.refusal import NotPossible
from sidecar.ledger.database import Ledger
from tests import drivers
from tests.crashes.conftest import verified
from tests.shop import HOUR, MINUTE, Killed, Shop

ACTIONS = ["order.paid", "refund.recorded", "dispute.opened", "order.held", "dispute.closed"]
SETUPS = ["deduplicates", "looks up", "plain", "no plugin"]  # the kind of target. Without the plugin there is none
SETUPS_PER_STEP = int(os.environ.get("CRASH_SETUPS", 0))
SAMPLES = {"commit": 6, "call": 6, "write": 12}  # runs for each fault and gateway, without CRASH_SETUPS
FAULTS = {
    "killed before a commit": "commit",
    "killed after a commit": "commit",
    "the disk is full for a commit": "commit",
    "killed before a call": "call",
    "killed after a call": "call",
    "killed during a write that lands 30 s later": "write",
}


class Life:
    """A shop with no sockets, so that an exception in a stand-in ends the engine just where it is."""

    def __init__(self, folder, gateway, setup, fault=None, step=0):
        folder.mkdir()
        self.fault, self.step, self.steps = fault, step, dict.fromkeys(FAULTS.values(), 0)
        self.dead, self.struck, self.late = False, False, []
        self.asked_to_release = False
        self.kind, guard = setup, setup != "no plugin"
        self.shop = shop = Shop(folder, stripe=False, guard=guard, sockets=False)
        self.clock, self.store, self.driver = shop.clock, shop.store, shop.add_driver(gateway)
        self.target = shop.host(Target(self.clock, deduplicates_hours=24 * (self.kind == "deduplicates")))
        for stand_in in (self.store, self.driver.provider, self.target):
            stand_in.intercept(self._call, times=None)
        courier = self.target.settings(lookup=self.kind == "looks up", actions=ACTIONS)
        shop.settings["targets"] = {"courier": courier} if guard else {}
        self.config = config.parse(shop.settings, folder)

    def _reached(self, *kinds):
        """The fault, if this is its step. Nothing that a dead process does while it unwinds has any effect."""
        if self.dead:
            raise Killed
        for kind in kinds:
            self.steps[kind] += 1
        if FAULTS.get(self.fault) in kinds and self.steps[FAULTS[self.fault]] == self.step:
            self.struck, self.dead = True, self.fault.startswith("killed")
            return self.fault
        return ""

    def _call(self, request, step):
        self._land_late_writes()
        fault = self._reached("call", *["write"] * (request.method == "POST"))
        if "later" in fault:
            self.late.append((self.clock.now + 30, lambda: step(request)))
        elif "before" not in fault:
            reply = step(request)
        if fault:
            raise Killed
        return reply

    @contextlib.contextmanager
    def _write(self):
        with Ledger.write(self.shop.ctx.ledger) as db:
            yield db
            fault = self._reached("commit")
            if "full" in fault:
                raise sqlite3.OperationalError("database or disk is full")
            if "before" in fault:
                raise Killed
        if fault:
            raise Killed

    def do(self, job):
        """To its end, whatever happens. A dead process is started again, as its supervisor would."""
        while True:
            try:
                if not self.shop.engine:
                    self.dead, self.shop.engine = False, Engine(self.config, self.shop.runtime, owner=SERVICE)
                    self.shop.ctx.ledger._writer.execute("PRAGMA synchronous = OFF")  # the machine itself stays up
                    self.shop.ctx.ledger.write, self.begun = self._write, False
                if not self.begun:
                    self.shop.engine.begin()
                    self.begun = True
                return job()
            except Killed:
                self.shop.crash()
                self.clock.now += 2
            except sqlite3.OperationalError:
                assert "full" in self.fault

    def deliver(self):
        deliveries = [self.driver.delivery(event) for event in self.driver.take_events()]

        def acknowledged():
            return self.shop.engine.receiver.store(
                [verified(self.shop.ctx.gateways[self.driver.name], d) for d in deliveries]
            )

        while not self.do(acknowledged):
            pass
        return deliveries

    def poll(self):
        self.do(lambda: Reconciler(self.shop.ctx).scheduled())

    def hear(self):
        """Only a change that has no delivery is polled for, so that polling hides no lost event."""
        if not self.deliver():
            assert not self.driver.can("announces")
            self.poll()
        self.rest()

    def sell(self):
        order = self.store.create_order(payment_method="")
        self.driver.pay(payment := self.driver.checkout(order, plugin=False))
        return order, payment

    def _land_late_writes(self):
        while self.late and self.late[0][0] <= self.clock.now:
            self.late.pop()[1]()

    def rest(self):
        """An hour passes, and the owner answers truly whether a target got something, or a hold may end."""
        self.do(self.shop.settle)
        end = self.clock.now + HOUR
        while self.clock.now < end:
            self.do(lambda: self.shop.wait(min(5 if self.late else MINUTE * 20, end - self.clock.now)))
            self._land_late_writes()
            for case in () if self.late else self.do(self.shop.cases):
                if case.kind == "delivery_unknown":
                    assert self.struck
                    assert self.kind == "plain"
                    arrived = any(action.key in case.text for action in self.target.accepted)
                    self.do(partial(self._answer, case, "sent" if arrived else "send_again"))
                elif case.kind == "still_on_hold":
                    # Without the plugin, only the store's answer to the hold shows that nobody has saved it since.
                    assert (self.struck, self.kind) == (True, "no plugin")
                    assert self.shop.rows("SELECT saved_at FROM holds WHERE cause = 'dispute'") == [{"saved_at": None}]
                    self.asked_to_release = True
                    self.do(partial(self._answer, case, "release"))
                self.do(self.shop.settle)

    def _answer(self, case, choice):
        with contextlib.suppress(NotPossible):  # it was recorded just before the kill
            commands.act(self.shop.ctx, case.id, choice)

    def live(self):
        self.do(self.shop.settle)
        self.clock.now += MINUTE
        order, payment = self.sell()
        self.hear()
        assert order.status == "processing"  # by the webhook alone: nothing has been reconciled yet
        self.driver.refund(payment, Decimal(5))
        self.hear()
        dispute = self.driver.open_dispute(payment)
        self.hear()
        self.driver.close_dispute(dispute, won=True)
        self.hear()
        unannounced = [self.sell()[0] for _ in range(2)]
        self.poll()
        self.rest()
        return [self._effects(each) for each in (order, *unannounced)]

    def _effects(self, order):
        # A delivery whose outcome was lost has a case too, which takes a number and leaves notes of its own.
        lost = KINDS["delivery_unknown"].title
        notes = [re.sub(rf'( Still open: "{lost}".)*( Case \d+)? \[\w+\]$', "", note) for note in order.api_notes]
        notes = [note for note in notes if lost not in note]
        refunds = [refund.amount for refund in order.refunds]
        return (
            order.history,
            order.completions,
            order.stock_taken,
            refunds,
            self.target.got(order.id),
            order.emails,
            notes,
        )

    def check_the_end(self):
        assert self.shop.case_kinds() == []
        assert self.shop.rows("SELECT * FROM work") == []
        assert self.shop.rows("SELECT * FROM actions WHERE state IN ('queued', 'unknown', 'failed')") == []
        assert self.shop.rows("SELECT * FROM deliveries WHERE state NOT IN ('done', 'withheld', 'skipped')") == []
        assert self.shop.rows("PRAGMA integrity_check") == [{"integrity_check": "ok"}]
        assert not self.store.money_moved
        assert not self.driver.money_moved()
        assert [claim["confirmed"] for claim in self.store.journal.claims.values()] == [True] * len(
            self.target.accepted
        )
        self.shop.crash()


@pytest.fixture(scope="module", params=drivers.able_to("webhooks"))
def gateway(request):
    return request.param


@pytest.fixture(scope="module")
def undisturbed(gateway, tmp_path_factory):
    lives = {setup: Life(tmp_path_factory.mktemp("undisturbed") / "life", gateway, setup) for setup in SETUPS}
    results = {setup: (life.live(), life.steps) for setup, life in lives.items()}
    for life in lives.values():
        life.check_the_end()
    return results


def test_the_life_cycle_has_every_kind_of_effect(undisturbed):
    for setup, ((first, *unannounced), _) in undisturbed.items():
        actions = [] if setup == "no plugin" else ACTIONS
        assert first[:5] == (["processing", "on-hold", "processing"], 1, 1, [Decimal(5)], actions)
        assert len(first[-1]) >= 4
        assert [effects[:5] for effects in unannounced] == [(["processing"], 1, 1, [], actions[:1])] * 2


def without_the_notes_on_the_release(effects, *beginnings):
    """The first order's last notes must begin like this."""
    (*first, notes), *others = effects
    earlier, last = notes[: -len(beginnings)], notes[-len(beginnings) :]
    assert all(note.startswith(f"woo-sidecar: {start}") for note, start in zip(last, beginnings, strict=True)), last
    return [(*first, earlier), *others]


@pytest.mark.parametrize("fault", FAULTS)
def test_the_shop_ends_up_the_same_wherever_it_happens(gateway, undisturbed, tmp_path, fault):
    kind, asked = FAULTS[fault], 0
    runs = [(setup, step) for setup, (_, steps) in undisturbed.items() for step in range(1, steps[kind] + 1)]
    chosen = [(setup, step) for setup, step in runs if (SETUPS.index(setup) + step) % len(SETUPS) < SETUPS_PER_STEP]
    for number, (setup, step) in enumerate(chosen or random.Random(fault).sample(runs, SAMPLES[kind])):
        life = Life(tmp_path / str(number), gateway, setup, fault, step)
        effects, expected = life.live(), undisturbed[setup][0]
        if life.asked_to_release:
            ended = ["dispute"] if life.driver.can("open_dispute") else ["repaid_twice", "dispute_lost"]
            closed = [f'Closed: "{KINDS[kind].title}"' for kind in ended]
            case, released = KINDS["still_on_hold"].title, "Released the order"
            effects = without_the_notes_on_the_release(effects, *closed, case, released, f'Closed: "{case}"')
            expected = without_the_notes_on_the_release(expected, *closed, released)
            asked += 1
        assert effects == expected, f"step {step} with {setup}"
        assert life.struck
        life.check_the_end()
        shutil.rmtree(life.shop.folder)
    print(f"\n{gateway}, {fault}: {number + 1} of {len(runs)} runs, {asked} with a hold left to a person")
