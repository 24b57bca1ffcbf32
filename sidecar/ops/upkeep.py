"""Housekeeping: the heartbeat to a monitor, and the daily pruning and backup."""

import os
import re
import shutil
import sqlite3
import threading
from datetime import UTC, datetime
from pathlib import Path

import requests
import structlog

from sidecar.config import Config
from sidecar.context import DAY, Context
from sidecar.ledger import pruning, sales, state
from sidecar.ledger.database import Unusable
from sidecar.ops import alerts, backups
from sidecar.wording import say

log = structlog.get_logger()
_SPARE_BYTES = 200 * 2**20  # a backup must never be what fills the database's disk
_one_backup_at_a_time = threading.Lock()  # many shops share a disk, and each measures the room that is left


def send_heartbeat(ctx: Context) -> None:
    """Tell a monitor that all went well, so that silence can raise the alarm."""
    if url := ctx.config.reconcile.heartbeat_url:
        try:
            with ctx.runtime.session() as session:
                session.get(url, timeout=10).raise_for_status()
        except requests.RequestException as error:
            log.error("heartbeat_failed", cause=type(error).__name__)


def prune_daily(ctx: Context) -> None:
    now = ctx.now()
    if not 0 <= now - state.get(ctx.ledger.read(), "pruned_at", 0) < DAY:
        pruning.prune(ctx.ledger, now - ctx.config.keep_days * DAY)
        with ctx.ledger.write() as db:
            sales.forget_old(db, now)
            state.put(db, "pruned_at", now)


def back_up_daily(ctx: Context) -> None:
    """Take today's backup unless it is there. While that fails, the owner is told once a day."""
    config, today = ctx.config, f"{datetime.fromtimestamp(ctx.now(), UTC):%Y%m%d}"
    target = config.backup.folder / f"{_backup_name(config)}-daily-{today}.db"
    if not config.backup.keep or ctx.ledger.broken():
        return
    try:
        if target.exists():
            return
        with _one_backup_at_a_time:
            _check_room(config.database, target.parent)
            backups.make(config.database, target)
        _delete_old_backups(target, config.backup.keep)
        log.info("backed_up", file=str(target))
    except (OSError, sqlite3.Error, Unusable) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        log.error("backup_failed", cause=str(cause))
        text = say(
            "Today's backup could not be written to {folder}: {cause}. It is tried again every hour.",
            folder=str(target.parent),
            cause=str(cause),
        )
        with ctx.ledger.write() as db:
            alerts.queue_once(config, db, f"backup {today}", say("the backup failed"), text, ctx.now())
        ctx.outbox_wakeup.notify()


def _backup_name(config: Config) -> str:
    """Other shops may use a folder outside this one's, and nearly every database is called sidecar.db."""
    home, name = config.database.parent, config.database.stem
    return name if Path(os.path.realpath(config.backup.folder)).is_relative_to(home) else f"{home.name}-{name}"


def _check_room(database: Path, folder: Path) -> None:
    folder.mkdir(0o700, exist_ok=True)
    backups.clear_leftovers(folder)
    if shutil.disk_usage(folder).free < database.stat().st_size + _SPARE_BYTES:
        raise Unusable(say("the disk has too little room"))


def _delete_old_backups(newest: Path, keep: int) -> None:
    """Only daily ones, so a backup that a person took stays. One that a wrong clock dated ahead does not count."""
    pattern = re.escape(newest.name.rpartition("-")[0]) + r"-[0-9]{8}\.db"
    older = [file for file in newest.parent.iterdir() if re.fullmatch(pattern, file.name) and file < newest]
    for file in sorted(older, reverse=True)[keep - 1 :]:
        file.unlink()
