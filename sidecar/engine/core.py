"""The engine, one step at a time. Threads and schedules are the service's business."""

import contextlib
import dataclasses
import itertools
import os
import sqlite3
import tempfile
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path

from sidecar import gateways
from sidecar.config import Config
from sidecar.context import STORE, Context
from sidecar.engine import attempts, note_writer, order_worker, payment_worker, shop_marks
from sidecar.engine.receiver import Receiver
from sidecar.engine.writer import BATCH
from sidecar.fulfilment import planner, sender
from sidecar.ledger import clock, database, findings, leases, outages, outbox, payments, restores, services, state, work
from sidecar.ledger.database import Database, Ledger
from sidecar.ops import availability, identity, reboots
from sidecar.ops.bookmark import Bookmark
from sidecar.ops.clock import GatewayClock
from sidecar.rules.payment import Payment
from sidecar.runtime import Runtime
from sidecar.store.client import Store
from sidecar.store.listing import PAGE
from sidecar.store.transport import DROPPED_IN_FLIGHT

SERVICE = "serve"
_CLOCK_SET_BACK = 60


class Engine:
    def __init__(
        self, config: Config, runtime: Runtime | None = None, *, owner: str = "", dry_run: bool = False
    ) -> None:
        """Opens the database, and makes no request. Raises Unusable if it is not this shop's."""
        runtime = runtime or Runtime()
        self._gateway_clock = GatewayClock(runtime)
        timed = dataclasses.replace(runtime, session=self._gateway_clock.session)
        # WordPress.com refuses a shop whose clock is far off, so that clock will do where there is no other.
        store = Store(config.store, timed if all(map(gateways.through_store, config.gateways)) else runtime)
        connected = {name: gateways.connect(name, section, timed, store) for name, section in config.gateways.items()}
        ledger = Ledger(config.database, durable=not dry_run)
        self.ctx = Context(config, ledger, store, connected, runtime, owner or f"pid {os.getpid()}", dry_run)
        for gateway in connected.values():
            gateway.stored = partial(self._stored, gateway.name)
        self.receiver = Receiver(self.ctx)
        self._bookmark = Bookmark(self.ctx)
        self.sender = sender.Sender(self.ctx, self._bookmark)
        self.sweeps_first = False  # for a command that leaves live work to a running service
        self._latest = runtime.clock()
        self._stranded: list[list[work.Lease]] = []
        try:
            identity.check_offline(self.ctx, ledger.read())
            if owner == SERVICE:
                ledger.become_the_service()
        except BaseException:
            ledger.close()
            raise

    def _stored(self, gateway: str, refs: Collection[str]) -> dict[str, Payment]:
        return payments.by_ref(self.ctx.ledger.read(), gateway, refs)

    def begin(self) -> None:
        """A real start, as opposed to a command that only reads. The first one sets the cut-off."""
        ctx = self.ctx
        with ctx.ledger.write() as db:
            now = ctx.now()
            if state.get(db, "cut_off") is None:
                state.put(db, "cut_off", int(now))
                state.put(db, "cut_off_unchecked", 1)
            for name, gateway in ctx.gateways.items():
                if services.account(db, name).live is None:
                    services.save_account(db, name, services.Account(gateway.live))
            # A command's config may differ from the one that a running service has.
            if ctx.owner == SERVICE or not ctx.ledger.has_a_service():
                self._adopt_config(db)
            outages.probe_now(db, now)  # a restart is how a new key arrives
            # What the clock did while no service ran cannot be known.
            if ctx.owner == SERVICE or state.get(db, "reconciled_at", 0) > now:
                clock.pull_in(db, now)
            if ctx.owner == SERVICE:
                state.put(db, "started_at", now)
                senders = (gateway for gateway in ctx.gateways.values() if gateway.receives)
                services.expect_webhooks(db, [(g.name, g.title, g.webhook_key) for g in senders])
            self.reclaim(db)
            if not ctx.dry_run:
                restores.detect(db, ctx.ledger.path, now)
                reboots.notice(ctx, db)

    def _adopt_config(self, db: Database) -> None:
        targets = (outbox.TARGET + name for name in self.ctx.config.targets)
        for service in outages.current(db).keys() - {STORE, *self.ctx.gateways, *targets}:
            outages.end(db, service)
        planner.adopt_targets(self.ctx, db)

    def reclaim(self, db: Database) -> None:
        """Take back this owner's leases. Only for when none of its threads can be working."""
        owner, now = self.ctx.owner, self.ctx.now()
        for note in outbox.leased_by(db, owner, outbox.NOTE):
            outbox.release(db, note, due_at=now + DROPPED_IN_FLIGHT)  # it may yet land, so do not look for it at once
        leases.reclaim(db, owner, now)

    def step(self, lane: str = "") -> bool:
        """Do one batch of the most pressing work, and say whether there was any.

        With a `lane`, only that queue's live work is done, and no other gateway is asked anything.
        """
        ctx = self.ctx
        latest, self._latest = self._latest, ctx.now()
        if latest - self._latest > _CLOCK_SET_BACK:
            with ctx.ledger.write() as db:
                clock.pull_in(db, ctx.now())
                clock.distrust_ages(db, ctx.gateways, ctx.now())
        if self._stranded:
            self._free_stranded()
        queues, levels = self._scope(lane)
        usable = availability.restore(ctx, queues)
        self._gateway_clock.check_starts(ctx.ledger)
        if not lane:
            self._gateway_clock.check_restore(ctx)
        if STORE not in usable or not shop_marks.load(ctx):
            return False
        queues = [queue for queue in queues if queue in usable or queue == work.ORDERS]
        db, now = ctx.ledger.read(), ctx.now()
        for background in levels:
            due = {
                q: at for q in queues if (at := work.next_due(db, q, background=background)) is not None and at <= now
            }
            if due:
                if not self._bookmark.check_before_work():
                    return False
                queue = min(due, key=due.__getitem__)
                if queue == work.ORDERS:  # the bookmark may just have shown a restore
                    self._gateway_clock.check_restore(ctx)
                # A sweep mostly reads. Other orders go one write's worth at a time, so every worker gets its share.
                limit = ctx.gateways[queue].most_reads if queue != work.ORDERS else PAGE if background else BATCH
                with ctx.ledger.write() as db:
                    batch = work.claim(db, queue, ctx.now(), ctx.owner, background=background, limit=limit)
                handle = order_worker.handle if queue == work.ORDERS else payment_worker.handle
                try:
                    if batch:
                        attempts.run(ctx, batch, handle)
                except sqlite3.OperationalError:
                    self._stranded.append(batch)
                    raise
                return True
        note_at = self._next_note() if work.ORDERS in queues else None
        if note_at is not None and note_at <= now and self._bookmark.check_before_work():
            note_writer.write_next(ctx)
            return True
        return False

    def _scope(self, lane: str) -> tuple[list[str], list[bool]]:
        """The queues to serve, and whether live or background work, each in order of preference."""
        if lane:
            return [lane], [False]
        # Payments come first on a tie, so that an order is decided with all of them known.
        return [*self.ctx.gateways, work.ORDERS], [self.sweeps_first, not self.sweeps_first]

    def _free_stranded(self) -> None:
        """Give back the leases that were held when the database stopped taking commits."""
        with self.ctx.ledger.write() as db:
            freed = self._stranded.copy()
            for lease in itertools.chain(*freed):
                work.put_back(db, lease, lease.due_at, None, counts=False)
        self._stranded[:] = [batch for batch in self._stranded if batch not in freed]

    def _next_note(self) -> float | None:
        db = self.ctx.ledger.read()
        return None if self.ctx.dry_run or state.get(db, "paused") else outbox.next_due(db, outbox.NOTE)

    def next_due(self, lane: str = "") -> float | None:
        """When `step` will next have something to do, unless an event comes first."""
        db = self.ctx.ledger.read()
        down = outages.current(db)
        queues, levels = self._scope(lane)
        times: list[float | None] = [o.due_at for o in down.values() if o.service in (STORE, *queues)]
        if STORE not in down:
            times += [work.next_due(db, q, background=level) for q in queues if q not in down for level in levels]
            times.append(self._next_note() if work.ORDERS in queues else None)
        return min((at for at in times if at is not None), default=None)

    def drain(self, enough: Callable[[], bool] = lambda: False) -> None:
        """Do all that is due now, deliveries included, in this thread. `enough` is asked after each step."""
        targets = () if self.ctx.dry_run else self.ctx.config.targets
        while self.step() or any([self.sender.step(name) for name in targets]):  # noqa: C419 - each gets its turn
            if enough():
                return

    def close(self) -> None:
        self.receiver.close()
        self.ctx.ledger.close()


@contextlib.contextmanager
def scratch_engine(config: Config, runtime: Runtime | None = None) -> Iterator[Engine]:
    """For a dry run: on a copy of the database, so what was verified or dismissed still counts. Nothing is sent."""
    with tempfile.TemporaryDirectory(prefix="woo-sidecar-") as folder:
        scratch = Path(folder, "dry-run.db")
        if config.database.exists():
            database.copy(config.database, scratch)
        with contextlib.closing(
            Engine(config.model_copy(update={"database": scratch}), runtime, dry_run=True)
        ) as engine:
            with engine.ctx.ledger.write() as db:
                findings.clear(db)
            yield engine
