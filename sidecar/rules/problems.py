"""What no transition settles, and so goes in front of a person. Each function finds one family of cases."""

from collections.abc import Iterator
from datetime import tzinfo
from decimal import Decimal

from sidecar.rules import holds, reinstatement, times, transitions
from sidecar.rules.cases import Problem
from sidecar.rules.facts import Hold, HoldState
from sidecar.rules.holds import SHORT
from sidecar.rules.money import show, total
from sidecar.rules.order import OFFLINE_METHODS, STANDARD, Order
from sidecar.rules.payment import Payment, State
from sidecar.rules.purchase import UNPAID, Position, Purchase

_LONG_REVIEW = 86400
_LAPSE_WARNING = 2 * 86400
_TIME_FOR_STAFF = 3600  # who cancel a paid order and then refund it, or record a loss and then release the order
_TIME_TO_EDIT = 600  # a paid order that is left pending for an hour is cancelled by WooCommerce's timer
_CLOCKS_DIFFER = 60


def after_staff(purchase: Purchase, since: float, patience: float = _TIME_FOR_STAFF) -> float:
    """Staff are usually not done yet, unless a person has asked about the order since."""
    asked = (purchase.memory.asked_at or 0) + _CLOCKS_DIFFER >= since and purchase.memory.asked_at is not None
    return 0 if asked or purchase.is_history(since) else since + patience


def open_disputes(payment: Payment, zone: tzinfo) -> Iterator[Problem]:
    """A dispute has its deadline whether or not there is an order. A new deadline is a new round, and a new case."""
    for dispute in (dispute for dispute in payment.disputes if dispute.state == "open"):
        due = dispute.respond_by
        text = f"The buyer disputes {show(dispute.amount, payment.currency)} of {payment.label}."
        text += f" The deadline to answer is {times.moment(due, zone)}." if due and not dispute.answered else ""
        yield Problem.about(
            payment,
            "dispute",
            text,
            key=dispute.round,
            fingerprint=str(int(due or 0)),
            amount=dispute.amount,
            deadline=None if dispute.answered else due,
            advice="Wait for the outcome." if dispute.answered else "Answer it at the gateway in time.",
            at=dispute.changed_at,
        )


def disputes(purchase: Purchase) -> Iterator[Problem]:
    balance = purchase.balance
    for payment in purchase.facts.payments:
        yield from open_disputes(payment, purchase.facts.policy.zone)
        if payment.repaid_twice:
            last = max(payment.disputes, key=lambda dispute: (dispute.state == "lost", dispute.changed_at))
            twice = show(payment.repaid_twice, payment.currency)
            text = f"{twice} of {payment.label} was both refunded and lost in a dispute."
            yield Problem.about(
                payment, "repaid_twice", text, key=payment.key, amount=payment.repaid_twice, at=last.changed_at
            )
        still_paid = payment in balance.surplus and balance.exact and balance.stands
        recorded = purchase.order.refunded >= purchase.order.total and balance.difference >= 0
        if still_paid or recorded or payment.refunded == payment.amount or purchase.order.status == "cancelled":
            continue
        for lost in (dispute for dispute in payment.disputes if balance.is_unrecorded_loss(payment, dispute)):
            amount = show(lost.amount, payment.currency)
            text = f"The dispute on {payment.label} was lost, and {amount} went back to the buyer."
            if lost.provisional:
                text = f"{amount} of {payment.label} was charged back. {payment.title} may let you contest that."
            yield Problem.about(payment, "dispute_lost", text, key=lost.round, amount=lost.amount, at=lost.changed_at)


def fraud_warning(payment: Payment) -> Iterator[Problem]:
    """It needs a person only while a refund can still prevent the dispute."""
    if payment.fraud_warned_at and payment.at_stake and not payment.disputes:
        text = f"The card's issuer reports that {payment.label} may be fraud. It is not disputed so far."
        yield Problem.about(payment, "fraud_warning", text, key=payment.key, at=payment.fraud_warned_at)


def fraud_warnings(purchase: Purchase) -> Iterator[Problem]:
    for payment in purchase.facts.payments:
        yield from fraud_warning(payment)


def reviews(purchase: Purchase) -> Iterator[Problem]:
    balance = purchase.balance
    for payment in (payment for payment in balance.kept if payment.review == "open"):
        if purchase.order.paid:
            yield Problem.about(payment, "review", f"{payment.label} is in fraud review.", key=payment.key)
        elif purchase.position in UNPAID and purchase.paid_in_full and not balance.disputed:
            text = f"{balance.label} is still in fraud review, and the order waits for it."
            yield Problem.about(payment, "review", text, key=payment.key, not_before=payment.changed_at + _LONG_REVIEW)


