"""Private order notes. They have no batch endpoint, so they trail behind everything else."""

import hashlib
from collections.abc import Iterable

from sidecar.context import MOST_ATTEMPTS, STORE, Context
from sidecar.errors import RemoteError
from sidecar.ledger import cases, history, orders, outbox, restores, state
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.ledger.outbox import Row
from sidecar.ops.availability import ServiceDown, calling
from sidecar.rules.cases import KINDS, Problem
from sidecar.store.transport import NO_SUCH_ORDER, Refused

_RESTORE_SHADOW = 86400
_STALLED = 120


def add(db: Database, entry: Entry, key: str, text: str, now: float) -> None:
    # The mark is how a note is found again when its reply was lost.
    mark = hashlib.sha256(f"{entry.key_hash} {key}".encode()).hexdigest()[:8]
    outbox.add(db, outbox.NOTE, entry.ref, mark, "note", f"woo-sidecar: {text} [{mark}]", now)


def about_case(db: Database, entry: Entry, problem: Problem, now: float) -> None:
    kind = KINDS[problem.kind]
    add(
        db,
        entry,
        f"case {problem.kind} {problem.key} {problem.facts}",
        f"{kind.title}. {problem.text} {kind.advice}",
        now,
    )


def with_cases(db: Database, subject: str, problems: Iterable[Problem], now: float, order_ref: int | None) -> None:
    """`cases.sync`, and a note on the order, if there is one, about each new case."""
    for problem in cases.sync(db, subject, problems, now, order_ref):
        if order_ref and not (entry := orders.get(db, order_ref)).gone:
            about_case(db, entry, problem, now)


def drop(db: Database, rows: Iterable[Row]) -> None:
    """The order is gone, and its id may be another order's now."""
    for row in rows:
        if row.channel == outbox.NOTE and row.state in ("queued", "unknown"):
            outbox.release(db, row, state="dropped")


def write_next(ctx: Context) -> None:
    with ctx.ledger.write() as db:
        row = outbox.claim(db, outbox.NOTE, claimed_at := ctx.now(), ctx.owner)
        if row is None or row.order_ref is None:
            return
        order_id = orders.get(db, row.order_ref).id
        unknown = (
            row.state == "unknown" or row.created_at < state.get(db, "restored_at", -_RESTORE_SHADOW) + _RESTORE_SHADOW
        )
        outbox.change(db, row, state="unknown")
        restores.count_send(db)
    restores.tell_witness(ctx.ledger)
    try:
        with calling(ctx, STORE, writing=True):
            if not (unknown and any(f"[{row.key}]" in note for note in ctx.store.notes(order_id))):
                if abs(ctx.now() - claimed_at) > _STALLED:
                    raise RemoteError("The sidecar stalled before writing.")  # another worker may have written it
                ctx.store.add_note(order_id, row.body)
    except (ServiceDown, RemoteError) as error:
        _failed(ctx, row, error)
    else:
        with ctx.ledger.write() as db:
            outbox.done(db, row, ctx.now())


def _failed(ctx: Context, row: Row, error: ServiceDown | RemoteError) -> None:
    now = ctx.now()
    with ctx.ledger.write() as db:
        if isinstance(error, ServiceDown):
            outbox.release(db, row, due_at=now + error.in_flight, attempts=row.attempts - 1)
        elif isinstance(error, Refused) and error.code in (NO_SUCH_ORDER, "woocommerce_rest_order_invalid_id"):
            outbox.release(db, row, state="dropped")
        elif row.attempts < MOST_ATTEMPTS:
            outbox.release(db, row, due_at=max(ctx.backoff(row.attempts), now + error.in_flight), error=str(error))
        elif outbox.release(db, row, state="failed", error=str(error)):
            history.add(db, row.order_ref, now, "attempt", f"An order note could not be written. {error}", row.id)
