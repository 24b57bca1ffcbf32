"""Compares an order with its payments and with what was done before, and says what to do next."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from sidecar.rules import problems, refund_problems, transitions
from sidecar.rules.advice import advise, safe_in_a_dispute
from sidecar.rules.balance import money_in
from sidecar.rules.cases import KINDS, SUGGESTING, Problem
from sidecar.rules.facts import VERBS, Action, Decision, Facts, HoldState, Memory, Standing
from sidecar.rules.holds import SHORT
from sidecar.rules.notices import notices
from sidecar.rules.payment import Payment, State
from sidecar.rules.purchase import Position, Purchase, assess
from sidecar.rules.transitions import TABLE, Change, Target, Transition

MOST_REPAIRS = 2
NO_PAYMENT = "No money is linked to this order."
_LONGEST_LOCK = 3600  # a lock further off than this is a wrong clock, not a checkout
_NEXT_LISTING = 600
_TIME_TO_PAY = 3600  # as long as WooCommerce holds an unpaid order's stock
_FINDERS = (
    problems.disputes,
    problems.wrong_amount,
    problems.short_and_lost,
    problems.will_be_short,
    problems.reviews,
    problems.fraud_warnings,
    problems.set_aside,
    problems.no_money,
    problems.held_for_nothing,
    problems.held_without_payment,
    refund_problems.mismatch,
    refund_problems.not_recorded,
    refund_problems.wrong_records,
    refund_problems.nothing_left,
    problems.method_not_saved,
    problems.completed_by_plugin,
    problems.paid_twice,
    problems.promised_money,
)
_ABOUT_THE_SUM = ("wrong_amount", "still_on_hold", "paid_after_cancel", "not_applied")
_REMINDERS = ("review", "lapsing")  # until these are due, nothing is wrong


class Wait(Struct, frozen=True, order=True):
    until: float
    reason: str = ""


def decide(facts: Facts) -> Decision:
    if facts.order is None:
        return _order_is_gone(facts)
    purchase = assess(facts.order, facts)
    found = [_explain(purchase, p) for finder in _FINDERS for p in finder(purchase) if _is_its_own(purchase, p)]

    # Some of a person's answers need no write. They change what is remembered, and so the balance.
    if (memory := _answered(purchase, found)) != purchase.memory:
        return decide(replace(facts, memory=memory, holds=purchase.holds))

    # Each transition that applies is carried out, waits, or is refused with a case. One write goes at a time.
    outcomes = list(_run_table(purchase, found))
    action = next((outcome for outcome in outcomes if isinstance(outcome, Action)), None)
    waits = [outcome for outcome in outcomes if isinstance(outcome, Wait)]
    found += [outcome for outcome in outcomes if isinstance(outcome, Problem)]

    cases, early = _split_by_patience(purchase, found)
    disagreement = next((problem for problem in early if problem.kind not in _REMINDERS), None)
    waits += [*(Wait(problem.not_before) for problem in early), *_wait_for_listing(purchase)]
    return Decision(
        _reason(action, cases, disagreement, waits) or _summary(purchase),
        purchase.memory,
        purchase.holds,
        purchase.balance.lines,
        _standing(purchase),
        action,
        tuple(cases),
        disagreement,
        tuple(notices(purchase)),
        min(waits).until if waits else None,
        purchase.missing,
        purchase.differs,
    )


def _split_by_patience(purchase: Purchase, found: Sequence[Problem]) -> tuple[list[Problem], list[Problem]]:
    """The problems that are cases now, and the new ones that first wait to see if they last."""
    facts = purchase.facts
    early = [p for p in found if p.not_before > facts.now and (p.kind, p.key) not in facts.cases]
    return [replace(p, history=purchase.is_history(p.at)) for p in found if p not in early], early


def _reason(action: Action | None, cases: Sequence[Problem], disagreement: Problem | None, waits: list[Wait]) -> str:
    """The most pressing thing to say of the order, or ""."""
    if action:
        return action.reason
    if cases:
        return cases[0].text
    if disagreement:
        return f"{disagreement.text} Waiting to see if that lasts."
    return next((wait.reason for wait in sorted(waits) if wait.reason), "")


def _is_its_own(purchase: Purchase, problem: Problem) -> bool:
    """Of a child order's payment, the parent has only the cases about the sum. The child has the others."""
    return problem.payment not in purchase.facts.shared or problem.kind in _ABOUT_THE_SUM


