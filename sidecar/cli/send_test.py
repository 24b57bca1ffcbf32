from typing import get_args

import click

from sidecar.cli.common import CannotRun, load_config
from sidecar.cli.reading import json_option, print_json, say
from sidecar.rules.facts import NoticeKind
from sidecar.runtime import Runtime
from sidecar.setup import target_checks


@click.command("send-test")
@click.argument("name", metavar="TARGET")
@click.option(
    "--as",
    "kind",
    type=click.Choice(get_args(NoticeKind)),
    help='Give it this type in place of "test". A live target may then act on it.',
)
@json_option
def command(name: str, kind: str | None, as_json: bool) -> None:
    """Send a target a made-up action, to wire it up.

    It is signed like a real one, and has "test": true and order 0. Exits with 1 if the target does not take it,
    or if its lookup_url then does not find it.
    """
    config = load_config()
    if name not in config.targets:
        raise CannotRun(f"The config has no such target. It has: {', '.join(config.targets) or 'none'}.")
    trial = target_checks.send_test(config, name, Runtime(), kind)
    if as_json:
        outcome = {"taken": trial.taken, "found": trial.found, "error": trial.error or None}
        print_json({"target": name, "key": trial.key, **outcome})
    else:
        say(trial.text)
    raise SystemExit(1 if trial.error else 0)
