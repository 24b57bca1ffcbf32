"""A dispute's case, from its opening to its end. Holding the parcel is among the rules for paid orders."""

from datetime import UTC, datetime

from sidecar.rules import refunds
from sidecar.rules.facts import Notice
from sidecar.rules.look import Look
from sidecar.rules.money import show


def moment(timestamp: float) -> str:
    return f"{datetime.fromtimestamp(timestamp, UTC):%Y-%m-%d %H:%M} UTC"


def judge(look: Look) -> None:
    for payment in look.facts.payments:
        for dispute in payment.disputes:
            key, amount, at, deadline = dispute.id, dispute.amount, dispute.changed_at, dispute.respond_by
            shown, extra = show(amount, payment.currency), {"dispute_id": key}
            look.notices.append(Notice("dispute.opened", key, dispute.created_at, payment, amount, extra))
            if dispute.state == "open":
                text = f"The buyer disputes {shown} of {payment.label}."
                text += f" Answer by {moment(deadline)}." if deadline else ""
                look.problem("dispute", text, payment, at=at, key=key, amount=amount, deadline=deadline)
                continue
            look.notices.append(Notice("dispute.closed", key, at, payment, amount, extra | {"outcome": dispute.state}))
            if dispute.state == "lost" and look.order.status not in ("cancelled", "refunded"):
                unbooked = {outflow.part.id for outflow in refunds.unexplained(look)[0]}
                if key in unbooked or payment.currency != look.order.currency:
                    text = f"The dispute on {payment.label} was lost, and {shown} went back to the buyer."
                    look.problem("dispute_lost", text, payment, at=at, key=key, amount=amount)
