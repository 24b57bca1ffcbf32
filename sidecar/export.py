"""CSV that is safe to open in a spreadsheet, and JSON. Both come a line at a time, so any length fits in memory."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal

import msgspec

from sidecar.wording import english


def _cell(value: object, decimal_mark: str) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}".replace(".", decimal_mark)
    text = "" if value is None else str(value)
    is_formula = isinstance(value, str) and (text.lstrip()[:1] in tuple("=+-@") or text[:1] in ("\t", "\r", "\n"))
    return '"' + ("'" if is_formula else "") + text.replace('"', '""') + '"'


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]], *, decimal_comma: bool = False) -> Iterator[str]:
    """All but Decimals are quoted, so a spreadsheet that splits elsewhere finds no new formula.

    Where the decimal mark is a comma, spreadsheets expect semicolons between cells.
    """
    mark, separator = ",;" if decimal_comma else ".,"
    for row in itertools.chain([header], rows):
        yield separator.join(_cell(value, mark) for value in row) + "\r\n"


def to_json(head: Mapping[str, object], lists: Mapping[str, Iterable[object]]) -> Iterator[str]:
    """One object, with the keys of both."""
    yield "{\n" + ",\n".join(
        f'  "{key}": {msgspec.json.encode(value, enc_hook=english).decode()}' for key, value in head.items()
    )
    for key, items in lists.items():
        yield f',\n  "{key}": ['
        for number, item in enumerate(items):
            yield f"{',' if number else ''}\n    {msgspec.json.encode(item, enc_hook=english).decode()}"
        yield "\n  ]"
    yield "\n}\n"
