"""Reads a period's books from the gateways and the store. It works on a copy of the database, so it changes nothing."""

import contextlib
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import groupby, islice

from sidecar.config import Config
from sidecar.context import DAY, STORE, Context
from sidecar.engine import order_index, shop_marks
from sidecar.engine.core import scratch_engine
from sidecar.engine.matchmaker import Matchmaker
from sidecar.errors import RemoteError
from sidecar.gateways.base import Gateway
from sidecar.gateways.movements import Caveat, Movement, Payout, Period
from sidecar.ledger import orders, outages, payments, shop
from sidecar.ledger.database import portions
from sidecar.ledger.payments import Known
from sidecar.ops import identity
from sidecar.ops.availability import ServiceDown, calling
from sidecar.rules.matching import Match, Verdict
from sidecar.rules.money import ZERO
from sidecar.rules.order import Order
from sidecar.rules.payment import Payment
from sidecar.runtime import Runtime
from sidecar.statement import refund_list, sales
from sidecar.statement.order_cache import OrderCache
from sidecar.statement.rows import Owner, PayoutRow, Row, Total, payout_row
from sidecar.statement.sales import OTHER_WAYS, Booked, Difference, Money, Sides
from sidecar.statement.spool import Spool
from sidecar.store.listing import BadOrders

Progress = Callable[[str, int], None]  # what was read ("orders", "payouts", "movements"), and how many more
_BATCH = 500  # movements whose orders are read from the store together
_RETRY_WAITS = (1, 3, 10)
_NO_FEE = "the fee is unknown, so the net is before it"
_OWNERS: dict[Verdict, Owner] = {Verdict.MATCHED: "shop", Verdict.UNMATCHED: "unmatched", Verdict.FOREIGN: "foreign"}


@dataclass
class Statement:
    period: Period
    read_at: float
    titles: dict[str, str]  # each gateway's name as people write it
    rows: Spool[Row]
    differences: Spool[Difference]
    missing: list[str] = field(default_factory=list)  # why it is incomplete
    notes: list[str] = field(default_factory=list)
    totals: list[Total] = field(default_factory=list)
    payouts: list[PayoutRow] = field(default_factory=list)
    comparison: list[Sides] = field(default_factory=list)
    decimal_comma: bool = False  # the shop writes 12,50, so its spreadsheets are likely to
    is_ascii: bool = True  # every row is. Only an order's number can be more, and a note may quote one


@contextlib.contextmanager
def scratch(config: Config, runtime: Runtime | None = None) -> Iterator[Context]:
    """A context in which the store has just been asked for its time zone. If it failed, `read` says so."""
    with scratch_engine(config, replace(runtime or Runtime(), retry_waits=_RETRY_WAITS)) as engine:
        ctx = engine.ctx
        with contextlib.suppress(RemoteError, ServiceDown), calling(ctx, STORE):
            identity.confirm(ctx, STORE)
        yield ctx


@contextlib.contextmanager
def read(ctx: Context, period: Period, progress: Progress = lambda what, more: None) -> Iterator[Statement]:
    """Give it a `scratch` context."""
    period = Period(period.first, period.last, shop.zone(ctx.ledger.read()))  # the caller's zone may be out of date
    with contextlib.ExitStack() as stack:
        rows = stack.enter_context(contextlib.closing(Spool(Row)))
        differences = stack.enter_context(contextlib.closing(Spool(Difference)))
        titles = {name: gateway.title for name, gateway in ctx.gateways.items()}
        statement = Statement(period, ctx.now(), titles, rows, differences)
        with contextlib.closing(Spool(Money)) as moved:
            _Reader(ctx, statement, moved, progress).read()
        yield statement


@dataclass(frozen=True)
class _Link:
    owner: Owner
    order: Order | None = None
    note: str = ""


