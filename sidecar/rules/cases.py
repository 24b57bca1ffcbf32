"""The kinds of problem that go in front of a person, and what the person can do about each."""

from decimal import Decimal
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from sidecar.rules.payment import Payment

# A case can also be rechecked, and nearly every kind can be dismissed.
CHOICES = {
    "accept": "Accept the amount",
    "reinstate": "Reinstate as paid",
    "release": "Release the order",
    "confirm": "It is this order's payment",
    "repaid": "Repaid another way",
    "record": "Record it again",
    "apply": "Apply it now",
    "retry": "Try again",
    "sent": "It was sent",
    "send_again": "Send again",
    "send": "Send it",
    "not_restored": "No, send them all",
    "restored": "Yes, it was restored",
}
ACTIONS = {
    **CHOICES,
    "attach": "Attach the payment",
    "recheck": "Recheck",
    "dismiss": "Dismiss",
    "reopen": "Reopen",
    "note": "Add a note",
}
ANSWERS = (*CHOICES, "attach")  # the actions that are meant to settle a case
ENDED_BY_DELETING = ("refund_unmatched", "refund_failed", "refund_stopped", "surplus_recorded")  # a refund's record
SUGGESTING = ("no_money", "wrong_amount")  # the kinds that name a stray payment which fits


class Kind(Struct, frozen=True):
    title: str
    advice: str
    choices: tuple[str, ...] = ()
    may_refund: bool = False  # its advice may be to give money back
    needs_an_answer: bool = False  # dismissing it would leave parcels waiting where nobody looks


