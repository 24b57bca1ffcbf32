"""Writes order notes. They have no batch endpoint, so they trail behind everything else."""

from sidecar.context import MOST_ATTEMPTS, STORE, Context
from sidecar.errors import RemoteError
from sidecar.ledger import history, orders, outbox
from sidecar.ledger.outbox import Row
from sidecar.ops import addresses
from sidecar.ops.availability import ServiceDown, calling
from sidecar.store.transport import NO_SUCH_ORDER, Refused

_STALLED = 120


def write_next(ctx: Context) -> None:
    with ctx.ledger.write() as db:
        row = outbox.claim(db, outbox.NOTE, claimed_at := ctx.now(), ctx.owner)
        if row is None or row.order_ref is None:
            return
        order_id = orders.get(db, row.order_ref).id
        unknown = row.state == "unknown"
        outbox.change(db, row, state="unknown")
    try:
        with calling(ctx, STORE, writing=True):
            if not (unknown and any(f"[{row.key}]" in note for note in ctx.store.notes(order_id))):
                if abs(ctx.now() - claimed_at) > _STALLED:
                    raise RemoteError("The sidecar stalled before writing.")  # another worker may have written it
                ctx.store.add_note(order_id, row.body, _link(ctx, row))
    except (ServiceDown, RemoteError) as error:
        _failed(ctx, row, error)
    else:
        with ctx.ledger.write() as db:
            outbox.done(db, row, ctx.now())


def _link(ctx: Context, row: Row) -> tuple[str, str] | None:
    url = addresses.of_case(ctx.config, row.case_id) if row.case_id else ""
    return (f"Case {row.case_id}", url) if url else None


def _failed(ctx: Context, row: Row, error: ServiceDown | RemoteError) -> None:
    now = ctx.now()
    with ctx.ledger.write() as db:
        if isinstance(error, ServiceDown):
            outbox.release(db, row, due_at=now + error.in_flight, attempts=row.attempts - 1)
        elif isinstance(error, Refused) and error.code in (NO_SUCH_ORDER, "woocommerce_rest_order_invalid_id"):
            outbox.release(db, row, state="dropped")
        elif row.attempts < MOST_ATTEMPTS:
            outbox.release(db, row, due_at=max(ctx.backoff(row.attempts), now + error.in_flight), error=str(error))
        elif outbox.release(db, row, state="failed", error=str(error)):
            history.add(db, row.order_ref, now, "attempt", f"An order note could not be written. {error}", row.id)
