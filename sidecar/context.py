"""What every actor works with."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field

from sidecar.clock import GatewayClock
from sidecar.config import Config
from sidecar.gateways.base import Gateway
from sidecar.ledger.database import Ledger
from sidecar.ledger.work import Lease
from sidecar.rules.order import UNPLACED, Order, PluginMeta
from sidecar.runtime import Runtime
from sidecar.store.client import Store

STORE = "store"
DAY = 86400
MOST_ATTEMPTS = 12  # some three hours of backing off
FRESH = 30  # how old a reading of a payment may be and still justify a change
LONGEST_BACKOFF = 3600


class Wakeup:
    """Wakes idle threads. A `notify` between reading `count` and `wait` is not missed."""

    def __init__(self) -> None:
        self.count = 0
        self._changed = threading.Condition()

    def notify(self) -> None:
        with self._changed:
            self.count += 1
            self._changed.notify_all()

    def wait(self, count: int, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.count != count, seconds)


@dataclass
class Context:
    config: Config
    ledger: Ledger
    store: Store
    gateways: Mapping[str, Gateway]
    runtime: Runtime
    clock: GatewayClock
    owner: str  # names this process on its leases
    dry_run: bool = False
    wakeup: Wakeup = field(default_factory=Wakeup)  # for the workers
    outbox_wakeup: Wakeup = field(default_factory=Wakeup)  # for alerts and wp-admin
    sweep_broke_at: dict[str, float] = field(default_factory=dict)  # when each gateway's last sweep failed
    stranded: list[Lease] = field(default_factory=list)  # held when the database stopped taking commits
    stopping: threading.Event = field(default_factory=threading.Event)

    def now(self) -> float:
        return self.runtime.clock()

    def rests_until(self) -> float:
        """After the clock is set back, old readings would pass for fresh ones until then."""
        return self.clock.repeats_until() + FRESH + 1

    def plugin_meta(self, order: Order) -> dict[str, PluginMeta]:
        return {name: gateway.plugin_meta(order) for name, gateway in self.gateways.items()}

    def follows(self, order: Order) -> bool:
        """Whether the order needs decisions even before a payment is linked to it."""
        fed = self.config.sends_unverified and not self.dry_run and order.status not in UNPLACED
        return fed or any(meta.owns or meta.ids for meta in self.plugin_meta(order).values())

    def backoff(self, attempts: int) -> float:
        """When to try again. The jitter keeps items that failed together from coming back together."""
        seconds: float = min(LONGEST_BACKOFF, 2.5 ** min(attempts, 20))
        return self.now() + seconds * self.runtime.rng.uniform(0.5, 1)
