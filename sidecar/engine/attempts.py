"""What happens to leased work when it fails."""

import sqlite3
from collections.abc import Callable, Sequence

import structlog

from sidecar.cases.writes import GaveUp
from sidecar.context import MOST_ATTEMPTS, Context
from sidecar.engine import unreadable
from sidecar.errors import RemoteError
from sidecar.ledger import cases, history, inbox, notes, orders, work
from sidecar.ledger.database import Database
from sidecar.ledger.work import Lease
from sidecar.ops.availability import ServiceDown
from sidecar.wording import say, sentences

log = structlog.get_logger()


def run(ctx: Context, leases: Sequence[Lease], handle: Callable[[Context, Sequence[Lease]], None]) -> None:
    """Handle the leases together. If that fails, halve them until the item at fault is alone."""
    try:
        _run(ctx, leases, handle)
    except sqlite3.OperationalError:
        ctx.stranded.extend(leases)  # nothing can be recorded now
        raise


def free_stranded(ctx: Context) -> None:
    """Give back the leases that were held when the database stopped taking commits."""
    with ctx.ledger.write() as db:
        freed = ctx.stranded.copy()
        for lease in freed:
            work.put_back(db, lease, lease.due_at, None, counts=False)
    ctx.stranded[:] = [lease for lease in ctx.stranded if lease not in freed]


def _run(ctx: Context, leases: Sequence[Lease], handle: Callable[[Context, Sequence[Lease]], None]) -> None:
    if leases[0].attempts > MOST_ATTEMPTS:
        _failed(ctx, leases[0], say("The sidecar stopped each time that it worked on this."))
        return
    try:
        handle(ctx, leases)
    except ServiceDown:
        with ctx.ledger.write() as db:
            for lease in leases:
                work.put_back(db, lease, lease.due_at, None, counts=False)
    except sqlite3.OperationalError:
        raise
    except Exception as error:
        ctx.ledger.note_damage(error)  # which is no item's fault, and stops the commits below
        if len(leases) == 1:
            _failed(ctx, leases[0], explain(error))
            return
        with ctx.ledger.write() as db:
            left = [lease for lease in leases if work.renew(db, lease, ctx.now())]
        for half in filter(None, (left[: len(left) // 2], left[len(left) // 2 :])):
            _run(ctx, half, handle)


def explain(error: Exception) -> str:
    """Only our own messages are repeated: anyone else's may quote a key or a customer."""
    if isinstance(error, RemoteError):
        return str(error)
    log.error("unexpected_error", exc_info=error)
    return say("The sidecar hit an unexpected {error}. Its log says where.", error=type(error).__name__)


def _failed(ctx: Context, lease: Lease, error: str) -> None:
    now, spent = ctx.now(), lease.attempts >= MOST_ATTEMPTS
    with ctx.ledger.write() as db:
        # A stranger's made-up id must not end in a case. Polling finds a real one.
        if lease.attempts > 1 and not lease.snapshot and inbox.only_unsigned(db, lease.queue, lease.ref):
            if work.renew(db, lease, now):
                inbox.forget_unsigned(db, lease.queue, lease.ref)
                work.finish(db, lease, now)
            return
        if unreadable.has_case(db, lease):  # each reconciliation tries it
            work.put_back(db, lease, None, error, counts=True)
            return
        if not work.put_back(db, lease, None if spent else ctx.backoff(lease.attempts), error, counts=True):
            return
        is_order = lease.queue == work.ORDERS
        order_ref = next((entry.ref for entry in orders.with_id(db, int(lease.ref))), None) if is_order else None
        if order_ref:
            history.add(
                db, order_ref, now, "attempt", sentences(say("Try {number} failed.", number=lease.attempts), error)
            )
        if spent:
            text, payment = sentences(_gave_up(lease), error), "" if is_order else f"{lease.queue}:{lease.ref}"
            cases.retries_used_up(db, _subject(lease))
            notes.with_cases(db, _subject(lease), [GaveUp.problem(text, payment=payment)], now, order_ref)
    log.warning("attempt_failed", queue=lease.queue, ref=lease.ref, attempt=lease.attempts, cause=error)


def _gave_up(lease: Lease) -> str:
    if lease.queue == work.ORDERS:
        return say("Order {id} could not be checked in {tries} tries.", id=lease.ref, tries=MOST_ATTEMPTS)
    return say("Payment {id} could not be checked in {tries} tries.", id=lease.ref, tries=MOST_ATTEMPTS)


def _subject(lease: Lease) -> str:
    return f"work:{lease.queue}:{lease.ref}"


def finish(db: Database, lease: Lease, now: float, again: float | None = None, *, keep_claim: bool = False) -> None:
    work.finish(db, lease, now, again, keep_claim=keep_claim)
    if unreadable.has_case(db, lease):
        work.retry_failed(db, now)  # its payments could not be matched
    notes.with_cases(db, _subject(lease), (), now, ending=lambda _: say("It could be checked again."))
