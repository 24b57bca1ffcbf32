"""Requests to Stripe through its SDK, paced, as plain dictionaries."""

import re
from collections.abc import Iterator
from typing import Any

import stripe

from sidecar.errors import RemoteError
from sidecar.gateways.client import TIMEOUT, Client
from sidecar.gateways.stripe.settings import Settings
from sidecar.runtime import Runtime
from sidecar.wording import say

Json = dict[str, Any]
FRAUD_WARNINGS = "radar/early_fraud_warnings"
_OPTIONAL = ("account", "webhook_endpoints", FRAUD_WARNINGS)  # a key works without these

stripe.enable_telemetry = False


class Forbidden(RemoteError):
    def __init__(self, message: str) -> None:
        # Stripe names it as ('charge_read'), and used to name it as 'rak_charge_read'.
        lacks = re.search(r"'(?:rak_)?([a-z_]+_(?:read|write))'", message)
        self.permission = lacks[1] if lacks else ""
        text = (
            say("stripe.api_key lacks a permission ({permission}).", permission=self.permission)
            if lacks
            else say("stripe.api_key lacks a permission.")
        )
        super().__init__(text, outage=True)
        self.account = found[0] if (found := re.search(r"acct_\w+", message)) else ""


class Api(Client):
    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        # Stripe allows 25 a second on one endpoint, and the shop's other tools share them.
        super().__init__("Stripe", runtime, per_second=20)
        self._forbidden: tuple[str, Json] | None = None
        self._client = stripe.StripeClient(
            settings.api_key.get_secret_value(),
            base_addresses={"api": settings.api_base},
            http_client=stripe.RequestsClient(timeout=TIMEOUT, session=self._session),
            max_network_retries=0,
        )

    def call(self, method: str, path: str, **params: Any) -> Json | None:
        """None means that Stripe has no such object."""
        return self._retrying(lambda: self._call_once(method, path, params))

    def _call_once(self, method: str, path: str, params: Json) -> Json | None:
        self._pace()
        try:
            data = self._client.raw_request(method, f"/v1/{path}", **params).data
        except stripe.AuthenticationError:
            raise RemoteError(say("Stripe refuses stripe.api_key. Was it revoked or rolled?"), outage=True) from None
        except stripe.PermissionError as error:
            if method == "get" and not path.startswith(_OPTIONAL):
                self._forbidden = (path, params)
            raise Forbidden(str(error)) from None
        except stripe.StripeError as error:
            if error.http_status == 404 and isinstance(error, stripe.InvalidRequestError):
                return None
            status = 429 if isinstance(error, stripe.RateLimitError) else error.http_status
            raise self._failure(status, (error.headers or {}).get("Retry-After")) from None
        if not isinstance(data, dict) or not (
            "id" in data or "available" in data or isinstance(data.get("data"), list)
        ):
            raise RemoteError(say("The answer did not come from Stripe's API."))
        return data

    def balance(self) -> Json:
        if not (balance := self.call("get", "balance")):
            raise RemoteError(say("Stripe did not tell its balance."))
        return balance

    def pages(self, path: str, **params: Any) -> Iterator[list[Json]]:
        """A list, newest first."""
        while True:
            page = self.call("get", path, limit=100, **params)
            if page is None or "data" not in page:
                raise RemoteError(say('Stripe did not give the list "{name}".', name=path))
            last = page["data"][-1]["id"] if page.get("has_more") and page["data"] else None
            yield page.pop("data")  # a page takes megabytes, so it is not kept while the next one is read
            if last is None:
                return
            params["starting_after"] = last

    def items(self, path: str, **params: Any) -> Iterator[Json]:
        for page in self.pages(path, **params):
            yield from page

    def probe(self) -> None:
        # A missing permission shows only on the request that needs it.
        path, params = self._forbidden or ("payment_intents", {"limit": 1})
        self.call("get", path, **params)
        self._forbidden = None
