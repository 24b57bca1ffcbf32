"""A statement, with its rows, payouts and totals."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal

from msgspec import Struct

from sidecar.gateways.movements import Kind, Payout, Period
from sidecar.rules import times
from sidecar.rules.money import ZERO, show
from sidecar.statement.sales import Analytics, Difference, Sides
from sidecar.statement.spool import Spool
from sidecar.wording import Text, say, sentences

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
    note: Text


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
    paid_out: Decimal = ZERO  # the payouts that arrive in the period, less those that come back in it
    opening_balance: Decimal | None = None  # None if the gateway cannot tell
    closing_balance: Decimal | None = None

    @property
    def unexplained(self) -> Decimal:
        """By how much the balance grew more than the net and the payouts account for."""
        if self.opening_balance is None or self.closing_balance is None:
            return ZERO
        return self.closing_balance - (self.opening_balance + self.net - self.paid_out)

    def add(self, row: Row) -> None:
        column = "other" if row.kind in ("other", "payout") else f"{row.kind}s"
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
    other_payouts: Decimal  # the part of `outside_period` that evens out failed and manual payouts
    returned: date | None
    paid_out: Decimal  # its part in the period's total


@dataclass
class Statement:
    """Of a period, or of one payout. A payout's period spans its rows and its arrival."""

    period: Period
    read_at: float
    titles: dict[str, str]  # each gateway's name as people write it
    payout_id: str = ""
    rows: Spool[Row] = field(default_factory=lambda: Spool(Row))
    differences: Spool[Difference] = field(default_factory=lambda: Spool(Difference))
    missing: list[str] = field(default_factory=list)  # why it is incomplete
    notes: list[str] = field(default_factory=list)
    totals: list[Total] = field(default_factory=list)
    payouts: list[PayoutRow] = field(default_factory=list)
    comparison: list[Sides] = field(default_factory=list)
    analytics: Analytics = field(default_factory=Analytics)
    decimal_comma: bool = False  # the shop writes 12,50, so its spreadsheets are likely to
    is_ascii: bool = True  # whether every row is. An order's number may not be, and a note may quote one

    def lacks(self, text: str) -> None:
        if text not in self.missing:
            self.missing.append(text)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def close(self) -> None:
        self.rows.close()
        self.differences.close()


def payout_row(gateway: str, title: str, payout: Payout, period: Period, in_period: Decimal) -> PayoutRow:
    return PayoutRow(
        id=payout.id,
        gateway=gateway,
        arrival=payout.arrival,
        amount=payout.amount,
        currency=payout.currency,
        status=payout.status,
        in_period=in_period,
        outside_period=payout.net - in_period,
        difference=payout.amount - payout.net,
        explanation=sentences(*_explanation(payout, title)),
        other_payouts=payout.other_payouts,
        returned=payout.returned,
        paid_out=payout.paid_out(period),
    )


def is_accounted_for(payout: Payout) -> bool:
    """A gateway may move a failed payout's rows to the next one, and no bank statement has it anyway."""
    return payout.amount == payout.net or bool(payout.explanation) or payout.status == "failed"


def _explanation(payout: Payout, title: str) -> Iterator[str]:
    if payout.status == "failed":
        yield say("It failed, so the bank does not have it.")
        yield say("Its money came back on {day}.", day=times.on(payout.returned)) if payout.returned else ""
    yield payout.explanation
    if not is_accounted_for(payout):
        yield say(
            "The movements that {gateway} lists for it make {amount}. Ask {gateway} why.",
            gateway=title,
            amount=show(payout.net, payout.currency),
        )
