"""A gateway's own books, in terms common to all gateways. Money in is positive, and money out is negative."""

from datetime import date, timedelta, tzinfo
from decimal import Decimal
from typing import Literal

from msgspec import Struct

from sidecar.rules import times
from sidecar.rules.money import ZERO
from sidecar.rules.payment import Payment

Kind = Literal["payment", "refund", "dispute", "fee", "other"]
PayoutStatus = Literal["paid", "pending", "failed"]


class Period(Struct, frozen=True):
    """Whole days in the shop's time zone."""

    first: date
    last: date
    zone: tzinfo

    @property
    def since(self) -> float:
        return times.midnight(self.first, self.zone)

    @property
    def until(self) -> float:
        """The first moment after it."""
        return times.midnight(self.last + timedelta(1), self.zone)

    def day_of(self, at: float) -> date:
        return times.local(at, self.zone).date()


class Movement(Struct, frozen=True):
    """One change of the account's balance, other than a payout. What undoes one has its kind and the other sign."""

    id: str
    at: float
    kind: Kind
    gross: Decimal
    fee: Decimal | None  # negative when it is charged, so that gross + fee = net. None if it is unknown
    currency: str  # the balance's
    payment: Payment | None = None  # as much of it as the matcher needs: ids, claim, amount and times
    partial: bool = False  # `Gateway.read` knows more of the payment, and is asked if this much fits no order
    original: tuple[Decimal, str] | None = None  # the gross in the payment's currency, where it was converted
    payout: str = ""
    note: str = ""  # in our words, since a gateway's descriptions can name the buyer


class Payout(Struct, frozen=True):
    id: str
    arrival: date
    amount: Decimal  # positive when it goes to the bank
    currency: str
    status: PayoutStatus
    net: Decimal = ZERO  # of all its movements, also those outside the period
    explanation: str = ""  # why that is not its amount, if the gateway can tell


class Caveat(Struct, frozen=True):
    """A sentence on what the gateway cannot give."""

    text: str
    incomplete: bool = False  # something that it usually gives is missing, as for want of a permission


Entry = Movement | Payout | Caveat
