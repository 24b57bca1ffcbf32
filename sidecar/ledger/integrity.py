"""Notices a database that is lost or damaged. SQLite would go on committing to a file that nobody can open again."""

import os
import sqlite3
import zlib
from pathlib import Path

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_STAMP_SIZE = 64
_HEAD_SIZE = 1 << 20  # it holds the root pages of the tables, which all work changes
DAMAGED, EMPTY = "is damaged", "is missing or empty, though the sidecar has run here before"
OVERWRITTEN, REPLACED = "was overwritten while in use", "was deleted or replaced while in use"
LOG_LOST = "lost its -wal file while in use"


class Broken(sqlite3.OperationalError):
    """Nothing can be committed until the owner steps in."""

    def __init__(self, path: Path, how: str) -> None:
        self.how = how
        restore = (
            "Stop the sidecar, put the latest backup back with `woo-sidecar backup --restore FILE`, and start it. "
            f"To start afresh instead, move {path.name} and {witness(path).name} out of that folder."
        )
        advice = "Restart the sidecar, which then saves what that file held." if how == LOG_LOST else restore
        super().__init__(f"The database {path} {how}, so no order is being looked after. {advice}")


def witness(path: Path) -> Path:
    return path.with_name(f"{path.name}.witness")


def is_damage(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE


def refuse_if_lost(path: Path) -> None:
    """Call before SQLite opens it, which would delete the log of an empty file."""
    if witness(path).exists() and not (path.exists() and path.stat().st_size):
        raise Broken(path, EMPTY)


class FileWatch:
    """Compares the files at the database's path with the ones that are open. Use it under the write lock.

    A copy over a file keeps its inode. So each writer leaves a stamp of the files in the lock file for the next.
    """

    def __init__(self, path: Path, database_file: int, lock_file: int) -> None:
        self._paths, self._database_file, self._lock_file = (str(path), f"{path}-wal"), database_file, lock_file
        self._modified_at, self._checksum = -1, 0
        self._opened = [os.stat(name) for name in self._paths]

    def swapped(self) -> str | None:
        for name, opened, how in zip(self._paths, self._opened, (REPLACED, LOG_LOST), strict=True):
            try:
                if not os.path.samestat(opened, os.stat(name)):
                    return how
            except (FileNotFoundError, NotADirectoryError):
                return how
        return None

    def changed(self) -> str | None:
        if how := self.swapped():
            return how
        if not (stamp := os.pread(self._lock_file, _STAMP_SIZE, 0).split()):
            return None
        checksum, log_size = self._measure()
        return OVERWRITTEN if checksum != int(stamp[0]) or log_size < int(stamp[1]) else None

    def stamp(self) -> None:
        os.pwrite(self._lock_file, (b"%d %d" % self._measure()).ljust(_STAMP_SIZE), 0)

    def _measure(self) -> tuple[int, int]:
        # A new date alone proves nothing: backup programs touch files.
        if (modified_at := os.fstat(self._database_file).st_mtime_ns) != self._modified_at:
            self._modified_at, self._checksum = modified_at, zlib.crc32(os.pread(self._database_file, _HEAD_SIZE, 0))
        return self._checksum, os.stat(self._paths[1]).st_size


def clear_stamp(lock_file: int) -> None:
    """Before the files change, so that a writer that is killed leaves no stale stamp."""
    os.pwrite(lock_file, b" " * _STAMP_SIZE, 0)
