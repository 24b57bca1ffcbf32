"""Money that does not come to the order's total: too little, too much, or twice."""

from sidecar.rules.cover import comes_to_total
from sidecar.rules.facts import Notice
from sidecar.rules.look import Look
from sidecar.rules.money import total
from sidecar.rules.payment import Payment


def rest_is_coming(look: Look) -> bool:
    promised = [payment for payment in look.facts.payments if payment.promised]
    return bool(promised) and comes_to_total([*look.cover.kept, *promised], look.order, look.facts)


def wrong_amount(look: Look) -> bool:
    """Raise the case and hold the order if the money falls short. Says if a person accepted the amount."""
    order, cover = look.order, look.cover
    payment, at = cover.kept[0], cover.changed_at
    text = f"The order's total is {look.total}, but it was paid with {cover.net_label}."
    facts = f"{look.total} {cover.shown}"
    if order.paid and order.status != "on-hold" and look.facts.done.get("hold:amount"):
        text += " Its hold was lifted, but no fulfilment target hears of it until you accept the amount."
        facts += " lifted"
    accepted = look.chosen("wrong_amount", "", facts) and cover.stands
    if accepted and order.paid and order.status != "on-hold":
        return True
    look.problem("wrong_amount", text, payment, at=at, after=0 if order.paid else at + look.grace, facts=facts)
    short = total(p.net_amount for p in cover.kept if p.currency == order.currency) < order.total
    if short and not accepted and order.status == "on-hold":
        look.notices.append(Notice("order.held", "amount", at, payment, payment.amount, {"cause": "amount"}))
    elif short and not accepted:
        holds = "amount" if order.paid else ""
        look.propose("hold", "amount", text, payment, at=at, urgent=order.paid, has_case=True, holds=holds)
    return accepted


def paid_twice(look: Look) -> None:
    order, cover = look.order, look.cover
    if not cover.surplus:
        return
    at, misnamed = max(payment.changed_at for payment in cover.surplus), _named_in_error(look)
    if standing := [payment for payment in cover.surplus if payment.net_amount]:
        first = cover.label or f'the method "{order.method}"'
        text = f"The order was paid by {first}, and again by {' and '.join(p.label for p in standing)}."
        text = f"{text} {look.facts.plugin_meta[standing[0].gateway].surplus_warning}".strip()
        if misnamed and look.is_history(at):
            text += f" First run `woo-sidecar reconcile --order id:{order.id}`, or a refund will count against it."
        # A smaller second payment may be an upsell whose line is about to be added.
        after = 0 if standing[0].amount == order.total else at + look.grace
        facts = " ".join(payment.key for payment in standing)
        if any(dispute.state == "open" for payment in (*cover.kept, *standing) for dispute in payment.disputes):
            text += " One is disputed: refund nothing until that has ended, or you may lose both."
            facts += " disputed"
        look.problem("paid_twice", text, standing[0], at=at, after=after, facts=facts)
    for extra in misnamed:
        kept = cover.kept[0]
        reason = f"{kept.label} is kept, so that refunding {extra.label} leaves the order as it is."
        key = f"{kept.key}:{extra.key}"
        look.propose("link", key, reason, kept, at=at, urgent=True, has_case=True, keeps_status=True)


def _named_in_error(look: Look) -> list[Payment]:
    """The surplus payments whose refund a plugin would take for this order's."""
    order, cover, plugin_meta = look.order, look.cover, look.facts.plugin_meta
    if not (cover.kept and order.paid):
        return []
    kept = plugin_meta[cover.kept[0].gateway]
    named = {order.transaction_id, *kept.lookups}
    return [
        extra for extra in cover.surplus if named & extra.ids or (plugin_meta[extra.gateway].owns and not kept.owns)
    ]
