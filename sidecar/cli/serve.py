import contextlib
import gc
import logging
import os
import resource
import signal
import threading
from collections.abc import Sequence
from pathlib import Path

import click
import structlog

from sidecar import config, heap, logs
from sidecar.cli import users
from sidecar.cli.common import CannotRun, config_errors, config_path, load_config, refuse_one_shop, shops_option
from sidecar.ops import loaded_config
from sidecar.shops import router, running
from sidecar.shops.running import CannotStart, RunningShop
from sidecar.shops.supervisor import LOOK_EVERY, Supervisor
from sidecar.web.server import Listener, Server

log = structlog.get_logger()
_LONGEST_STOP = 13


def _listen(settings: config.Served) -> Listener:
    try:
        return Listener(settings.address)
    except OSError as error:
        raise CannotStart(f"Cannot listen on {settings.listen}: {error.strerror}. Change `listen`.") from None


def _stop_signal() -> threading.Event:
    stopping = threading.Event()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: stopping.set())
    return stopping


def _stop(server: Server, shops: Sequence[RunningShop]) -> None:
    # Python would wait for a reconciliation that hangs. Ending here is no worse than a crash, which loses nothing.
    last_resort = threading.Timer(_LONGEST_STOP, os._exit, [0])
    last_resort.daemon = True
    last_resort.start()
    for shop in shops:
        shop.service.wind_down()
    server.stop()
    # Side by side, so that a shop that hangs does not cost another its clean stop.
    threads = [threading.Thread(target=shop.stop, daemon=True) for shop in shops]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def _serve_one(listen: str | None) -> None:
    with config_errors():
        digest, settings = loaded_config.digest(config_path()), load_config()
        settings.listen = config.checked_address(listen or settings.listen)
    with contextlib.closing(RunningShop(settings, digest)) as shop, shop.in_the_log():
        try:
            listener = _listen(settings)
        except CannotStart as error:
            raise running.refuse(settings, str(error)) from None
        stopping = _stop_signal()
        gc.freeze()  # a full collection of all that was imported would stop every thread for 25 ms
        shop.start()
        server = Server(logs.about_this_shop(shop.app), listener)
        log.info("listening", port=listener.port, store=settings.store.url)
        stopping.wait()
        _stop(server, [shop])


def _serve_many(parent: Path, listen: str | None) -> None:
    refuse_one_shop()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # the usual 1,024 would do for 50 shops
    click.get_current_context().with_resource(users.as_owner_of(parent))
    with config_errors():
        supervisor = Supervisor(parent, listen)
    listener, stopping = _listen(supervisor.settings), _stop_signal()
    gc.freeze()
    supervisor.look(at_once=True)
    server = Server(router.Router(supervisor), listener, router.THREADS)
    log.info("listening", port=listener.port, shops=len(supervisor.tenants))
    while not stopping.wait(LOOK_EVERY):
        supervisor.look()
    _stop(server, supervisor.running())


@click.command("serve")
@shops_option
@click.option("--listen", metavar="ADDRESS", help="Such as 127.0.0.1:8787. It wins over the setting `listen`.")
def command(parent: Path | None, listen: str | None) -> None:
    """Receive webhooks, reconcile on a schedule, and keep the orders right.

    With --shops, each shop is served under /NAME/, and / is their overview. A shop can be added, changed or removed
    while it runs.
    """
    heap.share_between_threads()
    logs.configure(logging.INFO)
    try:
        if parent:
            _serve_many(parent, listen)
        else:
            _serve_one(listen)
    except CannotStart as error:
        raise CannotRun(str(error)) from None
