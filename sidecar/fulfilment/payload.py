"""What a target is sent. The stored body has no customer data: `include_order` adds that as the request leaves."""

from collections.abc import Mapping
from datetime import UTC, datetime

import msgspec

from sidecar.ledger.rows import encode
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
