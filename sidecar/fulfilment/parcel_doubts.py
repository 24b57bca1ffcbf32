"""When a parcel may have been seen to by hand, so that a person is asked before its request leaves."""

from collections.abc import Sequence

from sidecar.ledger import cases, state
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import PARCEL
from sidecar.ledger.outbox import TARGET, Row
from sidecar.rules.facts import Notice
from sidecar.rules.order import Order

_USUAL_DELAY = 900  # when all works, a request leaves sooner than this, even by polling


def doubt(db: Database, row: Row, order: Order, notice: Notice, rows: Sequence[Row]) -> str:
    """Why to ask, or "". A person is asked once."""
    if cases.answered(db, f"action:{row.id}"):
        return ""
    name = row.channel.removeprefix(TARGET)
    since = state.get(db, "targets", {}).get(name, {}).get(PARCEL, 0)
    left_at, back_at = state.get(db, "target_gaps", {}).get(name, (0, 0))
    paid_by_us = any(other.kind == "pay" and (other.done_at or 0) >= since for other in rows)
    if notice.at < since or (notice.payment.changed_at < since - _USUAL_DELAY and not paid_by_us):
        return "Its money came before the target was added."
    if row.created_at <= state.get(db, "sent_on_resuming", 0):
        return ""
    if notice.at < state.get(db, "skipped_on_resuming", 0) and not paid_by_us:
        return "It was paid before a pause whose deliveries were skipped."
    if left_at <= notice.at < back_at:
        return "It was paid while the target was out of the config."
    if order.status == "completed" and (order.completed_at or 0) > notice.at + _USUAL_DELAY:
        return "The order has been marked completed meanwhile."
    return ""
