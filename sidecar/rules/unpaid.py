"""Rules for an order that the store does not count as paid."""

from sidecar.rules import amounts
from sidecar.rules.facts import Notice
from sidecar.rules.look import Look
from sidecar.rules.money import show, total
from sidecar.rules.payment import Payment, State

_OPEN = ("pending", "failed")
_LONG_REVIEW = 86400
_TIME_FOR_STAFF = 3600  # who cancel a paid order and then refund it, or reopen it to edit it


def judge(look: Look) -> None:
    promised = [payment for payment in look.facts.payments if payment.promised]
    if promised and (not look.cover.held or amounts.rest_is_coming(look)):
        _promised(look, promised)
    elif look.cover.held:
        _money_is_in(look)
    elif look.cover.kept:
        _given_back(look)
    else:
        _no_money(look)


def _unsaved(look: Look, payment: Payment) -> bool:
    wanted = payment.saves_method or look.facts.plugin_meta[payment.gateway].saves_method
    return wanted and look.memory.plugin and not look.order.renewal and look.order.status != "on-hold"


def _pay(look: Look, reason: str, *, chosen: bool = False) -> None:
    cover = look.cover
    payment = cover.kept[0]
    look.propose(
        "pay",
        payment.key,
        reason,
        payment,
        at=cover.changed_at,
        amount=total(p.amount for p in cover.kept if p.currency == payment.currency),
        chosen=chosen,
        verifies=cover.keys,
        unsaved=_unsaved(look, payment),
    )


def _await(look: Look, payment: Payment, reason: str) -> None:
    if look.position in _OPEN:
        look.propose("await", payment.key, reason, payment, at=payment.changed_at, unsaved=_unsaved(look, payment))
    else:
        look.summary = reason


def _money_is_in(look: Look) -> None:
    order, cover = look.order, look.cover
    payment, at = cover.kept[0], cover.changed_at
    whole = cover.exact and all(p.net_amount == p.amount for p in cover.kept)
    if any(dispute.state != "won" for p in cover.kept for dispute in p.disputes):
        return  # the dispute has its case
    if look.position not in (*_OPEN, "awaiting"):
        _set_aside(look)
    elif not whole:
        if amounts.wrong_amount(look):
            _pay(look, f"A person accepted {cover.shown} for this order of {look.total}.", chosen=True)
    elif cover.contested:
        _await(look, payment, f"{cover.label} is in fraud review.")
        text = f"{cover.label} is still in fraud review, and the order waits for it."
        look.problem("review", text, payment, at=at, after=at + _LONG_REVIEW, key=payment.key)
        if order.status == "on-hold":
            look.notices.append(Notice("order.held", "review", at, payment, payment.amount, {"cause": "review"}))
    else:
        _pay(look, f"{cover.label} succeeded.")


def _set_aside(look: Look) -> None:
    """There is money, but the order is where only a person may move it."""
    order, cover = look.order, look.cover
    payment, at = cover.kept[0], cover.changed_at
    if (order.custom and cover.held < order.total) or (order.status == "trash" and order.paid_at):
        look.summary = f'{cover.label} is in, and the status "{order.status}" is left as it is.'
        return
    text = f'This order of {look.total} has the status "{order.status}", but was paid with {cover.net_label}.'
    kind = {
        "cancelled": "paid_after_cancel",
        "on-hold": "not_applied",
        "unpaid with a paid date": "not_applied",
    }.get(look.position, "needs_person")
    after = at + look.grace
    if order.paid_at and not look.is_history(order.modified_at):
        after = order.modified_at + _TIME_FOR_STAFF
    facts = f"{order.status} {look.total} {cover.shown}"
    look.problem(kind, text, payment, at=at, after=after, facts=facts)
    if look.chosen(kind, "", facts) and cover.stands:
        _pay(look, f"A person reinstated the order, for which {cover.label} stands.", chosen=True)


def _promised(look: Look, promised: list[Payment]) -> None:
    order, plugin_meta = look.order, look.facts.plugin_meta
    payment = max(promised, key=lambda p: (bool(p.ids & plugin_meta[p.gateway].ids), p.changed_at))
    stage = "authorised, and not yet captured" if payment.state is State.AUTHORISED else "under way"
    _await(look, payment, f"{payment.label} is {stage}.")
    if payment.needs:
        text = f"{payment.label} is waiting for you. {payment.needs}"
        look.problem("needs_person", text, payment, at=payment.changed_at, key=payment.key, amount=payment.amount)
    if payment.state is State.AUTHORISED and order.status == "cancelled":
        text = f"{payment.label} is authorised, but the order is cancelled. Capture the payment, or cancel it too."
        at, amount = payment.changed_at, payment.amount
        after = max(at, order.modified_at) + _TIME_FOR_STAFF
        look.problem("needs_person", text, payment, at=at, after=after, key=payment.key, amount=amount)
    # Staff often trim an authorised order before they capture it, so only a shortfall is a problem yet.
    coming = total(p.amount for p in (*look.cover.kept, *promised) if p.currency == order.currency)
    if coming < order.total and not amounts.rest_is_coming(look) and look.position in (*_OPEN, "awaiting"):
        at, facts = payment.changed_at, f"{look.total} {show(payment.amount, payment.currency)}"
        text = f"The order's total is {look.total}, but {payment.label} is all that is {stage}."
        look.problem("wrong_amount", text, payment, at=at, after=at + look.grace, facts=facts, amount=payment.amount)


def _given_back(look: Look) -> None:
    cover = look.cover
    look.summary = f"{cover.label} was given back, so it pays for nothing."
    if look.position == "awaiting" and not cover.contested:
        at = max((r.changed_at for p in cover.kept for r in p.refunds), default=cover.changed_at)
        text = f"{cover.label} was refunded, but the order is still on hold and keeps its stock. Cancel it."
        look.problem("needs_person", text, cover.kept[0], at=at, after=at + look.grace, key="refunded")


def _no_money(look: Look) -> None:
    if other := next((p for p in look.facts.unlinked if p.at_stake and look.may_be_for_it(p)), None):
        look.summary = f"{other.label} may be for this order, so the order is left as it is."
        return
    look.summary = "No payment has gone through."
    for payment in look.facts.payments:
        plugin_meta = look.facts.plugin_meta[payment.gateway]
        # An order that has moved on to another attempt, or another way to pay, is not this payment's to fail.
        untouched = not plugin_meta.lookups and not look.memory.plugin and (plugin_meta.owns or not look.order.method)
        current = untouched or (plugin_meta.owns and bool(payment.ids.intersection(plugin_meta.lookups)))
        if payment.state is State.FAILED and current and look.position in ("pending", "awaiting"):
            look.summary = ""
            look.propose("fail", payment.key, f"{payment.label} failed for good.", payment, at=payment.changed_at)
        elif look.position == "awaiting" and payment.state is not State.FAILED and _held_for(look, payment):
            text = f"{payment.label} has not gone through, but the order is on hold for it and keeps its stock."
            at = payment.changed_at
            look.problem("needs_person", text, payment, at=at, after=at + _TIME_FOR_STAFF, key=payment.key)


def _held_for(look: Look, payment: Payment) -> bool:
    return look.order.transaction_id in payment.ids or bool(look.facts.done.get(f"await:{payment.key}"))
