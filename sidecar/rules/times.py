"""Times and days as the shop's own clock shows them. They are for people: no key or fingerprint may hold one."""

from datetime import date, datetime, time, tzinfo

from sidecar.wording import Text, say, value


def local(at: float | datetime, zone: tzinfo) -> datetime:
    return at.astimezone(zone) if isinstance(at, datetime) else datetime.fromtimestamp(at, zone)


def midnight(day: date, zone: tzinfo) -> float:
    """When the day begins. Summer time makes some days 23 or 25 hours long, so never add 86,400 to this."""
    return datetime.combine(day, time(), zone).timestamp()


def day(at: float | datetime, zone: tzinfo) -> Text:
    return on(local(at, zone).date())


def moment(at: float | datetime, zone: tzinfo, *, seconds: bool = False) -> Text:
    """Such as "4 Jan 2027, 14:05 CET". It names the zone, so it stays true when the shop changes its setting."""
    there = local(at, zone)
    name = there.tzname() or ""
    name = name if name[:1].isalpha() else f"UTC{name}"
    clock = f"{there:%H:%M:%S}" if seconds else f"{there:%H:%M}"
    return value(f"{day(there, zone)}, {clock} {name}", "moment", there.date().isoformat(), clock, name)


def on(when: date) -> Text:
    """Such as "4 Jan 2027"."""
    return value(f"{when.day} {when:%b %Y}", "day", when.isoformat())


def day_of_year(when: date) -> Text:
    """Such as "4 Jan"."""
    return value(f"{when.day} {when:%b}", "day_of_year", when.isoformat())


def month(when: date) -> Text:
    """Such as "January 2027"."""
    return value(f"{when:%B %Y}", "month", f"{when:%Y-%m-%d}")


def month_name(when: date) -> Text:
    """Such as "Jan"."""
    return value(f"{when:%b}", "month_name", f"{when:%Y-%m-%d}")


def span(seconds: float) -> Text:
    """Such as "3 hours". Rounded down, so that a deadline never seems further off than it is."""
    count, unit = _in_units(seconds)
    return value(f"{count} {unit}{'' if count == 1 else 's'}", "span", count, unit)


def relative(seconds: float) -> Text:
    """From now: "in 3 hours", or for a negative number "3 hours ago". Rounded as `span` is."""
    if abs(seconds) < 60:
        return say("in a moment") if seconds > 0 else say("just now")
    (count, unit), length = _in_units(abs(seconds)), span(abs(seconds))
    if seconds > 0:
        return value(f"in {length}", "relative", count, unit)
    return value(f"{length} ago", "relative", -count, unit)


def _in_units(seconds: float) -> tuple[int, str]:
    for size, unit in ((86400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= 2 * size:
            return int(seconds // size), unit
    return int(max(0, seconds)), "second"
