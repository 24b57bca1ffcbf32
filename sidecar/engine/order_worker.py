"""Reads orders, decides, and sends what was decided while the reading is still fresh."""

import itertools
from collections import deque
from collections.abc import Sequence

from sidecar.context import STORE, Context
from sidecar.engine import attempts, gathering, reinstatement, writer
from sidecar.engine.decider import Decider
from sidecar.engine.writer import Write
from sidecar.ledger import work
from sidecar.ledger.database import portions
from sidecar.ledger.work import Lease
from sidecar.ops.availability import calling


def handle(ctx: Context, leases: Sequence[Lease]) -> None:
    claimed_at = ctx.now()
    groups = deque([leases])
    while groups and not ctx.stopping.is_set():
        with ctx.store.slot():
            groups.extend(_round(ctx, groups.popleft(), claimed_at))
    if groups:  # a clean stop is nobody's failed try
        with ctx.ledger.write() as db:
            for lease in itertools.chain(*groups):
                work.put_back(db, lease, lease.due_at, None, counts=False)
    ctx.outbox_wakeup.notify()


def _round(ctx: Context, leases: Sequence[Lease], claimed_at: float) -> list[list[Lease]]:
    """Decide on all and send one request. The writes that must wait are given back, to be rechecked in their turn."""
    asked_at = ctx.now()
    with calling(ctx, STORE):
        fresh = gathering.read_store(ctx, [int(lease.ref) for lease in leases])
    read_at = min(ctx.now(), asked_at + ctx.config.store.timeout_seconds)  # any longer, and it was we who stalled
    writes: list[Write] = []
    for portion in portions(leases, 5):
        with ctx.ledger.write() as db:
            decider = Decider(ctx, db, claimed_at)
            for lease in (lease for lease in portion if work.renew(db, lease, decider.now)):
                reading = fresh.get(int(lease.ref))
                if reading and not reading.cancellation and reinstatement.needs_evidence(ctx, db, reading.order):
                    attempts.finish(db, lease, decider.now, decider.now)  # its money came during the reading
                    continue
                write, again = decider.look(lease, reading)
                if write:
                    writes.append(write)
                else:
                    attempts.finish(db, lease, decider.now, again)
            if portion[-1] is leases[-1]:
                # Since an earlier portion's commit, a lease may have been lost or the brake put on.
                groups = writer.requests_for(ctx, [w for w in writes if work.renew(db, w.lease, decider.now)])
                first, *later = groups if groups and not decider.paused else [[], *groups]
                if reinstatement.stock_may_have_moved(ctx, db, first, asked_at):
                    attempts.finish(db, first.pop().lease, decider.now, decider.now + reinstatement.NEXT_TURN)
                writer.mark_in_flight(ctx, db, first)
        if decider.woke:
            ctx.wakeup.notify()
    if first:
        writer.send(ctx, first, read_at)
    return [[write.lease for write in request] for request in later]
