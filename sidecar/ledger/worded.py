"""Keeps a Text's wording in the database, so that it can be shown in any language later.

In a column it is a BLOB of JSON, so no text from outside can pass for one. Such a column has the type ANY.
"""

import sqlite3
from collections.abc import Callable
from operator import attrgetter
from typing import Any, TypeVar

import msgspec

from sidecar.wording import Text, restore

T = TypeVar("T")
encode = msgspec.json.Encoder(enc_hook=attrgetter("form")).encode
sqlite3.register_adapter(Text, encode)


def decoder(kind: type[T]) -> Callable[[str], T]:
    """For JSON that `encode` made. Fields of the type Text get their wording back."""
    return msgspec.json.Decoder(kind, dec_hook=lambda _, form: restore(form)).decode


def row_with_texts(_: sqlite3.Cursor, row: tuple[Any, ...]) -> tuple[Any, ...]:
    if bytes not in map(type, row):
        return row
    return tuple(restore(msgspec.json.decode(cell)) if type(cell) is bytes else cell for cell in row)
