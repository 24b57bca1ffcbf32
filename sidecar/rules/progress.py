"""What has happened to a payment or an order between two readings, and when, in an owner's words."""

from collections.abc import Iterator
from datetime import tzinfo

from sidecar.rules import times
from sidecar.rules.money import show
from sidecar.rules.order import Order, status_name
from sidecar.rules.payment import Dispute, Payment, Refund, State
from sidecar.wording import NOTHING, Text, say, sentences

_NEAR_ENOUGH = 3600

Step = tuple[float | None, Text]


def of_order(order: Order, last_status: str, last_paid_at: float | None) -> tuple[float, Text]:
    """When the order became what it is now, by the store's clock, and a sentence about that."""
    total = show(order.total, order.currency)
    text = say("The order was {status} in the store, for {total}.", status=status_name(order.status), total=total)
    if order.status == last_status:
        return order.modified_at, text
    if order.changes:
        change = order.changes[-1]
        return change.at, sentences(text, say("{person} set that status.", person=change.name) if change.name else "")
    stamps = {"processing": None if last_paid_at else order.paid_at, "completed": order.completed_at}
    return stamps.get(order.status) or order.modified_at, text


def since(old: Payment | None, new: Payment, zone: tzinfo) -> Iterator[Step]:
    """The time is None where the gateway does not tell it."""
    if not old or (old.state, old.amount) != (new.state, new.amount):
        yield None if old and old.state is new.state else new.changed_at, sentences(_state(new), _undated(new, zone))
    if new.review != (old.review if old else ""):
        yield None, _review(old, new, zone)
    if new.fraud_warned_at and not (old and old.fraud_warned_at):
        yield new.fraud_warned_at, say("The card's issuer reported that {payment} may be fraud.", payment=new.label)
    yield from _refunds(old, new, zone)
    yield from _disputes(old, new, zone)


def _state(payment: Payment) -> Text:
    label = payment.label
    return {
        State.OPEN: say("The buyer began {payment}.", payment=label),
        State.DECLINED: say("{payment} was declined or abandoned.", payment=label),
        State.UNDERWAY: say("{payment} was started, with the money still to come.", payment=label),
        State.AUTHORISED: say("{payment} was authorised, with the money still to be captured.", payment=label),
        State.CAPTURED: say("{payment} went through.", payment=label),
        State.FAILED: say("{payment} failed for good.", payment=label),
    }[payment.state]


def _undated(payment: Payment, zone: tzinfo) -> Text:
    if not payment.changed_after or payment.changed_at - payment.changed_after <= _NEAR_ENOUGH:
        return NOTHING
    time = times.moment(payment.changed_after, zone)
    return say("{gateway} does not say when, but it was after {time}.", gateway=payment.title, time=time)


def _review(old: Payment | None, new: Payment, zone: tzinfo) -> Text:
    if new.review == "open":
        return say("{gateway} held the payment for a fraud review.", gateway=new.title)
    ended = say("The fraud review of {payment} ended.", payment=new.name)
    return sentences(ended, _only_noticed(old.read_at if old else new.created_at, new, zone))


def _only_noticed(after: float, new: Payment, zone: tzinfo) -> Text:
    """For a change that has no date of its own, and may be much older than the reading that shows it."""
    if new.read_at - after <= _NEAR_ENOUGH:
        return NOTHING
    return say("This is when the sidecar noticed. It happened after {time}.", time=times.moment(after, zone))


def _refunds(old: Payment | None, new: Payment, zone: tzinfo) -> Iterator[Step]:
    before = {refund.id: (refund.state, refund.amount) for refund in old.refunds} if old else {}
    for refund in (refund for refund in new.refunds if before.get(refund.id) != (refund.state, refund.amount)):
        noticed = _only_noticed(old.read_at, new, zone) if old and refund.id in before else ""
        yield refund.changed_at, sentences(_refund(new, refund), noticed)


def _refund(payment: Payment, refund: Refund) -> Text:
    amount, name = show(refund.amount, payment.currency), payment.name
    return {
        "pending": say("A refund of {amount} of {payment} was started.", amount=amount, payment=name),
        "succeeded": say("A refund of {amount} of {payment} was made.", amount=amount, payment=name),
        "failed": say("A refund of {amount} of {payment} failed.", amount=amount, payment=name),
        "cancelled": say("A refund of {amount} of {payment} was cancelled.", amount=amount, payment=name),
    }[refund.state]


def _disputes(old: Payment | None, new: Payment, zone: tzinfo) -> Iterator[Step]:
    before = {dispute.id: dispute for dispute in old.disputes} if old else {}
    for dispute in new.disputes:
        amount, was = show(dispute.amount, new.currency), before.get(dispute.id)
        if not (was or (new.is_debit and dispute.state == "lost")):  # a bank can return a debit with no word from them
            yield dispute.created_at, say("The buyer disputed {amount} of {payment}.", amount=amount, payment=new.name)
        noticed = _only_noticed(max(dispute.created_at, old.read_at if old else 0), new, zone)
        if dispute.state == (was.state if was else "open"):
            yield from ((None, sentences(turn, noticed)) for turn in _turns(was, dispute, amount))
        elif not was and (dispute.changed_at > dispute.created_at or new.is_debit):  # the gateway's own date
            yield dispute.changed_at, _outcome(new, dispute, amount)
        else:
            yield None, sentences(_outcome(new, dispute, amount), noticed)


def _turns(was: Dispute | None, dispute: Dispute, amount: Text) -> Iterator[Text]:
    """Within an open dispute."""
    if dispute.state != "open":
        return
    if was and was.stage == "inquiry" and dispute.stage in ("claim", "chargeback"):
        yield say("The inquiry over {amount} became a formal dispute.", amount=amount)
    if dispute.answered and not (was and was.answered):
        yield say("The dispute over {amount} no longer waited for an answer from you.", amount=amount)


def _outcome(payment: Payment, dispute: Dispute, amount: Text) -> Text:
    if payment.is_debit and dispute.state == "lost":
        return say("The buyer's bank returned {amount} of {payment}.", amount=amount, payment=payment.name)
    return {
        "open": say("The dispute over {amount} was opened again.", amount=amount),
        "won": say("The dispute over {amount} was won.", amount=amount),
        "lost": say("The dispute over {amount} was lost.", amount=amount),
        "refunded": say("The dispute over {amount} ended because you refunded the buyer.", amount=amount),
    }[dispute.outcome]
