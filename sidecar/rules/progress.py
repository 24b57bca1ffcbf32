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
    if not old or (old.state, old.amount) != (new.state, new.amount):
        text = _STATES[new.state].format(new.label)
        if new.changed_after and new.changed_at - new.changed_after > _NEAR_ENOUGH:
            text += f" {new.title} does not say when, but it was after {times.moment(new.changed_after, zone)}."
        yield None if old and old.state is new.state else new.changed_at, text
    if new.review != (old.review if old else ""):
        ended = f"The fraud review {_of(new)} ended.{_only_noticed(old.read_at if old else new.created_at, new, zone)}"
        yield None, f"{new.title} held the payment for a fraud review." if new.review == "open" else ended
    if new.fraud_warned_at and not (old and old.fraud_warned_at):
        yield new.fraud_warned_at, f"The card's issuer reported that {new.label} may be fraud."
    yield from _refunds(old, new, zone)
    yield from _disputes(old, new, zone)


def _of(payment: Payment) -> str:
    return f"of {payment.title} payment {payment.shown_as or payment.id}"


def _only_noticed(after: float, new: Payment, zone: tzinfo) -> str:
    """For a change that has no date of its own, and may be much older than the reading that shows it."""
    if new.read_at - after <= _NEAR_ENOUGH:
        return ""
    return f" This is when the sidecar noticed. It happened after {times.moment(after, zone)}."


def _refunds(old: Payment | None, new: Payment, zone: tzinfo) -> Iterator[Step]:
    before = {refund.id: (refund.state, refund.amount) for refund in old.refunds} if old else {}
    for refund in (refund for refund in new.refunds if before.get(refund.id) != (refund.state, refund.amount)):
        text = f"A refund of {show(refund.amount, new.currency)} {_of(new)} {_REFUNDS[refund.state]}."
        yield refund.changed_at, text + (_only_noticed(old.read_at, new, zone) if old and refund.id in before else "")


def _disputes(old: Payment | None, new: Payment, zone: tzinfo) -> Iterator[Step]:
    states = {dispute.id: dispute.state for dispute in old.disputes} if old else {}
    for dispute in new.disputes:
        amount, was = show(dispute.amount, new.currency), states.get(dispute.id)
        if not was:
            yield dispute.created_at, f"The buyer disputed {amount} {_of(new)}."
        if dispute.state == (was or "open"):
            continue
        text = f"The dispute over {amount} {_DISPUTES[dispute.state]}."
        if not was and dispute.changed_at > dispute.created_at:  # the gateway's own date
            yield dispute.changed_at, text
        else:
            yield None, text + _only_noticed(max(dispute.created_at, old.read_at if old else 0), new, zone)
