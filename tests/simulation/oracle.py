"""Judges the six promises from the stand-ins' books and the bare database. It knows nothing of the rules."""

import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations, compress

from sidecar.demo.buyer import PERSONAL_DETAILS
from tests.simulation.history import PAID, History

OPEN = ("pending", "failed")
_NOT_ABOUT_MONEY = {"delivery_unknown", "parcel_in_doubt", "method_not_saved"}


@dataclass
class Breach:
    promise: int
    text: str
    history: History | None = None


def held(truth):
    return max(0, truth.captured - sum(truth.refunds) - truth.lost)


def contested(truth):
    return truth.disputed or truth.in_review


def covers(order, truths, *, untouched):
    """Whether some of the payments, none in doubt, were made for exactly the order's total."""
    good = [t for t in truths if t.currency == order.currency and held(t) and not contested(t) and not t.lost]
    amounts = [t.captured for t in good if not (untouched and t.refunds)]
    return any(sum(group) == order.total for size in range(len(amounts)) for group in combinations(amounts, size + 1))


def allowed(history, before, after, truths):
    """Whether this money justifies this change of status. The transition table, written a second time."""
    order, old, new = history.order, before.status, after.status
    stands = any(held(t) and not contested(t) for t in truths)
    was_paid = before.paid or "processing" in order.history[:-1]  # which gives a virtual order no paid date
    unpaid = not before.paid and old in (*OPEN, "on-hold")
    if new in PAID and after.completions > before.completions:
        chosen = history.choices & {"accept", "reinstate"} and old in (*OPEN, "on-hold", "cancelled")
        return (unpaid and covers(order, truths, untouched=True)) or (chosen and stands)
    earlier = ("processing", "completed") if "completed" in order.history[:-1] else ("processing",)
    if new in earlier and old == "on-hold" and was_paid:
        if history.choices & {"accept", "release"}:
            return stands
        enough = covers(order, truths, untouched=False) or "reinstate" in history.choices
        return history.held_by_sidecar and stands and enough
    if new == "on-hold" and old in (*OPEN, "processing"):
        short = sum(held(t) for t in truths if t.currency == order.currency) < order.total
        short = short or history.refund_started or (len(truths) > 1 and any(t.refunds for t in truths))
        doubt = any(contested(t) or t.lost or (t.captured and short) for t in truths)
        return doubt or (unpaid and any(t.under_way for t in truths))
    if new == "failed":
        was_coming = any(t.under_way for _, _, earlier in history.timeline for t in earlier)
        return unpaid and was_coming and not any(held(t) or t.under_way for t in truths)
    return new == "refunded" and was_paid and after.refunded == order.total > before.refunded


def ships(history, state, truths):
    stands = state.status in PAID and any(held(t) and not contested(t) for t in truths)
    paid_for = [t.captured for t in truths if t.currency == history.order.currency]
    return stands and (history.choices & {"accept", "reinstate"} or sum(paid_for) >= history.order.total)


def gap(history):
    """What the providers hold beyond what the store counts on."""
    return sum(map(held, history.truths())) - (history.order.total - history.order.refunded)


def has_cause(kind, history, standing):
    order, truths = history.order, history.truths()
    money, coming = any(map(held, truths)), any(t.under_way for t in truths)
    causes = {
        "no_money": not money or "unconfirmed" in standing,
        "dispute": any(t.disputed for t in truths),
        "dispute_lost": any(t.lost for t in truths),
        "review": any(t.in_review for t in truths),
        "lapsing": coming,
        "paid_twice": money and sum(bool(t.captured or t.under_way) for t in truths) > 1,
        "paid_after_cancel": order.status == "cancelled" and (money or coming),
        "not_applied": order.status not in PAID and money,
        "still_on_hold": order.status == "on-hold",
        "unconfirmed": money or coming or any(t.lost for t in truths),
        "gave_up": False,
    }
    return causes.get(kind, True)


