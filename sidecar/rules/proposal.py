"""What combining some orders would come to, for the person who is about to do it."""

from decimal import Decimal

from msgspec import Struct

from sidecar.rules.combination import CALLED_OFF
from sidecar.rules.money import ZERO, show, total
from sidecar.rules.payment import Payment
from sidecar.wording import Text, listing, say, sentences


class Share(Struct, frozen=True):
    """One order of a purchase."""

    id: int
    number: str
    status: str
    total: Decimal
    currency: str
    is_paid: bool
    payments: tuple[Payment, ...]  # those that were captured
    ships: bool = True  # or a person said, before the purchase grew, that it has no parcel

    @property
    def due(self) -> Decimal:
        return ZERO if self.status in CALLED_OFF else self.total

    @property
    def figures(self) -> Text:
        due = show(self.total, self.currency)
        if not self.payments:
            return say("Its total is {total}, and it has no payment.", total=due)
        paid = listing(payment.label for payment in self.payments)
        return say("Its total is {total}, and it has {payment}.", total=due, payment=paid)

    @property
    def effect(self) -> Text:
        if self.status in CALLED_OFF:
            return say("It stays as it is, and its money pays for the rest.")
        if self.is_paid:
            return say("It counts as paid by the money of the whole purchase.")
        return say("If the money covers the whole purchase, it is marked paid, which takes stock and emails the buyer.")


class Proposal(Struct, frozen=True):
    shares: tuple[Share, ...]

    @property
    def paid(self) -> Decimal:
        """A payment that has gone back in full pays for nothing."""
        return total(payment.amount for share in self.shares for payment in share.payments if payment.net_amount)

    @property
    def due(self) -> Decimal:
        return total(share.due for share in self.shares)

    @property
    def credit(self) -> Decimal:
        """Of one order's payments, what its total no longer shows."""
        return self.paid - self.due if len(self.shares) == 1 else ZERO

    @property
    def fingerprint(self) -> str:
        return " ".join(f"{share.id}:{share.status}:{share.total}" for share in self.shares) + f" {self.paid}"

    @property
    def outcome(self) -> Text:
        currency, gap = self.shares[0].currency, self.paid - self.due
        paid, due = show(self.paid, currency), show(self.due, currency)
        if self.credit:
            return say(
                "The order's total is {due}. All {paid} that was paid will count as its price.", due=due, paid=paid
            )
        together = say("Together the orders come to {due}, and {paid} was paid.", due=due, paid=paid)
        if not gap:
            return together
        return sentences(together, say("That leaves a difference of {amount}.", amount=show(abs(gap), currency)))

    @property
    def refusal(self) -> str:
        currencies = {share.currency for share in self.shares} | {p.currency for s in self.shares for p in s.payments}
        if len(currencies) > 1:
            return say("Orders and payments in different currencies cannot share a balance.")
        if not self.paid:
            return say("None of these orders has a payment to share.")
        if not self.due:
            return say("None of these orders is to be paid for.")
        if len(self.shares) == 1 and (len(self.shares[0].payments) < 2 or self.credit <= 0):
            return say("Name the other order of this purchase.")
        return ""
