"""A list that may be too long for memory, in a temporary file that has no name and ends with the process."""

import sqlite3
from collections.abc import Iterator
from operator import attrgetter
from typing import Generic, TypeVar

import msgspec

from sidecar.wording import restore

_Item = TypeVar("_Item")
_encode = msgspec.msgpack.Encoder(enc_hook=attrgetter("form")).encode


class Spool(Generic[_Item]):
    """Gives its items by their keys, and those of one key as they were added. A Text field keeps its wording."""

    def __init__(self, kind: type[_Item]) -> None:
        self._decoder, self._count = msgspec.msgpack.Decoder(kind, dec_hook=lambda _, form: restore(form)), 0
        self._db = sqlite3.connect("")
        self._db.execute("CREATE TABLE items (key REAL, item BLOB)")

    def add(self, key: float, item: _Item) -> None:
        self._db.execute("INSERT INTO items VALUES (?, ?)", (key, _encode(item)))
        self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[_Item]:
        return (self._decoder.decode(row[0]) for row in self._db.execute("SELECT item FROM items ORDER BY key, rowid"))

    def close(self) -> None:
        self._db.close()
