"""Gaps: times in which the sidecar may have sent parcels that neither it nor the store remembers.

That happens only if both were restored, and nothing can prove that they were. So after a gap the owner is asked once.
If only one of them was restored, the other one knows what was sent.
"""

import structlog

from sidecar.cases.parcels import ShopRestored
from sidecar.context import Context
from sidecar.ledger import deliveries, history, notes, orders, shop, state, work
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import Delivery
from sidecar.rules import times
from sidecar.wording import say, sentences

log = structlog.get_logger()
SUBJECT = "gap"
_LONGEST_SILENCE = 900
_LONGEST_CLEAN_STOP = 3600  # if the machine has been rebooted since
_COPY_FROM_BEFORE_CLAIMS = 2  # `is_copy`, in a backup of a release that left no claims in the store
_CLOCKS_DIFFER = 300
_NONE_WAITS = say("No parcel waits for the answer any more.")


def beat(ctx: Context, db: Database, running_since: float, *, stopping: bool = False) -> None:
    """Record a heartbeat. This process has been running without a break from `running_since` until now."""
    boot_id = ctx.runtime.boot_id()
    if _is_gap(db, running_since, boot_id):
        # A machine that is behind its gateways must not date their payments after the gap.
        _begin(db, running_since - min(0, ctx.clock.ahead_by() or 0), ctx.now())
    state.put(db, "heartbeat_at", ctx.now())
    state.put(db, "boot_id", boot_id)
    state.put(db, "stopped_cleanly", 1 if stopping else None)


def _is_gap(db: Database, until: float, boot_id: str) -> bool:
    if state.get(db, "is_copy"):
        return True
    silence = until - state.get(db, "heartbeat_at", until)
    if state.get(db, "stopped_cleanly"):
        return silence > _LONGEST_CLEAN_STOP and boot_id != state.get(db, "boot_id")
    return silence > _LONGEST_SILENCE


def _begin(db: Database, until: float, now: float) -> None:
    copy = state.get(db, "is_copy")
    state.put(db, "is_copy", None)
    if not _is_unanswered(db):  # otherwise one answer must cover the earlier gap too
        state.put(db, "gap_from", state.get(db, "heartbeat_at"))
    state.put(db, "gap_until", until)
    if copy == _COPY_FROM_BEFORE_CLAIMS:
        _answer(db, restored=True)
    text = say("Started from a backup.") if copy else say("Started again after a long silence.")
    history.add(db, None, now, "person", sentences(text, say("Nothing is sent twice blindly.")))
    log.warning("gap", from_a_backup=bool(copy))
    # A case may say "it has not been sent" of a delivery whose claim shows otherwise.
    for delivery in deliveries.held_back(db):
        work.wake(db, work.ORDERS, orders.get(db, delivery.order_ref).id, now)


def watched_since(db: Database) -> float:
    """The end of the last gap."""
    return state.get(db, "gap_until", 0)


def _is_unanswered(db: Database) -> bool:
    return watched_since(db) > state.get(db, "gap_answered_until", 0)


def forgotten_until(db: Database) -> float:
    """The end of the last gap in which the shop was restored too."""
    return state.get(db, "forgotten_until", 0)


def vet(db: Database, parcel: Delivery, could_leave_from: float, now: float) -> Delivery:
    """Hold back a waiting parcel that could have left in a gap, or give it an unknown outcome if the owner said so."""

    def could_have_left_before(until: float) -> bool:
        return could_leave_from < until and (parcel.tried_at or 0) < until

    if _is_unanswered(db) and could_have_left_before(watched_since(db)):
        parcel = deliveries.move(db, parcel, "ask_about_gap", now)
        update_case(db, now)
    elif could_have_left_before(until := forgotten_until(db)):
        unsure_at = min(could_leave_from - _CLOCKS_DIFFER, parcel.unsure_at or until)
        error = say("It may have been sent before a backup was restored.")
        # The forgotten try, if there was one, came no later than the gap's end.
        parcel = deliveries.move(db, parcel, "wait", now, unsure_at=unsure_at, tried_at=until, error=error)
    return parcel


def waiting(db: Database) -> list[Delivery]:
    return [delivery for delivery in deliveries.held_back(db) if delivery.state == "behind_gap"]


def update_case(db: Database, now: float, outcome: str = _NONE_WAITS) -> None:
    """Keep one case open for as long as any parcel waits behind the gap."""
    refs = sorted({parcel.order_ref for parcel in waiting(db)})
    began = state.get(db, "gap_from")
    since = times.moment(began, shop.zone(db)) if began else ""
    numbers = [orders.get(db, ref).number for ref in refs]
    problems = [ShopRestored.over(numbers, since, str(watched_since(db)))] if refs else []
    for problem in notes.with_cases(db, SUBJECT, problems, now, ending=lambda _: outcome):
        log.warning("case", kind=problem.kind, reason=problem.text)


def answer(db: Database, choice: str, now: float) -> None:
    restored = choice == "restored"
    _answer(db, restored=restored)
    for parcel in waiting(db):
        deliveries.move(db, parcel, "gap_answered", now)
    update_case(
        db,
        now,
        say("Each parcel is now treated as if it may have been sent.") if restored else say("They are being sent."),
    )


def _answer(db: Database, *, restored: bool) -> None:
    state.put(db, "gap_answered_until", watched_since(db))
    if restored:
        state.put(db, "forgotten_until", watched_since(db))
