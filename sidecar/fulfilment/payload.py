"""What a target is sent. The stored body has no customer data: `include_order` adds that as the request leaves."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal

import msgspec

from sidecar.ledger.deliveries import Delivery
from sidecar.ledger.rows import encode
from sidecar.rules.contents import Consignment
from sidecar.rules.facts import Notice
from sidecar.rules.money import plain
from sidecar.rules.order import Order
from sidecar.rules.shipping import UNVERIFIED
from sidecar.store.order_details import Details


def currency(order: Order, notice: Notice) -> str:
    return notice.payment.currency if notice.payment else order.currency


def body(key: str, shop: str, order: Order, notice: Notice) -> str:
    payment = notice.payment
    data = {
        "shop": shop,
        "order_id": order.id,
        "order_number": order.number,
        "amount": plain(notice.amount, currency(order, notice)),
        "currency": currency(order, notice),
        "gateway": payment and payment.gateway,
        "payment_id": payment and payment.id,
        **notice.extra,
    }
    return envelope(key, notice.kind, notice.at, data)


def columns(key: str, shop: str, order: Order, notice: Notice) -> dict[str, str | None]:
    """Those of a delivery that follow from its notice."""
    content = {"body": body(key, shop, order, notice), "currency": currency(order, notice)}
    return {"kind": notice.kind, "amount": str(notice.amount), **content}


def sequel(key: str, kind: str, parcel: Delivery, data: Mapping[str, object], now: float) -> str:
    """An update or a cancellation. It repeats its parcel's fields, since the store may no longer have the order."""
    repeated = msgspec.json.decode(parcel.body)["data"]
    repeated.pop("payment_method", None)
    return envelope(key, kind, now, {**repeated, "parcel_id": parcel.idempotency_key, **data})


def update(order: Order, now: Consignment, changed: Sequence[str]) -> dict[str, object]:
    to_collect = plain(Decimal(now.amount_to_collect), order.currency) if now.amount_to_collect else None
    amount = plain(order.total - order.refunded, order.currency)
    return {"amount": amount, "currency": order.currency, "changed": changed, "amount_to_collect": to_collect}


def names_a_payment(stored: str) -> bool:
    return bool(msgspec.json.decode(stored)["data"]["payment_id"])


def envelope(key: str, kind: str, at: float, data: Mapping[str, object]) -> str:
    timestamp = f"{datetime.fromtimestamp(at, UTC):%Y-%m-%dT%H:%M:%SZ}"
    return encode({"id": key, "type": kind, "timestamp": timestamp, "data": data})


def method_in(stored: str) -> str:
    return str(msgspec.json.decode(stored)["data"]["payment_method"])


def as_unverified(stored: str, method: str) -> str:
    action = msgspec.json.decode(stored)
    action["type"] = UNVERIFIED
    action["data"] |= {"gateway": None, "payment_id": None, "payment_method": method}
    return encode(action)


def with_details(stored: str, details: Details | None) -> str:
    action = msgspec.json.decode(stored)
    action["data"]["order"] = details
    return encode(action)
