"""Gives format 1's orders their holds and balances, and its `needs_person` cases their kinds."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from sqlite_utils import Database

Json = dict[str, Any]

_TABLES = """
CREATE TABLE old_balances (
    order_ref, currency, due, recorded, promised, captured, refunded, disputed, lost, shared, captured_at);
CREATE TABLE old_holds (order_ref, key, cause, payment, state, placed_by, return_to, began_at, ended_at);

-- Format 1's paid totals were sums of orders, and not of money, so they are worked out afresh.
ALTER TABLE old_totals RENAME TO totals_by_day;
CREATE TABLE old_totals (day, quarter, what, currency, orders, thousandths, PRIMARY KEY (day, quarter, what, currency));
INSERT INTO old_totals SELECT day, 40, what, currency, orders, thousandths FROM totals_by_day WHERE what != 'paid';
DROP TABLE totals_by_day;

UPDATE old_cases SET key = replace(key, 'refund:', '') WHERE kind = 'refund_not_recorded';
UPDATE old_payments SET evidence = 5 WHERE reason GLOB 'A person confirmed*';
-- Format 1 said this without working out a balance.
UPDATE old_orders SET reason = 'Not compared since the upgrade.' WHERE reason = 'The order and the gateway agree.';
"""
# Format 1 kept a case's reason only in its text. The first that fits counts.
_KINDS = {
    "changing a renewal order": "renewal_order",
    "could make a plugin capture": "would_move_money",
    "plugin has not recorded": "plugin_missed_it",
    "is waiting for you": "waits_at_gateway",
    "but the order is cancelled": "authorised_after_cancel",
    "keeps its stock": "held_without_payment",
    "a surplus payment's refund": "surplus_recorded",
    "is marked refunded": "refunded_with_money",
    "was refunded": "refund_not_recorded",
    "": "paid_but_not_placed",
}
_STATUS = {"await": "on-hold", "hold": "on-hold", "fail": "failed", "release": "processing"}
_CAUSES = {"amount": "amount", "review": "review", "await": "under_way"}
_FORGOTTEN = ("held", "holds_seen", "hold_ended", "asked")  # what an order's memory no longer holds
_UNPAID = ("pending", "failed", "cancelled", "refunded", "trash")


@dataclass(frozen=True)
class _Payment:
    """A stored reading of a payment, with the sums that format 2 took from it."""

    key: str
    state: str
    currency: str
    amount: Decimal
    changed_at: float
    review: str
    refunds: list[Json]
    disputes: list[Json]

    @property
    def refunded(self) -> Decimal:
        return min(self.amount, _amount_in(self.refunds, "pending", "succeeded"))

    @property
    def lost(self) -> Decimal:
        """In disputes, without what had been refunded already."""
        lost = _amount_in(self.disputes, "lost")
        return lost - max(Decimal(0), self.refunded + lost - self.amount)

    @property
    def net(self) -> Decimal:
        return self.amount - self.refunded - self.lost if self.state == "captured" else Decimal(0)

    @property
    def contested(self) -> bool:
        return self.review == "open" or any(dispute["state"] != "won" for dispute in self.disputes)

    def is_named_by(self, hold_key: str) -> bool:
        rounds = [f"{d['id']}:{d['reopened']}" if d.get("reopened") else d["id"] for d in self.disputes]
        return hold_key.endswith(self.key) or hold_key in rounds


def _sum(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, Decimal(0))


def _amount_in(parts: list[Json], *states: str) -> Decimal:
    return _sum(Decimal(part["amount"]) for part in parts if part["state"] in states)


def _encode(value: Json) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def convert(db: Database) -> None:
    for words, kind in _KINDS.items():
        db.execute("UPDATE old_cases SET kind = ? WHERE kind = 'needs_person' AND instr(text, ?)", [kind, words])
    db.executescript(_TABLES)
    for order in db.query("SELECT * FROM old_orders"):
        memory, linked = json.loads(order["memory"]), _payments(db, order["ref"])
        _add_balances(db, order, linked)
        if linked:
            done = _convert_actions(db, order["ref"], linked)
            _add_holds(db, order, memory, done, linked)
        _convert_memory(db, order, memory, linked)


def _payments(db: Database, order_ref: int) -> list[_Payment]:
    rows = db.query("SELECT snapshot FROM old_payments WHERE order_ref = ?", [order_ref])
    readings = sorted((json.loads(row["snapshot"]) for row in rows), key=lambda read: (read["created_at"], read["id"]))
    return [
        _Payment(
            key=f"{read['gateway']}:{read['id']}",
            state=read["state"],
            currency=read["currency"],
            amount=Decimal(read["amount"]),
            changed_at=read["changed_at"],
            review=read.get("review", ""),
            refunds=read.get("refunds", []),
            disputes=read.get("disputes", []),
        )
        for read in readings
    ]


def _add_balances(db: Database, order: Json, linked: list[_Payment]) -> None:
    """Only the gateways' side is known. The order's next decision adds the store's."""
    counted = False  # an order paid in two currencies is one paid order
    for currency in dict.fromkeys((order["currency"], *(payment.currency for payment in linked))):
        line = _balance([payment for payment in linked if payment.currency == currency])
        amounts = [str(line[name]) for name in ("promised", "captured", "refunded", "disputed", "lost")]
        sql = "INSERT INTO old_balances VALUES (?, ?, '0', '0', ?, ?, ?, ?, ?, '0', ?)"
        db.execute(sql, [order["ref"], currency, *amounts, line["captured_at"]])
        if line["captured"]:
            _add_to_totals(db, currency, line, paid_orders=0 if counted else 1)
            counted = True


