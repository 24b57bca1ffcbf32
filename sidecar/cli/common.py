"""What the commands share."""

import contextlib
import logging
import sqlite3
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from sidecar import config
from sidecar.ledger.database import Unusable

if TYPE_CHECKING:
    from sidecar.engine.core import Engine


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
    except Unusable as error:
        raise CannotRun(str(error)) from None
    except sqlite3.Error as error:
        raise CannotRun(f"The database cannot be used: {error}.") from None


@contextlib.contextmanager
def open_engine(*, owner: str = "", log_level: int = logging.ERROR) -> Iterator["Engine"]:
    # Commands that only read start faster without these.
    from sidecar import logs
    from sidecar.engine.core import Engine

    logs.configure(log_level)
    with database_errors(), contextlib.closing(Engine(load_config(), owner=owner)) as engine:
        yield engine
