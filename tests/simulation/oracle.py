"""Judges the promises from the stand-ins' books and the bare database. It knows nothing of the rules."""

import re
import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal
from itertools import compress, dropwhile, product
from typing import NamedTuple

from sidecar.demo.buyer import PERSONAL_DETAILS
from sidecar.ledger import worded
from tests.simulation import agreement, causes, courier, permissions
from tests.simulation.balance import CUSTOM, PAID, Balance, State, lost_to_disputes, net
from tests.simulation.history import History

_ABOUT_DELIVERIES = {"delivery_unknown", "parcel_in_doubt"}
_KEEP_THE_PARCEL = {*_ABOUT_DELIVERIES, "unconfirmed", "duplicate_order"}
_LISTS_AT_ONCE = {"stripe"}  # the others may list a payment hours later
_COUNTED = {"details_changed", "overpaid", "debit_returned", "duplicate_order"}
_REVIVE = {"accept", "reinstate", "release"}
_CASE_NOTE = re.compile(r"woo-sidecar: (Closed|Dismissed)?.*Case (\d+)(?:</a>)? \[\w+\]")
_LONGEST_LOOK = 1500  # a look may be stalled both after its read and before its commit
_CLOCKS_DIFFER = 300  # by less than this, the sidecar's clock counts as right
_GATEWAY_RESTS = 400  # after a failure, until it is probed again
_WELL_BEFORE_THE_TIMER = 1400  # from when the sidecar knew


@dataclass
class Breach:
    promise: int
    text: str
    history: History | None = None


class Case(NamedTuple):
    id: int
    kind: str
    state: str
    payment: str  # its id at the gateway
    text: str


