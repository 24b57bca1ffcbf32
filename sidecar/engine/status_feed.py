"""Looks at orders soon after their status changes, from the hints that the store's plugin gives.

A hint can be lost. The reconciler then finds the same change at its next run.
"""

from collections.abc import Collection

from sidecar.context import Context
from sidecar.engine import order_index
from sidecar.engine.reconciler import wake_order
from sidecar.ledger import index, orders, panels, payments, work
from sidecar.ledger.database import Database
from sidecar.rules.order import Order
from sidecar.rules.payment import has_money
from sidecar.store.screens import FROM_NOW, News


class StatusFeed:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self.read_to = FROM_NOW  # in the plugin's journal
        self._heard: set[int] = set()  # the store gives its newest entries twice

    def follow(self, news: News) -> list[int]:
        """Queue a look at each order that needs one, and give their ids."""
        ctx = self._ctx
        changed = {change.order_id for change in news.changes if change.seq not in self._heard}
        self._heard, self.read_to = {change.seq for change in news.changes}, news.read_to
        found = ctx.store.orders(changed, sure_of=()) if changed else {}
        if not (found or news.outdated):
            return []
        with ctx.ledger.write() as db:
            queued = self._queue(db, found.values(), news.outdated)
        ctx.wakeup.notify()
        return queued

    def _queue(self, db: Database, changed: Collection[Order], outdated: Collection[int]) -> list[int]:
        ctx = self._ctx
        for order in changed:
            order_index.add(ctx, db, order)  # which passes over a bulk edit of old orders
        needing = [order for order in changed if index.take_mark(db, order.id)]
        for order in needing:
            if order.paid and not _has_known_money(db, order):
                wake_order(ctx, db, order.id)  # only a new reading tells missing money from a missing webhook
        queued = sorted({*(order.id for order in needing), *outdated})
        for order_id in queued:
            work.wake(db, work.ORDERS, order_id, ctx.now())
            for entry in orders.with_id(db, order_id):
                panels.touch(db, entry.ref)
        return queued


def _has_known_money(db: Database, order: Order) -> bool:
    return any(has_money(payments.of_order(db, entry.ref)) for entry in orders.with_id(db, order.id))
