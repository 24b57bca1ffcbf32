"""Turns one of Mollie's payments, with its refunds and chargebacks, into a Payment."""

from collections.abc import Collection
from typing import Literal

from sidecar.errors import Unclear
from sidecar.gateways.method_names import method_named
from sidecar.gateways.mollie.claims import claim
from sidecar.gateways.mollie.shapes import ChargebackRow, Parts, PaymentRow, RefundRow, amount
from sidecar.rules.money import ZERO
from sidecar.rules.payment import Dispute, Payment, Reason, Refund, State
from sidecar.wording import say

NAME, TITLE = "mollie", "Mollie"
_SLOW_METHODS = ("banktransfer", "directdebit", "bacs")
_ENDED = ("canceled", "expired", "failed")
_EXPIRY_LAG = 3600  # Mollie ends an open payment some time after the date that it gave
_REFUNDS: dict[str, Literal["succeeded", "failed", "cancelled"]] = {
    "refunded": "succeeded",
    "failed": "failed",
    "canceled": "cancelled",
}
# SEPA's own codes for a debit that comes back.
_REASONS = {"AM04": Reason.NO_FUNDS, "AM05": Reason.PAID_TWICE, "MD01": Reason.UNAUTHORISED}
_REASONS |= dict.fromkeys(("MD06", "MS02"), Reason.OBJECTED)
_REASONS |= dict.fromkeys(("AC01", "AC04", "AC06"), Reason.BAD_ACCOUNT)
_REASONS |= dict.fromkeys(("AG01", "MS03", "SL01"), Reason.BANK_REFUSED)


def state_of(row: PaymentRow) -> State:
    if row.status == "paid":
        return State.CAPTURED
    if row.status == "authorized":  # also after a part capture, while the rest can still be taken
        return State.AUTHORISED
    if row.status in _ENDED:
        if amount(row.amount_captured):  # only the rest has lapsed
            return State.CAPTURED
        return State.FAILED if row.authorized_at or row.method in _SLOW_METHODS else State.DECLINED
    # A bank transfer stays "open" until the money comes. For a card or iDEAL, "pending" lasts only minutes.
    return State.UNDERWAY if row.method in _SLOW_METHODS else State.OPEN


def refund(row: RefundRow) -> Refund:
    return Refund(row.id, amount(row.amount), _REFUNDS.get(row.status, "pending"), row.created)


def dispute(row: ChargebackRow) -> Dispute:
    """Mollie tells of a chargeback once the money has gone, and never that it is final. It is lost until reversed."""
    taken = abs(amount(row.amount))
    if row.reversed_at:
        return Dispute(row.id, taken, "won", row.created, row.reversed_at.timestamp())
    reason = _REASONS.get((row.reason and row.reason.code) or "", Reason.UNKNOWN)
    return Dispute(row.id, taken, "lost", row.created, row.created, provisional=True, reason=reason, stage="chargeback")


def payment(row: PaymentRow, parts: Parts, sites: Collection[str], read_at: float) -> Payment:
    state, asked = state_of(row), amount(row.amount)
    captured = amount(row.amount_captured) if state is State.CAPTURED else ZERO
    currencies = {refund.amount.currency for refund in parts.refunds} | {c.amount.currency for c in parts.chargebacks}
    if currencies - {row.amount.currency}:
        raise Unclear(say("Mollie shows a refund or chargeback of payment {id} in another currency.", id=row.id))
    lapses = (row.capture_before or row.expires_at) if state is State.AUTHORISED else None
    expires = row.expires_at.timestamp() if row.expires_at else 0
    # The attempts of one order share its id. Were a failed one known by it, nobody would look for the one that paid.
    stands_for_order = state not in (State.OPEN, State.DECLINED)
    details = {"status": row.status, "method": row.method, "order": row.order_id, "capture": row.capture_mode}
    return Payment(
        gateway=NAME,
        title=TITLE,
        id=row.id,
        state=state,
        live=row.mode == "live",
        currency=row.amount.currency,
        amount=captured or asked,
        created_at=row.created,
        changed_at=row.changed,
        read_at=read_at,
        aliases=(row.order_id,) if row.order_id and stands_for_order else (),
        claim=claim(row, sites),
        # Mollie lists the newest first, and its times are whole seconds.
        refunds=tuple(map(refund, reversed(parts.refunds))),
        disputes=tuple(map(dispute, reversed(parts.chargebacks))),
        released=max(ZERO, asked - captured) if captured else ZERO,
        was_authorised=state is State.CAPTURED and bool(row.authorized_at),
        lapses_at=lapses.timestamp() if lapses else None,
        open_until=max(expires, read_at) + _EXPIRY_LAG if state is State.OPEN else 0,
        saves_method=row.sequence_type == "first",
        method=method_named(row.method),
        details={name: value for name, value in details.items() if value},
    )
