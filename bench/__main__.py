import importlib
import os
import platform
import sqlite3
import statistics
import tempfile
import time
from pathlib import Path

import click

from bench import report

NAMES = (
    "acks", "acks_large", "plugin", "latency", "backlog", "store", "gateways", "quiet", "cost", "dry_run", "large",
    "commands", "statement", "mollie", "wp_admin", "shops", "soak",
)  # fmt: skip


def sync_time(folder: Path) -> float:
    times = []
    with (folder / "sync").open("wb", buffering=0) as file:
        for _ in range(200):
            began = time.perf_counter()
            file.write(bytes(4096))
            os.fsync(file.fileno())
            times.append(time.perf_counter() - began)
    return statistics.median(times)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option(
    "--folder",
    type=click.Path(exists=True, file_okay=False),
    default="/var/tmp",
    show_default=True,
    help="Where the databases go. It must be on a real disk, with 3 GB free.",
)
def main(names: tuple[str, ...], folder: str) -> None:
    """Run these benchmarks, or all. Exits with 1 if a target is missed or not measured. Needs Linux and wrk."""
    with tempfile.TemporaryDirectory(prefix="woo-sidecar-bench-", dir=folder) as scratch:
        print(f"{os.cpu_count()} cores, {platform.machine()}, load {os.getloadavg()[0]:.1f}", end=", ")
        print(f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}", end=", ")
        print(f"a synced append takes {sync_time(Path(scratch)) * 1000:.2f} ms")
        for name in names or NAMES:
            module, began = importlib.import_module(f"bench.{name}"), time.monotonic()
            click.secho(f"\n{name}: {module.__doc__}", bold=True)
            module.run(Path(tempfile.mkdtemp(dir=scratch)))
            print(f"  ({time.monotonic() - began:.0f} s)")
    raise SystemExit(bool(report.missed))


if __name__ == "__main__":
    main()
