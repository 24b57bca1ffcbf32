"""What a buyer is told of their payment."""

from sidecar.rules.facts import Standing
from sidecar.rules.order import OFFLINE_METHODS
from sidecar.rules.payment import State
from sidecar.rules.purchase import Purchase

_TIME_TO_PAY = 3600  # as long as WooCommerce holds an unpaid order's stock


def standing(purchase: Purchase) -> Standing:
    order = purchase.order
    if order.status in ("pending", "failed", "cancelled", "refunded", "trash"):
        return "confirming" if _money_may_come(purchase) else "failed"
    free = not order.total and order.status in ("processing", "completed")
    if free or (purchase.verified and purchase.balance.stands):
        return "confirmed"
    # No gateway will ever confirm cash, a cheque or a transfer.
    return "offline" if order.method in OFFLINE_METHODS and not _money_may_come(purchase) else "confirming"


def _money_may_come(purchase: Purchase) -> bool:
    """Or has come. Until this is ruled out, a buyer must not be asked to pay again."""
    order, facts = purchase.order, purchase.facts
    if purchase.unlinked_money or any(payment.net_amount or payment.promised for payment in facts.payments):
        return True
    if order.status not in ("pending", "failed"):
        return False
    if order.status == "pending" and not facts.payments:
        return not _no_payment_is_listed(purchase)
    if _moved_on_to_another_method(purchase):
        return order.status == "pending" or facts.now < order.modified_at + _TIME_TO_PAY
    return _may_still_be_paying(purchase)


def _no_payment_is_listed(purchase: Purchase) -> bool:
    """Only a full list of its gateway's payments, up to when the buyer had long left, shows that there is none."""
    order, facts = purchase.order, purchase.facts
    listed = (facts.policy.listed.get(name, (0, 0)) for name, meta in facts.plugin_meta.items() if meta.owns)
    return any(since <= order.created_at and order.modified_at + _TIME_TO_PAY <= until for since, until in listed)


def _moved_on_to_another_method(purchase: Purchase) -> bool:
    """The buyer may be paying in a way of which the gateways here know nothing."""
    facts = purchase.facts
    through_a_plugin = purchase.memory.plugin or any(meta.owns for meta in facts.plugin_meta.values())
    tried_its_method = {purchase.meta(payment).owns for payment in facts.payments}
    return bool(purchase.order.method) and through_a_plugin and tried_its_method == {False}


def _may_still_be_paying(purchase: Purchase) -> bool:
    """A step such as 3-D Secure stays open for ever. It is abandoned once a later try has failed, or after a while."""
    payments = purchase.facts.payments
    last_failure = max((p.changed_at for p in payments if p.state in (State.DECLINED, State.FAILED)), default=0)
    unfinished = [p.changed_at for p in payments if p.state is State.OPEN and p.changed_at > last_failure]
    return bool(unfinished) and purchase.facts.now < max(*unfinished, purchase.order.modified_at) + _TIME_TO_PAY
