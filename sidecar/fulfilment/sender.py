"""Sends deliveries to the owner's targets. What may have arrived is never sent again blindly."""

import math
import sqlite3
from collections import defaultdict

import structlog
from msgspec.structs import replace

from sidecar.context import MOST_ATTEMPTS, STORE, Context
from sidecar.errors import RemoteError
from sidecar.fulfilment import details, payload, planner, questions, target_client
from sidecar.fulfilment.target_client import Answer
from sidecar.ledger import deliveries, history, leases, orders, outages, payments, restores, state, work
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import Delivery, Window
from sidecar.ledger.outbox import TARGET
from sidecar.ops import availability
from sidecar.ops.availability import ServiceDown
from sidecar.ops.bookmark import Bookmark
from sidecar.rules.shipping import HELD, PARCELS, RELEASED

log = structlog.get_logger()
FRESH = 10  # how old the check of an order may be when its parcel request leaves
LANDING = 300  # how long a request with no answer may still take effect
_CHECK_IS_LOST = 900  # it is then requested again
_CHECK_IS_SLOW = 30  # it then stops holding up the checks of other orders
_MOST_CHECKS = 25
_NO_BOOKMARK = "The sidecar cannot keep its bookmark among WooCommerce's webhooks, so nothing is sent."
_SLOW_BOOKMARK = "The store is too slow in saving the sidecar's bookmark, so nothing is sent."
_SLOW_DETAILS = "The store is too slow in giving the order's address and items, so nothing is sent."
_FAILURES_MAKE_AN_OUTAGE = 3


