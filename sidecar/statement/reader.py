"""Reads a statement from the gateways and the store. It works on a copy of the database, so it changes nothing."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from decimal import Decimal

from sidecar.config import Config
from sidecar.context import DAY, STORE, Context
from sidecar.engine import order_index, shop_marks
from sidecar.engine.core import scratch_engine
from sidecar.errors import RemoteError
from sidecar.gateways.base import Gateway
from sidecar.gateways.movements import Balance, Caveat, Entry, Movement, Payout, Period
from sidecar.ledger import outages, shop
from sidecar.ops import identity
from sidecar.ops.availability import ServiceDown, calling
from sidecar.rules import times
from sidecar.rules.money import ZERO, show
from sidecar.rules.order import Order
from sidecar.runtime import Runtime
from sidecar.statement import store_books
from sidecar.statement.comparison import Comparison
from sidecar.statement.linking import Link, Linker
from sidecar.statement.order_cache import OrderCache
from sidecar.statement.rows import PayoutRow, Row, Statement, Total, is_accounted_for, payout_row
from sidecar.store.listing import BadOrders
from sidecar.wording import Text, joined, say, sentences

Progress = Callable[[str, int], None]  # what was read ("orders", "payouts", "movements"), and how many more
SEARCHED_DAYS = 183  # how far back a payout is found by its amount
_LOOKED_UP_DAYS = 3 * 366  # and by its id, where the gateway has only lists
_BATCH = 500  # movements whose orders are read from the store together
_RETRY_WAITS = (1, 3, 10)
_NO_FEE = say("the fee is unknown, so the net is before it")


class NoSuchPayout(Exception):
    def __init__(self, missing: Sequence[str]) -> None:
        super().__init__(sentences(*missing) or say("None of your gateways has a payout with that id."))
        self.is_sure = not missing


@dataclass
class RecentPayouts:
    titles: dict[str, str]
    payouts: list[PayoutRow] = field(default_factory=list)  # newest first, without the sums of their rows
    missing: list[str] = field(default_factory=list)


@contextlib.contextmanager
def on_a_copy(config: Config, runtime: Runtime | None = None) -> Iterator[Context]:
    with scratch_engine(config, replace(runtime or Runtime(), retry_waits=_RETRY_WAITS)) as engine:
        yield engine.ctx


@contextlib.contextmanager
def scratch(config: Config, runtime: Runtime | None = None) -> Iterator[Context]:
    """A copy for which the store has just been asked its time zone. If that failed, the statement says so."""
    with on_a_copy(config, runtime) as ctx:
        with contextlib.suppress(RemoteError, ServiceDown), calling(ctx, STORE):
            identity.confirm(ctx, STORE)
        yield ctx


@contextlib.contextmanager
def read(ctx: Context, period: Period, progress: Progress = lambda what, more: None) -> Iterator[Statement]:
    """Give it, and `read_payout`, a `scratch` context."""
    period = Period(period.first, period.last, shop.zone(ctx.ledger.read()))  # the caller's zone may be out of date
    with contextlib.closing(Statement(period, ctx.now(), _titles(ctx))) as statement:
        with contextlib.closing(_Reader(ctx, statement, progress)) as reader:
            reader.read_period()
        yield statement


@contextlib.contextmanager
def read_payout(ctx: Context, payout_id: str, progress: Progress = lambda what, more: None) -> Iterator[Statement]:
    gateway, entries = _find_payout(ctx, payout_id)
    zone = shop.zone(ctx.ledger.read())
    days = [times.local(entry.at, zone).date() for entry in entries if isinstance(entry, Movement)]
    days += [day for entry in entries if isinstance(entry, Payout) for day in (entry.arrival, entry.undone) if day]
    period = Period(min(days), max(days), zone)
    with contextlib.closing(Statement(period, ctx.now(), _titles(ctx), payout_id)) as statement:
        with contextlib.closing(_Reader(ctx, statement, progress)) as reader:
            reader.read_payout(gateway, entries)
        yield statement


def recent_payouts(ctx: Context) -> RecentPayouts:
    found, period = RecentPayouts(_titles(ctx)), _last_days(ctx, SEARCHED_DAYS)
    for name, gateway in ctx.gateways.items():
        try:
            _confirm(ctx, gateway)
            found.payouts += [payout_row(name, gateway.title, p, period, ZERO) for p in gateway.payouts(period)]
        except (RemoteError, ServiceDown) as error:
            found.missing.append(
                sentences(say("{gateway} could not be asked for its payouts.", gateway=gateway.title), str(error))
            )
    found.payouts.sort(key=lambda payout: payout.arrival, reverse=True)
    return found


def _titles(ctx: Context) -> dict[str, str]:
    return {name: gateway.title for name, gateway in ctx.gateways.items()}


def _last_days(ctx: Context, days: int) -> Period:
    zone = shop.zone(ctx.ledger.read())
    today = times.local(ctx.now(), zone).date()
    return Period(today - timedelta(days), today, zone)


def _confirm(ctx: Context, gateway: Gateway) -> None:
    if not identity.confirmed(ctx, ctx.ledger.read(), gateway.name):
        identity.confirm(ctx, gateway.name)


def _find_payout(ctx: Context, payout_id: str) -> tuple[Gateway, list[Entry]]:
    missing = []
    for gateway in ctx.gateways.values():
        try:
            _confirm(ctx, gateway)
            entries = list(gateway.payout(payout_id, _last_days(ctx, _LOOKED_UP_DAYS)))
        except (RemoteError, ServiceDown) as error:
            missing.append(
                sentences(say("{gateway} could not be asked for that payout.", gateway=gateway.title), str(error))
            )
            continue
        if any(isinstance(entry, Payout) for entry in entries):
            return gateway, entries
    raise NoSuchPayout(missing)


class _Reader:
    def __init__(self, ctx: Context, statement: Statement, progress: Progress) -> None:
        self._ctx, self._statement, self._period, self._progress = ctx, statement, statement.period, progress
        self._orders = OrderCache(ctx.store)
        self._comparison = Comparison(ctx, statement, self._orders)
        self._failed: set[str] = set()
        self._totals: dict[tuple[str, str], Total] = {}
        self._paid_in: dict[tuple[str, str], Decimal] = defaultdict(Decimal)  # the rows' net, by gateway and payout

    def close(self) -> None:
        self._comparison.close()

    def read_period(self) -> None:
        with self._asking(
            STORE, say("WooCommerce could not be read, so rows lack their orders and nothing is compared.")
        ):
            self._read_store_settings()
            self._comparison.read_settings()
            self._read_orders()
        self._check_time_zone()
        for name, gateway in self._ctx.gateways.items():
            with self._asking(
                name,
                say("{gateway} could not be read to the end, so its figures are not whole.", gateway=gateway.title),
            ):
                _confirm(self._ctx, gateway)
                self._add_entries(gateway, gateway.statement(self._period))
        self._sum_up()
        if STORE not in self._failed:
            with self._asking(STORE, say("WooCommerce's figures are missing.")):
                self._comparison.finish(unread=self._failed)

    def read_payout(self, gateway: Gateway, entries: Sequence[Entry]) -> None:
        with self._asking(STORE, say("WooCommerce could not be read, so rows lack their orders.")):
            self._read_store_settings()
            if any(isinstance(entry, Movement) and entry.payment for entry in entries):
                self._read_orders()
        self._check_time_zone()
        self._add_entries(gateway, entries)
        self._sum_up()
        payout = self._statement.payouts[0]
        if payout.outside_period != payout.other_payouts:
            lacking = show(payout.outside_period - payout.other_payouts, payout.currency)
            self._statement.lacks(
                say(
                    "{gateway} counts {amount} in this payout for which it lists no row.",
                    gateway=gateway.title,
                    amount=lacking,
                )
            )

    @contextlib.contextmanager
    def _asking(self, service: str, consequence: str) -> Iterator[None]:
        try:
            yield
        except (RemoteError, ServiceDown) as error:
            self._failed.add(service)
            self._statement.lacks(sentences(consequence, str(error)))

    def _read_store_settings(self) -> None:
        if outage := outages.current(self._ctx.ledger.read()).get(STORE):
            raise ServiceDown(outage.cause)
        shop_marks.load(self._ctx)
        try:
            self._statement.decimal_comma = store_books.writes_decimal_comma(self._ctx.store)
        except RemoteError:  # some keys may not read settings
            self._statement.note(say("The store did not tell its decimal separator, so a point is taken for it."))

    def _read_orders(self) -> None:
        def unreadable(order_id: int, error: RemoteError) -> None:
            self._statement.lacks(sentences(say("The order with id {id} cannot be read.", id=order_id), str(error)))

        def count(page: list[Order]) -> list[Order]:
            for order in page:
                self._comparison.add_order(order)
            self._progress("orders", len(page))
            return page

        # Whatever was paid or refunded in the period was saved since it began. Staff may enter a sale the day after.
        saved_after, made_before = self._period.since - 1, self._period.until + DAY
        pages = self._ctx.store.pages(
            modified_after=saved_after, before=made_before, bad_orders=BadOrders(found=unreadable)
        )
        order_index.store_pages(self._ctx, map(count, self._orders.keep(pages)), deep=False)

    def _check_time_zone(self) -> None:
        if not (profile := shop.profile(self._ctx.ledger.read())):
            self._statement.lacks(say("The store did not tell its time zone, so these days are UTC's."))
        elif not profile.url:
            self._statement.note(say("The store hides its time zone, so these days are UTC's."))

    def _add_entries(self, gateway: Gateway, entries: Iterable[Entry]) -> None:
        batch: list[Movement] = []
        payouts: list[Payout] = []
        balances: list[Balance] = []
        try:
            for entry in entries:
                if isinstance(entry, Caveat):
                    (self._statement.lacks if entry.incomplete else self._statement.note)(entry.text)
                elif isinstance(entry, Payout):
                    payouts.append(entry)
                elif isinstance(entry, Balance):
                    balances.append(entry)
                else:
                    batch.append(entry)
                if len(batch) == _BATCH:
                    full, batch = batch, []
                    self._add_rows(gateway, full)
        finally:
            self._add_rows(gateway, batch)
        for payout in payouts:
            self._add_payout(gateway, payout)
        for balance in balances:
            self._add_balance(gateway, balance)

    def _total(self, gateway: Gateway, currency: str) -> Total:
        return self._totals.setdefault((gateway.name, currency), Total(gateway.name, currency))

    def _add_rows(self, gateway: Gateway, batch: Sequence[Movement]) -> None:
        links: dict[str, Link] = {}
        if STORE not in self._failed:
            with self._asking(STORE, say("WooCommerce stopped answering, so rows lack their orders.")):
                links = Linker(self._ctx, gateway, self._orders, self._period.since, self._statement.lacks).links(batch)
        for movement in batch:
            link = links.get(movement.payment.id, Link("unknown")) if movement.payment else Link("account")
            row = _row(gateway.name, movement, link)
            self._statement.rows.add(row.time, row)
            self._statement.is_ascii &= f"{row.order_number}{row.note}".isascii()
            self._total(gateway, row.currency).add(row)
            self._comparison.add_row(row, link.order)
            if row.payout:  # another payout's amount is counted apart, in `other_payouts`
                self._paid_in[gateway.name, row.payout] += row.net - (row.gross if row.kind == "payout" else 0)
        self._progress("movements", len(batch))

    def _add_payout(self, gateway: Gateway, payout: Payout) -> None:
        key, period = (gateway.name, payout.id), self._period
        comes_back = payout.undone is not None and payout.undone in period
        if not (payout.arrival in period or comes_back or key in self._paid_in):
            return
        row = payout_row(gateway.name, gateway.title, payout, period, self._paid_in[key])
        self._statement.payouts.append(row)
        self._total(gateway, payout.currency).paid_out += row.paid_out
        self._progress("payouts", 1)
        if not is_accounted_for(payout):
            self._statement.lacks(sentences(say("Payout {id} is not accounted for.", id=payout.id), row.explanation))

    def _add_balance(self, gateway: Gateway, balance: Balance) -> None:
        if not (balance.opening or balance.closing or (gateway.name, balance.currency) in self._totals):
            return
        total = self._total(gateway, balance.currency)
        total.opening_balance, total.closing_balance = balance.opening, balance.closing
        if gap := total.unexplained:
            self._statement.lacks(_unexplained(gateway.title, gap, balance.currency))

    def _sum_up(self) -> None:
        self._statement.totals = [self._totals[key] for key in sorted(self._totals)]
        self._statement.payouts.sort(key=lambda payout: (payout.arrival, payout.gateway, payout.id))


def _unexplained(title: str, gap: Decimal, currency: str) -> Text:
    amount = show(abs(gap), currency)
    if gap > 0:
        return say(
            "{gateway}'s closing balance is {amount} more than its rows and payouts make.", gateway=title, amount=amount
        )
    return say(
        "{gateway}'s closing balance is {amount} less than its rows and payouts make.", gateway=title, amount=amount
    )


def _row(gateway: str, movement: Movement, link: Link) -> Row:
    payment, order, original = movement.payment, link.order, movement.original or (None, None)
    return Row(
        time=movement.at,
        gateway=gateway,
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
        note=joined("; ", (movement.note, link.note, _NO_FEE if movement.fee is None else "")),
    )
