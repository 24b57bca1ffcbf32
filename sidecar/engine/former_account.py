"""Orders whose money is in a gateway account that the shop has left.

That account cannot be read any more, so nothing is decided about them. They stay quiet, unless one is unfinished.
"""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from sidecar.cases.writes import GaveUp
from sidecar.engine import writer
from sidecar.fulfilment import questions
from sidecar.ledger import deliveries, history, notes, orders, outbox
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.ledger.services import Move
from sidecar.rules.facts import Decision, Facts
from sidecar.rules.payment import Payment, has_money
from sidecar.rules.problem import Problem
from sidecar.wording import say, sentences

_REASON = say("Its payment is in a gateway account that the shop has left, so this order is no longer checked.")
_ENDED = ("completed", "cancelled", "refunded", "failed", "trash")
_BY_HAND = say("Look the payment up in that account, see to the order by hand, and dismiss this.")


class FormerAccounts(Struct, frozen=True):
    moves: Mapping[str, Move]  # by gateway

    def hold(self, payment: Payment) -> bool:
        """Whatever was last read before the move was read there."""
        return payment.gateway in self.moves and payment.read_at < self.moves[payment.gateway].at

    def have_the_money(self, facts: Facts) -> bool:
        order = facts.order
        there = [payment for payment in facts.payments if self.hold(payment)]
        here = [payment for payment in facts.payments if not self.hold(payment)]
        if not self.moves:
            return False
        if here:
            # An attempt that left nothing here must not let the order ship on the last reading there.
            matters_here = any(payment.at_stake or payment.promised or payment.contested for payment in here)
            return any(payment.at_stake or payment.promised for payment in there) and not matters_here
        # A decline there does not explain an order that has been marked paid since.
        if there and (not (order and order.paid) or has_money(there) or _is_on_its_way(facts)):
            return True
        return self._was_paid_before_the_move(facts)

    def _was_paid_before_the_move(self, facts: Facts) -> bool:
        owners = (name for name, meta in facts.plugin_meta.items() if meta.owns and name in self.moves)
        paid_at = facts.order.paid_at if facts.order else None
        return paid_at is not None and any(paid_at <= self.moves[name].seen_until for name in owners)


def _is_on_its_way(facts: Facts) -> bool:
    return any(payment.promised for payment in facts.payments)


def leave_alone(db: Database, entry: Entry, facts: Facts, decision: Decision, now: float, *, ships: bool) -> None:
    """`decision` rests on the last readings. It shows only whether something was left to do."""
    if entry.reason != _REASON:
        history.add(db, entry.ref, now, "decision", _REASON)
    orders.update(db, entry.ref, facts.order, now)
    orders.remember(db, entry.ref, entry.remembered, _REASON)
    waiting = [d for d in deliveries.of_order(db, entry.ref) if d.state in deliveries.ACTIVE and not d.token]
    for delivery in waiting:
        questions.give_up(db, delivery, sentences(_REASON, _BY_HAND), now)
    writer.queue(db, entry, outbox.writes_of(db, entry.ref), None, now)
    is_open = bool(facts.order and facts.order.status not in _ENDED)
    unfinished = decision.action or (is_open and _is_on_its_way(facts)) or (ships and not waiting)
    problem = GaveUp.problem(sentences(say("This order is not finished."), _REASON), advice=_BY_HAND)
    ask(db, entry, [problem] if unfinished else [], now)


def ask(db: Database, entry: Entry, problems: Sequence[Problem], now: float) -> None:
    """Under a subject of its own: the order's other cases stay, since nothing can show that they are over."""
    notes.with_cases(
        db, f"former:{entry.ref}", problems, now, entry.ref, ending=lambda _: say("Nothing waits any more.")
    )
