"""Requests to Viva, which has no Python SDK. All of them are GETs."""

from datetime import date, datetime

import msgspec
from msgspec import Struct

from sidecar.errors import RemoteError
from sidecar.gateways.client import Client, Shape
from sidecar.gateways.viva.settings import Settings
from sidecar.gateways.viva.transactions import VIVA_TIME, Card, Transaction, decode
from sidecar.runtime import Runtime
from sidecar.wording import say


class _Listing(Struct, rename="pascal"):
    error_code: int
    transactions: list[msgspec.Raw] | None = None


class _Verification(Struct, rename="pascal"):
    key: str


class Api(Client):
    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        super().__init__("Viva.com", runtime, per_second=10)  # it publishes no limit
        self._base = settings.api_base or settings.site
        self._auth = (settings.merchant_id, settings.api_key.get_secret_value())

    def today(self) -> date:
        return datetime.fromtimestamp(self.clock(), VIVA_TIME).date()

    def transaction(self, transaction_id: str) -> Transaction | None:
        row = self._row(transaction_id)
        return None if row is None else decode(row)

    def with_card(self, transaction_id: str) -> tuple[Transaction, Card]:
        if (row := self._row(transaction_id)) is None:
            raise RemoteError(say("Viva.com does not show transaction {id}.", id=transaction_id))
        try:
            return decode(row), msgspec.json.decode(row, type=Card)
        except msgspec.ValidationError:
            raise RemoteError(say("Viva.com's transaction {id} cannot be read.", id=transaction_id)) from None

    def _row(self, transaction_id: str) -> msgspec.Raw | None:
        listing = self._get(f"transactions/{transaction_id}", _Listing)
        if listing is None or listing.error_code == 404:
            return None
        return next((row for row in _rows(listing) if decode(row).id == transaction_id), None)

    def of_checkout(self, order_code: int) -> list[Transaction]:
        return self._list(ordercode=str(order_code))

    def of_day(self, day: date) -> list[Transaction]:
        return self._list(date=day.isoformat())

    def _list(self, **params: str) -> list[Transaction]:
        return [decode(row) for row in _rows(self._get("transactions/", _Listing, **params))]

    def verification(self) -> bytes:
        """The answer that Viva expects when it verifies a webhook's address."""
        if (answer := self._get("messages/config/token", _Verification)) is None:
            raise RemoteError(say("Viva.com gave no webhook verification key."))
        return msgspec.json.encode(answer)

    def _get(self, path: str, shape: type[Shape], **params: str) -> Shape | None:
        """None means that Viva has no such thing."""
        reply = self.send("GET", f"{self._base}/api/{path}", params=params, auth=self._auth)
        status = reply.status_code
        if status == 401:
            raise RemoteError(
                say("Viva.com refuses viva.merchant_id and viva.api_key. Is viva.environment right?"), outage=True
            )
        # Viva's web server has been known to answer for real transactions with its own 404 page.
        if status == 404 and "html" not in reply.headers.get("Content-Type", ""):
            return None
        if status != 200:
            raise self._failure(status)
        return self._decode(reply, shape, strict=False)


def _rows(listing: _Listing | None) -> list[msgspec.Raw]:
    """Viva also reports errors under HTTP 200, and those must not pass for a day without sales."""
    if listing is None or listing.error_code or listing.transactions is None:
        raise RemoteError(say("Viva.com did not list its transactions."))
    return listing.transactions
