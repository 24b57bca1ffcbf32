"""What the commands share."""

import contextlib
import logging
import sqlite3
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from sidecar import config
from sidecar.ledger import integrity
from sidecar.ledger.database import Broken, Unusable

if TYPE_CHECKING:
    from sidecar.engine.core import Engine

INCOMPLETE = 3  # the exit code of a run that started and could not finish


class CannotRun(click.ClickException):
    exit_code = 2


def load_config() -> config.Config:
    try:
        return config.load(click.get_current_context().obj)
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
    from sidecar.ops import database_alarm

    logs.configure(log_level)
    settings = load_config()
    with database_errors():
        try:
            with contextlib.closing(Engine(settings, owner=owner)) as engine:
                yield engine
        except sqlite3.Error as error:
            fault = Broken(settings.database, integrity.DAMAGED) if integrity.is_damage(error) else error
            if unattended and isinstance(fault, Broken):
                database_alarm.sound(settings, str(fault))
            raise fault from None
