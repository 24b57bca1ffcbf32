"""Runs the engine in threads of its own, so that a hung worker never delays an acknowledgement."""

import contextlib
import sqlite3
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial

import structlog
from apscheduler.job import Job
from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler

from sidecar import logs
from sidecar.context import Context, Wakeup
from sidecar.engine.core import Engine
from sidecar.engine.reconciler import Reconciler
from sidecar.ledger import state, work
from sidecar.ops import alerts, database_alarm, health, upkeep

log = structlog.get_logger()
HUNG = 600
_WATCH_EVERY = 15
_LONGEST_NAP = 5  # another process can queue work too, and cannot wake a thread here
_AFTER_A_FAILED_RUN = timedelta(seconds=60)
_TO_FINISH = 10
_CHECK_PAGES_EVERY = 3600


def _now() -> datetime:
    return datetime.now(UTC)


def _run_by(job: Job, latest: datetime) -> None:
    with contextlib.suppress(JobLookupError):  # the scheduler has just stopped
        job.modify(next_run_time=min(job.next_run_time, latest))


class Service:
    def __init__(self, engine: Engine, also_watch: Callable[[Context], None] = lambda ctx: None) -> None:
        """`also_watch` is for what is worded above the engine, as the weekly summary is."""
        self.engine, self._also_watch = engine, also_watch
        self._ctx = engine.ctx
        self._beats: dict[threading.Thread, float] = {}  # when each thread last began a step
        self._stop_by: float | None = None
        self._pages_checked_at = 0.0
        self._failing_since: float | None = None  # the database
        self._alarmed = False
        # A run that is late still happens, once.
        self.scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})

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
        for name, job, seconds in (
            ("reconcile", self._reconcile_or_retry, ctx.config.reconcile.every_seconds),
            ("watch", self.watch, min(_WATCH_EVERY, ctx.config.reconcile.every_seconds)),
        ):
            run = logs.about_this_shop(self._run)
            self.scheduler.add_job(run, "interval", [job], id=name, seconds=seconds, next_run_time=_now())
        self.scheduler.start()

    def _run(self, job: Callable[[], None]) -> None:
        try:
            job()
        except sqlite3.DatabaseError as error:
            self._ctx.ledger.note_damage(error)
            # A stop does not wait for a reconciliation: it ends at its next commit, and the next start repeats it.
            if not (self._ctx.stopping.is_set() or self._ctx.ledger.broken()):
                raise

    def _reconcile_or_retry(self) -> None:
        retry = True
        try:
            retry = self.reconcile()
        finally:
            if retry and (job := self.scheduler.get_job("reconcile")):
                _run_by(job, _now() + _AFTER_A_FAILED_RUN)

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

    def _mend_schedule(self) -> None:
        """APScheduler goes by the wall clock, so setting that back a day would stop every job for a day."""
        for job in self.scheduler.get_jobs():
            if job.next_run_time > _now() + 2 * job.trigger.interval:
                _run_by(job, _now())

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
            if not ctx.stopping.is_set():
                self._database_failed(error)
        else:
            self._failing_since, self._alarmed = None, False
            database_alarm.reset(ctx.config)

    def _database_failed(self, error: sqlite3.DatabaseError) -> None:
        ctx = self._ctx
        ctx.ledger.note_damage(error)
        broken = ctx.ledger.broken()
        text = str(broken or f"The database takes no changes ({error}), so no order is being looked after.")
        if self._failing_since is None:
            self._failing_since = ctx.now()
            log.error("database_failed", cause=text)
        if not self._alarmed and (broken or ctx.now() - self._failing_since >= health.BLIP):
            self._alarmed = database_alarm.sound(ctx.config, text)

    def stalled(self) -> list[str]:
        now = self._ctx.now()
        return [t.name for t, beat in self._beats.copy().items() if not t.is_alive() or now - beat > HUNG]

    def spawn(self, name: str, wakeup: Wakeup, step: Callable[[], bool], next_due: Callable[[], float | None]) -> None:
        thread = threading.Thread(
            target=logs.about_this_shop(self._loop), args=(wakeup, step, next_due), name=name, daemon=True
        )
        thread.start()
        self._beats.setdefault(thread, self._ctx.now())

    def _loop(self, wakeup: Wakeup, step: Callable[[], bool], next_due: Callable[[], float | None]) -> None:
        ctx, thread = self._ctx, threading.current_thread()
        while not ctx.stopping.is_set():
            self._beats[thread], notified = ctx.now(), wakeup.count
            try:
                if not step() and not ctx.stopping.is_set():
                    self._mend_schedule()
                    due = next_due()
                    wakeup.wait(
                        notified, _LONGEST_NAP if due is None else min(_LONGEST_NAP, max(0.01, due - ctx.now()))
                    )
            except Exception as error:
                ctx.ledger.note_damage(error)
                if not ctx.ledger.broken():  # `watch` reports that, once
                    log.exception("step_failed", thread=thread.name)
                ctx.stopping.wait(1)

    def wind_down(self) -> float:
        """Begin no more work. Gives the time by which what is in flight should end."""
        if self._stop_by is None:
            self._stop_by = time.monotonic() + _TO_FINISH
            self._ctx.stopping.set()
            self.scheduler.shutdown(wait=False)
            self._ctx.wakeup.notify()
            self._ctx.outbox_wakeup.notify()
        return self._stop_by

    def finish(self) -> None:
        """`stop`, for a process that lives on: it waits for every thread, however long that takes."""
        self.wind_down()
        for thread in list(self._beats):
            thread.join()
        self.stop()

    def stop(self) -> None:
        """Let what is in flight finish. The outcome of what takes too long is found out after the next start."""
        deadline = self.wind_down()
        for thread in list(self._beats):
            thread.join(max(0, deadline - time.monotonic()))
        with contextlib.suppress(sqlite3.DatabaseError):  # the next start then treats it as a crash
            self.engine.end()
