"""A shop, its Stripe account and a sidecar, over real HTTP and a real database, on a clock that tests move."""

import contextlib
import random
import threading

import requests

from sidecar import config
from sidecar.demo.stripe import Stripe, StripePlugin, minor_units
from sidecar.demo.woo import Store
from sidecar.engine import commands
from sidecar.engine.core import SERVICE, Engine
from sidecar.engine.reconciler import Reconciler
from sidecar.engine.service import Service
from sidecar.ledger import cases
from sidecar.runtime import Runtime
from sidecar.web import server

MINUTE, HOUR, DAY = 60, 3600, 86400


class Killed(BaseException):
    """Stands for the death of the process, so no handler catches it."""


class Clock:
    def __init__(self, now=1_800_000_000.0):
        self.now = now

    def __call__(self):
        return self.now


class Shop:
    """No worker thread runs: `settle` and `wait` do the work, so tests never sleep."""

    def __init__(self, folder, *, live=False):
        self.folder, self.clock = folder, Clock()
        self.store, self.stripe = Store(self.clock), Stripe(self.clock, live=live)
        self._stack = contextlib.ExitStack()
        self._stack.enter_context(self.store)
        self._stack.enter_context(self.stripe)
        self._plugin = self.engine = self._http = None
        self.session = self._stack.enter_context(requests.Session())
        self.runtime = Runtime(clock=self.clock, sleep=lambda seconds: None, rng=random.Random(1))
        # Change these, then `restart()`.
        self.settings = {
            "store": {
                "url": self.store.url,
                "consumer_key": self.store.consumer_key,
                "consumer_secret": self.store.consumer_secret,
            },
            "stripe": {
                "api_key": self.stripe.api_key,
                "webhook_secrets": [self.stripe.webhook_secret],
                "api_base": self.stripe.url,
            },
        }

    @property
    def plugin(self):
        """The official Stripe plugin, installed on first use."""
        self._plugin = self._plugin or StripePlugin(self.store, self.stripe)
        return self._plugin

    @property
    def ctx(self):
        return self.engine.ctx

    def restart(self):
        self.stop()
        self.engine = Engine(config.parse(self.settings, self.folder), self.runtime, owner=SERVICE)
        self.engine.begin()
        self.service = Service(self.engine)
        return self

    @property
    def url(self):
        """The sidecar's address. Its server starts on first use."""
        if not self._http:
            listener, http = server.listen(("127.0.0.1", 0)), server.for_service(self.service)
            thread = threading.Thread(target=http.run, args=([listener],), daemon=True)
            thread.start()
            self._http = (http, f"http://127.0.0.1:{listener.getsockname()[1]}")
        return self._http[1]

    def stop(self):
        if self._http:
            self._http[0].should_exit, self._http = True, None
        if self.engine:
            self.engine.close()
            self.engine = None

    def close(self):
        self.stop()
        self._stack.close()

    def payment(self, order, amount=None, currency=None, **metadata):
        """An unpaid intent for the order, as a shop without a plugin makes it."""
        currency = currency or order.currency
        minor = minor_units(order.total, currency) if amount is None else amount
        metadata = {"order_id": order.id, "order_key": order.key, **metadata}
        return self.stripe.create_payment(minor, currency.lower(), metadata)

    def post(self, delivery, gateway="stripe"):
        return self.session.post(f"{self.url}/webhooks/{gateway}", data=delivery.body, headers=delivery.headers)

    def deliver(self, *events):
        """Deliver these events, or all that are new, and do the work."""
        for event in events or self.stripe.take_events():
            assert self.post(self.stripe.delivery(event)).status_code == 200
        self.settle()

    def settle(self):
        self.engine.drain()

    def reconcile(self):
        run = Reconciler(self.ctx).scheduled()
        self.settle()
        return run

    def wait(self, seconds):
        """Let time pass, doing each piece of work when it falls due. Nothing is reconciled."""
        end = self.clock.now + seconds
        while self.clock.now < end:
            times = [self.engine.next_due(), *map(self.engine.sender.next_due, self.ctx.config.targets), end]
            self.clock.now = max(self.clock.now + 0.01, min(at for at in times if at is not None))
            self.settle()

    def cases(self):
        return cases.all_open(self.ctx.ledger.read())

    def case_kinds(self):
        return sorted(case.kind for case in self.cases())

    def choose(self, choice, note=""):
        """Act on the one open case."""
        [case] = self.cases()
        commands.act(self.ctx, case.id, choice, note)
        self.settle()

    def rows(self, sql, *parameters):
        return list(self.ctx.ledger.read().query(sql, parameters))

    def paid_order(self, total="20.00", currency="EUR", **fields):
        """A pending order whose payment has just succeeded, and that payment's id."""
        order = self.store.create_order(total, currency, **fields)
        intent = self.payment(order)
        self.stripe.pay(intent)
        return order, intent

    def writes(self):
        """Requests that could change an order. Notes, and the probe of order 0, do not count."""
        return self.store.requests("POST|PUT", r"orders/(batch|[1-9]\d*(/refunds)?)$")

    def outages(self):
        return {row["service"]: row["cause"] for row in self.rows("SELECT * FROM outages")}
