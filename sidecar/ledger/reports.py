"""What the dashboard and the commands list and count. Each query reads a bounded stretch of an index."""

import contextlib
import itertools
import math
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import date, timedelta, tzinfo
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from sidecar.cases import kinds_that
from sidecar.cases.parcels import ShopRestored
from sidecar.ledger import database, integrity, migrations
from sidecar.ledger.database import Database, Unusable
from sidecar.ledger.deliveries import IS_ACTIVE, SUBJECT
from sidecar.ledger.outbox import TARGET, WAITING
from sidecar.ledger.reports_rows import (
    ActionRow,
    CaseRow,
    EventRow,
    FailureRow,
    HistoryRow,
    OrderRow,
    PaymentRow,
    WorkRow,
)
from sidecar.ledger.rows import IN, column, fetch, listed
from sidecar.rules import times

T = TypeVar("T")
PAGE = 25
MOST_COUNTED = 1000
LARGEST_ID = 2**63 - 1
Mark = tuple[float, int]  # a row's place in a list: its sort value and its rowid


@contextlib.contextmanager
def existing(path: Path) -> Iterator[Database]:
    """The database for reading only. It is neither created nor migrated."""
    integrity.refuse_if_lost(path)
    if not path.exists():
        raise Unusable(f"There is no database at {path} yet. `woo-sidecar serve` or `woo-sidecar reconcile` makes it.")
    with contextlib.closing(database.connect(path, "ro")) as db:
        try:
            migrations.check(db, path)
            if migrations.version(db) < migrations.FORMAT:
                raise Unusable("it is in an older format. `woo-sidecar serve` or `woo-sidecar reconcile` upgrades it")
        except Unusable as error:
            raise Unusable(f"Cannot use the database {path}: {error}.") from None
        yield db


def write_mark(mark: Mark | None) -> str | None:
    return f"{mark[0]}_{mark[1]}" if mark else None


def read_mark(text: str) -> Mark:
    value, _, rowid = text.partition("_")
    if not (rowid.isdecimal() and int(rowid) < LARGEST_ID and math.isfinite(float(value))):
        raise ValueError("that is not a page of this list")
    return float(value), int(rowid)


def _lanes(parameters: Iterable[Any]) -> Iterator[tuple[Any, ...]]:
    """Each combination of the lists' values, for a query of its own. With IN, SQLite would sort all the rows."""
    return itertools.product(*(value if isinstance(value, list) else [value] for value in parameters))


class Page(Struct, Generic[T], frozen=True):
    rows: list[T]
    next: Mark | None


class Listing(Struct, Generic[T], frozen=True):
    """Rows of a table, called `t`, in the order of an index. A late page costs no more than the first."""

    kind: type[T]
    table: str
    where: str
    by: str
    columns: str = "t.*, o.id AS order_id, o.number AS order_number"
    joins: str = "LEFT JOIN orders o ON o.ref = t.order_ref"
    rising: bool = False
    merged: "Listing[T] | None" = None  # more rows from another table, found by the same parameters

    def page(self, db: Database, *parameters: Any, after: Mark | None = None, size: int = PAGE) -> Page[T]:
        """A list among the parameters means any of its values."""
        cursors = [cursor for part in self._parts() for cursor in part._read(db, parameters, after, size + 1)]
        found = [(row[:2], cursor.description, row) for cursor in cursors for row in cursor]
        found.sort(key=lambda item: item[0], reverse=not self.rising)
        rows = [{name: value for (name, *_), value in zip(names, row, strict=True)} for _, names, row in found[:size]]
        more = found[size - 1][0] if len(found) > size else None
        return Page([msgspec.convert(row, self.kind, strict=False) for row in rows], more)

    def _parts(self) -> list["Listing[T]"]:
        return [self, *self.merged._parts()] if self.merged else [self]

    def _read(self, db: Database, parameters: Iterable[Any], after: Mark | None, size: int) -> list[sqlite3.Cursor]:
        beyond, direction, start = (">", "", -math.inf) if self.rising else ("<", "DESC", math.inf)
        sql = f"""SELECT {self.by} AS _by, t.rowid AS _rowid, {self.columns} FROM {self.table} t {self.joins}
                  WHERE {self.where} AND {self.by} {beyond}= ? AND ({self.by}, t.rowid) {beyond} (?, ?)
                  ORDER BY {self.by} {direction}, t.rowid {direction} LIMIT ?"""
        value, rowid = after or (start, 0)
        return [db.execute(sql, [*lane, value, value, rowid, size]) for lane in _lanes(parameters)]

    def every(self, db: Database, *parameters: Any, after: Mark | None = None) -> Iterator[T]:
        """In short reads, so that a slow reader does not hold the write-ahead log open."""
        while True:
            page = self.page(db, *parameters, after=after, size=500)
            yield from page.rows
            if not (after := page.next):
                return

    def count(self, db: Database, *parameters: Any, since: float = -math.inf) -> int:
        count = 0
        for part, lane in itertools.product(self._parts(), _lanes(parameters)):
            rows = f"SELECT 1 FROM {part.table} t WHERE {part.where} AND {part.by} >= ? LIMIT ?"
            count += column(db, f"SELECT count(*) FROM ({rows})", *lane, since, MOST_COUNTED - count)[0]
        return count


