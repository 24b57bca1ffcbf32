"""What an order shows of a write that a restored database has no record of. Each write leaves its mark on the order."""

from msgspec import Struct
from msgspec.structs import replace

from sidecar.rules.balance import held_at_completion
from sidecar.rules.facts import Facts, Hold, HoldState, Memory
from sidecar.rules.holds import SHORT, Cause
from sidecar.rules.order import ACTION_META, action_mark
from sidecar.rules.purchase import Purchase, assess


class Recalled(Struct, frozen=True):
    memory: Memory
    holds: tuple[Hold, ...]


def recall(facts: Facts) -> Recalled | None:
    """What the lost database would have known: that it held the order, or that the money was found enough."""
    order = facts.order
    if order is None or ACTION_META not in order.meta:
        return None

    def last_write_was(key: str, times_done: int = 0) -> bool:
        return bool(order.meta[ACTION_META] == action_mark(order.key_hash, key, times_done))

    if any(last_write_was(key, n) for key, times in facts.done.items() for n in range(times + 1)):
        return None
    purchase, known = assess(order, facts), {hold.key for hold in facts.holds}
    causes = [cause for cause in purchase.causes if cause.key not in known]
    ours = [hold for hold in facts.holds if hold.state is HoldState.ACTIVE and hold.placed_by == "sidecar"]
    if ours and any(last_write_was(f"release:{key}") for key in (*known, *purchase.balance.keys)):
        # If it is on hold now, someone else has held it since.
        ended = tuple(replace(hold, state=HoldState.RELEASED, ended_at=facts.now) for hold in ours)
        verified = purchase.balance.keys if last_write_was(f"release:{SHORT}") else facts.memory.verified
        return Recalled(replace(facts.memory, verified=verified), ended)
    kept = purchase.balance.kept
    paid_with = tuple(p.key for p in kept if last_write_was(f"pay:{p.key}") or last_write_was(f"release:{SHORT}"))
    if order.paid and paid_with:
        memory = replace(facts.memory, verified=paid_with) if purchase.wrong_amount else facts.memory
        forgotten = (
            (replace(_shortfall(purchase).hold(), state=HoldState.FORGOTTEN, ended_at=facts.now),)
            if SHORT not in known and _was_short(purchase)
            else ()
        )
        if forgotten or memory != facts.memory:
            return Recalled(memory, forgotten)
    if order.status == "on-hold" and kept and SHORT not in known:
        causes.append(_shortfall(purchase))
    for cause in causes:
        if last_write_was(f"hold:{cause.key}"):
            return Recalled(facts.memory, (cause.hold("processing" if order.paid else ""),))
        if _is_awaited(cause) and last_write_was(f"await:{cause.payment.key}"):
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
