"""Secrets and customer details go into every input, and come out of nothing."""

import base64
import html
import json
import logging
import re
import socket
import time
import traceback
from datetime import UTC, date, datetime
from decimal import Decimal
from urllib.parse import quote, urljoin

import pytest
import requests
import structlog
import tomli_w
from click.testing import CliRunner
from pydantic import SecretStr

from sidecar import cli, logs
from sidecar.demo import buyer
from sidecar.demo.standin import StandIn
from sidecar.demo.target import Target
from sidecar.demo.wire import Reply
from sidecar.ops import alerts, upkeep
from sidecar.passwords import hash_password
from sidecar.views import weekly
from tests import drivers
from tests.shop import HOUR, MINUTE

PASSWORD, TOKEN = "planted dashboard password", "plantedToken4f9a2c"
PASSWORD_HASH = hash_password(PASSWORD)
DETAILS = " ".join(buyer.PERSONAL_DETAILS)
MISTYPED = ("{}", '"{}', '"{} x"', '{{ key = "{}" }}')


def forms(text):
    return {text, quote(text, safe=""), html.escape(text), base64.b64encode(text.encode()).decode().rstrip("=")}


def find(planted, outputs):
    """Each leak, with what surrounds it."""
    leaks = {}
    for name, output in outputs.items():
        text = output.decode("latin-1") if isinstance(output, bytes) else output
        lower = text.lower()
        for secret in planted:
            for form in forms(secret):
                if (at := lower.find(form.lower())) >= 0:
                    leaks[f"{secret} in {name}"] = text[max(0, at - 80) : at + 80]
    return leaks


class Listener(StandIn):
    """Takes alerts and heartbeats."""

    def respond(self, request):
        return Reply.of({})


