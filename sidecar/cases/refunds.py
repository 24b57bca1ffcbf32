"""Refunds and their records, on an order that the store counts as paid."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from sidecar.cases.choices import Choice
from sidecar.cases.disputes import unrecorded_losses
from sidecar.cases.kind import Kind, after_staff
from sidecar.rules import transitions
from sidecar.rules.facts import Memory
from sidecar.rules.money import show, shows_as, total
from sidecar.rules.order import Order, status_name
from sidecar.rules.payment import Payment, Refund
from sidecar.rules.problem import Problem
from sidecar.rules.purchase import Purchase
from sidecar.wording import NOTHING, Text, say, sentences

_TIME_TO_ENTER_AGAIN = 600  # staff delete our record to make one with line items

REPAID = Choice(
    "repaid",
    say("Repaid another way"),
    say("This only tells the sidecar. It moves no money and changes nothing in the store."),
    changes_order=False,
)
RECORD = Choice(
    "record", say("Record it again"), say("WooCommerce emails the buyer about the refund again. No money moves.")
)


def _is_paid_in_its_currency(purchase: Purchase) -> bool:
    return purchase.order.paid and bool(purchase.balance.kept) and not purchase.balance.other_currency


def _failed(purchase: Purchase) -> list[tuple[Payment, Refund]]:
    """Failed refunds that the customer is still owed."""
    failed = []
    for payment in purchase.balance.kept if _is_paid_in_its_currency(purchase) else ():
        for refund in payment.refunds:
            later = (r for r in payment.refunds if r.created_at >= refund.created_at)
            made_good = any(r.amount >= refund.amount and r.state in ("pending", "succeeded") for r in later)
            made_good = made_good or _left_to_dispute(payment, refund)
            if refund.state == "failed" and not made_good and refund.id not in purchase.memory.repaid:
                failed.append((payment, refund))
    return failed


def _left_to_dispute(payment: Payment, refund: Refund) -> bool:
    """A dispute stopped the refund, and has repaid the buyer or may yet do so."""
    undecided = not payment.disputes or any(dispute.state == "open" for dispute in payment.disputes)
    return refund.disputed and (undecided or payment.lost >= refund.amount)


def _has_records_without_money(purchase: Purchase) -> bool:
    balance = purchase.balance
    if not (_is_paid_in_its_currency(purchase) and balance.refunds.unexplained):
        return False
    stopped = total(r.amount for p in balance.kept for r in p.refunds if _left_to_dispute(p, r))
    unexplained = total(record.amount for record in balance.refunds.unexplained)
    return unexplained > stopped and (purchase.differs or not balance.settled)


class _Unrepaid(Kind):
    """The store or the staff count on a refund that the gateway has not made."""

    choices = (REPAID,)
    ends_unseen = True

    @staticmethod
    def _items(purchase: Purchase) -> tuple[list[str], list[str]]:
        """The ids of the records and failed refunds that no money bears out, and of the outflows with no record."""
        refunds = purchase.balance.refunds
        items = [*(str(record.id) for record in refunds.unexplained), *(refund.id for _, refund in _failed(purchase))]
        return items, sorted(outflow.part.id for outflow in refunds.unbooked)

    @classmethod
    def _fingerprint(cls, purchase: Purchase) -> str:
        """A new refund cannot be booked meanwhile, so it reopens the case."""
        items, unbooked = cls._items(purchase)
        return " ".join((*items, *unbooked))

    @classmethod
    def remember(cls, purchase: Purchase, problem: Problem, memory: Memory) -> Memory:
        if purchase.choice_on(problem) != REPAID.name:
            return memory
        refunds, (items, unbooked) = purchase.balance.refunds, cls._items(purchase)
        # Where the records go beyond the gateway's refunds, it was the difference that was repaid.
        within = total(o.part.amount for o in refunds.unbooked) <= total(r.amount for r in refunds.unexplained)
        return replace(memory, repaid=(*memory.repaid, *items, *(unbooked if within else ())))


class RefundStopped(_Unrepaid):
    name = "refund_stopped"
    title = say("A dispute stopped a refund")
    advice = say(
        'Decide whether the buyer is still owed that money. If so, repay them yourself and press "Repaid another '
        'way". If not, delete any record of the refund in wp-admin, and then dismiss this.'
    )

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        for payment, refund in [(payment, refund) for payment, refund in _failed(purchase) if refund.disputed][:1]:
            stopped = say(
                "A refund of {amount} ({id}) failed because the buyer disputed the payment.",
                amount=show(refund.amount, payment.currency),
                id=refund.id,
            )
            ended = (
                say("The dispute has ended, and gave the buyer {lost}.", lost=show(payment.lost, payment.currency))
                if payment.lost
                else say("The dispute has ended, and the buyer got nothing from it.")
            )
            text = sentences(stopped, ended)
            owed, fingerprint = refund.amount - payment.lost, cls._fingerprint(purchase)
            yield cls.about(payment, text, fingerprint=fingerprint, amount=owed, at=refund.changed_at)


class RefundFailed(_Unrepaid):
    name = "refund_failed"
    title = say("Refund failed")
    advice = say('Refund again at the gateway. Or repay the customer yourself, and press "Repaid another way".')
    may_refund = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        if not (failed := _failed(purchase)) or any(refund.disputed for _, refund in failed):
            return
        (payment, refund), amount = failed[0], total(refund.amount for _, refund in failed)
        blanks = {"amount": show(amount, payment.currency), "id": refund.id, "gateway": payment.title}
        if purchase.balance.refunds.unexplained:
            text = say("A refund of {amount} ({id}) failed at {gateway}, but the store shows it as made.", **blanks)
            # A gateway's plugin would record the new refund beside the old record.
            advice = say(
                "First delete its record in wp-admin, and then refund {amount} again at the gateway. "
                'Or repay the customer yourself, and press "Repaid another way".',
                amount=blanks["amount"],
            )
        else:
            advice = NOTHING
            text = say(
                "A refund of {amount} ({id}) failed at {gateway}, so the customer has not been repaid.", **blanks
            )
        yield cls.about(
            payment, text, fingerprint=cls._fingerprint(purchase), amount=amount, at=refund.changed_at, advice=advice
        )


class RefundUnmatched(_Unrepaid):
    name = "refund_unmatched"
    title = say("Refund records do not match the gateway")
    advice = say(
        "Was the customer repaid another way? If not, delete the record in wp-admin, and then refund at the gateway "
        "whatever they are still owed."
    )
    may_refund = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        if not _has_records_without_money(purchase) or _failed(purchase):
            return
        order, balance = purchase.order, purchase.balance
        amount = total(record.amount for record in balance.refunds.unexplained)
        text = say(
            "The store shows {recorded} refunded, but {gateway} has given back {given}.",
            recorded=show(balance.refunds.recorded, order.currency),
            gateway=balance.kept[0].title,
            given=show(total(p.amount - p.net_amount for p in balance.kept), order.currency),
        )
        yield cls.about(
            balance.kept[0],
            text,
            fingerprint=cls._fingerprint(purchase),
            amount=amount,
            at=order.modified_at,
            # wp-admin saves its record first and asks the gateway next, and staff may also refund there by hand.
            not_before=order.modified_at + purchase.facts.policy.grace,
            advice=cls._advice(purchase, amount),
        )

    @staticmethod
    def _advice(purchase: Purchase, unexplained: Decimal) -> Text:
        order, balance = purchase.order, purchase.balance
        if (held := balance.difference or unexplained) <= 0:
            return say(
                "The customer has had more than the store shows. Correct the records in wp-admin, and send no more."
            )
        owed = show(min(held, unexplained), order.currency)
        made = {r.amount for payment in balance.kept for r in payment.refunds if r.state == "succeeded"}
        if not all(record.amount in made for record in balance.refunds.unexplained):
            # A gateway's plugin would record the new refund beside the old record.
            return sentences(
                say('If the customer was repaid another way, press "Repaid another way".'),
                say("If no refund was due, delete the record in wp-admin and restore the order's status.")
                if order.status == "refunded"
                else say("If no refund was due, delete the record in wp-admin."),
                say(
                    "If they are still owed {amount}, first delete the record, and then refund it at the gateway.",
                    amount=owed,
                ),
            )
        return sentences(
            say("One refund may have been recorded twice."),
            say("If so, delete the second record in wp-admin and restore the order's status.")
            if order.status == "refunded"
            else say("If so, delete the second record in wp-admin."),
            say("Send {amount} more only if the customer is still owed a second refund.", amount=owed),
        )


def _has_no_room(purchase: Purchase, amount: Decimal) -> bool:
    left = purchase.order.total - purchase.order.refunded
    return amount > left and not shows_as(amount, left)


def _would_end_its_status(purchase: Purchase, amount: Decimal) -> bool:
    is_all_that_is_left = shows_as(amount, purchase.order.total - purchase.order.refunded)
    return is_all_that_is_left and purchase.position not in transitions.REFUNDABLE


class RefundNotRecorded(Kind):
    name = "refund_not_recorded"
    title = say("A refund could not be recorded")
    advice = say("Record it as a manual refund in wp-admin. Send no more money.")

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        for payment, refund, amount in purchase.missing_records:
            why, advice = cls._obstacle(purchase, amount)
            if why:
                change = transitions.refund_change(payment, refund, amount)
                text, wait = sentences(change.reason, why), change.at + purchase.grace
                yield cls.about(
                    payment, text, key=refund.id, amount=amount, at=change.at, not_before=wait, advice=advice
                )
        if purchase.verified and purchase.balance.other_currency and not purchase.order.refunds:
            yield from cls._in_another_currency(purchase)

    @staticmethod
    def _obstacle(purchase: Purchase, amount: Decimal) -> tuple[Text, Text]:
        """Why no transition records the refund, and any advice of its own."""
        order = purchase.order
        if purchase.facts.combination:
            why = say("The money is that of a combined purchase, so the sidecar cannot tell what it was for.")
            if purchase.partners:
                return why, say(
                    'In wp-admin, record it with "Refund manually" on the order that it was for. Send no more money. '
                    "If it was for several orders, record each one's part on it."
                )
            return why, say(
                'In wp-admin, record it with "Refund manually" on the order that it was for. Send no more money. '
                "If it is more than that order's total, record what fits and dismiss this."
            )
        if _would_end_its_status(purchase, amount):
            status = status_name(order.status)
            return say(
                'Recording it would change the status "{status}" to refunded, so that is left to you.', status=status
            ), NOTHING
        # There will be room once wrong records are put right.
        if (
            not _has_no_room(purchase, amount)
            or any(RefundedWithMoney.find(purchase))
            or any(SurplusRecorded.find(purchase))
        ):
            return NOTHING, NOTHING
        left = show(order.total - order.refunded, order.currency)
        if order.total > order.refunded:
            why = say("The order has only {amount} left to refund, so it was not recorded.", amount=left)
        else:
            why = say("The order is recorded as refunded in full already, so this was not recorded.")
        if purchase.memory.repaid:
            return why, say(
                "The customer was repaid another way too, so may have had this twice. Ask for it back, or dismiss this."
            )
        return why, say(
            "In wp-admin, check the order's total and refund records, and record what fits. Send no more money."
        )

    @classmethod
    def _in_another_currency(cls, purchase: Purchase) -> Iterator[Problem]:
        for payment in purchase.balance.kept:
            for refund in (refund for refund in payment.refunds if refund.state == "succeeded"):
                amount = show(refund.amount, payment.currency)
                text = say("{amount} was refunded, but the order is in another currency.", amount=amount)
                yield cls.about(payment, text, key=refund.id, amount=refund.amount, at=refund.changed_at)


class RefundRecordDeleted(Kind):
    name = "refund_record_deleted"
    title = say("A refund's record was deleted")
    advice = say("The customer has had the money. Record it again, or dismiss this if the record was meant to go.")
    choices = (RECORD,)

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        for payment, refund, amount in purchase.missing_records:
            can_be_recorded = not (_has_no_room(purchase, amount) or _would_end_its_status(purchase, amount))
            if can_be_recorded and purchase.had_record(refund) and not purchase.facts.combination:
                change = transitions.refund_change(payment, refund, amount)
                text = sentences(change.reason, say("The order had a record of it, which has been deleted."))
                wait = after_staff(purchase, purchase.order.modified_at, _TIME_TO_ENTER_AGAIN)
                yield cls.about(payment, text, key=refund.id, amount=amount, at=change.at, not_before=wait)


def _records_leave_it_wrong(purchase: Purchase) -> bool:
    """Every record has a refund behind it, and the order is still wrong."""
    balance = purchase.balance
    explained = not (balance.refunds.unexplained or purchase.memory.repaid)
    return _is_paid_in_its_currency(purchase) and explained and not balance.settled


class RefundedWithMoney(Kind):
    name = "refunded_with_money"
    title = say("Marked refunded, but still paid")
    advice = say(
        "If the buyer paid twice and got one payment back, delete that refund's record in wp-admin and restore the "
        "order's status. If they should have everything back, refund this payment at the gateway."
    )
    may_refund = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        balance = purchase.balance
        # WooCommerce takes a refund of the addition for a refund of everything, since the total shows no more.
        has_credit = purchase.credit and not balance.refunds.unexplained
        if purchase.order.status == "refunded" and balance.net and (has_credit or _records_leave_it_wrong(purchase)):
            text = say(
                "The order is marked refunded, but {payment} still holds {amount}.",
                payment=balance.label,
                amount=balance.shown,
            )
            in_part = say(
                "The order's total leaves out what was paid first. If the buyer keeps that part of the purchase, give "
                "the order its earlier status in wp-admin. If they should have everything back, refund the rest at "
                "the gateway."
            )
            at, advice = balance.changed_at, in_part if has_credit else NOTHING
            yield cls.about(balance.kept[0], text, key="refunded", at=at, not_before=at + purchase.grace, advice=advice)


class SurplusRecorded(Kind):
    name = "surplus_recorded"
    title = say("The refund of an extra payment is recorded on the order")
    advice = say("Delete that record in wp-admin, since the order's own payment has not been refunded.")
    ends_unseen = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        order, balance = purchase.order, purchase.balance
        if order.status == "refunded" or not (balance.surplus and _records_leave_it_wrong(purchase)):
            return
        if (amount := order.refunded - total(p.amount - p.net_amount + p.released for p in balance.kept)) > 0:
            shown, at = show(amount, order.currency), order.modified_at
            text = say(
                "The buyer paid more than once, and {amount} of the extra payment's refund is recorded on the order.",
                amount=shown,
            )
            yield cls.about(
                balance.surplus[0], text, key="surplus", amount=amount, at=at, not_before=at + purchase.grace
            )


class NothingLeft(Kind):
    """Every refund has its record, but they do not come to the total, so WooCommerce leaves the order as it is."""

    name = "nothing_left"
    title = say("All the money has gone back")
    advice = say("Set the order to Refunded, which moves no money. If the buyer still owes something, ask for it.")
    stops_parcel = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        order, balance = purchase.order, purchase.balance
        if not (order.paid and balance.kept) or balance.net or order.status == "refunded":
            return
        if any(dispute.id in purchase.memory.repaid for payment in balance.kept for dispute in payment.disputes):
            return  # a person has ended the debt of a returned debit
        refunds = [refund for payment in balance.kept for refund in payment.refunds]
        records_differ = purchase.missing_records or _failed(purchase) or _has_records_without_money(purchase)
        is_undecided = any(dispute.state == "open" for payment in balance.kept for dispute in payment.disputes)
        has_a_dispute_case = is_undecided or any(payment in balance.kept for payment, _ in unrecorded_losses(purchase))
        if not (records_differ or has_a_dispute_case or any(refund.state == "pending" for refund in refunds)):
            at = max((refund.changed_at for refund in refunds), default=balance.changed_at)
            text = say(
                '{payment} has gone back in full, but the order has the status "{status}".',
                payment=balance.label,
                status=status_name(order.status),
            )
            wait = at + purchase.facts.policy.grace
            yield cls.about(balance.kept[0], text, at=at, not_before=wait, advice=cls._advice(order))

    @staticmethod
    def _advice(order: Order) -> Text:
        if order.refunded >= order.total:
            return NOTHING
        return say(
            "Set the order to Cancelled, which moves no money. Do not set it to Refunded: WooCommerce would record "
            "a refund of {rest} that was never made. If the buyer still owes something, ask for it.",
            rest=show(order.total - order.refunded, order.currency),
        )
