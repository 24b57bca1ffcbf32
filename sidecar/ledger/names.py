"""Reads what a person has typed: an amount, or an order number or an id in any letter case."""

import re
import unicodedata
from decimal import Decimal

from sidecar.ledger.database import Database
from sidecar.ledger.rows import column

_NAMES = """SELECT * FROM (SELECT number FROM orders WHERE number >= ?1 ORDER BY 1 LIMIT 1)
            UNION ALL SELECT * FROM (SELECT ref FROM order_refs WHERE ref >= ?1 ORDER BY 1 LIMIT 1)
            UNION ALL SELECT * FROM (SELECT ref FROM payment_refs WHERE ref >= ?1 ORDER BY 1 LIMIT 1)"""
_NUMBER = "number:"
_LAST_NUMBER = "SELECT ref FROM order_refs WHERE ref > ? AND ref < ? ORDER BY ref DESC LIMIT 1"
_HAS_NUMBER = "SELECT DISTINCT ref FROM order_refs WHERE ref IN (?, ?)"
_SERIAL = re.compile(r"(.*?)(\d+)(\D*)", re.ASCII)
_MOST, _MOST_SERIES = 20, 60
_LABEL = re.compile(r"((order|refund|payment)\b\s*(number|no\b\.?|id\b)?)?[\s:#]*", re.IGNORECASE)
_CURRENCY = r"(?:[A-Z]{3}|eur|usd|gbp|[^\w\s#.,:+-])"
_AMOUNT = re.compile(rf"[+-]?(?:{_CURRENCY} ?)?(\d[\d.,' ]{{0,20}}?) ?{_CURRENCY}?", re.ASCII)


def tidy(text: str) -> str:
    """Without the invisible characters and odd spaces that come with pasting."""
    return " ".join("".join(c for c in unicodedata.normalize("NFC", text) if c.isprintable() or c.isspace()).split())


def amounts(text: str) -> set[Decimal]:
    """What the text may mean as an amount, in any country's way of writing. "1,234" has two meanings."""
    if not (found := _AMOUNT.fullmatch(tidy(text))):
        return set()
    meanings = set()
    for point, thousands in (".,", ",."):
        whole, _, part = found[1].partition(point)
        if re.fullmatch(rf"\d+|\d{{1,3}}([{thousands}' ]\d{{3}})+", whole) and re.fullmatch(r"\d{0,3}", part):
            meanings.add(Decimal(f"{re.sub('[^0-9]', '', whole)}.{part or 0}"))
    return meanings


def without_label(text: str) -> str:
    """Gives "1052" for "Order #1052"."""
    return _LABEL.sub("", text, count=1).rstrip(".,")


def buried_in(text: str) -> list[str]:
    """The ids and order numbers in a longer text, such as "Nr. 30" or a line from wp-admin. The likeliest is last."""
    ids = re.findall(r"\b[a-z]{2,3}_\w{8,}|\b(?=[A-Z]*\d)[A-Z0-9]{17}\b", text, re.ASCII)
    if marked := re.search(r"# ?([^\s#]*\d[^\s#]*)", text) or re.fullmatch(r"\D+[ .:°№](\S*\d\S*)", text):
        return [*ids, marked[1].rstrip(".,:;)")]
    return ids


def serial(number: str) -> int | None:
    """The last digits in an order's number: 1002 for "BS-01002"."""
    return int(found[2]) if (found := _SERIAL.fullmatch(number)) else None


def numbers_with(db: Database, digits: int) -> list[str]:
    """The order numbers that have this serial. It tries each series, such as "BS-2027-", and reads no more of it."""
    found, below = [], _NUMBER[:-1] + ";"  # the character after the colon
    for _ in range(_MOST_SERIES):
        if not (last := column(db, _LAST_NUMBER, _NUMBER, below)):
            break
        if not (parts := _SERIAL.fullmatch(below := last[0])):
            continue
        start, width, end = parts[1], len(parts[2]), parts[3]
        found += column(db, _HAS_NUMBER, f"{start}{digits}{end}", f"{start}{digits:0{width}}{end}")
        below = f"{start}0"
    return [ref.removeprefix(_NUMBER) for ref in found]


def spellings(db: Database, text: str) -> list[str]:
    """Walks the indexes a letter at a time. SQLite's own NOCASE knows only ASCII, and would need them all twice."""
    found = [""]
    for letter in text:
        # Up to format 2, a space in an order's number was stored as a hyphen.
        forms = " -" if letter == " " else dict.fromkeys((letter, letter.upper(), letter.lower()))
        longer = (start + form for start in found for form in forms)
        found = [start for start in longer if any(name.startswith(start) for name in column(db, _NAMES, start))][:_MOST]
    return [name for name in found if name in column(db, _NAMES, name)]
