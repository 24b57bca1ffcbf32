"""Two ways to reach a stand-in: HTTP/1.1 on loopback, and a `requests` adapter with no socket."""

import io
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from http.client import responses
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import BaseAdapter
from requests.structures import CaseInsensitiveDict
from urllib3.exceptions import MaxRetryError, NewConnectionError, ProtocolError

from .wire import Down, Dropped, Reply, Request

Handle = Callable[[Request], Reply]


class _Connection(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "LoopbackServer"

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        with suppress(ConnectionError):  # clients are killed on purpose
            if not self.server.stopping:
                super().handle()
        self.server.connections.discard(self.connection)

    def answer(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = int(headers.get("content-length", 0))
        body = self.rfile.read(length)
        try:
            if len(body) < length:
                raise Dropped
            reply = self.server.answer(Request(self.command, self.path, headers, body))
        except Dropped:
            self.close_connection = True
            return
        lines = [f"HTTP/1.1 {reply.status} {responses.get(reply.status, '')}"]
        lines += [f"{name}: {value}" for name, value in reply.headers.items()]
        lines += [f"Content-Length: {len(reply.body)}", "", ""]
        self.wfile.write("\r\n".join(lines).encode("latin-1") + (reply.body if self.command != "HEAD" else b""))

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer

    def log_message(self, format: str, *args: Any) -> None:
        pass


class LoopbackServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, answer: Handle, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Connection)
        self.answer = answer
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}"
        self.connections: set[socket.socket] = set()
        self.stopping = False
        self._thread = threading.Thread(target=self._accept, name="stand-in", daemon=True)
        self._thread.start()

    def _accept(self) -> None:
        while not self.stopping:
            self.handle_request()

    def stop(self) -> None:
        self.stopping = True
        with suppress(OSError):  # wakes the accepting thread, so that it need not poll
            socket.create_connection(("127.0.0.1", self.server_port)).close()
        self._thread.join()
        self.server_close()
        for connection in self.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class InProcessAdapter(BaseAdapter):
    """Whatever a callback raises, a simulated crash for one, reaches the caller unchanged."""

    def __init__(self, answer: Handle) -> None:
        super().__init__()
        self.answer = answer

    def send(self, request: requests.PreparedRequest, *args: Any, **kwargs: Any) -> requests.Response:
        url = request.url or ""
        headers = {name.lower(): str(value) for name, value in request.headers.items()}
        headers.setdefault("host", urlsplit(url).netloc)
        sent: Any = request.body or b""
        body = sent.encode() if isinstance(sent, str) else sent
        try:
            reply = self.answer(Request(request.method or "GET", request.path_url, headers, body))
        except Down:
            nowhere: Any = None
            refused = MaxRetryError(nowhere, url, NewConnectionError(nowhere, "Connection refused"))
            raise requests.ConnectionError(refused, request=request) from None
        except Dropped:
            raise requests.ConnectionError(ProtocolError("Connection aborted."), request=request) from None
        response = requests.Response()
        response.status_code = reply.status
        response.reason = responses.get(reply.status, "")
        response.headers = CaseInsensitiveDict(reply.headers)
        response.encoding = requests.utils.get_encoding_from_headers(response.headers)
        response.raw = io.BytesIO(reply.body)
        response.url = url
        response.request = request
        return response

    def close(self) -> None:
        pass
