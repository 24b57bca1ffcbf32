"""Stripe's webhooks and listed events, in every API version's shape, reduced to identifiers."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from stripe import SignatureVerificationError, WebhookSignature

from sidecar.gateways.base import Rejected
from sidecar.rules.payment import Event, State

TOLERANCE = 300

FRAUD_WARNING = "radar.early_fraud_warning.created"
TYPES = (
    "payment_intent.succeeded",
    "payment_intent.processing",
    "payment_intent.requires_action",
    "payment_intent.amount_capturable_updated",
    "payment_intent.payment_failed",
    "payment_intent.canceled",
    "checkout.session.completed",
    "checkout.session.async_payment_succeeded",
    "checkout.session.async_payment_failed",
    "charge.captured",
    "charge.expired",
    "charge.refunded",
    "refund.created",
    "refund.updated",
    "refund.failed",
    "charge.dispute.created",
    "charge.dispute.updated",
    "charge.dispute.closed",
    "review.opened",
    "review.closed",
    FRAUD_WARNING,
)
# Stripe lets a list ask for at most 20 types. The one left out always comes with payment_intent.payment_failed.
POLLED = tuple(kind for kind in TYPES if kind != "checkout.session.async_payment_failed")
_ALSO = ("charge.succeeded", "charge.pending", "charge.failed", "payment_intent.requires_capture")
_OF_INTEREST = frozenset((*TYPES, *_ALSO))
_FAMILIES = ("charge.dispute.", "charge.refund.", "refund.", "review.", "radar.early_fraud_warning.")
_CLAIMED_STATE = {
    "payment_intent.succeeded": State.CAPTURED,
    "checkout.session.async_payment_succeeded": State.CAPTURED,
    "payment_intent.processing": State.UNDERWAY,
    "payment_intent.payment_failed": State.DECLINED,
    "charge.failed": State.DECLINED,
}

_Name = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_./\[\]-]{1,255}\Z")]
_Time = Annotated[int, Meta(ge=0, lt=2**40)]


class _Reference(Struct):
    id: _Name


class _Object(Struct):
    id: str | None = None  # objects of no interest have all sorts of ids, or none
    created: _Time | None = None
    payment_intent: _Name | _Reference | None = None
    charge: _Name | _Reference | None = None
    captured: bool | None = None
    payment_status: str | None = None


class _Data(Struct):
    object: _Object


class Envelope(Struct):
    id: _Name
    type: _Name
    livemode: bool
    created: _Time | Annotated[datetime, Meta(tz=True)]
    object: Literal["event", "v2.core.event"] = "event"
    account: _Name | None = None
    context: _Name | None = None
    data: _Data | None = None
    related_object: _Reference | None = None


_decode = msgspec.json.Decoder(Envelope).decode


def verify(body: bytes, header: str, secrets: Sequence[str], now: float) -> Event:
    if not header or not header.isascii():
        raise Rejected("malformed", "the Stripe-Signature header is missing or not ASCII")
    if not any(_signed(body, header, secret) for secret in secrets):
        raise Rejected("signature", "the signature fits none of the webhook secrets")
    # The library reads the system's clock, and lets any time in the future pass.
    signed_at = next(int(item.split("=")[1]) for item in header.split(",") if item.startswith("t="))
    if not now - TOLERANCE <= signed_at <= now + TOLERANCE:
        raise Rejected("clock", "the signature is right, but its timestamp is over 5 minutes off this clock")
    return reduce(_decode(body))


def _signed(body: bytes, header: str, secret: str) -> bool:
    try:
        return bool(WebhookSignature.verify_header(body.decode(), header, secret))
    except SignatureVerificationError:
        return False


def reduce(envelope: Envelope) -> Event:
    kind, created = envelope.type.removeprefix("v1."), envelope.created
    ref, claimed_state, payment_created_at = "", None, 0
    if kind in _OF_INTEREST or kind.startswith(_FAMILIES):
        if envelope.data is None and envelope.related_object is None:
            raise msgspec.ValidationError("no object")
        item = envelope.data.object if envelope.data else _Object()
        ref, claimed_state = _ref(envelope, kind, item), _claimed_state(kind, item)
        # A refund, dispute or review can be much younger than its payment.
        payment_created_at = 0 if kind.startswith(_FAMILIES) else item.created or 0
    account = envelope.account or (envelope.context or "").rpartition("/")[2]
    at = created.timestamp() if isinstance(created, datetime) else created
    return Event(envelope.id, envelope.type, ref, at, envelope.livemode, account, claimed_state, payment_created_at)


def _ref(envelope: Envelope, kind: str, item: _Object) -> str:
    """The id by which to find the event's payment."""
    found = item.payment_intent or item.charge or envelope.related_object or msgspec.convert(item.id, _Name)
    if kind.startswith("checkout.") and envelope.data and not item.payment_intent:
        return ""  # nothing to pay, or a subscription that Stripe bills itself
    return found if isinstance(found, str) else found.id


def _claimed_state(kind: str, item: _Object) -> State | None:
    paid = item.payment_status == "paid" or (item.captured and kind in ("charge.succeeded", "charge.captured"))
    return State.CAPTURED if paid else _CLAIMED_STATE.get(kind)
