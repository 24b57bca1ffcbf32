"""What is true of a purchase that fulfilment targets may want to hear of. Each is offered at every decision."""

from collections.abc import Iterator

from sidecar.rules.facts import HoldState, Notice
from sidecar.rules.money import total
from sidecar.rules.purchase import Purchase
from sidecar.rules.shipping import USUAL_DELAY
from sidecar.rules.unverified import unverified


def notices(purchase: Purchase) -> Iterator[Notice]:
    yield from _disputes(purchase)
    yield from _refunds(purchase)
    yield from _holds(purchase)
    if parcel := _paid(purchase) if purchase.ships else unverified(purchase):
        yield parcel


def _disputes(purchase: Purchase) -> Iterator[Notice]:
    for payment in (payment for payment in purchase.facts.payments if payment.key not in purchase.facts.shared):
        for dispute in payment.disputes:
            key, at, extra = dispute.round, dispute.changed_at, {"dispute_id": dispute.id}
            opened_at = at if dispute.reopened else dispute.created_at
            yield Notice("dispute.opened", key, opened_at, payment, dispute.amount, extra)
            # A dispute's end is told only once, so a loss that may yet be reversed is not.
            if dispute.state != "open" and not dispute.provisional:
                yield Notice("dispute.closed", key, at, payment, dispute.amount, extra | {"outcome": dispute.state})


def _refunds(purchase: Purchase) -> Iterator[Notice]:
    order, balance = purchase.order, purchase.balance
    for payment in purchase.own_kept if order.paid and not balance.other_currency else ():
        for refund in payment.refunds:
            if refund.state == "succeeded" and not balance.refunds.is_unbooked(refund.id):
                amount, extra = order.recorded_for(refund.id) or refund.amount, {"refund_id": refund.id}
                yield Notice("refund.recorded", refund.id, refund.changed_at, payment, amount, extra)


def _holds(purchase: Purchase) -> Iterator[Notice]:
    payments = {payment.key: payment for payment in purchase.facts.payments}
    for hold in purchase.holds:
        # An order that only waits for its money is no news: its target has not heard of it yet.
        if hold.cause != "under_way" and hold.state is not HoldState.UNNEEDED and (held := payments.get(hold.payment)):
            yield Notice("order.held", hold.key, hold.began_at, held, held.amount, {"cause": hold.cause})
            if purchase.ships:
                ended_at = max(hold.began_at, hold.ended_at or 0)
                yield Notice("order.released", hold.key, ended_at, held, held.amount)


def _paid(purchase: Purchase) -> Notice:
    balance = purchase.balance
    at = purchase.order.paid_at or balance.changed_at
    amount = purchase.order.total if purchase.partners else total(payment.amount for payment in balance.kept)
    moved = any(
        payment.key in purchase.facts.attached or payment.claim.order_id not in (0, purchase.order.id)
        for payment in purchase.own_kept
        if payment.key not in purchase.facts.shared
    )
    return Notice(
        "order.paid",
        "",
        at,
        balance.kept[0],
        amount,
        money_at=balance.changed_at,
        money_from=min(payment.earliest_arrival for payment in (*balance.kept, *balance.surplus)),
        doubt=_doubt(purchase),
        moved=moved,
    )


def _doubt(purchase: Purchase) -> str:
    facts, balance = purchase.facts, purchase.balance
    if facts.sent_as:
        return f"Order {facts.sent_as} has been sent for the same money."
    vouched_for = any(key in facts.attached for key in balance.keys)
    if vouched_for and (purchase.order.paid_at or 0) < facts.now - USUAL_DELAY and not facts.done:
        return "It was marked paid well before a person linked its payment, so it may have been shipped by hand."
    if total(refund.amount for p in balance.kept for refund in p.refunds if refund.state == "failed") >= balance.net:
        return "Someone tried to refund it in full."
    return ""
