import contextlib
import gc
import shutil
import sqlite3
import stat
import threading

import pytest
import tomli_w
from click.testing import CliRunner

from sidecar.cli import main
from sidecar.engine import commands
from sidecar.ledger import state
from sidecar.ledger.database import Ledger, Unusable
from tests.fulfilment.conftest import EVERYTHING, sell
from tests.shop import DAY, HOUR


def backup(shop, *arguments):
    (path := shop.folder / "sidecar.toml").write_text(tomli_w.dumps(shop.settings))
    return CliRunner().invoke(main, ["--config", str(path), "backup", *map(str, arguments)], catch_exceptions=False)


def saved(shop):
    path = shop.folder / "saved.db"
    assert backup(shop, path).exit_code == 0
    return path


def put_back(shop, path):
    shop.stop()
    assert backup(shop, "--restore", path).exit_code == 0
    for kept in shop.folder.glob("*.replaced-*"):
        kept.unlink()
    return catch_up(shop)


def copy_over(shop, path):
    shop.stop()
    gc.collect()  # closes the readers, as the end of the process would
    shutil.copy(path, shop.folder / "sidecar.db")


def snapshot(shop):
    """As the disk of a running machine is."""
    return {path: path.read_bytes() for path in shop.folder.glob("sidecar.db*") if path.suffix != ".db-shm"}


def go_back(shop, files):
    shop.stop()
    gc.collect()
    for path in shop.folder.glob("sidecar.db*"):
        path.unlink()
    for path, contents in files.items():
        path.write_bytes(contents)
    return shop


def catch_up(shop):
    shop.restart().reconcile()
    shop.wait(HOUR)
    return shop


def restored_at(shop):
    """The end of the last gap, if there has been one."""
    return state.get(shop.ctx.ledger.read(), "gap_until")


@pytest.mark.parametrize("safeguard", [{}, {"deduplicates_hours": 48}, {"lookup": True}], ids=str)
def test_yesterdays_backup_catches_up_and_repeats_nothing(start, target, safeguard):
    shop = start(**safeguard)
    old, _ = sell(shop)
    target.fail(503)
    waiting, _ = sell(shop)
    path = saved(shop)
    shop.wait(HOUR)
    in_the_gap, intent = sell(shop)
    shop.stripe.refund(intent, 500)
    shop.deliver()
    shop.wait(DAY)
    while_down, _ = shop.paid_order()
    shop.clock.now += 60
    put_back(shop, path)
    orders = [old, waiting, in_the_gap, while_down, sell(shop)[0]]
    assert ([target.parcels(order.id) for order in orders], shop.case_kinds()) == ([1, 1, 1, 0, 1], ["shop_restored"])
    shop.choose("not_restored")
    assert [(target.parcels(order.id), order.completions) for order in orders] == [(1, 1)] * 5
    assert (len(in_the_gap.refunds), len(in_the_gap.api_notes)) == (1, 2)
    assert shop.cases() == []


def test_a_backup_older_than_the_targets_memory_repeats_nothing(start, target):
    shop = start(deduplicates_hours=2)
    path = saved(shop)
    order, _ = sell(shop)
    shop.wait(DAY)
    assert (put_back(shop, path).case_kinds(), target.parcels(order.id)) == ([], 1)


def test_a_parcel_withheld_in_the_backup_and_a_dispute_closed_since_are_not_repeated(start, target):
    shop = start(actions=EVERYTHING, lookup=True)
    target.fail(503)
    order, intent = sell(shop)
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver()
    shop.wait(HOUR)
    path = saved(shop)
    shop.stripe.win_dispute(dispute)
    shop.deliver()
    shop.wait(HOUR)
    before = target.got(order.id)
    copy_over(shop, path)
    shop.restart().clock.now += 60
    shop.reconcile()
    shop.wait(HOUR)
    assert {"order.paid", "dispute.closed"} <= set(before)
    assert target.got(order.id) == before


def test_a_store_whose_clock_is_ahead_hides_no_parcel_from_the_restore(start, target):
    shop = start()
    shop.store.clock = lambda: shop.clock.now + 120
    path = saved(shop)
    order, _ = sell(shop)
    assert (put_back(shop, path).case_kinds(), target.parcels(order.id)) == ([], 1)


def test_one_backup_can_be_restored_twice(start, target):
    shop = start()
    path = saved(shop)
    for expected in (1, 2):
        shop.wait(HOUR)
        sell(shop)
        shop.wait(HOUR)
        put_back(shop, path)
        assert (len(target.accepted), shop.cases()) == (expected, [])


