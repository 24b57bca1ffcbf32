"""Whom an order goes to, and what is in it. This is customer data: it is passed on, and never stored or logged."""

import hmac
import html
import json
import re
from collections import Counter, defaultdict
from typing import Any

from msgspec import Struct, ValidationError, convert
from msgspec.structs import astuple

from sidecar.errors import RemoteError
from sidecar.rules.contents import Contents
from sidecar.rules.order import hash_key
from sidecar.store.listing import PAGE
from sidecar.store.transport import NO_SUCH_ORDER, UNREADABLE, Refused, Transport

_FIELDS = "order_key,billing,shipping,customer_note,line_items,shipping_lines,refunds"
CONTENTS = "billing,shipping,line_items,shipping_lines,needs_processing"  # the fields that `contents` reads
_COLLECTED = ("local_pickup", "legacy_local_pickup", "pickup_location")
_MALFORMED = (KeyError, TypeError, ValueError, AttributeError, ArithmeticError, ValidationError)


class Address(Struct, frozen=True):
    first_name: str = ""
    last_name: str = ""
    company: str = ""
    address_1: str = ""
    address_2: str = ""
    city: str = ""
    state: str = ""
    postcode: str = ""
    country: str = ""


class Contact(Struct, frozen=True):
    name: str
    email: str
    phone: str


class Item(Struct, frozen=True):
    name: str
    sku: str
    product_id: int
    variation_id: int
    quantity: int | float  # what is left to ship; plugins sell by the metre
    options: dict[str, str]


class Details(Struct, frozen=True):
    shipping: Address
    contact: Contact
    line_items: list[Item]
    shipping_method: str
    customer_note: str


def read(store: Transport, order_id: int, key_hash: str) -> Details | None:
    """None if the store no longer has the order. Another customer's may have its id by now."""
    route = f"wc/v3/orders/{order_id}"
    try:
        order = store.call(route, {"_fields": _FIELDS})
        if hash_key(order["order_key"]) != key_hash:
            return None
        return _details(order, _taken_back(store, order_id, len(order["refunds"])))
    except Refused as refusal:
        if refusal.code == NO_SUCH_ORDER:
            return None
        raise
    except _MALFORMED:
        raise RemoteError(UNREADABLE) from None


def contents(store: Transport, order: Any) -> Contents | None:
    """From an order's reply with the fields CONTENTS. None if they cannot be read, or WooCommerce has erased them.

    It costs a request only for an order that has refunds and is not completed.
    """
    try:
        if any(meta["key"] == "_anonymized" for meta in order["meta_data"]):
            return None
        address = _address(order)
        where = ["".join(text.casefold().split()) for text in (*astuple(address), _phone(order))]
        is_collected = any(line["method_id"] in _COLLECTED for line in order["shipping_lines"])
        is_delivered = order.get("needs_processing", True) and not is_collected
        has_street = bool((address.address_1 + address.address_2).strip())
        has_returns = order["refunds"] and order["status"] != "processing" and order["date_completed_gmt"]
        items = "" if has_returns else _digest(order, _goods(store, order))
        return Contents(_digest(order, where), items, is_delivered and not has_street)
    except (Refused, *_MALFORMED):
        return None


def _goods(store: Transport, order: Any) -> list[object]:
    """What is left to ship. A line's product id and SKU are left out, since deleting the product takes them away."""
    taken_back, goods = _taken_back(store, order["id"], len(order["refunds"])), list[object]()
    for line in order["line_items"]:
        shown = (meta for meta in line["meta_data"] if not meta["key"].startswith("_"))
        options = sorted((meta["key"], meta["value"]) for meta in shown if isinstance(meta.get("value"), str))
        if (left := line["quantity"] - taken_back[str(line["id"])]) > 0:
            goods.append([line["id"], line["name"], options, f"{left:g}"])
    return goods


def _digest(order: Any, value: object) -> str:
    """Keyed with the order's key, which is never stored, so the database alone cannot confirm a guess."""
    return hmac.new(order["order_key"].encode(), json.dumps(value).encode(), "sha256").hexdigest()[:16]


def has_goods_to_ship(store: Transport, order_id: int) -> bool:
    """Whether any item is not virtual. Only the products say so. One that cannot be read counts as goods."""
    try:
        for line in store.call(f"wc/v3/orders/{order_id}", {"_fields": "line_items"})["line_items"]:
            variation = f"/variations/{line['variation_id']}" if line["variation_id"] else ""
            if not store.call(f"wc/v3/products/{line['product_id']}{variation}", {"_fields": "id,virtual"})["virtual"]:
                return True
    except (Refused, *_MALFORMED):
        return True
    return False


def _taken_back(store: Transport, order_id: int, count: int) -> Counter[str]:
    """By the id of the order's line. A refund's quantities are negative."""
    refunds = []
    for start in range(0, count, PAGE):
        page = {"_fields": "line_items", "per_page": PAGE, "page": start // PAGE + 1}
        refunds += store.call(f"wc/v3/orders/{order_id}/refunds", page)
    quantities = Counter[str]()
    for line in (line for refund in refunds for line in refund["line_items"]):
        line_id = next((meta["value"] for meta in line["meta_data"] if meta["key"] == "_refunded_item_id"), "")
        quantities[str(line_id)] += abs(line["quantity"])
    return quantities


def _text(value: object) -> str:
    """WooCommerce keeps "&" as "&amp;", and a label must not. With no semicolon, as in "Tim&reggie", it was typed."""
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), str(value or ""))


def _address(order: Any) -> Address:
    """A shop that ships only to the billing address may leave the other one empty."""
    shipping = order["shipping"]
    used = shipping if shipping["address_1"] or shipping["address_2"] else order["billing"]
    return convert({name: _text(value) for name, value in used.items()}, Address)


def _phone(order: Any) -> str:
    return _text(order["shipping"].get("phone") or order["billing"]["phone"])


def _details(order: Any, taken_back: Counter[str]) -> Details:
    billing = {name: _text(value) for name, value in order["billing"].items()}
    items = (_item(line, line["quantity"] - taken_back[str(line["id"])]) for line in order["line_items"])
    return Details(
        _address(order),
        Contact(f"{billing['first_name']} {billing['last_name']}".strip(), billing["email"], _phone(order)),
        [item for item in items if item.quantity > 0],
        ", ".join(_text(line["method_title"]) for line in order["shipping_lines"]),
        _text(order["customer_note"]),
    )


def _item(line: Any, quantity: float) -> Item:
    # WooCommerce shows the buyer only these: a size, a colour, an engraving.
    chosen = defaultdict(list)  # add-ons repeat a name for each box that is ticked
    for meta in line["meta_data"]:
        if not meta["key"].startswith("_") and isinstance(meta["display_value"], str):
            chosen[_text(meta["display_key"])].append(_text(meta["display_value"]))
    options = {name: ", ".join(values) for name, values in chosen.items()}
    name, sku = _text(line["name"]), _text(line["sku"])
    return Item(name, sku, line["product_id"], line["variation_id"], quantity, options)
