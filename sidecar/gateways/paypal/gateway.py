from collections.abc import Collection, Iterator, Mapping

import msgspec

from sidecar.gateways.base import Plugins, Unread, fingerprint, in_turn
from sidecar.gateways.client import PacedGateway
from sidecar.gateways.movements import Entry, Payout, Period
from sidecar.gateways.paypal import events, plugin, statement
from sidecar.gateways.paypal.api import Api, Refused
from sidecar.gateways.paypal.disputes import Disputes
from sidecar.gateways.paypal.lists import Lists, Mention
from sidecar.gateways.paypal.reader import Reader
from sidecar.gateways.paypal.report import REPORT_LAG
from sidecar.gateways.paypal.settings import Settings
from sidecar.gateways.paypal.shapes import Balances
from sidecar.gateways.paypal.signature import Verifier
from sidecar.rules.payment import Event, Payment
from sidecar.runtime import Runtime


class PayPal(PacedGateway):
    name, title = "paypal", "PayPal"
    listing_lag = REPORT_LAG
    api: Api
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
        self._disputes = Disputes(self.api)
        self._reader = Reader(self.api, self._disputes, live=self.live, prefixes=self.invoice_prefixes)
        self.lists = Lists(self.api, self._disputes, live=self.live, prefixes=self.invoice_prefixes)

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
        next(self._disputes.pages(page_size=1))

    def read(self, refs: Mapping[str, float]) -> dict[str, Payment | None]:
        stored = self.stored(refs)
        ids = {ref: stored[ref].id if ref in stored else ref for ref in refs}
        listed = {ref for ref, created_at in refs.items() if created_at and ref not in stored}
        found = self._reader.read(dict.fromkeys(ids.values()), transactions=listed)
        # PayPal may have forgotten the checkout of a capture that it still shows.
        again = self._reader.read(
            lost := [ref for ref in refs if ids[ref] != ref and not found[ids[ref]]], transactions=lost
        )
        return {ref: found[ids[ref]] for ref in refs} | again

    def _mentions(
        self, since: float, until: float, unreported: float
    ) -> Iterator[list[tuple[Mention, Payment | None]]]:
        """Pages of the three lists, each entry with the stored reading that it is about."""
        lists = self.lists
        for page in in_turn(lists.disputes(since), lists.transactions(since, until), lists.recent(unreported, until)):
            stored = self.stored([mention.event.ref for mention in page])
            yield [(mention, stored.get(mention.event.ref)) for mention in page]

    def changes(self, since: float) -> Iterator[list[Event]]:
        for page in self._mentions(since, self.api.clock(), unreported=since + REPORT_LAG):
            yield [mention.event for mention, stored in page if not (stored and mention.row) or mention.is_news(stored)]

    def payments(self, since: float, until: float) -> Iterator[list[Payment | Unread]]:
        """A listed row is too short to make a Payment. It either confirms the stored one, or has it read again."""
        now, confirmed, unread = self.api.clock(), set[str](), set[str]()
        for page in self._mentions(since, until, unreported=max(since, now - REPORT_LAG)):
            found: list[Payment | Unread] = []
            for mention, stored in page:
                event, ref = mention.event, stored.id if stored else mention.event.ref
                if ref in unread or event.created_at > until:
                    continue
                if not stored or until < now or mention.is_news(stored):  # a past period omits later changes
                    unread.add(ref)
                    found.append(Unread(ref, event.payment_created_at, stored.claim if stored else mention.claim))
                elif ref not in confirmed:
                    confirmed.add(ref)
                    found.append(stored)
            yield found

    def listing_overdue(self) -> float:
        return self.lists.overdue

    def statement(self, period: Period) -> Iterator[Entry]:
        return statement.entries(self.api, period, self.invoice_prefixes(), live=self.live)

    def payout(self, payout_id: str, recent: Period) -> Iterator[Entry]:
        return statement.one_payout(self.api, payout_id, recent)

    def payouts(self, period: Period) -> Iterator[Payout]:
        return statement.payouts(self.api, period)

    def link(self, payment_id: str) -> str:
        return (
            f"https://www.{'' if self.live else 'sandbox.'}paypal.com/cgi-bin/webscr?cmd=_view-a-trans&id={payment_id}"
        )

    def dispute_link(self, dispute_id: str) -> str:
        return f"https://www.{'' if self.live else 'sandbox.'}paypal.com/resolutioncenter/view/{dispute_id}"


GATEWAY = PayPal
