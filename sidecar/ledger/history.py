"""An order's timeline."""

from typing import Literal

from sidecar.ledger import panels
from sidecar.ledger.database import Database

Kind = Literal["gateway", "store", "decision", "attempt", "change", "delivery", "case", "person"]


def add(
    db: Database,
    order_ref: int | None,
    at: float,
    kind: Kind,
    text: str,
    action_id: int | None = None,
    *,
    happened_at: float | None = None,
) -> None:
    sql = "INSERT INTO history (order_ref, at, kind, text, action_id, happened_at) VALUES (?, ?, ?, ?, ?, ?)"
    db.execute(sql, [order_ref, at, kind, text, action_id, happened_at if happened_at and happened_at < at else None])
    if order_ref:
        panels.touch(db, order_ref)  # whatever is worth a line here may change what wp-admin shows
