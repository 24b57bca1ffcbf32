"""`attach` asks a person at a terminal, and no program."""

import json
import time

import pytest
from click.testing import CliRunner

from sidecar.cli import attach, main


@pytest.fixture
def shop(unstarted):
    unstarted.clock.now = time.time()  # the commands read the machine's clock
    return unstarted.restart()


@pytest.mark.parametrize(
    ("terminal", "options", "typed", "asks", "attaches"),
    [
        (True, [], "y\n", True, True),
        (True, [], "\n", True, False),
        (True, ["--yes"], "", False, True),
        (True, ["--dry-run"], "", False, False),
        (False, [], "", False, True),
    ],
)
def test_it_shows_the_order_first(shop, monkeypatch, terminal, options, typed, asks, attaches):
    monkeypatch.setattr(attach, "has_terminal", lambda: terminal)
    order, ran = run(shop, options, typed)
    assert f"Order {order.number} of 20.00 EUR" in ran.output
    assert ("will mark the order paid" in ran.output, "Attach it?" in ran.output) == (True, asks)
    assert (order.status == "processing", ran.exit_code) == (attaches, int(asks and not attaches))


def test_with_json_it_prints_only_that(shop, monkeypatch):
    monkeypatch.setattr(attach, "has_terminal", lambda: True)
    order, ran = run(shop, ["--json"], "")
    assert (json.loads(ran.stdout)["ok"], order.status) == (True, "processing")


def run(shop, options, typed):
    order = shop.store.create_order()
    shop.stripe.pay(payment := shop.stripe.create_payment(2000, "eur", {}))
    shop.deliver()
    arguments = ["--config", str(shop.config_file()), "attach", payment, order.number, *options]
    ran = CliRunner().invoke(main, arguments, input=typed, catch_exceptions=False)
    shop.clock.now = max(shop.clock.now, time.time())
    shop.settle()
    return order, ran
