"""What the commands share: which shop is meant, and opening it."""

import contextlib
import logging
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sidecar import config, layout
from sidecar.cli import Choice, users
from sidecar.ledger import integrity
from sidecar.ledger.database import Broken, Unusable

if TYPE_CHECKING:
    from sidecar.engine.core import Engine

INCOMPLETE = 3  # the exit code of a run that started and could not finish

shops_option = click.option(
    "--shops",
    "parent",
    type=click.Path(exists=True, file_okay=False, readable=False, resolve_path=True, path_type=Path),
    metavar="DIR",
    help=f"For every subfolder of DIR that has a {layout.CONFIG}.",
)


class CannotRun(click.ClickException):
    exit_code = 2


def config_path() -> Path | None:
    """The chosen shop's config, or None if variables give it all. The command then works as that shop's user."""
    ctx = click.get_current_context()
    if "config" not in ctx.meta:
        ctx.meta["config"] = path = _chosen(ctx.obj)
        ctx.with_resource(users.as_owner_of(path.parent if path else Path()))
    found: Path | None = ctx.meta["config"]
    return found


def _chosen(choice: Choice) -> Path | None:
    here = Path(layout.CONFIG)
    if choice.shop:
        return _installed(choice.shop)
    if choice.config:
        return choice.config
    if os.path.lexists(here):
        return here
    if config.variable("store.url") in os.environ:
        return None
    return _installed(None) or here


def _installed(name: str | None) -> Path | None:
    try:
        shops = layout.installed_shops()
    except PermissionError:
        raise CannotRun("Run this with sudo for an installed shop, or name another with --config.") from None
    names = ", ".join(shops) or "none"
    if name and name not in shops:
        raise CannotRun(f"No shop is installed under that name. Installed: {names}.")
    if not name and len(shops) > 1:
        command = click.get_current_context().info_name
        raise CannotRun(f"Say which shop, as in `woo-sidecar --shop {min(shops)} {command}`. Installed: {names}.")
    return shops[name or min(shops)] / layout.CONFIG if shops else None


def load_config() -> config.Config:
    with config_errors():
        settings = config.load(config_path())
    # A config that is root's can name a database that is the service's.
    click.get_current_context().with_resource(users.as_owner_of(settings.database.parent))
    return settings


def refuse_one_shop() -> None:
    """For a command that was given --shops."""
    ctx = click.get_current_context().find_root()
    if ctx.obj.shop or ctx.get_parameter_source("config") is click.core.ParameterSource.COMMANDLINE:
        raise click.UsageError("--shops is for all the shops of a folder, so it goes without --config and --shop.")


def shop_folders(parent: Path) -> list[Path]:
    refuse_one_shop()
    try:
        folders = layout.shops_in(parent)
    except OSError as error:
        raise CannotRun(f"Cannot read {parent}: {error.strerror}. Run this with sudo.") from None
    if not folders:
        raise CannotRun(f"No subfolder of {parent} has a {layout.CONFIG}.")
    return folders


@contextlib.contextmanager
def config_errors() -> Iterator[None]:
    try:
        yield
    except config.ConfigError as error:
        raise CannotRun(str(error)) from None


@contextlib.contextmanager
def database_errors() -> Iterator[None]:
    try:
        yield
    except (Unusable, Broken) as error:
        raise CannotRun(str(error)) from None
    except sqlite3.Error as error:
        raise CannotRun(f"The database cannot be used: {error}.") from None


@contextlib.contextmanager
def open_engine(*, owner: str = "", log_level: int = logging.ERROR, unattended: bool = False) -> Iterator["Engine"]:
    """Nobody reads what an `unattended` command prints, so it also alerts on a broken database."""
    # Commands that only read start faster without these.
    from sidecar import logs
    from sidecar.engine.core import Engine
    from sidecar.ops import database_alarm, identity

    logs.configure(log_level)
    settings = load_config()
    with database_errors():
        try:
            engine = Engine(settings, owner=owner)
            with contextlib.closing(engine), logs.about_shop(identity.shop_name(settings)):
                yield engine
        except sqlite3.Error as error:
            fault = Broken(settings.database, integrity.DAMAGED) if integrity.is_damage(error) else error
            if unattended and isinstance(fault, Broken):
                database_alarm.sound(settings, str(fault))
            raise fault from None