def _history(where: str, by: str, *, rising: bool = False) -> Listing[HistoryRow]:
    columns = """t.*, o.id AS order_id, o.number AS order_number, a.kind AS action, a.amount, a.currency,
                 iif(a.channel = 'store' AND json_valid(a.body), json_extract(a.body, '$.payment'), NULL) AS payment"""
    joins = "LEFT JOIN orders o ON o.ref = t.order_ref LEFT JOIN actions a ON a.id = t.action_id"
    return Listing(HistoryRow, "history", where, by, columns, joins, rising)


_ORDER_OF_WORK = """LEFT JOIN orders o ON o.ref = iif(t.queue = 'order',
    (SELECT max(ref) FROM orders WHERE id = CAST(t.ref AS INT)),
    (SELECT order_ref FROM payments p WHERE (p.gateway, p.id) = (t.queue, t.ref)))"""
_CASE = """t.*, t.fingerprint AS facts, o.id AS order_id, o.number AS order_number,
    coalesce((SELECT note FROM case_steps WHERE case_id = t.id AND note != '' ORDER BY rowid DESC), '') AS note"""
_URGENCY = "iif(t.state = 'closed', t.closed_at, coalesce(1e11 - t.deadline, t.opened_at))"  # as in schema.sql
HAS_DEADLINE = f"{_URGENCY} > 5e10"
CASES = Listing(CaseRow, "cases", "t.state = ?", _URGENCY, _CASE)
# For a case about a delivery too, dismissing is an answer and leaves nothing wrong.
_DISMISSIBLE = ", ".join(f"'{name}'" for name in kinds_that(lambda kind: kind.dismissing_answers))
_ANSWERED = f"t.subject GLOB '{SUBJECT}*' OR t.kind IN ({_DISMISSIBLE})"
STILL_WRONG = Listing(CaseRow, "cases", f"t.state = 'dismissed' AND NOT ({_ANSWERED})", _URGENCY, _CASE)
UNCOLLECTED = Listing(OrderRow, "orders", "t.differs AND t.missing IS NOT NULL", "t.id", "t.*", "")
_NO_ORDER = "NOT EXISTS (SELECT 1 FROM orders WHERE ref = t.order_ref AND NOT gone)"
CASES_WITHOUT_ORDER = Listing(CaseRow, "cases", f"t.state = 'open' AND {_NO_ORDER}", "t.opened_at")
DIFFERING = Listing(OrderRow, "orders", "t.differs", "t.id", "t.*", "")
DISAGREEING = Listing(OrderRow, "orders", "t.disagreement IS NOT NULL", "t.id", "t.*", "")
ORDERS = Listing(OrderRow, "orders", "true", "t.id", "t.*", "")
PAYMENTS = Listing(PaymentRow, "payments", "t.verdict = ?", "t.changed_at", "t.*", "")
IGNORED = Listing(EventRow, "events", "t.ignored IN ('other_mode', 'other_account')", "t.received_at", "t.*", "")
_WORK = "t.*, t.token IS NOT NULL AS leased, o.ref AS order_ref, o.number AS order_number"
_IN_LANE = "t.queue = ? AND t.lane = ? AND t.background = ?"
WORK = Listing(WorkRow, "work", _IN_LANE, "t.due_at", _WORK, _ORDER_OF_WORK, rising=True)
# A delivery that waits for a person is listed as a case instead.
_DELIVERIES = Listing(
    ActionRow,
    "deliveries",
    f"t.target = substr(?, {len(TARGET) + 1}) AND t.{IS_ACTIVE}",
    "t.due_at",
    f"""t.id, '{TARGET}' || target AS channel, kind, iif(unsure_at IS NULL, 'queued', 'unknown') AS state, order_ref,
        o.id AS order_id, o.number AS order_number, amount, t.currency, due_at, attempts, error, created_at""",
    rising=True,
)
ACTIONS = Listing(ActionRow, "actions", f"t.channel = ? AND t.{WAITING}", "t.due_at", rising=True, merged=_DELIVERIES)
_FAILURE = """t.kind, CAST(t.id AS TEXT) AS ref, order_ref, o.number AS order_number, amount, t.currency, due_at,
              attempts, error, created_at AS since"""