def _explain(purchase: Purchase, problem: Problem) -> Problem:
    suggestion = _suggestion(purchase) if problem.kind in SUGGESTING else ""
    return advise(purchase, replace(problem, text=problem.text + suggestion))


def _suggestion(purchase: Purchase) -> str:
    if not (labels := [payment.label for payment in purchase.facts.unclaimed]):
        return ""
    fit = "has no order and fits" if len(labels) == 1 else "have no order and fit"
    return f" {' and '.join(labels)} {fit} by amount and time. Compare the buyer, and attach it if it is this order's."


def _answered(purchase: Purchase, found: Sequence[Problem]) -> Memory:
    balance, hold = purchase.balance, purchase.hold(SHORT)
    memory = replace(purchase.memory, repaid=refund_problems.still_repaid(purchase))
    goes_ahead = purchase.order.paid and purchase.position is not Position.HELD
    for problem in found:
        choice = purchase.choice_on(problem)
        if choice == "repaid":
            memory = replace(memory, repaid=(*memory.repaid, *refund_problems.repaid(purchase)))
        elif problem.kind == "paid_offline_too" and choice == "confirm":
            memory = replace(memory, verified=(problem.payment,))
        elif problem.kind == "wrong_amount" and goes_ahead:
            # A manager who lifts the hold, with the case's note before them, accepts the amount too.
            told = hold and (hold.placed_by == "sidecar" or (problem.kind, problem.key) in purchase.facts.cases)
            lifted = told and hold and hold.state is HoldState.LIFTED
            if lifted or (choice == "accept" and (balance.stands or not balance.net)):
                memory = replace(memory, verified=balance.keys)
    return replace(memory, approved=_approved(purchase, found))


def _approved(purchase: Purchase, found: Sequence[Problem]) -> tuple[str, ...]:
    """Keep the owner's approval until the action is done, even if its case closes first."""
    answers = {key: bool(choice) for (kind, key), (_, choice) in purchase.facts.cases.items() if kind == "history"}
    standing = (problem for problem in found if (problem.kind, problem.key) in purchase.facts.cases)
    for problem in (problem for problem in standing if "reinstate" in KINDS[problem.kind].choices):
        answers[f"pay:{problem.payment}"] = purchase.choice_on(problem) == "reinstate"  # it may take two writes
    answers = dict.fromkeys(purchase.memory.approved, True) | answers
    return tuple(key for key, approved in answers.items() if approved)


def _run_table(purchase: Purchase, found: Sequence[Problem]) -> Iterator[Action | Wait | Problem]:
    for row in (row for row in TABLE if purchase.position in row.sources):
        if not row.choice:
            for change in row.changes(purchase):
                yield from _vet(purchase, row, change, None)
        for case in (problem for problem in found if row.choice and purchase.choice_on(problem) == row.choice):
            for change in (change for change in row.changes(purchase) if case.key in ("", change.key)):
                yield from _vet(purchase, row, change, case)


