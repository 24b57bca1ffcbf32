"""Orders that the store fails on, while it works for others. Each has a case until it can be read again."""

import structlog

from sidecar.cases.writes import UnreadableOrder
from sidecar.context import STORE, Context
from sidecar.errors import RemoteError
from sidecar.ledger import cases, orders, work
from sidecar.ledger.database import Database
from sidecar.ops.availability import calling
from sidecar.store.listing import BadOrders
from sidecar.wording import say, sentences

log = structlog.get_logger()
KIND = UnreadableOrder.name
_SUBJECT = f"work:{work.ORDERS}:"  # so the first look at the order that works closes the case


def _ids(db: Database) -> list[int]:
    return [int(subject.removeprefix(_SUBJECT)) for subject in cases.subjects_with(db, KIND)]


def has_case(db: Database, lease: work.Lease) -> bool:
    return lease.queue == work.ORDERS and any(case.kind == KIND for case in cases.standing(db, _SUBJECT + lease.ref))


def bad_orders(ctx: Context) -> BadOrders:
    def open_case(order_id: int, error: RemoteError) -> None:
        text = say("The order with id {id} cannot be read, though the store answers otherwise.", id=order_id)
        problem = UnreadableOrder.problem(sentences(text, str(error)))
        with ctx.ledger.write() as db:
            order_ref = next((entry.ref for entry in reversed(orders.with_id(db, order_id))), None)
            cases.sync(db, f"{_SUBJECT}{order_id}", [problem], ctx.now(), order_ref)
        log.warning("order_cannot_be_read", order=order_id, cause=str(error))

    return BadOrders(_ids(ctx.ledger.read()), open_case)


def try_again(ctx: Context) -> None:
    """One request for each. Lists leave these orders out, so one that works again is looked at in any event."""
    for order_id in _ids(ctx.ledger.read()):
        with calling(ctx, STORE):
            try:
                order = ctx.store.order(order_id)
            except RemoteError as error:
                if error.outage:
                    raise
                continue
        with ctx.ledger.write() as db:
            work.wake(db, work.ORDERS, order_id, ctx.now())
            if order and order.parent_id:
                work.wake(db, work.ORDERS, order.parent_id, ctx.now())
        ctx.wakeup.notify()
