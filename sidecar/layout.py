"""Where things are: in a folder of shops, and on a machine where `woo-sidecar install` has run."""

import contextlib
import os
import re
from collections.abc import Container
from pathlib import Path

from sidecar.wording import say

CONFIG = "sidecar.toml"  # in a shop's folder
STOPPED = "stopped"  # in a shop's folder, this file tells the service of many shops to leave it alone
STEPS_TO_DO = "# Unfinished. `woo-sidecar init` has yet to ask about: "  # begins a line of a config
SHOPS_CONFIG = "shops.toml"  # in a folder of shops

PROGRAM = Path("/opt/woo-sidecar")
COMMAND = Path("/usr/local/bin/woo-sidecar")
UNITS = Path("/etc/systemd/system")
SEPARATE_SHOPS = Path("/var/lib/woo-sidecar")  # each has a user and a service of its own
SHARED_SHOPS = Path("/var/lib/woo-sidecar-shops")  # one user and one service for all
REMOVED_SHOPS = Path("/var/lib/woo-sidecar-removed")
SHARED_UNIT = "woo-sidecar-shops.service"
OVERVIEW_PAGES = ("healthz", "login", "logout", "metrics", "static")


def why_not_a_name(name: str) -> str:
    """Among many shops, a folder's name is part of the shop's address. Gives "" if this one will do."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,62}", name):
        return "Give the shop's folder a name of up to 63 plain letters, digits, dots, dashes and underscores."
    return f"The overview has a page called {name}, so give the shop another name." if name in OVERVIEW_PAGES else ""


def shops_in(parent: Path, but: Container[str] = ()) -> list[Path]:
    """Each subfolder that has a config. One that cannot be looked into counts, so that it is reported."""
    names = (name for name in sorted(os.listdir(parent)) if name not in but)
    folders = (parent / name for name in names if not name.startswith(".") and name != "lost+found")
    return [folder for folder in folders if _may_have_a_config(folder)]


def _may_have_a_config(folder: Path) -> bool:
    try:
        os.lstat(folder / CONFIG)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def steps_to_do(path: Path) -> list[str]:
    """The steps of `init` that were never reached, as after Ctrl-C."""
    with contextlib.suppress(OSError), path.open(errors="replace") as file:
        for line in file.read(4096).splitlines():
            if line.startswith(STEPS_TO_DO):
                return line.removeprefix(STEPS_TO_DO).split()
    return []


def why_idle(folder: Path) -> str:
    """Why a service of many shops leaves this one alone, or "" if it does not."""
    if os.path.exists(folder / STOPPED):
        return say("It has been stopped. Delete the file `{file}` in its folder to start it.", file=STOPPED)
    if steps_to_do(folder / CONFIG):
        return say("It is not set up yet. Run `woo-sidecar init` for it, to the last question.")
    return ""


def installed_shops() -> dict[str, Path]:
    parents = (parent for parent in (SHARED_SHOPS, SEPARATE_SHOPS) if parent.is_dir())
    return {folder.name: folder for parent in parents for folder in shops_in(parent)}


def is_among_shops(folder: Path) -> bool:
    """Whether this shop's folder is served along with its neighbours."""
    return os.path.exists(folder.absolute().parent / SHOPS_CONFIG)


def own_unit(name: str) -> str:
    return f"woo-sidecar@{name}.service"


def own_timer(name: str) -> str:
    return f"woo-sidecar-reconcile@{name}.timer"
