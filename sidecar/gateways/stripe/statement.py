"""Stripe's balance transactions and payouts for a period."""

from collections.abc import Iterator
from decimal import Decimal

import msgspec
from msgspec.structs import replace

from sidecar.errors import RemoteError
from sidecar.gateways.movements import Caveat, Entry, Kind, Movement, Payout, Period
from sidecar.gateways.stripe import snapshot
from sidecar.gateways.stripe.api import Api, Forbidden, Json
from sidecar.gateways.stripe.reader import SESSION_LIFE, owner
from sidecar.gateways.stripe.snapshot import id_of
from sidecar.gateways.stripe.units import major
from sidecar.rules.money import ZERO, show
from sidecar.rules.payment import Payment, State, identifier

_DAY = 86400
_EXPAND = ["data.source.payment_intent", "data.source.charge"]
# The permissions that only a statement needs, and a read that needs each.
READS: dict[str, tuple[str, Json]] = {
    "Balance Transaction Sources": ("balance_transactions", {"expand": ["data.source"]}),
    "Payouts": ("payouts", {}),
}
# By reporting category, which Stripe advises for accounts in place of the type.
_KINDS: dict[str, tuple[Kind, str]] = {
    "charge": ("payment", ""),
    "charge_failure": ("payment", "the payment failed"),
    "partial_capture_reversal": ("payment", "the part that was not captured"),
    "refund": ("refund", ""),
    "refund_failure": ("refund", "the refund failed"),
    "dispute": ("dispute", ""),
    "dispute_reversal": ("dispute", "the money came back"),
    "fee": ("fee", ""),
    "network_cost": ("fee", "network costs"),
    "tax": ("fee", "tax on fees"),
    "payout": ("other", "paid out by hand"),
    "payout_reversal": ("other", "a payout came back"),
}
_MANUAL = "Stripe does not say which payments a manual payout holds."
_UNRECONCILED = "Stripe has not yet listed what this payout holds."


def entries(api: Api, period: Period) -> Iterator[Entry]:
    payouts, sessions = _Payouts(api), _Sessions(api, period)
    try:
        payouts.list_from(period)
    except Forbidden as refusal:
        yield Caveat(f"Stripe's payouts are missing. {_lacks('Payouts', refusal)}", incomplete=True)
    created = {"gte": int(period.since), "lt": int(period.until)}
    try:
        for row in api.items("balance_transactions", created=created, expand=_EXPAND):
            yield from payouts.until_found(row)
            payout = payouts.holder.pop(row["id"], "")
            if row["reporting_category"] != "payout" or payout:
                yield _movement(row, payout, sessions)
            elif row["fee"]:  # an instant payout's
                yield replace(_movement(row, "", sessions), kind="fee", gross=ZERO, note="for a payout")
        yield from payouts.up_to(period)
    except Forbidden as refusal:
        raise RemoteError(_lacks("Balance and Balance Transaction Sources", refusal)) from None


def _lacks(permission: str, refusal: Forbidden) -> str:
    return f"{refusal} A statement needs Read on {permission}: edit the key at dashboard.stripe.com/apikeys."


class _Payouts:
    """A transaction does not name its payout, so each payout's list is read, oldest first and only as far as needed."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._unread: dict[str, list[Json]] = {}  # by currency, newest first
        self._reached: dict[str, float] = {}
        self.holder: dict[str, str] = {}  # each transaction's payout

    def list_from(self, period: Period) -> None:
        for payout in self._api.items("payouts", arrival_date={"gte": int(period.since) - _DAY}):
            self._unread.setdefault(payout["currency"], []).append(payout)

    def until_found(self, row: Json) -> Iterator[Payout]:
        """Money leaves with the first automatic payout after it becomes available."""
        currency, unread = row["currency"], self._unread.get(row["currency"])
        while unread and row["id"] not in self.holder and self._reached.get(currency, 0) <= row["available_on"] + _DAY:
            yield self._read(unread.pop())

    def up_to(self, period: Period) -> Iterator[Payout]:
        for unread in self._unread.values():
            for payout in unread:
                if payout["arrival_date"] < period.until + _DAY:
                    yield self._read(payout)

    def _read(self, payout: Json) -> Payout:
        name, net = id_of(payout), 0
        explanation = _UNRECONCILED if payout["automatic"] else _MANUAL
        if payout["reconciliation_status"] == "completed":
            self._reached[payout["currency"]], explanation = payout["created"], ""
            for row in self._api.items("balance_transactions", payout=name):
                if row["id"] != id_of(payout["balance_transaction"]):  # the list has the payout itself too
                    self.holder[row["id"]] = name
                    net += row["net"]
        return snapshot.payout(payout, payout["arrival_date"], payout["amount"], net, explanation)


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
        note = f"the buyer paid {show(major(shown['presentment_amount'], paid_in), paid_in)}"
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
