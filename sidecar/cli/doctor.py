import json
import logging
import sys
from collections import Counter
from pathlib import Path

import click
import msgspec

from sidecar import config, gateways, logs
from sidecar.cli.common import CannotRun, load_config
from sidecar.cli.reading import json_option
from sidecar.gateways.base import Finding, WebhookFault
from sidecar.runtime import Runtime
from sidecar.setup.dialogue import Dialogue
from sidecar.setup.draft import Draft
from sidecar.setup.examination import examine
from sidecar.setup.findings import faults, show
from sidecar.setup.steps import Steps
from sidecar.views.words import plural


def _print_json(found: list[tuple[str, Finding]]) -> None:
    rows = [{"part": part, **msgspec.structs.asdict(finding)} for part, finding in found]
    click.echo(json.dumps({"ok": not faults(finding for _, finding in found), "findings": rows}, indent=2))


def _title(part: str) -> str:
    return gateways.setup(part).title if part in gateways.names() else part.capitalize()


def _print_text(
    settings: config.Config, path: Path | None, runtime: Runtime, test_alert: bool
) -> list[tuple[str, Finding]]:
    found: list[tuple[str, Finding]] = []
    for part, finding in examine(settings, path, runtime, test_alert=test_alert):
        if not found or found[-1][0] != part:
            click.secho(_title(part), bold=True)
        show(finding)
        found.append((part, finding))
    count = Counter(finding.level for _, finding in found)
    tally = ", ".join(plural(count[level], level) for level in ("fault", "warning"))
    click.echo(f"\n{tally}. No order was changed.")
    return found


@click.command("doctor")
@json_option
@click.option("--test-alert", is_flag=True, help="Also send a test alert.")
@click.option("--register", is_flag=True, help="Register a missing or incomplete webhook again, without asking.")
def command(as_json: bool, test_alert: bool, register: bool) -> None:
    """Check the whole chain, and name the cause and cure of what is wrong. It changes no order.

    Exits with 0 if there is no fault, even with warnings, 1 if there is one, and 2 if the config cannot be read.
    """
    if as_json and register:
        raise click.UsageError("--register cannot be combined with --json.")
    logs.configure(logging.CRITICAL)
    path, runtime = click.get_current_context().obj, Runtime()
    try:
        settings = load_config()
    except CannotRun as error:
        if as_json:
            _print_json([("config", Finding("fault", line)) for line in error.message.splitlines()])
        raise
    if as_json:
        _print_json(found := list(examine(settings, path, runtime, test_alert=test_alert)))
    else:
        found = _print_text(settings, path, runtime, test_alert)
    # A database of another shop or account means that this config is in doubt, so nothing is registered for it.
    sound = not faults(finding for part, finding in found if part == "database")
    if path and sound and not as_json and (register or sys.stdin.isatty()):
        try:
            dialogue = Dialogue(Draft(path), {}, asks=sys.stdin.isatty())
            for name in (part for part, finding in found if isinstance(finding, WebhookFault)):
                if register or dialogue.agrees(f"Register the webhook at {_title(name)} again now?", default=True):
                    Steps(dialogue, runtime).register(name)
                    click.echo("Restart the service, and then run `woo-sidecar doctor` again.")
        except config.ConfigError as error:
            raise CannotRun(str(error)) from None
    raise SystemExit(1 if faults(finding for _, finding in found) else 0)
