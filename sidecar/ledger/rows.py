"""Rows as typed records."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from sidecar.ledger import worded
from sidecar.ledger.database import Database

T = TypeVar("T")
IN = "IN (SELECT value FROM json_each(?))"  # takes `listed(...)`, so one statement serves any length


def stream(db: Database, kind: type[T], sql: str, *parameters: Any) -> Iterator[T]:
    cursor = db.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    return (msgspec.convert(dict(zip(names, row, strict=True)), kind, strict=False) for row in cursor)


def fetch(db: Database, kind: type[T], sql: str, *parameters: Any) -> list[T]:
    return list(stream(db, kind, sql, *parameters))


def column(db: Database, sql: str, *parameters: Any) -> list[Any]:
    return [row[0] for row in db.execute(sql, parameters).fetchall()]


def encode(value: object) -> str:
    return worded.encode(value).decode()


def listed(values: Iterable[object]) -> str:
    return encode(list(values))
