import json
import logging
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click
import msgspec

from sidecar import config, gateways, layout, logs
from sidecar.cli import users
from sidecar.cli.common import CannotRun, config_errors, config_path, load_config, shop_folders, shops_option
from sidecar.cli.reading import json_option, plural, say
from sidecar.gateways.base import Finding, WebhookFault
from sidecar.runtime import Runtime
from sidecar.setup.dialogue import Dialogue
from sidecar.setup.draft import Draft
from sidecar.setup.examination import examine
from sidecar.setup.findings import faults, show
from sidecar.setup.steps import Steps

Found = list[tuple[str, Finding]]  # each finding with the part that it is about


def _is_sound(found: Found) -> bool:
    return not faults(finding for _, finding in found)


def _as_json(found: Found) -> dict[str, object]:
    rows = [{"part": part, **msgspec.structs.asdict(finding)} for part, finding in found]
    return {"ok": _is_sound(found), "findings": rows}


def _refused(error: Exception) -> Found:
    return [("config", Finding("fault", line)) for line in str(error).splitlines()]


def _title(part: str) -> str:
    return gateways.setup(part).title if part in gateways.names() else part.capitalize()


def _print_text(findings: Iterable[tuple[str, Finding]]) -> Found:
    """Each is printed as soon as it is known."""
    found: Found = []
    for part, finding in findings:
        if not found or found[-1][0] != part:
            click.secho(_title(part), bold=True)
        show(finding)
        found.append((part, finding))
    click.echo(f"\n{_tally(found)}. No order was changed.")
    return found


def _tally(found: Found) -> str:
    count = Counter(finding.level for _, finding in found)
    return ", ".join(plural(count[level], level) for level in ("fault", "warning"))


def _register_again(path: Path, found: Found, runtime: Runtime, *, unasked: bool) -> None:
    # A database of another shop or account means that this config is in doubt, so nothing is registered for it.
    if faults(finding for part, finding in found if part == "database"):
        return
    dialogue = Dialogue(Draft(path, config.model()), {}, asks=sys.stdin.isatty())
    for name in (part for part, finding in found if isinstance(finding, WebhookFault)):
        if unasked or dialogue.agrees(f"Register the webhook at {_title(name)} again now?", default=True):
            Steps(dialogue, runtime).register(name)
            restart = "Wait a few seconds" if layout.is_among_shops(path.parent) else "Restart the service"
            click.echo(f"{restart}, and then run `woo-sidecar doctor` again.")


def _examine_one(*, as_json: bool, test_alert: bool, register: bool) -> bool:
    runtime = Runtime()
    try:
        path, settings = config_path(), load_config()
    except CannotRun as error:
        if as_json:
            click.echo(json.dumps(_as_json(_refused(error)), indent=2))
        raise
    findings = examine(settings, path, runtime, test_alert=test_alert)
    if as_json:
        click.echo(json.dumps(_as_json(found := list(findings)), indent=2))
        return _is_sound(found)
    found = _print_text(findings)
    if path and (register or sys.stdin.isatty()):
        with config_errors():
            _register_again(path, found, runtime, unasked=register)
    return _is_sound(found)


def _examine_folder(folder: Path, *, test_alert: bool) -> Found:
    with users.as_owner_of(folder):
        try:
            settings = config.load_among_shops(folder)
        except config.ConfigError as error:
            return _refused(error)
        return list(examine(settings, folder / layout.CONFIG, Runtime(), test_alert=test_alert))


def _examine_all(parent: Path, *, as_json: bool, test_alert: bool) -> bool:
    """The text leaves out what is fine."""
    by_shop: dict[str, Found] = {}
    for folder in shop_folders(parent):
        by_shop[folder.name] = found = _examine_folder(folder, test_alert=test_alert)
        if not as_json:
            say(f"{folder.name}: {_tally(found)}", bold=True)
            for finding in (finding for _, finding in found if finding.level != "ok"):
                show(finding)
    sound = all(map(_is_sound, by_shop.values()))
    if as_json:
        shops = {name: _as_json(found) for name, found in by_shop.items()}
        click.echo(json.dumps({"ok": sound, "shops": shops}, indent=2))
    return sound


@click.command("doctor")
@json_option
@click.option("--test-alert", is_flag=True, help="Also send a test alert.")
@click.option("--register", is_flag=True, help="Register a missing or incomplete webhook again, without asking.")
@shops_option
def command(as_json: bool, test_alert: bool, register: bool, parent: Path | None) -> None:
    """Check the whole chain, and name the cause and cure of what is wrong. It changes no order.

    Exits with 0 if there is no fault, even with warnings, 1 if there is one, and 2 if the config cannot be read.
    """
    if register and (as_json or parent):
        raise click.UsageError("--register cannot be combined with --json or --shops.")
    logs.configure(logging.CRITICAL)
    if parent:
        sound = _examine_all(parent, as_json=as_json, test_alert=test_alert)
    else:
        sound = _examine_one(as_json=as_json, test_alert=test_alert, register=register)
    raise SystemExit(0 if sound else 1)
