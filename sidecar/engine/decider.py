"""Puts the facts about an order to the rules, and records the answer. Runs inside one transaction."""

from functools import partial
from typing import Any

import structlog
from msgspec.structs import replace

from sidecar.context import Context
from sidecar.engine import endings, gathering, writer
from sidecar.engine.gathering import Reading, has_money
from sidecar.engine.payment_worker import FRESH
from sidecar.engine.writer import Write
from sidecar.fulfilment import planner
from sidecar.ledger import (
    cases,
    history,
    holds,
    index,
    notes,
    orders,
    outages,
    outbox,
    panels,
    payments,
    services,
    shop,
    state,
    suggestions,
    work,
)
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.ledger.outbox import Row
from sidecar.ledger.work import Lease
from sidecar.rules.cases import Problem
from sidecar.rules.decide import decide
from sidecar.rules.facts import Decision, Facts, Policy
from sidecar.rules.money import show
from sidecar.rules.order import Order
from sidecar.rules.recall import recall
from sidecar.rules.shipping import PARCEL

log = structlog.get_logger()
_IN_CASE_NOBODY_WAKES_IT = 900
_SOON = 60
_CHECKING = "Checking the payment with its gateway."
_MAY_BE_INCOMPLETE = ("wrong_amount", "no_money")  # a payment that is still in the queue could put these right


def _rests_on_missing_money(decision: Decision, fresh: list[Problem]) -> bool:
    short = any(p.kind == "wrong_amount" and (p.difference or 0) < 0 and not p.history for p in fresh)
    return short or bool(decision.action and decision.action.kind == "fail")


