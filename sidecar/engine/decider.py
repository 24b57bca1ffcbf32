"""Puts the facts about an order to the rules, and records the whole decision or none of it, in one transaction."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import structlog
from msgspec.structs import replace

from sidecar.cases import endings
from sidecar.cases.writes import GaveUp
from sidecar.context import FRESH, Context
from sidecar.engine import attempts, former_account, freshness, gathering, twins, writer
from sidecar.engine.freshness import Need
from sidecar.engine.gathering import Reading
from sidecar.engine.writer import Write
from sidecar.fulfilment.planner import Cleared, Planner
from sidecar.ledger import (
    balances,
    cases,
    combinations,
    history,
    holds,
    index,
    notes,
    orders,
    outbox,
    panels,
    services,
    state,
    suggestions,
    work,
)
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.ledger.outbox import Row
from sidecar.ledger.work import Lease
from sidecar.rules import progress
from sidecar.rules.decide import decide
from sidecar.rules.facts import Decision, Facts
from sidecar.rules.order import Order
from sidecar.rules.problem import Problem
from sidecar.rules.shipping import PARCEL
from sidecar.wording import say

log = structlog.get_logger()
_CHECKING = say("Checking the payment with its gateway.")
_WHILE_A_GATEWAY_FAILS = 900  # at most: the payment's worker queues the order once the gateway answers
_WHILE_READINGS_GO_STALE = 5
_MOST_FETCHES = 2  # of one payment in one turn
_JUST_NOW = 60


@dataclass
class Turn:
    """One order's way through `settle`, under one lease."""

    lease: Lease
    began: float  # the age of a reading counts from here, or a slow store would make every reading too old
    answer: Order | None = None  # the store's, to the last write
    fetched: list[Need] = field(default_factory=list)
    unmet: set[Need] = field(default_factory=set)
    # What the last decision asks for:
    needs: list[Need] = field(default_factory=list)
    write: Write | None = None
    cleared: list[Cleared] = field(default_factory=list)

    @property
    def order_id(self) -> int:
        return int(self.lease.ref)


@dataclass
class _Look:
    """A decision on one of the ledger's orders, not yet recorded."""

    entry: Entry
    rows: list[Row]  # its writes so far
    facts: Facts
    decision: Decision
    new_problems: list[Problem]


