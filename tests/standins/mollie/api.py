"""Mollie's REST API and its signed webhooks, as its OpenAPI description of August 2026 has them.

The Orders API is no longer described there. It follows Mollie's PHP library, as far as the plugin needs it.
"""

import hmac
import json
import re
from urllib.parse import urlencode

from sidecar.demo.wire import Delivery, Refusal, Reply

from .books import BALANCE, PROFILE, Books, NotAllowed, money, stamp, value

TOKEN, PLUGIN_KEY = "access_standInTokenThatOnlyReads00000", "test_standInKeyOfTheShopsOwnPlugin000"
READING = ("payments", "refunds", "orders", "balances", "settlements", "webhooks")
_HAL = "application/hal+json"
_DOCS = {"documentation": {"href": "https://docs.mollie.test", "type": "text/html"}}
_SCOPES = {"chargebacks": "payments"}
_ONLY_TOKENS = ("balances", "settlements", "webhooks")
_BY_PROFILE = ("payments", "refunds", "chargebacks", "orders")
_METHODS = ("ideal", "creditcard", "banktransfer", "klarna")
_CREATED_WITH = ("method", "metadata", "redirectUrl", "webhookUrl", "captureMode")


def _refuse(status, title, **more):
    return Refusal(status, {"status": status, "title": title, "detail": title, "_links": _DOCS, **more})


def _from(table, item_id):
    if item_id not in table:
        raise _refuse(404, "Not Found")
    return table[item_id]