def wrong_amount(purchase: Purchase) -> Iterator[Problem]:
    order, balance = purchase.order, purchase.balance
    if purchase.wrong_amount:
        text = f"The order's total is {purchase.total}, but it was paid with {balance.net_label}."
        fingerprint, at = f"{purchase.total} {balance.shown}", balance.changed_at
        if rest := purchase.unconfirmed_rest:
            text += f" {' and '.join(payment.label for payment in rest)} may be for it too."
        elif not purchase.mismatch:
            text += f" {balance.sentence} The sidecar cannot tell whether the order was edited after it was paid."
        if (hold := purchase.hold(SHORT)) and hold.state is HoldState.UNDONE:
            text += f" {_who_ended(purchase, hold)} Do not ship it until you accept the amount."
            fingerprint += " lifted"
        wait = 0 if order.paid else at + purchase.grace
        gap = None if balance.other_currency else balance.difference
        yield Problem.about(
            balance.kept[0], "wrong_amount", text, fingerprint=fingerprint, at=at, not_before=wait, difference=gap
        )


def short_and_lost(purchase: Purchase) -> Iterator[Problem]:
    """A lost dispute has its own case, but that accounts only for what had been paid."""
    order, balance = purchase.order, purchase.balance
    never_paid = balance.line.due - balance.line.captured - balance.line.shared
    all_lost = (
        balance.kept and balance.line.lost and not (balance.net or balance.other_currency) and balance.difference < 0
    )
    if order.paid and all_lost and never_paid > 0 and not (balance.covered or purchase.is_deposit):
        text = f"The order's total is {purchase.total}, but only {balance.label} was ever paid."
        yield Problem.about(balance.kept[0], "wrong_amount", text, fingerprint=purchase.total, amount=never_paid)


def will_be_short(purchase: Purchase) -> Iterator[Problem]:
    """Staff often trim an authorised order before they capture it, so only a shortfall is a problem yet."""
    order, balance = purchase.order, purchase.balance
    falls_short = balance.difference + balance.line.promised < 0 and not balance.rest_is_coming
    if purchase.waits_for_money and purchase.position in UNPAID and falls_short:
        payment = transitions.awaited(purchase)
        yield Problem.about(
            payment,
            "wrong_amount",
            f"The order's total is {purchase.total}, but {payment.label} is all that is {transitions.stage(payment)}.",
            fingerprint=f"{purchase.total} {show(payment.amount, payment.currency)}",
            amount=payment.amount,
            difference=balance.difference + balance.line.promised if payment.currency == order.currency else None,
            not_before=payment.changed_at + purchase.grace,
        )


def _who_ended(purchase: Purchase, hold: Hold) -> str:
    """For a hold that has gone though no manager is known to have lifted it."""
    ending = holds.end_of(hold, purchase.order)
    if ending and ending.manager:
        return f"{ending.name} set the order to {ending.to}, which does not say that it may be shipped."
    if ending and ending.by == "person":
        return f"{ending.name} took the order off hold, but may not manage the shop."
    if ending and ending.by == "gateway":
        return "A payment plugin took the order off hold."
    return "The order is no longer on hold, and nothing shows that a manager decided that."


def completed_by_plugin(purchase: Purchase) -> Iterator[Problem]:
    """A gateway's plugin may complete any order whose dispute has ended, and a packer skips completed orders."""
    order, changes = purchase.order, purchase.order.changes
    disputed = [payment for payment in purchase.own_kept if payment.disputes]
    if (
        order.status != "completed"
        or not (changes and disputed and purchase.ships)
        or purchase.facts.policy.has_courier
    ):
        return
    *earlier, last = changes
    was_to_be_packed = any("processing" in (change.was, change.to) for change in earlier) or last.was == "processing"
    completed_before = any("completed" in (change.was, change.to) for change in earlier)
    if last.by == "gateway" and was_to_be_packed and not completed_before:
        payment = disputed[0]
        text = f"The {payment.title} plugin marked the order completed after a dispute. It may not have been shipped."
        yield Problem.about(payment, "completed_by_plugin", text, at=max(d.changed_at for d in payment.disputes))


