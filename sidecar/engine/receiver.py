"""Stores webhooks. Requests that arrive during a commit share the next one."""

import sqlite3
import threading
from concurrent.futures import Future, ThreadPoolExecutor

import structlog

from sidecar import logs
from sidecar.context import Context
from sidecar.gateways.base import Gateway
from sidecar.ledger import inbox, services, state
from sidecar.ledger.inbox import Arrival
from sidecar.rules.payment import Event

log = structlog.get_logger()
LONGEST_COMMIT = 5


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
        self._ctx = ctx
        self._saved: dict[str, dict[str, float]] = {}
        self._lock = threading.Lock()
        # A thread of its own, so that no request is left inside a commit that hangs.
        self._committer = ThreadPoolExecutor(1, "inbox", initializer=ctx.ledger.skip_the_queue)
        self._waiting: list[tuple[Gateway, Event]] = []
        self._next_commit: Future[bool] = Future()

    def reject(self, gateway: str, cause: str) -> None:
        with self._lock:
            count, _ = self.rejected.get((gateway, cause), (0, 0))
            self.rejected[gateway, cause] = (count + 1, self._ctx.now())

    def store(self, webhooks: list[tuple[Gateway, Event]]) -> bool:
        """True once the events and their work are on disk."""
        now = self._ctx.now()
        try:
            with self._ctx.ledger.write() as db:
                own = {
                    gateway: services.account(db, gateway.name).id
                    for gateway in {gateway for gateway, event in webhooks if event.account}
                }
                arrivals = [admit(g, event, own.get(g, ""), trusted=g.signed) for g, event in webhooks]
                inbox.add(db, arrivals, now, delivered=True)
        except sqlite3.Error as error:
            if not self._ctx.ledger.failing:
                log.error("cannot_store_events", cause=str(error))
            self._ctx.ledger.note_failing(str(error))
            return False
        self._ctx.ledger.note_failing("")
        for gateway, _ in webhooks:
            self.accepted[gateway.name] = (self.accepted.get(gateway.name, (0, 0))[0] + 1, now)
        self._ctx.wakeup.notify()
        return True

    def submit(self, gateway: Gateway, event: Event) -> bool:
        """`store`, in a commit that is shared with the other requests that are waiting."""
        with self._lock:
            if not self._waiting:
                self._next_commit = self._committer.submit(logs.about_this_shop(self._store_waiting))
            self._waiting.append((gateway, event))
            commit = self._next_commit
        try:
            return commit.result(LONGEST_COMMIT)
        except TimeoutError:
            self._ctx.ledger.note_failing("it is not answering")
            return False

    def _store_waiting(self) -> bool:
        with self._lock:
            group, self._waiting = self._waiting, []
        return self.store(group)

    def save_counts(self) -> None:
        """Keep when webhooks were last accepted and refused, for health. It also shows whether commits work again."""
        latest: dict[str, dict[str, float]] = {name: {"accepted": at} for name, (_, at) in self.accepted.copy().items()}
        for (name, cause), (_, at) in self.rejected.copy().items():
            latest.setdefault(name, {})[cause] = at
        if latest != self._saved or self._ctx.ledger.failing:
            with self._ctx.ledger.write() as db:
                for name, times in latest.items():
                    services.save_webhook_results(db, name, times)
                state.put(db, "counted_at", self._ctx.now())
            self._saved = latest
            self._ctx.ledger.note_failing("")

    def close(self) -> None:
        self._committer.shutdown()
