"""What WooCommerce Stripe Gateway keeps on an order."""

import hashlib
import hmac
from typing import Any

from sidecar.gateways.base import Fields
from sidecar.gateways.stripe.units import charged, major
from sidecar.rules.order import Order, PluginMeta
from sidecar.rules.payment import Payment, Refund, State, identifier

_TRACES = (
    "_stripe_intent_id",
    "_stripe_checkout_session_id",
    "_stripe_source_id",
    "_stripe_upe_payment_type",
)
_LOCKS = ("_stripe_lock_payment", "_stripe_lock_refund")
_DETAILS = {
    "fee": "_stripe_fee",
    "net": "_stripe_net",
    "settled_in": "_stripe_currency",
    "mandate": "_stripe_mandate_id",
}


def plugin_meta(order: Order) -> PluginMeta:
    intent, session = (identifier(order.meta.get(name)) for name in _TRACES[:2])
    held = (intent, identifier(order.transaction_id), session)
    ids = [ref for ref in held if ref.startswith(("pi_", "ch_", "py_", "cs_"))]
    # Some versions append the intent's id to the expiry.
    expiries = (str(order.meta.get(name) or "").partition("|")[0] for name in _LOCKS)
    return PluginMeta(
        title="Stripe",
        owns="stripe" in order.method,
        plugin=any(order.meta.get(name) for name in (*_TRACES, *_LOCKS)),
        ids=frozenset(ids),
        lookups=tuple(ref for ref in ids if ref != session) or tuple(ids),
        due=major(charged(order.total, order.currency), order.currency),
        locked_until=max((float(expiry) for expiry in expiries if expiry.isdecimal()), default=0),
        saves_method=order.meta.get("_stripe_should_save_payment_method_to_store") == "yes",
        completes_held=order.meta.get("_stripe_upe_payment_type", "card") != "card" or order.method != "stripe",
    )


def signs(payment: Payment, order: Order) -> bool:
    """The plugin signs the total at checkout. That is the amount paid or, after a part capture, the order's total."""
    for amount in (charged(payment.amount, payment.currency), charged(order.total, order.currency)):
        digest = hashlib.md5(f"{order.id}-{order.key}-{order.customer_id}-{amount}".encode(), usedforsecurity=False)
        if hmac.compare_digest(f"{order.id}:{digest.hexdigest()}", payment.claim.signature):
            return True
    return False


def fields(payment: Payment, order: Order) -> Fields:
    details, charge = payment.details, payment.details.get("charge", "")
    # The plugin adds refunds' fees to these, so figures that it already has for this charge stay.
    same = order.transaction_id == charge
    meta = {
        key: details[name] for name, key in _DETAILS.items() if name in details and not (same and key in order.meta)
    }
    if payment.id.startswith("pi_"):
        meta["_stripe_intent_id"] = payment.id
    if charge and payment.state is not State.FAILED:
        # The plugin captures on a move to processing if this is "no", and unless it is "yes" a part refund cancels.
        meta["_stripe_charge_captured"] = "no" if payment.state is State.AUTHORISED else "yes"
    if payment.disputes and not payment.contested and order.status == "on-hold" and order.paid:
        # A late dispute webhook must not make the plugin hold the order again, or restore our hold as its old status.
        meta["_stripe_status_final"] = "yes"
        if order.meta.get("_stripe_status_before_hold") == "on-hold":
            meta["_stripe_status_before_hold"] = "completed" if order.completed_at else "processing"
    return Fields(charge, "stripe", "Stripe", meta)


def refund_meta(payment: Payment, refund: Refund, order: Order) -> dict[str, Any]:
    """The plugin books a charge's newest refund unless this one id names it."""
    noted = order.meta.get("_stripe_refund_id")
    newest = [r.id for r in payment.refunds if r.state == "succeeded" or (r.id == noted and r.state == "pending")][-1]
    return {} if newest == noted else {"_stripe_refund_id": newest}
