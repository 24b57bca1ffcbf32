"""The kinds of problem that go in front of a person, and what the person can do about each."""

from decimal import Decimal
from typing import Self

from msgspec import Struct

from sidecar.rules.payment import Payment

# Every case can also be rechecked or dismissed.
CHOICES = {
    "accept": "Accept the amount",
    "reinstate": "Reinstate as paid",
    "release": "Release the order",
    "confirm": "It is this order's payment",
    "repaid": "Repaid another way",
    "apply": "Apply it now",
    "retry": "Try again",
    "sent": "It was sent",
    "send_again": "Send again",
    "send": "Send it",
}


class Kind(Struct, frozen=True):
    title: str
    advice: str
    choices: tuple[str, ...] = ()


KINDS = {
    "wrong_amount": Kind(
        "Wrong amount or currency", "Accept the amount, collect the rest, or refund the payment.", ("accept",)
    ),
    "paid_twice": Kind("Paid twice", "Refund the surplus payment at the gateway, not in wp-admin."),
    "paid_after_cancel": Kind(
        "Money for a cancelled order", "Reinstate the order, or refund the payment.", ("reinstate",)
    ),
    "not_applied": Kind(
        "Paid, but someone set the order aside", "Reinstate the order, or refund the payment.", ("reinstate",)
    ),
    "needs_person": Kind("A change that only you can make", "Make the change in wp-admin, if it is right."),
    "no_order": Kind(
        "Paid with no order", "Find the buyer at the gateway. Enter the order with the payment's id, or refund it."
    ),
    "other_site": Kind(
        "Paid on another site",
        "If the shop has moved, add the old address to store.aliases. If that site is a copy, take its live keys away.",
    ),
    "two_orders": Kind("Two orders claim one payment", "Remove the payment's id from the copy, then recheck."),
    "unconfirmed": Kind(
        "Payment cannot be tied to its order",
        "Compare the buyer at the gateway with the order. Until you confirm it, its refunds are not recorded.",
        ("confirm",),
    ),
    "contradicted": Kind("The gateway contradicts its own event", "Look at the payment before you ship."),
    "no_money": Kind("Marked paid with no money", "Do not ship until you have found the money."),
    "refund_failed": Kind("Refund failed", "Refund again, or repay the customer another way.", ("repaid",)),
    "refund_unmatched": Kind(
        "Refund records do not match the gateway",
        "Was the customer repaid another way? If not, refund at the gateway or correct the record in wp-admin.",
        ("repaid",),
    ),
    "dispute": Kind("Dispute", "Answer it at the gateway before the deadline, and keep the parcel back."),
    "dispute_lost": Kind("Dispute lost", "Record the loss as a manual refund in wp-admin, or cancel the order."),
    "review": Kind("Fraud review", "Approve or refund the payment at the gateway, and keep the parcel back."),
    "still_on_hold": Kind("On hold with nothing left to wait for", "Release it, if you agree.", ("release",)),
    "lapsing": Kind("Authorisation about to lapse", "Capture the payment in time, or cancel the order."),
    "method_not_saved": Kind(
        "The payment method may not be saved", "Check it before the next renewal, or ask the buyer to add it."
    ),
    "keeps_reverting": Kind("The same repair keeps being undone", "Find the plugin or person that undoes it."),
    "history": Kind(
        "A disagreement from before the first start",
        "Apply it, unless you have already settled it another way.",
        ("apply",),
    ),
    "gave_up": Kind("Retries used up", "Mend the cause, then try again.", ("retry",)),
    "parcel_in_doubt": Kind(
        "Should a target still get this order?", "Send it, or dismiss this if it was seen to by hand.", ("send",)
    ),
    "delivery_unknown": Kind("Not known whether a target got it", "Look it up at the target.", ("sent", "send_again")),
}


class Problem(Struct, frozen=True):
    kind: str
    key: str  # tells problems of one kind on one order apart
    text: str
    facts: str = ""  # a dismissal or a choice holds only while these stay the same
    amount: Decimal | None = None
    currency: str = ""
    payment: str = ""  # a Payment.key
    deadline: float | None = None
    history: bool = False  # from before the first start, so the order gets no note

    @classmethod
    def about(cls, payment: Payment, kind: str, text: str, *, facts: str = "") -> Self:
        return cls(kind, "", text, facts, payment.at_stake, payment.currency, payment.key)
