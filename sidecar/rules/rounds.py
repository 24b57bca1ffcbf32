"""A gateway does not say how often a dispute has come back. A restored database learns it from the store's journal."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from sidecar.rules.matching import CLOCK_SLACK
from sidecar.rules.order import Order
from sidecar.rules.payment import Dispute, Payment


class _Mention(Struct, frozen=True):
    """A claim or a journal entry that may name a dispute's round."""

    key: str
    made_by: float  # the latest time at which it can have been made
    ends_it: bool


def with_recorded_rounds(payment: Payment, order: Order, now: float) -> Payment:
    if not payment.disputes:
        return payment
    # What was recorded after the payment was read says nothing of the round that the reading shows.
    earlier = [mention for mention in _mentions(order, now) if mention.made_by < payment.read_at]
    return replace(payment, disputes=tuple(_in_its_round(dispute, earlier) for dispute in payment.disputes))


def _mentions(order: Order, now: float) -> Iterator[_Mention]:
    for claim in order.claims:
        yield _Mention(claim.detail, now - claim.age, ends_it=claim.kind == "dispute.closed")
    for change in order.changes:
        action, _, key = change.action.partition(":")
        yield _Mention(key, change.at + CLOCK_SLACK, ends_it=action == "release")


def _in_its_round(dispute: Dispute, mentions: list[_Mention]) -> Dispute:
    reopened = dispute.reopened
    for mention in mentions:
        if (number := dispute.number_of(mention.key)) is not None:
            is_back = mention.ends_it and dispute.state == "open"
            reopened = max(reopened, number + is_back)
    return replace(dispute, reopened=reopened)
