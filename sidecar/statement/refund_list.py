"""The shop's refund records by date. An order lists its own without their dates."""

import itertools
from collections.abc import Iterator
from decimal import Decimal

from msgspec import Struct, ValidationError, convert

from sidecar.errors import RemoteError
from sidecar.store.listing import PAGE, gmt
from sidecar.store.transport import CACHED, NoRoute, Transport


class DatedRefund(Struct, frozen=True):
    id: int
    parent_id: int
    amount: Decimal


def made_between(store: Transport, since: float, until: float) -> Iterator[DatedRefund]:
    query = {"after": gmt(since - 1), "before": gmt(until)}  # WooCommerce leaves out both ends
    query |= {"dates_are_gmt": "true", "orderby": "id", "order": "asc", "_fields": "id,parent_id,amount"}
    last: list[DatedRefund] = []
    for number in itertools.count(1):
        try:
            reply = store.call("wc/v3/refunds", query | {"per_page": PAGE, "page": number})
            page = convert(reply, list[DatedRefund], strict=False)
        except NoRoute:
            raise RemoteError("The store cannot list its refunds, which needs WooCommerce 9.0 or newer.") from None
        except ValidationError:
            raise RemoteError("The store's list of refunds cannot be read.") from None
        if page and page == last:
            raise RemoteError(CACHED, outage=True)
        yield from (last := page)
        if len(page) < PAGE:
            return
