"""What is left on an order when a payment has stopped being its own."""

from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from sidecar.rules.balance import Balance
from sidecar.rules.facts import Facts
from sidecar.rules.order import Order
from sidecar.rules.payment import Payment

FORMER_METHOD = "_woo_sidecar_former_method"  # order meta: its payment method before the sidecar changed that


def lost_payments(facts: Facts, balance: Balance) -> tuple[str, ...]:
    """The keys of the payments that the order went ahead on and no longer has, unless other money makes up for them."""
    if balance.kept and balance.difference >= 0:
        return ()
    own = {payment.key for payment in facts.payments}
    return tuple(key for key in facts.memory.verified if key not in own)


def ids_left_on(order: Order, detached: Payment, facts: Facts) -> tuple[str, ...]:
    """The payment's ids that the order still holds. One checkout may also have served the order's own payment."""
    ids = detached.ids.difference(*(payment.ids for payment in facts.payments))
    return tuple(sorted(ids & {order.transaction_id, *map(_as_id, order.meta.values())}))


def meta_naming(order: Order, ids: Collection[str]) -> list[str]:
    return [key for key, value in order.meta.items() if _as_id(value) in ids]


def without(order: Order, ids: Collection[str]) -> Order:
    """The order as it will be once these ids are taken off it."""
    naming = meta_naming(order, ids)
    meta = {key: value for key, value in order.meta.items() if key not in naming}
    return replace(order, meta=meta, transaction_id="" if order.transaction_id in ids else order.transaction_id)


def _as_id(value: Any) -> str:
    """Some plugins keep an id in a record of their own."""
    held = value.get("id") if isinstance(value, dict) else value
    return held if isinstance(held, str) else ""
