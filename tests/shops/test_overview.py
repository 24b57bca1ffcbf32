"""One place to look: the overview, health, metrics, logs and the commands."""

import json
import re
import sqlite3
import time
from urllib.parse import urljoin

import pytest
import requests
import structlog
from click.testing import CliRunner

from sidecar import config, language, layout, logs
from sidecar.cli import main
from sidecar.language import catalogue
from sidecar.passwords import check_password
from sidecar.shops.running import RunningShop
from tests.processes import Serve, until
from tests.pseudo import PSEUDO, escaped
from tests.shops.conftest import OVERVIEW_PASSWORD, quick_hash
from tests.web.owner import hidden_fields, text


def has_a_case(shop):
    return shop.rows("SELECT * FROM cases WHERE state = 'open'")


def opens(browser, url):
    page = browser.get(url)
    return page.status_code == 200 and "/login" not in page.url


def test_the_overview_speaks_the_browsers_language(agency, two, monkeypatch):
    asked = []
    two[1].paid_order("900.00", status="cancelled")
    agency.deliver(two[1])
    until(lambda: has_a_case(two[1]), "the case")
    browser = agency.browser()
    monkeypatch.setattr(catalogue, "codes", lambda: ("en", "el"))
    monkeypatch.setattr(language, "get", lambda locale, numbers=None: asked.append(locale) or PSEUDO)
    page = browser.get(agency.url, headers={"Accept-Language": "xx, el-GR;q=0.8, en;q=0.5"})
    assert "el-GR" in asked
    assert escaped(text(page), ["Example Shop", *(shop.name for shop in two)]) == []


def test_the_worst_shop_comes_first_with_its_money_and_its_deadline(agency, two):
    bakery, bikes = two
    books, broken = agency.add("books"), agency.add("zoo")
    (broken.folder / layout.CONFIG).write_text("[store")
    agency.look()
    agency.reconciled(books)
    bikes.paid_order("900.00", status="cancelled")
    order, intent = books.paid_order("35.50")
    agency.deliver(books)
    until(lambda: order.status == "processing", "the payment")
    books.stripe.open_dispute(intent)
    for shop in (bikes, books):
        agency.deliver(shop)
        until(lambda shop=shop: has_a_case(shop), "the case")

    said = text(agency.browser().get(agency.url))
    assert "3 of 4 shops need you" in said
    rows = r"zoo .*TOML.* Fault books Example Shop .* 35\.50 EUR in \d+ days bikes .* 900\.00 EUR bakery .* Right"
    assert re.search(rows, said), said
    listed = json.loads(agency.run("status", "--json").stdout)["shops"]
    assert [(each["name"], each["verdict"], bool(each["deadline"])) for each in listed] == [
        ("zoo", "fault", False),
        ("books", "attention", True),
        ("bikes", "attention", False),
        (bakery.name, "right", False),
    ]
    assert re.search(r"books +Needs you .*At stake: 35\.50 EUR\. Deadline: ", agency.run("status").output)


def test_a_shops_password_and_cookie_open_only_that_shop(agency, two):
    url, browser = agency.url, agency.browser("/bakery", "only for bakery")
    assert [opens(browser, f"{url}{path}") for path in ("/bakery/", "/bikes/", "/")] == [True, False, False]
    assert {cookie.path for cookie in browser.cookies} == {"/bakery"}
    value = browser.cookies["woo_sidecar_session"]
    for path in ("/bikes/", "/"):
        cookies = dict.fromkeys(("woo_sidecar_session", "woo_sidecar_shops"), value)
        assert "/login" in requests.get(f"{url}{path}", cookies=cookies).url
        assert requests.post(f"{url}{path}login", {"password": "only for bakery"}).status_code == 401
        assert requests.get(f"{url}{path}metrics", auth=("", "only for bakery")).status_code == 401


def test_the_overview_opens_every_shop_until_its_sign_in_ends(agency, two):
    _, bikes = two
    del bikes.settings["dashboard"]
    agency.write(bikes)
    agency.look()
    assert requests.get(f"{agency.url}/bikes/").status_code == 403
    browser = agency.browser()
    overview = browser.get(agency.url)
    page = browser.get(urljoin(overview.url, re.search(r'href="([^"]*bikes/)"', overview.text)[1]))
    assert browser.post(f"{agency.url}/bikes/pause", {"csrf": "made up"}).status_code == 403
    assert "Paused." in browser.post(f"{agency.url}/bikes/pause", hidden_fields(page)).text
    cases = browser.get(f"{agency.url}/bakery/cases/closed")
    assert urljoin(cases.url, re.search(r'href="([^"]*)">All shops', cases.text)[1]) == f"{agency.url}/"
    browser.post(f"{agency.url}/logout", hidden_fields(overview))
    assert [opens(browser, f"{agency.url}{path}") for path in ("/", "/bakery/", "/bikes/")] == [False] * 3


def test_a_new_password_for_the_overview_needs_no_restart_and_signs_everybody_out(agency, two):
    browser = agency.browser()
    agency.write_overview(dashboard=quick_hash("another password"))
    agency.look()
    assert (opens(browser, agency.url), opens(browser, f"{agency.url}/bakery/")) == (False, False)
    assert opens(agency.browser(password="another password"), agency.url)
    agency.write_overview(dashboard={})
    agency.look()
    assert requests.get(agency.url).status_code == 403