_FAILING_DELIVERIES = Listing(
    FailureRow,
    "deliveries",
    f"t.error IS NOT NULL AND t.{IS_ACTIVE}",
    "t.created_at",
    f"'{TARGET}' || target AS channel, {_FAILURE}",
    rising=True,
)
_FAILING_ACTIONS = Listing(
    FailureRow,
    "actions",
    f"t.error IS NOT NULL AND t.{WAITING}",
    "t.created_at",
    f"channel, {_FAILURE}",
    rising=True,
    merged=_FAILING_DELIVERIES,
)
FAILING = Listing(
    FailureRow,
    "work",
    "t.error IS NOT NULL AND t.due_at IS NOT NULL",  # what has given up is a case instead
    "t.since",
    """'check' AS channel, queue AS kind, t.ref, o.ref AS order_ref, o.number AS order_number, o.total AS amount,
       o.currency, due_at, attempts, error, since""",
    _ORDER_OF_WORK,
    rising=True,
    merged=_FAILING_ACTIONS,
)
CHANGES = _history("t.kind = 'change'", "t.at")
CHANGES_BEFORE = _history("t.kind = 'change' AND t.at < ?", "t.at", rising=True)
HISTORY = _history("t.order_ref IS ?", "t.id")


class Total(Struct, frozen=True):
    day: date
    what: str
    currency: str
    orders: int
    thousandths: int


def totals(db: Database, days: Iterable[date], zone: tzinfo) -> list[Total]:
    sql = """SELECT ?1 AS day, what, currency, sum(orders) AS orders, sum(thousandths) AS thousandths FROM totals t
             WHERE (t.day, quarter) >= (?2 / 96, ?2 % 96) AND (t.day, quarter) < (?3 / 96, ?3 % 96)
             GROUP BY what, currency"""
    found = []
    for day in days:
        first, end = (int(times.midnight(day + timedelta(later), zone) // 900) for later in (0, 1))
        found += fetch(db, Total, sql, day.isoformat(), first, end)
    return found


def _where(db: Database, listing: Listing[T], where: str, *parameters: Any, size: int = 200) -> list[T]:
    # The plus keeps the planner on the index that `where` is meant for.
    narrowed = msgspec.structs.replace(listing, where=where, by=f"+{listing.by}", merged=None)
    return narrowed.page(db, *parameters, size=size).rows


def case(db: Database, case_id: int) -> CaseRow | None:
    return next(iter(_where(db, CASES, "t.id = ?", case_id)), None)


def order(db: Database, ref: int) -> OrderRow | None:
    return next(iter(_where(db, ORDERS, "t.ref = ?", ref)), None)


def cases_of(db: Database, order_ref: int) -> list[CaseRow]:
    """Its own, and the question about a gap if its parcel waits for that answer."""
    own = _where(db, CASES, "t.order_ref = ?", order_ref)
    waits = db.execute("SELECT 1 FROM deliveries WHERE order_ref = ? AND +state = 'behind_gap'", [order_ref]).fetchone()
    return own + _where(db, CASES, "t.state = 'open' AND t.kind = ?", ShopRestored.name) if waits else own


def cases_about(db: Database, payment: PaymentRow) -> list[CaseRow]:
    return _where(db, CASES, "t.subject = ?", f"payment:{payment.gateway}:{payment.id}")


def cases_after(db: Database, row: CaseRow) -> list[CaseRow]:
    """Those on the same order or payment that opened when this one closed, or later. The oldest first."""
    if row.state != "closed":
        return []
    ids = "SELECT id FROM cases WHERE order_ref = ? UNION SELECT id FROM cases WHERE payment = ? AND payment != ''"
    where = f"t.id IN ({ids}) AND t.id != ? AND t.opened_at >= (SELECT closed_at FROM cases WHERE id = ?)"
    found = _where(db, CASES, where, row.order_ref, row.payment, row.id, row.id)
    return sorted(found, key=lambda other: (other.opened_at, other.id))


def actions_of(db: Database, order_ref: int) -> list[ActionRow]:
    changes = _where(db, ACTIONS, f"t.order_ref = ? AND +t.{WAITING}", order_ref)
    return changes + _where(db, _DELIVERIES, f"t.order_ref = ? AND +t.{IS_ACTIVE}", order_ref)


def events_about(db: Database, refs: Iterable[str]) -> list[EventRow]:
    return _where(db, IGNORED, f"t.ref {IN} AND t.ref != ''", listed(refs))


def work_on(db: Database, queue: str, ref: str) -> list[WorkRow]:
    return _where(db, WORK, "t.queue = ? AND t.ref = ?", queue, ref)


def orders_called(db: Database, text: str) -> list[OrderRow]:
    """By number, or by any id of a payment that the order has or holds. The number counts first."""
    refs = """SELECT ref FROM orders WHERE number = ?1
              UNION SELECT o.ref FROM order_refs r JOIN orders o ON o.id = r.order_id WHERE r.ref = ?1
              UNION SELECT order_ref FROM payment_refs r JOIN payments p
                    ON (p.gateway, p.id) = (r.gateway, r.payment_id) WHERE r.ref = ?1"""
    return sorted(_where(db, ORDERS, f"t.ref IN ({refs})", text, size=PAGE), key=lambda row: row.number != text)


def payments_without_order(db: Database, text: str) -> list[PaymentRow]:
    known_as = "(t.gateway, t.id) IN (SELECT gateway, payment_id FROM payment_refs WHERE ref = ?)"
    return _where(db, PAYMENTS, f"{known_as} AND t.order_ref IS NULL", text, size=PAGE)
