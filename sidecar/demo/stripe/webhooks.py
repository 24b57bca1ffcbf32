"""Events as Stripe posts them to a webhook endpoint."""

import hmac
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

import msgspec

from ..wire import Delivery, Json
from .payments import Payments
from .records import Entry
from .shapes import API_VERSION, OLD_API_VERSION, in_full, listing

Shape = Literal["current", "2020", "thin"]


class Webhooks(Payments):
    webhook_secret = "whsec_standInSigningSecret0123456789"

    def event_body(self, event: Json, shape: Shape = "current") -> Json:
        subject = in_full(event["data"]["object"])
        if shape == "thin":
            kind = subject["object"]
            url = f"/v1/{kind.replace('.', '/')}s/{subject['id']}"
            return {
                "id": event["id"],
                "object": "v2.core.event",
                "type": f"v1.{event['type']}",
                "created": f"{datetime.fromtimestamp(event['created'], UTC):%Y-%m-%dT%H:%M:%S}.000Z",
                "livemode": event["livemode"],
                "related_object": {"id": subject["id"], "type": kind, "url": url},
            }
        return event | {
            "api_version": OLD_API_VERSION if shape == "2020" else API_VERSION,
            "data": {
                "object": self._as_in_2020(subject, self._entries.get(event["id"])) if shape == "2020" else subject
            },
            "pending_webhooks": 1,
            "request": {"id": None, "idempotency_key": None},
        }

    def _as_in_2020(self, subject: Json, event: Entry | None) -> Json:
        if subject["object"] == "payment_intent":
            latest = subject.pop("latest_charge")
            charges = [self._as_in_2020(in_full(self.get(latest)), event)] if latest else []
            subject["charges"] = listing(charges, f"/v1/charges?payment_intent={subject['id']}")
        elif subject["object"] == "charge":
            subject["refunds"] = self._refunds_of(subject, event)
        return subject

    def _refunds_of(self, charge: Json, until: Entry | None = None) -> Json:
        entries = self._indexes.get(("refund", "charge", charge["id"]), [])
        entries = [entry for entry in entries if until is None or entry < until]
        newest = [in_full(self.get(entry[2])) for entry in entries[:-11:-1]]
        page = listing(newest, f"/v1/charges/{charge['id']}/refunds", has_more=len(entries) > len(newest))
        return page | {"total_count": len(entries)}

    def sign(self, body: bytes, secrets: Sequence[str] = (), at: float | None = None) -> Delivery:
        """Sign any bytes, with `webhook_secret` and the stand-in's clock unless told otherwise."""
        moment = int(self.clock() if at is None else at)
        signed = b"%d.%b" % (moment, body)
        digests = [hmac.digest(key.encode(), signed, "sha256").hex() for key in secrets or [self.webhook_secret]]
        signature = ",".join([f"t={moment}", *(f"v1={digest}" for digest in digests)])
        return Delivery(body, {"Stripe-Signature": signature, "Content-Type": "application/json; charset=utf-8"})

    def delivery(
        self, event: Json, shape: Shape = "current", secrets: Sequence[str] = (), at: float | None = None
    ) -> Delivery:
        """To alter the envelope, pass `event | {"livemode": True}` or `event | {"account": ...}`."""
        with self.lock:
            body = msgspec.json.encode(self.event_body(event, shape))
        return self.sign(msgspec.json.format(body, indent=2), secrets, at)

    def last_event(self, event_type: str, payment: str | None = None) -> Json:
        for event in reversed(self.events):
            subject = event["data"]["object"]
            if event["type"] == event_type and payment in (
                None,
                subject["id"],
                subject.get("payment_intent"),
            ):
                return event
        raise LookupError(f"no {event_type} event")
