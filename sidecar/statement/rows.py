"""A statement's rows, payouts and totals."""

from datetime import date
from decimal import Decimal
from typing import Literal

from msgspec import Struct

from sidecar.gateways.movements import Kind, Payout
from sidecar.rules.money import ZERO, show

# "unmatched" is this shop's but fits no order, "account" is for no payment, and "unknown" could not be checked.
Owner = Literal["shop", "unmatched", "foreign", "account", "unknown"]


class Row(Struct, frozen=True):
    time: float
    gateway: str
    kind: Kind
    order_id: int | None
    order_number: str | None
    payment: str | None
    gross: Decimal
    fee: Decimal | None  # None if it is unknown. The net is then before it
    net: Decimal
    currency: str
    payout: str | None
    owner: Owner
    original_gross: Decimal | None
    original_currency: str | None
    id: str
    note: str


class Total(Struct):
    """Of one gateway and currency. The five kinds add up to the net, as gross and fee do."""

    gateway: str
    currency: str
    rows: int = 0
    payments: Decimal = ZERO
    refunds: Decimal = ZERO
    disputes: Decimal = ZERO
    fees: Decimal | None = ZERO  # those on every row, and the rows that are fees. None if one is unknown
    other: Decimal = ZERO
    gross: Decimal = ZERO
    fee: Decimal | None = ZERO
    net: Decimal = ZERO
    foreign: Decimal = ZERO  # the part of the net that is not this shop's
    in_no_payout: Decimal = ZERO  # the part of the net whose rows name no payout
    paid_out: Decimal = ZERO  # the payouts that arrive in the period

    def add(self, row: Row) -> None:
        column = "other" if row.kind == "other" else f"{row.kind}s"
        setattr(self, column, _plus(getattr(self, column), row.gross))
        self.rows += 1
        self.fees = _plus(self.fees, row.fee)
        self.gross += row.gross
        self.fee = _plus(self.fee, row.fee)
        self.net += row.net
        self.foreign += row.net if row.owner == "foreign" else 0
        self.in_no_payout += 0 if row.payout else row.net


def _plus(first: Decimal | None, second: Decimal | None) -> Decimal | None:
    return None if first is None or second is None else first + second


class PayoutRow(Struct, frozen=True):
    id: str
    gateway: str
    arrival: date
    amount: Decimal
    currency: str
    status: str
    in_period: Decimal  # the net of its rows in this statement
    outside_period: Decimal
    difference: Decimal
    explanation: str


def payout_row(gateway: str, title: str, payout: Payout, in_period: Decimal) -> PayoutRow:
    difference, said = payout.amount - payout.net, [payout.explanation]
    if difference and not payout.explanation:
        said = [f"The movements that {title} lists for it make {show(payout.net, payout.currency)}. Ask {title} why."]
    if payout.status == "failed":
        said.insert(0, "It failed, so the bank does not have it.")
    about = (payout.id, gateway, payout.arrival, payout.amount, payout.currency, payout.status)
    return PayoutRow(*about, in_period, payout.net - in_period, difference, " ".join(filter(None, said)))
