"""Turns Stripe's objects into a Payment. WooPayments uses this too, so it must not import the SDK."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from fractions import Fraction
from typing import Any, Literal

from sidecar.gateways.method_names import method_named
from sidecar.gateways.movements import Payout, PayoutStatus
from sidecar.gateways.stripe import plugin
from sidecar.gateways.stripe.units import major
from sidecar.rules.matching import site_of
from sidecar.rules.methods import Method
from sidecar.rules.order import hash_key
from sidecar.rules.payment import Claim, Dispute, Payment, Reason, Refund, State, Sum, identifier, order_number

Json = dict[str, Any]
_VOUCHERS = ("boleto", "konbini", "multibanco", "oxxo")
_DEBITS = ("sepa_debit", "bacs_debit", "au_becs_debit", "acss_debit", "us_bank_account", "nz_bank_account")
DELAYED = (*_VOUCHERS, *_DEBITS, "sofort", "customer_balance")
_AWAITS_MONEY = (
    *(f"{voucher}_display_details" for voucher in _VOUCHERS),
    "display_bank_transfer_instructions",
    "verify_with_microdeposits",
)
_DAY = 86400
# Only a card's charge says when its authorisation lapses. Stripe may extend one at PayPal, but does not promise to.
_AUTHORISATION_DAYS = {"klarna": 28, "affirm": 30, "afterpay_clearpay": 13, "paypal": 10}
_USUAL_AUTHORISATION_DAYS = 7
_SAME_MOMENT = 300
_REFUND: dict[str, Literal["succeeded", "failed", "cancelled"]] = {
    "succeeded": "succeeded",
    "failed": "failed",
    "canceled": "cancelled",
}
_DISPUTE: dict[str, Literal["won", "lost"]] = {
    "won": "won",
    "warning_closed": "won",
    "charge_refunded": "won",
    "lost": "lost",
}
_REASONS = {
    "product_not_received": Reason.NOT_RECEIVED,
    "product_unacceptable": Reason.NOT_AS_DESCRIBED,
    "fraudulent": Reason.UNAUTHORISED,
    "debit_not_authorized": Reason.UNAUTHORISED,
    "unrecognized": Reason.UNRECOGNISED,
    "duplicate": Reason.PAID_TWICE,
    "credit_not_processed": Reason.NOT_REFUNDED,
    "subscription_canceled": Reason.CANCELLED,
    "customer_initiated": Reason.OBJECTED,
    "insufficient_funds": Reason.NO_FUNDS,
    "incorrect_account_details": Reason.BAD_ACCOUNT,
    "bank_cannot_process": Reason.BANK_REFUSED,
    "check_returned": Reason.BANK_REFUSED,
}
_PAYOUT_STATUS: dict[str, PayoutStatus] = {"paid": "paid", "failed": "failed", "canceled": "failed"}


def id_of(value: Json | str | None) -> str:
    return identifier(value.get("id") if isinstance(value, dict) else value)


def claim_of(metadata: Json) -> Claim:
    signature = str(metadata.get("signature") or "")
    signed = re.fullmatch(r"(\d{1,15}):[0-9a-f]{32}", signature, re.ASCII)
    site = str(metadata.get("site_url") or "")
    return Claim(
        site=site and site_of(site),
        order_id=int(signed[1]) if signed else 0,
        # Only a shop's plugin, which also names its site, is trusted to put nothing but a number here.
        number=(order_number if site else identifier)(str(metadata.get("order_id") or "").strip()),
        key_hash=hash_key(str(metadata.get("order_key") or "").strip()),
        signature=signature if signed else "",
        by_plugin=bool(signed or (site and metadata.get("payment_type")) or plugin.made_by(metadata)),
    )


def needs_session(intent: Json) -> bool:
    """Whether the intent names its order so weakly that a checkout session, if it has one, may say more."""
    claim = claim_of(metadata := intent.get("metadata") or {})
    return intent["id"].startswith("pi_") and not (claim.key_hash or claim.signature or plugin.made_by(metadata))


def _method(intent: Json, charge: Json) -> str:
    failed = (intent.get("last_payment_error") or {}).get("payment_method") or {}
    only = types[0] if len(types := intent.get("payment_method_types") or []) == 1 else ""
    return identifier(failed.get("type") or (charge.get("payment_method_details") or {}).get("type") or only)


def _state(intent: Json, charge: Json) -> State:
    status = intent["status"]
    if status == "succeeded":
        # A bank can return a debit after Stripe has called it a success.
        return State.FAILED if charge.get("status") == "failed" else State.CAPTURED
    if status == "requires_capture":
        return State.AUTHORISED
    if status == "processing" or (intent.get("next_action") or {}).get("type") in _AWAITS_MONEY:
        return State.UNDERWAY
    if status == "canceled" or (status == "requires_payment_method" and (intent.get("last_payment_error") or charge)):
        was_authorised = charge.get("status") == "succeeded"
        was_tried = bool(charge or intent.get("last_payment_error"))
        delayed = was_tried and _method(intent, charge) in DELAYED
        return State.FAILED if was_authorised or delayed else State.DECLINED
    return State.OPEN


def _bookings(dispute: Json) -> list[int]:
    return [entry["amount"] for entry in dispute.get("balance_transactions") or ()]


def _outcome(dispute: Json) -> Literal["open", "won", "lost"]:
    if dispute["status"] != "prevented":
        return _DISPUTE.get(dispute["status"], "open")
    # A prevented dispute was either blocked, or resolved by giving the money back.
    card = (dispute.get("payment_method_details") or {}).get("card") or {}
    return "lost" if card.get("case_type") == "resolution" or sum(_bookings(dispute)) < 0 else "won"


def _resolves(refund: Json, dispute: Json) -> bool:
    """A resolved dispute that withdrew nothing itself was paid by this refund, so the two are one loss."""
    resolved = dispute["status"] == "prevented" and _outcome(dispute) == "lost" and not _bookings(dispute)
    same = refund["amount"] == dispute["amount"] and refund["created"] >= dispute["created"] - _SAME_MOMENT
    return resolved and same and refund["status"] not in ("failed", "canceled")


def _lapses_at(charge: Json, method: str, authorised_at: float) -> float:
    stated: float | None = _method_details(charge, method).get("capture_before")
    if stated:
        return stated
    end = authorised_at + _AUTHORISATION_DAYS.get(method, _USUAL_AUTHORISATION_DAYS) * _DAY
    return end - end % _DAY if method == "klarna" else end  # Klarna's lapses at the start of that day, in UTC


def _at_stake(dispute: Json) -> int:
    """The disputed amount or, if the dispute was lost in part, the part that did not come back.

    That is worked out as a share, since the balance transactions may be in another currency.
    """
    booked = _bookings(dispute)
    withdrawn = -sum(amount for amount in booked if amount < 0)
    if _outcome(dispute) != "lost" or not withdrawn:
        return int(dispute["amount"])
    return round(Fraction(dispute["amount"] * max(0, -sum(booked)), withdrawn))


def intent_for(charge: Json) -> Json:
    """The intent that a charge made without one would have had."""
    succeeded = "succeeded" if charge.get("captured") else "canceled" if charge.get("refunded") else "requires_capture"
    status = {"succeeded": succeeded, "pending": "processing"}.get(charge["status"], "canceled")
    received = charge.get("amount_captured", charge["amount"])
    return charge | {"status": status, "amount_received": received, "latest_charge": charge}


def _method_details(charge: Json, method: str) -> Json:
    return (charge.get("payment_method_details") or {}).get(method) or {}


def _metadata(intent: Json, session: Json | None) -> Json:
    return ((session or {}).get("metadata") or {}) | (intent.get("metadata") or {})


def _charged_at(intent: Json, charge: Json) -> float:
    """A capture, or the arrival of a debit, shows only in the time of the charge's balance transaction."""
    began: float = charge.get("created") or intent["created"]
    balance = charge.get("balance_transaction")
    return max(began, balance.get("created", 0)) if isinstance(balance, dict) else began


