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
from sidecar.ledger import migrations, state
from sidecar.ledger.database import Ledger, Unusable
from tests.fulfilment.conftest import EVERYTHING, sell
from tests.world import DAY, HOUR


def backup(world, *arguments):
    (path := world.folder / "sidecar.toml").write_text(tomli_w.dumps(world.settings))
    return CliRunner().invoke(main, ["--config", str(path), "backup", *map(str, arguments)], catch_exceptions=False)


def saved(world):
    path = world.folder / "saved.db"
    assert backup(world, path).exit_code == 0
    return path


def put_back(world, path):
    world.stop()
    assert backup(world, "--restore", path).exit_code == 0
    for kept in world.folder.glob("*.replaced-*"):
        kept.unlink()
    return catch_up(world)


def copy_over(world, path):
    world.stop()
    gc.collect()  # closes the readers, as the end of the process would
    shutil.copy(path, world.folder / "sidecar.db")


def catch_up(world):
    world.restart().reconcile()
    world.wait(HOUR)
    return world


def restored_at(world):
    return state.get(world.ctx.ledger.read(), "restored_at")


@pytest.mark.parametrize("safeguard", [{}, {"deduplicates_hours": 48}, {"lookup": True}], ids=str)
def test_yesterdays_backup_catches_up_and_repeats_nothing(start, target, safeguard):
    world = start(**safeguard)
    old, _ = sell(world)
    target.fail(503)
    waiting, _ = sell(world)
    path = saved(world)
    world.wait(HOUR)
    in_the_gap, intent = sell(world)
    world.stripe.refund(intent, 500)
    world.deliver()
    world.wait(DAY)
    while_down, _ = world.paid_order()
    put_back(world, path)
    orders = [old, waiting, in_the_gap, while_down, sell(world)[0]]
    assert [(target.parcels(order.id), order.completions) for order in orders] == [(1, 1)] * 5
    assert (len(in_the_gap.refunds), len(in_the_gap.api_notes)) == (1, 2 if safeguard else 3)
    assert world.case_kinds() == ([] if safeguard else ["delivery_unknown"] * 2)
    assert all("restored from a backup" in case.text for case in world.cases())


def test_a_gap_longer_than_the_targets_memory_is_asked_about(start, target):
    world = start(deduplicates_hours=2)
    path = saved(world)
    order, _ = sell(world)
    world.wait(DAY)
    assert (put_back(world, path).case_kinds(), target.parcels(order.id)) == (["delivery_unknown"], 1)


def test_a_parcel_withheld_in_the_backup_and_a_dispute_closed_since_are_not_repeated(start, target):
    world = start(actions=EVERYTHING, lookup=True)
    target.fail(503)
    order, intent = sell(world)
    dispute = world.stripe.open_dispute(intent)
    world.deliver()
    world.wait(HOUR)
    path = saved(world)
    world.stripe.win_dispute(dispute)
    world.deliver()
    world.wait(HOUR)
    before = target.got(order.id)
    copy_over(world, path)
    world.restart().clock.now += 60
    world.reconcile()
    world.wait(HOUR)
    assert {"order.paid", "dispute.closed"} <= set(before)
    assert target.got(order.id) == before


def test_a_store_whose_clock_is_ahead_hides_no_parcel_from_the_restore(start, target):
    world = start()
    world.store.clock = lambda: world.clock.now + 120
    path = saved(world)
    order, _ = sell(world)
    assert (put_back(world, path).case_kinds(), target.parcels(order.id)) == (["delivery_unknown"], 1)


def test_one_backup_restored_twice_and_with_its_own_witness(start, target):
    world = start()
    path, witness = saved(world), world.folder / "sidecar.db.witness"
    at_the_time = witness.read_bytes()
    for expected in (1, 2):
        world.wait(HOUR)
        sell(world)
        world.wait(HOUR)
        witness.write_bytes(at_the_time)
        put_back(world, path)
        assert (len(target.accepted), len(world.cases())) == (expected, expected)


@pytest.mark.parametrize("witness", ["kept", "lost"])
def test_a_plain_copy_put_back_is_noticed(start, target, witness):
    world = start()
    copy = world.folder / "plain.db"
    with contextlib.closing(sqlite3.connect(copy)) as destination:
        world.ctx.ledger.read().conn.backup(destination)
    for expected in (1, 2):
        sell(world)
        world.wait(HOUR)
        world.stop()
        if witness == "lost":
            (world.folder / "sidecar.db.witness").unlink()
        copy_over(world, copy)
        catch_up(world)
        assert (len(target.accepted), len(world.cases())) == (expected, expected)


