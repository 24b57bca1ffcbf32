"""A stand-in for a courier or any other target. It counts what it really accepted, whatever it answered."""

import base64
import hmac
import time
from dataclasses import dataclass
from datetime import UTC, datetime

from standardwebhooks import Webhook

from .standin import Clock, StandIn
from .wire import Json, Refusal, Reply, Request

_TOLERANCE = 300


@dataclass(frozen=True)
class Accepted:
    key: str
    type: str
    data: Json
    body: bytes
    at: float
    reference: str


class Target(StandIn):
    """POST /actions takes an action, and GET /actions/KEY tells whether it has one."""

    def __init__(self, clock: Clock = time.time, url: str = "http://target.test", *, deduplicates_hours: float = 0):
        super().__init__(clock, url)
        self.deduplicates_hours = deduplicates_hours
        self.secret = "whsec_" + base64.b64encode(b"the stand-in target's own secret").decode()
        self.accepted: list[Accepted] = []

    def settings(self, *, lookup: bool = False, **more: object) -> Json:
        """Its section under [targets]."""
        section = {"url": f"{self.url}/actions", "secret": self.secret, "deduplicates_hours": self.deduplicates_hours}
        return section | ({"lookup_url": f"{self.url}/actions/{{key}}"} if lookup else {}) | more

    def got(self, order_id: int) -> list[str]:
        """The types of the actions that it carried out for an order, in turn."""
        return [action.type for action in self.accepted if action.data["order_id"] == order_id]

    def parcels(self, order_id: int) -> int:
        return self.got(order_id).count("order.paid")

    def respond(self, request: Request) -> Reply:
        self._verify(request)
        with self.lock:
            if request.method == "POST" and request.path == "/actions":
                return Reply.of({"reference": self._accept(request).reference}, 201)
            if request.method == "GET" and request.path.startswith("/actions/"):
                found = self._latest(request.path.removeprefix("/actions/"))
                return Reply.of({"found": True, "reference": found.reference} if found else {"found": False})
        raise Refusal(404, {"error": "no such route"})

    def _verify(self, request: Request) -> None:
        # The library's own check reads the machine's clock.
        key, at = request.headers.get("webhook-id", ""), int(request.headers.get("webhook-timestamp", 0))
        expected = Webhook(self.secret).sign(key, datetime.fromtimestamp(at, UTC), request.body.decode())
        signed = hmac.compare_digest(expected, request.headers.get("webhook-signature", ""))
        if not signed or abs(self.clock() - at) > _TOLERANCE:
            raise Refusal(401, {"error": "bad signature"})

    def _latest(self, key: str) -> Accepted | None:
        return next((action for action in reversed(self.accepted) if action.key == key), None)

    def _accept(self, request: Request) -> Accepted:
        key, now, payload = request.headers["idempotency-key"], self.clock(), request.json()
        earlier = self._latest(key)
        if earlier and self.deduplicates_hours and now - earlier.at < self.deduplicates_hours * 3600:
            return earlier
        reference = f"parcel-{len(self.accepted) + 1}"
        self.accepted.append(Accepted(key, payload["type"], payload["data"], request.body, now, reference))
        return self.accepted[-1]