def test_a_plain_copy_put_back_repeats_nothing(start, target):
    shop = start()
    copy = shop.folder / "plain.db"
    with contextlib.closing(sqlite3.connect(copy)) as destination:
        shop.ctx.ledger.read().conn.backup(destination)
    for expected in (1, 2):
        sell(shop)
        shop.wait(HOUR)
        copy_over(shop, copy)
        catch_up(shop)
        assert (len(target.accepted), shop.cases()) == (expected, [])


def test_a_restart_is_no_restore_and_a_restore_is_noticed_once(start):
    shop = start()
    sell(shop)
    path = saved(shop)
    assert restored_at(shop.restart()) is None
    first = restored_at(put_back(shop, path))
    assert restored_at(shop.restart()) == first < shop.clock.now


def test_the_log_of_a_crashed_database_is_not_replayed_onto_a_backup(start, target):
    shop = start()
    log = shop.folder / "sidecar.db-wal"
    path = saved(shop)
    for _ in range(3):
        sell(shop)
    left_by_a_crash = log.read_bytes()
    copy_over(shop, path)
    log.write_bytes(left_by_a_crash)
    with pytest.raises(sqlite3.OperationalError, match="no longer fits its -wal file"):
        shop.restart()
    assert log.read_bytes() == left_by_a_crash
    assert backup(shop, "--restore", path).exit_code == 0
    assert shop.restart().rows("SELECT * FROM orders") == []
    assert shop.rows("PRAGMA integrity_check") == [{"integrity_check": "ok"}]


def test_a_backup_made_during_writes_is_one_private_consistent_file(shop):
    stop, writing = threading.Event(), threading.Event()

    def write():
        while not stop.is_set():
            with shop.ctx.ledger.write() as db:
                for key in ("a", "b"):
                    state.put(db, key, state.get(db, key, 0) + 1)
            writing.set()

    (writer := threading.Thread(target=write)).start()
    writing.wait()
    (folder := shop.folder / "backups").mkdir()
    try:
        result = backup(shop, folder)
    finally:
        stop.set()
        writer.join()
    [path] = folder.iterdir()
    assert (result.exit_code, stat.S_IMODE(path.stat().st_mode)) == (0, 0o600)
    with contextlib.closing(Ledger(path)) as ledger:
        assert state.get(ledger.read(), "a") == state.get(ledger.read(), "b") > 0


def test_a_backup_replaces_only_a_backup(shop):
    (notes := shop.folder / "notes.txt").write_text("mine")
    assert saved(shop) == saved(shop)
    for path in (notes, shop.folder / "sidecar.db", shop.folder / "sidecar.db-wal", shop.folder / "no/such.db"):
        assert backup(shop, path).exit_code == 2
    commands.pause(shop.ctx)
    assert notes.read_text() == "mine"


def test_there_is_no_backup_of_nothing(unstarted):
    assert "there is no" in backup(unstarted).stderr
    assert [path.name for path in unstarted.folder.iterdir()] == ["sidecar.toml"]


def test_a_restore_needs_a_stopped_service_and_a_sound_file(shop):
    sell(shop)
    path = saved(shop)
    assert "Stop it first" in backup(shop, "--restore", path).stderr
    shop.stop()
    whole = path.read_bytes()
    for content in (b"", b"not a database" * 99, whole[: len(whole) // 2], whole[:20480] + bytes(len(whole) - 20480)):
        path.write_bytes(content)
        assert backup(shop, "--restore", path).exit_code == 2
    assert len(shop.restart().rows("SELECT * FROM orders")) == 1


def test_a_damaged_database_is_kept_when_it_is_replaced(shop):
    path = saved(shop)
    shop.stop()
    (shop.folder / "sidecar.db").write_bytes(b"damaged")
    assert backup(shop, "--restore", path).exit_code == 0
    assert next(shop.folder.glob("sidecar.db.replaced-*[0-9]")).read_bytes() == b"damaged"
    assert restored_at(shop.restart())


@pytest.mark.parametrize("kind", ["database", "text"])
def test_another_programs_file_is_refused_and_left_alone(tmp_path, kind):
    path = tmp_path / "theirs.db"
    if kind == "text":
        path.write_text("not a database\n" * 100)
    else:
        with contextlib.closing(sqlite3.connect(path)) as theirs:
            theirs.execute("CREATE TABLE posts (id)")
    content = path.read_bytes()
    with pytest.raises(Unusable, match=r"another program|not a database"):
        Ledger(path)
    assert path.read_bytes() == content


def test_a_name_that_ends_in_a_slash_is_a_folder_even_if_it_is_not_there_yet(shop):
    assert backup(shop, f"{shop.folder}/kept/").exit_code == 0
    assert [path.suffix for path in (shop.folder / "kept").iterdir()] == [".db"]
