"""A gateway's own books, in terms common to all gateways. Money in is positive, and money out is negative.

Every change of the balance is a movement or a payout, and never both. So for each currency,
opening balance + net of the movements - paid out = closing balance.
"""

from datetime import date, timedelta, tzinfo
from decimal import Decimal
from typing import Literal

from msgspec import Struct

from sidecar.rules import times
from sidecar.rules.money import ZERO
from sidecar.rules.payment import Payment

# "payout" occurs only among the movements that one payout holds, never in a period's: it is an earlier payout, named
# by the movement's id, that came back and is sent again, or that was made by hand and is taken off.
Kind = Literal["payment", "refund", "dispute", "fee", "other", "payout"]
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

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def day_of(self, at: float) -> date:
        return times.local(at, self.zone).date()


class Movement(Struct, frozen=True):
    """A change of the balance, other than a payout or its return. Its reversal has the same kind and the other sign."""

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
    """It counts as paid out on the day of its arrival, and is taken off again on the day it comes back.

    So a payout that fails later changes no month that is closed.
    """

    id: str
    arrival: date
    amount: Decimal  # positive when it goes to the bank
    currency: str
    status: PayoutStatus
    net: Decimal = ZERO  # of all its movements, also those outside the period
    explanation: str = ""  # why that is not its amount, if the gateway can tell
    other_payouts: Decimal = ZERO  # the part of `net` that is of the kind "payout"
    returned: date | None = None  # when a failed payout came back. If that is unknown, it counts as never sent

    @property
    def undone(self) -> date | None:
        """The day on which a failed payout stops counting. That is never before it began to count."""
        return max(self.arrival, self.returned or self.arrival) if self.status == "failed" else None

    def paid_out(self, period: Period) -> Decimal:
        sent = self.amount if self.arrival in period else ZERO
        back = self.amount if self.undone and self.undone in period else ZERO
        return sent - back


class Balance(Struct, frozen=True):
    """What the gateway says that it held as the period began and ended, with the payouts that had not yet arrived."""

    currency: str
    opening: Decimal
    closing: Decimal


class Caveat(Struct, frozen=True):
    """A sentence on what the gateway cannot give."""

    text: str
    incomplete: bool = False  # something that it usually gives is missing, as for want of a permission


Entry = Movement | Payout | Balance | Caveat
