"""What Viva.com Smart Checkout for WooCommerce leaves on an order: its method and, once paid, a transaction id."""

import re
from decimal import ROUND_HALF_UP, Decimal

from sidecar.gateways.base import Fields
from sidecar.gateways.viva.transactions import transaction_id
from sidecar.rules.order import Order, PluginMeta
from sidecar.rules.payment import Payment

TITLE = "Viva.com"
METHOD = "vivacom_smart"
REFERENCE = "WooCommerce - "  # and the order's number
OBSTACLE = "the Viva.com plugin has not recorded the payment, so it could then be refunded only at Viva.com"

_ANY_METHOD = re.compile(r"(?<![a-z])viva")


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
    )


def fields(payment: Payment, order: Order) -> Fields:
    # Under the plugin's method, wp-admin would offer a refund that fails for any payment but the plugin's own.
    return Fields(payment.id, METHOD if payment.claim.by_plugin else "viva", TITLE, {})
