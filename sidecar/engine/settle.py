"""The one path by which a purchase is settled: read, decide, commit, write, send."""

from collections import deque
from collections.abc import Sequence

from sidecar.context import STORE, Context
from sidecar.engine import freshness, gathering, writer
from sidecar.engine.decider import Decider, Turn
from sidecar.engine.gathering import Reading
from sidecar.fulfilment.sender import Sender
from sidecar.ledger import orders, outbox, work
from sidecar.ledger.database import Database, portions
from sidecar.ledger.work import Lease
from sidecar.ops.availability import calling, require_right_clock

_NEXT_TURN_AT_THE_STOCK = 2


def settle(ctx: Context, leases: Sequence[Lease], sender: Sender) -> None:
    """Take these orders as far as they can go now. They share their requests.

    An order goes round again after each write, and after each reading that its decision turned out to need.
    """
    everyone = [Turn(lease, ctx.now()) for lease in leases]
    turns = everyone  # those that go into the next round
    later: deque[list[Turn]] = deque()  # their writes could not share a request with the first ones
    while turns and not ctx.stopping.is_set():
        # The slot is kept from the reading to the write, so that no other request gets in between.
        with ctx.store.slot():
            asked_at = ctx.now()
            readings = _read(ctx, turns)
            # A reading that took longer than the store's timeout was held up here, and is older than it looks.
            read_at = min(ctx.now(), asked_at + ctx.config.store.timeout_seconds)
            writing, *waiting = _decide_and_commit(ctx, turns, readings, asked_at)
            written = _write(ctx, writing, read_at)
        later.extend(waiting)
        turns = [*written, *_read_payments(ctx, turns), *(later.popleft() if later else ())]
    _give_back(ctx, [*turns, *(turn for group in later for turn in group)])
    sender.send([cleared for turn in everyone for cleared in turn.cleared])
    ctx.outbox_wakeup.notify()


def _read(ctx: Context, turns: Sequence[Turn]) -> dict[int, Reading]:
    for turn in turns:
        turn.lease = work.up_to_date(ctx.ledger.read(), turn.lease)
    with calling(ctx, STORE):
        return gathering.read_store(ctx, [turn.order_id for turn in turns])


def _decide_and_commit(
    ctx: Context, turns: Sequence[Turn], readings: dict[int, Reading], asked_at: float
) -> list[list[Turn]]:
    """Gives the orders that have a write, in groups that can share a request. The first group's may leave now."""
    *first_portions, last_portion = portions(turns, 5)
    for portion in first_portions:
        with ctx.ledger.write() as db:
            _decide(ctx, db, portion, readings)
    with ctx.ledger.write() as db:
        paused = _decide(ctx, db, last_portion, readings).paused
        # Since an earlier portion's commit, a lease may have been lost or a pause may have begun.
        by_id = {turn.order_id: turn for turn in turns}
        writes = [turn.write for turn in turns if turn.write and work.renew(db, turn.lease, ctx.now())]
        groups = writer.requests_for(ctx, writes)
        first = groups.pop(0) if groups and not paused else []
        if first and writer.stock_may_have_moved(ctx, db, first[0], asked_at):
            lease = first.pop().lease
            work.postpone(db, lease, ctx.now(), ctx.now() + _NEXT_TURN_AT_THE_STOCK, lease.lane)
        writer.mark_in_flight(ctx, db, first)
    return [[by_id[write.order.id] for write in group] for group in (first, *groups)]


def _decide(ctx: Context, db: Database, turns: Sequence[Turn], readings: dict[int, Reading]) -> Decider:
    require_right_clock(ctx)
    decider = Decider(ctx, db)
    for turn in turns:
        decider.decide(turn, readings.get(turn.order_id))
    return decider


def _write(ctx: Context, turns: Sequence[Turn], read_at: float) -> list[Turn]:
    """Gives the orders whose write the store took."""
    writes = [turn.write for turn in turns if turn.write]
    answers = writer.send(ctx, writes, read_at) if writes else {}
    written = [turn for turn in turns if turn.order_id in answers]
    for turn in written:
        turn.answer, turn.began = answers[turn.order_id], ctx.now()
    return written


def _read_payments(ctx: Context, turns: Sequence[Turn]) -> list[Turn]:
    """Gives the orders for whose decision the gateways had to be asked."""
    lacking = [turn for turn in turns if turn.needs]
    if lacking:
        needs = list(dict.fromkeys(need for turn in lacking for need in turn.needs))
        asked_for = {need for turn in lacking if turn.lease.asked for need in turn.needs}
        unmet = freshness.fetch(ctx, needs, asked_for, background=lacking[0].lease.background)
        for turn in lacking:
            turn.fetched += turn.needs
            turn.unmet |= unmet
    return lacking


def _give_back(ctx: Context, turns: Sequence[Turn]) -> None:
    """At a clean stop, which is nobody's failed try. The store's answer to a write is not thrown away."""
    if turns:
        with ctx.ledger.write() as db:
            for turn in turns:
                is_ours = work.put_back(db, turn.lease, turn.lease.due_at, None, counts=False)
                if is_ours and turn.write and turn.answer:
                    entry, row = orders.get(db, turn.write.entry.ref), outbox.get(db, turn.write.row.id)
                    writer.read_back(db, entry, row, turn.answer, ctx.now(), is_the_answer=True)
