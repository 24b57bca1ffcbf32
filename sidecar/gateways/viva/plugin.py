"""What Viva.com Smart Checkout for WooCommerce leaves on an order: its method and, once paid, a transaction id."""

import re
from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from sidecar.gateways.base import Fields, Relay
from sidecar.gateways.viva.transactions import Card, Transaction, transaction_id
from sidecar.rules.order import Order, PluginMeta
from sidecar.rules.payment import Payment, identifier
from sidecar.wording import say

TITLE = "Viva.com"
METHOD = "vivacom_smart"
REFERENCE = "WooCommerce - "  # and the order's number
OBSTACLE = say("the Viva.com plugin has not recorded the payment, so it could then be refunded only at Viva.com")
ROUTE = "wc_vivacom_smart/v1/payments_methods_endpoint"

_PAYMENT_CREATED = 1796
_ANY_METHOD = re.compile(r"(?<![a-z])viva")


def source_code(options: Mapping[str, Any], *, live: bool) -> str:
    return identifier(options.get("source_code" if live else "demo_source_code"))


def plugin_meta(order: Order) -> PluginMeta:
    owns, plugin = bool(_ANY_METHOD.search(order.method)), order.method.startswith((METHOD, "vivawallet"))
    # Other gateways' ids are UUIDs too.
    ids = (held,) if owns and (held := transaction_id(order.transaction_id)) else ()
    # The plugin refunds and captures from a table of its own, which it fills only as it completes a pending order.
    recorded = bool(ids and order.paid_at)
    return PluginMeta(
        title=TITLE,
        owns=owns,
        plugin=plugin,
        ids=frozenset(ids),
        lookups=ids,
        due=order.total.quantize(Decimal("0.01"), ROUND_HALF_UP),
        obstacle=OBSTACLE if plugin and not recorded else "",
        moves_money_on=(),  # only its own buttons in wp-admin capture and void
    )


def fields(payment: Payment, order: Order) -> Fields:
    # Under the plugin's method, wp-admin would offer a refund that fails for any payment but the plugin's own.
    its_own = payment.claim.by_plugin and (not order.paid or order.transaction_id in payment.ids)
    return Fields(payment.id, METHOD if its_own else "viva", TITLE, {})


def relay(row: Transaction, card: Card) -> Relay:
    """The plugin asks Viva for the status itself. It saves the card from these fields, for a subscription."""
    data = {
        "OrderCode": row.order_code,
        "TransactionId": row.id,
        "TransactionTypeId": row.transaction_type.transaction_type_id,
        "BankId": card.bank_id,
        "CardNumber": card.credit_card and card.credit_card.number,
        "CardExpirationDate": card.credit_card and card.credit_card.expiration_date,
    }
    return Relay(ROUTE, {"EventTypeId": _PAYMENT_CREATED, "EventData": data})