def _vet(
    purchase: Purchase, row: Transition, change: Change, chosen_on: Problem | None
) -> Iterator[Action | Wait | Problem]:
    """The checks that every write must pass."""
    now, payment, kind = purchase.facts.now, change.payment, row.target.kind
    key, would = f"{kind}:{change.key}", VERBS[kind][0]
    times, locked_until = purchase.facts.done.get(key, 0), purchase.meta(payment).locked_until

    def case(case_kind: str, why: str) -> list[Problem]:
        amount, text = change.amount or payment.amount, f"{change.reason} {why}"
        return [] if row.has_case else [Problem.about(payment, case_kind, text, key=key, amount=amount, at=change.at)]

    head_start, wait = max(change.at + purchase.grace, change.not_before), None
    if not (row.urgent or chosen_on) and now < head_start:
        wait = Wait(head_start, f"{change.reason} The {payment.title} plugin goes first.")
    elif kind != "hold" and now < locked_until < now + _LONGEST_LOCK:
        wait = Wait(locked_until, f"{change.reason} The {payment.title} plugin has locked the order.")
    # A case about history stays until its change has been made.
    approved, stands = key in purchase.memory.approved, ("history", key) in purchase.facts.cases
    old = (
        f"A person asked the sidecar to {would}."
        if approved
        else f"That was before the sidecar was watching, so it did not {would}."
    )

    if wait:
        yield wait
        yield from case("history", old) if stands else ()
    elif obstacle := _obstacle(purchase, row, change):
        yield from case(obstacle[0], f"The sidecar did not {would}: {obstacle[1]}.")
    elif chosen_on:
        yield row.action(purchase, change, (chosen_on.kind, chosen_on.key))
    elif purchase.is_history(change.at) and (stands or not approved):
        yield from case("history", old)
        if approved:
            yield row.action(purchase, change, ("history", key))
    elif times >= MOST_REPAIRS:
        yield from case("keeps_reverting", f"The sidecar has had to {would} {times} times, and will not again.")
    else:
        yield row.action(purchase, change, None)


def _obstacle(purchase: Purchase, row: Transition, change: Change) -> tuple[str, str] | None:
    """Why the write would do harm: a kind of case, and the cause."""
    payment, kind = change.payment, row.target.kind
    if purchase.order.renewal and not row.target.renewals:
        return "renewal_order", "changing a renewal order can charge, suspend or revive its subscription"
    if purchase.order.split_by_dokan and not purchase.facts.policy.keeps_sub_orders:
        return "would_split_again", "Dokan would delete the order's sub-orders, and send the vendors new ones"
    for other in purchase.balance.promised:
        if _would_move(purchase, row.target, payment, other):
            return "would_move_money", f"that could make a plugin capture or void {other.label}"
    why = "" if row.target.relay or row.target is transitions.DETACHED else purchase.obstacle(payment)
    return ("plugin_missed_it", why) if why and (kind == "link" or not purchase.order.ever_paid) else None


def _would_move(purchase: Purchase, target: Target, payment: Payment, other: Payment) -> bool:
    """Whether a write that is made for one payment could make a plugin capture or void another."""
    plugin = purchase.meta(other)
    if other.state is not State.AUTHORISED or not set(target.effects) & set(plugin.moves_money_on):
        return False
    if other.gateway != payment.gateway:
        return True  # even if the order does not name it yet, since its plugin may be about to
    # A plugin acts on the payment that the order names, and some writes first make that the right one.
    names_the_right_one = target.relay or (target.payment_ids and payment.key not in purchase.facts.shared)
    return not names_the_right_one and bool(other.ids & plugin.ids)


def _wait_for_listing(purchase: Purchase) -> Iterator[Wait]:
    """A paid order with no payment id is checked again once its gateway has listed the payments of that time."""
    order, facts = purchase.order, purchase.facts
    if (gateway := problems.unchecked_gateway(purchase)) and not problems.can_rule_out_money(purchase, gateway):
        _, listed_until = facts.policy.listed.get(gateway, (0, 0))
        if (order.paid_at or order.modified_at) > listed_until:
            yield Wait(facts.now + _NEXT_LISTING)


