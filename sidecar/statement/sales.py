"""A period's sales and refunds as WooCommerce counts them, beside what the gateways took and gave back."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from msgspec import Struct

from sidecar.gateways.movements import Period
from sidecar.rules import times
from sidecar.rules.family import Family, Member
from sidecar.rules.money import ZERO, total
from sidecar.rules.order import UNPLACED, Order
from sidecar.rules.payment import Payment, State

OTHER_WAYS = "other"  # in place of a gateway: cash on delivery, bank transfer, a gateway that is not ours
_NOT_COUNTED = UNPLACED | {"pending", "failed", "cancelled"}  # as in WooCommerce's Analytics, by default


class Money(Struct, frozen=True):
    """A movement of one of the shop's payments, in the currency that the buyer paid."""

    purchase: int
    order_id: int
    gateway: str
    payment: str
    kind: str
    amount: Decimal
    currency: str


class Booked(Struct, frozen=True):
    """An order in the store's books."""

    order: Order
    gateway: str  # whose payment method it has, or OTHER_WAYS
    refunded: Decimal  # in the period


class Sides(Struct):
    """Of one gateway and currency: a whole period, or one order. Refunds are negative."""

    gateway: str
    currency: str
    gateway_sales: Decimal = ZERO
    store_sales: Decimal = ZERO
    gateway_refunds: Decimal = ZERO
    store_refunds: Decimal = ZERO

    @property
    def agree(self) -> bool:
        return (self.gateway_sales, self.gateway_refunds) == (self.store_sales, self.store_refunds)

    def add(self, other: "Sides") -> None:
        self.gateway_sales += other.gateway_sales
        self.store_sales += other.store_sales
        self.gateway_refunds += other.gateway_refunds
        self.store_refunds += other.store_refunds

    def take(self, money: Money) -> None:
        self.gateway_sales += money.amount if money.kind == "payment" else 0
        self.gateway_refunds += money.amount if money.kind == "refund" else 0


class Difference(Sides, kw_only=True):
    order_id: int | None = None
    order_number: str | None = None
    payment: str | None = None
    reason: str = ""


def purchase_of(order: Order) -> int:
    return order.parent_id if order.parent_id and not order.renewal else order.id


def is_sale(order: Order, period: Period) -> bool:
    return order.status not in _NOT_COUNTED and period.since <= (order.paid_at or 0) < period.until


def compare(
    booked: Sequence[Booked], moved: Sequence[Money], period: Period, titles: Mapping[str, str]
) -> list[Difference]:
    """One purchase, with a line for each gateway and currency. Lines that agree are given too, with no reason."""
    lines: dict[tuple[str, str], Difference] = {}

    def line(gateway: str, currency: str) -> Difference:
        return lines.setdefault((gateway, currency), Difference(gateway, currency))

    for money in moved:
        found = line(money.gateway, money.currency)
        found.take(money)
        found.payment = found.payment or money.payment
    payers = [money.gateway for money in moved]
    for entry, sold, refunded in _once(booked, moved, period):
        # A card reader or a second try can pay an order that still names another way to pay.
        found = line(entry.gateway if entry.gateway in payers or not payers else payers[0], entry.order.currency)
        found.store_sales += sold
        found.store_refunds -= refunded
    paid = {money.order_id for money in moved}
    order = min((entry.order for entry in booked), key=lambda order: (order.id not in paid, order.id), default=None)
    for found in lines.values():
        found.order_id, found.order_number = (order.id, order.number) if order else (None, None)
        if not found.agree and found.gateway != OTHER_WAYS:
            found.reason = _reason(found, order, moved, period, titles[found.gateway])
    return list(lines.values())


def _once(booked: Sequence[Booked], moved: Sequence[Money], period: Period) -> list[tuple[Booked, Decimal, Decimal]]:
    """Each order's sale and refunds, without what a marketplace's or a deposit's child orders repeat of the parent."""
    counted = [entry for entry in booked if entry.order.status not in _NOT_COUNTED]
    parent = next((entry for entry in counted if purchase_of(entry.order) == entry.order.id), None)
    children = [entry for entry in counted if entry is not parent]
    repeats: set[int] = set()
    if parent and children and is_sale(parent.order, period):
        family = Family(_member(parent, moved), tuple(_member(child, moved) for child in children))
        repeats = {member.order.id for member in (*family.sub_orders, *family.instalments)}
    copied = parent and parent.refunded == total(child.refunded for child in children)
    return [
        (
            entry,
            entry.order.total if is_sale(entry.order, period) and entry.order.id not in repeats else ZERO,
            ZERO if copied and entry is not parent else entry.refunded,
        )
        for entry in counted
    ]


def _member(entry: Booked, moved: Sequence[Money]) -> Member:
    own = (money for money in moved if money.order_id == entry.order.id and money.kind == "payment")
    payments = tuple(Payment(m.gateway, "", m.payment, State.CAPTURED, True, m.currency, m.amount, 0, 0) for m in own)
    return Member(entry.order, payments, entry.gateway != OTHER_WAYS)


def _reason(line: Sides, order: Order | None, moved: Sequence[Money], period: Period, title: str) -> str:
    if order is None:
        return "No order in the store has this payment."
    if order.status in _NOT_COUNTED:
        return f"WooCommerce does not count the order, since its status is {order.status}."
    if any(money.currency != order.currency for money in moved):
        return f"The order is in {order.currency}, and was paid in another currency."
    said = []
    if line.gateway_sales != line.store_sales:
        said.append(_why_sales_differ(line, order, period, title))
    came_back = any(money.kind == "refund" and money.amount > 0 for money in moved)
    if line.gateway_refunds > line.store_refunds and came_back:
        said.append(f"A refund failed, and its money came back to {title}.")
    elif line.gateway_refunds < line.store_refunds:
        said.append(f"In this period, {title} refunded more than WooCommerce records.")
    elif line.gateway_refunds > line.store_refunds:
        disputed = total(money.amount for money in moved if money.kind == "dispute") < 0
        said.append(f"In this period, WooCommerce records more as refunded than {title} does.")
        said += ["A dispute took money from it too."] if disputed else []
    return " ".join(said)


def _why_sales_differ(line: Sides, order: Order, period: Period, title: str) -> str:
    if not line.gateway_sales:
        return f"{title} took no money for it in this period."
    if order.paid_at is None:
        return f"WooCommerce has no paid date for the order, whose status is {order.status}."
    if not line.store_sales and not is_sale(order, period):
        return f"WooCommerce counts the sale on {times.day(order.paid_at, period.zone)}."
    return f"{title} took {'more' if line.gateway_sales > line.store_sales else 'less'} than its total in this period."
