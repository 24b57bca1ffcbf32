"""One order's life: what really happened to it, as the oracle and the trace need it."""

from decimal import Decimal
from typing import NamedTuple

PAID = ("processing", "completed")


class State(NamedTuple):
    status: str
    paid: bool
    refunded: Decimal
    transaction_id: str
    completions: int

    @classmethod
    def of(cls, order):
        refunded = order.refunded if order.refunds else 0
        return cls(order.status, order.date_paid is not None, refunded, order.transaction_id, order.completions)

    def __str__(self):
        paid = "a paid date" if self.paid else "no paid date"
        return f"{self.status}, {paid}, {self.refunded} refunded, {self.completions} completions"


class History:
    def __init__(self, clock, order, story, driver):
        self.clock, self.order, self.story, self.driver = clock, order, story, driver
        self.payments = []  # (driver, payment)
        self.trace = []
        self.state = State.of(order)
        self.timeline = [(clock(), self.state, ())]  # (since when, the order, its payments' truths)
        self.changes_by_others = 0
        self.plugin_hears = "never"  # or "in order", or "anyhow": twice, late and shuffled
        self.for_plugin = []  # (driver, event), yet to be heard
        self.healthy = True  # must end with each effect once and no case
        self.quiet = True  # if healthy, must never have had a case either
        self.authorised = False
        self.by_staff = set()  # the statuses that they set by hand
        self.recorded_by_hand = Decimal(0)
        self.refund_started = False  # money may be on its way back, though no refund has succeeded
        self.choices = set()  # made on its cases
        self.gaps_seen = []  # between the money and the order, when a person accepted it
        self.delivered = set()  # what the target carried out
        self.held_by_sidecar = False
        self.in_window = False  # with no guard, it changed between the sidecar's recheck and its write

    def say(self, text):
        self.trace.append((self.clock(), text))

    def truths(self):
        return tuple([driver.truth(payment) for driver, payment in self.payments])

    def ids(self):
        return {ref for driver, payment in self.payments for ref in driver.ids(payment)}

    def notice(self, *, ours=False, money=False):
        """Catch up with the store, and with the providers if the order has changed or `money` may have."""
        state = State.of(self.order)
        if state != self.state:
            if not ours and (self.state.status, state.status) == ("failed", "on-hold"):
                self.healthy = False  # a plugin has acted on stale news, and its emails are repeated
            self.state, money = state, True
            self.changes_by_others += not ours
            self.say(f"  order: {state}")
        if money:
            self.timeline.append((self.clock(), state, self.truths()))

    def since(self, moment):
        """Each (state, truths) that has held at some time from then on."""
        for at, state, truths in reversed(self.timeline):
            yield state, truths
            if at < moment:
                return
