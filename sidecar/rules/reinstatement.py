"""When the sidecar undoes the unpaid-order timer's cancellation by itself."""

from collections.abc import Iterator
from itertools import chain

from sidecar.rules.purchase import Position, Purchase
from sidecar.wording import say


def applies(purchase: Purchase) -> bool:
    return _considered(purchase) and not _objection(purchase)


def why_not(purchase: Purchase) -> str:
    """A sentence for the case, where the owner has asked for such orders to be reinstated."""
    if not _considered(purchase):
        return ""
    return say("The sidecar did not reinstate it: {cause}.", cause=_objection(purchase))


def _considered(purchase: Purchase) -> bool:
    wanted = purchase.facts.policy.reinstates_timed_out and purchase.facts.shortage is not None
    return wanted and purchase.position is Position.CANCELLED and bool(purchase.balance.kept)


def _objection(purchase: Purchase) -> str:
    """The first reason to leave the order to a person, or ""."""
    return next(chain(_about_the_order(purchase), _about_the_money(purchase), _about_the_buyer(purchase)), "")


def _about_the_order(purchase: Purchase) -> Iterator[str]:
    order, facts = purchase.order, purchase.facts
    if purchase.balance.changed_at < facts.cut_off:
        yield say("it was paid before the sidecar was watching")
    if order.paid_at is not None:
        yield say("it was cancelled after it had been marked paid")
    if not order.journal:
        yield say(
            "only the woo-sidecar plugin can show who cancelled it, and the shop does not have version 2 or later"
        )
    if any(change.by == "person" for change in order.changes):
        yield say("staff have changed its status")
    if not order.changes or order.changes[-1].by != "timer":
        yield say("nothing shows that its last change was the unpaid-order timer's")
    if order.renewal:
        yield say("it renews a subscription")
    if order.parent_id or facts.family or facts.combination:
        yield say("it shares its purchase with other orders")


def _about_the_money(purchase: Purchase) -> Iterator[str]:
    balance, payment = purchase.balance, purchase.balance.kept[0]
    if not (purchase.paid_in_full and balance.untouched) or purchase.order.refunds:
        yield say("the money is not the order's total, or some has gone back")
    if not balance.stands:
        yield say("the payment is disputed or in fraud review")
    if payment.fraud_warned_at:
        yield say("the card's issuer has reported the payment as fraud")
    if balance.surplus or balance.promised:
        yield say("it has a second payment")
    if not payment.relay_id and (obstacle := purchase.obstacle(payment)):
        yield obstacle


def _about_the_buyer(purchase: Purchase) -> Iterator[str]:
    """Whether the buyer can still get the goods, and still expects them."""
    facts = purchase.facts
    if facts.shortage:
        yield facts.shortage
    # In these two, staff may since have told the buyer, or have sent the goods on a new order.
    if purchase.balance.changed_at < facts.policy.watched_since:
        yield say("it was paid at a time of which the sidecar has no record")
    if facts.cases:
        yield say("the order already had a case")
