"""An order that is ready to ship, and that none of our gateways can vouch for."""

from sidecar.rules.facts import Notice
from sidecar.rules.order import Order
from sidecar.rules.purchase import Purchase
from sidecar.wording import say


def unverified(purchase: Purchase) -> Notice | None:
    order = purchase.order
    if not _may_be_ready(order) or _concerns_a_gateway(purchase) or _ships_with_its_parent(purchase):
        return None
    unclear = say(
        'It is cash on delivery with the status "{status}", which may or may not mean ready to ship. '
        "If it is not ready, leave this open: it is sent once the order is Processing.",
        status=order.status,
    )
    # Cash on delivery gets its paid date only when it is completed, which may be weeks after it was shipped.
    at = order.created_at if order.method == "cod" else order.paid_at or order.created_at
    return Notice(
        "order.unverified",
        "",
        at,
        None,
        order.total - order.refunded,
        {"payment_method": order.method},
        money_at=at,
        doubt="" if order.paid else unclear,
    )


def _may_be_ready(order: Order) -> bool:
    """Cash on delivery needs no payment first, so any custom status may mean that it is."""
    called_off = order.status in ("on-hold", "refunded") or 0 < order.total <= order.refunded
    due = order.paid or (order.method == "cod" and order.custom)
    return due and not (called_off or order.awaits_the_rest or order.at_the_till)


def _concerns_a_gateway(purchase: Purchase) -> bool:
    """Then it is `order.paid` or a case. A free order owes nothing, whichever method it names."""
    order, balance = purchase.order, purchase.balance
    money = balance.kept or balance.promised or purchase.unlinked_money or any(p.at_stake for p in balance.surplus)
    named = any(meta.owns for meta in purchase.facts.plugin_meta.values())
    return bool(money or purchase.lost_payments or (named and (order.total or order.paid_total)))


def _ships_with_its_parent(purchase: Purchase) -> bool:
    family = purchase.facts.family
    parts = (*family.instalments, *family.sub_orders) if family else ()
    return purchase.order.own_type or any(part.order.id == purchase.order.id for part in parts)
