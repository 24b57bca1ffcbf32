"""The engine, one step at a time. Threads and schedules are the service's business."""

import contextlib
import dataclasses
import os
import socket
import tempfile
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from urllib.parse import quote

from sidecar import gateways
from sidecar.clock import GatewayClock
from sidecar.config import Config
from sidecar.context import STORE, Context
from sidecar.engine import attempts, linking, note_writer, shop_marks
from sidecar.engine.receiver import Receiver
from sidecar.engine.settle import settle
from sidecar.engine.writer import BATCH
from sidecar.fulfilment import planner
from sidecar.fulfilment.sender import Job, Sender
from sidecar.gateways.base import MODES, Gateway
from sidecar.ledger import database, findings, integrity, leases, outages, outbox, payments, services, state, work
from sidecar.ledger.database import Database, Ledger
from sidecar.ledger.outages import CLOCK
from sidecar.ledger.work import Lane
from sidecar.ops import availability, gaps, identity
from sidecar.rules.payment import Payment
from sidecar.runtime import Runtime
from sidecar.store.client import Store
from sidecar.store.listing import PAGE
from sidecar.store.transport import DROPPED_IN_FLIGHT

SERVICE = "serve"
_HEARTBEAT_EVERY = 60


def sidecar_name(config: Config, connected: Iterable[Gateway]) -> str:
    """What the plugin knows this sidecar by."""
    mode = MODES[any(gateway.live for gateway in connected)]
    return quote(f"{mode} {socket.gethostname()}:{config.database}")[:255]


