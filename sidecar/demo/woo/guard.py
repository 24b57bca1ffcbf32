"""The guard's conditional writes, checks of claims and quiet releases. Its locks are in `OpenOrder`."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from ..wire import Json
from .call import error
from .journal import API, Actor
from .order import Order

_LONGEST = 255
_EXPECTABLE = {"order_key", "status", "paid", "total", "currency", "refunded", "transaction_id", "entry"}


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


def check_expectations(order: Order, body: Json, decimals: int, last_seq: int | None) -> None:
    expects = body.get("sidecar_expects") or {}
    actual = {
        "order_key": order.key,
        "status": order.status,
        "paid": order.date_paid is not None,
        "total": order.total,
        "currency": order.currency,
        "refunded": order.refunded,
        "transaction_id": order.transaction_id,
    } | ({} if last_seq is None else {"entry": last_seq})
    differing = [name for name, value in expects.items() if not _holds(value, actual.get(name, ...), decimals)]
    if differing:
        raise error(409, "woo_sidecar_conflict", f"Order {order.id} differs in {', '.join(differing)}.")
    reopens = body.get("set_paid") and body.get("status", order.status) in ("pending", "failed")
    if reopens and not expects.get("paid") and body.get("transaction_id") in order.completed_by:
        raise error(409, "woo_sidecar_conflict", f"This payment has already completed order {order.id}.")


def actor_of(write: Json) -> Actor:
    if "sidecar_expects" not in write:
        return API
    if len(action := write.get("sidecar_action", "")) > _LONGEST:
        raise error(400, "woo_sidecar_invalid", "sidecar_action is too long.")
    return Actor("sidecar", action=action)


def check_claims(items: list[Json]) -> None:
    if len(items) > 100 or not all(map(_is_well_formed, items)):
        raise error(400, "woo_sidecar_invalid", "The claims cannot be read.")


def _is_well_formed(item: Json) -> bool:
    texts = [
        *(item[name] for name in ("key", "target", "kind", "detail", "payment", "token")),
        *item.get("replaces", ()),
    ]
    fits = bool(item["key"]) and item["key"].isascii() and all(len(text) <= _LONGEST for text in texts)
    wanted = (
        bool(item["token"] and item["order_id"])
        if item["want"] == "taken"
        else item["want"] in ("confirmed", "released")
    )
    return fits and wanted and item.get("sidecar_expects", {}).keys() <= _EXPECTABLE


def may_relay(order: Order | None, body: Json) -> bool:
    """A relayed webhook has no API key, so the key of the order that the plugin would change is its proof."""
    expects = body["sidecar_expects"]
    return order is not None and expects.get("order_key") == order.key and not expects.get("paid")


def repeated_emails(order: Order, body: Json) -> tuple[str, ...]:
    """The emails that this write must not send, if it is the sidecar's release of a paid order."""
    held = order.status == "on-hold" and order.date_paid is not None
    if not held or body.get("sidecar_expects") is None or body.get("status") not in ("processing", "completed"):
        return ()
    # For an order that was paid before the guard came, WooCommerce's own traces must do.
    traces = {
        "customer_processing_order": order.announced and not {"processing", "completed"}.isdisjoint(order.history),
        "customer_completed_order": order.date_completed is not None,
    }
    watched = "paid" in order.guard_saw
    return tuple(email for email, traced in traces.items() if email in order.guard_saw or (traced and not watched))
