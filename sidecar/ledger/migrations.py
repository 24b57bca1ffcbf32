"""The database's format version, and the steps from each released one to the next."""

import contextlib
import sqlite3
from importlib import resources
from pathlib import Path

from sqlite_utils import Database

APPLICATION_ID = 0x576F6F53  # "WooS"

# STEPS[0] is the SQL that takes format 1 to 2, and so on. schema.sql is always the newest format.
STEPS: list[str] = []


class Unusable(Exception):
    """The database cannot be used, for the reason given."""


def current() -> int:
    return len(STEPS) + 1


def version(db: Database) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def check(db: Database, path: Path) -> None:
    if sqlite3.sqlite_version_info < (3, 37):
        raise Unusable(f"this Python has SQLite {sqlite3.sqlite_version}, and 3.37 is the least that works")
    if db.table_names() and db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise Unusable(f"{path.name} belongs to another program")
    if version(db) > current():
        raise Unusable(
            f"a newer woo-sidecar wrote it (format {version(db)}, and this one reads up to {current()}). "
            "Upgrade woo-sidecar, or restore the backup made before that upgrade"
        )


def snapshot(db: Database, target: Path) -> None:
    target.touch(0o600)
    with contextlib.closing(sqlite3.connect(target)) as destination:
        db.conn.backup(destination)
        destination.execute("PRAGMA journal_mode = DELETE")  # one file, with nothing beside it
        if version(db):
            with destination:
                destination.execute("INSERT OR REPLACE INTO state VALUES ('is_copy', 'true')")  # see restores.py


def upgrade(db: Database, path: Path) -> None:
    found = version(db)
    if found == current():
        return
    if found:
        snapshot(db, path.with_name(f"{path.name}.format-{found}"))
    script = ";\n".join(STEPS[found - 1 :]) if found else (resources.files(__package__) / "schema.sql").read_text()
    plugin_meta = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {current()}"
    db.conn.executescript(f"BEGIN IMMEDIATE;\n{script};\n{plugin_meta}; COMMIT")
