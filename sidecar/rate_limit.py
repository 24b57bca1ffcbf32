"""Limits on how often a thing is done, and on how many threads may wait to do it."""

import threading
from collections.abc import Callable
from typing import NamedTuple


class Limit(NamedTuple):
    burst: int  # how many at once
    seconds_each: float  # after the burst, the time until each further one


class RateLimiter:
    """A token bucket for everyone together, one for each client, or both."""

    def __init__(self, clock: Callable[[], float], overall: Limit | None, per_client: Limit | None = None) -> None:
        self._clock, self._overall, self._per_client = clock, overall, per_client
        self._refill: dict[str | None, float] = {}  # seconds until each bucket is full again; None is the overall one
        self._at = 0.0
        self._lock = threading.Lock()

    def take(self, client: str = "") -> float:
        """Take a token and return 0, or take none and return the seconds until there is one."""
        with self._lock:
            if not (wait := self._wait(client)):
                self._charge(client, 1)
            return wait

    def reserve(self) -> float:
        """Take the next token, even a future one, and return the seconds to sleep before using it."""
        with self._lock:
            wait = self._wait("")
            self._charge("", 1)
            return wait

    def refund(self, client: str) -> None:
        with self._lock:
            self._charge(client, -1)

    def _buckets(self, client: str) -> list[tuple[str | None, Limit]]:
        return [(key, limit) for key, limit in ((None, self._overall), (client, self._per_client)) if limit]

    def _wait(self, client: str) -> float:
        now = self._clock()
        elapsed, self._at = max(0, now - self._at), now  # a clock that is set back neither refills nor locks out
        # Full buckets are forgotten, so the overall limit also bounds the memory.
        self._refill = {key: left - elapsed for key, left in self._refill.items() if left > elapsed}
        waits = (self._refill.get(key, 0) - (burst - 1) * gap for key, (burst, gap) in self._buckets(client))
        return max(0, round(max(waits), 6))

    def _charge(self, client: str, tokens: int) -> None:
        for key, limit in self._buckets(client):
            self._refill[key] = self._refill.get(key, 0) + tokens * limit.seconds_each


class Busy(Exception):
    """Too many threads are already waiting for the same thing."""


class BoundedLock:
    """A lock for slow work that a request can ask for. Its queue is short, so it cannot take every server thread."""

    def __init__(self, most_threads: int) -> None:
        self._places, self._lock = threading.Semaphore(most_threads), threading.Lock()

    def __enter__(self) -> None:
        if not self._places.acquire(blocking=False):
            raise Busy
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()
        self._places.release()
