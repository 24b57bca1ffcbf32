"""SQLite replays any -wal file that lies beside a database, even one left by the database that was there before."""

from pathlib import Path

_ROLLBACK_MODE = b"\x01\x01"  # bytes 18 and 19 of a backup; a database in use has 2 there


def set_aside(path: Path) -> None:
    """Call under the lock and before connecting. A backup never has a log, so one beside it is another's."""
    log = Path(f"{path}-wal")
    if not (log.exists() and path.exists()):
        return
    with path.open("rb") as file:
        is_backup = file.read(20)[18:] == _ROLLBACK_MODE
    if is_backup:
        log.replace(f"{path}-wal.stale")
        Path(f"{path}-shm").unlink(missing_ok=True)
