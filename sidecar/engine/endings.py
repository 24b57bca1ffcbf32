"""How a case ended, in words, from the facts that closed it."""

from sidecar.ledger import orders
from sidecar.ledger.cases import Case
from sidecar.ledger.database import Database
from sidecar.rules.facts import VERBS, Decision, Facts, HoldState
from sidecar.rules.holds import SHORT, end_of
from sidecar.rules.money import show
from sidecar.rules.payment import Payment, State

_ABOUT_A_WRITE = ("gave_up", "history")  # their key is the write's
_ABOUT_A_PROMISE = ("lapsing", "authorised_after_cancel", "waits_at_gateway")


def of_order(facts: Facts, decision: Decision, case: Case) -> str:
    payment = next((payment for payment in facts.payments if payment.key == case.payment), None)
    if case.kind in _ABOUT_A_WRITE:
        would, did = VERBS[case.key.partition(":")[0]]
        what = f"{did}." if facts.done.get(case.key) else f"The sidecar no longer tries to {would}."
    elif case.kind == "wrong_amount" and (manager := _who_accepted(facts, decision)):
        what = f"{manager} took the order off hold, and so accepted the amount."
    elif payment:
        what = _became_of(payment, case)
    else:
        what = "The payment is no longer this order's." if case.payment else ""
    stands = f"The order is {facts.order.status.replace('-', ' ')}." if facts.order else ""
    if decision.action:
        then = f"The sidecar's next step is to {VERBS[decision.action.kind][0]}."
    else:
        then = "Another case on it still stands." if decision.problems else decision.reason
    return " ".join(filter(None, (what, stands, then)))


def _who_accepted(facts: Facts, decision: Decision) -> str:
    lifted = (hold for hold in decision.holds if hold.key == SHORT and hold.state is HoldState.LIFTED)
    return next((end.name for hold in lifted if facts.order and (end := end_of(hold, facts.order))), "")


def of_payment(db: Database, payment: Payment | None, order_ref: int | None, case: Case) -> str:
    """For a case that is about a payment alone."""
    if payment is None:
        return ""
    if case.kind == "contradicted":
        return f"The gateway now shows {payment.label} as {payment.state}."
    if order_ref:
        return f"{payment.label} now belongs to order {orders.get(db, order_ref).number}."
    return _became_of(payment, case)


def _became_of(payment: Payment, case: Case) -> str:
    dispute = next((dispute for dispute in payment.disputes if dispute.round == case.key), None)
    if case.kind == "dispute" and dispute and dispute.state == "won":
        return "The dispute ended in your favour."
    if case.kind == "dispute" and dispute and dispute.state == "lost":
        return f"The dispute was lost, and {show(dispute.amount, payment.currency)} went back to the buyer."
    if payment.refunded == payment.amount:
        return f"{payment.label} was refunded."
    if case.kind == "review" and payment.review != "open":
        return "The fraud review has ended."
    if case.kind in _ABOUT_A_PROMISE and not payment.promised:
        return f"{payment.label} {'was captured' if payment.state is State.CAPTURED else 'did not go through'}."
    return ""
