"""Turns what is true of an order into deliveries, in the decision's own commit."""

import hashlib
from collections.abc import Iterable, Sequence

from sidecar.context import Context
from sidecar.fulfilment import payload, questions
from sidecar.ledger import deliveries, history, holds, outages, outbox, services, state, subscriptions
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import QUEUED, Delivery
from sidecar.ledger.orders import Entry
from sidecar.ledger.outbox import TARGET
from sidecar.rules import shipping
from sidecar.rules.facts import HoldState, Notice
from sidecar.rules.order import STANDARD, Order
from sidecar.rules.shipping import HELD, PARCEL, PARCELS, RELEASED, UNVERIFIED

Operation = tuple[str, str, str]  # the target, and the notice's kind and key
_NOT_YET_READY = ("pending", "on-hold", "failed", "cancelled")


def _operation(target: str, kind: str, key: str) -> Operation:
    """Both kinds of parcel request are one operation, so they share a row and an idempotency key."""
    return target, PARCEL if kind in PARCELS else kind, key


def adopt_targets(ctx: Context, db: Database) -> None:
    """Subscribe the config's targets. None gets what happened before it was added."""
    now, before = ctx.now(), subscriptions.current(db)
    is_back = subscriptions.adopt(db, {name: target.actions for name, target in ctx.config.targets.items()}, now)
    wanted = subscriptions.current(db)
    # A deep pass finds what a target missed while it was away, and the unverified orders that are not ready yet.
    if is_back or any(kind == UNVERIFIED for _, kind in wanted.keys() - before.keys()):
        services.forget_sweeps(db)
        state.put(db, "deep_at", None)
    # A target that was only renamed or left out by mistake must not lose its parcels in silence.
    for delivery in deliveries.active(db):
        if (delivery.target, delivery.kind) not in wanted:
            why = "The config no longer has that target or action. Put it back, or dismiss this."
            questions.give_up(db, delivery, why, now)


def idempotency_key(entry: Entry, target: str, notice: Notice, restored_at: float | None = None) -> str:
    """Made of the operation alone, so that a restored database arrives at the same one.

    A restored database may have missed a round of a dispute, and so number the next like one that the target has had.
    So a loss has a key of its own, and so has whatever surely happened after the restore.
    """
    _, kind, key = _operation(target, notice.kind, notice.key)
    operation = f"{entry.id} {entry.key_hash} {TARGET}{target} {kind}:{key}"
    if notice.extra.get("outcome") == "lost":
        operation += " lost"
    if restored_at and shipping.is_a_later_round(notice, restored_at):
        operation += f" after {restored_at:.0f}"
    return "wsc_" + hashlib.sha256(operation.encode()).hexdigest()[:32]


def is_forgotten(db: Database, held: Delivery) -> bool:
    return any((hold.key, hold.state) == (held.key, HoldState.FORGOTTEN) for hold in holds.of_order(db, held.order_ref))


def never_told(db: Database, held: Delivery) -> bool:
    """Whether an order.held has not reached its target, and is not going to. A forgotten one may never have existed."""
    return held.state == "skipped" and (held.unsure_at is None or is_forgotten(db, held))


def withhold(db: Database, delivery: Delivery, why: str, now: float) -> None:
    deliveries.move(db, delivery, "withhold", now, error=None, attempts=0)
    text = f"Withheld {questions.describe(delivery)} from {delivery.target}: {why}."
    history.add(db, delivery.order_ref, now, "delivery", text)
    questions.withdraw(db, delivery, text, now)


