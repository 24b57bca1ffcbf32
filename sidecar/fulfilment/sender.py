"""Sends deliveries to the owner's targets. What may have arrived is never sent again blindly."""

import math
import sqlite3
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import structlog
from msgspec.structs import replace

from sidecar.context import MOST_ATTEMPTS, Context
from sidecar.errors import RemoteError
from sidecar.fulfilment import claims, details, payload, planner, questions, target_client
from sidecar.fulfilment.details import NotSent
from sidecar.fulfilment.planner import Cleared
from sidecar.fulfilment.target_client import Answer
from sidecar.ledger import deliveries, history, leases, orders, outages, payments, state, work
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import Delivery
from sidecar.ledger.outbox import TARGET
from sidecar.ops import availability
from sidecar.ops.availability import ServiceDown
from sidecar.rules.journal import is_kept_by
from sidecar.rules.order import Order
from sidecar.rules.shipping import HELD, NO_ADDRESS, PARCELS, RELEASED, SAME_PAYMENT, Doubt
from sidecar.store import journal
from sidecar.wording import say, sentences

log = structlog.get_logger()
NEEDS_PLUGIN = say(
    "Deliveries need the woo-sidecar plugin for WordPress, version 2 or later, whose journal keeps a parcel from "
    "leaving twice. Run `woo-sidecar guard`, and upload its zip in wp-admin."
)
_NO_JOURNAL = say("The woo-sidecar plugin cannot read its journal. See the log woo-sidecar-guard in WooCommerce.")
_CHECK_LASTS = 10  # an order is checked again if its delivery's turn comes later than this
_MOST_AT_ONCE = 25
_FAILURES_MAKE_AN_OUTAGE = 3
_HELD_UP = Answer("no", say("The sidecar was held up before sending."))
_NO_ADDRESS = Doubt(NO_ADDRESS, say("It has goods to ship, and no delivery address."))

Job = tuple[float, Callable[[], None]]  # when it is due, and how to do it


