"""Carries the rows of a format 1 database into the tables of schema.sql."""

import json
from typing import Any

from sqlite_utils import Database

from sidecar.ledger import format_1_orders, old_tables

_CLAIM = {"says": "claimed_state", "born_at": "payment_created_at"}
# table -> {old column: new column}. Every other column that both formats have is copied by its name.
_RENAMED = {
    "events": _CLAIM,
    "work": _CLAIM | {"news": "refresh_level", "said_at": "claimed_state_at"},
    "cases": {"facts": "fingerprint"},
    "outages": {"probe_at": "due_at"},
}
# table -> which of its rows are copied as they are. The others are converted below.
_COPIED = {"state": "false", "actions": "channel NOT GLOB 'target:*'"}
_SINGLE_VALUES = (
    *("cut_off", "started_at", "paused", "skipped_on_resuming", "restored_at", "is_copy", "sends", "guard"),
    *("reconciled_at", "deep_at", "pruned_at", "counted_at", "troubled_at", "cases_alerted_at"),
)
_AWAITS_LOOK = "Checking the order once more before it leaves."


def carry_over(db: Database, tables: list[str]) -> None:
    for table in tables:
        old_tables.copy(db, table, _RENAMED.get(table, {}), _COPIED.get(table, "true"))
    state = {key: json.loads(value) for key, value in db.execute("SELECT key, value FROM old_state").fetchall()}
    _convert_state(db, state)
    _convert_subscriptions(db, state)
    _convert_deliveries(db, state)
    format_1_orders.convert(db)


def _insert(db: Database, table: str, *values: Any) -> None:
    """Columns that later formats added come last, and get their defaults."""
    columns = ", ".join(list(db[table].columns_dict)[: len(values)])
    db.execute(f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' * len(values))})", values)


def _convert_state(db: Database, state: dict[str, Any]) -> None:
    def family(prefix: str) -> dict[str, Any]:
        return {key.removeprefix(prefix): value for key, value in state.items() if key.startswith(prefix)}

    for key in state.keys() & _SINGLE_VALUES:
        _insert(db, "state", key, state[key])
    if state.get("cut_off") in state.get("unchecked_starts", ()):
        _insert(db, "state", "cut_off_unchecked", 1)
    if shop := state.get("store"):
        for site in {shop["url"], *shop["sites"]}:
            _insert(db, "sites", site, site == shop["url"])
    for name, bound in family("gateway:").items():
        _insert(db, "accounts", name, bound["live"], bound.get("account", ""), bound.get("credential", ""))
    changes, listed, swept = family("cursor:"), family("listed:"), state.get("swept", {})
    for name in {*changes, *listed, *swept}:
        _insert(db, "cursors", name, changes.get(name), listed.get(name), swept.get(name), None)
    for name, title in state.get("expects_deliveries", {}).items():
        _insert(db, "webhook_senders", name, title, "")
    for name, times in family("deliveries:").items():
        for result, at in times.items():
            _insert(db, "webhook_results", name, result, at)
    for name in state.get("incidents", ()):
        _insert(db, "incidents", name)


def _convert_subscriptions(db: Database, state: dict[str, Any]) -> None:
    gaps, unchecked = state.get("target_gaps", {}), state.get("unchecked_starts", ())
    absent = {name: (kinds, left_at, None) for name, (kinds, left_at) in state.get("targets_left", {}).items()}
    present = {name: (kinds, *gaps.get(name, (None, None))) for name, kinds in state.get("targets", {}).items()}
    for name, (kinds, left_at, back_at) in (absent | present).items():
        for kind, since in kinds.items():
            _insert(db, "subscriptions", name, kind, since, since in unchecked, left_at, back_at)


def _convert_deliveries(db: Database, state: dict[str, Any]) -> None:
    """What may have arrived keeps its `unsure_at`, by which the sender treats it as before."""
    db.execute(
        """INSERT INTO deliveries (id, target, order_ref, kind, key, idempotency_key, body, amount, currency, state,
               state_since, due_at, attempts, token, owner, error, reference, created_at, unsure_at, tried_at,
               approved_at)
           SELECT id, substr(channel, length('target:') + 1), order_ref, kind, substr(key, length(kind) + 2),
               json_extract(body, '$.id'), body, amount, currency,
               CASE WHEN state IN ('done', 'withheld') THEN state
                    WHEN state = 'dropped' THEN 'skipped'
                    WHEN state = 'failed' OR due_at IS NULL THEN 'needs_person'
                    WHEN token IS NOT NULL THEN 'in_flight'
                    ELSE 'waiting' END,
               coalesce(done_at, tried_at, created_at),
               iif(due_at IS NULL OR error = :parked, created_at, due_at),
               attempts, token, owner, nullif(error, :parked), reference, created_at, unsure_at, tried_at,
               coalesce((SELECT max(closed_at) FROM old_cases WHERE subject = 'action:' || a.id AND state = 'closed'
                         AND choice IN ('send', 'send_again')), iif(created_at <= :resumed, :resumed, NULL))
           FROM old_actions a WHERE channel GLOB 'target:*'""",
        {"parked": _AWAITS_LOOK, "resumed": state.get("sent_on_resuming")},
    )
    db.execute("UPDATE cases SET subject = replace(subject, 'action:', 'delivery:') WHERE subject GLOB 'action:*'")
    db.execute("UPDATE history SET action_id = NULL WHERE action_id IN (SELECT id FROM deliveries)")
