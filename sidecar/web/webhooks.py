"""/webhooks/NAME, answered on the event loop: a slow client or a busy page holds no thread that it needs."""

import asyncio
import json
from collections.abc import Awaitable, Callable, MutableMapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sidecar.engine.core import Engine
from sidecar.errors import RemoteError
from sidecar.gateways.base import Gateway, Rejected

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Any, Any, Any], Awaitable[None]]

LARGEST_BODY = 1024 * 1024
_TOO_LARGE = f"the body is over {LARGEST_BODY} bytes"


def _error(message: str) -> bytes:
    return json.dumps({"error": message}).encode()


class Webhooks:
    """An ASGI app that passes every other address on to `pages`."""

    def __init__(self, engine: Engine, pages: App) -> None:
        self._receiver, self._pages = engine.receiver, pages
        self._gateways = {f"/webhooks/{name}": gateway for name, gateway in engine.ctx.gateways.items()}
        self._threads = {name: ThreadPoolExecutor(2, f"verify-{name}") for name in engine.ctx.gateways}

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        gateway = self._gateways.get(scope["path"].rstrip("/"))
        if gateway is None:
            await self._pages(scope, receive, send)
            return
        try:
            if scope["method"] == "POST":
                status, body = await self._deliver(gateway, scope, receive)
            elif scope["method"] == "GET" and (answer := await self._in_thread(gateway, gateway.handshake)):
                status, body = 200, answer
            else:
                status, body = 405, _error("events are delivered here with POST")
        except Rejected as rejection:
            self._receiver.reject(gateway.name, rejection.cause)
            status, body = rejection.status, _error(str(rejection))
        except RemoteError:
            status, body = 503, _error(f"{gateway.title} cannot be asked about this now")
        headers = [(b"content-length", b"%d" % len(body))]
        if body:
            headers.append((b"content-type", b"application/json"))
        if status == 413:
            headers.append((b"connection", b"close"))
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    async def _deliver(self, gateway: Gateway, scope: Message, receive: Receive) -> tuple[int, bytes]:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        if float(headers.get("content-length", 0)) > LARGEST_BODY:  # int() refuses thousands of leading zeros
            raise Rejected("size", _TOO_LARGE)
        received, more = bytearray(), True
        while more:
            message = await receive()
            received += message.get("body", b"")
            more = message.get("more_body", False)
            if message["type"] == "http.disconnect":
                raise Rejected("malformed", "the body was cut short")
            if len(received) > LARGEST_BODY:
                raise Rejected("size", _TOO_LARGE)
        if gateway.verifies_offline:
            event = gateway.verify(bytes(received), headers)
        else:
            event = await self._in_thread(gateway, gateway.verify, bytes(received), headers)
        if await self._receiver.submit(gateway, event):
            return 200, b""  # a body would be a second write to the socket
        return 503, _error("the event could not be stored, so send it again")

    async def _in_thread(self, gateway: Gateway, call: Callable[..., Any], *arguments: Any) -> Any:
        return await asyncio.get_running_loop().run_in_executor(self._threads[gateway.name], call, *arguments)
