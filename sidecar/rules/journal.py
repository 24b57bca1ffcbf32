"""The WordPress plugin's record of one order: who changed its status, and which deliveries have been claimed.

What the journal does not show is unknown. Nothing here guesses.
"""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

from msgspec import Struct, field

Actor = Literal["person", "sidecar", "gateway", "timer", "api", "unknown"]
_AWAITS_PAYMENT = ("pending", "failed", "cancelled", "checkout-draft")
_STOPPED = (*_AWAITS_PAYMENT, "on-hold", "refunded", "trash")
ONE_SAVE = 10  # seconds. Dates this close together were set by one request to the store


class StatusChange(Struct, frozen=True):
    seq: int
    at: float
    was: str = field(name="from")  # "" where the order was created
    to: str
    paid: bool  # the order had a paid date afterwards
    total: Decimal
    currency: str
    by: Actor
    name: str = ""  # the person's
    manager: bool = False  # the person may manage the shop
    action: str = ""  # the key of the sidecar's action

    @property
    def goes_ahead(self) -> bool:
        """The order was waiting or set aside, and this change lets it be shipped."""
        return self.was in _STOPPED and self.to not in _STOPPED

    @property
    def automatic(self) -> bool:
        """It followed from the money, and so says nothing about the goods."""
        return self.by in ("gateway", "sidecar")


class DeliveryClaim(Struct, frozen=True):
    """A sidecar's notice, left in the store, that it is sending a delivery or has sent it."""

    key: str  # the delivery's idempotency key
    kind: str
    detail: str  # which refund, dispute or hold. For order.unverified, the payment method
    token: str
    confirmed: bool
    age: float  # in seconds


class Journal(Struct, frozen=True):
    changes: tuple[StatusChange, ...] = ()  # oldest first, with none missing from there until now
    last_seq: int = 0  # of the last entry, even if a change was missed after it
    claims: tuple[DeliveryClaim, ...] = ()


def is_kept_by(guard: str | None) -> bool:
    """Whether the plugin that sent this version in its header keeps a journal."""
    return bool(guard) and not str(guard).startswith("1.")


def unbroken(entries: Sequence[StatusChange], status: str) -> tuple[StatusChange, ...]:
    """The entries since the last change that the plugin missed, as while it was off."""
    start = len(entries)
    while start and entries[start - 1].to == status:
        start -= 1
        status = entries[start].was
    return tuple(entries[start:])


def payment_among(changes: Sequence[StatusChange], paid_at: float) -> StatusChange | None:
    """The change that gave the order its paid date, or a later one in which a gateway paid the order anew."""
    found, before = None, None
    for change in changes:
        got_its_date = not before.paid if before else abs(change.at - paid_at) <= ONE_SAVE
        paid_anew = change.by == "gateway" and change.was in _AWAITS_PAYMENT and change.goes_ahead
        if change.paid and (got_its_date or paid_anew):
            found = change
        before = change
    return found
