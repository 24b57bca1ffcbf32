"""Why an order should be on hold, and what has become of each hold."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from sidecar.rules.balance import Balance
from sidecar.rules.facts import Facts, Hold, HoldCause, HoldState
from sidecar.rules.matching import CLOCK_SLACK
from sidecar.rules.order import Order
from sidecar.rules.payment import Payment

SHORT = "amount"  # the key of the hold for a short payment


class Cause(Struct, frozen=True):
    """A reason to hold the order, present or past."""

    key: str
    kind: HoldCause
    payment: Payment
    at: float
    stands: bool

    def hold(self, return_to: str = "") -> Hold:
        """The record of the sidecar's own hold for it."""
        return Hold(self.key, self.kind, self.payment.key, HoldState.ACTIVE, self.at, "sidecar", return_to)


def causes(order: Order, balance: Balance, *, short: bool) -> Iterator[Cause]:
    if short:
        yield Cause(SHORT, "amount", balance.kept[0], max(balance.changed_at, order.paid_at or 0), stands=True)
    for payment in balance.kept:
        came_at = max(payment.changed_at, payment.changed_after)  # a clock that was set back dates it too early
        for dispute in payment.disputes:
            stands = dispute.state == "open" or balance.is_unrecorded_loss(payment, dispute)
            yield Cause(dispute.round, "dispute", payment, dispute.changed_at, stands)
        if payment.review:
            yield Cause(f"review:{payment.key}", "review", payment, payment.changed_at, payment.review == "open")
        # Some plugins date the order paid on a mere authorisation, and hold it until the capture.
        # A review's end moves the payment's date too, so a reviewed payment shows nothing of that.
        elif order.paid and (order.paid_at or 0) + (0 if payment.was_authorised else CLOCK_SLACK) < came_at:
            yield Cause(f"await:{payment.key}", "under_way", payment, payment.changed_at, stands=False)
    # A plugin holds the order over a surplus payment's dispute too, and may never release it.
    for payment in balance.surplus if order.status == "on-hold" else ():
        yield from (Cause(d.round, "dispute", payment, d.changed_at, stands=False) for d in payment.disputes)
    for payment in balance.promised:
        at = max(payment.changed_at, payment.created_at)  # an undated change is dated by our clock, which may be slow
        yield Cause(f"await:{payment.key}", "under_way", payment, at, stands=True)


def advance(order: Order, found: Sequence[Cause], facts: Facts, *, by_staff: bool) -> tuple[Hold, ...]:
    """The order's holds as they are now. `by_staff` says who is behind any change of status since the last time."""
    known, by_key = {hold.key: hold for hold in facts.holds}, {cause.key: cause for cause in found}
    ours = next((h for h in facts.holds if h.state is HoldState.ACTIVE and h.placed_by == "sidecar"), None)
    for cause in found:
        hold = known.get(cause.key)
        if order.status == "on-hold" and (hold is None or (cause.stands and hold.state is not HoldState.ACTIVE)):
            # A second cause joins the hold that is there.
            known[cause.key] = cause.hold(ours.return_to) if ours else replace(cause.hold(), placed_by="other")
        elif hold is None and not cause.stands and cause.payment.created_at <= facts.policy.restored_at:
            known[cause.key] = replace(cause.hold(), state=HoldState.FORGOTTEN, placed_by="other", ended_at=facts.now)
        elif hold is None and not cause.stands:
            known[cause.key] = replace(cause.hold(), state=HoldState.UNNEEDED, placed_by="other")
        elif hold and hold.state in (HoldState.UNNEEDED, HoldState.FORGOTTEN) and cause.stands:
            del known[cause.key]
    return tuple(_ended(hold, by_key.get(hold.key), order, facts.now, by_staff) for hold in known.values())


def _ended(hold: Hold, cause: Cause | None, order: Order, now: float, by_staff: bool) -> Hold:
    if hold.state not in (HoldState.ACTIVE, HoldState.WRITTEN_OFF):
        return hold
    if order.status == "on-hold":
        # If someone else placed it and its cause has gone, staff are holding the order for reasons of their own.
        dated_before_its_money = hold.cause == "under_way" and 0 < (order.paid_at or 0) <= hold.began_at + CLOCK_SLACK
        theirs = cause is None and hold.placed_by == "other" and not dated_before_its_money
        state: HoldState = HoldState.RELEASED if theirs else hold.state
    elif not order.paid or order.status == "refunded":
        state = HoldState.WRITTEN_OFF
    elif cause and cause.stands:
        state = HoldState.LIFTED if by_staff else HoldState.UNDONE
    else:
        state = HoldState.RELEASED
    # It may be seen long after it ended, as after a restore, but it ended no later than the order's last change.
    return hold if state is hold.state else replace(hold, state=state, ended_at=min(now, order.modified_at))


def may_have_been_lifted(order: Order, holds: Sequence[Hold]) -> bool:
    """Whether it matters who last changed the order."""
    unended = (h for h in holds if h.cause != "under_way" and h.state in (HoldState.ACTIVE, HoldState.WRITTEN_OFF))
    return order.paid and order.status not in ("on-hold", "refunded") and any(unended)
