"""When the sidecar undoes the unpaid-order timer's cancellation by itself."""

from sidecar.rules.purchase import Position, Purchase


def applies(purchase: Purchase) -> bool:
    return _considered(purchase) and not _objection(purchase)


def why_not(purchase: Purchase) -> str:
    """A sentence for the case, where the owner has asked for such orders to be reinstated."""
    return f" The sidecar did not reinstate it: {_objection(purchase)}." if _considered(purchase) else ""


def _considered(purchase: Purchase) -> bool:
    return bool(purchase.facts.cancellation and purchase.position is Position.CANCELLED and purchase.balance.kept)


def _objection(purchase: Purchase) -> str:
    order, balance, facts = purchase.order, purchase.balance, purchase.facts
    assert facts.cancellation
    payment = balance.kept[0]
    whole = purchase.paid_in_full and balance.untouched and not order.refunds
    objections: tuple[object, ...] = (
        balance.changed_at < facts.policy.cut_off and "it was paid before the first start",
        order.paid_at is not None and "it was cancelled after it had been marked paid",
        facts.cancellation.doubt,
        order.renewal and "it renews a subscription",
        (order.parent_id or facts.family) and "it shares its purchase with other orders",
        not whole and "the money is not the order's total, or some has gone back",
        not balance.stands and "the payment is disputed or in fraud review",
        payment.fraud_warned_at and "the card's issuer has reported the payment as fraud",
        (balance.surplus or balance.promised) and "it has a second payment",
        not payment.relay_id and purchase.obstacle(payment),
        facts.cancellation.shortage,
        # In these two, staff may since have told the buyer, or have sent the goods on a new order.
        balance.changed_at < facts.policy.restored_at and "it was paid before the database was restored",
        any(kind == "paid_after_cancel" for kind, _ in facts.cases) and "this case was already open",
    )
    return next((str(objection) for objection in objections if objection), "")
