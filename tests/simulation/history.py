"""One order's life: what really happened to it, as the oracle and the trace need it."""

from itertools import pairwise

from tests.simulation.balance import ZERO, Balance, State, contested


class History:
    def __init__(self, clock, order, story, driver):
        self.clock, self.order, self.story, self.driver = clock, order, story, driver
        self.payments = []  # (driver, payment)
        self.asked_for = []  # each payment's amount at checkout
        self.trace = []
        self.state = State.of(order)
        self.timeline = [(clock(), self.state, ())]  # (since when, the order, its payments' truths)
        self.changes_by_others = 0
        self.touched_at = clock()  # by anyone but the sidecar
        self.plugin_hears = "never"  # or "in order", or "anyhow": twice, late and shuffled
        self.for_plugin = []  # (driver, event), yet to be heard
        self.healthy = True  # must end with each effect once and no case
        self.quiet = True  # if healthy, must never have had a case either
        self.authorised = False
        self.refund_started = False  # money may be on its way back, though no refund has succeeded
        self.total_when_paid = None  # when the store first counted it as paid
        self.in_window = False  # with no guard, it changed between the sidecar's recheck and its write

        # What staff did.
        self.by_staff = set()  # the statuses that they set by hand
        self.set_at = None  # the last of them
        self.recorded_by_hand = ZERO
        self.deleted = ZERO  # in refund records
        self.deleted_after_seen = ZERO  # of those, the ones that the sidecar knew
        self.edit_provable = False  # the sidecar can tell that the money was right before they changed the total
        self.overruled = set()  # the doubts that stood when they took it off hold
        self.lifted_our_hold = False

        # What the owner did.
        self.choices = set()  # made on its cases
        self.confirmed = False  # that a payment is this order's
        self.gaps_seen = []  # the difference, whenever a choice accepted it
        self.repaid_another_way = ZERO  # the records that no money at a provider stood behind then
        self.dismissed = {}  # case id -> the balance then
        self.applied = set()  # ids of cases
        self.skipped = False  # some of its deliveries may have been dropped on the owner's word
        self.seen_to = False  # its parcel was due when the owner skipped what waited

        # What the sidecar did.
        self.changes_by_us = 0
        self.held_by_sidecar = False
        self.held_at = None  # the store's date on its last hold
        self.write_met_a_fault = False
        self.delivered = set()  # what the target carried out
        self.open_holds = 0  # `order.held` with no `order.released` yet
        self.unanswered = False  # a request to the target met a fault

    def say(self, text):
        self.trace.append((self.clock(), text))

    def truths(self):
        return tuple([driver.truth(payment) for driver, payment in self.payments])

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
            if state.was_paid and self.total_when_paid is None:
                self.total_when_paid = state.total
            self.state, money = state, True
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

    def ever(self):
        return self.since(0)

    @property
    def edit(self):
        """How much staff have added to the total since it was paid."""
        return ZERO if self.total_when_paid is None else self.order.total - self.total_when_paid

    def doubt_is_history(self, first_start, ignoring_last=0):
        """Whether its status and the doubt on its payments have both stood unchanged since before the first start."""
        timeline = self.timeline[: len(self.timeline) - ignoring_last]
        before = [entry for entry in timeline if entry[0] <= first_start]
        facts = {(state.status, truths) for _, state, truths in timeline[max(0, len(before) - 1) :]}
        return bool(before) and len(facts) == 1 and any(map(contested, timeline[-1][2]))

    def captures(self):
        """When money came."""
        sums = [(at, sum(t.captured for t in truths)) for at, _, truths in self.timeline]
        return [at for (_, before), (at, after) in pairwise(sums) if after > before]

    @property
    def parcel_left(self):
        return ("order.paid", None) in self.delivered

    def forget_what_the_sidecar_knew(self, guard):
        """After a restore, it may have to ask about what it had settled."""
        self.healthy &= self.quiet
        self.edit_provable &= guard
        self.deleted_after_seen, self.lifted_our_hold = ZERO, False
        self.applied.clear()
