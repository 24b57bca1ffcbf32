"""A dispute's case, from its opening to its end. Holding the parcel is among the rules for paid orders."""

from collections.abc import Iterator
from datetime import UTC, datetime

from sidecar.rules import refunds
from sidecar.rules.cases import Problem
from sidecar.rules.facts import Notice
from sidecar.rules.look import Look
from sidecar.rules.money import show
from sidecar.rules.payment import Payment


def moment(timestamp: float) -> str:
    return f"{datetime.fromtimestamp(timestamp, UTC):%Y-%m-%d %H:%M} UTC"


def open_on(payment: Payment, cut_off: float = 0) -> Iterator[Problem]:
    """A dispute has its deadline whether or not there is an order. A new deadline is a new round, and a new case."""
    for dispute in (dispute for dispute in payment.disputes if dispute.state == "open"):
        due, currency = dispute.respond_by, payment.currency
        text = f"The buyer disputes {show(dispute.amount, currency)} of {payment.label}."
        text += f" The deadline to answer is {moment(due)}." if due else ""
        facts, history = str(int(due or 0)), dispute.changed_at < cut_off
        yield Problem("dispute", dispute.round, text, facts, dispute.amount, currency, payment.key, due, history)


def judge(look: Look) -> None:
    for payment in look.facts.payments:
        look.problems += open_on(payment, 0 if look.memory.asked else look.facts.policy.cut_off)
        for dispute in payment.disputes:
            key, amount, at = dispute.round, dispute.amount, dispute.changed_at
            shown, extra = show(amount, payment.currency), {"dispute_id": dispute.id}
            opened_at = at if dispute.reopened else dispute.created_at
            look.notices.append(Notice("dispute.opened", key, opened_at, payment, amount, extra))
            if dispute.state == "open":
                continue
            look.notices.append(Notice("dispute.closed", key, at, payment, amount, extra | {"outcome": dispute.state}))
            still_paid = payment in look.cover.surplus and look.cover.exact and look.cover.stands
            if dispute.state == "lost" and not still_paid and look.order.status not in ("cancelled", "refunded"):
                unbooked = {outflow.part.id for outflow in refunds.unexplained(look)[0]}
                if dispute.id in unbooked or payment.currency != look.order.currency:
                    text = f"The dispute on {payment.label} was lost, and {shown} went back to the buyer."
                    look.problem("dispute_lost", text, payment, at=at, key=key, amount=amount)
