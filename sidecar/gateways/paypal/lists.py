"""What changed at PayPal, from its three lists. The report and the disputes need no webhook."""

from collections.abc import Iterator

import msgspec

from sidecar.errors import RemoteError
from sidecar.gateways.paypal import events, report
from sidecar.gateways.paypal.api import Api, Refused, stamp
from sidecar.gateways.paypal.reader import DISPUTES_KEPT, ID, Reader
from sidecar.gateways.paypal.shapes import Transaction
from sidecar.rules.payment import Event

_DAY = 86400
_LISTED = "listed"  # the type of an event that no webhook will ever repeat


def _payment_of(row: Transaction) -> str:
    """By the row's event group: T00 is a payment, T13 an authorisation, T11 and T12 undo or adjust another row."""
    group, sent = row.transaction_event_code[:3], row.transaction_amount and row.transaction_amount.value[0] == "-"
    if group in ("T11", "T12"):
        return row.paypal_reference_id
    return row.transaction_id if group in ("T00", "T13") and not sent else ""


class Lists:
    def __init__(self, api: Api, reader: Reader, live: bool) -> None:
        self._api, self._reader, self._live = api, reader, live

    def recent(self, since: float, until: float) -> Iterator[list[Event]]:
        """The app's events. They cover the report's lag, but PayPal may list none for an app without a webhook."""
        since, until = max(since, self._api.clock() - _DAY), min(until, self._api.clock())
        if since > until:
            return
        window = {"start_time": stamp(since), "end_time": stamp(until)}
        try:
            for page in self._api.pages("/v1/notifications/webhooks-events", events.EventList, page_size=50, **window):
                yield [events.reduce(item, self._live) for item in page.events if item.event_type in events.TYPES]
        except (Refused, msgspec.DecodeError):
            return  # the other two lists are complete without it

    def disputes(self, since: float) -> Iterator[list[Event]]:
        after = stamp(max(since, self._api.clock() - DISPUTES_KEPT), "milliseconds")
        for record in self._reader.disputes(update_time_after=after):
            at = record.update_time.timestamp()
            name = f"{record.dispute_id}:{record.status}:{at}"
            yield [Event(f"{name}:{ref}", _LISTED, ref, at, self._live) for ref in record.captures]

    def transactions(self, since: float, until: float, *, complete_to: float = 0) -> Iterator[list[Event]]:
        """Raises RemoteError at the end if the report has not yet reached `complete_to`."""
        now, reached = self._api.clock(), 0.0
        for page in report.pages(self._api, since, until):
            reached = refreshed.timestamp() if (refreshed := page.last_refreshed_datetime) else now
            rows = (detail.transaction_info for detail in page.transaction_details)
            yield [self._event(row, ref) for row in rows if ID.fullmatch(ref := _payment_of(row))]
        if reached < complete_to:
            raise RemoteError("PayPal's transaction report is more than 3 hours behind. It will be read again.")

    def _event(self, row: Transaction, ref: str) -> Event:
        name = f"{row.transaction_id}:{row.transaction_event_code}:{row.transaction_status}"
        return Event(name, _LISTED, ref, row.transaction_initiation_date.timestamp(), self._live)