class Planted:
    """Plants secrets in a shop's settings, and keeps every output."""

    def __init__(self, shop, capsys):
        self.shop, self.capsys, self.outputs = shop, capsys, {"the log": ""}
        shop.clock.now = time.time()  # commands read the machine's clock
        shop.store.guard = True  # a target needs the plugin
        self.target = shop.host(Target(shop.clock))
        self.phone = shop.host(Listener(shop.clock))
        actions = ["order.paid", "order.unverified", "refund.recorded"]
        courier = self.target.settings(headers={"X-Api-Key": TOKEN}, actions=actions, include_order=True)
        courier["url"] = f"{courier['url'].replace('//', f'//shop:{TOKEN}@')}?token={TOKEN}"
        shop.settings |= {
            "listen": "127.0.0.1:0",
            "targets": {"courier": courier | {"lookup_url": f"{self.target.url}/actions/{{key}}?token={TOKEN}"}},
            "alerts": {"urls": [self.phone.url.replace("http://", f"json://owner:{TOKEN}@") + f"/{TOKEN}"]},
            "reconcile": {"heartbeat_url": f"{self.phone.url}/ping/{TOKEN}"},
            "dashboard": {"password_hash": PASSWORD_HASH},
        }
        store, stripe = shop.store, shop.stripe
        self.secrets = [store.consumer_key, store.consumer_secret, stripe.api_key, stripe.webhook_secret]
        self.secrets += [self.target.secret, TOKEN, PASSWORD, PASSWORD_HASH.rpartition("$")[2]]
        self.everything = f"{DETAILS} {' '.join(self.secrets)}"

    def restart(self):
        logs.configure(logging.DEBUG)
        return self.shop.restart()

    def keep(self, name, output):
        self.outputs[f"{name} ({len(self.outputs)})"] = output
        return output

    def run(self, *arguments):
        path = self.shop.config_file()
        result = CliRunner().invoke(cli.main, ["--config", str(path), *arguments], env={"COLUMNS": "2000"})
        logs.configure(logging.DEBUG)
        crashed = result.exception and not isinstance(result.exception, SystemExit)
        self.keep(
            arguments[0], result.output + "".join(traceback.format_exception(result.exception) if crashed else ())
        )
        return result

    def get(self, path, **options):
        response = self.shop.session.get(urljoin(f"{self.shop.url}/", path), **options)
        self.keep(f"the page {path.partition('?')[0]}", f"{response.headers} {response.text}")
        return response

    def work(self, seconds=HOUR):
        """What the service's threads and schedule do. An exception gets to the log by the same call."""
        for job in (
            self.shop.deliver,
            self.shop.service.reconcile,
            self.shop.settle,
            lambda: self.shop.wait(seconds),
        ):
            try:
                job()
            except RuntimeError:
                structlog.get_logger().exception("step_failed")
        self.shop.service.watch()
        while alerts.step(self.shop.ctx):
            pass

    def keep_the_files(self):
        for path in self.shop.folder.glob("*.db*"):
            if not path.name.endswith("-shm") and path.name != "sidecar.db":  # closing these would drop SQLite's locks
                self.keep(path.name, path.read_bytes())

    def crawl(self):
        """Every page that the dashboard links to."""
        self.shop.session.post(f"{self.shop.url}/login", data={"password": PASSWORD})
        unseen, seen = {f"{self.shop.url}/"}, set()
        while unseen:
            seen.add(address := unseen.pop())
            page = self.get(address)
            assert (page.status_code, "/login" in page.url) == (200, False), address
            links = {urljoin(page.url, html.unescape(link)) for link in re.findall(r'href="([^"#]+)', page.text)}
            unseen |= {link for link in links if link.startswith(f"{self.shop.url}/")} - seen
        return seen

    def check(self):
        """Asks for every output there is, and searches them all."""
        ctx = self.shop.ctx
        assert self.crawl() >= {f"{self.shop.url}/{page}" for page in ("cases", "orders")}
        assert "order_id" in self.get("changes.csv").text
        assert "woo_sidecar_open_cases" in self.get("metrics", auth=("prometheus", PASSWORD)).text
        self.get("healthz")
        for style in ((), ("--json",)):
            for words in (["status"], ["cases"], ["doctor"], ["reconcile", "--dry-run"]):
                result = self.run(*words, *style)
                assert result.stdout, result.output
            for row in self.shop.rows("SELECT number FROM orders LIMIT 3"):
                assert self.run("order", row["number"], *style).exit_code == 0
        self.run("reconcile", "--dry-run", "--csv")
        self.keep("the weekly summary", str(weekly.summary(ctx.config, ctx.ledger.read(), ctx.now(), date.today())))
        self.run("send-test", "courier")
        since = str(datetime.fromtimestamp(self.shop.clock.now - 30 * 86400, UTC).date())
        assert '"rows"' in self.run("statement", "--since", since, "--json").stdout
        assert self.run("backup", str(self.shop.folder / "copy.db")).exit_code == 0
        self.keep_the_files()
        self.shop.stop()
        self.keep("sidecar.db", (self.shop.folder / "sidecar.db").read_bytes())
        self.keep("alerts", b" ".join(request.body for request in self.phone.log))
        for action in (request.json() for request in self.target.requests("POST")):
            details = json.dumps(action["data"].pop("order"))  # the one place where they belong
            assert not find([*self.secrets, buyer.IP_ADDRESS, "wc_order_"], {"details": details})
            self.keep("a delivery to the target", json.dumps(action))
        self.keep(
            "order notes", " ".join(note for order in self.shop.store.orders.values() for note in order.api_notes)
        )
        assert '"level"' in self.keep("the log", "".join(self.capsys.readouterr()))
        keys = [order.key for order in self.shop.store.orders.values()]
        leaks = find([*buyer.PERSONAL_DETAILS, *self.secrets, *keys, "_secret_standin"], self.outputs)
        assert not leaks, "\n".join(f"{where}: {text!r}" for where, text in leaks.items())


@pytest.fixture
def planted(unstarted, capsys):
    handlers, level = logging.root.handlers[:], logging.root.level
    yield Planted(unstarted, capsys)
    structlog.reset_defaults()
    logging.root.handlers, logging.root.level = handlers, level


def test_the_search_finds_a_leak_however_it_is_written():
    for written in (buyer.EMAIL.upper(), quote(buyer.EMAIL), json.dumps(buyer.EMAIL).encode()):
        assert len(find([buyer.EMAIL], {"an output": written})) == 1


