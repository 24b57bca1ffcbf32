"""Stripe's HTTP API."""

import heapq
import re
import time
from bisect import bisect_left
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice

from ..standin import Clock
from ..wire import Json, Refusal, Reply, Request
from .payments import DAY
from .records import INDEXED, Entry
from .shapes import in_full, listing
from .webhooks import Webhooks

# Each list, the kind of object in it, and the filters it takes beside the paging parameters.
RESOURCES = {
    "payment_intents": ("payment_intent", "created customer"),
    "charges": ("charge", "created customer payment_intent transfer_group"),
    "checkout/sessions": (
        "checkout.session",
        "created customer payment_intent payment_link status subscription",
    ),
    "refunds": ("refund", "created charge payment_intent"),
    "disputes": ("dispute", "created charge payment_intent"),
    "reviews": ("review", "created"),
    "radar/early_fraud_warnings": ("radar.early_fraud_warning", "created charge payment_intent"),
    "balance_transactions": ("balance_transaction", "created currency payout source type"),
    "payouts": ("payout", "arrival_date created status"),
    "events": ("event", "created delivery_success type types"),
    "webhook_endpoints": ("webhook_endpoint", ""),
}
PAGING = ("limit", "starting_after", "ending_before", "expand")
# What each kind can expand, and to which kind. An empty kind is one that is not modelled.
EXPANDABLE = {
    "payment_intent": {"latest_charge": "charge", "review": "review", "payment_method": "", "customer": ""},
    "charge": {
        "balance_transaction": "balance_transaction",
        "payment_intent": "payment_intent",
        "refunds": "list of refund",
        "review": "review",
        "customer": "",
    },
    "checkout.session": {"payment_intent": "payment_intent", "customer": ""},
    "refund": {
        "balance_transaction": "balance_transaction",
        "failure_balance_transaction": "balance_transaction",
        "charge": "charge",
        "payment_intent": "payment_intent",
    },
    "dispute": {"charge": "charge", "payment_intent": "payment_intent"},
    "review": {"charge": "charge", "payment_intent": "payment_intent"},
    "balance_transaction": {"source": "balance_transaction_source"},
    "balance_transaction_source": {"charge": "charge", "payment_intent": "payment_intent"},
}
PERMISSIONS = {"refunds": "charge_read", "balance_transactions": "balance_read", "webhook_endpoints": "webhook_read"}
ROUTE = re.compile(rf"/v1/({'|'.join(RESOURCES)})(?:/([^/]+))?")
EVENT_RETENTION = 30 * DAY
FIRST, LAST = 0, 2**62


def error(status: int, message: str, kind: str = "invalid_request_error", **details: str) -> Refusal:
    return Refusal(status, {"error": {"type": kind, "message": message, **details}})


class Params:
    def __init__(self, pairs: list[tuple[str, str]], *allowed: str) -> None:
        self.pairs = pairs
        self.plain = dict(pairs)
        for name in self.plain:
            if name.partition("[")[0] not in allowed:
                raise error(400, f"Received unknown parameter: {name}", code="parameter_unknown", param=name)

    def array(self, name: str) -> list[str]:
        if name in self.plain:
            raise error(400, "Invalid array", param=name)
        return [value for key, value in self.pairs if key.startswith(name + "[")]

    def hash(self, name: str) -> dict[str, str]:
        return {key[len(name) + 1 : -1]: value for key, value in self.pairs if key.startswith(name + "[")}

    def integer(self, name: str, default: int) -> int:
        text = self.plain.get(name, str(default))
        if not re.fullmatch(r"-?\d+", text):
            raise error(400, f"Invalid integer: {text}", code="parameter_invalid_integer", param=name)
        return int(text)

    def span(self, name: str) -> tuple[int, int]:
        """The first and the last second wanted."""
        for bound in self.hash(name).keys() - {"gt", "gte", "lt", "lte"}:
            raise error(400, f"Received unknown parameter: {name}[{bound}]", code="parameter_unknown")
        number = self.integer
        first = max(number(name, FIRST), number(f"{name}[gte]", FIRST), number(f"{name}[gt]", FIRST) + 1)
        last = min(number(name, LAST), number(f"{name}[lte]", LAST), number(f"{name}[lt]", LAST) - 1)
        return first, last


