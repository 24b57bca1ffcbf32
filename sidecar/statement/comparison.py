"""Sets the store's sales and refunds beside the gateways', a purchase at a time, and finds out why any differ."""

import contextlib
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import groupby, islice

from sidecar.context import STORE, Context
from sidecar.errors import RemoteError
from sidecar.gateways.base import Gateway
from sidecar.ledger import orders, payments
from sidecar.ledger.database import portions
from sidecar.rules.money import ZERO
from sidecar.rules.order import Order
from sidecar.rules.payment import Payment
from sidecar.statement import sales, store_books
from sidecar.statement.order_cache import OrderCache
from sidecar.statement.reasons import Elsewhere, Reason
from sidecar.statement.rows import Row, Statement
from sidecar.statement.sales import OTHER_WAYS, Booked, Difference, Money, Purchase, Sides
from sidecar.statement.spool import Spool
from sidecar.wording import say

_BATCH = 500
_MOST_LOOKUPS = 200  # each costs a request or two
_USUAL_SETTINGS = say("The store's Analytics settings could not be read, so orders are counted by its default ones.")
_TESTS = say("Test orders are not compared, since WooCommerce's Analytics leaves them out.")
_ROUNDED = say(
    "The store gives every total with the decimals of its own currency. "
    "Where a payment rounds to an order's total, the payment's amount stands for both."
)


class Comparison:
    def __init__(self, ctx: Context, statement: Statement, cache: OrderCache) -> None:
        self._ctx, self._statement, self._period, self._orders = ctx, statement, statement.period, cache
        # Both sides go in one spool, sorted by purchase, so that a purchase's parts come out together.
        self._money = Spool(Money)
        self._lookups_left = _MOST_LOOKUPS
        self._paid_for: dict[str, str | None] = {}

    def close(self) -> None:
        self._money.close()

    def read_settings(self) -> None:
        try:
            self._statement.analytics = store_books.analytics(self._ctx.store)
        except RemoteError:  # some keys may not read settings
            self._statement.note(_USUAL_SETTINGS)

    def add_order(self, order: Order) -> None:
        if self._statement.analytics.is_sale(order, self._period):
            self._book(order, refunded=ZERO)

    def add_row(self, row: Row, order: Order | None) -> None:
        if not (row.payment and row.owner in ("shop", "unmatched") and row.kind in ("payment", "refund", "dispute")):
            return
        if order and sales.is_test(order) and not self._ctx.gateways[row.gateway].live:
            self._statement.note(_TESTS)
            return
        purchase, order_id = (sales.purchase_of(order), order.id) if order else (0, 0)
        amount = row.gross if row.original_gross is None else row.original_gross
        money = Money(
            purchase, order_id, row.gateway, row.payment, row.kind, amount, row.original_currency or row.currency
        )
        self._money.add(purchase or -zlib.crc32(row.payment.encode()), money)  # with no order, grouped by payment

    def finish(self, unread: Collection[str]) -> None:
        """Leaves out the gateways that were read only in part, which would show false differences."""
        self._book_refunds()
        sums: dict[tuple[str, str], Sides] = {}
        for purchase in self._purchases():
            for line in sales.compare(purchase, self._period, self._statement.analytics):
                if line.gateway not in unread:
                    self._judge(line, purchase)
                    sums.setdefault((line.gateway, line.currency), Sides(line.gateway, line.currency)).add(line)
        self._statement.comparison = sorted(
            sums.values(), key=lambda sides: (sides.gateway == OTHER_WAYS, sides.gateway, sides.currency)
        )

    def _book(self, order: Order, refunded: Decimal) -> None:
        purchase = sales.purchase_of(order)
        self._money.add(purchase, Money(purchase, order.id, STORE, "", "refund", refunded, order.currency))

    def _book_refunds(self) -> None:
        refunded: dict[int, Decimal] = defaultdict(Decimal)
        for record in store_books.refunds_between(self._ctx.store, self._period.since, self._period.until):
            refunded[record.parent_id] += record.amount
        for ids in portions(sorted(refunded), _BATCH):
            for order in self._orders.orders(ids).values():
                self._book(order, refunded[order.id])

    def _purchases(self) -> Iterator[Purchase]:
        grouped = (list(parts) for _, parts in groupby(self._money, lambda money: money.purchase or money.payment))
        while batch := list(islice(grouped, _BATCH)):
            found = self._orders.orders({money.order_id for parts in batch for money in parts} - {0})
            for parts in batch:
                ids = sorted({money.order_id for money in parts if money.order_id in found})
                booked = [self._booked(found[order_id], parts) for order_id in ids]
                yield Purchase(booked, [money for money in parts if money.gateway != STORE])

    def _booked(self, order: Order, parts: Sequence[Money]) -> Booked:
        gateway = next((name for name, meta in self._ctx.plugin_meta(order).items() if meta.owns), OTHER_WAYS)
        return Booked(
            order, gateway, sum((m.amount for m in parts if (m.gateway, m.order_id) == (STORE, order.id)), ZERO)
        )

    def _judge(self, line: Difference, purchase: Purchase) -> None:
        if sales.is_rounded(line):
            line.store_sales = line.gateway_sales
            self._statement.note(_ROUNDED)
        if line.agree or line.gateway == OTHER_WAYS:
            return
        gateway, order = self._ctx.gateways[line.gateway], purchase.order
        elsewhere = self._look_elsewhere(line, order, gateway) if order else Elsewhere()
        line.reason = Reason(line, purchase, elsewhere, self._period, self._statement.analytics, gateway.title).text()
        self._statement.differences.add(line.order_id or 0, line)

    def _look_elsewhere(self, line: Difference, order: Order, gateway: Gateway) -> Elsewhere:
        """A failure here costs only the detail of a reason."""
        found = Elsewhere()
        with contextlib.suppress(RemoteError):
            if line.gateway_refunds != line.store_refunds and order.refunds and self._may_look_up():
                found.records = store_books.refunds_of(self._ctx.store, order.id)
            if line.gateway_sales < line.store_sales or line.gateway_refunds > line.store_refunds:
                found.payments = self._payments_of(order, gateway, line.payment)
                found.other_rows = self._orders_by_payment() if found.payments else {}
        return found

    def _may_look_up(self) -> bool:
        self._lookups_left -= 1
        return self._lookups_left >= 0

    def _payments_of(self, order: Order, gateway: Gateway, listed: str | None) -> list[Payment] | None:
        """Those that the database ties to the order, and the one that the order itself names."""
        db = self._ctx.ledger.read()
        entries = (entry for entry in orders.with_id(db, order.id) if entry.key_hash == order.key_hash)
        tied = [p for entry in entries for p in payments.of_order(db, entry.ref) if p.gateway == gateway.name]
        named = gateway.plugin_meta(order).lookups[:1] or filter(None, [listed])
        refs = [*(p.id for p in tied), *(ref for ref in named if not any(ref in p.ids for p in tied))]
        if refs and not self._may_look_up():
            return None
        gateway.set_pace(slow=True)  # a block would also stop the shop's checkout
        read = gateway.read(dict.fromkeys(refs, 0)).values() if refs else ()
        return [*{payment.id: payment for payment in read if payment}.values()]

    def _orders_by_payment(self) -> dict[str, str | None]:
        if not self._paid_for:
            rows = (row for row in self._statement.rows if row.kind == "payment")
            self._paid_for = {row.payment: row.order_number for row in rows if row.payment}
        return self._paid_for
