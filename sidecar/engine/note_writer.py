"""Writes order notes. They have no batch endpoint, so they trail behind everything else."""

from sidecar.clock import TOLERANCE
from sidecar.context import MOST_ATTEMPTS, STORE, Context
from sidecar.errors import RemoteError
from sidecar.language import Language
from sidecar.ledger import history, orders, outbox
from sidecar.ledger.outbox import Row
from sidecar.ops import addresses
from sidecar.ops.availability import ServiceDown, calling
from sidecar.ops.shop_language import shop_language
from sidecar.store.transport import NO_SUCH_ORDER, Refused
from sidecar.wording import Text, say, sentences

_STALLED = 120
_TOO_LATE = say("The sidecar stalled before writing.")


def write_next(ctx: Context) -> None:
    with ctx.ledger.write() as db:
        row = outbox.claim(db, outbox.NOTE, claimed_at := ctx.now(), ctx.owner)
        if row is None or row.order_ref is None:
            return
        order_id = orders.get(db, row.order_ref).id
        unknown, language = row.state == "unknown", shop_language(ctx.config, db)
        outbox.change(db, row, state="unknown")
    mark = f"[{row.key}]"
    try:
        with calling(ctx, STORE, writing=True):
            if not (unknown and any(mark in note for note in ctx.store.notes(order_id))):
                if abs(ctx.now() - claimed_at) > _STALLED:
                    raise RemoteError(_TOO_LATE)  # another worker may have written it
                ctx.store.add_note(order_id, language.show(row.body), mark, _link(ctx, row, language))
    except (ServiceDown, RemoteError) as error:
        _failed(ctx, row, error)
    else:
        with ctx.ledger.write() as db:
            outbox.done(db, row, ctx.now())


def landed_by(now: float, in_flight: float) -> float:
    """When to look for a note whose request got no answer.

    Without the guard, looking too soon would write it twice, so this allows for a correction of the clock too.
    """
    return now + in_flight + TOLERANCE if in_flight else now


def _link(ctx: Context, row: Row, language: Language) -> tuple[str, str] | None:
    if not (row.case_id and (url := addresses.of_case(ctx.config, row.case_id))):
        return None
    words = say("Case {id}", id=row.case_id)
    return (language.show(words) if isinstance(row.body, Text) else words), url  # older releases kept only English


def _failed(ctx: Context, row: Row, error: ServiceDown | RemoteError) -> None:
    now = ctx.now()
    due_at = landed_by(now, error.in_flight)
    with ctx.ledger.write() as db:
        if isinstance(error, ServiceDown):
            outbox.release(db, row, due_at=due_at, attempts=row.attempts - 1)
        elif isinstance(error, Refused) and error.code in (NO_SUCH_ORDER, "woocommerce_rest_order_invalid_id"):
            outbox.release(db, row, state="dropped")
        elif row.attempts < MOST_ATTEMPTS:
            outbox.release(db, row, due_at=max(ctx.backoff(row.attempts), due_at), error=str(error))
        elif outbox.release(db, row, state="failed", error=str(error)):
            text = sentences(say("An order note could not be written."), str(error))
            history.add(db, row.order_ref, now, "attempt", text, row.id)
