"""The plugin's journal: who changed each order's status, and the claims on deliveries."""

import copy
from dataclasses import dataclass, field

from ..wire import Json


@dataclass(frozen=True)
class Actor:
    by: str
    name: str = ""
    manager: bool = False
    action: str = ""


GATEWAY, UNKNOWN, TIMER, API = map(Actor, ("gateway", "unknown", "timer", "api"))
MANAGER = Actor("person", "Shop manager", manager=True)


@dataclass
class Journal:
    entries: dict[int, list[Json]] = field(default_factory=dict)  # by order id
    claims: dict[str, Json] = field(default_factory=dict)  # by key
    claimed: dict[int, set[str]] = field(default_factory=dict)  # the keys that each order has had
    paid_with: dict[str, set[str]] = field(default_factory=dict)  # the keys that have named each payment
    sidecars: dict[str, int] = field(default_factory=dict)  # when each was last heard
    seq: int = 0
    broken: bool = False  # its tables are missing

    def copy(self) -> "Journal":
        return copy.deepcopy(self)

    def add(self, order_id: int, entry: Json) -> None:
        self.seq += 1
        self.entries.setdefault(order_id, []).append({"seq": self.seq, **entry})

    def hear(self, name: str, now: int) -> None:
        others = [(other, at) for other, at in self.sidecars.items() if other != name]
        self.sidecars = dict([*others, (name, now)][-10:])

    def last_seq(self, order_id: int) -> int:
        entries = self.entries.get(order_id)
        return int(entries[-1]["seq"]) if entries else 0

    def of_order(self, order_id: int, now: int) -> Json | None:
        claims = (self.shown(key, now) for key in sorted(self.claimed.get(order_id, ())))
        found = {"entries": self.entries.get(order_id, [])[-100:], "claims": [claim for claim in claims if claim]}
        return None if self.broken else found

    def shown(self, key: str, now: int) -> Json | None:
        if (claim := self.claims.get(key)) is None:
            return None
        return {name: value for name, value in claim.items() if name != "taken_at"} | {"age": now - claim["taken_at"]}

    def claim(self, item: Json, now: int) -> None:
        key, want = item["key"], item["want"]
        there = self.claims.get(key)
        is_ours = there and not there["confirmed"] and there["token"] in (item["token"], *item.get("replaces", ()))
        if want == "released":
            if is_ours:
                del self.claims[key]
        elif there is None or (want == "taken" and is_ours):
            fields = {name: item[name] for name in ("key", "order_id", "target", "kind", "detail", "payment", "token")}
            fields |= {name: there[name] for name in ("order_id", "target") if there}
            self.claims[key] = fields | {"confirmed": want == "confirmed", "taken_at": now}
            self.claimed.setdefault(fields["order_id"], set()).add(key)
            self.paid_with.setdefault(item["payment"], set()).add(key)
        elif want == "confirmed":
            there["confirmed"] = True

    def others_with_payment(self, item: Json) -> list[int]:
        keys = self.paid_with.get(item["payment"], ()) if item["payment"] and item["want"] == "taken" else ()
        claims = (self.claims[key] for key in keys if key in self.claims)
        return sorted(
            {claim["order_id"] for claim in claims if claim["payment"] == item["payment"]} - {item["order_id"]}
        )
