"""The balance of a purchase: what is owed, what came, and what went back. There is no other definition of "paid"."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import accumulate, combinations

from msgspec import Struct
from msgspec.structs import replace

from sidecar.rules.facts import Facts, Line
from sidecar.rules.matching import CLOCK_SLACK
from sidecar.rules.money import ZERO, show, show_sum, shows_as, total
from sidecar.rules.order import ACTION_META, OFFLINE_METHODS, Order
from sidecar.rules.payment import Dispute, Payment, State
from sidecar.rules.refunds import Pairing, pair
from sidecar.wording import Text, listing, say, sentences

AGREES = say("The order and the gateway agree.")
_MOST_PARTS = 10  # bounds the search for payments that together make the total
_CHECKOUT = 60  # nobody edits an order in the minute between its placing and its completion

Group = tuple[Payment, ...]


class Balance(Struct, frozen=True):
    lines: tuple[Line, ...]  # one per currency, the order's first
    kept: Group  # the captured payments that pay for the order
    surplus: Group  # the other captured ones
    promised: Group  # authorised, or under way
    exact: bool  # the kept payments were made for the order's total
    covered: bool  # they were right when the order was completed, or a person accepted them
    rest_is_coming: bool  # with the promised payments they make the total
    refunds: Pairing

    @property
    def line(self) -> Line:
        return self.lines[0]

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(payment.key for payment in self.kept)

    @property
    def net(self) -> Decimal:
        """What the shop still has of the kept payments."""
        return total(payment.net_amount for payment in self.kept)

    @property
    def other_currency(self) -> bool:
        return any(payment.currency != self.line.currency for payment in self.kept)

    @property
    def difference(self) -> Decimal:
        """The kept money less what the store counts on. Below zero, it is short."""
        surplus = total(p.net_amount for p in self.surplus if p.currency == self.line.currency)
        return self.line.difference - surplus

    @property
    def settled(self) -> bool:
        return not (self.difference or self.other_currency)

    @property
    def untouched(self) -> bool:
        return all(payment.net_amount == payment.amount for payment in self.kept)

    def is_unrecorded_loss(self, payment: Payment, dispute: Dispute) -> bool:
        """Whether the store still counts on money that this dispute took."""
        missing = payment.currency != self.line.currency or self.refunds.is_unbooked(dispute.id)
        made_good = self.net and self.difference >= self.refunds.repaid and not self.other_currency
        return dispute.state == "lost" and missing and not made_good

    @property
    def disputed(self) -> bool:
        return any(d.state == "open" or self.is_unrecorded_loss(p, d) for p in self.kept for d in p.disputes)

    @property
    def in_review(self) -> bool:
        return any(payment.review == "open" for payment in self.kept)

    @property
    def stands(self) -> bool:
        """There is money, and nothing puts it in doubt."""
        return self.net > 0 and not (self.disputed or self.in_review)

    @property
    def changed_at(self) -> float:
        return max(payment.changed_at for payment in self.kept)

    @property
    def label(self) -> Text:
        return listing(payment.label for payment in self.kept)

    @property
    def shown(self) -> Text:
        return show_sum((payment.net_amount, payment.currency) for payment in self.kept)

    @property
    def net_label(self) -> Text:
        if self.untouched:
            return self.label
        return say("{payment}, of which {amount} is left", payment=self.label, amount=self.shown)

    @property
    def sentence(self) -> Text:
        line, difference = self.line, self.line.difference
        returning = total(o.part.amount for o in self.refunds.unbooked if o.part.state == "pending")
        if twice := total(payment.repaid_twice for payment in self.kept if payment.currency == line.currency):
            return say("{amount} was both refunded and lost in a dispute.", amount=show(twice, line.currency))
        disputed = (show(other.disputed, other.currency) for other in self.lines if other.disputed)
        said = [say("{amount} is disputed.", amount=amount) for amount in disputed]
        if returning:
            said.append(say("A refund of {amount} is under way.", amount=show(returning, line.currency)))
            difference = min(difference + returning, max(difference, ZERO))
        return sentences(*said, self._what_differs(difference)) or AGREES

    def _what_differs(self, difference: Decimal) -> str:
        line, gap = self.line, show(abs(difference), self.line.currency)
        if held := [(other.net, other.currency) for other in self.lines[1:] if other.difference]:
            return say(
                "The gateway holds {amount}, and the order is in {currency}.",
                amount=show_sum(held),
                currency=line.currency,
            )
        if difference < 0 and line.promised:
            coming = show(line.promised, line.currency)
            return say("{amount} not collected, and {coming} is on its way.", amount=gap, coming=coming)
        if difference < 0:
            return say("{amount} not collected.", amount=gap)
        return say("The gateway holds {amount} more than the order counts on.", amount=gap) if difference else ""


def money_in(currency: str, payments: Sequence[Payment]) -> Line:
    """The gateways' side of a line."""
    captured = [p for p in payments if p.currency == currency and p.state is State.CAPTURED]
    return Line(
        currency,
        promised=total(p.amount for p in payments if p.currency == currency and p.promised),
        captured=total(p.amount for p in captured),
        refunded=total(p.refunded for p in captured),
        disputed=total(d.amount for p in captured for d in p.disputes if d.state == "open"),
        lost=total(p.lost - p.repaid_twice for p in captured),
        captured_at=max((p.changed_at for p in captured), default=None),
    )


