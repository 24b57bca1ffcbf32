"""What a person can ask for. Each is recorded, and takes effect through the one path on fresh facts."""

from sidecar.context import Context
from sidecar.engine.reconciler import wake_order, wake_subject
from sidecar.ledger import cases, history, outages, outbox, state, work
from sidecar.ledger.cases import Case
from sidecar.ledger.database import Database
from sidecar.rules.cases import CHOICES, KINDS

LONGEST_NOTE = 500


class NotPossible(Exception):
    """Says why, in words for the person who asked."""


def act(ctx: Context, case_id: int, choice: str, note: str = "", *, facts: str | None = None) -> Case:
    """`choice` is "recheck", "dismiss" or one of the kind's own. `facts` are the case's, as the person saw it."""
    if len(note) > LONGEST_NOTE:
        raise NotPossible(f"A note can have at most {LONGEST_NOTE} characters.")
    with ctx.ledger.write() as db:
        now, case = ctx.now(), cases.get(db, case_id)
        if case is None:
            raise NotPossible(f"There is no case {case_id}.")
        if case.state == "closed":
            raise NotPossible(f"Case {case_id} has closed, since its cause is gone.")
        if choice not in (offered := ("recheck", "dismiss", *KINDS[case.kind].choices)):
            raise NotPossible(f"Case {case_id} takes only these: {', '.join(offered)}.")
        if facts is not None and facts != case.facts and choice != "recheck":
            raise NotPossible(f"Case {case_id} has changed since you opened it. Read it again.")
        if choice in ("retry", "send", "send_again"):
            if target := _removed_target(ctx, db, case):
                raise NotPossible(f"The config no longer has the target {target}. Put it back, or dismiss the case.")
            state.put(db, "troubled_at", now)  # its age so far is no new incident
        label = CHOICES.get(choice, choice.capitalize())
        history.add(db, case.order_ref, now, "person", f"Case {case.id}: {label}. {note}".strip())
        if case.subject.startswith("action:") and choice != "recheck":
            _settle_delivery(db, case, choice, now)
        elif case.kind == "delivery_unknown" and (row := _delivery(db, case)).token is None:
            outbox.change(db, row, due_at=now, attempts=0)  # the target may have a lookup by now
        if choice == "dismiss":
            cases.dismiss(db, case, note, now)
        elif not case.subject.startswith("action:"):
            if choice == "retry" and case.order_ref:
                _revive(db, case.order_ref, now)
            elif choice not in ("recheck", "retry"):
                cases.choose(db, case, choice, note)
            wake_subject(ctx, db, case)
        elif choice == "recheck":
            wake_subject(ctx, db, case)
    _notify(ctx)
    return case


def _delivery(db: Database, case: Case) -> outbox.Row:
    return outbox.get(db, int(case.subject.removeprefix("action:")))


def _removed_target(ctx: Context, db: Database, case: Case) -> str:
    name = _delivery(db, case).channel.removeprefix(outbox.TARGET) if case.subject.startswith("action:") else ""
    return "" if name in ctx.config.targets else name


def _settle_delivery(db: Database, case: Case, choice: str, now: float) -> None:
    row = _delivery(db, case)
    if choice == "sent":
        outbox.done(db, row, now)
    elif choice == "dismiss":
        outbox.release(db, row, state="dropped")
        return
    elif choice == "retry" and row.unsure_at is not None:
        outbox.release(db, row, state="unknown", due_at=now, attempts=0, checked_at=None)
    else:
        outbox.release(db, row, state="queued", due_at=now, attempts=0, unsure_at=None, checked_at=None, error=None)
    cases.sync(db, case.subject, (), now)
    cases.choose(db, case, choice, case.note)


def _revive(db: Database, order_ref: int, now: float) -> None:
    for row in outbox.of_order(db, order_ref):
        if row.state == "failed" and row.channel in (outbox.STORE, outbox.NOTE):
            outbox.change(db, row, state="unknown", attempts=0, due_at=now)


def recheck(ctx: Context, order_id: int) -> None:
    """Look at an order again, without acting on its history."""
    with ctx.ledger.write() as db:
        wake_order(ctx, db, order_id)
    _notify(ctx)


def retry_all(ctx: Context) -> int:
    """Try everything that has given up again, and probe what is down. Gives the number of cases."""
    db = ctx.ledger.read()
    spent = [case for case in cases.all_open(db) if case.kind == "gave_up" and not _removed_target(ctx, db, case)]
    for case in spent:
        act(ctx, case.id, "retry")
    with ctx.ledger.write() as db:
        outages.probe_now(db, ctx.now())
    return len(spent)


def pause(ctx: Context) -> None:
    with ctx.ledger.write() as db:
        if not state.get(db, "paused"):
            state.put(db, "paused", ctx.now())
            history.add(db, None, ctx.now(), "person", "Paused.")


def waiting_deliveries(ctx: Context) -> list[outbox.Row]:
    return [row for name in ctx.config.targets for row in outbox.waiting(ctx.ledger.read(), outbox.TARGET + name)]


def resume(ctx: Context, *, skip_deliveries: bool = False) -> None:
    """Everything that waited is decided again. Skip the deliveries if they were seen to by other means meanwhile."""
    with ctx.ledger.write() as db:
        now = ctx.now()
        if not state.get(db, "paused"):
            return
        for row in waiting_deliveries(ctx) if skip_deliveries else ():
            if row.token is None and outbox.release(db, row, state="dropped"):
                cases.sync(db, f"action:{row.id}", (), now)
                history.add(db, row.order_ref, now, "person", "Not sent: it was skipped on resuming.", row.id)
        state.put(db, "paused", None)
        state.put(db, "troubled_at", now)
        state.put(db, "skipped_on_resuming" if skip_deliveries else "sent_on_resuming", now)
        history.add(db, None, now, "person", "Resumed.")
        for order_id in outbox.orders_with_changes_waiting(db):
            work.wake(db, work.ORDERS, order_id, now)
    _notify(ctx)


def _notify(ctx: Context) -> None:
    ctx.wakeup.notify()
    ctx.outbox_wakeup.notify()
