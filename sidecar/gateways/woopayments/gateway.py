import re
from collections.abc import Iterator, Mapping
from itertools import islice

from msgspec.structs import replace

from sidecar.errors import RemoteError
from sidecar.gateways.base import MODES, Gateway, StoreReader, Unread, fingerprint
from sidecar.gateways.movements import Entry, Payout, Period
from sidecar.gateways.stripe.snapshot import Json, id_of, intent_for
from sidecar.gateways.woopayments import plugin, snapshot, statement
from sidecar.gateways.woopayments.api import NO_ACCOUNT, Api, time_of
from sidecar.gateways.woopayments.settings import Settings
from sidecar.gateways.woopayments.snapshot import order_id, ref_of
from sidecar.rules.payment import Claim, Event, Payment, State, identifier
from sidecar.runtime import Runtime
from sidecar.wording import say

_LONGEST_WAIT = 120 * 86400  # for a dispute's end, or a capture
_ENDINGS = ("authorization_voided", "authorization_expired", "failed")
_LISTS = (("transactions", "date"), ("disputes", "created"), ("authorizations", "created"))


class WooPayments(Gateway):
    name, title = snapshot.NAME, snapshot.TITLE
    live = True  # until the database or the shop says otherwise
    receives, through_store = False, True
    most_reads = 20
    record_key = "_wcpay_refund_id"
    listing_lag = 3600  # its lists come from a copy at WordPress.com, whose delay is not documented
    plugin_meta = staticmethod(plugin.plugin_meta)
    fields = staticmethod(plugin.fields)

    def __init__(self, settings: Settings, runtime: Runtime, store: StoreReader) -> None:
        self.credential = fingerprint(store.url)
        self._api, self._clock, self._url = Api(store, runtime), runtime.clock, store.url
        self._account = ""
        self._waiting: dict[str, Event] = {}  # the disputes and authorisations that were open at the last look

    def bind(self, account: str, *, live: bool) -> None:
        self._account, self.live = account, live

    def account(self) -> str:
        """Staff can change the account or the mode at any time, and then the routes answer for the other one."""
        shown = self._api.get("accounts")
        if not (account := identifier(shown.get("account_id"))):
            raise RemoteError(NO_ACCOUNT, outage=True)
        live = not shown["test_mode"]
        if not self._account:
            self.bind(account, live=live)
        if (account, live) != (self._account, self.live):
            raise RemoteError(
                say(
                    "WooPayments now uses {account} in {mode} mode, but this database holds the "
                    "{our_mode} payments of {our_account}. Switch it back, or start a new database. "
                    "If the shop has moved to that account, run `woo-sidecar init woopayments`.",
                    account=account,
                    mode=MODES[live],
                    our_mode=MODES[self.live],
                    our_account=self._account,
                ),
                outage=True,
            )
        return account

    def probe(self) -> None:
        self._api.get("transactions", page=1, pagesize=1)  # the account alone would come from the plugin's cache
        self.account()

    def read(self, refs: Mapping[str, float]) -> dict[str, Payment | None]:
        found = {ref: self._one(ref) for ref in refs}
        self.account()  # raises if the shop has changed its mode, which a payment does not show
        return found

    def _one(self, ref: str) -> Payment | None:
        read_at = self._clock()
        if not re.fullmatch(r"(pi|ch|py)_\w{1,250}", ref, re.ASCII):
            return None
        if ref.startswith("pi_"):
            intent = self._api.find(f"payment_intents/{ref}")
        elif (charge := self._api.find(f"charges/{ref}")) and charge.get("payment_intent"):
            return self._one(id_of(charge["payment_intent"]))
        else:
            intent = charge and intent_for(charge) | {"charge": charge}
        if intent is None:
            return None
        previous = self.stored([id_of(intent)]).get(id_of(intent))
        found = snapshot.payment(intent, previous, live=self.live, read_at=read_at)
        return self._dated(found) if found.state is State.FAILED else found

    def _dated(self, ended: Payment) -> Payment:
        """Take the time of the failure from the timeline. The intent has none, so a new failure would look old."""
        steps = (self._api.find(f"timeline/{ended.id}") or {}).get("data") or ()
        ends = (step["datetime"] for step in steps if step["type"] in _ENDINGS)
        return replace(ended, changed_at=max([ended.changed_at, *ends]))

    def changes(self, since: float) -> Iterator[list[Event]]:
        """WooPayments lists nothing by when it changed.

        Money that moves adds a transaction. A dispute or authorisation has ended once it is not listed as open.
        """
        rows = self._api.rows("transactions", "date", since)
        while page := list(islice(rows, 100)):
            yield [self._event(row["transaction_id"], row["type"], row, row["date"]) for row in page if ref_of(row)]
        events, waiting = [], {}
        for route in ("disputes", "authorizations"):
            for row in self._recent(route, since):
                status = row.get("status") or "authorized"
                event = self._event(f"{row.get('dispute_id') or ref_of(row)}:{status}", status, row, row["created"])
                if status.endswith(("needs_response", "under_review", "authorized")):
                    waiting[event.id] = event
                if event.id in waiting or event.created_at >= since:
                    events.append(event)
        ended = (event for key, event in self._waiting.items() if key not in waiting)
        yield events + [Event(f"{e.id}:ended", "ended", e.ref, self._clock(), self.live) for e in ended]
        self._waiting = waiting

    def _recent(self, route: str, since: float) -> Iterator[Json]:
        """The rows made after `since`, and the older ones that are on the same pages."""
        for page in self._api.pages(route, "created", since - _LONGEST_WAIT):
            yield from page
            if page and time_of(page[-1]["created"]) < since:
                return

    def _event(self, name: str, kind: str, row: Json, date: str) -> Event:
        # Only a card payment is listed as a "charge". A bank debit may be listed before its money has arrived.
        claimed = State.CAPTURED if kind == "charge" else None
        return Event(identifier(name), identifier(kind), ref_of(row), time_of(date), self.live, claimed_state=claimed)

    def payments(self, since: float, until: float) -> Iterator[list[Payment | Unread]]:
        """A row has neither the payment's state nor its order's key, so a new row means reading its payment."""
        self.account()  # or a shop that was left in the other mode would just look quiet
        rows = (row for route, sort in _LISTS for row in self._api.rows(route, sort, since, until) if ref_of(row))
        unread: set[str] = set()
        while page := list(islice(rows, 100)):
            stored, found = self.stored([ref_of(row) for row in page]), dict[str, Payment | Unread]()
            for row in (row for row in page if ref_of(row) not in unread):
                ref = ref_of(row)
                found[ref] = _listed(row, stored.get(ref))
                if isinstance(found[ref], Unread):
                    unread.add(ref)
            yield list(found.values())

    def statement(self, period: Period) -> Iterator[Entry]:
        self.account()
        return statement.entries(self._api, period, live=self.live)

    def payout(self, payout_id: str, recent: Period) -> Iterator[Entry]:
        self.account()
        return statement.one_payout(self._api, payout_id, recent, live=self.live)

    def payouts(self, period: Period) -> Iterator[Payout]:
        self.account()
        return statement.payouts(self._api, period)

    def link(self, payment_id: str) -> str:
        return f"{self._url}/wp-admin/admin.php?page=wc-admin&path=%2Fpayments%2Ftransactions%2Fdetails&id={payment_id}"


def _listed(row: Json, stored: Payment | None) -> Payment | Unread:
    if stored and row.get("transaction_id") in stored.details.get("transactions", "").split():
        return stored
    return Unread(ref_of(row), 0, Claim(order_id=named) if (named := order_id(row.get("order_id"))) else None)


GATEWAY = WooPayments
