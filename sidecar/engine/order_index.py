"""Keeps the index of the store's orders up to date."""

from collections.abc import Callable, Iterable

from sidecar.context import STORE, Context
from sidecar.ledger import index, orders, services
from sidecar.ledger.database import Database
from sidecar.ops.availability import calling
from sidecar.rules.order import Order

_OVERLAP = 60  # an order is stamped before it is saved
_CLOCK_SLACK = 900
_FIRST_LOOK_BACK = 2 * 86400  # a checkout stays payable for a day


def add(ctx: Context, db: Database, order: Order, *, deep: bool = False) -> None:
    """Index a listed order, and mark it for a look if it has changed and concerns a gateway."""
    plugin_meta = ctx.plugin_meta(order).values()
    changed = index.add(db, order, (ref for m in plugin_meta for ref in m.ids), ctx.now())
    if (changed or deep) and (any(m.owns or m.ids for m in plugin_meta) or orders.with_id(db, order.id)):
        index.mark(db, order.id, background=not changed or deep)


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
