"""The circuit breaker. Tells an outage from a bad item, and probes a service until it is back."""

import contextlib
from collections.abc import Collection, Iterator

import structlog

from sidecar.context import DAY, LONGEST_BACKOFF, STORE, Context
from sidecar.errors import RemoteError
from sidecar.ledger import deliveries, leases, outages, outbox, services, state, work
from sidecar.ledger.database import Database
from sidecar.ledger.outages import CLOCK, Outage
from sidecar.ledger.outbox import TARGET
from sidecar.ops import identity
from sidecar.wording import counted, say, sentences

log = structlog.get_logger()
_PROBE_GAPS = (1, 300)  # the least and the most seconds between probes, before jitter
_TARGET_PROBE_GAPS = (5, 480)  # a target's probe is a real delivery
_SLOW_FOR = 7 * DAY  # longer than a day, or each daily pass would run into the block again


class ServiceDown(Exception):
    """A service is out. That has been recorded, and is no item's fault."""

    in_flight: float = 0  # as on the RemoteError that revealed it


def _probe(ctx: Context, service: str, *, writing: bool) -> None:
    if service == STORE:
        ctx.store.probe(writing=writing)
    else:
        ctx.gateways[service].probe()


def trip(ctx: Context, db: Database, service: str, cause: str, retry_after: float, *, writing: bool = False) -> None:
    """Record that the service is down, or still is. The longer that lasts, the less often it is probed."""
    now, earlier = ctx.now(), outages.current(db).get(service)
    since = earlier.since if earlier else now
    least, most = _TARGET_PROBE_GAPS if service.startswith(TARGET) else _PROBE_GAPS
    gap = min(most, max(least, (now - since) / 4)) * ctx.runtime.rng.uniform(1, 1.25)
    writing = writing or bool(earlier and earlier.writing)
    outages.put(db, Outage(service, cause, writing, since, now + max(gap, retry_after)))
    if not earlier:
        log.warning("outage", service=service, cause=cause)


def _record(ctx: Context, service: str, error: RemoteError, *, writing: bool) -> ServiceDown:
    if service != STORE and ctx.gateways[service].through_store:
        try:
            ctx.store.probe()
        except RemoteError as general:  # the store is what is down, so record that instead
            service, error = STORE, general
    with ctx.ledger.write() as db:
        trip(ctx, db, service, str(error), error.retry_after, writing=writing)
        if error.throttled:
            services.move_cursor(db, service, "throttled_at", ctx.now())
    return ServiceDown(str(error))


def blame(ctx: Context, service: str, error: RemoteError, *, writing: bool = False) -> ServiceDown | RemoteError:
    """ServiceDown if the service as a whole is failing. If a probe works, the trouble was this request's own."""
    if error.outage:
        return _record(ctx, service, error, writing=writing)
    if not error.permanent:
        try:
            _probe(ctx, service, writing=writing)
        except RemoteError as general:
            return _record(ctx, service, general, writing=writing)
    return error


@contextlib.contextmanager
def calling(ctx: Context, service: str, *, writing: bool = False) -> Iterator[None]:
    """Wraps requests to a service: a RemoteError comes out as ServiceDown if the whole service is out."""
    if outage := outages.current(ctx.ledger.read()).get(service):
        raise ServiceDown(outage.cause)
    try:
        yield
    except RemoteError as error:
        blamed = blame(ctx, service, error, writing=writing)
        blamed.in_flight = error.in_flight
        raise blamed from None


