"""What a buyer may learn of an order, and the little work that a visit may cause."""

import contextlib
import hmac
import sqlite3
import threading
from collections.abc import Iterator
from typing import Literal

from sidecar.context import FRESH, STORE, Context
from sidecar.engine import commands
from sidecar.errors import RemoteError
from sidecar.ledger import index, orders, outages, payments, work
from sidecar.ledger.orders import Entry
from sidecar.rate_limit import Limit, RateLimiter
from sidecar.rules.facts import Standing
from sidecar.rules.order import hash_key

BURST, SECONDS_EACH = 10, 5  # for all visitors together: for unknown orders, links to pay and rechecks, each apart
_SOONEST_RECHECK, _SLOWEST_RECHECK = 15, 3600
_ORDERS_REMEMBERED = 10_000
_LONGEST_KEY = 200
Step = Literal["confirmed", "confirming", "checking", "payable", "cancelled", "closed"]


class NoSuchOrder(Exception):
    """Or the key is wrong: the two are never told apart."""


class CannotTell(Exception):
    """Only the store knows, and it cannot be asked now."""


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
            return standing, ""
        if entry.status in ("refunded", "trash"):
            return "closed", ""
        db, ctx = self._ctx.ledger.read(), self._ctx
        if outages.current(db).keys() & {STORE, *ctx.gateways}:
            return "checking", ""
        read = [payment.read_at for payment in payments.of_order(db, entry.ref) if payment.gateway in ctx.gateways]
        if not 0 <= ctx.now() - min((entry.looked_at, *read)) < FRESH:
            self._recheck(entry, soon=True)
            return "checking", ""
        # A webhook about a new try may be waiting. So may, in a sweep, the payment of an order that has none yet.
        if work.unread(db, ctx.gateways, ctx.now(), background=not read):
            return "checking", ""
        return ("cancelled", "") if entry.status == "cancelled" else self._offer(entry)

    def _standing(self, entry: Entry) -> Standing:
        if entry.standing != "failed":
            return entry.standing
        named = payments.naming(self._ctx.ledger.read(), entry.id, entry.number, entry.key_hash)
        return "confirming" if any(k.payment.net_amount or k.payment.promised for k in named) else "failed"

    def _offer(self, entry: Entry) -> tuple[Step, str]:
        """The store has the last word, since its plugin hears of a new try before any webhook does."""
        ctx, db = self._ctx, self._ctx.ledger.read()
        try:
            with self._turn(self._offers):
                order, pay_url = ctx.store.payment_page(entry.id)
        except CannotTell:
            return "checking", ""
        busy = any(
            meta.locked_until > ctx.now() or not all(payments.looked_up(db, name, ref) for ref in meta.lookups[:1])
            for name, meta in ctx.plugin_meta(order).items()
        )
        if busy or index.saved_since(db, order) or (order.key_hash, order.status) != (entry.key_hash, entry.status):
            self._recheck(entry, soon=True)
            return "checking", ""
        return "payable" if pay_url else "closed", pay_url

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
