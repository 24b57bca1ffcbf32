"""Acknowledgements, while the workers pay the orders"""

import contextlib
import importlib.util
import os
import sqlite3
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import requests

from bench.load import ROUNDS, Flood, Result, summary
from bench.process import Sidecar, running, until
from bench.report import say, skip, target
from bench.shop import Shop
from sidecar.web import server

# With one thread the textbook receiver never meets SQLite's busy handler, which is what spoils its p99.
# A tenth of that p99 is about an empty route's, so there the sidecar need only be no slower.
_SERVERS = {"uvicorn": ("uvicorn", 16), "granian": ("granian", 16), "granian, 1 thread": ("granian", 1)}


def _answers(port: int) -> bool:
    with contextlib.suppress(requests.ConnectionError):
        return requests.post(f"http://127.0.0.1:{port}/empty").ok
    return False


@contextlib.contextmanager
def _baselines(folder: Path, on: str, threads: int) -> Iterator[str]:
    with contextlib.closing(sqlite3.connect(folder / "textbook.db")) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE events (id TEXT PRIMARY KEY, type TEXT, body BLOB)")
    options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)}}
    listener = server.listen(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    if on == "granian":
        listener.close()
        command = f"granian --interface wsgi --blocking-threads {threads} --port {port} bench.baselines:app"
    else:
        command, options["pass_fds"] = f"bench.baselines {listener.fileno()} {threads}", [listener.fileno()]
    with (
        listener,
        (folder / "log").open("w") as log,
        running([sys.executable, "-m", *command.split()], stdout=log, stderr=log, **options),
    ):
        until(lambda: _answers(port), 30)
        yield f"http://127.0.0.1:{port}"


def _plugin(shop: Shop, flood: Flood) -> Result:
    """The events name none of its orders, so this is the plugin at its fastest."""
    url, delivery = f"{os.environ['WOO_TEST_URL']}/?wc-api=wc_stripe", shop.stripe.delivery(flood.sample)
    result = flood.at(url)
    assert requests.post(url, delivery.body, headers=delivery.headers).status_code == 200  # a bad signature gets 204
    return result


def run(folder: Path) -> None:
    servers = {name: how for name, how in _SERVERS.items() if importlib.util.find_spec(how[0])}
    rounds: dict[str, list[Result]] = defaultdict(list)
    with Shop().open() as shop:
        installed = Sidecar(folder / "installed", shop.settings())
        installed.command("reconcile")
        flood = Flood(shop, folder)
        for _ in range(ROUNDS):
            rounds["ours"].append(flood.at_copy_of(installed))
            for on, how in servers.items():
                with _baselines(Path(tempfile.mkdtemp(dir=folder)), *how) as url:
                    for route in ("empty", "textbook", *(("asgi",) if on == "uvicorn" else ())):
                        rounds[f"{route} {on}"].append(flood.at(f"{url}/{route}"))
            if "WOO_TEST_STRIPE_WEBHOOK_SECRET" in os.environ:
                rounds["plugin"].append(_plugin(shop, flood))

    ours = summary(f"woo-sidecar, events of {flood.size:,} bytes", rounds["ours"])
    say("    acknowledged, and found in the database", f"{sum(result.answered for result in rounds['ours']):,}")
    target("    orders paid during a flood", ours.paid, least=1)
    target("    peak memory", ours.memory, " MB", most=100)
    limit = summary("empty ASGI route, uvicorn", rounds["asgi uvicorn"])
    say("    share of its rate", f"{ours.rate / limit.rate:.0%}")
    for on in servers:
        empty = summary(f"empty Flask route, {on}", rounds[f"empty {on}"])
        target("    share of its rate", 100 * ours.rate / empty.rate, "%", least=45)
        textbook = summary(f"textbook receiver, {on}", rounds[f"textbook {on}"])
        target("    times its rate", ours.rate / textbook.rate, "x", least=4)
        target("    share of its p99", 100 * ours.p99 / textbook.p99, "%", most=10 if servers[on][1] > 1 else 100)
    if rounds["plugin"]:
        plugin = summary("the Stripe plugin's endpoint, real WooCommerce", rounds["plugin"])
        target("    times its rate", ours.rate / plugin.rate, "x", least=60)
    else:
        skip("the Stripe plugin's endpoint")
