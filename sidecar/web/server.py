"""The production server: uvicorn, in the process that also runs the workers."""

import asyncio
import socket
import sys

import uvicorn
from a2wsgi import WSGIMiddleware
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from sidecar.engine.service import Service
from sidecar.web.app import create_app
from sidecar.web.webhooks import App, Webhooks

SLOWEST_REQUEST = 30
_LARGEST_HEAD = 64 * 1024


class Protocol(HttpToolsProtocol):
    """uvicorn waits for ever for a request that never ends, and reads headers of any size."""

    _deadline: asyncio.TimerHandle | None = None
    _head = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._deadline = self.loop.call_later(SLOWEST_REQUEST, transport.abort)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        cycle = self.cycle
        if cycle and not cycle.response_complete and not cycle.more_body:
            self._head, deadline, self._deadline = 0, self._deadline, None
            if deadline:
                deadline.cancel()
            return
        self._deadline = self._deadline or self.loop.call_later(SLOWEST_REQUEST, self.transport.abort)
        self._head += 0 if cycle and cycle.more_body else len(data)
        if self._head > _LARGEST_HEAD and not self.transport.is_closing():
            self.send_400_response("The headers are too large.")

    def connection_lost(self, exc: Exception | None) -> None:
        if self._deadline:
            self._deadline.cancel()
        super().connection_lost(exc)


def listen(address: tuple[str, int]) -> socket.socket:
    return socket.create_server(address, family=socket.AF_INET6 if ":" in address[0] else socket.AF_INET, backlog=1024)


def for_app(app: App) -> uvicorn.Server:
    # Threads at work would otherwise keep the event loop from the GIL for 5 ms at a time.
    sys.setswitchinterval(0.0005)
    config = uvicorn.Config(
        app,
        http=Protocol,
        loop="uvloop",
        interface="asgi3",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=10,
    )
    return uvicorn.Server(config)


def for_service(service: Service) -> uvicorn.Server:
    """Run it with `.run([listen(address)])`, and stop it with a signal or `.should_exit`."""
    return for_app(Webhooks(service.engine, WSGIMiddleware(create_app(service), workers=4)))  # type: ignore[arg-type]
