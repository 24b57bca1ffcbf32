"""What a person can ask for. Each is recorded, and takes effect through the one path on fresh facts."""

import contextlib
from collections.abc import Collection

from sidecar.cases import CHOICES, KINDS
from sidecar.cases.choices import COMBINE
from sidecar.cases.writes import GaveUp
from sidecar.context import Context
from sidecar.engine import combining
from sidecar.engine.reconciler import wake_order, wake_subject
from sidecar.engine.refusal import NotPossible
from sidecar.engine.writer import BATCH
from sidecar.fulfilment import pile, questions
from sidecar.ledger import attachments, cases, combinations, history, notes, outages, outbox, state, suggestions, work
from sidecar.ledger.cases import Case
from sidecar.ledger.database import Database
from sidecar.ops import gaps
from sidecar.rules.payment import Payment
from sidecar.store.transport import SLOW_IN_FLIGHT
from sidecar.wording import say, sentences

LONGEST_NOTE = 500


class Overtaken(Exception):
    """What piled up during the pause is no longer what the person was asked about."""


def act(ctx: Context, case_id: int, choice: str, note: str = "", *, facts: str | None = None, person: str = "") -> Case:
    """`choice` is one of the case's buttons, or "note". `facts` are the case's, as the person saw it."""
    if len(note) > LONGEST_NOTE:
        raise NotPossible(say("A note can have at most {most} characters.", most=LONGEST_NOTE))
    with ctx.ledger.write() as db:
        now, case, action = ctx.now(), cases.get(db, case_id), choice.partition(":")[0]
        if case is None:
            raise NotPossible(say("There is no case {id}.", id=case_id))
        if refusal := _refusal(ctx, db, case, choice, note, facts):
            raise NotPossible(refusal)
        cases.add_step(db, case, cases.Step(now, action, person, note))
        history.add(db, case.order_ref, now, "person", sentences(_what_was_chosen(case, action, person), note))
        if action != "note":
            _carry_out(ctx, db, case, choice, now)
            notes.follow(db, case.subject, now)
    _notify(ctx)
    return case


def _what_was_chosen(case: Case, action: str, person: str) -> str:
    if person:
        return say("Case {id}: {choice}, by {person}.", id=case.id, choice=CHOICES[action].label, person=person)
    return say("Case {id}: {choice}.", id=case.id, choice=CHOICES[action].label)


def _refusal(ctx: Context, db: Database, case: Case, choice: str, note: str, facts: str | None) -> str:
    if choice == "note":
        return "" if note else say("The note is empty.")
    if case.state == "closed":
        return sentences(say("Case {id} has closed.", id=case.id), case.outcome)
    if choice == "reopen":
        return say("Case {id} is open already.", id=case.id) if case.state == "open" else ""
    if choice == "recheck":
        return ""
    if choice == "dismiss" and KINDS[case.kind].needs_an_answer:
        return say("Case {id} cannot be dismissed, since parcels wait for its answer.", id=case.id)
    if refusal := _why_not_on_offer(db, case, choice):
        return refusal
    if facts is not None and facts != case.fingerprint:
        return say("Case {id} has changed since you opened it. Read it again.", id=case.id)
    if _sends(choice) and (target := _removed_target(ctx, db, case)):
        return say("The config no longer has the target {target}. Put it back, or dismiss the case.", target=target)
    if (delivery := questions.delivery_of(db, case)) and delivery.state == "in_flight":
        return say("The delivery of case {id} is being sent just now. Look again in a moment.", id=case.id)
    return ""


def _why_not_on_offer(db: Database, case: Case, choice: str) -> str:
    offered = ("recheck", "dismiss", "reopen", "note", *KINDS[case.kind].choice_names())
    if choice.startswith("attach:"):
        if choice not in _attachable(db, case):
            return say("Case {id} no longer suggests that payment. Read it again.", id=case.id)
    elif choice.partition(":")[0] == COMBINE.name and COMBINE.name in offered:
        if not (case.order_ref and choice in combinations.offers(db, case.order_ref)):
            return say("Case {id} does not suggest that. Say which orders to combine.", id=case.id)
    elif choice not in offered:
        return say("Case {id} takes only these: {choices}.", id=case.id, choices=", ".join(offered))
    return ""


def _sends(choice: str) -> bool:
    return CHOICES[choice.partition(":")[0]].sends


