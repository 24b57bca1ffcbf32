"""Money that has come, and that the buyer's bank or the gateway puts in doubt."""

from collections.abc import Iterator
from datetime import tzinfo

from msgspec.structs import replace

from sidecar.cases import dispute_words
from sidecar.cases.choices import Choice
from sidecar.cases.kind import Closing, Kind, Stray
from sidecar.rules.facts import Facts, HoldState, Memory
from sidecar.rules.money import show, total
from sidecar.rules.payment import Dispute, Payment
from sidecar.rules.problem import Problem
from sidecar.rules.purchase import UNPAID, Purchase
from sidecar.wording import NOTHING, Text, listing, say, sentences

_LONG_REVIEW = 86400
_TIME_TO_HOLD = 600


COLLECTED = Choice(
    "collected",
    say("Paid another way"),
    say(
        '"Paid another way" ends the debt here, and changes nothing in the store. '
        "The sidecar cannot verify that money, so it sends no parcel for it. "
        "If the order is now failed or on hold, give it its earlier status yourself."
    ),
    changes_order=False,
)
WRITE_OFF = Choice(
    "write_off",
    say("Write it off"),
    say(
        "Writing it off ends the debt here. It changes nothing in the store and emails nobody, "
        "so tell your bookkeeper. If the order has not shipped, cancel it instead."
    ),
    changes_order=False,
)


class OpenDispute(Kind):
    """It is a case while a person must do something. Once it is answered, its hold alone keeps the parcel back."""

    name = "dispute"
    title = say("Dispute")
    advice = say("Answer it at the gateway before the deadline, and keep the parcel back.")
    stops_parcel = reminds_of_deadline = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        facts = purchase.facts
        for payment in facts.payments:
            for problem in cls._unanswered(payment, facts.now, facts.policy.zone):
                yield replace(problem, advice=sentences(problem.advice, _about_the_parcel(purchase, problem)))
            for dispute in (d for d in payment.disputes if d.state == "open" and d.answered):
                if _lacks_its_hold(purchase, payment, dispute):
                    advice = say("Keep the parcel back: set the order to On hold until the dispute is decided.")
                    problem = cls._problem(payment, dispute, facts.now, facts.policy.zone, advice)
                    yield replace(problem, not_before=dispute.changed_at + _TIME_TO_HOLD)

    @classmethod
    def find_on_stray(cls, stray: Stray) -> Iterator[Problem]:
        return cls._unanswered(stray.payment, stray.payment.read_at, stray.zone)

    @classmethod
    def find_on_deleted_order(cls, facts: Facts) -> Iterator[Problem]:
        for payment in facts.payments:
            yield from cls._unanswered(payment, facts.now, facts.policy.zone)

    @classmethod
    def _unanswered(cls, payment: Payment, now: float, zone: tzinfo) -> Iterator[Problem]:
        for dispute in (d for d in payment.disputes if d.state == "open" and not d.answered):
            yield cls._problem(payment, dispute, now, zone, dispute_words.what_to_do(payment, dispute, now, zone))

    @classmethod
    def _problem(cls, payment: Payment, dispute: Dispute, now: float, zone: tzinfo, advice: Text) -> Problem:
        """A new deadline, or an inquiry that becomes a chargeback, needs a new answer. So a dismissal lapses."""
        due = int(dispute.respond_by or 0)
        return cls.about(
            payment,
            dispute_words.account(payment, dispute, now, zone),
            key=dispute.round,
            fingerprint=f"{due} inquiry" if dispute.stage == "inquiry" else str(due),
            amount=dispute.amount,
            deadline=dispute.respond_by if due and not dispute.answered else None,
            advice=advice,
            at=dispute.changed_at,
        )

    @classmethod
    def ending(cls, closing: Closing) -> Text:
        payment = closing.payment
        dispute = next((d for d in payment.disputes if d.round == closing.key), None) if payment else None
        if not (payment and dispute):
            return super().ending(closing)
        amount = show(dispute.amount, payment.currency)
        if dispute.outcome == "refunded":
            return say("The dispute ended because you refunded {amount} to the buyer.", amount=amount)
        if dispute.outcome == "won":
            return say("The dispute ended in your favour.")
        if dispute.outcome == "lost":
            return say("The dispute was lost, and {amount} went back to the buyer.", amount=amount)
        if dispute.answered:
            return say(
                "The dispute is not decided yet, but {gateway} needs nothing more from you now. "
                "This case comes back if that changes.",
                gateway=payment.title,
            )
        return NOTHING


def awaited_outcome(purchase: Purchase) -> Text:
    """Where an order stands whose dispute is answered, or nothing."""
    for payment in purchase.facts.payments:
        if any(dispute.state == "open" and dispute.answered for dispute in payment.disputes):
            return say(
                "{payment} is disputed. {gateway} needs nothing from you now, so wait for the outcome.",
                payment=payment.label,
                gateway=payment.title,
            )
    return NOTHING


def _lacks_its_hold(purchase: Purchase, payment: Payment, dispute: Dispute) -> bool:
    """The order waits to be packed, and no manager has chosen that."""
    order, hold = purchase.order, purchase.hold(dispute.round)
    to_be_packed = order.status == "processing" and not order.may_have_gone_out and payment in purchase.balance.kept
    return to_be_packed and not (hold and hold.state is HoldState.LIFTED)


