"""Finds an order by whatever a person has at hand: first in the database, and failing that in the store."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from sidecar.errors import RemoteError
from sidecar.ledger import index, names, orders, payments, reports
from sidecar.ledger.database import Database
from sidecar.ledger.reports_rows import OrderRow
from sidecar.ops import addresses
from sidecar.rules.order import Order
from sidecar.views import order

if TYPE_CHECKING:  # a search that the database answers loads no HTTP client
    from sidecar.context import Context

LONGEST = 300
TOO_LONG = "That is too long for an order number or a payment id."
_NO_SUCH_ORDER = (
    "The store has no order with that number, and the sidecar knows no payment or refund with that id. "
    "Check the spelling, and give all of it. A new payment can take some minutes to arrive. "
    "Look up a buyer's name or email in wp-admin."
)
_OFFLINE = {"bacs": "by bank transfer", "cheque": "by cheque", "cod": "in cash on delivery"}


class InStore(Struct, frozen=True):
    """An order that the store has, and the sidecar does not follow."""

    id: int
    number: str
    status: str
    total: Decimal
    currency: str
    placed_at: datetime
    text: str  # why the sidecar does not follow it
    checkable: bool  # one of the gateways is meant to pay it
    admin_url: str


class Found(Struct, frozen=True):
    orders: list[OrderRow]
    strays: list[order.Stray]
    sure: bool  # the store could add nothing
    in_store: list[InStore] = []
    store_error: str = ""

    @property
    def anything(self) -> bool:
        return bool(self.orders or self.strays or self.in_store)

    @property
    def is_one_order(self) -> bool:
        return len(self.orders) == 1 and not (self.strays or self.in_store or self.store_error)

    @property
    def why_not(self) -> str:
        if self.store_error:
            return f"The store cannot be asked just now, so it may have such an order. {self.store_error}"
        return "" if self.anything else _NO_SUCH_ORDER


class _Query(Struct, frozen=True):
    names: tuple[str, ...]  # each may be an order's number, or the id of a payment, a refund or a dispute
    order_id: int = 0


def _read(text: str) -> _Query:
    text = names.tidy(text)
    if by_id := re.search(r"(?:^id:|/wp-admin/.*[?&](?:post|id)=)(\d{1,15})\b", text, re.ASCII | re.IGNORECASE):
        return _Query((), int(by_id[1]))
    if address := re.match(r"(https?://)?([\w-]+\.)+[a-z]{2,}/", text, re.IGNORECASE):
        # Ids are long and hold a digit or an underscore. The last is the page's own.
        parts = re.findall(r"[\w-]{8,}", text[address.end() :])
        return _Query((text, *(part for part in reversed(parts) if re.search(r"[\d_]", part))))
    bare = names.without_label(text)
    digits = re.fullmatch(r"\d{1,15}", bare, re.ASCII)
    return _Query(tuple(filter(None, dict.fromkeys((text, bare)))), int(bare) if digits else 0)


def may_be_an_id(text: str) -> bool:
    return bool(re.fullmatch(r"(?=.*[a-zA-Z])(?=.*[\d_])[\w.-]{8,255}", names.tidy(text), re.ASCII))


def may_be_a_payout(text: str, found: Found) -> bool:
    """Bare digits and ids are taken for a payout's only if nothing else has them."""
    if names.amounts(text):
        return not (found.anything and names.tidy(text).isdecimal())
    return may_be_an_id(text) and not found.anything


def _spellings(db: Database, query: _Query, prefix: str = "") -> list[str]:
    return [found for name in query.names for found in names.spellings(db, prefix + name)]


def in_database(db: Database, text: str) -> Found:
    query = _read(text)
    spelt = _spellings(db, query) + _spellings(db, query, payments.PART)
    named = [row for name in spelt for row in reports.orders_called(db, name)]
    by_id = [reports.order(db, entry.ref) for entry in orders.with_id(db, query.order_id)]
    rows = {row.ref: row for row in (*named, *by_id) if row}
    strays = order.strays(db, payments.known_as(db, spelt))
    # A match by id alone is not sure: the same digits may be the number of an order that only the store has.
    sure = bool(strays) or any(not row.gone for row in (named if query.names else rows.values()))
    return Found([*rows.values()], strays, sure)


def ask_the_store(ctx: "Context", text: str, found: Found) -> Found:
    """It changes nothing, and makes a few requests at most."""
    db, rows = ctx.ledger.read(), {row.ref: row for row in found.orders}
    try:
        listed = next(filter(None, _candidates(ctx, _read(text), found)), [])
    except RemoteError as error:
        return replace(found, store_error=str(error))
    outside, named = [], []
    for each in listed:
        if refs := [entry.ref for entry in orders.with_id(db, each.id) if entry.key_hash == each.key_hash]:
            rows |= {row.ref: row for ref in refs if (row := reports.order(db, ref))}
            continue
        held = " ".join(ref for meta in ctx.plugin_meta(each).values() for ref in meta.ids)
        named += (naming := payments.naming(db, each.id, each.number, each.key_hash, held))
        outside.append(_explain(ctx, each, named=bool(naming)))
    return Found([*rows.values()], order.strays(db, named), True, outside)


def _candidates(ctx: "Context", query: _Query, found: Found) -> Iterator[list[Order]]:
    """The cheapest question first."""
    db, store, wanted = ctx.ledger.read(), ctx.store, {name.casefold() for name in query.names}

    def is_meant(each: Order) -> bool:
        held = (ref for meta in ctx.plugin_meta(each).values() for ref in meta.ids)
        return any(name.casefold() in wanted for name in (each.number, each.transaction_id, *held))

    indexed = index.find(db, _spellings(db, query) + _spellings(db, query, "number:"))[:5]
    by_id = [*store.orders({*indexed, query.order_id} - {0}).values()]
    if not wanted or any(map(is_meant, by_id)):
        yield sorted(by_id, key=lambda each: not is_meant(each))
    if wanted:
        # WooCommerce's own search knows custom numbers only with some plugins, and the newest are not indexed yet.
        by_id = [each for each in by_id if each.id == query.order_id]
        for listed in store.newest_and_matching(query.names[-1]):
            if meant := [*filter(is_meant, listed)]:
                yield meant + by_id
        yield by_id
    if query.order_id and not found.orders and (parent_id := store.order_of_refund(query.order_id)):
        yield [*store.orders([parent_id]).values()]


def _explain(ctx: "Context", found: Order, *, named: bool) -> InStore:
    gateway = next((meta.title for meta in ctx.plugin_meta(found).values() if meta.owns or meta.ids), "")
    if named:
        text = "A payment names it, but is not linked to it."
    elif gateway and found.ever_paid:
        text = f"The store counts it as paid through {gateway}. The sidecar has not checked that."
    elif not found.total:
        text = "There is nothing to pay."
    elif found.method in _OFFLINE:
        text = f"The buyer chose to pay {_OFFLINE[found.method]}. No gateway sees that, so the sidecar cannot check it."
    elif found.method and not gateway:
        text = f'Its payment method, "{found.method}", is not one of the gateways that the sidecar checks.'
    elif found.ever_paid:
        text = "It was marked paid with no payment method, so the sidecar has no payment to check."
    else:
        text = "It is not marked paid. The sidecar has seen no payment for it, and follows it once one comes."
    placed, url = (
        datetime.fromtimestamp(found.created_at, UTC),
        addresses.in_wp_admin(ctx.config, ctx.ledger.read(), found.id),
    )
    return InStore(found.id, found.number, found.status, found.total, found.currency, placed, text, bool(gateway), url)
