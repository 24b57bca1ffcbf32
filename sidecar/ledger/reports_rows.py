"""The rows that reports give."""

from datetime import datetime
from decimal import Decimal

from msgspec import Struct


class CaseRow(Struct, frozen=True):
    id: int
    kind: str
    state: str
    order_ref: int | None
    order_id: int | None
    order_number: str | None
    payment: str
    text: str
    advice: str
    facts: str
    amount: Decimal | None
    difference: Decimal | None  # by how much a wrong amount is over, or below zero short
    currency: str
    deadline: datetime | None
    choice: str
    note: str  # the latest
    outcome: str
    opened_at: datetime
    closed_at: datetime | None


class OrderRow(Struct, frozen=True):
    ref: int
    id: int
    number: str
    status: str
    total: Decimal
    currency: str
    placed_at: datetime | None
    paid_at: datetime | None
    gone: bool
    missing: Decimal | None
    reason: str
    looked_at: datetime


class PaymentRow(Struct, frozen=True):
    gateway: str
    id: str
    verdict: str
    reason: str
    state: str
    amount: Decimal
    currency: str
    changed_at: datetime


class EventRow(Struct, frozen=True):
    gateway: str
    id: str
    type: str
    mode: str
    account: str
    deliveries: int
    ignored: str | None
    received_at: datetime


class WorkRow(Struct, frozen=True):
    queue: str
    ref: str
    order_ref: int | None
    order_number: str | None
    due_at: datetime | None
    attempts: int
    error: str | None
    leased: bool


class FailureRow(Struct, frozen=True):
    """A check, a change, a note, an alert or a delivery whose last try failed."""

    channel: str  # an action's, or "check"
    kind: str  # an action's, or the queue of a check
    ref: str
    order_ref: int | None
    order_number: str | None
    amount: Decimal | None
    currency: str | None
    due_at: datetime
    attempts: int
    error: str
    since: datetime


class ActionRow(Struct, frozen=True):
    id: int
    channel: str
    kind: str
    state: str
    order_ref: int | None
    order_id: int | None
    order_number: str | None
    amount: Decimal | None
    currency: str | None
    due_at: datetime | None
    attempts: int
    error: str | None
    created_at: datetime


class HistoryRow(Struct, frozen=True):
    at: datetime
    happened_at: datetime | None
    kind: str
    text: str
    order_ref: int | None
    order_id: int | None
    order_number: str | None
    action: str | None
    amount: Decimal | None
    currency: str | None
    payment: str | None
