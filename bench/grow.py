"""Makes a large database out of a small one that the sidecar wrote, by copying its rows under new ids."""

import contextlib
import hashlib
import sqlite3
from pathlib import Path

from bench.shop import DAY

_AGE = 60 * DAY  # of the oldest copy; within keep_days
_TABLES = (
    "orders", "balances", "holds", "payments", "payment_refs", "seen_orders", "order_refs",
    "actions", "cases", "history", "events",
)  # fmt: skip
_SHIFT = "{} + copy * 1000000"
_SCATTER = "scatter({}, copy)"
_CHANGED = {
    **dict.fromkeys(("INTEGER id", "INTEGER ref", "INTEGER seq", "INTEGER order_ref", "INTEGER order_id"), _SHIFT),
    **dict.fromkeys(("INTEGER action_id", "TEXT number"), _SHIFT),
    **dict.fromkeys(("TEXT id", "TEXT ref", "TEXT payment_id", "TEXT subject"), _SCATTER),
    "seen_orders.look": "NULL",
    "cases.state": "'closed'",
    "cases.closed_at": "opened_at - age",
    "payments.snapshot": "replace(snapshot, id, scatter(id, copy))",
}


def _scatter(name: str, copy: int) -> str:
    """Random ids spread over the whole of an index, which is the worst case."""
    prefix = name[: name.find("_") + 1] or name[: name.find(":") + 1]
    return name and prefix + hashlib.blake2s(f"{name} {copy}".encode(), digest_size=12).hexdigest()


def _copied(table: str, name: str, kind: str) -> str:
    usual = "{} - age" if name.endswith("_at") or name == "at" else "{}"
    return _CHANGED.get(f"{table}.{name}", _CHANGED.get(f"{kind} {name}", usual)).format(name)


def grow(path: Path, times: int) -> None:
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.create_function("scatter", 2, _scatter)
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -1000000; CREATE TEMP TABLE copies(copy, age)")
        db.executemany("INSERT INTO copies VALUES (?, ?)", ((n, _AGE * (1 - n / times)) for n in range(1, times)))
        triggers = dict(db.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'"))
        for name in triggers:  # the copies' work is done
            db.execute(f"DROP TRIGGER {name}")
        for table in _TABLES:
            columns = db.execute("SELECT name, type FROM pragma_table_info(?)", [table]).fetchall()
            values = ", ".join(_copied(table, *column) for column in columns)
            db.execute(f"CREATE TEMP TABLE seed AS SELECT * FROM {table}")
            db.execute(f"INSERT INTO {table} SELECT {values} FROM copies CROSS JOIN seed")
            db.execute("DROP TABLE seed")
        for sql in triggers.values():
            db.execute(sql)
        db.commit()
        db.execute("PRAGMA journal_mode = WAL")
