"""PayPal's disputes. Its list does not say which payment each is about, so that is asked once and remembered."""

from collections.abc import Iterator, Sequence
from typing import Any

from sidecar.gateways.paypal.api import Api, Refused, lacks, stamp
from sidecar.gateways.paypal.shapes import DisputeList, DisputeRecord, Movement

DISPUTES = "/v1/customer/disputes"
DISPUTES_KEPT = 179 * 86400
_PAGE = 50


class Disputes:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._captures: dict[str, list[str]] = {}

    def pages(self, **params: Any) -> Iterator[DisputeList]:
        try:
            yield from self._api.pages(DISPUTES, DisputeList, **params)
        except Refused as refusal:
            # No payment can be called undisputed without this list.
            raise (lacks("Disputes", outage=True) if refusal.status in (401, 403) else refusal) from None

    def changed_since(self, since: float) -> Iterator[DisputeList]:
        after = stamp(max(since, self._api.clock() - DISPUTES_KEPT), "milliseconds")
        return self.pages(page_size=_PAGE, update_time_after=after)

    def captures_of(self, dispute_id: str) -> list[str]:
        return self._captures.get(dispute_id) or self._record(dispute_id).captures

    def about(self, captures: Sequence[Movement]) -> dict[str, list[DisputeRecord]]:
        """Each capture's disputes. One list serves them all, unless asking for each takes fewer requests."""
        if len(captures) > 1:
            page = next(self.changed_since(min(capture.created_at for capture in captures) - 1))
            unknown = [item for item in page.items if not self._captures.get(item.dispute_id)]
            if not page.href("next") and len(unknown) < len(captures):
                ids = {capture.id for capture in captures}
                wanted = (d for d in page.items if d in unknown or ids.intersection(self._captures[d.dispute_id]))
                records = [self._record(item.dispute_id) for item in wanted]
                if all(record.captures for record in records):
                    return {ref: [record for record in records if ref in record.captures] for ref in ids}
        return {capture.id: self._of_capture(capture.id) for capture in captures}

    def _of_capture(self, ref: str) -> list[DisputeRecord]:
        pages = self.pages(page_size=_PAGE, disputed_transaction_id=ref)
        return [self._record(item.dispute_id) for page in pages for item in page.items]

    def _record(self, dispute_id: str) -> DisputeRecord:
        record = self._api.call("GET", f"{DISPUTES}/{dispute_id}", DisputeRecord)
        if record.captures:
            self._captures[dispute_id] = record.captures
        return record
