"""When the sidecar was not running, by the world's own clock, and so when it may ask whether the shop was restored."""

_HEARTBEAT_EVERY = 60
_LONGEST_SILENCE = 900
_LONGEST_CLEAN_STOP = 3600  # with a reboot since
_CLOCKS_DIFFER = 300


class Silence:
    def __init__(self, world):
        self.world = world
        self.gaps = 0
        self.has_ended = False  # the present process has had a heartbeat
        self.gap_ended_at = 0
        self._heard_at = self._started_at = self._stopped_on_boot = None
        self._is_gap = False

    def stepped(self, at):
        """There is no heartbeat until a gateway has confirmed the clock."""
        if self.world.engine.ctx.clock.is_right() and at > self.world.jumped_at:
            self._heard_at, self._stopped_on_boot, self.has_ended = at, None, True

    def stopped_cleanly(self):
        if self.has_ended and not self.world.clock_is_wrong:
            self._heard_at, self._stopped_on_boot = self.world.now, self.world.boots

    def crashed(self):
        """The step that never ended may have had a heartbeat: the first of all, or one that ends a clean stop."""
        self._stopped_on_boot = None
        self._heard_at = self._heard_at or self._started_at

    def restored(self):
        self._is_gap = True

    def started(self):
        world, self.has_ended, self._started_at = self.world, False, self.world.now
        silence = world.now - (self._heard_at or world.now) + (0 if world.steady_clock else 2 * _CLOCKS_DIFFER)
        if self._stopped_on_boot is None:
            is_gap = silence + _HEARTBEAT_EVERY > _LONGEST_SILENCE
        else:
            is_gap = silence > _LONGEST_CLEAN_STOP and world.boots != self._stopped_on_boot
        if is_gap or self._is_gap:
            self.gaps, self.gap_ended_at, self._is_gap = self.gaps + 1, world.now, False
