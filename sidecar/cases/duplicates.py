"""The buyer may have been charged for two orders, and have meant to place one."""

from collections.abc import Iterator

from msgspec.structs import replace

from sidecar.cases.choices import Choice
from sidecar.cases.kind import Kind
from sidecar.rules.facts import Memory
from sidecar.rules.problem import Problem
from sidecar.rules.purchase import Purchase
from sidecar.rules.twins import WANTED, Twin
from sidecar.wording import NOTHING, Text, say, sentences

SHIP_IT = Choice(
    "wanted",
    say("The buyer wants this order"),
    say("This order can then ship. If the other has shipped too, the buyer gets the goods twice."),
    changes_order=False,
)


class DuplicateOrder(Kind):
    """Its key is the twin's ref."""

    name = "duplicate_order"
    title = say("The same order twice")
    advice = say(
        "Ask the buyer. If they meant to order once, refund this order in full. "
        "If they want both, say so here, and this order can ship."
    )
    choices = (SHIP_IT,)
    stops_parcel = about_the_sum = may_refund = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        order, balance, twin = purchase.order, purchase.balance, purchase.facts.twin
        is_charged = purchase.verified and balance.net > 0 and order.status != "refunded"
        if not (twin and purchase.facts.may_be_duplicate and is_charged):
            return
        text = say(
            "This order and order {number} were placed minutes or seconds apart, with the same buyer, address, items "
            "and total, and both were charged. This one was paid with {payment}, and must not ship yet.",
            number=twin.number,
            payment=balance.net_label,
        )
        yield cls.about(
            balance.kept[0],
            sentences(text, _what_became_of(twin)),
            key=str(twin.ref),
            fingerprint=f"{twin.stands} {twin.disputed}",
            amount=balance.net,
            at=balance.changed_at,
            advice=_advice(twin),
        )

    @classmethod
    def remember(cls, purchase: Purchase, problem: Problem, memory: Memory) -> Memory:
        is_wanted = purchase.choice_on(problem) == SHIP_IT.name
        return replace(memory, approved=memory.approving(WANTED, True)) if is_wanted else memory


def _what_became_of(twin: Twin) -> Text:
    if twin.disputed:
        return say("The payment for order {number} is disputed.", number=twin.number)
    if twin.stands:
        return NOTHING
    return say("Order {number} has since been called off, or some of its money has gone back.", number=twin.number)


def _advice(twin: Twin) -> Text:
    """Refunding this order as well could leave the buyer with the goods for nothing."""
    if twin.disputed:
        return say(
            "Give no money back until the dispute over order {number} has ended, or you may lose both payments.",
            number=twin.number,
        )
    if twin.stands:
        return NOTHING
    return say(
        "Look at order {number} before you refund anything more. If the buyer is still to get the goods, say here that "
        "they want this order. If they have the goods and this payment pays for them, dismiss this: nothing is sent.",
        number=twin.number,
    )
