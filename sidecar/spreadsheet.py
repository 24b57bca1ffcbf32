"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import itertools
from collections.abc import Iterable, Iterator, Sequence


def _cell(value: object) -> object:
    is_formula = isinstance(value, str) and (value.lstrip()[:1] in tuple("=+-@") or value[:1] in ("\t", "\r", "\n"))
    return f"'{value}" if is_formula else value


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """A line at a time. Every cell is quoted, so a spreadsheet that splits on semicolons finds no new one."""
    for row in itertools.chain([header], rows):
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(map(_cell, row))
        yield line.getvalue()
