import contextlib
import shutil
import sqlite3
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import pytest
import requests

from tests.processes import PATIENCE, RealClock
from tests.shop import Shop


@pytest.fixture
def served(tmp_path):
    with contextlib.closing(Shop(tmp_path, clock=RealClock())) as served:
        served.settings["database"] = str(tmp_path / "sidecar.db")
        yield served


def send(shop, event, driver=None):
    """The answer's status, or None if there was none. Without a driver, the event is of the shop's Stripe."""
    delivery = (driver or shop.stripe).delivery(event)
    with contextlib.suppress(requests.RequestException):
        url = f"{shop.url}/webhooks/{driver.name if driver else 'stripe'}"
        return requests.post(url, data=delivery.body, headers=delivery.headers, timeout=PATIENCE).status_code


def buy(shop):
    """A pending order, and the event which says that it is paid for."""
    with shop.stripe.lock:
        order, intent = shop.paid_order()
        return order, shop.stripe.last_event("payment_intent.succeeded", intent)


def hold(shop, stand_in, **scope):
    """Keeps requests waiting before their effect. Gives two events: one has arrived, and let them go."""
    arrived, release = threading.Event(), threading.Event()
    stand_in.before(lambda request: (arrived.set(), release.wait(PATIENCE)), **scope)
    shop.closing.callback(release.set)
    return arrived, release


@contextlib.contextmanager
def remains(shop):
    """A copy of what a dead process left, so that the next start still has to recover the original."""
    database = Path(shop.settings["database"])
    with tempfile.TemporaryDirectory(dir=shop.folder) as folder:
        for path in filter(Path.exists, (database, Path(f"{database}-wal"))):
            shutil.copy(path, folder)
        with contextlib.closing(sqlite3.connect(Path(folder, database.name))) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert db.execute("PRAGMA foreign_key_check").fetchall() == []
            yield db


def skip_ahead(shop, seconds):
    """Carry on in this process, on a clock that need not be waited for."""
    shop.clock.now = time.time()
    shop.restart()
    shop.settle()
    shop.wait(seconds)


def verified(gateway, delivery):
    """As the receiver takes it."""
    return gateway, gateway.verify(delivery.body, {name.lower(): text for name, text in delivery.headers.items()})


def delivered(db):
    """How often each event was stored. Polling finds lost events again, so only deliveries count."""
    return Counter(dict(db.execute("SELECT id, deliveries FROM events WHERE deliveries > 0")))


def paid_once(order):
    return (order.status, order.completions, order.stock_taken, len(order.customer_emails)) == ("processing", 1, 1, 1)
