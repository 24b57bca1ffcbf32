"""Stores deliveries. Requests that arrive during a commit share the next one."""

import asyncio
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import structlog

from sidecar.context import Context
from sidecar.gateways.base import Gateway
from sidecar.ledger import inbox, state
from sidecar.ledger.inbox import Arrival
from sidecar.rules.payment import Event

log = structlog.get_logger()
_LONGEST_COMMIT = 5
_CROWD = 4  # deliveries waiting for one commit
_CROWD_LINGERS = 0.5  # outlasts a worker's transaction, during which no new crowd can be seen
_REST = 9  # for each second that a worker computes during a flood


def admit(gateway: Gateway, event: Event, own_account: str, *, trusted: bool = True) -> Arrival:
    """Events of another mode or account are stored so that they can be counted, and cause no work."""
    account = "" if event.account == own_account else event.account
    ignored = "other_mode" if event.live != gateway.live else "other_account" if account else None
    return Arrival(gateway.name, event, account, ignored, trusted)


class Receiver:
    def __init__(self, ctx: Context) -> None:
        # Kept in memory, so that junk cannot grow the database: (gateway, cause) -> (count, the latest's time).
        self.rejected: dict[tuple[str, str], tuple[int, float]] = {}
        self.accepted: dict[str, tuple[int, float]] = {}
        self.failing = ""  # why the latest commit failed, if it did
        self._ctx = ctx
        self._saved: dict[str, dict[str, float]] = {}
        self._crowded_until = 0.0
        self._writer = ThreadPoolExecutor(1, "inbox")
        self._waiting: list[tuple[Gateway, Event, asyncio.Future[bool]]] = []
        self._flusher: asyncio.Task[None] | None = None

    def reject(self, gateway: str, cause: str) -> None:
        count, _ = self.rejected.get((gateway, cause), (0, 0))
        self.rejected[gateway, cause] = (count + 1, self._ctx.now())

    def store(self, deliveries: list[tuple[Gateway, Event]]) -> bool:
        """True once the events and their work are on disk."""
        now = self._ctx.now()
        try:
            with self._ctx.ledger.write() as db:
                own = {
                    gateway: state.get(db, f"gateway:{gateway.name}", {}).get("account", "")
                    for gateway in {gateway for gateway, event in deliveries if event.account}
                }
                arrivals = [admit(g, event, own.get(g, ""), trusted=g.signed) for g, event in deliveries]
                inbox.add(db, arrivals, now, delivered=True)
        except sqlite3.Error as error:
            if not self.failing:
                log.error("cannot_store_events", cause=str(error))
            self.failing = str(error)
            return False
        self.failing = ""
        for gateway, _ in deliveries:
            self.accepted[gateway.name] = (self.accepted.get(gateway.name, (0, 0))[0] + 1, now)
        self._ctx.wakeup.notify()
        return True

    def submit(self, gateway: Gateway, event: Event) -> "asyncio.Future[bool]":
        """`store`, from the server's event loop."""
        loop = asyncio.get_running_loop()
        stored = loop.create_future()
        self._waiting.append((gateway, event, stored))
        self._flusher = self._flusher or loop.create_task(self._flush())
        return stored

    async def _flush(self) -> None:
        try:
            while self._waiting:
                group, self._waiting = self._waiting, []
                if len(group) >= _CROWD:
                    self._crowded_until = time.monotonic() + _CROWD_LINGERS
                commit = self._writer.submit(self.store, [(gateway, event) for gateway, event, _ in group])
                stored = False
                try:
                    async with asyncio.timeout(_LONGEST_COMMIT):
                        stored = await asyncio.wrap_future(commit)
                except TimeoutError:
                    self.failing = "the database is not answering"
                finally:
                    for _, _, waiter in group:
                        if not waiter.done():
                            waiter.set_result(stored)
        finally:
            self._flusher = None

    def give_way(self, computed: float) -> None:
        """Rest a worker while a flood lasts. It shares the GIL and the write lock with the acknowledgements,
        and keeps a tenth of the time, so that neither starves the other."""
        end = time.monotonic() + computed * _REST
        while (left := min(end, self._crowded_until) - time.monotonic()) > 0:
            time.sleep(left)

    def save_counts(self) -> None:
        """Keep when deliveries were last accepted and refused, for health. It also shows whether commits work again."""
        latest: dict[str, dict[str, float]] = {name: {"accepted": at} for name, (_, at) in self.accepted.copy().items()}
        for (name, cause), (_, at) in self.rejected.copy().items():
            latest.setdefault(name, {})[cause] = at
        if latest != self._saved or self.failing:
            with self._ctx.ledger.write() as db:
                for name, times in latest.items():
                    state.put(db, f"deliveries:{name}", state.get(db, f"deliveries:{name}", {}) | times)
                state.put(db, "counted_at", self._ctx.now())
            self._saved, self.failing = latest, ""

    def close(self) -> None:
        self._writer.shutdown(cancel_futures=True)
