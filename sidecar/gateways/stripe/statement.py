"""Stripe's balance transactions, payouts and balance."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from itertools import chain, islice, takewhile

import msgspec
from msgspec.structs import replace

from sidecar.errors import RemoteError
from sidecar.gateways.movements import Balance, Caveat, Entry, Kind, Movement, Payout, Period
from sidecar.gateways.stripe import snapshot
from sidecar.gateways.stripe.api import Api, Forbidden, Json
from sidecar.gateways.stripe.reader import SESSION_LIFE, owner
from sidecar.gateways.stripe.snapshot import id_of
from sidecar.gateways.stripe.units import major
from sidecar.rules.money import ZERO, show
from sidecar.rules.payment import Payment, State, identifier
from sidecar.wording import listing, say, sentences

_DAY = 86400
_EXPAND = ["data.source.payment_intent", "data.source.charge"]
_MOST_LATER_ROWS = 10_000  # read beyond as many as the period has, to work back from today's balance
_USUAL_PAYOUT_SPAN = timedelta(45)
# The permissions that only a statement needs, and a read that needs each.
READS: dict[str, tuple[str, Json]] = {
    "Balance Transaction Sources": ("balance_transactions", {"expand": ["data.source"]}),
    "Payouts": ("payouts", {}),
}
_BALANCE = ("Balance", "Balance Transaction Sources")
# By reporting category, which Stripe advises for accounts in place of the type.
_KINDS: dict[str, tuple[Kind, str]] = {
    "charge": ("payment", ""),
    "charge_failure": ("payment", say("the payment failed")),
    "partial_capture_reversal": ("payment", say("the part that was not captured")),
    "refund": ("refund", ""),
    "refund_failure": ("refund", say("the refund failed")),
    "dispute": ("dispute", ""),
    "dispute_reversal": ("dispute", say("the money came back")),
    "fee": ("fee", ""),
    "network_cost": ("fee", say("network costs")),
    "tax": ("fee", say("tax on fees")),
    "risk_reserved_funds": ("other", say("held in reserve, or released")),
    "payout_minimum_balance_hold": ("other", say("kept as the minimum balance")),
    "payout_minimum_balance_release": ("other", say("released from the minimum balance")),
    "topup": ("other", say("from the bank")),
    "topup_reversal": ("other", say("money from the bank was taken back")),
    "payout": ("payout", say("paid out by hand")),
    "payout_reversal": ("payout", say("it failed, and its money is sent again")),
}
_MANUAL = say("Stripe does not say which payments a manual payout holds.")
_UNRECONCILED = say("Stripe has not yet listed what this payout holds.")
_OTHER_BALANCES = say("Stripe's separate balances, as for Issuing or a reserve, are not in this statement.")
_NO_BALANCE = say("Stripe tells only today's balance, and too much has moved since this period to work back from it.")


def entries(api: Api, period: Period) -> Iterator[Entry]:
    payouts, sessions, tally = _Payouts(api, period), _Sessions(api, period), _Tally(api, period)
    try:
        payouts.load()
    except Forbidden as refusal:
        yield Caveat(sentences(say("Stripe's payouts are missing."), _lacks("Payouts", refusal)), incomplete=True)
    created = {"gte": int(period.since), "lt": int(period.until)}
    try:
        for row in api.items("balance_transactions", created=created, expand=_EXPAND):
            tally.add(row)
            if not _is_of_payments(row):
                yield Caveat(_OTHER_BALANCES)
            elif not _is_payout(row):
                yield _movement(row, payouts.holder_of(row), sessions)
            else:
                payouts.note(row)
                if row["fee"]:  # an instant payout's
                    yield _payout_fee(row, payouts.holder_of(row))
        yield from payouts.of_the_period()
        yield from tally.balances(payouts)
    except Forbidden as refusal:
        raise RemoteError(_lacks(listing(_BALANCE), refusal)) from None


def one_payout(api: Api, payout_id: str, recent: Period) -> Iterator[Entry]:
    if not re.fullmatch(r"po_\w{1,250}", payout_id, re.ASCII):
        return
    try:
        if not (payout := api.call("get", f"payouts/{payout_id}")):
            return
        made, held = recent.day_of(payout["created"]), _Held()
        sessions = _Sessions(api, Period(made - _USUAL_PAYOUT_SPAN, made, recent.zone))
        for row in _rows_held(api, payout, expand=_EXPAND):
            held.add(row)
            movement = _movement(row, payout_id, sessions)
            yield replace(movement, id=id_of(row["source"])) if _is_payout(row) else movement
        yield _payout(payout, held, _returned_at(api, payout), recent)
    except Forbidden as refusal:
        raise RemoteError(_lacks(listing(("Payouts", *_BALANCE)), refusal)) from None


def payouts(api: Api, period: Period) -> Iterator[Payout]:
    try:
        for payout in api.items("payouts", arrival_date={"gte": int(period.since) - _DAY}):
            yield _payout(payout, _Held(), None, period)
    except Forbidden as refusal:
        raise RemoteError(_lacks("Payouts", refusal)) from None


def _lacks(permission: str, refusal: Forbidden) -> str:
    cure = say(
        "A statement needs Read on {permission}: edit the key at dashboard.stripe.com/apikeys.", permission=permission
    )
    return sentences(str(refusal), cure)


def _is_of_payments(row: Json) -> bool:
    return bool(row.get("balance_type", "payments") == "payments")


def _is_payout(row: Json) -> bool:
    """A payout that leaves the balance, or one that comes back to it."""
    return row["reporting_category"] in ("payout", "payout_reversal")


class _Held(msgspec.Struct):
    """The sum of a payout's rows, in minor units."""

    net: int = 0
    other_payouts: int = 0

    def add(self, row: Json) -> None:
        self.net += row["net"]
        self.other_payouts += row["amount"] if _is_payout(row) else 0


