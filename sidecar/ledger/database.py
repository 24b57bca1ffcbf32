"""One writing connection, under one lock across threads and processes."""

import contextlib
import fcntl
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from sqlite_utils import Database

from sidecar.ledger import integrity, migrations
from sidecar.ledger.integrity import Broken
from sidecar.ledger.migrations import Unusable

__all__ = ["Broken", "Database", "Ledger", "Unusable", "portions"]

_BUSY_SECONDS = 2  # only a foreign program can be holding SQLite's own lock
_ROLLBACK_MODE = b"\x01\x01"  # bytes 18 and 19 of a backup; a database in use has 2 there
_Item = TypeVar("_Item")


def portions(items: Sequence[_Item], size: int) -> list[Sequence[_Item]]:
    """Where each is a transaction, keep it to 2 ms or so: acknowledgements wait for the write lock."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def connect(path: Path, mode: str) -> Database:
    connection = sqlite3.connect(
        f"{path.as_uri()}?mode={mode}",
        uri=True,
        timeout=_BUSY_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=256,
    )
    return Database(connection, execute_plugins=False)


def _set_aside_stale_log(path: Path) -> None:
    """SQLite replays any -wal file beside a database. A backup has none, so one beside it is another database's."""
    log = Path(f"{path}-wal")
    if not (log.exists() and path.exists()):
        return
    with path.open("rb") as file:
        is_backup = file.read(20)[18:] == _ROLLBACK_MODE
    if is_backup:
        _set_aside_log(path)


def _set_aside_log(path: Path) -> None:
    Path(f"{path}-wal").replace(f"{path}-wal.stale")
    Path(f"{path}-shm").unlink(missing_ok=True)


class _FairLock:
    """A thread that lets go and asks again does not overtake one that waits, as it would on a plain lock."""

    def __init__(self) -> None:
        self._held, self._next_in_line = threading.Lock(), threading.Lock()

    def __enter__(self) -> None:
        with self._next_in_line:
            self._held.acquire()

    def __exit__(self, *_: object) -> None:
        self._held.release()


