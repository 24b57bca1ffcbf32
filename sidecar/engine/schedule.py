"""Times the reconciliations and backups of every shop in this process."""

import contextlib
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.job import Job
from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler

from sidecar.rate_limit import Limit, RateLimiter

SECONDS_APART = 2
_MOST_THREADS = 10_000  # one is made only when none is free, so a store that hangs takes no other shop's


def _in(seconds: float) -> datetime:
    return datetime.now(UTC) + timedelta(seconds=seconds)


class Schedule:
    def __init__(self) -> None:
        self.scheduler = BackgroundScheduler(
            timezone=UTC,
            executors={"default": ThreadPoolExecutor(_MOST_THREADS)},
            job_defaults={"misfire_grace_time": None, "coalesce": True},  # a run that is late still happens, once
        )
        self._turns = RateLimiter(time.monotonic, Limit(1, SECONDS_APART))
        self._starting = threading.Lock()

    def next_turn(self) -> float:
        """Seconds until a shop's first run, so that shops which start together do not run together ever after."""
        return self._turns.reserve()

    def add(self, work: Callable[[], None], *, every: float, first_in: float) -> Job:
        with self._starting:
            if not self.scheduler.running:
                self.scheduler.start()
        return self.scheduler.add_job(work, "interval", seconds=every, next_run_time=_in(first_in))

    def run_within(self, job: Job, seconds: float) -> None:
        if current := self.scheduler.get_job(job.id):
            with contextlib.suppress(JobLookupError):  # its shop has just stopped
                current.modify(next_run_time=min(current.next_run_time, _in(seconds)))

    def mend(self, job: Job) -> None:
        """APScheduler goes by the wall clock, so setting that back a day would stop a job for a day."""
        current = self.scheduler.get_job(job.id)
        if current and current.next_run_time > _in(0) + 2 * current.trigger.interval:
            self.run_within(current, self.next_turn())

    def remove(self, job: Job) -> None:
        with contextlib.suppress(JobLookupError):
            job.remove()

    def close(self) -> None:
        if self.scheduler.running:
            self.scheduler.shutdown(wait=False)
