"""What the WooPayments plugin keeps on an order."""

from decimal import ROUND_HALF_UP
from typing import Any

from sidecar.gateways.base import Fields
from sidecar.gateways.stripe.units import major
from sidecar.gateways.woopayments.snapshot import TITLE
from sidecar.rules.order import Order, PluginMeta
from sidecar.rules.payment import Payment, identifier

METHOD = "woocommerce_payments"
_INTENT, _CHARGE, _STATUS = "_intent_id", "_charge_id", "_intention_status"
_DETAILS = {"fee": "_wcpay_transaction_fee", "net": "_wcpay_net", "transaction": "_wcpay_payment_transaction_id"}


def plugin_meta(order: Order) -> PluginMeta:
    owns = order.method.startswith(METHOD)
    # Under a Stripe plugin's method, the transaction id is of the shop's own Stripe account.
    held = (order.meta.get(_INTENT), "" if "stripe" in order.method else order.transaction_id, order.meta.get(_CHARGE))
    ids = tuple(dict.fromkeys(ref for ref in map(identifier, held) if ref.startswith(("pi_", "ch_", "py_"))))
    return PluginMeta(
        title=TITLE,
        owns=owns,
        plugin=owns or bool(order.meta.get(_INTENT)),
        ids=frozenset(ids),
        lookups=tuple(ref for ref in ids if ref.startswith("pi_")) or ids,
        due=order.total.quantize(major(1, order.currency), ROUND_HALF_UP),
        completes_held=True,
        moves_money_on=("marked paid",),
    )


def fields(payment: Payment, order: Order) -> Fields:
    """A refund needs the charge's id, and is refused while the status says that nothing is captured."""
    details = payment.details
    same = order.meta.get(_INTENT) == payment.id  # then the plugin's own figures stay
    meta = {
        key: details[name] for name, key in _DETAILS.items() if name in details and not (same and order.meta.get(key))
    }
    meta |= {
        _INTENT: payment.id,
        _CHARGE: details.get("charge", ""),
        _STATUS: details["status"],
        "_wcpay_intent_currency": payment.currency,
        "_wcpay_mode": "prod" if payment.live else "test",
    }
    return Fields(payment.id, METHOD, TITLE, meta)


def disarm_meta(order: Order) -> dict[str, Any]:
    """On "completed" the plugin captures the intent that the order names, whatever the order's payment method."""
    ended = order.meta.get(_STATUS) in ("succeeded", "canceled")
    return {_INTENT: ""} if identifier(order.meta.get(_INTENT)).startswith("pi_") and not ended else {}
