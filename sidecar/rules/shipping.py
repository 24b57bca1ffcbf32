"""Whether a person must be asked before a parcel leaves, since staff may have shipped the order by hand."""

from collections.abc import Collection, Iterator

from msgspec import Struct

from sidecar.rules.facts import Notice
from sidecar.rules.journal import ONE_SAVE, StatusChange
from sidecar.rules.order import Order, is_custom, is_part_paid, status_name
from sidecar.wording import NOTHING, Text, say, sentences

PARCEL, HELD, RELEASED = "order.paid", "order.held", "order.released"
UNVERIFIED, UPDATED, CANCELLED = "order.unverified", "order.updated", "order.cancelled"
PARCELS = (PARCEL, UNVERIFIED)  # either asks for the order's one parcel
USUAL_DELAY = 900  # when all works, a request leaves sooner than this after the money, even by polling
# The names of doubts. An answer overrules one of these four only if the case showed it.
OLDER, REINSTATED, SAME_PAYMENT, NO_ADDRESS = "older", "reinstated", "same_payment", "no_address"
# Any go-ahead, a resume too, covers all else that had happened to the order by then.
SHIPPED, ITS_PAST = "shipped", "its_past"


class Doubt(Struct, frozen=True):
    """A reason to ask a person before a parcel leaves."""

    name: str
    text: str


class Circumstances(Struct, frozen=True):
    """What the sidecar knows of one parcel request, besides the order and its money."""

    now: float
    subscribed_at: float  # since when the target gets parcels
    paid_by_us_at: float | None = None
    approved_at: float | None = None  # when a person last said to send it
    skipped_at: float = 0  # when a pause last ended with its deliveries skipped
    absent: tuple[float, float] = (0, 0)  # when the target was out of the config, if that delayed the request
    forgotten_until: float = 0  # neither the sidecar nor the store remembers all the parcels that left before then
    overruled: Collection[str] = ()  # the doubts in spite of which a person has said to send it
    was_cancelled: bool = False  # the target had the order, and then it was called off
    sent_as: str = ""  # the number of another order whose parcel has left on this money
    sent_elsewhere: str = ""  # another target that has the order, and may be the same courier


class Shipped(Struct, frozen=True, order=True):
    """The order got a status that may mean that the goods have gone out."""

    at: float
    status: str

    @property
    def sentence(self) -> Text:
        return say(
            "The order has been marked {status} meanwhile, so it may have been shipped by hand.",
            status=status_name(self.status),
        )


def doubts(order: Order, parcel: Notice, known: Circumstances) -> list[Doubt]:
    """Why a person must be asked before the request leaves."""
    named = [doubt for doubt in _named_doubts(order, parcel, known) if doubt.name not in known.overruled]
    past = _about_its_past(order, parcel, known)
    return [*named, Doubt(ITS_PAST, past)] if past else named


def is_marked_as_shipped(order: Order, parcel: Notice, known: Circumstances) -> bool:
    return any(_marked_as_shipped(order, parcel, known))


def same_payment(number: str) -> Doubt:
    return Doubt(SAME_PAYMENT, say("Order {number} has been sent for the same money.", number=number))


def _named_doubts(order: Order, parcel: Notice, known: Circumstances) -> Iterator[Doubt]:
    # A checkout that was under way while the target was added is not an old order.
    began_at = min(order.created_at, parcel.money_at)
    if known.was_cancelled:
        yield Doubt(REINSTATED, say("It was sent once and then called off, and is now going ahead again."))
    elif parcel.at < known.subscribed_at or began_at < known.subscribed_at - USUAL_DELAY:
        yield Doubt(OLDER, say("It was placed before the target was added, so it may have been shipped by hand."))
    if known.sent_as:
        yield same_payment(known.sent_as)


