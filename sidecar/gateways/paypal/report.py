"""PayPal's transaction report, which lists the whole account's money some hours late."""

from collections.abc import Iterator

from sidecar.gateways.paypal.api import Api, Refused, lacks, stamp
from sidecar.gateways.paypal.shapes import Report

REPORT_LAG = 3 * 3600
SPAN, KEPT = 30 * 86400, 1090 * 86400  # PayPal allows 31 days at once, and keeps 3 years


def pages(api: Api, since: float, until: float, *, balance_only: bool = False, **filters: str) -> Iterator[Report]:
    start, until = max(since, api.clock() - KEPT), min(until, api.clock())
    filters["balance_affecting_records_only"] = "Y" if balance_only else "N"
    while start < until:
        yield from _window(api, start, min(until, start + SPAN), filters)
        start += SPAN


def _window(api: Api, start: float, end: float, filters: dict[str, str]) -> Iterator[Report]:
    window = {"start_date": stamp(start), "end_date": stamp(end), **filters}
    page = last = 1
    try:
        while page <= last:
            report = api.call("GET", "/v1/reporting/transactions", Report, page_size=500, page=page, **window)
            yield report
            page, last = page + 1, report.total_pages
    except Refused as refusal:
        if refusal.name == "RESULTSET_TOO_LARGE" and end - start > 60:
            yield from _window(api, start, (start + end) / 2, filters)
            yield from _window(api, (start + end) / 2, end, filters)
        elif refusal.status in (401, 403):
            raise lacks("Transaction search", outage=False) from None  # webhooks still work
        elif refusal.status != 404 or page > 1:  # 404: the report has not reached the start yet
            raise
