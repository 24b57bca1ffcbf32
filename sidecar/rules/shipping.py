"""Whether a parcel request may have been overtaken: by a person who shipped by hand, or by a database since lost."""

from collections.abc import Sequence

from msgspec import Struct

from sidecar.rules.facts import Notice
from sidecar.rules.order import ACTION_META, OFFLINE_METHODS, Order, action_mark
from sidecar.rules.payment import Payment

PARCEL, HELD, RELEASED = "order.paid", "order.held", "order.released"
UNVERIFIED = "order.unverified"
PARCELS = (PARCEL, UNVERIFIED)  # either asks for the order's one parcel
USUAL_DELAY = 900  # when all works, a request leaves sooner than this after the money, even by polling
_ONE_SAVE = 10  # dates this close together were set by one request to the store
_TWO_SAVES = 60  # the order's emails are sent between them
_CLOCKS_DIFFER = 900
_FOUND_SOON_AFTER = 86400  # what a lost database knew is found again within this time of its restore


class Circumstances(Struct, frozen=True):
    """What the sidecar knows of one parcel request, besides the order and its money."""

    now: float
    subscribed_at: float  # since when the target gets parcels
    paid_by_us_at: float | None = None
    approved_at: float | None = None  # when a person last said to send it
    skipped_at: float | None = None  # when a pause last ended with its deliveries skipped
    absent: tuple[float, float] = (0, 0)  # when the target was out of the config, if that delayed the request


def doubt(order: Order, parcel: Notice, known: Circumstances) -> str:
    """Why a person must be asked before the request leaves, or ""."""
    moved_at = _moved_past_processing_at(order, parcel, known)
    status = order.status if order.custom else "as shipped" if parcel.custom_at else "completed"
    by_hand = f"The order has been marked {status} meanwhile, so it may have been shipped by hand."
    if known.approved_at is not None:
        # The answer covers all that had happened by then.
        moved_since = moved_at is not None and moved_at > known.approved_at
        return by_hand if moved_since and known.now - known.approved_at > USUAL_DELAY else ""
    rescued = (known.paid_by_us_at or 0) >= known.subscribed_at
    payment, was = parcel.payment, "paid" if parcel.payment else "placed"
    if payment and parcel.money_at < known.subscribed_at - USUAL_DELAY and not rescued:
        return "Its money came before the target was added."
    if parcel.at < known.subscribed_at:
        return f"It was {was} before the target was added."
    if parcel.money_at < (known.skipped_at or 0):
        return f"It was {was} before a pause whose deliveries were skipped."
    paid_since = not known.paid_by_us_at and parcel.at > (known.skipped_at or 0)  # its plugin dates the money
    if payment and 0 < payment.changed_after < (known.skipped_at or 0) and not paid_since:
        return "It may have been paid during a pause whose deliveries were skipped."
    if known.absent[0] <= parcel.at < known.absent[1]:
        return f"It was {was} while the target was out of the config."
    if moved_at is None:
        return parcel.doubt
    if payment:  # staff may also have shipped before the money came, on the promise of a bank debit
        late = known.now - min(parcel.money_at, _came_at(payment), parcel.at, moved_at) > USUAL_DELAY
    else:  # staff enter a sale over the counter as completed, and completing cash on delivery says that the cash came
        late = status == "completed" or known.now - min(order.created_at, parcel.at, moved_at) > USUAL_DELAY
    return f"{by_hand} {parcel.doubt}".strip() if late else parcel.doubt


def _came_at(payment: Payment) -> float:
    """The end of a fraud review moves a payment's date, though staff could see its money all along."""
    return payment.created_at if payment.review else payment.changed_at


