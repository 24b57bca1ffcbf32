"""One shop, from one seed: hours of trade under faults, then a calm day."""

import contextlib
import heapq
import itertools
import random
import sqlite3
import tempfile
import traceback
from collections import Counter
from functools import partial
from pathlib import Path
from typing import get_args

from structlog.testing import capture_logs

from sidecar import config
from sidecar.demo.target import Target
from sidecar.demo.woo import Store
from sidecar.engine.core import SERVICE, Engine
from sidecar.engine.reconciler import Reconciler
from sidecar.errors import RemoteError
from sidecar.gateways.base import Rejected
from sidecar.rules.facts import NoticeKind
from sidecar.runtime import Runtime
from sidecar.views.status import status
from tests import drivers
from tests.simulation.agreement import unseen
from tests.simulation.courier import CANCELLED, UPDATED
from tests.simulation.faults import Crash, Faults
from tests.simulation.history import History
from tests.simulation.oracle import Oracle
from tests.simulation.owner import Owner
from tests.simulation.session import Session
from tests.simulation.silence import Silence
from tests.simulation.stories import STORIES, Cast
from tests.simulation.trial import Trial

START, HOUR, DAY = 1_800_000_000.0, 3600, 86400
TRADE = 3 * HOUR
_MEMORY = Path("/dev/shm")
RESTORES = ("restore", "store restored", "both restored")  # the first is of the sidecar alone
UPSETS = ("downtime", "reboot", "pause", "late start", "two databases", *RESTORES)
CLOCK_TOLERANCE = 300
_LONGEST_PROBE_GAP = 375
GATEWAYS = ("mollie", "paypal", "stripe", "viva", "woopayments")  # another list makes other shops of the same seeds
_MOST_STEPS = 5000  # with no time passing


class Spinning(Exception):
    pass


