"""The latest reading of each payment, and the order that it belongs to."""

from collections.abc import Collection, Iterable
from decimal import Decimal

from msgspec import Struct

from sidecar.ledger import attachments, worded
from sidecar.ledger.database import Database
from sidecar.ledger.rows import IN, column, encode, listed
from sidecar.rules.matching import Evidence, Verdict
from sidecar.rules.payment import Payment

decode = worded.decoder(Payment)
PART = "part:"  # before the id of a refund or a dispute, which must never pass for the payment's own


class Known(Struct, frozen=True):
    payment: Payment
    verdict: Verdict
    reason: str
    evidence: Evidence
    order_ref: int | None
    order_id: int | None


def _select(db: Database, where: str, *parameters: object) -> list[Known]:
    sql = f"""SELECT snapshot, verdict, p.reason, evidence, order_ref, o.id
              FROM payments p LEFT JOIN orders o ON o.ref = order_ref WHERE {where}"""
    rows = db.execute(sql, parameters).fetchall()
    return [Known(decode(row[0]), Verdict(row[1]), row[2], Evidence(row[3]), *row[4:]) for row in rows]


def get(db: Database, gateway: str, ids: Iterable[str]) -> dict[str, Known]:
    return {known.payment.id: known for known in _select(db, f"gateway = ? AND p.id {IN}", gateway, listed(ids))}


def of_order(db: Database, order_ref: int) -> tuple[Payment, ...]:
    found = map(decode, column(db, "SELECT snapshot FROM payments WHERE order_ref = ?", order_ref))
    return tuple(sorted(found, key=lambda payment: (payment.created_at, payment.id)))


def attached_to(db: Database, order_ref: int) -> list[str]:
    sql = "SELECT gateway || ':' || id FROM payments WHERE order_ref = ? AND evidence = ?"
    return column(db, sql, order_ref, Evidence.PERSON)


def detached_from(db: Database, order_ref: int) -> tuple[Payment, ...]:
    """Those of which a person said that they are not this order's, and that have left it since."""
    where = """(gateway, p.id) IN (SELECT gateway, payment_id FROM attachments WHERE order_ref = ?1 AND NOT attached)
               AND p.order_ref IS NOT ?1"""
    return tuple(known.payment for known in _select(db, where, order_ref))


def unclaimed(db: Database, amount: Decimal, currency: str, since: float, until: float) -> list[Known]:
    """Captured payments of this sum and period that have no order."""
    where = """order_ref IS NULL AND CAST(amount AS REAL) = ? AND changed_at BETWEEN ? AND ? AND p.currency = ?
               AND state = 'captured' ORDER BY changed_at LIMIT 100"""
    return _select(db, where, float(amount), since, until, currency)


def known_as(db: Database, refs: Iterable[str]) -> list[Known]:
    """The payments that go by any of these ids."""
    return _select(
        db, f"(gateway, p.id) IN (SELECT gateway, payment_id FROM payment_refs WHERE ref {IN})", listed(refs)
    )


def by_ref(db: Database, gateway: str, refs: Collection[str]) -> dict[str, Payment]:
    found = (known.payment for known in known_as(db, refs) if known.payment.gateway == gateway)
    return {ref: payment for payment in found for ref in payment.ids}


def unmatched(db: Database, gateway: str) -> list[Known]:
    return _select(db, "verdict = 'unmatched' AND gateway = ?", gateway)


def unmatched_naming(db: Database, number: str, since: float) -> list[Known]:
    """The plus keeps SQLite from going by time, which would read every decline of a bad hour."""
    where = "verdict = 'unmatched' AND json_extract(snapshot, '$.claim.number') = ? AND +p.changed_at >= ?"
    return _select(db, where, number, since)


def naming(db: Database, order_id: int, number: str, key_hash: str, text: str = "") -> list[Known]:
    """Payments with no order that name this one, or whose id is a word of `text`, such as its latest decision.

    One that a person has detached from it is left out.
    """
    found = [k for name in {number, str(order_id)} for k in unmatched_naming(db, name, 0)]
    found += [k for k in known_as(db, [f"key:{key_hash}"]) if k.verdict is Verdict.UNMATCHED]
    found = [k for k in found if k.payment.claim.key_hash in ("", key_hash)]
    found = [k for k in found if k.payment.claim.order_id in (0, order_id)]
    found += [k for k in known_as(db, text.split()) if k.order_ref is None]
    found = [k for k in found if not attachments.detached(db, k.payment, order_id)]
    return list({k.payment.key: k for k in found}.values())


def looked_up(db: Database, gateway: str, ref: str) -> bool:
    return bool(column(db, "SELECT 1 FROM payment_refs WHERE ref = ? AND gateway = ?", ref, gateway))


def add_ref(db: Database, gateway: str, ref: str, payment_id: str) -> None:
    db.execute("INSERT OR IGNORE INTO payment_refs VALUES (?, ?, ?)", [ref, gateway, payment_id])


def refs(payment: Payment) -> list[str]:
    """What an order's index entry can have in common with this payment, and what a person may look it up by."""
    parts = [PART + part.id for group in (payment.refunds, payment.disputes) for part in group]
    return [*payment.ids, *parts, *([f"key:{payment.claim.key_hash}"] if payment.claim.key_hash else [])]


def save(db: Database, known: Known) -> None:
    payment = known.payment
    summary = (payment.state, str(payment.amount), payment.currency, payment.changed_at)
    db.execute(
        "INSERT OR REPLACE INTO payments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            payment.gateway,
            payment.id,
            known.order_ref,
            known.verdict,
            known.reason,
            *summary,
            encode(payment),
            known.evidence,
        ],
    )
    sql = "INSERT OR IGNORE INTO payment_refs SELECT value, ?, ? FROM json_each(?)"
    db.execute(sql, [payment.gateway, payment.id, listed(refs(payment))])