class Sender:
    def __init__(self, ctx: Context, bookmark: Bookmark) -> None:
        self._ctx, self._bookmark = ctx, bookmark
        self._took: dict[str, float] = {}  # seconds, for each target's latest answer
        self._failing: dict[str, set[int]] = defaultdict(set)  # the deliveries that failed since one last arrived
        self._unrecorded: dict[str, tuple[Delivery, Answer, float | None]] = {}  # answers whose commit failed

    def step(self, target: str) -> bool:
        """Do one thing for this target, and say whether there was any."""
        ctx = self._ctx
        if heard := self._unrecorded.get(target):
            self._record(*heard)
            self._unrecorded.pop(target, None)
        if (due := self.next_due(target)) is None or due > ctx.now():
            return False
        try:
            self._bookmark.check()
        except ServiceDown:
            return False
        except RemoteError as error:
            with ctx.ledger.write() as db:
                availability.trip(ctx, db, TARGET + target, f"{_NO_BOOKMARK} {error}", 0)
            return False
        with ctx.ledger.write() as db:
            at = self._window(target)
            taken = self._take(db, at)
            leased = taken and self._lease(db, taken, at.now)
        if taken and leased and leased.state == "in_flight":
            self._send(leased, taken.unsure_at)
        elif leased:
            self._look_up(leased)
        ctx.wakeup.notify()  # for a check, or for a case's note
        return True

    def next_due(self, target: str) -> float | None:
        """When `step` will next have something to do, unless a check ends first."""
        db, at = self._ctx.ledger.read(), self._window(target)
        if self._ctx.dry_run or state.get(db, "paused") or STORE in outages.current(db):
            return None
        outage = outages.current(db).get(TARGET + target)
        if not deliveries.backlog(db, target, 1)[0]:
            return at.now if outage else None
        if outage and outage.due_at > at.now:
            return outage.due_at
        if deliveries.next_up(db, at):
            return at.now
        times = [deliveries.next_due_after(db, at)]
        if deliveries.needing_a_check(db, at, 1):
            times.append(_next_checks_at(db, at))
        return min((time for time in times if time is not None), default=None)

    def _window(self, target: str) -> Window:
        settings, now = self._ctx.config.targets[target], self._ctx.now()
        # A second copy must arrive, and not merely leave, while the target still remembers the first.
        memory = settings.deduplicates_hours * 3600 - FRESH - settings.timeout_seconds
        return Window(target, now, now - FRESH, now - memory if memory > 0 else math.inf, MOST_ATTEMPTS)

    def _take(self, db: Database, at: Window) -> Delivery | None:
        """The delivery to send or to look up. If the next one needs no request, move it on instead."""
        if state.get(db, "paused"):
            return None
        if not deliveries.backlog(db, at.target, 1)[0]:
            outages.end(db, TARGET + at.target)  # nothing is left that could probe it
        elif (delivery := deliveries.next_up(db, at)) is None:
            self._request_checks(db, at)
        elif delivery.state == "unknown":
            if self._can_look_up(delivery):
                return delivery
            questions.ask_whether_it_arrived(db, delivery, at.now)
        elif delivery.kind == HELD and planner.is_forgotten(db, delivery):
            # It is never sent. The question is only whether it was, so that its end can follow.
            deliveries.move(db, delivery, "not_needed" if delivery.unsure_at is None else "stop_resending", at.now)
        elif delivery.kind == RELEASED and _ends_an_untold_hold(db, delivery):
            planner.withhold(db, delivery, "it was never told of the hold", at.now)
        elif not at.may_send(delivery):
            deliveries.move(db, delivery, "stop_resending", at.now)
        elif delivery.state == "in_flight":  # its sender died
            deliveries.move(db, delivery, "retry", at.now)
        elif delivery.kind in PARCELS and self._has_unread_events(db, delivery):
            deliveries.move(db, delivery, "postpone", at.now)
        elif delivery.attempts >= MOST_ATTEMPTS:
            questions.give_up(db, delivery, f"It did not take it in {MOST_ATTEMPTS} tries.", at.now)
        else:  # only a parcel needs a check
            return delivery if delivery.state == "ready" else deliveries.move(db, delivery, "clear", at.now)
        return None

    def _can_look_up(self, delivery: Delivery) -> bool:
        # One attempt more than for sending, so that the last send can be looked up too.
        return bool(self._ctx.config.targets[delivery.target].lookup_url) and delivery.attempts <= MOST_ATTEMPTS

    def _has_unread_events(self, db: Database, delivery: Delivery) -> bool:
        """Only payments that a check would wait for count. Otherwise it would be cleared and postponed for ever."""
        down, linked = outages.current(db), payments.of_order(db, delivery.order_ref)
        return work.needs_refresh(
            db, (p for p in linked if p.gateway in self._ctx.gateways and (p.net_amount or p.gateway not in down))
        )

    def _request_checks(self, db: Database, at: Window) -> None:
        """For no more orders than the target can take while the checks are fresh: each costs a gateway read."""
        if _next_checks_at(db, at) > at.now:
            return
        unproven = at.target not in self._took or self._failing[at.target] or TARGET + at.target in outages.current(db)
        many = 1 if unproven else int(FRESH / 2 / max(self._took[at.target], 0.001))
        for delivery in deliveries.needing_a_check(db, at, max(1, min(_MOST_CHECKS, many))):
            deliveries.move(db, delivery, "request_check", at.now, due_at=at.now + _CHECK_IS_LOST)
            work.wake(db, work.ORDERS, orders.get(db, delivery.order_ref).id, at.now)

    def _lease(self, db: Database, delivery: Delivery, now: float) -> Delivery:
        if delivery.state == "ready":
            # From this commit on it may have arrived, whatever becomes of the process.
            unsure_at = now if delivery.unsure_at is None else delivery.unsure_at
            deliveries.move(db, delivery, "send", now, unsure_at=unsure_at, tried_at=now, error=None)
            restores.count_delivery(db)
        return deliveries.lease(db, delivery, self._ctx.owner, now)

    def _send(self, delivery: Delivery, unsure_before: float | None) -> None:
        ctx, target = self._ctx, delivery.target
        answer, settings = Answer("no", "The sidecar was held up before sending."), ctx.config.targets[target]
        try:
            restores.tell_witness(ctx.ledger)
            began = ctx.now()
            self._bookmark.advance()
            if ctx.now() - began > FRESH / 2:
                answer = Answer("no", _SLOW_BOOKMARK, outage=True)  # if it is now too late, that spends no attempt
            body, sent, repeat = delivery.body, None, unsure_before is not None
            if settings.include_order:
                sent = details.to_send(ctx, delivery, repeat=repeat)
                body = payload.with_details(body, sent)
                if ctx.now() - began > FRESH / 2 and not answer.outage:
                    answer = Answer("no", _SLOW_DETAILS, outage=True)
            if ctx.now() - (delivery.tried_at or 0) <= FRESH:
                answer = Answer("unknown", "The sidecar hit an unexpected error. Its log says where.")
                answer = target_client.send(ctx.runtime, settings, delivery.idempotency_key, body)
                self._took[target] = ctx.now() - began
                # The answer to a repeat may quote an earlier address, which is not at hand to compare.
                answer = details.without_quotes(ctx, delivery, answer, None if repeat else sent)
        except details.NotSent as stop:
            answer = stop.answer
        except (RemoteError, ServiceDown) as error:
            answer = Answer("no", f"{_NO_BOOKMARK} {error}", outage=True)
        except Exception:
            log.exception("sending_failed", target=target)
        try:
            self._record(delivery, answer, unsure_before)
        except sqlite3.OperationalError:
            self._unrecorded[target] = (delivery, answer, unsure_before)
            raise

    def _record(self, delivery: Delivery, answer: Answer, unsure_before: float | None) -> None:
        with self._ctx.ledger.write() as db:
            at = self._window(delivery.target)
            if not leases.renew(db, "deliveries", delivery.id, delivery.token, at.now):
                return
            if answer.has_it == "yes":
                self._failing[at.target].clear()
                outages.end(db, TARGET + at.target)
                _confirm(db, delivery, answer, f"Sent {questions.describe(delivery)} to {at.target}.", at.now)
                return
            # A refusal speaks only of this try, and not of an earlier one that got no answer.
            unsure_at = unsure_before if answer.has_it == "no" else delivery.unsure_at
            delivery = replace(delivery, unsure_at=unsure_at, attempts=delivery.attempts - answer.outage)
            again = answer.repeatable and at.may_send(delivery)
            self._failed(db, delivery, answer, "retry" if again else "stop_resending", at.now)

    def _look_up(self, delivery: Delivery) -> None:
        ctx, target, asked_at = self._ctx, delivery.target, self._ctx.now()
        answer = target_client.look_up(ctx.runtime, ctx.config.targets[target], delivery.idempotency_key)
        answer, changed = details.without_quotes(ctx, delivery, answer, None), False
        try:
            changed = answer.has_it == "yes" and details.have_changed(ctx, delivery)
        except details.NotSent as stop:
            answer = replace(stop.answer, has_it="unknown")
        with ctx.ledger.write() as db:
            now, what = ctx.now(), questions.describe(delivery)
            if not leases.renew(db, "deliveries", delivery.id, delivery.token, now):
                return
            restored_at = state.get(db, "restored_at", 0)  # still to come, if a clock that ran ahead dated it
            landed_by = max(delivery.tried_at or 0, restored_at if restored_at <= now else 0) + LANDING
            if answer.has_it == "yes":
                _confirm(db, delivery, answer, f"Asked {target}, and it has {what}.", now)
                questions.recheck_cash(db, delivery, now)
                if changed:
                    questions.ask_to_correct(db, delivery, details.CHANGED, now)
            elif answer.has_it == "unknown":
                self._failed(db, delivery, answer, "look_up_later", now)
            elif asked_at < landed_by:
                deliveries.move(db, delivery, "look_up_later", now, due_at=landed_by, attempts=delivery.attempts - 1)
            else:
                deliveries.move(db, delivery, "not_found", now, unsure_at=None, attempts=delivery.attempts - 1)
                text = f"Asked {target}, and it never got {what}."
                questions.never_arrived(db, delivery, text, now)
                history.add(db, delivery.order_ref, now, "delivery", text)

    def _failed(self, db: Database, delivery: Delivery, answer: Answer, transition: str, now: float) -> None:
        target, order_id = delivery.target, orders.get(db, delivery.order_ref).id
        text = f"Tried to send {questions.describe(delivery)} to {target}. {answer.error}"
        history.add(db, delivery.order_ref, now, "attempt", text)
        log.warning("not_delivered", order=order_id, target=TARGET + target, action=delivery.kind, cause=answer.error)
        # A target has no harmless request to probe it with, so several failures in a row count as an outage.
        self._failing[target].add(delivery.id)
        down = answer.outage or len(self._failing[target]) >= _FAILURES_MAKE_AN_OUTAGE
        if down or TARGET + target in outages.current(db):
            cause = f"The target {target} takes nothing. {answer.error}"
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


def _next_checks_at(db: Database, at: Window) -> float:
    """More checks are requested once the last ones have ended, or have turned out to be slow."""
    since = deliveries.checking_since(db, at)
    return at.now if since is None else max(at.now, since + _CHECK_IS_SLOW)


def _ends_an_untold_hold(db: Database, released: Delivery) -> bool:
    hold = (released.target, HELD, released.key)
    return any(
        (other.target, other.kind, other.key) == hold and planner.never_told(db, other)
        for other in deliveries.of_order(db, released.order_ref)
    )


def _confirm(db: Database, delivery: Delivery, answer: Answer, text: str, now: float) -> None:
    deliveries.move(db, delivery, "confirm", now, reference=answer.reference, error=None)
    questions.withdraw(db, delivery, text, now)
    text += f" Its reference is {answer.reference}." if answer.reference else ""
    history.add(db, delivery.order_ref, now, "delivery", text)
    order_id = orders.get(db, delivery.order_ref).id
    log.info("delivered", order=order_id, target=TARGET + delivery.target, action=delivery.kind)
