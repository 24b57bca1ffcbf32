"""Converts what formats 1 and 2 kept differently, once their rows are in the tables of schema.sql."""

from sqlite_utils import Database

from sidecar.rules.decide import NO_PAYMENT


def convert(db: Database) -> None:
    # A case had one note, with no date of its own.
    notes = "SELECT id, coalesce(closed_at, opened_at), 'note', '', note FROM old_cases WHERE note != ''"
    db.execute(f"INSERT INTO case_steps {notes}")
    # These cases left a note on their order, and nothing recorded that.
    db.execute(
        """UPDATE cases SET noted = state
           WHERE state != 'closed' AND order_ref IS NOT NULL AND NOT history AND kind != 'unreadable_order'"""
    )
    for parts in ("$.refunds", "$.disputes"):
        sql = """INSERT OR IGNORE INTO payment_refs SELECT 'part:' || json_extract(value, '$.id'), gateway, p.id
                 FROM payments p, json_each(snapshot, ?)"""
        db.execute(sql, [parts])
    # The old sentence was false where a payment named the order without being linked to it.
    db.execute("UPDATE orders SET reason = ? WHERE reason = 'No payment has gone through.'", [NO_PAYMENT])