def _details(charge: Json, method: str, metadata: Json) -> dict[str, str]:
    details = {"charge": id_of(charge), "method": method}
    if maker := plugin.made_by(metadata):
        details |= {"plugin": maker.title, "store_method": identifier(metadata.get("gateway_id"))}
    if method in ("card", "acss_debit"):
        details["mandate"] = id_of(_method_details(charge, method).get("mandate"))
    if isinstance(balance := charge.get("balance_transaction"), dict):
        settled_in = balance["currency"].upper()
        details |= {name: str(major(balance[name], settled_in)) for name in ("fee", "net")}
        details["settled_in"] = settled_in
    return {name: value for name, value in details.items() if value}


def _true_refunds(refunds: Sequence[Json], disputes: Sequence[Json], released: int, captured_at: float) -> list[Json]:
    """Oldest first, without two things that Stripe also lists as refunds."""
    # Captures made with an API version before 2025-03-31 list the uncaptured rest as a refund.
    rest = next((r for r in refunds if r["amount"] == released and abs(r["created"] - captured_at) <= 5), None)
    resolutions = [next((r for r in reversed(refunds) if _resolves(r, dispute)), None) for dispute in disputes]
    return [refund for refund in reversed(refunds) if refund not in (rest, *resolutions)]


def _refund(refund: Json, currency: str) -> Refund:
    return Refund(
        id_of(refund),
        major(refund["amount"], currency),
        _REFUND.get(refund["status"], "pending"),
        refund["created"],
        disputed=refund.get("failure_reason") == "charge_for_pending_refund_disputed",
    )