def _about_its_past(order: Order, parcel: Notice, known: Circumstances) -> Text:
    marks = list(_marked_as_shipped(order, parcel, known))
    shipped = max(marks, default=None)
    if known.approved_at is not None:
        # The answer covers all that had happened by then.
        is_late = known.now - known.approved_at > USUAL_DELAY
        return shipped.sentence if shipped and shipped.at > known.approved_at and is_late else NOTHING
    found = [_left_to_staff(parcel, known)]
    if parcel.payment and parcel.moved and parcel.money_from < known.forgotten_until:
        found.append(
            say(
                "It may have been sent under another order, with another key, before the shop was restored. "
                "At the target, search for the payment {payment}.",
                payment=parcel.payment.id,
            )
        )
    if shipped and any(_is_late(order, parcel, mark, known.now) for mark in marks):
        found.append(shipped.sentence)
    if known.sent_elsewhere:
        found.append(say("It was sent to {target}, which may have shipped it.", target=known.sent_elsewhere))
    return sentences(*found, parcel.doubt)


def _left_to_staff(parcel: Notice, known: Circumstances) -> Text:
    """Why the order is from a time in which staff could not count on the target to ship it, if it is."""
    if parcel.money_at < known.skipped_at:
        return say("It dates from before the end of a pause in which deliveries were skipped.")
    paid_since = not known.paid_by_us_at and parcel.at > known.skipped_at  # its plugin dates the money
    if parcel.payment and 0 < parcel.payment.changed_after < known.skipped_at and not paid_since:
        return say("It may have been paid during a pause whose deliveries were skipped.")
    if known.absent[0] <= parcel.at < known.absent[1]:
        return say("It dates from a time when the target was out of the config.")
    return NOTHING


def _is_late(order: Order, parcel: Notice, shipped: Shipped, now: float) -> bool:
    """A request that follows the money closely is ahead of any packer, whatever the order's status."""
    if payment := parcel.payment:
        return now - min(parcel.money_at, payment.earliest_arrival, parcel.at, shipped.at) > USUAL_DELAY
    # Staff enter a sale over the counter as completed, and completing cash on delivery says that the cash came.
    return shipped.status == "completed" or now - min(order.created_at, parcel.at, shipped.at) > USUAL_DELAY


def _marked_as_shipped(order: Order, parcel: Notice, known: Circumstances) -> Iterator[Shipped]:
    """The changes in the journal that may mean shipped. A status that it does not explain counts too."""
    changes = order.changes
    for place, change in enumerate(changes):
        if not change.automatic and _may_mean_shipped(change, changes[place + 1 :], parcel):
            yield Shipped(change.at, change.to)
    explained = {change.to for change in changes}
    if order.custom and order.status not in explained:
        yield Shipped(order.modified_at, order.status)
    completed_at = order.completed_at or (order.modified_at if order.status == "completed" else None)
    if completed_at and "completed" not in explained:
        # WooCommerce itself completes an order with nothing to pack, in the save that marks it paid.
        by_our_write = known.paid_by_us_at and abs(completed_at - (order.paid_at or 0)) <= ONE_SAVE
        if not by_our_write:
            yield Shipped(completed_at, "completed")


def _may_mean_shipped(change: StatusChange, later: tuple[StatusChange, ...], parcel: Notice) -> bool:
    if not is_custom(change.to) or is_part_paid(change.to):
        return change.to == "completed"
    # A custom status that the payment followed is a step before it, such as a quote.
    before_payment = not parcel.payment or any(step.automatic and step.goes_ahead for step in later)
    return change.paid or not later or not before_payment


def earliest_departure(order: Order, parcel: Notice, *, takes_unverified: bool) -> float:
    """No request for this parcel can have left before then. `takes_unverified` is said of its target."""
    # Until its payment is known, only a plugin's checkout marks an order as a gateway's.
    if not parcel.payment or (takes_unverified and not parcel.payment.claim.by_plugin):
        return order.created_at
    # An order that went ahead before its money came may have been sent as unverified.
    went_ahead = (change.at for change in order.changes if change.goes_ahead)
    return min(parcel.money_from, parcel.at, *went_ahead)