class World:
    def __init__(self, seed, orders, gateways=GATEWAYS, guard=None):
        """`guard` says whether the shop has the sidecar's plugin, if the seed is not to."""
        self.seed, self.size, self.rng = seed, orders, random.Random(seed)
        rng, self.gateways = self.rng, gateways
        self.now, self.skew, self.jumped_at, self.counts = START - DAY / 2, 0, 0, Counter()
        drawn = rng.random() < 0.75
        self.store = Store(self.clock, "https://shop.test", guard=drawn if guard is None else guard)
        self.store.storage = rng.choice(("hpos", "hpos", "posts"))
        names = gateways if rng.random() < 0.6 else rng.sample(gateways, rng.randint(1, len(gateways)))
        self.drivers = [drivers.driver(name)(self.store, self.clock) for name in sorted(names)]
        self.plugins, self.webhooks = rng.random() < 0.65, rng.random() < 0.8
        self.steady_clock = rng.random() < 0.7
        memory, self.lookup = rng.choice(((0, False), (0, True), (72, False)))
        has_target = rng.random() < (0.5 if self.store.guard else 0.1)  # without the plugin, it must get nothing
        self.target = Target(self.clock, deduplicates_hours=memory) if has_target else None
        self.ships_unverified = rng.random() < 0.6
        not_taken = {*rng.choice(((), (), (UPDATED,), (CANCELLED,), (UPDATED, CANCELLED)))}
        not_taken |= set() if self.ships_unverified else {"order.unverified"}
        self.actions = [kind for kind in get_args(NoticeKind) if kind not in not_taken]
        self.tick = rng.choice((2, 20, 60, 60))  # the longer, the more the engine does in batches
        self.upset = rng.choice((*UPSETS, None, None, None))
        self.oracle, self.owner = Oracle(self), Owner(self)
        self.faults = Faults(self, rng.choice((0.01, 0.05, 0.15)))
        self.stories, self.histories, self.casts = STORIES, {}, {}
        self.engine = self.second = self.working = self.trial = None
        self.silence = Silence(self)
        self.switched_off, self.paused_at, self.boots = True, None, 0
        self.skip_dated_ahead = 0  # by a wrong clock, when the owner ended a pause. No stored time is repaired
        self.interrupted = False  # it has lost, or been slow to commit, some of what it did
        self.disturbed_at = START  # until then, something may have kept it from its work
        self.held_up, self.began, self._last_hold_up = False, START, (0, 0)
        self._agenda, self._serial, self._arrivals = [], itertools.count(), []
        self._reconcile_at, self._every = START, 900

    def __str__(self):
        switches = {"guard": self.store.guard, "plugins": self.plugins, "webhooks": self.webhooks}
        switches |= {"target": self.target, "clock jumps": not self.steady_clock}
        switches |= {kind: kind in self.actions for kind in (UPDATED, CANCELLED) if self.target}
        words = [name if on else f"no {name}" for name, on in switches.items()]
        names = [driver.name for driver in self.drivers]
        return f"seed {self.seed}: {', '.join([*names, *words, self.upset or 'no upset'])}"

    def clock(self):
        return self.now

    @property
    def clock_is_wrong(self):
        return abs(self.skew) > CLOCK_TOLERANCE

    @property
    def forgets(self):
        """Its upset leaves a database without part of the past."""
        return self.upset in ("restore", "both restored", "two databases")

    def money_moved(self):
        return len(self.store.money_moved) + sum([driver.money_moved() for driver in self.drivers])

    def run(self):
        with contextlib.ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(dir=_MEMORY if _MEMORY.is_dir() else None))
            logs = stack.enter_context(capture_logs())
            stack.callback(self.close_database)
            stack.callback(lambda: self.trial and self.trial.stop())
            self._open(Path(folder))
            try:
                self._trade()
                self._calm()
            except Spinning:
                self.oracle.breach(4, f"the engine never rests: {self.oracle.rows('SELECT * FROM work LIMIT 3')}")
            except Exception:
                self.oracle.breach(4, f"the run stopped: {traceback.format_exc(-4)}")
            else:
                self.counts += self.oracle.at_rest()
                self.oracle.sums(status(self.config, self.second.ctx.ledger.read(), self.now).paid)
            self.oracle.no_customer_data(str(logs), str(self.target and self.target.accepted))
            for entry in logs:
                if entry["event"] == "unexpected_error":
                    self.oracle.breach(4, f"the engine hit {entry['exc_info']!r}")
            self._add_the_sidecars_account()
        self.counts["histories"] = len(self.histories)
        self.counts["orders harmed by a raced write"] = len({breach.history for breach in self.oracle.excused})
        return self

    def _open(self, folder):
        store = self.store
        self.first_start = START + self.rng.choice((1500, 4000, 7000)) if self.upset == "late start" else self.now
        settings = {driver.name: driver.settings(self.webhooks) for driver in self.drivers}
        if self.target:
            settings["targets"] = {"t": self.target.settings(lookup=self.lookup, actions=self.actions)}
            self.target.intercept(self.faults.target_request, times=None)
        keys = {"consumer_key": store.consumer_key, "consumer_secret": store.consumer_secret}
        settings["store"] = {"url": store.url, **keys}
        self.config = config.parse(settings, folder)
        self.runtime = Runtime(
            lambda: self.now + self.skew,
            lambda seconds: None,
            self._session,
            random.Random(self.seed),
            boot_id=lambda: str(self.boots),
            monotonic=self.clock,
        )
        if self.first_start < START:
            rate, self.faults.rate = self.faults.rate, 0
            self.open_database()
            self._serve_now()
            self.faults.rate = rate
        if self.upset == "two databases":
            self.trial = Trial(self, settings, folder / "trial")
        store.intercept(self.faults.store_request, times=None)
        for driver in self.drivers:
            driver.provider.intercept(partial(self.faults.gateway_request, driver), times=None)

    def _session(self):
        session = Session(self.clock)
        for side in filter(None, (self.store, self.target, *self.drivers)):
            side.mount(session)
        return session

    # The sidecar's process.

    def open_database(self):
        self.second = Engine(self.config, self.runtime, owner="a command")
        self.oracle.open()
        self.switch_on()

    def close_database(self):
        self.stop()
        self.oracle.close()
        if self.second:
            self.second.close()
        self.second = None

    def _first_start(self):
        self.counts["late start"] += 1
        self.counts["old orders"] += len(self.histories)
        self._begin_watching()
        self.open_database()

    def _start_after_a_crash(self):
        """A first start that crashed before a gateway had confirmed the clock left no date, so this one is first."""
        if not (self.engine or self.oracle.rows("SELECT 1 FROM state WHERE key = 'cut_off'") or self.switched_off):
            self._begin_watching()
        self._start()

    def _begin_watching(self):
        self.first_start = self.now
        for history in self.histories.values():
            history.say("the sidecar starts for the first time")
            history.watched_from = self.now
            history.healthy &= history.quiet and not unseen(history, history.balance(), [])

    def switch_on(self):
        self.switched_off, self._reconcile_at = False, max(self.now, START)
        self._start()

    def stop(self, *, cleanly=False):
        self.switched_off = True
        if self.engine:
            if cleanly:
                with contextlib.suppress(Crash, sqlite3.OperationalError):
                    self.held_up = True  # a stop waits for no stall
                    self.engine.end()
                    self.silence.stopped_cleanly()
                self.held_up = False
            self.engine.close()
        self.engine = None

    def _start(self):
        if not (self.engine or self.switched_off):
            self.disturbed()
            self.engine = Engine(self.config, self.runtime, owner=SERVICE)
            self.engine.begin()
            self.silence.started()
            self.faults.commits(self.engine.ctx.ledger)

    def disturbed(self, seconds=0):
        self.disturbed_at = max(self.disturbed_at, self.now + seconds)

    def nothing_in_flight(self):
        return not (self.faults.in_flight or self.held_up)

    def between_requests(self, step, *arguments):
        if self.nothing_in_flight():
            step(*arguments)
        else:
            self.later(7, self.between_requests, step, *arguments)

    def _plan_an_upset(self):
        rng, owner = self.rng, self.owner
        if self.upset == "late start":
            self.later(self.first_start - START, self._first_start)
        elif self.upset == "two databases":
            self.later(rng.choice((HOUR, TRADE)), self.between_requests, self.trial.stop)
        elif self.upset:
            steps = {"downtime": owner.switches_off, "reboot": owner.reboots, "pause": owner.pauses}
            lasts = rng.choice((420, 1200, 4000, 9000) if self.upset == "reboot" else (1500, 4000, 9000))
            self.later(
                2 + rng.uniform(0, HOUR / 2), self.between_requests, steps.get(self.upset, owner.backs_up), lasts
            )

    def _trade(self):
        self.now = START
        rng, rush = self.rng, self.rng.choice((60, 600, 1800))
        for _ in range(self.size):
            wait = rng.uniform(0, rush)
            # Every order is placed before the store's backup, so a restore takes it back and does not lose it.
            early = self.upset in ("store restored", "both restored")
            self.later(1 if early else 1 + wait, self._new_order, wait if early else 0)
        for _ in range(rng.randint(0, 3)):
            side = rng.choice([self.store, self.target or self.store, *(driver.provider for driver in self.drivers)])
            self.later(rng.uniform(0, TRADE / 2), self._outage, side, rng.choice((30, 400, 1500, 5000)))
        for _ in range(0 if self.steady_clock else 2):
            at, skew = rng.uniform(0, TRADE / 2), rng.choice((-2 * HOUR, -200, 200, 2 * HOUR, 2 * DAY))
            self.later(max(0, self.first_start - START) + at, self._jump, skew)
        for at in range(1200, TRADE, 1200):
            self.later(at, self._unpaid_order_timer)
            self.later(at + 300, self.owner.looks_at_cases)
            self.later(at + 600, self._staff_go_on_by_hand)
        for at in range(300, TRADE, 300):
            self.later(at, self._check_on_pending_orders)
        self._plan_an_upset()
        self._run_until(START + TRADE)

    def _calm(self):
        self.faults.rate, self._every, self.tick = 0, HOUR, 120
        while self._agenda:
            self._run_until(self.now + HOUR)
        # Past the slowest provider's listing, through one daily pass, and past the patience that follows it.
        for seconds in (4 * HOUR, DAY, HOUR, HOUR):
            self.owner.answers_about_the_gap()
            self._reconcile_at, self.tick = self.now + seconds, seconds / 6
            self._run_until(self._reconcile_at)

    # Time.

    def later(self, seconds, step, *arguments):
        heapq.heappush(self._agenda, (self.now + seconds, next(self._serial), step, arguments))

    def _advance(self, until):
        """The world goes on, and the sidecar's workers do not."""
        while self._agenda and self._agenda[0][0] <= until:
            at, _, step, arguments = heapq.heappop(self._agenda)
            self.now = max(self.now, at)
            step(*arguments)
        self.now = max(self.now, until)

    def _run_until(self, end):
        while self.now < end:
            times = [end, self._reconcile_at, *(item[0] for item in self._agenda[:1])]
            if self.engine and (due := self.engine.next_due()) is not None:
                times.append(due - self.skew)
            if self.trial:
                times += self.trial.due_times()
            self._advance(min(end, max(self.now + self.tick, min(times))))
            try:
                self._receive(self.engine)
                if self.trial and self.rng.random() < 0.5:
                    self.trial.serve()
                if self.engine:
                    self._serve()
            except sqlite3.OperationalError as error:
                self.disturbed()
                if "disk is full" not in str(error):  # for which the service pauses, and goes on
                    raise
            except Crash:
                self.engine.close()
                self.engine, self.interrupted = None, True
                self.silence.crashed()
                self.later(self.rng.choice((0, 5, 5, 200, 900)), self._start_after_a_crash)
            if self.trial:
                self.trial.serve()

    def _serve(self):
        if self.now >= self._reconcile_at:
            self._reconcile_at = self.now + self._every
            self._serve_now()
        else:
            self.drain(self.engine)

    def _serve_now(self):
        if self.reconcile(self.engine).failures:
            self.disturbed()
        self.drain(self.engine)

    def reconcile(self, engine):
        self.working, self.began = engine, self.now
        engine.get_ready(engine.ctx.gateways)
        return Reconciler(engine.ctx).scheduled()

    def drain(self, engine):
        for _ in range(_MOST_STEPS):
            self.oracle.turn_ends()
            self.working, self.began = engine, self.now
            worked = engine.step()
            if engine is self.engine:
                self.silence.stepped(self.began)
            if not worked:
                return
        raise Spinning

    def hold_up(self, seconds):
        """The service's worker stands still. The world goes on, and so may another worker or another sidecar."""
        end, was = self.now + seconds, (self.working, self.began)
        self.held_up, has_company = True, self.rng.random() < 0.8 and self.silence.has_ended
        while self.now < end:
            self._advance(min(end, self.now + max(self.tick, seconds / 3)))
            if has_company:
                self._receive(self.second)
                self.drain(self.second)
            if self.trial:
                self.trial.serve()
        self.held_up, (self.working, self.began) = False, was
        self._last_hold_up = (min(self.looks_began(at=end - seconds), self.began), end)
        if seconds > 60:
            self.interrupted = True
            self.disturbed()

    def looks_began(self, at=None):
        """A parcel leaves within ten seconds of the end of a look, which may itself have been held up."""
        (began, ended), at = self._last_hold_up, at or self.now
        return min(at - 20, began if at - ended <= 20 else at)

    def _outage(self, side, seconds):
        self.counts["outage"] += 1
        side.down = True
        self.faults.failing_until[side] = max(self.faults.failing_until[side], self.now + seconds)
        self.disturbed(seconds)
        self.later(seconds, setattr, side, "down", False)

    def _jump(self, skew):
        """The sidecar's clock is off for a while."""
        if self.clock_is_wrong:
            self.disturbed(_LONGEST_PROBE_GAP)
        self.skew, self.jumped_at = skew, self.now
        self.counts["clock jump"] += 1
        if skew:
            lasts = self.rng.choice((60, 900))
            self.disturbed(lasts if self.clock_is_wrong else 0)
            self.later(lasts, self._jump, 0)

    # Orders.

    def _new_order(self, wait):
        rng, driver = self.rng, self.rng.choice(self.drivers)
        possible = [(method, weight) for method, weight, abilities in self.stories if driver.can(*abilities)]
        [method] = rng.choices(*zip(*possible, strict=True))
        crosses = method in (Cast.paid_twice, Cast.changes_gateway, Cast.anything)
        currency, total = ("EUR", "20.00") if crosses or rng.random() < 0.7 else rng.choice(driver.currencies)
        cast = self.place(method.__name__, driver, total, currency, virtual=rng.random() < 0.15)
        self.later(wait, self.play, method(cast))

    def place(self, story, driver, total, currency, **fields):
        order = self.store.create_order(total, currency, payment_method="", **fields)
        history = self.histories[order.id] = History(self.clock, order, story, driver, self.store.guard)
        self.casts[history] = Cast(self, history)
        if self.plugins:
            history.plugin_hears = self.rng.choice(("never", "never", "in order", "in order", "anyhow"))
            history.healthy = history.plugin_hears != "anyhow"
        self.counts[f"at {driver.name}"] += 1
        return self.casts[history]

    def play(self, story):
        if (seconds := next(story, None)) is not None:
            self.later(seconds, self.play, story)

    def _unpaid_order_timer(self):
        for order_id in self.store.cancel_unpaid():
            history = self.histories[order_id]
            history.say("the unpaid-order timer cancels it")
            history.healthy = history.healthy and history.story in ("abandoned", "another_shops")
            self.after_step(history)

    def _check_on_pending_orders(self):
        if self.engine and not self.held_up:
            self.oracle.in_good_time()

    def _staff_go_on_by_hand(self):
        """While the sidecar does nothing, staff look at the gateway and ship what is paid."""
        for history, cast in self.casts.items() if self.switched_off or self.paused_at else ():
            due = history.state.status in ("pending", "processing") and not history.parcel_left
            if due and self.rng.random() < 0.2 and history.balance().pays:
                cast.ship_by_hand()

    # Events.

    def after_step(self, history):
        history.notice(money=True)
        rng = self.rng
        for driver in self.drivers:
            for event in driver.take_events():
                for _ in range(rng.choice((0, 1, 1, 1, 1, 2)) if self.webhooks and driver.can("webhooks") else 0):
                    self.later(rng.choice((0, 0, 0, 0, 0, 1, 1, 30, 400, 2000)), self._post, driver, event, 0)
                if history.plugin_hears == "in order":
                    history.for_plugin.append((driver, event))
                for _ in range(rng.choice((0, 1, 2)) if history.plugin_hears == "anyhow" else 0):
                    self.later(rng.choice((0, 30, 301, 2000)), self._plugin_hears, self.casts[history], driver, event)
        if history.for_plugin:
            self.later(rng.choice((0, 1, 1, 30, 301, 700)), self.plugin_catches_up, self.casts[history])

    def plugin_catches_up(self, cast):
        while cast.history.for_plugin:
            self._plugin_hears(cast, *cast.history.for_plugin.pop(0))

    def _plugin_hears(self, cast, driver, event):
        name = driver.describe(event)
        cast.do(f"the {driver.name} plugin hears {name}", driver.plugin_hears, event)
        self.later(120, self._plugin_jobs, cast.history, driver)

    def _plugin_jobs(self, history, driver):
        driver.plugin_jobs()
        history.notice()

    def _post(self, driver, event, tries):
        self._arrivals.append((driver, event, tries))

    def _receive(self, engine):
        """What the webhook endpoint does with the deliveries that have come. The provider repeats what fails."""
        arrivals, self._arrivals, verified, stored = self._arrivals, [], {}, False
        try:
            for number, (driver, event, _) in enumerate(arrivals if engine else ()):
                delivery, gateway = driver.delivery(event), engine.ctx.gateways[driver.name]
                headers = {name.lower(): value for name, value in delivery.headers.items()}
                posted_at = self.now
                try:
                    verified[number] = (gateway, gateway.verify(delivery.body, headers))
                except Rejected as rejection:
                    if not self.clock_is_wrong and self.now == posted_at and rejection.cause != "rate":
                        self.oracle.breach(1, f"{driver.name} refused a good delivery: {rejection}")
                except RemoteError:
                    pass  # the provider could not be asked about it
            new = [not self.oracle.copies(gateway.name, event) for gateway, event in verified.values()]
            arrived_at = self.now
            stored = bool(verified) and engine.receiver.store([*verified.values()])
        finally:
            for number, (driver, event, tries) in enumerate(arrivals):
                if not (stored and number in verified) and tries < 2:
                    self.later(900, self._post, driver, event, tries + 1)
        if stored:
            self.counts["deliveries"] += len(verified)
            for (gateway, event), was_new in zip(verified.values(), new, strict=True):
                # If the commit was held up, the second engine may have done the work already.
                self.oracle.acknowledged(gateway.name, event, was_new and self.now == arrived_at)

    def _add_the_sidecars_account(self):
        sql = "SELECT at, text FROM history JOIN orders ON ref = order_ref WHERE orders.id = ? ORDER BY history.id"
        for history in {breach.history for breach in self.oracle.breaches} - {None}:
            history.trace += [(at, f"    ledger: {text}") for at, text in self.oracle.rows(sql, history.order.id)]
