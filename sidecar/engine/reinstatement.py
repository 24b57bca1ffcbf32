"""What the order worker adds for store.reinstate_timed_out: the evidence, and one turn at the stock at a time."""

from collections.abc import Sequence

from sidecar.context import Context
from sidecar.engine.writer import Write
from sidecar.ledger import orders, outbox, payments
from sidecar.ledger.database import Database
from sidecar.rules.order import Order
from sidecar.store.transport import SLOW_IN_FLIGHT

NEXT_TURN = 2


def needs_evidence(ctx: Context, db: Database, order: Order) -> bool:
    if not (ctx.config.store.reinstate_timed_out and order.status == "cancelled"):
        return False
    return any(p.net_amount for entry in orders.with_id(db, order.id) for p in payments.of_order(db, entry.ref))


def stock_may_have_moved(ctx: Context, db: Database, writes: Sequence[Write], read_at: float) -> bool:
    """Whether another cancelled order was reinstated since the stock was read for this one, or may be about to be."""
    if not any(write.action.was == "cancelled" and not write.action.case for write in writes):
        return False
    in_flight_since = ctx.now() - ctx.config.store.timeout_seconds - SLOW_IN_FLIGHT
    return outbox.other_reinstatement(db, writes[0].row, tried_since=in_flight_since, done_since=read_at)
