from typing import get_args

import click

from sidecar.cli.common import CannotRun, load_config
from sidecar.cli.reading import json_option, print_json, say
from sidecar.fulfilment import sample, target_client
from sidecar.rules.facts import NoticeKind
from sidecar.runtime import Runtime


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
    config, runtime = load_config(), Runtime()
    if not (target := config.targets.get(name)):
        raise CannotRun(f"The config has no such target. It has: {', '.join(config.targets) or 'none'}.")
    key, body = sample.action(config.store.url, target, kind, runtime.clock())
    answer = target_client.send(runtime, target, key, body)
    taken, error, found = answer.has_it == "yes", answer.error, None
    if taken and target.lookup_url:
        lookup = target_client.look_up(runtime, target, key)
        if not (found := lookup.has_it == "yes"):
            error = lookup.error or "Its lookup says that it never got it, which would make a real one go twice."
    if as_json:
        print_json({"target": name, "key": key, "taken": taken, "found": found, "error": error or None})
    else:
        outcome = {"yes": "took", "no": "did not take", "unknown": "may not have got"}[answer.has_it]
        more = "Its lookup finds it." if found else error
        say(f"The target {name} {outcome} the test action {key}. {more}".strip())
    raise SystemExit(1 if error else 0)
