"""An order counts on money that is not there."""

from collections.abc import Iterator

from sidecar.cases.choices import COMBINE
from sidecar.cases.kind import TIME_FOR_STAFF, Kind
from sidecar.rules.money import show
from sidecar.rules.payment import State
from sidecar.rules.problem import Problem
from sidecar.rules.purchase import Position, Purchase
from sidecar.wording import say


class NoMoney(Kind):
    name = "no_money"
    title = say("Marked paid with no money")
    advice = say("Do not ship until you have found the money.")
    choices = (COMBINE,)
    stops_parcel = stops_parcel_at_once = takes_a_payment = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        order, facts, gateway = purchase.order, purchase.facts, purchase.unchecked_gateway
        if not (gateway and purchase.can_rule_out_money(gateway)):
            return
        at, owed = order.paid_at or order.modified_at, order.total - order.refunded
        yield cls.problem(
            say(
                "The order is marked paid by {gateway}, but {gateway} has no payment of {amount} for it.",
                gateway=facts.plugin_meta[gateway].title,
                amount=show(owed, order.currency),
            ),
            amount=owed,
            currency=order.currency,
            payment=facts.payments[-1].key if facts.payments else "",
            at=at,
            not_before=at + facts.policy.grace,
            advice=say("Find the money, or ask the buyer to pay.") if order.may_have_gone_out else "",
        )


class HeldWithoutPayment(Kind):
    name = "held_without_payment"
    title = say("On hold for a payment that has ended")
    advice = say("Ask the buyer to pay, or cancel the order to free its stock.")
    stops_parcel = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        balance, held_by_us = purchase.balance, any(hold.placed_by == "sidecar" for hold in purchase.active_holds)
        if held_by_us and not (purchase.facts.payments or purchase.order.paid):
            yield cls.problem(say("The order is on hold for a payment that is not its own."), at=purchase.facts.now)
        # A dispute's end can bring back no money that was refunded.
        may_return = balance.disputed and any(payment.refunded < payment.amount for payment in balance.kept)
        if purchase.position is Position.AWAITING and not (balance.promised or balance.net or may_return):
            yield from cls._given_back(purchase) if balance.kept else cls._never_came(purchase)

    @classmethod
    def _given_back(cls, purchase: Purchase) -> Iterator[Problem]:
        balance = purchase.balance
        at = max((r.changed_at for p in balance.kept for r in p.refunds), default=balance.changed_at)
        text = say(
            "{payment} was given back, but the order is still on hold and keeps its stock.", payment=balance.label
        )
        yield cls.about(balance.kept[0], text, key="refunded", at=at, not_before=at + purchase.grace)

    @classmethod
    def _never_came(cls, purchase: Purchase) -> Iterator[Problem]:
        done = purchase.facts.done
        for payment in purchase.failed_payments:
            if done.get(key := f"fail:{payment.key}"):
                text = say(
                    "{payment} failed for good. The order is on hold again and keeps its stock.", payment=payment.label
                )
                yield cls.about(payment, text, key=key, amount=payment.amount)
        for payment in () if purchase.unlinked_money else purchase.facts.payments:
            held_for_it = purchase.order.transaction_id in payment.ids or done.get(f"await:{payment.key}")
            if held_for_it and payment.state is not State.FAILED:
                text = say(
                    "{payment} has not gone through, but the order is on hold for it and keeps its stock.",
                    payment=payment.label,
                )
                yield cls.about(payment, text, key=payment.key, not_before=payment.changed_at + TIME_FOR_STAFF)
