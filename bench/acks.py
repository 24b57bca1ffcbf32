"""Acknowledgements, while the workers pay the orders"""

import contextlib
import importlib.util
import os
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import requests

from bench import baselines
from bench.load import Flood, Result
from bench.process import Sidecar, megabytes, running, until
from bench.report import say, target
from bench.shop import Shop
from sidecar.web import server


def _answers(port: int) -> bool:
    with contextlib.suppress(requests.ConnectionError):
        return requests.post(f"http://127.0.0.1:{port}/empty").ok
    return False


@contextlib.contextmanager
def _baselines(folder: Path, on: str) -> Iterator[str]:
    folder.mkdir()
    with contextlib.closing(sqlite3.connect(folder / "textbook.db")) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE events (id TEXT PRIMARY KEY, type TEXT, body BLOB)")
    options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)}}
    listener = server.listen(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    if on == "granian":
        listener.close()
        command = f"granian --interface wsgi --blocking-threads {baselines.THREADS} --port {port} bench.baselines:app"
    else:
        command, options["pass_fds"] = f"bench.baselines {listener.fileno()}", [listener.fileno()]
    with listener, running([sys.executable, "-m", *command.split()], stdout=subprocess.DEVNULL, **options):
        until(lambda: _answers(port), 30)
        yield f"http://127.0.0.1:{port}"


def _plugin(shop: Shop, flood: Flood) -> Result:
    """The events name none of its orders, so this is the plugin at its fastest."""
    url, secret = f"{os.environ['WOO_TEST_URL']}/?wc-api=wc_stripe", os.environ["WOO_TEST_STRIPE_WEBHOOK_SECRET"]
    delivery = shop.stripe.delivery(flood.sample, secrets=[secret])
    assert requests.post(url, delivery.body, headers=delivery.headers).status_code == 200  # a bad signature gets 204
    flood.sign(secret)
    return flood.at(url)


def run(folder: Path) -> None:
    with Shop().open() as shop:
        with Sidecar(folder / "sidecar", shop.settings()).serving() as sidecar:
            flood = Flood(shop, folder)
            ours = flood.at_sidecar(sidecar)
            say(f"woo-sidecar, events of {flood.size:,} bytes", str(ours))
            say("acknowledged, and found in the database", f"{ours.answered:,}")
            target("orders paid during the flood", sidecar.paid(), least=1)
            target("peak memory", megabytes(sidecar.pid, "VmHWM"), " MB", most=100)
        for on in ("uvicorn", "granian"):
            if not importlib.util.find_spec(on):
                say(on, "skipped: not installed")
                continue
            with _baselines(folder / on, on) as url:
                if on == "uvicorn":
                    say("empty ASGI route, uvicorn", str(limit := flood.at(f"{url}/asgi")))
                    say("    share of its rate", f"{ours.rate / limit.rate:.0%}")
                say(f"empty Flask route, {on}", str(empty := flood.at(f"{url}/empty")))
                target("    share of its rate", 100 * ours.rate / empty.rate, "%", least=45)
                say(f"textbook receiver, {on}", str(textbook := flood.at(f"{url}/textbook")))
                target("    times its rate", ours.rate / textbook.rate, "x", least=4)
                target("    share of its p99", 100 * ours.p99 / textbook.p99, "%", most=10)
        if "WOO_TEST_STRIPE_WEBHOOK_SECRET" not in os.environ:
            say("the Stripe plugin's endpoint", "skipped: WOO_TEST_* names no real store")
            return
        say("the Stripe plugin's endpoint, real WooCommerce", str(plugin := _plugin(shop, flood)))
        target("    times its rate", ours.rate / plugin.rate, "x", least=60)
