"""The journal that the woo-sidecar plugin keeps in the store. wordpress/journal/ describes the exchange."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sidecar.errors import RemoteError
from sidecar.rules.journal import DeliveryClaim, Journal, StatusChange, unbroken
from sidecar.store.transport import Transport
from sidecar.wording import say

MOST_CLAIMS = 100  # in one request
_CLAIMS = "wc/v3/sidecar/claims"
_UNREADABLE = say("The answer of the woo-sidecar plugin cannot be read. Update the plugin.")


class _OfOrder(Struct):
    entries: list[StatusChange]
    claims: tuple[DeliveryClaim, ...]


def of_order(field: object, status: str) -> Journal | None:
    """The journal in an order's reply. One that cannot be read leaves the past unknown, and spoils no order."""
    try:
        found = msgspec.convert(field, _OfOrder)
    except msgspec.ValidationError:
        return None
    changes = tuple(replace(change, name=_one_line(change.name)) for change in unbroken(found.entries, status))
    return Journal(changes, found.entries[-1].seq if found.entries else 0, found.claims)


def _one_line(name: str) -> str:
    return " ".join(name.split())[:100]


class ClaimRequest(Struct, frozen=True, omit_defaults=True):
    want: Literal["taken", "confirmed", "released"]
    key: str
    order_id: int
    target: str
    kind: str
    detail: str
    payment: str  # of a parcel, or ""
    token: str
    replaces: Sequence[str]  # our earlier tokens
    sidecar_expects: dict[str, Any] | None = None  # take it only if the order is still like this


class ClaimResult(Struct, frozen=True):
    claim: DeliveryClaim | None  # as it is afterwards, whoever holds it
    changed: bool  # the order is no longer as expected, so nothing was taken
    same_payment: list[int]  # other orders whose parcel names the same payment


class _Results(Struct):
    claims: list[ClaimResult]


def claim(store: Transport, requests: Sequence[ClaimRequest]) -> list[ClaimResult]:
    try:
        reply = store.call(_CLAIMS, body={"claims": msgspec.to_builtins(requests)})
        results = msgspec.convert(reply, _Results).claims
    except msgspec.ValidationError:
        raise RemoteError(_UNREADABLE) from None
    if len(results) != len(requests):
        raise RemoteError(_UNREADABLE)
    return results


class Sidecar(Struct, frozen=True):
    name: str  # as in Transport.sidecar_name
    age: float  # seconds since it last asked the store for anything


class _Sidecars(Struct):
    sidecars: list[Sidecar]


def sidecars(store: Transport) -> list[Sidecar]:
    """Those that have worked on this shop."""
    try:
        return msgspec.convert(store.call(_CLAIMS), _Sidecars).sidecars
    except msgspec.ValidationError:
        raise RemoteError(_UNREADABLE) from None
