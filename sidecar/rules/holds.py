"""Why an order should be on hold, and what has become of each hold. Who did what is looked up in the journal."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from sidecar.rules.balance import Balance
from sidecar.rules.facts import Facts, Hold, HoldCause, HoldState
from sidecar.rules.journal import StatusChange
from sidecar.rules.matching import CLOCK_SLACK
from sidecar.rules.order import ACTION_META, Order, action_mark, is_custom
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
        came_at = max(payment.changed_at, payment.changed_after)  # in case our clock was slow when we saw it
        for dispute in payment.disputes:
            stands = dispute.state == "open" or balance.is_unrecorded_loss(payment, dispute)
            yield Cause(dispute.round, "dispute", payment, dispute.changed_at, stands)
        if payment.review:
            yield Cause(f"review:{payment.key}", "review", payment, payment.changed_at, payment.review == "open")
        # An order that was dated paid before its money came was waiting for it. Some plugins date it at the
        # authorisation. This is not asked of a reviewed payment, whose date is that of the review's end.
        elif order.paid and (order.paid_at or 0) + (0 if payment.was_authorised else CLOCK_SLACK) < came_at:
            yield Cause(f"await:{payment.key}", "under_way", payment, payment.changed_at, stands=False)
    # A plugin holds the order over a surplus payment's dispute too, and may never release it.
    for payment in balance.surplus if order.status == "on-hold" else ():
        yield from (Cause(d.round, "dispute", payment, d.changed_at, stands=False) for d in payment.disputes)
    for payment in balance.promised:
        at = max(payment.changed_at, payment.created_at)  # an undated change is dated by our clock, which may be slow
        yield Cause(f"await:{payment.key}", "under_way", payment, at, stands=True)


def advance(order: Order, balance: Balance, found: Sequence[Cause], facts: Facts) -> tuple[Hold, ...]:
    """The order's holds as they are now."""
    known = {hold.key: hold for hold in _as_in_the_store(facts.holds, order, found)}
    known |= {hold.key: hold for hold in _unrecorded(order, _possible(balance, found), facts)}
    ours = next((h for h in known.values() if h.state is HoldState.ACTIVE and h.placed_by == "sidecar"), None)
    for cause in found:
        hold = known.get(cause.key)
        holds_it = cause.stands or _held_late_by_plugin(order, cause, found)
        is_new = hold is None or (holds_it and hold.state is not HoldState.ACTIVE)
        if order.status == "on-hold" and is_new:
            known[cause.key] = _joining(order, cause, ours)
        elif hold is None and not cause.stands:
            known[cause.key] = replace(cause.hold(), state=HoldState.UNNEEDED, placed_by="other")
        elif hold and hold.state is HoldState.UNNEEDED and cause.stands:
            del known[cause.key]
    by_key = {cause.key: cause for cause in found}
    return tuple(_ended(hold, by_key.get(hold.key), order, facts.now) for hold in known.values())


def _as_in_the_store(recorded: Sequence[Hold], order: Order, found: Sequence[Cause]) -> Iterator[Hold]:
    """A restore of the store can undo a hold, or its end. The ledger's record then gives way to the store's."""
    standing = {cause.key for cause in found if cause.stands}
    for hold in recorded:
        if order.status == "on-hold" and _is_as_the_hold_left_it(order, hold):
            yield replace(hold, state=HoldState.ACTIVE, ended_at=None)
        elif not (order.changes and hold.seq > order.last_seq and hold.key in standing):
            yield hold


def _is_as_the_hold_left_it(order: Order, hold: Hold) -> bool:
    if order.changes:
        return hold.seq == order.last_seq
    # Several saves can share a second, so only a hold that ended later shows that the order has gone back.
    has_gone_back = order.modified_at < (hold.ended_at or 0)
    # The sidecar may release its own hold, so that one must not be mistaken for an earlier hold of the staff's.
    return has_gone_back and (hold.placed_by == "other" or order.modified_at == hold.saved_at)


def _held_late_by_plugin(order: Order, cause: Cause, found: Sequence[Cause]) -> bool:
    """A plugin that hears of a dispute or a review after its end still holds the order, and may never release it."""
    by_plugin = bool(order.changes) and order.changes[-1].by == "gateway"
    return by_plugin and cause.kind in ("dispute", "review") and not any(other.stands for other in found)


def _joining(order: Order, cause: Cause, ours: Hold | None) -> Hold:
    """The record for a cause that finds the order on hold already."""
    if ours:
        return replace(cause.hold(ours.return_to), seq=order.last_seq, saved_at=ours.saved_at)
    return replace(cause.hold(), placed_by="other", seq=order.last_seq)


