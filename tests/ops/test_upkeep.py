"""What the service remembers to do, so that the owner need not."""

import shutil
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from sidecar.engine import commands
from sidecar.engine.schedule import SECONDS_APART, Schedule
from sidecar.ops import backups, upkeep
from sidecar.views import pause_reminder
from tests.processes import until
from tests.shop import DAY, HOUR, Shop

NOWHERE = {"urls": ["json://127.0.0.1:9"]}  # nothing here sends what is queued


def queued_alerts(shop):
    return [row["body"] for row in shop.rows("SELECT body FROM actions WHERE channel = 'alert'")]


def test_one_backup_a_day_is_taken_the_last_few_are_kept_and_one_can_be_restored(shop):
    order, _ = shop.paid_order()
    shop.deliver()
    (folder := shop.folder / "backups").mkdir()
    backups.make(shop.ctx.config.database, by_hand := folder / "sidecar-20200101-120000.db")
    for _ in range(14):
        upkeep.back_up_daily(shop.ctx)
        shop.clock.now += DAY / 2
    daily = sorted(set(folder.iterdir()) - {by_hand})
    assert ([file.name for file in daily], by_hand.exists()) == (
        [f"sidecar-daily-202701{day}.db" for day in range(17, 22)],
        True,
    )
    database = shop.ctx.config.database
    shop.stop()
    backups.restore(daily[-1], database, shop.folder / "replaced")
    assert [row["id"] for row in shop.restart().rows("SELECT id FROM orders")] == [order.id]


def test_a_backup_that_a_wrong_clock_dated_ahead_pushes_out_no_real_one(unstarted):
    unstarted.settings["backup"] = {"keep": 2}
    shop = unstarted.restart()
    for days in (300, -300, 1):
        shop.clock.now += days * DAY
        upkeep.back_up_daily(shop.ctx)
    assert sorted(file.stem[-4:] for file in (shop.folder / "backups").iterdir()) == ["0115", "0116", "1111"]


def test_no_backup_is_taken_if_the_config_says_so(unstarted):
    unstarted.settings["backup"] = {"keep": 0}
    upkeep.back_up_daily(unstarted.restart().ctx)
    assert not (unstarted.folder / "backups").exists()


def test_a_backup_never_fills_the_disk_or_costs_an_older_one_and_its_failure_is_told_once(unstarted, monkeypatch):
    unstarted.settings |= {"backup": {"keep": 1}, "alerts": NOWHERE}
    shop = unstarted.restart()
    upkeep.back_up_daily(shop.ctx)
    before = list((shop.folder / "backups").iterdir())
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=50 * 2**20))
    for seconds in (DAY, HOUR):
        shop.clock.now += seconds
        upkeep.back_up_daily(shop.ctx)
    [alert] = queued_alerts(shop)
    assert ("too little room" in alert, list((shop.folder / "backups").iterdir())) == (True, before)


@pytest.mark.slow
def test_the_running_service_takes_the_backup_and_wakes_for_another_process(shop, monkeypatch):
    monkeypatch.setattr("sidecar.engine.service._FIRST_BACKUP_AFTER", 0)
    monkeypatch.setattr("sidecar.engine.service._LOOK_OUT_EVERY", 0.05)
    monkeypatch.setattr("sidecar.engine.service._LONGEST_NAP", DAY)
    commands.pause(shop.ctx)
    order, _ = shop.paid_order()
    shop.deliver()
    shop.service.start()
    try:
        until(lambda: list(shop.folder.glob("backups/*.db")), "the backup")
        assert shop.run("resume").returncode == 0
        until(lambda: order.status == "processing", "the workers to wake")
    finally:
        shop.service.stop()


def test_shops_that_start_together_take_turns_and_one_that_hangs_keeps_no_other_from_its_turn():
    schedule, release, ran = Schedule(), threading.Event(), []
    assert [round(schedule.next_turn()) for _ in range(3)] == [0, SECONDS_APART, 2 * SECONDS_APART]
    for _ in range(40):
        schedule.add(lambda: (ran.append(1), release.wait()), every=600, first_in=0)
    try:
        until(lambda: len(ran) == 40, "every job to begin")
    finally:
        release.set()
        schedule.close()


def test_parcels_that_have_waited_a_day_behind_a_pause_send_a_daily_reminder(unstarted, start):
    def after(hours):
        shop.clock.now += hours * HOUR
        pause_reminder.queue_if_due(shop.ctx)
        return [alert for alert in queued_alerts(shop) if "behind the pause" in alert]

    unstarted.settings["alerts"] = NOWHERE
    shop = start()
    shop.reconcile()
    commands.pause(shop.ctx)
    assert after(72) == [], "a pause with no parcel is nobody's wait"
    order, _ = shop.paid_order()
    shop.deliver()
    assert [len(after(hours)) for hours in (23, 2, 22, 3)] == [0, 1, 1, 2]
    assert f"1 order cannot be sent to the courier: {order.id}." in after(0)[0]
    commands.resume(shop.ctx, skip_deliveries=False)
    assert len(after(48)) == 2


def test_shops_that_share_a_backup_folder_each_get_their_own_backups_and_delete_no_others(tmp_path):
    everyones, owners = tmp_path / "backups", []
    for name, keep, days in (("bakery", 3, 3), ("bikes", 1, 4)):
        (tmp_path / name).mkdir()
        with closing(Shop(tmp_path / name)) as shop:
            shop.settings["backup"] = {"folder": str(everyones), "keep": keep}
            shop.restart()
            for _ in range(days):
                upkeep.back_up_daily(shop.ctx)
                shop.clock.now += DAY
        owners.append(sorted(file.name.partition("-")[0] for file in everyones.iterdir()))
    assert owners == [["bakery"] * 3, ["bakery"] * 3 + ["bikes"]]
