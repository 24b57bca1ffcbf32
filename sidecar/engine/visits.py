"""What a buyer may learn of an order, and the little work that a visit may cause."""

import contextlib
import hmac
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from typing import Literal

from sidecar.context import FRESH, STORE, Context
from sidecar.engine import commands
from sidecar.errors import RemoteError
from sidecar.ledger import index, orders, outages, payments, work
from sidecar.ledger.orders import Entry
from sidecar.rate_limit import Limit, RateLimiter
from sidecar.rules.facts import Standing
from sidecar.rules.order import Order, hash_key
from sidecar.rules.payment import Payment, State

BURST, SECONDS_EACH = 10, 5  # for all visitors together: for unknown orders, links to pay and rechecks, each apart
_SOONEST_RECHECK, _SLOWEST_RECHECK = 15, 3600
_ORDERS_REMEMBERED = 10_000
_LONGEST_KEY = 200
Step = Literal[
    "confirmed", "confirming", "undecided", "offline", "checking", "payable", "cancelled", "closed", "returned"
]


class NoSuchOrder(Exception):
    """Or the key is wrong: the two are never told apart."""


class CannotTell(Exception):
    """Only the store knows, and it cannot be asked now."""


def _was_returned(linked: Sequence[Payment]) -> bool:
    """It was paid, all the money has gone back by refund or dispute, and the buyer has begun no payment since."""
    captured = [payment.created_at for payment in linked if payment.state is State.CAPTURED]
    if not captured or any(payment.net_amount or payment.promised for payment in linked):
        return False
    return not any(payment.state is State.OPEN and payment.created_at > max(captured) for payment in linked)


