"""Making a backup, and putting one back."""

import contextlib
import fcntl
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from sidecar import layout
from sidecar.ledger import database, migrations, state
from sidecar.ledger.database import Database, Unusable

_SCRATCH = ".backup-"


@contextlib.contextmanager
def _checked_copy(source: Path, folder: Path) -> Iterator[Path]:
    """A sound copy under a temporary name, so that a full disk or a crash spoils no other file."""
    if not source.is_file():
        raise Unusable(f"there is no {source}")
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=folder) as scratch:
        copy = Path(scratch, "copy.db")
        database.copy(source.resolve(), copy)
        with contextlib.closing(Database(copy, execute_plugins=False)) as db:
            if not migrations.version(db):
                raise Unusable(f"{source} is empty")
            if db.execute("PRAGMA integrity_check(1)").fetchone()[0] != "ok":
                raise Unusable(f"{source} is damaged")
        yield copy


def clear_leftovers(folder: Path) -> None:
    """Of backups that a crash cut short. A day is longer than any that is still being made."""
    for scratch in folder.glob(f"{_SCRATCH}*"):
        if time.time() - scratch.stat().st_mtime > 86400:
            shutil.rmtree(scratch)


def _put(copy: Path, target: Path) -> None:
    copy.replace(target)
    folder = os.open(target.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def _is_backup(path: Path) -> bool:
    uri = f"{path.resolve().as_uri()}?immutable=1"
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(uri, uri=True)) as connection:
        return bool(state.get(Database(connection, execute_plugins=False), "is_copy"))
    return False


def make(path: Path, target: Path) -> None:
    """Safe while the service runs. It replaces an earlier backup, and no other file."""
    if target.resolve() in (path, Path(f"{path}-wal"), Path(f"{path}-shm"), Path(f"{path}-journal")):
        raise Unusable(f"{target} is the database itself")
    if target.exists() and not _is_backup(target):
        raise Unusable(f"{target} is there already, and is not a backup")
    with _checked_copy(path, target.parent) as copy:
        _put(copy, target)


def _among_shops(path: Path) -> str:
    stop_file = path.with_name(layout.STOPPED)
    return f". To stop only this shop, run `touch {stop_file}`" if layout.is_among_shops(path.parent) else ""


def restore(backup: Path, path: Path, keep_as: Path) -> None:
    """The database that was there, which may be too damaged to open, is moved to `keep_as`."""
    with contextlib.ExitStack() as stack:
        serve, lock = (stack.enter_context(open(f"{path}.{name}", "a")) for name in ("serve", "lock"))
        try:
            fcntl.flock(serve, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Unusable("`woo-sidecar serve` is running. Stop it first" + _among_shops(path)) from None
        fcntl.flock(lock, fcntl.LOCK_EX)
        if keep_as.exists():
            raise Unusable(f"{keep_as} is in the way")
        copy = stack.enter_context(_checked_copy(backup, path.parent))
        for suffix in ("", "-wal", "-shm"):
            with contextlib.suppress(FileNotFoundError):
                Path(f"{path}{suffix}").replace(f"{keep_as}{suffix}")
        _put(copy, path)
