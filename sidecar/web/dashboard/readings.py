"""Statements and payouts are read in threads of their own, so that no server thread waits long for a gateway."""

import contextlib
import tempfile
import threading
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import structlog

from sidecar import logs
from sidecar.context import Context
from sidecar.gateways.movements import Period
from sidecar.statement import files, periods, reader, view
from sidecar.statement.rows import Statement
from sidecar.wording import say, sentences

log = structlog.get_logger()
_KEPT_EACH = 10  # payouts, beside a person's one statement
_KEPT_FOR = 12 * 3600  # as long as a sign-in lasts
_PAYOUTS_FRESH = 300
SHORT_WAIT = 2  # for which a page waits for a gateway. After that it refreshes itself
FAILED = say("The sidecar's log says why. It needs room in the temporary folder for a copy of the database.")


def in_a_thread(name: str, work: Callable[[], None]) -> threading.Thread:
    def run() -> None:
        try:
            work()
        except Exception as error:
            log.error(f"{name}_failed", exc_info=error)

    thread = threading.Thread(target=logs.about_this_shop(run), name=name, daemon=True)
    thread.start()
    return thread


class Reading:
    """Of a period, or of the payout with an id. Its files are written once, and go when it is dropped."""

    def __init__(self, ctx: Context, subject: Period | str, turn: threading.Lock) -> None:
        self.subject, self.ended_at, self.counts = subject, ctx.now(), Counter[str]()
        self.title = say("payout {id}", id=subject) if isinstance(subject, str) else periods.name(subject)
        self.summary: view.Summary | None = None
        self.problem: str = FAILED  # why it has no summary
        self.stem, self.decimal_comma = "", False
        self.folder = tempfile.TemporaryDirectory(prefix="woo-sidecar-statement-")
        self._thread = in_a_thread("statement", lambda: self._read(ctx, turn))

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    @property
    def other_mark(self) -> str:
        return "point" if self.decimal_comma else "comma"

    def has(self, name: str) -> bool:
        return bool(self.summary) and name in (path.name for path in Path(self.folder.name).iterdir())

    def _read(self, service: Context, turn: threading.Lock) -> None:
        def progress(what: str, more: int) -> None:
            self.counts[what] += more

        with turn, reader.scratch(service.config, service.runtime) as ctx, contextlib.ExitStack() as stack:
            try:
                if isinstance(self.subject, str):
                    self._keep(stack.enter_context(reader.read_payout(ctx, self.subject, progress)))
                else:
                    self._keep(stack.enter_context(reader.read(ctx, self.subject, progress)))
            except reader.NoSuchPayout as error:
                self.problem = str(error)
        self.ended_at = service.now()

    def _keep(self, found: Statement) -> None:
        self.stem, self.decimal_comma = files.stem(found), found.decimal_comma
        endings = {
            ".csv": files.csv_lines(found, decimal_comma=found.decimal_comma),
            f"-decimal-{self.other_mark}.csv": files.csv_lines(found, decimal_comma=not found.decimal_comma),
            ".json": files.json_lines(found),
        }
        for ending, lines in endings.items():
            with Path(self.folder.name, self.stem + ending).open("w", encoding="utf-8", newline="") as file:
                file.writelines(lines)
        self.summary = view.summary(found)


class Readings:
    """Each person has their own, so nobody replaces what another is downloading. They are read one at a time."""

    def __init__(self, ctx: Context) -> None:
        self._ctx, self._turn, self._lock = ctx, threading.Lock(), threading.Lock()
        self._kept: dict[str, dict[str, Reading]] = {}  # by person, and then by payout id, or "" for their statement

    def of(self, person: str) -> dict[str, Reading]:
        with self._lock:
            return dict(self._kept.get(person, {}))

    def start(self, person: str, subject: Period | str) -> Reading | None:
        """None while the person has another under way."""
        with self._lock:
            own, key = self._kept.setdefault(person, {}), subject if isinstance(subject, str) else ""
            if any(reading.running for reading in own.values()):
                return None
            payouts = [name for name in own if name]
            for name in {key, *payouts[:-_KEPT_EACH]} & own.keys():
                own.pop(name).folder.cleanup()
            own[key] = reading = Reading(self._ctx, subject, self._turn)
            self._drop_old()
            return reading

    def _drop_old(self) -> None:
        for person, own in list(self._kept.items()):
            if all(not r.running and r.ended_at < self._ctx.now() - _KEPT_FOR for r in own.values()):
                for reading in self._kept.pop(person).values():
                    reading.folder.cleanup()


class PayoutSearch:
    """The database keeps no payouts, so the gateways are asked. One list serves every search for some minutes."""

    def __init__(self, ctx: Context) -> None:
        self._ctx, self._lock = ctx, threading.Lock()
        self._thread: threading.Thread | None = None
        self._found, self._read_at = reader.RecentPayouts({}), 0.0

    def recent(self) -> reader.RecentPayouts | None:
        """None if they are still being read."""
        with self._lock:
            is_fresh = abs(self._ctx.now() - self._read_at) < (30 if self._found.missing else _PAYOUTS_FRESH)
            if not self._thread or not (is_fresh or self._thread.is_alive()):
                self._thread = in_a_thread("statement", self._read)
            thread = self._thread
        thread.join(SHORT_WAIT)
        return None if thread.is_alive() else self._found

    def _read(self) -> None:
        self._found = reader.RecentPayouts({}, missing=[sentences(say("The payouts could not be read."), FAILED)])
        try:
            with reader.on_a_copy(self._ctx.config, self._ctx.runtime) as ctx:
                self._found = reader.recent_payouts(ctx)
        finally:
            self._read_at = self._ctx.now()