def _moved_past_processing_at(order: Order, parcel: Notice, known: Circumstances) -> float | None:
    """When a person may have given the order a status that means shipped. None if nobody has."""
    # The store does not date a custom status, so the order's last change stands in.
    custom_at = order.modified_at if order.custom else parcel.custom_at
    completed_at = order.completed_at or (order.modified_at if order.status == "completed" else None)
    payment = parcel.payment
    if payment:
        mark = action_mark(order.key_hash, f"pay:{payment.key}", 0)
        by_us = known.paid_by_us_at or order.meta.get(ACTION_META) == mark
        # A plugin leaves the payment's id. But so does a hold, a capture or a refund, so the notes must bear that out.
        automatic = by_us or (order.transaction_id in payment.ids and not parcel.by_hand)
    else:
        at_checkout = not order.total and (order.paid_at or 0) - order.created_at <= _TWO_SAVES
        automatic = at_checkout or bool(order.transaction_id and order.method not in OFFLINE_METHODS)

    def with_the_payment(at: float) -> bool:
        # WooCommerce itself completes an order with nothing to ship, in the same save that marks it paid.
        # A plugin may complete any order in a second save, before it answers the sidecar's relay.
        window = _TWO_SAVES if payment and payment.obstacle and at <= (known.paid_by_us_at or 0) else _ONE_SAVE
        return bool(automatic) and order.paid_at is not None and abs(at - order.paid_at) <= window

    return max((at for at in (custom_at, completed_at) if at and not with_the_payment(at)), default=None)


def turns_on_who_paid(order: Order, payments: Sequence[Payment], now: float) -> bool:
    """Whether a request would be late, for an order that went past processing as it was marked paid."""
    came = [_came_at(payment) for payment in payments if payment.net_amount]
    if order.paid_at is None or not came or not (order.custom or order.completed_at):
        return False
    at_once = any(abs(at - order.paid_at) <= _ONE_SAVE for at in (order.completed_at or 0, order.modified_at))
    return at_once and now - min(order.paid_at, *came) > USUAL_DELAY - _TWO_SAVES


def is_a_later_round(notice: Notice, restored_at: float) -> bool:
    """Whether this is surely news since the restore, of a dispute that a lost database may have told of."""
    disputes = notice.payment.disputes if notice.payment else ()
    began = {dispute.id: dispute.created_at for dispute in disputes}.get(notice.key.partition(":")[0])
    at = notice.held_at or notice.at  # a release goes with its hold, so that a target gets both or neither
    return began is not None and began <= restored_at and at > restored_at + _FOUND_SOON_AFTER


def may_have_left_unverified(order: Order, restored_at: float | None, subscribed_at: float) -> float | None:
    """As `may_have_left`, whatever the order is now: nothing shows that it was cash on delivery yesterday."""
    if restored_at is None or subscribed_at > restored_at or order.created_at > restored_at + _CLOCKS_DIFFER:
        return None
    return order.created_at - _CLOCKS_DIFFER


def _earliest_money_at(parcel: Notice) -> float:
    """Where the gateway does not date a debit's arrival, `money_at` is only when it was seen."""
    return (parcel.payment and parcel.payment.changed_after) or parcel.money_at


def may_have_left_in_silence(parcel: Notice, since: float, until: float) -> float | None:
    """As `may_have_left`, for a time that a snapshot of both the store and the database may have undone."""
    store_remembers = since + USUAL_DELAY < parcel.at < until - _TWO_SAVES
    if store_remembers or _earliest_money_at(parcel) >= until or parcel.money_at < since - USUAL_DELAY:
        return None
    return since


def may_have_left(
    notice: Notice, restored_at: float | None, tried_to_pay_at: float | None, store_restored_at: float = 0
) -> float | None:
    """The earliest moment at which a lost database may have sent this, or None if it cannot have."""
    if restored_at is None or (payment := notice.payment) is None:
        return None
    if notice.kind != PARCEL:
        # The end of a dispute or of a pending refund is dated when it is first seen, which may be after the restore.
        parts = {r.id: r.created_at for r in payment.refunds} | {d.id: d.created_at for d in payment.disputes}
        began = min(notice.at, parts.get(notice.key, payment.created_at))
        return began if began <= restored_at and notice.at <= restored_at + _FOUND_SOON_AFTER else None
    if (money_at := _earliest_money_at(notice)) < store_restored_at:
        return min(money_at, notice.at) - _CLOCKS_DIFFER  # a store that went back shows as unpaid what may have left
    # The paid date is on the store's clock, so near the restore it settles nothing by itself.
    if abs(notice.at - restored_at) > _CLOCKS_DIFFER:
        return notice.at - _CLOCKS_DIFFER if notice.at < restored_at else None
    # An order that is reinstated keeps the paid date under which it may have been sent.
    found_unpaid = (tried_to_pay_at or 0) >= restored_at and notice.at >= restored_at - _ONE_SAVE
    return None if found_unpaid or payment.created_at > restored_at else notice.at - _CLOCKS_DIFFER
