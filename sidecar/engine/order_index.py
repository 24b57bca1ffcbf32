"""Keeps the index of the store's orders up to date."""

import re
from collections.abc import Callable, Iterable

from sidecar.context import DAY, STORE, Context
from sidecar.ledger import index, orders, services
from sidecar.ledger.database import Database
from sidecar.ops.availability import calling
from sidecar.rules.order import Order

_OVERLAP = 60  # an order is stamped before it is saved
_TRASH = "store:trash"  # its cursor
_CLOCK_SLACK = 900
_FIRST_LOOK_BACK = 2 * 86400  # a checkout stays payable for a day


class NoSuchNumber(Exception):
    """Says what to give instead."""


def add(ctx: Context, db: Database, order: Order, *, deep: bool = False) -> None:
    """Index a listed order, and mark it for a look if it has changed and concerns a gateway."""
    plugin_meta = ctx.plugin_meta(order).values()
    changed = index.add(db, order, (ref for m in plugin_meta for ref in m.ids), ctx.now())
    if (changed or deep) and (any(m.owns or m.ids for m in plugin_meta) or orders.with_id(db, order.id)):
        index.mark(db, order.id, background=not changed or deep)
    if changed and order.parent_id and order.refunds and orders.with_id(db, order.parent_id):
        index.mark(db, order.parent_id, background=deep)  # the record may be of the parent's money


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
        store_pages(ctx, ctx.store.pages(modified_after=ctx.now() - 30 * DAY), deep=False)
    match index.find(db, refs):
        case [order_id]:
            return order_id
        case []:
            raise NoSuchNumber(f"Found no order {number}. Give its id, from its address in wp-admin, as in id:900.")
        case ids:
            raise NoSuchNumber(f"Several orders have that number. Choose {' or '.join(f'id:{i}' for i in ids)}.")


def store_pages(
    ctx: Context, pages: Iterable[list[Order]], *, deep: bool, progress: Callable[[int], None] | None = None
) -> float:
    """Index the pages, and give the time of the newest change among them."""
    newest = 0.0
    with calling(ctx, STORE):
        for page in pages:
            with ctx.ledger.write() as db:
                for order in page:
                    add(ctx, db, order, deep=deep)
            newest = max(newest, *(order.modified_at for order in page))
            if progress:
                progress(len(page))
    return newest


def catch_up(ctx: Context) -> None:
    """Index the orders that changed since last time. The cursor moves only once they are all stored."""
    began, cursor = ctx.now(), services.cursor(ctx.ledger.read(), STORE).changes_until
    if cursor is None or cursor > began:
        cursor = began - _FIRST_LOOK_BACK
    newest = store_pages(ctx, ctx.store.pages(modified_after=cursor - _OVERLAP), deep=False)
    # The store's own stamps move it, so a store whose clock is behind ours loses nothing.
    with ctx.ledger.write() as db:
        services.move_cursor(db, STORE, "changes_until", max(cursor, min(newest, began), began - _CLOCK_SLACK))


def catch_up_on_trash(ctx: Context, first_since: float) -> None:
    """The store lists its trash only when asked for that alone. A case about it waits an hour, so hourly will do."""
    began, cursor = ctx.now(), services.cursor(ctx.ledger.read(), _TRASH).changes_until
    if cursor is None or not 0 <= began - cursor < 3600:
        since = first_since if cursor is None or cursor > began else cursor - _CLOCK_SLACK
        store_pages(ctx, ctx.store.pages(status="trash", modified_after=since), deep=False)
        with ctx.ledger.write() as db:
            services.move_cursor(db, _TRASH, "changes_until", began)
