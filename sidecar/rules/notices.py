"""What is true of a purchase that fulfilment targets may want to hear of. Each is offered at every decision."""

from collections.abc import Iterator

from msgspec.structs import replace

from sidecar.rules.facts import HoldState, Notice
from sidecar.rules.money import total
from sidecar.rules.purchase import Purchase
from sidecar.rules.shipping import USUAL_DELAY
from sidecar.rules.unverified import unverified
from sidecar.wording import say, sentences

_HAD_NO_PARCEL = say("While it was combined, a person said that it has no parcel of its own.")


def notices(purchase: Purchase) -> Iterator[Notice]:
    yield from _disputes(purchase)
    yield from _refunds(purchase)
    yield from _holds(purchase)
    if parcel := _paid(purchase) if purchase.ships else unverified(purchase):
        yield replace(parcel, doubt=sentences(parcel.doubt, _HAD_NO_PARCEL)) if purchase.memory.no_parcel else parcel
    elif cause := _called_off(purchase):
        yield Notice("order.cancelled", "", purchase.order.modified_at, None, purchase.order.total, {"cause": cause})


def _called_off(purchase: Purchase) -> str:
    """Why an order that is not to be shipped is over for good, or "" if it only waits."""
    order, balance = purchase.order, purchase.balance
    if order.status == "failed":
        # A gateway's plugin can fail a paid order over an earlier attempt. That is a case, and no cancellation.
        is_mistake = balance.net > 0 and any(change.by == "gateway" for change in order.changes[-1:])
        return "" if is_mistake else "failed"
    if cause := {"cancelled": "cancelled", "trash": "deleted", "refunded": "refunded"}.get(order.status):
        return cause
    all_given_back = balance.kept and all(payment.refunded >= payment.amount for payment in balance.kept)
    # Records can exceed a total that was edited down, while money for the rest still stands.
    nothing_stands = balance.net <= 0 or balance.refunds.unexplained or purchase.memory.repaid
    is_recorded = 0 < order.total <= order.refunded and nothing_stands
    other_money = balance.promised or any(payment.net_amount for payment in balance.surplus)
    return "refunded" if is_recorded or (all_given_back and not other_money) else ""


def _disputes(purchase: Purchase) -> Iterator[Notice]:
    for payment in (payment for payment in purchase.facts.payments if payment.key not in purchase.facts.shared):
        for dispute in payment.disputes:
            key, at, extra = dispute.round, dispute.changed_at, {"dispute_id": dispute.id}
            opened_at = at if dispute.reopened else dispute.created_at
            yield Notice("dispute.opened", key, opened_at, payment, dispute.amount, extra)
            # A dispute's end is told only once, so a loss that may yet be reversed is not.
            if dispute.state != "open" and not dispute.provisional:
                yield Notice("dispute.closed", key, at, payment, dispute.amount, extra | {"outcome": dispute.outcome})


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
    amount = purchase.order.total if purchase.shares_its_money else total(payment.amount for payment in balance.kept)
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
    vouched_for = any(key in facts.attached for key in balance.keys)
    if vouched_for and (purchase.order.paid_at or 0) < facts.now - USUAL_DELAY and not facts.done:
        return say("It was marked paid well before a person linked its payment, so it may have been shipped by hand.")
    if total(refund.amount for p in balance.kept for refund in p.refunds if refund.state == "failed") >= balance.net:
        return say("Someone tried to refund it in full.")
    return ""