def _carry_out(ctx: Context, db: Database, case: Case, choice: str, now: float) -> None:
    if choice == "dismiss":
        cases.dismiss(db, case, now)
    elif choice == "reopen":
        cases.reopen(db, case)
    elif case.order_ref and choice.partition(":")[0] == COMBINE.name:
        combining.take_offer(db, case.order_ref, choice, now)
    elif choice != "recheck":
        cases.choose(db, case, choice.partition(":")[0])
    if _sends(choice):
        state.put(db, "troubled_at", now)  # or health would alert at once on how long it has waited
    if delivery := questions.delivery_of(db, case):
        questions.answer(db, delivery, case, choice, now)
    elif case.subject == gaps.SUBJECT and choice in KINDS[case.kind].choice_names():
        gaps.answer(db, choice, now)
    elif choice == "retry" and case.order_ref:
        _revive(db, case.order_ref, now)
    elif case.order_ref and (payment := _attachable(db, case).get(choice)):
        record_attachment(
            ctx, db, payment, case.order_ref, say("Attached {payment}.", payment=payment.label), attached=True
        )
    is_done_with = delivery or (choice == "dismiss" and not KINDS[case.kind].rechecked_on_dismissal)
    if choice in ("recheck", "reopen") or not is_done_with:
        wake_subject(ctx, db, case)


def _attachable(db: Database, case: Case) -> dict[str, Payment]:
    """The payments that the case suggests, by the choice that attaches each."""
    fitting = suggestions.of_order(db, case.order_ref) if case.order_ref and KINDS[case.kind].takes_a_payment else []
    return {f"attach:{payment.key}": payment for payment in fitting}


def record_attachment(
    ctx: Context, db: Database, payment: Payment, order_ref: int, text: str, *, attached: bool
) -> None:
    attachments.save(db, payment, order_ref, attached=attached)
    history.add(db, order_ref, ctx.now(), "person", text)
    work.wake(db, payment.gateway, payment.id, ctx.now(), refresh_level=work.Refresh.ANYTHING, asked=attached)


def _removed_target(ctx: Context, db: Database, case: Case) -> str:
    delivery = questions.delivery_of(db, case)
    return delivery.target if delivery and delivery.target not in ctx.config.targets else ""


def _revive(db: Database, order_ref: int, now: float) -> None:
    for row in outbox.of_order(db, order_ref):
        if row.state == "failed" and row.channel in (outbox.STORE, outbox.NOTE):
            outbox.change(db, row, state="unknown", attempts=0, due_at=now)
        elif row.state == "unknown" and row.channel == outbox.STORE and row.error:
            # It is backing off already, and need wait only for as long as its last try may still land.
            outbox.change(db, row, attempts=0, due_at=min(row.due_at, (row.tried_at or now) + SLOW_IN_FLIGHT + BATCH))


def recheck(ctx: Context, order_id: int) -> None:
    """Look at an order again, without acting on its history."""
    with ctx.ledger.write() as db:
        wake_order(ctx, db, order_id)
    _notify(ctx)


def retry_all(ctx: Context) -> int:
    """Try everything that has given up again, and probe what is down. Gives the number of cases."""
    retried = 0
    for case in (case for case in cases.all_open(ctx.ledger.read()) if case.kind == GaveUp.name):
        with contextlib.suppress(NotPossible):
            act(ctx, case.id, "retry")
            retried += 1
    probe_outages(ctx)
    return retried


def probe_outages(ctx: Context) -> None:
    with ctx.ledger.write() as db:
        outages.probe_now(db, ctx.now())
    _notify(ctx)


def pause(ctx: Context) -> None:
    with ctx.ledger.write() as db:
        if not state.get(db, "paused"):
            state.put(db, "paused", ctx.now())
            history.add(db, None, ctx.now(), "person", say("Paused."))


def resume(
    ctx: Context,
    *,
    skip_deliveries: bool = False,
    seen: str | None = None,
    send: Collection[str] = (),
    skip: Collection[str] = (),
) -> int:
    """End the pause, and say how many deliveries were skipped.

    `send` and `skip` name those that a person chose one by one. `seen` is the fingerprint of the question asked.
    """
    with ctx.ledger.write() as db:
        now, waiting = ctx.now(), pile.piled_up(db)
        if not state.get(db, "paused"):
            return 0
        # An order that came after the question was asked has not been shipped by hand.
        if skip_deliveries and waiting and seen not in (None, pile.fingerprint(waiting)):
            raise Overtaken
        skipped = pile.to_skip(waiting, send, skip, the_rest=skip_deliveries)
        pile.answer(db, waiting, skipped, now)
        if skip_deliveries:
            # A machine that is behind its gateways must not date the pause's payments after its end.
            state.put(db, "skipped_on_resuming", now - min(0, ctx.clock.ahead_by() or 0))
        state.put(db, "paused", None)
        state.put(db, "troubled_at", now)
        history.add(db, None, now, "person", say("Resumed."))
        for order_id in outbox.orders_with_changes_waiting(db):
            work.wake(db, work.ORDERS, order_id, now)
    _notify(ctx)
    return len(skipped)


def _notify(ctx: Context) -> None:
    ctx.wakeup.notify()
    ctx.outbox_wakeup.notify()
