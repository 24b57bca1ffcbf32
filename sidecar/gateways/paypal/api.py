"""Requests to PayPal. Its SDK has no webhooks or disputes, so they are made with requests."""

import threading
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct

from sidecar.errors import RemoteError
from sidecar.gateways.client import Client, Shape
from sidecar.gateways.paypal.settings import Settings
from sidecar.gateways.paypal.shapes import Linked, Word
from sidecar.runtime import Runtime
from sidecar.wording import say

_Page = TypeVar("_Page", bound=Linked)


class _Token(Struct):
    access_token: Word
    expires_in: float


class _Error(Struct):
    name: Word


class Refused(RemoteError):
    """PayPal understood the request and said no."""

    def __init__(self, status: int, name: str) -> None:
        super().__init__(say("PayPal answered with HTTP {status} ({name}).", status=status, name=name))
        self.status, self.name = status, name


def lacks(feature: str, *, outage: bool) -> RemoteError:
    return RemoteError(
        say('The PayPal app lacks the feature "{feature}". Tick it at developer.paypal.com.', feature=feature),
        outage=outage,
    )


def stamp(at: float, timespec: str = "seconds") -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec=timespec).replace("+00:00", "Z")


class Api(Client):
    least_block = 60

    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        super().__init__("PayPal", runtime, per_second=10)  # it publishes no limit
        self._base = settings.address("api-m")
        self._keys_refused = (
            say("PayPal refuses paypal.client_id and paypal.client_secret for the sandbox.")
            if settings.sandbox
            else say("PayPal refuses paypal.client_id and paypal.client_secret for live payments.")
        )
        self._keys = (settings.client_id.get_secret_value(), settings.client_secret.get_secret_value())
        self._token, self._expires_at = "", 0.0
        self._signing_in = threading.Lock()

    def _bearer(self, stale: str) -> str:
        with self._signing_in:
            if self._token == stale or self.clock() >= self._expires_at:
                grant = {"grant_type": "client_credentials"}
                reply = self.send("POST", f"{self._base}/v1/oauth2/token", auth=self._keys, data=grant)
                if reply.status_code == 401:
                    raise RemoteError(self._keys_refused, outage=True)
                token = self._decode(reply, _Token)
                self._token, self._expires_at = token.access_token, self.clock() + token.expires_in - 60
            return self._token

    def call(self, method: str, path: str, shape: type[Shape], body: object = None, **params: Any) -> Shape:
        token = ""
        for _ in range(2):  # a token can be revoked before its time
            token = self._bearer(stale=token)
            headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
            reply = self.send(method, self._base + path, params=params, json=body, headers=headers)
            if reply.status_code != 401:
                break
        if reply.status_code in (401, 403):
            # A token carries the features that the app had when it was issued.
            self._expires_at = min(self._expires_at, self.clock() + 300)
        if reply.status_code >= 300:
            raise Refused(reply.status_code, self._decode(reply, _Error).name)
        return self._decode(reply, shape)

    def find(self, path: str, shape: type[Shape]) -> Shape | None:
        """None if there is no such thing, or it is another account's."""
        try:
            return self.call("GET", path, shape)
        except Refused as refusal:
            if refusal.status in (403, 404):
                return None
            raise

    def pages(self, path: str, shape: type[_Page], **params: Any) -> Iterator[_Page]:
        """Only the query of a "next" link is used, so the token goes to no other address."""
        asked = set()
        while True:
            page = self.call("GET", path, shape, **params)
            yield page
            if not (query := urlsplit(page.href("next")).query):
                return
            if query in asked:
                raise RemoteError(say("PayPal's list goes round in a circle."))
            asked.add(query)
            params |= parse_qsl(query)
