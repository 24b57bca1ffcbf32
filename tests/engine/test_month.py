"""A generated month. Ordinary trade raises nothing, and every fault planted in it is found."""

import contextlib
import heapq
import itertools
import os
import random
import re
from decimal import Decimal

import pytest

from sidecar.demo.target import Target
from sidecar.engine.reconciler import Reconciler
from sidecar.ops import alerts
from tests.shop import DAY, HOUR, MINUTE, Shop

ORDERS, POLL = int(os.environ.get("WOO_TEST_MONTH_ORDERS", 150)), 30 * MINUTE


class Trade:
    """Each story yields the seconds until its next step."""

    def __init__(self, shop, rng):
        self.shop, self.store, self.stripe, self.plugin, self.rng = shop, shop.store, shop.stripe, shop.plugin, rng
        self.to_ship, self.expected = [], {}

    def new(self, **fields):
        return self.store.create_order(Decimal(self.rng.randrange(1500, 20000)) / 100, **fields)

    def bought(self, order=None):
        order = order or self.new()
        self.to_ship.append(order.id)
        return order, self.plugin.buy(order.id)

    def card(self):
        order, _ = self.bought()
        yield DAY
        self.store.set_status(order.id, "completed")

    def retries(self):
        order = self.new()
        for _ in range(self.rng.randint(1, 3)):
            self.stripe.decline(self.plugin.checkout(order.id))
            self.plugin.finish(order.id)
            yield MINUTE
        self.bought(order)

    def abandoned(self):
        order = self.new()
        self.stripe.decline(self.plugin.checkout(order.id))
        yield HOUR
        self.store.open(order.id).update_status("cancelled")

    def coupon_after_a_decline(self):
        first = self.new()
        self.stripe.decline(intent := self.plugin.checkout_session(first.id))
        yield 2 * MINUTE
        second = self.store.create_order(first.total - 2, meta=first.meta)
        self.stripe.get(intent)["amount"] -= 200
        self.stripe.pay(intent)
        self.plugin.finish(second.id)
        self.to_ship.append(second.id)

    def free(self):
        yield 0
        self.store.payment_complete(self.store.create_order("0.00").id)

    def line_added(self):
        order, _ = self.bought()
        yield self.rng.choice((2 * MINUTE, 5 * HOUR))
        self.store.edit(order.id, total=order.total + Decimal("9.95"))

    def item_removed(self):
        order, intent = self.bought()
        yield self.rng.choice((2 * MINUTE, 5 * HOUR))
        self.store.edit(order.id, total=order.total - 10)
        yield self.rng.choice((0, MINUTE, HOUR))
        self.stripe.refund(intent, 1000)

    def returned(self):
        order, _ = self.bought()
        yield 3 * DAY
        self.store.refund(order.id, self.rng.choice((order.total, 5)))

    def upsell(self):
        order, _ = self.bought()
        yield 20
        self.stripe.pay(self.stripe.create_payment(800, "eur", {"order_id": order.id, "site_url": self.store.site_url}))
        self.store.edit(order.id, total=order.total + 8)

    def sub_orders(self):
        parent = self.new()
        children = [self.store.create_order(total, parent_id=parent.id) for total in (parent.total - 7, 7)]
        _, intent = self.bought(parent)
        for child in children:
            self.store.open(child.id).update_status("processing")
        yield 2 * DAY
        if self.rng.random() < 0.3:
            self.stripe.refund(intent, 700)
            self.store.refund(children[1].id, "7.00", gateway=False)

    def offline(self):
        order, method = self.new(), self.rng.choice(("cod", "bacs", "cheque"))
        if self.rng.random() < 0.3:
            self.stripe.decline(self.plugin.checkout(order.id))
        self.store.edit(order.id, payment_method=method)
        yield 2 * DAY
        self.store.set_status(order.id, "completed")

    def another_shop(self):
        metadata = {"order_id": self.store.next_id - 1, "order_key": "wc_order_other", "site_url": "https://b.example"}
        self.stripe.pay(intent := self.stripe.create_payment(2000, "eur", self.rng.choice((metadata, {}))))
        yield from self.card()
        self.rng.choice((self.stripe.refund, self.stripe.open_dispute))(intent)

    # Faults. Each notes the case that it must end in, or the state that it must be brought to.

    def paid_twice(self):
        order, _ = self.bought()
        yield MINUTE
        self.stripe.pay(self.shop.payment(order))
        self.expected[order.id] = "paid_twice"

    def short(self):
        order = self.new()
        self.stripe.pay(self.plugin.checkout(order.id, amount=100))
        self.plugin.finish(order.id)
        self.expected[order.id] = "wrong_amount"
        yield 0

    def no_money(self):
        self.expected[self.new(status="processing").id] = "no_money"
        yield 0

    def unpaid_upsell(self):
        parent, _ = self.bought()
        yield MINUTE
        self.expected[self.store.create_order("8.00", status="processing", parent_id=parent.id).id] = "no_money"

    def refund_never_made(self):
        order, _ = self.bought()
        yield DAY
        self.store.refund(order.id, "5.00", gateway=False)
        self.expected[order.id] = "refund_unmatched"

    def disputed(self):
        order, intent = self.bought()
        yield DAY
        self.stripe.open_dispute(intent)
        self.expected[order.id] = "dispute"

    def paid_after_cancel(self):
        order = self.new()
        intent = self.plugin.checkout(order.id)
        self.store.set_status(order.id, "cancelled")
        yield HOUR
        self.stripe.pay(intent)
        self.expected[order.id] = "paid_after_cancel"

    def trashed(self):
        order, _ = self.bought()
        yield DAY
        self.store.trash(order.id)
        self.expected[order.id] = "paid_but_not_placed"

    def missed(self):
        self.stripe.pay(self.plugin.checkout((order := self.new()).id))
        self.to_ship.append(order.id)
        self.expected[order.id] = "pay"
        yield 0

    def refunded_at_the_gateway(self):
        order, intent = self.bought()
        yield DAY
        self.stripe.refund(intent, 500)
        self.expected[order.id] = "refund"


