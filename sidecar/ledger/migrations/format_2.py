"""Brings the `old_` tables from format 2 to format 3."""

from sqlite_utils import Database

_SCRIPT = """
ALTER TABLE old_actions ADD case_id INTEGER;
ALTER TABLE old_cases ADD difference TEXT;
ALTER TABLE old_cases ADD outcome TEXT DEFAULT '';
ALTER TABLE old_cases ADD noted TEXT;
ALTER TABLE old_cases ADD reminded INTEGER DEFAULT 0;
ALTER TABLE old_cursors ADD throttled_at REAL;
ALTER TABLE old_deliveries ADD details_digest TEXT;
ALTER TABLE old_history ADD happened_at REAL;
ALTER TABLE old_orders ADD placed_at REAL;
CREATE TABLE old_panels (order_ref, fingerprint, ships, changes);
CREATE TABLE old_screen_answers (token, at, taken, text);
CREATE TABLE old_suggestions (order_ref, gateway, payment_id);
CREATE TABLE old_summaries (week);

-- A case had one note, with no date of its own.
CREATE TABLE old_case_steps (case_id, at, action, person, note);
INSERT INTO old_case_steps SELECT id, coalesce(closed_at, opened_at), 'note', '', note FROM old_cases WHERE note != '';

-- These cases left a note on their order, and nothing recorded that.
UPDATE old_cases SET noted = state
    WHERE state != 'closed' AND order_ref IS NOT NULL AND NOT history AND kind != 'unreadable_order';

-- Refunds and disputes can now be searched for.
INSERT OR IGNORE INTO old_payment_refs
    SELECT 'part:' || json_extract(value, '$.id'), gateway, p.id FROM old_payments p, json_each(snapshot, '$.refunds');
INSERT OR IGNORE INTO old_payment_refs
    SELECT 'part:' || json_extract(value, '$.id'), gateway, p.id FROM old_payments p, json_each(snapshot, '$.disputes');

-- The old sentence was false where a payment named the order without being linked to it.
UPDATE old_orders SET reason = 'No money is linked to this order.' WHERE reason = 'No payment has gone through.';
"""


def convert(db: Database) -> None:
    if "quarter" not in db["old_totals"].columns_dict:  # those from format 1 were worked out afresh, and have it
        db.execute("ALTER TABLE old_totals ADD quarter INTEGER DEFAULT 40")
    db.executescript(_SCRIPT)
