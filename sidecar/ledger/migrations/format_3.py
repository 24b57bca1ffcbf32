"""From format 3 to 4, in which the store's journal has taken over what format 3 worked out after a restore."""

from sqlite_utils import Database

_DROPPED_STATE = """'cut_off_unchecked', 'restore_unchecked', 'restored_at', 'store_restored_at', 'sends',
                    'deliveries_sent', 'silent_since', 'silent_until', 'boot_id'"""


def convert(db: Database) -> None:
    db.execute("DELETE FROM old_work WHERE ref = '*'")
    # Every delivery starts with no claim, so the store is told of those that were sent or may have been.
    db.execute("UPDATE old_deliveries SET state = 'waiting', due_at = state_since WHERE state IN ('checking', 'ready')")
    _convert_parcels(db)
    _convert_holds(db)
    _convert_memory(db)
    _convert_restores(db)


def _convert_parcels(db: Database) -> None:
    for column in ("doubts", "overruled", "paid_with"):
        db.execute(f"ALTER TABLE old_deliveries ADD COLUMN {column} TEXT NOT NULL DEFAULT ''")
    # Format 3 showed an order's age before any other doubt, so its cases and answers cover that one.
    db.execute(
        """UPDATE old_deliveries SET
               doubts = CASE WHEN state IN ('needs_person', 'skipped') THEN 'older'
                             WHEN state = 'waiting' AND order_ref IN (
                                 SELECT ref FROM old_orders WHERE status = 'completed') THEN 'shipped' ELSE '' END,
               overruled = iif(approved_at IS NULL, '', 'older'),
               paid_with = coalesce(
                   json_extract(body, '$.data.gateway') || ':' || json_extract(body, '$.data.payment_id'), '')
           WHERE kind IN ('order.paid', 'order.unverified')"""
    )


def _convert_holds(db: Database) -> None:
    # A hold is the sidecar's to release for as long as the order stays as format 3 last saw it.
    db.execute("ALTER TABLE old_holds ADD COLUMN saved_at REAL")
    db.execute(
        """UPDATE old_holds SET saved_at = (
               SELECT iif(saved_as GLOB 'on-hold *', CAST(substr(saved_as, length('on-hold ') + 1) AS REAL), looked_at)
               FROM old_orders o LEFT JOIN old_seen_orders s ON s.id = o.id WHERE o.ref = order_ref)
           WHERE state = 'active' AND placed_by = 'sidecar'"""
    )
    # A forgotten hold may never have existed, so its order.held was never to be sent.
    db.execute(
        """UPDATE old_deliveries SET state = 'skipped', unsure_at = NULL, token = NULL, owner = NULL
           WHERE kind = 'order.held' AND state IN ('waiting', 'unknown')
           AND (order_ref, key) IN (SELECT order_ref, key FROM old_holds WHERE state = 'forgotten')"""
    )
    db.execute(
        """UPDATE old_holds SET state = 'released' WHERE state = 'forgotten'
           AND (order_ref, key) IN (SELECT order_ref, key FROM old_deliveries WHERE kind = 'order.held')"""
    )
    db.execute("UPDATE old_holds SET state = 'unneeded', ended_at = NULL WHERE state = 'forgotten'")


def _convert_memory(db: Database) -> None:
    db.execute(
        """UPDATE old_actions SET body = json_set(body, '$.unsaved', json('true'))
           WHERE channel = 'store' AND kind IN ('pay', 'await') AND times_done
           AND order_ref IN (SELECT ref FROM old_orders WHERE json_extract(memory, '$.unsaved'))"""
    )
    # A total that was lowered before the upgrade raises no case.
    db.execute(
        """UPDATE old_orders SET memory = json_set(memory, '$.paid_for', total)
           WHERE json_array_length(memory, '$.verified')"""
    )
    dropped = "'$.unsaved', '$.mismatch', '$.polled', '$.glimpsed', '$.custom_at'"
    db.execute(f"UPDATE old_orders SET memory = json_remove(memory, {dropped})")


def _convert_restores(db: Database) -> None:
    """What a lost database of format 3 sent has no claim. So a parcel from before then has an unknown outcome."""
    state = dict(db.execute("SELECT key, value FROM old_state").fetchall())
    not_caught_up = state.get("silent_until", 0) > state.get("reconciled_at", 0)
    if until := max(state.get("restored_at", 0), state["silent_until"] if not_caught_up else 0):
        for key in ("gap_until", "gap_answered_until", "forgotten_until"):
            db.execute("INSERT INTO old_state VALUES (?, ?)", [key, until])
        # The deliveries that are planned already have been judged.
        db.execute("UPDATE old_deliveries SET tried_at = max(coalesce(tried_at, 0), ?) WHERE state != 'done'", [until])
    db.execute("UPDATE old_state SET value = 2 WHERE key = 'is_copy'")
    db.execute(f"DELETE FROM old_state WHERE key IN ({_DROPPED_STATE})")
