import json
import time
import tomllib
from email.utils import formatdate

import pytest
import requests
import tomli_w
from click.testing import CliRunner

from sidecar.cli import main
from sidecar.demo.standin import StandIn
from sidecar.demo.wire import Reply
from sidecar.demo.woo import Store
from sidecar.runtime import Runtime

SHOP = "https://shop.test"
PLUGIN_KEY = "sk_live_theShopsOwnSecretKey"


class Mailbox(StandIn):
    def respond(self, request):
        return Reply.of({})


class Owner:
    """Someone at a terminal, with a shop on https that is reached without a socket."""

    def __init__(self, shop, mailbox):
        self.shop, self.stripe, self.mailbox = shop, shop.stripe, mailbox
        self.path, self.settings = shop.folder / "sidecar.toml", shop.settings
        self.store = shop.store = self.host(Store(shop.clock, SHOP, guard=True))
        self.mounts = {SHOP: self.store.adapter()}
        self.settings["store"]["url"] = SHOP
        self.alert_url = mailbox.url.replace("http", "json") + "/secretToken"
        self.public_url = f"{mailbox.url}/sidecar"
        self.plugin_mode, self.clock_error = "test", 0
        shop.runtime = Runtime(shop.clock, lambda seconds: None, self.session, shop.runtime.rng)

    def host(self, store):
        def around(request, step):
            if "payment_gateways/stripe" in request.path:
                values = {"testmode": "yes" if self.plugin_mode == "test" else "no", "secret_key": PLUGIN_KEY}
                return Reply.of({"enabled": True, "settings": {name: {"value": v} for name, v in values.items()}})
            reply = step(request)
            reply.headers["Date"] = formatdate(self.shop.clock.now - self.clock_error, usegmt=True)
            return reply

        store.intercept(around, times=None)
        return store

    def another_store(self, url):
        store = self.host(Store(self.shop.clock, url))
        self.mounts[url] = store.adapter()
        return store

    def session(self):
        session = requests.Session()
        for url, adapter in self.mounts.items():
            session.mount(url, adapter)
        return session

    def write(self):
        self.path.write_text(tomli_w.dumps(self.settings))
        self.path.chmod(0o600)

    @property
    def saved(self):
        return tomllib.loads(self.path.read_text())

    def run(self, *arguments, types=()):
        typed = "".join(f"{line}\n" for line in types)
        result = CliRunner().invoke(main, ["--config", str(self.path), *arguments], typed, catch_exceptions=False)
        result.said = " ".join(result.output.split())
        assert PLUGIN_KEY not in result.output
        if not types:  # the runner echoes what is typed
            secrets = (self.store.consumer_secret, self.stripe.api_key, self.stripe.webhook_secret, "secretToken")
            assert [secret for secret in secrets if secret in result.output] == []
        return result

    def init(self, *more):
        """As a script would."""
        store = self.settings["store"]
        return self.run(
            *("init", "--no-input", "--store-url", store["url"], "--consumer-key", store["consumer_key"]),
            *("--consumer-secret", store["consumer_secret"], "--stripe-api-base", self.stripe.url),
            *("--stripe-api-key", self.settings["stripe"]["api_key"], "--public-url", self.public_url, *more),
        )

    def doctor(self, level="fault"):
        """The cause and cure of each finding at this level."""
        self.write()
        result = self.run("doctor", "--json")
        report = json.loads(result.stdout)
        assert result.exit_code == (0 if report["ok"] else 1)
        assert all(found["cure"] for found in report["findings"] if found["level"] != "ok")
        assert (self.shop.writes(), self.stripe.requests("POST|DELETE")) == ([], [])
        return [f"{found['text']} {found['cure']}".strip() for found in report["findings"] if found["level"] == level]


@pytest.fixture
def owner(unstarted, monkeypatch):
    unstarted.clock.now = time.time()
    with Mailbox() as mailbox:
        owner = Owner(unstarted, mailbox)
        for module in ("cli.init", "cli.doctor", "engine.core"):
            monkeypatch.setattr(f"sidecar.{module}.Runtime", lambda: unstarted.runtime)
        yield owner