def paid_twice(purchase: Purchase) -> Iterator[Problem]:
    order, balance = purchase.order, purchase.balance
    if not (surplus := [payment for payment in balance.surplus if payment.net_amount]):
        return
    at, first = max(payment.changed_at for payment in balance.surplus), surplus[0]
    again, fingerprint = " and ".join(p.label for p in surplus), " ".join(payment.key for payment in surplus)
    if not balance.kept and order.method in OFFLINE_METHODS:
        text = f'The order is to be paid by the method "{order.method}", and has also been paid by {again}.'
        yield Problem.about(first, "paid_offline_too", text, fingerprint=fingerprint, at=at)
        return
    by_method = f'the method "{order.method}"'
    text = f"The order was paid by {balance.net_label if balance.kept else by_method}, and again by {again}."
    if any(payment.disputed for payment in (*balance.kept, *surplus)):
        fingerprint += " disputed"
    elif first.claim.by_plugin and first.claim.order_id:  # by which the plugin finds the order
        text = f"{text} {purchase.meta(first).surplus_warning}".strip()
    if purchase.misnamed and purchase.is_history(at):
        text += f" First run `woo-sidecar reconcile --order id:{order.id}`, or a refund will count against it."
    amount = _to_give_back(purchase, surplus)
    # A smaller second payment may be an upsell whose line is about to be added.
    wait = 0 if first.amount == order.total else at + purchase.grace
    yield Problem.about(first, "paid_twice", text, fingerprint=fingerprint, amount=amount, at=at, not_before=wait)


def _to_give_back(purchase: Purchase, surplus: list[Payment]) -> Decimal:
    """What an edit has added to the order since, or a dispute has taken from it, is owed and so is no surplus."""
    balance, currency = purchase.balance, surplus[0].currency
    amount = total(payment.net_amount for payment in surplus if payment.currency == currency)
    if balance.other_currency or currency != purchase.order.currency:
        return amount
    lost = (o.part for o in balance.refunds.unbooked if o.payment in balance.kept and o.part.state == "lost")
    owed = balance.line.due + total(part.amount for part in lost) - total(payment.amount for payment in balance.kept)
    return amount - owed if 0 < owed < amount else amount


def _tidied_away(order: Order) -> bool:
    """It went to the trash after it had been seen to."""
    unshipped = (
        order.trashed_from in STANDARD - {"completed", "refunded"} if order.trashed_from else not order.completed_at
    )
    return order.status == "trash" and order.paid_at is not None and not unshipped


def set_aside(purchase: Purchase) -> Iterator[Problem]:
    """There is money, but the order is where only a person may move it."""
    order, balance = purchase.order, purchase.balance
    if order.paid or purchase.position in UNPAID or not balance.net or balance.disputed or purchase.waits_for_money:
        return
    if purchase.is_deposit or _tidied_away(order) or reinstatement.applies(purchase):
        return
    kind = {Position.CANCELLED: "paid_after_cancel", Position.ELSEWHERE: "paid_but_not_placed"}
    wait = balance.changed_at + purchase.grace
    if order.paid_at:
        reopened = purchase.position is Position.REOPENED
        wait = after_staff(purchase, order.modified_at, _TIME_TO_EDIT if reopened else _TIME_FOR_STAFF)
    yield Problem.about(
        balance.kept[0],
        kind.get(purchase.position, "not_applied"),
        f'This order of {purchase.total} has the status "{order.status}", but was paid with {balance.net_label}.'
        + reinstatement.why_not(purchase),
        fingerprint=f"{order.status} {purchase.total} {balance.shown}",
        at=balance.changed_at,
        not_before=wait,
    )


def promised_money(purchase: Purchase) -> Iterator[Problem]:
    order, balance = purchase.order, purchase.balance
    if purchase.waits_for_money and (payment := transitions.awaited(purchase)).needs:
        text = f"{payment.label} is waiting for you. {payment.needs}"
        yield Problem.about(payment, "waits_at_gateway", text, key=payment.key, amount=payment.amount)
    for payment in (payment for payment in balance.promised if payment.state is State.AUTHORISED):
        if order.status == "cancelled":
            text = f"{payment.label} is authorised, but the order is cancelled."
            wait = after_staff(purchase, max(payment.changed_at, order.modified_at))
            yield Problem.about(payment, "authorised_after_cancel", text, key=payment.key, not_before=wait)
        # If the order is paid anyway, the authorisation is best left to lapse.
        elif (deadline := payment.lapses_at) and order.status != "trash" and not (balance.exact and balance.net):
            wait = deadline - min(_LAPSE_WARNING, (deadline - payment.created_at) / 2)  # some last only a day or two
            when = times.moment(deadline, purchase.facts.policy.zone)
            text = f"{payment.label} is only authorised, and lapses on {when}."
            yield Problem.about(payment, "lapsing", text, key=payment.key, deadline=deadline, not_before=wait)


