"""Keeps the index of the store's orders up to date."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import structlog

from sidecar import gateways
from sidecar.context import DAY, STORE, Context
from sidecar.engine import unreadable
from sidecar.errors import RemoteError
from sidecar.ledger import index, orders, sales, services, state
from sidecar.ledger.database import Database
from sidecar.ledger.index import Change
from sidecar.ops.availability import calling
from sidecar.rules.order import Order
from sidecar.store.listing import PAGE
from sidecar.wording import say

log = structlog.get_logger()
RECENT = 30 * DAY  # an order that was made or paid since then is looked at whenever it is saved
_INVENTORY_PAGES = 100  # in one run
_OVERLAP = 60  # an order is stamped before it is saved
_TRASH = "store:trash"  # its cursor
_CLOCK_SLACK = 900
_FIRST_LOOK_BACK = 2 * 86400  # a checkout stays payable for a day


class NoSuchNumber(Exception):
    """Says what to give instead."""


def add(ctx: Context, db: Database, order: Order, *, deep: bool = False, since: float = math.inf) -> None:
    """Index a listed order, and mark it for a look if that is news. Orders from `since` on count as recent."""
    entries = orders.with_id(db, order.id)
    change = _index(ctx, db, order)
    changed = change is not Change.NONE
    if max(order.created_at, order.paid_at or 0) < min(since, ctx.now() - RECENT) and order.status != "on-hold":
        changed = _is_news_of_an_old_order(order, change, entries)
        deep = deep and (changed or bool(entries))
    if (changed or deep) and (entries or ctx.follows(order)):
        # Declines come in floods, and the background takes a hundred orders in one request.
        index.mark(db, order.id, background=deep or (order.status == "failed" and not order.paid_at and not entries))
    if changed and order.parent_id and order.refunds and orders.with_id(db, order.parent_id):
        index.mark(db, order.parent_id, background=deep)  # the record may be of the parent's money


def _index(ctx: Context, db: Database, order: Order) -> Change:
    if sales.is_recent(order, ctx.now()):
        sales.note(db, order, gateways.owner(order))
    return index.add(db, order, (ref for meta in ctx.plugin_meta(order).values() for ref in meta.ids), ctx.now())


def _is_news_of_an_old_order(order: Order, change: Change, entries: list[orders.Entry]) -> bool:
    """A bulk edit saves thousands of old orders, and a look at each new one would cost a read at its gateway."""
    moved = change is not Change.NONE and any(entry.status != order.status for entry in entries)
    return moved or change is Change.MONEY or (change is Change.FIRST_SEEN and _may_have_changed(order))


def _may_have_changed(order: Order) -> bool:
    """For an old order with no earlier sight to compare: anything but a plain sale, or one that was never paid."""
    if order.paid_at is None and order.status in ("cancelled", "failed"):
        return False
    plain = order.status in ("processing", "completed") and not order.refunds
    return not plain or order.paid_total not in (None, order.total)


def id_of(ctx: Context, name: str) -> int:
    """The order that a person means. A number is never taken for the id of an order that is shown under another."""
    number = name.strip().removeprefix("#")
    digits = re.fullmatch(r"(id:)?(\d{1,15})", number, re.ASCII)
    if digits and digits[1]:
        return int(digits[2])
    db, refs = ctx.ledger.read(), [f"number:{number}"]
    if not index.find(db, refs):
        with calling(ctx, STORE):
            order = ctx.store.order(int(number)) if digits else None
        if order and order.number == number:
            return order.id
        store_pages(ctx, listing(ctx, modified_after=ctx.now() - RECENT), deep=False)
    match index.find(db, refs):
        case [order_id]:
            return order_id
        case []:
            raise NoSuchNumber(
                say("Found no order {number}. Give its id, from its address in wp-admin, as in id:900.", number=number)
            )
        case ids:
            choices = ", ".join(f"id:{order_id}" for order_id in ids)
            raise NoSuchNumber(say("Several orders have that number. Choose one of these: {ids}.", ids=choices))


def listing(
    ctx: Context, *, modified_after: float | None = None, before: float | None = None, status: str = "any"
) -> Iterator[list[Order]]:
    """The store's pages. An order that it cannot give is left out, and named in a case."""
    bad_orders = unreadable.bad_orders(ctx)
    return ctx.store.pages(modified_after=modified_after, before=before, status=status, bad_orders=bad_orders)


