"""Many shops in one process"""

import contextlib
import json
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import requests
import tomli_w

from bench.process import PASSWORD, Sidecar, megabytes, running, status, until
from bench.report import say, target
from bench.shop import Shop
from sidecar.passwords import hash_password

_PAYMENTS = 100  # in each shop's last month
_FLOOD_CONNECTIONS, _FLOOD_SECONDS = 64, 10
_CYCLE = 600  # seconds between reconciliations, by default
_TICKS = 100  # of /proc/PID/stat, in a second


def _cpu_seconds(pid: int) -> float:
    """Threads that have ended count too."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / _TICKS


class Agency:
    """The shops share one stand-in store, with the plugin, and one gateway account. Each has its own key."""

    def __init__(self, shop: Shop, folder: Path) -> None:
        self.shop, self.folder, self._log = shop, folder / "shops", folder / "log"
        self.folder.mkdir()
        self._dashboard = {"password_hash": hash_password(PASSWORD)}
        (self.folder / "shops.toml").write_text(tomli_w.dumps({"dashboard": self._dashboard}))
        self._template = Sidecar(folder / "template", shop.settings())
        self._template.command("reconcile")
        self.names: list[str] = []

    def grow_to(self, count: int) -> None:
        for number in range(len(self.names), count):
            settings = self.shop.settings() | {"dashboard": self._dashboard, "alerts": {"urls": ["json://127.0.0.1:9"]}}
            settings["stripe"]["api_key"] = key = f"rk_test_shop{number}"
            self.shop.stripe.add_key(key)
            copy = self._template.copy(name := f"shop-{number}").folder
            (copy / "sidecar.toml").write_text(tomli_w.dumps(settings))
            copy.rename(self.folder / name)
            self.names.append(name)

    @contextlib.contextmanager
    def serving(self) -> Iterator[None]:
        command = [sys.executable, "-m", "sidecar", "serve", "--shops", str(self.folder), "--listen", "127.0.0.1:0"]
        with self._log.open("w") as log, running(command, stderr=log) as process:
            until(lambda: self.logged("listening"))
            self.pid, self.url = process.pid, f"http://127.0.0.1:{self.logged('listening')[0]['port']}"
            yield

    def logged(self, event: str) -> list[dict[str, str]]:
        return [json.loads(line) for line in self._log.read_text().split("\n")[:-1] if f'"event": "{event}"' in line]

    def acknowledge(self, name: str, event: dict[str, object]) -> float:
        """Gives the milliseconds, on a new connection as a gateway would make."""
        delivery, began = self.shop.stripe.delivery(event), time.perf_counter()
        requests.post(f"{self.url}/{name}/webhooks/stripe", delivery.body, headers=delivery.headers).raise_for_status()
        return (time.perf_counter() - began) * 1000

    def use(self, event: dict[str, object]) -> None:
        """Every shop has reconciled, taken a webhook, and shown its first page."""
        while len({line["shop"] for line in self.logged("reconciled")}) < len(self.names):
            time.sleep(2)
        with requests.Session() as browser:
            browser.post(f"{self.url}/login", {"password": PASSWORD}).raise_for_status()
            for name in self.names:
                self.acknowledge(name, event)
                assert "Is my money right?" in browser.get(f"{self.url}/{name}/").text


def _size(agency: Agency, most: int) -> None:
    files = len(list(Path(f"/proc/{agency.pid}/fd").iterdir()))
    target(f"{len(agency.names)} shops, memory", megabytes(agency.pid), " MB", most=most)
    say("    threads and open files", f"{status(agency.pid, 'Threads')} and {files}")


def _idle(agency: Agency) -> None:
    before, earlier = _cpu_seconds(agency.pid), len(agency.logged("reconciled"))
    time.sleep(_CYCLE)
    share = 100 * (_cpu_seconds(agency.pid) - before) / _CYCLE
    runs = agency.logged("reconciled")[earlier:]
    target(f"    share of a core over {_CYCLE} idle seconds", share, "%", most=3)
    target("    shops that reconciled meanwhile", len({line["shop"] for line in runs}), least=len(agency.names))
    say("    most that finished in one second", str(max(Counter(line["timestamp"][:19] for line in runs).values())))


def _flood(agency: Agency, event: dict[str, object], folder: Path) -> None:
    flooded, neighbour = agency.names[:2]
    quiet = statistics.median(agency.acknowledge(neighbour, event) for _ in range(20))
    # One signed event again and again. Each is verified and committed.
    delivery, script = agency.shop.stripe.delivery(event), folder / "flood.lua"
    script.write_text(f'wrk.method = "POST"\nwrk.body = [==[{delivery.body.decode()}]==]')
    headers = [f"--header={name}: {value}" for name, value in delivery.headers.items()]
    options = ["-t1", f"-c{_FLOOD_CONNECTIONS}", f"-d{_FLOOD_SECONDS}", "-s", str(script), *headers]
    times, cpu_times = [], []
    with running(["wrk", *options, f"{agency.url}/{flooded}/webhooks/stripe"], stdout=subprocess.PIPE) as wrk:
        while wrk.poll() is None:
            before = _cpu_seconds(agency.pid)
            times.append(agency.acknowledge(neighbour, event))
            cpu_times.append(_cpu_seconds(agency.pid) - before)
            time.sleep(0.05)
        output = wrk.stdout.read().decode()
    sent = int(re.search(r"(\d+) requests in", output)[1])
    refused = int(found[1]) if (found := re.search(r"Non-2xx or 3xx responses: (\d+)", output)) else 0
    say(f"a flood on {_FLOOD_CONNECTIONS} connections at one shop", f"{sent - refused:,} stored, {refused:,} put off")
    say("    a neighbour's acknowledgement, median", f"{quiet:.0f} ms, then {statistics.median(times):.0f} ms")
    say("    the service's CPU time during one, at most", f"{max(cpu_times) * 1000:.0f} ms")
    target(f"    its longest delay, of {len(times)}", max(times) - quiet, " ms", most=250)


def run(folder: Path) -> None:
    with Shop().open() as shop:
        shop.store.guard = True
        shop.over_a_month(_PAYMENTS, shop.trade)
        event = shop.stripe.last_event("payment_intent.succeeded")
        agency = Agency(shop, folder)
        agency.grow_to(25)
        with agency.serving():
            agency.use(event)
            _size(agency, 200)
            agency.grow_to(100)
            agency.use(event)
            _idle(agency)
            _size(agency, 450)
            _flood(agency, event, folder)