class Decider:
    def __init__(self, ctx: Context, db: Database, claimed_at: float) -> None:
        self.now = ctx.now()
        self.woke = False
        self._ctx, self._db, self._claimed_at = ctx, db, claimed_at
        self.paused = ctx.dry_run or bool(state.get(db, "paused"))
        self._reachable = ctx.gateways.keys() - outages.current(db).keys()
        self._planner = planner.Planner(ctx, db)
        listed = {}
        for name, gateway in ctx.gateways.items():
            cursor = services.cursor(db, name)
            since = self.now if cursor.listed_since is None else cursor.listed_since
            listed[name] = (since, (cursor.changes_until or 0) - gateway.listing_lag)
        cut_off = 0 if ctx.dry_run else state.get(db, "cut_off", self.now)
        restored_at = state.get(db, "restored_at", 0)
        grace = ctx.config.store.grace_seconds
        self._policy = Policy(grace, cut_off, listed, ctx.store.keeps_sub_orders, restored_at, shop.zone(db))

    def look(self, lease: Lease, reading: Reading | None) -> tuple[Write | None, float | None]:
        """The write to send now, or when to look again."""
        db = self._db
        if reading:
            plugin_meta = self._ctx.plugin_meta(reading.order).values()
            index.add(db, reading.order, (ref for meta in plugin_meta for ref in meta.ids), self.now)
            if self._ctx.follows(reading.order):
                orders.enter(db, reading.order, self.now)
        write, times = None, []
        for entry in orders.with_id(db, int(lease.ref)):
            same = reading if reading and reading.order.key_hash == entry.key_hash else None
            found, again = self._look(lease, entry, same)
            write = write or found
            times += [] if again is None else [again]
        return write, min(times, default=None)

    def _look(self, lease: Lease, entry: Entry, reading: Reading | None) -> tuple[Write | None, float | None]:
        db, now, subject, order = self._db, self.now, f"order:{entry.ref}", reading.order if reading else None
        rows = outbox.of_order(db, entry.ref)
        if order and [row for row in rows if writer.read_back(db, entry, row, order, now)]:
            entry, rows = orders.get(db, entry.ref), outbox.of_order(db, entry.ref)
        self._note_the_store(entry, order)
        memory = replace(entry.remembered, asked_at=now) if lease.asked else entry.remembered
        known = cases.standing(db, subject)
        facts = replace(
            gathering.facts(self._ctx, db, entry, reading, self._policy, now),
            memory=memory,
            done={row.key: row.times_done for row in rows if row.channel == outbox.STORE},
            cases={(case.kind, case.key): (case.fingerprint, case.choice) for case in known},
        )
        if recalled := recall(facts):
            orders.remember(db, entry.ref, recalled.memory, entry.reason)
            holds.save(db, entry.ref, recalled.holds)
            return None, now  # what must be read from the store depends on the holds
        decision = decide(facts)
        fitting = gathering.unclaimed(db, order, decision.missing) if order and decision.missing else ()
        if fitting:
            decision = decide(replace(facts, unclaimed=fitting))
        if order and facts.family and facts.payments and facts.family.is_instalment(order):
            orders.enter(db, facts.family.parent.order, now)
            self._ask(lease, work.ORDERS, str(order.parent_id))
        fresh_problems, fingerprint = cases.unheard_of(decision.problems, known), order.fingerprint if order else ""
        if fresh_problems and panels.get(db, entry.ref).fingerprint not in ("", fingerprint) and not self._ctx.dry_run:
            # Staff save an order and then ask the gateway, and the store's clock cannot say when that was by ours.
            self._ask_for_fresh_readings(lease, facts, self._claimed_at)
        panels.decided(db, entry.ref, fingerprint, ships=any(notice.kind == PARCEL for notice in decision.notices))
        if _rests_on_missing_money(decision, fresh_problems) and not (memory.polled or self._ctx.dry_run):
            memory = replace(memory, polled=True)
            for name in sorted(self._reachable):  # it may have been paid, and its webhook lost
                self._ask(lease, name, work.POLL)
        wait = self._wait_for_facts(lease, entry, facts, decision, fresh_problems, rows)
        unread = wait and self._owner_has_more(facts)  # so nothing is known to disagree yet
        orders.save_balance(db, entry.ref, replace(decision, disagreement=None) if unread else decision)
        if wait:
            memory = replace(
                memory, glimpsed=memory.glimpsed | {r.id: r.amount for r in (order.refunds if order else ())}
            )
            orders.remember(db, entry.ref, memory, entry.reason if decision.reason == entry.reason else _CHECKING)
            return None, wait

        if decision.reason != entry.reason:
            history.add(db, entry.ref, now, "decision", decision.reason)
            log.info("decision", order=entry.id, reason=decision.reason)
        orders.remember(db, entry.ref, replace(decision.memory, polled=False), decision.reason)
        suggestions.save(db, entry.ref, fitting)
        holds.save(db, entry.ref, set(decision.holds) - set(facts.holds))
        row, blocked_until = writer.queue(db, entry, rows, decision.action, now)
        if stuck := bool(row and row.state == "failed"):
            cases.retries_used_up(db, subject)
        # A write that is being tried again keeps its case until it works.
        unwritten = [writer.gave_up(row)] if row and (stuck or ("gave_up", row.key) in facts.cases) else []
        ending = partial(endings.of_order, facts, decision)
        for problem in notes.with_cases(db, subject, [*decision.problems, *unwritten], now, entry.ref, ending=ending):
            log.warning("case", order=entry.id, kind=problem.kind, reason=problem.text)
        self._planner.plan(entry, order, decision.notices)
        if order is None:
            notes.drop(db, rows)
        if order and row and decision.action and not (stuck or blocked_until or self.paused):
            payment = next(payment for payment in facts.payments if payment.key == decision.action.payment)
            return Write(lease, entry, row, decision.action, order, payment), None
        return None, min(filter(None, (decision.look_again, blocked_until)), default=None)

    def _note_the_store(self, entry: Entry, order: Order | None) -> None:
        if order and (order.status, str(order.total), order.currency) != (entry.status, entry.total, entry.currency):
            text = f"The order was {order.status} in the store, for {show(order.total, order.currency)}."
            first = None if entry.paid_at else order.paid_at
            stamp = {"processing": first, "completed": order.completed_at}.get(order.status)
            at = (order.status != entry.status and stamp) or order.modified_at
            # The store's clock is not ours, so a change that is just made keeps its place after what caused it.
            history.add(self._db, entry.ref, self.now, "store", text, happened_at=at if at < self.now - _SOON else None)
        orders.update(self._db, entry.ref, order, self.now)

    def _wait_for_facts(
        self, lease: Lease, entry: Entry, facts: Facts, decision: Decision, fresh: list[Problem], rows: list[Row]
    ) -> float | None:
        """A change, a new case or a parcel needs every payment known and freshly read. Asks for what is not."""
        action = decision.action
        waiting = self._ask_for_unknown_payments(lease, facts)
        if not waiting and any(problem.kind == "no_money" for problem in fresh) and self._owner_has_more(facts):
            return self.now + _SOON
        if any(problem.kind == "paid_twice" for problem in fresh) and self._names_an_unknown_payment(facts):
            return self.now + _IN_CASE_NOBODY_WAKES_IT  # the payment that it takes for the first may have failed
        doubtful = (action and action.kind == "fail") or any(problem.kind in _MAY_BE_INCOMPLETE for problem in fresh)
        if doubtful and not waiting:
            until = work.unread(self._db, self._reachable, self.now, background=lease.background)
            if until:
                return until
        sends = not self.paused and (action or self._planner.needs_fresh_facts(entry, decision.notices))
        misdated = any(payment.read_at > self.now for payment in facts.payments)  # the clock was set back
        if (sends or fresh or misdated) and not self._ctx.dry_run:
            tried_at = max((row.tried_at or 0 for row in rows if action and row.key == action.key), default=0)
            # Age counts from the claim, or a slow store would starve the order. But the order may have changed since.
            saved_at = min(facts.order.modified_at if facts.order else 0, self.now - FRESH)
            earliest = max(self._claimed_at - FRESH, saved_at, tried_at if tried_at <= self.now else 0)
            waiting |= self._ask_for_fresh_readings(lease, facts, earliest)
        return self.now + _IN_CASE_NOBODY_WAKES_IT if waiting else None

    def _owner_has_more(self, facts: Facts) -> bool:
        """Whether the gateway that the order names has payments still to be read, be it down or in a sweep."""
        owners = [name for name, meta in facts.plugin_meta.items() if meta.owns]
        unread = work.unread(self._db, owners, self.now, background=True) is not None
        return unread or self._names_an_unknown_payment(facts)

    def _names_an_unknown_payment(self, facts: Facts) -> bool:
        owned = ((name, ref) for name, meta in facts.plugin_meta.items() if meta.owns for ref in meta.lookups)
        return any(not payments.looked_up(self._db, name, ref) for name, ref in owned)

    def _ask_for_unknown_payments(self, lease: Lease, facts: Facts) -> bool:
        """Those whose ids the order holds. Says whether to wait: not for a gateway that is down, if another paid."""
        waiting = False
        for name in self._ctx.gateways if facts.order else ():
            unknown = (ref for ref in facts.plugin_meta[name].lookups if not payments.looked_up(self._db, name, ref))
            if ref := next(unknown, None):
                self._ask(lease, name, ref, asked=lease.asked)
                waiting |= name in self._reachable or not has_money([p for p in facts.payments if p.gateway != name])
        return waiting

    def _ask_for_fresh_readings(self, lease: Lease, facts: Facts, earliest: float) -> bool:
        waiting = False
        for payment in facts.payments:
            matters = payment.at_stake or not has_money(facts.payments)
            if payment.gateway not in (self._ctx.gateways if matters else self._reachable):
                continue
            if not earliest <= payment.read_at <= self.now:
                self._ask(
                    lease,
                    payment.gateway,
                    payment.id,
                    refresh_level=work.Refresh.ANYTHING,
                    payment_created_at=payment.created_at,
                )
                waiting = True
            waiting = waiting or work.needs_refresh(self._db, [payment])
        return waiting

    def _ask(self, lease: Lease, queue: str, ref: str, **how: Any) -> None:
        work.wake(self._db, queue, ref, min(lease.due_at, self.now), background=lease.background, **how)
        self.woke = True
