"""Cases about refunds and their records, on an order that the store counts as paid."""

from collections.abc import Iterator

from sidecar.rules import transitions
from sidecar.rules.cases import Problem
from sidecar.rules.money import show, shows_as, total
from sidecar.rules.payment import Payment, Refund
from sidecar.rules.problems import after_staff
from sidecar.rules.purchase import Purchase

_TIME_TO_ENTER_AGAIN = 600  # staff delete our record to make one with line items
_MAYBE_TWICE = "The customer was repaid another way too, so may have had this twice. Ask for it back, or dismiss this."
_RECORD_WHAT_FITS = (
    "In wp-admin, check the order's total and refund records, and record what fits. Do not refund it again."
)


def _failed(purchase: Purchase) -> list[tuple[Payment, Refund]]:
    """Failed refunds that the customer is still owed."""
    failed = []
    for payment in purchase.balance.kept:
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
    lost = total(dispute.amount for dispute in payment.disputes if dispute.state == "lost")
    return refund.disputed and (undecided or lost >= refund.amount)


def _unpaid_items(purchase: Purchase) -> tuple[list[str], list[str]]:
    """The ids of the records and failed refunds that no money bears out, and of the outflows with no record."""
    refunds = purchase.balance.refunds
    items = [*(str(record.id) for record in refunds.unexplained), *(refund.id for _, refund in _failed(purchase))]
    return items, sorted(outflow.part.id for outflow in refunds.unbooked)


def repaid(purchase: Purchase) -> tuple[str, ...]:
    """What is settled once a person says that the customer was repaid another way."""
    refunds, (items, unbooked) = purchase.balance.refunds, _unpaid_items(purchase)
    # Where the records go beyond the gateway's refunds, it was the difference that was repaid.
    within = total(o.part.amount for o in refunds.unbooked) <= total(record.amount for record in refunds.unexplained)
    return (*items, *(unbooked if within else ()))


def still_repaid(purchase: Purchase) -> tuple[str, ...]:
    """What a person said of the refund records holds only while those are there."""
    said, payments = purchase.memory.repaid, purchase.facts.payments
    known = {str(record.id) for record in purchase.records}
    known |= {part.id for p in payments for part in p.parts}
    failed = {refund.id for payment in payments for refund in payment.refunds if refund.state == "failed"}
    return said if known.issuperset(said) else tuple(item for item in said if item in failed)


def mismatch(purchase: Purchase) -> Iterator[Problem]:
    order, balance = purchase.order, purchase.balance
    if not (order.paid and balance.kept) or balance.other_currency:
        return
    records, (items, unbooked) = balance.refunds.unexplained, _unpaid_items(purchase)
    fingerprint = " ".join((*items, *unbooked))  # a new refund cannot be booked meanwhile, so it reopens the case
    stopped = total(r.amount for p in balance.kept for r in p.refunds if _left_to_dispute(p, r))
    failed = _failed(purchase)
    if overtaken := [(payment, refund) for payment, refund in failed if refund.disputed]:
        yield _stopped_by_a_dispute(*overtaken[0], fingerprint)
    elif failed:
        (payment, refund), amount = failed[0], total(refund.amount for _, refund in failed)
        text = f"A refund of {show(amount, order.currency)} ({refund.id}) failed at {payment.title}"
        text += ", but the store shows it as made." if records else ", so the customer has not been repaid."
        at = refund.changed_at
        yield Problem.about(payment, "refund_failed", text, fingerprint=fingerprint, amount=amount, at=at)
    elif total(record.amount for record in records) > stopped and (purchase.differs or not balance.settled):
        payment, given = balance.kept[0], total(p.amount - p.net_amount for p in balance.kept)
        yield Problem.about(
            payment,
            "refund_unmatched",
            f"The store shows {show(balance.refunds.recorded, order.currency)} refunded, "
            f"but {payment.title} has given back {show(given, order.currency)}.",
            fingerprint=fingerprint,
            amount=total(record.amount for record in records),
            at=order.modified_at,
            # wp-admin saves its record first and asks the gateway next, and staff may also refund there by hand.
            not_before=order.modified_at + purchase.facts.policy.grace,
        )


