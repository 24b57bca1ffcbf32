"""Whatever happens to one shop, the other pays its orders and is never restarted."""

import fcntl
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from sidecar import layout
from sidecar.shops import router
from tests.ops.test_alerts_and_health import Phone
from tests.processes import PATIENCE, RealClock, until


@pytest.fixture
def bikes(agency, two):
    bakery, bikes = two
    before = agency.running(bakery)
    yield bikes
    assert agency.running(bakery) is before
    assert agency.pays_an_order(bakery)


@pytest.fixture
def phone(agency):
    phone = agency.closing.enter_context(Phone(RealClock()))
    agency.write_overview(alerts={"urls": [phone.url.replace("http", "json")]})
    return phone


def test_a_shop_that_is_added_is_served(agency, bikes):
    books = agency.add("books")
    agency.look()
    assert agency.pays_an_order(books)


def test_a_change_is_loaded_but_not_while_the_file_may_be_half_written(agency, bikes):
    first = agency.running(bikes)
    bikes.settings["store"]["grace_seconds"] = 7
    agency.write(bikes)
    agency.supervisor.look()
    assert (agency.running(bikes), agency.supervisor.tenants["bikes"].is_changing) == (first, False)
    agency.look()
    assert (agency.running(bikes).config.store.grace_seconds, agency.pays_an_order(bikes)) == (7, True)


def test_a_folder_that_is_moved_out_serves_as_one_shop_and_can_come_back(agency, bikes, tmp_path):
    assert agency.pays_an_order(bikes)
    inside, bikes.folder = bikes.folder, bikes.folder.rename(tmp_path / "alone")
    agency.look()
    agency.supervisor.look()
    assert requests.get(f"{agency.url}/bikes/healthz").status_code == 404
    order, _ = bikes.paid_order()
    bikes.restart().deliver()
    assert (order.completions, len(bikes.rows("SELECT * FROM orders"))) == (1, 2)
    bikes.stop()
    bikes.folder = bikes.folder.rename(inside)
    agency.look()
    assert agency.pays_an_order(bikes)


def test_a_stopped_shop_refuses_webhooks_lets_go_of_its_database_and_is_no_fault(agency, bikes):
    (bikes.folder / layout.STOPPED).touch()
    agency.look()
    bikes.paid_order()
    assert (agency.post(bikes, bikes.stripe.events[0]).status_code, agency.health()["ok"]) == (503, True)
    bikes.restart().stop()  # only one service can have the database
    (bikes.folder / layout.STOPPED).unlink()
    agency.look()
    assert agency.pays_an_order(bikes)


def test_a_shop_is_not_served_until_init_has_finished(agency, bikes):
    books = agency.add("books")
    path = books.folder / layout.CONFIG
    path.write_text(f"{layout.STEPS_TO_DO}alerts\n{path.read_text()}")
    agency.look()
    assert (agency.running(books), [file.name for file in books.folder.iterdir()]) == (None, [layout.CONFIG])


@pytest.mark.slow
def test_a_broken_config_keeps_the_earlier_one_running_and_is_reported_once(agency, phone, bikes):
    for _ in range(2):
        (bikes.folder / layout.CONFIG).write_text("[store")
        agency.look()
    assert agency.pays_an_order(bikes)
    assert agency.health()["failing"] == {"bikes": ["config"]}
    [message] = phone.messages
    assert (message["title"], "not valid TOML" in message["message"]) == ("bikes: the new settings were refused", True)
    agency.write(bikes)
    agency.look()
    until(lambda: agency.health()["ok"], "health")


@pytest.mark.parametrize("name", ["books", "healthz", "two words"])
def test_a_new_folder_that_will_not_do_is_named_and_not_served(agency, bikes, name):
    (agency.folder / name).mkdir()
    (agency.folder / name / layout.CONFIG).write_text("keep_days = 1")
    agency.look()
    assert agency.health() == {"ok": False, "shops": 3, "running": 2, "failing": {name: ["running"]}}


def test_a_copy_of_a_shops_folder_is_not_served(agency, bikes):
    (agency.folder / "bikes.bak").mkdir()
    shutil.copy(bikes.folder / layout.CONFIG, agency.folder / "bikes.bak")
    (bikes.folder / layout.CONFIG).touch()
    agency.look()
    assert "bikes has the same shop and keys" in agency.supervisor.tenants["bikes.bak"].problem
    assert (agency.health()["failing"], agency.pays_an_order(bikes)) == ({"bikes.bak": ["running"]}, True)