def _balance(payments: list[_Payment]) -> Json:
    captured = [payment for payment in payments if payment.state == "captured"]
    return {
        "promised": _sum(payment.amount for payment in payments if payment.state in ("underway", "authorised")),
        "captured": _sum(payment.amount for payment in captured),
        "refunded": _sum(payment.refunded for payment in captured),
        "disputed": _sum(_amount_in(payment.disputes, "open") for payment in captured),
        "lost": _sum(payment.lost for payment in captured),
        "captured_at": max((payment.changed_at for payment in captured), default=None),
    }


def _add_to_totals(db: Database, currency: str, line: Json, paid_orders: int) -> None:
    day, quarter = divmod(int(line["captured_at"] // 900), 96)
    sql = """INSERT INTO old_totals VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
             SET orders = orders + excluded.orders, thousandths = thousandths + excluded.thousandths"""
    for what, column, orders in (("paid", "captured", paid_orders), ("refunded", "refunded", 1), ("lost", "lost", 1)):
        if line[column]:
            db.execute(sql, [day, quarter, what, currency, orders, round(line[column] * 1000)])


def _convert_memory(db: Database, order: Json, memory: Json, linked: list[_Payment]) -> None:
    kept = [payment for payment in linked if payment.key in memory.get("verified", ())]
    has_money = any(payment.net for payment in kept) and not any(payment.contested for payment in kept)
    standing = "confirmed" if has_money and order["status"] not in _UNPAID else "confirming"
    remembered = {key: value for key, value in memory.items() if key not in _FORGOTTEN}
    if memory.get("asked"):
        remembered["asked_at"] = order["looked_at"]
    sql = "UPDATE old_orders SET memory = ?, standing = ? WHERE ref = ?"
    db.execute(sql, [_encode(remembered), standing, order["ref"]])


def _hold(key: str, linked: list[_Payment], state: str, at: float, placed_by: str, return_to: str) -> Json:
    named = (payment for payment in linked if payment.is_named_by(key))
    return {
        "key": key,
        "cause": _CAUSES.get(key.partition(":")[0], "dispute"),
        "payment": next(named, max(linked, key=lambda payment: payment.net)).key,
        "state": state,
        "began_at": at,
        "placed_by": placed_by,
        "return_to": return_to,
        "ended_at": None if state == "active" else at,
    }


def _convert_actions(db: Database, order_ref: int, linked: list[_Payment]) -> dict[str, float]:
    """A write that was under way must still be recognised when it is read back. Gives when each was done."""
    rows = list(db.query("SELECT * FROM old_actions WHERE order_ref = ? AND channel = 'store'", [order_ref]))
    for row in rows:
        body, kind = json.loads(row["body"]), row["kind"]
        body |= {"status": body.pop("back_to", _STATUS.get(kind, "")), "set_paid": kind == "pay", "holds": []}
        if kind in ("hold", "await"):
            key, return_to = row["key"].removeprefix("hold:"), "processing" if body["was"] == "processing" else ""
            body["holds"] = [_hold(key, linked, "active", row["created_at"], "sidecar", return_to)]
        db.execute("UPDATE old_actions SET body = ? WHERE id = ?", [_encode(body), row["id"]])
    return {row["key"]: row["done_at"] for row in rows if row["times_done"]}


def _add_holds(db: Database, order: Json, memory: Json, done: dict[str, float], linked: list[_Payment]) -> None:
    placed, told = _placed_holds(done), _told_holds(db, order["ref"], linked)
    return_to = "processing" if memory.get("held") == "contested" else ""
    sql = """INSERT INTO old_holds
             VALUES (:ref, :key, :cause, :payment, :state, :placed_by, :return_to, :began_at, :ended_at)"""
    for key in {*memory.get("holds_seen", ()), *told, *placed}:
        placed_by = "sidecar" if key in placed or memory.get("held") else "other"
        state, at = _hold_state(key, order["status"], memory), placed.get(key, float(order["looked_at"]))
        db.execute(sql, _hold(key, linked, state, at, placed_by, return_to) | {"ref": order["ref"]})


def _placed_holds(done: dict[str, float]) -> dict[str, float]:
    """When the sidecar placed each hold. One that waited for a payment is left out once that payment has arrived."""
    placed = {key.removeprefix("hold:"): at for key, at in done.items() if key.startswith("hold:")}
    for key, at in done.items():
        if key.startswith("await:") and key.replace("await", "pay", 1) not in done:
            placed[key] = at
    return placed


def _told_holds(db: Database, order_ref: int, linked: list[_Payment]) -> list[str]:
    """The holds that a target was told of. A review's key now names its payment."""
    where = "order_ref = ? AND kind = 'order.held'"
    if reviewed := [payment for payment in linked if payment.review]:
        sql = f"UPDATE OR IGNORE old_deliveries SET key = ? WHERE {where} AND key = 'review'"
        db.execute(sql, [f"review:{reviewed[0].key}", order_ref])
    return [row["key"] for row in db.query(f"SELECT key FROM old_deliveries WHERE {where}", [order_ref])]


def _hold_state(key: str, status: str, memory: Json) -> str:
    if status in _UNPAID:
        return "written_off"
    if memory.get("hold_ended") or (key == "amount" and memory.get("verified")):
        return "released"
    # Format 1 sent no parcel when a hold was lifted, so the order may have been shipped by hand since.
    return "active" if status == "on-hold" else "undone"
