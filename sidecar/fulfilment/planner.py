"""Turns what is true of an order into deliveries, in the decision's own commit."""

import hashlib
from collections.abc import Iterable, Sequence

from msgspec import Struct

from sidecar.context import Context
from sidecar.fulfilment import claims, payload, questions
from sidecar.ledger import deliveries, history, outages, outbox, services, state, subscriptions
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import HELD_BACK, Delivery
from sidecar.ledger.orders import Entry
from sidecar.ledger.outbox import TARGET
from sidecar.ledger.subscriptions import Subscription
from sidecar.ops import gaps
from sidecar.rules import shipping
from sidecar.rules.facts import Notice
from sidecar.rules.order import STANDARD, Order
from sidecar.rules.shipping import HELD, PARCEL, PARCELS, RELEASED, UNVERIFIED

Operation = tuple[str, str, str]  # the target, and the notice's kind and key
_NOT_YET_READY = ("pending", "on-hold", "failed", "cancelled")
_UNSUBSCRIBED = "The config no longer has that target or action. Put it back, or dismiss this."


def _operation(target: str, kind: str, key: str) -> Operation:
    """Both kinds of parcel request are one operation, so they share a row and an idempotency key."""
    return target, PARCEL if kind in PARCELS else kind, key


def adopt_targets(ctx: Context, db: Database, since: float) -> None:
    """Subscribe the config's targets. None gets what happened before it was added."""
    now, before = ctx.now(), subscriptions.current(db)
    is_back = subscriptions.adopt(db, {name: target.actions for name, target in ctx.config.targets.items()}, since)
    wanted = subscriptions.current(db)
    # A deep pass finds what a target missed while it was away, and the unverified orders that are not ready yet.
    if is_back or any(kind == UNVERIFIED for _, kind in wanted.keys() - before.keys()):
        services.forget_sweeps(db)
        state.put(db, "deep_at", None)
    # A target that was only renamed or left out by mistake must not lose its parcels in silence.
    for delivery in (*deliveries.active(db), *gaps.waiting(db)):
        if (delivery.target, delivery.kind) not in wanted:
            questions.give_up(db, delivery, _UNSUBSCRIBED, now)
    gaps.update_case(db, now)


def idempotency_key(entry: Entry, target: str, notice: Notice) -> str:
    """Made of the operation alone, so that every database of this shop arrives at the same one."""
    _, kind, key = _operation(target, notice.kind, notice.key)
    operation = f"{entry.id} {entry.key_hash} {TARGET}{target} {kind}:{key}"
    if notice.extra.get("outcome") == "lost":
        operation += " lost"
    return "wsc_" + hashlib.sha256(operation.encode()).hexdigest()[:32]


def never_told(held: Delivery) -> bool:
    """Whether an order.held has not reached its target, and is not going to."""
    return held.state == "skipped" and held.unsure_at is None


def withhold(db: Database, delivery: Delivery, why: str, now: float) -> None:
    deliveries.move(db, delivery, "withhold", now, error=None, attempts=0)
    text = f"Withheld {questions.describe(delivery)} from {delivery.target}: {why}."
    history.add(db, delivery.order_ref, now, "delivery", text)
    questions.withdraw(db, delivery, text, now)


class Cleared(Struct, frozen=True):
    """An order that has just been checked, and has deliveries to make."""

    order_ref: int
    order: Order | None
    at: float
    parcels: frozenset[int]  # the ids of its parcel requests that may leave


