"""Turns what is true of an order into actions for the owner's targets, in the decision's own commit."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime

import structlog

from sidecar.context import Context
from sidecar.engine import notes
from sidecar.fulfilment import parcel_doubts
from sidecar.ledger import cases, deliveries, history, orders, outages, outbox, state
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import AWAITS_LOOK, NO_LONGER_STANDS, PARCEL
from sidecar.ledger.orders import Entry
from sidecar.ledger.outbox import TARGET, Row
from sidecar.ledger.rows import encode
from sidecar.ops import recovery, start_times
from sidecar.rules.cases import Problem
from sidecar.rules.facts import Notice
from sidecar.rules.money import ZERO, plain, show
from sidecar.rules.order import Order

log = structlog.get_logger()
_AWAY = 7 * 86400  # a target that is back within this is the same target


def enrol(ctx: Context, db: Database) -> None:
    """Note since when each target has wanted each action. It never gets what happened before."""
    before, now = state.get(db, "targets", {}), ctx.now()
    left = {name: (since, at) for name, (since, at) in state.get(db, "targets_left", {}).items() if now - at < _AWAY}
    left |= {name: (since, now) for name, since in before.items() if name not in ctx.config.targets}
    for name in left.keys() & ctx.config.targets.keys():
        before[name], left_at = left.pop(name)
        state.put(db, "target_gaps", state.get(db, "target_gaps", {}) | {name: (left_at, now)})
        for key in ("deep_at", "swept"):  # a deep pass finds what it missed
            state.put(db, key, None)
    state.put(db, "targets_left", left)
    wanted = {
        name: {kind: before.get(name, {}).get(kind) or start_times.noted(db, now) for kind in target.actions}
        for name, target in ctx.config.targets.items()
    }
    state.put(db, "targets", wanted)
    # A target that was only renamed or left out by mistake must not lose its parcels in silence.
    for row in deliveries.all_waiting(db):
        if row.kind not in wanted.get(_name(row), ()):
            give_up(db, row, "The config no longer has that target or action. Put it back, or dismiss this.", now)


def idempotency_key(entry: Entry, channel: str, key: str) -> str:
    """Made of the operation alone, so that a restored database arrives at the same one."""
    return "wsc_" + hashlib.sha256(f"{entry.id} {entry.key_hash} {channel} {key}".encode()).hexdigest()[:32]


def _name(row: Row) -> str:
    return row.channel.removeprefix(TARGET)


def describe(row: Row) -> str:
    return f"{row.kind} ({show(row.amount or ZERO, row.currency or '')})"


def give_up(db: Database, row: Row, error: str | None, now: float) -> None:
    outbox.release(db, row, state="failed", due_at=None, error=error)
    verb = "has not got" if row.unsure_at is None else "may not have got"
    _open_case(db, row, "gave_up", verb, error or "", now)


def ask_whether_it_arrived(db: Database, row: Row, error: str | None, now: float) -> None:
    if error in (None, AWAITS_LOOK):
        restored = row.tried_at is None or row.tried_at < state.get(db, "restored_at", 0)
        error = "The database was restored from a backup." if restored else "No answer from it was recorded."
    outbox.release(db, row, due_at=None, error=error)
    key = idempotency_key(orders.get(db, row.order_ref or 0), row.channel, row.key)
    stopped = " The order no longer stands paid." if row.checked_at == NO_LONGER_STANDS else ""
    _open_case(db, row, "delivery_unknown", "may or may not have got", f"{error}{stopped} Its key is {key}.", now)


def _open_case(db: Database, row: Row, kind: str, verb: str, why: str, now: float) -> None:
    entry = orders.get(db, row.order_ref or 0)
    text = f"The target {_name(row)} {verb} {describe(row)} for order {entry.number}. {why}".strip()
    # The time of the try is among the facts, so that an answer about one try is not taken for the next.
    problem = Problem(kind, f"{_name(row)}:{row.key}", text, f"{row.tried_at or ''}", row.amount, row.currency or "")
    if cases.sync(db, f"action:{row.id}", [problem], now, entry.ref):
        log.warning("case", order=entry.id, kind=kind, reason=text)
        if not entry.gone and entry.status != "trash":
            notes.about_case(db, entry, problem, now)


class Targets:
    def __init__(self, ctx: Context, db: Database) -> None:
        self._db, self._shop = db, ctx.store.url
        self._since: dict[str, dict[str, float]] = {} if ctx.dry_run else state.get(db, "targets", {})
        self._restored_at: float | None = state.get(db, "restored_at")
        self._down = outages.current(db).keys()

    def _wanted(self, notices: Sequence[Notice], *, released: bool = False) -> dict[tuple[str, str], Notice]:
        """An order that is `released` from a hold is due to ship now, however long ago it was paid."""
        return {
            (TARGET + name, f"{notice.kind}:{notice.key}"): notice
            for notice in sorted(notices, key=lambda notice: notice.at)
            for name, since in self._since.items()
            if notice.kind in since and (notice.at >= since[notice.kind] or (released and notice.kind == PARCEL))
        }

    def parcel_waits(self, notices: Sequence[Notice], rows: Sequence[Row]) -> bool:
        """Whether a parcel request would leave on this look. No other is worth a fresh reading of the payment."""
        if not any(notice.kind == PARCEL for notice in notices):
            return False
        placed = {(row.channel, row.key) for row in rows if row.state != "withheld"}
        return any(_parked(row) for row in rows) or any(
            notice.kind == PARCEL and (channel, key) not in placed and channel not in self._down
            for (channel, key), notice in self._wanted(notices).items()
        )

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
        """`clears` says that the facts are fresh, if `parcel_waits` asked for that."""
        released = bool(order and (entry.status, order.status) == ("on-hold", "processing"))
        db, wanted = self._db, self._wanted(notices, released=released)
        cleared_at = now if clears and self.parcel_waits(notices, rows) else None
        existing = {(row.channel, row.key) for row in rows}
        for (channel, key), notice in wanted.items():
            if order and (channel, key) not in existing:
                body = self._body(idempotency_key(entry, channel, key), order, notice)
                currency = notice.payment.currency
                row = outbox.add(
                    db, channel, entry.ref, key, notice.kind, body, now, amount=notice.amount, currency=currency
                )
                assert row
                unsure_at = recovery.may_have_left(notice, rows, self._restored_at)
                outbox.change(db, row, checked_at=cleared_at, unsure_at=unsure_at, state=_waiting(unsure_at))
        stands = any(notice.kind == PARCEL for notice in notices)
        for row in (row for row in rows if row.kind == PARCEL):
            if not stands:
                self._withhold(row, now)
            elif _parked(row) or (row.state == "withheld" and (row.channel, row.key) in wanted):
                outbox.change(db, row, state=_waiting(row.unsure_at), due_at=now, checked_at=cleared_at, error=None)
            elif row.checked_at == NO_LONGER_STANDS:
                outbox.change(db, row, checked_at=None)
        if order and self._since and (parcel := next((n for n in notices if n.kind == PARCEL), None)):
            self._ask_if_in_doubt(entry, order, parcel, now)

    def _ask_if_in_doubt(self, entry: Entry, order: Order, parcel: Notice, now: float) -> None:
        db, rows = self._db, outbox.of_order(self._db, entry.ref)
        for row in (row for row in rows if row.kind == PARCEL and row.state == "queued" and row.due_at is not None):
            if not state.get(db, "paused") and (why := parcel_doubts.doubt(db, row, order, parcel, rows)):
                outbox.release(db, row, due_at=None, checked_at=None, error=why)
                _open_case(db, row, "parcel_in_doubt", "has not been sent", why, now)

    def _withhold(self, row: Row, now: float) -> None:
        if row.state == "unknown":
            due = {"due_at": now, "error": None} if _parked(row) else {}
            outbox.change(self._db, row, checked_at=NO_LONGER_STANDS, **due)
        elif row.state in ("queued", "failed") and row.unsure_at is None:
            outbox.release(self._db, row, state="withheld", checked_at=None, error=None, attempts=0)
            text = f"Withheld {describe(row)} from {_name(row)}: the order no longer stands paid."
            history.add(self._db, row.order_ref, now, "delivery", text, row.id)
            cases.sync(self._db, f"action:{row.id}", (), now)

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


def _parked(row: Row) -> bool:
    return row.error == AWAITS_LOOK and row.state in ("queued", "unknown") and row.token is None


def _waiting(unsure_at: float | None) -> str:
    return "queued" if unsure_at is None else "unknown"