def _cost(dispute: Json, currency: str) -> tuple[Sum, Sum | None]:
    """What the dispute has taken from the balance so far, and its fees."""
    entries = dispute.get("balance_transactions") or ()
    settled_in = identifier(entries[0]["currency"]).upper() if entries else currency
    taken, fee = max(0, -sum(_bookings(dispute))), sum(entry.get("fee") or 0 for entry in entries)
    return Sum(major(taken, settled_in), settled_in), Sum(major(fee, settled_in), settled_in) if fee > 0 else None


def _ended_by_refund(dispute: Json, refunds: Sequence[Json]) -> bool:
    """An inquiry that is refunded closes with the same status as one that the bank has dropped."""
    since = (r for r in refunds if r["created"] >= dispute["created"] and r["status"] not in ("failed", "canceled"))
    given_back = dispute["status"] == "warning_closed" and sum(r["amount"] for r in since) >= dispute["amount"]
    return bool(given_back or dispute["status"] == "charge_refunded")


def _dispute(dispute: Json, currency: str, refunds: Sequence[Json]) -> Dispute:
    taken, fee = _cost(dispute, currency)
    return Dispute(
        id_of(dispute),
        major(_at_stake(dispute), currency),
        _outcome(dispute),
        dispute["created"],
        respond_by=(dispute.get("evidence_details") or {}).get("due_by"),
        answered=dispute["status"].endswith("under_review"),
        reason=_REASONS.get(dispute.get("reason") or "", Reason.UNKNOWN),
        stage="inquiry" if dispute["status"].startswith("warning_") else "chargeback",
        taken=taken,
        fee=fee,
        refunded=_ended_by_refund(dispute, refunds),
    )


def _review(charge: Json) -> Literal["", "open", "closed"]:
    if not (review := charge.get("review")):
        return ""
    return "closed" if isinstance(review, dict) and not review["open"] else "open"


def payment(
    intent: Json, refunds: Sequence[Json], disputes: Sequence[Json], session: Json | None, read_at: float
) -> Payment:
    charge: Json = intent.get("latest_charge") or {}
    currency, state, method = intent["currency"].upper(), _state(intent, charge), _method(intent, charge)
    metadata, charged_at = _metadata(intent, session), _charged_at(intent, charge)
    if state is State.CAPTURED:
        amount, released = intent["amount_received"], max(0, intent["amount"] - intent["amount_received"])
        refunds = _true_refunds(refunds, disputes, released, charged_at)
    else:
        amount, released, refunds = intent["amount"], 0, []
    return Payment(
        gateway="stripe",
        title="Stripe",
        id=id_of(intent),
        state=state,
        live=intent["livemode"],
        currency=currency,
        amount=major(amount, currency),
        created_at=intent["created"],
        changed_at=intent.get("canceled_at") or charged_at,
        read_at=read_at,
        aliases=tuple(filter(None, (id_of(charge), id_of(session)))),
        checkout_id=id_of(session),
        claim=claim_of(metadata),
        refunds=tuple(_refund(refund, currency) for refund in refunds),
        disputes=tuple(_dispute(dispute, currency, refunds) for dispute in disputes),
        review=_review(charge),
        released=major(released, currency),
        was_authorised=intent.get("capture_method") == "manual",
        lapses_at=_lapses_at(charge, method, charged_at) if state is State.AUTHORISED else None,
        saves_method=bool(intent.get("setup_future_usage")) or metadata.get("save_payment_method") == "true",
        method=Method.WALLET if _method_details(charge, "card").get("wallet") else method_named(method),
        details=_details(charge, method, metadata),
    )


def payout(data: Json, arrives_at: float, amount: int, net: int, explanation: str) -> Payout:
    """The amounts are in minor units, and `arrives_at` is the start of a day in UTC."""
    currency, status = identifier(data["currency"]).upper(), _PAYOUT_STATUS.get(data["status"], "pending")
    arrival = datetime.fromtimestamp(arrives_at, UTC).date()
    return Payout(id_of(data), arrival, major(amount, currency), currency, status, major(net, currency), explanation)
