import zipfile
from pathlib import Path

import click

from sidecar.cli.common import CannotRun

NAME = "woo-sidecar-guard"
SOURCES = Path(__file__).parents[1] / "wordpress"


@click.command("guard")
@click.argument("file", type=click.Path(path_type=Path), default=".")
def command(file: Path) -> None:
    """Write the guard plugin and its wp-admin screens as a zip to upload, to FILE or into that folder."""
    path = file / f"{NAME}.zip" if file.is_dir() else file
    if path.suffix.lower() != ".zip":
        raise CannotRun(f"{path} is neither a folder nor a name that ends in .zip.")
    try:
        with zipfile.ZipFile(path, "w") as archive:
            for source in sorted(source for source in SOURCES.rglob("*") if source.is_file()):
                # WordPress installs it under the folder's name, so a later zip replaces this one.
                entry = zipfile.ZipInfo(f"{NAME}/{source.relative_to(SOURCES).as_posix()}")
                entry.external_attr = 0o100644 << 16
                archive.writestr(entry, source.read_bytes(), zipfile.ZIP_DEFLATED)
    except OSError as error:
        raise CannotRun(f"Cannot write {path}: {error.strerror}.") from None
    click.echo(f"Wrote {path}. In wp-admin, open Plugins > Add Plugin > Upload Plugin, choose it, and activate it.")
