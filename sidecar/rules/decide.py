"""The one place that knows what "paid" means."""

from msgspec.structs import replace

from sidecar.rules import amounts, disputes, paid, unpaid
from sidecar.rules.cases import Problem
from sidecar.rules.facts import Decision, Facts
from sidecar.rules.look import Look
from sidecar.rules.payment import State

LAPSE_WARNING = 2 * 86400


def decide(facts: Facts) -> Decision:
    """Compare an order with its payments and with what was done: what to do next, or when to look again."""
    if facts.order is None:
        return _order_is_gone(facts)
    order = facts.order
    if facts.memory.undated and order.status == "on-hold" and order.paid_at is None:
        order = replace(order, paid_at=order.modified_at)  # held after payment, and not awaiting it
    look = Look(facts, order)
    disputes.judge(look)
    if order.paid:
        paid.judge(look)
    else:
        unpaid.judge(look)
    amounts.paid_twice(look)
    _lapsing(look)
    return look.decision()


def _order_is_gone(facts: Facts) -> Decision:
    finished = facts.memory.verified and facts.last_status in ("completed", "refunded", "trash")
    problems = tuple(
        Problem(
            "no_order",
            p.key,
            f"{p.label} is for an order that the store no longer has.",
            "",
            p.net_amount,
            p.currency,
            p.key,
        )
        for p in facts.payments
        if p.net_amount and not finished
    )
    problems += tuple(problem for payment in facts.payments for problem in disputes.open_on(payment))
    return Decision("The store no longer has this order.", facts.memory, problems=problems)


def _lapsing(look: Look) -> None:
    for payment in look.facts.payments:
        deadline = payment.lapses_at
        if payment.state is not State.AUTHORISED or not deadline or look.order.status in ("cancelled", "trash"):
            continue
        if look.cover.exact and look.cover.held:
            continue  # the order is paid, so this one is best left to lapse
        # Some authorisations last only a day or two.
        warn_at = deadline - min(LAPSE_WARNING, (deadline - payment.created_at) / 2)
        text = f"{payment.label} is only authorised, and lapses on {disputes.moment(deadline)}."
        if not look.wait(warn_at, text):
            at, amount = payment.changed_at, payment.amount
            look.problem("lapsing", text, payment, at=at, key=payment.key, amount=amount, deadline=deadline)
