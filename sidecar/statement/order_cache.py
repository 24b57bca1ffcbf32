"""Orders that were read once and are needed again. They hold customer data, so they stay in memory, compressed."""

import pickle
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from sidecar.ledger.database import portions
from sidecar.rules.order import Order
from sidecar.store.client import Store
from sidecar.store.listing import PAGE


class OrderCache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._pages: list[bytes] = []
        self._page_of: dict[int, int | None] = {}  # None where the store has no such order

    def keep(self, pages: Iterable[list[Order]]) -> Iterator[list[Order]]:
        for page in pages:
            self._add(page)
            yield page

    def _add(self, page: Collection[Order]) -> None:
        self._page_of |= dict.fromkeys((order.id for order in page), len(self._pages))
        self._pages.append(zlib.compress(pickle.dumps(list(page))))

    def orders(self, ids: Collection[int], *, sure_of: Collection[int] | None = None) -> dict[int, Order]:
        """As Store.orders, which is asked only for those that it has not given yet."""
        if unread := {order_id for order_id in ids if order_id not in self._page_of}:
            found = self._store.orders(unread, sure_of=sure_of)
            self._page_of |= dict.fromkeys(unread if sure_of is None else unread & {*sure_of})
            for portion in portions(list(found.values()), PAGE):
                self._add(portion)
        wanted = defaultdict(set)
        for order_id in ids:
            if (number := self._page_of.get(order_id)) is not None:
                wanted[number].add(order_id)
        pages = ((pickle.loads(zlib.decompress(self._pages[number])), here) for number, here in wanted.items())
        return {order.id: order for page, here in pages for order in page if order.id in here}
