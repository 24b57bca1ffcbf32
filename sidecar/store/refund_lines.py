"""Reads an order's lines and those of its refund records, and words the lines of a new record."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from msgspec import Struct, ValidationError, convert

from sidecar.rules import tax
from sidecar.rules.order import Order
from sidecar.rules.tax import Line, Reversal
from sidecar.store.listing import PAGE
from sidecar.store.transport import Refused, StoreFatalError, Transport

# A shop whose prices include tax keeps its lines unrounded.
_QUERY = {"_fields": "line_items,shipping_lines,fee_lines", "dp": 6}


class _Tax(Struct, frozen=True):
    id: int
    total: str  # empty for a rate that does not apply to the line


class _Meta(Struct, frozen=True):
    key: str = ""
    value: Any = None


class _Line(Struct, frozen=True):
    id: int
    total: Decimal
    taxes: list[_Tax]
    quantity: Decimal = Decimal(0)
    product_id: int = 0
    variation_id: int = 0
    meta_data: list[_Meta] = []

    def sold(self) -> Line:
        return Line(self.id, self.total, {t.id: Decimal(t.total or 0) for t in self.taxes}, self.quantity)

    def refunded(self) -> Line:
        """A record's line is negative, and names the order's line in its meta."""
        of_line = next((int(meta.value) for meta in self.meta_data if meta.key == "_refunded_item_id"), 0)
        return Line(of_line, -self.total, {t.id: -Decimal(t.total or 0) for t in self.taxes}, -self.quantity)


class _Lines(Struct, frozen=True):
    line_items: list[_Line]
    shipping_lines: list[_Line]
    fee_lines: list[_Line]

    @property
    def all(self) -> list[_Line]:
        return [*self.line_items, *self.shipping_lines, *self.fee_lines]


class _Product(Struct, frozen=True):
    downloadable: bool


def reversal(store: Transport, order: Order, amount: Decimal) -> Reversal:
    """For a new record of this amount. Where the store will not tell, the refund is recorded all the same."""
    try:
        return _reversal(store, order, amount)
    except (Refused, StoreFatalError, ValidationError, ArithmeticError, ValueError, TypeError) as error:
        if isinstance(error, StoreFatalError) and error.in_flight:  # a proxy's error, which may pass
            raise
        return tax.UNREADABLE


def _reversal(store: Transport, order: Order, amount: Decimal) -> Reversal:
    route = f"wc/v3/orders/{order.id}"
    lines = convert(store.call(route, _QUERY), _Lines, strict=False)
    listed = store.call(f"{route}/refunds", _QUERY | {"per_page": PAGE}) if order.refunds else []
    records = convert(listed, list[_Lines], strict=False)
    sold, refunded = [line.sold() for line in lines.all], [line.refunded() for r in records for line in r.all]
    if len(records) == PAGE or not all(line.id for line in refunded):
        return tax.UNREADABLE
    found = tax.reversal(order, amount, sold, refunded)
    if not found.lines or tax.is_all_that_is_left(order, amount):
        return found
    return tax.reversal(order, amount, sold, refunded, _downloads(store, lines.line_items))


def _downloads(store: Transport, items: Iterable[_Line]) -> set[int]:
    routes = {
        item.id: f"wc/v3/products/{item.product_id}" + (f"/variations/{item.variation_id}" if item.variation_id else "")
        for item in items
        if item.product_id  # or it has been deleted
    }
    products = {
        route: convert(store.call(route, {"_fields": "downloadable"}), _Product) for route in sorted({*routes.values()})
    }
    return {line_id for line_id, route in routes.items() if products[route].downloadable}


def as_request(lines: Iterable[Line]) -> list[dict[str, Any]]:
    return [
        {
            "id": line.id,
            "quantity": int(line.quantity) if line.quantity == int(line.quantity) else float(line.quantity),
            "refund_total": f"{line.net:f}",
            "refund_tax": [{"id": rate, "refund_total": f"{line.taxes[rate]:f}"} for rate in sorted(line.rates)],
        }
        for line in lines
    ]
