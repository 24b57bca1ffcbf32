import contextlib
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import click

from sidecar import config
from sidecar.cli import users
from sidecar.cli.common import CannotRun, config_errors, load_config, shop_folders, shops_option
from sidecar.ledger.database import Unusable
from sidecar.ops import backups


@contextlib.contextmanager
def _failing_as(what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error, Unusable) as error:
        raise CannotRun(f"{what}: {error.strerror if isinstance(error, OSError) else error}.") from None


def _stamp() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}"


def _as_who_can_write(path: Path) -> contextlib.AbstractContextManager[None]:
    folder = path if os.path.isdir(path) else path.parent
    return contextlib.nullcontext() if os.access(folder, os.W_OK | os.X_OK) else users.as_caller()


def _back_up(database: Path, name: str | None) -> Path:
    """A `name` that ends in / is a folder, and is made if need be."""
    place = Path(name) if name else database.parent
    with _failing_as(f"Cannot back up to {place}"), _as_who_can_write(place):
        if name and name.endswith("/"):
            place.mkdir(0o700, exist_ok=True)
        target = place / f"{database.stem}-{_stamp()}.db" if place.is_dir() else place
        backups.make(database, target)
    return target


def _back_up_all(parent: Path, name: str | None) -> bool:
    """One shop's failure stops no other. Says whether all worked."""
    folders, worked = shop_folders(parent), True
    if name:
        with _failing_as(f"Cannot back up to {name}"):
            Path(name).mkdir(0o700, exist_ok=True)
    for folder in folders:
        try:
            with users.as_owner_of(folder), config_errors():
                target = _back_up(config.load_among_shops(folder).database, name and f"{name}/{folder.name}/")
            click.echo(f"{folder.name}: Backed up to {target}.")
        except CannotRun as error:
            click.echo(f"{folder.name}: {error.message}", err=True)
            worked = False
    return worked


@contextlib.contextmanager
def _readable(backup: Path, beside: Path) -> Iterator[Path]:
    """The backup, or a copy of it if only the caller can read it."""
    with users.as_caller():
        parts = [part for part in (backup, Path(f"{backup}-wal")) if part.is_file()]
    if all(os.access(part, os.R_OK) for part in parts):
        yield backup
        return
    with tempfile.TemporaryDirectory(prefix=".backup-", dir=beside.parent) as scratch:
        for part in parts:
            with Path(scratch, part.name).open("xb") as copy, users.as_caller(), part.open("rb") as original:
                shutil.copyfileobj(original, copy)
        yield Path(scratch, backup.name)


def _restore(database: Path, backup: Path) -> None:
    kept = database.with_name(f"{database.name}.replaced-{_stamp()}")
    with _failing_as(f"Cannot restore {backup}"), _readable(backup, database) as readable:
        backups.restore(readable, database, kept)
    click.echo(f"Restored {backup}." + (f" The database that was there is now {kept}." if kept.exists() else ""))
    click.echo("Start the service. It catches up by itself, and asks before it sends anything twice.")


@click.command("backup")
@click.argument("name", metavar="[FILE]", type=click.Path(readable=False), required=False)
@click.option("--restore", is_flag=True, help="Put FILE back in the database's place. Stop the service first.")
@shops_option
def command(name: str | None, restore: bool, parent: Path | None) -> None:
    """Copy the database to FILE, or into that folder, or beside itself. Safe while the service runs.

    With --shops, FILE is a folder, and gets a subfolder for each shop. It then exits with 1 if one of them fails.
    """
    if restore and (parent or not name):
        raise click.UsageError("Name the backup to restore, for one shop.")
    if parent:
        raise SystemExit(0 if _back_up_all(parent, name) else 1)
    database = load_config().database
    if restore and name:
        _restore(database, Path(name))
    else:
        click.echo(f"Backed up to {_back_up(database, name)}.")
