"""Each command, on a small database and on one with 1,000,000 events and 200,000 orders"""

import resource
import subprocess
import time
from pathlib import Path

from bench.grow import grow
from bench.large import TIMES, seed
from bench.process import Sidecar
from bench.report import say
from bench.shop import Shop

_COMMANDS = (
    "--help", "guard", "status", "cases", "order 100", "pause", "resume", "retry", "detach pi_none",
    "init store --no-input", "doctor", "reconcile", "reconcile --dry-run", "statement", "backup copy.db",
)  # fmt: skip


def _timed(sidecar: Sidecar, command: str) -> str:
    def cpu_seconds() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began, before = time.perf_counter(), cpu_seconds()
    done = subprocess.run([*sidecar.program, *command.split()], cwd=sidecar.folder, capture_output=True, text=True)
    assert done.returncode < 2, done.stderr  # 1 means that it found something
    return f"{time.perf_counter() - began:5.2f} s ({cpu_seconds() - before:5.2f} s of CPU)"


def run(folder: Path) -> None:
    with Shop().open() as shop:
        small = Sidecar(folder / "small", shop.settings())
        seed(shop, small)
        large = small.copy("large")
        grow(large.database, TIMES)
        say(
            "stored",
            f"{small.database.stat().st_size / 1e6:.0f} MB, then {large.database.stat().st_size / 1e6:,.0f} MB",
        )
        for command in _COMMANDS:
            say(command, f"{_timed(small, command)}, then {_timed(large, command)}")