def test_payments_orders_refunds_and_visitors_leave_nothing_behind(planted):
    shop, stripe, store, everything = planted.restart(), planted.shop.stripe, planted.shop.store, planted.everything
    order = store.create_order("20.00", "EUR", meta={"_gift_message": everything, "_stripe_intent_id": DETAILS})
    intent = shop.payment(order, note=everything, customer_email=buyer.EMAIL)
    stripe.get(intent).update(description=everything, receipt_email=buyer.EMAIL)
    stripe.decline(intent)
    stripe.pay(intent)
    by_plugin = store.create_order("30.00", "EUR")
    disputed = shop.plugin.buy(by_plugin.id)
    shop.paid_order(status="cancelled", number=buyer.EMAIL, transaction_id=buyer.EMAIL, payment_method=buyer.NAME)
    strays = [
        {"order_id": buyer.EMAIL, "order_key": DETAILS, "signature": everything, "site_url": store.url},
        {"order_id": buyer.NAME, "site_url": f"https://{buyer.EMAIL}:{TOKEN}@other.example/?email={buyer.EMAIL}"},
        {"site_url": f"https://other.example/account/{buyer.EMAIL}"},
        {"site_url": f"{buyer.NAME}, {buyer.STREET}"},
    ]
    for metadata in strays:
        stripe.pay(stripe.create_payment(1234, "eur", metadata))
    planted.work()
    stripe.refund(intent, 500, metadata={"reason": everything})
    planted.work()
    store.refund(order.id, "1.00", reason=everything, gateway=False)
    stripe.get(stripe.open_dispute(disputed)).update(reason=DETAILS, evidence={"customer_name": everything})
    planted.work(3 * HOUR)
    assert (order.completions, len(order.refunds), planted.target.parcels(order.id)) == (1, 2, 1)
    assert len(shop.cases()) >= 3
    assert planted.phone.requests("POST")

    event = stripe.events[0]
    for changes in ({"id": buyer.EMAIL}, {"type": DETAILS}, {"account": buyer.EMAIL}, {"id": "evt_1", "x": everything}):
        planted.keep("an answer to a delivery", shop.post(stripe.delivery(event | changes)).text)
    headers = {"Stripe-Signature": everything, "X-Forwarded-For": buyer.IP_ADDRESS, "User-Agent": everything}
    address = f"{shop.url}/webhooks/stripe?{quote(everything)}"
    planted.keep("an answer to junk", requests.post(address, everything, headers=headers).text)
    planted.keep("a refused login", requests.post(f"{shop.url}/login", {"password": TOKEN}, headers=headers).text)
    for path in (f"return/{order.id}", f"return/{order.id}.json", "return/999", "nowhere", "metrics"):
        for key in (order.key, everything):
            planted.get(path, params={"key": key, "email": buyer.EMAIL, "client_secret": TOKEN}, headers=headers)
    with socket.create_connection(("127.0.0.1", int(shop.url.rpartition(":")[2]))) as client:
        client.sendall(f"GET /{everything}\r\n\r\n".encode())
        planted.keep("an answer to broken HTTP", client.recv(4096))
    planted.check()


def test_errors_of_every_outside_service_are_told_in_our_own_words(planted):
    shop, everything = planted.restart(), planted.everything
    planted.work()
    error = {"code": DETAILS, "message": everything, "type": everything, "param": everything}
    headers = {"Location": f"https://{TOKEN}@sso.example/{buyer.EMAIL}?{TOKEN}", "Retry-After": everything}
    replies = [
        *(Reply.of(error | {"error": error}, status, headers) for status in (200, 302, 400, 401, 403, 404, 429, 500)),
        Reply.page(f"<b>Fatal error</b>: Uncaught exception {everything}", 500),
        Reply.page(f"<html>{everything}", 200),
        Reply(302, b"", {"Location": f"/login/{buyer.EMAIL}?key={TOKEN}"}),
        Reply.of({"id": buyer.EMAIL, "reference": everything, "found": True, "data": [everything]}),
        Reply.of([{"id": everything, "total": everything, "meta_data": everything, "note": everything}]),
    ]
    for stand_in, method in ((shop.stripe, None), (shop.store, None), (shop.store, "POST"), (planted.target, None)):
        for reply in replies:
            shop.paid_order()
            fault = stand_in.intercept(lambda request, step, reply=reply: reply, method=method, times=None)
            shop.deliver()
            assert fault.hits
            # An outage's cause is forgotten when it ends, so look now.
            planted.keep("outages and errors", str([shop.outages(), shop.rows("SELECT error FROM work")]))
            fault.clear()
            shop.clock.now += HOUR
            shop.settle()
    for stand_in in (shop.stripe, shop.store, planted.target, planted.phone):
        stand_in.intercept(lambda request, step: replies[3], times=None)
    shop.paid_order()
    planted.work()
    upkeep.send_heartbeat(shop.ctx)
    planted.run("doctor", "--test-alert")
    assert shop.outages()
    planted.check()


