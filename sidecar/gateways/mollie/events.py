"""Mollie's signed webhooks, reduced to identifiers."""

import hmac
from collections.abc import Collection, Mapping

import msgspec
from msgspec import field

from sidecar.gateways.base import Rejected
from sidecar.gateways.mollie.shapes import Id, Shape, Time, Word
from sidecar.rules.payment import Event, State

TYPES = (
    "payment.authorized",
    "payment.canceled",
    "payment.expired",
    "payment.failed",
    "payment.paid",
    "payment.pending",
    "refund.canceled",
    "refund.failed",
    "refund.pending",
    "refund.queued",
    "refund.refunded",
    "chargeback.received",
    "chargeback.reversed",
)
_FAMILIES = ("payment", "refund", "chargeback", "capture")
_DECLINES = ("payment.canceled", "payment.expired", "payment.failed")


class _Entity(Shape, frozen=True):
    mode: Word | None = None
    payment_id: Id | None = None
    profile_id: Id | None = None
    created_at: Time | None = None


class _Envelope(Shape, frozen=True):
    id: Id
    type: Word
    entity_id: Id
    created_at: Time
    embedded: msgspec.Raw = field(name="_embedded", default=msgspec.Raw(b"null"))  # those of no interest vary


def check_signature(body: bytes, headers: Mapping[str, str], secrets: Collection[str]) -> None:
    """It has no timestamp, but a replayed event is stored once. During a rotation Mollie sends two signatures."""
    offered = [part.strip().removeprefix("sha256=") for part in headers.get("x-mollie-signature", "").split(",")]
    right = [hmac.new(secret.encode(), body, "sha256").hexdigest() for secret in secrets]
    if not any(given.isascii() and hmac.compare_digest(given, digest) for given in offered for digest in right):
        raise Rejected("signature", "the signature fits none of mollie.webhook_secrets")


def reduce(body: bytes, profile_id: str, *, live: bool) -> Event:
    """A webhook may be set to send only the id. Then its secret is what ties it to a mode."""
    envelope = msgspec.json.decode(body, type=_Envelope)
    kind, at = envelope.type, envelope.created_at.timestamp()
    family = kind.partition(".")[0]
    if family not in _FAMILIES:
        return Event(envelope.id, kind, "", at, live)
    embedded = msgspec.json.decode(envelope.embedded, type=dict[str, _Entity] | None)
    entity = next(iter(embedded.values())) if embedded else _Entity()
    live = entity.mode == "live" if entity.mode else live
    if family != "payment":
        return Event(envelope.id, kind, entity.payment_id or envelope.entity_id, at, live)
    # A webhook covers every profile of the account, and a payment of another may be out of the key's reach.
    if profile_id and entity.profile_id not in (None, profile_id):
        return Event(envelope.id, kind, "", at, live)
    paid_here = kind == "payment.paid" and entity.profile_id == profile_id
    claimed = State.CAPTURED if paid_here else State.DECLINED if kind in _DECLINES else None
    made_at = entity.created_at.timestamp() if entity.created_at else at
    return Event(envelope.id, kind, envelope.entity_id, at, live, claimed_state=claimed, payment_created_at=made_at)
