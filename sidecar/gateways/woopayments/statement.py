"""WooPayments' transactions and payouts."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import chain, combinations

from msgspec.structs import replace

from sidecar.gateways.movements import Entry, Kind, Movement, Payout, Period
from sidecar.gateways.stripe import snapshot
from sidecar.gateways.stripe.snapshot import Json, id_of
from sidecar.gateways.stripe.units import major
from sidecar.gateways.woopayments.api import Api, time_of
from sidecar.gateways.woopayments.snapshot import NAME, TITLE, order_id, ref_of, type_of
from sidecar.rules import times
from sidecar.rules.money import ZERO, total
from sidecar.rules.payment import Claim, Payment, State, identifier
from sidecar.wording import say

_KINDS: dict[str, tuple[Kind, str]] = {
    "charge": ("payment", ""),
    "payment": ("payment", ""),
    "payment_failure_refund": ("payment", say("the payment failed")),
    "refund": ("refund", ""),
    "payment_refund": ("refund", ""),
    "refund_failure": ("refund", say("the refund failed")),
    "dispute": ("dispute", ""),
    "dispute_reversal": ("dispute", say("the money came back")),
    "card_reader_fee": ("fee", say("card reader")),
    "fee_refund": ("fee", say("given back")),
    "network_costs": ("fee", say("network costs")),
    "financing_payout": ("other", say("a loan")),
    "financing_paydown": ("other", say("a loan's repayment")),
}
_MANUAL = say("It was paid out by hand, so it may have a fee of its own, or hold only part of the balance.")
_NEARBY = timedelta(45)  # how long a failed or a manual payout may wait for the automatic one that evens it out
_MOST_NEARBY = 10


def entries(api: Api, period: Period, *, live: bool) -> Iterator[Entry]:
    holding = set()
    for row in api.rows("transactions", "date", period.since, period.until):
        yield (movement := _movement(row, live=live))
        holding.add(movement.payout)
    listed = _Payouts(api, period.first, period)
    for name, payout in listed.by_id.items():
        if name in holding or payout.arrival in period:
            yield listed.with_net(payout)
        if payout.arrival in period:
            yield from listed.fee_of(payout)


def one_payout(api: Api, payout_id: str, recent: Period, *, live: bool) -> Iterator[Entry]:
    if not re.fullmatch(r"[a-z]+_\w{1,250}", payout_id, re.ASCII):
        return
    # The route for one payout answers an unknown id with the same error as an outage, so the list is searched.
    listed = _Payouts(api, recent.first, recent)
    if not (payout := listed.by_id.get(payout_id)):
        return
    for row in api.rows("transactions", "date", 0, deposit_id=payout_id):
        yield _movement(row, live=live)
    yield from (fee for fee in listed.fee_of(payout) if fee.payout)
    yield from listed.evened_out_by(payout)
    yield listed.with_net(payout)


def payouts(api: Api, period: Period) -> Iterator[Payout]:
    return map(_payout, _listed(api, period.first, period))


def _listed(api: Api, first: date, period: Period) -> Iterator[Json]:
    return chain.from_iterable(api.pages("deposits", "date", times.midnight(first - timedelta(1), period.zone)))


def _payout(row: Json) -> Payout:
    # A day, as its start in UTC. The plugin's documentation gives milliseconds, and its tests text.
    at = time_of(row["date"]) if isinstance(row["date"], str) else row["date"] / 1000
    amount = abs(row["amount"]) * (-1 if row["type"] == "withdrawal" else 1)
    return snapshot.payout(row, at, amount, 0, "" if row["automatic"] else _MANUAL)


class _Payouts:
    """WooPayments has no row for a payout that came back or was made by hand, though the next one evens it out."""

    def __init__(self, api: Api, first: date, period: Period) -> None:
        self._api, self._zone = api, period.zone
        self._rows = {id_of(row): row for row in _listed(api, first - _NEARBY, period)}
        self.by_id = {name: _payout(row) for name, row in self._rows.items()}
        self._nets: dict[str, Decimal] = {}

    def net_of(self, payout: Payout) -> Decimal:
        if payout.id not in self._nets:
            net = self._api.get("transactions/summary", deposit_id=payout.id).get("net") or 0
            self._nets[payout.id] = major(net, payout.currency)
        return self._nets[payout.id]

    def fee_of(self, payout: Payout) -> list[Movement]:
        """An instant payout's fee, unless its rows have it already."""
        fee = major(self._rows[payout.id].get("fee") or 0, payout.currency)
        if not fee or payout.status == "failed" or self.net_of(payout) == payout.amount:
            return []
        holder = payout.id if self.net_of(payout) else ""
        at = times.midnight(payout.arrival, self._zone)
        return [Movement(payout.id, at, "fee", ZERO, -fee, payout.currency, payout=holder, note=say("for a payout"))]

    def with_net(self, payout: Payout) -> Payout:
        others = total(movement.gross for movement in self.evened_out_by(payout))
        fee = total(movement.fee or ZERO for movement in self.fee_of(payout) if movement.payout)
        return replace(payout, net=self.net_of(payout) + fee + others, other_payouts=others)

    def evened_out_by(self, payout: Payout) -> Sequence[Movement]:
        """The nearby payouts that make up its whole difference from its rows, to the cent. Otherwise none."""
        if not (self._rows[payout.id]["automatic"] and (gap := payout.amount - self.net_of(payout))):
            return ()
        nearby = sorted(self._irregular_near(payout), key=lambda other: abs(other.arrival - payout.arrival))
        rows = [row for other in nearby[:_MOST_NEARBY] if (row := self._as_row(other, payout)).gross]
        choices = chain.from_iterable(combinations(rows, size) for size in range(1, len(rows) + 1))
        return next((choice for choice in choices if total(row.gross for row in choice) == gap), ())

    def _irregular_near(self, payout: Payout) -> Iterator[Payout]:
        for name, other in self.by_id.items():
            is_irregular = other.status == "failed" or not self._rows[name]["automatic"]
            is_near = other.currency == payout.currency and abs(other.arrival - payout.arrival) <= _NEARBY
            if is_irregular and is_near and other is not payout:
                yield other

    def _as_row(self, other: Payout, holder: Payout) -> Movement:
        """What the other payout left in the balance, or took from it, beyond its own rows."""
        if other.status == "failed":
            automatic = self._rows[other.id]["automatic"]
            amount, note = (
                other.amount if automatic else self.net_of(other),
                say("it failed, and its money is sent again"),
            )
        else:
            fee = total(movement.fee or ZERO for movement in self.fee_of(other))
            amount, note = self.net_of(other) + fee - other.amount, say("paid out by hand")
        at = times.midnight(other.arrival, self._zone)
        return Movement(other.id, at, "payout", amount, ZERO, other.currency, payout=holder.id, note=note)


def _movement(row: Json, *, live: bool) -> Movement:
    at, currency, category = time_of(row["date"]), identifier(row["currency"]).upper(), type_of(row)
    kind, note = _KINDS.get(category, ("other", category.replace("_", " ")))
    gross, paid_in = major(row["amount"], currency), identifier(row.get("customer_currency")).upper() or currency
    paid = gross if paid_in == currency else major(row["customer_amount"], paid_in).copy_sign(gross)
    payment = None
    if ref := ref_of(row):
        aliases = tuple(filter(None, [identifier(row.get("charge_id"))]))
        claim = Claim(order_id=order_id(row.get("order_id")))
        payment = Payment(
            NAME, TITLE, ref, State.CAPTURED, live, paid_in, abs(paid), at, at, aliases=aliases, claim=claim
        )
    return Movement(
        id=identifier(row["transaction_id"]),
        at=at,
        kind=kind,
        gross=gross,
        fee=major(row["net"] - row["amount"], currency),
        currency=currency,
        payment=payment,
        partial=True,
        original=None if paid_in == currency else (paid, paid_in),
        payout=identifier(row.get("deposit_id")),
        note=note,
    )
