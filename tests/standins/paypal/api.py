"""PayPal's REST API: what the sidecar reads, and what the plugin needs to take and refund a payment."""

import base64
import re
import time
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from urllib.parse import urlencode

import msgspec

from sidecar.demo.standin import Clock
from sidecar.demo.wire import Delivery, Json, Refusal, Reply, Request

from . import deliveries
from .payments import DAY, NotAllowed, Payments, money, seconds, stamp

_TOKEN_LIFE = 32400
_UNKNOWN_TOKEN = "Authentication failed due to missing authorization header, or invalid authentication credentials."
_NOT_ALLOWED = "The requested action could not be performed, semantically incorrect, or failed business validation."
_SUMMARY = ("dispute_id", "create_time", "update_time", "status", "reason", "dispute_amount")
_ERRORS = {400: "INVALID_REQUEST", 403: "NOT_AUTHORIZED", 404: "RESOURCE_NOT_FOUND", 422: "UNPROCESSABLE_ENTITY"}


def _refusal(status: int, message: str = "The request failed.", name: str = "") -> Refusal:
    return Refusal(status, {"name": name or _ERRORS[status], "message": message, "debug_id": "0123456789abc"})


def _found(table: dict[str, Json], name: str) -> Json:
    if name not in table:
        raise _refusal(404, "The specified resource does not exist.")
    return table[name]


def _page(request: Request, items: list[Json], cursor: str, most: int) -> tuple[list[Json], list[Json]]:
    """One page, and the links that go with it."""
    start, size = int(request.params.get(cursor, 0)), int(request.params.get("page_size", 10))
    if size > most:
        raise _refusal(400, "page_size is too large.")
    href = f"https://api.sandbox.paypal.com{request.path}?"
    links = [{"href": href + urlencode(request.params), "rel": "self", "method": "GET"}]
    if start + size < len(items):
        links.append(
            {"href": href + urlencode(request.params | {cursor: start + size}), "rel": "next", "method": "GET"}
        )
    return items[start : start + size], links


