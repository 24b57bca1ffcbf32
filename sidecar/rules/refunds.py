"""Squares the gateway's refunds with the store's refund records."""

from collections.abc import Callable
from decimal import Decimal
from itertools import accumulate

from msgspec import Struct

from sidecar.rules.facts import Notice
from sidecar.rules.look import Look
from sidecar.rules.money import ZERO, show, shows_as, total
from sidecar.rules.order import RefundRecord
from sidecar.rules.payment import Dispute, Payment, Refund


class _Outflow(Struct, frozen=True):
    """Money that left, or is leaving, and so can explain a refund record."""

    payment: Payment
    part: Refund | Dispute


def names(record: RefundRecord, refund_id: str) -> bool:
    return refund_id in record.reason.replace("(", " ").replace(")", " ").split()


def unexplained(look: Look) -> tuple[list[_Outflow], list[RefundRecord]]:
    """The outflows with no record, and the records with no outflow."""
    order, cover = look.order, look.cover
    outflows = [
        _Outflow(payment, part)
        for payment in (*cover.kept, *cover.surplus)
        if payment.currency == order.currency
        for state in ("succeeded", "pending", "lost")
        for part in list[Refund | Dispute]((*payment.refunds, *payment.disputes))
        if part.state == state
    ]
    # Staff who trim an authorised order record the difference, and it is never captured.
    outflows += [_Outflow(p, Refund(p.id, p.released, "cancelled", p.changed_at)) for p in cover.kept if p.released]
    records = [record for record in order.refunds if record.amount]

    def pair(same: Callable[[RefundRecord, _Outflow], bool]) -> None:
        for record in sorted(records, key=lambda record: record.id):
            if outflow := next((outflow for outflow in outflows if same(record, outflow)), None):
                records.remove(record)
                outflows.remove(outflow)

    pair(lambda record, outflow: names(record, outflow.part.id))
    records[:] = [record for record in records if str(record.id) not in look.memory.repaid]
    outflows[:] = [outflow for outflow in outflows if outflow.part.id not in look.memory.repaid]
    # The plugin's and the staff's records carry no refund id.
    pair(lambda record, outflow: record.amount == outflow.part.amount)
    pair(lambda record, outflow: shows_as(outflow.part.amount, record.amount))
    # One record may sum up several refunds, or the other way round.
    sums, recorded = list(accumulate(o.part.amount for o in outflows)), total(r.amount for r in records)
    if recorded in sums:
        return outflows[sums.index(recorded) + 1 :], []
    return outflows, records


def judge(look: Look) -> None:
    order, cover = look.order, look.cover
    if any(payment.currency != order.currency for payment in cover.kept):
        _in_another_currency(look)
        return
    outflows, records = unexplained(look)
    unbooked = {outflow.part.id for outflow in outflows}
    failed = _failed_refunds(look)
    if records or failed:
        _mismatch(look, records, failed, outflows)
    # Giving back what was paid beyond the total leaves the order's own sum as it is.
    excess = ZERO if cover.exact else max(ZERO, total(payment.amount for payment in cover.kept) - order.total)
    for payment in cover.kept:
        for refund in (refund for refund in payment.refunds if refund.state == "succeeded"):
            if refund.id in unbooked:
                amount = max(ZERO, refund.amount - excess)
                if amount and not records:
                    _book(look, payment, refund, amount)
            else:
                amount = next((record.amount for record in order.refunds if names(record, refund.id)), refund.amount)
                extra = {"refund_id": refund.id}
                look.notices.append(Notice("refund.recorded", refund.id, refund.changed_at, payment, amount, extra))
            excess = max(ZERO, excess - (refund.amount - amount))
    of_surplus = order.refunded - total(p.amount - p.net_amount + p.released for p in cover.kept)
    if cover.surplus and of_surplus > 0 and order.status != "refunded" and not (records or look.memory.repaid):
        text = f"{show(of_surplus, order.currency)} of a surplus payment's refund is recorded on the order."
        text += " Delete that record, since the order's own payment has not been refunded."
        at, payment = order.modified_at, cover.surplus[0]
        look.problem("needs_person", text, payment, at=at, after=at + look.grace, key="surplus", amount=of_surplus)
    if order.status == "refunded" and cover.held > excess and not (records or look.memory.repaid):
        text = f"The order is marked refunded, but {cover.label} still holds {cover.shown}."
        at = cover.changed_at
        look.problem("needs_person", text, cover.kept[0], at=at, after=at + look.grace, key="refunded")


