"""A period's sales and refunds as WooCommerce counts them, beside what the gateways took and gave back."""

from collections.abc import Sequence
from decimal import Decimal

from msgspec import Struct

from sidecar.gateways.movements import Period
from sidecar.rules.family import Family, Member
from sidecar.rules.money import ZERO, shows_as, total
from sidecar.rules.order import UNPLACED, Order
from sidecar.rules.payment import Payment, State
from sidecar.wording import NOTHING, Text, say

OTHER_WAYS = "other"  # in place of a gateway: cash on delivery, bank transfer, a gateway that is not ours


class Analytics(Struct, frozen=True):
    """Which orders WooCommerce's Analytics counts, and on which day. The defaults are WooCommerce's."""

    excluded: frozenset[str] = frozenset({"pending", "failed", "cancelled"})
    date_type: str = "date_paid"

    @property
    def date_name(self) -> Text:
        names = {"date_created": say("creation date"), "date_completed": say("completion date")}
        return names.get(self.date_type) or say("paid date")

    def date_of(self, order: Order) -> float | None:
        dates = {"date_created": order.created_at, "date_completed": order.completed_at}
        return dates.get(self.date_type, order.paid_at)

    def counts(self, order: Order) -> bool:
        return order.status not in self.excluded and order.status not in UNPLACED and not is_test(order)

    def is_sale(self, order: Order, period: Period) -> bool:
        return self.counts(order) and period.since <= (self.date_of(order) or 0) < period.until


def is_test(order: Order) -> bool:
    """By the mark that Analytics itself goes by."""
    return bool(order.meta.get("_wcpay_mode") == "test")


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
    reason: Text = NOTHING


def purchase_of(order: Order) -> int:
    return order.parent_id if order.parent_id and not order.renewal else order.id


class Purchase(Struct, frozen=True):
    """An order with its child orders, and the money that moved for them in the period. Either may be empty."""

    booked: Sequence[Booked]
    moved: Sequence[Money]

    @property
    def order(self) -> Order | None:
        """The one to name: the first that money moved for, or else the first."""
        paid = {money.order_id for money in self.moved}
        orders = (entry.order for entry in self.booked)
        return min(orders, key=lambda order: (order.id not in paid, order.id), default=None)


def compare(purchase: Purchase, period: Period, analytics: Analytics) -> list[Difference]:
    """A line for each gateway and currency, also where the two sides agree. None has its reason yet."""
    lines: dict[tuple[str, str], Difference] = {}
    order, payers = purchase.order, [money.gateway for money in purchase.moved]
    order_id, number = (order.id, order.number) if order else (None, None)

    def line(gateway: str, currency: str) -> Difference:
        new = Difference(gateway, currency, order_id=order_id, order_number=number)
        return lines.setdefault((gateway, currency), new)

    for money in purchase.moved:
        found = line(money.gateway, money.currency)
        found.take(money)
        found.payment = found.payment or money.payment
    for entry, sold, refunded in _counted_once(purchase, period, analytics):
        # A card reader or a second try can pay an order that still names another way to pay.
        found = line(entry.gateway if entry.gateway in payers or not payers else payers[0], entry.order.currency)
        found.store_sales += sold
        found.store_refunds -= refunded
    return list(lines.values())


def is_rounded(line: Sides) -> bool:
    """The store gives every total with its own currency's decimals, so a yen shop's 19.99 USD reads as 20."""
    differ = bool(line.store_sales) and line.store_sales != line.gateway_sales
    return differ and shows_as(line.gateway_sales, line.store_sales)


def _counted_once(purchase: Purchase, period: Period, analytics: Analytics) -> list[tuple[Booked, Decimal, Decimal]]:
    """Each order's sale and refunds. A marketplace's or a deposit's child orders repeat those of their parent."""
    counted = [entry for entry in purchase.booked if analytics.counts(entry.order)]
    sold = {entry.order.id for entry in counted if analytics.is_sale(entry.order, period)}
    refunded = {entry.order.id: entry.refunded for entry in counted}
    if parent := next((entry for entry in counted if purchase_of(entry.order) == entry.order.id), None):
        children = [entry for entry in counted if entry is not parent]
        if children and parent.order.id in sold:
            sold -= _repeating(parent, children, purchase.moved)
        if parent.refunded == total(child.refunded for child in children):
            refunded = {parent.order.id: parent.refunded}
    return [(e, e.order.total if e.order.id in sold else ZERO, refunded.get(e.order.id, ZERO)) for e in counted]


def _repeating(parent: Booked, children: Sequence[Booked], moved: Sequence[Money]) -> set[int]:
    family = Family(_member(parent, moved), tuple(_member(child, moved) for child in children))
    return {member.order.id for member in (*family.sub_orders, *family.instalments)}


def _member(entry: Booked, moved: Sequence[Money]) -> Member:
    own = (money for money in moved if money.order_id == entry.order.id and money.kind == "payment")
    payments = tuple(Payment(m.gateway, "", m.payment, State.CAPTURED, True, m.currency, m.amount, 0, 0) for m in own)
    return Member(entry.order, payments, entry.gateway != OTHER_WAYS)