def balance(order: Order, facts: Facts) -> Balance:
    captured = sorted(
        (p for p in facts.payments if p.state is State.CAPTURED), key=lambda p: (p.changed_at, p.created_at, p.id)
    )
    promised = tuple(p for p in facts.payments if p.promised)
    verified = facts.memory.verified or _right_at_completion(order, captured, facts)
    kept = () if _paid_another_way(order, captured, facts) else _kept(order, captured, verified, facts)
    kept += _replacements(order, kept, captured)
    surplus = tuple(p for p in captured if p not in kept)
    exact = comes_to_total(kept, order, facts)
    refunds = pair(order, kept, surplus, facts)
    due, recorded = (
        (ZERO, ZERO) if _owes_nothing(order, kept, surplus, facts) else _owed(order, kept, refunds, facts, exact=exact)
    )
    rest_is_coming = bool(promised) and comes_to_total((*kept, *promised), order, facts)
    found = Balance(_lines(order, facts, due, recorded), kept, surplus, promised, exact, False, rest_is_coming, refunds)
    was_verified = any(payment.key in verified for payment in kept)
    if was_verified and found.other_currency and order.status != "cancelled":
        found = replace(found, lines=_with_the_exchange_accepted(found, order, facts))
    is_enough = was_verified or exact or found.settled or _has_its_share(found, order, facts)
    return replace(found, covered=bool(kept) and is_enough)


def _has_its_share(found: Balance, order: Order, facts: Facts) -> bool:
    """Of combined orders, only the lead is asked about money that is left over."""
    return bool(facts.combination and facts.combination.lead.id != order.id and found.difference > 0)


def _with_the_exchange_accepted(found: Balance, order: Order, facts: Facts) -> tuple[Line, ...]:
    """A person took these payments for the total, so each currency is due as it was paid. A later edit still counts."""
    added_since = max(ZERO, order.total - (facts.memory.paid_for or order.total))

    def as_paid(line: Line) -> Line:
        paid = [payment for payment in found.kept if payment.currency == line.currency]
        due = total(payment.amount for payment in paid) + (added_since if line is found.line else ZERO)
        # The store's records are in the order's currency, so only a person can tell whether they match.
        recorded = total(payment.amount - payment.net_amount for payment in paid) if order.refunds else ZERO
        return replace(line, due=due, recorded=recorded)

    has_gone_back = not found.untouched
    return tuple(map(as_paid, found.lines)) if has_gone_back or not order.refunds else found.lines


