"""A statement's period, as people ask for it and name it."""

import calendar
import re
from datetime import date, timedelta, tzinfo

from sidecar.gateways.movements import Period
from sidecar.rules import times
from sidecar.wording import Text, say

MOST_DAYS = 366
_EARLIEST = date(2000, 1, 1)


class BadPeriod(Exception):
    """Says what to give instead."""


def asked_for(now: float, zone: tzinfo, *, month: str = "", since: str = "", until: str = "") -> Period:
    """With nothing given, last month. With no `until`, up to today."""
    today = times.local(now, zone).date()
    if month and (since or until):
        raise BadPeriod(say("Give a month, or a first and a last day, but not both."))
    if until and not since:
        raise BadPeriod(say("Give the first day too."))
    if since:
        first, last = _day(since), _day(until) if until else today
    else:
        first = _month(month) if month else (today.replace(day=1) - timedelta(1)).replace(day=1)
        last = _end_of_month(first)
    if not _EARLIEST <= first <= today:
        raise BadPeriod(say("The period must begin between {day} and today.", day=_EARLIEST.isoformat()))
    if last < first:
        raise BadPeriod(say("The period ends before it begins."))
    if (last - first).days >= MOST_DAYS:
        raise BadPeriod(say("A statement covers at most {days} days.", days=MOST_DAYS))
    return Period(first, last, zone)


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BadPeriod(say("Write each date as year-month-day, such as 2027-01-31.")) from None


def _month(text: str) -> date:
    if not (found := re.fullmatch(r"([1-9]\d{3})-(0?[1-9]|1[0-2])", text, re.ASCII)):
        raise BadPeriod(say("Write the month as year-month, such as 2026-12."))
    return date(int(found[1]), int(found[2]), 1)


def _end_of_month(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


def is_month(days: Period) -> bool:
    return days.first.day == 1 and days.last == _end_of_month(days.first)


def name(days: Period) -> Text:
    if is_month(days):
        return times.month(days.first)
    first, last = times.on(days.first), times.on(days.last)
    return first if days.first == days.last else say("{first_day} to {last_day}", first_day=first, last_day=last)
