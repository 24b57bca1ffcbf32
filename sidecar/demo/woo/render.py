"""Orders, refunds and notes as the REST API shows them."""

import math
import time
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from .. import buyer
from ..wire import Json
from .order import Line, Note, Order, Refund, tax_of

SHIPPING = {
    "first_name": buyer.FIRST_NAME,
    "last_name": buyer.LAST_NAME,
    "company": "",
    "address_1": buyer.STREET,
    "address_2": "",
    "city": buyer.CITY,
    "state": "",
    "postcode": buyer.POSTCODE,
    "country": buyer.COUNTRY,
    "phone": buyer.PHONE,
}
ORDER_DETAILS: Json = {
    "version": "10.9.1",
    "prices_include_tax": False,
    "shipping": SHIPPING,
    "customer_ip_address": buyer.IP_ADDRESS,
    "customer_user_agent": "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
    "customer_note": f"Please leave it with the neighbour of {buyer.NAME}.",
    "tax_lines": [],
    "shipping_lines": [],
    "fee_lines": [],
    "coupon_lines": [],
}
PRODUCT = {"name": "Enamel mug", "product_id": 11, "sku": "MUG"}
VIRTUAL_PRODUCT = {"name": "Field guide (PDF)", "product_id": 12, "sku": "GUIDE"}
ZERO_AMOUNTS = ("discount_total", "discount_tax", "shipping_total", "shipping_tax", "cart_tax", "total_tax")


def _iso(moment: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment))


def _fits_json(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_fits_json, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float) or math.isfinite(value)


def _meta(owner: int, meta: dict[str, Any]) -> list[Json]:
    """INF by itself is stored as text. Inside an array it stays a number, and WordPress empties the whole entry."""

    def entry(key: str, value: Any) -> Json:
        if not _fits_json(value):
            if not isinstance(value, float):
                return {}
            value = str(value).upper()
        return {"id": zlib.crc32(key.encode(), owner), "key": key, "value": value}

    return [entry(key, value) for key, value in meta.items()]


@dataclass
class View:
    decimals: int  # `dp`, or else the shop's
    shop_decimals: int
    utc_offset: int
    fields: set[str]  # `_fields`; empty for all
    guard: bool = False
    journal: Callable[[int], Json | None] | None = None  # gives an order's, if the plugin keeps one

    def amount(self, value: Decimal) -> str:
        return str(value.quantize(Decimal(1).scaleb(-self.decimals), ROUND_HALF_UP))

    def only_wanted(self, data: Json) -> Json:
        if not self.fields:
            return data
        kept = {name: value for name, value in data.items() if name in self.fields}
        for name, _, part in (field.partition(".") for field in self.fields if "." in field):
            if name in self.fields:
                continue
            if isinstance(data.get(name), list):
                kept[name] = []  # WordPress takes the part for a position in the list
            elif isinstance(data.get(name), dict) and part in data[name]:
                kept.setdefault(name, {})[part] = data[name][part]
        return kept

    def alone(self, data: Json) -> Json:
        """An object that is not in a list has `_links`, whatever `_fields` asks for."""
        return data | {"_links": {"self": [{"href": "https://shop.example/wp-json/wc/v3"}]}}

    def _dates(self, **moments: int | None) -> Json:
        return {
            name + suffix: None if moment is None else _iso(moment + offset)
            for name, moment in moments.items()
            for suffix, offset in (("", self.utc_offset), ("_gmt", 0))
            if not self.fields or name + suffix in self.fields
        }

    def _lines(self, lines: tuple[Line, ...], *, refunded: bool) -> Json:
        shown: Json = {"line_items": [], "shipping_lines": [], "fee_lines": []}
        sign = -1 if refunded else 1
        for line in lines:
            net = self.amount(sign * line.net)
            data = {
                "id": line.id + 1000 * refunded,
                "total": net,
                "total_tax": self.amount(sign * tax_of([line])),
                "taxes": [{"id": rate, "total": self.amount(sign * tax)} for rate, tax in line.taxes.items()],
                "meta_data": _meta(line.id, {"_refunded_item_id": str(line.id)} if refunded else {}),
            }
            item = {"product_id": line.product_id, "variation_id": 0, "quantity": sign * line.quantity, "subtotal": net}
            shown[line.kind].append(data | PRODUCT | item if line.kind == "line_items" else data)
        return shown

    def order(self, order: Order, home: str, listed: bool = False) -> Json:
        # WooCommerce rounds a total as it loads the order, so `dp` only adds zeros.
        total = self.amount(order.total.quantize(Decimal(1).scaleb(-self.shop_decimals), ROUND_HALF_UP))
        product = VIRTUAL_PRODUCT if order.virtual else PRODUCT
        item = {"id": order.id, "variation_id": 0, "quantity": 1, "subtotal": total, "total": total}
        lines = [asdict(line) for line in order.items] or [{}]
        data = {
            "id": order.id,
            "parent_id": order.parent_id,
            "number": order.number,
            "order_key": order.key,
            "status": order.status,
            "currency": order.currency,
            "total": total,
            "customer_id": order.customer_id,
            "payment_method": order.payment_method,
            "payment_method_title": order.payment_method_title,
            "transaction_id": order.transaction_id,
            "created_via": order.created_via,
            "meta_data": _meta(order.id, order.meta),
            "line_items": [item | product | line | {"taxes": [], "meta_data": []} for line in lines],
            "refunds": [
                {
                    "id": refund.id,
                    "reason": refund.reason,
                    "total": "-" + self.amount(refund.amount),
                    "total_tax": self.amount(0 - tax_of(refund.lines)),
                }
                for refund in sorted(order.refunds, key=lambda refund: -refund.created)
            ],
            "payment_url": f"{home}/checkout/order-pay/{order.id}/?pay_for_order=true&key={order.key}",
            "is_editable": order.status in ("pending", "on-hold"),
            "needs_payment": order.status in ("pending", "failed", "checkout-draft") and order.total > 0,
            "needs_processing": not order.virtual,
            **dict.fromkeys(ZERO_AMOUNTS, self.amount(Decimal(0))),
            **ORDER_DETAILS,
            "billing": SHIPPING | {"email": order.email},
            "cart_hash": order.cart_hash,
            "total_tax": self.amount(tax_of(order.lines)),
            **(self._lines(order.lines, refunded=False) if order.lines else {}),
            **self._dates(
                date_created=order.created,
                date_modified=order.modified,
                date_paid=order.date_paid,
                date_completed=order.date_completed,
            ),
        }
        if self.guard and "sidecar_checkouts" in self.fields and not (order.date_paid and order.transaction_id):
            data["sidecar_checkouts"] = list(order.checkouts)
        if self.journal and "sidecar_journal" in self.fields:
            data["sidecar_journal"] = self.journal(order.id)
        links = {"self": [{"href": f"{home}/wp-json/wc/v3/orders/{order.id}"}]}
        return self.only_wanted(data) | ({} if listed and self.fields else {"_links": links})

    def refund(self, refund: Refund) -> Json:
        data = {
            "id": refund.id,
            "amount": self.amount(refund.amount),
            "reason": refund.reason,
            "refunded_by": 1,
            "refunded_payment": refund.moved_money,
            "meta_data": _meta(refund.id, refund.meta),
            **self._lines(refund.lines, refunded=True),
        }
        return self.only_wanted(data | self._dates(date_created=refund.created))

    def note(self, note: Note) -> Json:
        data = {"id": note.id, "author": note.author, "note": note.text, "customer_note": note.for_customer}
        return self.only_wanted(data | self._dates(date_created=note.created))
