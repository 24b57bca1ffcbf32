"""Dates, spans and lists as each language writes them, from Babel's copy of the Unicode locale data."""

import functools
import math
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

from babel import Locale, dates, lists, numbers

from sidecar.language.numbers import NumberFormat

_SECONDS = dict(dates.TIMEDELTA_UNITS)


@functools.cache
def _locale(code: str) -> Locale:
    return Locale.parse(code.replace("-", "_"))


def usual_numbers(code: str) -> NumberFormat:
    return NumberFormat(numbers.get_decimal_symbol(_locale(code)), numbers.get_group_symbol(_locale(code)))


def _date(skeleton: str) -> Callable[[str, str], str]:
    def write(code: str, day: str) -> str:
        patterns = _locale(code).datetime_skeletons
        pattern = patterns.get(skeleton) or patterns[dates.match_skeleton(skeleton, patterns)]
        return dates.format_date(date.fromisoformat(day), pattern, _locale(code))

    return write


_day = _date("yMMMd")


def _span(code: str, count: int, unit: Any, *, relative: bool = False) -> str:
    seconds = count * _SECONDS[unit]
    return dates.format_timedelta(seconds, unit, threshold=math.inf, add_direction=relative, locale=_locale(code))


# By the tag of a `wording.value`. Each takes the language's code and that value's parts.
WRITERS: dict[str, Callable[..., str]] = {
    "day": _day,
    "day_of_year": _date("MMMd"),
    "month": _date("yMMMM"),
    "month_name": _date("MMM"),
    "moment": lambda code, day, clock, zone: f"{_day(code, day)}, {clock} {zone}",
    "span": _span,
    "relative": functools.partial(_span, relative=True),
    "percent": lambda code, percent: numbers.format_percent(
        Decimal(percent) / 100, locale=_locale(code), decimal_quantization=False
    ),
    "listing": lambda code, *items: lists.format_list(items, locale=_locale(code)),
}
