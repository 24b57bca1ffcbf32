"""An order has money, and it is not the order's total."""

from collections.abc import Iterator

from msgspec.structs import replace

from sidecar.cases.choices import ACCEPT, COMBINE
from sidecar.cases.disputes import about_sub_orders
from sidecar.cases.kind import Closing, Kind
from sidecar.rules import holds, transitions
from sidecar.rules.facts import Hold, HoldState, Memory
from sidecar.rules.holds import SHORT
from sidecar.rules.money import show
from sidecar.rules.order import status_name
from sidecar.rules.payment import State
from sidecar.rules.problem import Problem
from sidecar.rules.purchase import UNPAID, Position, Purchase
from sidecar.wording import NOTHING, Text, english, listing, say, sentences

IS_SHARED = say("Do not refund the whole payment, since it pays for another order too.")


class WrongAmount(Kind):
    name = "wrong_amount"
    title = say("Wrong amount or currency")
    advice = say("Accept the amount, collect the rest, or refund the payment.")
    choices = (ACCEPT, COMBINE)
    stops_parcel = about_the_sum = may_refund = unwanted_money = takes_a_payment = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        yield from cls._paid_wrongly(purchase)
        yield from cls._short_and_lost(purchase)
        yield from cls._will_be_short(purchase)

    @classmethod
    def _paid_wrongly(cls, purchase: Purchase) -> Iterator[Problem]:
        if not purchase.wrong_amount:
            return
        balance = purchase.balance
        text = sentences(transitions.paid_with(purchase), _what_is_unsure(purchase))
        fingerprint, at = f"{purchase.total} {balance.shown}", balance.changed_at
        if (hold := purchase.hold(SHORT)) and hold.state is HoldState.UNDONE:
            text = sentences(text, _who_ended(purchase, hold), say("Do not ship it until you accept the amount."))
            fingerprint += " lifted"
        yield cls.about(
            balance.kept[0],
            text,
            fingerprint=fingerprint,
            at=at,
            not_before=0 if purchase.order.paid else at + purchase.grace,
            difference=None if balance.other_currency else balance.difference,
            advice=_advice_on_the_amount(purchase),
        )

    @classmethod
    def _short_and_lost(cls, purchase: Purchase) -> Iterator[Problem]:
        """A lost dispute has its own case, but that accounts only for what had been paid."""
        balance, line = purchase.balance, purchase.balance.line
        all_lost = balance.kept and line.lost and not (balance.net or balance.other_currency) and balance.difference < 0
        never_paid = line.due - line.captured - line.shared
        if purchase.order.paid and all_lost and never_paid > 0 and not (balance.covered or purchase.is_deposit):
            text = say(
                "The order's total is {total}, but only {payment} was ever paid.",
                total=purchase.total,
                payment=balance.label,
            )
            advice = say("What was paid has been lost in a dispute. Ask the buyer to pay, or cancel the order.")
            fingerprint = english(purchase.total)
            yield cls.about(balance.kept[0], text, fingerprint=fingerprint, amount=never_paid, advice=advice)

    @classmethod
    def _will_be_short(cls, purchase: Purchase) -> Iterator[Problem]:
        """Staff often trim an authorised order before they capture it, so only a shortfall is a problem yet."""
        balance = purchase.balance
        if not (purchase.waits_for_money and purchase.position in UNPAID) or balance.rest_is_coming:
            return
        if (gap := balance.difference + balance.line.promised) >= 0:
            return
        payment, due = transitions.awaited(purchase), purchase.total
        if payment.state is State.AUTHORISED:
            text = say(
                "The order's total is {total}, but {payment} is all that is authorised, and not yet captured.",
                total=due,
                payment=payment.label,
            )
        else:
            text = say(
                "The order's total is {total}, but {payment} is all that is under way.",
                total=due,
                payment=payment.label,
            )
        yield cls.about(
            payment,
            text,
            fingerprint=f"{due} {show(payment.amount, payment.currency)}",
            amount=payment.amount,
            difference=gap if payment.currency == purchase.order.currency else None,
            not_before=payment.changed_at + purchase.grace,
            advice=_advice_on_the_amount(purchase)
            if purchase.wrong_amount
            else say("The money is not in yet. Correct the order's total, or ask the buyer for the rest."),
        )

    @classmethod
    def remember(cls, purchase: Purchase, problem: Problem, memory: Memory) -> Memory:
        balance, hold = purchase.balance, purchase.hold(SHORT)
        if not purchase.order.paid or purchase.position is Position.HELD:
            return memory  # accepting takes a write
        # A manager who lifts the hold, with the case's note before them, accepts the amount too.
        told = hold and (hold.placed_by == "sidecar" or (problem.kind, problem.key) in purchase.facts.cases)
        lifted = told and hold and hold.state is HoldState.LIFTED
        chosen = purchase.choice_on(problem) == ACCEPT.name and (balance.stands or not balance.net)
        return replace(memory, verified=balance.keys, paid_for=purchase.whole.total) if lifted or chosen else memory

    @classmethod
    def ending(cls, closing: Closing) -> Text:
        order = closing.facts and closing.facts.order
        for hold in closing.decision.holds if closing.decision else ():
            if order and hold.key == SHORT and hold.state is HoldState.LIFTED and (end := holds.end_of(hold, order)):
                return say("{manager} took the order off hold, and so accepted the amount.", manager=end.name)
        return super().ending(closing)


