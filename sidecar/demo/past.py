"""Two ordinary weeks, lived through quickly by the real engine, so that the dashboard has a past."""

import random

from sidecar.demo.stage import Stage
from sidecar.engine.reconciler import Reconciler
from sidecar.gateways.movements import Period
from sidecar.ledger import shop
from sidecar.rules import times
from sidecar.statement import reader, view

DAY = 86400
# Each day's orders, and in how many of them the shop's plugin never heard of the payment.
DAYS = ((3, 0), (4, 1), (5, 0), (3, 0), (6, 2), (7, 1), (4, 0), (3, 0), (5, 1), (4, 0), (6, 0), (8, 3), (5, 1))
FIRST_ORDER = 1001


def live_through(stage: Stage) -> None:
    rng, store, plugin = random.Random(7), stage.store, stage.plugin
    stage.behind = len(DAYS) * DAY
    stage.engine.begin()
    for day, (orders, missed) in enumerate(DAYS):
        stage.behind = (len(DAYS) - day) * DAY
        for number in range(orders):
            order = store.create_order(
                f"{rng.randrange(18, 140)}.{rng.choice((0, 50, 90)):02}", id=None if store.orders else FIRST_ORDER
            )
            if number < missed:
                stage.stripe.pay(plugin.checkout(order.id))
            else:
                plugin.buy(order.id)
        if day % 5 == 4:  # an invoice on the same account, which is none of the shop's business
            stage.stripe.pay(stage.stripe.create_payment(rng.randrange(200, 900) * 100, "eur", {}))
        if day % 4 == 3:
            stage.stripe.pay_out()
        for event in stage.stripe.take_events():
            if event["type"] == "payment_intent.succeeded":
                stage.post(event)
        stage.engine.drain()
        stage.behind -= 5  # past the plugin's turn
        stage.engine.drain()
    stage.behind = 0
    Reconciler(stage.engine.ctx).scheduled()
    stage.engine.drain()


def statement_of(stage: Stage) -> view.Summary:
    """From the first of those days until today."""
    with reader.scratch(stage.engine.ctx.config, stage.engine.ctx.runtime) as ctx:
        zone, now = shop.zone(ctx.ledger.read()), ctx.now()
        first, last = (times.local(at, zone).date() for at in (now - len(DAYS) * DAY, now))
        with reader.read(ctx, Period(first, last, zone)) as found:
            return view.summary(found)