class Stripe(Webhooks):
    """One account in one mode. A key of the other mode is accepted, and sees nothing."""

    def __init__(
        self,
        clock: Clock = time.time,
        url: str = "http://stripe.test",
        live: bool = False,
        account: str = "acct_1StandIn",
    ) -> None:
        super().__init__(clock, url, live, account)
        self.api_key = f"rk_{'live' if live else 'test'}_standIn"
        self.keys: dict[str, tuple[str, ...]] = {self.api_key: ()}
        self.money_requests: list[Request] = []  # every write but those to webhook endpoints
        self._replies: dict[str, tuple[tuple[str, bytes], Reply]] = {}

    def add_endpoint(self, url: str, enabled_events: tuple[str, ...] | list[str] = ("*",)) -> Json:
        fields: Json = {"api_version": None, "application": None, "description": None, "metadata": {}}
        fields |= {"url": url, "enabled_events": list(enabled_events), "status": "enabled"}
        return self._add("webhook_endpoint", "we", **fields)

    def delete_endpoint(self, endpoint_id: str) -> None:
        with self.lock:
            del self.objects[endpoint_id]
            self._indexes["webhook_endpoint",].remove(self._entries.pop(endpoint_id))

    def respond(self, request: Request) -> Reply:
        if request.method != "GET" and not request.path.startswith("/v1/webhook_endpoints"):
            self.money_requests.append(request)
            raise error(403, "The stand-in records this request and does not carry it out.")
        key = request.headers.get("authorization", "").removeprefix("Bearer ")
        if key not in self.keys:
            raise error(401, f"Invalid API Key provided: {key[:8]}****{key[-4:]}")
        if request.headers.get("stripe-account", self.account) != self.account:
            raise error(403, "The provided key does not have access to that account.", code="account_invalid")
        with self.lock:
            if request.path == "/v1/account":
                self._permit(key, "account")
                profile = {"name": "Example Shop"}
                fields = {"business_profile": profile, "charges_enabled": True, "default_currency": "eur"}
                return Reply.of({"id": self.account, "object": "account", **fields})
            if request.path == "/v1/balance":
                self._permit(key, "balance_transactions")
                return Reply.of(self.balance() if self._sees(key) else {"available": [], "pending": []})
            match = ROUTE.fullmatch(request.path.replace("balance/history", "balance_transactions"))
            if not match:
                raise error(404, f"Unrecognized request URL ({request.method}: {request.path}).")
            resource, object_id = match.groups()
            self._permit(key, resource)
            if request.method != "GET":
                self._permit(key, f"{resource}:write")
                return self._write_once(request, key, object_id)
            return Reply.of(self._read(request, key, resource, object_id))

    def _permit(self, key: str, resource: str) -> None:
        if resource in self.keys[key]:
            needed = PERMISSIONS.get(resource, f"{resource.replace('/', '_').removesuffix('s')}_read")
            message = f"The provided key '{key[:8]}****' does not have the required permissions for this endpoint."
            raise error(403, f"{message} Enabling ('{needed}') permissions on this key would allow it to continue.")

    def _sees(self, key: str) -> bool:
        return ("_live_" in key) == self.live

    def _find(self, key: str, kind: str, object_id: str, status: int = 404) -> Json:
        stored = self.objects.get(object_id)
        expired = stored and kind == "event" and stored["created"] < self.now() - EVENT_RETENTION
        if not stored or stored["object"] != kind or expired or not self._sees(key):
            raise error(status, f"No such {kind}: '{object_id}'", code="resource_missing")
        return stored

    def _read(self, request: Request, key: str, resource: str, object_id: str | None) -> Json:
        kind, filters = RESOURCES[resource]
        params = Params(request.query, *(("expand",) if object_id else (*PAGING, *filters.split())))
        paths = [path.split(".") for path in params.array("expand")]
        for path in paths:
            self._check_expansion(key, kind if object_id else f"list of {kind}", path)
        if object_id:
            result = self._shown(self._find(key, kind, object_id))
        else:
            found, more = self._list(key, kind, params)
            result = listing([self._shown(stored) for stored in found], request.path, more)
        for path in paths:
            self._expand(result, path)
        return result

    def _shown(self, stored: Json) -> Json:
        if stored["object"] == "balance_transaction":  # it can be listed by its payout, but does not show it
            return {name: value for name, value in in_full(stored).items() if name != "payout"}
        return self.event_body(stored) if stored["object"] == "event" else in_full(stored)

    def _check_expansion(self, key: str, kind: str, path: list[str]) -> None:
        if len(path) > 4:
            message = f"You cannot expand more than 4 levels of a property. Property: {'.'.join(path)}"
            raise error(400, message, code="property_expansion_max_depth")
        for name in path:
            options = {"data": kind[8:]} if kind.startswith("list of ") else EXPANDABLE.get(kind, {})
            if name not in options:
                raise error(400, f"This property cannot be expanded ({name}).")
            kind = options[name]
            self._permit(key, kind.removeprefix("list of ") + "s")

    def _expand(self, shown: Json, path: list[str]) -> None:
        name, value = path[0], shown.get(path[0])
        if name == "refunds" and value is None:
            shown[name] = self._refunds_of(shown)
        elif name == "payment_method" and isinstance(value, str):
            shown[name] = {"id": value, "object": name, "type": shown["payment_method_types"][0]}
        elif isinstance(value, str):
            shown[name] = in_full(self.objects.get(value, {"id": value, "object": name}))
        if path[1:] and shown.get(name):
            for inner in shown[name] if name == "data" else [shown[name]]:
                self._expand(inner, path[1:])

    def _indexes_for(self, kind: str, params: Params) -> list[list[Entry]]:
        names: list[tuple[str, ...]] = []
        if kind == "event":
            types, pattern = params.array("types"), params.plain.get("type")
            if len(types) > 20:
                raise error(400, "You may only specify up to 20 event types.", param="types")
            if types and pattern:
                raise error(400, "You may only specify one of these parameters: type, types.")
            if pattern:
                known = (name[2] for name in self._indexes if name[:2] == ("event", "type"))
                types = [name for name in known if fnmatchcase(name, pattern)] or [pattern]
            names += [(kind, "type", name) for name in set(types)]
        else:
            names += [(kind, name, params.plain[name]) for name in INDEXED if name in params.plain][:1]
        return [self._indexes.get(name, []) for name in names or [(kind,)]]

    def _list(self, key: str, kind: str, params: Params) -> tuple[list[Json], bool]:
        limit = params.integer("limit", 10)
        if not 1 <= limit <= 100:
            raise error(400, "Invalid limit: must be between 1 and 100.", param="limit")
        first, last = params.span("created")
        if kind == "event":
            first = max(first, self.now() - EVENT_RETENTION)
        low, high = (first, FIRST), (last, LAST)
        after, before = params.plain.get("starting_after"), params.plain.get("ending_before")
        if after and before:
            raise error(400, "You may only specify one of these parameters: ending_before, starting_after.")
        if cursor := after or before:
            created, serial, _ = self._entries[self._find(key, kind, cursor, 400)["id"]]
            low, high = (low, min(high, (created, serial))) if after else (max(low, (created, serial + 1)), high)

        def walk(index: list[Entry]) -> Iterator[Entry]:
            span = range(bisect_left(index, low), bisect_left(index, high))
            return (index[at] for at in (span if before else reversed(span)))

        indexes = self._indexes_for(kind, params) if self._sees(key) else []
        candidates = (self.get(entry[2]) for entry in heapq.merge(*map(walk, indexes), reverse=not before))
        found = list(islice(_filtered(candidates, kind, params), limit + 1))
        return found[:limit][:: -1 if before else 1], len(found) > limit

    def _write_once(self, request: Request, key: str, endpoint_id: str | None) -> Reply:
        token = request.headers.get("idempotency-key") if request.method == "POST" else None
        if token in self._replies:
            asked, reply = self._replies[token or ""]
            if asked != (request.path, request.body):
                message = "Keys for idempotent requests can only be used with the same parameters."
                raise error(400, message, "idempotency_error")
            return Reply(reply.status, reply.body, reply.headers | {"Idempotent-Replayed": "true"})
        reply = Reply.of(self._write_endpoint(request, key, endpoint_id))
        if token:
            self._replies[token] = ((request.path, request.body), reply)
        return reply

    def _write_endpoint(self, request: Request, key: str, endpoint_id: str | None) -> Json:
        shared = ("url", "description", "enabled_events", "metadata", "expand")
        params = Params(request.form, *shared, *(("disabled",) if endpoint_id else ("api_version", "connect")))
        events = params.array("enabled_events")
        if endpoint_id:
            endpoint = self._find(key, "webhook_endpoint", endpoint_id)
        elif "url" in params.plain and events:
            endpoint = self.add_endpoint(params.plain["url"])
        else:
            raise error(400, "Missing required param: url or enabled_events.", code="parameter_missing")
        if request.method == "DELETE":
            self.delete_endpoint(endpoint["id"])
            return {"id": endpoint["id"], "object": "webhook_endpoint", "deleted": True}
        endpoint.update({name: value for name, value in params.pairs if name in ("url", "description", "api_version")})
        endpoint["enabled_events"] = events or endpoint["enabled_events"]
        endpoint["metadata"] = endpoint["metadata"] | params.hash("metadata")
        if "disabled" in params.plain:
            endpoint["status"] = "disabled" if params.plain["disabled"].lower() == "true" else "enabled"
        return endpoint if endpoint_id else endpoint | {"secret": self.webhook_secret}


def _filtered(candidates: Iterator[Json], kind: str, params: Params) -> Iterator[Json]:
    wanted = {name: value for name, value in params.plain.items() if "[" not in name and kind != "event"}
    wanted = {name: value for name, value in wanted.items() if name not in (*PAGING, "created")}
    if kind == "review":
        wanted["closed_reason"] = ""  # Stripe lists open reviews only
    matching = (
        stored for stored in candidates if all((stored.get(name) or "") == value for name, value in wanted.items())
    )
    if kind == "payout":
        earliest, latest = params.span("arrival_date")
        matching = (stored for stored in matching if earliest <= stored["arrival_date"] <= latest)
    if params.plain.get("delivery_success") == "false":
        matching = (stored for stored in matching if stored.get("pending_webhooks"))
    return matching
