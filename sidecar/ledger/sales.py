"""Every recent sale of the shop, whichever way it was paid, so that those which nobody checks can be counted."""

import json
from collections.abc import Collection
from datetime import UTC, datetime
from decimal import Decimal

from msgspec import Struct

from sidecar.ledger import services, state
from sidecar.ledger.database import Database
from sidecar.ledger.rows import IN, listed
from sidecar.rules.order import UNPLACED, Order

DAYS = 30
_NO_SALE = UNPLACED | {"pending", "failed", "cancelled"}
# Its method is that of a gateway in the config, whose payments of that time are compared.
# Or, as in a shop with no plugin, a gateway has shown money for it.
_CHECKED = f"""(EXISTS (SELECT 1 FROM json_each(?) WHERE key = gateway AND value <= sold_at) OR EXISTS (
    SELECT 1 FROM orders o JOIN payments p ON p.order_ref = o.ref
    WHERE (o.id, o.key_hash) = (sales.order_id, sales.key_hash) AND p.state = 'captured' AND p.gateway {IN}))"""


class Group(Struct, frozen=True):
    checked: bool
    method: str
    gateway: str
    currency: str
    orders: int
    amount: Decimal


class Sale(Struct, frozen=True):
    order_id: int
    number: str
    sold_at: datetime
    amount: Decimal
    currency: str
    marked_by: str


def _sold_at(order: Order) -> float | None:
    """None for what is no sale. A sub-order repeats a part of its parent, and cash on delivery has no paid date yet."""
    is_part = order.parent_id and not order.renewal
    if is_part or order.total <= 0 or order.status in _NO_SALE or not order.paid:
        return None
    return order.paid_at or order.created_at


def _marked_by(order: Order) -> str:
    """Who let an order with no payment method go ahead: a member of staff's name, or "" if that is not known."""
    went_ahead = (change for change in order.changes if change.goes_ahead or (change.paid and not change.was))
    first = None if order.method else next(went_ahead, None)
    return "".join(filter(str.isprintable, first.name))[:100] if first else ""


def is_recent(order: Order, now: float) -> bool:
    return max(order.created_at, order.paid_at or 0) >= now - DAYS * 86400


def note(db: Database, order: Order, gateway: str) -> None:
    """`gateway` is the one whose payment method the order has, in the config or not."""
    if (sold_at := _sold_at(order)) is None:
        db.execute("DELETE FROM sales WHERE order_id = ?", [order.id])
        return
    sale = (order.id, order.key_hash, order.number, sold_at, float(order.total * 1000), order.currency)
    way = (order.method, gateway, _marked_by(order))
    db.execute("INSERT OR REPLACE INTO sales VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", [*sale, *way])


def forget_old(db: Database, now: float) -> None:
    db.execute("DELETE FROM sales WHERE sold_at < ?", [now - DAYS * 86400])


def _compared_since(db: Database, gateways: Collection[str]) -> str:
    """By gateway, as JSON. The first pass goes back 30 days, but one that is added later is polled from the cut-off."""
    cut_off = state.get(db, "cut_off", 0) if state.get(db, "deep_at") else 0
    return json.dumps({name: min(cut_off, services.cursor(db, name).listed_since or cut_off) for name in gateways})


def groups(db: Database, gateways: Collection[str], now: float) -> list[Group]:
    sql = f"""SELECT {_CHECKED}, method, gateway, currency, count(*), total(thousandths)
              FROM sales WHERE sold_at >= ? GROUP BY 1, 2, 3, 4"""
    rows = db.execute(sql, [_compared_since(db, gateways), listed(gateways), now - DAYS * 86400]).fetchall()
    return [
        Group(bool(checked), method, gateway, currency, orders, Decimal(thousandths) / 1000)
        for checked, method, gateway, currency, orders, thousandths in rows
    ]


def with_no_method(db: Database, gateways: Collection[str], now: float, most: int) -> list[Sale]:
    """Those that are not checked, the newest first."""
    sql = f"""SELECT order_id, number, sold_at, thousandths, currency, marked_by FROM sales
              WHERE sold_at >= ? AND method = '' AND NOT {_CHECKED} ORDER BY sold_at DESC, order_id DESC LIMIT ?"""
    rows = db.execute(sql, [now - DAYS * 86400, _compared_since(db, gateways), listed(gateways), most]).fetchall()
    return [
        Sale(order_id, number, datetime.fromtimestamp(at, UTC), Decimal(thousandths) / 1000, currency, name)
        for order_id, number, at, thousandths, currency, name in rows
    ]
