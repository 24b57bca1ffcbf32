"""The parameters of a REST request as WordPress reads them, and its errors."""

import re
from datetime import UTC, datetime
from functools import partial
from typing import Any

import msgspec

from ..wire import Json, Refusal, Request
from .order import ALWAYS, Window
from .render import View
from .shop import Shop

MOST = 100


def error(status: int, code: str, message: str) -> Refusal:
    return Refusal(status, {"code": code, "message": message, "data": {"status": status}})


def no_route() -> Refusal:
    return error(404, "rest_no_route", "No route was found matching the URL and request method.")


def invalid(name: str) -> Refusal:
    return error(400, "rest_invalid_param", f"Invalid parameter(s): {name}")


def flag(value: Any) -> bool:
    return str(value).lower() in ("true", "1")


class Call:
    def __init__(self, store: Shop, request: Request) -> None:
        self.store = store
        self.request = request
        self.params = request.params
        decimals = self.number("dp", store.decimals, 0)
        journal = partial(store.journal.of_order, now=store.now()) if store.keeps_journal else None
        self.view = View(decimals, store.decimals, store.utc_offset, set(self.values("_fields")), store.guard, journal)

    def number(self, name: str, default: int, least: int, most: float = float("inf")) -> int:
        text = self.params.get(name, str(default))
        if not text.isdecimal() or not least <= int(text) <= most:
            raise invalid(name)
        return int(text)

    def values(self, name: str) -> tuple[str, ...]:
        # PHP keeps only the last of a repeated name, unless it ends in brackets.
        listed = [value for key, value in self.request.query if key.startswith(name + "[")]
        return tuple(listed or self.params.get(name, "").replace(",", " ").split())

    def ids(self, name: str) -> tuple[int, ...]:
        if not all(value.isdecimal() for value in self.values(name)):
            raise invalid(name)
        return tuple(map(int, self.values(name)))

    def window(self, *names: str) -> Window:
        low, high = (self.moment(name, default) for name, default in zip(names, ALWAYS, strict=True))
        return low, high

    def moment(self, name: str, default: float) -> float:
        if name not in self.params:
            return default
        if not re.fullmatch(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d(:\d\d)?)?", self.params[name]):
            raise invalid(name)
        moment = datetime.fromisoformat(self.params[name])
        # A time with a zone is turned into the shop's time first, even if it is then compared with GMT.
        offset = self.store.utc_offset
        reading = moment.timestamp() + offset if moment.tzinfo else moment.replace(tzinfo=UTC).timestamp()
        return int(reading) - (0 if flag(self.params.get("dates_are_gmt")) else offset)

    def body(self) -> Json:
        if "json" not in self.request.headers.get("content-type", ""):
            return {}
        try:
            body = self.request.json()
        except msgspec.DecodeError:
            raise error(400, "rest_invalid_json", "Invalid JSON body passed.") from None
        return body if isinstance(body, dict) else {}

    def paging(self) -> tuple[int, int]:
        size = self.number("per_page", 10, 1, MOST)
        return self.number("offset", 0, 0) or (self.number("page", 1, 1) - 1) * size, size
