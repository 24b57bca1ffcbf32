"""The `woo-sidecar` process, seen from outside."""

import contextlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, Self

import requests
import tomli_w

from sidecar.ledger import state
from sidecar.ledger.database import Ledger
from sidecar.passwords import hash_password

PASSWORD = "only for the benchmark"


def until(condition: Callable[[], object], seconds: float = 300) -> None:
    end = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > end:
            raise TimeoutError(f"still waiting after {seconds} s")
        time.sleep(0.05)


@contextlib.contextmanager
def running(command: list[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Sidecar:
    """One installation: a config file and a database, with every other setting at its default."""

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        folder.mkdir(exist_ok=True)
        self._settings = settings
        self.folder, self.database, self._log = folder, folder / "sidecar.db", folder / "log"
        settings = {"listen": "127.0.0.1:0", "dashboard": {"password_hash": hash_password(PASSWORD)}, **settings}
        (folder / "sidecar.toml").write_text(tomli_w.dumps(settings))
        self.program = [sys.executable, "-m", "sidecar", "--config", str(folder / "sidecar.toml")]

    def copy(self, name: str) -> "Sidecar":
        shutil.rmtree(folder := self.folder.with_name(name), ignore_errors=True)
        shutil.copytree(self.folder, folder)
        os.sync()
        return Sidecar(folder, self._settings)

    def command(self, *words: str) -> str:
        done = subprocess.run([*self.program, *words], capture_output=True, text=True)
        assert done.returncode < 2, done.stderr  # 1 means that it found something
        return done.stdout

    def measured(self, output: IO[str], *words: str) -> tuple[float, float, float]:
        """Run a command. Gives its seconds, those of them on a CPU, and its peak in megabytes."""
        began, peak, cpu = time.perf_counter(), 0.0, 0.0
        environment = os.environ | {"TMPDIR": str(self.folder)}
        with running([*self.program, *words], stdout=output, env=environment) as process:
            while process.poll() is None:
                # Not getrusage, whose peak starts from this process's size.
                peak = max(peak, megabytes(process.pid, "VmHWM"))
                cpu = max(cpu, scheduled(process.pid)[0])
                time.sleep(0.05)
        return time.perf_counter() - began, cpu, peak

    @contextlib.contextmanager
    def serving(self) -> Iterator[Self]:
        """Ready once the first reconciliation's work is done."""
        with self._log.open("w") as log, running([*self.program, "serve"], stderr=log) as process:
            until(lambda: (self.logged("listening") and self.logged("reconciled")) or process.poll() is not None)
            assert process.poll() is None, self._log.read_text()
            self.pid, self.url = process.pid, f"http://127.0.0.1:{self.logged('listening')[0]['port']}"
            self.webhook = f"{self.url}/webhooks/stripe"
            until(self.idle)
            yield self

    def browser(self) -> Callable[[str], None]:
        """Signs in, and gives what fetches a page."""
        session = requests.Session()
        session.trust_env, session.auth = False, ("", PASSWORD)
        session.post(f"{self.url}/login", {"password": PASSWORD}).raise_for_status()

        def get(page: str) -> None:
            reply = session.get(self.url + page)
            reply.raise_for_status()
            assert "login" not in reply.url

        return get

    def logged(self, event: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self._log.read_text().split("\n")[:-1] if f'"event": "{event}"' in line]

    def value(self, sql: str, *parameters: object) -> Any:
        with contextlib.closing(sqlite3.connect(f"{self.database.as_uri()}?mode=ro", uri=True)) as db:
            return db.execute(sql, parameters).fetchone()[0]

    def forget_cut_off(self) -> None:
        """As if it had been installed long ago, so that earlier payments are not history."""
        with contextlib.closing(Ledger(self.database)) as ledger, ledger.write() as db:
            state.put(db, "cut_off", 0)
            db.execute("UPDATE state SET value = 0 WHERE key GLOB 'added:*'")  # each gateway has a cut-off too

    def idle(self) -> bool:
        sql = """SELECT EXISTS (SELECT 1 FROM work WHERE due_at < ? OR token IS NOT NULL)
                     OR EXISTS (SELECT 1 FROM actions WHERE channel = 'note' AND state IN ('queued', 'unknown'))"""
        return not self.value(sql, time.time() + 1)

    def paid(self) -> int:
        sql = "SELECT count(*) FROM actions WHERE channel = 'store' AND kind = 'pay' AND done_at IS NOT NULL"
        return int(self.value(sql))


def status(pid: int, field: str) -> int:
    """A number from /proc/PID/status. Memory is in KiB. A process that has ended gives 0."""
    found = re.search(rf"^{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE)
    return int(found[1]) if found else 0


def megabytes(pid: int, field: str = "VmRSS") -> float:
    return status(pid, field) * 1024 / 1e6


def cpu_seconds(pid: int) -> float:
    return scheduled(pid)[0]


def scheduled(pid: int) -> tuple[float, int]:
    """The seconds that its threads have spent on a CPU, and how often they were put on one."""
    threads = [path.read_text().split() for path in Path(f"/proc/{pid}/task").glob("*/schedstat")]
    return sum(int(thread[0]) for thread in threads) / 1e9, sum(int(thread[2]) for thread in threads)