def test_a_target_that_echoes_the_address_leaves_none_of_it_behind(planted):
    shop, target = planted.restart(), planted.target
    echoes = [buyer.LAST_NAME, f"{buyer.CITY.upper()}-7", buyer.POSTCODE.replace(" ", ""), buyer.PHONE[1:], DETAILS]
    for echo in echoes:
        answer = {"reference": echo, "id": echo, "found": True, "error": DETAILS}
        for status in (201, 422, 500):  # it takes it, refuses it once, or has to be asked
            target.fail(status, json.dumps(answer), method="POST")
            lookup = target.fail(200, json.dumps(answer), method="GET")
            shop.store.create_order(status="processing", payment_method="cod")
            shop.reconcile()
            shop.wait(MINUTE)
            lookup.clear()
    assert shop.rows("SELECT state, count(*) AS n FROM deliveries GROUP BY 1") == [{"state": "done", "n": 15}]
    assert all(buyer.STREET in request.body.decode() for request in target.requests("POST"))
    planted.check()
    assert find(echoes, planted.outputs) == {}


@pytest.mark.parametrize("name", [name for name in drivers.NAMES if name != "stripe"])
def test_the_other_gateways_leave_nothing_behind_either(planted, name):
    shop, driver = planted.shop, planted.shop.add_driver(name)
    secrets = [value for _, value in planted.restart().ctx.config.gateways[name] if isinstance(value, SecretStr)]
    assert secrets or not driver.can("webhooks")
    planted.secrets += [secret.get_secret_value() for secret in secrets]

    def buy(status):
        order = shop.store.create_order("20.00", "EUR", payment_method="")
        driver.pay(payment := driver.checkout(order))
        shop.store.set_status(order.id, status)
        return order, payment

    def hear(seconds=10 * MINUTE):
        for event in driver.take_events() if driver.can("webhooks") else ():
            planted.keep("an answer to a delivery", shop.post(driver.delivery(event), name).text)
        if not driver.can("webhooks"):
            planted.keep("a run", str(shop.reconcile()))
        planted.work(seconds)

    order, payment = buy("pending")
    driver.buyer_returns(order, payment)
    buy("cancelled")
    hear()
    driver.refund(payment, Decimal(5))
    hear()
    assert shop.rows("SELECT 1 FROM payments WHERE gateway = ? AND verdict = 'matched'", name)
    everything = f"{DETAILS} {' '.join(planted.secrets)}"
    error = dict.fromkeys(("name", "message", "error", "error_description", "Message", "ErrorText"), everything)
    for status in (200, 400, 401, 500):
        buy("pending")
        fault = driver.provider.intercept(lambda request, step, status=status: Reply.of(error, status), times=None)
        hear(0)
        planted.keep("outages and errors", str([shop.outages(), shop.rows("SELECT error FROM work")]))
        assert fault.hits
        fault.clear()
        shop.clock.now += HOUR
        shop.settle()
    planted.check()


def test_an_unexpected_exception_is_logged_without_its_message(planted, monkeypatch):
    shop = planted.restart()

    def fail(*arguments, **options):
        raise RuntimeError(planted.everything) from ValueError(planted.everything)

    order, _ = shop.paid_order()
    with monkeypatch.context() as patch:
        patch.setattr("sidecar.engine.decider.decide", fail)
        planted.work(6 * HOUR)
        assert shop.case_kinds() == ["gave_up"]
        patch.setattr("sidecar.engine.visits.Visits.next_step", fail)
        patch.setattr(shop.ctx.gateways["stripe"], "verify", fail)
        assert planted.get(f"return/{order.id}", params={"key": order.key}).status_code == 500
        assert not shop.post(shop.stripe.delivery(shop.stripe.events[0])).ok
        patch.setattr("sidecar.store.client.Store.pages", fail)
        planted.work()
        planted.run("reconcile", "--dry-run")
    planted.check()
    assert any('"error": "RuntimeError"' in output for name, output in planted.outputs.items() if "the log" in name)


def test_a_mistake_in_the_config_never_repeats_a_secret(planted):
    good, key = tomli_w.dumps(planted.shop.settings), planted.shop.stripe.api_key
    mistakes = [
        *(good.replace(f'"{secret}"', form.format(secret)) for secret in planted.secrets[:5] for form in MISTYPED),
        good.replace("api_key", "api_kye"),
        good.replace('listen = "127.0.0.1:0"', f'listen = "{key}"\nkeep_days = "{key}"\n{key} = 1'),
        good.replace("http://", f"htp://{TOKEN}@"),
        good.replace(PASSWORD_HASH, PASSWORD),
        good + f"\n[{key}]\n[{key}]",
    ]
    for mistake in mistakes:
        (planted.shop.folder / "sidecar.toml").write_text(mistake)
        assert planted.run("status").exit_code == 2
        assert "There is no" not in list(planted.outputs.values())[-1]
        assert planted.run("doctor").exit_code
    assert find(planted.secrets, planted.outputs) == {}
