"""What the commands that show things share. Nothing here loads the engine."""

import contextlib
from collections.abc import Iterator
from datetime import tzinfo
from typing import TYPE_CHECKING, Any

import click
import msgspec

from sidecar.cli.common import database_errors, load_config, open_engine
from sidecar.config import Config
from sidecar.ledger import reports
from sidecar.ledger.database import Database
from sidecar.rules import times
from sidecar.views import words
from sidecar.views.cases import Case

if TYPE_CHECKING:
    from sidecar.context import Context

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
after_option = click.option(
    "--after", type=reports.read_mark, metavar="MARK", help="Go on from where an earlier list stopped."
)


@contextlib.contextmanager
def reading() -> Iterator[tuple[Config, Database]]:
    config = load_config()
    with database_errors(), reports.existing(config.database) as db:
        yield config, db


@contextlib.contextmanager
def acting() -> Iterator["Context"]:
    """For asking something of a database that is already there."""
    with reading(), open_engine() as engine:
        yield engine.ctx


def say(text: str = "", **style: Any) -> None:
    """Text from the store or a gateway must not drive the terminal."""
    click.secho("".join(c if c.isprintable() else " " for c in text).rstrip(), **style)


def heading(text: str) -> None:
    say()
    say(text, bold=True)


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)))


def print_case(case: Case, zone: tzinfo) -> None:
    about = [f"Case {case.id}: {case.title}", case.order_number and f"order {case.order_number}"]
    about += [words.money(case.amount, case.currency), "" if case.state == "open" else case.state]
    say(f"  {', '.join(filter(None, about))}", fg="yellow" if case.state == "open" else None)
    say(f"    {case.text}")
    if case.note:
        say(f"    Your note: {case.note}")
    if case.choice:
        say(f"    You chose {case.choice}, which has yet to be carried out.")
    if case.state == "open":
        say(f"    {case.advice}" + (f" Deadline: {times.moment(case.deadline, zone)}." if case.deadline else ""))
        say(f"    `woo-sidecar cases ACTION {case.id}` takes: {', '.join(case.actions)}", dim=True)
