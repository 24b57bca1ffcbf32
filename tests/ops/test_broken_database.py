"""A database that is lost or damaged is named, and nothing is acknowledged into it."""

import contextlib
import gc
import json
import os
import shutil
import sqlite3

import pytest
import requests
from click.testing import CliRunner

from sidecar.cli import main
from sidecar.ledger import integrity, state
from sidecar.ledger.database import Broken, Ledger
from tests.ops.test_alerts_and_health import healthz, phone  # noqa: F401
from tests.ops.test_backups import backup, put_back, restored_at, saved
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


def complaints(shop):
    """What `status` and `doctor` each say is wrong with the database."""
    status, doctor = (
        CliRunner().invoke(main, ["--config", str(shop.config_file()), command, "--json"], catch_exceptions=False)
        for command in ("status", "doctor")
    )
    checks = [] if status.exit_code else json.loads(status.stdout)["health"]
    findings = json.loads(doctor.stdout)["findings"]
    return (
        status.stderr + "".join(check["text"] for check in checks if check["name"] == "database"),
        "".join(found["text"] for found in findings if (found["part"], found["level"]) == ("database", "fault")),
    )


def all_say(shop, how):
    problem = requests.get(f"{shop.url}/healthz").json()["problem"]
    return all(how in text for text in (problem, *complaints(shop)))


def plain_copy(shop):
    with contextlib.closing(sqlite3.connect(copy := shop.folder / "plain.db")) as destination:
        shop.ctx.ledger.read().conn.backup(destination)
    return copy


def checkpoint(shop):
    with contextlib.closing(sqlite3.connect(shop.path)) as other:
        assert other.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone() == (0, 0, 0)


def zero_a_page(shop, table):
    [row] = shop.rows("SELECT rootpage FROM sqlite_master WHERE name = ?", table)
    shop.stop()
    gc.collect()
    with shop.path.open("r+b") as file:
        file.seek((row["rootpage"] - 1) * 4096)
        file.write(bytes(4096))


def delete_every_file(path, copy):
    for file in path.parent.glob("sidecar.db*"):
        file.unlink()


LOSSES = {
    "deleted": (lambda path, copy: path.unlink(), integrity.REPLACED),
    "all deleted": (delete_every_file, integrity.REPLACED),
    "replaced": (lambda path, copy: os.replace(shutil.copy(copy, f"{copy}.2"), path), integrity.REPLACED),
    "overwritten": (lambda path, copy: shutil.copyfile(copy, path), integrity.OVERWRITTEN),
    "emptied": (lambda path, copy: os.truncate(path, 0), integrity.OVERWRITTEN),
    "log deleted": (lambda path, copy: os.unlink(f"{path}-wal"), integrity.LOG_LOST),
    "log emptied": (lambda path, copy: os.truncate(f"{path}-wal", 0), integrity.DAMAGED),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_database_lost_under_the_service_refuses_webhooks_and_alerts_once(shop, loss):
    lose, how = LOSSES[loss]
    lose(shop.path, copy := saved(shop))
    order, status = webhook(shop)
    assert (status, healthz(shop)) == (503, (503, ["database"]))
    assert all_say(shop, how)
    assert backup(shop, copy).exit_code == 2  # the good backup is not replaced
    for _ in range(2):
        shop.service.watch()
    assert shop.phone.titles == ALARM
    put_back(shop, copy).service.watch()
    assert (order.completions, shop.phone.titles, list(shop.folder.glob("*.alerted"))) == (1, ALARM, [])
    assert complaints(shop) == ("", "")


def test_a_restart_saves_what_a_deleted_log_held(shop):
    order, status = webhook(shop)
    os.unlink(f"{shop.path}-wal")
    assert (status, healthz(shop)[0]) == (200, 503)
    shop.restart().settle()
    assert (order.completions, restored_at(shop)) == (1, None)


def test_a_plain_copy_moved_under_the_service_is_not_spoiled_by_the_old_log(shop):
    copy = plain_copy(shop)
    shop.paid_order()
    shop.deliver()
    os.replace(copy, shop.path)
    shop.stop()
    gc.collect()
    assert len(shop.restart().rows("SELECT * FROM orders")) == 1
    assert shop.rows("PRAGMA integrity_check") == [{"integrity_check": "ok"}]


@pytest.mark.parametrize("made_by", ["sqlite", "cp"])
def test_an_older_copy_written_over_the_database_is_never_mixed_with_the_log(shop, made_by):
    checkpoint(shop)
    copy = plain_copy(shop) if made_by == "sqlite" else shutil.copy(shop.path, shop.folder / "plain.db")
    for _ in range(20):
        shop.paid_order()
    shop.deliver()
    checkpoint(shop)
    assert webhook(shop)[1] == 200
    shutil.copyfile(copy, shop.path)
    files = [shop.path, shop.folder / "sidecar.db-wal"]
    before = [file.read_bytes() for file in files]
    assert (webhook(shop)[1], all_say(shop, integrity.OVERWRITTEN)) == (503, True)
    with pytest.raises(Broken, match="--restore"):
        shop.restart()
    assert [file.read_bytes() for file in files] == before
    assert backup(shop, "--restore", copy).exit_code == 0
    assert len(shop.restart().rows("SELECT * FROM orders")) == 1
    assert shop.rows("PRAGMA integrity_check") == [{"integrity_check": "ok"}]


def test_a_copy_of_the_present_written_over_the_database_loses_nothing(shop):
    first, _ = webhook(shop)
    shutil.copyfile(plain_copy(shop), shop.path)
    second, status = webhook(shop)
    shop.restart().settle()
    assert (status, first.completions, second.completions) == (200, 1, 1)
    assert shop.rows("PRAGMA integrity_check") == [{"integrity_check": "ok"}]


def test_a_log_that_a_power_cut_left_blank_is_no_loss(shop):
    shop.stop()
    gc.collect()
    (shop.folder / "sidecar.db-wal").write_bytes(bytes(8192))
    assert (webhook(shop.restart())[1], healthz(shop)) == (200, (200, []))


def test_all_agree_while_another_program_blocks_writing_and_when_it_has_finished(shop):
    with shop.ctx.ledger.write() as db:
        db.execute("PRAGMA busy_timeout = 0")
    with contextlib.closing(sqlite3.connect(shop.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert (webhook(shop)[1], healthz(shop)) == (503, (503, ["database"]))
        assert complaints(shop) == (integrity.takes_no_changes("database is locked"),) * 2
    shop.service.watch()
    assert (healthz(shop), complaints(shop), webhook(shop)[1]) == ((200, []), ("", ""), 200)


def test_a_command_beside_the_service_is_no_loss(shop):
    with contextlib.closing(Ledger(shop.path)) as ledger, ledger.write() as db:
        state.put(db, "pruned_at", 1)
    assert (webhook(shop)[1], healthz(shop)) == (200, (200, []))


@pytest.mark.parametrize("loss", ["deleted", "emptied"])
def test_an_empty_database_beside_its_witness_is_no_first_start_unless_the_owner_says_so(shop, loss):
    shop.stop()
    gc.collect()
    LOSSES[loss][0](shop.path, None)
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
        assert all_say(shop, integrity.DAMAGED)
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
    assert (first.completions, second.completions) == (1, 1)
