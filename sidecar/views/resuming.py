"""The question at the end of a pause."""

from collections.abc import Sequence

from msgspec import Struct

from sidecar.cases.parcels import some_of
from sidecar.fulfilment import questions
from sidecar.fulfilment.pile import Pending
from sidecar.rules.shipping import PARCELS
from sidecar.wording import NOTHING, Text, counted, say, sentences

OVERTAKEN = say("Still paused: what waits has changed since you were asked, so look at it again.")
RESUMED = say("Resumed. Everything that waited is decided again on fresh facts.")
SEND_LATER = say("To send a skipped order later, open that order and choose to send it.")


class Row(Struct, frozen=True):
    name: str
    order_number: str
    status: str
    what: Text
    remark: Text
    shipped_by_hand: bool  # so it is skipped unless a person chooses it


def question(pile: Sequence[Pending]) -> Text:
    numbers = list(dict.fromkeys(pending.order.number for pending in pile))
    return sentences(
        counted(
            "Deliveries waited during the pause, for {count} order: {orders}.",
            "Deliveries waited during the pause, for {count} orders: {orders}.",
            len(numbers),
            orders=some_of(numbers),
        ),
        say("If you have seen to those orders by hand, sending could ship them twice."),
    )


def rows(pile: Sequence[Pending]) -> list[Row]:
    return [Row(p.name, p.order.number, p.order.status, _what(p), _remark(p), p.shipped_by_hand) for p in pile]


def _what(pending: Pending) -> Text:
    if pending.kind in PARCELS or not pending.delivery:
        return say("The order is waiting to be sent to {target}.", target=pending.target)
    notice = questions.message(pending.delivery).label
    return say('The notice "{notice}" is waiting to be sent to {target}.', notice=notice, target=pending.target)


def _remark(pending: Pending) -> Text:
    if pending.shipped_by_hand:
        return say("It may have been shipped by hand, so it is skipped unless you choose it.")
    if pending.has_case:
        return say(
            "Nothing is sent for {number} until the case about the order's status is settled.",
            number=pending.order.number,
        )
    return NOTHING
