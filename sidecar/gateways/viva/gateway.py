from collections.abc import Iterator, Mapping

from sidecar.gateways.base import Gateway, fingerprint
from sidecar.gateways.viva import plugin
from sidecar.gateways.viva.api import Api
from sidecar.gateways.viva.deliveries import Door
from sidecar.gateways.viva.reader import Reader
from sidecar.gateways.viva.settings import Settings
from sidecar.gateways.viva.transactions import transaction_id
from sidecar.rules.payment import Event, Payment
from sidecar.runtime import Runtime


class Viva(Gateway):
    name, title = "viva", plugin.TITLE
    signed = False
    most_reads = 20  # each takes its own requests, and other work should not wait for a hundred
    plugin_meta = staticmethod(plugin.plugin_meta)
    fields = staticmethod(plugin.fields)

    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        self.settings = settings
        self.live, self.receives = settings.live, settings.webhooks
        self.credential = fingerprint(settings.merchant_id, settings.api_key.get_secret_value())
        self.api = Api(settings, runtime)
        self._door = Door(settings, self.api)
        self._reader = Reader(self.api, settings)

    def verify(self, body: bytes, headers: Mapping[str, str]) -> Event:
        return self._door.admit(body, headers)

    def handshake(self) -> bytes:
        return self._door.handshake()

    def account(self) -> str:
        self.probe()
        return self.settings.merchant_id

    def probe(self) -> None:
        self.api.of_day(self.api.today())

    def read(self, refs: Mapping[str, float]) -> dict[str, Payment | None]:
        found = {ref: self._reader.read(valid) if (valid := transaction_id(ref)) else None for ref in refs}
        self._door.unread = 0
        return found

    def changes(self, since: float) -> Iterator[list[Event]]:
        return self._reader.changes(since)

    def payments(self, since: float, until: float) -> Iterator[list[Payment]]:
        return self._reader.period(since, until)

    def link(self, payment_id: str) -> str:
        """Viva documents no address for one transaction."""
        return f"{self.settings.site}/"


connect = Viva
