"""What must be true of an order for each kind of case. A kind that is not listed is never justified."""

from tests.simulation import courier
from tests.simulation.balance import CUSTOM, NO_GATEWAY, PAID, lost_to_disputes
from tests.simulation.permissions import USUAL_DELAY, may_be_shipped, may_ship

CAUSES = {}


def cause(check):
    CAUSES[check.__name__] = check
    return check


def justified(kind, world, history, balance):
    return kind in CAUSES and bool(CAUSES[kind](world, history, balance))


@cause
def wrong_amount(world, history, balance):
    order, truths = balance.order, balance.truths
    if any(t.under_way and asked < order.total for t, asked in zip(truths, history.asked_for, strict=False)):
        return True
    if history.edit_provable and order.was_paid and balance.covers(history.total_when_paid):
        return False  # the difference arose afterwards, and is only shown
    touched = balance.captured != order.total or balance.net != balance.captured
    return any(t.captured for t in truths) and touched and not balance.settled


@cause
def paid_twice(world, history, balance):
    twice = sum(bool(t.captured or t.under_way) for t in balance.truths) > 1
    return twice and balance.has_money and (balance.coming or not balance.settled)


@cause
def overpaid(world, history, balance):
    return balance.order.was_paid and history.edited_by(-1) and balance.difference > 0


@cause
def paid_after_cancel(world, history, balance):
    return balance.order.status == "cancelled" and (balance.has_money or balance.coming)


@cause
def not_applied(world, history, balance):
    return not balance.order.stands_paid and balance.has_money


@cause
def paid_but_not_placed(world, history, balance):
    return balance.order.status == CUSTOM and not balance.order.paid and balance.has_money


@cause
def authorised_after_cancel(world, history, balance):
    return balance.order.status == "cancelled" and balance.coming and history.authorised


@cause
def waits_at_gateway(world, history, balance):
    """The courier gets no order until its authorisation is captured."""
    return world.target and history.authorised and balance.coming and balance.order.status == "processing"


@cause
def held_without_payment(world, history, balance):
    return balance.order.status == "on-hold" and not (balance.has_money or balance.coming)


@cause
def would_move_money(world, history, balance):
    return history.authorised and balance.coming and len(balance.truths) > 1


@cause
def plugin_missed_it(world, history, balance):
    return not balance.order.stands_paid and not all(driver.can("awaits") for driver, _ in history.payments)


@cause
def refund_not_recorded(world, history, balance):
    """The store has no room for it, or recording it would end a custom status."""
    order = balance.order
    if any(t.refunds for t in balance.truths if t.currency != order.currency):
        return True
    room = balance.refunded + balance.lost < order.total if order.status == CUSTOM else balance.refunded <= order.total
    missing = balance.refunded > 0 > balance.difference - history.repaid_another_way
    return missing and (history.recorded_by_hand or not room)


@cause
def surplus_recorded(world, history, balance):
    return balance.order.refunded and balance.captured > balance.order.total and balance.difference > 0


@cause
def refunded_with_money(world, history, balance):
    return balance.order.status == "refunded" and balance.has_money and not balance.settled


@cause
def nothing_left(world, history, balance):
    gone_back = any(t.captured for t in balance.truths) and not balance.has_money
    return gone_back and (balance.order.stands_paid or balance.order.held_after_payment)


@cause
def unconfirmed(world, history, balance):
    return balance.has_money or balance.coming or any(t.lost for t in balance.truths)


@cause
def no_money(world, history, balance):
    return balance.order.was_paid and not balance.has_money and not balance.settled


@cause
def refund_failed(world, history, balance):
    return any(t.refund_failed for t in balance.truths)


@cause
def refund_unmatched(world, history, balance):
    return balance.order.refunded and not balance.settled


@cause
def refund_record_deleted(world, history, balance):
    return history.deleted and not balance.settled


@cause
def dispute(world, history, balance):
    return balance.unanswered or (balance.disputed and balance.order.status == "processing")


@cause
def dispute_lost(world, history, balance):
    twice = any(t.lost > lost_to_disputes(t) for t in balance.truths)  # it had been refunded too
    is_a_debt = len(balance.truths) == 1 and balance.truths[0].returned and balance.lost
    return any(t.lost for t in balance.truths) and (twice or not balance.settled) and not is_a_debt


@cause
def debit_returned(world, history, balance):
    return any(t.returned for t in balance.truths) and balance.net + balance.refunded < balance.order.total


@cause
def duplicate_order(world, history, balance):
    first_went_ahead = history.twin and any(may_ship(history.twin, then) for then in history.twin.ever())
    return first_went_ahead and balance.has_money and balance.order.was_paid


@cause
def details_changed(world, history, balance):
    may_have_it = history.parcel or history.unanswered or history.may_have_left or world.interrupted
    is_told = {courier.UPDATED, courier.CANCELLED} <= {*world.actions} and not history.skipped
    has_changed = courier.has_changed(history) or courier.may_be_called_off(history, balance)
    return world.target and may_have_it and not is_told and has_changed


@cause
def repaid_twice(world, history, balance):
    return any(t.lost + sum(t.pending_refunds) > lost_to_disputes(t) and t.lost for t in balance.truths)


@cause
def review(world, history, balance):
    return balance.in_review


@cause
def still_on_hold(world, history, balance):
    return balance.order.status == "on-hold" and balance.stands


@cause
def lapsing(world, history, balance):
    return balance.coming and history.authorised


@cause
def keeps_reverting(world, history, balance):
    return history.changes_by_us >= 2 and history.changes_by_others >= 2


@cause
def history(world, history, balance):
    old = any(at <= world.first_start and truths for at, _, truths in history.timeline)
    return old and not (balance.settled and balance.order.status in (*PAID, "refunded"))


def _unverified_in_doubt(world, history, balance):
    old = history.timeline[0][0] <= world.first_start
    ready = balance.order.status in (*PAID, CUSTOM)
    return ready and ({"completed", CUSTOM} & {*history.statuses()} or history.skipped or old)


@cause
def completed_by_plugin(world, history, balance):
    disputed = any(then.disputed or then.lost for then in history.ever())
    return not world.target and balance.order.status == "completed" and disputed and history.plugin_hears != "never"


@cause
def parcel_in_doubt(world, history, balance):
    was_stopped = any(kind == courier.CANCELLED for kind, _ in history.delivered)
    if was_stopped and (balance.order.stands_paid or balance.order.status == CUSTOM):
        return True
    if world.ships_unverified and balance.order.method in NO_GATEWAY and _unverified_in_doubt(world, history, balance):
        return True
    if not (balance.order.stands_paid and balance.has_money):
        return False
    came = history.captures()[0]
    late = world.now - min(came, history.order.date_paid or came) > USUAL_DELAY
    shipped = may_be_shipped(balance) or {"completed", CUSTOM} & {*history.statuses()}
    old = min(came, history.order.date_paid or came, history.order.created + USUAL_DELAY) <= world.first_start
    called_off = any(t.refund_failed for t in balance.truths)
    skipped = history.skipped or (history.split_from and history.split_from.skipped)
    skipped = skipped or came < world.skip_dated_ahead
    # Viva.com does not say when a transfer arrived, so it may have been before the pause ended.
    undated = history.under_way_at_a_skip and any(driver.name == "viva" for driver, _ in history.payments)
    return (late and (shipped or history.confirmed)) or skipped or undated or old or called_off


@cause
def delivery_unknown(world, history, balance):
    return world.target and (history.unanswered or history.may_have_left or world.interrupted)
