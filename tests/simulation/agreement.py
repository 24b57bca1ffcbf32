"""How an order at rest differs from its payments, and which cases put each difference in front of a person."""

from tests.simulation.balance import CUSTOM, NO_GATEWAY, OPEN, PAID, ZERO, net

AGREES = "The order and the gateway agree."

_LOST = {"dispute_lost", "debit_returned"}
_TOO_MUCH = {"paid_twice", "overpaid", "wrong_amount", "refunded_with_money"}
_RECORDS_DIFFER = {"refund_unmatched", "refund_failed", "refunded_with_money"}
_NOT_CHANGED = {"history", "keeps_reverting", "would_move_money", "plugin_missed_it"}
_NOT_RECORDED = {*_RECORDS_DIFFER, *_NOT_CHANGED, "refund_record_deleted", "refund_not_recorded"}
_SET_ASIDE = {"not_applied", "paid_after_cancel", "paid_but_not_placed", "refunded_with_money"}
_NOT_APPLIED = {*_NOT_CHANGED, *_SET_ASIDE, "wrong_amount", "dispute", *_LOST}
_NO_MONEY = {"held_without_payment", "no_money", *_LOST, "nothing_left"}
_STILL_HELD = {*_NOT_CHANGED, *_NO_MONEY, "still_on_hold", "wrong_amount", "not_applied", "repaid_twice"}


def agrees(history, balance):
    status = balance.order.status
    waits = balance.net and (status in (*OPEN, "cancelled") or (status == "on-hold" and not balance.order.was_paid))
    # A person may take a payment in another currency for the total.
    exchanged = balance.other_currency and history.gaps_seen and not (balance.net or balance.order.refunded)
    exchanged = exchanged and not any(t.refunds or t.lost for t in balance.truths)
    return (balance.settled or exchanged) and not balance.disputed and not waits


def _parts(balance):
    """The amounts that add up to the difference, each with the kinds of case that are about it."""
    order = balance.order
    paid, unrecorded = balance.captured - order.total, balance.refunded + balance.lost - order.refunded
    nothing = set() if balance.has_money else {"no_money"}
    # An order that is held with no paid date gets no refund record. Its case says how much of the payment is left.
    short = {"wrong_amount"} if order.status == "on-hold" and not order.paid else set()
    # Once all that was paid has gone back, that case names the rest of the total.
    underpaid = {"wrong_amount"} if balance.has_money else {"wrong_amount", "nothing_left"}
    return [
        (max(paid - order.refunded, ZERO), _TOO_MUCH),
        (min(max(paid, ZERO), order.refunded), {*_TOO_MUCH, "surplus_recorded", "refund_unmatched"}),
        (min(paid, ZERO), underpaid if any(t.captured for t in balance.truths) else {"no_money"}),
        (max(-unrecorded, ZERO), _RECORDS_DIFFER),
        (-min(balance.lost, max(unrecorded, ZERO)), _LOST | nothing),
        (-min(balance.refunded, max(unrecorded, ZERO)), _NOT_RECORDED | nothing | short),
    ]


def _as_dismissed(history, balance, case):
    """A returned debit's case shows the whole debt, whatever refund records the order had then."""
    is_limited = case.state == "dismissed" and case.kind != "debit_returned"
    return history.dismissed[case.id].only(balance.counted) if is_limited else balance


def _unexplained(history, balance, cases):
    """How much of the difference is left once each case has taken its own part."""
    sign = 1 if balance.difference > 0 else -1
    left = abs(balance.difference)
    for number, (part, kinds) in enumerate(_parts(balance)):
        # A dismissal covers the part as the owner saw it, and no more.
        about = [case for case in cases if case.kind in kinds]
        seen = [_as_dismissed(history, balance, case) for case in about]
        left -= max(ZERO, min(sign * part, max((sign * _parts(then)[number][0] for then in seen), default=ZERO)))
    # So does a choice. A total that was raised after payment is shown, and needs no case.
    left -= max(ZERO, *(sign * gap for gap in (ZERO, *history.gaps_seen)))
    left -= history.edited_by(1) if sign < 0 else ZERO
    # A debt that the owner has ended stays so, though a restore takes its refund record away.
    left -= balance.lost if sign < 0 and history.debt_ended and history.went_back else ZERO
    # What the buyer is owed for a lowered total cannot be told while the refund records are in question.
    if sign > 0 and any(case.kind in ("refund_unmatched", "refund_failed") for case in cases):
        left -= history.edited_by(-1)
    return max(ZERO, left)


def _of_a_paid_order(history, balance, cases):
    order, guard = balance.order, history.guard
    # As if paid in cash, or held by staff with nothing to show that it ever counted as paid.
    undated = not guard and order.status == "on-hold" and not order.paid and "on-hold" in history.by_staff
    unwatched = (undated or order.method in NO_GATEWAY) and not any(t.captured for t in balance.truths)
    if not (balance.coming or unwatched) and _unexplained(history, balance, cases):
        yield str(balance), set()
    waits = balance.coming or balance.in_review or balance.disputed
    theirs = "on-hold" in history.by_staff or (history.plugin_hears == "anyhow" and not guard)
    if order.status == "on-hold" and not (waits or theirs):
        yield "it is on hold for nothing", _STILL_HELD | (_NOT_RECORDED if not balance.has_money else set())