def _rows_held(api: Api, payout: Json, **params: object) -> Iterator[Json]:
    if payout["reconciliation_status"] == "completed":
        own = id_of(payout["balance_transaction"])  # the list has the payout itself too
        yield from (
            row for row in api.items("balance_transactions", payout=id_of(payout), **params) if row["id"] != own
        )


def _returned_at(api: Api, payout: Json) -> float | None:
    name = id_of(payout.get("failure_balance_transaction"))
    row = api.call("get", f"balance_transactions/{name}") if name else None
    return row["created"] if row else None


def _payout(data: Json, held: _Held, returned_at: float | None, period: Period) -> Payout:
    unlisted = _UNRECONCILED if data["automatic"] else _MANUAL
    explanation = "" if data["reconciliation_status"] == "completed" else unlisted
    payout = snapshot.payout(data, data["arrival_date"], data["amount"], held.net, explanation)
    returned = period.day_of(returned_at) if returned_at else None
    return replace(payout, other_payouts=major(held.other_payouts, payout.currency), returned=returned)


def _payout_fee(row: Json, holder: str) -> Movement:
    currency = row["currency"].upper()
    fee = major(-row["fee"], currency)
    return Movement(id_of(row), row["created"], "fee", ZERO, fee, currency, payout=holder, note=say("for a payout"))


