import csv
import io
import json
import time

import pytest
import tomli_w
from click.testing import CliRunner

from sidecar.cli import main
from sidecar.ledger import work
from tests.shop import DAY


@pytest.fixture
def audited(unstarted):
    """Three paid orders that were never processed and one paid too little, two days ago by the real clock."""
    shop = unstarted
    shop.clock.now = time.time() - 2 * DAY
    shop.missed = [shop.paid_order(total)[0] for total in ("100.00", "100.00")]
    shop.missed.append(shop.paid_order("14.00", id=900, number="-2-3")[0])
    shop.stripe.pay(shop.payment(shop.store.create_order("15.00"), 2000))
    shop.plugin.buy(shop.store.create_order().id)
    shop.clock.now = time.time()
    del shop.settings["stripe"]["webhook_secrets"]
    return shop


def reconcile(shop, *arguments):
    (path := shop.folder / "sidecar.toml").write_text(tomli_w.dumps(shop.settings))
    return CliRunner().invoke(main, ["--config", str(path), "reconcile", *arguments], catch_exceptions=False)


def test_a_dry_run_needs_only_read_keys_changes_nothing_and_adds_up_what_was_missed(audited):
    audited.store.make_read_only()
    result = reconcile(audited, "--dry-run")
    assert "3 orders, 214.00 EUR, were paid and never processed." in result.stdout
    assert "Wrong amount or currency: 1 case, 20.00 EUR." in result.stdout
    assert (result.exit_code, audited.store.requests("POST|PUT")) == (1, [])
    assert [path.name for path in audited.folder.iterdir()] == ["sidecar.toml"]


def test_a_timer_in_place_of_the_service_takes_one_backup_a_day(audited):
    reconcile(audited, "--since", "1d")
    assert list(audited.folder.glob("backups/*")) == []
    for _ in range(2):
        reconcile(audited)
    assert len(list(audited.folder.glob("backups/sidecar-daily-*.db"))) == 1


def test_a_dry_run_leaves_an_existing_database_as_it_is(audited):
    reconcile(audited)
    before = (audited.folder / "sidecar.db").read_bytes()
    found = json.loads(reconcile(audited, "--dry-run", "--json").stdout)
    assert {finding["case_id"] for finding in found["findings"]} == {None}
    assert [finding["kind"] for finding in found["findings"]] == ["pay", "pay", "pay", "wrong_amount"]
    assert (audited.folder / "sidecar.db").read_bytes() == before


def test_the_csv_has_no_cell_that_a_spreadsheet_would_run(audited):
    rows = list(csv.DictReader(io.StringIO(reconcile(audited, "--dry-run", "--csv").stdout)))
    assert (len(rows), rows[2]["order_number"], rows[2]["amount"]) == (4, "'-2-3", "14.00")


def test_history_is_reported_and_then_acted_on_as_far_as_asked(audited):
    assert "before the sidecar was watching: 3 cases, 214.00 EUR" in reconcile(audited).stdout
    assert reconcile(audited, "--since", "1d").exit_code == 1
    assert audited.writes() == []
    assert reconcile(audited, "--order", "#-2-3").exit_code == 0
    assert [order.status for order in audited.missed] == ["pending", "pending", "processing"]
    assert (
        "2 orders, 200.00 EUR, were paid and never processed. Put right now."
        in reconcile(audited, "--since", "3d").stdout
    )
    assert [order.completions for order in audited.missed] == [1, 1, 1]


def test_a_period_leaves_out_what_came_after_it(audited):
    until = time.strftime("%Y-%m-%d", time.gmtime(time.time() - 4 * DAY))
    result = reconcile(audited, "--dry-run", "--until", until)
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, "No disagreement found.")


@pytest.mark.parametrize("service", ["store", "stripe"])
def test_a_run_that_could_not_finish_says_so_and_sends_no_heartbeat(audited, service):
    audited.settings["reconcile"] = {"heartbeat_url": f"{audited.stripe.url}/beat"}
    getattr(audited, service).fail(429, b'{"error": {}}', times=None)
    result = reconcile(audited)
    assert (result.exit_code, "fewer requests" in result.stderr, "No disagreement" in result.stdout) == (3, True, False)
    assert audited.stripe.requests("GET", "beat") == []
    getattr(audited, service).heal()
    assert reconcile(audited).exit_code == 1
    assert len(audited.stripe.requests("GET", "beat")) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--since", "01/02/2027"], "2027-01-31"), (["--order", "4040"], "no order 4040"), (["--order", "A1"], "its id")],
)
def test_what_cannot_be_done_is_refused_with_the_cause(audited, arguments, message):
    result = reconcile(audited, *arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_an_orders_number_is_never_taken_for_another_orders_id(audited):
    audited.clock.now -= DAY
    other, meant = (audited.paid_order(id=order_id, number=str(order_id - 1))[0] for order_id in (2012, 2013))
    audited.clock.now += DAY
    assert reconcile(audited, "--order", "2012").exit_code == 0
    assert reconcile(audited, "--order", "2013").exit_code == 2
    assert (other.status, meant.status) == ("pending", "processing")


def test_beside_a_service_that_never_runs_out_of_work_it_ends_once_its_own_is_done(audited, monkeypatch):
    monkeypatch.setattr("sidecar.cli.reconcile._LINGER", 0)
    audited.restart()

    def more_work(request):
        with audited.ctx.ledger.write() as db:
            work.wake(db, work.ORDERS, audited.missed[0].id, time.time())

    audited.store.before(more_work, times=None)
    reconcile(audited, "--since", "3d")
    assert [order.completions for order in audited.missed] == [1, 1, 1]


def test_an_order_that_the_service_has_in_hand_is_not_said_to_agree(audited, monkeypatch):
    monkeypatch.setattr("sidecar.cli.reconcile._WAIT_FOR_THE_SERVICE", 0)
    order, now = audited.restart().missed[0], time.time()
    with audited.ctx.ledger.write() as db:
        work.wake(db, work.ORDERS, order.id, now)
        assert work.take(db, work.due_in(db, work.Lane(work.ORDERS, work.NO_GATEWAY), now, 1), "serve", now)
    result = reconcile(audited, "--order", order.number)
    assert (result.exit_code, "still checking this order" in result.stderr) == (3, True)


def test_a_healthy_order_exits_with_0_while_other_items_are_being_retried(unstarted, start, target):
    unstarted.clock.now = time.time()
    shop = start()
    healthy, _ = shop.paid_order()
    shop.deliver()
    target.fail(503, times=None)
    unsent, _ = shop.paid_order()
    unwritten, _ = shop.paid_order()
    shop.store.fail(500, method="POST", path=f"orders/({unwritten.id}|batch)$", times=None)
    shop.deliver()
    shop.wait(30)
    shop.stop()
    codes = [reconcile(shop, "--order", str(order.id)).exit_code for order in (healthy, unsent, unwritten)]
    assert codes == [0, 3, 3]
