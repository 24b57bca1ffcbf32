"""What Mollie's three lists say, and whether that is news. They go by creation, newest first, and have no filter."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from msgspec import Struct

from sidecar.gateways.base import Unread, in_turn
from sidecar.gateways.mollie import snapshot
from sidecar.gateways.mollie.api import Api
from sidecar.gateways.mollie.reader import Reader
from sidecar.gateways.mollie.shapes import ChargebackRow, Parts, PaymentRow, RefundRow, amount
from sidecar.rules.payment import Dispute, Event, Payment, Refund

_LISTED = "listed"  # the type of an event that no webhook will ever repeat
_REVERSIBLE = 180 * 86400  # how long after a chargeback the daily pass still looks for its reversal


class Part(Struct, frozen=True):
    """A refund or a chargeback, as its list shows it."""

    payment_id: str
    shown: Refund | Dispute

    @property
    def changed_at(self) -> float:
        return max(self.shown.created_at, self.shown.changed_at)

    def is_in(self, stored: Payment) -> bool:
        known = list[Refund | Dispute]((*stored.refunds, *stored.disputes))
        return any((part.id, part.state) == (self.shown.id, self.shown.state) for part in known)


class Lists:
    def __init__(
        self, api: Api, reader: Reader, stored: Callable[[Collection[str]], Mapping[str, Payment]], *, live: bool
    ) -> None:
        self._api, self._reader, self._stored, self._live = api, reader, stored, live

    def changes(self, since: float) -> Iterator[list[Event]]:
        """A change to something beyond these pages is found by following what is unfinished, or by the daily pass."""
        return in_turn(
            self._payment_events(since),
            self._part_events(self._refunds(since), since),
            self._part_events(self._chargebacks(since), since),
        )

    def _payment_events(self, since: float) -> Iterator[list[Event]]:
        for _, rows in self._api.pages_back_to(since, "payments", PaymentRow):
            for row in rows[:1]:
                self._reader.require_mode(row)
            recent = [row for row in rows if row.changed >= since or not row.paid_at]
            stored = self._stored([row.id for row in recent])
            yield [self._event(row) for row in recent if _is_news(row, stored.get(row.id), since)]

    def _event(self, row: PaymentRow) -> Event:
        # Choosing a bank transfer changes a payment's state, and not its status.
        state = snapshot.state_of(row)
        name = f"{row.id}:{row.status}:{state}"
        return Event(
            name, _LISTED, row.id, row.changed, self._live, claimed_state=state, payment_created_at=row.created
        )

    def _part_events(self, pages: Iterator[list[Part]], since: float) -> Iterator[list[Event]]:
        """A refund does not say when it changed, so older ones are compared with their payment's last reading."""
        for parts in pages:
            stored = self._stored({part.payment_id for part in parts})
            yield [
                Event(f"{part.shown.id}:{part.shown.state}", _LISTED, part.payment_id, part.changed_at, self._live)
                for part in parts
                if (not part.is_in(known) if (known := stored.get(part.payment_id)) else part.changed_at >= since)
            ]

    def _refunds(self, since: float) -> Iterator[list[Part]]:
        for _, rows in self._api.pages_back_to(since, "refunds", RefundRow):
            yield [Part(row.payment_id, snapshot.refund(row)) for row in rows]

    def _chargebacks(self, since: float) -> Iterator[list[Part]]:
        for _, rows in self._api.pages_back_to(since, "chargebacks", ChargebackRow):
            yield [Part(row.payment_id, snapshot.dispute(row)) for row in rows]

    def payments(self, since: float, until: float) -> Iterator[list[Payment | Unread]]:
        parts: dict[str, list[Part]] = defaultdict(list)
        for page in (*self._refunds(since), *self._chargebacks(since - _REVERSIBLE)):
            for part in page:
                parts[part.payment_id].append(part)
        touched = {ref for ref, its in parts.items() if any(since <= part.changed_at <= until for part in its)}
        for read_at, rows in self._api.pages_back_to(since, "payments", PaymentRow):
            rows = [row for row in rows if row.id in touched or (row.created <= until and since <= row.changed)]
            touched -= {row.id for row in rows}
            stored = self._stored([row.id for row in rows if row.id in parts])
            if rows:
                yield [self._reading(row, read_at, parts.get(row.id, ()), stored.get(row.id)) for row in rows]
        stored = self._stored(touched)
        yield [_confirmed(stored.get(ref), parts[ref]) or Unread(ref, 0, None) for ref in sorted(touched)]

    def _reading(self, row: PaymentRow, at: float, parts: Sequence[Part], stored: Payment | None) -> Payment | Unread:
        bare = self._reader.payment(row, Parts(), at)
        if not (parts or row.has_refunds or row.has_chargebacks):
            return bare
        same = stored and (stored.amount, stored.refunded) == (bare.amount, amount(row.amount_refunded))
        return (_confirmed(stored, parts) if same else None) or Unread(row.id, 0, bare.claim)


def _is_news(row: PaymentRow, stored: Payment | None, since: float) -> bool:
    if stored is None:
        return row.changed >= since
    return (stored.details.get("status"), stored.state) != (row.status, snapshot.state_of(row))


def _confirmed(stored: Payment | None, parts: Sequence[Part]) -> Payment | None:
    return stored if stored and all(part.is_in(stored) for part in parts) else None
