"""What has happened to a payment or an order between two readings, and when, in an owner's words."""

from collections.abc import Iterator
from datetime import tzinfo

from sidecar.rules import times
from sidecar.rules.money import show
from sidecar.rules.order import Order
from sidecar.rules.payment import Dispute, Payment, Refund, State

_STATES = {
    State.OPEN: "The buyer began {}.",
    State.DECLINED: "{} was declined or abandoned.",
    State.UNDERWAY: "{} was started, with the money still to come.",
    State.AUTHORISED: "{} was authorised, with the money still to be captured.",
    State.CAPTURED: "{} went through.",
    State.FAILED: "{} failed for good.",
}
_REFUNDS = {"pending": "was started", "succeeded": "was made", "failed": "failed", "cancelled": "was cancelled"}
_DISPUTES = {"open": "was opened again", "won": "was won", "lost": "was lost"}
_NEAR_ENOUGH = 3600

Step = tuple[float | None, str]


def of_order(order: Order, last_status: str, last_paid_at: float | None) -> tuple[float, str]:
    """When the order became what it is now, by the store's clock, and a sentence about that."""
    text = f"The order was {order.status} in the store, for {show(order.total, order.currency)}."
    if order.status == last_status:
        return order.modified_at, text
    if order.changes:
        change = order.changes[-1]
        return change.at, f"{text} {change.name} set that status." if change.name else text
    stamps = {"processing": None if last_paid_at else order.paid_at, "completed": order.completed_at}
    return stamps.get(order.status) or order.modified_at, text


def since(old: Payment | None, new: Payment, zone: tzinfo) -> Iterator[Step]:
    """The time is None where the gateway does not tell it."""
    yield from _of_the_payment(old, new, zone)
    yield from _of_its_refunds(old.refunds if old else (), new)
    yield from _of_its_disputes(old.disputes if old else (), new)


def _of_it(payment: Payment) -> str:
    return f"of {payment.title} payment {payment.shown_as or payment.id}"


def _of_the_payment(old: Payment | None, new: Payment, zone: tzinfo) -> Iterator[Step]:
    if not old or (old.state, old.amount) != (new.state, new.amount):
        text = _STATES[new.state].format(new.label)
        if new.changed_after and new.changed_at - new.changed_after > _NEAR_ENOUGH:
            text += f" {new.title} does not say when, but it was after {times.moment(new.changed_after, zone)}."
        yield None if old and old.state is new.state else new.changed_at, text
    if new.review != (old.review if old else ""):
        began = f"{new.title} held the payment for a fraud review."
        yield None, began if new.review == "open" else f"The fraud review {_of_it(new)} ended."
    if new.fraud_warned_at and not (old and old.fraud_warned_at):
        yield new.fraud_warned_at, f"The card's issuer reported that {new.label} may be fraud."


def _of_its_refunds(old: tuple[Refund, ...], new: Payment) -> Iterator[Step]:
    before = {refund.id: (refund.state, refund.amount) for refund in old}
    for refund in (refund for refund in new.refunds if before.get(refund.id) != (refund.state, refund.amount)):
        yield (
            refund.changed_at,
            f"A refund of {show(refund.amount, new.currency)} {_of_it(new)} {_REFUNDS[refund.state]}.",
        )


def _of_its_disputes(old: tuple[Dispute, ...], new: Payment) -> Iterator[Step]:
    states = {dispute.id: dispute.state for dispute in old}
    for dispute in new.disputes:
        amount, was = show(dispute.amount, new.currency), states.get(dispute.id)
        if not was:
            yield dispute.created_at, f"The buyer disputed {amount} {_of_it(new)}."
        if dispute.state != (was or "open"):
            known = dispute.changed_at > dispute.created_at
            yield dispute.changed_at if known else None, f"The dispute over {amount} {_DISPUTES[dispute.state]}."
