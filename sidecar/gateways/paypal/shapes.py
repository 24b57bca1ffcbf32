"""The parts of PayPal's objects that the sidecar reads. Decoding drops the rest, and the buyer's details with it."""

from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any

from msgspec import Meta, Raw, Struct, ValidationError, json

Id = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{1,255}\Z")]
Word = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_.-]{0,255}\Z")]
Time = Annotated[datetime, Meta(tz=True)]


class Money(Struct, frozen=True):
    currency_code: Annotated[str, Meta(pattern=r"\A[A-Z]{3}\Z")]
    value: Annotated[str, Meta(pattern=r"\A-?(\d{1,20}|\d{0,20}\.\d{1,10})\Z")]

    @property
    def amount(self) -> Decimal:
        """Without its sign: a reversal's amount is negative."""
        return abs(Decimal(self.value))


class Link(Struct, frozen=True):
    href: str
    rel: str


class Linked(Struct, frozen=True, kw_only=True):
    links: tuple[Link, ...] = ()

    def href(self, rel: str) -> str:
        return next((link.href for link in self.links if link.rel == rel), "")


class _RelatedIds(Struct, frozen=True):
    order_id: Id | None = None


class _Supplement(Struct, frozen=True):
    related_ids: _RelatedIds = _RelatedIds()


class Related(Linked, frozen=True, kw_only=True):
    supplementary_data: _Supplement = _Supplement()

    @property
    def parent(self) -> str:
        """The checkout that it belongs to, or else the next thing up: a refund names only its capture."""
        return self.supplementary_data.related_ids.order_id or self.href("up").rpartition("/")[2]


class _Reason(Struct, frozen=True):
    reason: Word = ""


class _Breakdown(Struct, frozen=True):
    paypal_fee: Money | None = None
    net_amount: Money | None = None


class Movement(Related, frozen=True, kw_only=True):
    """An authorisation, a capture or a refund."""

    id: Id
    status: Word
    amount: Money
    create_time: Time
    update_time: Time | None = None
    expiration_time: Time | None = None
    status_details: _Reason = _Reason()
    seller_receivable_breakdown: _Breakdown = _Breakdown()
    custom_id: str = ""
    invoice_id: str = ""

    @property
    def created_at(self) -> float:
        return self.create_time.timestamp()

    @property
    def updated_at(self) -> float:
        return (self.update_time or self.create_time).timestamp()


class Movements(Struct, frozen=True):
    authorizations: tuple[Movement, ...] = ()
    captures: tuple[Movement, ...] = ()
    refunds: tuple[Movement, ...] = ()


class Unit(Struct, frozen=True):
    amount: Money
    custom_id: str = ""
    invoice_id: str = ""
    payments: Movements = Movements()


class _Present(Struct, frozen=True):
    """An object whose contents are not read. Only its presence matters."""


class _Attributes(Struct, frozen=True):
    vault: _Present | None = None


class _Source(Struct, frozen=True):
    attributes: _Attributes = _Attributes()


class Checkout(Struct, frozen=True):
    """What PayPal calls an order. Here that word is the shop's."""

    id: Id
    status: Word
    purchase_units: Annotated[tuple[Unit, ...], Meta(min_length=1)]
    intent: Word = ""
    create_time: Time | None = None
    payment_source: dict[Word, _Source] = {}

    @property
    def movements(self) -> Movements:
        parts = [unit.payments for unit in self.purchase_units]
        return Movements(*(tuple(m for p in parts for m in getattr(p, kind)) for kind in Movements.__struct_fields__))


class Disputed(Struct, frozen=True):
    seller_transaction_id: Id | None = None


class _Outcome(Struct, frozen=True):
    outcome_code: Word = ""
    amount_refunded: Money | None = None


class MoneyMovement(Struct, frozen=True):
    affected_party: Word = ""
    type: Word = ""
    reason: Word = ""
    amount: Money | None = None


class DisputeRecord(Struct, frozen=True):
    dispute_id: Id
    create_time: Time
    update_time: Time
    status: Word
    dispute_amount: Money | None = None
    disputed_transactions: tuple[Disputed, ...] = ()
    dispute_outcome: _Outcome = _Outcome()
    seller_response_due_date: Time | None = None
    reason: Word = ""
    dispute_life_cycle_stage: Word = ""
    dispute_channel: Word = ""
    money_movements: tuple[MoneyMovement, ...] = ()

    @property
    def captures(self) -> list[str]:
        return [ref for item in self.disputed_transactions if (ref := item.seller_transaction_id)]


class _DisputeSummary(Struct, frozen=True):
    dispute_id: Id
    update_time: Time
    status: Word


class DisputeList(Linked, frozen=True, kw_only=True):
    items: tuple[_DisputeSummary, ...] = ()


class Transaction(Struct, frozen=True):
    transaction_event_code: Word
    transaction_initiation_date: Time
    transaction_id: str = ""
    transaction_status: Word = ""
    transaction_amount: Money | None = None
    paypal_reference_id: str = ""
    paypal_reference_id_type: Word = ""
    transaction_updated_date: Time | None = None
    fee_amount: Money | None = None
    custom_field: str = ""
    invoice_id: str = ""


class BadRow(Struct, frozen=True):
    """The ids in a row of the report that cannot be decoded as a Transaction."""

    transaction_id: Any = ""
    paypal_reference_id: Any = ""


class _Row(Struct, frozen=True):
    transaction_info: Raw = Raw(b"{}")

    def decoded(self) -> Transaction | BadRow:
        with suppress(ValidationError):
            return json.decode(self.transaction_info, type=Transaction)
        return json.decode(self.transaction_info, type=BadRow | None) or BadRow()


class Report(Struct, frozen=True):
    transaction_details: tuple[_Row, ...] = ()
    total_pages: int = 1
    last_refreshed_datetime: Time | None = None

    @property
    def rows(self) -> list[Transaction | BadRow]:
        return [detail.decoded() for detail in self.transaction_details]

    def reached(self, default: float) -> float:
        return self.last_refreshed_datetime.timestamp() if self.last_refreshed_datetime else default


class _Balance(Struct, frozen=True):
    available_balance: Money | None = None


class Balances(Struct, frozen=True):
    account_id: Word = ""
    balances: tuple[_Balance, ...] = ()
    as_of_time: Time | None = None


class EventType(Struct, frozen=True):
    name: str


class Webhook(Struct, frozen=True):
    id: Id
    url: str
    event_types: tuple[EventType, ...] = ()


class WebhookList(Struct, frozen=True):
    webhooks: tuple[Webhook, ...] = ()
