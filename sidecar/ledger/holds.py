"""Each order's holds, past and present."""

from collections.abc import Iterable

from msgspec.structs import asdict

from sidecar.ledger.database import Database
from sidecar.ledger.rows import fetch
from sidecar.rules.facts import Hold

_COLUMNS = Hold.__struct_fields__
_SAVE = f"INSERT OR REPLACE INTO holds (order_ref, {', '.join(_COLUMNS)}) VALUES (:ref, :{', :'.join(_COLUMNS)})"


def of_order(db: Database, order_ref: int) -> tuple[Hold, ...]:
    return tuple(fetch(db, Hold, "SELECT * FROM holds WHERE order_ref = ? ORDER BY began_at, key", order_ref))


def save(db: Database, order_ref: int, holds: Iterable[Hold]) -> None:
    for hold in holds:
        db.execute(_SAVE, asdict(hold) | {"ref": order_ref})