def held_for_nothing(purchase: Purchase) -> Iterator[Problem]:
    order, balance = purchase.order, purchase.balance
    if purchase.held_for_nothing and not purchase.releases_itself:
        end = transitions.end_of_hold(purchase)
        wait = after_staff(purchase, max(end.at, order.modified_at)) if balance.line.lost else end.at + purchase.grace
        last = order.changes[-1] if order.changes else None
        who = f" {last.name} put it on hold, so ask them first." if last and last.by == "person" else ""
        text = f"{end.reason} The order is still on hold.{who}"
        yield Problem.about(end.payment, "still_on_hold", text, fingerprint=end.key, at=end.at, not_before=wait)


def held_without_payment(purchase: Purchase) -> Iterator[Problem]:
    order, balance, kind = purchase.order, purchase.balance, "held_without_payment"
    if not purchase.facts.payments and not order.paid and any(h.placed_by == "sidecar" for h in purchase.active_holds):
        yield Problem(kind, "", "The order is on hold for a payment that is not its own.", at=purchase.facts.now)
    # A dispute's end can bring back no money that was refunded.
    may_return = balance.disputed and any(payment.refunded < payment.amount for payment in balance.kept)
    if purchase.position is not Position.AWAITING or balance.promised or balance.net or may_return:
        return
    if balance.kept:
        at = max((r.changed_at for p in balance.kept for r in p.refunds), default=balance.changed_at)
        text = f"{balance.label} was given back, but the order is still on hold and keeps its stock."
        yield Problem.about(balance.kept[0], kind, text, key="refunded", at=at, not_before=at + purchase.grace)
    else:
        yield from _held_for_a_payment_that_never_came(purchase)


def _held_for_a_payment_that_never_came(purchase: Purchase) -> Iterator[Problem]:
    order, kind = purchase.order, "held_without_payment"
    for payment in purchase.failed_payments:
        if purchase.facts.done.get(key := f"fail:{payment.key}"):
            text = f"{payment.label} failed for good. The order is on hold again and keeps its stock."
            yield Problem.about(payment, kind, text, key=key, amount=payment.amount)
    for payment in () if purchase.unlinked_money else purchase.facts.payments:
        held_for_it = order.transaction_id in payment.ids or purchase.facts.done.get(f"await:{payment.key}")
        if held_for_it and payment.state is not State.FAILED:
            text = f"{payment.label} has not gone through, but the order is on hold for it and keeps its stock."
            wait = payment.changed_at + _TIME_FOR_STAFF
            yield Problem.about(payment, kind, text, key=payment.key, not_before=wait)


def unchecked_gateway(purchase: Purchase) -> str:
    """The gateway that the store says paid this order, where no money is known to bear that out."""
    order, facts = purchase.order, purchase.facts
    explained = purchase.balance.kept or purchase.balance.promised or purchase.unlinked_money
    if not order.paid or order.total <= 0 or order.status == "refunded" or explained or purchase.payer:
        return ""
    return next((name for name, meta in facts.plugin_meta.items() if meta.owns), "")


def can_rule_out_money(purchase: Purchase, gateway: str) -> bool:
    """With no id on the order, only a full list of the period's payments shows that none is for it."""
    order, facts = purchase.order, purchase.facts
    since, until = facts.policy.listed.get(gateway, (0, 0))
    listed = since <= order.created_at and (order.paid_at or order.modified_at) <= until
    return bool(facts.plugin_meta[gateway].lookups or facts.payments or listed)


def no_money(purchase: Purchase) -> Iterator[Problem]:
    order, facts = purchase.order, purchase.facts
    if (gateway := unchecked_gateway(purchase)) and can_rule_out_money(purchase, gateway):
        title, at = facts.plugin_meta[gateway].title, order.paid_at or order.modified_at
        owed = order.total - order.refunded
        yield Problem(
            "no_money",
            "",
            f"The order is marked paid by {title}, but {title} has no payment of {show(owed, order.currency)} for it.",
            amount=owed,
            currency=order.currency,
            payment=facts.payments[-1].key if facts.payments else "",
            at=at,
            not_before=at + facts.policy.grace,
        )


def method_not_saved(purchase: Purchase) -> Iterator[Problem]:
    if purchase.facts.overtook_plugin and purchase.order.paid and purchase.order.status != "refunded":
        text = "The buyer asked to save the payment method, but the plugin never finished, so renewals may lack it."
        for payment in purchase.balance.kept[:1]:
            yield Problem.about(payment, "method_not_saved", text, at=purchase.facts.now)
