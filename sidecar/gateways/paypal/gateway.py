from collections.abc import Collection, Iterator, Mapping
from itertools import chain

import msgspec

from sidecar.gateways.base import Gateway, Plugins, fingerprint
from sidecar.gateways.paypal import events, plugin, statement
from sidecar.gateways.paypal.api import Api, Refused
from sidecar.gateways.paypal.lists import Lists
from sidecar.gateways.paypal.reader import Reader, Unaccounted
from sidecar.gateways.paypal.report import REPORT_LAG
from sidecar.gateways.paypal.settings import Settings
from sidecar.gateways.paypal.shapes import Balances
from sidecar.gateways.paypal.signature import Verifier
from sidecar.rules.movements import Entry, Period
from sidecar.rules.payment import Event, Payment
from sidecar.runtime import Runtime

_PAGE = 10  # each payment takes three requests, and its reading should still be fresh when it is queued
_SLACK = 300  # less than the overlap between two reconciliations


class PayPal(Gateway):
    name, title = "paypal", "PayPal"
    listing_lag = REPORT_LAG
    most_reads = _PAGE
    plugin_meta = staticmethod(plugin.plugin_meta)
    signs = staticmethod(statement.signs)
    fields = staticmethod(plugin.fields)
    refund_meta = staticmethod(plugin.refund_meta)

    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        self.settings = settings
        self.live = not settings.sandbox
        self.credential = fingerprint(settings.client_id.get_secret_value(), settings.client_secret.get_secret_value())
        self.receives = bool(settings.webhook_id)
        self.webhook_key = fingerprint(settings.webhook_id)
        self.api = Api(settings, runtime)
        self._verifier = Verifier(self.api, settings.address("api"), settings.webhook_id)
        self._reader = Reader(self.api, live=self.live, prefixes=self.invoice_prefixes)
        self.lists = Lists(self.api, self._reader, self.live)

    def _authenticate(self, body: bytes, headers: Mapping[str, str]) -> Event:
        self._verifier.check(body, headers)
        return events.reduce(msgspec.json.decode(body, type=events.Envelope), self.live)

    def account(self) -> str:
        try:
            return self.api.call("GET", "/v1/reporting/balances", Balances).account_id
        except Refused:
            return ""

    def read_shop_mark(self, plugins: Plugins) -> str:
        return plugin.invoice_prefix(plugins)

    def invoice_prefixes(self) -> Collection[str]:
        return [self.settings.invoice_prefix] if self.settings.invoice_prefix else self.shop_marks

    def probe(self) -> None:
        next(self._reader.dispute_pages(page_size=1))

    def read(self, refs: Mapping[str, float]) -> dict[str, Payment | None]:
        return {ref: self._reader.read(ref) for ref in refs}

    def changes(self, since: float) -> Iterator[list[Event]]:
        now = self.api.clock()
        yield from self.lists.recent(since + REPORT_LAG, now)
        yield from self.lists.disputes(since)
        yield from self.lists.transactions(since, now, complete_to=now - REPORT_LAG - _SLACK)

    def payments(self, since: float, until: float) -> Iterator[list[Payment]]:
        lists, seen, page = self.lists, set[str](), []
        unreported = max(since, self.api.clock() - REPORT_LAG)
        pages = chain(lists.recent(unreported, until), lists.disputes(since), lists.transactions(since, until))
        for event in chain.from_iterable(pages):
            if event.ref in seen or event.created_at > until:
                continue
            seen.add(event.ref)
            try:
                payment = self._reader.read(event.ref, is_transaction=event.type not in events.TYPES)
            except Unaccounted:
                continue  # its own event makes it a case, and the other payments must still be compared
            if payment and not (payment.ids - {event.ref}) & seen:
                seen |= payment.ids
                page.append(payment)
            if len(page) == _PAGE:
                yield page
                page = []
        yield page

    def statement(self, period: Period) -> Iterator[Entry]:
        return statement.entries(self.api, period, self.invoice_prefixes(), live=self.live)

    def link(self, payment_id: str) -> str:
        return (
            f"https://www.{'' if self.live else 'sandbox.'}paypal.com/cgi-bin/webscr?cmd=_view-a-trans&id={payment_id}"
        )


GATEWAY = PayPal
