"""`include_order`: the customer's details pass from the store to the target, and only a digest of them is kept."""

import contextlib
import hmac
import re
from collections.abc import Iterator

from msgspec.structs import astuple, replace

from sidecar.context import STORE, Context
from sidecar.errors import RemoteError
from sidecar.fulfilment.target_client import Answer
from sidecar.ledger import deliveries, orders
from sidecar.ledger.deliveries import Delivery
from sidecar.ledger.rows import encode
from sidecar.ops.availability import ServiceDown, calling
from sidecar.rules.order import Order
from sidecar.rules.shipping import PARCELS
from sidecar.store import order_details
from sidecar.store.order_details import Details
from sidecar.wording import say, sentences

_CHANGED = say("The address or the items may have changed since it was sent, and the target has not been told.")
ORDER_CHANGED = say("The order changed just before it was to leave.")
_RUN = 4  # this many characters in a row are taken for a quotation


class NotSent(Exception):
    def __init__(self, answer: Answer) -> None:
        self.answer = answer


def to_send(ctx: Context, delivery: Delivery, *, repeat: bool) -> Details | None:
    """A target that ignores a `repeat` would keep the first try's address, so a repeat never carries another."""
    reading = _read(ctx, delivery)
    if delivery.kind not in PARCELS:
        return reading
    if not reading:
        raise NotSent(Answer("no", ORDER_CHANGED))
    digest = _digest(ctx, delivery, reading)
    if repeat and delivery.details_digest not in (None, digest):
        raise NotSent(Answer("no", _CHANGED, repeatable=False))
    with ctx.ledger.write() as db:
        deliveries.save_details_digest(db, delivery, digest)
    return reading


def needs_an_address(ctx: Context, order: Order) -> bool:
    """Whether the order has goods to ship, and nowhere to ship them to. An order with an address costs no request."""
    if not (order.contents and order.contents.lacks_address):
        return False
    with _reading(ctx):
        return order_details.has_goods_to_ship(ctx.store, order.id)


def _read(ctx: Context, delivery: Delivery) -> Details | None:
    entry = orders.get(ctx.ledger.read(), delivery.order_ref)
    with _reading(ctx):
        return order_details.read(ctx.store, entry.id, entry.key_hash)


@contextlib.contextmanager
def _reading(ctx: Context) -> Iterator[None]:
    try:
        with calling(ctx, STORE):
            yield
    except (RemoteError, ServiceDown) as error:
        why = sentences(say("The order's address and items cannot be read from the store."), str(error))
        raise NotSent(Answer("no", why, outage=isinstance(error, ServiceDown))) from None


def _digest(ctx: Context, delivery: Delivery, details: Details) -> str:
    """Keyed, so that the database alone cannot confirm a guess at an address."""
    secret = ctx.config.targets[delivery.target].secret.get_secret_value()
    return hmac.new(secret.encode(), encode([delivery.idempotency_key, details]).encode(), "sha256").hexdigest()[:32]


def without_quotes(ctx: Context, delivery: Delivery, answer: Answer, sent: Details | None) -> Answer:
    """Of a target that knows the customer, a reference is kept only if it repeats nothing of what was `sent`."""
    knows = ctx.config.targets[delivery.target].include_order or delivery.details_digest
    if knows and answer.reference and (sent is None or _quotes(answer.reference, sent)):
        return replace(answer, reference=None)
    return answer


def _quotes(reference: str, details: Details) -> bool:
    """Whether it repeats part of the details, as "LEE-SA19ZZ" repeats a surname and a postcode."""
    told = [*astuple(details.shipping), *astuple(details.contact), details.shipping_method, details.customer_note]
    told += [text for item in details.line_items for text in (item.name, item.sku, *item.options.values())]
    return any(_parts(reference) & _parts(text) for text in told)


def _parts(text: str) -> set[str]:
    """Its words, and each run of characters."""
    text = text.casefold()
    bare = re.sub(r"[\W_]", "", text)
    return {*re.findall(r"[^\W\d_]{2,}", text), *(bare[at : at + _RUN] for at in range(len(bare) - _RUN + 1))}
