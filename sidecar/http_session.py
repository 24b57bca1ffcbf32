"""The session for every request that leaves: a reply has a deadline and a largest size.

The timeout of `requests` is for each read, so a reply that drips would never end. Here it is for the whole reply,
headers included. Python already gives connecting, the TLS handshake and sending a deadline each.
"""

import functools
import http.client
import io
import os
import socket
import ssl
import time
from collections.abc import Iterator
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from requests.utils import DEFAULT_CA_BUNDLE_PATH
from urllib3.util import create_urllib3_context

LARGEST_REPLY_MIB = 32  # after decompression


class ReplyTooLarge(requests.RequestException):
    pass


class _DeadlineReader(io.RawIOBase):
    def __init__(self, sock: socket.socket, stream: Any, seconds: float) -> None:
        self._sock, self._stream, self._deadline = sock, stream, time.monotonic() + seconds

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError("timed out")
        self._sock.settimeout(left)
        count: int | None = self._stream.readinto(buffer)
        return count

    def close(self) -> None:
        self._stream.close()
        super().close()


class _TimedResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **options: Any) -> None:
        super().__init__(sock, *args, **options)
        # urllib3 has just given the socket this request's read timeout.
        if seconds := sock.gettimeout():
            self.fp = io.BufferedReader(_DeadlineReader(sock, self.fp.detach(), seconds))


class _SizedResponse(requests.Response):
    def iter_content(self, *args: Any, **options: Any) -> Iterator[Any]:
        size = 0
        for chunk in super().iter_content(*args, **options):
            if (size := size + len(chunk)) > LARGEST_REPLY_MIB * 2**20:
                self.close()
                raise ReplyTooLarge
            yield chunk


@functools.cache
def _timed(connection: type) -> type:
    return type(connection.__name__, (connection,), {"response_class": _TimedResponse})


@functools.cache
def _trusting(authorities: str) -> ssl.SSLContext:
    """Shared, since loading the authorities for each connection costs it 20 ms and 0.8 MB."""
    context = create_urllib3_context()
    context.load_verify_locations(**{"capath" if os.path.isdir(authorities) else "cafile": authorities})
    return context


class _Adapter(HTTPAdapter):
    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, options = super().build_connection_pool_key_attributes(request, verify, cert)
        if host["scheme"] != "https" or not verify or cert:
            return host, options
        return host, {"ssl_context": _trusting(DEFAULT_CA_BUNDLE_PATH if verify is True else verify)}

    def cert_verify(self, conn: Any, url: str, verify: Any, cert: Any) -> None:
        """It would have the authorities loaded again, into a context that has them and demands a certificate."""
        if not verify or cert:
            super().cert_verify(conn, url, verify, cert)  # type: ignore[no-untyped-call]

    def get_connection_with_tls_context(self, *args: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **options)
        kind: Any = type(pool)
        pool.ConnectionCls = _timed(kind.ConnectionCls)
        return pool

    def build_response(self, *args: Any, **options: Any) -> requests.Response:
        response = super().build_response(*args, **options)
        response.__class__ = _SizedResponse
        return response


def bounded_session() -> requests.Session:
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, _Adapter())
    return session
