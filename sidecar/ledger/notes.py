"""Queues private order notes. The last one about a case says where that case stands."""

import hashlib
import itertools
from collections.abc import Iterable

from sidecar.cases import CHOICES, KINDS, advice_for
from sidecar.ledger import cases, orders, outbox, whereabouts
from sidecar.ledger.cases import Case
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.ledger.outbox import Row
from sidecar.ledger.rows import fetch
from sidecar.rules.problem import Problem
from sidecar.wording import joined, say, sentences


def add(
    db: Database,
    entry: Entry,
    key: str,
    text: str,
    now: float,
    case_id: int | None = None,
    *,
    may_be_there: bool = True,
) -> Row | None:
    """None if the order has had the note with this key. One that `may_be_there` is looked for before it is written."""
    # The mark is how a note is found again when its reply was lost.
    mark = hashlib.sha256(f"{entry.key_hash} {key}".encode()).hexdigest()[:8]
    body = sentences("woo-sidecar:", text, f"[{mark}]")
    row = outbox.add(db, outbox.NOTE, entry.ref, mark, "note", body, now, case_id=case_id)
    if row and may_be_there:
        outbox.change(db, row, state="unknown")
    return row


def with_cases(
    db: Database,
    subject: str,
    problems: Iterable[Problem],
    now: float,
    order_ref: int | None = None,
    *,
    ending: cases.Ending = lambda _: "",
) -> list[Problem]:
    """`cases.sync`, with a note on the order about each case that ends or is new."""
    fresh = cases.sync(db, subject, problems, now, order_ref, ending=ending)
    new = {(problem.kind, problem.key) for problem in fresh}
    for case in _outdated(db, subject):
        if (case.kind, case.key) not in new:
            _tell(db, case, now)
    if fresh and order_ref and orders.get(db, order_ref).status != "trash":
        for case in cases.standing(db, subject):
            if (case.kind, case.key) in new and not case.history:
                _tell(db, case, now)
    return fresh


def follow(db: Database, subject: str, now: float) -> None:
    """After a person has dismissed or reopened one of the subject's cases."""
    for case in _outdated(db, subject):
        _tell(db, case, now)


def _outdated(db: Database, subject: str) -> list[Case]:
    return fetch(db, Case, "SELECT * FROM cases WHERE subject = ? AND noted != state ORDER BY id", subject)


def _tell(db: Database, case: Case, now: float) -> None:
    db.execute("UPDATE cases SET noted = state WHERE id = ?", [case.id])
    if not case.order_ref or (entry := orders.get(db, case.order_ref)).gone:
        return
    # The key has no case id, which another database of this shop could give to another case.
    key = f"case {case.kind} {case.key} {case.fingerprint if case.state == 'open' else case.state}"
    text = sentences(_words(db, case), say("Case {id}", id=case.id))
    for again in itertools.count():  # a case can come back, and end again
        if add(db, entry, f"{key} {again}" if again else key, text, now, case.id):
            return


def _words(db: Database, case: Case) -> str:
    title, last = KINDS[case.kind].title, cases.last_decision(cases.steps(db, case.id))
    if case.state == "open":
        reopened = _who_chose(last) if last and last.action == "reopen" else ""
        parcel = whereabouts.for_case(db, case.subject, case.order_ref)
        return sentences(joined("", (title, ".")), case.text, parcel, advice_for(case.kind, case.advice), reopened)
    if case.state == "closed":
        closed = say('Closed: "{title}". The earlier note about it no longer applies.', title=title)
        said = sentences(closed, case.outcome)
    else:
        said = say(
            'Dismissed by {person}: "{title}". That changed nothing, and its cause is still there.',
            person=(last and last.person) or say("a person"),
            title=title,
        )
    # It must not read as an all-clear while another warning stands.
    others = fetch(db, Case, "SELECT * FROM cases WHERE order_ref = ? AND +state = 'open' ORDER BY id", case.order_ref)
    return sentences(said, *(say('Still open: "{title}".', title=KINDS[other.kind].title) for other in others))


def _who_chose(step: cases.Step) -> str:
    person = step.person or say("a person on the dashboard or the command line")
    return say('"{choice}" was chosen by {person}.', choice=CHOICES[step.action].label, person=person)


def drop(db: Database, order_ref: int) -> None:
    """The order is gone, and its id may be another order's now."""
    for row in outbox.of_order(db, order_ref):
        if row.channel == outbox.NOTE and row.state in ("queued", "unknown"):
            outbox.release(db, row, state="dropped")
