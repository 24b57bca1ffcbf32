import logging
import os
from collections.abc import Callable
from typing import Any, TextIO

import click

from sidecar import config, gateways, logs
from sidecar.cli import DEFAULT_CONFIG
from sidecar.cli.common import CannotRun
from sidecar.runtime import Runtime
from sidecar.setup.dialogue import Dialogue
from sidecar.setup.draft import Draft
from sidecar.setup.findings import wrap
from sidecar.setup.steps import SHORTEST_PASSWORD, Steps

STEPS = ("store", *gateways.names(), "webhooks", "alerts", "password", "read-only-password", "reinstate")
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


def _check_first(draft: Draft, wanted: set[str]) -> None:
    """Stop on problems that no question will fix, before anything is typed or registered."""
    asked = {"store.url", "store.consumer_key", "store.consumer_secret"} if "store" in wanted else set()
    if "password" in wanted and draft.problem("dashboard.password_hash"):
        draft.set("dashboard.password_hash", None)
    asked |= {f"{name}.{q.setting}" for name in wanted & {*gateways.names()} for q in gateways.setup(name).questions}
    asked |= {"", *(setting.partition(".")[0] for setting in asked if draft.get(setting.partition(".")[0]) is None)}
    if left := [text for setting, text in config.problems(draft.values).items() if setting not in asked]:
        raise config.ConfigError("\n".join(left))
    if not os.access(folder := draft.path.resolve().parent, os.W_OK):
        raise config.ConfigError(f"Cannot write to {folder}. Make that folder, or run this as the user who owns it.")


@click.command("init")
@click.argument("only", nargs=-1, type=click.Choice(STEPS), metavar="[STEP]...")
@_setting_flags
@click.option("--set", "pairs", multiple=True, metavar="NAME=VALUE", help="Any other setting. `none` takes one out.")
@click.option("--password", help="The dashboard's password, or with the step read-only-password that one.")
@click.option("--password-file", type=click.File(encoding="utf-8-sig"), help="Read it from this file, or - for input.")
@click.option("--moved", is_flag=True, help="Confirm that the shop of this database has moved to the new address.")
@click.option("--force", is_flag=True, help="Save settings whose check fails.")
@click.option("--no-input", is_flag=True, help="Ask nothing.")
def command(
    only: tuple[str, ...],
    pairs: tuple[str, ...],
    password: str | None,
    password_file: TextIO | None,
    moved: bool,
    force: bool,
    no_input: bool,
    **flags: Any,
) -> None:
    """Ask for the keys, check them, and write the config file.

    It can be run again, and keeps what you do not change. To change one thing, name
    its STEP: store, a gateway, webhooks, alerts, password, read-only-password or
    reinstate. It changes no order.

    Exits with 1 if a check fails, and 2 if a setting is missing or refused.
    """
    logs.configure(logging.CRITICAL)
    password = password_file.read(1024).rstrip("\r\n") if password_file else password
    if password is not None and len(password) < SHORTEST_PASSWORD:
        raise click.UsageError(f"The password needs {SHORTEST_PASSWORD} characters or more.")
    password, for_reader = (None, password) if "read-only-password" in only else (password, None)
    given = _given(flags, pairs)
    alert_urls = given.pop("alerts.urls", None)  # held back until their test, since earlier steps save
    try:
        draft = Draft(click.get_current_context().obj or DEFAULT_CONFIG)
        steps = Steps(Dialogue(draft, given, asks=not no_input, force=force), Runtime())
        # A flag brings its step along, so that nothing is saved unchecked.
        wanted = {*only, *(setting.partition(".")[0] for setting in given)}
        others = {"webhooks": "public_url" in given, "alerts": alert_urls, "password": password}
        wanted |= {step for step, flag in others.items() if flag}
        everything = not (only and draft.existed)
        _check_first(draft, {*STEPS} if everything else wanted)
        if everything:
            wanted |= {"store", "webhooks", "alerts", "password", "reinstate"}
        if "store" in wanted:
            steps.store()
        names = [name for name in gateways.names() if name in wanted]
        if everything and not (names and not draft.existed):
            names = list(dict.fromkeys((*steps.choose_gateways(), *names)))
        for name in names:
            steps.gateway(name)
        if wanted - {"alerts", "password", "read-only-password", "dashboard", "reinstate"}:
            steps.database(moved=moved)
        steps.save()
        if "webhooks" in wanted:
            steps.webhooks()
        else:
            for name in names:
                steps.subscribe(name)
        if "alerts" in wanted:
            steps.alerts(alert_urls, test="alerts" in only or not draft.existed)
        if "password" in wanted:
            steps.password(password)
        if "read-only-password" in wanted:
            steps.read_only_password(for_reader)
        if "reinstate" in wanted:
            steps.reinstate()
    except config.ConfigError as error:
        raise CannotRun(str(error)) from None
    after = "Restart the service if it is running" if draft.existed else "Start the service, or `woo-sidecar serve`"
    after += ", and then run `woo-sidecar doctor`."
    if steps.only_reads:
        after = "Run `woo-sidecar reconcile --dry-run` for an audit. The service needs a key that can write."
    click.echo(f"\n{wrap(f'The settings are in {draft.path}. {after}')}")