@pytest.mark.parametrize("restarted", [False, True])
def test_a_damaged_database_stops_only_its_own_shop(agency, bikes, restarted):
    assert agency.pays_an_order(bikes)
    if restarted:
        (bikes.folder / layout.STOPPED).touch()
        agency.look()
        (bikes.folder / layout.STOPPED).unlink()
    (bikes.folder / "sidecar.db").write_bytes(b"junk" * 5000)
    agency.look()
    bikes.paid_order()
    assert agency.post(bikes, bikes.stripe.events[-1]).status_code == 503
    assert list(agency.health()["failing"]) == ["bikes"]
    browser = agency.browser()
    assert "so no order is being looked after" in browser.get(agency.url).text
    figures = requests.get(f"{agency.url}/metrics", auth=("", "for all the shops")).text
    assert ('up{shop="bikes"} 0.0' in figures, 'up{shop="bakery"} 1.0' in figures) == (True, True)


def test_a_store_that_hangs_holds_up_neither_a_neighbour_nor_its_own_webhooks_during_a_reload(agency, two):
    bakery, bikes = two
    arrived, release = threading.Event(), threading.Event()
    agency.closing.callback(release.set)
    bikes.store.after(lambda request: (arrived.set(), release.wait(PATIENCE)), method="POST", path=r"orders/\d+$")
    order, _ = bikes.paid_order()
    agency.deliver(bikes)
    until(arrived.is_set, "the write")
    (bikes.folder / layout.CONFIG).touch()
    for _ in range(2):
        agency.supervisor.look()
    assert agency.pays_an_order(bakery)
    later, _ = bikes.paid_order()
    agency.deliver(bikes)
    assert agency.supervisor.tenants["bikes"].is_changing
    release.set()
    until(lambda: later.status == "processing", "the shop to start again")
    assert (order.completions, later.completions) == (1, 1)


@pytest.mark.slow
def test_a_flood_at_a_shop_whose_database_hangs_is_refused_before_it_has_every_thread(agency, two):
    bakery, bikes = two
    bikes.paid_order()
    event, tenant = bikes.stripe.events[0], agency.supervisor.tenants["bikes"]
    with ThreadPoolExecutor(router.THREADS + 10) as pool, (bikes.folder / "sidecar.db.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        answers = [pool.submit(agency.post, bikes, event) for _ in range(router.THREADS + 10)]
        until(lambda: sum(answer.done() for answer in answers) > router.THREADS / 2, "the refusals")
        assert 0 < tenant.requests <= router.THREADS / 4
        assert agency.pays_an_order(bakery)
    assert {answer.result().status_code for answer in answers} <= {200, 503}
    until(lambda: not tenant.requests, "its threads to be given back")
    assert agency.pays_an_order(bikes)


@pytest.mark.slow
def test_a_folder_that_is_moved_away_is_no_failed_database(agency, phone, bikes, tmp_path):
    bikes.settings["alerts"] = {"urls": [phone.url.replace("http", "json")]}
    agency.write(bikes)
    agency.look()
    bikes.folder.rename(tmp_path / "elsewhere")
    agency.running(bikes).service.watch()
    assert phone.messages == []


def test_a_shop_that_names_its_neighbours_database_never_opens_it(agency, bikes, monkeypatch):
    monkeypatch.setattr("sidecar.shops.supervisor._TO_LET_GO", 0)
    books = agency.add("books")
    books.settings["database"] = "../bakery/sidecar.db"
    agency.write(books)
    agency.look()
    assert "needs a database of its own" in agency.supervisor.tenants["books"].problem


def test_a_folder_whose_database_cannot_be_located_keeps_no_neighbour_from_starting(agency):
    bakery, bikes = agency.add("bakery"), agency.add("bikes")
    bikes.settings["database"] = "loop.db"
    (bikes.folder / "loop.db").symlink_to("loop.db")
    agency.write(bikes)
    agency.serve()
    assert agency.health()["failing"].get("bikes") == ["running"]
    assert agency.running(bakery)
    assert "bakery: Backed up" in agency.run("backup").output


def test_a_config_that_fails_in_an_unforeseen_way_keeps_no_neighbour_from_starting(agency):
    bakery, bikes = agency.add("bakery"), agency.add("bikes")
    bikes.settings["backup"] = {"folder": "~a\0b"}
    agency.write(bikes)
    agency.serve()
    assert (bool(agency.running(bakery)), agency.health()["failing"].get("bikes")) == (True, ["running"])
