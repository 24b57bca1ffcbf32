"""Polls PayPal's transaction report, disputes and events, and tells which entries are news."""

from collections.abc import Callable, Collection, Iterator
from decimal import Decimal

import structlog
from msgspec import Struct

from sidecar.errors import RemoteError
from sidecar.gateways.paypal import events, report, snapshot
from sidecar.gateways.paypal.api import Api, stamp
from sidecar.gateways.paypal.disputes import Disputes
from sidecar.gateways.paypal.reader import ID
from sidecar.gateways.paypal.shapes import BadRow, Transaction
from sidecar.rules.payment import Claim, Event, Payment, State, identifier
from sidecar.wording import say

log = structlog.get_logger()
_DAY = 86400
_LISTED = "listed"  # the type of an event that no webhook will ever repeat
_ABNORMAL_HOURS = 36  # PayPal promises 3, but other integrators allow this long
# What a row's status allows a reading to show. V is a payment that was given back in full.
_PAYMENT_STATES = {
    "S": (State.CAPTURED,),
    "V": (State.CAPTURED,),
    "P": (State.UNDERWAY,),
    "D": (State.DECLINED, State.FAILED),
}
_REFUND_STATES = {"S": ("succeeded",), "P": ("pending",), "D": ("failed", "cancelled")}


class Mention(Struct, frozen=True):
    """One entry of a list."""

    event: Event
    row: Transaction | None = None
    claim: Claim | None = None  # None where the list does not tell

    def is_news(self, stored: Payment) -> bool:
        """Whether this entry says anything that the stored payment does not. An entry that cannot be compared does."""
        if not (row := self.row):
            return self.event.claimed_state is not stored.state
        code, status = row.transaction_event_code, row.transaction_status
        amount = row.transaction_amount.amount if row.transaction_amount else Decimal(-1)
        if not _starts_payment(row):  # holds and reversals are in no reading, so they are always news
            shown = (r for r in stored.refunds if (r.id, r.amount) == (row.transaction_id, amount))
            return not any(refund.state in _REFUND_STATES.get(status, ()) for refund in shown)
        if row.invoice_id and self.claim and self.claim != stored.claim:  # the shop's prefixes have changed
            return True
        if code.startswith("T13"):  # an open authorisation is followed anyway, and its capture has its own row
            return False
        agrees = stored.state in _PAYMENT_STATES.get(status, ()) and stored.amount == amount
        return not agrees or (status == "V" and bool(stored.net_amount))


def _starts_payment(row: Transaction) -> bool:
    """By the row's event group: T00 is a payment, and T13 an authorisation."""
    sent = row.transaction_amount and row.transaction_amount.value[0] == "-"
    return row.transaction_event_code[:3] in ("T00", "T13") and not sent


def _payment_of(row: Transaction) -> str:
    if row.transaction_event_code[:3] in ("T11", "T12"):  # these undo or adjust another row
        return row.paypal_reference_id
    return row.transaction_id if _starts_payment(row) else ""


class Lists:
    def __init__(self, api: Api, disputes: Disputes, *, live: bool, prefixes: Callable[[], Collection[str]]) -> None:
        self._api, self._disputes, self._live, self._prefixes = api, disputes, live, prefixes
        self.overdue = 0.0

    def recent(self, since: float, until: float) -> Iterator[list[Mention]]:
        """The app's events, which cover the hours that the report lags. If they fail, the run still succeeds."""
        since, until = max(since, self._api.clock() - _DAY), min(until, self._api.clock())
        if since > until:
            return
        window = {"start_time": stamp(since), "end_time": stamp(until)}
        try:
            for page in self._api.pages("/v1/notifications/webhooks-events", events.EventList, page_size=50, **window):
                yield [Mention(event) for event in events.readable(page, self._live)]
        except RemoteError as error:
            log.warning("events_not_listed", gateway="paypal", cause=str(error))

    def disputes(self, since: float) -> Iterator[list[Mention]]:
        for item in (item for page in self._disputes.changed_since(since) for item in page.items):
            try:
                refs = self._disputes.captures_of(item.dispute_id)
            except RemoteError as error:
                if error.outage:
                    raise
                refs = [item.dispute_id]  # queue the dispute itself. If reading it keeps failing, that becomes a case
            at = item.update_time.timestamp()
            name = f"{item.dispute_id}:{item.status}:{at}"
            yield [Mention(self._event(f"{name}:{ref}", ref, at), claim=Claim()) for ref in refs]

    def transactions(self, since: float, until: float) -> Iterator[list[Mention]]:
        """It also sets `overdue`: by how many seconds the report falls short of where it should have reached."""
        now, reached = self._api.clock(), 0.0
        for page in report.pages(self._api, since, until):
            reached = reached or page.reached(now)  # it can be refreshed between two pages
            yield [mention for row in page.rows for mention in self._mentions(row, min(now, until))]
        self.overdue = 0
        if (due := min(until, now - report.REPORT_LAG)) > max(reached, since, now - report.KEPT):
            # An empty report does not say how far it has reached, so ask for an earlier period.
            earlier = (page.reached(now) for page in report.pages(self._api, since - _ABNORMAL_HOURS * 3600, since))
            reached = reached or next(earlier, 0)
            if now - reached > _ABNORMAL_HOURS * 3600:
                raise RemoteError(
                    say("PayPal's transaction report is more than {hours} hours behind.", hours=_ABNORMAL_HOURS)
                )
            self.overdue = max(0, due - reached)

    def _mentions(self, row: Transaction | BadRow, at: float) -> Iterator[Mention]:
        if isinstance(row, BadRow):  # read the transactions that it names, one by one
            log.warning("report_row_unreadable", gateway="paypal", transaction=identifier(row.transaction_id))
            for ref in filter(ID.fullmatch, map(identifier, (row.transaction_id, row.paypal_reference_id))):
                yield Mention(self._event(f"{identifier(row.transaction_id)}:{ref}", ref, at))
        elif ID.fullmatch(ref := _payment_of(row)):
            name = f"{row.transaction_id}:{row.transaction_event_code}:{row.transaction_status}"
            yield Mention(self._event(name, ref, row.transaction_initiation_date.timestamp()), row, self._claim(row))

    def _claim(self, row: Transaction) -> Claim | None:
        if not _starts_payment(row):
            return Claim()
        return snapshot.claim(row.custom_field, row.invoice_id, self._prefixes()) if row.custom_field else None

    def _event(self, name: str, ref: str, at: float) -> Event:
        return Event(name, _LISTED, ref, at, self._live, payment_created_at=at)
