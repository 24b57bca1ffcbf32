"""Requests to Mollie. Its SDK is large and lacks the Orders API, so they are made with requests."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct

from sidecar.errors import RemoteError
from sidecar.gateways.client import Client, Shape
from sidecar.gateways.mollie.settings import Settings
from sidecar.gateways.mollie.shapes import Dated, Page
from sidecar.runtime import Runtime
from sidecar.wording import say

PAGE = 250
_Row = TypeVar("_Row", bound=Dated)
_BY_PROFILE = ("payments", "refunds", "chargebacks", "orders")
_WITHOUT_MODE = ("settlements",)
_SCOPES = {"chargebacks": "payments"}  # the others are named as their route


class _Error(Struct):
    status: int
    field: str | None = None


class Refused(RemoteError):
    """Mollie understood the request and said no."""

    def __init__(self, message: str, status: int, field: str = "") -> None:
        super().__init__(message)
        self.status, self.field = status, field

    @property
    def forbidden(self) -> bool:
        return self.status == HTTPStatus.FORBIDDEN


class Api(Client):
    least_block = 60

    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        super().__init__("Mollie", runtime, per_second=5)  # its limit is unpublished, and the checkout shares it
        self._base = settings.api_base
        self._headers = {"Authorization": f"Bearer {settings.api_key.get_secret_value()}"}
        self.is_token = settings.is_token
        # An API key implies both, and Mollie refuses a request that repeats them.
        self._test_mode = settings.is_token and settings.test_mode
        self._profile = settings.profile_id if settings.is_token else ""

    def get(self, path: str, shape: type[Shape], **params: Any) -> Shape:
        if self._test_mode and not path.startswith(_WITHOUT_MODE):
            params["testmode"] = "true"
        if self._profile and path in _BY_PROFILE:
            params["profileId"] = self._profile
        return self._call("GET", path, shape, params=params)

    def save_webhook(self, shape: type[Shape], webhook_id: str = "", **fields: Any) -> Shape:
        """The only write that the sidecar ever sends to Mollie."""
        method, path = ("PATCH", f"webhooks/{webhook_id}") if webhook_id else ("POST", "webhooks")
        return self._call(method, path, shape, json=fields | ({"testmode": True} if self._test_mode else {}))

    def _call(self, method: str, path: str, shape: type[Shape], **options: Any) -> Shape:
        reply = self.send(method, f"{self._base}/v2/{path}", headers=self._headers, **options)
        if (status := reply.status_code) < HTTPStatus.MULTIPLE_CHOICES:
            return self._decode(reply, shape)
        if status == HTTPStatus.UNAUTHORIZED:
            raise RemoteError(say("Mollie refuses mollie.api_key."), outage=True)
        field = self._decode(reply, _Error).field or ""  # so a proxy's own 404 is never taken for Mollie's
        raise Refused(_explain(method, path, status, field), status, field)

    def find(self, path: str, shape: type[Shape], **params: Any) -> Shape | None:
        try:
            return self.get(path, shape, **params)
        except Refused as refusal:
            if refusal.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
                return None
            raise

    def page_from(
        self, path: str, shape: type[Shape], first: str, limit: int = PAGE, sort: str = "desc"
    ) -> list[Shape]:
        """That entry of a list, and those that follow it in that order. Empty if the list does not have it."""
        try:
            return self.get(path, _page_of(shape), limit=limit, sort=sort, **{"from": first}).items
        except Refused as refusal:
            if refusal.field == "from":
                return []
            raise

    def pages(self, path: str, shape: type[Shape], **params: Any) -> Iterator[tuple[float, list[Shape]]]:
        """Newest first, each with the time just before it was asked for.

        Only the cursor of a "next" link is used, so the key goes to no other address.
        """
        cursors = set()
        while True:
            asked_at, page = self.clock(), self.get(path, _page_of(shape), limit=PAGE, **params)
            yield asked_at, page.items
            if not page.links.next:
                return
            cursor = dict(parse_qsl(urlsplit(page.links.next.href).query)).get("from")
            if not cursor or cursor in cursors:
                raise RemoteError(say("Mollie's list goes round in a circle."))
            cursors.add(cursor)
            params["from"] = cursor

    def pages_back_to(self, since: float, path: str, shape: type[_Row]) -> Iterator[tuple[float, list[_Row]]]:
        """No list has a date filter. The last page also has older entries, which cost nothing more."""
        for asked_at, rows in self.pages(path, shape):
            yield asked_at, rows
            if rows and rows[-1].created < since:
                return


def _page_of(shape: type[Shape]) -> type[Page[Shape]]:
    return Page[shape]  # type: ignore[valid-type]


def _explain(method: str, path: str, status: int, field: str) -> str:
    """Mollie's own words can quote what was sent, so they are not passed on."""
    if field == "profileId":
        return say("Mollie refuses mollie.profile_id. Set it for a token that covers every profile, and for no other.")
    if field == "testmode":
        return say("Mollie refuses mollie.test_mode. It needs a token that is not limited to one mode.")
    if status == HTTPStatus.FORBIDDEN:
        route = path.partition("/")[0]
        permission = f"{_SCOPES.get(route, route)}.{'read' if method == 'GET' else 'write'}"
        return say("The Mollie key lacks the permission {permission}.", permission=permission)
    return say("Mollie answered with HTTP {status}.", status=status)
