"""What only a statement asks of the store: how it writes and counts its money, and its refund records by date."""

import itertools
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, TypeVar

from msgspec import Struct, ValidationError, convert

from sidecar.errors import RemoteError
from sidecar.statement.sales import Analytics
from sidecar.store.listing import PAGE, gmt
from sidecar.store.transport import CACHED, NoRoute, Transport
from sidecar.wording import say

_Shape = TypeVar("_Shape")
# Without `dp`, an amount is rounded to the decimals of the shop's own currency.
_REFUNDS = {"_fields": "id,parent_id,amount,date_created_gmt", "dp": 8, "per_page": PAGE}


class _Setting(Struct):
    id: str
    value: Any = None


class DatedRefund(Struct, frozen=True):
    id: int
    amount: Decimal
    date_created_gmt: datetime
    parent_id: int = 0  # an order's own list leaves it out

    @property
    def at(self) -> float:
        return self.date_created_gmt.replace(tzinfo=UTC).timestamp()


def _read(store: Transport, route: str, query: dict[str, Any], shape: type[_Shape]) -> _Shape:
    try:
        return convert(store.call(f"wc/v3/{route}", query), shape, strict=False)
    except ValidationError:
        raise RemoteError(say("The store's answer for {route} cannot be read.", route=route)) from None


def writes_decimal_comma(store: Transport) -> bool:
    route = "settings/general/woocommerce_price_decimal_sep"
    return bool(_read(store, route, {"_fields": "id,value"}, _Setting).value == ",")


def analytics(store: Transport) -> Analytics:
    settings = {
        each.id: each.value for each in _read(store, "settings/wc_admin", {"_fields": "id,value"}, list[_Setting])
    }
    excluded, usual = settings.get("woocommerce_excluded_report_order_statuses"), Analytics()
    return Analytics(
        frozenset(map(str, excluded)) if isinstance(excluded, list) else usual.excluded,
        str(settings.get("woocommerce_date_type") or usual.date_type),
    )


def refunds_of(store: Transport, order_id: int) -> list[DatedRefund]:
    """The order itself lists them without their dates."""
    return _read(store, f"orders/{order_id}/refunds", _REFUNDS, list[DatedRefund])


def refunds_between(store: Transport, since: float, until: float) -> Iterator[DatedRefund]:
    query = _REFUNDS | {"after": gmt(since - 1), "before": gmt(until)}  # WooCommerce leaves out both ends
    query |= {"dates_are_gmt": "true", "orderby": "id", "order": "asc"}
    last: list[DatedRefund] = []
    for number in itertools.count(1):
        try:
            page = _read(store, "refunds", query | {"page": number}, list[DatedRefund])
        except NoRoute:
            raise RemoteError(say("The store cannot list its refunds, which needs WooCommerce 9.0 or newer.")) from None
        if page and page == last:
            raise RemoteError(CACHED, outage=True)
        yield from (last := page)
        if len(page) < PAGE:
            return
