import zipfile
from importlib import resources
from pathlib import Path

import click

from sidecar.cli.common import CannotRun

NAME = "woo-sidecar-guard"


@click.command("guard")
@click.argument("file", type=click.Path(path_type=Path), default=".")
def command(file: Path) -> None:
    """Write the guard plugin as a zip for wp-admin's uploader, to FILE or into that folder."""
    path = file / f"{NAME}.zip" if file.is_dir() else file
    if path.suffix.lower() != ".zip":
        raise CannotRun(f"{path} is neither a folder nor a name that ends in .zip.")
    # WordPress installs it under the folder's name, so a later zip replaces this one.
    entry = zipfile.ZipInfo(f"{NAME}/{NAME}.php")
    entry.external_attr = 0o100644 << 16
    source = (resources.files("sidecar") / f"{NAME}.php").read_bytes()
    try:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(entry, source, zipfile.ZIP_DEFLATED)
    except OSError as error:
        raise CannotRun(f"Cannot write {path}: {error.strerror}.") from None
    click.echo(f"Wrote {path}. In wp-admin, open Plugins > Add Plugin > Upload Plugin, choose it, and activate it.")
