"""The money is there, and the order is where only a person may move it."""

from collections.abc import Iterator
from typing import ClassVar

from msgspec.structs import replace

from sidecar.cases.amounts import IS_SHARED
from sidecar.cases.choices import COMBINE, Choice
from sidecar.cases.kind import Kind, after_staff
from sidecar.rules import reinstatement, transitions
from sidecar.rules.combination import CALLED_OFF
from sidecar.rules.facts import Memory
from sidecar.rules.money import show
from sidecar.rules.order import STANDARD, Order, status_name
from sidecar.rules.problem import Problem
from sidecar.rules.purchase import UNPAID, Position, Purchase
from sidecar.wording import NOTHING, Text, say, sentences

_TIME_TO_EDIT = 600  # a paid order that is left pending for an hour is cancelled by WooCommerce's timer

REINSTATE = Choice(
    "reinstate",
    say("Reinstate as paid"),
    say("Reinstating marks the order paid, which takes stock and emails the buyer."),
    needs_money=True,
)
RELEASE = Choice(
    "release", say("Release the order"), say("Releasing lifts the hold, so it can ship."), needs_money=True
)


class _SetAside(Kind):
    positions: ClassVar[tuple[Position, ...]]
    may_refund = unwanted_money = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        if purchase.position not in cls.positions or not _has_unused_money(purchase):
            return
        order, balance = purchase.order, purchase.balance
        text = say(
            'This order of {total} has the status "{status}", but was paid with {payment}.',
            total=purchase.total,
            status=status_name(order.status),
            payment=balance.net_label,
        )
        yield cls.about(
            balance.kept[0],
            sentences(text, reinstatement.why_not(purchase)),
            fingerprint=cls._fingerprint(purchase),
            at=balance.changed_at,
            not_before=_once_staff_are_done(purchase),
            advice=cls._advice(purchase),
        )

    @classmethod
    def _advice(cls, purchase: Purchase) -> Text:
        if not purchase.shares_its_money:
            return NOTHING
        go_ahead = say(
            "In wp-admin, set it to completed if it has been shipped, or to processing if it is still to be shipped. "
            "If it is not wanted, cancel it."
        )
        return sentences(go_ahead, IS_SHARED)

    @classmethod
    def _fingerprint(cls, purchase: Purchase) -> str:
        """A choice lapses when the stock runs out. One that was made in spite of that stands if stock comes in."""
        usual = f"{purchase.order.status} {purchase.total} {purchase.balance.shown}"
        sold_out = f"{usual} sold_out"
        was_warned = purchase.facts.cases.get((cls.name, "")) == (sold_out, REINSTATE.name)
        return sold_out if purchase.facts.shortage or was_warned else usual


class _Reinstatable(_SetAside):
    advice = say("Reinstate the order, or refund the payment.")
    choices = (REINSTATE, COMBINE)
    about_the_sum = True

    @classmethod
    def _advice(cls, purchase: Purchase) -> Text:
        return sentences(_stock_warning(purchase), _advice_on_reinstating(purchase))

    @classmethod
    def remember(cls, purchase: Purchase, problem: Problem, memory: Memory) -> Memory:
        """Reinstating may take two writes, and the case closes after the first."""
        if (problem.kind, problem.key) not in purchase.facts.cases:
            return memory
        chosen = purchase.choice_on(problem) == REINSTATE.name
        return replace(memory, approved=memory.approving(f"pay:{problem.payment}", chosen))


class PaidAfterCancel(_Reinstatable):
    name = "paid_after_cancel"
    title = say("Money for a cancelled order")
    positions = (Position.CANCELLED,)


class NotApplied(_Reinstatable):
    name = "not_applied"
    title = say("Paid, but someone set the order aside")
    positions = (Position.ON_HOLD, Position.REOPENED)


class PaidButNotPlaced(_SetAside):
    name = "paid_but_not_placed"
    title = say("Money for a draft, a trashed order or a custom status")
    advice = say(
        "In wp-admin, set it to completed if it has been shipped, or to processing if it is still to be shipped. "
        "If it is not wanted, refund the payment at the gateway."
    )
    positions = (Position.ELSEWHERE,)


def _has_unused_money(purchase: Purchase) -> bool:
    order, balance = purchase.order, purchase.balance
    if order.paid or purchase.position in UNPAID or not balance.net or balance.disputed or purchase.waits_for_money:
        return False
    is_used = (combination := purchase.facts.combination) and (combination.standing or not purchase.spare)
    if purchase.shares_its_money and order.status in CALLED_OFF and is_used:
        return False  # its money pays for the others
    return not (purchase.is_deposit or _tidied_away(order) or reinstatement.applies(purchase))


def _tidied_away(order: Order) -> bool:
    """It went to the trash after it had been seen to."""
    unshipped = (
        order.trashed_from in STANDARD - {"completed", "refunded"} if order.trashed_from else not order.completed_at
    )
    return order.status == "trash" and order.paid_at is not None and not unshipped


def _once_staff_are_done(purchase: Purchase) -> float:
    if not purchase.order.paid_at:
        return purchase.balance.changed_at + purchase.grace
    if purchase.position is Position.REOPENED:
        return after_staff(purchase, purchase.order.modified_at, _TIME_TO_EDIT)
    return after_staff(purchase, purchase.order.modified_at)


def _stock_warning(purchase: Purchase) -> str:
    if not purchase.facts.shortage:
        return ""
    return say(
        "Check the stock first: {cause}. Reinstating takes the items even if that brings the stock below zero.",
        cause=purchase.facts.shortage,
    )


def _advice_on_reinstating(purchase: Purchase) -> Text:
    order = purchase.order
    if purchase.shares_its_money and not order.may_have_gone_out:
        step = say("Reinstate the order when it is to be shipped. If it is not wanted, cancel it.")
        return sentences(transitions.shortfall(purchase), step, IS_SHARED)
    if order.refunds and order.status == "cancelled":
        return say(
            "The store shows {amount} as refunded already. If the buyer has had all that is theirs, dismiss this. "
            "If not, refund only what is still owed.",
            amount=show(order.refunded, order.currency),
        )
    if purchase.position is Position.REOPENED and purchase.memory.paid_for not in (None, purchase.whole.total):
        return say(
            "Its total has changed since it was paid. If staff reopened it to collect more, wait for that payment. "
            "Otherwise reinstate the order, or refund the payment."
        )
    if order.may_have_gone_out:
        return say(
            "It was completed before. If the goods have gone, set it to completed again. If they came back, refund it."
        )
    return sentences(transitions.shortfall(purchase), _Reinstatable.advice)


class StillOnHold(Kind):
    name = "still_on_hold"
    title = say("On hold with nothing left to wait for")
    advice = say("Release it, if you agree.")
    choices = (RELEASE,)
    about_the_sum = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        if not purchase.held_for_nothing or purchase.releases_itself:
            return
        order, end = purchase.order, transitions.end_of_hold(purchase)
        lost, last = purchase.balance.line.lost, order.changes[-1] if order.changes else None
        wait = after_staff(purchase, max(end.at, order.modified_at)) if lost else end.at + purchase.grace
        held_by = last.name if last and last.by == "person" else ""
        ask_first = say("{person} put it on hold, so ask them first.", person=held_by) if held_by else ""
        text = sentences(end.reason, say("The order is still on hold."), ask_first)
        yield cls.about(end.payment, text, fingerprint=end.key, at=end.at, not_before=wait)