def test_health_metrics_and_the_log_cover_every_shop_by_its_name(agency, two):
    bakery, _ = two
    assert agency.pays_an_order(bakery)
    assert agency.health() == {"ok": True, "shops": 2, "running": 2, "failing": {}}
    assert requests.get(f"{agency.url}/bakery").url.startswith(f"{agency.url}/bakery/")
    figures = requests.get(f"{agency.url}/metrics", auth=("", OVERVIEW_PASSWORD)).text
    assert 'woo_sidecar_deliveries_total{gateway="stripe",result="stored",shop="bakery"} 3.0' in figures
    assert 'woo_sidecar_open_cases{shop="bikes"} 0.0' in figures
    assert figures.count("# TYPE woo_sidecar_open_cases") == 1
    lines = {(line.get("shop"), line["event"]) for line in agency.log()}
    assert {shop for shop, _ in lines} == {"bakery", "bikes"}
    assert (("bikes", "reconciled") in lines, ("bakery", "decision") in lines) == (True, True)


def test_doctor_examines_each_shop_and_notices_settings_that_are_not_loaded(agency, two):
    _, bikes = two
    bikes.settings["keep_days"] = 40
    agency.write(bikes)
    (agency.add("zoo").folder / layout.CONFIG).write_text("[store")

    def stale():
        result = agency.run("doctor", "--json")
        shops = json.loads(result.stdout)["shops"]
        assert (result.exit_code, [name for name in shops if not shops[name]["ok"]]) == (1, ["zoo"])
        return [name for name in shops if "has not loaded" in str(shops[name])]

    assert stale() == ["bikes"]
    agency.look()
    assert stale() == []
    assert re.search(r"bikes: 0 faults.*zoo: 1 fault", agency.run("doctor").output, re.DOTALL)


def test_backup_copies_every_shop_that_it_can(agency, two, tmp_path):
    agency.add("a-new-one")
    result = agency.run("backup", str(tmp_path / "copies"))
    assert (result.exit_code, "a-new-one: Cannot back up" in result.stderr) == (1, True)
    for shop in two:
        [copy] = (tmp_path / "copies" / shop.name).iterdir()
        assert sqlite3.connect(copy).execute("SELECT site FROM sites").fetchone()[0] in shop.store.url


def test_init_sets_the_overviews_password_and_address(agency):
    flags = ("--no-input", "--password", "a long password", "--public-url", "https://agency.test/shops")
    assert agency.run("init", *flags).exit_code == 0
    agency.serve()
    settings = agency.supervisor.settings
    assert check_password(settings.dashboard.password_hash.get_secret_value(), "a long password")
    assert settings.public_url == "https://agency.test/shops"


def test_a_variable_that_would_reach_every_shop_is_refused(agency, monkeypatch):
    monkeypatch.setenv("WOO_SIDECAR_STRIPE__API_KEY", "rk_test_one")
    monkeypatch.setattr("sidecar.cli.serve.resource.setrlimit", lambda *_: None)
    result = agency.run("serve")
    assert (result.exit_code, "Unset WOO_SIDECAR_STRIPE" in result.stderr) == (2, True)
    assert CliRunner().invoke(main, ["--shop", "one", "status", "--shops", str(agency.folder)]).exit_code == 2


@pytest.mark.slow
def test_the_real_command_serves_a_folder_notices_a_new_shop_and_stops_cleanly(agency, tmp_path):
    bakery = agency.add("bakery")
    command = [*bakery.command()[:3], "serve", "--shops", str(agency.folder), "--listen", "127.0.0.1:0"]
    serve = Serve(command, tmp_path / "serve.log")
    agency.closing.callback(serve.kill)
    agency.url, bikes = serve.url, agency.add("bikes")
    until(lambda: agency.health()["running"] == 2, "both shops", pause=0.2)
    assert (agency.pays_an_order(bakery), agency.pays_an_order(bikes)) == (True, True)
    serve.terminate()
    assert (serve.exit_code(), serve.errors()) == (0, [])
    assert sum(log.stat().st_size for log in agency.folder.glob("*/*-wal")) == 0


def test_a_statement_can_be_read_by_someone_who_signed_in_at_the_overview(agency, two):
    browser, address = agency.browser(), urljoin(f"{agency.url}/", "bakery/statement")
    browser.post(address, hidden_fields(browser.get(address)))
    until(lambda: "Download CSV" in browser.get(address).text, "the statement")


def test_a_shop_by_itself_goes_by_its_title_in_the_log_once_the_store_has_told_it(agency, unstarted):
    logs.configure()
    agency.closing.callback(structlog.reset_defaults)
    unstarted.clock.now = time.time()
    shop = RunningShop(config.parse(unstarted.settings, unstarted.folder), "")
    shop.start()
    agency.closing.callback(shop.stop)
    until(lambda: unstarted.rows("SELECT 1 FROM state WHERE key = 'reconciled_at'"), "the first reconciliation")
    shop.service.watch()
    unstarted.paid_order()
    delivery = unstarted.stripe.delivery(unstarted.stripe.last_event("payment_intent.succeeded"))
    shop.app.test_client().post("/webhooks/stripe", data=delivery.body, headers=delivery.headers)
    until(lambda: any(line["event"] == "decision" for line in agency.log()), "a worker's line")
    assert {line["shop"] for line in agency.log() if line["event"] == "decision"} == {"Example Shop"}
