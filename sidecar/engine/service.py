"""Runs the engine in threads of its own, so that a hung worker never delays an acknowledgement."""

import threading
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

import structlog
from apscheduler.schedulers.background import BackgroundScheduler

from sidecar.engine.context import Bell
from sidecar.engine.core import Engine
from sidecar.engine.reconciler import Reconciler
from sidecar.ledger import state

log = structlog.get_logger()
_LONGEST_NAP = 5  # another process can queue work too, and cannot ring the bell
_AFTER_A_FAILED_RUN = 60
_TO_FINISH = 20


class Service:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.beats: dict[str, float] = {}  # when each thread last came round
        self._ctx = engine.ctx
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []
        self._scheduler = BackgroundScheduler(timezone=UTC)
        self._tried_at: float | None = None

    def start(self) -> None:
        ctx, engine = self._ctx, self.engine
        engine.begin()
        # One more for each gateway, so that one which hangs leaves the store's places in use.
        for number in range(ctx.config.store.concurrency + len(ctx.gateways) - 1):
            self._spawn(f"worker-{number}", ctx.bell, engine.step, engine.next_due)
        for name in ctx.config.targets:
            step, next_due = partial(engine.courier.step, name), partial(engine.courier.next_due, name)
            self._spawn(f"target-{name}", ctx.outbox_bell, step, next_due)
        # The scheduler only ticks. What is due is in the database, so no run is lost to a late tick.
        every = min(_AFTER_A_FAILED_RUN / 4, ctx.config.reconcile.every_seconds)
        self._scheduler.add_job(
            self._tick,
            "interval",
            seconds=every,
            next_run_time=datetime.now(UTC),
            misfire_grace_time=None,
            coalesce=True,
        )
        self._scheduler.start()

    def _tick(self) -> None:
        now, every = self._ctx.now(), self._ctx.config.reconcile.every_seconds
        if self._tried_at is not None:
            since_good = now - state.get(self._ctx.ledger.read(), "reconciled_at", 0)
            if 0 <= since_good < every * 0.99 or 0 <= now - self._tried_at < min(every, _AFTER_A_FAILED_RUN) * 0.99:
                return
        self._tried_at = now
        Reconciler(self._ctx).scheduled()

    def _spawn(self, name: str, bell: Bell, step: Callable[[], bool], next_due: Callable[[], float | None]) -> None:
        thread = threading.Thread(target=self._loop, args=(name, bell, step, next_due), name=name, daemon=True)
        self._threads.append(thread)
        thread.start()

    def _loop(self, name: str, bell: Bell, step: Callable[[], bool], next_due: Callable[[], float | None]) -> None:
        while not self._stopping.is_set():
            self.beats[name], rung = self._ctx.now(), bell.count
            try:
                if not step() and not self._stopping.is_set():
                    due = next_due()
                    bell.wait(
                        rung, _LONGEST_NAP if due is None else min(_LONGEST_NAP, max(0.01, due - self._ctx.now()))
                    )
            except Exception:
                log.exception("step_failed", thread=name)
                self._stopping.wait(1)

    def stop(self) -> None:
        """Let what is in flight finish, so that no outcome is left unknown."""
        self._stopping.set()
        self._scheduler.shutdown(wait=False)
        self._ctx.bell.ring()
        self._ctx.outbox_bell.ring()
        for thread in self._threads:
            thread.join(_TO_FINISH / len(self._threads))
