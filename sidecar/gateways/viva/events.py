"""Viva signs nothing, so anyone can post a webhook. All it can do is have a transaction read."""

import hmac
import threading
from collections.abc import Mapping

import msgspec
from msgspec import Struct

from sidecar.errors import RemoteError
from sidecar.gateways.base import Rejected, sender_of
from sidecar.gateways.viva.api import Api
from sidecar.gateways.viva.settings import Settings
from sidecar.gateways.viva.transactions import transaction_id
from sidecar.rate_limit import BoundedLock, Limit, RateLimiter
from sidecar.rules.payment import Event
from sidecar.wording import say

TYPES = {1796: "Transaction Payment Created", 1797: "Transaction Reversal Created", 1798: "Transaction Failed"}
_REVERSAL = 1797
LARGEST_BODY = 64 * 1024
# Webhooks are let in more slowly than transactions can be read, so junk cannot pile up ahead of payments.
FROM_ONE_SENDER, FROM_ALL = Limit(200, 1), Limit(400, 1 / 3)
MOST_UNREAD = 2000  # while Viva or the store is down, nothing tells junk from payments
_KEY_KEPT, _FAILURE_KEPT = 600, 10


class _Data(Struct, rename="pascal"):
    merchant_id: str = ""
    transaction_id: str | None = None
    parent_id: str | None = None


class _Envelope(Struct, rename="pascal"):
    event_type_id: int
    event_data: _Data


_decode = msgspec.json.Decoder(_Envelope).decode


class Intake:
    """Decides which webhooks are stored. One that is refused is sent again by Viva, and found by polling."""

    def __init__(self, settings: Settings, api: Api) -> None:
        self.unread = 0  # let in since payments were last read
        self._settings, self._api = settings, api
        self._limiter = RateLimiter(api.clock, FROM_ALL, FROM_ONE_SENDER)
        self._key, self._key_until = b"", 0.0
        self._counting, self._asking = threading.Lock(), BoundedLock(4)

    def admit(self, body: bytes, headers: Mapping[str, str]) -> Event:
        if len(body) > LARGEST_BODY:
            raise Rejected("size", f"the body is over {LARGEST_BODY} bytes")
        envelope = _decode(body)
        number, data, now = envelope.event_type_id, envelope.event_data, self._api.clock()
        if not hmac.compare_digest(data.merchant_id.lower().encode(), self._settings.merchant_id.encode()):
            raise Rejected("signature", "the event does not name this merchant")
        if number not in TYPES:  # acknowledge it, or Viva repeats it for a day. All such events share one row
            self._count(headers)
            return Event("other", "other", "", now, self._settings.live)
        ref = transaction_id((number == _REVERSAL and data.parent_id) or data.transaction_id)
        if not ref:
            raise Rejected("malformed", "the event names no transaction")
        self._count(headers)
        # We make the id from the ref, so a forged event cannot mark a real one about another payment as a repeat.
        return Event(f"{number}:{ref}", TYPES[number], ref, now, self._settings.live)

    def _count(self, headers: Mapping[str, str]) -> None:
        with self._counting:
            if self.unread >= MOST_UNREAD or self._limiter.take(sender_of(headers)) > 0:
                raise Rejected("rate", "too many events are waiting to be checked with Viva.com")
            self.unread += 1

    def handshake(self) -> bytes:
        """Anyone can ask, so the answer is kept for a while, and a failure for a moment."""
        with self._asking:
            now = self._api.clock()
            if not 0 < self._key_until - now <= _KEY_KEPT:
                self._key = b""
                try:
                    self._key = self._api.verification()
                finally:
                    self._key_until = self._api.clock() + (_KEY_KEPT if self._key else _FAILURE_KEPT)
            if not self._key:
                raise RemoteError(say("Viva.com gave no webhook verification key."))
            return self._key
