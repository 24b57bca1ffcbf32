"""`install` and `uninstall`."""

import contextlib
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NoReturn

import click

from sidecar import config, layout
from sidecar.cli import users
from sidecar.cli.common import CannotRun
from sidecar.setup import machine
from sidecar.setup.draft import FIRST_STEPS, Draft

_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,27}")  # a user's name, woo-NAME, may have 32 characters


def _check_name(ctx: click.Context, parameter: click.Parameter, name: str | None) -> str | None:
    if name is not None and not _NAME.fullmatch(name):
        raise click.BadParameter("use up to 28 small letters, digits and dashes, such as my-shop.")
    return name


@contextlib.contextmanager
def _on_this_machine() -> Iterator[None]:
    try:
        machine.check()
        yield
    except (machine.Failed, config.ConfigError) as error:
        raise CannotRun(str(error)) from None
    except OSError as error:
        raise CannotRun(f"Cannot change {error.filename}: {error.strerror}.") from None


def _hand_over(source: Path, name: str | None, shared: bool, listen: str | None, no_input: bool) -> NoReturn:
    """The new version does the rest, so that the units are its own."""
    click.echo(f"Installing {source} in {layout.PROGRAM} ...")
    machine.put_program(source)
    arguments = [name, "--shared" * shared, listen and f"--listen={listen}", "--no-input" * no_input]
    command = str(machine.installed_command())
    environment = {variable: value for variable, value in os.environ.items() if not variable.startswith("PYTHON")}
    os.execve(command, [command, "install", *filter(None, arguments)], environment)


def _start_a_config(path: Path, listen: str | None, steps: Sequence[str] = ()) -> None:
    """A config that is there already changes only if `listen` is given."""
    with users.as_owner_of(path.parent):
        draft = Draft(path, config.Served, steps)
        if listen:
            draft.set("listen", listen)
        draft.save_unchecked()


def _put_separate_shop(name: str, listen: str | None) -> Path:
    folder, user = layout.SEPARATE_SHOPS / name, f"woo-{name}"
    machine.put_user(user, folder)
    machine.put_folder(folder, user)
    if listen or not (folder / layout.CONFIG).exists():
        _start_a_config(folder / layout.CONFIG, listen or machine.free_address(), FIRST_STEPS)
    return folder


def _put_shared_shop(name: str, listen: str | None) -> Path:
    folder, overview = layout.SHARED_SHOPS / name, layout.SHARED_SHOPS / layout.SHOPS_CONFIG
    machine.put_user(machine.SHARED_USER, layout.SHARED_SHOPS)
    machine.put_shared_folder()
    machine.put_folder(folder, machine.SHARED_USER)
    if listen or not overview.exists():
        _start_a_config(overview, listen or machine.free_address())
    if not (folder / layout.CONFIG).exists():
        _start_a_config(folder / layout.CONFIG, None, FIRST_STEPS)
    return folder


def _put_shop(name: str, listen: str | None, *, shared: bool) -> Path:
    if shared and (layout.SEPARATE_SHOPS / name).exists():
        raise CannotRun(f"{name} has a service of its own. To move it, first run `woo-sidecar uninstall {name}`.")
    if not (shared or (layout.SHARED_SHOPS / name).exists()):
        return _put_separate_shop(name, listen)
    if problem := layout.why_not_a_name(name):
        raise CannotRun(problem)
    return _put_shared_shop(name, listen)


def _ask_the_questions(folder: Path) -> None:
    overview = folder.parent / layout.SHOPS_CONFIG
    if overview.exists() and not config.read(overview).get("dashboard"):
        subprocess.run([machine.installed_command(), "init", "--shops", folder.parent], check=False)
    subprocess.run([machine.installed_command(), "--shop", folder.name, "init"], check=False)


def _database(folder: Path) -> Path:
    with users.as_owner_of(folder):
        return config.load_among_shops(folder).database


def _start(folder: Path, *, asks: bool) -> None:
    name, shared = folder.name, folder.parent == layout.SHARED_SHOPS
    unit = layout.SHARED_UNIT if shared else layout.own_unit(name)
    if shared:
        machine.run("systemctl", "enable", "--now", unit)
    has_asked = asks and bool(layout.steps_to_do(folder / layout.CONFIG))
    if has_asked:
        _ask_the_questions(folder)
    if layout.steps_to_do(folder / layout.CONFIG):
        then = "It starts by itself after that." if shared else f"Then `sudo woo-sidecar install {name}` starts it."
        click.echo(f"{name} is installed in {folder}. Give it its keys: `sudo woo-sidecar --shop {name} init`. {then}")
    elif shared and (folder / layout.STOPPED).exists():
        click.echo(f"{name} stays stopped until you delete {folder / layout.STOPPED}.")
    elif not shared and machine.holds("is-enabled", layout.own_timer(name)):
        click.echo(f"{name} runs by its timer, so its service was not started.")
    elif shared or not has_asked or click.confirm(f"\nStart {name} now?", default=True):
        _run_service(folder, unit)


