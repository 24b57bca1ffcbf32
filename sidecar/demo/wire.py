"""A request and a reply, whichever transport carried them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import msgspec

Json = dict[str, Any]


@dataclass
class Request:
    method: str
    target: str  # the path and the query, as sent
    headers: dict[str, str] = field(default_factory=dict)  # names in lower case
    body: bytes = b""

    @cached_property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @cached_property
    def query(self) -> list[tuple[str, str]]:
        return parse_qsl(urlsplit(self.target).query, keep_blank_values=True)

    @cached_property
    def params(self) -> dict[str, str]:
        return dict(self.query)

    @property
    def form(self) -> list[tuple[str, str]]:
        return parse_qsl(self.body.decode(errors="replace"), keep_blank_values=True)

    def json(self) -> Any:
        return msgspec.json.decode(self.body) if self.body else {}


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Any, status: int = 200, headers: dict[str, str] | None = None) -> "Reply":
        content_type = {"Content-Type": "application/json; charset=UTF-8"}
        return cls(status, msgspec.json.encode(data), content_type | (headers or {}))

    @classmethod
    def page(cls, html: str, status: int = 200) -> "Reply":
        return cls(status, html.encode(), {"Content-Type": "text/html; charset=UTF-8"})

    def json(self) -> Any:
        return msgspec.json.decode(self.body)


@dataclass(frozen=True)
class Delivery:
    """A webhook, as a gateway would post it."""

    body: bytes
    headers: dict[str, str]


class Refusal(Exception):
    """Raised anywhere in a stand-in to answer with an error."""

    def __init__(self, status: int, data: Json) -> None:
        super().__init__(data)
        self.status = status
        self.data = data


class Dropped(Exception):
    """The connection closes with no reply."""


class Down(Dropped):
    """The server took no request at all."""