def _about_a_surplus(balance):
    """If the payment of the order's total is gone, a case that asks to refund the other one covers all that is left."""
    left = [t for t in balance.truths if net(t)]
    paid_it = [t for t in balance.truths if t.captured == balance.order.total]
    is_surplus = len(left) == 1 and paid_it and left[0] not in paid_it
    return {"paid_twice"} if is_surplus and balance.order.status == "cancelled" else set()


def _held_again(history):
    """A restore of the store can bring back a hold that a manager had lifted."""
    return {"still_on_hold"} if history.went_back and history.overruled else set()


def _of_an_unpaid_order(history, balance):
    status = balance.order.status
    if balance.disputed and not balance.unanswered:
        return  # until the outcome is known, the order may neither go ahead nor be refunded
    if status == "on-hold":
        if balance.coming or balance.in_review:
            return
        if balance.has_money:
            yield f"it waits, though {balance.net} has come", _NOT_APPLIED | _held_again(history)
        elif "on-hold" not in history.by_staff and balance.order.method != "bacs":
            yield "it waits for a payment that has ended", _NOT_CHANGED | _NO_MONEY
    elif balance.has_money:
        yield f"it is {status}, but the providers hold {balance.net}", _NOT_APPLIED | _about_a_surplus(balance)
    elif balance.coming and history.authorised and status == "cancelled" and "cancelled" not in history.by_staff:
        yield "the timer cancelled it, and its authorisation is left to lapse", {"authorised_after_cancel"}
    elif balance.coming and status == "pending" and history.can_be_awaited and not balance.order.paid:
        yield "it is not held for its payment", _NOT_CHANGED  # with a paid date, staff put it there


def _waits_to_be_packed(history, balance):
    is_decided = history.order.date_completed or balance.doubts() <= history.overruled
    return balance.order.status == "processing" and len(balance.truths) == 1 and not is_decided


def _still_owes_a_debit(history, balance):
    """A refund record that a plugin made unasked does not end the debt."""
    returned = len(balance.truths) == 1 and balance.truths[0].returned and balance.lost and not balance.other_currency
    given_up = history.recorded_by_hand or history.debt_ended or balance.order.status == "cancelled"
    return returned and not (given_up or history.touched_at <= history.watched_from)


def _differences(history, balance, cases):
    order = balance.order
    if balance.unanswered:
        yield "a payment is disputed", {"dispute"}
    elif balance.disputed and _waits_to_be_packed(history, balance):
        yield "its dispute is answered, and nothing keeps its parcel back", {"dispute"}
    if _still_owes_a_debit(history, balance):
        yield "its debit was returned, and the buyer still owes it", {"debit_returned"}
    if balance.other_currency:
        if history.gaps_seen and order.held_after_payment:  # a person has accepted it, so only the hold is left
            yield "it is on hold, though its currency was accepted", _NOT_APPLIED | {"still_on_hold"}
        elif not (history.gaps_seen and order.stands_paid):
            about = {"wrong_amount"} if order.stands_paid else _NOT_APPLIED | _held_again(history)
            yield "it was paid in another currency", about
    elif order.stands_paid or order.held_after_payment or (order.status == "refunded" and order.was_paid):
        yield from _of_a_paid_order(history, balance, cases)
    elif order.status != "refunded" or _unexplained(history, balance, cases):
        yield from _of_an_unpaid_order(history, balance)


def unseen(history, balance, cases):
    """The differences that none of these standing cases is about."""
    kinds = {case.kind for case in cases}
    return [text for text, about in _differences(history, balance, cases) if not about & kinds]


def missing_hold(history, balance, first_start):
    """Why the order should have been put on hold and never was, or ""."""
    order = balance.order
    if order.status not in (*OPEN, "processing") or order.status in history.by_staff or len(balance.truths) > 1:
        return ""
    if history.doubt_is_history(first_start) or not (order.paid or history.can_be_awaited):
        return ""
    if balance.disputed or (balance.in_review and order.status == "processing"):
        doubt = (then for then in history.ever() if then.disputed or then.in_review)
        undone = history.guard and "on-hold" not in history.order.history  # by a restore of the store
        return "" if any(then.order.status == "on-hold" for then in doubt) and not undone else "its payment is in doubt"
    short = history.guard and order.paid and 0 < balance.captured < history.total_when_paid and balance.difference < 0
    told = history.choices or {"on-hold", CUSTOM, *PAID} & history.by_staff or "on-hold" in history.statuses()
    return "it was short when it was completed" if short and balance.has_money and not told else ""
