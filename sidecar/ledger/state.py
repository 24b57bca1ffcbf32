"""Single values. Whatever has a shape has a table of its own."""

from typing import Any, Literal, overload

from sidecar.ledger.database import Database

Number = Literal[
    "cut_off",  # the first start: money that moved before it is history
    "started_at",  # when `serve` last started
    "paused",  # when the pause began
    "skipped_on_resuming",  # when a pause last ended with its deliveries skipped
    "is_copy",  # this and the next six: see ops/gaps.py
    "heartbeat_at",
    "stopped_cleanly",
    "gap_from",
    "gap_until",
    "gap_answered_until",
    "forgotten_until",
    "reconciled_at",  # the last complete reconciliation
    "deep_at",  # the last complete deep pass
    "inventory_pages",  # how many pages of the orders from before the first start are indexed
    "inventory_at",  # when all of them were
    "sales_listed_at",  # when 30 days of orders were first listed, which the table of sales begins with
    "pruned_at",  # when old detail was last deleted
    "counted_at",  # never read: writing it shows whether commits work again
    "troubled_at",  # when an outage was last seen, or a pause ended
    "screens_serial",  # the last exchange that the wp-admin screens confirmed
    "cases_alerted_at",  # when cases were last alerted on
    "pause_reminded_at",  # when the owner was last told of parcels that wait behind a pause
    "utc_offset",  # see shop.Profile
]
Text = Literal[
    "incomplete_because",  # why the last reconciliation was not complete, if it was not
    "boot_id",  # the machine's, at the last heartbeat
    "guard",  # the guard's header when last seen, "" without the guard
    "shop_name",  # this and the next three: see shop.Profile
    "shop_url",
    "shop_home",
    "time_zone",
    "locale",  # see shop.Locale
    "screens_language",  # the language and number format of the verdicts that wp-admin holds
]


@overload
def get(db: Database, key: Text) -> str | None: ...
@overload
def get(db: Database, key: Number) -> float | None: ...
@overload
def get(db: Database, key: Number, default: float) -> float: ...
def get(db: Database, key: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM state WHERE key = ?", [key]).fetchone()
    return row[0] if row else default


@overload
def put(db: Database, key: Text, value: str | None) -> None: ...
@overload
def put(db: Database, key: Number, value: float | None) -> None: ...
def put(db: Database, key: str, value: Any) -> None:
    if value is None:
        db.execute("DELETE FROM state WHERE key = ?", [key])
    else:
        db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", [key, value])
