"""Reads a list of orders around those that the store fails on, and finds out which they are."""

import itertools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Protocol

import structlog

from sidecar.errors import RemoteError
from sidecar.rules.order import Order
from sidecar.store.transport import CACHED, StoreFatalError

log = structlog.get_logger()
PAGE = 100
_SMALLER_PAGE = {PAGE: 20, 20: 4, 4: 1}
_NO_ORDER = str(2**53 - 1)  # an id that no order has
_MOST_EXCLUDED = 200  # an address has a limited length
_WIDEST_GAP = 1000  # between the ids of neighbouring orders; posts and refunds take ids too


def gmt(at: float) -> str:
    """A time for a list's filter, beside `dates_are_gmt`."""
    return f"{datetime.fromtimestamp(max(0, at), UTC):%Y-%m-%dT%H:%M:%S}"


def _log(order_id: int, error: RemoteError) -> None:
    log.warning("order_cannot_be_read", order=order_id, cause=str(error))


@dataclass(frozen=True)
class BadOrders:
    known: Collection[int] = ()  # these are not asked for
    found: Callable[[int, RemoteError], None] = _log


class Source(Protocol):
    def probe(self) -> None: ...
    def order(self, order_id: int) -> Order | None: ...
    def listed(self, **query: Any) -> list[Order]: ...
    def listed_ids(self, **query: Any) -> list[int]: ...


def _may_be_one_order(error: RemoteError) -> bool:
    """PHP failed, crashed or hung on the request, as opposed to something that refused it."""
    return not error.outage and (isinstance(error, StoreFatalError) or bool(error.in_flight))


class Listing:
    def __init__(self, store: Source, query: Mapping[str, str], bad_orders: BadOrders) -> None:
        self._store, self._bad_orders, self._filter = store, bad_orders, query
        # By id, so that orders changing meanwhile can repeat on a later page but not slip past.
        self._query = {**query, "orderby": "id", "order": "desc"}
        if excluded := sorted(bad_orders.known)[-_MOST_EXCLUDED:]:
            self._query["exclude"] = ",".join(map(str, excluded))

    def pages(self, first_page: int = 0) -> Iterator[list[Order]]:
        last = None
        for offset in itertools.count(first_page * PAGE, PAGE):
            places = self._places(offset, PAGE)
            if page := list(self._orders(places)):
                if page == last:
                    raise RemoteError(CACHED, outage=True)
                yield (last := page)
            if len(places) < PAGE:
                return

    def _places(self, offset: int, size: int) -> list[Order | int | None]:
        """Each order, or its id where the list fails on it, or None where it fails on that too."""
        place = {"per_page": size, "page": offset // size + 1}
        try:
            return list(self._store.listed(**place, **self._query))
        except RemoteError as error:
            self._blame_an_order(error)
        if size == PAGE:
            self._store.probe()  # a store that fails on every order is down
        if size == 1:
            try:
                return list(self._store.listed_ids(**place, **self._query))
            except RemoteError as error:
                self._blame_an_order(error)
                return [None]
        places: list[Order | int | None] = []
        part = _SMALLER_PAGE[size]
        for start in range(offset, offset + size, part):
            places += self._places(start, part)
            if offset + len(places) < start + part:
                break
        return places

    def _blame_an_order(self, error: RemoteError) -> None:
        """Return only if one bad order explains the error: the same list must work when it matches no order."""
        if not _may_be_one_order(error):
            raise error
        self._store.listed(**self._filter, include=_NO_ORDER)

    def _orders(self, places: Sequence[Order | int | None]) -> Iterator[Order]:
        ids = [place.id if isinstance(place, Order) else place for place in places]
        suspects = [place for place in places if isinstance(place, int)]
        for at in (at for at, place in enumerate(ids) if place is None and (at == 0 or ids[at - 1])):
            suspects += self._between(next(filter(None, ids[at:]), None), ids[at - 1] if at else None)
        yield from (place for place in places if isinstance(place, Order))
        for order_id in suspects:
            if order := self._suspect(order_id):
                yield order

    def _suspect(self, order_id: int, tries: int = 2) -> Order | None:
        """A store that fails now and then must not be taken for one with a bad order."""
        try:
            return self._store.order(order_id)
        except RemoteError as error:
            self._blame_an_order(error)
            if tries > 1:
                return self._suspect(order_id, tries - 1)
            self._bad_orders.found(order_id, error)
            return None

    def _between(self, below: int | None, above: int | None) -> list[int]:
        """The ids on which the list fails, looked for beside those of their neighbours in it."""
        if below is None and above is None:
            below = max(0, self._newest_id() - _WIDEST_GAP // 2)
        low = below + 1 if below is not None else max(1, (above or 0) - _WIDEST_GAP)
        high = min(above or low + _WIDEST_GAP, low + _WIDEST_GAP)
        ids = [order_id for order_id in range(low, high) if order_id not in self._bad_orders.known]
        found = [bad for start in range(0, len(ids), PAGE) for bad in self._failing(ids[start : start + PAGE])]
        if not found:
            log.warning("order_cannot_be_listed", above=below, below=above)
        return found

    def _newest_id(self) -> int:
        """Of the orders that can be listed."""
        for page in range(1, PAGE):
            try:
                return next(iter(self._store.listed_ids(per_page=1, page=page, orderby="id", order="desc")), 0)
            except RemoteError as error:
                self._blame_an_order(error)
        return 0

    def _failing(self, ids: Sequence[int]) -> list[int]:
        try:
            self._store.listed_ids(**self._filter, per_page=PAGE, include=",".join(map(str, ids)))
        except RemoteError as error:
            self._blame_an_order(error)
            half = len(ids) // 2
            return [*self._failing(ids[:half]), *self._failing(ids[half:])] if half else list(ids)
        return []