KINDS = {
    "wrong_amount": Kind(
        "Wrong amount or currency",
        "Accept the amount, collect the rest, or refund the payment.",
        ("accept",),
        may_refund=True,
    ),
    "paid_twice": Kind("Paid twice", "Refund the surplus payment at the gateway, not in wp-admin.", may_refund=True),
    "paid_offline_too": Kind(
        "Paid online, on an order for cash or a transfer",
        "If the cash or the transfer has come too, refund one of them. If not, confirm this and collect nothing more.",
        ("confirm",),
        may_refund=True,
    ),
    "paid_after_cancel": Kind(
        "Money for a cancelled order", "Reinstate the order, or refund the payment.", ("reinstate",), may_refund=True
    ),
    "not_applied": Kind(
        "Paid, but someone set the order aside",
        "Reinstate the order, or refund the payment.",
        ("reinstate",),
        may_refund=True,
    ),
    "paid_but_not_placed": Kind(
        "Money for a draft, a trashed order or a custom status",
        "In wp-admin, set it to completed if it has been shipped, or to processing if it is to be. "
        "If it is not wanted, refund the payment at the gateway.",
        may_refund=True,
    ),
    "authorised_after_cancel": Kind(
        "Authorisation for a cancelled order", "Cancel the payment at the gateway, or capture it if the order stands."
    ),
    "held_without_payment": Kind(
        "On hold for a payment that has ended", "Ask the buyer to pay, or cancel the order to free its stock."
    ),
    "waits_at_gateway": Kind(
        "The payment waits for you", "Do that at the gateway, and the order then goes on by itself."
    ),
    "renewal_order": Kind(
        "A renewal order is out of date", "Look at the subscription, and make the change in wp-admin if it is right."
    ),
    "would_move_money": Kind(
        "Another authorisation is in the way",
        "Cancel that authorisation at its gateway. The sidecar then makes the change by itself.",
    ),
    "would_split_again": Kind(
        "A marketplace order needs the guard",
        "Make the change in wp-admin. Or install or update the guard, then recheck.",
    ),
    "plugin_missed_it": Kind(
        "The gateway's plugin has missed a payment",
        "Make the change in wp-admin. A later refund must then be made at the gateway.",
    ),
    "no_order": Kind(
        "Paid with no order",
        "Find the buyer at the gateway. Attach the payment to their order, or refund it.",
        may_refund=True,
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
    "refund_failed": Kind(
        "Refund failed", "Refund again, or repay the customer another way.", ("repaid",), may_refund=True
    ),
    "refund_stopped": Kind(
        "A dispute stopped a refund",
        "Decide whether the buyer is still owed that money. If not, delete any record of the refund in wp-admin, "
        "or dismiss this.",
        ("repaid",),
    ),
    "refund_unmatched": Kind(
        "Refund records do not match the gateway",
        "Was the customer repaid another way? If not, refund at the gateway or correct the record in wp-admin.",
        ("repaid",),
        may_refund=True,
    ),
    "refund_not_recorded": Kind(
        "A refund could not be recorded", "Record it as a manual refund in wp-admin. Do not refund it again."
    ),
    "refund_record_deleted": Kind(
        "A refund's record was deleted",
        "The customer has had the money. Record it again, or dismiss this if the record was meant to go.",
        ("record",),
    ),
    "surplus_recorded": Kind(
        "A surplus payment's refund is on the order",
        "Delete that record in wp-admin, since the order's own payment has not been refunded.",
    ),
    "refunded_with_money": Kind(
        "Marked refunded, but still paid",
        "If only a surplus was refunded, delete that record and restore the order's status. "
        "Otherwise refund the payment at the gateway.",
        may_refund=True,
    ),
    "nothing_left": Kind(
        "All the money has gone back",
        "Set the order to cancelled or refunded, which moves no money. If the buyer still owes something, ask for it.",
    ),
    "dispute": Kind("Dispute", "Answer it at the gateway before the deadline, and keep the parcel back."),
    "repaid_twice": Kind(
        "Refunded, and lost in a dispute too",
        "Show the gateway the refund and ask for the money back, or ask the buyer to return it.",
    ),
    "dispute_lost": Kind("Dispute lost", "Record the loss as a manual refund in wp-admin, or cancel the order."),
    "review": Kind(
        "Fraud review", "Approve or refund the payment at the gateway, and keep the parcel back.", may_refund=True
    ),
    "fraud_warning": Kind(
        "Early fraud warning",
        "Look at the order and the payment. If it is fraud, stop anything that has not shipped, and refund it in full "
        "at the gateway unless it is disputed by then. If the buyer is genuine, dismiss this.",
        may_refund=True,
    ),
    "still_on_hold": Kind("On hold with nothing left to wait for", "Release it, if you agree.", ("release",)),
    "lapsing": Kind("Authorisation about to lapse", "Capture the payment in time, or cancel the order."),
    "method_not_saved": Kind(
        "The payment method may not be saved", "Check it before the next renewal, or ask the buyer to add it."
    ),
    "completed_by_plugin": Kind(
        "Completed, but perhaps never shipped",
        "If the goods have not gone out, set the order back to Processing in wp-admin. If they have, dismiss this.",
    ),
    "keeps_reverting": Kind("The same repair keeps being undone", "Find the plugin or person that undoes it."),
    "history": Kind(
        "A disagreement from before the sidecar was watching",
        "Apply it, unless you have already settled it another way.",
        ("apply",),
    ),
    "unreadable_order": Kind(
        "An order cannot be read",
        "Have the order's data mended, or the plugin that fails on it. Until then the sidecar cannot check or change "
        "this order, so look at its payment at the gateway before you ship.",
    ),
    "gave_up": Kind("Retries used up", "Mend the cause, then try again.", ("retry",)),
    "parcel_in_doubt": Kind(
        "Should a target still get this order?", "Send it, or dismiss this if it was seen to by hand.", ("send",)
    ),
    "details_changed": Kind(
        "An order changed after a target got it",
        "Compare the order with what the target has, correct it there, and dismiss this.",
    ),
    "delivery_unknown": Kind("Not known whether a target got it", "Look it up at the target.", ("sent", "send_again")),
    "shop_restored": Kind(
        "Was the shop restored too?",
        "Say no if WordPress's database was not put back from a backup or a snapshot, and the parcels are sent. "
        "Say yes if it was, or if you cannot find out. Each parcel is then checked with its target, or you are asked.",
        ("not_restored", "restored"),
        needs_an_answer=True,
    ),
}


def advice_for(kind: str, fitted: str) -> str:
    return fitted or KINDS[kind].advice


class Problem(Struct, frozen=True):
    kind: str
    key: str  # tells problems of one kind on one order apart
    text: str
    fingerprint: str = ""  # of its facts: a dismissal or a choice holds only while this stays the same
    amount: Decimal | None = None
    currency: str = ""
    payment: str = ""  # a Payment.key
    deadline: float | None = None
    at: float = 0  # when its cause arose
    not_before: float = 0  # it becomes a case only if it lasts until then
    advice: str = ""  # where the facts call for other advice than the kind's
    history: bool = False  # from before the first start, so the order gets no note
    difference: Decimal | None = None  # by how much a wrong amount is over, or below zero short

    @classmethod
    def about(cls, payment: Payment, kind: str, text: str, *, key: str = "", **fields: Any) -> Self:
        """The amount and the time are the payment's, unless `fields` say otherwise."""
        usual = cls(kind, key, text, "", payment.at_stake, payment.currency, payment.key, at=payment.changed_at)
        return replace(usual, **fields)
