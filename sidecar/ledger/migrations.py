"""The database's format, and the step that brings an older file up to it."""

import contextlib
import sqlite3
from importlib import resources
from pathlib import Path

from sqlite_utils import Database, Migrations

from sidecar.ledger import format_1, format_2, old_tables

APPLICATION_ID = 0x576F6F53  # "WooS"
FORMAT = 3  # kept in user_version, which every release reads, so an older one refuses a newer file
STEPS = Migrations("woo-sidecar")


class Unusable(Exception):
    """The database cannot be used, for the reason given."""


@STEPS(name=f"format_{FORMAT}")
def rebuild(db: Database) -> None:
    """A new database and an upgraded one both get their tables from schema.sql, so they cannot differ."""
    tables = old_tables.set_aside(db)
    db.executescript((resources.files(__package__) / "schema.sql").read_text())
    if version(db) == 1:
        format_1.carry_over(db, tables)
    else:
        for table in tables:
            old_tables.copy(db, table)
    if version(db) in (1, 2):
        format_2.convert(db)
    for table in tables:
        db.execute(f"DROP TABLE old_{table}")


def version(db: Database) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def check(db: Database, path: Path) -> None:
    if db.table_names() and db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise Unusable(f"{path.name} belongs to another program")
    if version(db) > FORMAT:
        raise Unusable(
            f"a newer woo-sidecar wrote it (format {version(db)}, and this one reads up to {FORMAT}). "
            "Upgrade woo-sidecar, or restore the backup made before that upgrade"
        )


def snapshot(db: Database, target: Path) -> None:
    # A copy that a crash cut short may have left a journal, which SQLite would play onto this one.
    Path(f"{target}-journal").unlink(missing_ok=True)
    target.unlink(missing_ok=True)
    target.touch(0o600)
    with contextlib.closing(sqlite3.connect(target)) as destination:
        db.conn.backup(destination)
        destination.execute("PRAGMA journal_mode = DELETE")  # one file, with nothing beside it
        if version(db):
            with destination:
                destination.execute("INSERT OR REPLACE INTO state VALUES ('is_copy', 1)")  # see restores.py


def upgrade(db: Database, path: Path) -> None:
    """Call under the write lock, with foreign keys off."""
    if found := version(db):
        snapshot(db, path.with_name(f"{path.name}.format-{found}"))
    # Migrations would commit its own table and each step apart. Inside our transaction they are savepoints.
    db.execute("BEGIN IMMEDIATE")
    STEPS.apply(db)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT}")
    db.execute("COMMIT")
