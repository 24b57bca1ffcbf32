import ctypes
import gc
import logging
import os
import platform
import signal
import threading

import click
import structlog

from sidecar.cli.common import CannotRun, open_engine
from sidecar.engine.core import SERVICE
from sidecar.engine.service import Service
from sidecar.views import weekly
from sidecar.web.app import create_app
from sidecar.web.server import Listener, Server
from sidecar.web.wp_admin import Screens

_M_ARENA_MAX = -8  # from <malloc.h>
_LONGEST_STOP = 13


def _share_one_heap() -> None:
    """glibc gives threads heaps of their own and keeps what each has freed, which adds 15 MB or more here."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


@click.command("serve")
def command() -> None:
    """Receive webhooks, reconcile on a schedule, and keep the orders right."""
    _share_one_heap()
    with open_engine(owner=SERVICE, log_level=logging.INFO, unattended=True) as engine:
        config, service = engine.ctx.config, Service(engine, weekly.queue_if_due)
        try:
            listener = Listener(config.address)
        except OSError as error:
            raise CannotRun(f"Cannot listen on {config.listen}: {error.strerror}. Change `listen`.") from None
        app, stopping = create_app(service), threading.Event()
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: stopping.set())
        gc.freeze()  # a full collection of all that was imported would stop every thread for 25 ms
        service.start()
        screens = Screens(engine.ctx)
        service.spawn("wp-admin", engine.ctx.outbox_wakeup, screens.step, screens.next_due)
        server = Server(app, listener)
        structlog.get_logger().info("listening", port=listener.port, shop=config.store.url)
        stopping.wait()
        # Python would wait for a reconciliation that hangs. Ending here is no worse than a crash, which loses nothing.
        last_resort = threading.Timer(_LONGEST_STOP, os._exit, [0])
        last_resort.daemon = True
        last_resort.start()
        service.wind_down()
        server.stop()
        service.stop()
