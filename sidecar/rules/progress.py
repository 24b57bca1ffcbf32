"""What has happened to a payment or an order between two readings, and when, in an owner's words."""

from collections.abc import Iterator
from datetime import tzinfo

from sidecar.rules import times
from sidecar.rules.money import show
from sidecar.rules.order import Order
from sidecar.rules.payment import Payment, State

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


def since(old: Payment | None, new: Payment, zone: tzinfo) -> Iterator[tuple[float | None, str]]:
    """The time is None where the gateway does not tell it."""
    of_it = f"of {new.title} payment {new.shown_as or new.id}"
    if not old or (old.state, old.amount) != (new.state, new.amount):
        text = _STATES[new.state].format(new.label)
        if new.changed_after and new.changed_at - new.changed_after > _NEAR_ENOUGH:
            text += f" {new.title} does not say when, but it was after {times.moment(new.changed_after, zone)}."
        yield None if old and old.state is new.state else new.changed_at, text
    if new.review != (old.review if old else ""):
        began = f"{new.title} held the payment for a fraud review."
        yield None, began if new.review == "open" else f"The fraud review {of_it} ended."
    if new.fraud_warned_at and not (old and old.fraud_warned_at):
        yield new.fraud_warned_at, f"The card's issuer reported that {new.label} may be fraud."
    before = {refund.id: (refund.state, refund.amount) for refund in old.refunds} if old else {}
    for refund in (refund for refund in new.refunds if before.get(refund.id) != (refund.state, refund.amount)):
        yield refund.changed_at, f"A refund of {show(refund.amount, new.currency)} {of_it} {_REFUNDS[refund.state]}."
    states = {dispute.id: dispute.state for dispute in old.disputes} if old else {}
    for dispute in new.disputes:
        amount, was = show(dispute.amount, new.currency), states.get(dispute.id)
        if not was:
            yield dispute.created_at, f"The buyer disputed {amount} {of_it}."
        if dispute.state != (was or "open"):
            known = dispute.changed_at > dispute.created_at
            yield dispute.changed_at if known else None, f"The dispute over {amount} {_DISPUTES[dispute.state]}."
