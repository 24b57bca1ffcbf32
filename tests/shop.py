"""A shop, its gateways and a sidecar, over real HTTP and a real database, on a clock that tests move."""

import contextlib
import random
import sqlite3
import subprocess
import sys

import requests
import tomli_w

from sidecar import config
from sidecar.demo.woo import Store
from sidecar.engine import commands
from sidecar.engine.core import SERVICE, Engine
from sidecar.engine.reconciler import Reconciler
from sidecar.engine.service import Service
from sidecar.http_session import bounded_session
from sidecar.ledger import cases, reports
from sidecar.runtime import Runtime
from sidecar.web.app import create_app
from sidecar.web.server import Listener, Server
from tests import drivers
from tests.processes import PATIENCE, Serve
from tests.standins.stripe import Stripe, StripePlugin, minor_units

MINUTE, HOUR, DAY = 60, 3600, 86400


class Killed(BaseException):
    """Stands for the death of the process, so no handler catches it."""


class Clock:
    def __init__(self, now=1_800_000_000.0):
        self.now = now

    def __call__(self):
        return self.now


class Shop:
    """After `restart` no worker thread runs: `settle` and `wait` do the work, so tests never sleep.

    `serve` runs the real command instead, in a process of its own, and needs a RealClock.
    With `sockets=False` the stand-ins answer in the caller's thread, so what they raise reaches the engine.
    `store` is the [store] section of a real shop, to use in place of the stand-in.
    """

    def __init__(self, folder, *, stripe=True, live=False, guard=False, clock=None, sockets=True, store=None):
        self.folder, self.clock, self.closing = folder, clock or Clock(), contextlib.ExitStack()
        self._sockets, self._in_process, self.drivers = sockets, [], []
        self._plugin = self.engine = self._http = self.running = None
        self.log_path = folder / "serve.log"
        self.session = self.closing.enter_context(requests.Session())
        self.session.trust_env = False
        self.runtime = Runtime(
            self.clock, lambda seconds: None, self._sidecar_session, random.Random(1), monotonic=self.clock
        )
        if not store:
            self.store = self.host(Store(self.clock, guard=guard))
            store = {name: getattr(self.store, name) for name in ("url", "consumer_key", "consumer_secret")}
        self.settings = {"store": store}  # change these, then `restart()`
        if stripe:
            self.add_stripe(Stripe(self.clock, live=live))

    def host(self, stand_in, *, socket=True):
        """Lets the sidecar reach a stand-in until the shop closes."""
        if socket and self._sockets:
            return self.closing.enter_context(stand_in)
        self._in_process.append(stand_in)
        return stand_in

    def _sidecar_session(self):
        session = bounded_session()
        session.trust_env = False  # looking for proxies costs a fifth of the suite's time
        for stand_in in self._in_process:
            stand_in.mount(session)
        return session

    def add_gateway(self, name, provider, section, plugin=None):
        """The provider's stand-in becomes `shop.NAME`."""
        setattr(self, name, provider)
        self.settings[name], self._plugin = section, plugin or self._plugin

    def add_stripe(self, stripe):
        self.host(stripe)
        section = {"api_key": stripe.api_key, "webhook_secrets": [stripe.webhook_secret], "api_base": stripe.url}
        self.add_gateway("stripe", stripe, section)

    def add_driver(self, name, *, webhooks=True):
        """Any gateway with its plugin, in the words that fit them all."""
        driver = drivers.driver(name)(self.store, self.clock)
        self.add_gateway(name, self.host(driver.provider), driver.settings(webhooks))
        self.drivers.append(driver)
        return driver

    @property
    def plugin(self):
        """The plugin that `add_gateway` was given, or else Stripe's, installed on first use."""
        self._plugin = self._plugin or StripePlugin(self.store, self.stripe)
        return self._plugin

    @property
    def ctx(self):
        return self.engine.ctx

    def restart(self):
        self.stop()
        self.engine = Engine(config.parse(self.settings, self.folder), self.runtime, owner=SERVICE)
        self.engine.begin()
        self.engine.get_ready(self.ctx.gateways)
        self.service = Service(self.engine)
        return self

    @property
    def url(self):
        """The sidecar's address. Its server starts on first use."""
        if self.running:
            return self.running.url
        if not self._http:
            listener = Listener(("127.0.0.1", 0))
            self._http = (Server(create_app(self.service), listener), f"http://127.0.0.1:{listener.port}")
        return self._http[1]

    def crash(self):
        """Stop without marking a clean stop."""
        self._close_engine()

    def stop(self):
        if self.engine:
            with contextlib.suppress(sqlite3.DatabaseError, Killed):
                self.engine.end()
        self._close_engine()

    def _close_engine(self):
        if self._http:
            self._http[0].stop()
            self._http = None
        if self.engine:
            self.engine.close()
            self.engine = None

    def close(self):
        self.stop()
        self.closing.close()

    def command(self, *arguments):
        return [sys.executable, "-m", "sidecar", "--config", str(self.config_file()), *arguments]

    def config_file(self):
        """Written on first use."""
        path = self.folder / "sidecar.toml"
        if not path.exists():
            path.write_text(tomli_w.dumps({"listen": "127.0.0.1:0"} | self.settings))
        return path

    def run(self, *arguments):
        return subprocess.run(self.command(*arguments), capture_output=True, text=True, timeout=PATIENCE)

    def serve(self, **options):
        self.running = Serve(self.command("serve"), self.log_path, **options)
        self.closing.callback(self.running.kill)
        return self.running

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
            times = [self.engine.next_due(), end]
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
        if self.engine:
            return list(self.ctx.ledger.read().query(sql, parameters))
        with reports.existing(config.parse(self.settings, self.folder).database) as db:
            return list(db.query(sql, parameters))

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
