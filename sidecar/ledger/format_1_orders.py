"""Gives format 1's orders their holds and balances, and its `needs_person` cases their kinds."""

import json
from typing import Any

from sqlite_utils import Database

from sidecar.ledger import balances, holds, payments
from sidecar.ledger.rows import column, encode
from sidecar.rules.balance import AGREES, money_in
from sidecar.rules.facts import Hold, HoldCause, HoldState
from sidecar.rules.matching import Evidence
from sidecar.rules.payment import Payment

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
_UNPAID = ("pending", "failed", "cancelled", "refunded", "trash")


def convert(db: Database) -> None:
    for words, kind in _KINDS.items():
        db.execute("UPDATE cases SET kind = ? WHERE kind = 'needs_person' AND instr(text, ?)", [kind, words])
    db.execute("UPDATE cases SET key = replace(key, 'refund:', '') WHERE kind = 'refund_not_recorded'")
    db.execute("UPDATE payments SET evidence = ? WHERE reason GLOB 'A person confirmed*'", [Evidence.PERSON])
    # Format 1 said this without working out a balance, and summed totals instead of money.
    db.execute("UPDATE orders SET reason = 'Not compared since the upgrade.' WHERE reason = ?", [AGREES])
    db.execute("DELETE FROM totals WHERE what = 'paid'")
    for order in db.query("SELECT * FROM old_orders"):
        _convert_order(db, order)


def _convert_order(db: Database, order: dict[str, Any]) -> None:
    ref, memory, linked = order["ref"], json.loads(order["memory"]), payments.of_order(db, order["ref"])
    currencies = dict.fromkeys((order["currency"], *(payment.currency for payment in linked)))
    balances.save(db, ref, [money_in(currency, linked) for currency in currencies])
    if linked:
        done = _convert_actions(db, ref, linked)
        holds.save(db, ref, _holds(db, order, memory, done, linked))
    kept = [payment for payment in linked if payment.key in memory.get("verified", ())]
    stands = any(p.net_amount for p in kept) and not any(p.contested for p in kept) and order["status"] not in _UNPAID
    remembered = {key: memory[key] for key in memory.keys() - {"held", "holds_seen", "hold_ended", "asked"}}
    remembered |= {"asked_at": order["looked_at"]} if memory.get("asked") else {}
    sql = "UPDATE orders SET memory = ?, standing = ? WHERE ref = ?"
    db.execute(sql, [encode(remembered), "confirmed" if stands else "confirming", ref])


def _hold(key: str, linked: tuple[Payment, ...], state: HoldState, at: float, **fields: Any) -> Hold:
    causes: dict[str, HoldCause] = {"amount": "amount", "review": "review", "await": "under_way"}
    named = (p for p in linked if key.endswith(p.key) or any(d.round == key for d in p.disputes))
    payment = next(named, max(linked, key=lambda payment: payment.net_amount))
    ended_at = None if state is HoldState.ACTIVE else at
    return Hold(key, causes.get(key.partition(":")[0], "dispute"), payment.key, state, at, ended_at=ended_at, **fields)


def _convert_actions(db: Database, ref: int, linked: tuple[Payment, ...]) -> dict[str, float]:
    """A write that was under way must still be recognised when it is read back. Gives when each was done."""
    rows = list(db.query("SELECT * FROM actions WHERE order_ref = ? AND channel = 'store'", [ref]))
    for row in rows:
        body, kind = json.loads(row["body"]), row["kind"]
        body |= {"status": body.pop("back_to", _STATUS.get(kind, "")), "set_paid": kind == "pay", "holds": []}
        if kind in ("hold", "await"):
            key, return_to = row["key"].removeprefix("hold:"), "processing" * (body["was"] == "processing")
            ours = _hold(key, linked, HoldState.ACTIVE, row["created_at"], placed_by="sidecar", return_to=return_to)
            body["holds"] = [ours]
        db.execute("UPDATE actions SET body = ? WHERE id = ?", [encode(body), row["id"]])
    return {row["key"]: row["done_at"] for row in rows if row["times_done"]}


def _holds(
    db: Database, order: dict[str, Any], memory: dict[str, Any], done: dict[str, float], linked: tuple[Payment, ...]
) -> list[Hold]:
    ref, found = order["ref"], []
    for payment in [payment for payment in linked if payment.review][:1]:
        sql = "UPDATE OR IGNORE deliveries SET key = ? WHERE order_ref = ? AND kind = 'order.held' AND key = 'review'"
        db.execute(sql, [f"review:{payment.key}", ref])
    told = column(db, "SELECT key FROM deliveries WHERE order_ref = ? AND kind = 'order.held'", ref)
    placed = {key.removeprefix("hold:"): at for key, at in done.items() if key.startswith("hold:")}
    placed |= {k: at for k, at in done.items() if k.startswith("await:") and k.replace("await", "pay", 1) not in done}
    for key in {*memory.get("holds_seen", ()), *told, *placed}:
        ended = memory.get("hold_ended") or (key == "amount" and memory.get("verified"))
        if order["status"] in _UNPAID:
            state = HoldState.WRITTEN_OFF
        elif ended:
            state = HoldState.RELEASED
        else:
            # Format 1 sent no parcel when a hold was lifted, so the order may have been shipped by hand since.
            state = HoldState.ACTIVE if order["status"] == "on-hold" else HoldState.UNDONE
        placed_by = "sidecar" if key in placed or memory.get("held") else "other"
        return_to = "processing" if memory.get("held") == "contested" else ""
        at = placed.get(key, order["looked_at"])
        found.append(_hold(key, linked, state, at, placed_by=placed_by, return_to=return_to))
    return found
