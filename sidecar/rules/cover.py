"""Which of an order's payments are kept, and whether they come to its total."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations

from msgspec import Struct

from sidecar.rules.facts import Facts
from sidecar.rules.money import show_sum, shows_as, total
from sidecar.rules.order import OFFLINE_METHODS, Order
from sidecar.rules.payment import Payment, State

_MOST_PARTS = 10  # bounds the search for payments that together make the total


class Cover(Struct, frozen=True):
    kept: tuple[Payment, ...]
    surplus: tuple[Payment, ...]
    exact: bool  # the kept payments were captured in the order's currency, and come to its total

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(payment.key for payment in self.kept)

    @property
    def held(self) -> Decimal:
        return total(payment.net_amount for payment in self.kept)

    @property
    def contested(self) -> bool:
        return any(payment.contested for payment in self.kept)

    @property
    def stands(self) -> bool:
        return self.held > 0 and not self.contested

    @property
    def changed_at(self) -> float:
        return max(payment.changed_at for payment in self.kept)

    @property
    def label(self) -> str:
        return " and ".join(payment.label for payment in self.kept)

    @property
    def net_label(self) -> str:
        whole = all(payment.net_amount == payment.amount for payment in self.kept)
        return self.label if whole else f"{self.label}, of which {self.shown} is left"

    @property
    def shown(self) -> str:
        return show_sum((payment.net_amount, payment.currency) for payment in self.kept)


def comes_to_total(payments: Sequence[Payment], order: Order, facts: Facts) -> bool:
    if not payments or any(payment.currency != order.currency for payment in payments):
        return False
    if len(payments) == 1 and payments[0].claim.by_plugin and shows_as(payments[0].amount, order.total):
        return True  # the plugin charges the total as it is stored
    trimmed = total(p.released for p in payments if any(record.amount == p.released for record in order.refunds))
    return total(p.amount for p in payments) + trimmed in (order.total, facts.plugin_meta[payments[0].gateway].due)


def _paid_another_way(order: Order, captured: Sequence[Payment], facts: Facts) -> bool:
    if not order.paid or facts.memory.verified or not order.method:
        return False
    if any(facts.plugin_meta[p.gateway].owns or order.transaction_id in p.ids for p in captured):
        return False
    came_to_nothing = any(order.transaction_id in p.ids and not p.promised for p in facts.payments)
    return order.method in OFFLINE_METHODS or bool(order.transaction_id and not came_to_nothing)


def assess(order: Order, facts: Facts) -> Cover:
    captured = sorted(
        (p for p in facts.payments if p.state is State.CAPTURED),
        key=lambda p: (p.changed_at, p.created_at, p.id),
    )
    verified = facts.memory.verified

    def preference(group: tuple[Payment, ...]) -> tuple[object, ...]:
        return (
            any(not p.net_amount for p in group),  # of two, the one that was given back is the surplus
            -sum(p.key in verified for p in group),
            not (order.paid and any(order.transaction_id in p.ids for p in group)),
            any(p.contested or p.net_amount < p.amount for p in group),
        )

    parts = captured[:_MOST_PARTS]
    groups = (group for size in range(len(parts)) for group in combinations(parts, size + 1))
    if _paid_another_way(order, captured, facts):
        kept: list[Payment] = []
    elif exact := [group for group in groups if comes_to_total(group, order, facts)]:
        kept = list(min(exact, key=preference))
    elif kept := [p for p in captured if p.key in verified]:
        for extra in captured:
            fits = extra.currency == order.currency and total(p.amount for p in (*kept, extra)) <= order.total
            if fits and extra not in kept:
                kept.append(extra)
    else:
        kept = [p for p in captured if p.net_amount] or captured
    surplus = tuple(p for p in captured if p not in kept)
    return Cover(tuple(kept), surplus, comes_to_total(kept, order, facts))