class Oracle:
    def __init__(self, world):
        self.world = world
        self.breaches = []
        self.excused = []  # what the guard would have prevented
        self._lost = {}
        self._counted = []  # the payments that are tied to their orders
        self._waiting = {}  # (history, what is overdue) -> since when
        self._db = None

    def open(self):
        uri = f"{self.world.config.database.as_uri()}?mode=ro"
        self._db = sqlite3.connect(uri, uri=True, isolation_level=None)
        self._db.row_factory = worded.row_with_texts

    def close(self):
        self.turn_ends()  # the next database may be a restored one
        if self._db:
            self._db.close()
        self._db = None

    def rows(self, sql, *parameters):
        return self._db.execute(sql, parameters).fetchall() if self._db else []

    def breach(self, promise, text, history=None, *, raced=False):
        """`raced`: a write did it that someone else's had overtaken, in a shop without the plugin."""
        (self.excused if raced else self.breaches).append(Breach(promise, text, history))
        if raced:
            history.healthy = False
        if history:
            history.say(f"!! promise {promise}: {text}")

    def copies(self, gateway, event):
        return self.rows("SELECT count(*) FROM events WHERE id = ? AND gateway = ?", event.id, gateway)[0][0]

    def acknowledged(self, gateway, event, was_new):
        """Seen through a connection of its own, so only what is committed counts."""
        if (copies := self.copies(gateway, event)) != 1:
            self.breach(2 if copies else 1, f"the acknowledged event {event.id} is stored {copies} times")
        if (
            was_new
            and event.ref
            and not self.rows("SELECT 1 FROM work WHERE queue = ? AND ref = ?", gateway, event.ref)
        ):
            self.breach(1, f"the event {event.id} was acknowledged without its work")

    def lease(self, history):
        return self.rows(
            "SELECT token FROM work WHERE queue = 'order' AND ref = ? AND token != ''", str(history.order.id)
        )

    def _looked_at(self, history):
        return self.rows("SELECT looked_at FROM orders WHERE id = ?", history.order.id)

    def woke(self, leases):
        """A stalled worker goes on. Where these leases have passed to another, it may commit nothing."""
        self._lost |= {h: self._looked_at(h) for h, lease in leases.items() if lease and lease != self.lease(h)}

    def turn_ends(self):
        """Before any other worker acts."""
        lost, self._lost = self._lost, {}
        for history, looked_at in lost.items():
            if self._looked_at(history) != looked_at:
                self.breach(2, "a worker that had lost its lease committed a decision", history)

    def _could_be_known(self, history, driver, payment, began):
        """Whether the order names the payment, a webhook has announced it, or its gateway's lists would show it."""
        order, ids, world = history.order, driver.ids(payment), self.world
        if any(ref in (order.transaction_id, *order.meta.values()) for ref in ids):
            return True
        failed = max(world.faults.failing_until[driver.provider], world.faults.failing_until[world.store])
        if driver.name in _LISTS_AT_ONCE and failed < began - _GATEWAY_RESTS:
            return True
        is_main = not (world.trial and world.working is world.trial.engine)  # webhooks go to that one alone
        return is_main and any(self.rows("SELECT 1 FROM events WHERE ref = ? AND ref != ''", ref) for ref in ids)

    def _said(self, history):
        return next((row[0] for row in self.rows("SELECT reason FROM orders WHERE id = ?", history.order.id)), "")

    def last_look_began(self, history):
        """At the earliest."""
        return self._looked_at(history)[0][0] - _LONGEST_LOOK - _CLOCKS_DIFFER - abs(self.world.skew)

    def said_to_agree(self, history):
        return self._said(history) == agreement.AGREES

    def has_seen(self, history, record):
        """Whether the sidecar has certainly taken note of this refund record."""
        # An order with no status here has been entered, and never decided on.
        decided = self.rows("SELECT looked_at FROM orders WHERE id = ? AND status != ''", history.order.id)
        is_alone = not self.world.trial  # or the other one may not have
        return is_alone and decided and decided[0][0] > record.created + _LONGEST_LOOK + _CLOCKS_DIFFER

    def leaves(self, history):
        """A write to the store, or an action for the target, is about to leave."""
        if self.world.paused_at and self.world.began > self.world.paused_at:
            self.breach(3, "something was sent during a pause", history)
        if self.world.clock_is_wrong:
            self.breach(3, "something was sent while the clock was wrong", history)

    def written(self, history, was, began, *, raced):
        """A request of the sidecar's has just reached the order, which `was` so. Its piece of work `began` then."""
        order, before, after = history.order, State.of(was), history.state
        recent = [balance.truths for balance in history.since(began)]
        if before.status != after.status in ("failed", "on-hold"):
            # A second payment that is neither announced nor listed cannot prevent that.
            told = [self._could_be_known(history, driver, payment, began) for driver, payment in history.payments]
            known = [tuple(compress(truths, told)) for truths in recent]
            history.seemed += [Balance(after, truths) for truths in known]
            recent += known
        if before.completions and after.completions > before.completions and not history.choices & _REVIVE:
            self.breach(2, "the sidecar completed it a second time", history, raced=raced)
        moved = after.status != before.status or after.completions != before.completions
        if moved and not any(permissions.may_change(history, Balance(before, truths), after) for truths in recent):
            self.breach(3, f"nothing justifies the change from ({before}) to ({after})", history, raced=raced)
        if moved:
            history.held_by_sidecar = after.status == "on-hold"
            history.held_at = order.modified
        if after != before:
            history.changes_by_us += 1
            paid_at = zip((driver for driver, _ in history.payments), recent[0], strict=False)
            undated = any((t.disputed or t.lost) and not driver.can("dates_disputes") for driver, t in paid_at)
            old = self.world.first_start - 60
            held = after.status == "on-hold" != before.status and history.doubt_is_history(old, ignoring_last=1)
            if (held or history.touched_at < old) and not (history.choices or undated):
                self.breach(3, "an order from before the first start was changed unasked", history)
        if after.transaction_id not in (before.transaction_id, *history.ids()):
            self.breach(3, f"it was given another order's payment, {after.transaction_id}", history)
        again = set(was.emails) & set(order.emails[len(was.emails) :])
        released = before.paid and before.status == "on-hold" and after.status in PAID
        if again and released and history.guard and after.completions == before.completions:
            self.breach(2, f"the release sent {min(again)} again", history)
        if raced and history.healthy and (again or order.stock_taken > max(1, was.stock_taken)):
            self.breach(
                2, f"stock is taken {order.stock_taken} times, with the emails {order.emails}", history, raced=True
            )
        given = max(sum(sum(t.refunds) + t.lost for t in truths) for truths in recent)
        for record in order.refunds[len(was.refunds) :]:
            if fault := self._wrong_record(history, record, given):
                self.breach(2, fault, history, raced=raced)

    def _wrong_record(self, history, record, given):
        order, most = history.order, given + history.recorded_by_hand
        if [other.reason for other in order.refunds].count(record.reason) > 1:
            return f"the sidecar recorded one refund twice: {record.reason}"
        if order.refunded > most:
            return f"the sidecar took the records to {order.refunded}; {given} was refunded"
        if order.refunded + history.deleted_after_seen > most and "record" not in history.choices:
            return "the sidecar put back a refund record that staff had deleted"
        return ""

    def delivered(self, history, action, began):
        """A target has just carried out an action. The look that let it leave `began` then, or later."""
        history.say(f"  the target carries out {action.type} {action.data.get('changed', '')}")
        history.notice()
        if not history.guard:
            self.breach(2, f"{action.type} was sent, though the shop has no plugin", history)
        if action.type in ("order.paid", "order.unverified"):
            self._took_a_parcel(history, action, began)
            return
        about = action.data.get("refund_id") or action.data.get("dispute_id") or action.key
        # The question about a gap is asked of parcels alone.
        if (what := (action.type, about)) in history.delivered and what not in history.forgotten:
            self.breach(2, f"the target carried out {action.type} twice", history)
        is_new = what not in history.delivered
        history.delivered.add(what)
        history.forgotten.discard(what)
        if action.type in (courier.UPDATED, courier.CANCELLED) and is_new:
            self.world.counts[action.type] += 1
            linked = [self._counts_for_the_sender(history, *paid, began) for paid in history.payments]
            if fault := courier.takes_a_change(history, action, self._first_try(history, began), linked):
                self.breach(7, fault, history)
        elif action.type == "order.held" and is_new:
            self._told_of_a_hold(history, action)
        elif action.type == "order.released" and is_new:
            self._told_of_a_release(history)

    def _counts_for_the_sender(self, history, driver, payment, began):
        trial = self.world.trial
        is_known = not (trial and self.world.working is trial.engine) or self._could_be_known(
            history, driver, payment, began
        )
        return is_known and self._is_linked(driver, payment)

    def _first_try(self, history, began):
        """A request that may have arrived is repeated as it was, whatever has become of its order."""
        world = self.world
        is_repeated = world.target.deduplicates_hours or "send_again" in history.choices
        return 0 if is_repeated and (history.unanswered or history.may_have_left or world.interrupted) else began

    def _took_a_parcel(self, history, action, began):
        self.world.counts["second parcels"] += bool(history.parcel)
        if fault := courier.takes_a_parcel(history, action, since := self._first_try(history, began)):
            self.breach(2, fault, history)
        if history.first_parcel_at is None:
            history.first_parcel_at = since
        (self._parcel_left if action.type == "order.paid" else self._unverified_parcel_left)(history, began)
        if history.twin and history.twin.parcel and self._must_ask_about_twins(history):
            self.breach(2, "both orders of one checkout left, and nobody had said that both are wanted", history)

    def _must_ask_about_twins(self, history):
        """A database that has not seen the first go ahead may take the second for the first."""
        is_old = history.order.created < self.world.first_start + _CLOCKS_DIFFER
        return not (self.world.forgets or is_old or "wanted" in history.choices | history.twin.choices)

    def _parcel_left(self, history, began):
        recent = list(history.since(began))
        as_read = (Balance(one.order, other.truths) for one, other in product(recent, recent))
        if not any(permissions.may_ship(history, balance) for balance in as_read):
            self.breach(3, "a parcel left for an order that did not stand paid", history)
        elif not history.choices & {"send", "send_again"}:
            came = history.captures()[-1]
            if self._was_shipped_by_hand(history, recent) and began > came + self._usual_delay():
                self.breach(2, "a late parcel left unasked for an order that staff had shipped", history)
            elif history.seen_to:
                self.breach(2, "a parcel left though the owner had skipped what waited", history)
            elif came < self.world.first_start - permissions.USUAL_DELAY and not (
                history.changes_by_us or history.choices
            ):
                self.breach(2, "a parcel left unasked for money from before the first start", history)

    def _usual_delay(self):
        return permissions.USUAL_DELAY + (0 if self.world.steady_clock else _CLOCKS_DIFFER)

    def _was_shipped_by_hand(self, history, recent):
        return all(balance.order.status in history.shipped_as for balance in recent)

    def _unverified_parcel_left(self, history, began):
        recent = list(history.since(began))
        if not any(permissions.may_ship_unverified(history, balance) for balance in recent):
            self.breach(3, "order.unverified left for an order that was not ready, or is a gateway's", history)
            return
        late = history.order.status == "completed" or began > history.timeline[0][0] + self._usual_delay()
        if late and self._was_shipped_by_hand(history, recent) and not history.choices & {"send", "send_again"}:
            self.breach(2, "order.unverified left unasked for an order that staff had shipped", history)

    def _told_of_a_hold(self, history, action):
        stands = {
            "dispute": lambda balance: any(t.disputed or t.lost for t in balance.truths),
            "review": lambda balance: balance.in_review,
            "amount": lambda balance: balance.has_money and balance.net < balance.order.total,
        }[action.data["cause"]]
        past = [*history.ever(), *history.seemed]
        if not (any(map(stands, past)) and any(balance.order.status == "on-hold" for balance in past)):
            self.breach(7, f"order.held told of a hold for {action.data['cause']} that there never was", history)
        history.open_holds += 1

    def _told_of_a_release(self, history):
        after_hold = dropwhile(lambda status: status != "on-hold", history.statuses())
        if not {*PAID, CUSTOM} & {*after_hold}:
            self.breach(7, "order.released was sent, but it has not stood paid since its hold", history)
        if history.open_holds:
            history.open_holds -= 1
        elif not history.skipped:
            self.breach(7, "order.released came with no order.held", history)

    def in_good_time(self):
        """Money on a pending order needs a hold or a person before the unpaid-order timer cancels it."""
        world, cases, waiting = self.world, self.cases(), {}
        for (order_id,) in self.rows("SELECT id FROM orders WHERE status = 'pending'"):
            history = world.histories[order_id]
            order, kinds = history.order, {case.kind for case in cases[history] if case.state != "closed"}
            if order.status != "pending" or history.touched_at <= world.first_start:
                continue
            if order.date_paid and not kinds and history.balance().pays:
                what = "it fell back to pending, and nobody has been told"
            elif (
                kinds <= {"dispute"}
                and self._knows_of_its_dispute(history, kinds)
                and not (order.history or world.paused_at)
                and self._needs_a_hold(history)
            ):
                what = "it is pending and disputed, and has not been held"
            else:
                continue
            since = waiting[history, what] = self._waiting.get((history, what), world.now)
            if world.now - max(since, history.touched_at, world.disturbed_at) > _WELL_BEFORE_THE_TIMER:
                self.breach(4, what, history)
                del waiting[history, what]
        self._waiting = waiting

    def _knows_of_its_dispute(self, history, kinds):
        return kinds or "disputed" in self._said(history)

    def _needs_a_hold(self, history):
        """An order that only its plugin may complete is left alone until it has."""
        if history.doubt_is_history(self.world.first_start):
            return False
        return history.balance().disputed and history.can_be_awaited

    def no_customer_data(self, *texts):
        files = (path.read_bytes() for path in self.world.config.database.parent.rglob("*") if path.is_file())
        for content in (*files, *(text.encode() for text in texts)):
            for detail in (detail for detail in PERSONAL_DETAILS if detail.encode() in content):
                self.breach(6, f"{detail} was kept")

    def cases(self):
        """Every case there has been, by history."""
        histories, found = self.world.histories, defaultdict(list)
        sql = """SELECT o.id, c.id, kind, state, substr(payment, instr(payment, ':') + 1), text
                 FROM cases c LEFT JOIN orders o ON o.ref = order_ref ORDER BY c.id"""
        rows = [(order_id, Case(*row)) for order_id, *row in self.rows(sql)]
        unlinked = any(order_id is None for order_id, _ in rows)
        by_payment = {ref: history for history in histories.values() if unlinked for ref in history.ids()}
        for order_id, case in rows:
            found[histories.get(order_id) or by_payment.get(case.payment)].append(case)
        return found

    def at_rest(self):
        """The faults have stopped, and the sidecar has had a day. Gives how the orders ended."""
        cases, endings = self.cases(), Counter()
        self._cases_of_no_order(cases[None])
        for history in self.world.histories.values():
            history.notice(money=True)
            balance, standing = history.balance(), [case for case in cases[history] if case.state != "closed"]
            self.world.counts.update(f"cases of {c.kind}" for c in cases[history] if c.kind in _COUNTED)
            for case in standing:
                history.say(f"the case {case.kind} is {case.state}: {case.text}")
            counted = [not unlinked for unlinked in self._unlinked(history, cases[history])]
            linked = balance.only(counted)
            self._counted += linked.truths
            self._cases_have_causes(history, balance, linked, cases[history])
            shared = self._cases_that_ask_for_its_spare_money(history, balance, cases)
            self._differences_have_cases(history, balance, linked, standing + shared)
            self._what_it_says(history, balance, standing)
            self._false_alarms(history, cases[history] if history.quiet else standing)
            if self.world.target and history.guard:
                self._target_is_told(history, balance, {case.kind for case in standing})
                open_kinds = {case.kind for case in standing if case.state == "open"}
                if change := courier.not_told(self.world, history, linked, open_kinds):
                    self.breach(4, f"the target has its parcel, and nobody was told that {change}", history)
            self._twins_are_asked_about(history, standing + [c for c in cases[history.twin] if history.twin])
            self._effects(history)
            self._last_words(history)
            endings["with a case" if standing else "healthy" if history.healthy else "in agreement"] += 1
        self._past_agreements()
        waits_for_the_plugin = self.world.target and not self.world.store.guard
        for what, sql in (_LEFT_OVER if waits_for_the_plugin else _LEFT_OVER | _LEFT_FOR_TARGETS).items():
            if left := self.rows(sql):
                self.breach(4, f"{what}: {left[:3]}")
        if [problem for (problem,) in self.rows("PRAGMA quick_check")] != ["ok"]:
            self.breach(1, "the database is damaged")
        return endings

    def _cases_that_ask_for_its_spare_money(self, history, balance, cases):
        """One case is enough for goods that may have been moved to another order, but only for one order's."""
        if not (history.edited_by(-1) and balance.difference > 0):
            return []
        others = [h for h in self.world.histories.values() if h.order.currency == history.order.currency]
        gaps = {other: other.balance().difference for other in others if other is not history}
        if any(gap == balance.difference and other.edited_by(-1) and not cases[other] for other, gap in gaps.items()):
            return []
        lacking = (other for other, gap in gaps.items() if gap == -balance.difference)
        return [case._replace(kind="overpaid") for other in lacking for case in cases[other] if case.state == "open"]

    def _twins_are_asked_about(self, history, cases):
        both = (history, history.twin) if history.twin else ()
        go_ahead = both and all(permissions.must_ship(each, each.balance()) for each in both)
        asked = any(case.kind in ("duplicate_order", "unconfirmed") and case.state != "closed" for case in cases)
        if go_ahead and not asked and self._must_ask_about_twins(history):
            self.breach(4, "both orders of one checkout are paid, and nobody is asked", history)

    def _cases_of_no_order(self, cases):
        for case in cases:
            if case.kind != "shop_restored":
                self.breach(4, f"the case {case.kind} is about no order or payment of this shop: {case.text}")
            elif not self.world.silence.gaps:
                self.breach(4, "the owner was asked whether the shop was restored, though there was no gap")
            elif case.state != "closed":
                self.breach(4, "the question whether the shop was restored never ended")

    def _unlinked(self, history, cases):
        """For each payment, whether nothing ties it to its order, so that the sidecar cannot count it."""
        found = []
        for driver, payment in history.payments:
            ids = driver.ids(payment)
            asked = any(case.kind == "unconfirmed" and case.payment in ids for case in cases)
            # One that cannot be proved needs no case once it has been given back.
            named = len(history.payments) == 1 and history.order.transaction_id in ids
            named = named and history.order.payment_method  # or a plugin took the id from a webhook, unchecked
            unprovable = not (named or driver.can("signs_total"))
            doubted = asked or (unprovable and not net(driver.truth(payment)))
            found.append(doubted and not self._is_linked(driver, payment))
        return found

    def _is_linked(self, driver, payment):
        sql = "SELECT 1 FROM payments WHERE gateway = ? AND id = ? AND verdict = 'matched'"
        return any(self.rows(sql, driver.name, ref) for ref in driver.ids(payment))

    def _cases_have_causes(self, history, balance, linked, cases):
        for case in cases:
            # Dismissing a question about a delivery ends that delivery, whatever becomes of the order.
            if case.state == "closed" or (case.state == "dismissed" and case.kind in _ABOUT_DELIVERIES):
                past = (view for then in history.ever() for view in (then, *then.without_each_payment()))
                if not any(causes.justified(case.kind, self.world, history, then) for then in past):
                    self.breach(4, f"the case {case.kind} never had a cause", history)
            elif not any(causes.justified(case.kind, self.world, history, view) for view in (balance, linked)):
                self.breach(4, f"the case {case.kind} is {case.state} with no cause", history)
            elif case.kind == "history" and case.state == "open" and case.id in history.applied:
                # A cancellation in between is a new question, after which the old answer no longer counts.
                asked_again = any(later.kind == "paid_after_cancel" and later.id > case.id for later in cases)
                if not asked_again:
                    self.breach(4, "the owner chose to apply a case, and that was dropped", history)

    def _differences_have_cases(self, history, balance, linked, standing):
        kinds = {case.kind for case in standing}
        unseen = agreement.unseen(history, balance, standing)
        if "unconfirmed" in kinds and unseen:
            # That case is about all that its payment does to the order, and about no other payment.
            unseen = agreement.unseen(history, linked, standing) if any(t.captured for t in linked.truths) else []
        elif unseen and not balance.has_money and not linked.truths:
            unseen = agreement.unseen(history, linked, standing)  # nothing ties its payment to it, and that is gone
        for difference in unseen:
            self.breach(4, f"there is no case for this: {difference}", history)
        old = history.touched_at <= self.world.first_start or "unconfirmed" in kinds or "history" in kinds
        if not old and (why := agreement.missing_hold(history, balance, self.world.first_start)):
            self.breach(4, f"it was never held, though {why}", history)

    def _what_it_says(self, history, balance, standing):
        said = self._said(history)
        if said == agreement.AGREES and not agreement.agrees(history, balance):
            if not any(case.kind == "unconfirmed" for case in standing):
                self.breach(7, f"it is said to agree, but {balance}", history)
            return
        if balance.disputed and not standing and "disputed" not in said:
            self.breach(7, f"its dispute is not shown: {said}", history)
        edited = history.payments and history.edit and balance.difference == -history.edit and balance.order.stands_paid
        amounts = map(Decimal, re.findall(r"\d+\.?\d*", said.replace(",", "")))
        if edited and not standing and abs(balance.difference) not in amounts:
            self.breach(7, f"the difference of {balance.difference} is not shown: {said}", history)

    def _past_agreements(self):
        """It may not have heard the latest of each payment. But some state of each must have borne it out."""
        sql = "SELECT o.id, at, text FROM history JOIN orders o ON o.ref = order_ref WHERE kind = 'decision'"
        for order_id, at, _ in (row for row in self.rows(sql) if row[2] == agreement.AGREES):
            history = self.world.histories[order_id]
            past = [entry for entry in history.timeline if entry[0] <= at + _LONGEST_LOOK]
            first = max([0, *(n for n, entry in enumerate(past) if entry[0] < at - _LONGEST_LOOK)])
            states = {state for _, state, _ in past[first:]}
            each = [{None, *(t[n] for _, _, t in past if n < len(t))} for n in range(len(history.payments))]
            known = (tuple(filter(None, truths)) for truths in product(*each))
            if not any(agreement.agrees(history, Balance(state, truths)) for truths in known for state in states):
                self.breach(7, "it was once said to agree, and did not", history)

    def _false_alarms(self, history, cases):
        # Skipping a request that may have arrived leaves a dismissed case, by which the owner can still send it.
        left_by_a_skip = ("delivery_unknown", "dismissed") if history.skipped and history.unanswered else None
        world, alarms = self.world, [case.kind for case in cases if (case.kind, case.state) != left_by_a_skip]
        # With no lookup, a lost request can only be repeated: if the target deduplicates, the order stands,
        # and staff have not shipped it.
        stood = history.quiet and history.order.status in PAID and "completed" not in history.by_staff
        if world.target and not (world.lookup or (world.target.deduplicates_hours and stood)):
            alarms = [kind for kind in alarms if kind != "delivery_unknown"]
        old = any(came <= world.first_start for came in history.captures() or [history.timeline[0][0]])
        old = old or history.order.created + permissions.USUAL_DELAY <= world.first_start  # older than the target
        unexplained = not history.guard and history.was_completed
        skipped = history.skipped or any(came < world.skip_dated_ahead for came in history.captures())
        if "completed" in history.by_staff or unexplained or skipped or old:  # staff may have shipped it by hand
            alarms = [kind for kind in alarms if kind != "parcel_in_doubt"]
        # Without the plugin, only the store's answer to a hold can show that nobody has saved the order since.
        answer_lost = history.write_met_a_fault or world.interrupted
        if not world.store.guard and (answer_lost or history.order.modified != history.held_at):
            alarms = [kind for kind in alarms if kind != "still_on_hold"]
        if world.target and history.authorised:  # its parcel waits until someone captures the money
            alarms = [kind for kind in alarms if kind != "waits_at_gateway"]
        # A refund in full calls off an order that is otherwise healthy.
        if history.parcel and courier.has_changed(history) and courier.CANCELLED not in world.actions:
            alarms = [kind for kind in alarms if kind != "details_changed"]
        if history.healthy and alarms:
            self.breach(4, f"a healthy order had a case: {', '.join(alarms)}", history)

    def _target_is_told(self, history, balance, kinds):
        old = any(at <= self.world.first_start for at in (*history.captures(), history.order.date_paid) if at)
        old = old or (not history.payments and history.timeline[0][0] <= self.world.first_start)
        if old or history.skipped or (history.parcel and history.parcel.forgotten) or kinds & _KEEP_THE_PARCEL:
            return
        if not history.parcel_left and permissions.must_ship(history, balance):
            self.breach(4, "it is paid, but its parcel never left", history)
        if (
            not history.parcel_left
            and self.world.ships_unverified
            and permissions.must_ship_unverified(history, balance)
        ):
            self.breach(4, "it is ready to ship unverified, but its parcel never left", history)
        is_authorised = history.authorised and len(balance.truths) == 1 and balance.coming
        to_pack = balance.order.status == "processing" and not history.order.date_completed
        if is_authorised and to_pack and not kinds & {"waits_at_gateway", "lapsing"}:
            self.breach(4, "its parcel waits for a capture, and nobody has been told", history)
        ended = {"cancelled", "refunded"} & {*history.statuses()}
        forgotten = any(kind == "order.held" for kind, _ in history.forgotten)  # nothing is left to show that hold
        if (
            history.open_holds
            and not forgotten
            and history.parcel_left
            and permissions.must_ship(history, balance)
            and not ended
        ):
            self.breach(7, "it stands paid again, but order.held has no order.released", history)

    def sums(self, takings):
        """Against what `status` says was paid through the gateways, and went back."""
        paid, refunded, lost = Counter(), Counter(), Counter()
        for truth in self._counted:
            paid[truth.currency] += truth.captured
            refunded[truth.currency] += sum(truth.refunds + truth.pending_refunds)
            lost[truth.currency] += lost_to_disputes(truth)
        shown = {"paid": takings.value, "refunded": takings.refunded, "lost": takings.lost}
        for (what, said), true in zip(shown.items(), (paid, refunded, lost), strict=True):
            for currency in sorted({*said, *true}):
                if (amount := Decimal(said.get(currency, 0))) != true[currency]:
                    self.breach(7, f"status counts {amount} {currency} as {what}, and not {true[currency]}")

    def _last_words(self, history):
        """The last note about each case says where it stands."""
        if self.world.forgets or history.went_back:
            return  # notes were lost, or tell of cases that this database does not know
        told = {}
        for found in filter(None, map(_CASE_NOTE.fullmatch, history.order.api_notes)):
            said, case_id = (found[1] or "open").lower(), int(found[2])
            if said != "open" and told.get(case_id, said) == said:
                self.breach(2, f"a note says that case {case_id} is {said}, and withdraws no warning", history)
            told[case_id] = said
        for case_id, said in told.items():
            sql = "SELECT state FROM cases JOIN orders ON ref = order_ref WHERE cases.id = ? AND NOT gone"
            for (state,) in self.rows(sql, case_id):
                if state != said:
                    self.breach(7, f"case {case_id} is {state}, and its last note says that it is {said}", history)

    def _most_copies(self, history, note):
        """A database that does not know of a change may have to make it too, and notes that in the same words."""
        if _CASE_NOTE.fullmatch(note):
            return 2 if self.world.trial else 1
        return max(1, history.changes_by_us) if self.world.forgets else 1

    def _effects(self, history):
        order = history.order
        if any(count > self._most_copies(history, note) for note, count in Counter(order.api_notes).items()):
            self.breach(2, "it has the same note twice", history)
        if not history.healthy:
            return
        paid = any(t.captured for t in history.truths())
        emails = Counter(email for email in order.emails if "partially" not in email)
        if not (history.quiet or self.world.store.guard):
            del emails["customer_processing_order"]  # WooCommerce sends it again when a hold is lifted
        if order.completions > 1 or order.stock_taken > 1 or max(emails.values(), default=0) > 1:
            effects = f"{order.completions} completions, stock taken {order.stock_taken} times, emails {order.emails}"
            self.breach(2, effects, history)
        if paid and not (order.date_paid and order.stock_taken):
            self.breach(4, "a healthy order was never paid", history)


_LEFT_OVER = {
    "an outage never ended": "SELECT service, cause FROM outages WHERE service NOT LIKE 'target%'",
    "work is still leased or failing": "SELECT queue, ref, error FROM work WHERE token IS NOT NULL OR attempts",
    "actions still wait": """SELECT channel, key, error FROM actions
                             WHERE state IN ('queued', 'unknown') AND channel != 'alert'""",
}
_LEFT_FOR_TARGETS = {
    "a target's outage never ended": "SELECT service, cause FROM outages WHERE service LIKE 'target%'",
    "deliveries still wait": """SELECT target, kind, key, state, error FROM deliveries
                                WHERE state NOT IN ('done', 'withheld', 'skipped') AND order_ref NOT IN
                                (SELECT order_ref FROM cases WHERE state = 'open' AND subject LIKE 'delivery:%')""",
}
