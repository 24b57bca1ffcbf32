"""Reads a payment with its refunds and disputes, from any of its ids."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping

from msgspec.structs import replace

from sidecar.errors import Unclear
from sidecar.gateways.paypal import report, snapshot
from sidecar.gateways.paypal.api import Api
from sidecar.gateways.paypal.disputes import DISPUTES, DISPUTES_KEPT, Disputes
from sidecar.gateways.paypal.shapes import Checkout, DisputeRecord, Movement, Movements, Unit
from sidecar.rules.payment import Payment, identifier
from sidecar.wording import say

ID = re.compile(r"[A-Z0-9]{10,36}")
_DISPUTE_ID = re.compile(r"PP-[A-Za-z0-9-]{1,252}")


class Reader:
    def __init__(self, api: Api, disputes: Disputes, *, live: bool, prefixes: Callable[[], Collection[str]]) -> None:
        self._api, self._disputes, self._live, self._prefixes = api, disputes, live, prefixes

    def read(self, refs: Collection[str], *, transactions: Collection[str]) -> dict[str, Payment | None]:
        """`transactions` are the refs that probably name a capture or a refund, and not a checkout."""
        found = {ref: (self._api.clock(), self._find(ref, is_transaction=ref in transactions)) for ref in refs}
        captures = {c.id: c for _, checkout in found.values() if checkout for c in snapshot.arrived(checkout.movements)}
        disputes = self._disputes.about(list(captures.values()))
        return {
            ref: self._payment(checkout, disputes, at) if checkout else None for ref, (at, checkout) in found.items()
        }

    def _find(self, ref: str, *, is_transaction: bool) -> Checkout | None:
        """PayPal's ids all look alike, so each kind is tried in turn."""
        if _DISPUTE_ID.fullmatch(ref):
            record = self._api.find(f"{DISPUTES}/{ref}", DisputeRecord)
            return self._through_transaction(next(iter(record.captures if record else ()), ""))
        if is_transaction:
            return self._through_transaction(ref) or self._checkout(ref)
        return self._checkout(ref) or self._through_transaction(ref)

    def _payment(self, checkout: Checkout, disputes: Mapping[str, list[DisputeRecord]], read_at: float) -> Payment:
        captures = snapshot.arrived(checkout.movements)
        records = {d.dispute_id: d for c in captures for d in disputes[c.id]}
        # An old capture is not questioned: it may have lost the money in a dispute that PayPal no longer lists.
        recent = (c for c in captures if read_at < c.created_at + DISPUTES_KEPT)
        if any(c.status == "PARTIALLY_REFUNDED" for c in recent) and not (checkout.movements.refunds or records):
            raise Unclear(
                say("PayPal says that payment {id} was refunded in part, but lists no refund.", id=checkout.id)
            )
        return snapshot.payment(
            checkout, list(records.values()), live=self._live, prefixes=self._prefixes(), read_at=read_at
        )

    def _checkout(self, ref: str) -> Checkout | None:
        return self._api.find(f"/v2/checkout/orders/{ref}", Checkout) if ID.fullmatch(ref) else None

    def _movement(self, kind: str, ref: str) -> Movement | None:
        return self._api.find(f"/v2/payments/{kind}/{ref}", Movement) if ID.fullmatch(ref) else None

    def _through_transaction(self, ref: str) -> Checkout | None:
        if not (capture := self._movement("captures", ref)):
            if authorisation := self._movement("authorizations", ref):
                return self._checkout(authorisation.parent)
            refund = self._movement("refunds", ref)
            capture = self._movement("captures", refund.parent) if refund else None
        return (self._checkout(capture.parent) or self._without_checkout(capture)) if capture else None

    def _without_checkout(self, capture: Movement) -> Checkout:
        """A capture with no checkout to read, such as a subscription's."""
        movements = Movements(captures=(capture,), refunds=tuple(self._refunds_of(capture)))
        unit = Unit(capture.amount, capture.custom_id, capture.invoice_id, movements)
        return Checkout(capture.supplementary_data.related_ids.order_id or capture.id, "COMPLETED", (unit,))

    def _refunds_of(self, capture: Movement) -> Iterator[Movement]:
        """Only a checkout lists refunds. Without one they are found in the report, which is hours behind."""
        if capture.status not in ("PARTIALLY_REFUNDED", "REFUNDED"):
            return
        pages, left = report.pages(self._api, capture.created_at, capture.updated_at + 60), capture.amount.amount
        rows = (row for page in pages for row in page.rows)
        for ref in sorted({identifier(row.transaction_id) for row in rows if row.paypal_reference_id == capture.id}):
            if refund := self._movement("refunds", ref):
                left -= refund.amount.amount if refund.status in ("COMPLETED", "PENDING") else 0
                yield refund
        # A lost dispute also shows as REFUNDED.
        if capture.status == "REFUNDED" and left > 0 and not self._disputes.about([capture])[capture.id]:
            rest, at = replace(capture.amount, value=str(left)), capture.update_time or capture.create_time
            yield replace(capture, id=f"{capture.id}-refund", status="COMPLETED", amount=rest, create_time=at)
