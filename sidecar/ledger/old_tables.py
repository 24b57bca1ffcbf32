"""While a database is upgraded, each of its former tables is `old_NAME`, beside the new ones of schema.sql."""

from collections.abc import Mapping

from sqlite_utils import Database


def set_aside(db: Database) -> list[str]:
    """Free every name for schema.sql. Gives the names that the tables had."""
    for kind in ("trigger", "view", "index"):
        sql = "SELECT name FROM sqlite_schema WHERE type = ? AND sql IS NOT NULL AND name NOT GLOB '*sqlite_*'"
        for (name,) in db.execute(sql, [kind]).fetchall():
            db.execute(f"DROP {kind} {name}")
    tables = [name for name in db.table_names() if "sqlite_" not in name]
    for table in tables:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    return tables


def copy(db: Database, table: str, renamed: Mapping[str, str] = {}, where: str = "true") -> None:
    """Copy the rows by their columns' names. A column that is new gets its default."""
    new_names = {old: renamed.get(old, old) for old in db[f"old_{table}"].columns_dict}
    shared = {old: new for old, new in new_names.items() if new in db[table].columns_dict}
    db.execute(
        f"INSERT INTO {table} ({', '.join(shared.values())}) SELECT {', '.join(shared)} FROM old_{table} WHERE {where}"
    )
    # The ids of pruned rows stay used: a case's number may be in an old alert.
    db.execute("DELETE FROM sqlite_sequence WHERE name = ?", [table])
    db.execute("UPDATE sqlite_sequence SET name = ? WHERE name = ?", [table, f"old_{table}"])
