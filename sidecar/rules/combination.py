"""Orders and payments that a person has said are one purchase. They share one balance, and nothing else."""

from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from sidecar.rules.money import ZERO, total
from sidecar.rules.order import Order
from sidecar.rules.payment import Payment, State

CALLED_OFF = ("cancelled", "trash")


class Part(Struct, frozen=True):
    order: Order
    payments: tuple[Payment, ...]
    ships: bool = True  # it has a parcel of its own

    @property
    def stands(self) -> bool:
        return self.order.status not in CALLED_OFF


class Combination(Struct, frozen=True):
    parts: tuple[Part, ...]  # the oldest first
    credit: Decimal = ZERO  # paid for earlier, and since taken off the total so that only the rest was asked for

    @property
    def standing(self) -> list[Part]:
        return [part for part in self.parts if part.stands]

    @property
    def lead(self) -> Order:
        """The one order that reports the shared difference, so that nobody counts or refunds it twice."""
        return self.standing[-1].order

    def part_of(self, order: Order) -> Part:
        return next(part for part in self.parts if part.order.id == order.id)

    def others(self, order: Order) -> list[Part]:
        return [part for part in self.parts if part.order.id != order.id]

    def shared_with(self, order: Order) -> tuple[Payment, ...]:
        """The other orders' payments that have brought money or promise it."""
        theirs = (payment for part in self.others(order) for payment in part.payments)
        return tuple(payment for payment in theirs if payment.promised or payment.state is State.CAPTURED)

    def as_one(self, order: Order) -> Order:
        """The order with the total and the refund records of the whole purchase."""
        orders = [part.order for part in self.standing]
        refunds = tuple(record for each in orders for record in each.refunds)
        return replace(order, total=total(each.total for each in orders) + self.credit, refunds=refunds)

    def answers_for(self, order: Order, payment_key: str) -> bool:
        """Each payment's cases are raised once: on its own order, or on the lead if that was called off."""
        owners = (part for part in self.standing if any(payment.key == payment_key for payment in part.payments))
        return order.id == next((part.order for part in owners), self.lead).id


def in_force(combination: Combination, order: Order) -> Combination | None:
    """None if this order has nothing to do with the others' money any more."""
    own = combination.part_of(order)
    has_a_stake = own.stands or any(payment.at_stake for payment in own.payments)
    one_currency = all(part.order.currency == order.currency for part in combination.parts)
    return combination if combination.standing and has_a_stake and one_currency else None
