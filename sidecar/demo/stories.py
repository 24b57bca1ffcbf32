"""Things that go wrong in real shops. Each story yields what it does, and then what the stand-in store shows."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from sidecar.cases import KINDS
from sidecar.demo.stage import Stage
from sidecar.demo.woo.order import Order
from sidecar.ledger import outages

Story = Callable[[Stage], Iterator[str]]


def _count(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"


def _result(stage: Stage, order: Order) -> str:
    effects = (
        {0: "not marked paid", 1: "marked paid once"}.get(order.completions, f"marked paid {order.completions} times"),
        _count(len(order.customer_emails), "customer email"),
        _count(stage.courier.parcels(order.id), "parcel"),
    )
    refunds = f", {order.refunded:.2f} EUR refunded in {_count(len(order.refunds), 'record')}" if order.refunds else ""
    asks = "".join(f" Case for you: {KINDS[case.kind].title.lower()}." for case in stage.cases_of(order))
    return f"Order {order.id} is {order.status}: {', '.join(effects)}{refunds}.{asks}"


def _shipped(stage: Stage, order: Order) -> str:
    stage.until(lambda: stage.courier.parcels(order.id) and order.api_notes)
    return _result(stage, order)


def _asks(stage: Stage, order: Order, status: str) -> str:
    stage.until(lambda: stage.cases_of(order) and order.status == status)
    return _result(stage, order)


def duplicates(stage: Stage) -> Iterator[str]:
    yield "A buyer pays 49.00 EUR, and Stripe sends the same webhook 20 times at once."
    order = stage.store.create_order("49.00")
    event = stage.stripe.last_event("payment_intent.succeeded", stage.pay(order))
    with ThreadPoolExecutor(10) as senders:
        list(senders.map(stage.post, [event] * 19))
    stage.deliver()
    yield _shipped(stage, order)


def no_webhook(stage: Stage) -> Iterator[str]:
    yield "A buyer pays 120.00 EUR and closes the tab. No webhook ever arrives."
    order = stage.store.create_order("120.00")
    stage.stripe.pay(stage.plugin.checkout(order.id))
    stage.stripe.take_events()
    yield _shipped(stage, order)


def lost_reply(stage: Stage) -> Iterator[str]:
    yield "The store marks a 35.50 EUR order paid, but its answer is lost on the way back."
    order = stage.store.create_order("35.50")
    stage.store.lose_reply(method="POST|PUT", path=rf"orders/({order.id}|batch)$")
    stage.pay(order)
    stage.deliver()
    yield _shipped(stage, order)


def outage(stage: Stage) -> Iterator[str]:
    yield "The store is down for maintenance while a buyer pays 64.90 EUR. Then it comes back."
    order = stage.store.create_order("64.90")
    stage.store.maintenance(503)
    stage.pay(order)
    stage.deliver()
    stage.until(lambda: outages.current(stage.engine.ctx.ledger.read()))
    stage.store.heal()
    yield _shipped(stage, order)


def refund(stage: Stage) -> Iterator[str]:
    yield "You refund 15.00 of 75.00 EUR in Stripe's dashboard, and each webhook about it comes twice."
    order = stage.store.create_order("75.00")
    payment = stage.pay(order)
    stage.deliver()
    _shipped(stage, order)
    stage.stripe.refund(payment, 1500)
    for event in stage.stripe.take_events() * 2:
        stage.post(event)
    stage.until(lambda: order.refunds)
    yield _result(stage, order)


def too_little(stage: Stage) -> Iterator[str]:
    yield "A buyer pays 8.90 EUR for an order of 89.00 EUR."
    order = stage.store.create_order("89.00")
    stage.pay(order, "8.90")
    stage.deliver()
    yield _asks(stage, order, "on-hold")


def too_late(stage: Stage) -> Iterator[str]:
    yield "A payment of 42.00 EUR arrives after its order was cancelled."
    order = stage.store.create_order("42.00", status="cancelled")
    stage.pay(order)
    stage.deliver()
    yield _asks(stage, order, "cancelled")


STORIES: tuple[Story, ...] = (duplicates, no_webhook, lost_reply, outage, refund, too_little, too_late)
