"""A person ties a payment to an order, or unties it. The payment's worker then makes the link, on fresh facts."""

from sidecar.context import STORE, Context
from sidecar.engine import order_index
from sidecar.engine.commands import NotPossible, record_attachment
from sidecar.errors import RemoteError
from sidecar.ledger import attachments, orders, payments
from sidecar.ledger.database import Database
from sidecar.ledger.payments import Known
from sidecar.ops.availability import ServiceDown, calling
from sidecar.rules.money import show


def attach(ctx: Context, payment_id: str, order_name: str) -> str:
    """Says what was recorded, or raises NotPossible."""
    try:
        order_id = order_index.id_of(ctx, order_name)
        with calling(ctx, STORE):
            order = ctx.store.order(order_id)
    except (order_index.NoSuchNumber, ServiceDown, RemoteError) as error:
        raise NotPossible(str(error)) from None
    if order is None:
        raise NotPossible(f"The store has no order {order_id}.")
    with ctx.ledger.write() as db:
        known = _payment(ctx, db, payment_id)
        if known.order_ref:
            number = orders.get(db, known.order_ref).number
            raise NotPossible(f"{known.payment.label} belongs to order {number}. Detach it first.")
        text = f"Attached {known.payment.label} to order {order.number} ({show(order.total, order.currency)})."
        record_attachment(ctx, db, known.payment, orders.enter(db, order, ctx.now()), text, attached=True)
    ctx.wakeup.notify()
    return text


def detach(ctx: Context, payment_id: str) -> str:
    """The payment is never linked to that order again, unless a person attaches it."""
    with ctx.ledger.write() as db:
        known = _payment(ctx, db, payment_id)
        pending = (a for a in attachments.of_payment(db, known.payment) if a.attached)
        entries = [orders.get(db, known.order_ref)] if known.order_ref else []
        entries += [e for a in pending for e in orders.with_id(db, a.order_id) if e.key_hash == a.key_hash]
        if not entries:
            raise NotPossible(f"{known.payment.label} belongs to no order.")
        text = f"Detached {known.payment.label} from order {entries[0].number}. What was done to the order stays."
        record_attachment(ctx, db, known.payment, entries[0].ref, text, attached=False)
    ctx.wakeup.notify()
    return text


def _payment(ctx: Context, db: Database, payment_id: str) -> Known:
    found = [known for known in payments.known_as(db, [payment_id.strip()]) if known.payment.gateway in ctx.gateways]
    if len(found) != 1:
        raise NotPossible("The sidecar knows no such payment. Give its whole id, and a new one some minutes to arrive.")
    return found[0]
