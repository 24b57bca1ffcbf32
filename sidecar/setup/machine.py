"""What `install` and `uninstall` do to a machine. Each step looks at what is there, so it can be repeated."""

import contextlib
import importlib.metadata
import json
import os
import pwd
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from shutil import move, rmtree
from urllib.parse import unquote, urlsplit

from sidecar import config, layout
from sidecar.ops import loaded_config

SHARED_USER = "woosidecar"  # with no dash, so that no shop's own user has this name
UNIT_SOURCES = Path(__file__).parents[1] / "systemd"
_HIDDEN_FROM_SERVICES = ("/root", "/home", "/run/user")
_PORTS = range(8787, 9787)
_PATIENCE = 90  # a request to a store that hangs can take a minute


class Failed(Exception):
    """Says what could not be done."""


def run(*command: str | Path) -> None:
    try:
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, umask=0o022)
    except FileNotFoundError:
        raise Failed(f"This machine has no {command[0]}.") from None
    if done.returncode:
        raise Failed(f"`{' '.join(map(str, command))}` failed:\n{done.stdout.strip()}")


def holds(question: str, unit: str) -> bool:
    """Asks systemd, with `is-active` or `is-enabled`."""
    return subprocess.run(["systemctl", "--quiet", question, unit], capture_output=True).returncode == 0


def check() -> None:
    if os.geteuid() != 0:
        raise Failed("Run this with sudo.")
    if not Path("/run/systemd/system").is_dir():
        raise Failed("This machine does not run systemd. Use the container, or run `woo-sidecar serve` yourself.")


def installed_command() -> Path:
    return layout.PROGRAM / "bin" / "woo-sidecar"


def is_the_installed_program() -> bool:
    return Path(sys.prefix).resolve() == layout.PROGRAM.resolve()


def own_source() -> Path:
    """The wheel or the clone from which pip installed this program."""
    record = importlib.metadata.distribution("woo-sidecar").read_text("direct_url.json")
    url = urlsplit(json.loads(record)["url"] if record else "")
    if url.scheme != "file" or not os.path.exists(unquote(url.path)):
        raise Failed("The wheel that this program came from is not here any more. Name it with --from.")
    return Path(unquote(url.path))


def put_program(source: Path) -> None:
    if not (layout.PROGRAM / "bin" / "pip").exists():
        python = Path(sys.executable).resolve()
        hidden = any(python.is_relative_to(folder) for folder in _HIDDEN_FROM_SERVICES)
        run("/usr/bin/python3" if hidden else python, "-m", "venv", layout.PROGRAM)
    pip = (layout.PROGRAM / "bin" / "python", "-I", "-m", "pip", "install", "--quiet")
    run(*pip, source)
    run(*pip, "--force-reinstall", "--no-deps", source)  # pip passes over a new build with the old version number


def put_command_and_units() -> None:
    if layout.COMMAND.resolve() != installed_command().resolve():
        if os.path.lexists(layout.COMMAND):
            raise Failed(f"{layout.COMMAND} is another program. Remove it, and run this again.")
        layout.COMMAND.symlink_to(installed_command())
    for source in UNIT_SOURCES.iterdir():
        (layout.UNITS / source.name).write_bytes(source.read_bytes())
        (layout.UNITS / source.name).chmod(0o644)
    run("systemctl", "daemon-reload")


def restart_outdated_services() -> None:
    """Only after the program has changed, so that adding a shop interrupts no other."""
    stamp = layout.PROGRAM / "restarted"
    if not stamp.exists() or stamp.stat().st_mtime < installed_command().stat().st_mtime:
        run("systemctl", "try-restart", "woo-sidecar@*.service", layout.SHARED_UNIT)
        stamp.touch()


def _account(user: str) -> pwd.struct_passwd | None:
    try:
        return pwd.getpwnam(user)
    except KeyError:
        return None


def put_user(user: str, home: Path) -> None:
    if not (account := _account(user)):
        run("useradd", "--system", "--user-group", "--shell", "/usr/sbin/nologin", "--home-dir", home, user)
    elif Path(account.pw_dir) != home:
        raise Failed(f"This machine already has a user {user}, whose home is {account.pw_dir}. Choose another name.")


def put_folder(folder: Path, user: str) -> None:
    """It also takes over a folder that was moved here, or in which root has left files."""
    if folder.is_symlink():
        raise Failed(f"{folder} is a link. Put the folder itself there.")
    if not folder.parent.exists():
        folder.parent.mkdir()
        folder.parent.chmod(0o755)
    folder.mkdir(0o700, exist_ok=True)
    _give(folder, user)


def put_shared_folder() -> None:
    """A chown that changes nothing still marks each config as changed, and the service would restart every shop."""
    folder, account = layout.SHARED_SHOPS, _account(SHARED_USER)
    if account and folder.exists() and folder.lstat().st_uid == account.pw_uid:
        _give(folder, SHARED_USER, "--from=root")
    else:
        put_folder(folder, SHARED_USER)


def _give(folder: Path, user: str, *options: str) -> None:
    run("chown", "--recursive", "--no-dereference", *options, f"{user}:", folder)


def free_address() -> str:
    """A port on loopback that no program has, and that no other installed shop will want."""
    taken = set(_configured_ports())
    for port in (port for port in _PORTS if port not in taken):
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return f"127.0.0.1:{port}"
    raise Failed("No port is free. Name one with --listen.")


def _configured_ports() -> Iterator[int]:
    for path in (*layout.SEPARATE_SHOPS.glob(f"*/{layout.CONFIG}"), layout.SHARED_SHOPS / layout.SHOPS_CONFIG):
        with contextlib.suppress(config.ConfigError, ValueError):
            yield int(str(config.read(path).get("listen", _PORTS[0])).rpartition(":")[2])


def is_served(database: Path) -> bool:
    return loaded_config.of_service(database) is not None


def wait_until_served(database: Path, *, served: bool = True) -> bool:
    deadline = time.monotonic() + _PATIENCE
    while is_served(database) != served:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.2)
    return True


def put_aside(folder: Path) -> Path:
    """It becomes root's, since its user's number may be given to someone else."""
    layout.REMOVED_SHOPS.mkdir(0o700, exist_ok=True)
    kept = layout.REMOVED_SHOPS / f"{folder.name}-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    move(folder, kept)
    _give(kept, "root")
    return kept


def remove_user(user: str, home: Path) -> None:
    if (account := _account(user)) and Path(account.pw_dir) == home:
        run("userdel", user)


def remove_program() -> None:
    if layout.COMMAND.is_symlink() and layout.COMMAND.readlink() == installed_command():
        layout.COMMAND.unlink()
    for source in UNIT_SOURCES.iterdir():
        (layout.UNITS / source.name).unlink(missing_ok=True)
    run("systemctl", "daemon-reload")
    with contextlib.suppress(OSError):  # it stays if it holds anything
        layout.SEPARATE_SHOPS.rmdir()
    if layout.PROGRAM.exists():
        rmtree(layout.PROGRAM)