def _owes_nothing(order: Order, kept: Group, surplus: Group, facts: Facts) -> bool:
    """Through our gateways, that is."""
    names_a_gateway = any(meta.owns for meta in facts.plugin_meta.values())
    paid_another_way = order.paid and not kept and (bool(surplus) or not names_a_gateway)
    paid_by_parent = not kept and facts.family and facts.family.payer_of(order)
    pays_for_others = facts.combination and not facts.combination.is_one_order
    return bool(paid_another_way or paid_by_parent or (order.status == "cancelled" and not pays_for_others))


def _owed(order: Order, kept: Group, refunds: Pairing, facts: Facts, *, exact: bool) -> tuple[Decimal, Decimal]:
    """What is due, and how much of that the store has recorded as refunded."""
    paid = total(payment.amount for payment in kept)
    # A store rounds to its own decimals and a gateway to its own, and neither makes a difference.
    due = paid + _trimmed(kept, order) if exact else order.total
    recorded = due if order.refunded == order.total else refunds.recorded
    # A returned debit that a person has written off, or collected another way, is no longer due.
    ended = total(d.amount for p in kept for d in p.disputes if d.state == "lost" and d.id in facts.memory.repaid)
    due -= min(ended, max(ZERO, due - recorded - total(payment.net_amount for payment in kept)))
    if facts.attached and order.paid and order.method in OFFLINE_METHODS:
        due = min(due, paid)  # the rest came as cash or a transfer
    return due, recorded


def _lines(order: Order, facts: Facts, due: Decimal, recorded: Decimal) -> tuple[Line, ...]:
    own = [payment for payment in facts.payments if payment.key not in facts.shared]
    shared = total(p.net_amount for p in facts.payments if p not in own and p.currency == order.currency)
    others = {p.currency for p in facts.payments if p.state is State.CAPTURED or p.promised} - {order.currency}
    return (
        replace(money_in(order.currency, own), due=due, recorded=recorded, shared=shared),
        *(money_in(currency, own) for currency in sorted(others)),
    )


def comes_to_total(payments: Group, order: Order, facts: Facts) -> bool:
    if not payments or any(payment.currency != order.currency for payment in payments):
        return False
    if len(payments) == 1 and payments[0].claim.by_plugin and shows_as(payments[0].amount, order.total):
        return True  # the plugin charges the total as it is stored, and the store shows it rounded
    paid = total(p.amount for p in payments) + _trimmed(payments, order)
    # What a plugin would charge is of one order, and so says nothing of a combined purchase.
    return paid == order.total or (not facts.combination and paid == facts.plugin_meta[payments[0].gateway].due)


def _trimmed(payments: Group, order: Order) -> Decimal:
    """What staff recorded as refunded before they captured the rest of an authorisation."""
    return total(p.released for p in payments if any(record.amount == p.released for record in order.refunds))


def _groups(captured: Sequence[Payment]) -> Iterator[Group]:
    parts = captured[:_MOST_PARTS]
    return (group for size in range(len(parts)) for group in combinations(parts, size + 1))


def _right_at_completion(order: Order, captured: Sequence[Payment], facts: Facts) -> tuple[str, ...]:
    """The payments that provably made the total when the order was completed, before any edit since."""
    paid_total = order.paid_total
    captured = [payment for payment in captured if not (facts.combination and payment.key in facts.shared)]
    for group in sorted(_groups(captured), key=partial(_preference, order, ())) if order.paid_at else ():
        if any(payment.currency != order.currency for payment in group):
            continue
        if _signed_as_the_total(order, group, facts) if paid_total is None else _once_came_to(group, paid_total):
            return tuple(payment.key for payment in group)
    return ()


def _once_came_to(group: Group, paid_total: Decimal) -> bool:
    """As they were paid, or after one of their refunds. The store's clock cannot tell which refunds came first."""
    refunds = sorted((r for p in group for r in p.refunds if r.state != "failed"), key=lambda r: r.created_at)
    sums = accumulate((-refund.amount for refund in refunds), initial=total(payment.amount for payment in group))
    return any(paid == paid_total or (group[0].claim.by_plugin and shows_as(paid, paid_total)) for paid in sums)


