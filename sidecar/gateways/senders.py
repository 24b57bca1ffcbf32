"""Who posted a delivery, for limits that one stranger must not use up for everyone."""

from collections.abc import Mapping


def sender_of(headers: Mapping[str, str]) -> str:
    """The last address is the one that our own proxy saw."""
    return headers.get("x-forwarded-for", "").rpartition(",")[2].strip()[:45]
