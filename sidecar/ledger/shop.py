"""What the store last said of itself: its name, its address, its time zone and its language."""

from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from msgspec import Struct, json

from sidecar.language.numbers import NumberFormat
from sidecar.ledger import state
from sidecar.ledger.database import Database

_TEXTS: tuple[state.Text, ...] = ("shop_name", "shop_url", "shop_home", "time_zone")


class Profile(Struct, frozen=True):
    name: str = ""
    url: str = ""  # WordPress's own address
    home: str = ""  # the shop's, which differs on /wp installs
    time_zone: str = ""  # such as Europe/Berlin, or "" where the shop has chosen a plain offset
    utc_offset: float = 0  # in seconds, at the time of asking


class Locale(Struct, frozen=True):
    language: str = ""  # as WordPress names it, such as de_DE
    numbers: NumberFormat | None = None


def profile(db: Database) -> Profile | None:
    """None until the store has been asked."""
    if (offset := state.get(db, "utc_offset")) is None:
        return None
    name, url, home, time_zone = (state.get(db, key) or "" for key in _TEXTS)
    return Profile(name, url, home, time_zone, offset)


def save(db: Database, found: Profile) -> None:
    for key, value in zip(_TEXTS, (found.name, found.url, found.home, found.time_zone), strict=True):
        state.put(db, key, value)
    state.put(db, "utc_offset", found.utc_offset)


def locale(db: Database) -> Locale | None:
    """None until the store has been asked."""
    saved = state.get(db, "locale")
    return json.decode(saved, type=Locale) if saved else None


def save_locale(db: Database, found: Locale) -> None:
    state.put(db, "locale", json.encode(found).decode())


def zone(db: Database) -> tzinfo:
    """UTC until the store has told its own."""
    try:
        return ZoneInfo(state.get(db, "time_zone") or "")
    except (KeyError, ValueError, OSError):  # a plain offset, or a name that this machine does not know
        return timezone(timedelta(seconds=state.get(db, "utc_offset", 0)))
