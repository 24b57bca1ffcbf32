"""Which orders a person has combined into one purchase, and which they might."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from msgspec import Struct

from sidecar.cases.choices import COMBINE
from sidecar.ledger import orders, payments
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.ledger.rows import IN, fetch, listed
from sidecar.rules.order import counts_as_paid
from sidecar.rules.payment import Payment, State
from sidecar.rules.proposal import Proposal, Share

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


def offers(db: Database, order_ref: int) -> dict[str, list[Entry]]:
    """The combinations that a case can offer with one button: each choice, and the other orders in it."""
    entry = orders.get(db, order_ref)
    if members := of_order(db, order_ref):  # a further addition can be combined with the first
        again = as_last_seen(db, [entry])
        has_news = len(members) == 1 and not again.refusal and again.credit != members[0].credit
        return {COMBINE.name: []} if has_news else {}
    partners = [each for each in _likely_partners(db, order_ref) if not of_order(db, each.ref)]
    found = {f"{COMBINE.name}:{partner.ref}": [partner] for partner in partners}
    found[COMBINE.name] = []  # its own payments
    return {choice: others for choice, others in found.items() if not as_last_seen(db, [entry, *others]).refusal}


def as_last_seen(db: Database, entries: Sequence[Entry]) -> Proposal:
    def share(entry: Entry) -> Share:
        is_paid, captured = counts_as_paid(entry.status, entry.paid_at), captured_for(db, entry.ref)
        return Share(entry.id, entry.number, entry.status, Decimal(entry.total), entry.currency, is_paid, captured)

    return Proposal(tuple(share(entry) for entry in sorted(entries, key=lambda entry: entry.id)))


def captured_for(db: Database, order_ref: int) -> tuple[Payment, ...]:
    return tuple(payment for payment in payments.of_order(db, order_ref) if payment.state is State.CAPTURED)


def _likely_partners(db: Database, order_ref: int) -> list[Entry]:
    """Orders that have exactly as much too much as this one lacks, or the other way round. The nearest comes first."""
    one_way = """SELECT other.*, abs(other.id - this.id) AS distance FROM orders this, orders other
                 WHERE this.ref = ?1 AND other.{} = this.{} AND other.currency = this.currency AND NOT other.gone
                 AND abs(other.placed_at - this.placed_at) < ?2 AND other.ref != this.ref"""
    sql = f"{one_way.format('spare', 'missing')} UNION {one_way.format('missing', 'spare')} ORDER BY distance LIMIT ?3"
    return fetch(db, Entry, sql, order_ref, _SAME_PURCHASE_WITHIN, _MOST_SUGGESTED)


def is_asked_for(db: Database, amount: Decimal, currency: str) -> bool:
    """Whether an order that lacks exactly this has an open case, which can be about only one order's spare money."""
    sql = """SELECT 1 FROM orders o JOIN cases ON order_ref = o.ref
             WHERE missing = ?1 AND o.currency = ?2 AND +state = 'open'
             AND (SELECT count(*) FROM orders WHERE spare = ?1 AND currency = ?2 AND NOT gone) <= 1"""
    return bool(db.execute(sql, [float(amount), currency]).fetchone())


def is_borrowed(db: Database, order_ref: int, gateway: str, payment_id: str) -> bool:
    """Whether the payment is that of another order, with which this one is combined."""
    sql = """SELECT 1 FROM payments p JOIN combined owner USING (order_ref) JOIN combined this USING (purchase)
             WHERE (gateway, id) = (?, ?) AND this.order_ref = ? AND p.order_ref != this.order_ref"""
    return bool(db.execute(sql, [gateway, payment_id, order_ref]).fetchone())
