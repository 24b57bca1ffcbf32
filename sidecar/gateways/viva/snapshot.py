"""A sale or an authorisation, and the transactions that amend it, as one Payment."""

import re
from collections.abc import Collection, Sequence
from typing import Literal

from msgspec.structs import replace

from sidecar.errors import Unclear
from sidecar.gateways.viva import plugin
from sidecar.gateways.viva.transactions import Transaction
from sidecar.rules.money import total
from sidecar.rules.order import hash_key
from sidecar.rules.payment import OTHER_SHOP, Claim, Dispute, Payment, Refund, State, Sum, order_number
from sidecar.wording import NOTHING, say

_CURRENCIES = {191: "HRK", 203: "CZK", 208: "DKK", 348: "HUF", 352: "ISK", 578: "NOK", 752: "SEK", 756: "CHF"}
_CURRENCIES |= {826: "GBP", 840: "USD", 946: "RON", 975: "BGN", 978: "EUR", 985: "PLN"}
_REFUNDS: dict[str, Literal["pending", "succeeded", "failed", "cancelled"]] = {
    "A": "pending",
    "F": "succeeded",
    "E": "failed",
    "X": "cancelled",
}
DISPUTES: dict[str, Literal["open", "won", "lost"]] = {
    "M": "open",
    "MA": "open",
    "MI": "open",
    "MS": "open",
    "MW": "won",
    "ML": "lost",
}
_ANSWERED = "MI"  # "in progress", where MA is "awaiting response"
_STATUSES = frozenset((*_REFUNDS, *DISPUTES, "C", "R"))
_SLOWEST_TRANSFER = 30 * 86400
_BY_KEY = re.compile(r"order_id=(\d{1,15}) order_key=(\S+)", re.ASCII)


def payment(
    first: Transaction, parts: Sequence[Transaction], sources: Collection[str], read_at: float, *, live: bool
) -> Payment:
    _require_readable((first, *parts))
    charges = _charges(first, parts)
    state = State.CAPTURED if charges else _without_money(first)
    claim = claim_of(first, sources)
    if claim.here and first.order_code and state in (State.CAPTURED, State.AUTHORISED):
        claim = replace(claim, checkout=f"viva:{first.order_code}")
    return Payment(
        "viva",
        plugin.TITLE,
        first.id,
        state,
        live,
        currency_of(first),
        total(charge.amount for charge in charges) if charges else first.amount,
        created_at=first.at,
        changed_at=max(row.at for row in (first, *charges)),
        read_at=read_at,
        aliases=tuple(charge.id for charge in charges if charge is not first),
        claim=claim,
        refunds=tuple(refund for charge in charges for refund in _refunds(charge, parts)),
        disputes=tuple(filter(None, (_dispute(charge, parts, read_at) for charge in charges))),
        was_authorised=first.kind == "authorisation",
        # Polls list only the newest days, and a bank transfer can end long after the day that it is listed under.
        open_until=first.at + _SLOWEST_TRANSFER if first.status_id == "A" else 0,
        method=first.method,
        obstacle=plugin.OBSTACLE if claim.by_plugin else NOTHING,
        relay_id=_recordable(first, charges) if claim.by_plugin else "",
    )


def _require_readable(rows: Sequence[Transaction]) -> None:
    for row in rows:
        if row.kind == "unreadable":
            raise Unclear(say("Viva.com's transaction {id} cannot be read. Look it up at Viva.com.", id=row.id or "?"))
        if row.status_id not in (_REFUNDS if row.kind == "refund" else _STATUSES):
            raise Unclear(say("Viva.com transaction {id} has a status that the sidecar does not know.", id=row.id))


def _charges(first: Transaction, parts: Sequence[Transaction]) -> list[Transaction]:
    """The sale or the captures that took money."""
    charges = [row for row in (first, *parts) if row.kind in ("sale", "capture") and _took_money(row, parts)]
    if first.status_id == "C" and not any(row.kind == "capture" for row in parts):
        raise Unclear(say("Viva.com shows {id} as captured, but does not list the capture.", id=first.id))
    return charges


def currency_of(row: Transaction) -> str:
    return _CURRENCIES.get(row.currency_code or 0, f"ISO-{row.currency_code or 0:03}")


def _recordable(first: Transaction, charges: Sequence[Transaction]) -> str:
    """The id under which the plugin would record the payment: one finished transaction of its own checkout."""
    row = charges[0] if len(charges) == 1 else first
    return row.id if row.status_id == "F" and row.order_code and row.order_code == first.order_code else ""


def _took_money(charge: Transaction, parts: Sequence[Transaction]) -> bool:
    if charge.status_id == "X":  # given back on the day of the sale, or cancelled before it was paid
        return any(refund.state == "succeeded" for refund in _refunds(charge, parts))
    return charge.status_id not in ("A", "E")


def _without_money(first: Transaction) -> State:
    if first.status_id == "A":  # for a card or a bank's page, that is a buyer who has not finished
        return State.UNDERWAY if first.voucher else State.OPEN
    if first.status_id == "E":
        return State.DECLINED
    if first.kind == "authorisation":
        return State.AUTHORISED if first.status_id == "F" else State.FAILED
    return State.DECLINED


def _refunds(charge: Transaction, parts: Sequence[Transaction]) -> list[Refund]:
    rows = [row for row in parts if row.kind == "refund" and row.part_of == charge.id]
    if charge.status_id == "R" and not rows:
        raise Unclear(say("Viva.com shows {id} as refunded, but does not list the refund.", id=charge.id))
    return [Refund(row.id, -row.amount, _REFUNDS[row.status_id], row.at) for row in rows]


def _dispute(charge: Transaction, parts: Sequence[Transaction], read_at: float) -> Dispute | None:
    """A dispute is only a status of the charge, with no date, and no amount until money is taken back."""
    taken = [row for row in parts if row.kind == "chargeback" and row.part_of == charge.id and row.status_id == "F"]
    # A charge has one status, so a refund can hide its dispute. A booked chargeback still shows the loss.
    state = DISPUTES.get(charge.status_id, "lost" if total(row.amount for row in taken) < 0 else None)
    if state is None:
        return None
    left = charge.amount - total(refund.amount for refund in _refunds(charge, parts) if refund.state == "succeeded")
    amount = min(left, total(-row.amount for row in taken if row.amount < 0)) or left
    changed_at = read_at if state == "open" else max(row.at for row in (charge, *taken))
    gone = -total(row.amount for row in taken)
    return Dispute(
        f"{charge.id}:dispute",
        amount,
        state,
        charge.at,
        changed_at,
        answered=charge.status_id == _ANSWERED,
        stage="chargeback" if taken else "",
        taken=Sum(gone, currency_of(charge)) if gone > 0 else None,
    )


def claim_of(first: Transaction, sources: Collection[str]) -> Claim:
    reference = first.merchant_trns or ""
    if found := _BY_KEY.search(reference):
        return Claim(order_id=int(found[1]), key_hash=hash_key(found[2]))
    if not reference.startswith(plugin.REFERENCE):
        return Claim()
    number = order_number(reference.removeprefix(plugin.REFERENCE))
    if sources and first.source_code and first.source_code not in sources:
        return OTHER_SHOP  # unless an order holds its id
    return Claim(number=number, by_plugin=True, here=True)