def _what_is_unsure(purchase: Purchase) -> Text:
    if rest := purchase.unconfirmed_rest:
        return say("{payment} may be for it too.", payment=listing(payment.label for payment in rest))
    if purchase.mismatch:
        return NOTHING
    unknown = say("The sidecar cannot tell whether the order was edited after it was paid.")
    return sentences(purchase.balance.sentence, unknown)


def _who_ended(purchase: Purchase, hold: Hold) -> Text:
    """For a hold that has gone though no manager is known to have lifted it."""
    ending = holds.end_of(hold, purchase.order)
    if ending and ending.manager:
        return say(
            "{manager} set the order to {status}, which does not say that it may be shipped.",
            manager=ending.name,
            status=status_name(ending.to),
        )
    if ending and ending.by == "person":
        return say("{person} took the order off hold, but may not manage the shop.", person=ending.name)
    if ending and ending.by == "gateway":
        return say("A payment plugin took the order off hold.")
    return say("The order is no longer on hold, and nothing shows that a manager decided that.")


def _advice_on_the_amount(purchase: Purchase) -> Text:
    order, balance = purchase.order, purchase.balance
    gap = show(abs(balance.difference), order.currency)
    if purchase.unconfirmed_rest:
        return say("First see to that payment's case: confirm it if it is this order's, and dismiss it if not.")
    if balance.other_currency:
        return say(
            "Accept the amount. Or refund the payment, set the order to Pending payment, "
            "and ask the buyer to pay in the order's currency."
        )
    if balance.difference > 0 or balance.net > purchase.whole.total:
        return advice_on_too_much(purchase)
    # The order's own pay link would charge the whole total again.
    collect = say(
        "Collect the missing {amount} with a payment link from the gateway's dashboard, and attach that payment to "
        "this order. Or accept the amount.",
        amount=gap,
    )
    if order.may_have_gone_out:
        return collect
    if purchase.shares_its_money:
        return sentences(collect, say("Or cancel the order."), IS_SHARED)
    vendors = about_sub_orders(purchase)
    keep_back = sentences(say("Keep the parcel back."), vendors) if vendors else ""
    return sentences(collect, say("Or refund the payment, and cancel the order."), keep_back)


def advice_on_too_much(purchase: Purchase) -> Text:
    balance, currency = purchase.balance, purchase.order.currency
    if (too_much := balance.net - purchase.whole.total) <= 0:
        # A gateway's plugin records any refund on the order, that of a surplus too.
        amount = show(balance.difference, currency)
        if any(record.amount == balance.difference for record in purchase.order.refunds):
            mend = say("In wp-admin, delete the order's refund record of {amount}.", amount=amount)
        else:
            mend = say("In wp-admin, take {amount} off the order's refund records.", amount=amount)
        return sentences(say("The extra money has gone back, so send no more."), mend)
    return say(
        "If the rest pays for another order, combine the two. If the buyer is owed nothing, accept the amount. "
        "Otherwise refund the {amount} that was paid too much, at the gateway and not in wp-admin. "
        "If the gateway's plugin then records that refund on the order, delete the record.",
        amount=show(too_much, currency),
    )
