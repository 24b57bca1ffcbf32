"""Turns the plugin's view of a payment intent into a Payment. It is Stripe's intent, with some fields left out."""

from collections.abc import Sequence
from decimal import Decimal

from msgspec.structs import replace

from sidecar.errors import Unclear
from sidecar.gateways.stripe import snapshot as stripe
from sidecar.gateways.stripe.snapshot import Json, id_of
from sidecar.gateways.stripe.units import major
from sidecar.rules.money import total
from sidecar.rules.payment import Claim, Payment, Refund, State, identifier
from sidecar.wording import say

NAME, TITLE = "woopayments", "WooPayments"
_CHECKOUT_LIFE = 86400


def order_id(value: object) -> int:
    return int(text) if (text := identifier(value)).isdecimal() and len(text) < 16 else 0


def type_of(row: Json) -> str:
    """The row's type. Like the plugin, it prefers the metadata, which is what marks a card reader's fee."""
    return identifier((row.get("metadata") or {}).get("charge_type") or row.get("type"))


def ref_of(row: Json) -> str:
    """The payment behind a listed row, or "" for a row that has none, such as a loan."""
    return "" if type_of(row) == "card_reader_fee" else identifier(row.get("payment_intent_id") or row.get("charge_id"))


def _refunds_and_disputes(charge: Json) -> tuple[list[Json], list[Json]]:
    refunds = charge.get("refunds") or {"data": []}
    hides_refunds = charge.get("captured") and charge["amount_refunded"] and not refunds["data"]
    if hides_refunds or (charge.get("disputed") and not isinstance(charge.get("dispute"), dict)):
        raise Unclear(say("WooPayments does not show all of this payment's refunds and disputes."))
    return refunds["data"], [charge["dispute"]] if charge.get("dispute") else []


def _as_stripes_intent(shown: Json, charge: Json, *, live: bool) -> Json:
    """Fill in the fields that the plugin leaves out."""
    has_voucher = shown["status"] == "requires_action" and shown.get("payment_method_types") == ["multibanco"]
    return shown | {
        "latest_charge": charge,
        "livemode": live,
        "metadata": {},
        "amount_received": charge.get("amount_captured") or 0,
        "next_action": {"type": "multibanco_display_details"} if has_voucher else None,
        # The plugin confirms an intent as it makes it, so one that wants a payment method has failed.
        "last_payment_error": {"type": "unknown"} if shown["status"] == "requires_payment_method" else None,
    }


def _transaction_ids(charge: Json, refunds: list[Json], disputes: list[Json]) -> str:
    """The rows of the plugin's list of transactions that this reading accounts for."""
    booked = [charge.get("balance_transaction")]
    booked += [entry for dispute in disputes for entry in dispute.get("balance_transactions", ())]
    booked += [
        refund.get(name) for refund in refunds for name in ("balance_transaction", "failure_balance_transaction")
    ]
    return " ".join(filter(None, map(id_of, booked)))


def _claim(metadata: Json) -> Claim:
    return replace(
        stripe.claim_of(metadata),
        order_id=order_id(metadata.get("order_id")),
        number=identifier(metadata.get("order_number") or metadata.get("order_id")),
    )


def _counted(refunds: Sequence[Refund]) -> Decimal:
    return total(refund.amount for refund in refunds if refund.state in ("pending", "succeeded"))


def _older_refunds(found: Payment, charge: Json, previous: Payment | None) -> list[Refund]:
    """WooPayments shows only the ten newest refunds, and the sum of all.

    The older ones come from the last reading. What that does not account for counts as one refund.
    """
    hidden = major(charge["amount_refunded"], found.currency) - _counted(found.refunds)
    if hidden >= found.released:  # Stripe counts the uncaptured rest of an authorisation as refunded
        hidden -= found.released
    shown = {refund.id for refund in found.refunds}
    known = [refund for refund in (previous.refunds if previous else ()) if refund.id not in shown]
    if _counted(known) > hidden:  # one has failed since, and nothing says which
        known, previous = [], None
    # A pending one can no longer be followed. Should it fail, the sum will show that.
    older = [replace(refund, state="succeeded") if refund.state == "pending" else refund for refund in known]
    if (rest := hidden - _counted(known)) > 0:
        oldest, at = found.refunds[0], previous.read_at if previous else found.created_at
        older.append(Refund(f"before_{oldest.id}", rest, "succeeded", min(at, oldest.created_at)))
    return older


def payment(shown: Json, previous: Payment | None, *, live: bool, read_at: float) -> Payment:
    charge, metadata = shown.get("charge") or {}, shown.get("metadata") or {}
    refunds, disputes = _refunds_and_disputes(charge)
    found = stripe.payment(_as_stripes_intent(shown, charge, live=live), refunds, disputes, None, read_at)
    if found.refunds and charge["refunds"].get("has_more"):
        found = replace(found, refunds=(*_older_refunds(found, charge, previous), *found.refunds))
    details = {
        "transactions": _transaction_ids(charge, refunds, disputes),
        "charge": id_of(charge),
        "status": identifier(shown["status"]),
        "transaction": id_of(charge.get("balance_transaction")),
    }
    if found.state is State.CAPTURED and (fee := charge.get("application_fee_amount")) is not None:
        details["fee"] = str(major(fee, found.currency))
        details["net"] = str(found.amount - major(fee, found.currency))
    # No list shows a bank debit that has only begun.
    may_be_a_debit = any(method in stripe.DELAYED for method in shown.get("payment_method_types") or ())
    return replace(
        found,
        gateway=NAME,
        title=TITLE,
        claim=_claim(metadata),
        disputes=tuple(replace(dispute, booked_by_plugin=True) for dispute in found.disputes),
        open_until=found.created_at + _CHECKOUT_LIFE if found.state is State.OPEN and may_be_a_debit else 0,
        saves_method=metadata.get("subscription_payment") == "initial",
        details={name: value for name, value in details.items() if value},
    )
