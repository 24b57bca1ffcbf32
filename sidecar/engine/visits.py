"""What a buyer may learn of an order, and the little work that a visit may cause."""

import contextlib
import hmac
import sqlite3
import threading

from sidecar.context import STORE, Context
from sidecar.engine import commands
from sidecar.errors import RemoteError
from sidecar.ledger import orders, outages
from sidecar.ledger.orders import Entry
from sidecar.rate_limit import Limit, RateLimiter
from sidecar.rules.facts import Standing
from sidecar.rules.order import hash_key

BURST, SECONDS_EACH = 10, 5  # for all visitors together: once for questions to the store, and once for rechecks
_SOONEST_RECHECK, _SLOWEST_RECHECK = 15, 3600
_ORDERS_REMEMBERED = 10_000
_LONGEST_KEY = 200


class NoSuchOrder(Exception):
    """Or the key is wrong: the two are never told apart."""


class CannotTell(Exception):
    """Only the store knows, and it cannot be asked now."""


class Visits:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._questions = RateLimiter(ctx.now, Limit(BURST, SECONDS_EACH))
        self._rechecks = RateLimiter(ctx.now, Limit(BURST, SECONDS_EACH))
        self._asking, self._counting = threading.Lock(), threading.Lock()
        self._rechecked: dict[int, tuple[float, float]] = {}  # order -> (when, the gap until the next)

    def visit(self, order_id: int, key: str) -> Standing:
        """The last known state. Raises NoSuchOrder or CannotTell."""
        if not (0 < order_id < 2**63 and 0 < len(key) <= _LONGEST_KEY):
            raise NoSuchOrder
        db, key_hash = self._ctx.ledger.read(), hash_key(key)
        known = (e for e in orders.with_id(db, order_id) if hmac.compare_digest(e.key_hash, key_hash) and not e.gone)
        entry = next(known, None) or self._ask_the_store(order_id, key_hash)
        found = entry.standing
        if found != "confirmed" and self._may_recheck(entry):
            with contextlib.suppress(sqlite3.OperationalError):  # the last known state is still worth showing
                commands.recheck(self._ctx, order_id)
        return found

    def _ask_the_store(self, order_id: int, key_hash: str) -> Entry:
        """A wrong key for a known order comes this way too, so nothing shows which orders are known."""
        ctx = self._ctx
        # One at a time, so that a slow store cannot take every thread that serves pages.
        if not self._asking.acquire(blocking=False):
            raise CannotTell
        try:
            if STORE in outages.current(ctx.ledger.read()) or self._questions.take() > 0:
                raise CannotTell
            order = ctx.store.order(order_id)
            if not (order and hmac.compare_digest(order.key_hash, key_hash)):
                raise NoSuchOrder
            with ctx.ledger.write() as db:
                return orders.get(db, orders.enter(db, order, ctx.now()))
        except (RemoteError, sqlite3.OperationalError):
            raise CannotTell from None
        finally:
            self._asking.release()

    def _may_recheck(self, entry: Entry) -> bool:
        """Half as often each time, so that a page left open costs next to nothing."""
        with self._counting:
            now = self._ctx.now()
            at, gap = self._rechecked.get(entry.ref, (now, 0))
            if 0 <= now - at < gap or self._rechecks.take() > 0:
                return False
            self._rechecked[entry.ref] = (now, min(_SLOWEST_RECHECK, max(_SOONEST_RECHECK, gap * 2)))
            if len(self._rechecked) > _ORDERS_REMEMBERED:
                del self._rechecked[next(iter(self._rechecked))]
            return True