class PayPal(Payments):
    def __init__(self, clock: Clock = time.time, url: str = "http://paypal.test") -> None:
        super().__init__(clock, url)
        self.client_id, self.client_secret = "AStandInClientId", "EStandInClientSecret"
        self.features = {"disputes", "reporting"}
        self.report_lag: float = 3 * 3600
        self.most_rows = 10_000  # in one search of the report
        self.per_minute: int | None = None  # past this many requests, it refuses all for five minutes
        self.blocks: list[float] = []
        self._asked_at: list[float] = []
        self.certificates = {deliveries.CERTIFICATE: 4e9}  # name -> when it expires
        self.tokens: dict[str, float] = {}
        self.money_requests: list[Request] = []
        self._routes: dict[str, Callable[..., Json | None]] = {
            "GET /v2/checkout/orders/*": lambda request, name: _found(self.checkouts, name),
            "POST /v2/checkout/orders": self._create,
            "PATCH /v2/checkout/orders/*": self._amend,
            "GET /v2/payments/*/*": self._movement,
            "POST /v2/checkout/orders/*/*": self._pay,
            "POST /v2/payments/*/*/*": self._move_money,
            "GET /v1/customer/disputes": self._list_disputes,
            "GET /v1/customer/disputes/*": lambda request, name: _found(self.disputes, name),
            "GET /v1/reporting/transactions": self._search,
            "GET /v1/reporting/balances": self._balances,
            "GET /v1/notifications/webhooks-events": self._list_events,
            "GET /v1/notifications/webhooks": lambda request: {"webhooks": list(self.webhooks.values())},
            "POST /v1/notifications/webhooks": self._register,
            "PATCH /v1/notifications/webhooks/*": self._resubscribe,
            "DELETE /v1/notifications/webhooks/*": self._unregister,
            "POST /v1/notifications/verify-webhook-signature": self._verify,
        }

    def add_webhook(self, url: str, *types: str) -> str:
        name = self.new_id()
        self.webhooks[name] = {"id": name, "url": url, "event_types": [{"name": kind} for kind in types or ("*",)]}
        return name

    def delivery(self, event: Json, webhook_id: str, certificate: str = deliveries.CERTIFICATE) -> Delivery:
        return deliveries.sign(msgspec.json.encode(event), webhook_id, self.clock(), certificate)

    def respond(self, request: Request) -> Reply:
        with self.lock:
            self._throttle()
            if request.path == "/v1/oauth2/token":
                return self._sign_in(request)
            if (name := request.path.removeprefix("/v1/notifications/certs/")) in self.certificates:
                return Reply(200, deliveries.pem(name, self.certificates[name]))
            for route, handler in self._routes.items():
                if named := re.fullmatch(route.replace("*", "([^/]+)"), f"{request.method} {request.path}"):
                    self._admit(request)
                    try:
                        data = handler(request, *named.groups())
                    except NotAllowed:
                        raise _refusal(422, _NOT_ALLOWED) from None
                    created = request.method == "POST" and handler != self._verify
                    return Reply(204) if data is None else Reply.of(data, 201 if created else 200)
        raise _refusal(404)

    def _throttle(self) -> None:
        if self.per_minute is None:
            return
        now = self.clock()
        if not self.blocks or now >= self.blocks[-1] + 300:
            self._asked_at = [*(at for at in self._asked_at if at > now - 60), now]
            if len(self._asked_at) <= self.per_minute:
                return
            self.blocks.append(now)
        raise _refusal(429, "Too many requests. Blocked due to rate limiting.", "RATE_LIMIT_REACHED")

    def _sign_in(self, request: Request) -> Reply:
        keys = base64.b64encode(f"{self.client_id}:{self.client_secret}".encode()).decode()
        if request.headers.get("authorization") != f"Basic {keys}":
            raise Refusal(401, {"error": "invalid_client", "error_description": "Client Authentication failed"})
        token = f"A21AA{len(self.tokens)}-{int(self.clock())}"
        self.tokens[token] = self.clock() + _TOKEN_LIFE
        return Reply.of({"access_token": token, "token_type": "Bearer", "expires_in": _TOKEN_LIFE, "scope": ""})

    def _admit(self, request: Request) -> None:
        if self.tokens.get(request.headers.get("authorization", "").removeprefix("Bearer "), 0) <= self.clock():
            raise _refusal(401, _UNKNOWN_TOKEN, "AUTHENTICATION_FAILURE")
        if any(feature in request.path for feature in {"disputes", "reporting"} - self.features):
            raise _refusal(403, "Authorization failed due to insufficient permissions.")

    def _create(self, request: Request) -> Json:
        unit, intent = request.json()["purchase_units"][0], request.json()["intent"]
        names = (unit.get("custom_id", ""), unit.get("invoice_id", ""))
        return self.checkouts[
            self.create_checkout(unit["amount"]["value"], unit["amount"]["currency_code"], *names, intent)
        ]

    def _amend(self, request: Request, checkout: str) -> None:
        _found(self.checkouts, checkout)
        for change in request.json():
            self.unit(checkout).update({k: v for k, v in change["value"].items() if k.endswith(("_id", "amount"))})

    def _movement(self, request: Request, kind: str, name: str) -> Json:
        if self.movements.get(name, ("",))[0] != kind:
            raise _refusal(404, "The specified resource does not exist.")
        return self.shown(name)

    def _pay(self, request: Request, checkout: str, verb: str) -> Json:
        self.money_requests.append(request)
        if (found := _found(self.checkouts, checkout))["status"] != "APPROVED" or found["intent"] != verb.upper():
            raise NotAllowed("ORDER_NOT_APPROVED")
        self.pay(checkout)
        return found

    def _move_money(self, request: Request, kind: str, name: str, verb: str) -> Json | None:
        self.money_requests.append(request)
        self._movement(request, kind, name)
        checkout, amount = self.movements[name][1], (request.json() or {}).get("amount", {}).get("value")
        if verb == "void":
            self.void(checkout)
            return None
        return self.shown(self.refund(checkout, amount) if verb == "refund" else self.capture(checkout, amount)["id"])

    def _list_disputes(self, request: Request) -> Json:
        oldest, capture = self.clock() - 180 * DAY, request.params.get("disputed_transaction_id")
        if (after := seconds(given) if (given := request.params.get("update_time_after")) else oldest) < oldest:
            raise _refusal(400, "update_time_after must be within the last 180 days.")
        found = [
            {name: dispute[name] for name in _SUMMARY}
            for dispute in reversed(self.disputes.values())
            if seconds(dispute["update_time"]) >= after
            and capture in (None, dispute["disputed_transactions"][0]["seller_transaction_id"])
        ]
        items, links = _page(request, found, "next_page_token", 50)
        return {"links": links} | ({"items": items} if items else {})

    def _list_events(self, request: Request) -> Json:
        start, end = seconds(request.params["start_time"]), seconds(request.params["end_time"])
        found = [event for event in reversed(self.listed_events) if start <= int(seconds(event["create_time"])) <= end]
        events, links = _page(request, found, "start_index", 300)
        return {"events": events, "count": len(events), "links": links}

    def _search(self, request: Request) -> Json:
        params, refreshed = request.params, self.clock() - self.report_lag
        start, end = seconds(params["start_date"]), seconds(params["end_date"])
        size, page = int(params.get("page_size", 100)), int(params.get("page", 1))
        if not 0 <= end - start <= 31 * DAY or size > 500 or start < self.clock() - 3 * 365 * DAY:
            raise _refusal(400, "The dates or the page size are out of range.")
        if start > refreshed:
            raise _refusal(404, "Data for the given start date is not available.", "INVALID_REQUEST")
        rows = [row for at, row in self.transactions if start <= at <= min(end, refreshed)]
        if params.get("balance_affecting_records_only") != "N":
            rows = [row for row in rows if row["transaction_status"] != "P"]
        for name, field in (("transaction_id", "transaction_id"), ("transaction_type", "transaction_event_code")):
            rows = [row for row in rows if params.get(name) in (None, row[field])]
        if len(rows) > self.most_rows:
            raise _refusal(400, "Result set size is greater than the maximum limit.", "RESULTSET_TOO_LARGE")
        details = [{"transaction_info": row} for row in rows[(page - 1) * size : page * size]]
        return ({"transaction_details": details} if details else {}) | {
            "account_number": self.account,
            "last_refreshed_datetime": stamp(refreshed),
            "page": page,
            "total_items": len(rows),
            "total_pages": -(-len(rows) // size),
        }

    def _balances(self, request: Request) -> Json:
        asked = request.params.get("as_of_time")
        as_of, sums = min(seconds(asked) if asked else self.clock(), self.clock() - self.report_lag), Counter()
        for at, row in self.transactions:
            if at <= as_of and row["transaction_status"] in "SV" and row["transaction_event_code"][:3] != "T13":
                for amount in filter(None, (row["transaction_amount"], row.get("fee_amount"))):
                    sums[amount["currency_code"]] += Decimal(amount["value"])
        balances = [{"currency": name, "available_balance": money(amount, name)} for name, amount in sums.items()]
        return {"balances": balances, "account_id": self.account, "as_of_time": stamp(as_of)}

    def _register(self, request: Request) -> Json:
        body = request.json()
        if any(webhook["url"] == body["url"] for webhook in self.webhooks.values()):
            raise _refusal(400, name="WEBHOOK_URL_ALREADY_EXISTS")
        return self.webhooks[self.add_webhook(body["url"], *(kind["name"] for kind in body["event_types"]))]

    def _resubscribe(self, request: Request, name: str) -> Json:
        webhook = _found(self.webhooks, name)
        webhook.update({change["path"].removeprefix("/"): change["value"] for change in request.json()})
        return webhook

    def _unregister(self, request: Request, name: str) -> None:
        del self.webhooks[_found(self.webhooks, name)["id"]]

    def _verify(self, request: Request) -> Json:
        asked = request.json()
        event = next((event for event in self.events if event["id"] == asked["webhook_event"]["id"]), {})
        signed = deliveries.sign(msgspec.json.encode(event), asked["webhook_id"], seconds(asked["transmission_time"]))
        fits = signed.headers["PayPal-Transmission-Sig"] == asked["transmission_sig"]
        return {"verification_status": "SUCCESS" if fits else "FAILURE"}
