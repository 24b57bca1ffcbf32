"""What an order shows of a write that the database does not know of, as after a restore. Each write leaves a mark."""

from msgspec import Struct
from msgspec.structs import replace

from sidecar.rules.balance import held_at_completion
from sidecar.rules.facts import Facts, Hold, HoldState, Memory
from sidecar.rules.holds import SHORT, Cause
from sidecar.rules.order import ACTION_META, Order, action_mark
from sidecar.rules.purchase import Purchase, assess


class Recalled(Struct, frozen=True):
    memory: Memory
    holds: tuple[Hold, ...]


def recall(facts: Facts) -> Recalled | None:
    """What the lost database would have known: that it held or released the order, or found the money enough."""
    order = facts.order
    if order is None or ACTION_META not in order.meta:
        return None
    if any(_last_write_was(order, key, n) for key, times in facts.done.items() for n in range(times + 1)):
        return _landed_late(order, facts)
    purchase = assess(order, facts)
    return _released(purchase) or _went_ahead(purchase) or _held(purchase)


def _last_write_was(order: Order, key: str, times_done: int = 0) -> bool:
    return bool(order.meta[ACTION_META] == action_mark(order.key_hash, key, times_done))


def _landed_late(order: Order, facts: Facts) -> Recalled | None:
    """Without the guard, a slow copy of our hold for money under way can land after we have marked the order paid."""
    for hold in facts.holds if order.status == "on-hold" else ():
        overtaken = hold.state is HoldState.RELEASED and facts.done.get(f"pay:{hold.payment}")
        if overtaken and order.paid and _last_write_was(order, f"await:{hold.payment}"):
            return Recalled(facts.memory, (replace(hold, state=HoldState.ACTIVE, ended_at=None),))
    return None


def _released(purchase: Purchase) -> Recalled | None:
    """If the order is on hold now, someone else has held it since."""
    order, facts = purchase.order, purchase.facts
    ours = [hold for hold in facts.holds if hold.state is HoldState.ACTIVE and hold.placed_by == "sidecar"]
    keys = (*(hold.key for hold in facts.holds), *purchase.balance.keys)
    if not (ours and any(_last_write_was(order, f"release:{key}") for key in keys)):
        return None
    ended = tuple(replace(hold, state=HoldState.RELEASED, ended_at=facts.now) for hold in ours)
    verified = purchase.balance.keys if _last_write_was(order, f"release:{SHORT}") else facts.memory.verified
    return Recalled(replace(facts.memory, verified=verified), ended)


def _went_ahead(purchase: Purchase) -> Recalled | None:
    order, facts = purchase.order, purchase.facts
    accepted = _last_write_was(order, f"release:{SHORT}")
    paid_with = tuple(key for key in purchase.balance.keys if accepted or _last_write_was(order, f"pay:{key}"))
    if not (order.paid and paid_with):
        return None
    memory = replace(facts.memory, verified=paid_with) if purchase.wrong_amount else facts.memory
    if all(hold.key != SHORT for hold in facts.holds) and _was_short(purchase):
        return Recalled(memory, (replace(_shortfall(purchase).hold(), state=HoldState.FORGOTTEN, ended_at=facts.now),))
    return Recalled(memory, ()) if memory != facts.memory else None


def _held(purchase: Purchase) -> Recalled | None:
    order, facts = purchase.order, purchase.facts
    past = [_shortfall(purchase)] if order.status == "on-hold" and purchase.balance.kept else []
    known = {hold.key for hold in facts.holds}
    for cause in (cause for cause in (*purchase.causes, *past) if cause.key not in known):
        if _last_write_was(order, f"hold:{cause.key}"):
            return Recalled(facts.memory, (cause.hold("processing" if order.paid else ""),))
        if _is_awaited(cause) and _last_write_was(order, f"await:{cause.payment.key}"):
            return Recalled(facts.memory, (cause.hold(),))
    return None


def _shortfall(purchase: Purchase) -> Cause:
    """Unlike a dispute or a review, a shortfall leaves no cause behind once it has been made good."""
    return Cause(SHORT, "amount", purchase.balance.kept[0], purchase.balance.changed_at, stands=False)


def _was_short(purchase: Purchase) -> bool:
    """Whether its first payment fell short by itself, so that the order may have been held before it went ahead."""
    order, balance = purchase.order, purchase.balance
    first = min((*balance.kept, *balance.surplus), key=lambda payment: payment.changed_at)
    if len(balance.kept) == 1 and first in balance.kept and purchase.wrong_amount:
        return purchase.mismatch == "short"
    return held_at_completion((first,), order) < (order.paid_total or order.total)


def _is_awaited(cause: Cause) -> bool:
    return cause.kind == ("review" if cause.payment.review else "under_way")