def usable(ctx: Context, among: Collection[str]) -> set[str]:
    """Probe what is due and confirm who is new, of the store and these gateways. Gives those that can be used."""
    db = ctx.ledger.read()
    down, working = outages.current(db), set()
    for service in (STORE, *(name for name in ctx.gateways if name in among)):
        outage, known = down.get(service), identity.confirmed(ctx, db, service)
        if service != STORE and ctx.gateways[service].through_store and STORE not in working:
            continue
        if outage and not _claim_probe(ctx, outage):
            continue
        if service != STORE:
            since_block = ctx.now() - (services.cursor(db, service).throttled_at or 0)
            ctx.gateways[service].set_pace(slow=abs(since_block) < _SLOW_FOR)
        # While paused nothing is written, so a key that can only read will do.
        writing = bool(outage and outage.writing and not state.get(db, "paused"))
        try:
            if not known:
                identity.confirm(ctx, service)
            if outage:
                _probe(ctx, service, writing=writing)
        except RemoteError as error:
            _record(ctx, service, error, writing=writing)
            continue
        if outage:
            with ctx.ledger.write() as writer:
                outages.end(writer, service)
            log.info("outage_over", service=service)
            ctx.wakeup.notify()
        working.add(service)
    return working


def clock_is_right(ctx: Context, gateways: Collection[str]) -> bool:
    """Asks these gateways for the time, unless one has confirmed it already. A wrong clock is an outage."""
    outage = outages.current(ctx.ledger.read()).get(CLOCK)
    if not ctx.clock.is_right() and gateways and (outage is None or _claim_probe(ctx, outage)):
        for name in (name for name in sorted(gateways) if not ctx.clock.is_right()):
            with contextlib.suppress(RemoteError, ServiceDown), calling(ctx, name):
                ctx.gateways[name].probe()
        if (ahead_by := ctx.clock.ahead_by()) and not ctx.clock.is_right():
            with ctx.ledger.write() as db:
                trip(ctx, db, CLOCK, _wrong_clock(ahead_by), 0)
    if outage and ctx.clock.is_right():
        with ctx.ledger.write() as db:
            outages.end(db, CLOCK)
            pull_in(db, ctx.now())
        log.info("outage_over", service=CLOCK)
        ctx.wakeup.notify()
    return ctx.clock.is_right()


def _wrong_clock(ahead_by: float) -> str:
    minutes = round(abs(ahead_by) / 60)
    if ahead_by > 0:
        fault = counted(
            "This machine's clock is {count} minute ahead of the payment gateway's, so no order is changed and "
            "nothing is sent.",
            "This machine's clock is {count} minutes ahead of the payment gateway's, so no order is changed and "
            "nothing is sent.",
            minutes,
        )
    else:
        fault = counted(
            "This machine's clock is {count} minute behind the payment gateway's, so no order is changed and "
            "nothing is sent.",
            "This machine's clock is {count} minutes behind the payment gateway's, so no order is changed and "
            "nothing is sent.",
            minutes,
        )
    return sentences(fault, say("Run `timedatectl set-ntp true`."))


def require_right_clock(ctx: Context) -> None:
    """For work that is under way when the clock jumps."""
    if not ctx.clock.is_right() or ctx.now() < ctx.rests_until():
        raise ServiceDown(say("This machine's clock has jumped."))


def pull_in(db: Database, now: float) -> None:
    """Bring forward what a clock that ran ahead has planned."""
    work.pull_in(db, now)
    leases.pull_in(db, "actions", outbox.WAITING, now, LONGEST_BACKOFF)
    leases.pull_in(db, "deliveries", deliveries.IS_ACTIVE, now, LONGEST_BACKOFF)
    _pull_in_probes(db, now)


def _pull_in_probes(db: Database, now: float) -> None:
    leases.pull_in(db, "outages", "true", now, LONGEST_BACKOFF)


def _claim_probe(ctx: Context, outage: Outage) -> bool:
    if 0 < outage.due_at - ctx.now() <= LONGEST_BACKOFF:
        return False
    with ctx.ledger.write() as db:
        # This cannot wait for a gateway to confirm the clock, since the gateway may be what is to be probed.
        _pull_in_probes(db, ctx.now())
        return outages.claim_probe(db, outage.service, ctx.owner, ctx.now())
