"""Acknowledgements, while the workers pay the orders"""

import contextlib
import os
import sqlite3
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bench.load import ROUNDS, Flood, Result, summary
from bench.process import Sidecar, running
from bench.report import say, target
from bench.shop import Shop

_REAL_WRITE = 0.08  # seconds that real WooCommerce takes for each order of a batch


@contextlib.contextmanager
def _baselines(folder: Path) -> Iterator[tuple[str, int]]:
    """Gives their address and their process's id."""
    with contextlib.closing(sqlite3.connect(folder / "textbook.db")) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE events (id TEXT PRIMARY KEY, type TEXT, body BLOB)")
    options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)}}
    with (
        (folder / "log").open("w") as log,
        running([sys.executable, "-m", "bench.baselines"], stdout=subprocess.PIPE, stderr=log, **options) as process,
    ):
        yield f"http://127.0.0.1:{int(process.stdout.readline())}", process.pid


def _against(textbook: Result, ours: Result) -> None:
    say("    times the textbook's rate", f"{ours.rate / textbook.rate:.2f}x")
    say("    share of the textbook's p99", f"{ours.p99 / textbook.p99:.1%}")


def run(folder: Path, padding: int = 0) -> None:
    """Only events of the usual size, with the store at a real one's pace, have a target for their speed."""
    rounds: dict[str, list[Result]] = defaultdict(list)
    with Shop().open() as shop:
        installed = Sidecar(folder / "installed", shop.settings())
        installed.command("reconcile")
        flood = Flood(shop, folder, padding)
        for _ in range(ROUNDS):
            rounds["ours"].append(flood.at_copy_of(installed))
            rounds["paced"].append(flood.at_copy_of(installed, _REAL_WRITE))
            with _baselines(Path(tempfile.mkdtemp(dir=folder))) as (url, pid):
                for route in ("empty", "textbook"):
                    rounds[route].append(flood.at(f"{url}/{route}", pid))

    empty = summary("empty Flask route, same server", rounds["empty"])
    textbook = summary("textbook receiver, same server", rounds["textbook"])
    ours = summary(f"woo-sidecar, events of {flood.size:,} bytes, with an instant store", rounds["ours"])
    say("    acknowledged, and found in the database", f"{sum(result.answered for result in rounds['ours']):,}")
    target("    orders paid during a flood", ours.paid, least=1)
    target("    peak memory", ours.memory, " MB", most=100)
    say("    share of the empty route's rate", f"{ours.rate / empty.rate:.0%}")
    _against(textbook, ours)
    paced = summary("woo-sidecar, with the store as slow as a real one", rounds["paced"])
    target("    orders paid during a flood", paced.paid, least=1)
    if padding:
        _against(textbook, paced)
    else:
        target("    times the textbook's rate", paced.rate / textbook.rate, "x", least=2)
        target("    share of the textbook's p99", 100 * paced.p99 / textbook.p99, "%", most=10)
