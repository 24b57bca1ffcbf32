"""GETs to the plugin's routes. The store passes each on to WordPress.com, and gives its errors back as HTTP 500."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count
from typing import Any

from sidecar.errors import RemoteError
from sidecar.gateways.base import StoreReader
from sidecar.gateways.stripe.snapshot import Json
from sidecar.runtime import Runtime
from sidecar.wording import say, sentences

_PAGE = 100
# The plugin's own screens shift a date filter by a time zone, so filters are wide and the rows' own UTC times decide.
_ZONE_MARGIN = 14 * 3600
_RECONNECT = say("Open Payments in wp-admin, and connect it again.")
NO_ACCOUNT = sentences(say("WooPayments is not connected to WordPress.com, or has no account there."), _RECONNECT)
_UNREACHABLE = "wcpay_http_request_failed"
_OUTAGES = {
    "rest_no_route": say("The WooPayments plugin is not active. Activate it, or take [woopayments] out of the config."),
    "wcpay_wpcom_not_connected": sentences(say("The shop is not connected to WordPress.com."), _RECONNECT),
    "wcpay_account_not_found": NO_ACCOUNT,
    _UNREACHABLE: say("The shop cannot reach WordPress.com. If that lasts, ask the shop's host."),
}


def time_of(text: str) -> float:
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


def _filter(at: float) -> str:
    return f"{datetime.fromtimestamp(max(0, at), UTC):%Y-%m-%d %H:%M:%S}"


class Api:
    def __init__(self, store: StoreReader, runtime: Runtime) -> None:
        self._store, self._retrying = store, runtime.retrying

    def find(self, route: str, **query: Any) -> Json | None:
        """None only when Stripe, behind WordPress.com, itself says that there is no such object."""
        return self._retrying(lambda: self._find_once(route, query))

    def _find_once(self, route: str, query: Json) -> Json | None:
        try:
            reply = self._store.get(f"wc/v3/payments/{route}", query)
        except RemoteError as error:
            # The route for charges hides the error's code.
            if error.code == "resource_missing" or (error.code == "wcpay_get_charge" and "No such " in error.said):
                return None
            if error.code in _OUTAGES:
                raise RemoteError(_OUTAGES[error.code], outage=True, transient=error.code == _UNREACHABLE) from None
            if error.code:
                raise RemoteError(
                    say("WordPress.com refused the shop's request ({code}).", code=error.code), transient=True
                ) from None
            text = sentences(say("The shop got no usable answer from WordPress.com."), str(error))
            raise RemoteError(text, outage=error.outage, retry_after=error.retry_after) from None
        if not isinstance(reply, dict):
            raise RemoteError(say("The shop got no usable answer from WordPress.com."))
        return reply

    def get(self, route: str, **query: Any) -> Json:
        if (reply := self.find(route, **query)) is None:
            raise RemoteError(say("WordPress.com does not have what it has listed."))
        return reply

    def pages(
        self, route: str, sort: str, since: float, until: float | None = None, **filters: str
    ) -> Iterator[list[Json]]:
        """A list, newest first, with some rows from either side of the period."""
        query = {"sort": sort, "direction": "desc", "pagesize": _PAGE, "date_after": _filter(since - _ZONE_MARGIN)}
        if until is not None:
            query |= {"date_before": _filter(until + _ZONE_MARGIN), "match": "all"}
        previous = None
        for number in count(1):
            rows = self.get(route, page=number, **query, **filters).get("data")
            if not isinstance(rows, list) or rows == previous:
                raise RemoteError(say('WordPress.com did not give the list "{name}".', name=route))
            yield (previous := rows)
            if len(rows) < _PAGE:
                return

    def rows(self, route: str, sort: str, since: float, until: float | None = None, **filters: str) -> Iterator[Json]:
        """The period's rows, each once, though a new one pushes the others on to the next page."""
        previous: list[Json] = []
        for page in self.pages(route, sort, since, until, **filters):
            for row in page:
                if (at := time_of(row[sort])) < since:
                    return
                if (until is None or at < until) and row not in previous:
                    yield row
            previous = page
