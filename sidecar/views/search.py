"""Finds an order by whatever a person has at hand: first in the database, and failing that in the store."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from sidecar import gateways
from sidecar.errors import RemoteError
from sidecar.ledger import index, lookups, names, orders, payments, reports, shop
from sidecar.ledger.database import Database
from sidecar.ledger.reports_rows import OrderRow
from sidecar.ops import addresses
from sidecar.rules.order import Order
from sidecar.views import fitting, order
from sidecar.wording import say, sentences

if TYPE_CHECKING:  # a search that the database answers loads no HTTP client
    from sidecar.context import Context

LONGEST = 300
TOO_LONG = say("That is too long for an order number or a payment id.")
_MOST_BY_AMOUNT = 10
_ID = re.compile(r"(?=.*[a-zA-Z])(?=.*[\d_])[\w.-]{8,255}", re.ASCII)
_NO_SUCH_ORDER = say(
    "The store has no order with that number, and the sidecar knows no payment or refund with that id. "
    "Check the spelling, and give all of it. A new payment can take some minutes to arrive. "
    "Look up a buyer's name or email in wp-admin."
)
_OFFLINE = {
    "bacs": say("The buyer chose to pay by bank transfer."),
    "cheque": say("The buyer chose to pay by cheque."),
    "cod": say("The buyer chose to pay in cash on delivery."),
}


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
    fitting: list[order.Stray]  # payments with no order that have its total and time


class Found(Struct, frozen=True):
    orders: list[OrderRow]
    strays: list[order.Stray]
    sure: bool  # the store could add nothing
    in_store: list[InStore] = []
    store_error: str = ""
    by_amount: bool = False

    @property
    def anything(self) -> bool:
        return bool(self.orders or self.strays or self.in_store)

    @property
    def is_one_order(self) -> bool:
        return len(self.orders) == 1 and not (self.strays or self.in_store or self.store_error or self.by_amount)

    @property
    def why_not(self) -> str:
        if self.store_error:
            return sentences(say("The store cannot be asked just now, so it may have such an order."), self.store_error)
        return "" if self.anything else _NO_SUCH_ORDER


class _Query(Struct, frozen=True):
    names: tuple[str, ...]  # each may be an order's number, or the id of a payment, a refund or a dispute
    order_id: int = 0


def _read(db: Database, text: str) -> _Query:
    text = re.sub(rf"^({'|'.join(gateways.names())}):", "", names.tidy(text), flags=re.IGNORECASE)
    if by_id := re.search(r"(?:^id:|/wp-admin/.*[?&](?:post|id)=)(\d{1,15})\b", text, re.ASCII | re.IGNORECASE):
        return _Query((), int(by_id[1]))
    if address := re.match(r"(https?://)?([\w-]+\.)+[a-z]{2,}/", text, re.IGNORECASE):
        # Ids are long and hold a digit or an underscore. The last is the page's own.
        parts = re.findall(r"[\w-]{8,}", text[address.end() :])
        return _Query((text, *(part for part in reversed(parts) if re.search(r"[\d_]", part))))
    typed = (text, names.without_label(text))
    # A shop's own numbers may have words in them, so a text that is known as it stands is not taken apart.
    is_known = any(names.spellings(db, prefix + name) for name in typed for prefix in ("", "number:"))
    buried = () if is_known or names.amounts(text) else names.buried_in(text)
    found = tuple(filter(None, dict.fromkeys((*typed, *buried))))
    return _Query(found, int(found[-1]) if found and re.fullmatch(r"\d{1,15}", found[-1], re.ASCII) else 0)


def id_in(db: Database, text: str) -> str:
    """What looks like a gateway's id, without the prefix, words or address around it, or ""."""
    bare = (name.rstrip(".") for name in _read(db, text).names)
    return next(filter(_ID.fullmatch, bare), "")


def with_currency_code(db: Database, text: str) -> str:
    """Gives "12,50 RON" for "12,50 lei" in a shop that writes it so. "R1002" may be an order's number, and stays."""
    numbers = (shop.locale(db) or shop.Locale()).numbers
    if not numbers or not any(map(str.isalpha, numbers.symbol)) or text.isalnum():
        return text
    coded = text.replace(numbers.symbol, numbers.currency, 1)
    return coded if names.amounts(coded) and not names.amounts(text) else text


def is_an_amount(text: str, found: Found) -> bool:
    """Bare digits are one only if no order has them for its number."""
    return bool(names.amounts(text)) and not (names.tidy(text).isdecimal() and found.anything)


def _spellings(db: Database, query: _Query, prefix: str = "") -> list[str]:
    return [found for name in query.names for found in names.spellings(db, prefix + name)]


def in_database(db: Database, text: str) -> Found:
    query = _read(db, text)
    spelt = _spellings(db, query) + _spellings(db, query, payments.PART)
    named = [row for name in spelt for row in reports.orders_called(db, name)]
    by_id = [reports.order(db, entry.ref) for entry in orders.with_id(db, query.order_id)]
    numbers = names.numbers_with(db, query.order_id) if query.names and query.order_id and not named else ()
    by_serial = [row for number in numbers for row in reports.orders_called(db, number)]
    rows = {row.ref: row for row in (*named, *by_serial, *by_id) if row}
    strays = order.strays(db, payments.known_as(db, spelt))
    # A match by id alone is not sure: the same digits may be the number of an order that only the store has.
    sure = bool(strays) or any(not row.gone for row in (named if query.names else rows.values()))
    return Found([*rows.values()], strays, sure)


