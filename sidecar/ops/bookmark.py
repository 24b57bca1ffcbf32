"""Notices a snapshot of the whole machine, which takes the witness file back along with the database.

The store is told the count of deliveries before each one leaves. A database that is behind the store has lost some.
"""

import contextlib
import threading
from collections.abc import Iterator

from sidecar.context import STORE, Context
from sidecar.errors import RemoteError
from sidecar.ledger import restores, state
from sidecar.ops.availability import ServiceDown, calling
from sidecar.store import bookmarks

# The bookmark is read again this often, and not only at a start. A snapshot that includes memory resumes this very
# process, and a restored store may have given the webhook's id to another webhook.
_TRUSTED_FOR = 300
_TRIES_BEFORE_WORK = 3


class Bookmark:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._lock = threading.RLock()  # so that a lower count never overtakes a higher one
        self._webhook: int | None = None
        self._agreed_at: float | None = None
        self._tries_left = _TRIES_BEFORE_WORK if ctx.config.targets and not ctx.dry_run else 0

    def check_before_work(self) -> bool:
        """False while the store is down. If only the bookmark cannot be read, orders go on and deliveries wait."""
        while self._tries_left > 0:
            try:
                self.check()
            except ServiceDown:
                return False
            except RemoteError:
                self._tries_left -= 1
        return True

    def check(self) -> None:
        """Call before taking a delivery to send. Raises ServiceDown or RemoteError if the store cannot say."""
        ctx = self._ctx
        with self._lock:
            if self._agreed_at is not None and 0 <= ctx.now() - self._agreed_at < _TRUSTED_FOR:
                return
            with self._asking():
                theirs, self._webhook = bookmarks.read(ctx.store, self._label())
            # Ours is read second, since another process may be sending.
            if theirs > self._count():
                with ctx.ledger.write() as db:
                    if theirs > state.get(db, "deliveries_sent", 0):
                        state.put(db, "deliveries_sent", theirs)
                        restores.record(db, ctx.now())
            self._agreed_at, self._tries_left = ctx.now(), 0

    def advance(self) -> None:
        """Call after the commit that counts a delivery. Unless this returns, the delivery must not leave."""
        with self._lock, self._asking(writing=True):
            self._webhook = bookmarks.write(self._ctx.store, self._label(), self._count(), self._webhook)
            self._agreed_at = self._ctx.now()

    @contextlib.contextmanager
    def _asking(self, *, writing: bool = False) -> Iterator[None]:
        self._agreed_at = None  # after a failure it is read again: someone may have deleted it
        with calling(self._ctx, STORE, writing=writing):
            yield

    def _count(self) -> int:
        return int(state.get(self._ctx.ledger.read(), "deliveries_sent", 0))

    def _label(self) -> int:
        """The first start tells this database from another of the same shop, such as its test mode's."""
        return int(state.get(self._ctx.ledger.read(), "cut_off", 0))
