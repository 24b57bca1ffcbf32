"""The first start, and each target's, divide history from new work. So a gateway's clock is asked to bear them out."""

from typing import Any

import requests

from sidecar.ledger import state
from sidecar.ledger.database import Database, Ledger
from sidecar.runtime import Runtime, server_time

_AGREES = 60
_LONGEST_SILENCE = 30 * 86400  # a start before this was dated by a clock that had not been set yet


def noted(db: Database, now: float) -> int:
    """`now`, as a start time that is still to be checked."""
    state.put(db, "unchecked_starts", sorted({*state.get(db, "unchecked_starts", ()), int(now)}))
    return int(now)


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
        if not (heard and state.get(ledger.read(), "unchecked_starts")):
            return
        ours, theirs = heard
        with ledger.write() as db:
            right = abs(ours - theirs) <= _AGREES
            unchecked = state.get(db, "unchecked_starts", ())
            mended = {at: int(theirs) for at in unchecked if not (right and -_AGREES <= ours - at <= _LONGEST_SILENCE)}
            cut_off, targets = state.get(db, "cut_off"), state.get(db, "targets", {})
            targets = {
                name: {kind: mended.get(at, at) for kind, at in since.items()} for name, since in targets.items()
            }
            state.put(db, "cut_off", mended.get(cut_off, cut_off))
            state.put(db, "targets", targets)
            state.put(db, "unchecked_starts", None)