def _run_service(folder: Path, unit: str) -> None:
    name, database = folder.name, _database(folder)
    machine.run("systemctl", "enable", "--now", unit)
    if not machine.wait_until_served(database):
        raise CannotRun(f"{name} has not started. `journalctl -u {unit}` says why.")
    shared = unit == layout.SHARED_UNIT
    served = config.load_overview(folder.parent) if shared else config.load_among_shops(folder)
    address = f"http://{served.listen}/" + f"{name}/" * shared
    click.echo(f"{name} is running at {address}. Check it with `sudo woo-sidecar --shop {name} doctor`.")


@click.command("install")
@click.argument("name", required=False, callback=_check_name)
@click.option("--shared", is_flag=True, help="Add it to the one service of many shops. Default: a service of its own.")
@click.option("--listen", metavar="ADDRESS", help="Such as 127.0.0.1:8787. Default: the first free port from there.")
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, resolve_path=True, path_type=Path),
    help="The wheel or the clone to install. Default: the one that this program came from.",
)
@click.option("--no-input", is_flag=True, help="Ask nothing. Run `init` afterwards.")
def install(name: str | None, shared: bool, listen: str | None, source: Path | None, no_input: bool) -> None:
    """Make the shop NAME's user, folder and service, and put `woo-sidecar` on the path. It needs sudo and systemd.

    At a terminal it goes on to ask for the keys. It starts the shop once that is set up.

    It is safe to run again, and keeps every setting and database. From a newer version, or with --from, that is the
    upgrade: the services that are running are restarted on it. With no NAME, it does only that.
    """
    if not name and (shared or listen):
        raise click.UsageError("--shared and --listen need the shop's NAME.")
    with _on_this_machine():
        listen = listen and config.checked_address(listen)
        if source or not machine.is_the_installed_program():
            _hand_over(source or machine.own_source(), name, shared, listen, no_input)
        machine.put_command_and_units()
        machine.restart_outdated_services()
        if not name:
            click.echo(f"woo-sidecar is installed as {layout.COMMAND}.")
            return
        folder = _put_shop(name, listen, shared=shared)
        if listen:
            unit = layout.SHARED_UNIT if folder.parent == layout.SHARED_SHOPS else layout.own_unit(name)
            machine.run("systemctl", "try-restart", unit)
        _start(folder, asks=sys.stdin.isatty() and not no_input)


def _remove_shared_shop(folder: Path) -> Path:
    with users.as_owner_of(folder):
        (folder / layout.STOPPED).touch()
    with contextlib.suppress(config.ConfigError):  # the service then lets go of it once it has moved
        if not machine.wait_until_served(_database(folder), served=False):
            raise CannotRun(f"{folder.name} has not stopped. Stop {layout.SHARED_UNIT}, and run this again.")
    kept = machine.put_aside(folder)
    (kept / layout.STOPPED).unlink()
    return kept


def _remove_separate_shop(folder: Path) -> Path:
    name = folder.name
    machine.run("systemctl", "disable", "--now", layout.own_unit(name), layout.own_timer(name))
    machine.run("systemctl", "stop", f"woo-sidecar-reconcile@{name}.service")
    machine.remove_user(f"woo-{name}", folder)
    return machine.put_aside(folder)


def _remove_program() -> None:
    if shops := layout.installed_shops():
        raise CannotRun(f"First uninstall each shop by its name: {', '.join(shops)}.")
    if (layout.UNITS / layout.SHARED_UNIT).exists():
        machine.run("systemctl", "disable", "--now", layout.SHARED_UNIT)
    machine.remove_user(machine.SHARED_USER, layout.SHARED_SHOPS)
    if layout.SHARED_SHOPS.exists():
        machine.put_aside(layout.SHARED_SHOPS)
    machine.remove_program()
    kept = f" The keys and databases are still in {layout.REMOVED_SHOPS}." if layout.REMOVED_SHOPS.exists() else ""
    click.echo(f"woo-sidecar is uninstalled.{kept}")


@click.command("uninstall")
@click.argument("name", required=False)
def uninstall(name: str | None) -> None:
    """Stop the shop NAME, and remove its service and user. It deletes no keys or database, and changes no order.

    With no NAME, remove the program, once no shop is left.
    """
    with _on_this_machine():
        if name is None:
            _remove_program()
            return
        if not (folder := layout.installed_shops().get(name)):
            raise CannotRun("No shop is installed under that name.")
        kept = _remove_shared_shop(folder) if folder.parent == layout.SHARED_SHOPS else _remove_separate_shop(folder)
        click.echo(f"{name} is uninstalled. Its keys and database are now in {kept}, for you to move or delete.")
