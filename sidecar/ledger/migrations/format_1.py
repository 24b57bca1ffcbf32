"""Brings the `old_` tables from format 1 to format 2."""

import json
from typing import Any

from sqlite_utils import Database

from sidecar.ledger.migrations import format_1_orders

_RESHAPE = """
ALTER TABLE old_events RENAME says TO claimed_state;
ALTER TABLE old_events RENAME born_at TO payment_created_at;
ALTER TABLE old_work RENAME says TO claimed_state;
ALTER TABLE old_work RENAME said_at TO claimed_state_at;
ALTER TABLE old_work RENAME born_at TO payment_created_at;
ALTER TABLE old_work RENAME news TO refresh_level;
ALTER TABLE old_cases RENAME facts TO fingerprint;
ALTER TABLE old_cases ADD advice TEXT DEFAULT '';
ALTER TABLE old_outages RENAME probe_at TO due_at;
ALTER TABLE old_outages ADD attempts INTEGER DEFAULT 0;
ALTER TABLE old_outages ADD token TEXT;
ALTER TABLE old_outages ADD owner TEXT;
ALTER TABLE old_orders ADD standing TEXT DEFAULT 'confirming';
ALTER TABLE old_orders ADD differs INTEGER DEFAULT 0;
ALTER TABLE old_orders ADD missing REAL;
ALTER TABLE old_orders ADD disagreement TEXT;
ALTER TABLE old_payments ADD evidence INTEGER DEFAULT 0;
ALTER TABLE old_seen_orders ADD saved_as TEXT DEFAULT '';
CREATE INDEX old_payments_by_order ON old_payments (order_ref);

DROP TABLE old_state;
CREATE TABLE old_state (key PRIMARY KEY, value);
CREATE TABLE old_sites (site, configured);
CREATE TABLE old_accounts (gateway, live, id, credential);
CREATE TABLE old_shop_marks (gateway, mark);
CREATE TABLE old_cursors (service, changes_until, listed_since, swept_at, marks_due_at);
CREATE TABLE old_webhook_senders (gateway, title, key);
CREATE TABLE old_webhook_results (gateway, result, last_at);
CREATE TABLE old_incidents (name);
CREATE TABLE old_subscriptions (target, kind, since, unchecked, left_at, back_at);
CREATE TABLE old_attachments (gateway, payment_id, order_ref, attached);
CREATE TABLE old_resume_answers (order_ref, target, answer, at);
CREATE TABLE old_deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT, target, order_ref INTEGER, kind, key, idempotency_key, body, amount, currency,
    state, state_since, due_at, attempts, token, owner, error, reference, created_at, unsure_at, tried_at, approved_at,
    UNIQUE (order_ref, target, kind, key));
"""
_SINGLE_VALUES = (
    *("cut_off", "started_at", "paused", "skipped_on_resuming", "restored_at", "is_copy", "sends", "guard"),
    *("reconciled_at", "deep_at", "pruned_at", "counted_at", "troubled_at", "cases_alerted_at"),
)
_AWAITS_LOOK = "Checking the order once more before it leaves."


def convert(db: Database) -> None:
    state = {key: json.loads(value) for key, value in db.execute("SELECT key, value FROM old_state").fetchall()}
    db.executescript(_RESHAPE)
    _convert_state(db, state)
    _convert_subscriptions(db, state)
    _convert_deliveries(db, state)
    format_1_orders.convert(db)


def _insert(db: Database, table: str, *values: Any) -> None:
    db.execute(f"INSERT INTO old_{table} VALUES ({', '.join('?' * len(values))})", values)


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
        """INSERT INTO old_deliveries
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
    db.executescript(
        """DELETE FROM old_actions WHERE channel GLOB 'target:*';
           UPDATE old_cases SET subject = replace(subject, 'action:', 'delivery:') WHERE subject GLOB 'action:*';
           UPDATE old_history SET action_id = NULL WHERE action_id IN (SELECT id FROM old_deliveries);"""
    )