def _summary(purchase: Purchase) -> str:
    """Where an order stands that needs neither a write nor a person."""
    order, balance = purchase.order, purchase.balance
    if purchase.waits_for_money:
        payment = transitions.awaited(purchase)
        return f"{payment.label} is {transitions.stage(payment)}."
    if balance.kept and order.paid:
        repaid = " A person said that the customer was repaid another way." * bool(purchase.memory.repaid)
        return balance.sentence + (repaid if purchase.differs else "") + _suggestion(purchase)
    if balance.kept and not balance.net:
        return f"{balance.label} was given back, so it pays for nothing."
    if balance.in_review:
        return f"{balance.label} is in fraud review."
    if balance.kept:
        return f'{balance.label} is in, and the status "{order.status}" is left as it is.'
    if purchase.payer:
        return f"It is a part of order {purchase.payer.number}, and shares its money."
    if balance.promised:
        return f"The order has gone ahead while {balance.promised[0].label} is {balance.promised[0].state}."
    if purchase.unlinked_money:
        return f"{purchase.unlinked_money[0].label} may be for this order, so the order is left as it is."
    if gateway := problems.unchecked_gateway(purchase):
        return f"The order holds no {purchase.facts.plugin_meta[gateway].title} payment id to check."
    return "The order needs no payment that the sidecar can check." if order.paid else NO_PAYMENT


def _standing(purchase: Purchase) -> Standing:
    order = purchase.order
    if order.status in ("pending", "failed", "cancelled", "refunded", "trash"):
        return "confirming" if _money_may_come(purchase) else "failed"
    free = not order.total and order.status in ("processing", "completed")
    return "confirmed" if free or (purchase.verified and purchase.balance.stands) else "confirming"


def _money_may_come(purchase: Purchase) -> bool:
    """Or has come. Until this is ruled out, a buyer must not be asked to pay again."""
    order, facts = purchase.order, purchase.facts
    if purchase.unlinked_money or any(payment.net_amount or payment.promised for payment in facts.payments):
        return True
    if order.status not in ("pending", "failed"):
        return False
    if order.status == "pending" and not facts.payments:
        return not _no_payment_is_listed(purchase)
    if _moved_on_to_another_method(purchase):
        return order.status == "pending" or facts.now < order.modified_at + _TIME_TO_PAY
    return _may_still_be_paying(purchase)


def _no_payment_is_listed(purchase: Purchase) -> bool:
    """Only a full list of its gateway's payments, up to when the buyer had long left, shows that there is none."""
    order, facts = purchase.order, purchase.facts
    listed = (facts.policy.listed.get(name, (0, 0)) for name, meta in facts.plugin_meta.items() if meta.owns)
    return any(since <= order.created_at and order.modified_at + _TIME_TO_PAY <= until for since, until in listed)


def _moved_on_to_another_method(purchase: Purchase) -> bool:
    """The buyer may be paying in a way of which the gateways here know nothing."""
    facts = purchase.facts
    through_a_plugin = purchase.memory.plugin or any(meta.owns for meta in facts.plugin_meta.values())
    tried_its_method = {purchase.meta(payment).owns for payment in facts.payments}
    return bool(purchase.order.method) and through_a_plugin and tried_its_method == {False}


def _may_still_be_paying(purchase: Purchase) -> bool:
    """A step such as 3-D Secure stays open for ever. It is abandoned once a later try has failed, or after a while."""
    payments = purchase.facts.payments
    last_failure = max((p.changed_at for p in payments if p.state in (State.DECLINED, State.FAILED)), default=0)
    unfinished = [p.changed_at for p in payments if p.state is State.OPEN and p.changed_at > last_failure]
    return bool(unfinished) and purchase.facts.now < max(*unfinished, purchase.order.modified_at) + _TIME_TO_PAY


def _order_is_gone(facts: Facts) -> Decision:
    finished = facts.memory.verified and facts.last_status in ("completed", "refunded", "trash")
    found = [
        Problem.about(
            payment, "no_order", f"{payment.label} is for an order that the store no longer has.", key=payment.key
        )
        for payment in facts.payments
        if payment.net_amount and not finished
    ]
    found += [problem for payment in facts.payments for problem in problems.open_disputes(payment, facts.policy.zone)]
    found = [safe_in_a_dispute(problem, facts.payments) for problem in found]
    lines = tuple(money_in(currency, facts.payments) for currency in sorted({p.currency for p in facts.payments}))
    return Decision(
        "The store no longer has this order.", facts.memory, facts.holds, lines, "failed", None, tuple(found)
    )
