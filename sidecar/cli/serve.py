import gc
import logging
import signal

import click
import structlog

from sidecar.cli.common import CannotRun, open_engine
from sidecar.engine.core import SERVICE
from sidecar.engine.service import Service
from sidecar.web import server


@click.command("serve")
def command() -> None:
    """Receive webhooks, reconcile on a schedule, and keep the orders right."""
    with open_engine(owner=SERVICE, log_level=logging.INFO) as engine:
        config, service = engine.ctx.config, Service(engine)
        try:
            listener = server.listen(config.address)
        except OSError as error:
            raise CannotRun(f"Cannot listen on {config.listen}: {error.strerror}. Change `listen`.") from None
        http = server.for_service(service)
        # uvicorn raises the signal again once it has stopped, which would end the process before the workers.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: setattr(http, "should_exit", True))
        gc.freeze()  # a full collection of all that was imported would stop every thread for 25 ms
        service.start()
        structlog.get_logger().info("listening", port=listener.getsockname()[1], shop=config.store.url)
        try:
            http.run([listener])
        finally:
            service.stop()