class _Payouts:
    """A transaction does not name its payout, so each payout's list is read, oldest first and only as far as needed."""

    def __init__(self, api: Api, period: Period) -> None:
        self._api, self._period = api, period
        self.loaded = False
        self._known: dict[str, Json] = {}
        self._unread: dict[str, list[Json]] = {}  # by currency, newest first
        self._reached: dict[str, float] = {}  # by currency, when the last payout that was read was made
        self._holders: dict[str, str] = {}  # each transaction's payout
        self._held: dict[str, _Held] = {}
        self._returns: dict[str, float | None] = {}

    def load(self) -> None:
        for payout in self._api.items("payouts", arrival_date={"gte": int(self._period.since) - _DAY}):
            self._known[id_of(payout)] = payout
            self._unread.setdefault(payout["currency"], []).append(payout)
        self.loaded = True

    def note(self, row: Json) -> None:
        """A payout that comes back may be older than those listed, and one that has just left may be newer."""
        if isinstance(payout := row["source"], dict) and payout["object"] == "payout":
            self._known[id_of(payout)] = payout
            if row["reporting_category"] == "payout_reversal":
                self._returns[id_of(payout)] = row["created"]

    def holder_of(self, row: Json) -> str:
        """Money leaves with the first automatic payout after it becomes available."""
        currency, unread = row["currency"], self._unread.get(row["currency"])
        while unread and row["id"] not in self._holders:
            if self._reached.get(currency, 0) > row["available_on"] + _DAY:
                break
            self._read(payout := unread.pop())
            if payout["reconciliation_status"] == "completed":
                self._reached[currency] = payout["created"]
        return self._holders.pop(row["id"], "")

    def of_the_period(self) -> Iterator[Payout]:
        for name, payout in self._known.items():
            if name not in self._held and payout["arrival_date"] < self._period.until + _DAY:
                self._read(payout)
            if name in self._held:
                yield _payout(payout, self._held[name], self._returned_at(payout), self._period)

    def on_their_way(self, currency: str, at: float) -> int:
        """What had left Stripe's balance by this midnight, and does not yet count as paid out."""
        amount, day = 0, self._period.day_of(at)
        for data in (payout for payout in self._known.values() if payout["currency"] == currency):
            returned_at = self._returned_at(data)
            payout = _payout(data, _Held(), returned_at, self._period)
            has_left, counts = data["created"] < at, payout.arrival < day
            if payout.undone:
                has_left = has_left and at <= (returned_at or data["created"])
                counts = counts and day <= payout.undone
            amount += data["amount"] * (has_left - counts)
        return amount

    def _read(self, payout: Json) -> None:
        held = self._held[id_of(payout)] = _Held()
        for row in _rows_held(self._api, payout):
            self._holders[row["id"]] = id_of(payout)
            held.add(row)

    def _returned_at(self, payout: Json) -> float | None:
        if (name := id_of(payout)) not in self._returns:
            self._returns[name] = _returned_at(self._api, payout)
        return self._returns[name]


class _Tally:
    """Works back from today's balance. It adds up Stripe's own nets, whatever the statement makes of each row."""

    def __init__(self, api: Api, period: Period) -> None:
        self._api, self._period = api, period
        self._change = Counter[str]()
        self._rows = 0
        self._newest: Json = {"id": "", "created": int(period.since)}

    def add(self, row: Json) -> None:
        """Takes the period's rows, newest first."""
        if not self._rows:
            self._newest = row
        self._rows += 1
        if _is_of_payments(row):
            self._change[row["currency"]] += row["net"]

    def balances(self, payouts: _Payouts) -> Iterator[Balance | Caveat]:
        if not payouts.loaded:
            return
        if (closing := self._closing()) is None:
            yield Caveat(_NO_BALANCE)
            return
        for currency in closing.keys() | self._change.keys():
            first = closing[currency] - self._change[currency] + payouts.on_their_way(currency, self._period.since)
            last = closing[currency] + payouts.on_their_way(currency, self._period.until)
            name = identifier(currency).upper()
            yield Balance(name, major(first, name), major(last, name))

    def _closing(self) -> Counter[str] | None:
        for _ in range(3):
            before = self._api.call("get", "balance_transactions", limit=1) or {"data": []}
            today = self._api.balance()
            later = self._api.items("balance_transactions", created={"gte": self._newest["created"]})
            first = list(islice(later, 1))
            # If a row came while the balance was read, nobody can tell whether the balance has it.
            if not first or [*map(id_of, before["data"])] == [id_of(first[0])]:
                return self._before(today, takewhile(lambda row: row["id"] != self._newest["id"], chain(first, later)))
        return None

    def _before(self, today: Json, later: Iterator[Json]) -> Counter[str] | None:
        balance = Counter[str]()
        for part in (*today["available"], *today["pending"]):
            balance[part["currency"]] += part["amount"]
        for row in filter(_is_of_payments, islice(later, self._rows + _MOST_LATER_ROWS)):
            balance[row["currency"]] -= row["net"]
        return None if next(later, None) else balance