def store_pages(
    ctx: Context,
    pages: Iterable[list[Order]],
    *,
    deep: bool,
    since: float = math.inf,
    progress: Callable[[int], None] | None = None,
) -> float:
    """Index the pages, and give the time of the newest change among them."""
    newest = 0.0
    with calling(ctx, STORE):
        for page in pages:
            with ctx.ledger.write() as db:
                for order in page:
                    add(ctx, db, order, deep=deep, since=since)
            newest = max(newest, *(order.modified_at for order in page))
            if progress:
                progress(len(page))
    return newest


def catch_up(ctx: Context, most_pages: int | None = None) -> bool:
    """Index the orders that changed since last time, and say whether that was all. Only then does the cursor move."""
    began, cursor = ctx.now(), services.cursor(ctx.ledger.read(), STORE).changes_until
    if cursor is None or cursor > began:
        cursor = began - _FIRST_LOOK_BACK
    since, sizes = cursor - _OVERLAP, list[int]()
    pages = listing(ctx, modified_after=since)
    newest = store_pages(ctx, islice(pages, most_pages), deep=False, since=since, progress=sizes.append)
    if len(sizes) == most_pages:
        if sizes[-1] == PAGE:
            return False
        # A short page is the last, unless a bad order was left out of it.
        newest = max(newest, store_pages(ctx, pages, deep=False, since=since))
    # The store's own stamps move it, so a store whose clock is behind ours loses nothing.
    with ctx.ledger.write() as db:
        services.move_cursor(db, STORE, "changes_until", max(cursor, min(newest, began), began - _CLOCK_SLACK))
    return True


def take_inventory(ctx: Context) -> None:
    """Index the orders from before the first start, once, so that a later edit can be told from a real change.

    It follows a complete `catch_up`, and leaves alone what has been saved lately, so it hides no change.
    """
    db, began = ctx.ledger.read(), ctx.now()
    if ctx.dry_run or state.get(db, "inventory_at"):
        return
    first = done = int(state.get(db, "inventory_pages", 0))
    pages = ctx.store.pages(before=state.get(db, "cut_off", began), first_page=first)
    try:
        with calling(ctx, STORE):
            for done, page in enumerate(islice(pages, _INVENTORY_PAGES), first + 1):
                with ctx.ledger.write() as db:
                    for order in page:
                        if order.modified_at < began - DAY and not index.has_seen(db, order.id):
                            _index(ctx, db, order)
                    state.put(db, "inventory_pages", done)
    except RemoteError as error:  # it only saves requests, so it spoils no run
        log.warning("inventory_interrupted", cause=str(error))
        return
    if done < first + _INVENTORY_PAGES:
        with ctx.ledger.write() as db:
            state.put(db, "inventory_at", began)


def catch_up_on_sales(ctx: Context, *, just_listed: bool) -> None:
    """A first start has just listed the last 30 days' orders. An upgraded database has not kept their sales."""
    if state.get(ctx.ledger.read(), "sales_listed_at"):
        return
    if not just_listed:
        store_pages(ctx, listing(ctx, modified_after=ctx.now() - sales.DAYS * DAY), deep=False)
    with ctx.ledger.write() as db:
        state.put(db, "sales_listed_at", ctx.now())


def catch_up_on_trash(ctx: Context, first_since: float) -> None:
    """The store lists its trash only when asked for that alone. A case about it waits an hour, so hourly will do."""
    began, cursor = ctx.now(), services.cursor(ctx.ledger.read(), _TRASH).changes_until
    if cursor is None or not 0 <= began - cursor < 3600:
        since = first_since if cursor is None or cursor > began else cursor - _CLOCK_SLACK
        store_pages(ctx, listing(ctx, status="trash", modified_after=since), deep=False, since=since)
        with ctx.ledger.write() as db:
            services.move_cursor(db, _TRASH, "changes_until", began)