class Planner:
    """For one transaction. Ask `needs_fresh_facts` before acting on a decision, and then `plan`."""

    def __init__(self, ctx: Context, db: Database) -> None:
        self._db, self._shop, self._now = db, ctx.store.url, ctx.now()
        self._subscriptions = {} if ctx.dry_run else subscriptions.current(db)
        self._paused = ctx.dry_run or bool(state.get(db, "paused"))
        self._down = outages.current(db).keys()

    def needs_fresh_facts(self, entry: Entry, notices: Sequence[Notice]) -> bool:
        """Whether this decision would clear a parcel to leave, so that its payments must have just been read."""
        parcels = [notice for notice in notices if notice.kind in PARCELS]
        if self._paused or not parcels:
            return False
        known = self._known(entry)
        return any(delivery.state == "checking" for delivery in known.values()) or any(
            (operation not in known or known[operation].state == "withheld") and TARGET + operation[0] not in self._down
            for operation in self._wanted(parcels, known, off_hold=False)
        )

    def plan(self, entry: Entry, order: Order | None, notices: Sequence[Notice]) -> None:
        """`entry` is the order as it was last seen, and `order` as it is now."""
        db, now = self._db, self._now
        checked, known = self.needs_fresh_facts(entry, notices), self._known(entry)
        parcel = next((notice for notice in notices if notice.kind in PARCELS), None)
        waited = _NOT_YET_READY if parcel and parcel.kind == UNVERIFIED else ("on-hold",)
        off_hold = bool(order and entry.status in waited and order.status == "processing")
        for operation, delivery in known.items():
            if why := self._why_outdated(delivery, order, parcel):
                known[operation] = self._stop(delivery, why)
            elif order and self._status_has_answered(delivery, entry, order):
                questions.no_longer_in_doubt(db, delivery, now)
        fresh = set()
        for operation, notice in self._wanted(notices, known, off_hold=off_hold).items():
            if order and operation not in known:
                known[operation] = self._add(entry, order, operation[0], notice)
            elif order and known[operation].state == "withheld":
                known[operation] = self._reinstate(known[operation], order, notice)
            else:
                continue
            fresh.add(operation)
        for operation, delivery in known.items():
            if why := self._why_outdated(delivery, order, parcel):
                self._stop(delivery, why)
            if order and _would_collect_twice(delivery, order, parcel):
                questions.ask_not_to_collect(db, delivery, now)
            if why or delivery.kind not in PARCELS or delivery.state not in QUEUED or not (order and parcel):
                continue
            if self._left_to_a_person(delivery, order, parcel):
                continue
            if checked and (operation in fresh or delivery.state == "checking"):
                deliveries.move(db, delivery, "clear", now)
            elif delivery.state == "checking":
                deliveries.move(db, delivery, "postpone", now)

    def _known(self, entry: Entry) -> dict[Operation, Delivery]:
        return {_operation(d.target, d.kind, d.key): d for d in deliveries.of_order(self._db, entry.ref)}

    def _wanted(
        self, notices: Iterable[Notice], known: dict[Operation, Delivery], *, off_hold: bool
    ) -> dict[Operation, Notice]:
        """What each target is to be told, in order. An order just `off_hold` is due to ship, however old it is."""
        wanted: dict[Operation, Notice] = {}
        for notice in _in_order(list(notices)):
            for (target, kind), subscription in self._subscriptions.items():
                if kind != notice.kind:
                    continue
                due = notice.at >= subscription.since or (off_hold and kind in PARCELS)
                if kind == RELEASED and (target, HELD) in self._subscriptions:
                    hold = (target, HELD, notice.key)
                    due = not never_told(self._db, known[hold]) if hold in known else hold in wanted
                if due:
                    wanted[_operation(target, kind, notice.key)] = notice
        return wanted

    def _add(self, entry: Entry, order: Order, target: str, notice: Notice) -> Delivery:
        db, restored_at = self._db, state.get(self._db, "restored_at")
        key = idempotency_key(entry, target, notice, restored_at)
        tried_to_pay_at, _ = outbox.last_payment(db, entry.ref)
        earliest = [shipping.may_have_left(notice, restored_at, tried_to_pay_at, state.get(db, "store_restored_at", 0))]
        if notice.kind in PARCELS and (unverified := self._subscriptions.get((target, UNVERIFIED))):
            earliest.append(shipping.may_have_left_unverified(order, restored_at, unverified.since))
        if notice.kind in PARCELS and (until := state.get(db, "silent_until")):
            earliest.append(shipping.may_have_left_in_silence(notice, state.get(db, "silent_since", 0), until))
        return deliveries.add(
            db,
            self._now,
            target=target,
            order_ref=entry.ref,
            key=notice.key,
            idempotency_key=key,
            unsure_at=min((at for at in earliest if at is not None), default=None),
            **self._content(key, order, notice),
        )

    def _content(self, key: str, order: Order, notice: Notice) -> dict[str, str]:
        body, currency = payload.body(key, self._shop, order, notice), payload.currency(order, notice)
        return {"kind": notice.kind, "body": body, "amount": str(notice.amount), "currency": currency}

    def _reinstate(self, delivery: Delivery, order: Order, notice: Notice) -> Delivery:
        """A request that has surely not arrived is made anew, if the order has overtaken it."""
        anew = delivery.unsure_at is None and self._why_outdated(delivery, order, notice)
        content = self._content(delivery.idempotency_key, order, notice) if anew else {}
        return deliveries.move(self._db, delivery, "reinstate", self._now, **content)

    def _why_outdated(self, delivery: Delivery, order: Order | None, parcel: Notice | None) -> str:
        """Why a parcel request no longer says what is true, or ""."""
        if delivery.kind == PARCEL and not (order and parcel and parcel.kind == PARCEL):
            return "the order no longer stands paid"
        if delivery.kind != UNVERIFIED:
            return ""
        if not (order and parcel):
            return "the order is no longer ready to ship unverified"
        if parcel.kind == PARCEL:
            return "the order has been paid through a gateway"
        # Its amount may be what the courier collects.
        same = delivery.body == payload.body(delivery.idempotency_key, self._shop, order, parcel)
        return "" if same else "the order has been edited"

    def _left_to_a_person(self, delivery: Delivery, order: Order, parcel: Notice) -> bool:
        """Skip the parcel if a person has said so, and ask one if it may have been shipped by hand."""
        db, subscription = self._db, self._subscriptions.get((delivery.target, delivery.kind))
        if subscription is None:
            return False
        resumed = deliveries.resume_answer(db, delivery)
        if resumed and resumed.answer == "skip":
            questions.skip_on_resuming(db, delivery, self._now)
            return True
        if self._paused:
            return False  # `resume` will ask
        left_at, back_at = subscription.left_at or 0, subscription.back_at or 0
        known = shipping.Circumstances(
            self._now,
            subscription.since,
            paid_by_us_at=outbox.last_payment(db, delivery.order_ref)[1],
            approved_at=max(resumed.at, delivery.approved_at or 0) if resumed else delivery.approved_at,
            skipped_at=state.get(db, "skipped_on_resuming"),
            absent=(left_at, back_at) if delivery.created_at >= back_at else (0, 0),
        )
        why = shipping.doubt(order, parcel, known) or ("" if known.approved_at else self._sent_elsewhere(delivery))
        if why and delivery.unsure_at is None:
            questions.ask_whether_to_send(db, delivery, why, self._now)
        elif why:  # a target that deduplicates would ship it if the first request never arrived
            deliveries.move(db, delivery, "stop_resending", self._now, error=f"{delivery.error or ''} {why}".strip())
        return bool(why)

    def _status_has_answered(self, delivery: Delivery, before: Entry, order: Order) -> bool:
        """Whether staff have moved an order that they were asked about from its custom status to Processing."""
        asked = (delivery.kind, delivery.state, delivery.unsure_at) == (UNVERIFIED, "needs_person", None)
        moved = before.status not in STANDARD and order.status == "processing"
        return asked and moved and (delivery.target, UNVERIFIED) in self._subscriptions

    def _sent_elsewhere(self, parcel: Delivery) -> str:
        """Two targets that each take one kind may be one courier."""
        for other in deliveries.of_order(self._db, parcel.order_ref):
            may_have_it = other.state == "done" or other.unsure_at is not None
            takes_this_kind = other.kind == parcel.kind or (other.target, parcel.kind) in self._subscriptions
            if other.kind in PARCELS and may_have_it and not takes_this_kind:
                return f"The target {other.target} may have shipped it as {other.kind}."
        return ""

    def _stop(self, parcel: Delivery, why: str) -> Delivery:
        if parcel.unsure_at is None and parcel.state in (*QUEUED, "needs_person"):
            withhold(self._db, parcel, why, self._now)
        elif parcel.state in QUEUED:
            error = f"{parcel.error or ''} {why.capitalize()}.".strip()
            deliveries.move(self._db, parcel, "stop_resending", self._now, error=error)
        else:
            return parcel
        return deliveries.get(self._db, parcel.id)


def _would_collect_twice(delivery: Delivery, order: Order, parcel: Notice | None) -> bool:
    """Whether the target has the order as cash on delivery, though it is now paid another way."""
    if (delivery.kind, delivery.state) != (UNVERIFIED, "done") or payload.method_in(delivery.body) != "cod":
        return False
    if order.method in ("cod", ""):
        # Once the order is completed, money at a gateway came from the card reader at the door.
        return bool(parcel and parcel.kind == PARCEL and order.status != "completed")
    return order.paid or order.status == "on-hold"


def _in_order(notices: Sequence[Notice]) -> list[Notice]:
    """By time, but a hold always before its end: the two may be dated by different clocks."""
    held_at = {notice.key: notice.at for notice in notices if notice.kind == HELD}

    def place(notice: Notice) -> tuple[float, bool]:
        ends_a_hold = notice.kind == RELEASED
        return max(notice.at, held_at.get(notice.key, 0)) if ends_a_hold else notice.at, ends_a_hold

    return sorted(notices, key=place)
