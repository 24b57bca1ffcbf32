import contextlib
import json

import pytest
import requests
import structlog
import tomli_w
from click.testing import CliRunner
from werkzeug.security import generate_password_hash

from sidecar import logs
from sidecar.cli import main
from sidecar.shops import router
from sidecar.shops.supervisor import Supervisor
from sidecar.web.server import Listener, Server
from tests.processes import RealClock, until
from tests.shop import Shop

OVERVIEW_PASSWORD = "for all the shops"


def quick_hash(password):
    return {"password_hash": generate_password_hash(password, "pbkdf2:sha256:1")}


class Agency:
    """A folder of shops, served by real threads. The test says when the folder is looked at."""

    def __init__(self, folder, closing, capsys):
        self.folder, self.closing, self._capsys = folder, closing, capsys
        self.supervisor, self._logged = None, ""
        self.write_overview()

    def write_overview(self, **settings):
        (self.folder / "shops.toml").write_text(tomli_w.dumps({"dashboard": quick_hash(OVERVIEW_PASSWORD)} | settings))

    def add(self, name):
        (self.folder / name).mkdir()
        shop = self.closing.enter_context(contextlib.closing(Shop(self.folder / name, clock=RealClock(), guard=True)))
        shop.name = name
        shop.settings["dashboard"] = quick_hash(f"only for {name}")
        self.write(shop)
        return shop

    def write(self, shop):
        (shop.folder / "sidecar.toml").write_text(tomli_w.dumps(shop.settings))

    def serve(self):
        logs.configure()
        self.closing.callback(structlog.reset_defaults)
        self.supervisor, listener = Supervisor(self.folder), Listener(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.port}"
        self.closing.callback(self._stop, Server(router.Router(self.supervisor), listener, router.THREADS))
        self.look()

    def _stop(self, server):
        server.stop()
        for shop in self.supervisor.running():
            shop.stop()
        self.supervisor.schedule.close()

    def look(self):
        """Twice, as a change needs, and then until it is applied."""
        for _ in range(2):
            self.supervisor.look()
        until(lambda: not any(tenant.is_changing for tenant in self.supervisor.tenants.values()), "the shops to load")

    def running(self, shop):
        return self.supervisor.tenants[shop.name].running

    def reconciled(self, *shops):
        sql = "SELECT 1 FROM state WHERE key = 'reconciled_at'"
        until(lambda: all(shop.rows(sql) for shop in shops), "the first reconciliations")

    def post(self, shop, event):
        delivery = shop.stripe.delivery(event)
        return requests.post(f"{self.url}/{shop.name}/webhooks/stripe", delivery.body, headers=delivery.headers)

    def deliver(self, shop):
        assert {self.post(shop, event).status_code for event in shop.stripe.take_events()} == {200}

    def pays_an_order(self, shop):
        order, _ = shop.paid_order()
        self.deliver(shop)
        until(lambda: order.status == "processing", f"{shop.name} to pay its order")
        return order.completions == 1

    def browser(self, path="", password=OVERVIEW_PASSWORD):
        session = self.closing.enter_context(requests.Session())
        assert session.post(f"{self.url}{path}/login", {"password": password}).status_code == 200
        return session

    def health(self):
        return requests.get(f"{self.url}/healthz").json()

    def run(self, *arguments):
        return CliRunner().invoke(main, [*arguments, "--shops", str(self.folder)], catch_exceptions=False)

    def log(self):
        self._logged += self._capsys.readouterr().err
        return [json.loads(line) for line in self._logged.splitlines() if line.startswith("{")]


@pytest.fixture
def agency(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("sidecar.engine.schedule.SECONDS_APART", 0.01)
    (tmp_path / "shops").mkdir()
    with contextlib.ExitStack() as closing:
        yield Agency(tmp_path / "shops", closing, capsys)


@pytest.fixture
def two(agency):
    """Two shops that are being served."""
    shops = agency.add("bakery"), agency.add("bikes")
    agency.serve()
    agency.reconciled(*shops)
    return shops
