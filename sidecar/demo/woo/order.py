"""What the store keeps, and the table that finds it."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from .. import buyer

HIDDEN_FROM_LISTS = ("trash", "checkout-draft", "auto-draft")
SORT_KEYS = ("id", "created", "modified")
Window = tuple[float, float]  # both ends excluded, as WooCommerce's `after` and `before` are
ALWAYS: Window = (float("-inf"), float("inf"))


@dataclass(slots=True)
class Note:
    id: int
    text: str
    created: int
    for_customer: bool = False
    through_api: bool = False
    author: str = "WooCommerce"


@dataclass(frozen=True, slots=True)
class Line:
    """A priced item, shipping charge or fee. In a refund, it has the id of the order's line and is still positive."""

    id: int
    net: Decimal
    taxes: dict[int, Decimal]  # by the id of the rate
    kind: str = "line_items"  # or "shipping_lines", "fee_lines"
    quantity: int = 1
    product_id: int = 11


def tax_of(lines: Iterable[Line]) -> Decimal:
    return sum((tax for line in lines for tax in line.taxes.values()), Decimal(0))


@dataclass(slots=True)
class Refund:
    id: int
    amount: Decimal
    reason: str
    created: int
    meta: dict[str, Any]
    moved_money: bool = False
    lines: tuple[Line, ...] = ()


@dataclass(frozen=True, slots=True)
class Item:
    product_id: int
    variation_id: int = 0
    quantity: int = 1


@dataclass(slots=True)
class Order:
    id: int
    number: str
    key: str
    total: Decimal
    currency: str
    created: int
    modified: int
    status: str = "pending"
    payment_method: str = "stripe"
    payment_method_title: str = ""
    transaction_id: str = ""
    created_via: str = "checkout"
    customer_id: int = 0
    parent_id: int = 0
    own_type: bool = False  # a plugin's order type, which the API gives by id but neither lists nor changes
    cart_hash: str = ""  # the checkout gives equal carts the same one
    email: str = buyer.EMAIL
    checkouts: tuple[str, ...] = ()  # in a plugin's own table, which only the guard shows
    virtual: bool = False  # and downloadable, so that payment completes it
    items: tuple[Item, ...] = ()  # by default, one of a product whose stock is not managed
    lines: tuple[Line, ...] = ()  # shown in place of the items, where prices or taxes matter
    date_paid: int | None = None
    date_completed: int | None = None
    stock_reduced: bool = False
    announced: bool = False  # the shop was sent its "new order" email
    completed_by: tuple[str, ...] = ()  # the transaction ids whose completion the guard saw
    guard_saw: frozenset[str] = frozenset()  # "paid", and the ids of the emails that were sent
    meta: dict[str, Any] = field(default_factory=dict)
    refunds: list[Refund] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    # Effects, counted for tests.
    stock_taken: int = 0  # how many times over the order's items are out of stock
    completions: int = 0  # runs of woocommerce_payment_complete
    emails: list[str] = field(default_factory=list)  # WooCommerce's email ids
    history: list[str] = field(default_factory=list)  # every status it was moved to

    @property
    def refunded(self) -> Decimal:
        return sum((refund.amount for refund in self.refunds), Decimal(0))

    @property
    def customer_emails(self) -> list[str]:
        return [email for email in self.emails if email.startswith("customer_")]

    @property
    def api_notes(self) -> list[str]:
        return [note.text for note in self.notes if note.through_api]

    def copy(self) -> "Order":
        return replace(
            self,
            meta=dict(self.meta),
            refunds=list(self.refunds),
            notes=list(self.notes),
            emails=list(self.emails),
            history=list(self.history),
        )


@dataclass(frozen=True)
class Query:
    statuses: tuple[str, ...] = ("any",)
    include: tuple[int, ...] = ()
    exclude: tuple[int, ...] = ()
    created: Window = ALWAYS
    modified: Window = ALWAYS
    search: str = ""
    created_via: tuple[str, ...] = ()
    orderby: str = "created"
    searches_transactions: bool = True
    parents: tuple[int, ...] = ()
    product: int = 0

    def admits(self, order: Order) -> bool:
        return (
            not order.own_type
            and any(group in self.statuses for group in _groups(order.status))
            and self.created[0] < order.created < self.created[1]
            and self.modified[0] < order.modified < self.modified[1]
            and (not self.created_via or order.created_via in self.created_via)
            and (not self.parents or order.parent_id in self.parents)
            and (not self.product or any(item.product_id == self.product for item in order.items))
        )

    def finds(self, order: Order) -> bool:
        in_transaction = self.searches_transactions and self.search.lower() in order.transaction_id.lower()
        return in_transaction or self.search in ("", str(order.id))


