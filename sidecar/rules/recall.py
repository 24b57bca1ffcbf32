"""What an order shows of a write that a restored database has no record of. Each write leaves its mark on the order."""

from msgspec import Struct
from msgspec.structs import replace

from sidecar.rules.facts import Facts, Hold, HoldState, Memory
from sidecar.rules.holds import SHORT, Cause
from sidecar.rules.order import ACTION_META, action_mark
from sidecar.rules.purchase import assess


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
    went_ahead = (f"release:{SHORT}", *(f"pay:{key}" for key in purchase.balance.keys))
    if order.paid and purchase.wrong_amount and any(map(last_write_was, went_ahead)):
        short = [cause.hold() for cause in causes if cause.key == SHORT and purchase.mismatch == "short"]
        forgotten = tuple(replace(hold, state=HoldState.FORGOTTEN, ended_at=facts.now) for hold in short)
        return Recalled(replace(facts.memory, verified=purchase.balance.keys), forgotten)
    if order.status == "on-hold" and purchase.balance.kept and SHORT not in known:
        # Unlike a dispute or a review, a shortfall leaves no cause behind once it has been made good.
        causes.append(Cause(SHORT, "amount", purchase.balance.kept[0], purchase.balance.changed_at, stands=False))
    for cause in causes:
        if last_write_was(f"hold:{cause.key}"):
            return Recalled(facts.memory, (cause.hold("processing" if order.paid else ""),))
        if _is_awaited(cause) and last_write_was(f"await:{cause.payment.key}"):
            return Recalled(facts.memory, (cause.hold(),))
    return None


def _is_awaited(cause: Cause) -> bool:
    return cause.kind == ("review" if cause.payment.review else "under_way")
