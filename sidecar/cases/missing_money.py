"""An order counts on money that is not there."""

from collections.abc import Iterator

from msgspec.structs import replace

from sidecar.cases.choices import COMBINE, Choice
from sidecar.cases.kind import TIME_FOR_STAFF, Kind
from sidecar.rules.facts import Memory
from sidecar.rules.money import show
from sidecar.rules.order import status_name
from sidecar.rules.payment import State
from sidecar.rules.problem import Problem
from sidecar.rules.purchase import Position, Purchase
from sidecar.wording import listing, say, sentences

PAID_ELSEWHERE = Choice("paid_elsewhere", say("It was paid another way"), changes_order=False)


def _lost_payments(purchase: Purchase) -> tuple[str, ...]:
    """Those that the order has lost, for as long as the store counts on money for it."""
    order = purchase.order
    counts_on_money = order.paid and order.status != "refunded" and order.total > order.refunded
    return purchase.lost_payments if counts_on_money and not purchase.payer else ()


class PaymentGone(Kind):
    name = "payment_gone"
    title = say("The order went ahead on money that is not its own")
    advice = say(
        "Do not ship it, and stop its parcel if that is being packed. If the buyer has paid, attach their payment or "
        "say that it was paid another way. If not, cancel the order, or ask the buyer to pay."
    )
    choices = (PAID_ELSEWHERE, COMBINE)
    stops_parcel = stops_parcel_at_once = takes_a_payment = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        # A payment that may still be this order's has a case of its own.
        if set(lost := _lost_payments(purchase)) <= {payment.key for payment in purchase.unlinked_money}:
            return
        order, balance, facts = purchase.order, purchase.balance, purchase.facts
        owed = -balance.difference if balance.kept else order.total - order.refunded
        if labels := [payment.label for payment in facts.detached if payment.key in lost]:
            cause = say("The order counted on {payment}, which a person has detached from it.", payment=listing(labels))
        else:
            cause = say("The order counted on a payment that no longer belongs to it.")
        state = say(
            'It still has the status "{status}", and no payment is known for {amount} of it.',
            status=status_name(order.status),
            amount=show(owed, order.currency),
        )
        gone_out = say(
            "Its goods may have gone out. If the buyer has paid, attach their payment or say that it was paid another "
            "way. If not, ask the buyer to pay or to send the goods back."
        )
        yield cls.problem(
            sentences(cause, state),
            fingerprint=" ".join(lost),
            amount=owed,
            currency=order.currency,
            at=facts.now,
            advice=gone_out if order.may_have_gone_out else "",
        )

    @classmethod
    def remember(cls, purchase: Purchase, problem: Problem, memory: Memory) -> Memory:
        if purchase.choice_on(problem) != PAID_ELSEWHERE.name:
            return memory
        lost = _lost_payments(purchase)
        verified = tuple(key for key in memory.verified if key not in lost)
        return replace(memory, verified=verified, approved=memory.approving(PAID_ELSEWHERE.name, True))


class NoMoney(Kind):
    name = "no_money"
    title = say("Marked paid with no money")
    advice = say(
        "Do not ship it yet. Look for the buyer's payment at the gateway, and attach it to this order. If another "
        "order paid for this one, combine the two. If it was paid another way, change its payment method in wp-admin."
        " If nobody paid, cancel the order."
    )
    choices = (COMBINE,)
    stops_parcel = stops_parcel_at_once = takes_a_payment = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        order, facts, gateway = purchase.order, purchase.facts, purchase.unchecked_gateway
        if not (gateway and purchase.can_rule_out_money(gateway)):
            return
        if _lost_payments(purchase) or PAID_ELSEWHERE.name in purchase.memory.approved:
            return  # it has that case, or a person has answered it
        at, owed = order.paid_at or order.modified_at, order.total - order.refunded
        last, shown = facts.payments[-1] if facts.payments else None, show(owed, order.currency)
        if last and last.is_debit and last.state is State.FAILED:
            text = say(
                "The debit was returned, and the buyer still owes it: {amount} of {payment}.",
                amount=shown,
                payment=last.label,
            )
            once_gone = say(
                "Ask the buyer to pay, and attach that payment to this order. Record no refund. "
                "To write it off, dismiss this."
            )
        else:
            text = say(
                "The order is marked paid by {gateway}, but {gateway} has no payment of {amount} for it.",
                gateway=facts.plugin_meta[gateway].title,
                amount=shown,
            )
            once_gone = say("Find the money, or ask the buyer to pay.")
        yield cls.problem(
            text,
            amount=owed,
            currency=order.currency,
            payment=last.key if last else "",
            at=at,
            not_before=at + facts.policy.grace,
            advice=once_gone if order.may_have_gone_out else "",
        )


class HeldWithoutPayment(Kind):
    name = "held_without_payment"
    title = say("On hold for a payment that has ended")
    advice = say("Set the order to Pending payment and ask the buyer to pay, or cancel it to free its stock.")
    stops_parcel = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        balance = purchase.balance
        yield from () if balance.kept or balance.promised else cls._not_its_own(purchase)
        yield from cls._debt_has_ended(purchase)
        # A dispute's end can bring back no money that was refunded.
        may_return = balance.disputed and any(payment.refunded < payment.amount for payment in balance.kept)
        if purchase.position is Position.AWAITING and not (balance.promised or balance.net or may_return):
            yield from cls._given_back(purchase) if balance.kept else cls._never_came(purchase)

    @classmethod
    def _not_its_own(cls, purchase: Purchase) -> Iterator[Problem]:
        own = {payment.key for payment in purchase.facts.payments}
        held_for_another = any(h.placed_by == "sidecar" and h.payment not in own for h in purchase.active_holds)
        if held_for_another and not (purchase.unchecked_gateway or _lost_payments(purchase)):
            was_paid = say("It was marked paid before that. If it was paid another way, give it its earlier status.")
            yield cls.problem(
                say("The order is on hold for a payment that is not its own."),
                at=purchase.facts.now,
                advice=was_paid if purchase.order.paid else "",
            )

    @classmethod
    def _debt_has_ended(cls, purchase: Purchase) -> Iterator[Problem]:
        """Ending the debt of a returned debit changes nothing in the store, so its hold stays."""
        balance, repaid = purchase.balance, purchase.memory.repaid
        ended = [p for p in balance.kept if any(d.state == "lost" and d.id in repaid for d in p.disputes)]
        if ended and purchase.position is Position.HELD and purchase.active_holds and not balance.net:
            text = say(
                "{payment} was returned and is no longer owed, but the order is still on hold.", payment=ended[0].label
            )
            advice = say(
                "If the buyer has paid another way, give the order its earlier status in wp-admin. If not, cancel it."
            )
            if purchase.order.may_have_gone_out:  # cancelling it would put its goods back in stock
                advice = say("Its goods may have gone out, so give the order its earlier status in wp-admin.")
            yield cls.about(ended[0], text, key="debt ended", advice=advice)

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