def disagreement(history):
    """How the order and its payments differ, or ""."""
    order, truths = history.order, history.truths()
    money = [t for t in truths if held(t)]
    kept, coming = sum(map(held, money)), any(t.under_way for t in truths)
    waits = coming or any(t.in_review for t in truths)
    if any(t.disputed for t in truths):
        return "a payment is disputed"
    if any(t.currency != order.currency for t in money):
        return "" if history.gaps_seen and order.status in PAID else "it was paid in another currency"
    # A person's choice stands for the gap that was before them, and for no wider one.
    seen = min([0, *history.gaps_seen]) <= gap(history) <= max([0, *history.gaps_seen])
    if order.status == "refunded" and seen:
        return ""
    if order.status in PAID or (order.status == "on-hold" and (order.date_paid or "processing" in order.history)):
        # As if paid in cash, or held by staff with nothing to show that it ever counted as paid.
        undated = order.status == "on-hold" and not order.date_paid and "on-hold" in history.by_staff
        unwatched = (undated or not order.payment_method) and not any(t.captured for t in truths)
        if not (seen or coming or unwatched):
            return f"the providers hold {kept}, and the store counts on {order.total - order.refunded}"
        if order.status == "on-hold" and "on-hold" not in history.by_staff and not waits:
            return "it is on hold for nothing" if history.plugin_hears != "anyhow" else ""
        return ""
    if order.status == "on-hold":
        if waits:
            return ""
        if kept:
            return f"it waits, though {kept} has come"
        return "it waits for a payment that has ended" if "on-hold" not in history.by_staff else ""
    if kept:
        return f"it is {order.status}, but the providers hold {kept}"
    if coming and history.authorised and order.status == "cancelled" and "cancelled" not in history.by_staff:
        return "the timer cancelled it, and its authorisation is left to lapse"
    return "it is not held for its payment" if coming and order.status == "pending" else ""


