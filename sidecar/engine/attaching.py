"""A person ties a payment to an order, or unties it. The payment's worker then makes the link, on fresh facts."""

from msgspec.structs import replace

from sidecar.context import STORE, Context
from sidecar.engine import gathering, order_index, outlook
from sidecar.engine.commands import record_attachment
from sidecar.engine.gathering import Reading
from sidecar.engine.outlook import Outlook
from sidecar.engine.refusal import NotPossible, refusing
from sidecar.ledger import attachments, orders, payments
from sidecar.ledger.database import Database
from sidecar.ledger.payments import Known
from sidecar.ops.availability import calling
from sidecar.rules.money import show
from sidecar.rules.order import Order
from sidecar.rules.payment import Payment
from sidecar.store import stock
from sidecar.wording import say


def preview(ctx: Context, payment_id: str, order_name: str) -> Outlook:
    """What attaching would do. Records nothing, and raises NotPossible where `attach` would."""
    order = _order(ctx, order_name)
    with refusing(), calling(ctx, STORE):
        reading = gathering.read_store(ctx, [order.id]).get(order.id) or Reading(order)
        if reading.shortage is None and stock.was_given_back(reading.order):  # as it will be once it has money
            reading = replace(reading, shortage=stock.shortage(ctx.store, order.id))
    return outlook.of_attaching(ctx, _free_payment(ctx, ctx.ledger.read(), payment_id), reading)


def attach(ctx: Context, payment_id: str, order_name: str, *, seen: str | None = None) -> str:
    """Says what was recorded, or raises NotPossible. `seen` is the fingerprint of the order as the person saw it."""
    order = _order(ctx, order_name)
    if seen not in (None, order.fingerprint):
        raise NotPossible(say("Order {number} has changed since you looked. Look at it again.", number=order.number))
    with ctx.ledger.write() as db:
        payment, total = _free_payment(ctx, db, payment_id), show(order.total, order.currency)
        text = say(
            "Attached {payment} to order {number} ({total}).", payment=payment.label, number=order.number, total=total
        )
        record_attachment(ctx, db, payment, orders.enter(db, order, ctx.now()), text, attached=True)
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
            raise NotPossible(say("{payment} belongs to no order.", payment=known.payment.label))
        text = say(
            "Detached {payment} from order {number}. Its ids will be taken off the order, whose status stays.",
            payment=known.payment.label,
            number=entries[0].number,
        )
        if entries[0].gone:
            text = say(
                "Detached {payment} from order {number}, which the store no longer has.",
                payment=known.payment.label,
                number=entries[0].number,
            )
        record_attachment(ctx, db, known.payment, entries[0].ref, text, attached=False)
    ctx.wakeup.notify()
    return text


def _order(ctx: Context, name: str) -> Order:
    with refusing():
        order_id = order_index.id_of(ctx, name)
        with calling(ctx, STORE):
            order = ctx.store.order(order_id)
    if order is None:
        raise NotPossible(say("The store has no order {id}.", id=str(order_id)))
    return order


def _free_payment(ctx: Context, db: Database, payment_id: str) -> Payment:
    known = _payment(ctx, db, payment_id)
    if known.order_ref:
        number = orders.get(db, known.order_ref).number
        raise NotPossible(
            say("{payment} belongs to order {number}. Detach it first.", payment=known.payment.label, number=number)
        )
    return known.payment


def _payment(ctx: Context, db: Database, payment_id: str) -> Known:
    found = [known for known in payments.known_as(db, [payment_id.strip()]) if known.payment.gateway in ctx.gateways]
    if len(found) != 1:
        raise NotPossible(
            say("The sidecar knows no such payment. Give its whole id, and a new one some minutes to arrive.")
        )
    return found[0]
