"""The oracle's own sums: one order beside its payments, at one moment, from the stand-ins' books."""

from decimal import Decimal
from itertools import combinations, compress
from typing import NamedTuple

PAID = ("processing", "completed")
OPEN = ("pending", "failed")
CUSTOM = "shipped"  # a status that the shop has added
NO_GATEWAY = ("", "cod", "bacs")  # payment methods
ZERO = Decimal(0)


class State(NamedTuple):
    """An order as the store has it."""

    status: str
    paid: bool  # it has a paid date
    was_paid: bool  # or has been processing, which gives a virtual order none
    total: Decimal
    currency: str
    refunded: Decimal
    transaction_id: str
    completions: int
    method: str
    items: tuple

    @classmethod
    def of(cls, order):
        paid, refunded = order.date_paid is not None, order.refunded if order.refunds else ZERO
        was_paid, ids = (
            paid or "processing" in order.history,
            (order.transaction_id, order.completions, order.payment_method),
        )
        return cls(order.status, paid, was_paid, order.total, order.currency, refunded, *ids, order.items)

    @property
    def stands_paid(self):
        return self.status in PAID or (self.status == CUSTOM and self.paid)

    @property
    def held_after_payment(self):
        return self.status == "on-hold" and self.was_paid

    def __str__(self):
        paid = "a paid date" if self.paid else "no paid date"
        return f"{self.status}, {self.total}, {paid}, {self.refunded} refunded, {self.completions} completions"


def net(truth):
    """What the provider still has of a payment."""
    return max(ZERO, truth.captured - sum(truth.refunds) - truth.lost)


def lost_to_disputes(truth):
    """A dispute may name more than was left of the payment."""
    return min(truth.lost, truth.captured - sum(truth.refunds))


def contested(truth):
    return truth.disputed or truth.in_review


class Balance:
    """Amounts are in the order's currency. Money in any other shows only in `other_currency`."""

    def __init__(self, order, truths, counted=()):
        """`counted` says of each payment whether it is among `truths`, if some are left out."""
        self.order, self.truths, self.counted = order, truths, counted
        own = [t for t in truths if t.currency == order.currency]
        self.captured = sum([t.captured for t in own], ZERO)
        self.refunding = sum([sum(t.pending_refunds) for t in own], ZERO)
        self.refunded = sum([sum(t.refunds) for t in own], self.refunding)
        self.lost = sum(map(lost_to_disputes, own), ZERO)
        self.net = self.captured - self.refunded - self.lost
        self.difference = self.net - (order.total - order.refunded)
        self.other_currency = any(net(t) > sum(t.pending_refunds) for t in truths if t not in own)
        self.has_money = any(map(net, truths))
        self.coming = any(t.under_way for t in truths)
        self.disputed = any(t.disputed for t in truths)
        self.unanswered = any(t.disputed and not t.answered for t in truths)
        self.in_review = any(t.in_review for t in truths)

    @property
    def settled(self):
        return not self.difference and not self.other_currency

    @property
    def stands(self):
        """Some of the money is in no doubt."""
        return any(net(t) and not contested(t) for t in self.truths)

    @property
    def pays(self):
        """The money is exactly what the store counts on, and none of it is in doubt."""
        return self.settled and self.net > 0 and not (self.disputed or self.in_review)

    def covers(self, total, *, untouched=False):
        """Whether some of the payments, none in doubt, were made for exactly this total."""
        good = [t for t in self.truths if t.currency == self.order.currency and net(t) and not (contested(t) or t.lost)]
        amounts = [t.captured for t in good if not (untouched and t.refunds)]
        return any(sum(group) == total for size in range(len(amounts)) for group in combinations(amounts, size + 1))

    def only(self, counted):
        return Balance(self.order, tuple(compress(self.truths, counted)), counted) if counted else self

    def without_each_payment(self):
        """As it looks while one of several payments is still unknown."""
        truths = self.truths
        return [Balance(self.order, truths[:n] + truths[n + 1 :]) for n in range(len(truths)) if len(truths) > 1]

    def doubts(self):
        """The reasons that there could be to keep its parcel back."""
        found = {("dispute", number) for number, t in enumerate(self.truths) if t.disputed}
        found |= {("review", number) for number, t in enumerate(self.truths) if t.in_review}
        return found | ({"short"} if self.has_money and self.captured < self.order.total else set())

    def __str__(self):
        return f"the providers hold {self.net}, and the store counts on {self.order.total - self.order.refunded}"
