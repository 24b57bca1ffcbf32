import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from click.testing import CliRunner

from sidecar.cli import main
from tests.shop import HOUR

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.fixture
def shop(unstarted, monkeypatch):
    """In Berlin, on 1 October 2026. The sidecar has never run, and its key to the store can only read."""
    monkeypatch.setattr("sidecar.statement.reader.Runtime", lambda: unstarted.runtime)
    unstarted.store.time_zone = "Europe/Berlin"
    unstarted.store.make_read_only()
    go_to(unstarted, "2026-10-01 12:00")
    return unstarted


def go_to(shop, moment):
    shop.clock.now = datetime.fromisoformat(moment).replace(tzinfo=BERLIN).timestamp()


def run(shop, *arguments):
    (shop.folder / "sidecar.toml").unlink(missing_ok=True)
    command = ["--config", str(shop.config_file()), "statement", *arguments]
    return CliRunner().invoke(main, command, catch_exceptions=False)


def read(shop, *arguments, exit_code=0):
    result = run(shop, *arguments, "--json")
    assert result.exit_code == exit_code, result.output
    return json.loads(result.stdout)


def sell(shop, driver, total="20.00", way="card", currency="EUR"):
    order = shop.store.create_order(total, currency)
    payment = driver.checkout(order, way=way)
    driver.pay(payment)
    driver.buyer_returns(order, payment)
    shop.clock.now += HOUR
    return order, payment


def october(shop, exit_code=0):
    """Read in the middle of November."""
    go_to(shop, "2026-11-20 12:00")
    return read(shop, exit_code=exit_code)


def columns(items, *names):
    return [tuple(item[name] for name in names) for item in items]