class Visits:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._questions = RateLimiter(ctx.now, Limit(BURST, SECONDS_EACH))
        self._offers = RateLimiter(ctx.now, Limit(BURST, SECONDS_EACH))
        self._rechecks = RateLimiter(ctx.now, Limit(BURST, SECONDS_EACH))
        self._asking, self._counting = threading.Lock(), threading.Lock()
        self._rechecked: dict[int, tuple[float, float]] = {}  # order -> (when, the gap until the next)

    def standing(self, order_id: int, key: str) -> Standing:
        """The last known state. Raises NoSuchOrder or CannotTell."""
        entry = self._entry(order_id, key)
        self._recheck(entry)
        return self._standing(entry)

    def next_step(self, order_id: int, key: str) -> tuple[Step, str]:
        """What to tell the buyer, and where they can pay. Only facts of this minute invite another payment."""
        entry = self._entry(order_id, key)
        standing = self._standing(entry)
        if standing != "failed":
            self._recheck(entry)
            return standing if entry.status else "undecided", ""
        linked = payments.of_order(self._ctx.ledger.read(), entry.ref)
        if any(payment.state is State.CAPTURED for payment in linked):
            self._recheck(entry)
            return "returned", ""
        if entry.status in ("refunded", "trash"):
            return "closed", ""
        if not self._is_up_to_date(entry, linked):
            return "checking", ""
        return self._offer(entry)

    def _standing(self, entry: Entry) -> Standing:
        db = self._ctx.ledger.read()
        if entry.standing != "failed" and not _was_returned(payments.of_order(db, entry.ref)):
            return entry.standing
        named = payments.naming(db, entry.id, entry.number, entry.key_hash)
        return "confirming" if any(k.payment.net_amount or k.payment.promised for k in named) else "failed"

    def _is_up_to_date(self, entry: Entry, linked: Sequence[Payment]) -> bool:
        """Asks for a recheck if not. A gateway that the buyer has not tried may be down."""
        ctx, db = self._ctx, self._ctx.ledger.read()
        down, ours = outages.current(db).keys(), [payment for payment in linked if payment.gateway in ctx.gateways]
        if down & {STORE, *(payment.gateway for payment in ours)}:
            return False
        if not 0 <= ctx.now() - min((entry.looked_at, *(payment.read_at for payment in ours))) < FRESH:
            self._recheck(entry, soon=True)
            return False
        # A webhook about a new try may be waiting. So may, in a sweep, the payment of an order that has none yet.
        return not work.unread(db, ctx.gateways.keys() - down, ctx.now(), background=not ours)

    def _offer(self, entry: Entry) -> tuple[Step, str]:
        """The store has the last word, since its plugin hears of a new try before any webhook does."""
        try:
            with self._turn(self._offers):
                order, pay_url = self._ctx.store.payment_page(entry.id)
        except CannotTell:
            return "checking", ""
        has_changed = (order.key_hash, order.status) != (entry.key_hash, entry.status)
        if has_changed or index.saved_since(self._ctx.ledger.read(), order) or self._may_be_paying(order):
            self._recheck(entry, soon=True)
            return "checking", ""
        if order.status == "cancelled":
            return "cancelled", ""
        return "payable" if pay_url else "closed", pay_url

    def _may_be_paying(self, order: Order) -> bool:
        """A plugin is at work on it, it names a payment that has not been read, or it is at a gateway that is down."""
        ctx, db = self._ctx, self._ctx.ledger.read()
        plugins = ctx.plugin_meta(order)
        # An order that no plugin has touched could be paid anywhere.
        chosen = {name for name, meta in plugins.items() if meta.owns or meta.ids} or plugins.keys()
        return bool(outages.current(db).keys() & chosen) or any(
            meta.locked_until > ctx.now() or not all(payments.looked_up(db, name, ref) for ref in meta.lookups[:1])
            for name, meta in plugins.items()
        )

    def _entry(self, order_id: int, key: str) -> Entry:
        if not (0 < order_id < 2**63 and 0 < len(key) <= _LONGEST_KEY):
            raise NoSuchOrder
        ctx, key_hash = self._ctx, hash_key(key)
        for entry in orders.with_id(ctx.ledger.read(), order_id):
            if hmac.compare_digest(entry.key_hash, key_hash) and not entry.gone:
                return entry
        # A wrong key for a known order comes this way too, so nothing shows which orders are known.
        with self._turn(self._questions):
            order = ctx.store.order(order_id)
            if not (order and hmac.compare_digest(order.key_hash, key_hash)):
                raise NoSuchOrder
            with ctx.ledger.write() as db:
                return orders.get(db, orders.enter(db, order, ctx.now()))

    @contextlib.contextmanager
    def _turn(self, limit: RateLimiter) -> Iterator[None]:
        """To ask the store. One at a time, so that a slow store cannot take every thread that serves pages."""
        if not self._asking.acquire(blocking=False):
            raise CannotTell
        try:
            if STORE in outages.current(self._ctx.ledger.read()) or limit.take() > 0:
                raise CannotTell
            yield
        except (RemoteError, sqlite3.OperationalError):
            raise CannotTell from None
        finally:
            self._asking.release()

    def _recheck(self, entry: Entry, *, soon: bool = False) -> None:
        if entry.standing != "confirmed" and self._may_recheck(entry, soon=soon):
            with contextlib.suppress(sqlite3.OperationalError):  # the last known state is still worth showing
                commands.recheck(self._ctx, entry.id)

    def _may_recheck(self, entry: Entry, *, soon: bool) -> bool:
        """Half as often each time, so that a page left open costs next to nothing."""
        with self._counting:
            now = self._ctx.now()
            at, gap = self._rechecked.get(entry.ref, (now, 0))
            if 0 <= now - at < (min(gap, _SOONEST_RECHECK) if soon else gap) or self._rechecks.take() > 0:
                return False
            self._rechecked[entry.ref] = (now, min(_SLOWEST_RECHECK, max(_SOONEST_RECHECK, gap * 2)))
            if len(self._rechecked) > _ORDERS_REMEMBERED:
                del self._rechecked[next(iter(self._rechecked))]
            return True
