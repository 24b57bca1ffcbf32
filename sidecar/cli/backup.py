import sqlite3
from datetime import UTC, datetime
from pathlib import Path

import click

from sidecar.cli.common import CannotRun, load_config
from sidecar.ledger.database import Unusable
from sidecar.ops import backups


@click.command("backup")
@click.argument("name", metavar="[FILE]", type=click.Path(), required=False)
@click.option("--restore", is_flag=True, help="Put FILE back in the database's place. Stop the service first.")
def command(name: str | None, restore: bool) -> None:
    """Copy the database to FILE, or into that folder, or beside itself. Safe while the service runs."""
    database, stamp = load_config().database, f"{datetime.now(UTC):%Y%m%d-%H%M%S}"
    file = Path(name) if name else None
    try:
        if not restore:
            if name and name.endswith("/"):
                Path(name).mkdir(0o700, exist_ok=True)
            file = file or database.parent
            target = file / f"{database.stem}-{stamp}.db" if file.is_dir() else file
            backups.make(database, target)
            click.echo(f"Backed up to {target}.")
        elif file:
            kept = database.with_name(f"{database.name}.replaced-{stamp}")
            backups.restore(file, database, kept)
            click.echo(f"Restored {file}." + (f" The database that was there is now {kept}." if kept.exists() else ""))
            click.echo("Start the service. It catches up by itself, and asks before it sends anything twice.")
        else:
            raise click.UsageError("Name the backup to restore.")
    except (OSError, sqlite3.Error, Unusable) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise CannotRun(
            f"Cannot restore {file}: {cause}." if restore else f"Cannot back up to {file}: {cause}."
        ) from None
