"""One order's life: what really happened to it, as the oracle and the trace need it."""

from dataclasses import replace
from itertools import pairwise

from tests.simulation.balance import ZERO, Balance, State, contested


class History:
    def __init__(self, clock, order, story, driver, guard):
        self.clock, self.order, self.story, self.driver = clock, order, story, driver
        self.guard = guard  # the shop has the sidecar's plugin
        self.payments = []  # (driver, payment)
        self.asked_for = []  # each payment's amount at checkout
        self.trace = []
        self.state = State.of(order)
        self.timeline = [(clock(), self.state, ())]  # (since when, the order, its payments' truths)
        self.changes = self.changes_by_others = 0
        self.touched_at = clock()  # by anyone but the sidecar
        self.plugin_hears = "never"  # or "in order", or "anyhow": twice, late and shuffled
        self.for_plugin = []  # (driver, event), yet to be heard
        self.healthy = True  # must end with each effect once and no case
        self.quiet = True  # if healthy, must never have had a case either
        self.authorised = False
        self.can_be_awaited = True  # or else only a gateway's plugin may take it off pending
        self.refund_started = False  # money may be on its way back, though no refund has succeeded
        self.total_when_paid = None  # when the store first counted it as paid
        self.totals_when_paid_again = ()  # when a plugin completed it anew, after it had been set back to unpaid
        self.lost_paid_totals = ()  # those that a restore took out of the store's record, and not the sidecar's
        self.lost_statuses = []  # those that a restore took out of the store's own record
        self.twin = None  # the history of another order from the same checkout
        self.split_from = self.split_into = None  # histories, once staff have moved some goods to another order
        self.share = None  # of the one payment, once the owner has combined the two
        self.went_back = False  # a restore of the store undid something

        # What staff did.
        self.by_staff = set()  # the statuses that they set by hand
        self.shipped_as = frozenset()  # those that may mean shipped, and that the order did not have already
        self.failed_by_staff = False  # and nobody has changed its status since
        self.recorded_by_hand = ZERO
        self.deleted = ZERO  # in refund records
        self.deleted_after_seen = ZERO  # of those, the ones that the sidecar knew
        self.edit_provable = False  # the sidecar can tell that the money was right before they changed the total
        self.overruled = set()  # the doubts that stood when a manager took it off hold
        self.lifted_our_hold = False

        # What the owner did.
        self.choices = set()  # made on its cases
        self.confirmed = False  # that a payment is this order's
        self.debt_ended = False  # that of a returned debit
        self.gaps_seen = []  # the difference, whenever a choice accepted it
        self.repaid_another_way = ZERO  # the records that no money at a provider stood behind then
        self.dismissed = {}  # case id -> the balance then
        self.applied = set()  # ids of cases
        self.skipped = False  # some of its deliveries may have been dropped on the owner's word
        self.under_way_at_a_skip = False  # its money was, when the owner skipped what waited
        self.seen_to = False  # its parcel was due when the owner skipped what waited

        # What the sidecar did.
        self.watched_from = 0  # its first start, if the order is older
        self.changes_by_us = 0
        self.held_by_sidecar = False  # and nobody has changed its status since
        self.held_at = None  # the store's date on its last hold
        self.seemed = []  # its balances when it was held or failed, without the payments that could not be known
        self.write_met_a_fault = False
        self.parcel = None  # the latest that the target has
        self.first_parcel_at = None
        self.delivered = set()  # what else the target carried out
        self.forgotten = set()  # of that, what neither side remembers, since both were restored
        self.open_holds = 0  # `order.held` with no `order.released` yet
        self.unanswered = False  # a request to the target met a fault, or a claim stayed unconfirmed
        self.may_have_left = False  # its parcel, in a gap of which the owner said that the shop was restored too

    def say(self, text):
        self.trace.append((self.clock(), text))

    def truths(self):
        truths = tuple([driver.truth(payment) for driver, payment in self.payments])
        return tuple([replace(truth, captured=self.share) for truth in truths]) if self.share else truths

    def balance(self):
        return Balance(State.of(self.order), self.truths())

    def ids(self):
        return {ref for driver, payment in self.payments for ref in driver.ids(payment)}

    def notice(self, *, ours=False, money=False):
        """Catch up with the store, and with the providers if the order has changed or `money` may have."""
        state = State.of(self.order)
        if state != self.state:
            if not ours and (self.state.status, state.status) == ("failed", "on-hold"):
                self.healthy = False  # a plugin has acted on stale news, and its emails are repeated
            if self.total_when_paid is not None and state.completions > self.state.completions and not ours:
                self.totals_when_paid_again += (state.total,)
                self.edit_provable = False
            if state.was_paid and self.total_when_paid is None:
                self.total_when_paid = state.total
            self.failed_by_staff &= state.status == "failed"
            if not ours and state.status != self.state.status:
                self.held_by_sidecar = False
            self.state, money = state, True
            self.changes += 1
            self.changes_by_others += not ours
            self.say(f"  order: {state}")
        if money and (state, truths := self.truths()) != self.timeline[-1][1:]:
            self.timeline.append((self.clock(), state, truths))
            self.touched_at = self.touched_at if ours else self.clock()

    def since(self, moment):
        """Each balance that it has had from then on, the latest first."""
        for at, state, truths in reversed(self.timeline):
            yield Balance(state, truths)
            if at < moment:
                return

    def statuses(self):
        return [*self.lost_statuses, *self.order.history]

    @property
    def was_completed(self):
        """A restore of the store loses the date, and brings back no parcel."""
        return bool(self.order.date_completed) or "completed" in self.lost_statuses

    def ever(self):
        return self.since(0)

    @property
    def edit(self):
        """How much staff have added to the total since it was paid."""
        return ZERO if self.total_when_paid is None else self.order.total - self.total_when_paid

    @property
    def paid_totals(self):
        return () if self.total_when_paid is None else (self.total_when_paid, *self.totals_when_paid_again)

    def edited_by(self, sign):
        """How far the total is above (1) or below (-1) any that it has had since it was paid."""
        totals = [state.total for _, state, _ in self.timeline if state.was_paid]
        return max(ZERO, *(sign * (self.order.total - total) for total in (self.order.total, *totals)))

    def doubt_is_history(self, first_start, ignoring_last=0):
        """Whether its status and the doubt on its payments have both stood unchanged since before the first start."""
        timeline = self.timeline[: len(self.timeline) - ignoring_last]
        before = [entry for entry in timeline if entry[0] <= first_start]
        facts = {
            (state.status, tuple(replace(truth, answered=False) for truth in truths))  # an answer is no new doubt
            for _, state, truths in timeline[max(0, len(before) - 1) :]
        }
        return bool(before) and len(facts) == 1 and any(map(contested, timeline[-1][2]))

    def captures(self):
        """When money came."""
        sums = [(at, sum(t.captured for t in truths)) for at, _, truths in self.timeline]
        return [at for (_, before), (at, after) in pairwise(sums) if after > before]

    def could_ship_before(self, moment):
        """By its money, or as an order that needs none."""
        return any(
            at < moment and (state.was_paid or any(t.captured or t.under_way for t in truths))
            for at, state, truths in self.timeline
        )

    @property
    def parcel_left(self):
        return bool(self.parcel and not self.parcel.cancelled)

    def share_with(self, other):
        """From now on each of the two is judged by its own part of this one's payment."""
        other.payments, other.asked_for = self.payments, self.asked_for
        for history in (self, other):
            history.share = history.order.total
            history.notice(money=True)

    def skip(self):
        self.skipped = True
        if self.parcel:
            self.parcel.skipped = True

    def forget_what_the_sidecar_knew(self):
        """After a restore, it may have to ask about what it had settled."""
        self.healthy &= self.quiet
        self.edit_provable &= self.guard
        self.deleted_after_seen = ZERO
        self.applied.clear()

    def go_back(self, order, then):
        """The store was restored, and has this order now. `then` is the history as it was at the backup."""
        was, self.order = self.order, order
        if was == order:
            return
        self.say("  the store's restore takes it back")
        self.went_back, self.healthy = True, False
        self.lost_statuses += was.history
        self.lost_paid_totals += self.paid_totals
        self.deleted += sum(record.amount for record in was.refunds if record not in order.refunds)
        self.total_when_paid, self.edit_provable = then.total_when_paid, then.edit_provable
        self.shipped_as = then.shipped_as
        self.lifted_our_hold &= then.lifted_our_hold
        self.notice()
        self.held_by_sidecar = then.held_by_sidecar