class RepaidTwice(Kind):
    name = "repaid_twice"
    title = say("Refunded, and lost in a dispute too")
    advice = say(
        "Show the gateway the refund, and ask for the money back. "
        "Or ask the buyer to return it, and dismiss this once they have."
    )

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
            if _is_a_debt(purchase, payment, lost):
                continue
            text = sentences(cls._text(payment, lost), dispute_words.reason(lost), dispute_words.fee(payment, lost))
            advice = cls._advice(purchase, payment, lost)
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
        if _is_covered(purchase, payment, lost):
            return say(
                "Record nothing: another payment covers the loss. Refund only what the case about that payment says."
            )
        amount = show(min(lost.amount or order.total, order.total - order.refunded), payment.currency)
        if purchase.partners:
            step = say(
                'In wp-admin, record {amount} in all with "Refund manually", spread over the combined orders. '
                "That moves no money.",
                amount=show(min(lost.amount or purchase.whole.total, purchase.whole.total), payment.currency),
            )
        elif purchase.credit and lost.amount > order.total - order.refunded:
            step = say(
                "The order's total leaves out what was paid first. In wp-admin, remove the fee that takes that off. "
                'Then undo the combination, and record {amount} with "Refund manually", which moves no money.',
                amount=show(lost.amount, payment.currency),
            )
        elif balance.net or order.may_have_gone_out:
            step = say('In wp-admin, record {amount} with "Refund manually", which moves no money.', amount=amount)
        else:
            step = say(
                'In wp-admin, record {amount} with "Refund manually", which moves no money, or cancel the order.',
                amount=amount,
            )
        return sentences(step, say("If you record it, WooCommerce emails the buyer that they were refunded."))


class DebitReturned(Kind):
    """A bank returns a debit without judging the sale. A refund record would email the buyer and erase the debt."""

    name = "debit_returned"
    title = say("Direct debit returned")
    advice = say(
        "Ask the buyer to pay. Send them a payment link from the gateway's dashboard, and attach that payment to this "
        'order. If they pay into your bank account, choose "Paid another way". If you give up, choose "Write it off".'
    )
    choices = (COLLECTED, WRITE_OFF)
    stops_parcel = takes_a_payment = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        unrecorded = list(unrecorded_losses(purchase))
        for payment in purchase.facts.payments:
            for lost in (d for d in payment.disputes if d.state == "lost" and _is_a_debt(purchase, payment, d)):
                if (payment, lost) in unrecorded:
                    yield cls._problem(payment, lost, cls._while_unrecorded(purchase))
                elif _only_the_plugin_gave_up(purchase, payment, lost):
                    stray_record = say(
                        "The {gateway} plugin has recorded it as a refund. Delete that record if the buyer pays.",
                        gateway=payment.title,
                    )
                    yield cls._problem(payment, lost, stray_record)

    @classmethod
    def _problem(cls, payment: Payment, lost: Dispute, in_the_store: Text) -> Problem:
        owed = min(lost.amount, payment.amount - payment.refunded)  # the rest is a case of being repaid twice
        text = say(
            "The debit was returned, and the buyer still owes it: {amount} of {payment}.",
            amount=show(owed, payment.currency),
            payment=payment.label,
        )
        return cls.about(
            payment,
            sentences(text, dispute_words.reason(lost), dispute_words.fee(payment, lost)),
            key=lost.round,
            amount=owed,
            at=lost.changed_at,
            advice=sentences(cls.advice, in_the_store),
        )

    @staticmethod
    def _while_unrecorded(purchase: Purchase) -> Text:
        no_record = say("Record no refund: WooCommerce would tell the buyer that you have paid them back.")
        if purchase.order.may_have_gone_out:
            return no_record
        return sentences(no_record, say("Keep the parcel back until they pay, or cancel the order."))

    @classmethod
    def remember(cls, purchase: Purchase, problem: Problem, memory: Memory) -> Memory:
        if purchase.choice_on(problem) not in cls.choice_names():
            return memory
        ended = (d.id for payment in purchase.facts.payments for d in payment.disputes if d.round == problem.key)
        return replace(memory, repaid=(*memory.repaid, *ended))


def _is_covered(purchase: Purchase, payment: Payment, lost: Dispute) -> bool:
    extras = purchase.balance.surplus
    return any(extra.net_amount >= lost.amount and extra.currency == payment.currency for extra in extras)


def _is_a_debt(purchase: Purchase, payment: Payment, lost: Dispute) -> bool:
    """Of a loss. A debit in another currency than the order's cannot be set against its total."""
    pays_the_order = payment in purchase.balance.kept and payment.currency == purchase.order.currency
    return payment.is_debit and pays_the_order and not _is_covered(purchase, payment, lost)


def _only_the_plugin_gave_up(purchase: Purchase, payment: Payment, lost: Dispute) -> bool:
    """The loss has a refund record that no person chose, and the buyer has not paid since."""
    balance = purchase.balance
    still_short = balance.net + total(kept.refunded for kept in balance.kept) < purchase.order.total
    ended = lost.id in purchase.memory.repaid or purchase.order.status == "cancelled"
    unasked = lost.booked_by_plugin and not purchase.is_history(max(lost.changed_at, purchase.order.modified_at))
    return unasked and still_short and not ended and payment.refunded < payment.amount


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
    return sentences(say("Keep the parcel back."), about_sub_orders(purchase))


def about_sub_orders(purchase: Purchase) -> Text:
    """A marketplace's vendors ship from their own sub-orders, and a hold on the parent may not reach those."""
    family = purchase.facts.family
    parts = family.sub_orders if family and family.parent.order.id == purchase.order.id else ()
    going = listing(f"#{part.order.number}" for part in parts if part.order.status == "processing")
    return say("Tell whoever ships its sub-orders too: {numbers}.", numbers=going) if going else NOTHING
