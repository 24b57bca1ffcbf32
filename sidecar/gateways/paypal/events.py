"""PayPal's webhooks and listed events, reduced to identifiers."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec import Raw, Struct

from sidecar.gateways.paypal.shapes import Disputed, Id, Linked, Related, Time, Word
from sidecar.rules.payment import Event, State

TYPES = (
    "PAYMENT.AUTHORIZATION.CREATED",
    "PAYMENT.AUTHORIZATION.VOIDED",
    "PAYMENT.CAPTURE.COMPLETED",
    "PAYMENT.CAPTURE.DECLINED",
    "PAYMENT.CAPTURE.DENIED",
    "PAYMENT.CAPTURE.PENDING",
    "PAYMENT.CAPTURE.REFUNDED",
    "PAYMENT.CAPTURE.REVERSED",
    "CUSTOMER.DISPUTE.CREATED",
    "CUSTOMER.DISPUTE.RESOLVED",
    "CUSTOMER.DISPUTE.UPDATED",
)
_FAMILIES = ("PAYMENT.AUTHORIZATION.", "PAYMENT.CAPTURE.", "PAYMENT.REFUND.", "CUSTOMER.DISPUTE.")


class Envelope(Struct, frozen=True):
    id: Id
    event_type: Word
    create_time: Time
    resource: Raw = Raw(b"{}")  # those of no interest come in all shapes


class EventList(Linked, frozen=True, kw_only=True):
    events: tuple[Raw, ...] = ()


class _Resource(Related, frozen=True, kw_only=True):
    id: str = ""
    dispute_id: str = ""
    disputed_transactions: tuple[Disputed, ...] = ()


def reduce(envelope: Envelope, live: bool) -> Event:
    """An event names no mode: the webhook id in its signature, or the key that listed it, ties it to one."""
    kind, ref = envelope.event_type, ""
    if kind.startswith(_FAMILIES):
        item = msgspec.json.decode(envelope.resource, type=_Resource)
        disputed = next((t.seller_transaction_id for t in item.disputed_transactions), None)
        ref = msgspec.convert(disputed or item.dispute_id or item.parent or item.id, Id)
    claimed_state = State.CAPTURED if kind == "PAYMENT.CAPTURE.COMPLETED" else None
    return Event(envelope.id, kind, ref, envelope.create_time.timestamp(), live, claimed_state=claimed_state)


def readable(page: EventList, live: bool) -> Iterator[Event]:
    for item in page.events:
        with suppress(msgspec.DecodeError):  # the report will tell of it
            if (envelope := msgspec.json.decode(item, type=Envelope)).event_type in TYPES:
                yield reduce(envelope, live)