def _stopped_by_a_dispute(payment: Payment, refund: Refund, fingerprint: str) -> Problem:
    text = (
        f"A refund of {show(refund.amount, payment.currency)} ({refund.id}) failed because the buyer disputed the "
        f"payment. The dispute has ended, and gave the buyer {show(payment.lost, payment.currency)}."
    )
    amount, at = refund.amount - payment.lost, refund.changed_at
    return Problem.about(payment, "refund_stopped", text, fingerprint=fingerprint, amount=amount, at=at)


def wrong_records(purchase: Purchase) -> Iterator[Problem]:
    """Records that all have a refund behind them, and still leave the order wrong."""
    order, balance = purchase.order, purchase.balance
    if not (order.paid and balance.kept) or balance.other_currency or balance.settled:
        return
    if balance.refunds.unexplained or purchase.memory.repaid:
        return
    of_surplus = order.refunded - total(p.amount - p.net_amount + p.released for p in balance.kept)
    if order.status == "refunded" and balance.net:
        text = f"The order is marked refunded, but {balance.label} still holds {balance.shown}."
        at = balance.changed_at
        wait = at + purchase.grace
        yield Problem.about(balance.kept[0], "refunded_with_money", text, key="refunded", at=at, not_before=wait)
    elif order.status != "refunded" and balance.surplus and of_surplus > 0:
        yield Problem.about(
            balance.surplus[0],
            "surplus_recorded",
            f"{show(of_surplus, order.currency)} of a surplus payment's refund is recorded on the order.",
            key="surplus",
            amount=of_surplus,
            at=order.modified_at,
            not_before=order.modified_at + purchase.grace,
        )


def nothing_left(purchase: Purchase) -> Iterator[Problem]:
    """Every refund has its record, but they do not come to the total, so WooCommerce leaves the order as it is."""
    order, balance = purchase.order, purchase.balance
    refunds = [refund for payment in balance.kept for refund in payment.refunds]
    if not (order.paid and balance.kept) or balance.net or order.status == "refunded":
        return
    records_differ = purchase.missing_records or any(mismatch(purchase))
    if not (records_differ or balance.disputed or any(refund.state == "pending" for refund in refunds)):
        at = max((refund.changed_at for refund in refunds), default=balance.changed_at)
        text = f'{balance.label} has gone back in full, but the order has the status "{order.status}".'
        yield Problem.about(balance.kept[0], "nothing_left", text, at=at, not_before=at + purchase.facts.policy.grace)


def not_recorded(purchase: Purchase) -> Iterator[Problem]:
    """Refunds that no transition records by itself."""
    order, balance = purchase.order, purchase.balance
    left = order.total - order.refunded
    for payment, refund, amount in purchase.missing_records:
        change, kind = transitions.refund_change(payment, refund, amount), "refund_not_recorded"
        wait, advice = change.at + purchase.grace, ""
        if amount > left and not shows_as(amount, left):
            if any(wrong_records(purchase)):
                continue  # there will be room once those are put right
            why = f"The order has only {show(left, order.currency)} left to refund, so it was not recorded."
            advice = _MAYBE_TWICE if purchase.memory.repaid else _RECORD_WHAT_FITS
        elif shows_as(amount, left) and purchase.position not in transitions.REFUNDABLE:
            why = f'Recording it would change the status "{order.status}" to refunded, so that is left to you.'
        elif purchase.had_record(refund):
            kind, why = "refund_record_deleted", "The order had a record of it, which has been deleted."
            wait = after_staff(purchase, order.modified_at, _TIME_TO_ENTER_AGAIN)
        else:
            continue
        text, at = f"{change.reason} {why}", change.at
        yield Problem.about(payment, kind, text, key=refund.id, amount=amount, at=at, not_before=wait, advice=advice)
    if purchase.verified and balance.other_currency and not order.refunds:
        for payment in balance.kept:
            for refund in (refund for refund in payment.refunds if refund.state == "succeeded"):
                text = f"{show(refund.amount, payment.currency)} was refunded, but the order is in another currency."
                amount, at = refund.amount, refund.changed_at
                yield Problem.about(payment, "refund_not_recorded", text, key=refund.id, amount=amount, at=at)
