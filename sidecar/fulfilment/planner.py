"""Turns what is true of an order into deliveries, in the decision's own commit."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from sidecar.context import Context
from sidecar.fulfilment import changes, claims, keys, payload, questions, recovery
from sidecar.fulfilment.changes import Follower, Sighting
from sidecar.fulfilment.keys import Operation
from sidecar.ledger import deliveries, history, orders, outages, outbox, services, state, subscriptions
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import HELD_BACK, Delivery
from sidecar.ledger.orders import Entry
from sidecar.ledger.outbox import TARGET
from sidecar.ledger.subscriptions import Subscription
from sidecar.ops import gaps
from sidecar.rules import shipping
from sidecar.rules.facts import Notice
from sidecar.rules.order import STANDARD, Order
from sidecar.rules.shipping import CANCELLED, HELD, NO_ADDRESS, PARCEL, PARCELS, RELEASED, SHIPPED, UNVERIFIED, Doubt
from sidecar.wording import say, sentences

_NOT_READY = ("pending", "on-hold", "failed", "cancelled", "trash")
_UNSUBSCRIBED = say("The config no longer has that target or action. Put it back, or dismiss this.")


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
    changes.look_at_unrecorded(db, now)


def never_told(held: Delivery) -> bool:
    """Whether an order.held has not reached its target, and is not going to."""
    return held.state == "skipped" and held.unsure_at is None


def withhold(db: Database, delivery: Delivery, why: str, now: float) -> None:
    deliveries.move(db, delivery, "withhold", now, error=None, attempts=0)
    text = sentences(questions.message(delivery).withheld, why)
    history.add(db, delivery.order_ref, now, "delivery", text)
    questions.withdraw(db, delivery, text, now)


class Cleared(Struct, frozen=True):
    """An order that has just been checked, and has deliveries to make."""

    order_ref: int
    order: Order | None
    at: float
    parcels: frozenset[int]  # the ids of its parcel requests that may leave
    record: dict[str, str]  # the columns that a parcel gets as it leaves


class Planner:
    """For one transaction."""

    def __init__(self, ctx: Context, db: Database) -> None:
        self._db, self._shop, self._now = db, ctx.store.url, ctx.now()
        self._subscriptions = {} if ctx.dry_run else subscriptions.current(db)
        self._couriers = sorted({target for target, kind in self._subscriptions if kind in PARCELS})
        self._paused = ctx.dry_run or bool(state.get(db, "paused"))
        self._resting = {service for service, outage in outages.current(db).items() if outage.due_at > self._now}
        self.has_courier = any(PARCEL in target.actions for target in ctx.config.targets.values())

    def would_clear_a_parcel(self, entry: Entry, order: Order | None, notices: Sequence[Notice]) -> bool:
        """If so, the decision must rest on fresh readings of the order's payments."""
        seen = Sighting(entry, order, notices)
        if self._paused or not (order and (parcel := seen.parcel)):
            return False
        known, sent = self._known(entry), {claim.key for claim in order.claims if claim.confirmed}

        def could_leave(target: str) -> bool:
            key = keys.parcel_key([*known.values()], target)
            while keys.idempotency_key(entry, target, CANCELLED, key) in sent:  # by another database, perhaps
                key = keys.next_parcel_key(key)
            delivery = known.get(keys.operation(target, PARCEL, key))
            if TARGET + target in self._resting or keys.idempotency_key(entry, target, PARCEL, key) in sent:
                return False
            if delivery is None or delivery.state == "withheld":
                return self._is_due(seen, target, replace(parcel, key=key))
            return delivery.state == "waiting" and delivery.due_at <= self._now

        return any(could_leave(target) for target, kind in self._subscriptions if kind == parcel.kind)

    def would_stop_a_parcel(self, entry: Entry, order: Order | None, notices: Sequence[Notice]) -> bool:
        """On the gateways' word alone. That needs fresh readings too: another payment may have gone through since."""
        is_only_repaid = (
            order and order.status != "refunded" and Sighting(entry, order, notices).called_off == "refunded"
        )
        return bool(is_only_repaid) and any(
            delivery.kind in PARCELS and delivery.may_have_arrived for delivery in self._known(entry).values()
        )

    def plan(self, entry: Entry, order: Order | None, notices: Sequence[Notice]) -> Cleared | None:
        """`entry` is the order as it was last seen, and `order` as it is now."""
        checked, seen = self.would_clear_a_parcel(entry, order, notices), Sighting(entry, order, notices)
        recovery.recover(self._db, self._shop, seen, self._couriers, self._now)
        before = self._known(entry)
        if not (before or self._subscriptions):
            return None
        known = {operation: self._revise(delivery, seen) for operation, delivery in before.items()}
        if order:
            known |= self._add_new(seen, order, known)
        were_behind_gap = (operation for operation, delivery in before.items() if delivery.state == "behind_gap")
        if any(known[operation].state != "behind_gap" for operation in were_behind_gap):
            gaps.update_case(self._db, self._now)
        passed = self._vet_parcels(seen, [*known.values()])
        for target in self._couriers:
            if parcel := keys.latest_parcel([*known.values()], target):
                Follower(self._db, seen, parcel, [*known.values()], self._subscriptions, self._now).follow()
        if self._paused or not any(delivery.state in deliveries.ACTIVE for delivery in self._known(entry).values()):
            return None
        return Cleared(entry.ref, order, self._now, frozenset(passed if checked else ()), self._record(seen))

    def _known(self, entry: Entry) -> dict[Operation, Delivery]:
        return {keys.operation(d.target, d.kind, d.key): d for d in deliveries.of_order(self._db, entry.ref)}

    def _record(self, seen: Sighting) -> dict[str, str]:
        """What a parcel that left now would tell its target, and on which money it would leave."""
        is_verified = seen.parcel and seen.parcel.kind == PARCEL
        paid_with = self._payments_of(seen.entry.ref) if is_verified else ()
        return {"told": seen.consignment.text, "paid_with": " ".join(paid_with)}

    def _payments_of(self, order_ref: int) -> tuple[str, ...]:
        """Those that pay for it, as of this decision. A surplus payment is not among them."""
        return orders.get(self._db, order_ref).remembered.verified

    # Deliveries that are planned already.

    def _revise(self, delivery: Delivery, seen: Sighting) -> Delivery:
        """Bring a planned delivery up to date with its claim and its order."""
        delivery = self._learn(delivery, seen.order)
        if delivery.kind not in PARCELS:
            why = "" if delivery.may_have_arrived else changes.why_outdated(delivery, seen)
        else:
            why = self._why_outdated(delivery, seen.order, seen.parcel)
        if delivery.state == "waiting" and claims.is_anothers(delivery, claims.of(delivery, seen.order)):
            return delivery  # it cannot be withheld until it is known whether the other's request arrived
        if why:
            return self._learn(self._stop(delivery, why), seen.order)
        if seen.order and (why := self._why_no_longer_in_doubt(delivery, seen.entry, seen.order)):
            return questions.no_longer_in_doubt(self._db, delivery, why, self._now)
        return delivery

    def _learn(self, delivery: Delivery, order: Order | None) -> Delivery:
        if not (order and order.journal):
            return delivery
        return claims.learn(self._db, delivery, claims.of(delivery, order), order, self._now)

    def _why_outdated(self, delivery: Delivery, order: Order | None, parcel: Notice | None) -> str:
        """Why a parcel request no longer says what is true, or ""."""
        if delivery.kind == PARCEL:
            if not (order and parcel and parcel.kind == PARCEL):
                return say("The order no longer stands paid.")
            return "" if payload.names_a_payment(delivery.body) else say("The order has been paid through a gateway.")
        if delivery.kind != UNVERIFIED:
            return ""
        if not (order and parcel):
            return say("The order is no longer ready to ship.")
        if parcel.kind == PARCEL:
            return say("The order has been paid through a gateway.")
        # Its amount may be what the courier collects.
        same = delivery.body == payload.body(delivery.idempotency_key, self._shop, order, parcel)
        return "" if same else say("The order has been edited.")

    def _why_no_longer_in_doubt(self, delivery: Delivery, before: Entry, order: Order) -> str:
        """How staff have answered a parcel's case by changing its order, or ""."""
        target = delivery.target
        if delivery.state != "needs_person" or delivery.may_have_arrived:
            return ""
        if (target, delivery.kind) not in self._subscriptions:
            return ""
        if NO_ADDRESS in delivery.doubts.split() and order.contents and not order.contents.lacks_address:
            return say("The order has an address now, so it was queued for {target}.", target=target)
        if delivery.kind == UNVERIFIED and before.status not in STANDARD and order.status == "processing":
            return say("The order is Processing now, so it was queued for {target}.", target=target)
        return ""

    def _stop(self, delivery: Delivery, why: str) -> Delivery:
        if delivery.unsure_at is None and delivery.state in ("waiting", *HELD_BACK):
            withhold(self._db, delivery, why, self._now)
        elif delivery.state in ("waiting", "behind_gap"):
            deliveries.move(self._db, delivery, "stop_resending", self._now, error=sentences(delivery.error or "", why))
        else:
            return delivery
        return deliveries.get(self._db, delivery.id)

    # New deliveries.

    def _add_new(self, seen: Sighting, order: Order, known: dict[Operation, Delivery]) -> dict[Operation, Delivery]:
        """Plan what is wanted and not planned yet, or was withheld."""
        added = {}
        for operation, notice in self._wanted(seen, known).items():
            if operation not in known:
                added[operation] = self._learn(self._add(seen, order, operation[0], notice), order)
            elif known[operation].state == "withheld":
                added[operation] = self._revise(self._reinstate(known[operation], order, notice), seen)
        return added

    def _wanted(self, seen: Sighting, known: dict[Operation, Delivery]) -> dict[Operation, Notice]:
        """What each target is to be told, in order. A cancellation is only for a target that has the order."""
        wanted: dict[Operation, Notice] = {}
        for offered in _in_order([notice for notice in seen.notices if notice.kind != CANCELLED]):
            for target in (target for target, kind in self._subscriptions if kind == offered.kind):
                key = keys.parcel_key([*known.values()], target) if offered.kind in PARCELS else offered.key
                due = self._is_due(seen, target, notice := replace(offered, key=key))
                if notice.kind == RELEASED and (target, HELD) in self._subscriptions:
                    hold = (target, HELD, key)
                    due = not never_told(known[hold]) if hold in known else hold in wanted
                if due:
                    wanted[keys.operation(target, notice.kind, key)] = notice
        return wanted

    def _is_due(self, seen: Sighting, target: str, notice: Notice) -> bool:
        """The parcel of an order that has only now become ready to ship is due, however old the order is."""
        is_ready_now = seen.entry.status in _NOT_READY and seen.order and seen.order.status == "processing"
        if notice.kind in PARCELS and (is_ready_now or notice.key):
            return True
        return notice.at >= self._subscriptions[target, notice.kind].since

    def _add(self, seen: Sighting, order: Order, target: str, notice: Notice) -> Delivery:
        lost = notice.extra.get("outcome") == "lost"
        key = keys.idempotency_key(seen.entry, target, notice.kind, notice.key, lost=lost)
        values = payload.columns(key, self._shop, order, notice)
        values |= self._record(seen) if notice.kind in PARCELS else {}
        return deliveries.add(
            self._db, self._now, target=target, order_ref=seen.entry.ref, key=notice.key, idempotency_key=key, **values
        )

    def _reinstate(self, delivery: Delivery, order: Order, notice: Notice) -> Delivery:
        """A request that has surely not arrived is made anew, if the order has overtaken it."""
        anew = delivery.unsure_at is None and self._why_outdated(delivery, order, notice)
        content = payload.columns(delivery.idempotency_key, self._shop, order, notice) if anew else {}
        return deliveries.move(self._db, delivery, "reinstate", self._now, doubts="", **content)

    # Whether a parcel may leave.

    def _vet_parcels(self, seen: Sighting, known: Sequence[Delivery]) -> list[int]:
        """Gives the ids of those that may leave now."""
        order, parcel = seen.order, seen.parcel
        if not (order and parcel):
            return []
        waiting = (d for d in known if d.kind in PARCELS and d.state == "waiting")
        return [d.id for d in waiting if (self._paused or d.due_at <= self._now) and self._may_leave(d, order, parcel)]

    def _may_leave(self, delivery: Delivery, order: Order, parcel: Notice) -> bool:
        db, now = self._db, self._now
        subscription = self._subscriptions.get((delivery.target, delivery.kind))
        if subscription is None:
            if not self._paused:
                questions.give_up(db, delivery, _UNSUBSCRIBED, now)
            return False
        resumed = deliveries.resume_answer(db, delivery)
        if resumed and resumed.answer == "skip":
            questions.skip_on_resuming(db, delivery, now)
            return False
        known = self._circumstances(delivery, parcel, subscription)
        is_shipped = shipping.is_marked_as_shipped(order, parcel, known)
        if self._paused:  # `resume` will ask
            deliveries.save_doubts(db, delivery, SHIPPED if is_shipped else "")
            return False
        if resumed and (resumed.status == order.status or not is_shipped):  # or the person did not know of that
            known = replace(known, approved_at=max(resumed.at, known.approved_at or 0))
        takes_unverified = (delivery.target, UNVERIFIED) in self._subscriptions
        earliest = shipping.earliest_departure(order, parcel, takes_unverified=takes_unverified)
        delivery = gaps.vet(db, delivery, max(subscription.since, earliest), now)
        if delivery.state == "behind_gap":
            questions.withdraw(db, delivery, say("It waits for the answer to another question first."), now)
            return False
        if doubts := shipping.doubts(order, parcel, known):
            self._hold_back(delivery, doubts)
        return not doubts

    def _hold_back(self, parcel: Delivery, doubts: Sequence[Doubt]) -> None:
        if parcel.unsure_at is None:
            questions.ask_whether_to_send(self._db, parcel, doubts, self._now)
        else:  # a target that deduplicates would ship it if the first request never arrived
            error = sentences(parcel.error or "", *(doubt.text for doubt in doubts))
            names = " ".join(doubt.name for doubt in doubts)
            deliveries.move(self._db, parcel, "stop_resending", self._now, error=error, doubts=names)

    def _circumstances(self, delivery: Delivery, parcel: Notice, subscription: Subscription) -> shipping.Circumstances:
        db, ref = self._db, delivery.order_ref
        left_at, back_at = subscription.left_at or 0, subscription.back_at or 0
        return shipping.Circumstances(
            self._now,
            subscription.since,
            paid_by_us_at=outbox.last_paid_at(db, ref),
            approved_at=delivery.approved_at,
            skipped_at=state.get(db, "skipped_on_resuming", 0),
            absent=(left_at, back_at) if delivery.created_at >= back_at else (0, 0),
            forgotten_until=gaps.forgotten_until(db),
            overruled=delivery.overruled.split(),
            was_cancelled=bool(delivery.key),
            sent_as=deliveries.sent_for_another(db, ref, self._payments_of(ref)) if parcel.payment else "",
            sent_elsewhere=self._sent_elsewhere(delivery),
        )

    def _sent_elsewhere(self, parcel: Delivery) -> str:
        """Two targets that each take one kind may be one courier."""
        for other in deliveries.of_order(self._db, parcel.order_ref):
            takes_this_kind = other.kind == parcel.kind or (other.target, parcel.kind) in self._subscriptions
            if other.kind in PARCELS and other.may_have_arrived and not takes_this_kind:
                return other.target
        return ""


def _in_order(notices: Sequence[Notice]) -> list[Notice]:
    """By time, but a hold always before its end: the two may be dated by different clocks."""
    held_at = {notice.key: notice.at for notice in notices if notice.kind == HELD}

    def place(notice: Notice) -> tuple[float, bool]:
        ends_a_hold = notice.kind == RELEASED
        return max(notice.at, held_at.get(notice.key, 0)) if ends_a_hold else notice.at, ends_a_hold

    return sorted(notices, key=place)
