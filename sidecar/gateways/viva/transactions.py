"""Viva's transactions. A sale, a capture and a refund are each one of their own, tied together by ParentId."""

import re
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Struct

from sidecar.rules.methods import Method

VIVA_TIME = ZoneInfo("Europe/Athens")
Kind = Literal["sale", "authorisation", "capture", "refund", "chargeback", "other", "unreadable"]

_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")

# Values of TransactionTypeId. Status F says only that a transaction ended well, whatever its type.
_AUTHORISATIONS = frozenset({1, 80})
_CAPTURES = frozenset({0, 81})
_CHARGEBACKS = frozenset({13, 46, 83, 90})
_IN_INSTALMENTS = 6  # for the whole amount; each instalment is then a sale with this one as its parent
_UNREADABLE = -1  # not one of Viva's: `decode` gives it to a row that it cannot read
_VOUCHERS = frozenset({15, 16, 32, 56, 68})  # paid later, at a bank, a counter or the door
_SALES = _VOUCHERS | {5, 6, 9, 20, 23, 25, 27, 29, 34, 36, 38, 40, 42, 44, 48, 50, 52, 54, 58, 60, 62, 64, 66}
_SALES |= {70, 72, 74, 76, 78, 88}
_METHODS = {44: Method.SEPA_DEBIT, 48: Method.WALLET, 15: Method.BANK_TRANSFER, 32: Method.VOUCHER}
_METHODS |= dict.fromkeys((0, 1, 5, 6), Method.CARD)
_METHODS |= dict.fromkeys((9, 20, 40, 58), Method.WALLET)
_METHODS |= dict.fromkeys((23, 25, 27, 29, 34, 36, 38, 50, 60, 62), Method.ONLINE_BANKING)
_METHODS |= dict.fromkeys((52, 66), Method.PAY_LATER)


def transaction_id(text: str | None) -> str:
    """The id in lower case, or "" if the text is none. Nothing else ever goes into a request's path."""
    lowered = (text or "").lower()
    return lowered if _ID.fullmatch(lowered) else ""


class _Checkout(Struct, rename="pascal"):
    order_code: int | None = None


class _Type(Struct, rename="pascal"):
    transaction_type_id: int


class _CreditCard(Struct, rename="pascal"):
    number: str | None = None  # masked by Viva
    expiration_date: str | None = None


class Card(Struct, rename="pascal"):
    """Decoded only to be passed to the plugin, and never stored."""

    bank_id: str | None = None
    credit_card: _CreditCard | None = None


class Transaction(Struct, rename="pascal"):
    """Only these fields are decoded, so the buyer's details never leave the reply."""

    transaction_id: str
    transaction_type: _Type
    status_id: str
    amount: Decimal  # in major units; negative where money goes back
    ins_date: datetime
    currency_code: int | None = None
    parent_id: str | None = None
    order: _Checkout | None = None
    source_code: str | None = None
    merchant_trns: str | None = None

    def __post_init__(self) -> None:
        if self.kind != "unreadable" and not self.id:
            raise ValueError("no id")

    @property
    def order_code(self) -> int | None:
        return self.order.order_code if self.order else None

    @property
    def id(self) -> str:
        return transaction_id(self.transaction_id)

    @property
    def at(self) -> float:
        return self.ins_date.replace(tzinfo=self.ins_date.tzinfo or VIVA_TIME).timestamp()

    @property
    def kind(self) -> Kind:
        number = self.transaction_type.transaction_type_id
        if number == _UNREADABLE or not self.amount.is_finite():
            return "unreadable"
        if number in _CHARGEBACKS:
            return "chargeback"
        if self.amount < 0:
            return "refund"
        if number in _AUTHORISATIONS:
            return "authorisation"
        if number in _CAPTURES:
            return "capture" if self.parent_id else "sale"
        return "sale" if number in _SALES else "other"

    @property
    def part_of(self) -> str:
        """The transaction that this one amends. A renewal has a parent too, but is a payment of its own."""
        amends = self.kind in ("capture", "refund", "chargeback", "unreadable")
        return transaction_id(self.parent_id) if amends else ""

    def is_instalment_of(self, parent: "Transaction") -> bool:
        """A renewal can have the same parent as an instalment, but names an order of its own."""
        same_order = self.merchant_trns in (None, "", parent.merchant_trns)
        return same_order and parent.transaction_type.transaction_type_id == _IN_INSTALMENTS

    @property
    def starts_payment(self) -> bool:
        return self.kind in ("sale", "authorisation", "unreadable")

    @property
    def untouched(self) -> bool:
        """Its status tells of no capture, refund, void or dispute."""
        return self.status_id in ("F", "A", "E") and self.kind != "unreadable"

    @property
    def method(self) -> Method:
        return _METHODS.get(self.transaction_type.transaction_type_id, Method.UNKNOWN)

    @property
    def voucher(self) -> bool:
        return self.transaction_type.transaction_type_id in _VOUCHERS


def decode(row: msgspec.Raw) -> Transaction:
    """A row that cannot be read keeps its ids, so that only its own payment is held up."""
    try:
        return msgspec.json.decode(row, type=Transaction, strict=False)
    except msgspec.ValidationError:
        fields: Any = msgspec.json.decode(row)
        own, parent = (str(fields.get(n)) if isinstance(fields, dict) else "" for n in ("TransactionId", "ParentId"))
        return Transaction(own, _Type(_UNREADABLE), "", Decimal(0), datetime.fromtimestamp(0, VIVA_TIME), None, parent)
