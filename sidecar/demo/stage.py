"""The real service between a stand-in shop, a stand-in Stripe and a stand-in courier, all on loopback."""

import contextlib
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import requests

from sidecar import config
from sidecar.demo.stripe import Gateway, Stripe, minor_units
from sidecar.demo.target import Target
from sidecar.demo.wire import Json
from sidecar.demo.woo import Store
from sidecar.demo.woo.order import Order
from sidecar.engine.core import SERVICE, Engine
from sidecar.engine.service import Service
from sidecar.ledger import cases, orders
from sidecar.passwords import hash_password
from sidecar.runtime import Runtime
from sidecar.web.app import create_app
from sidecar.web.server import Listener, Server

PASSWORD = "demo"
_PATIENCE = 60


class Stalled(Exception):
    """A story did not come to its end."""


def _session() -> requests.Session:
    session = requests.Session()
    session.trust_env = False  # a proxy cannot reach this machine's loopback
    return session


class Stage:
    def __init__(self, stack: contextlib.ExitStack, port: int) -> None:
        """All that it starts and stores ends with the stack."""
        self.behind = 0.0  # how far in the past everyone's clock is
        self._stack, self._listener = stack, stack.enter_context(Listener(("127.0.0.1", port)))
        self.url = f"http://127.0.0.1:{self._listener.port}"
        self.store = stack.enter_context(Store(self.now, guard=True))
        self.stripe = stack.enter_context(Stripe(self.now))
        self.courier = stack.enter_context(Target(self.now))
        self.plugin = Gateway(self.store, self.stripe)
        store, stripe = self.store, self.stripe
        keys = {"consumer_key": store.consumer_key, "consumer_secret": store.consumer_secret}
        # A real shop waits five minutes for its plugin, and reconciles every ten.
        settings = {
            "store": {"url": store.url, "grace_seconds": 1, **keys},
            "stripe": {"api_key": stripe.api_key, "webhook_secrets": [stripe.webhook_secret], "api_base": stripe.url},
            "reconcile": {"every_seconds": 2},
            "targets": {"courier": self.courier.settings()},
            "dashboard": {"password_hash": hash_password(PASSWORD)},
        }
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="woo-sidecar-demo-")))
        runtime = Runtime(
            clock=self.now,
            monotonic=self.now,
            session=_session,
            sleep=lambda seconds: time.sleep(0 if self.behind else seconds),
        )
        self.engine = Engine(config.parse(settings, folder), runtime, owner=SERVICE)
        stack.callback(self.engine.close)
        self._service = Service(self.engine)

    def now(self) -> float:
        return time.time() - self.behind

    def listen(self) -> None:
        self._stack.callback(Server(create_app(self._service), self._listener).stop)

    def start_workers(self) -> None:
        self._service.start()
        self._stack.callback(self._service.stop)

    def pay(self, order: Order, amount: str | None = None) -> str:
        """As in a shop with no gateway plugin, where the payment names its order and nothing else marks it paid."""
        minor = minor_units(amount or order.total, order.currency)
        payment = self.stripe.create_payment(
            minor, order.currency.lower(), {"order_id": order.id, "order_key": order.key}
        )
        self.stripe.pay(payment)
        return payment

    def post(self, event: Json) -> None:
        delivery = self.stripe.delivery(event)
        with _session() as session:
            answer = session.post(f"{self.url}/webhooks/stripe", delivery.body, headers=delivery.headers, timeout=30)
        answer.raise_for_status()

    def deliver(self) -> None:
        for event in self.stripe.take_events():
            self.post(event)

    def cases_of(self, order: Order) -> list[cases.Case]:
        db = self.engine.ctx.ledger.read()
        refs = {entry.ref for entry in orders.with_id(db, order.id)}
        return [case for case in cases.all_open(db) if case.order_ref in refs]

    def until(self, happened: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not happened():
            if time.monotonic() > deadline:
                raise Stalled
            time.sleep(0.02)
