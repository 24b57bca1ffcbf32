"""Sends actions to the owner's targets. What may have arrived is never sent again blindly."""

import math
import secrets
import sqlite3
from collections import defaultdict

import structlog

from sidecar.context import MOST_ATTEMPTS, Context
from sidecar.fulfilment import planner, target_client
from sidecar.fulfilment.target_client import Answer
from sidecar.ledger import cases, deliveries, history, orders, outages, outbox, payments, restores, state, work
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import AWAITS_LOOK, PARCEL, Moment
from sidecar.ledger.outages import Outage
from sidecar.ledger.outbox import TARGET, Row

log = structlog.get_logger()
FRESH = 10  # how old the look at an order may be when its parcel request leaves
LANDING = 300  # how long a request with no answer may still take effect
_PARKED = 900  # in case the look never comes
_LOOK_TAKES = 30  # after this, rows that still await theirs hold up no others
_MOST_LOOKS = 25
_FAILURES_MAKE_AN_OUTAGE = 3
_SOONEST_PROBE, _SLOWEST_PROBE = 5, 600


class Sender:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._took: dict[str, float] = {}  # seconds, for each target's latest answer
        self._failing: dict[str, set[int]] = defaultdict(set)  # the actions that failed since one last arrived
        self._unrecorded: dict[str, tuple[Row, Answer, float | None]] = {}  # heard while the database took no commits

    def step(self, name: str) -> bool:
        """Do one thing for this target, and say whether there was any."""
        ctx = self._ctx
        if heard := self._unrecorded.get(name):
            self._record(name, *heard)
            self._unrecorded.pop(name, None)
        if (due := self.next_due(name)) is None or due > ctx.now():
            return False
        with ctx.ledger.write() as db:
            at = self._moment(name)
            row = self._take(db, name, at)
            sends = bool(row and at.may_send(row))
            leased = self._lease(db, row, at.now, sends=sends) if row else None
        if row and leased and sends:
            self._send(name, leased, row.unsure_at)
        elif leased:
            self._look_up(name, leased)
        ctx.wakeup.notify()  # for a look, or for a case's note
        return True

    def next_due(self, name: str) -> float | None:
        """When `step` will next have something to do, unless a look comes first."""
        db, at = self._ctx.ledger.read(), self._moment(name)
        if self._ctx.dry_run or state.get(db, "paused"):
            return None
        outage = outages.current(db).get(at.channel)
        if not deliveries.any_waiting(db, at.channel):
            return at.now if outage else None
        if outage and outage.probe_at > at.now:
            return outage.probe_at
        if deliveries.ready(db, at):
            return at.now
        times = [deliveries.next_after(db, at.channel, at.now)]
        if deliveries.needing_a_look(db, at, 1):
            times.append(self._next_looks_at(db, at))
        return min((time for time in times if time is not None), default=None)

    def _moment(self, name: str) -> Moment:
        target, now = self._ctx.config.targets[name], self._ctx.now()
        # The copy must arrive, and not merely leave, while the target still remembers the first.
        memory = target.deduplicates_hours * 3600 - FRESH - target.timeout_seconds
        return Moment(TARGET + name, now, now - FRESH, now - memory if memory > 0 else math.inf, MOST_ATTEMPTS)

    def _take(self, db: Database, name: str, at: Moment) -> Row | None:
        """The row to send or to look up, after whatever needs no request."""
        if state.get(db, "paused"):
            return None
        if not deliveries.any_waiting(db, at.channel):
            outages.end(db, at.channel)  # nothing is left that could probe it
        elif (row := deliveries.ready(db, at)) is None:
            self._ask_for_looks(db, name, at)
        elif not at.may_send(row):
            if self._can_look_up(name, row):
                return row
            planner.ask_whether_it_arrived(db, row, row.error, at.now)
        elif row.kind == PARCEL and self._needs_refresh(db, row):
            outbox.change(db, row, checked_at=None)
        elif row.attempts >= MOST_ATTEMPTS:
            planner.give_up(db, row, f"It did not take it in {MOST_ATTEMPTS} tries.", at.now)
        else:
            return row
        return None

    def _can_look_up(self, name: str, row: Row) -> bool:
        # One more than for sending, so that the last send can be looked up too.
        return bool(self._ctx.config.targets[name].lookup_url) and row.attempts <= MOST_ATTEMPTS

    def _needs_refresh(self, db: Database, row: Row) -> bool:
        """Of the payments that a look would wait for, and no others: else the two would pass the row to and fro."""
        down, linked = outages.current(db), payments.of_order(db, row.order_ref or 0)
        return work.needs_refresh(
            db, (p for p in linked if p.gateway in self._ctx.gateways and (p.net_amount or p.gateway not in down))
        )

    def _next_looks_at(self, db: Database, at: Moment) -> float:
        until = deliveries.parked_until(db, at.channel, at.now + _PARKED - _LOOK_TAKES, at.now + _PARKED)
        return at.now if until is None else until - _PARKED + _LOOK_TAKES

    def _ask_for_looks(self, db: Database, name: str, at: Moment) -> None:
        """For no more orders than the target can take while the looks are fresh: each costs a gateway read."""
        if self._next_looks_at(db, at) > at.now:
            return
        unproven = name not in self._took or self._failing[name] or at.channel in outages.current(db)
        many = 1 if unproven else int(FRESH / 2 / max(self._took[name], 0.001))
        for row in deliveries.needing_a_look(db, at, max(1, min(_MOST_LOOKS, many))):
            outbox.release(db, row, due_at=at.now + _PARKED, error=AWAITS_LOOK, checked_at=None)
            work.wake(db, work.ORDERS, orders.get(db, row.order_ref or 0).id, at.now)

    def _lease(self, db: Database, row: Row, now: float, *, sends: bool) -> Row:
        """From this commit on the outcome is unknown, whatever becomes of the process."""
        if sends:
            unsure_at = now if row.unsure_at is None else row.unsure_at
            outbox.change(db, row, state="unknown", unsure_at=unsure_at, tried_at=now, checked_at=None, error=None)
            restores.count_send(db)
        lease = {"token": secrets.token_hex(8), "owner": self._ctx.owner, "due_at": now + work.LEASE_SECONDS}
        outbox.change(db, row, attempts=row.attempts + 1, **lease)
        return outbox.get(db, row.id)

    def _key(self, row: Row) -> str:
        return planner.idempotency_key(orders.get(self._ctx.ledger.read(), row.order_ref or 0), row.channel, row.key)

    def _send(self, name: str, row: Row, unsure_before: float | None) -> None:
        ctx, answer = self._ctx, Answer("no", "The sidecar was held up before sending.")
        try:
            key = self._key(row)
            restores.tell_witness(ctx.ledger)
            began = ctx.now()
            if began - (row.tried_at or 0) <= FRESH:
                answer = Answer("unknown", "The sidecar hit an unexpected error. Its log says where.")
                answer = target_client.send(ctx.runtime, ctx.config.targets[name], key, row.body)
                self._took[name] = ctx.now() - began
        except Exception:
            log.exception("sending_failed", target=name)
        try:
            self._record(name, row, answer, unsure_before)
        except sqlite3.OperationalError:
            self._unrecorded[name] = (row, answer, unsure_before)
            raise

    def _record(self, name: str, row: Row, answer: Answer, unsure_before: float | None) -> None:
        with self._ctx.ledger.write() as db:
            now = self._ctx.now()
            if outbox.get(db, row.id).token != row.token:
                return
            if answer.has_it == "yes":
                self._failing[name].clear()
                outages.end(db, row.channel)
                self._arrived(db, row, answer, f"Sent {planner.describe(row)} to {name}.", now)
                return
            # A refusal speaks only of this try, and not of an earlier one that got no answer.
            unsent = {"state": "queued", "unsure_at": None} if answer.has_it == "no" and unsure_before is None else {}
            outbox.change(db, row, attempts=row.attempts - answer.outage, **unsent)
            self._failed(db, name, outbox.get(db, row.id), answer)

    def _look_up(self, name: str, row: Row) -> None:
        ctx, asked_at = self._ctx, self._ctx.now()
        answer = target_client.look_up(ctx.runtime, ctx.config.targets[name], self._key(row))
        with ctx.ledger.write() as db:
            now, what = ctx.now(), planner.describe(row)
            if outbox.get(db, row.id).token != row.token:
                return
            landed_by = max(row.tried_at or 0, state.get(db, "restored_at", 0)) + LANDING
            if answer.has_it == "yes":
                self._arrived(db, row, answer, f"Asked {name}, and it has {what}.", now)
            elif answer.has_it == "unknown":
                self._failed(db, name, row, answer)
            elif asked_at < landed_by:
                outbox.release(db, row, due_at=landed_by, attempts=row.attempts - 1)
            else:
                unsent = {"state": "queued", "unsure_at": None, "checked_at": None}
                outbox.release(db, row, due_at=now, attempts=row.attempts - 1, **unsent)
                cases.sync(db, f"action:{row.id}", (), now)
                history.add(db, row.order_ref, now, "delivery", f"Asked {name}, and it never got {what}.", row.id)

    def _arrived(self, db: Database, row: Row, answer: Answer, text: str, now: float) -> None:
        outbox.done(db, row, now, reference=answer.reference)
        cases.sync(db, f"action:{row.id}", (), now)
        text += f" Its reference is {answer.reference}." if answer.reference else ""
        history.add(db, row.order_ref, now, "delivery", text, row.id)
        log.info("delivered", order=orders.get(db, row.order_ref or 0).id, target=row.channel, action=row.kind)

    def _failed(self, db: Database, name: str, row: Row, answer: Answer) -> None:
        at = self._moment(name)
        now, order_id = at.now, orders.get(db, row.order_ref or 0).id
        text = f"Tried to send {planner.describe(row)} to {name}. {answer.error}"
        history.add(db, row.order_ref, now, "attempt", text, row.id)
        log.warning("not_delivered", order=order_id, target=row.channel, action=row.kind, cause=answer.error)
        self._slow_down(db, name, row, answer, now)
        if row.state == "queued" and row.attempts >= MOST_ATTEMPTS:
            planner.give_up(db, row, answer.error, now)
        elif at.may_send(row) or self._can_look_up(name, row):
            due_at = max(self._ctx.backoff(max(1, row.attempts)), now + answer.retry_after)
            outbox.release(db, row, due_at=due_at, error=answer.error)
        else:
            planner.ask_whether_it_arrived(db, row, answer.error, now)

    def _slow_down(self, db: Database, name: str, row: Row, answer: Answer, now: float) -> None:
        """A target that is down gets one action at a time, ever less often, until one arrives."""
        self._failing[name].add(row.id)
        earlier = outages.current(db).get(row.channel)
        if earlier or answer.outage or len(self._failing[name]) >= _FAILURES_MAKE_AN_OUTAGE:
            since = earlier.since if earlier else now
            gap = max(min(_SLOWEST_PROBE, (now - since) / 4), _SOONEST_PROBE, answer.retry_after)
            cause = f"The target {name} takes nothing. {answer.error}"
            outages.put(db, Outage(row.channel, cause, True, since, now + gap))
