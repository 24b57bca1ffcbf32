"""Runs the engine in threads of its own, so that a hung worker never delays an acknowledgement."""

import sqlite3
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

import structlog
from apscheduler.schedulers.background import BackgroundScheduler

from sidecar.context import Wakeup
from sidecar.engine.core import Engine
from sidecar.engine.reconciler import Reconciler
from sidecar.ledger import state
from sidecar.ops import alerts, upkeep

log = structlog.get_logger()
HUNG = 600
_TICK = 15
_LONGEST_NAP = 5  # another process can queue work too, and cannot ring the bell
_AFTER_A_FAILED_RUN = 60
_TO_FINISH = 25


class Service:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._ctx = engine.ctx
        self._beats: dict[threading.Thread, float] = {}  # when each thread last came round
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        self._next_run = (0.0, 0.0)  # the last run's start, and how long after it the next is due

    def start(self) -> None:
        ctx, engine = self._ctx, self.engine
        engine.begin()
        # One more for each further gateway, so that one which hangs leaves the store's places in use.
        for number in range(ctx.config.store.concurrency + len(ctx.gateways) - 1):
            self._spawn(f"worker-{number}", ctx.wakeup, engine.step, engine.next_due)
        for name in ctx.config.targets:
            step, next_due = partial(engine.sender.step, name), partial(engine.sender.next_due, name)
            self._spawn(f"target-{name}", ctx.outbox_wakeup, step, next_due)
        if ctx.config.alerts.urls:
            self._spawn("alerts", ctx.outbox_wakeup, partial(alerts.step, ctx), partial(alerts.next_due, ctx))
        # The scheduler only ticks, and each job sees for itself what is due, so no run is lost to a late tick.
        tick = min(_TICK, ctx.config.reconcile.every_seconds)
        for job in (self.reconcile_if_due, self.watch):
            self._scheduler.add_job(self._job, "interval", [job], seconds=tick, next_run_time=datetime.now(UTC))
        self._scheduler.start()

    def _job(self, job: Callable[[], None]) -> None:
        try:
            job()
        except sqlite3.OperationalError:
            # A stop does not wait for a reconciliation: it ends at its next commit, and the next start repeats it.
            if not self._ctx.stopping.is_set():
                raise

    def reconcile_if_due(self) -> None:
        ctx, (last, gap) = self._ctx, self._next_run
        now, every = ctx.now(), ctx.config.reconcile.every_seconds
        if 0 <= now - last < gap * 0.99:
            return
        self._next_run = (now, min(every, _AFTER_A_FAILED_RUN))
        run = Reconciler(ctx).scheduled()
        # Trying again soon is for a blip: in a long outage it would use up the working side's allowance.
        if not run.failures or now - state.get(ctx.ledger.read(), "reconciled_at", now) > 2 * every:
            self._next_run = (now, every)
        if not run.failures:
            upkeep.send_heartbeat(ctx)
        upkeep.prune_daily(ctx)

    def watch(self) -> None:
        self.engine.receiver.save_counts()
        alerts.watch(self._ctx)

    def stalled(self) -> list[str]:
        now = self._ctx.now()
        return [t.name for t, beat in self._beats.copy().items() if not t.is_alive() or now - beat > HUNG]

    def _spawn(self, name: str, wakeup: Wakeup, step: Callable[[], bool], next_due: Callable[[], float | None]) -> None:
        thread = threading.Thread(target=self._loop, args=(wakeup, step, next_due), name=name, daemon=True)
        thread.start()
        self._beats.setdefault(thread, self._ctx.now())

    def _loop(self, wakeup: Wakeup, step: Callable[[], bool], next_due: Callable[[], float | None]) -> None:
        ctx, thread = self._ctx, threading.current_thread()
        while not ctx.stopping.is_set():
            self._beats[thread], rung = ctx.now(), wakeup.count
            try:
                if not step() and not ctx.stopping.is_set():
                    due = next_due()
                    wakeup.wait(rung, _LONGEST_NAP if due is None else min(_LONGEST_NAP, max(0.01, due - ctx.now())))
            except Exception:
                log.exception("step_failed", thread=thread.name)
                ctx.stopping.wait(1)

    def stop(self) -> None:
        """Let what is in flight finish, so that no outcome is left unknown."""
        self._ctx.stopping.set()
        self._scheduler.shutdown(wait=False)
        self._ctx.wakeup.notify()
        self._ctx.outbox_wakeup.notify()
        deadline = time.monotonic() + _TO_FINISH
        for thread in list(self._beats):
            thread.join(max(0, deadline - time.monotonic()))
