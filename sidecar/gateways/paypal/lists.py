"""What changed at PayPal, from its three lists. The report and the disputes need no webhook."""

from collections.abc import Iterator

import msgspec

from sidecar.errors import RemoteError
from sidecar.gateways.paypal import events
from sidecar.gateways.paypal.api import Api, Refused, lacks, stamp
from sidecar.gateways.paypal.reader import DISPUTES_KEPT, ID, Reader
from sidecar.gateways.paypal.shapes import Report, Transaction
from sidecar.rules.payment import Event

REPORT_LAG = 3 * 3600
_DAY = 86400
_REPORT_SPAN, _REPORT_KEPT = 30 * _DAY, 1090 * _DAY  # PayPal allows 31 days at once, and keeps 3 years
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
        now = self._api.clock()
        start, until, reached = max(since, now - _REPORT_KEPT), min(until, now), 0.0
        while start < until:
            for report in self._reports(start, min(until, start + _REPORT_SPAN)):
                reached = refreshed.timestamp() if (refreshed := report.last_refreshed_datetime) else now
                rows = (detail.transaction_info for detail in report.transaction_details)
                yield [self._event(row, ref) for row in rows if ID.fullmatch(ref := _payment_of(row))]
            start += _REPORT_SPAN
        if reached < complete_to:
            raise RemoteError("PayPal's transaction report is more than 3 hours behind. It will be read again.")

    def _event(self, row: Transaction, ref: str) -> Event:
        name = f"{row.transaction_id}:{row.transaction_event_code}:{row.transaction_status}"
        return Event(name, _LISTED, ref, row.transaction_initiation_date.timestamp(), self._live)

    def _reports(self, start: float, end: float) -> Iterator[Report]:
        window = {"start_date": stamp(start), "end_date": stamp(end), "balance_affecting_records_only": "N"}
        page = pages = 1
        try:
            while page <= pages:
                report = self._api.call("GET", "/v1/reporting/transactions", Report, page_size=500, page=page, **window)
                yield report
                page, pages = page + 1, report.total_pages
        except Refused as refusal:
            if refusal.name == "RESULTSET_TOO_LARGE" and end - start > 60:
                yield from self._reports(start, (start + end) / 2)
                yield from self._reports((start + end) / 2, end)
            elif refusal.status in (401, 403):
                raise lacks("Transaction search", outage=False) from None  # webhooks still work
            elif refusal.status != 404 or page > 1:  # 404: the report has not reached the start yet
                raise
