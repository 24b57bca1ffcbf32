"""Looks from both sides for what no webhook announced, and feeds it to the one path."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

import structlog
from msgspec import Struct

from sidecar.cases import kinds_that
from sidecar.context import DAY, STORE, Context
from sidecar.engine import attempts, order_index, shop_marks, unreadable
from sidecar.engine.receiver import admit
from sidecar.errors import RemoteError
from sidecar.gateways.base import Gateway, Unread
from sidecar.ledger import cases, inbox, index, lookups, orders, outages, payments, services, shop, state, work
from sidecar.ledger.database import Database
from sidecar.ledger.outages import CLOCK
from sidecar.ops import availability, identity
from sidecar.ops.availability import ServiceDown, calling
from sidecar.rules.order import Order
from sidecar.rules.payment import Payment
from sidecar.wording import say

log = structlog.get_logger()
FIRST_LOOK_BACK = 30 * DAY
_OVERLAP = 600  # for events that are listed late, and for clocks that differ
_REST = 3600
_BAD_REPLY = (RemoteError, KeyError, TypeError, ValueError)
Progress = Callable[[str, int], None]  # what was read ("orders", "payments", "events"), and how many more


class Run(Struct):
    events: int = 0
    payments: int = 0
    orders: int = 0
    failures: dict[str, str] = {}  # service -> cause; any at all means that the run was not complete


class Reconciler:
    """One run. It only queues work: draining is the workers' job."""

    def __init__(self, ctx: Context, progress: Progress | None = None) -> None:
        self.run = Run()
        self._ctx, self._progress, self._began = ctx, progress, ctx.now()
        availability.clock_is_right(ctx, availability.usable(ctx, ctx.gateways) - {STORE})
        shop_marks.load(ctx, refresh=True)

    def _clock_is_wrong(self) -> bool:
        """Then no list is read, since its cursor would be dated by that clock."""
        if outage := outages.current(self._ctx.ledger.read()).get(CLOCK):
            self.run.failures[CLOCK] = outage.cause
        return bool(outage)

    def scheduled(self) -> Run:
        """What changed since last time, and once a day everything recent."""
        ctx, began = self._ctx, self._began
        if self._clock_is_wrong():
            return self.run
        deep_at = state.get(ctx.ledger.read(), "deep_at")
        if deep := deep_at is None or not 0 <= began - deep_at < DAY:
            back = FIRST_LOOK_BACK if deep_at is None else ctx.config.reconcile.deep_days * DAY
            self._deep(began - back)
        with self._side(STORE):
            if not shop.profile(ctx.ledger.read()):  # after an upgrade; from then on the deep pass asks
                with calling(ctx, STORE):
                    identity.confirm(ctx, STORE)
            order_index.catch_up(ctx)
            order_index.catch_up_on_sales(ctx, just_listed=deep_at is None and STORE not in self.run.failures)
            order_index.catch_up_on_trash(ctx, began - FIRST_LOOK_BACK)
            with ctx.ledger.write() as db:  # deleting a refund's record does not date its order, so no list shows it
                for case in cases.open_of_kinds(db, kinds_that(lambda kind: kind.ends_unseen)):
                    wake_subject(ctx, db, case, background=True)
        for name, gateway in ctx.gateways.items():
            with self._side(name):
                poll(ctx, gateway, self._began, partial(self._count, "events"))
        self._queue_orders()
        if STORE not in self.run.failures:
            with self._side(STORE):
                unreadable.try_again(ctx)
                order_index.take_inventory(ctx)
        with ctx.ledger.write() as db:
            state.put(db, "incomplete_because", " ".join(dict.fromkeys(self.run.failures.values())) or None)
            if not self.run.failures:
                state.put(db, "reconciled_at", began)
                state.put(db, "guard", ctx.store.guard)
        log.info(
            "reconciled", deep=deep, events=self.run.events, payments=self.run.payments, failures=self.run.failures
        )
        return self.run

    def period(self, since: float, until: float | None = None, *, asked: bool = False) -> Run:
        """Compare the period's payments and orders outright. `asked` lets its history be acted on."""
        if self._clock_is_wrong():
            return self.run
        self._sweep_orders(since, until)
        for name in self._ctx.gateways:
            self._sweep_payments(name, since, until, asked=asked)
        self._queue_orders()
        return self.run

    def order(self, order_id: int, *, asked: bool = True) -> Run:
        """Check one order and its payments, however old. `asked` lets its history be acted on."""
        ctx, found = self._ctx, None
        with self._side(STORE), calling(ctx, STORE):
            if not (found := ctx.store.order(order_id)) and not orders.with_id(ctx.ledger.read(), order_id):
                self.run.failures["order"] = say("The store has no order {id}.", id=order_id)
        for name, gateway in ctx.gateways.items():
            if found and not (found.paid and gateway.plugin_meta(found).lookups):
                with self._side(name):
                    self._payments_for(gateway, found)
        with ctx.ledger.write() as db:
            if found:
                lookups.mark_searched(db, ctx.gateways.keys() - self.run.failures.keys(), found)
            wake_order(ctx, db, order_id, asked=asked)
        ctx.wakeup.notify()
        return self.run

    def _payments_for(self, gateway: Gateway, order: Order) -> None:
        """Without a plugin the order holds no id, so its payment is looked for among those of its first weeks."""
        with self._ctx.ledger.write() as db:
            order_index.add(self._ctx, db, order)
        held, numbers = gateway.plugin_meta(order).ids, (order.number, str(order.id))

        def may_be_its(item: Payment | Unread) -> bool:
            ids, claim = {item.ref} if isinstance(item, Unread) else item.ids, item.claim
            return bool(ids & held) or not claim or claim.order_id == order.id or claim.number in numbers

        with calling(self._ctx, gateway.name):
            for page in gateway.payments(order.created_at - 3600, min(self._began, order.created_at + 14 * DAY) + 1):
                self._queue_payments(gateway, list(filter(may_be_its, page)))

    @contextmanager
    def _side(self, service: str) -> Iterator[None]:
        """One side's failure spoils the run, but does not stop the others."""
        try:
            yield
        except ServiceDown as down:
            self.run.failures[service] = str(down)
        except _BAD_REPLY as error:
            self.run.failures[service] = attempts.explain(error)

    def _count(self, what: str, more: int) -> None:
        setattr(self.run, what, getattr(self.run, what) + more)
        if self._progress:
            self._progress(what, more)
        self._ctx.wakeup.notify()

    def _deep(self, since: float) -> None:
        """Compare everything recent, since an order can change with no event. Each side has its own due time."""
        ctx, db = self._ctx, self._ctx.ledger.read()
        swept = {name: services.cursor(db, name).swept_at or 0 for name in (STORE, *ctx.gateways)}
        due = [name for name, at in swept.items() if not 0 <= self._began - at < DAY]
        if STORE in due:
            self._sweep_store(since)
        if STORE in self.run.failures:
            return  # payments could not be matched against a partial index
        # What a broken sweep has queued is kept, but its lists are read again, so the gateway gets a rest first.
        resting = [name for name in due if 0 <= self._began - ctx.sweep_broke_at.get(name, 0) < _REST]
        due = [name for name in due if name not in resting]
        for name in (name for name in due if name != STORE):
            self._sweep_payments(name, since, None, asked=False)
        self._record_deep_pass(due, complete=not (self.run.failures or resting))

    def _sweep_store(self, since: float) -> None:
        ctx = self._ctx
        with self._side(STORE):
            with calling(ctx, STORE):
                identity.confirm(ctx, STORE)
            order_index.store_pages(ctx, order_index.listing(ctx, status="on-hold"), deep=True)
        self._sweep_orders(since, None)

    def _record_deep_pass(self, swept: Sequence[str], *, complete: bool) -> None:
        with self._ctx.ledger.write() as db:
            for name in (name for name in swept if name not in self.run.failures):
                services.move_cursor(db, name, "swept_at", self._began)
            if complete:
                state.put(db, "deep_at", self._began)
            for case in cases.all_open(db) if STORE in swept else ():
                wake_subject(self._ctx, db, case, background=True)

    def _sweep_orders(self, since: float, until: float | None) -> None:
        with self._side(STORE):
            pages = order_index.listing(self._ctx, modified_after=since - 1, before=until)
            order_index.store_pages(self._ctx, pages, deep=True, since=since, progress=partial(self._count, "orders"))

    def _sweep_payments(self, name: str, since: float, until: float | None, *, asked: bool) -> None:
        ctx, gateway = self._ctx, self._ctx.gateways[name]
        if STORE in self.run.failures:
            return
        with self._side(name):
            with calling(ctx, name):
                ctx.sweep_broke_at[name] = self._began
                for page in gateway.payments(since, until or self._began + _OVERLAP):
                    self._queue_payments(gateway, page, asked=asked)
                ctx.sweep_broke_at.pop(name, None)
            with ctx.ledger.write() as db:
                if ctx.dry_run:
                    services.move_cursor(db, name, "listed_since", since)
                    services.move_cursor(db, name, "changes_until", (until or self._began) - gateway.listing_overdue())
                elif until is None:
                    before = services.cursor(db, name).listed_since
                    services.move_cursor(db, name, "listed_since", since if before is None else min(since, before))

    def _queue_payments(self, gateway: Gateway, page: Sequence[Payment | Unread], *, asked: bool = False) -> None:
        with self._ctx.ledger.write() as db:
            wake = partial(work.wake, db, gateway.name, at=self._began, background=True, asked=asked)
            for item in page:
                if isinstance(item, Unread):
                    wake(item.ref, refresh_level=work.Refresh.ANYTHING, payment_created_at=item.created_at)
                else:
                    wake(item.id, snapshot=item, payment_created_at=item.created_at)
        self._count("payments", len(page))

    def _queue_orders(self) -> None:
        """After the payments, so that most orders find theirs already there."""
        queued = 1
        while queued:
            with self._ctx.ledger.write() as db:
                queued = index.queue_marked(db, self._ctx.now())
        self._ctx.wakeup.notify()


