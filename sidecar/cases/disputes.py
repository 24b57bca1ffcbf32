"""Money that has come, and that the buyer's bank or the gateway puts in doubt."""

from collections.abc import Iterator
from datetime import tzinfo

from msgspec.structs import replace

from sidecar.cases.kind import Closing, Kind, Stray
from sidecar.rules import times
from sidecar.rules.facts import Facts, HoldState
from sidecar.rules.money import show
from sidecar.rules.payment import Dispute, Payment
from sidecar.rules.problem import Problem
from sidecar.rules.purchase import UNPAID, Purchase
from sidecar.wording import NOTHING, Text, listing, say, sentences

_LONG_REVIEW = 86400


class OpenDispute(Kind):
    name = "dispute"
    title = say("Dispute")
    advice = say("Answer it at the gateway before the deadline, and keep the parcel back.")
    stops_parcel = reminds_of_deadline = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        for payment in purchase.facts.payments:
            for problem in cls._on(payment, purchase.facts.policy.zone):
                yield replace(problem, advice=sentences(problem.advice, _about_the_parcel(purchase, problem)))

    @classmethod
    def find_on_stray(cls, stray: Stray) -> Iterator[Problem]:
        return cls._on(stray.payment, stray.zone)

    @classmethod
    def find_on_deleted_order(cls, facts: Facts) -> Iterator[Problem]:
        return (problem for payment in facts.payments for problem in cls._on(payment, facts.policy.zone))

    @classmethod
    def _on(cls, payment: Payment, zone: tzinfo) -> Iterator[Problem]:
        """A new deadline is a new round, and a new case."""
        for dispute in (dispute for dispute in payment.disputes if dispute.state == "open"):
            due, amount = dispute.respond_by, show(dispute.amount, payment.currency)
            text = say("The buyer disputes {amount} of {payment}.", amount=amount, payment=payment.label)
            if due and not dispute.answered:
                text = sentences(text, say("The deadline to answer is {time}.", time=times.moment(due, zone)))
            yield cls.about(
                payment,
                text,
                key=dispute.round,
                fingerprint=str(int(due or 0)),
                amount=dispute.amount,
                deadline=None if dispute.answered else due,
                advice=say("Wait for the outcome.") if dispute.answered else say("Answer it at the gateway in time."),
                at=dispute.changed_at,
            )

    @classmethod
    def ending(cls, closing: Closing) -> Text:
        payment = closing.payment
        dispute = next((d for d in payment.disputes if d.round == closing.key), None) if payment else None
        if dispute and dispute.state == "won":
            return say("The dispute ended in your favour.")
        if payment and dispute and dispute.state == "lost":
            amount = show(dispute.amount, payment.currency)
            return say("The dispute was lost, and {amount} went back to the buyer.", amount=amount)
        return super().ending(closing)


class RepaidTwice(Kind):
    name = "repaid_twice"
    title = say("Refunded, and lost in a dispute too")
    advice = say("Show the gateway the refund and ask for the money back, or ask the buyer to return it.")

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        for payment in (payment for payment in purchase.facts.payments if payment.repaid_twice):
            last = max(payment.disputes, key=lambda dispute: (dispute.state == "lost", dispute.changed_at))
            text = say(
                "{amount} of {payment} was both refunded and lost in a dispute.",
                amount=show(payment.repaid_twice, payment.currency),
                payment=payment.label,
            )
            yield cls.about(payment, text, key=payment.key, amount=payment.repaid_twice, at=last.changed_at)


class DisputeLost(Kind):
    name = "dispute_lost"
    title = say("Dispute lost")
    advice = say("Record the loss as a manual refund in wp-admin, or cancel the order.")
    stops_parcel = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        for payment, lost in unrecorded_losses(purchase):
            text, advice = cls._text(payment, lost), cls._advice(purchase, payment, lost)
            yield cls.about(payment, text, key=lost.round, amount=lost.amount, at=lost.changed_at, advice=advice)

    @staticmethod
    def _text(payment: Payment, lost: Dispute) -> Text:
        amount, label = show(lost.amount, payment.currency), payment.label
        if lost.provisional:
            return say(
                "{amount} of {payment} was charged back. {gateway} may let you contest that.",
                amount=amount,
                payment=label,
                gateway=payment.title,
            )
        return say(
            "The dispute on {payment} was lost, and {amount} went back to the buyer.", payment=label, amount=amount
        )

    @staticmethod
    def _advice(purchase: Purchase, payment: Payment, lost: Dispute) -> Text:
        order, balance = purchase.order, purchase.balance
        if payment.currency != order.currency or not order.paid_at:
            return say("Ask the buyer to pay, or cancel the order. Send no money back: the buyer has had it.")
        if any(extra.net_amount >= lost.amount and extra.currency == payment.currency for extra in balance.surplus):
            return say(
                "Record nothing: another payment covers the loss. Refund only what the case about that payment says."
            )
        amount = show(min(lost.amount or order.total, order.total - order.refunded), payment.currency)
        if balance.net or order.may_have_gone_out:
            return say('In wp-admin, record {amount} with "Refund manually", which moves no money.', amount=amount)
        return say(
            'In wp-admin, record {amount} with "Refund manually", which moves no money, or cancel the order.',
            amount=amount,
        )


