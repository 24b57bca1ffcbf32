"""What a person can ask for. Each is recorded, and takes effect through the one path on fresh facts."""

from sidecar.context import Context
from sidecar.engine.reconciler import wake_order, wake_subject
from sidecar.fulfilment import questions
from sidecar.ledger import cases, history, outages, outbox, state, work
from sidecar.ledger.cases import Case
from sidecar.ledger.database import Database
from sidecar.rules.cases import CHOICES, KINDS

LONGEST_NOTE = 500


class NotPossible(Exception):
    """Says why, in words for the person who asked."""


class Overtaken(Exception):
    """What piled up during the pause is no longer what the person was asked about."""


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
        if facts is not None and facts != case.fingerprint and choice != "recheck":
            raise NotPossible(f"Case {case_id} has changed since you opened it. Read it again.")
        if choice in ("retry", "send", "send_again"):
            if target := _removed_target(ctx, db, case):
                raise NotPossible(f"The config no longer has the target {target}. Put it back, or dismiss the case.")
            state.put(db, "troubled_at", now)  # or health would alert at once on how long it has waited
        label = CHOICES.get(choice, choice.capitalize())
        history.add(db, case.order_ref, now, "person", f"Case {case.id}: {label}. {note}".strip())
        if delivery := questions.delivery_of(db, case):
            questions.answer(db, delivery, case, choice, now)
        elif choice == "retry" and case.order_ref:
            _revive(db, case.order_ref, now)
        elif choice not in ("recheck", "retry", "dismiss"):
            cases.choose(db, case, choice, note)
        if choice == "dismiss":
            cases.dismiss(db, case, note, now)
        elif choice == "recheck" or not delivery:
            wake_subject(ctx, db, case)
    _notify(ctx)
    return case


def _removed_target(ctx: Context, db: Database, case: Case) -> str:
    delivery = questions.delivery_of(db, case)
    return delivery.target if delivery and delivery.target not in ctx.config.targets else ""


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


def resume(ctx: Context, *, skip_deliveries: bool = False, seen: str | None = None) -> int:
    """End the pause, and say how many deliveries were skipped. `seen` is the fingerprint of the question asked."""
    with ctx.ledger.write() as db:
        now, pile = ctx.now(), questions.piled_up(db)
        if not state.get(db, "paused"):
            return 0
        # An order that came after the question was asked has not been shipped by hand.
        if skip_deliveries and pile and seen not in (None, questions.fingerprint(pile)):
            raise Overtaken
        questions.answer_on_resuming(db, pile, "skip" if skip_deliveries else "send", now)
        state.put(db, "paused", None)
        state.put(db, "troubled_at", now)
        history.add(db, None, now, "person", "Resumed.")
        for order_id in outbox.orders_with_changes_waiting(db):
            work.wake(db, work.ORDERS, order_id, now)
    _notify(ctx)
    return len(pile) if skip_deliveries else 0


def _notify(ctx: Context) -> None:
    ctx.wakeup.notify()
    ctx.outbox_wakeup.notify()
