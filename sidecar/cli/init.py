import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import click

from sidecar import config, gateways, layout, logs
from sidecar.cli import users
from sidecar.cli.common import config_errors, config_path, refuse_one_shop, shops_option
from sidecar.runtime import Runtime
from sidecar.setup.dialogue import Dialogue
from sidecar.setup.draft import FIRST_STEPS, Draft
from sidecar.setup.findings import wrap
from sidecar.setup.steps import SHORTEST_PASSWORD, OverviewSteps, Steps

STEPS = ("store", *gateways.names(), "webhooks", "alerts", "password", "read-only-password", "reinstate", "target")
_OVERVIEW_STEPS = ("webhooks", "alerts", "password")
_FLAGS = {
    "--store-url": "store.url",
    "--consumer-key": "store.consumer_key",
    "--consumer-secret": "store.consumer_secret",
    **{
        f"--{name}-{setting}".replace("_", "-"): f"{name}.{setting}"
        for name in gateways.names()
        for setting in gateways.settings(name).model_fields
    },
    "--public-url": "public_url",
    "--alert-urls": "alerts.urls",
    "--database": "database",
    "--listen": "listen",
}


class Answers(NamedTuple):
    """What flags have given that is no plain setting, or that must not be saved before its test."""

    alert_urls: str | None
    password: str | None
    read_only_password: str | None
    moved: bool
    new_account: bool
    target: tuple[str | None, str | None, str | None]  # its name, address and secret


def _setting_flags(function: Callable[..., None]) -> Callable[..., None]:
    fields = config.settings_of(config.model())
    for flag, setting in reversed(_FLAGS.items()):
        function = click.option(flag, setting.replace(".", "__"), help=fields[setting].description)(function)
    return function


def _given(flags: dict[str, str | None], pairs: tuple[str, ...]) -> dict[str, str]:
    given = {name.replace("__", "."): value for name, value in flags.items() if value is not None}
    if not all("=" in pair for pair in pairs):
        raise click.UsageError("Write --set as NAME=VALUE, such as store.grace_seconds=120.")
    return given | dict(pair.split("=", 1) for pair in pairs)


def _check_first(draft: Draft[Any], wanted: set[str]) -> None:
    """Stop on problems that no question will fix, before anything is typed or registered."""
    asked = {"store.url", "store.consumer_key", "store.consumer_secret"} if "store" in wanted else set()
    if "password" in wanted and draft.problem("dashboard.password_hash"):
        draft.set("dashboard.password_hash", None)
    asked |= {f"{name}.{q.setting}" for name in wanted & {*gateways.names()} for q in gateways.setup(name).questions}
    asked |= {"", *(setting.partition(".")[0] for setting in asked if draft.get(setting.partition(".")[0]) is None)}
    if left := [text for setting, text in draft.problems().items() if setting not in asked]:
        raise config.ConfigError("\n".join(left))
    if not os.access(folder := draft.path.resolve().parent, os.W_OK):
        raise config.ConfigError(f"Cannot write to {folder}. Make that folder, or run this as the user who owns it.")


def _named_steps(only: tuple[str, ...], given: dict[str, str], answers: Answers) -> set[str]:
    """A flag brings its step along, so that nothing is saved unchecked."""
    flagged = {
        "webhooks": "public_url" in given,
        "alerts": answers.alert_urls,
        "password": answers.password,
        "target": any(answers.target),
    }
    return {*only, *(setting.partition(".")[0] for setting in given), *(step for step, on in flagged.items() if on)}


def _connect_the_shop(steps: Steps, wanted: set[str], answers: Answers, *, choose_gateways: bool) -> None:
    if "store" in wanted:
        steps.store()
    names = [name for name in gateways.names() if name in wanted]
    if choose_gateways:
        names = list(dict.fromkeys((*steps.choose_gateways(), *names)))
    for name in names:
        steps.gateway(name)
    if wanted - {"alerts", "password", "read-only-password", "dashboard", "reinstate", "target"}:
        steps.database(moved=answers.moved, new_account=answers.new_account)
    steps.save("store")
    if "webhooks" in wanted:
        steps.webhooks()
    else:
        for name in names:
            steps.subscribe(name)


def _set_up_shop(dialogue: Dialogue, only: tuple[str, ...], named: set[str], answers: Answers) -> str:
    """Gives what to do next."""
    draft, steps = dialogue.draft, Steps(dialogue, Runtime())
    is_new, was_unfinished = "store" in draft.to_do, bool(draft.to_do)
    everything = is_new or not only
    _check_first(draft, {*STEPS} if everything else named)
    wanted = named | {*FIRST_STEPS} if everything else named
    gateways_are_named = is_new and not named.isdisjoint(gateways.names())
    _connect_the_shop(steps, wanted, answers, choose_gateways=everything and not gateways_are_named)
    if "alerts" in wanted:
        steps.alerts(answers.alert_urls, test="alerts" in only or "alerts" in draft.to_do)
    if "password" in wanted:
        steps.password(answers.password)
    if "read-only-password" in wanted:
        steps.read_only_password(answers.read_only_password)
    if "reinstate" in wanted:
        steps.reinstate()
    if "target" in wanted:
        steps.target(*answers.target)
    if draft.to_do:
        return "Run `woo-sidecar init` to answer the questions that are left."
    if steps.only_reads:
        return "Run `woo-sidecar reconcile --dry-run` for an audit. The service needs a key that can write."
    return _how_to_apply(draft.path.absolute().parent, is_new=was_unfinished)


