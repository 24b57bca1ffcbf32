"""The database's format, and how an older file is brought up to it.

An upgrade renames every table to `old_NAME`, and runs one step for each format since the file's own. A step alters the
`old_` tables until they have the next format's columns and values. Then the tables of schema.sql are made, and the rows
are copied into them by column name. So no step needs a copy of any schema, and none changes when schema.sql does.

To add a format, raise FORMAT and add a module for the outgoing format to _CONVERSIONS. Its step may leave out a new
column that has a default, a new table that starts empty, and whatever is dropped. Steps are frozen: they import
nothing from outside this package, because the rest of the program only knows the newest format.
"""

import contextlib
import sqlite3
from importlib import resources
from pathlib import Path

from sqlite_utils import Database, Migrations

from sidecar.ledger.migrations import format_1, format_2, format_3

APPLICATION_ID = 0x576F6F53  # "WooS"
SMALL_CACHE = "PRAGMA cache_size = -256"  # in KiB, for SQLite's usual 2,000
FORMAT = 4  # kept in user_version, which every release reads, so an older one refuses a newer file
STEPS = Migrations("woo-sidecar")
_CONVERSIONS = {1: format_1.convert, 2: format_2.convert, 3: format_3.convert}  # each from that format to the next


class Unusable(Exception):
    """The database cannot be used, for the reason given."""


@STEPS(name=f"format_{FORMAT}")
def rebuild(db: Database) -> None:
    """A new database and an upgraded one both get their tables from schema.sql, so they cannot differ."""
    if version(db):
        convert(db, until=FORMAT)
    old_tables = _own(db, "table")
    db.executescript((resources.files("sidecar.ledger") / "schema.sql").read_text())
    for old in old_tables:
        if db[table := old.removeprefix("old_")].exists():
            _copy_rows(db, old, table)
    for old in old_tables:
        db.execute(f"DROP TABLE {old}")


def convert(db: Database, until: int) -> None:
    """Rename the tables to `old_NAME`, and give them the columns and values of that format."""
    _set_tables_aside(db)
    # The old constraints would refuse new values. Those of schema.sql check every row when it is copied.
    db.execute("PRAGMA ignore_check_constraints = ON")
    for number in range(version(db), until):
        _CONVERSIONS[number](db)
    db.execute("PRAGMA ignore_check_constraints = OFF")


def _own(db: Database, kind: str) -> list[str]:
    """Leaves out what belongs to SQLite, and to tools such as sqlite-utils and Litestream, which start with "_"."""
    sql = """SELECT name FROM sqlite_schema
             WHERE type = ? AND sql IS NOT NULL AND name NOT GLOB 'sqlite_*' AND tbl_name NOT GLOB '_*'"""
    return [name for (name,) in db.execute(sql, [kind]).fetchall()]


def _set_tables_aside(db: Database) -> None:
    """Free every name for schema.sql."""
    for kind in ("trigger", "view", "index"):
        for name in _own(db, kind):
            db.execute(f"DROP {kind} {name}")
    for table in _own(db, "table"):
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")


def _copy_rows(db: Database, old: str, new: str) -> None:
    columns = ", ".join(column for column in db[old].columns_dict if column in db[new].columns_dict)
    db.execute(f"INSERT INTO {new} ({columns}) SELECT {columns} FROM {old}")
    # The ids of pruned rows stay used: a case's number may be in an old alert.
    db.execute("DELETE FROM sqlite_sequence WHERE name = ?", [new])
    db.execute("UPDATE sqlite_sequence SET name = ? WHERE name = ?", [new, old])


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
        destination.execute(SMALL_CACHE)  # each page is written once
        db.conn.backup(destination)
        destination.execute("PRAGMA journal_mode = DELETE")  # one file, with nothing beside it
        if version(db):
            with destination:
                destination.execute("INSERT OR REPLACE INTO state VALUES ('is_copy', 1)")  # see ops/gaps.py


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
