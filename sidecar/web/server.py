"""The production server: uvicorn, in the process that also runs the workers."""

import asyncio
import socket
import sys
from collections.abc import Iterable
from typing import Any

import uvicorn
from a2wsgi import WSGIMiddleware
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from sidecar.engine.service import Service
from sidecar.web.app import LARGEST_FORM, create_app
from sidecar.web.webhooks import App, Message, Receive, Send, Webhooks

SLOWEST_REQUEST = 30
_LARGEST_HEAD = 64 * 1024
MOST_CONNECTIONS = 512  # half of the usual limit of open files, which the workers need too
MOST_LARGE, _LARGE = 16, 64 * 1024  # unfinished requests of over that size, which are held in memory


class Protocol(HttpToolsProtocol):
    """uvicorn waits for ever for a request that never ends, and reads headers of any size."""

    _deadline: asyncio.TimerHandle | None = None
    _head = _received = 0
    _since = 0.0  # when it connected, or last finished a request

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._deadline = self.loop.call_later(SLOWEST_REQUEST, transport.abort)
        self._since = self.loop.time()
        if len(self.connections) > MOST_CONNECTIONS:
            self._close_the_stalest(self.connections)

    def _close_the_stalest(self, clients: Iterable[Any]) -> None:
        """Refusing the newest instead would let slow clients keep every gateway out."""
        waiting = (c for c in clients if c._deadline or c.cycle.response_complete or c.flow.write_paused)
        stalest = min(waiting, key=lambda client: client._since)
        self.connections.discard(stalest)
        stalest.transport.abort()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        cycle = self.cycle
        if cycle and not cycle.response_complete and not cycle.more_body:
            self._head, deadline, self._deadline = 0, self._deadline, None
            self._received, self._since = 0, self.loop.time()
            if deadline:
                deadline.cancel()
            return
        self._deadline = self._deadline or self.loop.call_later(SLOWEST_REQUEST, self.transport.abort)
        self._received += len(data)
        if self._received - len(data) <= _LARGE < self._received:
            large: list[Any] = [c for c in self.connections if getattr(c, "_received", 0) > _LARGE]
            if len(large) > MOST_LARGE:
                self._close_the_stalest(large)
        self._head += 0 if cycle and cycle.more_body else len(data)
        if self._head > _LARGEST_HEAD and not self.transport.is_closing():
            self.send_400_response("The headers are too large.")

    def shutdown(self) -> None:
        if self._deadline:  # a request that has not come in full is not waited for
            self.transport.abort()
        else:
            super().shutdown()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._deadline:
            self._deadline.cancel()
        super().connection_lost(exc)


def _once_complete(pages: App) -> App:
    """Pages have few threads, so a form is read here first, where a slow client holds none."""

    async def app(scope: Message, receive: Receive, send: Send) -> None:
        body, more = bytearray(), True
        while more and len(body) <= LARGEST_FORM:
            message = await receive()
            if message["type"] == "http.disconnect":
                return
            body += message.get("body", b"")
            more = message.get("more_body", False)
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else {"type": "http.disconnect"}

        await pages(scope, replay, send)

    return app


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
    pages = WSGIMiddleware(create_app(service), workers=4)  # type: ignore[arg-type]
    return for_app(Webhooks(service.engine, _once_complete(pages)))
