"""Queues private order notes."""

import hashlib
from collections.abc import Iterable

from sidecar.ledger import cases, orders, outbox
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.ledger.outbox import Row
from sidecar.rules.cases import KINDS, Problem, advice_for


def add(db: Database, entry: Entry, key: str, text: str, now: float) -> None:
    # The mark is how a note is found again when its reply was lost.
    mark = hashlib.sha256(f"{entry.key_hash} {key}".encode()).hexdigest()[:8]
    outbox.add(db, outbox.NOTE, entry.ref, mark, "note", f"woo-sidecar: {text} [{mark}]", now)


def about_case(db: Database, entry: Entry, problem: Problem, now: float) -> None:
    kind = KINDS[problem.kind]
    add(
        db,
        entry,
        f"case {problem.kind} {problem.key} {problem.fingerprint}",
        f"{kind.title}. {problem.text} {advice_for(problem.kind, problem.advice)}",
        now,
    )


def with_cases(
    db: Database,
    subject: str,
    problems: Iterable[Problem],
    now: float,
    order_ref: int | None,
    *,
    ending: cases.Ending = lambda _: "",
) -> None:
    """`cases.sync`, and a note on the order, if there is one, about each new case."""
    for problem in cases.sync(db, subject, problems, now, order_ref, ending=ending):
        if order_ref and not (entry := orders.get(db, order_ref)).gone:
            about_case(db, entry, problem, now)


def drop(db: Database, rows: Iterable[Row]) -> None:
    """The order is gone, and its id may be another order's now."""
    for row in rows:
        if row.channel == outbox.NOTE and row.state in ("queued", "unknown"):
            outbox.release(db, row, state="dropped")
