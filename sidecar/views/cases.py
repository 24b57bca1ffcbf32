"""Cases in words: what happened, what a person can do about each, and what became of it."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from itertools import starmap

from msgspec import Struct
from msgspec.structs import asdict, replace

from sidecar.cases import CHOICES, KINDS, advice_for
from sidecar.cases.choices import COMBINE
from sidecar.ledger import cases, combinations, orders, reports, suggestions, whereabouts
from sidecar.ledger.case_filter import CaseFilter
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.ledger.reports_rows import CaseRow
from sidecar.rules.combination import CALLED_OFF
from sidecar.rules.money import plain, show_sum
from sidecar.rules.payment import Payment
from sidecar.views import waiting, words
from sidecar.wording import Text, counted, say, sentences

STATES = ("open", "dismissed", "closed")
_JUST_ASKED = 60


class Case(CaseRow, frozen=True, kw_only=True):
    title: str
    actions: tuple[str, ...]
    at_stake: Decimal | None  # the amount, or of a wrong amount only the difference
    courier: str = ""  # whether it has the order. `told` fills this in

    @property
    def figure(self) -> str:
        """Such as "20.00 EUR" or "1.00 EUR short"."""
        amount = words.money(self.at_stake, self.currency)
        if not self.difference:
            return amount
        # Translators: too little was paid, or too much.
        return say("{amount} short", amount=amount) if self.difference < 0 else say("{amount} over", amount=amount)


class Button(Struct, frozen=True):
    choice: str  # for commands.act
    label: str
    effect: str  # what to know before pressing it, or ""
    settles: bool  # it answers the case, as rechecking and dismissing do not
    payment: str = ""  # the one that it attaches
    partner: str = ""  # the number of the order with which it combines the case's


class Step(Struct, frozen=True):
    at: datetime
    action: str
    label: str
    person: str
    note: str


class Detail(Case, frozen=True, kw_only=True):
    """All that the page of one case shows."""

    buttons: list[Button]
    waits_for: str  # why the choice has not been carried out yet, or ""
    lapsed: str  # why an earlier choice no longer holds, or ""
    checking: bool  # what a person just asked for is being worked on, so another look will soon show more
    steps: list[Step]  # what people did and noted, oldest first
    followed_by: list[Case]


class Counts(Struct, frozen=True):
    """Each stops at MOST_COUNTED."""

    states: dict[str, int]
    kinds: dict[str, int]  # in the state that was asked for
    matching: int


def counts(db: Database, wanted: CaseFilter) -> Counts:
    kinds = {kind: CaseFilter(wanted.state, kind).count(db) for kind in KINDS}
    return Counts(
        {name: CaseFilter(name).count(db) for name in STATES},
        {
            kind: kinds[kind]
            for kind in sorted(kinds, key=lambda kind: -kinds[kind])
            if kinds[kind] or kind == wanted.kind
        },
        wanted.count(db),
    )


def bulk_actions(wanted: CaseFilter) -> tuple[str, ...]:
    """A kind's own choices are offered only where every case is of that kind."""
    own = [name for name in KINDS[wanted.kind].choice_names() if name != COMBINE.name] if wanted.kind else []
    actions = {"open": (*own, "retry", "dismiss"), "dismissed": ("reopen",), "closed": ()}
    return tuple(dict.fromkeys(actions[wanted.state]))


def changed_since(db: Database, row: CaseRow, at: float) -> bool:
    """Whether the case has since opened, reopened on new facts, or been decided by someone."""
    last = cases.last_decision(cases.steps(db, row.id))
    return row.opened_at.timestamp() > round(at, 6) or bool(last and last.at > at)


def explain(row: CaseRow) -> Case:
    kind = KINDS[row.kind]
    actions = {
        "open": kind.choice_names() if kind.needs_an_answer else (*kind.choice_names(), "recheck", "dismiss"),
        "dismissed": (*kind.choice_names(), "recheck", "reopen"),
        "closed": (),
    }
    worded = replace(
        row,
        advice=advice_for(row.kind, row.advice),
        choice="" if row.state == "closed" else row.choice,
        outcome=(row.outcome or say("It no longer applies.")) if row.state == "closed" else "",
    )
    money = abs(row.difference) if row.difference else row.amount
    at_stake = None if money is None else Decimal(plain(money, row.currency))
    return Case(**asdict(worded), title=kind.title, actions=actions[row.state], at_stake=at_stake)


def told(db: Database, row: CaseRow) -> Case:
    """For a case that is shown, and not only counted: it also says whether the courier has the order."""
    stored = cases.get(db, row.id) if row.state != "closed" else None
    return replace(explain(row), courier=whereabouts.for_case(db, stored.subject, row.order_ref) if stored else "")


