"""CSV that is safe to open in a spreadsheet."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal


def _cell(value: object, decimal_mark: str) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}".replace(".", decimal_mark)
    text = "" if value is None else str(value)
    is_formula = isinstance(value, str) and (text.lstrip()[:1] in tuple("=+-@") or text[:1] in ("\t", "\r", "\n"))
    return '"' + ("'" if is_formula else "") + text.replace('"', '""') + '"'


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]], *, decimal_comma: bool = False) -> Iterator[str]:
    """A line at a time. All but Decimals are quoted, so a spreadsheet that splits elsewhere finds no new formula.

    Where the decimal mark is a comma, spreadsheets expect semicolons between cells.
    """
    mark, separator = ",;" if decimal_comma else ".,"
    for row in itertools.chain([header], rows):
        yield separator.join(_cell(value, mark) for value in row) + "\r\n"
