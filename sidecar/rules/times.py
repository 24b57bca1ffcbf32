"""Times and days as the shop's own clock shows them. They are for people: no key or fingerprint may hold one."""

from datetime import date, datetime, time, tzinfo

from sidecar.wording import Text, value


def local(at: float | datetime, zone: tzinfo) -> datetime:
    return at.astimezone(zone) if isinstance(at, datetime) else datetime.fromtimestamp(at, zone)


def midnight(day: date, zone: tzinfo) -> float:
    """When the day begins. Summer time makes some days 23 or 25 hours long, so never add 86,400 to this."""
    return datetime.combine(day, time(), zone).timestamp()


def day(at: float | datetime, zone: tzinfo) -> Text:
    there = local(at, zone)
    return value(f"{there.day} {there:%b %Y}", "day", there.date().isoformat())


def moment(at: float | datetime, zone: tzinfo, *, seconds: bool = False) -> Text:
    """Such as "4 Jan 2027, 14:05 CET". It names the zone, so it stays true when the shop changes its setting."""
    there = local(at, zone)
    name = there.tzname() or ""
    name = name if name[:1].isalpha() else f"UTC{name}"
    clock = f"{there:%H:%M:%S}" if seconds else f"{there:%H:%M}"
    return value(f"{day(there, zone)}, {clock} {name}", "moment", there.date().isoformat(), clock, name)
