"""Whom an order goes to, and what is in it. This is customer data: it is passed on, and never stored or logged."""

import html
import re
from collections import Counter, defaultdict
from typing import Any

from msgspec import Struct, ValidationError, convert

from sidecar.errors import RemoteError
from sidecar.rules.order import hash_key
from sidecar.store.listing import PAGE
from sidecar.store.transport import NO_SUCH_ORDER, UNREADABLE, Refused, Transport

_FIELDS = "order_key,billing,shipping,customer_note,line_items,shipping_lines,refunds"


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
        refunds = []
        for start in range(0, len(order["refunds"]), PAGE):
            page = {"_fields": "line_items", "per_page": PAGE, "page": start // PAGE + 1}
            refunds += store.call(f"{route}/refunds", page)
        return _details(order, _taken_back(refunds))
    except Refused as refusal:
        if refusal.code == NO_SUCH_ORDER:
            return None
        raise
    except (KeyError, TypeError, ValueError, AttributeError, ArithmeticError, ValidationError):
        raise RemoteError(UNREADABLE) from None


def _taken_back(refunds: list[Any]) -> Counter[str]:
    """By the id of the order's line. A refund's quantities are negative."""
    quantities = Counter[str]()
    for line in (line for refund in refunds for line in refund["line_items"]):
        line_id = next((meta["value"] for meta in line["meta_data"] if meta["key"] == "_refunded_item_id"), "")
        quantities[str(line_id)] += abs(line["quantity"])
    return quantities


def _text(value: object) -> str:
    """WooCommerce keeps "&" as "&amp;", and a label must not. With no semicolon, as in "Tim&reggie", it was typed."""
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), str(value or ""))


def _details(order: Any, taken_back: Counter[str]) -> Details:
    billing, shipping = ({k: _text(v) for k, v in order[name].items()} for name in ("billing", "shipping"))
    items = (_item(line, line["quantity"] - taken_back[str(line["id"])]) for line in order["line_items"])
    return Details(
        # A shop that ships only to the billing address may leave the other one empty.
        convert(shipping if shipping["address_1"] or shipping["address_2"] else billing, Address),
        Contact(
            f"{billing['first_name']} {billing['last_name']}".strip(),
            billing["email"],
            shipping.get("phone") or billing["phone"],
        ),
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
