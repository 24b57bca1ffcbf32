"""The real `woo-sidecar` command in a process of its own, against stand-ins that keep real time."""

import contextlib
import dataclasses
import json
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import requests
import tomli_w

from tests.shop import Shop as World

PATIENCE = 120  # only ends a test that would hang


def until(condition, what, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (found := condition()):
        assert time.monotonic() < deadline, f"still waiting for {what}"
        time.sleep(0.01)
    return found


class RealClock:
    """Real time, until a test sets `now`."""

    now = None

    def __call__(self):
        return self.now or time.time()


class Serve:
    def __init__(self, command, log_path, open_files=None):
        self.log_path, self.began = log_path, time.time()
        with log_path.open("ab") as log:
            self._start = log.tell()
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        if open_files:
            resource.prlimit(self.process.pid, resource.RLIMIT_NOFILE, (open_files, open_files))
        self.port = until(self._port, "serve to listen")
        self.url = f"http://127.0.0.1:{self.port}"

    def _port(self):
        assert self.process.poll() is None, self.output()
        return next((line["port"] for line in self.log() if line["event"] == "listening"), None)

    def output(self):
        return self.log_path.read_bytes()[self._start :].decode()

    def log(self):
        return [json.loads(line) for line in self.output().split("\n")[:-1] if line.startswith("{")]

    def errors(self):
        lines = self.output().splitlines()
        return [line for line in lines if not line.startswith("{") or json.loads(line)["level"] == "error"]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def terminate(self):
        self.process.send_signal(signal.SIGTERM)

    def exit_code(self):
        return self.process.wait(PATIENCE)


class Shop(World):
    def __init__(self, folder):
        super().__init__(folder)
        self.clock = self.store.clock = self.stripe.clock = RealClock()
        self.runtime = dataclasses.replace(self.runtime, clock=self.clock)
        self.settings |= {"listen": "127.0.0.1:0", "database": str(folder / "sidecar.db")}
        self.log_path, self.running = folder / "serve.log", None
        self.closing = self._stack

    @property
    def url(self):
        return self.running.url

    def command(self, *arguments):
        path = self.folder / "sidecar.toml"
        if not path.exists():
            path.write_text(tomli_w.dumps(self.settings))
        return [sys.executable, "-m", "sidecar", "--config", str(path), *arguments]

    def run(self, *arguments):
        return subprocess.run(self.command(*arguments), capture_output=True, text=True, timeout=PATIENCE)

    def serve(self, **options):
        self.running = Serve(self.command("serve"), self.log_path, **options)
        self.closing.callback(self.running.kill)
        return self.running

    def send(self, event, driver=None):
        """The answer's status, or None if there was none. Without a driver, the event is of the world's Stripe."""
        delivery = (driver or self.stripe).delivery(event)
        with contextlib.suppress(requests.RequestException):
            url = f"{self.url}/webhooks/{driver.name if driver else 'stripe'}"
            return requests.post(url, data=delivery.body, headers=delivery.headers, timeout=PATIENCE).status_code

    def verified(self, event):
        return verified(self.ctx.gateways["stripe"], self.stripe.delivery(event))

    def buy(self):
        """A pending order, and the event which says that it is paid for."""
        with self.stripe.lock:
            order, intent = self.paid_order()
            return order, self.stripe.last_event("payment_intent.succeeded", intent)

    def hold(self, stand_in, **scope):
        """Keeps requests waiting before their effect. Gives two events: one has arrived, and let them go."""
        arrived, release = threading.Event(), threading.Event()
        stand_in.before(lambda request: (arrived.set(), release.wait(PATIENCE)), **scope)
        self.closing.callback(release.set)
        return arrived, release

    def rows(self, sql, *parameters):
        with contextlib.closing(sqlite3.connect(f"file:{self.settings['database']}?mode=ro", uri=True)) as db:
            return db.execute(sql, parameters).fetchall()

    @contextlib.contextmanager
    def remains(self):
        """A copy of what a dead process left, so that the next start still has to recover the original."""
        database = Path(self.settings["database"])
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            for path in filter(Path.exists, (database, Path(f"{database}-wal"))):
                shutil.copy(path, folder)
            with contextlib.closing(sqlite3.connect(Path(folder, database.name))) as db:
                assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
                assert db.execute("PRAGMA foreign_key_check").fetchall() == []
                yield db

    def skip_ahead(self, seconds):
        """Carry on in this process, on a clock that need not be waited for."""
        self.clock.now = time.time()
        self.restart()
        self.settle()
        self.wait(seconds)


def verified(gateway, delivery):
    """As the receiver takes it."""
    return gateway, gateway.verify(delivery.body, {name.lower(): text for name, text in delivery.headers.items()})


def delivered(db):
    """How often each event was stored. Polling finds lost events again, so only deliveries count."""
    return Counter(dict(db.execute("SELECT id, deliveries FROM events WHERE deliveries > 0")))


def paid_once(order):
    return (order.status, order.completions, order.stock_taken, len(order.customer_emails)) == ("processing", 1, 1, 1)
