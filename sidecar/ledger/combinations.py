"""Which orders a person has combined into one purchase, and which they might."""

from collections.abc import Mapping
from decimal import Decimal

from msgspec import Struct

from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.ledger.rows import IN, fetch, listed

_MOST_SUGGESTED = 3
_SAME_PURCHASE_WITHIN = 90 * 86400


class Member(Struct, frozen=True):
    order_ref: int
    id: int
    key_hash: str
    number: str
    ships: bool
    credit: Decimal


def of_order(db: Database, order_ref: int) -> list[Member]:
    """The order and those combined with it, the oldest first. Empty if it is not combined."""
    sql = """SELECT order_ref, id, key_hash, number, ships, credit FROM combined JOIN orders ON ref = order_ref
             WHERE purchase = (SELECT purchase FROM combined WHERE order_ref = ?) ORDER BY id"""
    return fetch(db, Member, sql, order_ref)


def save(db: Database, ships: Mapping[int, bool], credit: Decimal) -> None:
    """`ships` has each order's ref, and whether it has a parcel."""
    for ref, has_parcel in ships.items():
        db.execute("INSERT OR REPLACE INTO combined VALUES (?, ?, ?, ?)", [ref, min(ships), has_parcel, str(credit)])


def undo(db: Database, members: list[Member]) -> None:
    db.execute(f"DELETE FROM combined WHERE order_ref {IN}", [listed(member.order_ref for member in members)])


def likely_partners(db: Database, order_ref: int) -> list[Entry]:
    """Orders that have exactly as much too much as this one lacks, or the other way round. The nearest comes first."""
    one_way = """SELECT other.*, abs(other.id - this.id) AS distance FROM orders this, orders other
                 WHERE this.ref = ?1 AND other.{} = this.{} AND other.currency = this.currency AND NOT other.gone
                 AND abs(other.placed_at - this.placed_at) < ?2 AND other.ref != this.ref"""
    sql = f"{one_way.format('spare', 'missing')} UNION {one_way.format('missing', 'spare')} ORDER BY distance LIMIT ?3"
    return fetch(db, Entry, sql, order_ref, _SAME_PURCHASE_WITHIN, _MOST_SUGGESTED)


def is_asked_for(db: Database, amount: Decimal, currency: str) -> bool:
    """Whether an order that lacks exactly this has an open case."""
    sql = """SELECT 1 FROM orders o JOIN cases ON order_ref = o.ref
             WHERE missing = ? AND o.currency = ? AND +state = 'open'"""
    return bool(db.execute(sql, [float(amount), currency]).fetchone())


def is_borrowed(db: Database, order_ref: int, gateway: str, payment_id: str) -> bool:
    """Whether the payment is that of another order, with which this one is combined."""
    sql = """SELECT 1 FROM payments p JOIN combined owner USING (order_ref) JOIN combined this USING (purchase)
             WHERE (gateway, id) = (?, ?) AND this.order_ref = ? AND p.order_ref != this.order_ref"""
    return bool(db.execute(sql, [gateway, payment_id, order_ref]).fetchone())
