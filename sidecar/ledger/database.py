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

from sidecar.ledger import integrity, migrations, worded
from sidecar.ledger.integrity import Broken
from sidecar.ledger.migrations import Unusable

__all__ = ["Broken", "Database", "Ledger", "Unusable", "portions"]

_BUSY_SECONDS = 2  # only a foreign program can be holding SQLite's own lock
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
    connection.row_factory = worded.row_with_texts
    return Database(connection, execute_plugins=False)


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
        self._data_version = 0
        self._broken: str | None = None  # how; it stays so until the next start
        self.failing = ""  # why webhooks cannot be stored just now, as on a full disk
        self._notice, self._noticing = integrity.Notice(self.path), threading.Lock()
        self._files.callback(self._notice.withdraw)
        try:
            self._lock_file = self.companion("lock")
            with self._locked():
                self._open(durable)
        except (OSError, sqlite3.Error, Unusable) as error:
            self._files.close()
            if isinstance(error, Broken):
                raise
            if integrity.is_damage(error) and integrity.witness(self.path).exists():
                raise Broken(self.path, integrity.DAMAGED) from None
            cause = error.strerror if isinstance(error, OSError) else error
            raise Unusable(f"Cannot use the database {self.path}: {cause}.") from None

    def _open(self, durable: bool) -> None:
        integrity.refuse_if_lost(self.path)
        self._notice.remove_if_lapsed()
        # It stays open to the end: closing any descriptor of the file drops SQLite's locks on it.
        file = self._keep_open(str(self.path))
        if integrity.is_backup_beside_a_log(self.path, file):
            self._note_broken(integrity.OVERWRITTEN)
            raise Broken(self.path, integrity.OVERWRITTEN)
        self._writer = connect(self.path, "rw")
        try:
            migrations.check(self._writer, self.path)
            if not migrations.version(self._writer) and integrity.witness(self.path).exists():
                raise Broken(self.path, integrity.EMPTY)
            self._writer.execute(f"PRAGMA synchronous = {'FULL' if durable else 'OFF'}")
            self._writer.execute("PRAGMA journal_mode = WAL")
            self._writer.execute("PRAGMA journal_size_limit = 16777216")
            self._upgrade()
            self._writer.execute("PRAGMA foreign_keys = ON")
            # Otherwise each statement that changes over 16 pages makes a file for its own journal.
            self._writer.execute("PRAGMA temp_store = MEMORY")
            self._watch = integrity.FileWatch(self.path, file, self._keep_open(f"{self.path}-wal"))
        except BaseException:
            self._writer.close()
            raise

    def _upgrade(self) -> None:
        if migrations.version(self._writer) == migrations.FORMAT:
            return
        if migrations.version(self._writer) and self.has_a_service():
            raise Unusable("an older `woo-sidecar serve` is still running on it. Restart that first")
        migrations.upgrade(self._writer, self.path)

    def companion(self, suffix: str) -> int:
        """A small file beside the database, open until the ledger closes."""
        return self._keep_open(f"{self.path}.{suffix}")

    def _keep_open(self, name: str) -> int:
        descriptor = os.open(name, os.O_RDWR | os.O_CREAT, 0o600)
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
            self._raise_if_broken()
            try:
                self._writer.execute("BEGIN IMMEDIATE")
                yield self._writer
                self._writer.execute("COMMIT")
            except BaseException as error:
                self._writer.conn.rollback()
                self.note_damage(error)
                raise
            self._raise_if_broken()  # a commit to a file that has gone is no commit

    def written_by_others(self) -> bool:
        """Whether another process has committed since this was last asked."""
        with self._locked():
            before, self._data_version = self._data_version, self._writer.execute("PRAGMA data_version").fetchone()[0]
            self._writer.execute("PRAGMA shrink_memory")  # or each of many shops would keep 2 MB of cache
        return bool(before != self._data_version)

    def note_failing(self, cause: str) -> None:
        """Tell `status` and `doctor` why webhooks cannot be stored, or with "" that they can again."""
        with self._noticing:
            changed, self.failing = cause != self.failing, cause
            if not changed or self._broken or self._closed:
                return
            if cause:
                self._notice.post(cause)
            else:
                self._notice.withdraw()

    def _note_broken(self, how: str) -> None:
        with self._noticing:
            if not (self._broken or self._closed):
                self._broken = how
                self._notice.post(how)

    def note_damage(self, error: BaseException) -> None:
        """If SQLite has met a bad page, commit nothing more."""
        if integrity.is_damage(error) and not self.broken():
            self._note_broken(integrity.DAMAGED)

    def broken(self) -> Broken | None:
        """What is known to be wrong. It does not wait for the write lock, so it answers while a commit hangs."""
        if not (self._broken or self._closed) and (how := self._watch.problem()):
            self._note_broken(how)
        return Broken(self.path, self._broken) if self._broken else None

    def _raise_if_broken(self) -> None:
        if broken := self.broken():
            raise broken

    def check(self, *, pages: bool = False) -> None:
        """Raises Broken if it is. With `pages` it reads the whole file, beside any writer."""
        self._raise_if_broken()
        if pages:
            # A new connection, since an old one would check the pages that it remembers.
            with contextlib.closing(connect(self.path, "ro")) as db:
                if damaged(db):
                    self._note_broken(integrity.DAMAGED)
            self._raise_if_broken()

    def read(self) -> Database:
        """This thread's read-only connection, which waits for no writer and never checkpoints."""
        if not hasattr(self._local, "reader"):
            self._local.reader = connect(self.path, "ro")
            # Each commit makes a reader's cache stale, so the usual 2 MB for every thread would buy little.
            self._local.reader.execute(migrations.SMALL_CACHE)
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
            broken = self.broken()
            self._closed = True
            if broken and broken.how in (integrity.OVERWRITTEN, integrity.DAMAGED):
                self._close_without_a_checkpoint()
            else:
                # Readers that are still open would leave the log behind, and the file alone incomplete.
                with contextlib.suppress(sqlite3.Error):
                    self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                self._writer.close()
        self._files.close()

    def _close_without_a_checkpoint(self) -> None:
        """Leave both files as they are. The last connection to close would merge them, unless it is read-only."""
        with contextlib.closing(connect(self.path, "ro")) as last:
            with contextlib.suppress(sqlite3.Error):
                migrations.version(last)
            self._writer.close()


def damaged(db: Database) -> bool:
    try:
        return bool(db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok")
    except sqlite3.DatabaseError as error:
        if integrity.is_damage(error):
            return True
        raise


def copy(source: Path, target: Path) -> None:
    """A consistent copy, safe while the service runs."""
    integrity.refuse_if_lost(source)
    with contextlib.closing(connect(source, "ro")) as reader:
        migrations.check(reader, source)
        reader.execute(migrations.SMALL_CACHE)  # each page is read once
        migrations.snapshot(reader, target)
