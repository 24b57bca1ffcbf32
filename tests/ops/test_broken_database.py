"""A database that is lost or damaged is named, and nothing is acknowledged into it."""

import contextlib
import gc
import os
import shutil
import sqlite3

import pytest
import requests

from sidecar.ledger import state
from sidecar.ledger.database import Ledger
from tests.ops.test_alerts_and_health import healthz, phone  # noqa: F401
from tests.ops.test_backups import put_back, restored_at, saved
from tests.shop import HOUR

ALARM = ["the database has failed"]


@pytest.fixture
def shop(unstarted, phone):  # noqa: F811
    unstarted.paid_order()
    unstarted.deliver()
    unstarted.phone, unstarted.path = phone, unstarted.folder / "sidecar.db"
    return unstarted


def webhook(shop):
    order, _ = shop.paid_order()
    return order, shop.post(shop.stripe.delivery(shop.stripe.last_event("payment_intent.succeeded"))).status_code


def zero_a_page(shop, table):
    [row] = shop.rows("SELECT rootpage FROM sqlite_master WHERE name = ?", table)
    shop.stop()
    gc.collect()
    with shop.path.open("r+b") as file:
        file.seek((row["rootpage"] - 1) * 4096)
        file.write(bytes(4096))


LOSSES = {
    "deleted": lambda path, copy: path.unlink(),
    "replaced": lambda path, copy: os.replace(shutil.copy(copy, f"{copy}.2"), path),
    "overwritten": lambda path, copy: shutil.copyfile(copy, path),
    "emptied": lambda path, copy: os.truncate(path, 0),
    "log deleted": lambda path, copy: os.unlink(f"{path}-wal"),
    "log emptied": lambda path, copy: os.truncate(f"{path}-wal", 0),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_database_lost_under_the_service_refuses_webhooks_and_alerts_once(shop, loss):
    copy = saved(shop)
    LOSSES[loss](shop.path, copy)
    order, status = webhook(shop)
    assert (status, healthz(shop)) == (503, (503, ["database"]))
    assert "while in use" in requests.get(f"{shop.url}/healthz").json()["problem"]
    for _ in range(2):
        shop.service.watch()
    assert shop.phone.titles == ALARM
    put_back(shop, copy).service.watch()
    assert (order.completions, shop.phone.titles, list(shop.folder.glob("*.alerted"))) == (1, ALARM, [])


def test_a_restart_saves_what_a_deleted_log_held(shop):
    order, status = webhook(shop)
    os.unlink(f"{shop.path}-wal")
    assert (status, healthz(shop)[0]) == (200, 503)
    shop.restart().settle()
    assert (order.completions, restored_at(shop)) == (1, None)


@pytest.mark.parametrize("loss", ["replaced", "overwritten"])
def test_a_plain_copy_put_under_the_service_is_not_spoiled_by_the_old_log(shop, loss):
    with contextlib.closing(sqlite3.connect(copy := shop.folder / "plain.db")) as destination:
        shop.ctx.ledger.read().conn.backup(destination)
    shop.paid_order()
    shop.deliver()
    LOSSES[loss](shop.path, copy)
    shop.stop()
    gc.collect()
    assert len(shop.restart().rows("SELECT * FROM orders")) == 1
    assert shop.rows("PRAGMA integrity_check") == [{"integrity_check": "ok"}]


def test_a_command_beside_the_service_is_no_loss(shop):
    with contextlib.closing(Ledger(shop.path)) as ledger, ledger.write() as db:
        state.put(db, "pruned_at", 1)
    assert (webhook(shop)[1], healthz(shop)) == (200, (200, []))


@pytest.mark.parametrize("loss", ["deleted", "emptied"])
def test_an_empty_database_beside_its_witness_is_no_first_start_unless_the_owner_says_so(shop, loss):
    shop.stop()
    gc.collect()
    LOSSES[loss](shop.path, None)
    for command in ("serve", "reconcile", "status"):
        done = shop.run(command)
        assert (done.returncode, "missing or empty" in done.stderr, "--restore" in done.stderr) == (2, True, True)
    assert shop.phone.titles == ALARM
    (shop.folder / "sidecar.db.witness").unlink()
    assert restored_at(shop.restart()) is None


@pytest.mark.parametrize("table", ["payments", "history", "deliveries"])
def test_a_zeroed_page_is_named_even_if_no_work_reads_it(shop, table):
    zero_a_page(shop, table)
    with contextlib.suppress(sqlite3.DatabaseError):
        shop.restart().service.watch()
        assert (healthz(shop), webhook(shop)[1], shop.phone.titles) == ((503, ["database"]), 503, ALARM)
    shop.stop()
    done = shop.run("reconcile")
    assert (done.returncode, "is damaged" in done.stderr, shop.phone.titles) == (2, True, ALARM)


def test_work_that_meets_a_zeroed_page_is_not_blamed_for_it(shop):
    webhook(shop)
    zero_a_page(shop, "payments")
    with pytest.raises(sqlite3.DatabaseError):
        shop.restart().wait(HOUR)
    assert (healthz(shop)[0], shop.rows("SELECT * FROM work WHERE error IS NOT NULL")) == (503, [])


def test_a_new_date_on_the_file_is_no_loss(shop):
    first, _ = webhook(shop)
    os.utime(shop.path, (1, 1))
    second, status = webhook(shop)
    assert (status, healthz(shop)) == (200, (200, []))
    shop.restart().settle()
    assert (first.completions, second.completions, list(shop.folder.glob("*.stale"))) == (1, 1, [])