def _how_to_apply(folder: Path, *, is_new: bool) -> str:
    name = folder.name
    if layout.is_among_shops(folder):
        which = f"--shop {name}" if folder.parent == layout.SHARED_SHOPS else f"--config {folder / layout.CONFIG}"
        return f"The service loads them within seconds, if it is running. Then run `woo-sidecar {which} doctor`."
    if folder.parent == layout.SEPARATE_SHOPS:
        start = f"woo-sidecar install {name}" if is_new else f"systemctl try-restart woo-sidecar@{name}"
        return f"Run `{start}` to put them to work, and then `woo-sidecar --shop {name} doctor`."
    start = "Start the service, or `woo-sidecar serve`" if is_new else "Restart the service if it is running"
    return f"{start}, and then run `woo-sidecar doctor`."


def _set_up_overview(dialogue: Dialogue, only: tuple[str, ...], named: set[str], answers: Answers) -> str:
    wanted = named if only else {*_OVERVIEW_STEPS}
    if others := {*only} - {*_OVERVIEW_STEPS}:
        raise click.UsageError(f"The overview has no step {min(others)}. Name the shop with --shop or --config.")
    _check_first(dialogue.draft, wanted & {"password"})
    steps = OverviewSteps(dialogue)
    if "webhooks" in wanted:
        dialogue.heading("The overview", "Under which address will the web server publish it? Each shop is below it.")
        dialogue.ask("public_url", "Public address")
    steps.save()
    if "alerts" in wanted:
        steps.alerts(answers.alert_urls, test="alerts" in only)
    if "password" in wanted:
        steps.password(answers.password)
    return "A running service loads them within seconds. Only a change of `listen` needs a restart."


@click.command("init")
@click.argument("only", nargs=-1, type=click.Choice(STEPS), metavar="[STEP]...")
@_setting_flags
@click.option("--set", "pairs", multiple=True, metavar="NAME=VALUE", help="Any other setting. `none` takes one out.")
@click.option("--password", help="The dashboard's password, or with the step read-only-password that one.")
@click.option("--password-file", type=click.File(encoding="utf-8-sig"), help="Read it from this file, or - for input.")
@click.option("--target-name", help="For the step `target`: a name for the courier. Default: courier.")
@click.option("--target-url", help="Where to POST to it.")
@click.option("--target-secret", help="Its signing secret. Default: a new one, which is printed.")
@click.option("--moved", is_flag=True, help="Confirm that the shop of this database has moved to the new address.")
@click.option("--new-account", is_flag=True, help="Confirm that the shop has moved to the account of the new key.")
@click.option("--force", is_flag=True, help="Save settings whose check fails.")
@click.option("--no-input", is_flag=True, help="Ask nothing.")
@shops_option
def command(
    only: tuple[str, ...],
    pairs: tuple[str, ...],
    password: str | None,
    password_file: TextIO | None,
    target_name: str | None,
    target_url: str | None,
    target_secret: str | None,
    moved: bool,
    new_account: bool,
    force: bool,
    no_input: bool,
    parent: Path | None,
    **flags: Any,
) -> None:
    """Ask for the keys, check them, and write the config file.

    It can be run again, and keeps what you do not change. To change one thing, name
    its STEP: store, a gateway, webhooks, alerts, password, read-only-password,
    reinstate or target. It changes no order.

    With --shops it sets up the overview of that folder's shops instead: its address, alerts and password.

    Exits with 1 if a check fails, and 2 if a setting is missing or refused.
    """
    logs.configure(logging.CRITICAL)
    password = password_file.read(1024).rstrip("\r\n") if password_file else password
    if password is not None and len(password) < SHORTEST_PASSWORD:
        raise click.UsageError(f"The password needs {SHORTEST_PASSWORD} characters or more.")
    password, for_reader = (None, password) if "read-only-password" in only else (password, None)
    given = _given(flags, pairs)
    target = (target_name, target_url, target_secret)
    answers = Answers(given.pop("alerts.urls", None), password, for_reader, moved, new_account, target)
    with config_errors():
        draft: Draft[Any]
        if parent:
            refuse_one_shop()
            click.get_current_context().with_resource(users.as_owner_of(parent))
            draft, set_up = Draft(parent / layout.SHOPS_CONFIG, config.Served), _set_up_overview
        else:
            draft, set_up = Draft(config_path() or Path(layout.CONFIG), config.model(), FIRST_STEPS), _set_up_shop
        dialogue = Dialogue(draft, given, asks=not no_input, force=force)
        after = set_up(dialogue, only, _named_steps(only, given, answers), answers)
    click.echo(f"\n{wrap(f'The settings are in {draft.path}. {after}')}")
