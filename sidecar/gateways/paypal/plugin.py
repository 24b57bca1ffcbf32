"""What WooCommerce PayPal Payments keeps on an order."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from sidecar.gateways.base import Fields, Plugins
from sidecar.gateways.paypal.reader import ID
from sidecar.rules.order import OFFLINE_METHODS, Order, PluginMeta
from sidecar.rules.payment import Payment, Refund, State, identifier
from sidecar.wording import say

METHOD = "ppcp-gateway"
_CHECKOUT, _LOCK, _REFUNDS, _FEES = "_ppcp_paypal_order_id", "_ppcp_processing", "_ppcp_refunds", "_ppcp_paypal_fees"
_CAPTURED = "_ppcp_paypal_captured"
_FORMER_CHECKOUT = "_woo_sidecar_former_paypal_order_id"
_WHOLE = ("HUF", "JPY", "TWD")
_DEFAULT_PREFIX = "WC-"
_SURPLUS = say(
    "Unless the guard (1.2.0 or later) stops it, the PayPal plugin will record that refund on this order and may "
    "email the buyer. If it does, delete that record, and restore the order's status."
)


def invoice_prefix(plugins: Plugins) -> str:
    data = plugins.plugin_settings("wc/v3/wc_paypal/settings").get("data")
    if not isinstance(data, dict) or "invoicePrefix" not in data:
        return ""
    prefix = str(data["invoicePrefix"] or "")
    return _DEFAULT_PREFIX if prefix in ("", "0") else prefix  # PHP takes "0" for blank too


def plugin_meta(order: Order) -> PluginMeta:
    if order.meta.get("ppcp_subscription"):
        return PluginMeta("PayPal")  # PayPal bills these renewals by itself, with no checkout to check
    # The transaction id confirms nothing: the plugin takes it from any event with this order's id, whatever the shop.
    checkout, lock = identifier(order.meta.get(_CHECKOUT)), str(order.meta.get(_LOCK) or "")
    ids = (checkout,) if ID.fullmatch(checkout) else ()
    former = identifier(order.meta.get(_FORMER_CHECKOUT))  # it can still be paid
    # A webhook makes the plugin mark an order paid and leave its method as it was, even if that is not PayPal.
    has_no_gateway = not order.method or order.method in OFFLINE_METHODS
    paid_by_webhook = has_no_gateway and order.meta.get(_CAPTURED) == "true"
    return PluginMeta(
        title="PayPal",
        owns=order.method.startswith("ppcp-") or paid_by_webhook,
        plugin=bool(checkout or lock),
        ids=frozenset(filter(ID.fullmatch, (checkout, former))),
        lookups=ids,
        due=order.total.quantize(Decimal("1" if order.currency in _WHOLE else "0.01"), ROUND_HALF_UP),
        locked_until=float(lock) if lock.isdecimal() else 0,
        completes_held=True,
        surplus_warning=_SURPLUS,
        moves_money_on=("marked paid",),
    )


def fields(payment: Payment, order: Order) -> Fields:
    details = payment.details
    meta: dict[str, Any] = {"_ppcp_paypal_payment_mode": "live" if payment.live else "sandbox"}
    if "intent" in details:  # it has a checkout, which is what the plugin refunds and captures through
        meta |= {_CHECKOUT: payment.id, "_ppcp_paypal_intent": details["intent"]}
    if "source" in details:
        meta["_ppcp_paypal_payment_source"] = details["source"]
    # Unless this is "true", a move to processing or completed captures the order's authorisation.
    meta[_CAPTURED] = "false" if payment.state is State.AUTHORISED else "true"
    if "paypal_fee" in details and not (order.meta.get(_FEES) and order.meta.get(_CHECKOUT) == payment.id):
        parts = ("gross_amount", "paypal_fee", "net_amount")
        meta[_FEES] = {part: {"currency_code": payment.currency, "value": details[part]} for part in parts}
        meta["PayPal Transaction Fee"] = details["paypal_fee"]
    return Fields(payment.shown_as, METHOD, "PayPal", meta)


def detach_meta(order: Order) -> dict[str, Any]:
    """While an order holds a checkout, every save makes it PayPal's again, and a paid status then tries to capture."""
    checkout = order.meta.get(_CHECKOUT)
    return {_CHECKOUT: "", _FORMER_CHECKOUT: checkout} if checkout else {}


def refund_meta(payment: Payment, refund: Refund, order: Order) -> dict[str, Any]:
    """The plugin books every refund that this list does not name."""
    noted = order.meta.get(_REFUNDS)
    ids = list(noted.values()) if isinstance(noted, dict) else noted if isinstance(noted, list) else []
    # Records are paired by amount, so the one being made may really stand for another refund of the same amount.
    missing = [other.id for other in payment.refunds if other.state == "succeeded" and other.id not in ids]
    return {_REFUNDS: [*ids, *missing]} if missing else {}
