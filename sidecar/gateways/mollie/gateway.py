from collections.abc import Iterator, Mapping

from sidecar.gateways.base import Unread, fingerprint
from sidecar.gateways.client import PacedGateway
from sidecar.gateways.mollie import events, plugin, snapshot, statement
from sidecar.gateways.mollie.api import Api
from sidecar.gateways.mollie.lists import Lists
from sidecar.gateways.mollie.reader import Reader
from sidecar.gateways.mollie.settings import Settings
from sidecar.gateways.mollie.shapes import Page, PaymentRow, Profile
from sidecar.gateways.movements import Entry, Payout, Period
from sidecar.rules.payment import Event, Payment
from sidecar.runtime import Runtime


class Mollie(PacedGateway):
    name, title = snapshot.NAME, snapshot.TITLE
    most_reads = 100  # most come from one page of the list
    api: Api
    plugin_meta = staticmethod(plugin.plugin_meta)
    fields = staticmethod(plugin.fields)
    refund_meta = staticmethod(plugin.refund_meta)

    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        self.settings, self.live = settings, settings.live
        self.credential = fingerprint(settings.api_key.get_secret_value(), settings.profile_id)
        self.secrets = [secret.get_secret_value() for secret in settings.webhook_secrets]
        self.receives, self.webhook_key = bool(self.secrets), fingerprint(*self.secrets)
        self.api = Api(settings, runtime)
        self._profile_id = settings.profile_id
        # The engine sets `sites` and `stored` later.
        self.reader = Reader(self.api, live=self.live, sites=lambda: self.sites())
        self._lists = Lists(self.api, self.reader, lambda refs: self.stored(refs), live=self.live)

    def _authenticate(self, body: bytes, headers: Mapping[str, str]) -> Event:
        events.check_signature(body, headers, self.secrets)
        return events.reduce(body, self._profile_id, live=self.live)

    def account(self) -> str:
        """The profile, which an API key and a token have in common. A token can tell it only by a payment."""
        if not self.settings.is_token:
            self._profile_id = self.api.get("profiles/me", Profile).id
        elif newest := self.newest_payment():
            self._profile_id = newest.profile_id
        return self._profile_id

    def bind(self, account: str, *, live: bool) -> None:
        self._profile_id = self._profile_id or account

    def probe(self) -> None:
        self.newest_payment()

    def newest_payment(self) -> PaymentRow | None:
        for row in self.api.get("payments", Page[PaymentRow], limit=1).items:
            self.reader.require_mode(row)
            return row
        return None

    def read(self, refs: Mapping[str, float]) -> dict[str, Payment | None]:
        return self.reader.read(refs, self.stored(refs))

    def changes(self, since: float) -> Iterator[list[Event]]:
        return self._lists.changes(since)

    def payments(self, since: float, until: float) -> Iterator[list[Payment | Unread]]:
        return self._lists.payments(since, until)

    def statement(self, period: Period) -> Iterator[Entry]:
        return statement.entries(self.api, self.reader, period)

    def payout(self, payout_id: str, recent: Period) -> Iterator[Entry]:
        return statement.one_payout(self.api, self.reader, payout_id, recent)

    def payouts(self, period: Period) -> Iterator[Payout]:
        return statement.payouts(self.api, period)

    def link(self, payment_id: str) -> str:
        return f"https://my.mollie.com/dashboard/payments/{payment_id}"


GATEWAY = Mollie
