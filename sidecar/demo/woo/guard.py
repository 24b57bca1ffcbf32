"""The guard's conditional writes. Its locks are in `OpenOrder`."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from ..wire import Json
from .call import error
from .order import Order


def _holds(expected: Any, actual: Any, decimals: int) -> bool:
    try:
        if isinstance(actual, Decimal):
            shown = actual.quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP)
            return Decimal(str(expected)) in (actual, shown)
        if type(expected) is type(actual):
            return bool(expected == actual)
    except ArithmeticError:
        pass
    raise error(400, "woo_sidecar_invalid", "sidecar_expects holds something that cannot be checked.")


def check_expectations(order: Order, body: Json, decimals: int) -> None:
    expects = body.get("sidecar_expects") or {}
    actual = {
        "order_key": order.key,
        "status": order.status,
        "paid": order.date_paid is not None,
        "total": order.total,
        "currency": order.currency,
        "refunded": order.refunded,
        "transaction_id": order.transaction_id,
    }
    differing = [name for name, value in expects.items() if not _holds(value, actual.get(name, ...), decimals)]
    if differing:
        raise error(409, "woo_sidecar_conflict", f"Order {order.id} differs in {', '.join(differing)}.")
    reopens = body.get("set_paid") and body.get("status", order.status) in ("pending", "failed")
    if reopens and not expects.get("paid") and body.get("transaction_id") in order.completed_by:
        raise error(409, "woo_sidecar_conflict", f"This payment has already completed order {order.id}.")
