"""The `woo-sidecar` command. Each command is a module here, loaded only when it is called."""

import importlib
import os
import sqlite3
import traceback
from pathlib import Path
from typing import Any

import click

DEFAULT_CONFIG = Path("sidecar.toml")
_LEAST_SQLITE = (3, 37)  # for STRICT tables
COMMANDS = (
    "demo", "init", "doctor", "serve", "status", "reconcile", "statement", "order", "cases", "attach", "detach",
    "retry", "pause", "resume", "send-test", "backup", "guard",
)  # fmt: skip


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = f"{__name__}.{cmd_name.replace('-', '_')}"
        return importlib.import_module(module).command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        if sqlite3.sqlite_version_info < _LEAST_SQLITE:
            click.echo(
                f"Error: This Python has SQLite {sqlite3.sqlite_version}, and woo-sidecar needs 3.37 or newer. "
                "Debian 12, Ubuntu 22.04 and their successors have it.",
                err=True,
            )
            raise SystemExit(2)
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, EOFError, BrokenPipeError):
            raise
        except Exception as error:
            # Without its message, which may quote a key or a customer. Under a timer this goes to the log.
            where = "".join(traceback.format_tb(error.__traceback__))
            click.echo(f"{where}Error: The sidecar hit an unexpected {type(error).__name__}.", err=True)
            raise SystemExit(2) from None


@click.group(cls=Commands)
@click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    envvar="WOO_SIDECAR_CONFIG",
    help=f"The config file. Default: {DEFAULT_CONFIG}, if it is there.",
)
@click.version_option(package_name="woo-sidecar")
@click.pass_context
def main(ctx: click.Context, config: Path | None) -> None:
    """Keeps WooCommerce orders in agreement with their payments."""
    from_environment = "WOO_SIDECAR_STORE__URL" in os.environ and not DEFAULT_CONFIG.exists()
    ctx.obj = config or (None if from_environment else DEFAULT_CONFIG)