ORDINARY = {
    Trade.card: 50,
    **dict.fromkeys((Trade.retries, Trade.abandoned, Trade.offline, Trade.returned, Trade.another_shop), 6),
    **dict.fromkeys((Trade.line_added, Trade.item_removed, Trade.upsell, Trade.sub_orders), 4),
    **dict.fromkeys((Trade.coupon_after_a_decline, Trade.free), 2),
}
FAULTS = (
    *(Trade.paid_twice, Trade.short, Trade.no_money, Trade.unpaid_upsell, Trade.refund_never_made, Trade.disputed),
    *(Trade.paid_after_cancel, Trade.trashed, Trade.missed, Trade.refunded_at_the_gateway),
)


def play(shop, trade, hear):
    stories = [*trade.rng.choices(list(ORDINARY), list(ORDINARY.values()), k=ORDERS), *FAULTS * 3]
    start, serial = shop.clock.now, itertools.count()
    agenda = sorted((start + trade.rng.uniform(1, 25 * DAY), next(serial), story(trade)) for story in stories)
    while agenda:
        at, _, story = heapq.heappop(agenda)
        hear(at)
        shop.clock.now = max(shop.clock.now, at)
        if (seconds := next(story, None)) is not None:
            heapq.heappush(agenda, (shop.clock.now + seconds, next(serial), story))


@pytest.mark.parametrize("mode", ["webhooks", "polling", "audit"])
def test_a_month_raises_only_its_planted_faults(tmp_path, mode):
    with contextlib.closing(Shop(tmp_path, guard=True, sockets=False)) as shop:
        target, trade, polled_at = shop.host(Target(shop.clock)), Trade(shop, random.Random(mode)), shop.clock.now
        courier = target.settings(actions=["order.paid", "order.updated", "order.cancelled"])
        shop.settings |= {"targets": {"courier": courier}, "alerts": {"urls": ["json://127.0.0.1:9"]}}
        shop.settings["reconcile"] = {"every_seconds": 6 * HOUR if mode == "webhooks" else POLL}
        if mode != "webhooks":
            del shop.settings["stripe"]["webhook_secrets"]

        def hear(until):
            nonlocal polled_at
            if mode == "webhooks":
                shop.deliver()
            shop.wait(until - shop.clock.now)
            if until > polled_at + shop.ctx.config.reconcile.every_seconds:
                shop.reconcile()
                shop.engine.receiver.save_counts()
                alerts.watch(shop.ctx)
                polled_at = until

        if mode == "audit":
            play(shop, trade, lambda until: None)
            shop.clock.now += 2 * HOUR
            Reconciler(shop.restart().ctx).period(shop.clock.now - 30 * DAY, asked=True)
        else:
            shop.restart().reconcile()
            play(shop, trade, hear)
        for _ in range(3):
            hear(shop.clock.now + 7 * HOUR)

        ever = shop.rows("SELECT o.id, c.kind, c.text FROM cases c LEFT JOIN orders o ON o.ref = order_ref")
        writes = shop.rows("SELECT o.id, kind FROM actions JOIN orders o ON ref = order_ref WHERE channel = 'store'")
        # An order that the audit marks paid is older than the target, so its parcel is asked about.
        rescued = {order_id for order_id, what in trade.expected.items() if what == "pay" and mode == "audit"}
        others = [
            (case["id"], case["kind"], case["text"]) for case in ever if trade.expected.get(case["id"]) != case["kind"]
        ]
        assert sorted(case[:2] for case in others) == [(order_id, "parcel_in_doubt") for order_id in sorted(rescued)], (
            others
        )
        assert [write for write in writes if write["id"] not in trade.expected] == []
        assert {(row["id"], row["kind"]) for row in (*ever, *writes)} >= set(trade.expected.items())
        others = shop.rows("SELECT key, body FROM actions WHERE channel = 'alert' AND key NOT LIKE 'cases %'")
        assert [row["key"] for row in others if not row["key"].startswith("reminder ")] == []
        reminded = [int(number) for row in others for number in re.findall(r"Case \d+, order (\d+)", row["body"])]
        assert [trade.expected[number] for number in set(reminded)] == ["dispute"] * len(reminded)  # and each once
        if mode != "audit":
            parcels = [action.data["order_id"] for action in target.accepted if action.type == "order.paid"]
            assert sorted(parcels) == sorted(trade.to_ship)