class _Reader:
    def __init__(self, ctx: Context, statement: Statement, moved: Spool[Money], progress: Progress) -> None:
        self._ctx, self._statement, self._period, self._progress = ctx, statement, statement.period, progress
        self._orders = OrderCache(ctx.store)
        self._moved = moved  # sorted by purchase; money with no order comes first, grouped by payment
        self._failed: set[str] = set()
        self._totals: dict[tuple[str, str], Total] = {}
        self._paid_in: dict[tuple[str, str], Decimal] = defaultdict(Decimal)  # by gateway and payout

    def read(self) -> None:
        with self._asking(STORE, "WooCommerce could not be read, so rows lack their orders and nothing is compared."):
            self._read_store()
        if not (profile := shop.profile(self._ctx.ledger.read())):
            self._lacks("The store did not tell its time zone, so these days are UTC's.")
        elif not profile.url:
            self._statement.notes.append("The store hides its time zone, so these days are UTC's.")
        for name, gateway in self._ctx.gateways.items():
            with self._asking(name, f"{gateway.title} could not be read to the end, so its figures are not whole."):
                self._read_gateway(gateway)
        self._statement.totals = [self._totals[key] for key in sorted(self._totals)]
        self._statement.payouts.sort(key=lambda payout: (payout.arrival, payout.gateway, payout.id))
        if STORE not in self._failed:
            with self._asking(STORE, "WooCommerce's figures are missing."):
                self._compare()

    @contextlib.contextmanager
    def _asking(self, service: str, consequence: str) -> Iterator[None]:
        try:
            yield
        except (RemoteError, ServiceDown) as error:
            self._failed.add(service)
            self._lacks(f"{consequence} {error}")

    def _lacks(self, text: str) -> None:
        if text not in self._statement.missing:
            self._statement.missing.append(text)

    def _read_store(self) -> None:
        ctx, period = self._ctx, self._period

        def unreadable(order_id: int, error: RemoteError) -> None:
            self._lacks(f"The order with id {order_id} cannot be read. {error}")

        if outage := outages.current(ctx.ledger.read()).get(STORE):
            raise ServiceDown(outage.cause)
        shop_marks.load(ctx)
        # Whatever was paid or refunded in the period was saved since it began. Staff may enter a sale the day after.
        pages = ctx.store.pages(
            modified_after=period.since - 1, before=period.until + DAY, bad_orders=BadOrders(found=unreadable)
        )
        order_index.store_pages(ctx, map(self._note_sales, self._orders.keep(pages)), deep=False)
        with contextlib.suppress(RemoteError):  # some keys may not read settings
            self._statement.decimal_comma = ctx.store.writes_decimal_comma()

    def _note_sales(self, page: list[Order]) -> list[Order]:
        for order in page:
            if sales.is_sale(order, self._period):
                self._in_the_books(order, ZERO)
        self._progress("orders", len(page))
        return page

    def _in_the_books(self, order: Order, refunded: Decimal) -> None:
        """The store's side goes in the same spool as the gateways', so that a purchase's parts come out together."""
        purchase = sales.purchase_of(order)
        self._moved.add(purchase, Money(purchase, order.id, STORE, "", "refund", refunded, order.currency))

    def _read_gateway(self, gateway: Gateway) -> None:
        if not identity.confirmed(self._ctx, self._ctx.ledger.read(), gateway.name):
            identity.confirm(self._ctx, gateway.name)
        batch: list[Movement] = []
        payouts: list[Payout] = []
        try:
            for entry in gateway.statement(self._period):
                if isinstance(entry, Caveat):
                    (self._statement.missing if entry.incomplete else self._statement.notes).append(entry.text)
                elif isinstance(entry, Payout):
                    payouts.append(entry)
                    self._progress("payouts", 1)
                elif isinstance(entry, Movement):
                    batch.append(entry)
                if len(batch) == _BATCH:
                    full, batch = batch, []
                    self._add_rows(gateway, full)
        finally:
            self._add_rows(gateway, batch)
        for payout in payouts:
            self._add_payout(gateway, payout)

    def _total(self, gateway: Gateway, currency: str) -> Total:
        return self._totals.setdefault((gateway.name, currency), Total(gateway.name, currency))

    def _add_payout(self, gateway: Gateway, payout: Payout) -> None:
        arrives, key = self._period.first <= payout.arrival <= self._period.last, (gateway.name, payout.id)
        if not (arrives or key in self._paid_in):
            return
        row = payout_row(gateway.name, gateway.title, payout, self._paid_in[key])
        self._statement.payouts.append(row)
        if row.difference and not payout.explanation:
            self._lacks(f"Payout {payout.id} is not accounted for. {row.explanation}")
        if arrives and payout.status != "failed":
            self._total(gateway, payout.currency).paid_out += payout.amount

    def _add_rows(self, gateway: Gateway, batch: Sequence[Movement]) -> None:
        links: dict[str, _Link] = {}
        if STORE not in self._failed:
            with self._asking(STORE, "WooCommerce stopped answering, so rows lack their orders."):
                links = self._link(gateway, batch)
        for movement in batch:
            payment = movement.payment
            link = links.get(payment.id, _Link("unknown")) if payment else _Link("account")
            order, original = link.order, movement.original or (None, None)
            row = Row(
                time=movement.at,
                gateway=gateway.name,
                kind=movement.kind,
                order_id=order.id if order else None,
                order_number=order.number if order else None,
                payment=(payment.shown_as or payment.id) if payment else None,
                gross=movement.gross,
                fee=movement.fee,
                net=movement.gross + (movement.fee or 0),
                currency=movement.currency,
                payout=movement.payout or None,
                owner=link.owner,
                original_gross=original[0],
                original_currency=original[1],
                id=movement.id,
                note="; ".join(filter(None, (movement.note, link.note, _NO_FEE if movement.fee is None else ""))),
            )
            self._statement.rows.add(row.time, row)
            self._statement.is_ascii &= f"{row.order_number}{row.note}".isascii()
            self._total(gateway, row.currency).add(row)
            if row.payout:
                self._paid_in[gateway.name, row.payout] += row.net
            if row.payment and link.owner in ("shop", "unmatched") and row.kind in ("payment", "refund", "dispute"):
                purchase, order_id = (sales.purchase_of(order), order.id) if order else (0, 0)
                paid = movement.original or (row.gross, row.currency)
                key = purchase or -zlib.crc32(row.payment.encode())
                self._moved.add(key, Money(purchase, order_id, gateway.name, row.payment, row.kind, *paid))
        self._progress("movements", len(batch))

    def _link(self, gateway: Gateway, batch: Sequence[Movement]) -> dict[str, _Link]:
        """Cheapest first: the orders already read, then the whole payment, then a search of the store."""
        # A sale's row has more details of the payment than a refund's, so it is sorted last and wins.
        named = sorted((movement for movement in batch if movement.payment), key=lambda m: m.kind == "payment")
        listed = {movement.payment.id: movement.payment for movement in named if movement.payment}
        links = self._match(gateway, listed, search=False)
        for ref in {m.payment.id for m in named if m.payment and m.partial and links[m.payment.id].owner != "shop"}:
            gateway.set_pace(slow=True)  # there may be many, and a block would also stop the shop's checkout
            try:
                with calling(self._ctx, gateway.name):
                    whole = gateway.read({ref: 0})[ref]
            except (RemoteError, ServiceDown) as error:
                self._lacks(f"Some {gateway.title} payments could not be matched to their orders. {error}")
                links[ref] = _Link("unknown")
                continue
            if whole:
                listed[ref] = whole
                links |= self._match(gateway, {ref: whole}, search=False)
        older = {ref: p for ref, p in listed.items() if p.created_at < self._period.since}
        return links | self._match(
            gateway, {r: p for r, p in older.items() if links[r].owner == "unmatched"}, search=True
        )

    def _match(self, gateway: Gateway, listed: dict[str, Payment], *, search: bool) -> dict[str, _Link]:
        """Starts from the links in the database, so a payment that a person attached keeps its order."""
        db = self._ctx.ledger.read()
        stored = (known for known in payments.known_as(db, listed) if known.payment.gateway == gateway.name)
        known = {ref: entry for entry in stored for ref in entry.payment.ids}
        # The database may have the payment under another of its ids, as a checkout's.
        whole = {
            ref: known[ref].payment if ref in known and known[ref].payment.id != ref else p for ref, p in listed.items()
        }
        matchmaker = Matchmaker(self._ctx, gateway, background=not search, read_orders=self._orders.orders)
        revised = matchmaker.revise(list(whole.values()), known)
        standing = {ref: known[ref] for ref, payment in whole.items() if payment.id not in revised}
        found = self._orders.orders({entry.order_id for entry in standing.values() if entry.order_id})
        links = {ref: _from_match(revised[payment.id]) for ref, payment in whole.items() if ref not in standing}
        return links | {ref: self._from_ledger(entry, found) for ref, entry in standing.items()}

    def _from_ledger(self, known: Known, found: dict[int, Order]) -> _Link:
        assert known.order_ref is not None
        entry = orders.get(self._ctx.ledger.read(), known.order_ref)
        # After a restore of WordPress, another order may have its id.
        if (order := found.get(entry.id)) and order.key_hash == entry.key_hash:
            return _Link("shop", order)
        return _Link("unmatched", note=f"its order, {entry.number}, is no longer in the store")

    def _compare(self) -> None:
        refunded: dict[int, Decimal] = defaultdict(Decimal)
        for record in refund_list.made_between(self._ctx.store, self._period.since, self._period.until):
            refunded[record.parent_id] += record.amount
        for ids in portions(sorted(refunded), _BATCH):
            for order in self._orders.orders(ids).values():
                self._in_the_books(order, refunded[order.id])
        sums: dict[tuple[str, str], Sides] = {}
        purchases = (list(parts) for _, parts in groupby(self._moved, lambda money: money.purchase or money.payment))
        while batch := list(islice(purchases, _BATCH)):
            found = self._orders.orders({money.order_id for parts in batch for money in parts} - {0})
            for line in (line for parts in batch for line in self._lines(parts, found)):
                if line.gateway not in self._failed:  # a gateway read only in part would show false differences
                    sums.setdefault((line.gateway, line.currency), Sides(line.gateway, line.currency)).add(line)
                    if line.reason:
                        self._statement.differences.add(line.order_id or 0, line)
        self._statement.comparison = sorted(
            sums.values(), key=lambda s: (s.gateway == OTHER_WAYS, s.gateway, s.currency)
        )

    def _lines(self, parts: Sequence[Money], found: dict[int, Order]) -> list[Difference]:
        booked = []
        for order in filter(None, map(found.get, sorted({money.order_id for money in parts}))):
            gateway = next((name for name, meta in self._ctx.plugin_meta(order).items() if meta.owns), OTHER_WAYS)
            refunded = sum((m.amount for m in parts if (m.gateway, m.order_id) == (STORE, order.id)), ZERO)
            booked.append(Booked(order, gateway, refunded))
        moved = [money for money in parts if money.gateway != STORE]
        return sales.compare(booked, moved, self._period, self._statement.titles)


def _from_match(match: Match) -> _Link:
    return _Link(_OWNERS[match.verdict], match.order)
