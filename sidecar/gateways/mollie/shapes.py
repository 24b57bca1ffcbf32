"""The parts of Mollie's objects that are used. The rest, with all that names a buyer, is dropped while decoding."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Generic, TypeVar

from msgspec import Meta, Struct, field

Id = Annotated[str, Meta(pattern=r"\A[a-z-]{2,12}_[A-Za-z0-9._-]{1,100}\Z")]
Word = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9*._-]{1,64}\Z")]
Time = Annotated[datetime, Meta(tz=True)]
Item = TypeVar("Item")


class Shape(Struct, frozen=True, rename="camel"):
    """Mollie writes its names in camel case."""


class Money(Shape, frozen=True):
    currency: Annotated[str, Meta(pattern=r"\A[A-Z]{3}\Z")]
    value: Annotated[str, Meta(pattern=r"\A-?[0-9]{1,15}(\.[0-9]{1,10})?\Z")]


def amount(money: Money | None) -> Decimal:
    """Mollie leaves out an amount that is zero."""
    return Decimal(money.value if money else 0)


class Link(Shape, frozen=True):
    href: str


class Links(Shape, frozen=True):
    next: Link | None = None
    refunds: Link | None = None
    chargebacks: Link | None = None


class Page(Shape, Generic[Item], frozen=True):
    links: Links = field(name="_links")
    embedded: dict[str, list[Item]] = field(name="_embedded", default_factory=dict)

    @property
    def items(self) -> list[Item]:
        return next(iter(self.embedded.values()), [])


class Dated(Shape, frozen=True):
    id: Id
    created_at: Time

    @property
    def created(self) -> float:
        return self.created_at.timestamp()


class RefundRow(Dated, frozen=True):
    payment_id: Id
    amount: Money
    status: Word


class BankReason(Shape, frozen=True):
    code: str | None = None


class ChargebackRow(Dated, frozen=True):
    payment_id: Id
    amount: Money
    reversed_at: Time | None = None
    reason: BankReason | None = None  # only for a SEPA direct debit


class Parts(Shape, frozen=True):
    refunds: tuple[RefundRow, ...] = ()
    chargebacks: tuple[ChargebackRow, ...] = ()


class PaymentRow(Dated, frozen=True):
    mode: Word
    status: Word
    amount: Money
    profile_id: Id
    method: Word | None = None
    order_id: Id | None = None
    metadata: Any = None
    redirect_url: str | None = None
    webhook_url: str | None = None  # holds the plugin's secret, so only its site is ever taken from it
    capture_mode: Word | None = None
    sequence_type: Word | None = None
    amount_captured: Money | None = None
    amount_refunded: Money | None = None
    amount_charged_back: Money | None = None
    authorized_at: Time | None = None
    paid_at: Time | None = None
    canceled_at: Time | None = None
    expired_at: Time | None = None
    failed_at: Time | None = None
    expires_at: Time | None = None
    capture_before: Time | None = None
    embedded: Parts | None = field(name="_embedded", default=None)
    links: Links = field(name="_links", default=Links())

    @property
    def changed(self) -> float:
        """When it reached its status."""
        steps = (self.authorized_at, self.paid_at, self.canceled_at, self.expired_at, self.failed_at)
        return max(step.timestamp() for step in (self.created_at, *steps) if step)

    @property
    def has_refunds(self) -> bool:
        return bool(self.links.refunds or amount(self.amount_refunded))

    @property
    def has_chargebacks(self) -> bool:
        return bool(self.links.chargebacks or amount(self.amount_charged_back))


class Attempts(Shape, frozen=True):
    payments: tuple[PaymentRow, ...] = ()


class OrderRow(Shape, frozen=True):
    """An order of Mollie's Orders API, which has a payment for each attempt."""

    embedded: Attempts = field(name="_embedded", default=Attempts())


class Profile(Shape, frozen=True):
    id: Id


class Webhook(Shape, frozen=True):
    id: Id
    url: str
    name: str
    status: Word
    event_types: tuple[Word, ...]
    webhook_secret: str = ""  # only in the answer to its creation


class BalanceRow(Shape, frozen=True):
    id: Id
    available_amount: Money
    pending_amount: Money

    @property
    def held(self) -> Decimal:
        return amount(self.available_amount) + amount(self.pending_amount)


class Deductions(Shape, frozen=True):
    fees: Money | None = None
    commissions: Money | None = None


class Context(Shape, frozen=True):
    payment_id: Id | None = None
    capture_id: Id | None = None
    refund_id: Id | None = None
    chargeback_id: Id | None = None
    settlement_id: Id | None = None


class Transaction(Dated, frozen=True):
    """A change of a balance."""

    type: Word
    initial_amount: Money
    result_amount: Money
    deductions: Money | None = None
    deduction_details: Deductions | None = None
    context: Context | None = None

    @property
    def about(self) -> Context:
        return self.context or Context()


class Settlement(Shape, frozen=True):
    id: Id
    status: Word
    amount: Money
    balance_id: Id
    created_at: Time | None = None
