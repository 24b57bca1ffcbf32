"""What Mollie Payments for WooCommerce keeps on an order."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from sidecar.gateways.base import Fields
from sidecar.gateways.mollie.snapshot import TITLE
from sidecar.rules.order import Order, PluginMeta
from sidecar.rules.payment import Payment, Refund, State, identifier
from sidecar.wording import say

METHODS = "mollie_wc_gateway_"
_CARD = f"{METHODS}creditcard"
_PAYMENT, _ORDER = "_mollie_payment_id", "_mollie_order_id"
_PROCESSED, _AUTHORISED, _CAPTURE = "_mollie_paid_and_processed", "_mollie_authorized", "_mollie_payment_status"
_PAID_ELSEWHERE = "_mollie_paid_by_other_gateway"
_WHOLE = ("ISK", "JPY")
_SURPLUS = say(
    "Unless the guard stops it, the Mollie plugin will mark this order refunded once you refund all of that payment, "
    "and may email the buyer. If it does, delete the refund's record, and restore the order's status."
)


def plugin_meta(order: Order) -> PluginMeta:
    held = map(identifier, (order.transaction_id, order.meta.get(_PAYMENT), order.meta.get(_ORDER)))
    ids = dict.fromkeys(held)
    payments, orders = ([ref for ref in ids if ref.startswith(prefix)] for prefix in ("tr_", "ord_"))
    return PluginMeta(
        title=TITLE,
        owns=order.method.startswith(METHODS),
        plugin=bool(order.meta.get(_PAYMENT) or order.meta.get(_ORDER)),
        ids=frozenset((*payments, *orders)),
        # The plugin notes only an order's first attempt. An id is looked up once, so this waits until one has paid.
        lookups=(*payments, *(orders if order.ever_paid or not payments else ())),
        due=order.total.quantize(Decimal("1" if order.currency in _WHOLE else "0.01"), ROUND_HALF_UP),
        completes_held=True,
        surplus_warning=_SURPLUS,
        moves_money_on=("marked paid", "refund recorded") if _awaits_capture(order) else ("marked paid",),
    )


def _awaits_capture(order: Order) -> bool:
    """While the plugin takes the order's card for uncaptured, any refund record makes it void that card."""
    return order.method == _CARD and order.meta.get(_CAPTURE) == "authorized"


def fields(payment: Payment, order: Order) -> Fields:
    """The plugin refunds, captures and voids whatever these ids name, so all three must be this payment's."""
    method = METHODS + payment.details.get("method", "creditcard")
    checkout = payment.details.get("order", payment.id)
    meta: dict[str, Any] = {
        _PAYMENT: payment.id,
        _ORDER: checkout,
        "_mollie_payment_mode": "live" if payment.live else "test",
    }
    if payment.state is State.CAPTURED:
        # Without this flag, a late webhook about an earlier attempt would fail the order.
        meta[_PROCESSED] = "1"
        meta |= {key: "0" for key in (_AUTHORISED, _PAID_ELSEWHERE) if order.meta.get(key)}
        meta |= {_CAPTURE: "captured"} if order.meta.get(_CAPTURE) else {}
    elif payment.state is State.AUTHORISED and (method, payment.details.get("capture")) == (_CARD, "manual"):
        meta |= {_CAPTURE: "authorized", _AUTHORISED: "1"}  # by which wp-admin offers to capture it
    if payment.disputes and not payment.contested:
        # Its next webhook would hold the order over any chargeback that this list lacks, even a reversed one.
        meta["_mollie_processed_chargeback_ids"] = [dispute.id for dispute in reversed(payment.disputes)]
    return Fields(checkout, method, TITLE, meta)


def refund_meta(payment: Payment, refund: Refund, order: Order) -> dict[str, Any]:
    """The plugin books no refund twice. But it may have missed that this payment was captured."""
    stale = _awaits_capture(order) and order.meta.get(_PAYMENT) == payment.id
    return {_CAPTURE: "captured"} if stale else {}