def _possible(balance: Balance, found: Sequence[Cause]) -> list[Cause]:
    """Each cause over which the order may have been held. A shortfall or a wait leaves none behind when it ends."""
    ended = [Cause(SHORT, "amount", payment, balance.changed_at, stands=False) for payment in balance.kept[:1]]
    ended += [Cause(f"await:{p.key}", "under_way", p, p.changed_at, stands=False) for p in balance.kept if not p.review]
    return list({cause.key: cause for cause in (*ended, *found)}.values())


def _action_keys(cause: Cause) -> list[str]:
    """The actions by which the sidecar holds an order over this cause."""
    awaited = cause.kind == ("review" if cause.payment.review else "under_way")
    return [f"hold:{cause.key}", *([f"await:{cause.payment.key}"] if awaited else [])]


def _unrecorded(order: Order, possible: Sequence[Cause], facts: Facts) -> Iterator[Hold]:
    """Holds that the store shows and the ledger lacks, as when the write landed after it had been given up."""
    recorded = {hold.key: hold for hold in facts.holds if hold.state is not HoldState.UNNEEDED}
    told_of = {claim.detail for claim in order.claims if claim.kind == "order.held"}
    for cause in possible:
        hold, keys = recorded.get(cause.key), _action_keys(cause)
        entry = next((c for c in reversed(order.changes) if c.to == "on-hold" and c.action in keys), None)
        if entry and (hold is None or hold.seq < entry.seq):
            yield replace(cause.hold("processing" if entry.was == "processing" else ""), seq=entry.seq)
        elif hold is None and cause.key in told_of:
            yield replace(cause.hold(), placed_by="other")
        elif _may_be_our_late_write(order, keys, hold, facts):
            yield cause.hold()


def _may_be_our_late_write(order: Order, keys: Sequence[str], hold: Hold | None, facts: Facts) -> bool:
    """With no journal, only the mark of our last write shows that the hold is not the staff's own."""
    if order.changes or order.status != "on-hold" or not _last_write_was(order, keys):
        return False
    return hold is None or _was_ended_by_our_write(hold, facts)


def _was_ended_by_our_write(hold: Hold, facts: Facts) -> bool:
    """That write replaced the hold's mark, so a mark that is there again has landed since."""
    endings = (f"pay:{hold.payment}", f"release:{hold.payment}", f"release:{hold.key}")
    return hold.state is HoldState.RELEASED and any(facts.done.get(key) for key in endings)


def _last_write_was(order: Order, keys: Sequence[str]) -> bool:
    return any(order.meta.get(ACTION_META) == action_mark(order.key_hash, key, 0) for key in keys)


def _ended(hold: Hold, cause: Cause | None, order: Order, now: float) -> Hold:
    if hold.state not in (HoldState.ACTIVE, HoldState.WRITTEN_OFF, HoldState.UNDONE):
        return hold
    if order.status == "on-hold":
        # If someone else placed it and its cause has gone, staff are holding the order for reasons of their own.
        dated_before_its_money = hold.cause == "under_way" and 0 < (order.paid_at or 0) <= hold.began_at + CLOCK_SLACK
        theirs = cause is None and hold.placed_by == "other" and not dated_before_its_money
        state: HoldState = HoldState.RELEASED if theirs else hold.state
    elif not order.paid or order.status == "refunded":
        state = HoldState.WRITTEN_OFF
    elif cause and cause.stands:
        ending = end_of(hold, order)
        # A custom status may mean anything, such as "awaiting the rest of the money".
        is_lifted = ending and ending.manager and not is_custom(ending.to)
        state = HoldState.LIFTED if is_lifted else HoldState.UNDONE
    else:
        state = HoldState.RELEASED
    # It may be seen long after it ended, but it ended no later than the order's last change.
    return hold if state is hold.state else replace(hold, state=state, ended_at=min(now, order.modified_at))


def end_of(hold: Hold, order: Order) -> StatusChange | None:
    """The last change that let the order go ahead after this hold, if the journal shows one."""

    def ends_it(change: StatusChange) -> bool:
        if change.was == "trash":  # restoring an order only brings back the status that it had
            return False
        return change.goes_ahead or (is_custom(change.was) and change.to == "processing")

    return next((change for change in reversed(order.changes) if change.seq > hold.seq and ends_it(change)), None)


def is_untouched(hold: Hold, order: Order) -> bool:
    """Whether the sidecar's hold is the last thing that happened to the order's status."""
    if order.changes:
        return order.changes[-1].by == "sidecar"
    return order.modified_at <= (hold.saved_at or 0)