class _Sessions:
    """The period's completed checkout sessions, read only as far back as a payment needs."""

    def __init__(self, api: Api, period: Period) -> None:
        self._api, self._since, self._reached = api, period.since, period.until
        created = {"gte": int(period.since) - SESSION_LIFE, "lt": int(period.until)}
        self._unread = api.items("checkout/sessions", created=created, status="complete")
        self._found: dict[str, bytes] = {}  # encoded, since there may be a hundred thousand

    def of(self, intent: Json) -> Json | None:
        if intent["created"] < self._since:
            return next(self._api.items("checkout/sessions", payment_intent=intent["id"]), None)
        while intent["id"] not in self._found and self._reached >= intent["created"] - SESSION_LIFE:
            if not (session := next(self._unread, None)):
                break
            self._reached = session["created"]
            self._found[owner(session)] = msgspec.json.encode({name: session.get(name) for name in ("id", "metadata")})
        return msgspec.json.decode(found, type=Json) if (found := self._found.get(intent["id"])) else None


def _movement(row: Json, payout: str, sessions: _Sessions) -> Movement:
    currency, category = row["currency"].upper(), identifier(row["reporting_category"])
    kind, note = _KINDS.get(category, ("other", category.replace("_", " ")))
    source = row["source"] if isinstance(row.get("source"), dict) else {}
    payment = _payment(source, sessions)
    if category == "charge" and (shown := source.get("presentment_details")):  # Adaptive Pricing
        paid_in = identifier(shown["presentment_currency"]).upper()
        note = say("the buyer paid {amount}", amount=show(major(shown["presentment_amount"], paid_in), paid_in))
    converted = payment and payment.currency != currency
    return Movement(
        id=id_of(row),
        at=row["created"],
        kind=kind,
        gross=major(row["amount"], currency),
        fee=major(-row["fee"], currency),
        currency=currency,
        payment=payment,
        original=(_original(row, source), payment.currency) if payment and converted else None,
        payout=payout,
        note=note,
    )


def _original(row: Json, source: Json) -> Decimal:
    """The source's own amount, unless only a part of it moved: a part capture, or a dispute won in part."""
    rate, whole = row.get("exchange_rate"), source["amount"]
    near = (amount for amount in (whole, source.get("amount_captured") or whole) if _converts_to(amount, row))
    minor = next(near, None) or (round(abs(row["amount"]) / rate) if rate else whole)
    return major(minor if row["amount"] > 0 else -minor if row["amount"] else 0, source["currency"])


def _converts_to(minor: int, row: Json) -> bool:
    """Within the rounding of the amount and of the rate."""
    booked = abs(row["amount"])
    return bool(abs(minor * (row.get("exchange_rate") or 0) - booked) <= 1 + booked / 10_000)


def _payment(source: Json, sessions: _Sessions) -> Payment | None:
    charge = source if source.get("object") == "charge" else source.get("charge")
    if not isinstance(charge, dict):
        return None
    intent = source.get("payment_intent")
    intent = intent | {"latest_charge": charge} if isinstance(intent, dict) else snapshot.intent_for(charge)
    payment = snapshot.payment(intent, (), (), sessions.of(intent) if snapshot.needs_session(intent) else None, 0)
    # It had money when this moved, whatever has become of it since.
    return replace(payment, state=State.CAPTURED)
