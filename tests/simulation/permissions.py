"""What the facts allow the sidecar to do: the transition table and the rule for parcels, written a second time."""

from tests.simulation.balance import CUSTOM, NO_GATEWAY, OPEN, PAID, contested, net

USUAL_DELAY = 900  # a parcel request that leaves later than this after its money may have been overtaken


def paid_for(history, balance):
    """Whether the money is right for the order as it is, or as it was when it was paid."""
    return balance.pays or any(balance.covers(total) for total in {balance.order.total, *history.paid_totals})


def _falls_short(history, balance):
    """A total that was raised after payment makes no payment short."""
    order, truths = balance.order, balance.truths
    due = min(order.total, max(history.paid_totals)) if order.was_paid else order.total
    short = sum(net(t) for t in truths if t.currency == order.currency) < due
    short = short or history.refund_started or (len(truths) > 1 and any(t.refunds for t in truths))
    return short and any(t.captured for t in truths) and not balance.settled


def may_change(history, balance, after):
    """Whether this balance justifies the change of its order's status."""
    before, truths = balance.order, balance.truths
    old, new = before.status, after.status
    unpaid = not before.paid and old in (*OPEN, "on-hold")
    # A plugin that must record the payment itself takes only a pending order.
    reopened = new == "pending" and not all(driver.can("awaits") for driver, _ in history.payments)
    if reopened and old == "failed" and balance.coming and history.authorised:
        return True
    if reopened or (new in PAID and after.completions > before.completions):
        chosen = history.choices & {"accept", "reinstate"} and old in (*OPEN, "on-hold", "cancelled")
        return (unpaid and (balance.pays or balance.covers(before.total, untouched=True))) or (
            chosen and balance.stands
        )
    earlier = PAID if "completed" in history.order.history[:-1] else ("processing",)
    if new in earlier and before.held_after_payment:
        if history.choices & {"accept", "release"}:
            return balance.stands
        enough = paid_for(history, balance) or "reinstate" in history.choices
        return history.held_by_sidecar and balance.stands and enough
    if new == "on-hold" and old in (*OPEN, "processing"):
        doubt = any(contested(t) or t.lost for t in truths) or _falls_short(history, balance)
        return doubt or (unpaid and balance.coming)
    if new == "failed":
        was_coming = any(earlier.coming for earlier in history.ever())
        return unpaid and was_coming and not (balance.has_money or balance.coming)
    return new == "refunded" and old != CUSTOM and before.was_paid and after.refunded == after.total > before.refunded


def may_ship(history, balance):
    order = balance.order
    if not (order.stands_paid and balance.has_money):
        return False
    overruled = history.overruled
    stands = balance.stands or balance.doubts() - {"short"} <= overruled
    least = min((order.total, *history.paid_totals, *history.lost_paid_totals))
    enough = balance.captured >= least or balance.settled or "short" in overruled
    return stands and bool(enough or history.choices & {"accept", "reinstate"})


def may_ship_unverified(history, balance):
    """No gateway is to vouch for it, and its status says that it may be ready."""
    order = balance.order
    ready = order.stands_paid or (order.status == CUSTOM and order.method == "cod")
    return ready and order.refunded < order.total and order.method in NO_GATEWAY


def must_ship_unverified(history, balance):
    order = balance.order
    return order.stands_paid and not balance.truths and order.method in NO_GATEWAY


def must_ship(history, balance):
    """Whether a target is owed the parcel, unless a person is asked about it."""
    order = balance.order
    if not (order.stands_paid and balance.has_money and order.refunded < order.total):
        return False
    if history.lifted_our_hold and balance.doubts() and balance.doubts() <= history.overruled:
        return True
    named = (driver.truth(paid) for driver, paid in history.payments if order.transaction_id in driver.ids(paid))
    if any(truth.disputed for truth in named):
        return False  # a dispute over the order's own payment stops its parcel, whatever else has been paid
    return balance.pays or balance.covers(order.total) or (history.edit_provable and paid_for(history, balance))


def may_be_shipped(balance):
    """Whether its status could mean that someone has shipped it."""
    return balance.order.status in ("completed", CUSTOM)
