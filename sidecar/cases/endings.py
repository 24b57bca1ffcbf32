"""How a case ended, in words, from the facts that closed it."""

from sidecar.cases import KINDS
from sidecar.cases.kind import Closing
from sidecar.rules.facts import VERBS, Decision, Facts
from sidecar.rules.order import status_name
from sidecar.rules.payment import Payment
from sidecar.wording import NOTHING, Text, say, sentences


def of_order(facts: Facts, decision: Decision, kind: str, key: str, payment_key: str) -> Text:
    payment = next((payment for payment in facts.payments if payment.key == payment_key), None)
    what = KINDS[kind].ending(Closing(key, payment, facts, decision))
    if payment_key and not (what or payment):
        what = say("The payment is no longer this order's.")
    stands = _where_it_stands(facts.order.status) if facts.order else ""
    return sentences(what, stands, _what_follows(decision))


def _what_follows(decision: Decision) -> str:
    """It is kept for good, so it leaves out what is only being waited for."""
    if decision.action and (decision.action.status or decision.action.set_paid or decision.action.refund):
        return say("The sidecar's next step is to {step}.", step=VERBS[decision.action.kind][0])
    if decision.problems:
        return say("Another case on it still stands.")
    return "" if decision.action or decision.disagreement else decision.reason


def _where_it_stands(status: str) -> Text:
    return (
        say("The order is on hold.")
        if status == "on-hold"
        else say("The order is {status}.", status=status_name(status))
    )


def of_payment(payment: Payment | None, order_number: str, kind: str, key: str) -> Text:
    """For a case that is about a payment alone. `order_number` is of the order that now has it, or ""."""
    if payment is None:
        return NOTHING
    linked = say("{payment} now belongs to order {number}.", payment=payment.label, number=order_number)
    return sentences(KINDS[kind].ending(Closing(key, payment)), linked if order_number else "")