class Engine:
    def __init__(
        self, config: Config, runtime: Runtime | None = None, *, owner: str = "", dry_run: bool = False
    ) -> None:
        """Opens the database, and makes no request. Raises Unusable if it is not this shop's."""
        runtime = runtime or Runtime()
        clock = GatewayClock(runtime)
        timed = dataclasses.replace(runtime, session=clock.session)
        # WordPress.com refuses a shop whose clock is far off, so that clock will do for a gateway behind the store.
        store = Store(config.store, timed if all(map(gateways.through_store, config.gateways)) else runtime)
        connected = {name: gateways.connect(name, section, timed, store) for name, section in config.gateways.items()}
        ledger = Ledger(config.database, durable=not dry_run)
        self.ctx = Context(config, ledger, store, connected, runtime, clock, owner or f"pid {os.getpid()}", dry_run)
        for gateway in connected.values():
            gateway.stored = partial(self._stored, gateway.name)
            gateway.sites = lambda: identity.sites(self.ctx, ledger.read())
        self.receiver = Receiver(self.ctx)
        self._sender = Sender(self.ctx)
        self.sweeps_first = False  # for a command that leaves live work to a running service
        # On the monotonic clock: when `begin` was called, and this process's last heartbeat.
        self._began: float | None = None
        self._last_beat: float | None = None
        self._beating = threading.Lock()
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
        """A real start, as opposed to a command that only reads. It is dated once a gateway has confirmed the clock."""
        ctx = self.ctx
        with ctx.ledger.write() as db:
            now = ctx.now()
            for name, gateway in ctx.gateways.items():
                if services.account(db, name).live is None:
                    services.save_account(db, name, services.Account(gateway.live))
            if self._is_in_charge():
                configured = {STORE, CLOCK, *ctx.gateways, *(outbox.TARGET + name for name in ctx.config.targets)}
                for service in outages.current(db).keys() - configured:
                    outages.end(db, service)
            outages.probe_now(db, now)  # a restart is how a new key arrives
            outbox.doubt_queued_notes(db)
            if ctx.owner == SERVICE:
                state.put(db, "started_at", now)
                senders = (gateway for gateway in ctx.gateways.values() if gateway.receives)
                services.expect_webhooks(db, [(g.name, g.title, g.webhook_key) for g in senders])
            self.reclaim(db)
        integrity.witness(ctx.ledger.path).touch(0o600)
        ctx.store.sidecar_name = sidecar_name(ctx.config, ctx.gateways.values())
        self._began = ctx.runtime.monotonic()

    def _is_in_charge(self) -> bool:
        """A command beside a running service is not, and its config may differ from the service's."""
        return self.ctx.owner == SERVICE or not self.ctx.ledger.has_a_service()

    def end(self) -> None:
        """Mark a clean stop."""
        if self._last_beat is not None and self.ctx.clock.is_right() and self._is_in_charge():
            with self._beating:
                self._beat(stopping=True)
                self._began = None

    def _beat_if_due(self) -> None:
        ctx = self.ctx
        with self._beating:
            if self._began is None:
                return
            # The wall clock counts too: it goes on while the machine is suspended, and the monotonic clock does not.
            silence = abs(ctx.now() - state.get(ctx.ledger.read(), "heartbeat_at", 0))
            if self._last_beat is None or silence >= _HEARTBEAT_EVERY:
                self._beat()

    def _beat(self, *, stopping: bool = False) -> None:
        ctx, is_first = self.ctx, self._last_beat is None
        with ctx.ledger.write() as db:
            beat = ctx.runtime.monotonic()
            running_since = ctx.now() - (beat - (self._last_beat or self._began or beat))
            if state.get(db, "cut_off") is None:
                state.put(db, "cut_off", int(running_since))
            for name in ctx.gateways if is_first else ():
                services.record_added(db, name, int(running_since))
            if is_first and self._is_in_charge():
                planner.adopt_targets(ctx, db, running_since)
            gaps.beat(ctx, db, running_since, stopping=stopping)
            availability.pull_in(db, ctx.now())
        self._last_beat = beat

    def reclaim(self, db: Database) -> None:
        """Take back this owner's leases. Only for when none of its threads can be working."""
        owner, now = self.ctx.owner, self.ctx.now()
        for note in outbox.leased_by(db, owner, outbox.NOTE):
            outbox.release(db, note, due_at=note_writer.landed_by(now, DROPPED_IN_FLIGHT))
        leases.reclaim(db, owner, now)

    def get_ready(self, gateways: Collection[str]) -> set[str]:
        """Probe what is down, and check the clock. Gives the services that can be used: none if the clock is wrong."""
        usable = availability.usable(self.ctx, gateways)
        if not availability.clock_is_right(self.ctx, usable - {STORE}):
            return set()
        self._beat_if_due()
        return usable

    def step(self, lane: str = work.EVERY_GATEWAY) -> bool:
        """Do one batch of the most pressing work, and say whether there was any.

        A worker with a narrower `lane` does only live work, and asks no other gateway anything.
        """
        ctx = self.ctx
        if ctx.stranded:
            attempts.free_stranded(ctx)
        usable = self.get_ready(self._gateways_of(lane))
        if STORE not in usable or ctx.now() < ctx.rests_until() or not shop_marks.load(ctx):
            return False
        for jobs in self._jobs(lane, usable):
            if due := [job for job in jobs if job[0] <= ctx.now()]:
                _, do = min(due, key=lambda job: job[0])
                do()
                return True
        return False

    def next_due(self, lane: str = work.EVERY_GATEWAY) -> float | None:
        """When `step` will next have something to do, unless an event comes first."""
        down, gateways = outages.current(self.ctx.ledger.read()), self._gateways_of(lane)
        usable, clock_is_right = set(gateways) - down.keys(), self.ctx.clock.is_right()
        times = [outage.due_at for service, outage in down.items() if service in (STORE, *gateways)]
        if usable and (CLOCK in down or not clock_is_right):
            times.append(down[CLOCK].due_at if CLOCK in down and not clock_is_right else self.ctx.now())
        if STORE not in down and clock_is_right:
            rests_until = self.ctx.rests_until()
            times += [max(at, rests_until) for jobs in self._jobs(lane, usable) for at, _ in jobs]
        return min(times, default=None)

    def _gateways_of(self, lane: str) -> list[str]:
        return [name for name in self.ctx.gateways if lane in (name, work.EVERY_GATEWAY)]

    def _jobs(self, lane: str, usable: Collection[str]) -> Iterator[list[Job]]:
        """What this lane's worker has to do, in groups. A group goes only when none before it has anything due."""
        is_general = lane == work.EVERY_GATEWAY
        does_chores = is_general or lane == work.NO_GATEWAY
        if does_chores:
            yield self._sender.reports()  # first, since another sidecar may be waiting to hear
        for background in (self.sweeps_first, not self.sweeps_first) if is_general else (False,):
            jobs = self._queues(lane, usable, background=background)
            yield [*jobs, *self._sender.unattended()] if does_chores and not background else jobs
        if does_chores and not (self.ctx.dry_run or state.get(self.ctx.ledger.read(), "paused")):
            note_at = outbox.next_due(self.ctx.ledger.read(), outbox.NOTE)
            yield [] if note_at is None else [(note_at, partial(note_writer.write_next, self.ctx))]

    def _queues(self, lane: str, usable: Collection[str], *, background: bool) -> list[Job]:
        # Payments come first on a tie, so that an order is decided with all of them known.
        lanes = [Lane(name, background=background) for name in self._gateways_of(lane) if name in usable]
        names = (work.NO_GATEWAY, *gateways.names(), lane) if lane == work.EVERY_GATEWAY else (lane,)
        lanes += [Lane(work.ORDERS, name, background) for name in names]
        return [(at, partial(self._work_on, due)) for due, at in work.next_due(self.ctx.ledger.read(), lanes).items()]

    def _work_on(self, lane: Lane) -> None:
        ctx = self.ctx
        if lane.queue == work.ORDERS:
            # A sweep mostly reads. Other orders go one write's worth at a time, so that every worker gets its share.
            limit, handle = PAGE if lane.background else BATCH, partial(settle, sender=self._sender)
        else:
            limit, handle = ctx.gateways[lane.queue].most_reads, partial(linking.link)
        with ctx.ledger.write() as db:
            batch = work.take(db, work.due_in(db, lane, ctx.now(), limit), ctx.owner, ctx.now())
        if batch:
            attempts.run(ctx, batch, handle)

    def drain(self, enough: Callable[[], bool] = lambda: False) -> None:
        """Do all that is due now, in this thread. `enough` is asked after each step."""
        while self.step() and not enough():
            pass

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