@dataclass
class _Line:
    """To one target. Only one worker at a time uses it, so a slow target cannot occupy them all."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    took: float | None = None  # seconds, for the latest delivery
    failing: set[int] = field(default_factory=set)  # the deliveries that have failed since one last arrived


class Sender:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._lines = {} if ctx.dry_run else {name: _Line() for name in ctx.config.targets}
        self._unrecorded: list[Callable[[], None]] = []  # answers whose commit failed
        self._reporting, self._report_at, self._failed_reports = threading.Lock(), 0.0, 0

    # Work for the engine's workers.

    def unattended(self) -> list[Job]:
        """For each target that can take something: queue the orders whose deliveries are due."""
        db, jobs = self._ctx.ledger.read(), list[Job]()
        free = [name for name, line in self._lines.items() if not line.lock.locked()]
        for target in free if free and not state.get(db, "paused") else ():
            outage = outages.current(db).get(TARGET + target)
            if first := deliveries.unattended(db, target, self._ctx.now(), 1):
                jobs.append((max(first[0].due_at, outage.due_at if outage else 0), partial(self._queue_orders, target)))
            elif outage and not deliveries.backlog(db, target, 1)[0]:  # nothing is left that could probe it
                jobs.append((0, partial(self._forget_outage, target)))
        return jobs

    def _queue_orders(self, target: str) -> None:
        """No more than the target can take while their checks last, since each check may cost a gateway's read."""
        ctx, line = self._ctx, self._lines[target]
        with ctx.ledger.write() as db:
            now = ctx.now()
            doubtful = line.failing or TARGET + target in outages.current(db)
            many = 1 if line.took is None or doubtful else int(_CHECK_LASTS / 2 / max(line.took, 0.001))
            for due in deliveries.unattended(db, target, now, max(1, min(_MOST_AT_ONCE, many))):
                if due.due_at <= now:
                    work.wake(db, work.ORDERS, due.order_id, due.due_at, lane=due.gateway)
        ctx.wakeup.notify()

    def _forget_outage(self, target: str) -> None:
        with self._ctx.ledger.write() as db:
            outages.end(db, TARGET + target)

    def reports(self) -> list[Job]:
        """Record the answers that could not be committed, and tell the store's journal how deliveries ended."""
        ctx = self._ctx
        if self._reporting.locked():
            return []
        if self._unrecorded:
            return [(0, self._record_late)]
        can_report = is_kept_by(ctx.store.guard) and not ctx.dry_run
        has_news = can_report and deliveries.unreported(ctx.ledger.read(), 1)
        return [(self._report_at, self._report)] if has_news else []

    def _record_late(self) -> None:
        with self._reporting:
            while self._unrecorded:
                self._unrecorded[0]()
                del self._unrecorded[0]

    def _report(self) -> None:
        with self._reporting:
            try:
                claims.report(self._ctx)
                self._failed_reports = 0
            except (RemoteError, ServiceDown) as error:
                log.warning("claims_not_reported", cause=str(error))
                self._failed_reports += 1
                self._report_at = self._ctx.backoff(self._failed_reports)

    # The last step of settling an order.

    def send(self, checked: Sequence[Cleared]) -> None:
        """Make these orders' deliveries. Those that a busy or slow target cannot take now are left for another look."""
        for target, line in self._lines.items() if checked else ():
            if line.lock.acquire(blocking=False):
                try:
                    for cleared in checked:
                        while self._next(target, cleared):
                            pass
                finally:
                    line.lock.release()
                    self._ctx.wakeup.notify()

    def _next(self, target: str, cleared: Cleared) -> bool:
        """Take the order's next delivery to this target one step on, and say whether to go on to the one after it."""
        ctx = self._ctx
        if not self._due(ctx.ledger.read(), target, cleared):
            return False
        with ctx.ledger.write() as db:
            if not (due := self._due(db, target, cleared)):
                return False
            leased = self._take(db, due, cleared, ctx.now())
        if leased and leased.state == "in_flight":
            self._send(leased, cleared, due.unsure_at)
        elif leased:
            self._look_up(leased)
            return False  # what never arrived is sent only if a new look finds that it still holds
        return True

    def _due(self, db: Database, target: str, cleared: Cleared) -> Delivery | None:
        ctx, now = self._ctx, self._ctx.now()
        outage = outages.current(db).get(TARGET + target)
        may_go_on = 0 <= now - cleared.at <= _CHECK_LASTS and not (ctx.stopping.is_set() or state.get(db, "paused"))
        if not may_go_on or (outage and outage.due_at > now):
            return None
        delivery = deliveries.next_of_order(db, cleared.order_ref, target, now)
        if delivery and delivery.kind in PARCELS and delivery.state == "waiting":
            return delivery if delivery.id in cleared.parcels and not self._has_unread_events(db, delivery) else None
        return delivery

    def _has_unread_events(self, db: Database, parcel: Delivery) -> bool:
        """Only payments that a check would wait for count, or the parcel would be checked and stopped for ever."""
        down, linked = outages.current(db), payments.of_order(db, parcel.order_ref)
        readable = (p for p in linked if p.gateway in self._ctx.gateways and (p.net_amount or p.gateway not in down))
        return any(work.with_unread_events(db, payment) for payment in readable)

    def _take(self, db: Database, delivery: Delivery, cleared: Cleared, now: float) -> Delivery | None:
        """Lease the delivery to send it or to look it up. If it needs no request, move it on instead."""
        ctx = self._ctx
        if delivery.state == "unknown":
            if self._can_look_up(delivery):
                return deliveries.lease(db, delivery, ctx.owner, now)
            questions.ask_whether_it_arrived(db, delivery, now)
        elif delivery.kind == RELEASED and _ends_an_untold_hold(db, delivery):
            planner.withhold(db, delivery, say("It was never told of the hold."), now)
        elif not self._may_send(delivery):
            deliveries.move(db, delivery, "stop_resending", now)
        elif delivery.state == "in_flight":  # its sender died
            deliveries.move(db, delivery, "wait", now)
        elif delivery.attempts >= MOST_ATTEMPTS:
            questions.give_up(db, delivery, say("It did not take it in {most} tries.", most=MOST_ATTEMPTS), now)
        elif cause := self._why_no_journal(cleared):
            availability.trip(ctx, db, TARGET + delivery.target, cause, 0)
            state.put(db, "guard", ctx.store.guard)
        else:
            # From this commit on it may have arrived, whatever becomes of the process.
            unsure_at = now if delivery.unsure_at is None else delivery.unsure_at
            claim = {"claim": "taken", "claim_tokens": claims.with_token(delivery)}
            # A repeat leaves the record as it is, since the target may have the first try.
            first = cleared.record if delivery.kind in PARCELS and delivery.unsure_at is None else {}
            deliveries.move(db, delivery, "send", now, unsure_at=unsure_at, tried_at=now, error=None, **claim, **first)
            return deliveries.lease(db, delivery, ctx.owner, now)
        return None

    def _why_no_journal(self, cleared: Cleared) -> str:
        if cleared.order and cleared.order.journal:
            return ""
        if not is_kept_by(self._ctx.store.guard):
            return NEEDS_PLUGIN
        return _NO_JOURNAL if cleared.order else ""

    def _may_send(self, delivery: Delivery) -> bool:
        """It has surely not arrived, or the target would ignore a second copy."""
        if delivery.unsure_at is None:
            return True
        settings = self._ctx.config.targets[delivery.target]
        # A second copy must arrive, and not merely leave, while the target still remembers the first.
        memory = settings.deduplicates_hours * 3600 - self._longest_preparation() - settings.timeout_seconds
        remembered_since = self._ctx.now() - memory if memory > 0 else math.inf
        return delivery.unsure_at > remembered_since and delivery.attempts < MOST_ATTEMPTS

    def _longest_preparation(self) -> float:
        """The store may be asked for the order's details, for its refunds and for the claim."""
        return 3 * self._ctx.config.store.timeout_seconds + _CHECK_LASTS

    def _can_look_up(self, delivery: Delivery) -> bool:
        # One attempt more than for sending, so that the last send can be looked up too.
        return bool(self._ctx.config.targets[delivery.target].lookup_url) and delivery.attempts <= MOST_ATTEMPTS

    def _send(self, delivery: Delivery, cleared: Cleared, unsure_before: float | None) -> None:
        ctx, settings = self._ctx, self._ctx.config.targets[delivery.target]
        answer = Answer("no", say("The sidecar hit an unexpected error. Its log says where."))
        record = partial(self._record_answer, delivery, unsure_before, cleared.at)
        try:
            repeat = unsure_before is not None
            asks = delivery.kind in PARCELS and not repeat and NO_ADDRESS not in delivery.overruled.split()
            if asks and cleared.order and details.needs_an_address(ctx, cleared.order):
                self._commit(partial(self._stand_back, delivery, unsure_before, _NO_ADDRESS, cleared.order))
                return
            sent = details.to_send(ctx, delivery, repeat=repeat) if settings.include_order else None
            if obstacle := self._obstacle(delivery, self._claim(delivery, cleared), repeat=repeat):
                self._commit(partial(self._stand_back, delivery, unsure_before, obstacle, cleared.order))
                return
            body = payload.with_details(delivery.body, sent) if settings.include_order else delivery.body
            answer = replace(answer, has_it="unknown")
            answer = target_client.send(ctx.runtime, settings, delivery.idempotency_key, body)
            self._lines[delivery.target].took = ctx.now() - (delivery.tried_at or 0)
            # The answer to a repeat may quote an earlier address, which is not at hand to compare.
            answer = details.without_quotes(ctx, delivery, answer, None if repeat else sent)
        except NotSent as stop:
            answer = stop.answer
        except Exception:
            log.exception("sending_failed", target=delivery.target)
        self._commit(partial(record, answer))

    def _claim(self, delivery: Delivery, cleared: Cleared) -> journal.ClaimResult:
        """The last request before the delivery leaves. Raises NotSent if it must not leave after all."""
        ctx, asked_at = self._ctx, self._ctx.now()
        try:
            claimed = claims.take(ctx, delivery, cleared.order)
        except (RemoteError, ServiceDown) as error:
            why = sentences(say("It could not be claimed in the shop's journal."), str(error))
            raise NotSent(Answer("no", why, outage=True)) from None
        if claimed.changed:
            raise NotSent(Answer("no", details.ORDER_CHANGED))
        # A slow store may use its whole timeout. Any longer, and it was this process that stood still.
        in_time = 0 <= ctx.now() - asked_at <= ctx.config.store.timeout_seconds + _CHECK_LASTS
        in_time = in_time and ctx.now() - (delivery.tried_at or 0) <= self._longest_preparation()
        is_news = delivery.kind in PARCELS and self._has_unread_events(ctx.ledger.read(), delivery)
        if is_news or not (in_time and ctx.clock.is_right()):
            raise NotSent(_HELD_UP)
        return claimed

    def _obstacle(
        self, delivery: Delivery, claimed: journal.ClaimResult, *, repeat: bool
    ) -> Doubt | journal.ClaimResult | None:
        """Someone else's claim on the delivery, or another order's parcel that names the same payment."""
        if not claims.is_won(delivery, claimed.claim):
            return claimed
        if not claimed.same_payment or repeat or SAME_PAYMENT in delivery.overruled.split():
            return None
        return Doubt(
            SAME_PAYMENT, say("The order with id {id} has been sent for the same payment.", id=claimed.same_payment[0])
        )

    def _commit(self, record: Callable[[], None]) -> None:
        try:
            record()
        except sqlite3.OperationalError:
            self._unrecorded.append(record)
            raise

    def _stand_back(
        self,
        delivery: Delivery,
        unsure_before: float | None,
        obstacle: Doubt | journal.ClaimResult,
        order: Order | None,
    ) -> None:
        """Nothing was sent, since a person must be asked first, or someone else has claimed this delivery."""
        with self._ctx.ledger.write() as db:
            now = self._ctx.now()
            if not leases.renew(db, "deliveries", delivery.id, delivery.token, now):
                return
            delivery = deliveries.move(
                db, delivery, "wait", now, unsure_at=unsure_before, attempts=delivery.attempts - 1
            )
            if isinstance(obstacle, Doubt):
                questions.ask_whether_to_send(db, delivery, [obstacle], now)
            elif claims.learn(db, delivery, obstacle.claim, order, now).state == "done":
                questions.look_for_changes(db, delivery, now)

    def _record_answer(
        self, delivery: Delivery, unsure_before: float | None, checked_at: float, answer: Answer
    ) -> None:
        with self._ctx.ledger.write() as db:
            now, target = self._ctx.now(), delivery.target
            if not leases.renew(db, "deliveries", delivery.id, delivery.token, now):
                return
            if answer.has_it == "yes":
                self._lines[target].failing.clear()
                outages.end(db, TARGET + target)
                _confirm(db, delivery, answer, questions.message(delivery).sent, now)
                # A look at the order while this was on its way could not yet tell the target of a change.
                if unsure_before is not None or orders.get(db, delivery.order_ref).looked_at > checked_at:
                    questions.look_for_changes(db, delivery, now)
                return
            # A refusal speaks only of this try, and not of an earlier one that got no answer.
            unsure_at = unsure_before if answer.has_it == "no" else delivery.unsure_at
            attempts = delivery.attempts - 1 if answer.outage else delivery.attempts  # an outage uses up no try
            delivery = replace(delivery, unsure_at=unsure_at, attempts=attempts)
            again = answer.repeatable and self._may_send(delivery)
            self._failed(db, delivery, answer, "wait" if again else "stop_resending", now)

    def _look_up(self, delivery: Delivery) -> None:
        ctx, target, asked_at = self._ctx, delivery.target, self._ctx.now()
        answer = target_client.look_up(ctx.runtime, ctx.config.targets[target], delivery.idempotency_key)
        answer = details.without_quotes(ctx, delivery, answer, None)
        with ctx.ledger.write() as db:
            now, message = ctx.now(), questions.message(delivery)
            if not leases.renew(db, "deliveries", delivery.id, delivery.token, now):
                return
            landed_by = min(delivery.tried_at or 0, now) + claims.LANDING
            if answer.has_it == "yes":
                _confirm(db, delivery, answer, message.found, now)
                questions.look_for_changes(db, delivery, now)
            elif answer.has_it == "unknown":
                self._failed(db, delivery, answer, "look_up_later", now)
            elif asked_at < landed_by:
                deliveries.move(db, delivery, "look_up_later", now, due_at=landed_by, attempts=delivery.attempts - 1)
            else:
                deliveries.move(db, delivery, "not_found", now, unsure_at=None, attempts=delivery.attempts - 1)
                text = message.not_found
                questions.never_arrived(db, delivery, text, now)
                history.add(db, delivery.order_ref, now, "delivery", text)

    def _failed(self, db: Database, delivery: Delivery, answer: Answer, transition: str, now: float) -> None:
        target, order_id = delivery.target, orders.get(db, delivery.order_ref).id
        text = sentences(questions.message(delivery).tried, answer.error)
        history.add(db, delivery.order_ref, now, "attempt", text)
        log.warning("not_delivered", order=order_id, target=TARGET + target, action=delivery.kind, cause=answer.error)
        # A target has no harmless request to probe it with, so several failures in a row count as an outage.
        failing = self._lines[target].failing
        failing.add(delivery.id)
        down = answer.outage or len(failing) >= _FAILURES_MAKE_AN_OUTAGE
        if down or TARGET + target in outages.current(db):
            cause = sentences(say("Nothing is reaching the target {target}.", target=target), answer.error)
            availability.trip(self._ctx, db, TARGET + target, cause, answer.retry_after)
        delivery = deliveries.move(
            db,
            delivery,
            transition,
            now,
            due_at=max(self._ctx.backoff(max(1, delivery.attempts)), now + answer.retry_after),
            error=answer.error,
            attempts=delivery.attempts,
            unsure_at=delivery.unsure_at,
        )
        if delivery.state == "waiting" and delivery.attempts >= MOST_ATTEMPTS:
            questions.give_up(db, delivery, answer.error, now)
        elif delivery.state == "unknown" and not self._can_look_up(delivery):
            questions.ask_whether_it_arrived(db, delivery, now)


def _ends_an_untold_hold(db: Database, released: Delivery) -> bool:
    hold = (released.target, HELD, released.key)
    return any(
        (other.target, other.kind, other.key) == hold and planner.never_told(other)
        for other in deliveries.of_order(db, released.order_ref)
    )


def _confirm(db: Database, delivery: Delivery, answer: Answer, text: str, now: float) -> None:
    deliveries.move(db, delivery, "confirm", now, reference=answer.reference, error=None)
    questions.withdraw(db, delivery, text, now)
    if answer.reference:
        text = sentences(text, say("Its reference is {reference}.", reference=answer.reference))
    history.add(db, delivery.order_ref, now, "delivery", text)
    order_id = orders.get(db, delivery.order_ref).id
    log.info("delivered", order=order_id, target=TARGET + delivery.target, action=delivery.kind)
