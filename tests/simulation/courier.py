"""What the target has of an order, and whether it has heard of each change since."""

from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise, product
from typing import NamedTuple

from tests.simulation import permissions
from tests.simulation.balance import ZERO, Balance, net

UPDATED, CANCELLED = "order.updated", "order.cancelled"
_STILL_ASKED = {"details_changed", "delivery_unknown", "parcel_in_doubt"}


class View(NamedTuple):
    """An order as the target has it."""

    items: tuple
    cash: Decimal  # to collect at the door
    stopped: bool = False


@dataclass
class Parcel:
    key: str
    left_at: float
    told: set  # of views: a request has no items in it, so it may speak for any that the order had just then
    by_hand: set = field(default_factory=set)  # what the owner passed on since, if anything
    cancelled: bool = False
    updates: int = 0
    skipped: bool = False  # the owner dropped something that the target was to be told
    approved: bool = False  # the owner chose to send the order anew, after it was called off
    forgotten: bool = False  # a restore of both sides lost what the target was told


def cash_for(order):
    return order.total - order.refunded if order.method == "cod" else ZERO


def _has_given_all_back(balance):
    made = [t for t in balance.truths if t.captured]
    return bool(made) and all(sum(t.refunds + t.pending_refunds) >= t.captured for t in made)


def may_be_called_off(history, balance):
    order = balance.order
    if order.status == "failed":
        return "failed" in history.by_staff or not all(map(net, balance.truths))
    is_repaid = any(0 < t.captured <= sum(t.refunds + t.pending_refunds) for t in balance.truths)
    nothing_left = is_repaid and (balance.net <= 0 and not balance.other_currency)
    return order.status in ("cancelled", "refunded") or order.refunded >= order.total or nothing_left


def is_called_off(history, balance):
    order = balance.order
    if order.status == "failed":
        return not balance.has_money or (history.failed_by_staff and not history.went_back)
    gone_back = _has_given_all_back(balance) and not balance.coming and order.method != "cod"
    return (
        order.status in ("cancelled", "refunded")
        or gone_back
        or (order.refunded >= order.total and not balance.has_money)
    )


def _views(history, since):
    for balance in history.since(since):
        view = View(balance.order.items, cash_for(balance.order))
        as_known = (balance, *balance.without_each_payment())  # a second payment may not be tied to the order yet
        yield from [view._replace(stopped=True)] if any(may_be_called_off(history, b) for b in as_known) else []
        yield from [] if is_called_off(history, balance) else [view]


def passed_on_by_hand(history, since):
    """The owner tells the target what the case says, which is how the order was at some time `since` then."""
    if history.parcel:
        history.parcel.by_hand = set(_views(history, since))


def takes_a_parcel(history, action, since):
    """Gives what is wrong with that, or ""."""
    earlier, is_cash = history.parcel, action.data.get("payment_method") == "cod"
    cash = Decimal(action.data["amount"]) if is_cash else ZERO
    told = {View(balance.order.items, cash) for balance in history.since(since)}
    history.parcel = Parcel(action.key, since, told)
    if not earlier:
        return ""
    if action.key == earlier.key or not (earlier.cancelled or earlier.skipped):
        return f"the target carried out {action.type} twice"
    return "" if earlier.approved else "a second parcel left, and no person had chosen that"


def takes_a_change(history, action, since, linked):
    """An update or a cancellation. Gives what is wrong with it, or "". `linked` is said of each payment."""
    parcel = history.parcel
    if not parcel or action.data["parcel_id"] != parcel.key:
        return "" if parcel and parcel.forgotten else f"{action.type} names a parcel that is not the target's latest"
    if parcel.cancelled:
        return "" if parcel.forgotten else f"{action.type} came after order.cancelled"
    if action.type == CANCELLED:
        return _takes_a_cancellation(history, since, linked)
    return _takes_an_update(history, action, since)


def _takes_a_cancellation(history, since, linked):
    parcel = history.parcel
    parcel.cancelled = True
    # A parcel waits for a fresh reading of its payments, and a cancellation does not.
    past = [balance.truths for balance in history.since(parcel.left_at)]
    each = [{truths[n] for truths in past if n < len(truths)} for n in range(len(linked))]
    as_read = (Balance(balance.order, truths) for balance in history.since(since) for truths in product(*each))
    if any(may_be_called_off(history, view) for balance in as_read for view in (balance, balance.only(linked))):
        return ""
    return "order.cancelled was sent for an order that was not called off"


def _takes_an_update(history, action, since):
    parcel, changed = history.parcel, action.data["changed"]
    past = [View(balance.order.items, cash_for(balance.order)) for balance in history.since(parcel.left_at)]
    items = {b.order.items for b in history.since(since)} if "items" in changed else set()
    before = parcel.by_hand or parcel.told
    said = action.data["amount_to_collect"]
    cash = {Decimal(said)} if said else {view.cash for view in before}
    parcel.told = {View(*view) for view in product(items | {v.items for v in before if not items}, cash)}
    parcel.by_hand, parcel.updates = set(), parcel.updates + 1
    if parcel.updates > sum(one != other for one, other in pairwise(past)) and not parcel.forgotten:
        return "order.updated was sent more often than the order changed"
    if not cash & {view.cash for view in (*past, *before)}:
        return f"order.updated told the target to collect {said}, which was never due"
    return ""


def not_told(world, history, balance, open_kinds):
    """At rest: the change that neither the target nor a person has been told of, or ""."""
    parcel, order = history.parcel, balance.order
    if not parcel or parcel.cancelled or parcel.skipped or parcel.forgotten or open_kinds & _STILL_ASKED:
        return ""
    views = parcel.by_hand or parcel.told
    if world.forgets:  # that the owner passed something on
        views = views | parcel.told
    if is_called_off(history, balance):
        too_late = history.was_completed and CANCELLED not in world.actions
        return "" if too_late or any(view.stopped for view in views) else "it was called off"
    goes_ahead = permissions.must_ship(history, balance) or permissions.must_ship_unverified(history, balance)
    is_completed = history.order.date_completed and order.status != "processing"
    if is_completed or may_be_called_off(history, balance):
        return ""
    if goes_ahead and all(view.stopped for view in views):
        return "it is going ahead again"
    if all(view.items != order.items for view in views):
        return "its items have changed"
    is_known_how_it_is_paid = order.method or balance.truths  # a blank method does not say that the cash is waived
    if goes_ahead and is_known_how_it_is_paid and all(view.cash != cash_for(order) for view in views):
        return f"the cash to collect is now {cash_for(order)}"
    return ""


def has_changed(history):
    """Whether the order has ever differed from its parcel."""
    # After both sides are restored, nobody knows how the order was when its parcel left.
    is_dated = history.first_parcel_at and not history.parcel.forgotten
    past = list(history.since(history.first_parcel_at) if is_dated else history.ever())
    views = {View(balance.order.items, cash_for(balance.order)) for balance in past}
    return len(views) > 1 or any(may_be_called_off(history, balance) for balance in past)
