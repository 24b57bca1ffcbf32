"""Which orders wp-admin has yet to hear about, and the answers to the choices made there."""

from collections.abc import Iterable

from msgspec import Struct

from sidecar.ledger import work
from sidecar.ledger.database import Database, Ledger
from sidecar.ledger.rows import column, fetch

_STEP = 1000
_HAS_A_CASE = "EXISTS (SELECT 1 FROM cases c WHERE c.order_ref = o.ref AND +c.state != 'closed')"


class Row(Struct, frozen=True):
    order_ref: int
    fingerprint: str = ""
    ships: bool = False
    changes: int = 0


def get(db: Database, order_ref: int) -> Row:
    return next(iter(fetch(db, Row, "SELECT * FROM panels WHERE order_ref = ?", order_ref)), Row(order_ref))


def decided(db: Database, order_ref: int, fingerprint: str, *, ships: bool) -> None:
    sql = """INSERT INTO panels VALUES (?1, ?2, ?3, 1)
             ON CONFLICT DO UPDATE SET fingerprint = ?2, ships = ?3, changes = changes + 1"""
    db.execute(sql, [order_ref, fingerprint, ships])


def touch(db: Database, order_ref: int) -> None:
    sql = "INSERT INTO panels (order_ref, changes) VALUES (?, 1) ON CONFLICT DO UPDATE SET changes = changes + 1"
    db.execute(sql, [order_ref])


def waiting(db: Database) -> list[int]:
    """Orders whose panel changes before any decision does: an event is unread, or a person's choice waits."""
    return column(
        db,
        f"""SELECT p.order_ref FROM work w CROSS JOIN payment_refs r ON (r.ref, r.gateway) = (w.ref, w.queue)
            CROSS JOIN payments p ON (p.gateway, p.id) = (r.gateway, r.payment_id)
            WHERE w.refresh_level != {work.Refresh.NOTHING} AND p.order_ref IS NOT NULL
            UNION SELECT order_ref FROM cases WHERE state = 'open' AND choice != '' AND order_ref IS NOT NULL""",
    )


def unpublished(db: Database, limit: int) -> list[Row]:
    return fetch(db, Row, "SELECT * FROM panels WHERE changes > 0 ORDER BY order_ref DESC LIMIT ?", limit)


def published(db: Database, rows: Iterable[Row]) -> None:
    """A change that came during the request is still to be published."""
    sql = "UPDATE panels SET changes = 0 WHERE order_ref = ? AND changes = ?"
    db.conn.executemany(sql, [(row.order_ref, row.changes) for row in rows])


def start_over(ledger: Ledger, since: float, now: float) -> None:
    """Publish again each order that has a case or was looked at since then. In short transactions."""
    last = column(ledger.read(), "SELECT coalesce(max(ref), 0) FROM orders")[0]
    wanted = f"SELECT looked_at >= ? OR {_HAS_A_CASE} FROM orders o WHERE o.ref = panels.order_ref"
    # An older release left no fingerprint. Such an order is decided again if it is unshipped or has a case.
    undecided = f"""SELECT id FROM orders o JOIN panels ON order_ref = ref WHERE ref BETWEEN ? AND ? AND changes > 0
                    AND fingerprint = '' AND NOT gone AND (status IN ('processing', 'on-hold') OR {_HAS_A_CASE})"""
    for first in range(1, last + 1, _STEP):
        refs = (first, first + _STEP - 1)
        with ledger.write() as db:
            db.execute(
                "INSERT OR IGNORE INTO panels (order_ref) SELECT ref FROM orders WHERE ref BETWEEN ? AND ?", refs
            )
            db.execute(f"UPDATE panels SET changes = ({wanted}) WHERE order_ref BETWEEN ? AND ?", [since, *refs])
            for order_id in column(db, undecided, *refs):
                work.wake(db, work.ORDERS, order_id, now, background=True)


def answer_to(db: Database, token: str) -> tuple[bool, str] | None:
    found = db.execute("SELECT taken, text FROM screen_answers WHERE token = ?", [token]).fetchone()
    return (bool(found[0]), found[1]) if found else None


def save_answer(db: Database, token: str, now: float, text: str, *, taken: bool) -> None:
    sql = "INSERT INTO screen_answers VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET taken = ?3, text = ?4"
    db.execute(sql, [token, now, taken, text])
