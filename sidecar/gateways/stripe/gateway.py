from collections.abc import Iterator, Mapping

import msgspec

from sidecar.errors import RemoteError
from sidecar.gateways.base import Gateway, fingerprint
from sidecar.gateways.movements import Entry, Payout, Period
from sidecar.gateways.stripe import events, plugin, statement
from sidecar.gateways.stripe.api import Api, Forbidden, Json
from sidecar.gateways.stripe.reader import Reader
from sidecar.gateways.stripe.settings import Settings
from sidecar.gateways.stripe.snapshot import id_of
from sidecar.rules.payment import Event, Payment
from sidecar.runtime import Runtime
from sidecar.wording import say

_EVENTS_KEPT = 29 * 86400  # Stripe keeps 30 days
_SLOW_PAYMENT = 30 * 86400


def _reduce_page(page: list[Json]) -> list[Event]:
    try:
        return [events.reduce(envelope) for envelope in msgspec.convert(page, list[events.Envelope])]
    except msgspec.ValidationError:
        raise RemoteError(say("Stripe listed an event that cannot be read.")) from None


class Stripe(Gateway):
    name, title = "stripe", "Stripe"
    plugin_meta = staticmethod(plugin.plugin_meta)
    signs = staticmethod(plugin.signs)
    fields = staticmethod(plugin.fields)
    refund_meta = staticmethod(plugin.refund_meta)

    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        key = settings.api_key.get_secret_value()
        self.live = key[3:].startswith("live_")
        self.credential = fingerprint(key)
        self.secrets = [secret.get_secret_value() for secret in settings.webhook_secrets]
        self.receives = bool(self.secrets)
        self.api = Api(settings, runtime)
        self._reader = Reader(self.api)

    def _authenticate(self, body: bytes, headers: Mapping[str, str]) -> Event:
        return events.verify(body, headers.get("stripe-signature", ""), self.secrets, self.api.clock())

    def account(self) -> str:
        try:
            return id_of(self.api.call("get", "account"))
        except Forbidden as refusal:
            return refusal.account

    def probe(self) -> None:
        self.api.probe()

    def read(self, refs: Mapping[str, float]) -> dict[str, Payment | None]:
        return self._reader.read(refs)

    def follow_up(self, payment: Payment, events: Mapping[str, float], previous: Payment | None) -> Payment:
        return self._reader.follow_up(payment, events, previous)

    def changes(self, since: float) -> Iterator[list[Event]]:
        now = self.api.clock()
        if since < now - _EVENTS_KEPT:
            # Lists go by creation, so they must reach back to payments that were slow to succeed.
            for payments in self.payments(since - _SLOW_PAYMENT, now - _EVENTS_KEPT):
                yield [
                    Event(f"{p.id}:{int(since)}", "listed", p.id, p.changed_at, p.live, payment_created_at=p.created_at)
                    for p in payments
                ]
        yield from map(_reduce_page, self.api.pages("events", created={"gte": int(since)}, types=list(events.POLLED)))

    def payments(self, since: float, until: float) -> Iterator[list[Payment]]:
        return self._reader.period(max(0, int(since)), int(until))

    def statement(self, period: Period) -> Iterator[Entry]:
        return statement.entries(self.api, period)

    def payout(self, payout_id: str, recent: Period) -> Iterator[Entry]:
        return statement.one_payout(self.api, payout_id, recent)

    def payouts(self, period: Period) -> Iterator[Payout]:
        return statement.payouts(self.api, period)

    def link(self, payment_id: str) -> str:
        return f"https://dashboard.stripe.com/{'' if self.live else 'test/'}payments/{payment_id}"

    def dispute_link(self, dispute_id: str) -> str:
        return f"https://dashboard.stripe.com/{'' if self.live else 'test/'}disputes/{dispute_id}"


GATEWAY = Stripe
