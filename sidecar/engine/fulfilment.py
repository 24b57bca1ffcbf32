"""Turns what is true of an order into actions for the owner's targets, in the decision's own commit."""

import hashlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from sidecar.engine.context import Context
from sidecar.ledger import history, outbox, state
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.ledger.outbox import Row
from sidecar.ledger.rows import encode
from sidecar.rules.facts import Notice
from sidecar.rules.money import plain
from sidecar.rules.order import Order

PARCEL = "order.paid"
AWAITS_LOOK = "Checking the order once more before it leaves."
NO_LONGER_STANDS = -1.0  # in checked_at: it may have arrived, but must not be sent again


def enrol(ctx: Context, db: Database) -> None:
    """Note since when each target has wanted each action. It never gets what happened before."""
    before, now = state.get(db, "targets", {}), int(ctx.now())
    wanted = ctx.config.targets.items()
    state.put(db, "targets", {name: {a: before.get(name, {}).get(a, now) for a in t.actions} for name, t in wanted})


def idempotency_key(entry: Entry, channel: str, key: str) -> str:
    """Made of the operation alone, so that a restored database arrives at the same one."""
    return "wsc_" + hashlib.sha256(f"{entry.id} {entry.key_hash} {channel} {key}".encode()).hexdigest()[:32]


class Targets:
    def __init__(self, ctx: Context, db: Database) -> None:
        self._db, self._shop = db, ctx.store.url
        self._since: dict[str, dict[str, float]] = {} if ctx.dry_run else state.get(db, "targets", {})
        self._restored_at = state.get(db, "restored_at", 0)

    def _wanted(self, notices: Sequence[Notice]) -> Iterator[tuple[str, str, Notice]]:
        for notice in sorted(notices, key=lambda notice: notice.at):
            for name, since in self._since.items():
                if notice.at >= since.get(notice.kind, float("inf")):
                    yield outbox.TARGET + name, f"{notice.kind}:{notice.key}", notice

    def parcel_waits(self, notices: Sequence[Notice], rows: Sequence[Row]) -> bool:
        """Whether this look would clear a parcel request to leave."""
        over = {
            (row.channel, row.key) for row in rows if row.state in ("done", "dropped", "failed") or row.due_at is None
        }
        return any(n.kind == PARCEL and (channel, key) not in over for channel, key, n in self._wanted(notices))

    def queue(
        self,
        entry: Entry,
        order: Order | None,
        notices: Sequence[Notice],
        rows: Sequence[Row],
        now: float,
        *,
        clears: bool,
    ) -> None:
        """`clears` says that the facts are fresh enough for a parcel request to leave on."""
        db, cleared_at = self._db, now if clears else None
        existing = {(row.channel, row.key) for row in rows}
        for channel, key, notice in self._wanted(notices):
            if order and (channel, key) not in existing:
                body = self._body(idempotency_key(entry, channel, key), order, notice)
                currency = notice.payment.currency
                row = outbox.add(
                    db, channel, entry.ref, key, notice.kind, body, now, amount=notice.amount, currency=currency
                )
                # The lost database may have sent it.
                unsure = {"state": "unknown", "unsure_at": notice.at} if notice.at <= self._restored_at else {}
                assert row
                outbox.change(db, row, checked_at=cleared_at, **unsure)
        stands = any(notice.kind == PARCEL for notice in notices)
        for row in (row for row in rows if row.kind == PARCEL):
            name = row.channel.removeprefix(outbox.TARGET)
            if stands and row.state in ("queued", "unknown", "withheld"):
                back = {"state": "queued" if row.unsure_at is None else "unknown"} if row.state == "withheld" else {}
                # One that only waited for this look goes at once.
                due = {"due_at": now} if clears and row.token is None and (back or row.error == AWAITS_LOOK) else {}
                outbox.change(db, row, checked_at=cleared_at, **back, **due)
            elif not stands and row.state == "queued":
                outbox.release(db, row, state="withheld", checked_at=None, error=None)
                history.add(
                    db, entry.ref, now, "delivery", f"Withheld from {name}: the order no longer stands paid.", row.id
                )
            elif not stands and row.state == "unknown":
                due = {"due_at": now} if row.token is None and row.error == AWAITS_LOOK else {}
                outbox.change(db, row, checked_at=NO_LONGER_STANDS, **due)

    def _body(self, key: str, order: Order, notice: Notice) -> str:
        payment = notice.payment
        data = {
            "shop": self._shop,
            "order_id": order.id,
            "order_number": order.number,
            "amount": plain(notice.amount, payment.currency),
            "currency": payment.currency,
            "gateway": payment.gateway,
            "payment_id": payment.id,
            **notice.extra,
        }
        timestamp = f"{datetime.fromtimestamp(notice.at, UTC):%Y-%m-%dT%H:%M:%SZ}"
        return encode({"id": key, "type": notice.kind, "timestamp": timestamp, "data": data})
