"""The production server: waitress, in the process that also runs the workers.

waitress reads a whole request before it gives it a thread, and buffers the answer, so a slow client holds no thread.
"""

import contextlib
import socket
import sys
import threading
from typing import Any
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.server import create_server

THREADS = 32  # well above what the callers of every BoundedLock can hold between them
LARGEST_BODY = 1024 * 1024
LONGEST_SILENCE = 30
MOST_CONNECTIONS = 256  # each may also have a temporary file, and the usual limit is 1,024 open files
_IN_MEMORY = 64 * 1024  # a larger body or answer goes to a temporary file
_TO_FINISH = 10
_ACCEPTED_AT_ONCE = 32


class Listener(socket.socket):
    """Hangs up on the oldest connection when there are too many.

    waitress would stop accepting instead, so that clients which never finish could keep every gateway out.
    """

    def __init__(self, address: tuple[str, int]) -> None:
        family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        super().__init__(fileno=socket.create_server(address, family=family).detach())
        self.port: int = self.getsockname()[1]
        self._connections: list[socket.socket] = []
        self.accepted = 0

    def accept(self) -> tuple[socket.socket, Any]:
        connection, peer = super().accept()
        self.accepted += 1
        self._connections = [*(other for other in self._connections if other.fileno() >= 0), connection]
        if len(self._connections) > MOST_CONNECTIONS:
            with contextlib.suppress(OSError):  # the client may have hung up first
                self._connections.pop(0).shutdown(socket.SHUT_RDWR)
        return connection, peer


class Server:
    """Serves the app from a thread of its own until `stop`."""

    def __init__(self, app: WSGIApplication, listener: Listener, threads: int = THREADS) -> None:
        self._sockets: dict[int, Any] = {}
        self._waitress: Any
        self._waitress = create_server(
            app,
            map=self._sockets,
            sockets=[listener],
            threads=threads,
            connection_limit=2 * MOST_CONNECTIONS,  # never reached: the listener makes room first
            channel_timeout=LONGEST_SILENCE,
            cleanup_interval=1,
            max_request_header_size=_IN_MEMORY,
            max_request_body_size=LARGEST_BODY + 1,  # the least that it refuses
            recv_bytes=_IN_MEMORY,
            inbuf_overflow=_IN_MEMORY,
            outbuf_overflow=_IN_MEMORY,
            outbuf_high_watermark=sys.maxsize,  # beyond this, a thread would wait for a slow reader
            clear_untrusted_proxy_headers=False,  # the app decides which proxy it believes
            log_socket_errors=False,
            ident="",
        )
        self._listener, self._accept_one = listener, self._waitress.handle_accept
        self._waitress.handle_accept = self._accept_waiting
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="http", daemon=True)
        self._thread.start()

    def _accept_waiting(self) -> None:
        """waitress accepts one connection for each round of all the others, so a new one would wait long in a flood."""
        for _ in range(_ACCEPTED_AT_ONCE):
            before = self._listener.accepted
            self._accept_one()
            if self._listener.accepted == before:
                return

    def _run(self) -> None:
        # waitress's own `run` ends only on an exception in its thread.
        while not self._stopping.is_set():
            wasyncore.loop(timeout=1, use_poll=True, map=self._sockets, count=1)

    def stop(self) -> None:
        """Requests that have a thread are answered. Those that have not arrived in full are not waited for."""
        self._stopping.set()
        self._waitress.pull_trigger()
        self._thread.join()
        self._waitress.close()
        self._waitress.task_dispatcher.shutdown(timeout=_TO_FINISH)
        wasyncore.close_all(self._sockets)