def test_a_restart_is_no_restore_and_a_restore_is_noticed_once(start):
    world = start()
    sell(world)
    path = saved(world)
    assert restored_at(world.restart()) is None
    first = restored_at(put_back(world, path))
    assert restored_at(world.restart()) == first < world.clock.now


def test_the_log_of_a_crashed_database_is_not_replayed_onto_a_backup(start, target):
    world = start()
    log = world.folder / "sidecar.db-wal"
    path = saved(world)
    for _ in range(3):
        sell(world)
    left_by_a_crash = log.read_bytes()
    copy_over(world, path)
    log.write_bytes(left_by_a_crash)
    assert world.restart().rows("SELECT * FROM orders") == []
    assert world.rows("PRAGMA integrity_check") == [{"integrity_check": "ok"}]


def test_a_backup_made_during_writes_is_one_private_consistent_file(world):
    stop, writing = threading.Event(), threading.Event()

    def write():
        while not stop.is_set():
            with world.ctx.ledger.write() as db:
                for key in ("a", "b"):
                    state.put(db, key, state.get(db, key, 0) + 1)
            writing.set()

    (writer := threading.Thread(target=write)).start()
    writing.wait()
    (folder := world.folder / "backups").mkdir()
    try:
        result = backup(world, folder)
    finally:
        stop.set()
        writer.join()
    [path] = folder.iterdir()
    assert (result.exit_code, stat.S_IMODE(path.stat().st_mode)) == (0, 0o600)
    with contextlib.closing(Ledger(path)) as ledger:
        assert state.get(ledger.read(), "a") == state.get(ledger.read(), "b") > 0


def test_a_backup_replaces_only_a_backup(world):
    (notes := world.folder / "notes.txt").write_text("mine")
    assert saved(world) == saved(world)
    for path in (notes, world.folder / "sidecar.db", world.folder / "sidecar.db-wal", world.folder / "no/such.db"):
        assert backup(world, path).exit_code == 2
    commands.pause(world.ctx)
    assert notes.read_text() == "mine"


def test_there_is_no_backup_of_nothing(unstarted):
    assert "there is no" in backup(unstarted).stderr
    assert [path.name for path in unstarted.folder.iterdir()] == ["sidecar.toml"]


def test_a_restore_needs_a_stopped_service_and_a_sound_file(world):
    sell(world)
    path = saved(world)
    assert "Stop it first" in backup(world, "--restore", path).stderr
    world.stop()
    whole = path.read_bytes()
    for content in (b"", b"not a database" * 99, whole[: len(whole) // 2], whole[:20480] + bytes(len(whole) - 20480)):
        path.write_bytes(content)
        assert backup(world, "--restore", path).exit_code == 2
    assert len(world.restart().rows("SELECT * FROM orders")) == 1


def test_a_damaged_database_is_kept_when_it_is_replaced(world):
    path = saved(world)
    world.stop()
    (world.folder / "sidecar.db").write_bytes(b"damaged")
    assert backup(world, "--restore", path).exit_code == 0
    assert next(world.folder.glob("sidecar.db.replaced-*[0-9]")).read_bytes() == b"damaged"
    assert restored_at(world.restart())


def test_a_migration_takes_a_backup_first_which_the_older_version_can_restore(start, target, monkeypatch):
    world, before = start(), migrations.current()
    witness = world.folder / "sidecar.db.witness"
    with monkeypatch.context() as newer:
        newer.setattr(migrations, "STEPS", [*migrations.STEPS, "CREATE TABLE added (x)"])
        assert world.restart().rows("SELECT * FROM added") == []
        assert restored_at(world) is None
        at_the_time = witness.read_bytes()
        order, _ = sell(world)
    with pytest.raises(Unusable, match="a newer woo-sidecar wrote it"):
        world.restart()
    witness.write_bytes(at_the_time)
    copy_over(world, world.folder / f"sidecar.db.format-{before}")
    assert (catch_up(world).case_kinds(), target.parcels(order.id)) == (["delivery_unknown"], 1)


def test_a_migration_that_fails_changes_nothing(world, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(migrations, "STEPS", [*migrations.STEPS, "DELETE FROM state; SELECT no_such_column"])
        with pytest.raises(Unusable):
            world.restart()
    world.clock.now += HOUR
    assert state.get(world.restart().ctx.ledger.read(), "cut_off") == world.clock.now - HOUR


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


def test_a_name_that_ends_in_a_slash_is_a_folder_even_if_it_is_not_there_yet(world):
    assert backup(world, f"{world.folder}/kept/").exit_code == 0
    assert [path.suffix for path in (world.folder / "kept").iterdir()] == [".db"]