class Oracle:
    def __init__(self, world, database):
        self.world, self.database = world, database
        self.breaches = []
        self.excused = []  # what the guard would have prevented
        self._lost = {}
        self._db = sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True, isolation_level=None)

    def close(self):
        self._db.close()

    def rows(self, sql, *parameters):
        return self._db.execute(sql, parameters).fetchall()

    def breach(self, promise, text, history=None, *, needs_guard=False):
        """What `needs_guard` is excused on an order that changed in the window, in a shop without one."""
        (self.excused if needs_guard and history.in_window else self.breaches).append(Breach(promise, text, history))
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

    def _told_of(self, order, ids):
        on_order = any(ref in (order.transaction_id, *order.meta.values()) for ref in ids)
        return on_order or any(self.rows("SELECT 1 FROM events WHERE ref = ? AND ref != ''", ref) for ref in ids)

    def written(self, history, before, records_before, began):
        """A request of the sidecar's has just reached the order. Its piece of work `began` then."""
        order, after = history.order, history.state
        recent = [truths for _, truths in history.since(began)]
        if after.status == "failed":  # a later payment that nothing has told of cannot prevent that
            told = [self._told_of(order, driver.ids(payment)) for driver, payment in history.payments]
            recent += [tuple(compress(truths, told)) for truths in recent]
        if before.completions and after.completions > before.completions and not history.choices:
            self.breach(2, "the sidecar completed it a second time", history, needs_guard=True)
        moved = after.status != before.status or after.completions != before.completions
        if moved and not any(allowed(history, before, after, truths) for truths in recent):
            self.breach(3, f"nothing justifies the change from ({before}) to ({after})", history, needs_guard=True)
        if moved:
            history.held_by_sidecar = after.status == "on-hold"
        if after.transaction_id not in (before.transaction_id, *history.ids()):
            self.breach(3, f"it was given another order's payment, {after.transaction_id}", history)
        for record in order.refunds[records_before:]:
            given = max(sum(sum(t.refunds) + t.lost for t in truths) for truths in recent)
            if [other.reason for other in order.refunds].count(record.reason) > 1:
                self.breach(2, f"the sidecar recorded one refund twice: {record.reason}", history, needs_guard=True)
            elif order.refunded > given + history.recorded_by_hand:
                self.breach(
                    2,
                    f"the sidecar took the records to {order.refunded}; {given} was refunded",
                    history,
                    needs_guard=True,
                )

    def delivered(self, history, action, began):
        """A target has just carried out an action. The look that let it leave `began` then, or later."""
        about = action.data.get("refund_id") or action.data.get("dispute_id")
        what = (action.type, action.key if action.type in ("order.held", "order.released") else about)
        history.say(f"  the target carries out {action.type}")
        if what in history.delivered:
            self.breach(2, f"the target carried out {action.type} twice", history)
        history.delivered.add(what)
        history.notice()
        if action.type == "order.paid" and not any(ships(history, *then) for then in history.since(began)):
            self.breach(3, "a parcel left for an order that did not stand paid", history)

    def no_customer_data(self, *texts):
        files = (path.read_bytes() for path in self.database.parent.iterdir())
        for content in (*files, *(text.encode() for text in texts)):
            for detail in (detail for detail in PERSONAL_DETAILS if detail.encode() in content):
                self.breach(6, f"{detail} was kept")

    def cases(self, histories):
        """(id, kind, state) of every case there has been, by history."""
        by_payment = {ref: history for history in histories.values() for ref in history.ids()}
        found = defaultdict(list)
        sql = "SELECT c.id, kind, state, payment, o.id FROM cases c LEFT JOIN orders o ON o.ref = order_ref ORDER BY 1"
        for *case, payment, order_id in self.rows(sql):
            found[histories.get(order_id) or by_payment.get(payment.partition(":")[2])].append(case)
        return found

    def at_rest(self, histories, *, steady_clock):
        """The faults have stopped, and the sidecar has had a day. Gives how the orders ended."""
        cases, endings = self.cases(histories), Counter()
        for history in histories.values():
            history.notice(money=True)
            standing = [kind for _, kind, state in cases[history] if state != "closed"]
            for kind in (kind for _, kind, state in cases[history] if state == "open"):
                if not has_cause(kind, history, standing):
                    self.breach(4, f"the case {kind} is open with no cause", history)
            if not set(standing) - _NOT_ABOUT_MONEY and (difference := disagreement(history)):
                self.breach(4, f"there is no case, but {difference}", history)
            alarms = [kind for _, kind, _ in cases[history]] if history.quiet and steady_clock else standing
            # With no lookup, a lost request can only be repeated: if the target deduplicates, the order stands,
            # and the clock can tell how long ago it left.
            target, stood = self.world.target, steady_clock and history.quiet and history.order.status in PAID
            if target and not (self.world.lookup or (target.deduplicates_hours and stood)):
                alarms = [kind for kind in alarms if kind != "delivery_unknown"]
            if history.order.status == "completed":  # staff may have shipped it by hand
                alarms = [kind for kind in alarms if kind != "parcel_in_doubt"]
            if self.world.target and not standing and ("order.paid", None) not in history.delivered:
                order = history.order
                if order.status in PAID and covers(order, history.truths(), untouched=False):
                    self.breach(4, "it is paid, but its parcel never left", history)
            if history.healthy and alarms:
                self.breach(4, f"a healthy order had a case: {', '.join(alarms)}", history, needs_guard=True)
            self._effects(history)
            endings["with a case" if standing else "healthy" if history.healthy else "in agreement"] += 1
        for what, sql in _LEFT_OVER.items():
            if left := self.rows(sql):
                self.breach(4, f"{what}: {left[:3]}")
        if [problem for (problem,) in self.rows("PRAGMA quick_check")] != ["ok"]:
            self.breach(1, "the database is damaged")
        return endings

    def _effects(self, history):
        order = history.order
        if len(set(order.api_notes)) < len(order.api_notes):
            self.breach(2, "it has the same note twice", history)
        if not history.healthy:
            return
        paid = any(t.captured for t in history.truths())
        emails = Counter(email for email in order.emails if "partially" not in email)
        if not history.quiet:
            del emails["customer_processing_order"]  # WooCommerce sends it again when a hold is lifted
        if order.completions > 1 or order.stock_taken > 1 or max(emails.values(), default=0) > 1:
            effects = f"{order.completions} completions, stock taken {order.stock_taken} times, emails {order.emails}"
            self.breach(2, effects, history, needs_guard=True)
        if paid and not (order.date_paid and order.stock_taken):
            self.breach(4, "a healthy order was never paid", history)


_LEFT_OVER = {
    "an outage never ended": "SELECT service, cause FROM outages",
    "work is still leased or failing": "SELECT queue, ref, error FROM work WHERE token IS NOT NULL OR attempts",
    "actions still wait": """SELECT channel, key, error FROM actions
                             WHERE state IN ('queued', 'unknown') AND channel != 'alert'""",
    "deliveries still wait": """SELECT target, kind, key, state, error FROM deliveries
                                WHERE state NOT IN ('done', 'withheld', 'skipped') AND order_ref NOT IN
                                (SELECT order_ref FROM cases WHERE state = 'open' AND subject LIKE 'delivery:%')""",
}
