"""Cases: opened once per problem, and closed when their cause is gone."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Literal

from msgspec import Struct

from sidecar.cases import CHOICES, KINDS
from sidecar.cases.strays import Unconfirmed
from sidecar.ledger import history
from sidecar.ledger.database import Database
from sidecar.ledger.rows import IN, column, fetch, listed
from sidecar.rules.problem import Problem
from sidecar.wording import say, sentences


class Case(Struct, frozen=True):
    id: int
    subject: str
    kind: str
    key: str
    order_ref: int | None
    payment: str
    text: str
    advice: str
    fingerprint: str
    amount: Decimal | None
    difference: Decimal | None
    currency: str
    deadline: float | None
    history: bool
    state: Literal["open", "dismissed", "closed"]
    choice: str
    outcome: str
    opened_at: float
    closed_at: float | None


class Step(Struct, frozen=True):
    at: float
    action: str
    person: str
    note: str


Ending = Callable[[Case], str]  # says how a case that is closing has ended


def get(db: Database, case_id: int) -> Case | None:
    return next(iter(fetch(db, Case, "SELECT * FROM cases WHERE id = ?", case_id)), None)


def standing(db: Database, subject: str) -> list[Case]:
    """The subject's cases whose cause is still there, dismissed or not."""
    return fetch(db, Case, "SELECT * FROM cases WHERE subject = ? AND state != 'closed'", subject)


def payments_likely_for(db: Database, fingerprint: str) -> list[str]:
    """The ids of the payments that wait for a person to confirm this order."""
    sql = f"SELECT payment FROM cases WHERE kind = '{Unconfirmed.name}' AND fingerprint = ? AND state != 'closed'"
    return [key.partition(":")[2] for key in column(db, sql, fingerprint)]


def subjects_with(db: Database, kind: str) -> list[str]:
    """The subjects that have a standing case of this kind."""
    return column(db, "SELECT subject FROM cases WHERE state IN ('open', 'dismissed') AND kind = ?", kind)


def all_open(db: Database) -> list[Case]:
    return fetch(db, Case, "SELECT * FROM cases WHERE state = 'open' ORDER BY opened_at, id")


def open_of_kinds(db: Database, kinds: Iterable[str]) -> list[Case]:
    return fetch(db, Case, f"SELECT * FROM cases WHERE state = 'open' AND kind {IN}", listed(kinds))


def unheard_of(problems: Iterable[Problem], known: Iterable[Case]) -> list[Problem]:
    fingerprint = {(case.kind, case.key): case.fingerprint for case in known}
    return [problem for problem in problems if fingerprint.get((problem.kind, problem.key)) != problem.fingerprint]


def sync(
    db: Database,
    subject: str,
    problems: Iterable[Problem],
    now: float,
    order_ref: int | None = None,
    *,
    ending: Ending = lambda _: "",
) -> list[Problem]:
    """Make the subject's cases these problems and no others. Gives those that are new or have changed."""
    current = {(problem.kind, problem.key): problem for problem in problems}
    known = standing(db, subject)
    for case in known:
        if (problem := current.get((case.kind, case.key))) is None:
            _close(db, case, ending(case), now)
        elif _shown(problem) != _shown(case):
            sql = "UPDATE cases SET (text, advice, deadline, currency, amount, difference) = (?, ?, ?, ?, ?, ?)"
            db.execute(f"{sql} WHERE id = ?", [*_shown(problem), case.id])
    fresh = unheard_of(current.values(), known)
    for p in fresh:
        [case_id] = column(
            db,
            """INSERT INTO cases (subject, kind, key, order_ref, payment, fingerprint, history, state, opened_at,
                                  text, advice, deadline, currency, amount, difference)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, 'open', ?8, ?9, ?10, ?11, ?12, ?13, ?14)
               ON CONFLICT (subject, kind, key) DO UPDATE SET order_ref = ?4, payment = ?5, fingerprint = ?6,
                   history = ?7, state = 'open', opened_at = ?8, text = ?9, advice = ?10, deadline = ?11,
                   currency = ?12, amount = ?13, difference = ?14, closed_at = NULL, choice = '', outcome = '',
                   alerted = 0, reminded = 0
               RETURNING id""",
            *(subject, p.kind, p.key, order_ref, p.payment, p.fingerprint, p.history, now, *_shown(p)),
        )
        history.add(db, order_ref, now, "case", say("Case {id} opened: {text}", id=case_id, text=p.text))
    return fresh


def _shown(it: Problem | Case) -> tuple[str | float | None, ...]:
    """The columns that are kept up to date without reopening the case, in their stored form."""
    sums = (None if amount is None else str(amount) for amount in (it.amount, it.difference))
    return it.text, it.advice, it.deadline, it.currency, *sums


def _close(db: Database, case: Case, ending: str, now: float) -> None:
    last = last_decision(steps(db, case.id))
    choice = CHOICES[last.action] if last and last.at >= case.opened_at else None
    chosen = who_chose(last) if last and choice and choice.answers else ""
    sql = "UPDATE cases SET state = 'closed', choice = '', outcome = ?, closed_at = ? WHERE id = ?"
    db.execute(sql, [sentences(chosen, ending), now, case.id])
    closed = say('Case {id} closed: "{title}".', id=case.id, title=KINDS[case.kind].title)
    history.add(db, case.order_ref, now, "case", closed)


def who_chose(step: Step) -> str:
    """The dashboard and the command line have no accounts, so there it is the owner."""
    label = CHOICES[step.action].label
    if step.person:
        return say('"{choice}" was chosen by {person}.', choice=label, person=step.person)
    return say('You chose "{choice}".', choice=label)


def steps(db: Database, case_id: int) -> list[Step]:
    return fetch(db, Step, "SELECT * FROM case_steps WHERE case_id = ? ORDER BY rowid", case_id)


def last_decision(taken: Sequence[Step]) -> Step | None:
    """The newest step that is neither a note nor a recheck. It overrules the earlier ones."""
    return next((step for step in reversed(taken) if step.action not in ("note", "recheck")), None)


def add_step(db: Database, case: Case, step: Step) -> None:
    db.execute("INSERT INTO case_steps VALUES (?, ?, ?, ?, ?)", [case.id, step.at, step.action, step.person, step.note])


def choose(db: Database, case: Case, choice: str) -> None:
    """A dismissed case opens again, so that a choice which has to wait is not lost from sight."""
    db.execute("UPDATE cases SET choice = ?, state = 'open', closed_at = NULL WHERE id = ?", [choice, case.id])


def choice_carried_out(db: Database, subject: str, kind: str, key: str) -> None:
    db.execute("UPDATE cases SET choice = '' WHERE (subject, kind, key) = (?, ?, ?)", [subject, kind, key])


def retries_used_up(db: Database, subject: str) -> None:
    """If a person had chosen to retry, clear that choice and alert them again."""
    db.execute("UPDATE cases SET choice = '', alerted = 0 WHERE subject = ? AND choice = 'retry'", [subject])


def dismiss(db: Database, case: Case, now: float) -> None:
    db.execute("UPDATE cases SET state = 'dismissed', choice = '', closed_at = ? WHERE id = ?", [now, case.id])


def reopen(db: Database, case: Case) -> None:
    choose(db, case, "")
