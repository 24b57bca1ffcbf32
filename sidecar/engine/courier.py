"""Sends actions to the owner's targets."""

from sidecar.engine.context import Context


class Courier:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    def step(self, name: str) -> bool:
        return False

    def next_due(self, name: str) -> float | None:
        return None
