"""A parent order and its children. They may be one purchase: a marketplace's sub-orders, or a deposit and the rest."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

from sidecar.rules.money import total
from sidecar.rules.order import Order, RefundRecord
from sidecar.rules.payment import Payment, State

_SAME_CHECKOUT = 3600
_ROUNDING = 1  # each child rounds its own tax and share of a coupon
Role = Literal["", "instalment", "sub_order"]


class Member(Struct, frozen=True):
    order: Order
    payments: tuple[Payment, ...]
    through_gateway: bool  # its payment method is one of our gateways'
    role: Role = ""  # as it was found earlier, since an edit does not change what it is

    @property
    def captured(self) -> tuple[Payment, ...]:
        return tuple(payment for payment in self.payments if payment.state is State.CAPTURED)

    @property
    def amount(self) -> Decimal:
        return total(payment.amount for payment in self.captured)


class Family(Struct, frozen=True):
    parent: Member
    children: tuple[Member, ...]

    @property
    def instalments(self) -> tuple[Member, ...]:
        """The children, if they stand for the part of the total that the parent has not collected itself."""
        parent = self.parent.order
        rest, together = parent.total - self.parent.amount, total(child.order.total for child in self.children)
        # The order for the rest may be made only later.
        begun = (parent.status == "pending" or parent.awaits_the_rest) and any(c.captured for c in self.children)
        if rest > 0 and (together == rest or (begun and together < rest)):
            return self.children
        # A child of a plugin's own type has no goods, and its siblings stay unknown until they are paid.
        return tuple(c for c in self.children if c.role == "instalment" or (c.order.own_type and c.captured))

    @property
    def sub_orders(self) -> tuple[Member, ...]:
        """The children that only divide the parent's goods, and so have no money of their own."""
        parent, ids = self.parent.order, {"", *(ref for payment in self.parent.payments for ref in payment.ids)}
        parts = tuple(
            child
            for child in self.children
            if not child.captured
            and child.order.transaction_id in (*ids, parent.transaction_id)
            and child.order.created_at <= parent.created_at + _SAME_CHECKOUT
        )
        together = total(part.order.paid_total or part.order.total for part in parts)
        # A lone child of another sum is an upsell, which must be paid for.
        whole = max(parent.total, self.parent.amount)
        divides = together <= whole + _ROUNDING if len(parts) > 1 else together in (parent.total, whole)
        return tuple(part for part in parts if divides or part.role == "sub_order")

    def role_of(self, order: Order) -> Role:
        if any(child.order.id == order.id and child.captured for child in self.instalments):
            return "instalment"
        return "sub_order" if self.parent.captured and any(c.order.id == order.id for c in self.sub_orders) else ""

    def shared_with(self, order: Order) -> tuple[Payment, ...]:
        """The children's payments that count towards this order. An unpaid parent waits until they make its total."""
        payments = tuple(payment for child in self.instalments for payment in child.captured)
        counts = order.paid or self.parent.amount + total(payment.amount for payment in payments) >= order.total
        return payments if order.id == self.parent.order.id and counts else ()

    def records_for(self, order: Order) -> tuple[RefundRecord, ...]:
        """The children's records that may explain a refund of this order's money."""
        children = (*self.sub_orders, *(child for child in self.instalments if child.captured))
        return tuple(r for child in children for r in child.order.refunds) if order.id == self.parent.order.id else ()

    def is_instalment(self, order: Order) -> bool:
        return any(child.order.id == order.id for child in self.instalments)

    def payer_of(self, order: Order) -> Order | None:
        """The parent, if this child needs no money of its own. A parent that lacks money has its own case."""
        parent = self.parent
        answers_for_it = parent.captured or (parent.order.paid and parent.through_gateway)
        # A deposit plugin may book a child's payment on the parent.
        is_bare = any(c.order.id == order.id and c.order.own_type and not c.captured for c in self.children)
        divides = answers_for_it and (is_bare or any(child.order.id == order.id for child in self.sub_orders))
        paid_by_siblings = self.is_instalment(order) and total(c.amount for c in self.children) >= parent.order.total
        return parent.order if divides or paid_by_siblings else None
