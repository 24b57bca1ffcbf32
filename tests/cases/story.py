"""A shop in which one example plays: what buyers and staff do there, and how things stand afterwards."""

import contextlib
from dataclasses import dataclass, field
from decimal import Decimal
from unittest import mock

from sidecar.demo.target import Target
from sidecar.demo.woo.render import SHIPPING
from sidecar.engine import attaching, combining, commands
from sidecar.ledger import orders, reports
from sidecar.views import cases as case_views
from sidecar.views import verdict
from tests.shop import DAY, HOUR, MINUTE, Shop


@dataclass(frozen=True)
class Order:
    """How an order stands."""

    status: str
    parcels: int  # all that the courier was ever asked to ship for it
    refunded: float = 0  # by the store's records
    emails: str = ""  # what the buyer was sent since the case opened, such as "on_hold processing"
    number: str = field(default="", compare=False, repr=False)
    packers_read: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True)
class Ending:
    held: Decimal  # by the gateways, after refunds and lost disputes, and before fees
    orders: tuple[Order, ...]
    case: case_views.Detail
    later_cases: tuple[case_views.Detail, ...]


class Story:
    """The sidecar polls, and the gateway's plugin gets every webhook unless the story says otherwise."""

    def __init__(self, folder, example):
        self.shop = shop = Shop(folder, stripe=False, guard=True, sockets=False)
        shop.store.url, shop.store.https = "https://shop.test", True  # signing requests for plain HTTP is slow
        shop.settings["store"]["url"] = shop.store.url
        self.store, self.courier = shop.store, shop.host(Target(shop.clock))
        self.drivers = {name: shop.add_driver(name, webhooks=example.webhooks) for name in example.gateways}
        self.driver = shop.drivers[0]
        self.gateway, self.plugin = self.driver.provider, self.driver.plugin
        if example.courier_takes:
            shop.settings["targets"] = {"courier": self.courier.settings(actions=list(example.courier_takes))}
        self.placed, self.payments, self._emailed, self.ending = [], [], {}, None
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(shop.close)
            example.before_the_sidecar(self)
            shop.restart()
            self.tick()
            example.story(self)
            self._open(example)
            on_failure.pop_all()

    def _open(self, example):
        self.wait(example.opens_after)
        assert self.shop.case_kinds() == sorted((example.kind.name, *example.beside)), f"Open: {self._open_cases()}"
        self.opened = self._detail(next(case.id for case in self.shop.cases() if case.kind == example.kind.name))
        self._known = self._case_ids()
        self.held_at_first, self.orders_at_first = self._held(), self._orders()
        self._emailed = {order.id: len(order.customer_emails) for order in self.store.orders.values()}

    def close(self):
        self.shop.close()

    # Time.

    def tick(self):
        self.shop.clock.now += MINUTE

    def wait(self, seconds=10 * MINUTE):
        self._tell_the_plugins()
        self.shop.reconcile()
        self.shop.wait(seconds)
        if seconds > HOUR:
            self.shop.reconcile()

    def _tell_the_plugins(self):
        for driver in self.drivers.values():
            driver.plugin_jobs()
            for event in driver.take_events():
                driver.plugin_hears(event)

    def plugin_misses_it(self):
        for driver in self.drivers.values():
            driver.take_events()

    # Buyers.

    @property
    def order(self):
        """The first."""
        return self.store.order(self.placed[0].id)

    @property
    def payment(self):
        """The first."""
        return self.payments[0][1]

    @property
    def last_payment(self):
        return self.payments[-1][1]

    def place(self, total="20.00", **fields):
        self.placed.append(self.store.create_order(total, **fields))
        return self.placed[-1]

    def pay(self, amount=None, *, order=None, gateway=None, returns=True, **how):
        """Through the shop's checkout. The plugin acts on it if the buyer `returns` to the shop."""
        order, driver = order or self.order, self.drivers.get(gateway, self.driver)
        self.tick()
        driver.pay(payment := driver.checkout(order, amount=amount, **how))
        self.payments.append((driver, payment))
        driver.buyer_returns(order, payment) if returns else self.plugin_misses_it()
        return payment

    def buy(self, total="20.00", **fields):
        """An ordinary sale, which the sidecar has seen and the courier has been sent."""
        payment = self.pay(order=self.place(total, **fields))
        self.wait()
        return payment

    def track(self, payment):
        """For a payment that the story makes at the gateway itself."""
        self.payments.append((self.driver, payment))
        return payment

    def pay_by_link(self, amount=20, **metadata):
        """A link from Stripe's dashboard, which knows no order."""
        self.tick()
        self.gateway.pay(payment := self.track(self.gateway.create_payment(amount * 100, "eur", metadata)))
        return payment

    # Staff.

    def refund_at_gateway(self, amount=20, payment=None):
        self.tick()
        driver, payment = next(made for made in self.payments if made[1] == (payment or self.payment))
        return driver.refund(payment, Decimal(amount))

    def refund_manually(self, amount=20, order=None):
        self.tick()
        self.store.refund((order or self.order).id, Decimal(amount), gateway=False)

    def refund_in_wp_admin(self, amount=20, order=None):
        self.tick()
        self.store.refund((order or self.order).id, Decimal(amount))

    def delete_last_record(self):
        self.tick()
        self.store.delete_refund(self.order.id, self.order.refunds[-1].id)

    def set_status(self, status, order=None, **who):
        self.tick()
        self.store.set_status((order or self.order).id, status, **who)

    def edit(self, order=None, **fields):
        self.tick()
        self.store.edit((order or self.order).id, **fields)

    def set_street(self, street):
        """The stand-in store gives all its orders one address."""
        self.shop.closing.enter_context(mock.patch.dict(SHIPPING, address_1=street))
        self.edit(meta={"_edited": street})

    def press(self, choice, on=None):
        """A button that the example's case shows, or that the open case of the kind `on` does."""
        self.tick()
        case_id = next(case.id for case in self.shop.cases() if case.kind == on) if on else self.opened.id
        [button] = [button for button in self._detail(case_id).buttons if button.choice.partition(":")[0] == choice]
        commands.act(self.shop.ctx, case_id, button.choice)
        self.shop.settle()

    def is_told(self, words):
        """The one open case now has these words in its advice."""
        found = [self._detail(case.id).advice for case in self.shop.cases()]
        assert [words in advice for advice in found] == [True], f"Open: {self._open_cases()}"

    def attach(self, payment, order=None):
        attaching.attach(self.shop.ctx, payment, f"id:{(order or self.order).id}")
        self.shop.settle()

    def detach(self, payment):
        attaching.detach(self.shop.ctx, payment)
        self.shop.settle()

    def combine(self):
        """All of the story's orders, by their numbers."""
        combining.combine(self.shop.ctx, [f"id:{order.id}" for order in self.placed])
        self.shop.settle()

    # The end.

    def ends(self, held, *expected, case="closed", then=()):
        """A day later. `then` names every case that opened on the way, and each must have been seen to."""
        self.wait(DAY + HOUR)
        self.shop.wait(HOUR)
        later = tuple(map(self._detail, sorted(self._case_ids() - self._known)))
        self.ending = end = Ending(self._held(), self._orders(), self._detail(self.opened.id), later)
        assert not self.shop.cases(), f"Still open: {self._open_cases()}"
        found = (end.held, end.orders, end.case.state, tuple(other.kind for other in later))
        assert found == (held, expected, case, then), f"It ended as {found}"
        to_be_packed = (order for order in end.orders if order.status == "processing" and order.parcels)
        assert all(order.packers_read != "Do not ship" for order in to_be_packed), "Packers are still warned"
        assert not any(driver.provider.money_requests for driver in self.drivers.values())

    def _open_cases(self):
        return [(case.kind, case.text, case.advice) for case in self.shop.cases()]

    def _case_ids(self):
        return {row["id"] for row in self.shop.rows("SELECT id FROM cases")}

    def _detail(self, case_id):
        db = self.shop.ctx.ledger.read()
        return case_views.detail(db, reports.case(db, case_id), self.shop.clock.now)

    def _held(self):
        truths = [driver.truth(payment) for driver, payment in self.payments]
        return sum((truth.captured - sum(truth.refunds) - truth.lost for truth in truths), Decimal(0))

    def _orders(self):
        return tuple(
            self._order(self.store.order(placed.id)) for placed in self.placed if placed.id in self.store.orders
        )

    def _order(self, order):
        db, new = self.shop.ctx.ledger.read(), order.customer_emails[self._emailed.get(order.id, 0) :]
        entries = orders.with_id(db, order.id)
        return Order(
            order.status,
            sum(kind in ("order.paid", "order.unverified") for kind in self.courier.got(order.id)),
            order.refunded,
            " ".join(email.removeprefix("customer_").removesuffix("_order") for email in new),
            order.number,
            verdict.LABELS[verdict.of_order(db, entries[0], self.shop.clock.now).name].text if entries else "",
        )
