"""Checks the times of the first start, of each target's and of a restore against a gateway's clock.

All before a start is history, and all before a restore may have been sent.
"""

import contextlib
from typing import Any

import requests

from sidecar.context import Context
from sidecar.errors import RemoteError
from sidecar.ledger import clock, state
from sidecar.ledger.database import Ledger
from sidecar.ops.availability import ServiceDown, calling
from sidecar.runtime import Runtime, server_time

_AGREES = 60
_LONGEST_SILENCE = 30 * 86400  # a start before this was dated by a clock that had not been set yet


class GatewayClock:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._heard: tuple[float, float] | None = None  # our time and the gateway's, at its latest answer
        self._ahead = 0.0  # by how much the gateway's clock was ahead of ours then

    def session(self) -> requests.Session:
        session = self._runtime.session()
        session.hooks["response"].append(self._hear)
        return session

    def _hear(self, reply: requests.Response, **_: Any) -> None:
        if (theirs := server_time(reply)) is not None:
            self._heard = (ours := self._runtime.clock(), theirs)
            self._ahead = theirs - ours

    def check_starts(self, ledger: Ledger) -> None:
        """Each is checked once and never moved again: a later fault of the clock must not turn history into work."""
        heard, self._heard = self._heard, None
        if not heard:
            return
        ours, theirs = heard
        just_heard = 0 <= self._runtime.clock() - ours <= _AGREES
        if just_heard and state.get(ledger.read(), "skipped_on_resuming", 0) > theirs + _AGREES:
            with ledger.write() as db:  # dated ahead, it would put every parcel in doubt until then
                state.put(db, "skipped_on_resuming", theirs + _AGREES)
        if not clock.has_unchecked_starts(ledger.read()):
            return
        plausible = (ours - _LONGEST_SILENCE, ours + _AGREES) if abs(ours - theirs) <= _AGREES else None
        with ledger.write() as db:
            clock.check_starts(db, plausible, int(theirs))

    def check_restore(self, ctx: Context) -> None:
        """Call before deciding. A machine that comes back from a snapshot may have the snapshot's time as well."""
        for name, gateway in ctx.gateways.items():
            if not state.get(ctx.ledger.read(), "restore_unchecked"):
                return
            with contextlib.suppress(RemoteError, ServiceDown):
                with calling(ctx, name):
                    gateway.probe()
                with ctx.ledger.write() as db:
                    clock.date_restore(db, ctx.now() + self._ahead, _AGREES)
