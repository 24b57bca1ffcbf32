"""Signed webhooks: a flood from wrk, or a few from Python."""

import json
import math
import re
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import requests

from bench.process import Sidecar, cpu_seconds, megabytes
from bench.report import say
from bench.shop import Shop
from sidecar.demo.wire import Delivery, Json

CONNECTIONS = 16
SECONDS = 5
ROUNDS = 3
_EVENTS = 6_000 * SECONDS  # more than the sidecar can take, so that none is sent twice
_EVENTS_A_PAYMENT = 3
_SIGN_EVERY = 150  # seconds. Signatures are good for five minutes, and a round must end within them


class Result(NamedTuple):
    answered: int
    rate: float
    p99: float  # ms
    paid: int = 0
    memory: float = 0
    cpu: float = 0  # ms for each answer, in all of the server's threads


def summary(what: str, rounds: list[Result]) -> Result:
    """Prints and gives the medians."""
    median, rates = Result(*map(statistics.median, zip(*rounds, strict=True))), [result.rate for result in rounds]
    say(what, f"{median.rate:,.0f} a second ({min(rates):,.0f} to {max(rates):,.0f}), p99 {median.p99:.1f} ms")
    if median.cpu:
        say("    CPU time for each", f"{median.cpu:.2f} ms")
    return median


def wrk(url: str, script: str, *files: Path) -> Result:
    options = ["-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}", "--timeout=30", "-s", Path(__file__).with_name(script)]
    output = subprocess.check_output(["wrk", *options, url, *files], text=True)
    answered, errors, duration, p99 = map(float, output.splitlines()[-1].split())
    assert not errors, output
    return Result(int(answered), answered / duration * 1e6, p99 / 1000)


class Flood:
    """Distinct charge events, each about a payment that the stand-ins know and an order that is still to be paid."""

    def __init__(self, shop: Shop, folder: Path, padding: int = 0) -> None:
        self._stripe, self._files = shop.stripe, (folder / "body", folder / "deliveries")
        # Spread out, they can be read by list, so the workers run flat out and do not wait for Stripe's rate limit.
        charges = shop.over_a_month(_EVENTS // _EVENTS_A_PAYMENT, lambda: shop.sell()[1])
        self._store, self._unpaid = shop.store, shop.store.snapshot()
        self.sample = charges[0]
        names = self._ids(self.sample, 0)
        body = self._stripe.delivery(self.sample | {"id": names[0]}).body.decode()
        if padding:  # fields that the sidecar has no use for, as in a large invoice or Checkout Session
            lines = [{"description": "x" * 70, "amount": 100}] * (padding // 100)
            body = body.replace('"captured"', f'"lines": {json.dumps(lines)}, "captured"', 1)
        pattern = "|".join(names)
        self._places = [names.index(name) for name in re.findall(pattern, body)]
        self._body, self.size = re.sub(pattern, "~", body), len(body)
        self._events = [self._ids(charge, copy) for charge in charges for copy in range(_EVENTS_A_PAYMENT)]
        self._signed_at = -math.inf

    @staticmethod
    def _ids(event: Json, copy: int) -> tuple[str, ...]:
        charge = event["data"]["object"]
        return f"evt_{copy}{event['id'][4:]}", charge["id"], charge["payment_intent"], str(charge["created"])

    def _sign_if_due(self) -> None:
        if time.monotonic() - self._signed_at < _SIGN_EVERY:
            return
        self._signed_at = time.monotonic()
        form = self._body.replace("%", "%%").replace("~", "%s")
        self._files[0].write_text(self._body)
        with self._files[1].open("w") as file:
            for names in self._events:
                ids = tuple(names[place] for place in self._places)
                signed = self._stripe.sign((form % ids).encode())
                print(signed.headers["Stripe-Signature"], *ids, file=file)

    def at(self, url: str, pid: int | None = None) -> Result:
        before = cpu_seconds(pid) if pid else 0
        result = wrk(url, "deliver.lua", *self._files)
        return result._replace(cpu=1000 * (cpu_seconds(pid) - before) / result.answered) if pid else result

    def at_copy_of(self, installed: Sidecar, write_seconds: float = 0) -> Result:
        """Each round starts from the same database and the same unpaid orders."""
        self._store.restore(self._unpaid)
        self._store.write_seconds = write_seconds
        self._sign_if_due()
        sidecar = installed.copy("flooded")
        sidecar.forget_cut_off()
        with sidecar.serving():
            last, paid = sidecar.value("SELECT coalesce(max(seq), 0) FROM events"), sidecar.paid()
            result = self.at(sidecar.webhook, sidecar.pid)._replace(paid=sidecar.paid() - paid)
            result = result._replace(memory=megabytes(sidecar.pid, "VmHWM"))
        stored = sidecar.value("SELECT count(*) FROM events WHERE seq > ? AND deliveries = 1", last)
        # wrk leaves without waiting for its last answers.
        assert 0 <= stored - result.answered <= CONNECTIONS, f"{result.answered} acknowledged, {stored} stored once"
        return result


def deliver(shop: Shop, sidecar: Sidecar, events: list[Json]) -> None:
    post(sidecar.webhook, [shop.stripe.delivery(event) for event in events])


def post(url: str, deliveries: list[Delivery]) -> None:
    def post_each(share: list[Delivery]) -> None:
        with requests.Session() as session:
            session.trust_env = False
            for delivery in share:
                session.post(url, delivery.body, headers=delivery.headers).raise_for_status()

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        list(pool.map(post_each, (deliveries[start::CONNECTIONS] for start in range(CONNECTIONS))))
