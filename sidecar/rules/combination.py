"""Orders and payments that a person has said are one purchase. They share one balance, and nothing else."""

from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from sidecar.rules.money import ZERO, total
from sidecar.rules.order import Order, is_custom
from sidecar.rules.payment import Payment, State

CALLED_OFF = ("cancelled", "trash")


def earned(order: Order) -> Decimal:
    """What a completed order keeps of the shared money, also once staff have tidied it away."""
    status = order.trashed_from if order.status == "trash" else order.status
    is_done = status == "completed" or (order.paid_at and is_custom(status) if status else order.completed_at)
    return max(ZERO, order.total - order.refunded) if is_done else ZERO


class Deleted(Struct, frozen=True):
    """An order of the purchase that the store no longer has."""

    payments: tuple[Payment, ...]
    earned: Decimal  # when it was last seen


class Part(Struct, frozen=True):
    order: Order
    payments: tuple[Payment, ...]
    ships: bool = True  # it has a parcel of its own

    @property
    def stands(self) -> bool:
        return self.order.status not in CALLED_OFF

    @property
    def has_money(self) -> bool:
        return any(payment.at_stake for payment in self.payments)


class Combination(Struct, frozen=True):
    parts: tuple[Part, ...]  # the oldest first
    credit: Decimal = ZERO  # paid for earlier, and since taken off the total so that only the rest was asked for
    deleted: tuple[Deleted, ...] = ()

    @property
    def is_one_order(self) -> bool:
        """Only its payments were combined."""
        return len(self.parts) == 1 and not self.deleted

    @property
    def standing(self) -> list[Part]:
        """An order's own payments stay one purchase even if it is called off."""
        return [part for part in self.parts if part.stands or self.is_one_order]

    @property
    def lead(self) -> Order:
        """The one order that reports the shared difference, so that nobody counts or refunds it twice."""
        with_money = [part for part in self.parts if part.has_money]
        return (self.standing or with_money or self.parts)[-1].order

    @property
    def tidied_away(self) -> Decimal:
        """What was earned by the orders that are in the trash, or deleted."""
        trashed = total(earned(part.order) for part in self.parts if part not in self.standing)
        return trashed + total(part.earned for part in self.deleted)

    def part_of(self, order: Order) -> Part:
        return next(part for part in self.parts if part.order.id == order.id)

    def others(self, order: Order) -> list[Part]:
        return [part for part in self.parts if part.order.id != order.id]

    def shared_with(self, order: Order) -> tuple[Payment, ...]:
        """The other orders' payments that have brought money or promise it."""
        theirs = [payment for part in self.others(order) for payment in part.payments]
        theirs += [payment for part in self.deleted for payment in part.payments]
        return tuple(payment for payment in theirs if payment.promised or payment.state is State.CAPTURED)

    def as_one(self, order: Order) -> Order:
        """The order with the total and the refund records of the whole purchase."""
        orders = [part.order for part in self.standing]
        refunds = tuple(record for each in orders for record in each.refunds)
        due = total(each.total for each in orders) + self.tidied_away + self.credit
        return replace(order, total=due, refunds=refunds)

    def answers_for(self, order: Order, payment_key: str) -> bool:
        """Each payment's cases are raised once: on its own order, or on the lead if that was called off."""
        owners = (part for part in self.standing if any(payment.key == payment_key for payment in part.payments))
        return order.id == next((part.order for part in owners), self.lead).id


def in_force(combination: Combination, order: Order) -> Combination | None:
    """None if this order has nothing to do with the others' money any more."""
    own = combination.part_of(order)
    is_needed = combination.standing or combination.tidied_away
    one_currency = all(part.order.currency == order.currency for part in combination.parts)
    return combination if is_needed and (own.stands or own.has_money) and one_currency else None