def _groups(status: str) -> tuple[str, ...]:
    return (status,) if status in HIDDEN_FROM_LISTS else (status, "any")


class OrderTable:
    """Orders by id, with a sorted index for each status and sort key."""

    def __init__(self) -> None:
        self.rows: dict[int, Order] = {}
        self._indexes: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
        self._found: dict[Query, list[Order]] = {}
        self.by_reference: dict[str, int] = {}  # a transaction id, or a meta value ending in _id

    def add(self, order: Order) -> None:
        self.rows[order.id] = order
        self._move(order.id, set(), self._entries(order))
        self._remember(order)

    def remove(self, order: Order) -> None:
        del self.rows[order.id]
        self._move(order.id, self._entries(order), set())

    def update(self, order: Order, changes: dict[str, Any]) -> None:
        before = self._entries(order)
        for name, value in changes.items():
            setattr(order, name, value)
        self._move(order.id, before, self._entries(order))
        self._remember(order)

    def _remember(self, order: Order) -> None:
        for value in (order.transaction_id, *(v for key, v in order.meta.items() if key.endswith("_id"))):
            if value and isinstance(value, str):
                self.by_reference[value] = order.id

    @staticmethod
    def _entries(order: Order) -> set[tuple[str, str, int]]:
        groups = () if order.own_type else _groups(order.status)
        return {(group, key, getattr(order, key)) for group in groups for key in SORT_KEYS}

    def _move(self, order_id: int, old: set[tuple[str, str, int]], new: set[tuple[str, str, int]]) -> None:
        self._found.clear()
        for group, key, value in old - new:
            index = self._indexes[group, key]
            del index[bisect_left(index, (value, order_id))]
        for group, key, value in new - old:
            insort(self._indexes[group, key], (value, order_id))

    def page(self, query: Query, descending: bool, offset: int, size: int) -> tuple[list[Order], int]:
        """One page of the matching orders, and how many match in all."""

        def cut(positions: range) -> range:
            return (positions[::-1] if descending else positions)[offset : offset + size]

        windows = {key: getattr(query, key) for key in SORT_KEYS[1:] if getattr(query, key) != ALWAYS}
        plain = not (
            query.include or query.exclude or query.search or query.created_via or query.parents or query.product
        )
        if plain and len(query.statuses) == 1 and query.orderby in SORT_KEYS and {*windows} <= {query.orderby}:
            index = self._indexes[query.statuses[0], query.orderby]
            span = self._span(index, windows.get(query.orderby, ALWAYS))
            return [self.rows[index[at][1]] for at in cut(span)], len(span)
        if query not in self._found:
            self._found[query] = self._find(query)
        found = self._found[query]
        return [found[at] for at in cut(range(len(found)))], len(found)

    @staticmethod
    def _span(index: list[tuple[int, int]], window: Window) -> range:
        low, high = window
        return range(bisect_left(index, (low, float("inf"))), bisect_left(index, (high, float("-inf"))))

    def _find(self, query: Query) -> list[Order]:
        ids = set(query.include)
        for status in () if query.include else query.statuses:
            indexes = {key: self._indexes[status, key] for key in SORT_KEYS[1:]}
            spans = [(self._span(index, getattr(query, key)), index) for key, index in indexes.items()]
            span, index = min(spans, key=lambda pair: len(pair[0]))
            ids.update(index[at][1] for at in span)
        candidates = (self.rows.get(order_id) for order_id in ids.difference(query.exclude))
        found = [order for order in candidates if order and query.admits(order) and query.finds(order)]
        if query.orderby == "include":
            return sorted(found, key=lambda order: query.include.index(order.id))
        return sorted(found, key=lambda order: (getattr(order, query.orderby), order.id))
