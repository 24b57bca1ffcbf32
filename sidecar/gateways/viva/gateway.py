"""Viva has no payment object: this finds the transactions that make up a payment, and those of a period."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta

from sidecar.errors import Unclear
from sidecar.gateways.base import Plugins, Relay, Unread, fingerprint, in_turn
from sidecar.gateways.client import PacedGateway
from sidecar.gateways.movements import Entry, Period
from sidecar.gateways.viva import plugin, snapshot, statement
from sidecar.gateways.viva.api import Api
from sidecar.gateways.viva.events import Intake
from sidecar.gateways.viva.settings import Settings
from sidecar.gateways.viva.transactions import VIVA_TIME, Transaction, transaction_id
from sidecar.ledger.database import portions
from sidecar.rules.payment import Event, Payment
from sidecar.runtime import Runtime
from sidecar.wording import say

_DAY = 86400
_PAGE = 100
_WORTH_A_LIST = 3  # listing a day costs about as much as reading this many payments
_LATELY = 3600  # a webhook does not say when its payment was made
_NAMELESS = "listed-on-"  # plus the day: the ref of a transaction whose id cannot be read
_FIRST_SALE = datetime(2010, 1, 1, tzinfo=UTC).timestamp()  # Viva has none older, and each day costs a request


def _days(since: float, until: float) -> list[date]:
    """Newest first. Viva does not say where its days begin, so these cover every zone from UTC to its own."""
    first = datetime.fromtimestamp(max(since, _FIRST_SALE), UTC).date()
    last = datetime.fromtimestamp(until, VIVA_TIME).date()
    return [last - timedelta(back) for back in range((last - first).days + 1)]


def _is_plain(row: Transaction, amended: Collection[str]) -> bool:
    """Whether this row is the whole payment. `amended` holds the parents of all transactions made since."""
    return row.starts_payment and not row.parent_id and row.untouched and row.id not in amended


class Viva(PacedGateway):
    name, title = "viva", plugin.TITLE
    signed = False
    api: Api
    plugin_meta = staticmethod(plugin.plugin_meta)
    fields = staticmethod(plugin.fields)

    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        self.settings = settings
        self.live, self.receives = settings.live, settings.webhooks
        self.credential = fingerprint(settings.merchant_id, settings.api_key.get_secret_value())
        self.api = Api(settings, runtime)
        self._intake = Intake(settings, self.api)
        self._amended: dict[date, list[tuple[str, str]]] = {}  # for days that are over: (parent, amendment)

    def _authenticate(self, body: bytes, headers: Mapping[str, str]) -> Event:
        return self._intake.admit(body, headers)

    def handshake(self) -> bytes:
        self._require_webhooks()
        return self._intake.handshake()

    def account(self) -> str:
        self.probe()
        return self.settings.merchant_id

    def read_shop_mark(self, plugins: Plugins) -> str:
        return plugin.source_code(plugins.method_settings(plugin.METHOD), live=self.live)

    def probe(self) -> None:
        self.api.of_day(self.api.today())

    def read(self, refs: Mapping[str, float]) -> dict[str, Payment | None]:
        plain = self._from_lists(refs)
        found = {ref: plain.get(ref) or self._read(ref, listed=bool(created_at)) for ref, created_at in refs.items()}
        self._intake.unread = 0
        return found

    def _from_lists(self, refs: Mapping[str, float]) -> dict[str, Payment]:
        """The payments that can be read whole from the last days' lists, if listing costs fewer requests."""
        now = self.api.clock()
        days = _days(min((at or now - _LATELY for at in refs.values()), default=now), now)
        if len(refs) < _WORTH_A_LIST * len(days):
            return {}
        rows = [row for day in days for row in self.api.of_day(day)]
        amended = {row.part_of for row in rows}
        return {row.id: self._snapshot(row, (), now) for row in rows if row.id in refs and _is_plain(row, amended)}

    def _read(self, ref: str, *, listed: bool) -> Payment | None:
        """Viva sometimes fails to show a real transaction. For one that it has `listed`, that is an error."""
        read_at = self.api.clock()
        if not (valid := transaction_id(ref)):
            if ref.startswith(_NAMELESS) and listed:
                self._require_ids(date.fromisoformat(ref.removeprefix(_NAMELESS)))
            return None
        row = self._listed(valid) if listed else self.api.transaction(valid)
        return self._payment(row, read_at) if row else None

    def _require_ids(self, day: date) -> None:
        if not all(row.id or row.part_of for row in self.api.of_day(day)):
            raise Unclear(
                say(
                    "Viva.com's list for {day} has a transaction with no id. Look through that day.",
                    day=day.isoformat(),
                )
            )

    def _payment(self, row: Transaction, read_at: float) -> Payment | None:
        for _ in ("refund to capture", "capture to authorisation"):
            if row.part_of:
                row = self._listed(row.part_of)
        if not row.starts_payment:
            return None
        row = self._whole_sale(row)
        checkout = self.api.of_checkout(row.order_code) if row.order_code else []
        first = next((later for later in checkout if later.id == row.id), row)
        return self._snapshot(first, self._parts(first, checkout), read_at)

    def _snapshot(self, first: Transaction, parts: Sequence[Transaction], read_at: float) -> Payment:
        return snapshot.payment(first, parts, self._sources(), read_at, live=self.live)

    def _sources(self) -> Collection[str]:
        return self.settings.source_codes or self.shop_marks

    def _whole_sale(self, row: Transaction) -> Transaction:
        """An instalment brings no new money: the sale that it is part of stands for it."""
        parent = self.api.transaction(ref) if (ref := transaction_id(row.parent_id)) else None
        if not (parent and row.is_instalment_of(parent)):
            return row
        if not (row.untouched or row.status_id == "X"):
            raise Unclear(
                say(
                    "Instalment {id} of Viva.com payment {payment} is refunded or disputed.",
                    id=row.id,
                    payment=parent.id,
                )
            )
        return parent

    def _listed(self, ref: str) -> Transaction:
        if ref and (row := self.api.transaction(ref)):
            return row
        raise Unclear(say("Viva.com names transaction {id}, but does not show it.", id=ref or "?"))

    def relay(self, payment: Payment) -> Relay:
        return plugin.relay(*self.api.with_card(payment.relay_id))

    def _parts(self, parent: Transaction, checkout: Sequence[Transaction]) -> list[Transaction]:
        parts = [row for row in checkout if row.part_of == parent.id]
        if not parent.untouched and parent.kind != "unreadable":  # an unreadable row has no date to search from
            # Viva does not promise that an amendment keeps its parent's order code, even if an earlier one did.
            days = _days(parent.at, self.api.clock())
            found = {part for day in days for amended, part in self._amendments(day) if amended == parent.id}
            parts += [self._listed(part) for part in sorted(found - {part.id for part in parts})]
        return parts + [row for part in parts if part.kind == "capture" for row in self._parts(part, checkout)]

    def _amendments(self, day: date) -> list[tuple[str, str]]:
        if day not in self._amended:
            over = (self.api.today() - day).days > 1
            found = [(row.part_of, row.id) for row in self.api.of_day(day) if row.part_of]
            if not over:
                return found
            self._amended[day] = found
        return self._amended[day]

    def payments(self, since: float, until: float) -> Iterator[list[Payment | Unread]]:
        now = self.api.clock()
        amended: set[str] = set()
        given: set[str] = set()
        for day in _days(since, min(until, now)):
            rows = self.api.of_day(day)
            amended.update(row.part_of for row in rows)
            page: list[Payment | Unread] = []
            for row in sorted(rows, key=lambda row: bool(row.part_of)):
                in_period = since <= row.at <= until or row.kind == "unreadable"  # an unreadable row has no time
                event = self._event(row, day)
                if not in_period or event.ref in given or not (row.starts_payment or row.part_of):
                    continue
                given.add(event.ref)
                if until >= now and _is_plain(row, amended):
                    page.append(self._snapshot(row, (), now))
                else:
                    told = row.kind != "unreadable" and not row.part_of
                    claim = snapshot.claim_of(row, self._sources()) if told else None
                    page.append(Unread(event.ref, event.payment_created_at, claim))
            yield from map(list, portions(page, _PAGE))

    def changes(self, since: float) -> Iterator[list[Event]]:
        """Viva lists by the day a transaction was made, so a change of status shows only in that day's list."""
        now = self.api.clock()
        recent = _days(since - _DAY, now)
        days = dict.fromkeys((*recent, *self._older_days(since, now)))
        return in_turn(*(self._changes_of(day, recent=day in recent) for day in days))

    def _changes_of(self, day: date, *, recent: bool) -> Iterator[list[Event]]:
        rows = self.api.of_day(day)
        if recent:
            yield [self._event(row, day) for row in rows if row.starts_payment or row.part_of]
        else:
            yield [self._event(r, day) for r in rows if r.status_id in snapshot.DISPUTES or r.kind == "unreadable"]

    def _older_days(self, since: float, now: float) -> list[date]:
        """No webhook tells of a dispute, so each older day is listed again daily, spread over the 24 hours."""
        span = self.settings.dispute_days
        days = _days(now - span * _DAY, now)
        return [day for day in days if (now - day.toordinal() % span * _DAY / span) % _DAY <= now - since]

    def _event(self, row: Transaction, day: date) -> Event:
        # A dispute can come back to a status that it has had.
        today = f":{self.api.today()}" if row.status_id in snapshot.DISPUTES else ""
        ref = row.part_of or row.id or f"{_NAMELESS}{day}"
        at = self.api.clock() if row.kind == "unreadable" else row.at
        name = f"listed:{row.id or ref}:{row.status_id}{today}"
        return Event(name, "listed", ref, at, self.settings.live, payment_created_at=at)

    def statement(self, period: Period) -> Iterator[Entry]:
        days = _days(period.since, min(period.until, self.api.clock()))
        return statement.entries(self.api, days, period, self._sources(), live=self.live)

    def link(self, payment_id: str) -> str:
        """Viva documents no address for one transaction."""
        return f"{self.settings.site}/"


GATEWAY = Viva