def unrecorded_losses(purchase: Purchase) -> Iterator[tuple[Payment, Dispute]]:
    order, balance = purchase.order, purchase.balance
    for payment in (payment for payment in purchase.facts.payments if payment.lost):
        still_paid = payment in balance.surplus and balance.exact and balance.stands
        recorded = order.refunded >= order.total and balance.difference >= 0
        if not (still_paid or recorded or payment.refunded == payment.amount or order.status == "cancelled"):
            yield from ((payment, d) for d in payment.disputes if balance.is_unrecorded_loss(payment, d))


class Review(Kind):
    name = "review"
    title = say("Fraud review")
    advice = say("Approve or refund the payment at the gateway.")
    stops_parcel = may_refund = is_reminder = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        for problem in cls._open(purchase):
            yield replace(problem, advice=sentences(cls.advice, _about_the_parcel(purchase, problem)))

    @classmethod
    def _open(cls, purchase: Purchase) -> Iterator[Problem]:
        balance = purchase.balance
        for payment in (payment for payment in balance.kept if payment.review == "open"):
            if purchase.order.paid:
                yield cls.about(payment, say("{payment} is in fraud review.", payment=payment.label), key=payment.key)
            elif purchase.position in UNPAID and purchase.paid_in_full and not balance.disputed:
                text = say("{payment} is still in fraud review, and the order waits for it.", payment=balance.label)
                yield cls.about(payment, text, key=payment.key, not_before=payment.changed_at + _LONG_REVIEW)

    @classmethod
    def ending(cls, closing: Closing) -> Text:
        has_ended = closing.payment and closing.payment.review != "open"
        return super().ending(closing) or (say("The fraud review has ended.") if has_ended else NOTHING)


class FraudWarning(Kind):
    name = "fraud_warning"
    title = say("Early fraud warning")
    advice = say(
        "Look at the order and the payment. If it is fraud, stop anything that has not shipped, and refund it in full "
        "at the gateway unless it is disputed by then. If the buyer is genuine, dismiss this."
    )
    may_refund = dismissing_answers = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        return (problem for payment in purchase.facts.payments for problem in cls._on(payment))

    @classmethod
    def find_on_stray(cls, stray: Stray) -> Iterator[Problem]:
        return cls._on(stray.payment)

    @classmethod
    def _on(cls, payment: Payment) -> Iterator[Problem]:
        """It needs a person only while a refund can still prevent the dispute."""
        if payment.fraud_warned_at and payment.at_stake and not payment.disputes:
            text = say(
                "The card's issuer reports that {payment} may be fraud. It is not disputed so far.",
                payment=payment.label,
            )
            yield cls.about(payment, text, key=payment.key, at=payment.fraud_warned_at)


class CompletedByPlugin(Kind):
    """A gateway's plugin may complete any order whose dispute has ended, and a packer skips completed orders."""

    name = "completed_by_plugin"
    title = say("Completed, but perhaps never shipped")
    advice = say(
        "If the goods have not gone out, set the order back to Processing in wp-admin. If they have, dismiss this."
    )

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        order, changes = purchase.order, purchase.order.changes
        if order.status != "completed" or not changes or purchase.facts.policy.has_courier:
            return
        disputed = [payment for payment in purchase.own_kept if payment.disputes]
        *earlier, last = changes
        was_to_be_packed = any("processing" in (step.was, step.to) for step in earlier) or last.was == "processing"
        completed_before = any("completed" in (step.was, step.to) for step in earlier)
        if disputed and purchase.ships and last.by == "gateway" and was_to_be_packed and not completed_before:
            payment = disputed[0]
            text = say(
                "The {gateway} plugin marked the order completed after a dispute. It may not have been shipped.",
                gateway=payment.title,
            )
            yield cls.about(payment, text, at=max(dispute.changed_at for dispute in payment.disputes))


def _about_the_parcel(purchase: Purchase, problem: Problem) -> Text:
    order, hold = purchase.order, purchase.hold(problem.key) or purchase.hold(f"review:{problem.key}")
    to_ship = order.status in ("processing", "on-hold") and not order.may_have_gone_out
    decided = hold and hold.state is HoldState.LIFTED
    if not to_ship or decided or problem.payment not in purchase.balance.keys:
        return NOTHING
    # A marketplace's vendors ship from their own sub-orders, and a hold on the parent may not reach those.
    family = purchase.facts.family
    parts = family.sub_orders if family and family.parent.order.id == order.id else ()
    going = listing(f"#{part.order.number}" for part in parts if part.order.status == "processing")
    vendors = say("Tell whoever ships its sub-orders too: {numbers}.", numbers=going) if going else ""
    return sentences(say("Keep the parcel back."), vendors)