class Ledger:
    def __init__(self, path: Path, *, durable: bool = True) -> None:
        """Opens the database, creating or migrating it first. Only a throw-away copy is not `durable`."""
        self.path = path.resolve()
        self._queue, self._turn = _FairLock(), _FairLock()
        self._local = threading.local()
        self._files = contextlib.ExitStack()
        self._closed = False
        self._broken: str | None = None  # how; it stays so until the next start
        try:
            self._lock_file = self.companion("lock")
            with self._locked():
                integrity.refuse_if_lost(self.path)
                self._clear_stamp()
                _set_aside_stale_log(self.path)
                if not self.path.exists():
                    self.path.touch(0o600)
                self._writer = connect(self.path, "rw")
                try:
                    migrations.check(self._writer, self.path)
                    if not migrations.version(self._writer) and integrity.witness(self.path).exists():
                        raise Broken(self.path, integrity.EMPTY)
                    self._writer.execute("PRAGMA journal_mode = WAL")
                    self._writer.execute(f"PRAGMA synchronous = {'FULL' if durable else 'OFF'}")
                    self._writer.execute("PRAGMA journal_size_limit = 16777216")
                    self._upgrade()
                    self._writer.execute("PRAGMA foreign_keys = ON")
                    # Otherwise each statement that changes over 16 pages makes a file for its own journal.
                    self._writer.execute("PRAGMA temp_store = MEMORY")
                    # It stays open to the end: closing any descriptor of the file drops SQLite's locks on it.
                    file = self._files.enter_context(self.path.open("rb"))
                    self._watch = integrity.FileWatch(self.path, file.fileno(), self._lock_file)
                    self._stamp()
                except BaseException:
                    self._writer.close()
                    raise
        except (OSError, sqlite3.Error, Unusable) as error:
            self._files.close()
            if isinstance(error, Broken):
                raise
            if integrity.is_damage(error) and integrity.witness(self.path).exists():
                raise Broken(self.path, integrity.DAMAGED) from None
            cause = error.strerror if isinstance(error, OSError) else error
            raise Unusable(f"Cannot use the database {self.path}: {cause}.") from None

    def _upgrade(self) -> None:
        if migrations.version(self._writer) == migrations.FORMAT:
            return
        if migrations.version(self._writer) and self.has_a_service():
            raise Unusable("an older `woo-sidecar serve` is still running on it. Restart that first")
        migrations.upgrade(self._writer, self.path)

    def companion(self, suffix: str) -> int:
        """A small file beside the database, open until the ledger closes."""
        descriptor = os.open(f"{self.path}.{suffix}", os.O_RDWR | os.O_CREAT, 0o600)
        self._files.callback(os.close, descriptor)
        return descriptor

    def become_the_service(self) -> None:
        try:
            fcntl.flock(self.companion("serve"), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Unusable(f"Another `woo-sidecar serve` is already running on {self.path}.") from None

    def has_a_service(self) -> bool:
        descriptor = self.companion("serve")
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        return False

    def skip_the_queue(self) -> None:
        """From now on this thread's writes take turns with all the others' together, however many wait."""
        self._local.queue = contextlib.nullcontext()

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        # SQLite's busy handler polls, and before 3.51.3 a checkpoint beside a write can corrupt the file.
        with getattr(self._local, "queue", self._queue), self._turn:
            if self._closed:
                raise sqlite3.OperationalError("the database is closed")
            fcntl.flock(self._lock_file, fcntl.LOCK_EX)
            try:
                yield
            finally:
                fcntl.flock(self._lock_file, fcntl.LOCK_UN)

    @contextlib.contextmanager
    def write(self) -> Iterator[Database]:
        """One synced transaction. Make no request inside it."""
        with self._locked():
            self._raise_if_broken(self._watch.changed())
            self._clear_stamp()
            try:
                self._writer.execute("BEGIN IMMEDIATE")
                yield self._writer
                self._writer.execute("COMMIT")
            except BaseException as error:
                self._writer.conn.rollback()
                self.note_damage(error)
                raise
            finally:
                self._stamp()
            self._raise_if_broken(self._watch.swapped())  # a commit to a file that has gone is no commit

    def _stamp(self) -> None:
        with contextlib.suppress(OSError):  # on a full disk, the commit gives the error
            self._watch.stamp()

    def _clear_stamp(self) -> None:
        with contextlib.suppress(OSError):
            integrity.clear_stamp(self._lock_file)

    def _raise_if_broken(self, how: str | None) -> None:
        self._broken = self._broken or how
        if self._broken:
            raise Broken(self.path, self._broken)

    def note_damage(self, error: BaseException) -> None:
        """If SQLite has met a bad page, commit nothing more."""
        if integrity.is_damage(error):
            self._broken = self._broken or self._watch.swapped() or integrity.DAMAGED

    def broken(self) -> Broken | None:
        """What is known to be wrong. It takes no lock, so it answers while a commit hangs."""
        how = self._broken or self._watch.swapped()
        return Broken(self.path, how) if how else None

    def check(self, *, pages: bool = False) -> None:
        """Raises Broken if it is. With `pages` it reads the whole file, beside any writer."""
        with self._locked():
            self._raise_if_broken(self._watch.changed())
        if pages:
            # A new connection, since an old one would check the pages that it remembers.
            with contextlib.closing(connect(self.path, "ro")) as db:
                self._raise_if_broken(integrity.DAMAGED if damaged(db) else None)

    def read(self) -> Database:
        """This thread's read-only connection, which waits for no writer and never checkpoints."""
        if not hasattr(self._local, "reader"):
            self._local.reader = connect(self.path, "ro")
        reader: Database = self._local.reader
        return reader

    def close_reader(self) -> None:
        """Close this thread's connection, if it has one. The next `read` opens another."""
        if reader := vars(self._local).pop("reader", None):
            reader.close()

    def close(self) -> None:
        if self._closed:
            return
        self._local = threading.local()
        with self._locked():
            if integrity.OVERWRITTEN in (self._broken, self._watch.changed()):
                self._close_without_the_log()
            else:
                self._clear_stamp()
                # Readers that are still open would leave the log behind, and the file alone incomplete.
                with contextlib.suppress(sqlite3.Error):
                    self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                self._writer.close()
            self._closed = True
        self._files.close()

    def _close_without_the_log(self) -> None:
        """The log belongs to the file that was overwritten. The last connection would play it onto the new one."""
        with contextlib.closing(connect(self.path, "ro")) as last:
            with contextlib.suppress(sqlite3.Error):
                migrations.version(last)
            self._writer.close()
        with contextlib.suppress(FileNotFoundError):
            _set_aside_log(self.path)


def damaged(db: Database) -> bool:
    try:
        return bool(db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok")
    except sqlite3.DatabaseError as error:
        if integrity.is_damage(error):
            return True
        raise


def copy(source: Path, target: Path) -> None:
    """A consistent copy, safe while the service runs."""
    with contextlib.closing(connect(source, "ro")) as reader:
        migrations.check(reader, source)
        migrations.snapshot(reader, target)
