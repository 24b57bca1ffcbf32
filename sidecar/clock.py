"""Compares this machine's clock with the dates on the gateways' answers."""

from functools import partial
from typing import Any

import requests

from sidecar.runtime import Runtime, server_time

TOLERANCE = 300  # webhook signatures allow no more either
_JITTER = 5  # the two clocks are not read at the same instant


class GatewayClock:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        # For each gateway, the date on its last answer less the monotonic time then. A jump of our clock shows at once.
        self._heard: dict[object, float] = {}
        self._offset = runtime.clock() - runtime.monotonic()
        self._latest = self._repeats_until = 0.0

    def session(self) -> requests.Session:
        """A session for one gateway."""
        session = self._runtime.session()
        session.hooks["response"].append(partial(self._hear, object()))
        return session

    def _hear(self, gateway: object, reply: requests.Response, **_: Any) -> None:
        self._heard[gateway] = (server_time(reply) or self._runtime.clock()) - self._runtime.monotonic()

    def ahead_by(self) -> float | None:
        """Seconds by which this machine is ahead of the nearest gateway's clock. None until one has answered."""
        ours = self._runtime.clock() - self._runtime.monotonic()
        return min((ours - theirs for theirs in list(self._heard.values())), key=abs, default=None)

    def is_right(self) -> bool:
        ahead_by = self.ahead_by()
        return ahead_by is not None and abs(ahead_by) <= TOLERANCE

    def repeats_until(self) -> float:
        """If the clock has been set back by too little to count as wrong, the latest time that it showed before."""
        if self.is_right():
            now = self._runtime.clock()
            before, self._offset = self._offset, now - self._runtime.monotonic()
            if self._offset < before - _JITTER:
                self._repeats_until = self._latest
            self._latest = max(self._latest, now)
        return self._repeats_until
