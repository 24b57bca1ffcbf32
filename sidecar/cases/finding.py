"""Asks every kind for its problems, and makes their advice safe. Advice that loses money is worse than none."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from sidecar.cases import KINDS, advice_for
from sidecar.cases.kind import Kind, Stray
from sidecar.rules.facts import Facts, Memory
from sidecar.rules.money import show
from sidecar.rules.payment import Payment
from sidecar.rules.problem import Problem
from sidecar.rules.purchase import Purchase
from sidecar.wording import NOTHING, Text, counted, listing, say, sentences


def on_order(purchase: Purchase) -> list[Problem]:
    found = ((kind, problem) for kind in KINDS.values() for problem in kind.find(purchase))
    return [_explain(purchase, kind, problem) for kind, problem in found if _is_its_own(purchase, kind, problem)]


def on_stray(stray: Stray) -> list[Problem]:
    found = (problem for kind in KINDS.values() for problem in kind.find_on_stray(stray))
    return [_safe_in_a_dispute(problem, [stray.payment]) for problem in found]


def on_deleted_order(facts: Facts) -> list[Problem]:
    if facts.has_heir:
        return []
    found = (problem for kind in KINDS.values() for problem in kind.find_on_deleted_order(facts))
    return [_safe_in_a_dispute(problem, facts.payments) for problem in found]


def with_answers(purchase: Purchase, found: Sequence[Problem]) -> Memory:
    """What is remembered of the order once the answers that need no write are carried out."""
    memory = replace(purchase.memory, repaid=purchase.still_repaid)
    for problem in found:
        memory = KINDS[problem.kind].remember(purchase, problem, memory)
    return memory


def suggestion(purchase: Purchase) -> Text:
    if not (labels := [payment.label for payment in purchase.facts.unclaimed]):
        return NOTHING
    return counted(
        "{payments} has no order and fits by amount and time. Compare the buyer, and attach it if it is this order's.",
        "{payments} have no order and fit by amount and time. "
        "Compare the buyers, and attach the one that is this order's.",
        len(labels),
        payments=listing(labels),
    )


def _is_its_own(purchase: Purchase, kind: type[Kind], problem: Problem) -> bool:
    """The other cases about a shared payment are raised on the order that the payment is linked to."""
    return not problem.payment or purchase.answers_for(problem.payment) or kind.about_the_sum


def _explain(purchase: Purchase, kind: type[Kind], problem: Problem) -> Problem:
    if kind.takes_a_payment:
        problem = replace(problem, text=sentences(problem.text, suggestion(purchase)))
    if purchase.partners and (kind.about_the_sum or kind.may_refund):
        problem = _as_part_of_a_purchase(purchase, problem)
    if kind.unwanted_money:
        problem = _with_a_later_order_in_mind(purchase, problem)
    return _safe_in_a_dispute(problem, purchase.facts.payments)


def _as_part_of_a_purchase(purchase: Purchase, problem: Problem) -> Problem:
    whole = show(purchase.whole.total, purchase.order.currency)
    together = counted(
        "It shares its money with order {numbers}. Together they come to {total}.",
        "It shares its money with orders {numbers}. Together they come to {total}.",
        len(purchase.partners),
        numbers=listing(order.number for order in purchase.partners),
        total=whole,
    )
    return replace(problem, text=sentences(problem.text, together), fingerprint=f"{problem.fingerprint} of {whole}")


def _with_a_later_order_in_mind(purchase: Purchase, problem: Problem) -> Problem:
    """A plugin that reuses an order's payment or checkout for a later order may credit the money to the first."""
    if not (rival := purchase.facts.rivals.get(problem.payment)):
        return problem
    needs_its_money = KINDS[problem.kind].takes_a_payment
    advice = sentences(
        say("Unpaid order #{number} shares this payment's checkout and has its amount.", number=rival.number),
        say("If the buyer meant that one, detach the payment and cancel this order.")
        if needs_its_money
        else say("If the buyer meant that one, detach the payment."),
        say("Attach it to #{number} unless it goes there by itself.", number=rival.number),
        say("Otherwise: {advice}", advice=advice_for(problem.kind, problem.advice)),
    )
    return replace(problem, advice=advice)


def _safe_in_a_dispute(problem: Problem, payments: Iterable[Payment]) -> Problem:
    if KINDS[problem.kind].may_refund and any(payment.disputed for payment in payments):
        wait = say("Give no money back until the open dispute has ended, or you may lose it twice.")
        return replace(problem, advice=wait)
    return problem