class Decider:
    def __init__(self, ctx: Context, db: Database) -> None:
        self._ctx, self._db, self._now = ctx, db, ctx.now()
        self.paused = ctx.dry_run or bool(state.get(db, "paused"))
        self._planner = Planner(ctx, db)
        self._former = former_account.FormerAccounts(services.moves(db))
        self._policy = gathering.policy(ctx, db, has_courier=self._planner.has_courier)

    def decide(self, turn: Turn, reading: Reading | None) -> None:
        """Leaves the turn with a write to make or payments to read, or else ends its lease."""
        db, now = self._db, self._now
        turn.needs, turn.write, turn.cleared = [], None, []
        if not work.renew(db, turn.lease, now):
            return
        if reading and gathering.is_overtaken(db, reading):
            attempts.finish(db, turn.lease, now, now)
            return
        looks = [self._look(turn, entry, reading) for entry in self._entries(turn, reading)]
        turn.answer = None
        needs = [need for look in looks for need in self._needs(turn, look)]
        lane = self._lane_for(turn, needs)
        if (until := self._must_wait_until(turn, looks, needs, lane)) is not None:
            work.postpone(db, turn.lease, now, until, lane)
            self._ctx.wakeup.notify()
            self._show_as_being_checked(looks)
        elif needs:
            turn.needs = needs
            self._show_as_being_checked(looks)
        else:
            times = [at for look in looks if (at := self._record(turn, look))]
            if not turn.write:
                attempts.finish(db, turn.lease, now, min(*times, now + work.LONGEST_DELAY) if times else None)

    def _entries(self, turn: Turn, reading: Reading | None) -> list[Entry]:
        """The ledger's orders with this id. There are several if the store has used the id again."""
        if reading:
            plugin_meta = self._ctx.plugin_meta(reading.order).values()
            index.add(self._db, reading.order, (ref for meta in plugin_meta for ref in meta.ids), self._now)
            if self._ctx.follows(reading.order):
                orders.enter(self._db, reading.order, self._now)
        return orders.with_id(self._db, turn.order_id)

    def _look(self, turn: Turn, entry: Entry, reading: Reading | None) -> _Look:
        db, now = self._db, self._now
        if reading and reading.order.key_hash != entry.key_hash:
            reading = None
        rows = outbox.writes_of(db, entry.ref)
        if reading and self._read_back(entry, rows, turn.answer, reading.order):
            entry, rows = orders.get(db, entry.ref), outbox.writes_of(db, entry.ref)
        if reading:
            gathering.learn_rounds(db, entry, reading.order, now)
        known = cases.standing(db, entry.subject)
        facts = gathering.facts(self._ctx, db, entry, reading, self._policy, now)
        facts = replace(
            facts,
            memory=replace(facts.memory, asked_at=now) if turn.lease.asked else facts.memory,
            done=writer.times_done(rows, facts.order),
            overtook_plugin=any(row.times_done and writer.decode(row.body).unsaved for row in rows),
            cases={(case.kind, case.key): (case.fingerprint, case.choice) for case in known},
        )
        decision = decide(facts)
        if facts.order and decision.missing and (fitting := gathering.unclaimed(db, facts.order, decision.missing)):
            facts = replace(facts, unclaimed=fitting)
            decision = decide(facts)
        if facts.order and decision.spare and combinations.is_asked_for(db, decision.spare, facts.order.currency):
            facts = replace(facts, spare_is_asked_for=True)
            decision = decide(facts)
        return _Look(entry, rows, facts, decision, cases.unheard_of(decision.problems, known))

    def _read_back(self, entry: Entry, rows: Sequence[Row], answer: Order | None, order: Order) -> bool:
        """Finish the writes whose effect the store shows, and say whether there was any."""
        read_back = partial(writer.read_back, self._db, entry, now=self._now)
        finished = [
            (answer and read_back(row, answer, is_the_answer=True)) or read_back(row, order, is_the_answer=False)
            for row in rows
        ]
        return any(finished)

    # What the decision needs from the gateways.

    def _must_wait_until(self, turn: Turn, looks: Sequence[_Look], needs: Sequence[Need], lane: str) -> float | None:
        """When to try again, if this turn cannot get the facts that the decision lacks."""
        if lane != turn.lease.lane:
            return turn.lease.due_at  # another lane's worker takes it up at once
        if turn.unmet.intersection(needs):
            return self._now + _WHILE_A_GATEWAY_FAILS
        if any(turn.fetched.count(need) >= _MOST_FETCHES for need in needs):
            return self._now + _WHILE_READINGS_GO_STALE
        if needs:
            return None
        return max(filter(None, (self._when_all_are_linked(turn, look) for look in looks)), default=None)

    def _show_as_being_checked(self, looks: Sequence[_Look]) -> None:
        for look in looks:
            if look.decision.reason != look.entry.reason:
                orders.remember(self._db, look.entry.ref, look.entry.remembered, _CHECKING)

    def _lane_for(self, turn: Turn, needs: Sequence[Need]) -> str:
        """The lane whose worker may ask these gateways."""
        gateways = {need.gateway for need in needs}
        if gateways <= {turn.lease.lane} or turn.lease.lane == work.EVERY_GATEWAY or len(self._ctx.gateways) == 1:
            return turn.lease.lane
        # An order that needs one gateway after another must not go back and forth between their lanes.
        return gateways.pop() if len(gateways) == 1 and not turn.lease.lane else work.EVERY_GATEWAY

    def _needs(self, turn: Turn, look: _Look) -> list[Need]:
        ctx, db = self._ctx, self._db
        needs = list(freshness.unknown_payments(ctx, db, look.facts))
        if ctx.dry_run:
            return needs
        polls = freshness.polls(ctx, db, look.decision, look.new_problems, turn.began)
        needs += [poll for poll in polls if poll not in turn.fetched]  # one that fails is not waited for
        writes = look.decision.action and not self.paused
        ships = self._planner.would_clear_a_parcel(look.entry, look.facts.order, look.decision.notices)
        stops = self._planner.would_stop_a_parcel(look.entry, look.facts.order, look.decision.notices)
        if writes or ships or stops or look.new_problems:
            readable = replace(look.facts, payments=tuple(p for p in look.facts.payments if not self._former.hold(p)))
            read_since = self._oldest_usable_reading(turn, look)
            needs += freshness.stale_payments(ctx, db, readable, look.decision.action, read_since)
        return needs

    def _oldest_usable_reading(self, turn: Turn, look: _Look) -> float:
        """A payment that was read before this time has to be read again."""
        order, action = look.facts.order, look.decision.action
        was_edited = panels.get(self._db, look.entry.ref).fingerprint not in ("", order.fingerprint if order else "")
        # Staff save a refund's record first, and only then ask the gateway.
        still_fresh = turn.began if look.new_problems and was_edited else turn.began - FRESH
        last_saved = min(order.modified_at if order else 0, self._now - FRESH)
        earlier_tries = [min(row.tried_at or 0, turn.began) for row in look.rows if action and row.key == action.key]
        return max(still_fresh, last_saved, *earlier_tries)

    def _when_all_are_linked(self, turn: Turn, look: _Look) -> float | None:
        return freshness.when_all_are_linked(
            self._ctx, self._db, look.facts, look.decision, look.new_problems, background=turn.lease.background
        )

    # Recording it.

    def _record(self, turn: Turn, look: _Look) -> float | None:
        """Gives the time at which to look again, if there is one."""
        db, now, entry, facts, decision = self._db, self._now, look.entry, look.facts, look.decision
        order, action = facts.order, decision.action
        if self._former.have_the_money(facts):
            ships = self._planner.would_clear_a_parcel(entry, order, decision.notices)
            former_account.leave_alone(db, entry, facts, decision, now, ships=ships)
            return None
        if self._former.moves:
            former_account.ask(db, entry, (), now)
        self._record_the_order(turn, look)
        row, blocked_until = writer.queue(db, entry, look.rows, action, now)
        self._record_cases(look, row)
        cleared = self._planner.plan(entry, order, decision.notices)
        if order is None:
            notes.drop(db, entry.ref)
        if order and action and row and row.state != "failed" and not (blocked_until or self.paused):
            payment = next(payment for payment in (*facts.payments, *facts.detached) if payment.key == action.payment)
            turn.write = Write(turn.lease, entry, row, action, order, payment)
        elif cleared:
            turn.cleared.append(cleared)
        return min(filter(None, (decision.look_again, blocked_until)), default=None)

    def _record_the_order(self, turn: Turn, look: _Look) -> None:
        db, now, entry, facts, decision = self._db, self._now, look.entry, look.facts, look.decision
        order = facts.order
        if order and (order.status, str(order.total), order.currency) != (entry.status, entry.total, entry.currency):
            at, text = progress.of_order(order, entry.status, entry.paid_at)
            # The store's clock is not ours, so a change that was just made keeps its place after what caused it.
            history.add(db, entry.ref, now, "store", text, happened_at=at if at < now - _JUST_NOW else None)
        if decision.reason != entry.reason:
            history.add(db, entry.ref, now, "decision", decision.reason)
            log.info("decision", order=entry.id, reason=decision.reason)
        self._wake_partners(look)
        orders.update(db, entry.ref, order, now)
        orders.save_balance(db, entry.ref, decision)
        orders.remember(db, entry.ref, decision.memory, decision.reason)
        holds.save(db, entry.ref, set(decision.holds) - set(facts.holds))
        suggestions.save(db, entry.ref, facts.unclaimed)
        ships = any(notice.kind == PARCEL for notice in decision.notices)
        panels.decided(db, entry.ref, order.fingerprint if order else "", ships=ships)
        if order and order.checkout and ships:
            index.add_cleared(db, order)
        twins.recheck_duplicates_of(db, entry, now)
        if order and facts.family and facts.payments and facts.family.is_instalment(order):
            orders.enter(db, facts.family.parent.order, now)
            work.wake(db, work.ORDERS, order.parent_id, min(turn.lease.due_at, now), background=turn.lease.background)

    def _wake_partners(self, look: _Look) -> None:
        """Combined orders share a balance, so what is news to one is news to all."""
        db, entry, order, decision = self._db, look.entry, look.facts.order, look.decision
        if not (members := combinations.of_order(db, entry.ref)):
            return
        has_changed = (order.fingerprint if order else "") != panels.get(db, entry.ref).fingerprint
        if has_changed or decision.reason != entry.reason or list(decision.lines) != balances.of_order(db, entry.ref):
            for member in (member for member in members if member.order_ref != entry.ref):
                work.wake(db, work.ORDERS, member.id, self._now)

    def _record_cases(self, look: _Look, write: Row | None) -> None:
        db, entry, problems = self._db, look.entry, list(look.decision.problems)
        if write and write.state == "failed":
            cases.retries_used_up(db, entry.subject)
        # A write that is being tried again keeps its case until it works.
        if write and (write.state == "failed" or (GaveUp.name, write.key) in look.facts.cases):
            problems.append(writer.gave_up(write))

        def ending(case: cases.Case) -> str:
            return endings.of_order(look.facts, look.decision, case.kind, case.key, case.payment)

        for problem in notes.with_cases(db, entry.subject, problems, self._now, entry.ref, ending=ending):
            log.warning("case", order=entry.id, kind=problem.kind, reason=problem.text)
