"""A Stripe account's objects and events, and the indexes that list them."""

import hashlib
import time
from bisect import insort
from collections import defaultdict
from typing import Any

from ..standin import Clock, StandIn
from ..wire import Json

Entry = tuple[int, int, str]  # created, serial, id
INDEXED = ("payment_intent", "charge", "source", "payout", "type")
WITHOUT_MODE = ("refund", "balance_transaction")


class Records(StandIn):
    def __init__(
        self,
        clock: Clock = time.time,
        url: str = "http://stripe.test",
        live: bool = False,
        account: str = "acct_1StandIn",
    ) -> None:
        super().__init__(clock, url)
        self.live = live
        self.account = account
        self.objects: dict[str, Json] = {}
        self.events: list[Json] = []
        self.converts: dict[str, tuple[str, float]] = {}  # to which currency, and the rate between minor units
        self._unpaid: list[Json] = []  # balance transactions that no automatic payout holds
        self._entries: dict[str, Entry] = {}
        self._indexes: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        self._taken = 0
        self._serial = 0

    def get(self, object_id: str) -> Json:
        """The stored object itself, which follows later changes."""
        return self.objects[object_id]

    def now(self) -> int:
        return int(self.clock())

    def related(self, kind: str, payment: str) -> list[Json]:
        """A payment's charges, refunds, disputes, reviews or checkout sessions, oldest first."""
        return [self.objects[entry[2]] for entry in self._indexes.get((kind, "payment_intent", payment), ())]

    def take_events(self) -> list[Json]:
        """The events made since the last call, oldest first."""
        with self.lock:
            fresh, self._taken = self.events[self._taken :], len(self.events)
        return fresh

    def _add(self, kind: str, prefix: str, **fields: Any) -> Json:
        with self.lock:
            self._serial += 1
            # Ids repeat from run to run, and say nothing about order.
            seed = f"{self.account} {self.live} {self._serial}".encode()
            object_id = f"{prefix}_{hashlib.blake2s(seed, digest_size=12).hexdigest()}"
            stored = {"id": object_id, "object": kind, "created": self.now(), **fields}
            if kind not in WITHOUT_MODE:
                stored["livemode"] = self.live
            self.objects[object_id] = stored
            self._entries[object_id] = entry = (stored["created"], self._serial, object_id)
            insort(self._indexes[kind,], entry)
            for name in INDEXED:
                self._index(stored, name)
            return stored

    def _index(self, stored: Json, name: str) -> None:
        if stored.get(name):
            insort(self._indexes[stored["object"], name, stored[name]], self._entries[stored["id"]])

    def emit(self, event_type: str, stored: Json) -> Json:
        """Make an event with the object as it is now. Nested values are replaced, never changed in place."""
        with self.lock:
            event = self._add("event", "evt", type=event_type, data={"object": dict(stored)})
            self.events.append(event)
            return event