def _signed_as_the_total(order: Order, group: Group, facts: Facts) -> bool:
    """With no journal: the plugin signed this amount as the order's total, and completed the order at once."""
    first = group[0]
    times = (first.created_at, first.changed_after or first.created_at)  # staff may go ahead of a debit
    at_once = all(abs((order.paid_at or 0) - at) <= _CHECKOUT for at in times)
    seen_to_differ = facts.cases or ACTION_META in order.meta
    signed = len(group) == 1 and first.key in facts.signed_totals
    return signed and at_once and order.changed_since_paid and not seen_to_differ


def _paid_another_way(order: Order, captured: Sequence[Payment], facts: Facts) -> bool:
    if not order.paid or facts.memory.verified or facts.attached or facts.shared or not order.method:
        return False
    if any(facts.plugin_meta[p.gateway].owns or order.transaction_id in p.ids for p in captured):
        return False
    if order.method == "cod" and not any(p.claim.by_plugin or _after_completion(p, order) for p in captured):
        return False  # it was to be paid in person, and this is the card reader
    known = any(order.transaction_id in p.ids for p in facts.payments)  # and it has brought no money, or not yet
    return order.method in OFFLINE_METHODS or bool(order.transaction_id and not known)


def _after_completion(payment: Payment, order: Order) -> bool:
    return order.paid_at is not None and payment.changed_at > order.paid_at + CLOCK_SLACK


def _replacements(order: Order, kept: Group, captured: Sequence[Payment]) -> Group:
    """Further payments that make good what the kept ones have lost, and so are no surplus."""
    found, net = [], total(payment.net_amount for payment in kept)
    gone_at = max((part.created_at for payment in kept for part in payment.parts), default=0)
    for extra in captured if kept and all(payment.currency == order.currency for payment in kept) else ():
        fits = net + extra.net_amount <= order.total - (order.refunded if net else 0)
        fits = fits or (not net and extra.created_at >= gone_at)  # the buyer may have repaid a dispute's fee too
        if extra not in kept and extra.net_amount and extra.currency == order.currency and fits:
            found.append(extra)
            net += extra.net_amount
    return tuple(found)


def _preference(order: Order, verified: Sequence[str], group: Group) -> tuple[object, ...]:
    """Of the groups that could each pay for the order, the lowest is kept."""
    return (
        any(not p.net_amount for p in group),  # of two, the one that was given back is the surplus
        -sum(p.key in verified and not p.disputed for p in group),
        total(p.refunded for p in group) > order.refunded,  # a refund with no record is more likely of the surplus
        not (order.paid and any(order.transaction_id in p.ids for p in group)),
        any(p.contested or p.net_amount < p.amount for p in group),
    )


def _is_returned_duplicate(payment: Payment, order: Order, verified: Sequence[str]) -> bool:
    """The order was paid without it, and it has gone back with no record in the store. It pays for no later edit."""
    is_extra = bool(verified) and payment.key not in verified
    return is_extra and payment.refunded >= payment.amount > order.refunded


def _kept(order: Order, captured: Sequence[Payment], verified: Sequence[str], facts: Facts) -> Group:
    captured = [payment for payment in captured if not _is_returned_duplicate(payment, order, verified)] or captured
    if exact := [group for group in _groups(captured) if comes_to_total(group, order, facts)]:
        return min(exact, key=partial(_preference, order, verified))
    if not (kept := [p for p in captured if p.key in verified]):
        return tuple(p for p in captured if p.net_amount) or tuple(captured)
    for extra in captured:  # what was paid towards a later edit
        fits = extra.currency == order.currency and total(p.amount for p in (*kept, extra)) <= order.total
        if fits and extra not in kept:
            kept.append(extra)
    return tuple(kept)
