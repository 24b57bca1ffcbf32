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
from sidecar.views.cases import Case, Detail
from sidecar.wording import english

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
    """The engine's context, for a command that must not create the database."""
    with reading(), open_engine() as engine:
        yield engine.ctx


def say(text: str = "", **style: Any) -> None:
    """Text from the store or a gateway must not drive the terminal."""
    click.secho("".join(c if c.isprintable() else " " for c in text).rstrip(), **style)


def plural(count: int, one: str, many: str = "") -> str:
    """For what only commands print, which is English. The rest uses `wording.counted`."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def heading(text: str) -> None:
    say()
    say(text, bold=True)


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value, enc_hook=english)))


def print_case(case: Case, zone: tzinfo) -> None:
    about = [f"Case {case.id}: {case.title}", case.order_number and f"order {case.order_number}"]
    about += [case.figure, "" if case.state == "open" else case.state]
    say(f"  {', '.join(filter(None, about))}", fg="yellow" if case.state == "open" else None)
    say(f"    {case.text} {case.courier}")
    if case.outcome:
        say(f"    How it ended: {case.outcome}")
    if isinstance(case, Detail):
        _print_detail(case, zone)
    else:
        if case.note:
            say(f"    Your note: {case.note}")
        if case.choice:
            say(f"    You chose {case.choice}. `woo-sidecar cases {case.id}` says what it waits for.")
    if case.state == "open":
        due = times.moment(case.deadline, zone) if case.deadline else ""
        say(f"    {case.advice}" + ("" if due in case.text else f" Deadline: {due}."))
    if case.actions:
        say(f"    `woo-sidecar cases ACTION {case.id}` takes: {', '.join(case.actions)}", dim=True)


def _print_detail(case: Detail, zone: tzinfo) -> None:
    for later in case.followed_by:
        say(f"    Followed by case {later.id}: {later.title} ({later.state}).")
    for step in (step for step in case.steps if step.note):
        whose = f"Note by {step.person}" if step.person else "Your note"
        say(f"    {whose}: {step.note} ({step.action}, {times.moment(step.at, zone)})")
    if case.choice:
        say(f"    You chose {case.choice}. {case.waits_for}")
    if case.lapsed:
        say(f"    {case.lapsed}")
    for button in (button for button in case.buttons if button.partner):
        command = f"woo-sidecar combine {case.order_number} {button.partner}"
        say(f"    Order {button.partner} fits. If they are one purchase: `{command}`")
    for button in (button for button in case.buttons if button.payment):
        say(f"    To attach it: `woo-sidecar cases attach {case.id} --payment {button.payment.partition(':')[2]}`")
