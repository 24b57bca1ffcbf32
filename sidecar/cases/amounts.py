"""An order has money, and it is too little or too much."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from sidecar.cases.choices import CONFIRM, Choice
from sidecar.cases.kind import Closing, Kind
from sidecar.rules import holds, transitions
from sidecar.rules.facts import Hold, HoldState, Memory
from sidecar.rules.holds import SHORT
from sidecar.rules.money import show, show_sum, total
from sidecar.rules.order import OFFLINE_METHODS, status_name
from sidecar.rules.payment import Payment, State
from sidecar.rules.problem import Problem
from sidecar.rules.purchase import UNPAID, Position, Purchase
from sidecar.wording import NOTHING, Text, listing, say, sentences

ACCEPT = Choice(
    "accept",
    say("Accept the amount"),
    say("Accepting treats the order as paid in full, so it can ship."),
    needs_money=True,
)


class WrongAmount(Kind):
    name = "wrong_amount"
    title = say("Wrong amount or currency")
    advice = say("Accept the amount, collect the rest, or refund the payment.")
    choices = (ACCEPT,)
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
            yield cls.about(balance.kept[0], text, fingerprint=f"{purchase.total}", amount=never_paid, advice=advice)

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
        return replace(memory, verified=balance.keys) if lifted or chosen else memory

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
        return say("Accept the amount, or refund the payment and ask for it in the order's currency.")
    if (too_much := balance.net - order.total) > 0:
        return say(
            "Refund the {amount} that was paid too much, at the gateway and not in wp-admin. Or accept the amount.",
            amount=show(too_much, order.currency),
        )
    if balance.difference > 0:  # a gateway's plugin records any refund on the order, that of a surplus too
        return say(
            "The surplus has gone back, so send no more. In wp-admin, take {amount} off the order's refund records.",
            amount=gap,
        )
    if order.may_have_gone_out:
        return say("Collect the missing {amount}, or accept the amount.", amount=gap)
    return say("Collect the missing {amount}, or accept the amount, or refund it.", amount=gap)


def _surplus(purchase: Purchase) -> list[Payment]:
    return [payment for payment in purchase.balance.surplus if payment.net_amount]


def _is_for_cash_or_a_transfer(purchase: Purchase) -> bool:
    return not purchase.balance.kept and purchase.order.method in OFFLINE_METHODS


def _last_paid_at(purchase: Purchase) -> float:
    return max(payment.changed_at for payment in purchase.balance.surplus)


class PaidTwice(Kind):
    name = "paid_twice"
    title = say("Paid twice")
    advice = say("Refund the surplus payment at the gateway, not in wp-admin.")
    may_refund = unwanted_money = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        if not (surplus := _surplus(purchase)) or _is_for_cash_or_a_transfer(purchase):
            return
        first, at, amount = surplus[0], _last_paid_at(purchase), _to_give_back(purchase, surplus)
        disputed = any(payment.disputed for payment in (*purchase.balance.kept, *surplus))
        yield cls.about(
            first,
            cls._text(purchase, surplus, disputed=disputed),
            fingerprint=" ".join(payment.key for payment in surplus) + " disputed" * disputed,
            amount=amount,
            at=at,
            # A smaller second payment may be an upsell whose line is about to be added.
            not_before=0 if first.amount == purchase.order.total else at + purchase.grace,
            advice=cls._advice(surplus, amount),
        )

    @staticmethod
    def _text(purchase: Purchase, surplus: list[Payment], *, disputed: bool) -> Text:
        order, balance, first = purchase.order, purchase.balance, surplus[0]
        again = listing(payment.label for payment in surplus)
        if balance.kept:
            said = [say("The order was paid by {first}, and again by {again}.", first=balance.net_label, again=again)]
        else:
            said = [
                say(
                    'The order was paid by the method "{method}", and again by {again}.',
                    method=order.method,
                    again=again,
                )
            ]
        plugin_finds_the_order = first.claim.by_plugin and first.claim.order_id
        warning = purchase.meta(first).surplus_warning if plugin_finds_the_order and not disputed else ""
        is_left_misnamed = purchase.misnamed and purchase.is_history(_last_paid_at(purchase))
        command = f"woo-sidecar reconcile --order id:{order.id}"
        first_step = say("First run `{command}`, or a refund will count against it.", command=command)
        return sentences(*said, warning, first_step if is_left_misnamed else "")

    @staticmethod
    def _advice(surplus: list[Payment], amount: Decimal) -> Text:
        if any(payment.currency != surplus[0].currency for payment in surplus):
            shown = show_sum((payment.net_amount, payment.currency) for payment in surplus)
        else:
            shown = show(amount, surplus[0].currency)
        which = listing(payment.name for payment in surplus)
        return say("Refund {amount} of {payment} at the gateway, not in wp-admin.", amount=shown, payment=which)


def _to_give_back(purchase: Purchase, surplus: list[Payment]) -> Decimal:
    """What an edit has added to the order since, or a dispute has taken from it, is owed and so is no surplus."""
    balance, currency = purchase.balance, surplus[0].currency
    amount = total(payment.net_amount for payment in surplus if payment.currency == currency)
    if balance.other_currency or currency != purchase.order.currency:
        return amount
    lost = (o.part for o in balance.refunds.unbooked if o.payment in balance.kept and o.part.state == "lost")
    owed = balance.line.due + total(part.amount for part in lost) - total(payment.amount for payment in balance.kept)
    return amount - owed if 0 < owed < amount else amount


class PaidOfflineToo(Kind):
    name = "paid_offline_too"
    title = say("Paid online, on an order for cash or a transfer")
    advice = say(
        "If the cash or the transfer has come too, refund one of them. If not, confirm this and collect nothing more."
    )
    choices = (CONFIRM,)
    may_refund = unwanted_money = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        if (surplus := _surplus(purchase)) and _is_for_cash_or_a_transfer(purchase):
            text = say(
                'The order is to be paid by the method "{method}", and has also been paid by {payment}.',
                method=purchase.order.method,
                payment=listing(payment.label for payment in surplus),
            )
            fingerprint = " ".join(payment.key for payment in surplus)
            yield cls.about(surplus[0], text, fingerprint=fingerprint, at=_last_paid_at(purchase))

    @classmethod
    def remember(cls, purchase: Purchase, problem: Problem, memory: Memory) -> Memory:
        return replace(memory, verified=(problem.payment,)) if purchase.choice_on(problem) == CONFIRM.name else memory