def _book(look: Look, payment: Payment, refund: Refund, amount: Decimal) -> None:
    order = look.order
    left, at = order.total - order.refunded, refund.changed_at
    reason = f"{show(refund.amount, payment.currency)} was refunded at {payment.title} ({refund.id})."
    if look.cover.exact and 0 < left < amount <= left + total(p.amount for p in look.cover.kept) - order.total:
        amount = left  # the gateway had rounded the total up
    if amount > left and not shows_as(amount, left):
        text = f"{reason} The order has only {show(left, order.currency)} left to refund, so it was not recorded."
        look.problem("needs_person", text, payment, at=at, after=at + look.grace, key=refund.id, amount=amount)
    else:
        partial = amount < left and not order.custom
        look.propose("refund", refund.id, reason, payment, at=at, amount=amount, keeps_status=partial, refund=refund.id)


def _failed_refunds(look: Look) -> list[tuple[Payment, Refund]]:
    """Failed refunds that the customer is still owed."""
    failed = []
    for payment in look.cover.kept:
        for refund in payment.refunds:
            later = (r for r in payment.refunds if r.created_at >= refund.created_at)
            made_good = any(r.amount >= refund.amount and r.state in ("pending", "succeeded") for r in later)
            if refund.state == "failed" and not made_good and refund.id not in look.memory.repaid:
                failed.append((payment, refund))
    return failed


def _mismatch(
    look: Look, records: list[RefundRecord], failed: list[tuple[Payment, Refund]], outflows: list[_Outflow]
) -> None:
    order, payment = look.order, look.cover.kept[0]
    if failed:
        payment, refund = failed[0]
        kind, amount, at, after = "refund_failed", total(r.amount for _, r in failed), refund.changed_at, 0.0
        text = f"A refund of {show(amount, order.currency)} ({refund.id}) failed at {payment.title}"
        text += ", but the store shows it as made." if records else ", so the customer has not been repaid."
    else:
        kind, amount, at = "refund_unmatched", total(r.amount for r in records), order.modified_at
        # wp-admin saves its record first and asks the gateway next; staff may also refund there by hand.
        after = at + look.facts.policy.grace
        given = total(p.amount - p.net_amount for p in look.cover.kept)
        text = (
            f"The store shows {show(order.refunded, order.currency)} refunded, "
            f"but {payment.title} has given back {show(given, order.currency)}."
        )
    items = (*(str(record.id) for record in records), *(refund.id for _, refund in failed))
    unbooked = sorted(outflow.part.id for outflow in outflows)
    facts = " ".join((*items, *unbooked))  # a new refund cannot be booked meanwhile, so it reopens the case
    if look.chosen(kind, "", facts):
        # Where the records go beyond the gateway's refunds, it was the difference that was repaid.
        within = total(outflow.part.amount for outflow in outflows) <= total(record.amount for record in records)
        look.remember(repaid=(*look.memory.repaid, *items, *(unbooked if within else ())))
        look.wait(look.facts.now + 1, "A person said that the customer was repaid another way.")
    else:
        look.problem(kind, text, payment, at=at, after=after, facts=facts, amount=amount)


def _in_another_currency(look: Look) -> None:
    for payment in look.cover.kept:
        for refund in payment.refunds:
            if refund.state == "succeeded" and look.memory.verified and not look.order.refunds:
                text = f"{show(refund.amount, payment.currency)} was refunded, but the order is in another currency."
                look.problem("needs_person", text, payment, at=refund.changed_at, key=refund.id, amount=refund.amount)
