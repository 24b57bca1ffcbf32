"""Limits password guesses. A guess costs a slow hash, so the limit also bounds what a stranger can make us compute."""

import threading
from collections.abc import Callable

# (tries at once, seconds until each further one)
EACH_CLIENT = (5, 60)
ALL_STRANGERS = (20, 15)


class Throttle:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._clear_at: dict[str, float] = {}  # when each one's failures will all be forgiven
        self._lock = threading.Lock()

    @staticmethod
    def _limits(client: str, stranger: bool) -> dict[str, tuple[int, int]]:
        return {f"client {client}": EACH_CLIENT} | ({"strangers": ALL_STRANGERS} if stranger else {})

    def take(self, client: str, *, stranger: bool) -> float:
        """Charge one try and give 0, or give the seconds to wait. A refused client takes up no memory."""
        with self._lock:
            now, limits = self._clock(), self._limits(client, stranger)
            self._clear_at = {key: at for key, at in self._clear_at.items() if at > now}
            wait = max(self._clear_at.get(key, now) - now - (burst - 1) * gap for key, (burst, gap) in limits.items())
            if wait > 0:
                return wait
            for key, (_, gap) in limits.items():
                self._clear_at[key] = self._clear_at.get(key, now) + gap
            return 0

    def refund(self, client: str, *, stranger: bool) -> None:
        """The try was the right password."""
        with self._lock:
            for key, (_, gap) in self._limits(client, stranger).items():
                if key in self._clear_at:
                    self._clear_at[key] -= gap
