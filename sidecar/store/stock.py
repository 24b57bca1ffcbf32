"""Whether the shop could sell an order's items now. WooCommerce checks that at the checkout, but not at payment."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, TypeVar

from msgspec import Struct, ValidationError, convert

from sidecar.rules.order import Order
from sidecar.store.listing import PAGE
from sidecar.store.transport import Refused, StoreFatalError, Transport
from sidecar.wording import say

T = TypeVar("T")
_PRODUCT = {"_fields": "id,type,status,manage_stock,stock_quantity,stock_status,backorders_allowed"}
_CHECKOUTS = ("checkout", "store-api")  # only orders that were made there reserve stock
_UNKNOWN = say("the store did not say whether its items are in stock")


class _Item(Struct, frozen=True):
    product_id: int  # either id is 0 once that has been deleted
    variation_id: int
    quantity: Decimal


class _Basket(Struct, frozen=True):
    line_items: list[_Item]
    created_via: str = ""


class _Product(Struct, frozen=True):
    id: int
    status: str
    manage_stock: bool | str  # a variation's may be "parent"
    stock_quantity: Decimal | None
    stock_status: str
    backorders_allowed: bool
    type: str = ""


def was_given_back(order: Order) -> bool:
    """Whether WooCommerce has put this order's items back in stock, so that reinstating it takes them again."""
    return order.status == "cancelled" or (order.status == "pending" and order.paid_at is not None)


def shortage(store: Transport, order_id: int) -> str:
    """Why the order's items cannot all be taken from stock, or ""."""
    try:
        return next(_shortages(store, order_id), "")
    except (Refused, StoreFatalError, ValidationError) as error:
        if isinstance(error, StoreFatalError) and error.in_flight:  # a proxy's error, which may pass
            raise
        return _UNKNOWN


def _read(store: Transport, kind: type[T], route: str, query: dict[str, Any]) -> T:
    return convert(store.call(f"wc/v3/{route}", query), kind, strict=False)


def _shortages(store: Transport, order_id: int) -> Iterator[str]:
    items = _read(store, _Basket, f"orders/{order_id}", {"_fields": "line_items"}).line_items
    # Checkouts are read before the stock, so one that is paid in between is counted twice, and never missed.
    checkouts = {product: _checkouts(store, product, order_id) for product in {item.product_id for item in items} - {0}}
    wanted: dict[int, Decimal] = defaultdict(Decimal)
    for item in items:
        if not (found := _on_sale(store, item)):
            yield say("one of its products is no longer on sale")
            continue
        product, sold = found
        if sold.stock_status == "outofstock":
            yield say("product {id} is out of stock", id=str(sold.id))
        elif sold.manage_stock and not sold.backorders_allowed:
            keeper = product if sold.manage_stock == "parent" else sold
            wanted[keeper.id] += item.quantity
            # Of a parent's stock, this also counts what is reserved of variations that have their own.
            rivals = (other for other in checkouts[product.id] if keeper.id in (other.product_id, other.variation_id))
            left, reserved = keeper.stock_quantity or 0, sum(other.quantity for other in rivals)
            if left < wanted[keeper.id]:
                yield say("product {id} has only {quantity} in stock", id=str(keeper.id), quantity=str(left))
            elif left - reserved < wanted[keeper.id]:
                yield say("buyers who are still paying may need the last of product {id}", id=str(keeper.id))


def _on_sale(store: Transport, item: _Item) -> tuple[_Product, _Product] | None:
    """The item's product, and what was sold: its variation, or the product again."""
    if not item.product_id:
        return None
    product = sold = _read(store, _Product, f"products/{item.product_id}", _PRODUCT)
    if item.variation_id:
        sold = _read(store, _Product, f"products/{product.id}/variations/{item.variation_id}", _PRODUCT)
    lost_its_variation = product.type.startswith("variable") and not item.variation_id
    return (product, sold) if product.status == sold.status == "publish" and not lost_its_variation else None


def _checkouts(store: Transport, product_id: int, order_id: int) -> list[_Item]:
    """The items of the other pending orders that have this product. The API does not show the reservations."""
    query = {"status": "pending", "product": product_id, "per_page": PAGE, "_fields": "created_via,line_items"}
    baskets = _read(store, list[_Basket], "orders", query | {"exclude": order_id})
    if len(baskets) == PAGE:
        raise StoreFatalError(_UNKNOWN)
    return [item for basket in baskets if basket.created_via in _CHECKOUTS for item in basket.line_items]