def live_disputes(db: Database, case_ids: Iterable[int]) -> list[Case]:
    """The open cases among these that lose money if nobody answers at the gateway."""
    rows = (reports.case(db, case_id) for case_id in case_ids)
    return [told(db, row) for row in rows if row and row.state == "open" and KINDS[row.kind].reminds_of_deadline]


def about_dismissing(disputes: Sequence[Case]) -> Text:
    return counted(
        "{count} of these cases is a dispute that waits for your answer. Dismissing does not answer it, and with no "
        "answer at the gateway you can lose {amount}.",
        "{count} of these cases are disputes that wait for your answer. Dismissing does not answer them, and with no "
        "answer at the gateway you can lose {amount}.",
        len(disputes),
        amount=show_sum((case.at_stake, case.currency) for case in disputes if case.at_stake),
    )


def detail(db: Database, row: CaseRow, now: float) -> Detail:
    case, taken = told(db, row), cases.steps(db, row.id)
    steps = [
        Step(datetime.fromtimestamp(step.at, UTC), step.action, CHOICES[step.action].label, step.person, step.note)
        for step in taken
    ]
    asked = bool(taken) and row.state != "closed" and now - taken[-1].at < _JUST_ASKED
    return Detail(
        **asdict(case),
        buttons=buttons(db, case),
        waits_for=waiting.reason(db, row, now) if case.choice else "",
        lapsed=_lapsed(case, cases.last_decision(taken)),
        checking=asked and waiting.is_in_hand(db, row, now),
        steps=steps,
        followed_by=[*map(explain, reports.cases_after(db, row))],
    )


def _lapsed(case: Case, last: cases.Step | None) -> str:
    if case.state != "open" or case.choice or not last:
        return ""
    if last.action == "retry":
        return say("It was tried again, and that did not work either.")
    anew = datetime.fromtimestamp(last.at, UTC) < case.opened_at and last.action != "reopen"
    again = say('The facts have changed since you chose "{choice}". Choose again.', choice=CHOICES[last.action].label)
    return again if anew else ""


def buttons(db: Database, case: Case) -> list[Button]:
    own = KINDS[case.kind].choice_names()
    plain_actions = (action for action in case.actions if action != COMBINE.name)
    found = [Button(action, CHOICES[action].label, CHOICES[action].effect, action in own) for action in plain_actions]
    if not (case.actions and case.order_ref):
        return found
    fitting = suggestions.of_order(db, case.order_ref) if KINDS[case.kind].takes_a_payment else []
    offers = combinations.offers(db, case.order_ref) if COMBINE.name in own else {}
    combine = partial(_combine, is_called_off=orders.get(db, case.order_ref).status in CALLED_OFF)
    return [*map(_attach, fitting), *starmap(combine, offers.items()), *found]


def _combine(choice: str, partners: list[Entry], *, is_called_off: bool) -> Button:
    if not partners:
        effect = say("Combining counts all these payments as the order's price, so nothing is left to refund.")
        return Button(choice, say("Combine the payments"), effect, False)
    if is_called_off or partners[0].status in CALLED_OFF:
        label = say("Combine with order {number}", number=partners[0].number)
    else:
        label = say("Combine with order {number}, and ship both", number=partners[0].number)
    return Button(choice, label, COMBINE.effect, True, partner=partners[0].number)


def _attach(payment: Payment) -> Button:
    label = say("Attach {payment}", payment=payment.shown_as or payment.id)
    return Button(f"attach:{payment.key}", label, CHOICES["attach"].effect, True, payment.key)


def fitted(db: Database, case_id: int, choice: str) -> str:
    """The choice to record. `retry` means `recheck` where there is no retry, and `combine` the only suggestion."""
    case = cases.get(db, case_id)
    if (
        choice == COMBINE.name
        and case
        and case.order_ref
        and len(offers := combinations.offers(db, case.order_ref)) == 1
    ):
        return next(iter(offers))
    return "recheck" if choice == "retry" and case and choice not in KINDS[case.kind].choice_names() else choice


def receipt(choice: str, *, paused: bool) -> str:
    """What becomes of a choice that has been recorded."""
    chosen = CHOICES[choice.partition(":")[0]]
    if paused:
        then = say("It is checked against fresh facts and carried out once you resume.")
    else:
        then = say("It is checked against fresh facts and carried out next.")
    return chosen.receipt or sentences(say('Recorded: "{choice}".', choice=chosen.label), then)
