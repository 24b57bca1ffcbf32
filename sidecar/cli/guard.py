from pathlib import Path

import click

from sidecar import plugin
from sidecar.cli.common import CannotRun


@click.command("guard")
@click.argument("file", type=click.Path(path_type=Path), default=".")
def command(file: Path) -> None:
    """Write the guard plugin and its wp-admin screens as a zip to upload, to FILE or into that folder."""
    path = file / f"{plugin.NAME}.zip" if file.is_dir() else file
    if path.suffix.lower() != ".zip":
        raise CannotRun(f"{path} is neither a folder nor a name that ends in .zip.")
    try:
        path.write_bytes(plugin.archive())
    except OSError as error:
        raise CannotRun(f"Cannot write {path}: {error.strerror}.") from None
    click.echo(f"Wrote {path}. In wp-admin, open Plugins > Add Plugin > Upload Plugin, choose it, and activate it.")