class Planner:
    """For one transaction."""

    def __init__(self, ctx: Context, db: Database) -> None:
        self._db, self._shop, self._now = db, ctx.store.url, ctx.now()
        self._subscriptions = {} if ctx.dry_run else subscriptions.current(db)
        self._paused = ctx.dry_run or bool(state.get(db, "paused"))
        self._resting = {service for service, outage in outages.current(db).items() if outage.due_at > self._now}
        self.has_courier = any(PARCEL in target.actions for target in ctx.config.targets.values())

    def would_clear_a_parcel(self, entry: Entry, order: Order | None, notices: Sequence[Notice]) -> bool:
        """If so, the decision must rest on fresh readings of the order's payments."""
        parcel = _parcel_among(notices)
        if self._paused or not (order and parcel):
            return False
        known, sent = self._known(entry), {claim.key for claim in order.claims if claim.confirmed}

        def could_leave(target: str) -> bool:
            delivery = known.get(_operation(target, PARCEL, ""))
            if TARGET + target in self._resting or idempotency_key(entry, target, parcel) in sent:
                return False
            if delivery is None or delivery.state == "withheld":
                return parcel.at >= self._subscriptions[target, parcel.kind].since or _is_off_hold(entry, order, parcel)
            return delivery.state == "waiting" and delivery.due_at <= self._now

        return any(could_leave(target) for target, kind in self._subscriptions if kind == parcel.kind)

    def plan(self, entry: Entry, order: Order | None, notices: Sequence[Notice]) -> Cleared | None:
        """`entry` is the order as it was last seen, and `order` as it is now."""
        checked, parcel = self.would_clear_a_parcel(entry, order, notices), _parcel_among(notices)
        before = self._known(entry)
        known = {operation: self._revise(delivery, entry, order, parcel) for operation, delivery in before.items()}
        if order:
            known |= self._add_new(entry, order, notices, known)
        were_behind_gap = (operation for operation, delivery in before.items() if delivery.state == "behind_gap")
        if any(known[operation].state != "behind_gap" for operation in were_behind_gap):
            gaps.update_case(self._db, self._now)
        passed = set()
        for delivery in known.values():
            if order and _would_collect_twice(delivery, order, parcel):
                questions.ask_not_to_collect(self._db, delivery, self._now)
            is_up = delivery.kind in PARCELS and delivery.state == "waiting" and delivery.due_at <= self._now
            if is_up and order and parcel and self._may_leave(delivery, order, parcel) and checked:
                passed.add(delivery.id)
        if self._paused or not any(delivery.state in deliveries.ACTIVE for delivery in known.values()):
            return None
        return Cleared(entry.ref, order, self._now, frozenset(passed))

    def _revise(self, delivery: Delivery, before: Entry, order: Order | None, parcel: Notice | None) -> Delivery:
        """Bring a planned delivery up to date with its claim and its order."""
        delivery = self._learn(delivery, order)
        if why := self._why_outdated(delivery, order, parcel):
            return self._stop(delivery, why)
        if order and self._status_has_answered(delivery, before, order):
            return questions.no_longer_in_doubt(self._db, delivery, self._now)
        return delivery

    def _learn(self, delivery: Delivery, order: Order | None) -> Delivery:
        if not (order and order.journal):
            return delivery
        claim = next((claim for claim in order.claims if claim.key == delivery.idempotency_key), None)
        return claims.learn(self._db, delivery, claim, order, self._now)

    def _add_new(
        self, entry: Entry, order: Order, notices: Sequence[Notice], known: dict[Operation, Delivery]
    ) -> dict[Operation, Delivery]:
        """Plan what is wanted and not planned yet, or was withheld."""
        added, parcel = {}, _parcel_among(notices)
        for operation, notice in self._wanted(notices, known, off_hold=_is_off_hold(entry, order, parcel)).items():
            if operation not in known:
                added[operation] = self._learn(self._add(entry, order, operation[0], notice), order)
            elif known[operation].state == "withheld":
                added[operation] = self._revise(self._reinstate(known[operation], order, notice), entry, order, parcel)
        return added

    def _may_leave(self, delivery: Delivery, order: Order, parcel: Notice) -> bool:
        subscription = self._subscriptions.get((delivery.target, delivery.kind))
        if subscription is None:
            if not self._paused:
                questions.give_up(self._db, delivery, _UNSUBSCRIBED, self._now)
            return False
        resumed = deliveries.resume_answer(self._db, delivery)
        if resumed and resumed.answer == "skip":
            questions.skip_on_resuming(self._db, delivery, self._now)
            return False
        if self._paused:
            return False  # `resume` will ask
        takes_unverified = (delivery.target, UNVERIFIED) in self._subscriptions
        earliest = shipping.earliest_departure(order, parcel, takes_unverified=takes_unverified)
        delivery = gaps.vet(self._db, delivery, max(subscription.since, earliest), self._now)
        if delivery.state == "behind_gap":
            questions.withdraw(self._db, delivery, "It waits for the answer to another question first.", self._now)
            return False
        why = self._doubt(
            delivery, order, parcel, subscription, max(resumed.at if resumed else 0, delivery.approved_at or 0)
        )
        if why and delivery.unsure_at is None:
            questions.ask_whether_to_send(self._db, delivery, why, self._now)
        elif why:  # a target that deduplicates would ship it if the first request never arrived
            deliveries.move(
                self._db, delivery, "stop_resending", self._now, error=f"{delivery.error or ''} {why}".strip()
            )
        return not why

    def _known(self, entry: Entry) -> dict[Operation, Delivery]:
        return {_operation(d.target, d.kind, d.key): d for d in deliveries.of_order(self._db, entry.ref)}

    def _wanted(
        self, notices: Iterable[Notice], known: dict[Operation, Delivery], *, off_hold: bool
    ) -> dict[Operation, Notice]:
        """What each target is to be told, in order."""
        wanted: dict[Operation, Notice] = {}
        for notice in _in_order(list(notices)):
            for (target, kind), subscription in self._subscriptions.items():
                if kind != notice.kind:
                    continue
                due = notice.at >= subscription.since or (off_hold and kind in PARCELS)
                if kind == RELEASED and (target, HELD) in self._subscriptions:
                    hold = (target, HELD, notice.key)
                    due = not never_told(known[hold]) if hold in known else hold in wanted
                if due:
                    wanted[_operation(target, kind, notice.key)] = notice
        return wanted

    def _add(self, entry: Entry, order: Order, target: str, notice: Notice) -> Delivery:
        key = idempotency_key(entry, target, notice)
        content = self._content(key, order, notice)
        return deliveries.add(
            self._db, self._now, target=target, order_ref=entry.ref, key=notice.key, idempotency_key=key, **content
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

    def _doubt(
        self, delivery: Delivery, order: Order, parcel: Notice, subscription: Subscription, approved_at: float
    ) -> str:
        """Why a person must be asked first, or ""."""
        left_at, back_at = subscription.left_at or 0, subscription.back_at or 0
        known = shipping.Circumstances(
            self._now,
            subscription.since,
            paid_by_us_at=outbox.last_paid_at(self._db, delivery.order_ref),
            approved_at=approved_at or None,
            skipped_at=state.get(self._db, "skipped_on_resuming", 0),
            absent=(left_at, back_at) if delivery.created_at >= back_at else (0, 0),
            forgotten_until=gaps.forgotten_until(self._db),
        )
        return shipping.doubt(order, parcel, known) or ("" if approved_at else self._sent_elsewhere(delivery))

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
        if parcel.unsure_at is None and parcel.state in ("waiting", *HELD_BACK):
            withhold(self._db, parcel, why, self._now)
        elif parcel.state in ("waiting", "behind_gap"):
            error = f"{parcel.error or ''} {why.capitalize()}.".strip()
            deliveries.move(self._db, parcel, "stop_resending", self._now, error=error)
        else:
            return parcel
        return deliveries.get(self._db, parcel.id)


def _parcel_among(notices: Sequence[Notice]) -> Notice | None:
    return next((notice for notice in notices if notice.kind in PARCELS), None)


def _is_off_hold(before: Entry, order: Order, parcel: Notice | None) -> bool:
    """Whether the order has only now become ready to ship. Its parcel is then due, however old the order is."""
    waited = _NOT_YET_READY if parcel and parcel.kind == UNVERIFIED else ("on-hold",)
    return before.status in waited and order.status == "processing"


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
