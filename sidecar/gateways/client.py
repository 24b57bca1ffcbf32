"""Paced requests to a provider. Its own messages can quote keys or customers, so errors are in our words."""

from typing import Any, TypeVar

import msgspec
import requests

from sidecar.errors import RemoteError
from sidecar.gateways.base import Gateway
from sidecar.rate_limit import Limit, RateLimiter
from sidecar.runtime import CONNECT_TIMEOUT, Runtime, retry_after
from sidecar.wording import say

Shape = TypeVar("Shape")
TIMEOUT = (CONNECT_TIMEOUT, 30)
_SLOW = Limit(5, 1.5)  # at most 45 in a minute: the lowest limit known is 50, and the shop's plugin needs some


class Client:
    least_block: float = 0  # how long to keep quiet after a 429 that does not say

    def __init__(self, title: str, runtime: Runtime, per_second: float) -> None:
        self.clock, self._sleep, self._session = runtime.clock, runtime.sleep, runtime.session()
        self._retrying = runtime.retrying
        self._title, self._limiter = title, RateLimiter(runtime.clock, Limit(5, 1 / per_second))
        self.slow, self._slow_limiter = False, RateLimiter(runtime.clock, _SLOW)

    def send(self, method: str, url: str, **options: Any) -> requests.Response:
        """Any answer below HTTP 500 but 429 is the caller's to judge."""
        return self._retrying(lambda: self._send_once(method, url, options))

    def _send_once(self, method: str, url: str, options: dict[str, Any]) -> requests.Response:
        self._pace()
        try:
            reply = self._session.request(method, url, timeout=TIMEOUT, allow_redirects=False, **options)
        except requests.RequestException:
            raise self._failure(None) from None
        if reply.status_code == 429 or reply.status_code >= 500:
            raise self._failure(reply.status_code, reply.headers.get("Retry-After"))
        return reply

    def _pace(self) -> None:
        self._sleep((self._slow_limiter if self.slow else self._limiter).reserve())

    def _failure(self, status: int | None, wait: str | None = None) -> RemoteError:
        if status == 429:
            seconds = retry_after(wait) or self.least_block
            text = say("{gateway} asks for fewer requests.", gateway=self._title)
            return RemoteError(text, outage=True, retry_after=seconds, throttled=True, transient=True)
        text = (
            say("{gateway} answered with HTTP {status}.", gateway=self._title, status=status)
            if status
            else say("{gateway} cannot be reached.", gateway=self._title)
        )
        return RemoteError(text, transient=not status or status >= 500)

    def _decode(self, reply: requests.Response, shape: type[Shape], *, strict: bool = True) -> Shape:
        try:
            return msgspec.json.decode(reply.content, type=shape, strict=strict)
        except msgspec.DecodeError:
            raise RemoteError(
                say("{gateway}'s answer (HTTP {status}) cannot be read.", gateway=self._title, status=reply.status_code)
            ) from None


class PacedGateway(Gateway):
    """For a provider that publishes no limit, and may take a request or two for each payment."""

    api: Client
    most_reads = 20  # the first reading of a batch should still be fresh after the last

    def set_pace(self, *, slow: bool) -> None:
        self.api.slow, self.most_reads = slow, 4 if slow else type(self).most_reads
