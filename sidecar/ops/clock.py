"""Checks the times of the first start, and of each target's, against a gateway's clock. All before them is history."""

from typing import Any

import requests

from sidecar.ledger import clock
from sidecar.ledger.database import Ledger
from sidecar.runtime import Runtime, server_time

_AGREES = 60
_LONGEST_SILENCE = 30 * 86400  # a start before this was dated by a clock that had not been set yet


class GatewayClock:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._heard: tuple[float, float] | None = None  # our time and the gateway's, at its latest answer

    def session(self) -> requests.Session:
        session = self._runtime.session()
        session.hooks["response"].append(self._hear)
        return session

    def _hear(self, reply: requests.Response, **_: Any) -> None:
        if (theirs := server_time(reply)) is not None:
            self._heard = (self._runtime.clock(), theirs)

    def check_starts(self, ledger: Ledger) -> None:
        """Each is checked once and never moved again: a later fault of the clock must not turn history into work."""
        heard, self._heard = self._heard, None
        if not (heard and clock.has_unchecked_starts(ledger.read())):
            return
        ours, theirs = heard
        plausible = (ours - _LONGEST_SILENCE, ours + _AGREES) if abs(ours - theirs) <= _AGREES else None
        with ledger.write() as db:
            clock.check_starts(db, plausible, int(theirs))
