"""What every stand-in has: a clock, a log of requests, switches for faults and two transports."""

import re
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self, TypedDict, Unpack

from requests import Session

from .transports import InProcessAdapter, LoopbackServer
from .wire import Down, Dropped, Refusal, Reply, Request

Clock = Callable[[], float]
Step = Callable[[Request], Reply]
LOG_LENGTH = 10_000


class Scope(TypedDict, total=False):
    method: str | None
    path: str
    times: int | None
    skip: int


@dataclass(eq=False)
class Fault:
    """Wraps the requests that match, until it has been used `times` times (None: until cleared)."""

    around: Callable[[Request, Step], Reply]
    method: str | None
    path: str
    times: int | None
    skip: int
    hits: int = 0

    def clear(self) -> None:
        self.times = 0

    def takes(self, method: str, route: str) -> bool:
        if self.method and method not in self.method.split("|"):
            return False
        if not re.search(self.path, route):
            return False
        if self.skip:
            self.skip -= 1
            return False
        self.hits += 1
        if self.times is not None:
            self.times -= 1
        return True


class StandIn:
    """Subclasses implement `respond`.

    Every switch takes the same scope: `method` ("POST" or "POST|PUT"), `path` (a regular expression
    searched in the route), `times` (None for ever) and `skip` (matching requests to let through first).
    """

    listening: ClassVar[dict[str, "StandIn"]] = {}  # those that serve HTTP, by "HOST:PORT"

    def __init__(self, clock: Clock = time.time, url: str = "http://standin.test") -> None:
        self.clock = clock
        self.url = url
        self.down = False
        self.log: deque[Request] = deque(maxlen=LOG_LENGTH)
        self.request_count = 0
        self.peak_in_flight = 0
        self.lock = threading.RLock()
        self._in_flight = 0
        self._faults: list[Fault] = []
        self._server: LoopbackServer | None = None

    def respond(self, request: Request) -> Reply:
        raise NotImplementedError

    def route(self, request: Request) -> str:
        """What the `path` of a switch is searched in."""
        return request.path

    def handle(self, request: Request) -> Reply:
        """Answer one request. Raises `Dropped` where the client would see a broken connection."""
        with self.lock:
            self.request_count += 1
            self.log.append(request)
            if self.down:
                raise Down
            self._in_flight += 1
            self.peak_in_flight = max(self.peak_in_flight, self._in_flight)
            self._faults = [fault for fault in self._faults if fault.times != 0]
            faults = [fault for fault in self._faults if fault.takes(request.method, self.route(request))]
        try:
            return self._through(faults, request)
        finally:
            with self.lock:
                self._in_flight -= 1

    def _through(self, faults: list[Fault], request: Request) -> Reply:
        if faults:
            return faults[0].around(request, lambda inner: self._through(faults[1:], inner))
        try:
            return self.respond(request)
        except Refusal as refusal:
            return Reply.of(refusal.data, refusal.status)

    def requests(self, method: str | None = None, path: str = "") -> list[Request]:
        """The latest requests, oldest first."""
        scope = Fault(lambda request, step: step(request), method, path, None, 0)
        with self.lock:
            return [request for request in self.log if scope.takes(request.method, self.route(request))]

    def reset_log(self) -> None:
        with self.lock:
            self.log.clear()
            self.request_count = self.peak_in_flight = 0

    def intercept(
        self,
        around: Callable[[Request, Step], Reply],
        method: str | None = None,
        path: str = "",
        times: int | None = 1,
        skip: int = 0,
    ) -> Fault:
        """`around(request, step)` gives the reply; calling `step(request)` has the usual effect."""
        fault = Fault(around, method, path, times, skip)
        with self.lock:
            self._faults.append(fault)
        return fault

    def fail(
        self,
        status: int = 500,
        body: bytes | str = b"",
        headers: dict[str, str] | None = None,
        **scope: Unpack[Scope],
    ) -> Fault:
        """Answer this instead, with no effect."""
        content = body.encode() if isinstance(body, str) else body
        return self.intercept(lambda request, step: Reply(status, content, dict(headers or {})), **scope)

    def lose_reply(self, instead: Reply | None = None, **scope: Unpack[Scope]) -> Fault:
        """Have the effect, then drop the connection or answer `instead`."""

        def around(request: Request, step: Step) -> Reply:
            step(request)
            if instead is None:
                raise Dropped
            return instead

        return self.intercept(around, **scope)

    def drop(self, **scope: Unpack[Scope]) -> Fault:
        """Drop the connection with no effect, which the client cannot tell from a lost reply."""

        def around(request: Request, step: Step) -> Reply:
            raise Dropped

        return self.intercept(around, **scope)

    def before(self, callback: Callable[[Request], object], **scope: Unpack[Scope]) -> Fault:
        def around(request: Request, step: Step) -> Reply:
            callback(request)
            return step(request)

        return self.intercept(around, **scope)

    def after(self, callback: Callable[[Request], object], **scope: Unpack[Scope]) -> Fault:
        """Call back when the effect is applied and the reply is made, but not yet sent."""

        def around(request: Request, step: Step) -> Reply:
            reply = step(request)
            callback(request)
            return reply

        return self.intercept(around, **scope)

    @property
    def healthy(self) -> bool:
        return not self.down and all(fault.times == 0 for fault in self._faults)

    def heal(self) -> None:
        """Clear every fault."""
        with self.lock:
            self._faults = []
            self.down = False

    def start(self, port: int = 0) -> Self:
        """Serve HTTP on loopback; `url` says where."""
        self._server = LoopbackServer(self.handle, port)
        self.url = self._server.url
        self.listening[self._server.address] = self
        return self

    def stop(self) -> None:
        if self._server:
            del self.listening[self._server.address]
            self._server.stop()
            self._server = None

    def __enter__(self) -> Self:
        return self if self._server else self.start()

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def adapter(self) -> InProcessAdapter:
        return InProcessAdapter(self.handle)

    def mount(self, session: Session) -> Session:
        """Answer this session's requests to `url` in the caller's own thread, with no socket."""
        session.trust_env = False  # looking for proxies and .netrc costs more than the request
        session.mount(self.url, self.adapter())
        return session