def poll(ctx: Context, gateway: Gateway, began: float, progress: Callable[[int], None] = lambda _: None) -> None:
    """Queue what has changed at the gateway since it was last listed."""
    db = ctx.ledger.read()
    cursor = services.cursor(db, gateway.name).changes_until or state.get(db, "cut_off", began)
    account = services.account(db, gateway.name).id
    with calling(ctx, gateway.name):
        for page in filter(None, gateway.changes(cursor - _OVERLAP - gateway.listing_lag)):
            with ctx.ledger.write() as db:
                inbox.add(db, [admit(gateway, event, account) for event in page], ctx.now(), delivered=False)
            progress(len(page))
    with ctx.ledger.write() as db:
        availability.require_right_clock(ctx)
        services.move_cursor(db, gateway.name, "changes_until", began - gateway.listing_overdue())


def polled_at(db: Database, gateway: Gateway) -> float:
    return (services.cursor(db, gateway.name).changes_until or 0) + gateway.listing_overdue()


def poll_early(ctx: Context, gateway: Gateway) -> None:
    """Ahead of the schedule, which tries again and reports whatever fails."""
    with suppress(ServiceDown, *_BAD_REPLY):
        poll(ctx, gateway, ctx.now())


def wake_order(ctx: Context, db: Database, order_id: int, *, asked: bool = False, background: bool = False) -> None:
    """Look at the order again, on fresh readings of its payments."""
    now = ctx.now()
    for entry in orders.with_id(db, order_id):
        for payment in payments.of_order(db, entry.ref):
            if payment.gateway in ctx.gateways:
                work.wake(
                    db, payment.gateway, payment.id, now, background=background, refresh_level=work.Refresh.ANYTHING
                )
    work.wake(db, work.ORDERS, order_id, now, background=background, asked=asked)


def wake_subject(ctx: Context, db: Database, case: cases.Case, *, background: bool = False) -> None:
    kind, _, rest = case.subject.partition(":")
    if kind in ("payment", "work"):
        queue, _, ref = rest.partition(":")
        work.wake(db, queue, ref, ctx.now(), background=background)
    elif case.order_ref and background:
        work.wake(db, work.ORDERS, orders.get(db, case.order_ref).id, ctx.now(), background=True)
    elif case.order_ref:
        wake_order(ctx, db, orders.get(db, case.order_ref).id)
