"""What tells one delivery from another. Every database of a shop arrives at the same keys.

An order's first parcel has the key "". Once its target was told to cancel it, the next has "2", and so on.
A cancellation has the key of its parcel. An update has its parcel's number, its own, and a digest of what it tells.
"""

import hashlib
from collections.abc import Sequence

from sidecar.ledger.deliveries import Delivery
from sidecar.ledger.orders import Entry
from sidecar.ledger.outbox import TARGET
from sidecar.rules.contents import Consignment
from sidecar.rules.shipping import CANCELLED, PARCEL, PARCELS, UPDATED

Operation = tuple[str, str, str]  # the target, and the delivery's kind and key


def operation(target: str, kind: str, key: str) -> Operation:
    """Both kinds of parcel request are one operation, so they share a row and an idempotency key."""
    return target, PARCEL if kind in PARCELS else kind, key


def idempotency_key(entry: Entry, target: str, kind: str, key: str, *, lost: bool = False) -> str:
    """`lost` is said of the end of a dispute."""
    _, kind, key = operation(target, kind, key)
    name = f"{entry.id} {entry.key_hash} {TARGET}{target} {kind}:{key}" + " lost" * lost
    return "wsc_" + hashlib.sha256(name.encode()).hexdigest()[:32]


def latest_parcel(known: Sequence[Delivery], target: str) -> Delivery | None:
    return next((d for d in reversed(known) if d.target == target and d.kind in PARCELS), None)


def cancellation_of(known: Sequence[Delivery], parcel: Delivery) -> Delivery | None:
    return next((d for d in known if (d.target, d.kind, d.key) == (parcel.target, CANCELLED, parcel.key)), None)


def updates_of(known: Sequence[Delivery], parcel: Delivery) -> list[Delivery]:
    prefix = f"{parcel.key or 1}."
    return [d for d in known if (d.target, d.kind) == (parcel.target, UPDATED) and d.key.startswith(prefix)]


def is_cancelled(known: Sequence[Delivery], parcel: Delivery) -> bool:
    """A person who skips a cancellation may have told the target by hand."""
    cancellation = cancellation_of(known, parcel)
    return bool(cancellation and cancellation.state in ("done", "skipped"))


def next_parcel_key(key: str) -> str:
    return str(int(key or 1) + 1)


def parcel_key(known: Sequence[Delivery], target: str) -> str:
    """The key under which the order goes to this target now."""
    parcel = latest_parcel(known, target)
    if parcel is None:
        return ""
    return next_parcel_key(parcel.key) if is_cancelled(known, parcel) else parcel.key


def update_key(known: Sequence[Delivery], parcel: Delivery, told: Consignment) -> str:
    digest = hashlib.sha256(told.text.encode()).hexdigest()[:8]
    return f"{parcel.key or 1}.{len(updates_of(known, parcel)) + 1}.{digest}"