def with_that_amount(db: Database, text: str, found: Found) -> Found:
    """Adds the newest orders of that total, and the payments of that amount that have no order."""
    amounts = names.amounts(text)
    entries = [entry for amount in amounts for entry in lookups.orders_of(db, amount, _MOST_BY_AMOUNT)]
    rows = {row.ref: row for row in (*found.orders, *(reports.order(db, entry.ref) for entry in entries)) if row}
    strays = order.strays(db, (known for amount in amounts for known in lookups.strays_of(db, amount, _MOST_BY_AMOUNT)))
    return replace(found, orders=[*rows.values()], strays=[*found.strays, *strays], by_amount=True)


def ask_the_store(ctx: "Context", text: str, found: Found) -> Found:
    """It changes nothing, and makes a few requests at most."""
    db, rows = ctx.ledger.read(), {row.ref: row for row in found.orders}
    try:
        listed = next(filter(None, _candidates(ctx, _read(db, text), found)), [])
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


def _is_meant(ctx: "Context", query: _Query, each: Order) -> bool:
    wanted = {name.casefold() for name in query.names}
    held = (ref for meta in ctx.plugin_meta(each).values() for ref in meta.ids)
    return any(name.casefold() in wanted for name in (each.number, each.transaction_id, *held))


def _is_like(query: _Query, each: Order) -> bool:
    """Its number ends in those digits, or its total is that amount."""
    if query.order_id:
        return names.serial(each.number) == query.order_id
    return each.total in names.amounts(query.names[0])


def _candidates(ctx: "Context", query: _Query, found: Found) -> Iterator[list[Order]]:
    """The cheapest question first."""
    db, store, is_meant = ctx.ledger.read(), ctx.store, partial(_is_meant, ctx, query)
    numbers = names.numbers_with(db, query.order_id) if query.names and query.order_id else ()
    refs = [*_spellings(db, query), *_spellings(db, query, "number:"), *(f"number:{number}" for number in numbers)]
    by_id = [*store.orders({*index.find(db, refs)[:5], query.order_id} - {0}).values()]
    if not query.names or any(map(is_meant, by_id)):
        yield [each for each in by_id if is_meant(each)] + [
            e for e in by_id if e.id == query.order_id and not is_meant(e)
        ]
    if query.names:
        yield _from_the_lists(ctx, query, by_id)
    if query.order_id and not found.orders and (parent_id := store.order_of_refund(query.order_id)):
        yield [*store.orders([parent_id]).values()]


def _from_the_lists(ctx: "Context", query: _Query, read: list[Order]) -> list[Order]:
    """WooCommerce's own search knows custom numbers only with some plugins, and the newest are not indexed yet."""
    alike = {each.id: each for each in read if _is_like(query, each)}
    with_that_id = {each.id: each for each in read if each.id == query.order_id}
    for listed in ctx.store.newest_and_matching(query.names[-1]):
        if meant := {each.id: each for each in listed if _is_meant(ctx, query, each)}:
            return [*(meant | with_that_id).values()]
        alike |= {each.id: each for each in listed if _is_like(query, each)}
    return [*(alike | with_that_id).values()][:_MOST_BY_AMOUNT]


def _why_not_followed(found: Order, gateway: str) -> str:
    if gateway and found.ever_paid:
        return say("The store counts it as paid through {gateway}. The sidecar has not checked that.", gateway=gateway)
    if not found.total:
        return say("There is nothing to pay.")
    if found.method in _OFFLINE:
        return sentences(_OFFLINE[found.method], say("No gateway sees that, so the sidecar cannot check it."))
    if found.method and not gateway:
        return say(
            'Its payment method, "{method}", is not one of the gateways that the sidecar checks.', method=found.method
        )
    if found.ever_paid:
        return say("It was marked paid with no payment method, so the sidecar has no payment to check.")
    return say("It is not marked paid. The sidecar has seen no payment for it, and follows it once one comes.")


def _explain(ctx: "Context", found: Order, *, named: bool) -> InStore:
    db, placed_at = ctx.ledger.read(), datetime.fromtimestamp(found.created_at, UTC)
    gateway = next((meta.title for meta in ctx.plugin_meta(found).values() if meta.owns or meta.ids), "")
    fits = () if found.ever_paid else fitting.payments_for(db, found.id, found.total, found.currency, placed_at)
    return InStore(
        id=found.id,
        number=found.number,
        status=found.status,
        total=found.total,
        currency=found.currency,
        placed_at=placed_at,
        text=say("A payment names it, but is not linked to it.") if named else _why_not_followed(found, gateway),
        checkable=bool(gateway),
        admin_url=addresses.in_wp_admin(ctx.config, db, found.id),
        fitting=order.strays(db, fits),
    )
