"""The `woo-sidecar` command. A command's module is loaded only when it is called, so --help loads none."""

import importlib
import sqlite3
import traceback
from pathlib import Path
from typing import Any, NamedTuple

import click

_LEAST_SQLITE = (3, 37)  # for STRICT tables
# Each command's module and function, and its line in --help.
COMMANDS = {
    "demo": ("demo:command", "See it work on a pretend shop."),
    "install": ("install:install", "Set a shop up as a service of this machine, or upgrade."),
    "uninstall": ("install:uninstall", "Take a shop, or the program, off this machine."),
    "init": ("init:command", "Ask for the keys, check them, and write the config file."),
    "doctor": ("doctor:command", "Check the whole chain, and name the cure of each fault."),
    "serve": ("serve:command", "Receive webhooks and keep the orders right."),
    "status": ("status:command", "Say whether the money is right, and what needs you."),
    "reconcile": ("reconcile:command", "Compare payments and orders once."),
    "statement": ("statement:command", "Show a month's money, tied to payouts and to WooCommerce."),
    "order": ("order:command", "Show where an order stands, and how it got there."),
    "cases": ("cases:command", "List what needs a person, or act on it."),
    "attach": ("attach:attach", "Say that a payment is for this order."),
    "detach": ("attach:detach", "Say that a payment is not for its order."),
    "combine": ("combine:command", "Say that orders and their payments are one purchase."),
    "retry": ("cases:retry", "Try these cases again, or all that has given up."),
    "pause": ("pause:pause", "Keep watching, but change no order and send nothing."),
    "resume": ("pause:resume", "End a pause."),
    "send-test": ("send_test:command", "Send a target a made-up action."),
    "backup": ("backup:command", "Copy the database, or put a copy back."),
    "guard": ("guard:command", "Write the WordPress plugin as a zip to upload."),
}


class Choice(NamedTuple):
    """Which shop a command is about, as far as its options say."""

    config: Path | None
    shop: str | None


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, function = COMMANDS[cmd_name][0].partition(":")
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{module}"), function)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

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
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    envvar="WOO_SIDECAR_CONFIG",
    help="The config file. Default: sidecar.toml, or else that of the only installed shop.",
)
@click.option("--shop", metavar="NAME", help="An installed shop, by the name that `install` was given.")
@click.version_option(package_name="woo-sidecar")
@click.pass_context
def main(ctx: click.Context, config: Path | None, shop: str | None) -> None:
    """Keeps WooCommerce orders in agreement with their payments."""
    if shop and ctx.get_parameter_source("config") is click.core.ParameterSource.COMMANDLINE:
        raise click.UsageError("Give either --config or --shop.")
    ctx.obj = Choice(config, shop)
