"""Rules for an order that the store counts as paid."""

from sidecar.rules import amounts, refunds
from sidecar.rules.facts import Notice
from sidecar.rules.look import Look
from sidecar.rules.matching import CLOCK_SLACK
from sidecar.rules.money import total

_NEXT_LISTING = 600


def judge(look: Look) -> None:
    order, cover = look.order, look.cover
    if not cover.kept:
        _no_money(look)
        return
    if order.status != "on-hold":
        look.remember(undated=order.paid_at is None)
    verified = _verify(look)
    if verified:
        look.remember(verified=cover.keys)
    _hold_while_contested(look)
    if cover.contested:
        look.remember(hold_ended=False)
    elif order.status != "on-hold" and (_was_awaited(look) or any(p.disputes or p.review for p in cover.kept)):
        look.remember(hold_ended=True)
    if verified and order.status == "on-hold" and cover.stands:
        _release(look)
    refunds.judge(look)
    if verified and cover.stands and order.status not in ("on-hold", "refunded") and order.refunded < order.total:
        at = order.paid_at or cover.changed_at
        amount = total(p.amount for p in cover.kept)
        look.notices.append(Notice("order.paid", "", at, cover.kept[0], amount, money_at=cover.changed_at))
        ended = {dispute.round: dispute.changed_at for payment in cover.kept for dispute in payment.disputes}
        for key in look.memory.holds_seen:
            at = ended.get(key, cover.changed_at)
            look.notices.append(Notice("order.released", key, at, cover.kept[0], cover.kept[0].amount))
    if look.memory.unsaved and order.status != "refunded":
        text = "The buyer asked to save the payment method, but the plugin never finished, so renewals may lack it."
        look.problem("method_not_saved", text, cover.kept[0], at=look.facts.now)


def _verify(look: Look) -> bool:
    """Whether the money covered the order when it was completed, or a person said it will do."""
    order, cover = look.order, look.cover
    if set(look.memory.verified) & set(cover.keys):
        return True
    completed_at = order.paid_at or order.modified_at
    early = (r for p in cover.kept for r in p.refunds if r.created_at < completed_at)
    if cover.exact and not any(r.state in ("pending", "succeeded") for r in early):
        return True
    deposit = order.custom and cover.held < order.total
    if deposit or amounts.rest_is_coming(look) or (order.status == "refunded" and not cover.held):
        return False
    if not amounts.wrong_amount(look):
        return False
    if order.status != "on-hold":
        return True
    reason = f"A person accepted {cover.shown} for this order of {look.total}."
    look.propose("release", "amount", reason, cover.kept[0], at=cover.changed_at, chosen=True, verifies=cover.keys)
    return False


def _hold_while_contested(look: Look) -> None:
    for payment in look.cover.kept:
        causes = [(d.round, "dispute", "is disputed", d.changed_at) for d in payment.disputes if d.state != "won"]
        if payment.review == "open":
            causes.append((f"review:{payment.key}", "review", "is in fraud review", payment.changed_at))
        for key, cause, words, at in causes:
            reason = f"{payment.label} {words}."
            if cause == "review":
                look.problem("review", reason, payment, at=at, key=payment.key)
            if look.order.status == "on-hold":
                look.notices.append(Notice("order.held", key, at, payment, payment.amount, {"cause": cause}))
            # Once a hold has been seen, whoever lifts it does so knowing of the cause.
            if look.order.status == "on-hold" and key not in look.memory.holds_seen:
                look.remember(holds_seen=(*look.memory.holds_seen, key))
            elif key not in look.memory.holds_seen:
                look.propose("hold", key, reason, payment, at=at, urgent=True, has_case=True, holds="contested")


def _was_awaited(look: Look) -> bool:
    """Whether a hold on this paid order may date from before its money came."""
    payment, done = look.cover.kept[0], look.facts.done
    if done.get(f"await:{payment.key}") and not done.get(f"pay:{payment.key}"):
        return True  # without the guard, our own hold can land on an order that staff have just completed
    # Some plugins date the order paid on a mere authorisation, and hold it until the capture.
    slack = 0 if payment.was_authorised else CLOCK_SLACK
    return (look.order.paid_at or 0) + slack < look.cover.changed_at


def _release(look: Look) -> None:
    cover, memory = look.cover, look.memory
    payment = cover.kept[0]
    won = [dispute for p in cover.kept for dispute in p.disputes]
    reviewed = any(p.review for p in cover.kept)
    if not (won or memory.held or reviewed or _was_awaited(look)) or memory.hold_ended:
        return  # the staff's own hold, for their own reasons
    at = max([cover.changed_at, *(dispute.changed_at for dispute in won)])
    key = max(won, key=lambda dispute: dispute.changed_at).round if won else payment.key
    if memory.held == "amount" or not (won or reviewed):
        reason = f"{cover.label} now covers the order."
    else:
        reason = f"The {'dispute' if won else 'fraud review'} on {cover.label} ended in your favour."
    if memory.held == "contested":
        look.propose("release", key, reason, payment, at=at)
        return
    text = f"{reason} The order is still on hold."
    look.problem("still_on_hold", text, payment, at=at, after=at + look.grace, facts=key)
    if look.chosen("still_on_hold", "", key):
        reason += " A person released the order."
        back_to = "completed" if look.order.completed_at and not memory.held else ""
        look.propose("release", key, reason, payment, at=at, chosen=True, back_to=back_to)


def _no_money(look: Look) -> None:
    order, facts = look.order, look.facts
    owner = next((name for name, plugin_meta in facts.plugin_meta.items() if plugin_meta.owns), None)
    # As on a shop that has moved or been copied. Another order's money explains nothing.
    explained = any(p.net_amount and look.may_be_for_it(p) for p in facts.unlinked)
    if promised := next((payment for payment in facts.payments if payment.promised), None):
        look.summary = f"The order has gone ahead while {promised.label} is {promised.state}."
    elif owner is None or order.total <= 0 or order.status == "refunded" or explained:
        look.summary = "The order needs no payment that the sidecar can check."
    else:
        plugin_meta, at = facts.plugin_meta[owner], order.paid_at or order.modified_at
        since, until = facts.policy.listed.get(owner, (0, 0))
        # With no id on the order, only a full list of the period's payments shows that none is for it.
        if not plugin_meta.lookups and not facts.payments and not (since <= order.created_at and at <= until):
            look.summary = f"The order holds no {plugin_meta.title} payment id to check."
            if at > until:
                look.wait(facts.now + _NEXT_LISTING, look.summary)
            return
        text = f"The order is marked paid by {plugin_meta.title}, but {plugin_meta.title} has no payment of {look.total} for it."
        payment = facts.payments[-1] if facts.payments else None
        after = at + facts.policy.grace
        look.problem("no_money", text, payment, at=at, after=after, amount=order.total, currency=order.currency)