class Mollie(Books):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.scopes = {f"{name}.read" for name in READING}  # the token's
        self.token_covers_every_profile = True
        self.full_payloads = True  # otherwise a webhook has only the id
        self.webhook_secret, self.webhooks = "standInWebhookSecret0000", {}
        self.money_requests = []  # captures, voids, shipments and refunds that were asked for, granted or not
        self._routes = [
            ("GET", r"(payments|refunds|chargebacks|orders)", self._list_of_profile),
            ("GET", r"payments/([^/]+)", self._payment),
            ("GET", r"payments/([^/]+)/(refunds|chargebacks|captures)", self._parts),
            ("GET", r"orders/([^/]+)", self._order),
            ("GET", r"profiles/me", self._profile),
            ("GET", r"balances", lambda request: self._page(request, "balances", [self._balance()])),
            ("GET", rf"balances/{BALANCE}", lambda request: self.show(self._balance())),
            ("GET", rf"balances/{BALANCE}/transactions", self._transactions),
            ("GET", r"(settlements|webhooks)", lambda r, name: self._page(r, name, getattr(self, name).values())),
            ("GET", r"settlements/([^/]+)", self._settlement),
            ("GET", r"settlements/([^/]+)/(payments|captures|refunds|chargebacks)", self._settled),
            ("POST|PATCH", r"webhooks(?:/([^/]+))?", self._save_webhook),
            # Only the plugin asks for the rest.
            ("GET", r"methods(?:/all)?", self._methods),
            ("GET", r"methods/(\w+)", lambda request, name: self._method(name)),
            ("POST", r"(payments|orders)", self._create),
            ("PATCH", r"payments/([^/]+)", self._patch),
            ("POST", r"(?:payments|orders)/([^/]+)/(refunds|captures|shipments)", self._move_money),
            ("DELETE", r"(?:payments|orders)/([^/]+)()", self._move_money),
        ]

    def respond(self, request):
        path = request.path.removeprefix("/v2/")
        self._admit(request, path)
        for methods, pattern, answer in self._routes:
            if request.method in methods.split("|") and (found := re.fullmatch(pattern, path)):
                try:
                    with self.lock:
                        return Reply.of(answer(request, *found.groups()), 201 if request.method == "POST" else 200)
                except NotAllowed as refusal:
                    raise _refuse(422, str(refusal)) from None
        raise _refuse(404, "Not Found")

    def _admit(self, request, path):
        key, route = request.headers.get("authorization", "").removeprefix("Bearer "), path.partition("/")[0]
        if key not in (TOKEN, PLUGIN_KEY):
            raise _refuse(401, "Unauthorized Request")
        if key == PLUGIN_KEY:
            for name in request.params.keys() & {"testmode", "profileId"}:
                raise _refuse(422, "An API key implies this", field=name)
            if route in _ONLY_TOKENS:
                raise _refuse(403, "Forbidden")
            return
        if f"{_SCOPES.get(route, route)}.{'read' if request.method == 'GET' else 'write'}" not in self.scopes:
            raise _refuse(403, "Forbidden")
        if path in _BY_PROFILE and ("profileId" in request.params) != self.token_covers_every_profile:
            raise _refuse(422, "Only a token for every profile needs this", field="profileId")

    def _visible(self, request):
        """What is of the other mode is not there. Settlements have no test mode."""
        is_key = request.headers["authorization"].endswith(PLUGIN_KEY)
        wants_test = request.params.get("testmode") == "true"
        return is_key or "/settlements" in request.path or wants_test == (self.mode == "test")

    def _link(self, path):
        return {"href": f"{self.url}/v2/{path}", "type": _HAL}

    def _page(self, request, name, oldest_first):
        items = (
            list(oldest_first)[:: 1 if request.params.get("sort") == "asc" else -1] if self._visible(request) else []
        )
        limit, first = int(request.params.get("limit", 50)), request.params.get("from")
        start = next((place for place, item in enumerate(items) if item["id"] == first), None) if first else 0
        if start is None or not 1 <= limit <= 250:
            raise _refuse(400, "Bad Request", field="from" if start is None else "limit")
        page, rest = items[start : start + limit], items[start + limit :]
        path = request.path.removeprefix("/v2/")
        following = self._link(f"{path}?{urlencode(request.params | {'from': rest[0]['id']})}") if rest else None
        links = {"self": self._link(path), "previous": None, "next": following, **_DOCS}
        return {"count": len(page), "_embedded": {name: list(map(self._listed, page))}, "_links": links}

    def _listed(self, item):
        shown = self.show(item)
        links = {name: link for name, link in shown.get("_links", {}).items() if name != "documentation"}
        return shown | ({"_links": links} if links else {})

    def show(self, item):
        resource = item["resource"]
        if resource == "balance-transaction":
            return item
        if resource == "order":
            return self._show_order(item)
        links = {"self": self._link(f"{resource}s/{item['id']}")}
        if "paymentId" in item:
            links |= {"payment": self._link(f"payments/{item['paymentId']}"), **_DOCS}
        if resource == "payment":
            return self._show_payment(item, links)
        return {name: part for name, part in item.items() if name != "webhookSecret"} | {"_links": links | _DOCS}

    def _show_payment(self, payment, links):
        name, currency, sums = payment["id"], payment["amount"]["currency"], {}
        links["dashboard"] = {"href": f"https://my.mollie.test/dashboard/payments/{name}", "type": "text/html"}
        if payment["status"] == "open":
            links["checkout"] = {"href": f"{self.url}/checkout/{name}", "type": "text/html"}
        links |= {kind: self._link(f"payments/{name}/{kind}") for kind, parts in self.parts[name].items() if parts}
        if self.captured(name):
            sums = {"amountRefunded": self.refunded(name), "amountRemaining": self.remaining(name)}
        if charged_back := self.charged_back(name):
            sums["amountChargedBack"] = charged_back
        return payment | {key: money(part, currency) for key, part in sums.items()} | {"_links": links}

    def _show_order(self, order):
        """A failed attempt leaves an order open for the next."""
        latest = self.payments[order["payments"][-1]]
        statuses = {"paid": "completed" if order["shipped"] else "paid", "authorized": "authorized"}
        statuses |= {status: status for status in ("canceled", "expired")}
        links = {"self": self._link(f"orders/{order['id']}"), "checkout": {"href": f"{self.url}/checkout", "type": ""}}
        shown = {name: part for name, part in order.items() if name not in ("payments", "shipped")}
        shown |= {"mode": self.mode, "status": statuses.get(latest["status"], "created"), "lines": [], "_links": links}
        shown |= {name: latest[name] for name in ("paidAt", "authorizedAt") if name in latest}
        if refunded := self.refunded(latest["id"]):
            shown["amountRefunded"] = money(refunded, order["amount"]["currency"])
        return shown

    def _profile_of(self, item):
        return self.payments[item["paymentId"]]["profileId"] if "paymentId" in item else item.get("profileId", PROFILE)

    def _list_of_profile(self, request, name):
        profile = request.params.get("profileId", PROFILE)
        return self._page(request, name, (i for i in getattr(self, name).values() if self._profile_of(i) == profile))

    def _within_reach(self, request, table, item_id):
        item = _from(table if self._visible(request) else {}, item_id)
        reaches_all = self.token_covers_every_profile and request.headers["authorization"].endswith(TOKEN)
        return item if reaches_all or self._profile_of(item) == PROFILE else _from({}, item_id)

    def _payment(self, request, payment_id):
        shown = self.show(self._within_reach(request, self.payments, payment_id))
        kinds = [kind for kind in request.params.get("embed", "").split(",") if self.parts[payment_id].get(kind)]
        embedded = {kind: [self.show(part) for part in self.parts[payment_id][kind][::-1][:50]] for kind in kinds}
        return shown | ({"_embedded": embedded} if embedded else {})

    def _parts(self, request, payment_id, kind):
        return self._page(request, kind, _from(self.parts, payment_id)[kind])

    def _order(self, request, order_id):
        order = self._within_reach(request, self.orders, order_id)
        attempts = [self.payments[name] for name in order["payments"]]
        parts = {"payments": attempts, "refunds": [r for p in attempts for r in self.parts[p["id"]]["refunds"]]}
        kinds = [kind for kind in request.params.get("embed", "").split(",") if parts.get(kind)]
        return self.show(order) | {"_embedded": {kind: [self.show(item) for item in parts[kind]] for kind in kinds}}

    def _profile(self, request):
        profile = {"resource": "profile", "id": PROFILE, "mode": self.mode, "name": "Shop", "status": "verified"}
        profile |= {"website": "https://shop.test", "email": "owner@shop.test", "phone": "+31200000000"}
        return self.show(profile | {"businessCategory": None, "createdAt": stamp(0)})

    def _balance(self):
        balance = {"resource": "balance", "id": BALANCE, "mode": self.mode, "createdAt": stamp(0), "currency": "EUR"}
        amounts = {"availableAmount": money(self.held()), "pendingAmount": money(0)}
        return balance | {"description": "Primary balance", "status": "active"} | amounts

    def _transactions(self, request):
        return self._page(request, "balance_transactions", self.transactions.values())

    def _settlement(self, request, name):
        return self.show(_from(self.settlements | {s["reference"]: s for s in self.settlements.values()}, name))

    def _settled(self, request, name, kind):
        return self._page(request, kind, (i for i in getattr(self, kind).values() if i.get("settlementId") == name))

    # Webhooks.

    def _save_webhook(self, request, webhook_id):
        fields = {name: part for name, part in request.json().items() if name != "testmode"}
        if webhook_id:
            _from(self.webhooks, webhook_id).update(fields)
            return self.show(self.webhooks[webhook_id])
        webhook = self._new(
            self.webhooks, "webhook", "hook", profileId=None, status="enabled", mode=self.mode, **fields
        )
        return self.show(webhook) | {"webhookSecret": self.webhook_secret}

    def sign(self, body, secret=None):
        digest = hmac.new((secret or self.webhook_secret).encode(), body, "sha256").hexdigest()
        return Delivery(body, {"X-Mollie-Signature": f"sha256={digest}", "Content-Type": "application/json"})

    def delivery(self, event, secret=None):
        body = {name: part for name, part in event.items() if self.full_payloads or name != "_embedded"}
        links = {"self": self._link(f"events/{event['id']}"), **_DOCS}
        return self.sign(json.dumps(body | {"_links": links}).encode(), secret)

    # What the real plugin asks for.

    def _method(self, name):
        image = dict.fromkeys(("size1x", "size2x", "svg"), "")
        method = {"resource": "method", "id": name, "description": name, "status": "activated", "image": image}
        return method | {"minimumAmount": money("0.01"), "maximumAmount": None, "issuers": [], "_links": _DOCS}

    def _methods(self, request):
        return {"count": len(_METHODS), "_embedded": {"methods": list(map(self._method, _METHODS))}, "_links": _DOCS}

    def _create(self, request, kind):
        body = request.json()
        fields = {name: body[name] for name in _CREATED_WITH if name in body}
        create = self.create_order if kind == "orders" else self.create_payment
        payment = self.payments[create(value(body), body["amount"]["currency"], **fields)]
        return self.show(self.orders[payment["orderId"]] if kind == "orders" else payment)

    def _patch(self, request, payment_id):
        changes = {name: part for name, part in request.json().items() if name in ("metadata", "webhookUrl")}
        _from(self.payments, payment_id).update(changes)
        return self.show(self.payments[payment_id])

    def _move_money(self, request, name, kind):
        self.money_requests.append(kind or "void")
        order = self.orders.get(name)
        payment = _from(self.payments, order["payments"][-1] if order else name)
        if kind == "refunds":
            return self.show(self.refunds[self.refund(payment["id"], value(request.json()))])
        if kind == "captures":
            return self.show(self.captures[self.capture(payment["id"], value(request.json()) or None)])
        if kind == "shipments":
            if payment["status"] != "paid":
                self.capture(payment["id"])
            order["shipped"] = True
            return {"resource": "shipment", "id": self.new_id("shp"), "orderId": name, "lines": [], "_links": _DOCS}
        self.end(payment["id"], "canceled")
        return self.show(order or payment)
