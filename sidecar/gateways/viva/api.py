"""Requests to Viva, which has no Python SDK. All of them are GETs."""

from datetime import date, datetime
from typing import TypeVar

import msgspec
import requests
from msgspec import Struct

from sidecar.errors import RemoteError
from sidecar.gateways.viva.settings import Settings
from sidecar.gateways.viva.transactions import VIVA_TIME, Transaction
from sidecar.rate_limit import Limit, RateLimiter
from sidecar.runtime import CONNECT_TIMEOUT, Runtime, retry_after

_PER_SECOND = 10  # Viva publishes no limit
_Shape = TypeVar("_Shape")


class _Listing(Struct, rename="pascal"):
    error_code: int
    transactions: list[Transaction] | None = None


class _Verification(Struct, rename="pascal"):
    key: str


class Api:
    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        self.clock = runtime.clock
        self._base = settings.api_base or settings.site
        self._auth = (settings.merchant_id, settings.api_key.get_secret_value())
        self._session = runtime.session()
        self._sleep, self._pace = runtime.sleep, RateLimiter(runtime.clock, Limit(5, 1 / _PER_SECOND))

    def today(self) -> date:
        return datetime.fromtimestamp(self.clock(), VIVA_TIME).date()

    def transaction(self, transaction_id: str) -> Transaction | None:
        listing = self._get(f"transactions/{transaction_id}", _Listing)
        if listing is None or listing.error_code == 404:
            return None
        return next((row for row in _rows(listing) if row.id == transaction_id), None)

    def of_checkout(self, order_code: int) -> list[Transaction]:
        return _rows(self._get("transactions/", _Listing, ordercode=str(order_code)))

    def of_day(self, day: date) -> list[Transaction]:
        return _rows(self._get("transactions/", _Listing, date=day.isoformat()))

    def verification(self) -> bytes:
        """What Viva wants to hear when it verifies a webhook's address."""
        if (answer := self._get("messages/config/token", _Verification)) is None:
            raise RemoteError("Viva.com gave no webhook verification key.")
        return msgspec.json.encode(answer)

    def _get(self, path: str, shape: type[_Shape], **params: str) -> _Shape | None:
        """None means that Viva has no such thing. Its own messages can quote anything, so none is passed on."""
        self._sleep(self._pace.reserve())
        try:
            reply = self._session.get(
                f"{self._base}/api/{path}",
                params=params,
                auth=self._auth,
                timeout=(CONNECT_TIMEOUT, 30),
                allow_redirects=False,
            )
        except requests.RequestException:
            raise RemoteError("Viva.com cannot be reached.") from None
        status = reply.status_code
        if status == 401:
            raise RemoteError(
                "Viva.com refuses viva.merchant_id and viva.api_key. Is viva.environment right?", outage=True
            )
        if status == 429:
            wait = retry_after(reply.headers.get("Retry-After"))
            raise RemoteError("Viva.com asks for fewer requests.", outage=True, retry_after=wait)
        # Viva's web server has been known to answer for real transactions with its own 404 page.
        if status == 404 and "html" not in reply.headers.get("Content-Type", ""):
            return None
        if status != 200:
            raise RemoteError(f"Viva.com answered with HTTP {status}.")
        try:
            return msgspec.json.decode(reply.content, type=shape, strict=False)
        except msgspec.DecodeError:
            raise RemoteError("Viva.com's answer cannot be read.") from None


def _rows(listing: _Listing | None) -> list[Transaction]:
    """Viva also reports errors under HTTP 200, and those must not pass for a day without sales."""
    if listing is None or listing.error_code or listing.transactions is None:
        raise RemoteError("Viva.com did not list its transactions.")
    return listing.transactions
