"""Compares an order with its payments and with what was done before, and says what to do next."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from sidecar.cases import KINDS, disputes, finding, writes
from sidecar.cases.writes import History, KeepsReverting
from sidecar.rules import transitions
from sidecar.rules.balance import money_in
from sidecar.rules.facts import Action, Decision, Facts, Memory
from sidecar.rules.notices import notices
from sidecar.rules.order import status_name
from sidecar.rules.payment import state_name
from sidecar.rules.problem import Problem
from sidecar.rules.purchase import Purchase, assess
from sidecar.rules.standing import standing
from sidecar.rules.transitions import TABLE, Change, Transition
from sidecar.wording import say, sentences

MOST_REPAIRS = 2
NO_PAYMENT = say("No money is linked to this order.")
_LONGEST_LOCK = 3600  # a lock further off than this is a wrong clock, not a checkout
_NEXT_LISTING = 600


class Wait(Struct, frozen=True, order=True):
    until: float
    reason: str = ""


def decide(facts: Facts) -> Decision:
    if facts.order is None:
        return _order_is_gone(facts)
    purchase = assess(facts.order, facts)
    found = finding.on_order(purchase)

    # Some of a person's answers need no write. They change what is remembered, and so the balance.
    if (memory := _answered(purchase, found)) != purchase.memory:
        return decide(replace(facts, memory=memory, holds=purchase.holds))

    # Each transition that applies is carried out, waits, or is refused with a case. One write goes at a time.
    outcomes = list(_run_table(purchase, found))
    action = next((outcome for outcome in outcomes if isinstance(outcome, Action)), None)
    waits = [outcome for outcome in outcomes if isinstance(outcome, Wait)]
    found += [outcome for outcome in outcomes if isinstance(outcome, Problem)]

    cases, early = _split_by_patience(purchase, found)
    disagreement = next((problem for problem in early if not KINDS[problem.kind].is_reminder), None)
    waits += [*(Wait(problem.not_before) for problem in early), *_wait_for_listing(purchase)]
    waits += map(Wait, _deadlines(cases, facts.now))
    return Decision(
        _reason(action, cases, disagreement, waits) or _summary(purchase),
        purchase.memory,
        purchase.holds,
        purchase.balance.lines,
        standing(purchase),
        action,
        tuple(cases),
        disagreement,
        tuple(notices(purchase)),
        min(waits).until if waits else None,
        purchase.missing,
        purchase.differs and purchase.reports_the_difference,
        purchase.spare,
    )


def _split_by_patience(purchase: Purchase, found: Sequence[Problem]) -> tuple[list[Problem], list[Problem]]:
    """The problems that are cases now, and the new ones that first wait to see if they last."""
    facts = purchase.facts
    early = [p for p in found if p.not_before > facts.now and (p.kind, p.key) not in facts.cases]
    return [replace(p, history=purchase.is_history(p.at)) for p in found if p not in early], early


def _deadlines(cases: Sequence[Problem], now: float) -> list[float]:
    """A case says when its deadline has passed, so the order is looked at then."""
    return [case.deadline for case in cases if case.deadline and case.deadline > now]


def _reason(action: Action | None, cases: Sequence[Problem], disagreement: Problem | None, waits: list[Wait]) -> str:
    """The most pressing thing to say of the order, or ""."""
    if action:
        return action.reason
    if cases:
        return cases[0].text
    if disagreement:
        return sentences(disagreement.text, say("Waiting to see if that lasts."))
    return next((wait.reason for wait in sorted(waits) if wait.reason), "")


def _answered(purchase: Purchase, found: Sequence[Problem]) -> Memory:
    return History.with_approvals(purchase, finding.with_answers(purchase, found))


def _run_table(purchase: Purchase, found: Sequence[Problem]) -> Iterator[Action | Wait | Problem]:
    for row in (row for row in TABLE if purchase.position in row.sources and not _is_left_to_the_parent(purchase, row)):
        if not row.choice:
            for change in row.changes(purchase):
                yield from _vet(purchase, row, change, None)
        for case in (problem for problem in found if row.choice and purchase.choice_on(problem) == row.choice):
            for change in (change for change in row.changes(purchase) if case.key in ("", change.key)):
                yield from _vet(purchase, row, change, case)


def _is_left_to_the_parent(purchase: Purchase, row: Transition) -> bool:
    """The API cannot change a child order of a plugin's own type, such as a deposit.

    That needs no case, since the parcel and the stock are the parent's.
    """
    return purchase.order.own_type and row.target.kind in ("await", "hold", "release", "fail")


def _vet(
    purchase: Purchase, row: Transition, change: Change, chosen_on: Problem | None
) -> Iterator[Action | Wait | Problem]:
    """The checks that every write must pass."""
    target, key = row.target, f"{row.target.kind}:{change.key}"
    times, approved = purchase.facts.done.get(key, 0), key in purchase.memory.approved
    # A case about history stays until its change has been made.
    has_history_case = (History.name, key) in purchase.facts.cases
    refusals: list[Problem] = []
    if wait := _wait_for_the_plugin(purchase, row, change, urgent=row.urgent or bool(chosen_on)):
        yield wait
        refusals += [History.waiting(target, change, approved=approved)] if has_history_case else []
    elif obstacle := next(writes.obstacles(purchase, target, change), None):
        refusals.append(obstacle)
    elif chosen_on:
        yield row.action(purchase, change, (chosen_on.kind, chosen_on.key))
    elif purchase.is_history(change.at) and (has_history_case or not approved):
        refusals.append(History.waiting(target, change, approved=approved))
        if approved:
            yield row.action(purchase, change, (History.name, key))
    elif times >= MOST_REPAIRS:
        refusals.append(KeepsReverting.after(times, target, change))
    else:
        yield row.action(purchase, change, None)
    yield from () if row.has_case else refusals


def _wait_for_the_plugin(purchase: Purchase, row: Transition, change: Change, *, urgent: bool) -> Wait | None:
    now, gateway = purchase.facts.now, change.payment.title
    head_start = max(change.at + purchase.grace, change.not_before)
    if not urgent and now < head_start:
        return Wait(head_start, sentences(change.reason, say("The {gateway} plugin goes first.", gateway=gateway)))
    locked_until = purchase.meta(change.payment).locked_until
    if row.target.kind != "hold" and now < locked_until < now + _LONGEST_LOCK:
        why = say("The {gateway} plugin has locked the order.", gateway=gateway)
        return Wait(locked_until, sentences(change.reason, why))
    return None


def _wait_for_listing(purchase: Purchase) -> Iterator[Wait]:
    """A paid order with no payment id is checked again once its gateway has listed the payments of that time."""
    order, facts = purchase.order, purchase.facts
    if (gateway := purchase.unchecked_gateway) and not purchase.can_rule_out_money(gateway):
        _, listed_until = facts.policy.listed.get(gateway, (0, 0))
        if (order.paid_at or order.modified_at) > listed_until:
            yield Wait(facts.now + _NEXT_LISTING)


def _summary(purchase: Purchase) -> str:
    """Where an order stands that needs neither a write nor a person."""
    order, balance = purchase.order, purchase.balance
    if awaited := disputes.awaited_outcome(purchase):
        return awaited
    if purchase.waits_for_money:
        return transitions.stage(transitions.awaited(purchase))
    if balance.kept and order.paid:
        is_explained = purchase.memory.repaid and purchase.differs
        repaid = say("A person said that the customer was repaid another way.") if is_explained else ""
        return sentences(_debt_that_was_ended(purchase) or balance.sentence, repaid, finding.suggestion(purchase))
    if balance.kept and not balance.net:
        return say("{payment} was given back, so it pays for nothing.", payment=balance.label)
    if balance.in_review:
        return say("{payment} is in fraud review.", payment=balance.label)
    if balance.kept:
        status = status_name(order.status)
        return say('{payment} is in, and the status "{status}" is left as it is.', payment=balance.label, status=status)
    return _summary_without_money(purchase)


def _debt_that_was_ended(purchase: Purchase) -> str:
    """Nothing more is due, and yet the order and the gateway do not agree."""
    order, balance = purchase.whole, purchase.balance
    ended = any(d.state == "lost" and d.id in purchase.memory.repaid for p in balance.kept for d in p.disputes)
    if ended and not (purchase.differs or balance.disputed) and balance.net < order.total - order.refunded:
        return say("The debit was returned. A person has written it off, or said that it was paid another way.")
    return ""


def _summary_without_money(purchase: Purchase) -> str:
    if purchase.payer:
        return say("It is a part of order {number}, and shares its money.", number=purchase.payer.number)
    if promised := next(iter(purchase.balance.promised), None):
        state = state_name(promised.state)
        return say("The order has gone ahead while {payment} is {state}.", payment=promised.label, state=state)
    if unlinked := purchase.unlinked_money:
        return say("{payment} may be for this order, so the order is left as it is.", payment=unlinked[0].label)
    if gateway := purchase.unchecked_gateway:
        return say(
            "The order holds no {gateway} payment id to check.", gateway=purchase.facts.plugin_meta[gateway].title
        )
    return say("The order needs no payment that the sidecar can check.") if purchase.order.paid else NO_PAYMENT


def _order_is_gone(facts: Facts) -> Decision:
    lines = tuple(money_in(currency, facts.payments) for currency in sorted({p.currency for p in facts.payments}))
    reason, found = say("The store no longer has this order."), tuple(finding.on_deleted_order(facts))
    look_again = min(_deadlines(found, facts.now), default=None)
    return Decision(reason, facts.memory, facts.holds, lines, "failed", None, found, look_again=look_again)
