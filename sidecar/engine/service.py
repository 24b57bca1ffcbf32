"""Runs the engine in threads of its own, so that a hung worker never delays an acknowledgement."""

import contextlib
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial

import structlog
from apscheduler.job import Job

from sidecar import heap, logs
from sidecar.context import Context, Wakeup
from sidecar.engine.core import Engine
from sidecar.engine.reconciler import Reconciler
from sidecar.engine.schedule import Schedule
from sidecar.ledger import state, work
from sidecar.ops import alerts, database_alarm, health, upkeep
from sidecar.wording import say

log = structlog.get_logger()
HUNG = 600
_WATCH_EVERY = 15
_LOOK_OUT_EVERY = 5
_LONGEST_NAP = 60  # the heartbeat needs a step that often
_AFTER_A_FAILED_RUN = 60
_BACK_UP_EVERY = 3600  # once a day it finds that none has been taken
_FIRST_BACKUP_AFTER = 300  # a start has more pressing work
_TO_FINISH = 10
_CHECK_PAGES_EVERY = 3600


class Service:
    def __init__(
        self,
        engine: Engine,
        also_watch: Callable[[Context], None] = lambda ctx: None,
        *,
        schedule: Schedule | None = None,
        is_removed: Callable[[], bool] = lambda: False,
    ) -> None:
        """`also_watch` is for what is worded above the engine, as the weekly summary is.

        Many shops share one `schedule`. Among them, a database that has gone is no fault if the shop `is_removed`.
        """
        self.engine, self._also_watch, self._is_removed = engine, also_watch, is_removed
        self.schedule, self._owns_schedule = schedule or Schedule(), schedule is None
        self.jobs: dict[str, Job] = {}
        self._ctx = engine.ctx
        self._threads: list[threading.Thread] = []
        self._busy_since: dict[threading.Thread, float] = {}  # when each thread that is in a step began it
        self._running = {"reconcile": threading.Lock(), "backup": threading.Lock()}  # held while that job runs
        self._stop_by: float | None = None
        self._pages_checked_at = 0.0
        self._failing_since: float | None = None  # the database
        self._alarmed = False

    def start(self) -> None:
        ctx, engine = self._ctx, self.engine
        engine.begin()
        # A slow target keeps one worker busy at most, so each target adds one.
        for number in range(ctx.config.store.concurrency + len(ctx.config.targets)):
            self.spawn(f"worker-{number}", ctx.wakeup, engine.step, engine.next_due)
        # One slow or flooded gateway can occupy all of those, so with several gateways each lane has a worker too.
        for lane in (*ctx.gateways, work.NO_GATEWAY) if len(ctx.gateways) > 1 else ():
            step, next_due = partial(engine.step, lane), partial(engine.next_due, lane)
            self.spawn(f"worker-{lane or work.ORDERS}", ctx.wakeup, step, next_due)
        if ctx.config.alerts.urls:
            self.spawn("alerts", ctx.outbox_wakeup, partial(alerts.step, ctx), partial(alerts.next_due, ctx))
        self._start_thread("watch", self._keep_watch)
        turn = self.schedule.next_turn()
        for name, job, every, first_in in (
            ("reconcile", self._reconcile_or_retry, ctx.config.reconcile.every_seconds, turn),
            ("backup", partial(upkeep.back_up_daily, ctx), _BACK_UP_EVERY, turn + _FIRST_BACKUP_AFTER),
        ):
            run = logs.about_this_shop(partial(self._run, name, job))
            with self._running[name]:
                self.jobs[name] = self.schedule.add(run, every=every, first_in=first_in)

    def _run(self, name: str, job: Callable[[], None]) -> None:
        ctx = self._ctx
        with self._running[name]:
            try:
                if not ctx.stopping.is_set():
                    job()
            except Exception as error:
                ctx.ledger.note_damage(error)
                # A stop does not wait for a reconciliation: it ends at its next commit, and the next start repeats it.
                if not (ctx.stopping.is_set() or ctx.ledger.broken()):
                    log.exception("job_failed", job=name)
            finally:
                ctx.ledger.close_reader()  # this thread goes on to other shops
                heap.trim()

    def _reconcile_or_retry(self) -> None:
        retry = True
        try:
            retry = self.reconcile()
        finally:
            if retry:
                self.schedule.run_within(self.jobs["reconcile"], _AFTER_A_FAILED_RUN)

    def reconcile(self) -> bool:
        """One scheduled run. Returns whether to try again before the next one is due."""
        ctx, began = self._ctx, self._ctx.now()
        self.engine.get_ready(ctx.gateways)
        run = Reconciler(ctx).scheduled()
        if not run.failures:
            upkeep.send_heartbeat(ctx)
        upkeep.prune_daily(ctx)
        # In a long outage, early retries would only use up the rate limit of the side that works.
        since_success: float = began - state.get(ctx.ledger.read(), "reconciled_at", began)
        return bool(run.failures) and since_success <= 2 * ctx.config.reconcile.every_seconds

    def _keep_watch(self) -> None:
        """Idle workers sleep long. This wakes them for what cannot: another process's commit, or a clock that jumps."""
        ctx, watch_at, clock_offset = self._ctx, 0.0, self._clock_offset()
        while not ctx.stopping.is_set():
            with self._stepping():
                if time.monotonic() >= watch_at:
                    watch_at = time.monotonic() + min(_WATCH_EVERY, ctx.config.reconcile.every_seconds)
                    self.watch()
                before, clock_offset = clock_offset, self._clock_offset()
                if jumped := abs(clock_offset - before) > 1:
                    for job in list(self.jobs.values()):
                        self.schedule.mend(job)
                if jumped or ctx.ledger.written_by_others():
                    ctx.wakeup.notify()
                    ctx.outbox_wakeup.notify()
            ctx.stopping.wait(min(_LOOK_OUT_EVERY, ctx.config.reconcile.every_seconds))

    def _clock_offset(self) -> float:
        return self._ctx.now() - time.monotonic()

    def watch(self) -> None:
        ctx = self._ctx
        try:
            pages = not 0 <= ctx.now() - self._pages_checked_at < _CHECK_PAGES_EVERY
            ctx.ledger.check(pages=pages)
            if pages:
                self._pages_checked_at = ctx.now()
            self.engine.receiver.save_counts()
            alerts.watch(ctx)
            self._also_watch(ctx)
        except sqlite3.DatabaseError as error:
            if not (ctx.stopping.is_set() or self._is_removed()):
                self._database_failed(error)
        else:
            self._failing_since, self._alarmed = None, False
            database_alarm.reset(ctx.config)

    def _database_failed(self, error: sqlite3.DatabaseError) -> None:
        ctx = self._ctx
        ctx.ledger.note_damage(error)
        broken = ctx.ledger.broken()
        text = str(
            broken
            or say("The database takes no changes ({error}), so no order is being looked after.", error=str(error))
        )
        if self._failing_since is None:
            self._failing_since = ctx.now()
            log.error("database_failed", cause=text)
        if not self._alarmed and (broken or ctx.now() - self._failing_since >= health.BLIP):
            self._alarmed = database_alarm.sound(ctx.config, text)

    def stalled(self) -> list[str]:
        now = self._ctx.now()
        return [t.name for t in self._threads if not t.is_alive() or now - self._busy_since.get(t, now) > HUNG]

    def spawn(self, name: str, wakeup: Wakeup, step: Callable[[], bool], next_due: Callable[[], float | None]) -> None:
        self._start_thread(name, partial(self._loop, wakeup, step, next_due))

    def _start_thread(self, name: str, work: Callable[[], None]) -> None:
        def run() -> None:
            try:
                work()
            finally:
                self._ctx.ledger.close_reader()  # the process may live on, and open the database again

        thread = threading.Thread(target=logs.about_this_shop(run), name=name, daemon=True)
        thread.start()
        self._threads.append(thread)

    def _loop(self, wakeup: Wakeup, step: Callable[[], bool], next_due: Callable[[], float | None]) -> None:
        ctx = self._ctx
        while not ctx.stopping.is_set():
            notified, nap = wakeup.count, 0.0
            with self._stepping():
                if not step() and not ctx.stopping.is_set():
                    due = next_due()
                    nap = _LONGEST_NAP if due is None else min(_LONGEST_NAP, max(0.01, due - ctx.now()))
            if nap:
                wakeup.wait(notified, nap)

    @contextlib.contextmanager
    def _stepping(self) -> Iterator[None]:
        """No error ends a thread."""
        ctx, thread = self._ctx, threading.current_thread()
        self._busy_since[thread] = ctx.now()
        try:
            yield
        except Exception as error:
            ctx.ledger.note_damage(error)
            if not ctx.ledger.broken():  # `watch` reports that, once
                log.exception("step_failed", thread=thread.name)
            ctx.stopping.wait(1)
        finally:
            del self._busy_since[thread]

    def wind_down(self) -> float:
        """Begin no more work. Gives the time by which what is in flight should end."""
        if self._stop_by is None:
            self._stop_by = time.monotonic() + _TO_FINISH
            self._ctx.stopping.set()
            for job in self.jobs.values():
                self.schedule.remove(job)
            if self._owns_schedule:
                self.schedule.close()
            self._ctx.wakeup.notify()
            self._ctx.outbox_wakeup.notify()
        return self._stop_by

    def finish(self) -> None:
        """`stop`, for a process that lives on: it waits for every thread, however long that takes."""
        self.wind_down()
        for thread in self._threads:
            thread.join()
        self.stop()

    def wait_for_jobs(self) -> None:
        """Call once the database is closed, which ends a reconciliation at its next commit."""
        for running in self._running.values():
            with running:
                pass

    def stop(self) -> None:
        """Let what is in flight finish. The outcome of what takes too long is found out after the next start."""
        deadline = self.wind_down()
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        with contextlib.suppress(sqlite3.DatabaseError):  # the next start then treats it as a crash
            self.engine.end()
