import contextlib
import json
import time
import tomllib

import pytest
from click.testing import CliRunner

from sidecar import config
from sidecar.cli import main
from sidecar.engine.core import SERVICE, Engine
from sidecar.ops import health
from tests.gateways.paypal.conftest import from_cart, new_order, poll, record, stranded
from tests.shop import HOUR


class Owner:
    def __init__(self, shop):
        self.shop, self.path = shop, shop.folder / "sidecar.toml"
        self.public_url = f"{shop.store.url}/sidecar"  # any server of ours will do
        self.webhook_url = f"{self.public_url}/webhooks/paypal"

    def run(self, *arguments):
        result = CliRunner().invoke(main, ["--config", str(self.path), *arguments], catch_exceptions=False)
        assert self.shop.paypal.client_secret not in result.output
        return result

    def init(self, *more):
        paypal, store = self.shop.paypal, self.shop.store
        flags = {
            "store-url": store.url,
            "consumer-key": store.consumer_key,
            "consumer-secret": store.consumer_secret,
            "public-url": self.public_url,
            **{f"paypal-{name.replace('_', '-')}": str(text) for name, text in self.shop.settings["paypal"].items()},
            "paypal-api-base": paypal.url,
        }
        return self.run("init", "--no-input", *(f"--{name}={text}" for name, text in flags.items()), *more)

    def faults(self):
        findings = json.loads(self.run("doctor", "--json").stdout)["findings"]
        return [found["text"] for found in findings if found["level"] == "fault" and "PayPal" in str(found)]

    def webhook(self):
        return self.shop.paypal.webhooks[tomllib.loads(self.path.read_text())["paypal"]["webhook_id"]]


@pytest.fixture
def owner(unopened):
    unopened.clock.now = time.time()
    with unopened.paypal:
        owner = Owner(unopened)
        result = owner.init()
        assert result.exit_code == 0, result.output
        yield owner


def test_init_registers_one_webhook_however_often_it_runs(owner):
    owner.init()
    assert (list(owner.shop.paypal.webhooks.values()), owner.faults()) == ([owner.webhook()], [])
    assert owner.webhook()["url"] == owner.webhook_url


def test_doctor_notices_that_the_plugin_deleted_our_webhook_and_registers_it_again(owner):
    theirs = owner.shop.plugin.register()
    [fault] = owner.faults()
    assert "deletes all of the app's webhooks" in fault
    owner.run("doctor", "--register")
    assert (owner.faults(), set(owner.shop.paypal.webhooks)) == ([], {theirs, owner.webhook()["id"]})


def test_doctor_notices_that_the_service_still_has_the_old_webhook(owner):
    def start():
        with contextlib.closing(Engine(config.load(owner.path), owner=SERVICE)) as engine:
            engine.begin()

    def stale():
        return "webhook has changed since the service started" in owner.run("doctor", "--json").stdout

    start()
    owner.shop.plugin.register()
    assert not stale()
    owner.run("doctor", "--register")
    assert stale()
    start()
    assert not stale()


def test_a_webhook_that_lacks_events_is_mended(owner):
    owner.webhook()["event_types"].pop()
    assert "does not get CUSTOMER.DISPUTE.UPDATED" in owner.run("doctor", "--json").stdout
    owner.run("init", "webhooks", "--no-input")
    assert {"name": "CUSTOMER.DISPUTE.UPDATED"} in owner.webhook()["event_types"]


@pytest.mark.parametrize(("feature", "name"), [("disputes", "Disputes"), ("reporting", "Transaction search")])
def test_doctor_names_a_missing_feature(owner, feature, name):
    owner.shop.paypal.features.remove(feature)
    assert any(name in fault for fault in owner.faults())


@pytest.mark.parametrize(("older", "newer", "faults"), [("shop-", "shpo-", 1), ("old-", "shop-", 0)])
def test_doctor_compares_the_invoice_prefix_with_the_newest_sale(owner, older, newer, faults):
    shop = owner.shop
    owner.init("--paypal-invoice-prefix=shop-")
    for prefix in (older, newer):
        shop.plugin.invoice_prefix = prefix
        shop.plugin.buy(new_order(shop).id)
        shop.clock.now += 5
    order, checkout = from_cart(shop)  # which has no invoice number to compare
    record(shop, order, checkout)
    assert ["reads as another shop's" in fault for fault in owner.faults()] == [True] * faults


def test_a_running_sidecar_says_that_deliveries_stopped_and_still_pays(shop):
    shop.plugin.register()
    shop.wait(HOUR)
    order, _ = stranded(shop)
    poll(shop)
    checks = {check.name: check.ok for check in health.report(shop.ctx.config, shop.ctx.ledger.read(), shop.clock.now)}
    assert (order.status, checks["webhooks:paypal"]) == ("processing", False)
