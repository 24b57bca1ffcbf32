"""A second sidecar on the same shop, with a database of its own. It polls, and nobody looks at its cases."""

from sidecar import config
from sidecar.engine.core import SERVICE, Engine
from tests.simulation.faults import Crash


class Trial:
    def __init__(self, world, settings, folder):
        folder.mkdir()
        self.world, self._config, self._reconcile_at = world, config.parse(settings, folder), 0
        self._every = world.rng.choice((300, 900))
        self._start()
        self.serve()
        world.counts["two databases"] += 1

    def _start(self):
        self.engine = Engine(self._config, self.world.runtime, owner=SERVICE)
        self.engine.begin()

    def stop(self):
        if self.engine:
            self.engine.close()
        self.engine = None

    def due_times(self):
        due = self.engine and self.engine.next_due()
        return [] if due is None else [due - self.world.skew]

    def serve(self):
        world = self.world
        try:
            if self.engine and world.now >= self._reconcile_at:
                self._reconcile_at = world.now + self._every
                world.reconcile(self.engine)
            if self.engine:
                world.drain(self.engine)
        except Crash:
            world.interrupted = True
            self.stop()
            self._start()
