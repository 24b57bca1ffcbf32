"""Notices a database that is lost or damaged. SQLite would go on committing to a file that nobody can open again.

Only what SQLite itself never does counts as a sign, so other programs may read, checkpoint and vacuum the database.
"""

import contextlib
import fcntl
import os
import sqlite3
from pathlib import Path
from typing import TextIO

from sidecar.wording import Text, say, sentences

# Translators: each completes "The database {path} {how}, so no order is being looked after."
DAMAGED = say("is damaged")
EMPTY = say("is missing or empty, though the sidecar has run here before")
OVERWRITTEN = say("was overwritten, and no longer fits its -wal file")
REPLACED = say("was deleted or replaced while in use")
LOG_LOST = say("lost its -wal file while in use")
_LASTING = (DAMAGED, OVERWRITTEN, REPLACED, LOG_LOST)

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

# From https://sqlite.org/fileformat2.html
_HEADER_SIZE = 100
_JOURNAL_MODE, _PAGE_COUNT, _SCHEMA_COOKIE = slice(18, 20), slice(28, 32), slice(40, 44)
_ROLLBACK_MODE, _WAL_MODE = b"\x01\x01", b"\x02\x02"
_LOG_MAGIC = b"\x37\x7f\x06"


class Broken(sqlite3.OperationalError):
    """Nothing can be committed until the owner steps in."""

    def __init__(self, path: Path, how: str) -> None:
        self.how = how
        if how == LOG_LOST:
            advice = say("Restart the sidecar, which then saves what that file held.")
        else:
            advice = say(
                "Stop the sidecar, put the latest backup back with `woo-sidecar backup --restore FILE`, and start it. "
                "To start afresh instead, move every {name}* file out of that folder.",
                name=path.name,
            )
        what = say("The database {path} {how}, so no order is being looked after.", path=str(path), how=how)
        super().__init__(sentences(what, advice))


def witness(path: Path) -> Path:
    """Shows that a database has run here, so that a missing one is not taken for a first start."""
    return path.with_name(f"{path.name}.witness")


def _log(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


def _has_content(path: Path) -> bool:
    try:
        return path.stat().st_size > 0
    except FileNotFoundError:
        return False


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0)
    return code & 0xFF in _DAMAGE or code == sqlite3.SQLITE_IOERR_SHORT_READ


class Notice:
    """A file beside the database that tells other processes what this one has found wrong with it.

    It counts while its writer holds a lock on it, so it cannot outlive the process.
    """

    def __init__(self, database: Path) -> None:
        self._database, self._path = database, database.with_name(f"{database.name}.failed")
        self._posted: TextIO | None = None

    def post(self, text: str) -> None:
        self.withdraw()
        with contextlib.suppress(OSError):  # the disk may be what has failed
            self._posted = os.fdopen(os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w")
            fcntl.flock(self._posted, fcntl.LOCK_SH)
            os.write(self._posted.fileno(), text.encode())

    def withdraw(self) -> None:
        if self._posted:
            self._posted.close()
            self._posted = None

    def read(self) -> str | None:
        try:
            with self._path.open() as file:
                text = file.read() or "the disk takes no writes"
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    return text
        except (FileNotFoundError, NotADirectoryError):
            return None
        # A restart does not cure this one: SQLite would play the old log onto the new contents.
        return text if text == OVERWRITTEN and _has_content(_log(self._database)) else None

    def remove_if_lapsed(self) -> None:
        if self.read() is None:
            self._path.unlink(missing_ok=True)


def refuse_if_lost(path: Path) -> None:
    """Call before SQLite opens the database, since it would delete the log of an empty file."""
    posted = Notice(path).read()
    if how := next((how for how in _LASTING if how == posted), None):
        raise Broken(path, how)
    if witness(path).exists() and not _has_content(path):
        raise Broken(path, EMPTY)


def failing(path: Path) -> str | None:
    """Why the running service cannot store webhooks, if it cannot."""
    return Notice(path).read()


def takes_no_changes(cause: str) -> Text:
    return say("Webhooks are refused, because the database takes no changes: {cause}.", cause=cause)


def is_backup_beside_a_log(path: Path, file: int) -> bool:
    """A backup has no log, so one beside it belongs to the database that the backup was copied over."""
    return os.pread(file, _HEADER_SIZE, 0)[_JOURNAL_MODE] == _ROLLBACK_MODE and _has_content(_log(path))


class FileWatch:
    """Compares the files at the database's path with the ones that are open. It needs no lock."""

    def __init__(self, path: Path, database_file: int, log_file: int) -> None:
        self._database_file, self._log_file = database_file, log_file
        self._opened = [(path, os.fstat(database_file), REPLACED), (_log(path), os.fstat(log_file), LOG_LOST)]
        self._progress = b""
        # A power cut can leave a log with no header, which SQLite ignores until it next writes.
        self._sound_log_starts = {b"", _LOG_MAGIC, self._log_start()}
        self._went_back()

    def problem(self) -> str | None:
        for path, opened, how in self._opened:
            try:
                if not os.path.samestat(opened, os.stat(path)):
                    return how
            except (FileNotFoundError, NotADirectoryError):
                return how
        if self._went_back():
            return OVERWRITTEN
        # A checkpoint may empty the log. If anything else does, SQLite's next commit leaves a hole for the header.
        return None if self._log_start() in self._sound_log_starts else DAMAGED

    def _log_start(self) -> bytes:
        return os.pread(self._log_file, len(_LOG_MAGIC), 0)

    def _went_back(self) -> bool:
        """A copy over the file keeps its inode, so this goes by the header.

        While we are connected the file stays in WAL mode. It only grows, except by a VACUUM, which raises the
        schema cookie. So the cookie and the page count, read as one number, never go down.
        """
        before = self._progress
        header = os.pread(self._database_file, _HEADER_SIZE, 0)
        self._progress = now = header[_SCHEMA_COOKIE] + header[_PAGE_COUNT]
        return header[_JOURNAL_MODE] != _WAL_MODE or now < before
